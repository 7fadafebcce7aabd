// The sampler's part of BerExp (specification 1.2, algorithm 14), for a candidate that the estimate
// cannot decide. The judge computes the limit, and the random bytes are compared with it here.
#ifndef FALCON_SIGN_SAMPLER_EXACT_TEST_H_
#define FALCON_SIGN_SAMPLER_EXACT_TEST_H_

#include "sign/judge/ber_exp.h"
#include "sign/sampler/state.h"

namespace falcon {
namespace signer {

struct Comparison {
  bool is_below;
  Unsigned<3> ties;  // how many bytes it took after the first
  bool is_damaged;
};

// BerExp's lazy comparison (algorithm 14, lines 5 to 10) of the bytes from `position` on.
inline Comparison compare_random_bytes(const RandomRing& ring, LaneContext context,
                                       Position position, uint64_t limit) {
  Comparison comparison = {};
compare_bytes:
  for (;; ++comparison.ties) {
#pragma HLS PIPELINE off
    const Position at = advance(position, comparison.ties);
    const WithParity<uint32_t> word = ring.read(context, at).word(at / 4);
    const uint8_t random = uint8_t(word.value >> (8 * (at % 4)));
    const uint8_t wanted = uint8_t(limit >> (8 * (kMaxTies - comparison.ties)));
    comparison.is_below = random < wanted;
    comparison.is_damaged |= word.is_damaged();
    if (random != wanted || comparison.ties == kMaxTies) return comparison;
  }
}

// The reference's own test of a candidate. Returns whether that was the last of its buffer.
inline bool judge_exactly(SamplerState& state, const RandomRing& ring, Candidate candidate,
                          uint64_t limit) {
  const LaneContext context = state.context();
  const Comparison comparison =
      compare_random_bytes(ring, context, advance(candidate.start, kCandidateBytes - 1), limit);
  FALCON_TRACE_CANDIDATE(context, candidate.start, true, comparison.ties, comparison.is_below);
  state.is_damaged |= comparison.is_damaged;
  return state.pair.take(candidate, comparison.ties, comparison.is_below);
}

inline Doubt doubt_about(const SamplerState& state, Candidate candidate, bool is_wipe) {
  const SampleRequest& request = state.pair.request;
  const bool second = state.pair.has_first;
  return {candidate.z(),
          candidate.z0,
          second ? request.centres.im : request.centres.re,
          second ? +state.gaussians.second.whole : +state.gaussians.first.whole,
          request.leaf,
          request.ticket.key.is_large,
          is_wipe};
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_SAMPLER_EXACT_TEST_H_
