// The pipeline of SamplerZ (specification 1.2, algorithm 15), for two centres that share a leaf.
//
// A candidate is 11 random bytes: nine for BaseSampler, one for the sign, and the first of
// BerExp's. None of that depends on the centre, so candidates stream through at one a cycle. Each
// is measured against both centres, and pairs.h takes the verdict for whichever is due.
#ifndef FALCON_SIGN_SAMPLER_CANDIDATES_H_
#define FALCON_SIGN_SAMPLER_CANDIDATES_H_

#ifndef __SYNTHESIS__
#include <cmath>
#endif

#include "sign/sampler/ber_exp_estimate.h"
#include "sign/sampler/random_ring.h"
#include "sign/sampler/turns.h"

namespace falcon {
namespace signer {

constexpr unsigned kCandidateBytes = 11;

// The reference drops the rest of a buffer rather than begin a candidate in its last nine bytes,
// but lets a candidate's final bytes run on into the next. Each tie counts as a start one byte
// later.
inline bool drops_rest_of_buffer(Position start) {
  constexpr unsigned kTail = 32;
  const bool is_in_tail = start % kBufferBytes / kTail == kBufferBytes / kTail - 1;
  const bool is_late = start % kTail >= kTail - 9 - kCandidateBytes;
  const bool runs_on = start % kTail >= kTail - kCandidateBytes;
  return is_in_tail && is_late != runs_on;
}

inline Position candidate_after(Position start) {
  return drops_rest_of_buffer(start) ? buffers_after(start, 1) : advance(start, kCandidateBytes);
}

// Where a turn's next slot starts. The choice is left to that slot's cycle, which has time for it.
struct Following {
  Position in_line;
  Position next_buffer;
  bool drops_rest;

  // After an empty slot it stays, so that an idle sampler stands still.
  static Following after(Slot::Kind kind, Position start) {
    const bool draws = kind == Slot::kDraw;
    return {advance(start, draws ? kCandidateBytes : kind == Slot::kCompare),
            buffers_after(start, 1), draws && drops_rest_of_buffer(start)};
  }

  Position start() const { return drops_rest ? next_buffer : in_line; }
};

// A slot on its way. Each stage adds to it, and only what a later one reads takes flip-flops.
struct Trial {
  // fetch
  Slot slot;
  Position start;
  BufferNumber unfilled;
  uint8_t limit_byte;
  SampleRequest request;

  // align
  bool has_bytes;
  Window bytes;
  LeafSquare leaf_square;
  LogChord log_ccs;
  Unsigned<RandomRing::kBanks + 1> damage;  // of each bank's word, and of the request

  // look_up
  Unsigned<kBaseEntries> larger;
  Unsigned<23> weight;
  ThresholdChoice choice;

  // weigh
  BaseSample base;
  Unsigned<22> excess;
  Signed<17> whole_log_ccs;
  Thresholds thresholds;

  // multiply
  Signed<6> z;
  Unsigned<23> base_term;
  Position next_start;

  struct Centre {
    UnshiftedFixed<kCentreBits, kFractionBits> unshifted;  // align
    Sample whole;                                          // look_up
    uint16_t t;
    Unsigned<21> weighted_t;  // weigh
    Unsigned<21> term;        // multiply
    Verdict verdict;          // compare
    Sample sample;
  } first, second;

