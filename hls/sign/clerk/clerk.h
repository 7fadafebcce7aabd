// The clerk: decides what the signer does next. It gives each job a context, keeps the lanes fed,
// and answers in the order of the jobs.
#ifndef FALCON_SIGN_CLERK_CLERK_H_
#define FALCON_SIGN_CLERK_CLERK_H_

#include "sign/clerk/attempts.h"
#include "sign/clerk/load_key.h"
#include "sign/scheme.h"

namespace falcon {
namespace signer {

inline void wait_for_work(bool takes_orders, hls::stream<Order>& orders, ProgressStreams progress) {
wait_for_work:
  while (!first_to_ask(progress).is_found && (!takes_orders || orders.empty())) {
#pragma HLS PIPELINE II = 1
    takes_orders ? rest_while_empty(orders, in_all_lanes(progress))
                 : rest_while_empty(in_all_lanes(progress));
  }
}

// The other units count on the order of the clerk's steps, few of which share a value.
template <typename Steps>
void end_step(Ledger& ledger, ClerkLinks& links, Steps& scheme) {
  scheme.fence_with(links.residues, links.words, links.alarms, links.starts, links.chores,
                    links.integers, links.seeds, links.wishes, links.progress, links.samples,
                    links.reports, links.instructions, links.to_writer, links.coefficients,
                    ledger.ring.banks);
}

// The latest order. A chore needs the whole core, so it waits until every earlier job is answered.
struct Agenda {
  Order order = {};
  bool has_chore = false;

  void take(Order next) {
    order = next;
    // GUARD: key_outlives_bad_jobs
    has_chore = order.kind == Order::kLoadKey || order.kind == Order::kZeroize;
  }
};

// Does the most urgent thing: hears a lane, or takes a job, or works on the oldest. So feeding the
// lanes comes before answering.
template <typename Steps>
void take_turn(Ledger& ledger, Queue& queue, Agenda& agenda, ClerkLinks& links, Steps& scheme) {
  const Asker news = first_to_ask(links.progress);
  const bool takes_orders = !agenda.has_chore && !queue.is_damaged && queue.length != kSignContexts;
  const bool serves = can_serve(ledger, queue);
  Context context = queue.oldest;
  bool starts_attempt = false, is_new = false;
  if (news.is_found) {
    note_progress(ledger, queue, news.lane, read_from_lane(links.progress, news.lane));
  } else if (takes_orders && !links.orders.empty()) {
    agenda.take(links.orders.read());
    is_new = !agenda.has_chore;
    context = queue.next_free();
    if (is_new) {
      ++queue.length;
      starts_attempt = admit(ledger, links, context, agenda.order);
    }
  } else if (serves) {
    starts_attempt = serve_oldest(ledger, queue, links, scheme);
  } else {
    wait_for_work(takes_orders, links.orders, links.progress);
  }
  end_step(ledger, links, scheme);

  if (starts_attempt)
    start_attempt(ledger, queue, links, scheme, context, is_new ? 0 : +queue.attempt);
  end_step(ledger, links, scheme);
  // The later attempts' seeds are taken last, when the lane is already at work.
  if (is_new && agenda.order.kind == Order::kSign) {
    receive_words(ledger, links.words, context, kNonceWords + kSeedWords, kSigningWords);
  }
}

// Until the queue has drained for a chore, or the lanes have after damage.
template <typename Steps>
void sign_jobs(Ledger& ledger, Queue& queue, Agenda& agenda, ClerkLinks& links, Steps& scheme) {
sign:
  while (queue.is_damaged ? queue.sampling != 0 : !agenda.has_chore || queue.length != 0) {
#pragma HLS PIPELINE off
    take_turn(ledger, queue, agenda, links, scheme);
  }
}

struct ChoreResult {
  Basis basis;
  Report report;
};

// Wipes every unit and, if the chore is for loading, expands the key.
template <typename Steps>
ChoreResult run_chore(Ledger& ledger, ClerkLinks& links, Steps& scheme, Chore chore) {
  ChoreResult found = {};
  scheme.begin_wipe();
  begin_chore(ledger, links, chore);
  end_step(ledger, links, scheme);
  if (chore.wipe == Wipe::kForLoading)
    found.basis = complete_basis<Steps>(ledger.ring, chore.key, links);
  end_step(ledger, links, scheme);
  found.report = end_chore(links);
  end_step(ledger, links, scheme);
  found.report.is_damaged |= ledger.ring.damaged();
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
  const Order order = agenda.order;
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
#pragma HLS ARRAY_PARTITION variable = ledger.handles complete
#pragma HLS RESET variable = ledger.loaded_slots
#pragma HLS RESET variable = ledger.ring.banks off
#pragma HLS RESET variable = ledger.entries off
#pragma HLS RESET variable = ledger.sampled off
#pragma HLS RESET variable = ledger.words off
#pragma HLS AGGREGATE variable = ledger.words
#if FALCON_ULTRARAM
#pragma HLS BIND_STORAGE variable = ledger.words type = ram_s2p impl = uram
#endif
  FALCON_EXPOSE(ledger);

  Queue queue;
  Agenda agenda;
  sign_jobs(ledger, queue, agenda, links, scheme);
  do_chores(ledger, queue, agenda, links, scheme);
  // GUARD: scrub_clerk
  scrub_registers();
}

inline void clerk_unit(hls::stream<Order>& orders, ResidueStream& residues, CheckedStream& words,
                       hls::stream<bool>& alarms, StartStreams starts, ChoreStreams chores,
                       IntegerStreams integers, SeedStreams seeds, WishStreams wishes,
                       ProgressStreams progress, SampleStreams samples, ReportStreams reports,
                       hls::stream<Instruction>& instructions, WordStream& to_writer,
                       CoefficientStream& coefficients) {
#pragma HLS INLINE recursive
  ClerkLinks links = {orders,  residues, words,        alarms,    starts,
                      chores,  integers, seeds,        wishes,    progress,
                      samples, reports,  instructions, to_writer, coefficients};
  run_clerk(links, FalconAlone{});
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_CLERK_CLERK_H_
