// The end of the sampler's pipeline: how far each context's pair of samples has come, and what a
// verdict makes of it.
#ifndef FALCON_SIGN_SAMPLER_PAIRS_H_
#define FALCON_SIGN_SAMPLER_PAIRS_H_

#include "sign/sampler/candidates.h"

// Native tests define this to see each verdict: its context, where the candidate starts, whether it
// took the exact test, how many ties that had, and whether it was accepted.
#ifndef FALCON_TRACE_CANDIDATE
#define FALCON_TRACE_CANDIDATE(context, start, exact, ties, accepted)
#endif

namespace falcon {
namespace signer {

// A pair gives up after this many candidates, each of which is accepted with probability over 0.57.
constexpr unsigned kMaxCandidates = 255;

struct PendingPair {
  bool has_first;
  Sample first;
  bool parity;  // of `first`
  Below<kMaxCandidates + 1> candidates;
  bool gave_up;  // at any pair of the attempt

  static bool parity_of_sample(Sample sample) { return parity_of(IntegerPair{sample, 0}); }
  bool is_damaged() const { return has_first && parity_of_sample(first) != parity; }
};

// What the last trial leads to.
struct Decision {
  bool is_of_second;
  bool moves_on;  // to the trial's next_start
  bool completes;
  bool is_doubtful;
  bool needs_another_turn;
  SampleReply reply;
};

// The pair whose turn is leaving the pipeline.
struct CurrentPair {
  PendingPair pair = {};
  bool is_open = false;  // or else the rest of its turn is not needed
  bool has_damaged_first = false;
  bool is_damaged = false;  // since the last wipe

  void resume(Slot slot, PendingPair kept) {
    const bool is_new = slot.kind != Slot::kCompare && slot.number == 0;
    pair = {!is_new && kept.has_first, kept.first, kept.parity, is_new ? 0 : +kept.candidates,
            slot.kind != Slot::kBegin && kept.gave_up};
    // GUARD: parity_of_first_samples
    has_damaged_first = !is_new && kept.is_damaged();
    is_open = true;
  }

  // With & and |, since && and || would make a chain of multiplexers.
  Decision take(const Trial& trial) {
    const Slot slot = trial.slot;
    is_damaged |= has_damaged_first;
    const bool is_exact = slot.kind == Slot::kCompare, is_second = pair.has_first;
    const Verdict verdict = is_second ? trial.second.verdict : trial.first.verdict;
    const bool is_sure = is_open & verdict.is_sure(), is_unsure = is_open & !verdict.is_sure();
    // A context that gave up takes every candidate, to reach the end of its walk.
    const bool counts = is_open & (verdict.accepts | (verdict.rejects & pair.gave_up));
    const bool completes = counts & is_second;
    // The exact test goes on while it ties, and drawing while the estimate is sure.
    const bool ends_turn = is_exact | slot.is_last;
    const bool lacks_bytes = (slot.kind == Slot::kDraw) & !trial.has_bytes;
    const bool begins = is_open & (slot.kind == Slot::kBegin);
    const Decision decision = {
        is_second,
        bool(is_sure | begins),
        completes,
        bool(is_unsure & (!is_exact & trial.has_bytes)),
        bool((is_sure & ends_turn & !completes) | (is_open & lacks_bytes)),
        {trial.request.ticket, {pair.first, trial.second.sample}, {pair.gave_up, is_damaged}}};

#ifndef __SYNTHESIS__
    assert(!is_sure || is_exact || trial.request.is_damaged() ||
           std::fabs(estimate_error(trial, is_second)) < kMaxEstimateError);
#endif
    if (!is_second) {
      pair.first = trial.first.sample;
      pair.parity = PendingPair::parity_of_sample(pair.first);
    }
    pair.has_first |= counts;
    // GUARD: sampler_bound
    pair.gave_up |= is_sure & (pair.candidates == kMaxCandidates);
    if (is_sure) pair.candidates = decltype(pair.candidates)::wrap(pair.candidates + 1);
    is_open = (is_unsure & is_exact) | (is_sure & !ends_turn & !completes);
    if (is_sure) {
      FALCON_TRACE_CANDIDATE(slot.owner.context, trial.start - is_exact * slot.number, is_exact,
                             is_exact * slot.number, verdict.accepts);
    }
    return decision;
  }
};

inline Doubt doubt_about(const Trial& trial, bool is_second) {
  const SampleRequest& request = trial.request;
  const Question question = {trial.z,
                             trial.base.square,
                             is_second ? request.centres.im : request.centres.re,
                             is_second ? +trial.second.whole : +trial.first.whole,
                             request.leaf,
                             request.ticket.key.is_large};
  return {with_parity(question), trial.slot.owner, trial.slot.kind == Slot::kWipe};
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_SAMPLER_PAIRS_H_
