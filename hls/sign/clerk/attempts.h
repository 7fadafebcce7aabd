// The clerk's part of SIGN (specification 1.2, algorithm 10): it starts a job's attempts in a lane,
// hands their samples to the finisher, and accepts a signature that is short.
#ifndef FALCON_SIGN_CLERK_ATTEMPTS_H_
#define FALCON_SIGN_CLERK_ATTEMPTS_H_

#include "sign/clerk/copies.h"
#include "sign/clerk/queue.h"
#include "sign/scheme.h"

namespace falcon {
namespace signer {

// A signing job's nonce and first seed. Its other seeds are taken when the lane is already at work.
constexpr unsigned kFirstWords = kNonceWords + kSeedWords;

// Seats a job, and takes what it needs to begin.
inline void admit(Ledger& ledger, Queue& queue, ClerkLinks& links, Order order) {
  const Seat seat = queue.next_free;
  const bool is_loaded = ledger.holds(order.key.slot, order.handle);
  const Status status = order.needs_key && !is_loaded ? FALCON_STATUS_KEY_NOT_LOADED : order.status;
  const bool has_point = order.kind == Order::kSign;
  ledger.entries[seat.number()] = {status == FALCON_STATUS_OK ? order.kind : Order::kRefuse, status,
                                   order.key, order.format};
  queue.push(has_point && is_loaded);
  if (has_point) receive_point(ledger, links.residues, seat, order.key);
  hls::fence({links.residues}, {links.words});
  if (order.kind != Order::kRefuse)
    receive_words(ledger, links.words, seat, 0, has_point ? kFirstWords : kContextWords);
}

template <typename Steps>
void start_attempt(Ledger& ledger, Queue& queue, ClerkLinks& links, Steps& scheme) {
  const Attempt attempt = queue.start();
  const Key key = ledger.entries[attempt.seat.number()].key;
  const Lane lane = attempt.seat.lane;
  const unsigned seed = kNonceWords + attempt.number * kSeedWords;
  scheme.begin_attempt(attempt.seat.number(), key, links.to_writer);
  const bool has_damaged_seed =
      send_words<Steps>(ledger, links.seeds, scheme.seed_copies, links.to_writer, attempt.seat,
                        true, lane, key.is_falcon(), seed, seed + kSeedWords);
  fence_in_all_lanes(links.seeds, links.starts);
  write_to_lane_at_once(links.starts, lane, first_ticket(attempt.seat.context, key));
  fence_in_all_lanes(links.seeds, links.starts, links.integers);
  queue.is_damaged |=
      send_point_to_lane(ledger, links.integers, lane, attempt.seat, key) || has_damaged_seed;
}

// The job that the finisher has, or is about to get.
template <typename Steps>
Seat seat_to_finish(const Queue& queue, const Steps& scheme) {
  return scheme.overtakers.is_one_with_finisher() ? scheme.overtakers.seat() : queue.oldest.seat;
}

// Has the writer begin that job's result, with its nonce or its hash state.
template <typename Steps>
void begin_draft(Ledger& ledger, Queue& queue, ClerkLinks& links, Steps& scheme, Entry entry) {
  const bool signs = entry.kind == Order::kSign;
  const Instruction::Kind kind = scheme.overtakers.is_one_with_finisher() ? Instruction::kDraftAhead
                                 : signs ? Instruction::kDraftSignature
                                         : Instruction::kDraftHashState;
  links.instructions.write({kind, entry.key, entry.format, 0, 0});
  hls::fence({links.instructions}, {links.to_writer});
  queue.is_damaged |= send_words<Steps>(ledger, links.seeds, scheme.seed_copies, links.to_writer,
                                        seat_to_finish(queue, scheme), false, 0, true, 0,
                                        signs ? kNonceWords : kContextWords);
}

// Hands the next job to the finisher or, if it signs nothing, answers it.
template <typename Steps>
void finish_job(Ledger& ledger, Queue& queue, ClerkLinks& links, Steps& scheme) {
  const Seat seat = seat_to_finish(queue, scheme);
  const Entry entry = ledger.entries[seat.number()];
  const bool signs = entry.kind == Order::kSign;
  if (signs) {
    links.errands.write(
        {entry.key, false, Wipe::kOneKey, seat, Steps::negates_signature(entry.key)});
    hls::fence({links.errands}, {links.points});
    send_point_to_finisher(ledger, links.points, seat, entry.key);
  }
  queue.is_with_finisher = signs;
  hls::fence({links.errands, links.points}, {links.instructions});
  if (entry.kind != Order::kRefuse) begin_draft(ledger, queue, links, scheme, entry);
  hls::fence({links.to_writer}, {links.instructions});
  if (!signs && !queue.is_damaged) {
    answer(links, entry.status, FALCON_JOB_CONTEXT_BYTES);
    queue.pop();
  }
}

// The length of the signature that the finisher has measured, or 0 if the attempt failed. The call
// keeps this comparison and what follows from it in different cycles.
template <typename Steps>
uint16_t accepted_bytes(Entry entry, Measures measures) {
#pragma HLS INLINE off
  // GUARD: short_signature
  const bool is_short = measures.squared_norm <= Steps::norm_bound(entry.key);
  return is_short && measures.can_be_encoded
             ? signature_bytes(entry.key.logn(), entry.format, measures.compressed_bits,
                               entry.key.built_scheme())
             : 0;
}

template <typename Steps>
AttemptVerdict hear_finisher(Ledger& ledger, Queue& queue, ClerkLinks& links, const Steps& scheme) {
  const Outcome found = read_at_once(links.outcomes);
  const Seat seat = seat_to_finish(queue, scheme);
  const uint16_t bytes = accepted_bytes<Steps>(ledger.entries[seat.number()], found.measures);
  queue.is_damaged |= found.is_damaged;
  return {bytes, queue.note_finished(ledger, seat)};
}

// Answers the oldest job, or has it try again.
template <typename Steps>
void judge_attempt(Ledger& ledger, Queue& queue, ClerkLinks& links, Steps& scheme) {
  const Attempt attempt = queue.oldest;
  const AttemptVerdict verdict = scheme.overtakers.has_oldest_verdict()
                                     ? scheme.overtakers.take_oldest_verdict()
                                     : hear_finisher(ledger, queue, links, scheme);
  if (scheme.overtakers.is_one_with_finisher()) return scheme.overtakers.keep(verdict);
  const bool has_failed = verdict.bytes == 0;
  // GUARD: attempt_bound
  if (has_failed && !verdict.gave_up && attempt.number != kMaxAttempts - 1) {
    queue.try_again();
    scheme.overtakers.note_retry(attempt.seat, ledger.entries[attempt.seat.number()].key);
  } else if (!queue.is_damaged) {
    answer(links, has_failed || verdict.gave_up ? FALCON_STATUS_RETRY_LIMIT : FALCON_STATUS_OK,
           verdict.bytes);
    queue.pop();
    scheme.overtakers.note_answer();
  }
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_CLERK_ATTEMPTS_H_
