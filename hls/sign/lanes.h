// For a unit that has a stream to or from each lane. Which stream is used must be known when the
// hardware is built, so these try them all.
#ifndef FALCON_SIGN_LANES_H_
#define FALCON_SIGN_LANES_H_

#include "common/units.h"
#include "sign/contexts.h"

namespace falcon {
namespace signer {

using Lane = Below<kSignLanes>;

// For a stream that is deep enough never to fill. Unlike write(), this adds nothing to the logic
// that stalls a pipelined loop.
template <typename Word>
void write_at_once(hls::stream<Word>& stream, Word word) {
  __attribute__((unused)) const bool had_room = stream.write_nb(word);
#ifndef __SYNTHESIS__
  assert(had_room);
#endif
}

// For a stream that is known to hold a word.
template <typename Word>
Word read_at_once(hls::stream<Word>& stream) {
  Word word = unspecified<Word>();
  __attribute__((unused)) const bool had_word = stream.read_nb(word);
#ifndef __SYNTHESIS__
  assert(had_word);
#endif
  return word;
}

// Whether a word that may be `wanted` is there. In C, the other units run until it is.
template <typename Word>
bool has_word_for(bool wanted, hls::stream<Word>& stream) {
  if (wanted) rest_while_empty(stream);
  return !wanted | !stream.empty();
}

inline Lane lane_of(Context context) { return context / kLaneContexts; }
inline LaneContext within_lane(Context context) { return context % kLaneContexts; }

inline Context context_of(Lane lane, LaneContext context) {
  return (kSignLanes == 1 ? 0 : lane * kLaneContexts) | index_below<kLaneContexts>(context);
}

using Member = Below<kGroupLanes>;  // a lane, within its group

// A context, within its group.
constexpr unsigned kGroupContexts = kGroupLanes * kLaneContexts;
struct GroupContext {
  Member member;
  LaneContext context;

  unsigned index() const { return context_of(kGroupLanes == 1 ? 0 : +member, context); }
};

// Functions take these as plain array parameters, and so as pointers.
template <typename Word, int kDepth>
using LaneStreams = hls::stream<Word, kDepth>[kSignLanes];

// Hands a task the streams of all lanes. AMD's C simulation copies whatever is not a single stream,
// which it cannot do with an array.
#ifdef __SYNTHESIS__
#define FALCON_ALL_LANES(streams) streams
#else
#define FALCON_ALL_LANES(streams) &(streams)[0]
#endif

namespace lanes {

template <typename Object>
Object& member(Object& common_to_all, unsigned) {
  return common_to_all;
}
template <typename Word, int kDepth>
hls::stream<Word, kDepth>& member(hls::stream<Word, kDepth>*& streams, unsigned lane) {
  return streams[lane];
}

template <unsigned kCount, typename Stream>
struct Together {
  Stream* streams;

  auto size() const {
    auto words = streams[0].size();
    for (unsigned each = 1; each < kCount; ++each) words += streams[each].size();
    return words;
  }
};

}  // namespace lanes

// For rest_while_empty.
template <unsigned kCount = kSignLanes, typename Stream>
lanes::Together<kCount, Stream> in_all_lanes(Stream* streams) {
  return {streams};
}

// hls::fence(objects...), where some of them are LaneStreams.
template <unsigned kCount = kSignLanes, typename... Objects>
void fence_in_all_lanes(Objects&... objects) {
  for (unsigned pair = 0; pair < kCount * kCount; ++pair) {
#pragma HLS UNROLL
    hls::fence({lanes::member(objects, pair / kCount)...},
               {lanes::member(objects, pair % kCount)...});
  }
}

// These take the streams of all lanes, or the kCount of a group.

template <unsigned kCount = kSignLanes, typename Word, int kDepth>
void write_to_lane_at_once(hls::stream<Word, kDepth>* streams, unsigned lane, Word word) {
  for (unsigned each = 0; each < kCount; ++each) {
#pragma HLS UNROLL
    if (kCount == 1 || each == lane) write_at_once(streams[each], word);
  }
}

template <unsigned kCount = kSignLanes, typename Word, int kDepth>
void write_to_lane(hls::stream<Word, kDepth>* streams, unsigned lane, Word word) {
  for (unsigned each = 0; each < kCount; ++each) {
#pragma HLS UNROLL
    if (kCount == 1 || each == lane) streams[each].write(word);
  }
}

template <unsigned kCount = kSignLanes, typename Word, int kDepth>
void write_to_all_lanes(hls::stream<Word, kDepth>* streams, Word word) {
  for (unsigned each = 0; each < kCount; ++each) {
#pragma HLS UNROLL
    streams[each].write(word);
  }
}

template <unsigned kCount = kSignLanes, typename Word, int kDepth>
Word read_from_lane(hls::stream<Word, kDepth>* streams, unsigned lane) {
  Word word = unspecified<Word>();
  for (unsigned each = 0; each < kCount; ++each) {
#pragma HLS UNROLL
    if (kCount == 1 || each == lane) word = streams[each].read();
  }
  return word;
}

struct Asker {
  bool is_found;
  Lane lane;
};

// The lowest lane whose stream holds a word.
template <unsigned kCount = kSignLanes, typename Word, int kDepth>
Asker first_to_ask(hls::stream<Word, kDepth>* streams) {
  Asker asker = {false, 0};
  for (unsigned each = 0; each < kCount; ++each) {
#pragma HLS UNROLL
    if (!streams[each].empty() && !asker.is_found) asker = {true, each};
  }
  return asker;
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_LANES_H_
