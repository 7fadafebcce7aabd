// Where the sampler is: in the pair of samples that it is drawing, and in each context's bytes.
#ifndef FALCON_SIGN_SAMPLER_STATE_H_
#define FALCON_SIGN_SAMPLER_STATE_H_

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

// The request that is being served, and how far it has come.
struct PendingPair {
  SampleRequest request;
  bool is_wanted;  // a sample is still missing
  bool has_first;
  bool is_complete;
  Signed<6> first;  // from the floor of its centre
  Signed<6> second;
  Position next_candidate;
  Below<kMaxCandidates + 1> candidates;
  bool gave_up;

  // Returns whether the candidate was the last of its buffer.
  bool take(Candidate candidate, unsigned ties, bool is_accepted) {
    next_candidate = candidate_after(candidate.start, ties);
    if (!has_first) first = candidate.z();
    second = candidate.z();
    // A context that gave up takes every candidate, to reach the end of its walk.
    const bool counts = is_accepted || gave_up;
    is_complete = counts && has_first;
    is_wanted = !is_complete;
    has_first |= counts;
    // GUARD: sampler_bound
    gave_up |= candidates == kMaxCandidates;
    candidates = decltype(candidates)::wrap(candidates + 1);
    return buffer_of(next_candidate) != buffer_of(candidate.start);
  }
};

// What the sampler keeps between two wipes, besides the ring.
struct SamplerState {
  PendingPair pair = {};
  Gaussians gaussians = {};
  RingProgress progress;
  bool gave_up[kLaneContexts];
  bool is_damaged = false;

  SamplerState() {
#pragma HLS ARRAY_PARTITION variable = gave_up complete
    for (unsigned context = 0; context < kLaneContexts; ++context) {
#pragma HLS UNROLL
      gave_up[context] = false;
    }
  }

  LaneContext context() const { return pair.request.ticket.context; }

  // With the clerk's next seed, whose bytes follow the two buffers that were already asked for.
  void begin_attempt(LaneContext fresh) {
    Position& position = progress.next_candidate[fresh];
    position = advance(position & ~(kBufferBytes - 1), 2 * kBufferBytes);
    gave_up[fresh] = false;
  }

  // For the request that is now in `pair`.
  void begin_pair() {
    pair.is_wanted = true;
    pair.has_first = false;
    pair.candidates = 0;
    pair.gave_up = gave_up[context()];
    pair.next_candidate = progress.next_candidate[context()];
  }

  SampleReply finish_pair() {
    const Ticket ticket = pair.request.ticket;
    progress.next_candidate[ticket.context] = pair.next_candidate;
    gave_up[ticket.context] = pair.gave_up;
    pair.is_complete = false;
    return {ticket,
            {Sample::wrap(gaussians.first.whole + pair.first),
             Sample::wrap(gaussians.second.whole + pair.second)},
            {pair.gave_up, is_damaged}};
  }
};

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_SAMPLER_STATE_H_
