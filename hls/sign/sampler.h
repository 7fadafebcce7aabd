// The sampler of a lane: answers one request at a time with two samples of SamplerZ, from the
// random bytes of the request's own context.
#ifndef FALCON_SIGN_SAMPLER_H_
#define FALCON_SIGN_SAMPLER_H_

#include "sign/ber_exp.h"
#include "sign/candidates.h"
#include "solmae/annulus.h"

// Native tests define this to see each verdict: its context, where the candidate starts, whether it
// took the exact test, how many ties that had, and whether it was accepted.
#ifndef FALCON_TRACE_CANDIDATE
#define FALCON_TRACE_CANDIDATE(context, start, exact, ties, accepted)
#endif

namespace falcon {
namespace signer {

// A pair gives up after this many candidates, each of which is accepted with probability over 0.57.
constexpr unsigned kMaxCandidates = 255;

// From the walker.
struct SamplerNotice {
  bool is_wipe;
  LaneContext context;  // otherwise: begins an attempt, with the clerk's next seed
};

// To the collector.
struct Samples {
  SampleReply reply;
  bool is_wipe;
};

// The request that is being served, and how far it has come.
struct Pair {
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
  Pair pair = {};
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

// Serves requests by the estimate. Returns a candidate that it cannot decide or, when a notice
// waits, an invalid one.
inline Candidate scan_candidates(SamplerState& state, RandomRing& ring,
                                 hls::stream<SamplerNotice>& notices,
                                 hls::stream<SampleRequest>& requests,
                                 hls::stream<RandomWord>& random_words,
                                 hls::stream<Refill>& refills, hls::stream<SampleReply>& replies,
                                 hls::stream<Samples>& samples, hls::stream<SampleRequest>& centres,
                                 hls::stream<WithParity<Integers>>& rounded) {
  Pair& pair = state.pair;
  CandidatePipeline pipeline;
  pipeline.restart(pair.next_candidate);
  Candidate undecided = {};
  bool has_notice = false;
candidates:
  do {
#pragma HLS PIPELINE II = 1 style = flp
    if (!pair.is_wanted && !pair.is_complete)
      rest_while_empty(notices, requests, centres, random_words);
    if (pair.is_wanted && pipeline.is_starved(state.progress, pair.request.ticket.context))
      rest_while_empty(random_words);
    const bool is_free = !pair.is_wanted, answers = pair.is_complete;
    const LaneContext context = pair.request.ticket.context;
    // A notice is sent long before its context's first request, so it is looked for after that.
    const bool has_request = !requests.empty(), has_centres = kHasSolmae && !centres.empty();
    const bool is_noticed = !notices.empty();
    has_notice = is_free && is_noticed;

    const Verdict verdict = pipeline.verdict(pair.has_first);
    const bool is_judged = !is_free && (verdict.accepts || verdict.rejects);
    undecided = verdict.candidate;
    undecided.is_valid &= !is_free && !verdict.accepts && !verdict.rejects;
#ifndef __SYNTHESIS__
    assert(!is_judged || pair.request.is_damaged() ||
           pipeline.is_within_proof(pair.has_first, pair.request, state.gaussians));
#endif

    SampleReply reply = unspecified<SampleReply>();
    if (answers) reply = state.finish_pair();
    state.is_damaged |=
        pipeline.step(!is_free, ring, state.progress, pair.request, state.gaussians);
    // GUARD: parity_of_requests
    state.is_damaged |= !is_free && pair.request.is_damaged();
    state.gaussians = Gaussians::of(pair.request);

    bool ends_buffer = false;
    if (is_judged) {
      FALCON_TRACE_CANDIDATE(context, verdict.candidate.start, false, 0, verdict.accepts);
      ends_buffer = pair.take(verdict.candidate, 0, verdict.accepts);
    }
    // Falcon's requests come first, since each holds up a whole signature.
    if (is_free && !is_noticed && (has_request || has_centres)) {
      if (has_request || !kHasSolmae) {
        pair.request = requests.read();
      } else {
        pair.request = centres.read();
        pair.request.leaf = solmae::at_degree<solmae::inverse_eta>(pair.request.ticket.key.logn());
        pair.request.parity ^= pair.request.ticket.key.is_large
                                   ? parity_of(solmae::at_degree<solmae::inverse_eta>(kMaxLogn))
                                   : parity_of(solmae::at_degree<solmae::inverse_eta>(kMinLogn));
      }
      const LaneContext next = pair.request.ticket.context;
      pair.is_wanted = true;
      pair.has_first = false;
      pair.candidates = 0;
      pair.gave_up = state.gave_up[next];
      pair.next_candidate = state.progress.next_candidate[next];
    }
    if (is_free) pipeline.restart(pair.next_candidate);

    if (!random_words.empty()) {
      const RandomWord word = random_words.read();
      BufferNumber& filled = state.progress.filled[word.context];
      ring.write(word, filled);
      if (word.place == kBufferWords - 1) filled = BufferNumber::wrap(filled + 1);
    }

    if (answers) {
      // SOLMAE goes on once a whole polynomial is sampled, and transforms the first one again.
      const bool is_solmae = reply.ticket.key.is_solmae();
      if (is_solmae && is_in_z1(reply.ticket)) rounded.write(with_parity(reply.z));
      if (!is_solmae || completes_polynomial(reply.ticket)) replies.write(reply);
      samples.write({reply, false});
    }
    if (ends_buffer) write_at_once(refills, {Refill::kNextBuffer, context});
  } while (!undecided.is_valid && !has_notice);
  return undecided;
}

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
  const LaneContext context = state.pair.request.ticket.context;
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

// Runs from one wipe to the next.
template <unsigned kLane>
void sampler_unit(hls::stream<SamplerNotice>& notices, hls::stream<SampleRequest>& requests,
                  hls::stream<RandomWord>& random_words, hls::stream<uint64_t>& limits,
                  hls::stream<Refill>& refills, hls::stream<Doubt>& doubts,
                  hls::stream<SampleReply>& replies, hls::stream<Samples>& samples,
                  hls::stream<SampleRequest>& centres, hls::stream<WithParity<Integers>>& rounded) {
#pragma HLS INLINE recursive
  static RandomRing ring;
#pragma HLS RESET variable = ring off
#pragma HLS ARRAY_PARTITION variable = ring.banks complete dim = 1
#pragma HLS AGGREGATE variable = ring.banks
#pragma HLS BIND_STORAGE variable = ring.banks type = ram_s2p impl = bram latency = 1
  FALCON_EXPOSE(ring);
  SamplerState state;
  FALCON_EXPOSE(state);

serve:
  for (;;) {
#pragma HLS PIPELINE off
    const Candidate undecided = scan_candidates(state, ring, notices, requests, random_words,
                                                refills, replies, samples, centres, rounded);
    hls::fence({samples}, {doubts, limits});
    const SamplerNotice notice = undecided.is_valid ? SamplerNotice{} : notices.read();
    if (undecided.is_valid || notice.is_wipe) {
      doubts.write(doubt_about(state, undecided, notice.is_wipe));
    }
    if (notice.is_wipe) break;

    if (undecided.is_valid) {
      hls::fence({doubts}, {limits});
      if (judge_exactly(state, ring, undecided, limits.read())) {
        refills.write({Refill::kNextBuffer, state.pair.request.ticket.context});
      }
    } else {
      Position& position = state.progress.next_candidate[notice.context];
      position = advance(position & ~(kBufferBytes - 1), 2 * kBufferBytes);
      state.gave_up[notice.context] = false;
      refills.write({Refill::kFirstBuffer, notice.context});
      refills.write({Refill::kNextBuffer, notice.context});
    }
  }

  refills.write({Refill::kWipe, 0});
  hls::fence({refills}, {random_words});
drop_random_words:
  while (!random_words.read().is_wiped) {
#pragma HLS PIPELINE II = 1
  }
  // GUARD: wipe_random_bytes
  ring.wipe();
  hls::fence({random_words, ring.banks}, {samples});
  samples.write({{}, true});
  // GUARD: scrub_sampler
  scrub_registers();
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_SAMPLER_H_
