// The sampler's streams.
#ifndef FALCON_SIGN_SAMPLER_LINKS_H_
#define FALCON_SIGN_SAMPLER_LINKS_H_

#include "sign/depths.h"
#include "sign/generator/seed_keeper.h"
#include "sign/judge/ber_exp.h"
#include "sign/ticket.h"

namespace falcon {
namespace signer {

// From the walker.
struct SamplerNotice {
  bool is_wipe;
  LaneContext context;  // otherwise: begins an attempt, with the clerk's next seed
};

using NoticeStreams = LaneStreams<SamplerNotice, kTicketDepth>;
// A lane that is in a long pass takes no reply, and must not hold up its neighbour's.
using ReplyStreams = LaneStreams<SampleReply, kTicketDepth>;

// A context waits for a buffer of its last attempt at most, and for the first two of its next.
constexpr int kRefillDepth = 2 * kGroupContexts + 1;

struct SamplerLinks {
  // Of the lanes of its group.
  std::decay_t<NoticeStreams> notices;
  std::decay_t<RequestStreams> requests;
  std::decay_t<ReplyStreams> replies;

  // To the collector.
  hls::stream<Samples>& samples;

  // To the seed keeper, and from the generator.
  hls::stream<Refill>& refills;
  hls::stream<RandomWords>& random_words;

  // To the judge, and from it.
  hls::stream<Doubt>& doubts;
  hls::stream<Ruling>& rulings;
};

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_SAMPLER_LINKS_H_
