// The clerk: decides what the signer does next. It gives each job a seat, keeps the lanes fed,
// and answers in the order of the jobs.
#ifndef FALCON_SIGN_CLERK_CLERK_H_
#define FALCON_SIGN_CLERK_CLERK_H_

#include "sign/clerk/attempts.h"
#include "sign/clerk/chores.h"
#include "sign/scheme.h"

namespace falcon {
namespace signer {

inline void wait_for_work(ClerkLinks& links, bool takes_orders) {
wait_for_work:
  while (!first_to_ask(links.progress).is_found && links.outcomes.empty() &&
         (!takes_orders || links.orders.empty())) {
#pragma HLS PIPELINE II = 1
    takes_orders ? rest_while_empty(links.orders, links.outcomes, in_all_lanes(links.progress))
                 : rest_while_empty(links.outcomes, in_all_lanes(links.progress));
  }
}

inline Progress hear_lane(ClerkLinks& links, Lane lane) {
  Progress progress = unspecified<Progress>();
  for (unsigned each = 0; each < kSignLanes; ++each) {
#pragma HLS UNROLL
    if (kSignLanes == 1 || each == lane) progress = read_at_once(links.progress[each]);
  }
  return progress;
}

// The other units count on the order of the clerk's steps, few of which share a value.
template <typename Steps>
void end_step(Ledger& ledger, ClerkLinks& links, Steps& scheme) {
  scheme.fence_with(links.residues, links.words, links.alarms, links.starts, links.chores,
                    links.integers, links.seeds, links.progress, links.reports, links.errands,
                    links.points, links.basis, links.outcomes, links.instructions, links.to_writer,
                    ledger.words, ledger.points);
}

// The latest order, until the clerk has taken all that comes with it. A chore needs the whole core,
// so it waits until every earlier job is answered.
struct Agenda {
  Order order = {};
  bool has_chore = false;
  bool needs_seat = false;
  bool has_later_seeds = false;  // for the newest job

  bool has_job() const { return needs_seat || has_later_seeds; }

  void clear() { has_chore = needs_seat = has_later_seeds = false; }

  void take(Order next) {
    order = next;
    // GUARD: key_outlives_bad_jobs
    has_chore = order.kind == Order::kLoadKey || order.kind == Order::kZeroize;
    needs_seat = !has_chore;
  }