  bool is_positive() const { return (bytes.high >> 8) % 2 != 0; }
  uint8_t random_byte() const { return uint8_t(bytes.high >> 16); }
};

namespace stage {

template <typename Step>
void for_both_centres(Trial& trial, Step step) {
  step(trial.first, trial.request.centres.re);
  step(trial.second, trial.request.centres.im);
}

// A doubtful candidate was drawn only when the bytes of all its ties had come.
inline void align(Trial& trial, const RandomRing::Words& words) {
  trial.has_bytes = trial.slot.kind == Slot::kCompare ||
                    (trial.slot.kind == Slot::kDraw && has_arrived(trial.start, trial.unfilled));
  trial.bytes = words.window(trial.start);
  // GUARD: parity_of_requests
  unsigned damage = trial.request.is_damaged();
  for (unsigned bank = 0; bank < RandomRing::kBanks; ++bank) {
#pragma HLS UNROLL
    damage = damage << 1 | words.from_bank[bank].is_damaged();
  }
  trial.damage = damage;

  trial.leaf_square = LeafSquare::of(trial.request.leaf);
  trial.log_ccs = LogChord::of(trial.request.leaf, trial.request.ticket.key.logn());
  for_both_centres(trial, [](Trial::Centre& centre, Real x) {
    centre.unshifted = decltype(centre.unshifted)::of(x);
  });
}

inline void look_up(Trial& trial) {
  trial.larger = larger_entries(uint8_t(trial.bytes.high), trial.bytes.low);
  trial.choice = ThresholdChoice::of(trial.random_byte());
  trial.weight = trial.leaf_square.weight();
  trial.log_ccs = trial.log_ccs.up_to(trial.request.leaf);
  const bool is_positive = trial.is_positive();
  for_both_centres(trial, [=](Trial::Centre& centre, Real) {
    const int64_t fixed = centre.unshifted.floor();
    centre.whole = Sample::wrap(fixed >> kFractionBits);
    centre.t = fraction_of_distance(is_positive, uint16_t(fixed));
  });
}

inline void weigh(Trial& trial) {
  trial.base = base_sampler(trial.larger);
  trial.thresholds = trial.choice.at(trial.random_byte());
  trial.excess = excess_of(trial.weight);
  trial.whole_log_ccs = trial.log_ccs.end();
  trial.first.weighted_t = weighted(trial.weight, trial.first.t);
  trial.second.weighted_t = weighted(trial.weight, trial.second.t);
}

inline void multiply(Trial& trial) {
  const Unsigned<5> z0 = trial.base.z0;
  trial.z = Signed<6>::wrap(trial.is_positive() ? z0 + 1 : -z0);
  trial.base_term = base_term(trial.excess, trial.base);
  trial.first.term = centre_term(trial.first.weighted_t, z0, trial.first.t);
  trial.second.term = centre_term(trial.second.weighted_t, z0, trial.second.t);
  trial.thresholds = trial.thresholds.plus(trial.whole_log_ccs);
  // A new seed's bytes follow the two buffers that were already asked for.
  trial.next_start = trial.slot.kind == Slot::kBegin ? buffers_after(trial.start, 2)
                                                     : candidate_after(trial.start);
}

// A step of BerExp's lazy comparison (algorithm 14, lines 5 to 10). A tie leaves it unsure.
inline Verdict exact_verdict(const Trial& trial) {
  const bool is_below = trial.random_byte() < trial.limit_byte;
  const bool is_tie = trial.random_byte() == trial.limit_byte && !trial.slot.is_last;
  return {is_below, !is_below && !is_tie};
}

inline void compare(Trial& trial) {
  const bool is_exact = trial.slot.kind == Slot::kCompare, has_bytes = trial.has_bytes;
  const Verdict exact = exact_verdict(trial);
  const Thresholds thresholds = trial.thresholds;
  const int32_t base_term = trial.base_term;
  const Signed<6> z = trial.z;
  for_both_centres(trial, [=](Trial::Centre& centre, Real) {
    const Verdict estimate = thresholds.verdict(centre.term + base_term);
    centre.verdict = {is_exact ? exact.accepts : has_bytes && estimate.accepts,
                      is_exact ? exact.rejects : has_bytes && estimate.rejects};
    centre.sample = Sample::wrap(centre.whole + z);
  });
}

}  // namespace stage

#ifndef __SYNTHESIS__
inline double estimate_error(const Trial& trial, bool of_second) {
  const Trial::Centre& centre = of_second ? trial.second : trial.first;
  const SampleRequest& request = trial.request;
  const Real r = (of_second ? request.centres.im : request.centres.re) - centre.whole;
  const double scaled = (trial.z - r) * request.leaf;
  const double y = scaled * scaled / 2 - trial.base.square * kBaseSamplerScale -
                   std::log(request.leaf * sigma_min(request.ticket.key.logn()));
  const int32_t estimate = int32_t(centre.term + trial.base_term) - trial.whole_log_ccs;
  return std::ldexp(estimate, -int(kFractionBits)) - y;
}
#endif

// A verdict decides where its context's next turn starts, so the stages are explicit: step() moves
// every trial one stage on, the oldest first.
class CandidatePipeline {
 public:
  const Trial& last_but_one() const { return multiplied_; }
  const Trial& last() const { return compared_; }

  // Whether a trial has met a word with the wrong parity. That shows before its verdict.
  bool is_damaged() const { return is_damaged_; }

  bool is_empty() const {
    return !is_used(fetched_) && !is_used(aligned_) && !is_used(looked_up_) && !is_used(weighed_) &&
           !is_used(multiplied_) && !is_used(compared_);
  }

  void step(const Trial& fetched, const RandomRing& ring) {
    const Sample doubtful[2] = {compared_.first.sample, compared_.second.sample};
    if (moves(compared_, multiplied_)) stage::compare(compared_);
    // The bytes of a tie are no new candidate.
    if (compared_.slot.kind == Slot::kCompare && !compared_.slot.is_first) {
      compared_.first.sample = doubtful[0];
      compared_.second.sample = doubtful[1];
    }
    if (moves(multiplied_, weighed_)) stage::multiply(multiplied_);
    if (moves(weighed_, looked_up_)) stage::weigh(weighed_);
    is_damaged_ |= is_used(aligned_) && aligned_.has_bytes && aligned_.damage != 0;
    if (moves(looked_up_, aligned_)) stage::look_up(looked_up_);
    if (moves(aligned_, fetched_)) stage::align(aligned_, words_);
    if (moves(fetched_, fetched)) words_ = ring.read(fetched.slot.owner, fetched.start);
  }

 private:
  static bool is_used(const Trial& trial) { return trial.slot.kind != Slot::kEmpty; }

  // Returns whether the next stage has work, which hardware does in any case.
  static bool moves(Trial& to, const Trial& from) {
#ifndef __SYNTHESIS__
    to.slot = from.slot;
    if (!is_used(from)) return false;
#endif
    to = from;
    return true;
  }

  Trial fetched_ = {}, aligned_ = {}, looked_up_ = {}, weighed_ = {}, multiplied_ = {};
  Trial compared_ = {};
  RandomRing::Words words_ = unspecified<RandomRing::Words>();
  bool is_damaged_ = false;
};

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_SAMPLER_CANDIDATES_H_
