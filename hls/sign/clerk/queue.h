// Whose turn it is. Jobs take their seats, begin and are answered in order. Only the oldest can
// turn out to need another attempt, which it makes in its own context.
#ifndef FALCON_SIGN_CLERK_QUEUE_H_
#define FALCON_SIGN_CLERK_QUEUE_H_

#include "sign/clerk/ledger.h"
#include "sign/collector/collector.h"

namespace falcon {
namespace signer {

struct Attempt {
  Seat seat;
  Below<kMaxAttempts> number;
};

// More jobs than fill the lanes only make each one slower. At the end of a batch they would all be
// done at once, and wait for a finisher that has little time to spare. So further jobs wait
// outside.
constexpr unsigned kJobsThatFillALane = 11;
constexpr unsigned kMostSampling = kHasManyLanes ? kJobsThatFillALane * kSignLanes : kContexts;

struct Queue {
  Attempt oldest = {};  // the latest of the oldest job
  bool is_with_finisher = false;
  bool awaits_retry = false;

  Seat newest = {};
  bool is_newest_waiting = false;  // for its first attempt

  Seat next_free = {};
  Below<kContexts + 1> length = 0;
  Below<kContexts + 1> sampling = 0;  // attempts that are in the lanes
  bool is_damaged = false;

  // ---- Seats

  // If length is below kContexts. The next seat's twin is taken once half of all are.
  bool can_admit(const Ledger& ledger, Key key) const {
    const bool can_share = !key.is_large && !ledger.entries[next_free.twin().number()].key.is_large;
    return !is_newest_waiting && (length < kSignContexts || can_share);
  }

  void push(bool signs) {
    newest = next_free;
    is_newest_waiting = signs;
    next_free = next_free.next();
    ++length;
  }

  void pop() {
    oldest = {oldest.seat.next(), 0};
    --length;
  }

  // ---- Attempts

  // Whether the oldest job has no more need of a lane, unless its attempt fails.
  bool is_oldest_ready(const Ledger& ledger) const {
    const unsigned seat = oldest.seat.number();
    return length != 0 &&
           (ledger.entries[seat].kind != Order::kSign || ledger.sampled[seat].is_complete);
  }

  // No job begins during a retry, which is the sooner over for it, unless jobs may overtake it.
  bool can_start(bool may_overtake) const {
    const bool lanes_have_room = kMostSampling >= kContexts || sampling < kMostSampling;
    return awaits_retry ||
           (is_newest_waiting && lanes_have_room && (oldest.number == 0 || may_overtake));
  }

  Attempt start() {
    const Attempt attempt = awaits_retry ? oldest : Attempt{newest, 0};
    is_newest_waiting &= awaits_retry;
    awaits_retry = false;
    ++sampling;
    return attempt;
  }

  void note_sampled(Ledger& ledger, Lane lane, Progress progress) {
    ledger.sampled[Seat{lane, progress.context}.number()] = {true, progress.faults.gave_up};
    is_damaged |= progress.faults.damaged;
    --sampling;
  }

  // The finisher is done with a job's samples. Returns whether the sampler gave up on them.
  bool note_finished(Ledger& ledger, Seat seat) {
    const bool gave_up = ledger.sampled[seat.number()].gave_up;
    ledger.sampled[seat.number()] = {};
    is_with_finisher = false;
    return gave_up;
  }

  void try_again() {
    ++oldest.number;
    awaits_retry = true;
  }
};

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_CLERK_QUEUE_H_
