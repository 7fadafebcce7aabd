// The sampler of a group of lanes: answers each request with two samples of SamplerZ, from the
// random bytes of the request's own context. It tries a candidate in every cycle, and a context
// that waits for the judge or for its bytes holds up no other.
#ifndef FALCON_SIGN_SAMPLER_SAMPLER_H_
#define FALCON_SIGN_SAMPLER_SAMPLER_H_

#include "sign/sampler/pairs.h"
#include "sign/scheme.h"

namespace falcon {
namespace signer {

// What the sampler keeps for each context, besides the ring. It has always asked for the buffer
// that holds the next candidate, and for the one after it.
struct ContextRecords {
  SampleRequest requests[kGroupContexts];
  PendingPair pairs[kGroupContexts];
  Position next_starts[kGroupContexts];
  BufferNumber unfilled[kGroupContexts];  // the first buffer that has not come

  void restart_streams() {
  restart_streams:
    for (Below<kGroupContexts + 1> owner = 0; owner != kGroupContexts; ++owner) {
#pragma HLS PIPELINE II = 1
      next_starts[owner] = 0;
      unfilled[owner] = 2;
    }
  }

  void wipe() {
  wipe_records:
    for (Below<kGroupContexts + 1> owner = 0; owner != kGroupContexts; ++owner) {
#pragma HLS PIPELINE II = 1
      requests[owner] = {};
      pairs[owner] = {};
    }
  }
};

// The pipeline's first stage.
template <typename Steps>
Trial begin_trial(ContextRecords& records, Turns& turns, Following& following,
                  const WaitingContexts& waiting, SamplerLinks& links, Steps& scheme) {
  const Slot slot = turns.slot();
  const unsigned owner = slot.owner.index();
  Trial trial = {};
  trial.slot = slot;
  trial.start = slot.is_first ? records.next_starts[owner] : following.start();
  trial.unfilled = records.unfilled[owner];
  trial.limit_byte = uint8_t(turns.limit() >> (8 * ((kLongestTurn - 1) ^ slot.number)));
  trial.request = records.requests[owner];
  following = Following::after(slot.kind, trial.start);

  const Arrival arrival = turns.step(waiting, links, scheme);
  if (arrival.is_there) records.requests[arrival.owner().index()] = arrival.request;
  trial.slot.is_last = turns.has_ended_turn();
  return trial;
}

// And its last. A pair is kept in its context's record between two turns.
inline Decision decide(ContextRecords& records, CurrentPair& current,
                       const CandidatePipeline& pipeline, bool has_damaged_ruling) {
  const Slot next = pipeline.last_but_one().slot;
  const PendingPair resumed = records.pairs[next.owner.index()];
  const bool was_open = current.is_open;
  const Decision decision = current.take(pipeline.last());
  if (was_open) records.pairs[pipeline.last().slot.owner.index()] = current.pair;
  current.is_damaged |= pipeline.is_damaged() || has_damaged_ruling;
  if (next.is_first && next.kind != Slot::kEmpty) current.resume(next, resumed);
  return decision;
}

inline void store_random_words(RandomRing& ring, ContextRecords& records,
                               const RandomWords& words) {
  const BufferNumber buffer = records.unfilled[words.owner.index()];
  ring.write(words, buffer);
  if (words.place == kBufferWords - kRoundsAtOnce)
    records.unfilled[words.owner.index()] = BufferNumber::wrap(buffer + 1);
}

inline void move_on(ContextRecords& records, const Trial& trial, SamplerLinks& links) {
  const Slot slot = trial.slot;
  records.next_starts[slot.owner.index()] = trial.next_start;
  if (buffer_of(trial.next_start) != buffer_of(trial.start)) {
    const Refill::Kind kind =
        slot.kind == Slot::kBegin ? Refill::kFirstBuffers : Refill::kNextBuffer;
    write_at_once(links.refills, {kind, slot.owner});
  }
}

template <typename Steps>
void send_samples(Member member, const SampleReply& reply, SamplerLinks& links, Steps& scheme) {
  if (Steps::resumes_walk(reply.ticket))
    write_to_lane_at_once<kGroupLanes>(links.replies, member, reply);
  scheme.keep_samples(member, reply);
  links.samples.write({reply, member, false});
}

// Until the notice of a wipe, which it passes on to the judge.
template <typename Steps>
void serve_requests(RandomRing& ring, ContextRecords& records, SamplerLinks& links, Steps& scheme) {
  WaitingContexts waiting;
  Turns turns;
  Following following = {};
  CandidatePipeline pipeline;
  CurrentPair current;
  FALCON_EXPOSE(current);
  bool is_wiping = false;
candidates:
  do {
#pragma HLS PIPELINE II = 1 style = flp
    if (turns.is_idle() && pipeline.is_empty()) {
      scheme.rest_with(in_all_lanes<kGroupLanes>(links.notices),
                       in_all_lanes<kGroupLanes>(links.requests), links.random_words,
                       links.rulings);
    }
    const Trial decided = pipeline.last();
    const Decision decision = decide(records, current, pipeline, turns.is_damaged());
    pipeline.step(begin_trial(records, turns, following, waiting, links, scheme), ring);
    if (!links.random_words.empty()) store_random_words(ring, records, links.random_words.read());

    const GroupContext owner = decided.slot.owner;
    if (decision.needs_another_turn) turns.give_another(waiting, owner);
#ifndef __SYNTHESIS__
    // A pair that lacks bytes takes turn after turn until its refill comes.
    if (decision.needs_another_turn && !decided.has_bytes &&
        !has_arrived(decided.start, records.unfilled[owner.index()]))
      rest_while_empty(links.random_words);
#endif
    if (decision.completes) send_samples(owner.member, decision.reply, links, scheme);
    if (decision.moves_on) move_on(records, decided, links);
    is_wiping = decided.slot.kind == Slot::kWipe;
    if (decision.is_doubtful | is_wiping)
      write_at_once(links.doubts, doubt_about(decided, decision.is_of_second));
  } while (!is_wiping);
}

// Wipes each unit that random bytes pass, in their order.
inline void wipe_sampling(RandomRing& ring, ContextRecords& records, SamplerLinks& links) {
  fence_in_all_lanes<kGroupLanes>(links.replies, links.samples, links.notices, links.requests,
                                  links.rulings, links.random_words, links.doubts, links.refills);
  links.refills.write({Refill::kWipe, {}});
  hls::fence({links.refills}, {links.random_words});
drop_random_words:
  while (!links.random_words.read().is_wiped) {
#pragma HLS PIPELINE II = 1
  }
  // GUARD: wipe_random_bytes
  ring.wipe();
  // GUARD: wipe_requests
  records.wipe();
  fence_in_all_lanes<kGroupLanes>(links.random_words, ring.banks, records.requests, records.pairs,
                                  links.samples);
  links.samples.write({{}, 0, true});
}

// Runs from one wipe to the next.
template <unsigned kGroup, typename Steps>
void run_sampler(NoticeStreams notices, RequestStreams requests, ReplyStreams replies,
                 hls::stream<Samples>& samples, hls::stream<Refill>& refills,
                 hls::stream<RandomWords>& random_words, hls::stream<Doubt>& doubts,
                 hls::stream<Ruling>& rulings, Steps scheme) {
  static RandomRing ring;
#pragma HLS RESET variable = ring off
#pragma HLS ARRAY_PARTITION variable = ring.banks complete dim = 1
#pragma HLS AGGREGATE variable = ring.banks
#pragma HLS BIND_STORAGE variable = ring.banks type = ram_s2p impl = bram latency = 1
  FALCON_EXPOSE(ring);
  static ContextRecords records;
#pragma HLS RESET variable = records off
  FALCON_EXPOSE(records);

  constexpr unsigned kFirst = kGroup * kGroupLanes;
  SamplerLinks links = {notices + kFirst, requests + kFirst, replies + kFirst, samples,
                        refills,          random_words,      doubts,           rulings};
  records.restart_streams();
  serve_requests(ring, records, links, scheme);
  wipe_sampling(ring, records, links);
  // GUARD: scrub_sampler
  scrub_registers();
}

template <unsigned kGroup>
void sampler_unit(NoticeStreams notices, RequestStreams requests, ReplyStreams replies,
                  hls::stream<Samples>& samples, hls::stream<Refill>& refills,
                  hls::stream<RandomWords>& random_words, hls::stream<Doubt>& doubts,
                  hls::stream<Ruling>& rulings) {
#pragma HLS INLINE recursive
  run_sampler<kGroup>(notices, requests, replies, samples, refills, random_words, doubts, rulings,
                      FalconAlone{});
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_SAMPLER_SAMPLER_H_
