// The collector of a lane: keeps each context's samples, modulo q, until the clerk wants them.
// They are the coefficients of z1 and then of z0.
#ifndef FALCON_SIGN_COLLECTOR_COLLECTOR_H_
#define FALCON_SIGN_COLLECTOR_COLLECTOR_H_

#include "common/modq.h"
#include "common/reuse.h"
#include "common/units.h"
#include "sign/lanes.h"
#include "sign/ticket.h"

namespace falcon {
namespace signer {

// To the clerk: all of z1, or all of z0, has come; or the sampler and the collector are wiped.
struct Progress {
  LaneContext context;
  Faults faults;
};

// From the clerk, which then reads n/2 words.
struct Wanted {
  LaneContext context;
  bool is_large;
  bool is_z1;
};

// The coefficients j and j + n/2.
using ResiduePair = WithParity<uint32_t>;
inline Residue low_of(ResiduePair pair) { return Residue::wrap(pair.value); }
inline Residue high_of(ResiduePair pair) { return Residue::wrap(pair.value >> 14); }

inline Residue modulo_q(Sample sample) {
  const Residue high = modq::multiply(modq::from_signed(sample >> 12), 4096 * modq::kR % kQ);
  return modq::add(high, Unsigned<12>::wrap(sample));
}

struct CollectedSamples {
  static unsigned row_of(unsigned context, unsigned leaf) {
    return index_below<kLaneContexts>(context) * kMaxDegree + leaf;
  }

  ResiduePair pairs[kLaneContexts * kMaxDegree];
};

// A sample is read no sooner than this many cycles after it came, which leaves time to reduce it.
// The clerk takes longer than that to ask.
constexpr unsigned kCollectLatency = 6;

// Runs from one wipe to the next.
template <unsigned kLane>
void collector_unit(hls::stream<Samples>& samples, hls::stream<Wanted>& wishes,
                    hls::stream<Progress>& progress, hls::stream<ResiduePair>& coefficients) {
#pragma HLS INLINE recursive
  static CollectedSamples collected;
#pragma HLS RESET variable = collected off
#pragma HLS AGGREGATE variable = collected.pairs
  FALCON_EXPOSE(collected);

  Wanted wanted = {};
  bool is_sending = false, is_wipe = false;
  WordIndex j = 0;
  Unsigned<kCollectLatency - 2> settling = 0;  // a 1 for each cycle in which no wish is heard
  ReuseCheck<kCollectLatency> reuse;
collect:
  do {
#pragma HLS PIPELINE II = 1 style = flp
#pragma HLS DEPENDENCE variable = collected.pairs inter RAW true distance = kCollectLatency
    reuse.next_iteration();
    if (!is_sending && settling == 0) rest_while_empty(samples, wishes);
    const bool sends = is_sending;
    ResiduePair outgoing = unspecified<ResiduePair>();
    if (sends) {
      const unsigned row =
          collected.row_of(wanted.context, leaf_of_pair(wanted.is_large, wanted.is_z1, j));
      outgoing = collected.pairs[row];
      reuse.read(row);
      is_sending = j != (wanted.is_large ? kMaxWords : kMaxWords / 2) - 1;
      j = is_sending ? j + 1 : 0;
    } else if (settling == 0 && !wishes.empty()) {
      wanted = wishes.read();
      is_sending = true;
    }
    settling >>= 1;

    // So a wish that answers this iteration's news is heard by a later one.
    hls::fence({wishes}, {progress});
    if (!samples.empty()) {
      const Samples arrived = samples.read();
      const Ticket ticket = arrived.reply.ticket;
      const IntegerPair z = arrived.reply.z;
      is_wipe = arrived.is_wipe;
      const unsigned row = collected.row_of(ticket.context, ticket.leaf);
      collected.pairs[row] = with_parity(uint32_t{modulo_q(z.im)} << 14 | modulo_q(z.re));
      reuse.write(row);
      if (!is_wipe && completes_polynomial(ticket)) {
        write_at_once(progress, {ticket.context, arrived.reply.faults});
        // GUARD: settle_before_sending
        settling = decltype(settling)::wrap(-1);
      }
    }
    if (sends) coefficients.write(outgoing);
  } while (!is_wipe);

wipe_samples:
  for (Below<kLaneContexts * kMaxDegree + 1> row = 0; row != kLaneContexts * kMaxDegree; ++row) {
#pragma HLS PIPELINE II = 1
    // GUARD: wipe_samples
    collected.pairs[row] = {};
  }
  hls::fence({collected.pairs}, {progress});
  progress.write({});
  scrub_registers();
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_COLLECTOR_COLLECTOR_H_
