// The collector of a group: keeps each attempt's samples, modulo q, until the finisher wants them.
// They are the coefficients of z0 and z1.
#ifndef FALCON_SIGN_COLLECTOR_COLLECTOR_H_
#define FALCON_SIGN_COLLECTOR_COLLECTOR_H_

#include "common/reuse.h"
#include "common/units.h"
#include "sign/groups.h"
#include "sign/seats.h"
#include "sign/ticket.h"

namespace falcon {
namespace signer {

// To the clerk: an attempt's last sample has come; or the sampler and the collector are wiped.
struct Progress {
  LaneContext context;
  Faults faults;
};
using ProgressStreams = LaneStreams<Progress, kLaneContexts + 2>;

// From the finisher, which then reads the n/2 pairs of z0, and those of z1.
struct Wanted {
  GroupContext owner;
  bool is_large;
};

// The coefficients j and j + n/2.
using ResiduePair = WithParity<uint32_t>;
inline Residue low_of(ResiduePair pair) { return Residue::wrap(pair.value); }
inline Residue high_of(ResiduePair pair) { return Residue::wrap(pair.value >> 14); }

struct ResiduePairs {
  ResiduePair at[kPairsAtOnce];
};

// What the bits of a sample above its lowest 12 are worth, modulo q.
struct HighBitsModuloQ {
  static constexpr int kCount = 1 << (kCentreBits + 1 - 12);

  constexpr HighBitsModuloQ() : at{} {
    for (int bits = 0; bits < kCount; ++bits) {
      const int high = bits < kCount / 2 ? bits : bits - kCount;
      at[bits] = (high + kQ) * 4096 % kQ;
    }
  }
  uint16_t at[kCount];
};

// Two residues whose sum is a sample, modulo q.
struct SampleParts {
  Residue high;
  Unsigned<12> low;

  static SampleParts of(Sample sample) {
    static constexpr HighBitsModuloQ kHighBits = {};
    return {kHighBits.at[Unsigned<kCentreBits + 1>::wrap(sample) >> 12],
            Unsigned<12>::wrap(sample)};
  }
  Residue sum() const { return modq::add(high, low); }
};

// An attempt's pairs are numbered through z0 and then z1. A row is kPairsAtOnce of them.
struct CollectedSamples {
  static constexpr unsigned kContextRows = kMaxWords / kPairsAtOnce;
  static constexpr unsigned kRows = kGroupContexts * kContextRows;

  // Reversing the bits leads from a leaf to its pair, as it does from a pair to its leaf.
  static unsigned pair_of(Ticket ticket) {
    return leaf_of_pair(ticket.key.is_large, is_in_z1(ticket), ticket.leaf);
  }

  static unsigned row_of(GroupContext owner, bool is_large, unsigned index) {
    return place_at<kContextRows>(owner.index(), is_large, index);
  }

  ResiduePair pairs[kPairsAtOnce][kRows];
};

// A sample is read no sooner than this many cycles after it came, which leaves time to reduce it.
// The finisher takes longer than that to ask.
constexpr unsigned kCollectLatency = 5;
using CollectorReuse = ReuseCheck<kCollectLatency>;

// A pair in the cycle after it came, since the table and the sum do not fit one.
struct ArrivedPair {
  bool is_there;
  Member member;
  Ticket ticket;
  SampleParts re, im;
};

inline void keep_pair(CollectedSamples& collected, CollectorReuse& reuse,
                      const ArrivedPair& arrived) {
  const Ticket ticket = arrived.ticket;
  const unsigned pair = collected.pair_of(ticket);
  const unsigned row =
      collected.row_of({arrived.member, ticket.context}, ticket.key.is_large, pair / kPairsAtOnce);
  const ResiduePair word = with_parity(uint32_t{arrived.im.sum()} << 14 | arrived.re.sum());
  for (unsigned column = 0; column < kPairsAtOnce; ++column) {
#pragma HLS UNROLL
    if (column == pair % kPairsAtOnce) collected.pairs[column][row] = word;
  }
  reuse.write(row);
}

// Goes through the rows of the attempt that the finisher has asked for.
class Delivery {
 public:
  bool is_under_way() const { return is_under_way_; }

  void begin(Wanted wanted) {
    wanted_ = wanted;
    is_under_way_ = true;
  }

