// The clerk: decides what the signer does next. It gives each job a context, keeps the lanes fed,
// and answers in the order of the jobs.
#ifndef FALCON_SIGN_CLERK_H_
#define FALCON_SIGN_CLERK_H_

#include "sign/attempts.h"
#include "sign/load_key.h"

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

// Runs from one wipe to the next.
inline void clerk_unit(hls::stream<Order>& orders, ResidueStream& residues, CheckedStream& words,
                       hls::stream<bool>& alarms, StartStreams starts, ChoreStreams chores,
                       IntegerStreams integers, SeedStreams seeds, WishStreams wishes,
                       ProgressStreams progress, SampleStreams samples, ReportStreams reports,
                       hls::stream<Instruction>& instructions, WordStream& to_writer,
                       CoefficientStream& coefficients,
                       hls::stream<PerturbationOrder>& perturbation_orders,
                       CheckedStream& perturbation_seeds) {
#pragma HLS INLINE recursive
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

  // The other units count on the order of the clerk's steps, few of which share a value.
  const auto then = [&] {
    fence_in_all_lanes(residues, words, alarms, starts, chores, integers, seeds, wishes, progress,
                       samples, reports, instructions, to_writer, coefficients, perturbation_orders,
                       ledger.ring.banks);
  };

  // Signs until a job needs the whole core, or damage is found. Feeding the lanes comes first.
  Queue queue;
  Order order = {};
  bool has_chore = false;
sign:
  while (queue.is_damaged ? queue.sampling != 0 : !has_chore || queue.length != 0) {
#pragma HLS PIPELINE off
    const Asker news = first_to_ask(progress);
    const bool takes_orders = !has_chore && !queue.is_damaged && queue.length != kSignContexts;
    const bool can_serve = !queue.is_damaged && queue.length != 0 &&
                           (ledger.entries[queue.oldest].kind != Order::kSign ||
                            ledger.sampled[queue.oldest].polynomials != queue.polynomials_taken);
    Context context = queue.oldest;
    bool starts_attempt = false, is_new = false;
    if (news.is_found) {
      note_progress(ledger, queue, news.lane, read_from_lane(progress, news.lane));
    } else if (takes_orders && !orders.empty()) {
      order = orders.read();
      // GUARD: key_outlives_bad_jobs
      has_chore = order.kind == Order::kLoadKey || order.kind == Order::kZeroize;
      is_new = !has_chore;
      context = queue.next_free();
      if (is_new) {
        ++queue.length;
        starts_attempt = admit(ledger, context, order, residues, words);
      }
    } else if (can_serve) {
      starts_attempt = serve_oldest(ledger, queue, wishes, samples, seeds, perturbation_seeds,
                                    instructions, to_writer, coefficients);
    } else {
      wait_for_work(takes_orders, orders, progress);
    }

    then();
    if (starts_attempt) {
      start_attempt(ledger, queue, context, is_new ? 0 : +queue.attempt, seeds, perturbation_seeds,
                    to_writer, starts, integers, perturbation_orders);
    }
    then();
    if (is_new && order.kind == Order::kSign) {
      receive_words(ledger, words, context, kNonceWords + kSeedWords, kSigningWords);
    }
  }

  // Damage wipes every key, and fails every job that was under way. A refused key is wiped in turn.
  Status status = FALCON_STATUS_OK;
chores:
  while (queue.is_damaged || has_chore) {
#pragma HLS PIPELINE off
    const bool loads =
        !queue.is_damaged && order.kind == Order::kLoadKey && status == FALCON_STATUS_OK;
    // GUARD: wipe_damaged_key
    const bool wipes_all =
        queue.is_damaged || status == FALCON_STATUS_KEY_INTEGRITY || order.handle == 0;
    const Wipe closing = wipes_all ? Wipe::kAllKeys : Wipe::kOneKey;
    if (kHasSolmae) perturbation_orders.write({0, {}, true});
    begin_chore(ledger, chores, instructions, {order.key, loads ? Wipe::kForLoading : closing});
    then();
    Basis basis = {};
    if (loads) {
      basis =
          complete_basis(ledger.ring, order.key, residues, integers, instructions, coefficients);
    }
    then();
    Report report = end_chore(progress, reports);
    then();
    report.is_damaged |= ledger.ring.damaged();

    if (queue.is_damaged) {
      // GUARD: alarm_reader
      alarms.write(true);
      hls::fence({alarms}, {instructions});
    fail_jobs:
      for (; queue.length != 0; --queue.length) {
#pragma HLS PIPELINE off
        answer(instructions, FALCON_STATUS_KEY_INTEGRITY);
      }
      queue.is_damaged = false;
      continue;
    }
    if (loads) {
      status = status_of_key(words.read(), basis, report);
      // GUARD: wipe_refused_key
      if (status != FALCON_STATUS_OK) continue;
      ledger.keep(order.key.slot, order.handle);
    }
    answer(instructions, status, loads ? public_key_bytes(order.key.logn()) : 0);
    has_chore = false;
  }
  // GUARD: scrub_clerk
  scrub_registers();
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_CLERK_H_