  void note_admitted() {
    needs_seat = false;
    has_later_seeds = order.kind == Order::kSign;
  }
};

// What the clerk may do next, the most urgent first: it keeps the finisher busy before it feeds a
// lane, and that before it takes a job.
enum Duty : uint8_t {
  kHearLane,
  kJudgeAttempt,
  kFinishJob,
  kStartAttempt,
  kTakeLaterSeeds,
  kAdmitJob,
  kTakeOrder,
  kWait,
};

// From a bit for each duty that is due. The call keeps choosing and doing in different cycles.
inline Duty most_urgent(Unsigned<kWait> due) {
#pragma HLS INLINE off
  Duty first = kWait;
  for (int duty = kWait - 1; duty >= 0; --duty) {
#pragma HLS UNROLL
    if ((due >> duty) % 2 != 0) first = Duty(duty);
  }
  return first;
}

// After damage, the clerk only lets what is under way come to its end.
template <typename Steps>
void take_turn(Ledger& ledger, Queue& queue, Agenda& agenda, ClerkLinks& links, Steps& scheme) {
  const Asker news = first_to_ask(links.progress);
  const bool is_sound = !queue.is_damaged;
  const bool judges = !links.outcomes.empty() || scheme.overtakers.is_verdict_due(ledger);
  const bool is_oldest_ready = queue.is_oldest_ready(ledger);
  const bool finishes = is_sound && !queue.is_with_finisher &&
                        (is_oldest_ready || scheme.overtakers.is_one_ready(ledger));
  const bool may_lack_seed = queue.awaits_retry && agenda.has_later_seeds;
  const bool starts = (!kAttemptsOftenFail || scheme.spares_retries(queue)) && is_sound &&
                      !may_lack_seed && queue.can_start(scheme.overtakers.are_welcome());
  const bool admits = agenda.needs_seat && (!is_sound || queue.can_admit(ledger, agenda.order.key));
  const bool takes_orders =
      is_sound && !agenda.has_chore && !agenda.has_job() && queue.length != kContexts;

  switch (most_urgent(news.is_found << kHearLane | judges << kJudgeAttempt |
                      finishes << kFinishJob | starts << kStartAttempt |
                      agenda.has_later_seeds << kTakeLaterSeeds | admits << kAdmitJob |
                      (takes_orders && !links.orders.empty()) << kTakeOrder)) {
    case kHearLane:
      queue.note_sampled(ledger, news.lane, hear_lane(links, news.lane));
      break;
    case kJudgeAttempt:
      judge_attempt(ledger, queue, links, scheme);
      break;
    case kFinishJob:
      scheme.overtakers.send_one_unless(is_oldest_ready);
      finish_job(ledger, queue, links, scheme);
      break;
    case kStartAttempt:
      start_attempt(ledger, queue, links, scheme);
      break;
    case kTakeLaterSeeds:
      receive_words(ledger, links.words, queue.newest, kFirstWords, kSigningWords);
      agenda.has_later_seeds = false;
      break;
    case kAdmitJob:
      agenda.note_admitted();
      admit(ledger, queue, links, agenda.order);
      break;
    case kTakeOrder:
      agenda.take(read_at_once(links.orders));
      break;
    default:
      wait_for_work(links, takes_orders);
  }
  end_step(ledger, links, scheme);
}

// Until the queue has drained for a chore, or the other units have after damage.
template <typename Steps>
void sign_jobs(Ledger& ledger, Queue& queue, Agenda& agenda, ClerkLinks& links, Steps& scheme) {
sign:
  while (queue.is_damaged ? queue.sampling != 0 || queue.is_with_finisher || agenda.has_job()
                          : !agenda.has_chore || queue.length != 0) {
#pragma HLS PIPELINE off
    take_turn(ledger, queue, agenda, links, scheme);
  }
}

// Wipes every unit and, if the chore is for loading, expands the key.
template <typename Steps>
ChoreResult run_chore(Ledger& ledger, ClerkLinks& links, Steps& scheme, Chore chore) {
  scheme.begin_wipe();
  begin_chore(links, chore);
  end_step(ledger, links, scheme);
  if (chore.wipe == Wipe::kForLoading) pass_on_basis(links, chore.key);
  ledger.wipe(chore.wipe, chore.key.slot);
  scheme.overtakers.wipe();
  end_step(ledger, links, scheme);
  const ChoreResult found = end_chore(links);
  end_step(ledger, links, scheme);
  return found;
}

inline void fail_jobs(Queue& queue, ClerkLinks& links) {
  // GUARD: alarm_reader
  links.alarms.write(true);
  hls::fence({links.alarms}, {links.instructions});
fail_jobs:
  for (; queue.length != 0; --queue.length) {
#pragma HLS PIPELINE off
    answer(links, FALCON_STATUS_KEY_INTEGRITY);
  }
  queue.is_damaged = false;
}

// Damage wipes every key, and fails every job that was under way. A refused key is wiped in turn.
template <typename Steps>
void do_chores(Ledger& ledger, Queue& queue, Agenda& agenda, ClerkLinks& links, Steps& scheme) {
  const Order& order = agenda.order;
  Status status = FALCON_STATUS_OK;
chores:
  while (queue.is_damaged || agenda.has_chore) {
#pragma HLS PIPELINE off
    const bool loads =
        !queue.is_damaged && order.kind == Order::kLoadKey && status == FALCON_STATUS_OK;
    // GUARD: wipe_damaged_key
    const bool wipes_all =
        queue.is_damaged || status == FALCON_STATUS_KEY_INTEGRITY || order.handle == 0;
    const Wipe closing = wipes_all ? Wipe::kAllKeys : Wipe::kOneKey;
    const ChoreResult found =
        run_chore(ledger, links, scheme, {order.key, loads ? Wipe::kForLoading : closing});

    if (queue.is_damaged) {
      fail_jobs(queue, links);
      continue;
    }
    if (loads) {
      status = status_of_key(links.words.read(), found.basis, found.report);
      // GUARD: wipe_refused_key
      if (status != FALCON_STATUS_OK) continue;
      ledger.keep(order.key.slot, order.handle);
    }
    answer(links, status, loads ? public_key_bytes(order.key.logn()) : 0);
    agenda.has_chore = false;
  }
}

// Runs from one wipe to the next.
template <typename Steps>
void run_clerk(ClerkLinks& links, Steps scheme) {
  static Ledger ledger;
#pragma HLS RESET variable = ledger.loaded_slots
#pragma HLS RESET variable = ledger.handles off
#pragma HLS RESET variable = ledger.entries off
#pragma HLS RESET variable = ledger.sampled off
#pragma HLS RESET variable = ledger.points off
#pragma HLS RESET variable = ledger.words off
#pragma HLS ARRAY_PARTITION variable = ledger.points complete dim = 1
#pragma HLS AGGREGATE variable = ledger.words
#pragma HLS BIND_STORAGE variable = ledger.entries type = ram_s2p impl = lutram
#pragma HLS BIND_STORAGE variable = ledger.sampled type = ram_s2p impl = lutram
  if (kUltraRam == UltraRam::kAll) {
#pragma HLS BIND_STORAGE variable = ledger.words type = ram_s2p impl = uram
  }
  FALCON_EXPOSE(ledger);

  // As locals, these would be copied wherever a turn ends.
  static Queue queue;
  static Agenda agenda;
  queue = {};
  agenda.clear();
  sign_jobs(ledger, queue, agenda, links, scheme);
  do_chores(ledger, queue, agenda, links, scheme);
  // GUARD: scrub_clerk
  scrub_registers();
}

inline void clerk_unit(hls::stream<Order>& orders, ResidueStream& residues, CheckedStream& words,
                       hls::stream<bool>& alarms, StartStreams starts, ChoreStreams chores,
                       IntegerStreams integers, SeedStreams seeds, ProgressStreams progress,
                       ReportStreams reports, hls::stream<Errand>& errands, ResidueStream& points,
                       BasisStream& basis, hls::stream<Outcome>& outcomes,
                       hls::stream<Instruction>& instructions, WordStream& to_writer) {
#pragma HLS INLINE recursive
  ClerkLinks links = {orders,   residues, words,        alarms,   starts,  chores,
                      integers, seeds,    progress,     reports,  errands, points,
                      basis,    outcomes, instructions, to_writer};
  run_clerk(links, FalconAlone{});
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_CLERK_CLERK_H_
