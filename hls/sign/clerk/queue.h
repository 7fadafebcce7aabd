// Whose turn it is. Jobs take their seats and are answered in order, but each begins as soon as its
// own context has sampled the job before.
//
// Only the oldest job can turn out to need another attempt. Its context may have gone on by then,
// so while it is being judged, one job that could begin is held back, to lend it a context and
// seat.
#ifndef FALCON_SIGN_CLERK_QUEUE_H_
#define FALCON_SIGN_CLERK_QUEUE_H_

#include "sign/clerk/ledger.h"
#include "sign/collector/collector.h"

namespace falcon {
namespace signer {

struct Attempt {
  Seat job;
  Seat sampled_at;  // the job's own seat, unless it is lent one
  Below<kMaxAttempts> number;
};

struct Queue {
  using LinePlace = Below<2 * Ledger::kLineRoom>;

  Attempt oldest = {};  // the latest of the oldest job
  bool is_with_finisher = false;
  bool awaits_retry = false;

  Seat next_free = {};
  Below<kSeats + 1> length = 0;
  Below<kSignContexts + 1> sampling = 0;  // attempts that are in the lanes
  LinePlace first_in_line = 0, end_of_line = 0;
  bool is_damaged = false;

  // ---- Seats

  // If length is below kSeats.
  bool has_seat_for(const Ledger& ledger, Key key) const {
    return length < kSignContexts ||
           (!key.is_large && !ledger.entries[next_free.twin().number()].key.is_large);
  }

  void push(Ledger& ledger, bool signs) {
    if (signs && claims_of(ledger, next_free)++ == 0) line_up(ledger, next_free);
    next_free = next_free.next();
    ++length;
  }

  void pop() {
    const Seat seat = oldest.job.next();
    oldest = {seat, seat, 0};
    --length;
  }

  // ---- Attempts

  // Whether the oldest job has no more need of a lane, unless its attempt fails.
  bool is_oldest_ready(const Ledger& ledger) const {
    return length != 0 && (ledger.entries[oldest.job.number()].kind != Order::kSign ||
                           ledger.sampled[oldest.sampled_at.number()].is_complete);
  }

  // No job begins during a retry, which is the sooner over for it.
  bool can_start(Ledger& ledger) const {
    const bool needs_loan = claims_of(ledger, oldest.job) != 0;
    const LinePlace in_line = LinePlace::wrap(end_of_line - first_in_line);
    if (oldest.number != 0) return awaits_retry && (!needs_loan || in_line != 0);
    const bool holds_one_back = length > kSignContexts && is_oldest_ready(ledger);
    return in_line > (holds_one_back ? 1 : 0);
  }

  Attempt start(Ledger& ledger) {
    const Seat first = ledger.line[first_in_line % Ledger::kLineRoom];
    ++sampling;
    if (!awaits_retry) {
      first_in_line = LinePlace::wrap(first_in_line + 1);
      return {first, first, 0};
    }
    awaits_retry = false;
    oldest.sampled_at = claims_of(ledger, oldest.job) != 0 ? first : oldest.job;
    return oldest;
  }

  void note_sampled(Ledger& ledger, Lane lane, Progress progress) {
    const Seat seat = {lane, progress.seat.context, progress.seat.side};
    ledger.sampled[seat.number()] = {true, progress.faults.gave_up};
    is_damaged |= progress.faults.damaged;
    --sampling;
    const bool was_retry = oldest.number != 0 && seat.number() == oldest.sampled_at.number();
    if (!was_retry && --claims_of(ledger, seat) != 0) line_up(ledger, seat.twin());
  }

  // The finisher is done with the oldest job's samples. Returns whether the sampler gave up on
  // them.
  bool note_finished(Ledger& ledger) {
    const bool gave_up = ledger.sampled[oldest.sampled_at.number()].gave_up;
    ledger.sampled[oldest.sampled_at.number()] = {};
    is_with_finisher = false;
    return gave_up;
  }

  void try_again() {
    ++oldest.number;
    awaits_retry = true;
  }

 private:
  static Unsigned<2>& claims_of(Ledger& ledger, Seat seat) {
    return ledger.claims[seat.number() / 2];
  }

  void line_up(Ledger& ledger, Seat seat) {
    ledger.line[end_of_line % Ledger::kLineRoom] = seat;
    end_of_line = LinePlace::wrap(end_of_line + 1);
  }
};

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_CLERK_QUEUE_H_
