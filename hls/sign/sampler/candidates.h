// The pipeline of SamplerZ (specification 1.2, algorithm 15), for two centres that share a leaf.
//
// A candidate is 11 random bytes: nine for BaseSampler, one for the sign, and the first of
// BerExp's. None of that depends on the centre, so candidates stream through at one a cycle. Each
// is measured against both centres, and the last stage takes the verdict for whichever is due.
// Those still under way when the pair is complete are dropped, and fetched again for the context's
// next.
#ifndef FALCON_SIGN_SAMPLER_CANDIDATES_H_
#define FALCON_SIGN_SAMPLER_CANDIDATES_H_

#ifndef __SYNTHESIS__
#include <cmath>
#endif

#include "sign/sampler/base_sampler.h"
#include "sign/sampler/ber_exp_estimate.h"
#include "sign/sampler/random_ring.h"
#include "sign/ticket.h"

namespace falcon {
namespace signer {

constexpr unsigned kCandidateBytes = 11;
constexpr unsigned kMaxTies = 7;

// Where the candidate after one at `start` begins. The reference drops the rest of a buffer rather
// than begin in its last nine bytes, but lets a candidate's final bytes run on into the next.
inline Position candidate_after(Position start, unsigned ties) {
  const unsigned offset = start % kBufferBytes + ties;
  const bool drops_rest =
      offset >= kBufferBytes - 9 - kCandidateBytes && offset < kBufferBytes - kCandidateBytes;
  return drops_rest ? advance(start & ~(kBufferBytes - 1), kBufferBytes)
                    : advance(start, kCandidateBytes + ties);
}

struct Candidate {
  bool is_valid;
  Position start;
  Unsigned<5> z0;  // 0..18
  bool is_positive;
  uint8_t random_byte;

  Signed<6> z() const { return is_positive ? z0 + 1 : -z0; }
};

struct Centre {
  Sample whole;
  uint16_t fraction;
};

inline Centre fixed_centre(Real centre) {
  const int64_t fixed = floor_fixed<kCentreBits, kFractionBits>(centre);
  return {Sample::wrap(fixed >> kFractionBits), uint16_t(fixed)};
}

// A request in fixed point.
struct Gaussians {
  Centre first;
  Centre second;
  Signed<17> log_ccs;

  static Gaussians of(const SampleRequest& request) {
    return {fixed_centre(request.centres.re), fixed_centre(request.centres.im),
            log_of_ccs(request.leaf, request.ticket.key.logn())};
  }
};

struct Verdict {
  Candidate candidate;
  bool accepts;
  bool rejects;

  bool is_sure() const { return accepts || rejects; }  // or else only the exact test can tell
};

#ifndef __SYNTHESIS__
inline double estimate_error(int32_t estimate, Candidate candidate, Real r, Real leaf,
                             unsigned logn) {
  const double scaled = (candidate.z() - r) * leaf;
  const double y = scaled * scaled / 2 - candidate.z0 * candidate.z0 * kBaseSamplerScale -
                   std::log(leaf * sigma_min(logn));
  return std::ldexp(estimate, -int(kFractionBits)) - y;
}
#endif

// The sampler must know in one cycle whether to go on, so the stages are explicit: step() moves
// every candidate one stage on, the oldest first.
class CandidatePipeline {
 public:
  // Drops every candidate, and goes on from `start`.
  void restart(Position start) {
    fetch_from_ = start;
    fetched_.is_valid = aligned_.is_valid = drawn_.is_valid = false;
    scaled_.candidate.is_valid = squared_.candidate.is_valid = false;
  }

  Verdict verdict(bool for_second) const {
    const int32_t exponent = for_second ? squared_.second : squared_.first;
    const bool is_valid = squared_.candidate.is_valid;
    return {squared_.candidate, is_valid && exponent <= squared_.limits.accept_up_to,
            is_valid && exponent > squared_.limits.reject_above};
  }

  // Whether it is empty, and will stay so until more random bytes arrive.
  bool is_starved(const RingProgress& progress, LaneContext context) const {
    return !fetched_.is_valid && !aligned_.is_valid && !drawn_.is_valid &&
           !scaled_.candidate.is_valid && !squared_.candidate.is_valid &&
           !can_fetch(progress, context);
  }

  // Returns whether it met a word with the wrong parity.
  bool step(bool fetches, const RandomRing& ring, const RingProgress& progress,
            const SampleRequest& request, const Gaussians& gaussians) {
    squared_ = {scaled_.candidate, half_square(scaled_.first), half_square(scaled_.second),
                thresholds(scaled_.candidate.random_byte, scaled_.offset)};
    scaled_ = {
        drawn_,
        scaled_distance(drawn_.z0, drawn_.is_positive, gaussians.first.fraction, request.leaf),
        scaled_distance(drawn_.z0, drawn_.is_positive, gaussians.second.fraction, request.leaf),
        exponent_offset(drawn_.z0, gaussians.log_ccs)};

    const Window bytes = aligned_.bytes;
    drawn_ = {aligned_.is_valid, aligned_.start, base_sampler(uint8_t(bytes.high), bytes.low),
              (bytes.high >> 8) % 2 != 0, uint8_t(bytes.high >> 16)};

    aligned_ = {fetched_.is_valid, fetched_.start, words_.window(fetched_.start)};
    const bool is_damaged = fetched_.is_valid && words_.is_damaged();

    const LaneContext context = request.ticket.context;
    fetched_ = {fetches && can_fetch(progress, context), fetch_from_};
    words_ = ring.read(context, fetch_from_);
    if (fetched_.is_valid) fetch_from_ = candidate_after(fetch_from_, 0);
    return is_damaged;
  }

#ifndef __SYNTHESIS__
  bool is_within_proof(bool for_second, const SampleRequest& request,
                       const Gaussians& gaussians) const {
    const Candidate candidate = squared_.candidate;
    const int32_t estimate = (for_second ? squared_.second : squared_.first) -
                             exponent_offset(candidate.z0, gaussians.log_ccs);
    const Real r = for_second ? request.centres.im - gaussians.second.whole
                              : request.centres.re - gaussians.first.whole;
    return std::fabs(estimate_error(estimate, candidate, r, request.leaf,
                                    request.ticket.key.logn())) < kMaxEstimateError;
  }
#endif

 private:
  // The bytes that ties might need must have arrived too: none arrives during the exact test.
  bool can_fetch(const RingProgress& progress, LaneContext context) const {
    return progress.has_arrived(context, advance(fetch_from_, kCandidateBytes - 1 + kMaxTies));
  }

  Position fetch_from_ = 0;
  struct {
    bool is_valid;
    Position start;
  } fetched_ = {};
  RandomRing::Words words_ = unspecified<RandomRing::Words>();
  struct {
    bool is_valid;
    Position start;
    Window bytes;
  } aligned_ = {};
  Candidate drawn_ = {};
  struct {
    Candidate candidate;
    Unsigned<20> first, second;
    Signed<23> offset;
  } scaled_ = {};
  struct {
    Candidate candidate;
    int32_t first, second;
    Thresholds limits;
  } squared_ = {};
};

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_SAMPLER_CANDIDATES_H_
