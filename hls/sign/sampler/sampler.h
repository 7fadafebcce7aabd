// The sampler of a lane: answers one request at a time with two samples of SamplerZ, from the
// random bytes of the request's own context.
#ifndef FALCON_SIGN_SAMPLER_SAMPLER_H_
#define FALCON_SIGN_SAMPLER_SAMPLER_H_

#include "sign/sampler/exact_test.h"
#include "sign/sampler/state.h"
#include "sign/scheme.h"

namespace falcon {
namespace signer {

// From the walker.
struct SamplerNotice {
  bool is_wipe;
  LaneContext context;  // otherwise: begins an attempt, with the clerk's next seed
};

// Moves every candidate a stage on.
inline void step_candidates(SamplerState& state, CandidatePipeline& pipeline,
                            const RandomRing& ring) {
  const PendingPair& pair = state.pair;
  state.is_damaged |=
      pipeline.step(pair.is_wanted, ring, state.progress, pair.request, state.gaussians);
  // GUARD: parity_of_requests
  state.is_damaged |= pair.is_wanted && pair.request.is_damaged();
  state.gaussians = Gaussians::of(pair.request);
}

// What the estimate says of the oldest candidate, if a sample is wanted.
inline Verdict estimate(const SamplerState& state, const CandidatePipeline& pipeline) {
  const PendingPair& pair = state.pair;
  const Verdict verdict = pipeline.verdict(pair.has_first);
#ifndef __SYNTHESIS__
  assert(!pair.is_wanted || !verdict.is_sure() || pair.request.is_damaged() ||
         pipeline.is_within_proof(pair.has_first, pair.request, state.gaussians));
#endif
  return verdict;
}

// Returns whether the candidate was the last of its buffer.
inline bool follow_verdict(SamplerState& state, Verdict verdict) {
  FALCON_TRACE_CANDIDATE(state.context(), verdict.candidate.start, false, 0, verdict.accepts);
  return state.pair.take(verdict.candidate, 0, verdict.accepts);
}

// A leaf's request comes before the scheme's own, since it holds up a whole signature.
template <typename Steps>
void take_request(SamplerState& state, bool is_leaf, hls::stream<SampleRequest>& requests,
                  Steps& scheme) {
  if (is_leaf) {
    state.pair.request = requests.read();
  } else {
    scheme.take_request(state.pair.request);
  }
  state.begin_pair();
}

inline void store_random_word(RandomRing& ring, RingProgress& progress, RandomWord word) {
  BufferNumber& filled = progress.filled[word.context];
  ring.write(word, filled);
  if (word.place == kBufferWords - 1) filled = BufferNumber::wrap(filled + 1);
}

template <typename Steps>
void send_samples(SampleReply reply, hls::stream<SampleReply>& replies,
                  hls::stream<Samples>& samples, Steps& scheme) {
  scheme.keep_samples(reply);
  if (Steps::resumes_walk(reply.ticket)) replies.write(reply);
  samples.write({reply, false});
}

// Serves requests by the estimate. Returns a candidate that it cannot decide or, when a notice
// waits, an invalid one.
template <typename Steps>
Candidate scan_candidates(SamplerState& state, RandomRing& ring,
                          hls::stream<SamplerNotice>& notices, hls::stream<SampleRequest>& requests,
                          hls::stream<RandomWord>& random_words, hls::stream<Refill>& refills,
                          hls::stream<SampleReply>& replies, hls::stream<Samples>& samples,
                          Steps& scheme) {
  const PendingPair& pair = state.pair;
  CandidatePipeline pipeline;
  pipeline.restart(pair.next_candidate);
  Candidate undecided = {};
  bool has_notice = false;
candidates:
  do {
#pragma HLS PIPELINE II = 1 style = flp
    const bool is_free = !pair.is_wanted, answers = pair.is_complete;
    const LaneContext context = state.context();
    if (is_free && !answers) scheme.rest_with(notices, requests, random_words);
    if (!is_free && pipeline.is_starved(state.progress, context)) rest_while_empty(random_words);

    // A notice is sent long before its context's first request, so it is looked for after that.
    const bool has_leaf = !requests.empty(), has_other = scheme.has_request();
    const bool is_noticed = !notices.empty();
    has_notice = is_free && is_noticed;

    const Verdict verdict = estimate(state, pipeline);
    undecided = verdict.candidate;
    undecided.is_valid &= !is_free && !verdict.is_sure();

    SampleReply reply = unspecified<SampleReply>();
    if (answers) reply = state.finish_pair();
    step_candidates(state, pipeline, ring);
    const bool ends_buffer = !is_free && verdict.is_sure() && follow_verdict(state, verdict);

    if (is_free && !is_noticed && (has_leaf || has_other))
      take_request(state, has_leaf, requests, scheme);
    if (is_free) pipeline.restart(pair.next_candidate);
    if (!random_words.empty()) store_random_word(ring, state.progress, random_words.read());

    if (answers) send_samples(reply, replies, samples, scheme);
    if (ends_buffer) write_at_once(refills, {Refill::kNextBuffer, context});
  } while (!undecided.is_valid && !has_notice);
  return undecided;
}

// Wipes the generator, the ring and the collector, in the order in which random bytes pass them.
inline void wipe_random_bytes(RandomRing& ring, hls::stream<RandomWord>& random_words,
                              hls::stream<Refill>& refills, hls::stream<Samples>& samples) {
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
}

// Runs from one wipe to the next.
template <unsigned kLane, typename Steps>
void run_sampler(hls::stream<SamplerNotice>& notices, hls::stream<SampleRequest>& requests,
                 hls::stream<RandomWord>& random_words, hls::stream<uint64_t>& limits,
                 hls::stream<Refill>& refills, hls::stream<Doubt>& doubts,
                 hls::stream<SampleReply>& replies, hls::stream<Samples>& samples, Steps scheme) {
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
                                                refills, replies, samples, scheme);
    hls::fence({samples}, {doubts, limits});
    const SamplerNotice notice = undecided.is_valid ? SamplerNotice{} : notices.read();
    if (undecided.is_valid || notice.is_wipe) {
      doubts.write(doubt_about(state, undecided, notice.is_wipe));
    }
    if (notice.is_wipe) break;

    if (undecided.is_valid) {
      hls::fence({doubts}, {limits});
      if (judge_exactly(state, ring, undecided, limits.read())) {
        refills.write({Refill::kNextBuffer, state.context()});
      }
    } else {
      state.begin_attempt(notice.context);
      refills.write({Refill::kFirstBuffer, notice.context});
      refills.write({Refill::kNextBuffer, notice.context});
    }
  }

  wipe_random_bytes(ring, random_words, refills, samples);
  // GUARD: scrub_sampler
  scrub_registers();
}

template <unsigned kLane>
void sampler_unit(hls::stream<SamplerNotice>& notices, hls::stream<SampleRequest>& requests,
                  hls::stream<RandomWord>& random_words, hls::stream<uint64_t>& limits,
                  hls::stream<Refill>& refills, hls::stream<Doubt>& doubts,
                  hls::stream<SampleReply>& replies, hls::stream<Samples>& samples) {
#pragma HLS INLINE recursive
  run_sampler<kLane>(notices, requests, random_words, limits, refills, doubts, replies, samples,
                     FalconAlone{});
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_SAMPLER_SAMPLER_H_