  ResiduePairs next_row(const CollectedSamples& collected, CollectorReuse& reuse) {
    const unsigned row = collected.row_of(wanted_.owner, wanted_.is_large, index_);
    ResiduePairs pairs;
    for (unsigned column = 0; column < kPairsAtOnce; ++column) {
#pragma HLS UNROLL
      pairs.at[column] = collected.pairs[column][row];
    }
    reuse.read(row);
    is_under_way_ = index_ != (wanted_.is_large ? 2 * kContextRows : kContextRows) - 1;
    index_ = is_under_way_ ? index_ + 1 : 0;
    return pairs;
  }

 private:
  static constexpr unsigned kContextRows = CollectedSamples::kContextRows;

  Wanted wanted_ = {};
  bool is_under_way_ = false;
  Below<2 * kContextRows> index_ = 0;
};

// Runs from one wipe to the next.
template <unsigned kGroup>
void collector_unit(hls::stream<Samples>& samples, hls::stream<Wanted>& wishes,
                    ProgressStreams all_progress, hls::stream<ResiduePairs>& delivered) {
#pragma HLS INLINE recursive
  static CollectedSamples collected;
#pragma HLS RESET variable = collected off
#pragma HLS ARRAY_PARTITION variable = collected.pairs complete dim = 1
#pragma HLS AGGREGATE variable = collected.pairs
  // A wide signer's columns would each leave most of an UltraRAM empty.
  if (kUltraRam == UltraRam::kAll && !kHasManyLanes) {
#pragma HLS BIND_STORAGE variable = collected.pairs type = ram_s2p impl = uram
  }
  FALCON_EXPOSE(collected);

  auto* progress = all_progress + kGroup * kGroupLanes;
  Delivery delivery;
  ArrivedPair pair = {};
  Unsigned<kCollectLatency - 1> settling = 0;  // a 1 for each cycle in which no wish is heard
  bool is_wipe = false;
  CollectorReuse reuse;
collect:
  do {
#pragma HLS PIPELINE II = 1 style = flp
#pragma HLS DEPENDENCE variable = collected.pairs inter RAW true distance = kCollectLatency
    reuse.next_iteration();
    const bool sends = delivery.is_under_way();
    if (!sends && settling == 0) rest_while_empty(samples, wishes);
    ResiduePairs outgoing = unspecified<ResiduePairs>();
    if (sends) {
      outgoing = delivery.next_row(collected, reuse);
    } else if (settling == 0 && !wishes.empty()) {
      delivery.begin(wishes.read());
    }
    settling >>= 1;

    // So a wish that answers this iteration's news is heard by a later one.
    for (unsigned member = 0; member < kGroupLanes; ++member) {
#pragma HLS UNROLL
      hls::fence({wishes}, {progress[member]});
    }
    if (pair.is_there) keep_pair(collected, reuse, pair);
    Samples arrived = unspecified<Samples>();
    const bool arrives = !samples.empty();
    if (arrives) arrived = samples.read();
    const SampleReply& reply = arrived.reply;
    is_wipe = arrives && arrived.is_wipe;
    pair = {arrives && !is_wipe, arrived.member, reply.ticket, SampleParts::of(reply.z.re),
            SampleParts::of(reply.z.im)};
    const bool is_last =
        pair.is_there && completes_polynomial(reply.ticket) && !is_in_z1(reply.ticket);
    // GUARD: settle_before_sending
    if (is_last) settling = decltype(settling)::wrap(-1);
    for (unsigned member = 0; member < kGroupLanes; ++member) {
#pragma HLS UNROLL
      if (is_last & (member == arrived.member))
        write_at_once(progress[member], {reply.ticket.context, reply.faults});
    }
    if (sends) delivered.write(outgoing);
  } while (!is_wipe);

wipe_samples:
  for (Below<CollectedSamples::kRows + 1> row = 0; row != CollectedSamples::kRows; ++row) {
#pragma HLS PIPELINE II = 1
    for (unsigned column = 0; column < kPairsAtOnce; ++column) {
#pragma HLS UNROLL
      // GUARD: wipe_samples
      collected.pairs[column][row] = {};
    }
  }
  fence_in_all_lanes<kGroupLanes>(collected.pairs, progress);
  write_to_all_lanes<kGroupLanes>(progress, {});
  scrub_registers();
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_COLLECTOR_COLLECTOR_H_
