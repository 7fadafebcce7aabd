// The clerk's part of SIGN (specification 1.2, algorithm 10): it starts a job's attempts in a lane,
// and turns the samples into a signature.
#ifndef FALCON_SIGN_ATTEMPTS_H_
#define FALCON_SIGN_ATTEMPTS_H_

#include "sign/depths.h"
#include "sign/ff_sampling.h"
#include "sign/ledger.h"

namespace falcon {
namespace signer {

// The contexts in use, which are taken and given back in turn.
struct Queue {
  Context oldest = 0;
  Below<kSignContexts + 1> length = 0;
  Below<kSignContexts + 1> sampling = 0;  // attempts that are in the lanes
  bool is_damaged = false;

  // Of the oldest job.
  Below<kMaxAttempts> attempt = 0;
  Unsigned<2> polynomials_taken = 0;

  Context next_free() const { return (oldest + length) % kSignContexts; }

  void pop() {
    oldest = (oldest + 1) % kSignContexts;
    --length;
    attempt = polynomials_taken = 0;
  }
};

inline void answer(hls::stream<Instruction>& instructions, Status status, unsigned bytes = 0) {
  instructions.write({Instruction::kAnswer, {}, 0, status, bytes});
}

inline void receive_words(Ledger& ledger, CheckedStream& words, Context context, Unsigned<7> first,
                          Unsigned<7> end) {
#pragma HLS INLINE off
receive_words:
  for (Unsigned<7> index = first; index != end; ++index) {
#pragma HLS PIPELINE II = 1
    ledger.word(context, index) = words.read();
  }
}

// To a lane's generator, or else to the writer. SOLMAE's seeds also draw its perturbations.
// Returns whether a word had the wrong parity.
inline bool send_words(Ledger& ledger, SeedStreams seeds, CheckedStream& perturbation_seeds,
                       WordStream& to_writer, Context context, bool is_seed, Unsigned<7> first,
                       Unsigned<7> end) {
#pragma HLS INLINE off
  const bool is_solmae = ledger.entries[context].key.is_solmae();
  bool is_damaged = false;
send_words:
  for (Unsigned<7> index = first; index != end; ++index) {
#pragma HLS PIPELINE II = 1 style = flp
    const CheckedWord word = ledger.word(context, index);
    is_damaged |= word.is_damaged();
    if (is_seed) {
      write_to_lane(seeds, lane_of(context), word);
      if (is_solmae) perturbation_seeds.write(word);
    } else {
      to_writer.write(word.value);
    }
  }
  return is_damaged;
}

// Enters a job, and takes what it needs to begin. Returns whether it is to be signed.
inline bool admit(Ledger& ledger, Context context, Order order, ResidueStream& residues,
                  CheckedStream& words) {
  const bool is_loaded = ledger.holds(order.key.slot, order.handle);
  const Status status = order.needs_key && !is_loaded ? FALCON_STATUS_KEY_NOT_LOADED : order.status;
  ledger.entries[context] = {status == FALCON_STATUS_OK ? order.kind : Order::kRefuse, status,
                             order.key, order.format};
  if (order.kind == Order::kSign) {
    receive_polynomial(ledger.ring, residues, order.key, point_of(context));
  }
  hls::fence({residues}, {words});
  if (order.kind != Order::kRefuse) {
    receive_words(ledger, words, context, 0,
                  order.kind == Order::kSign ? kNonceWords + kSeedWords : kContextWords);
  }
  return order.kind == Order::kSign && is_loaded;
}

inline void start_attempt(Ledger& ledger, Queue& queue, Context context, unsigned attempt,
                          SeedStreams seeds, CheckedStream& perturbation_seeds,
                          WordStream& to_writer, StartStreams starts, IntegerStreams integers,
                          hls::stream<PerturbationOrder>& perturbation_orders) {
  const Key key = ledger.entries[context].key;
  const unsigned seed = kNonceWords + attempt * kSeedWords;
  ledger.sampled[context] = {};
  ++queue.sampling;
  if (key.is_solmae()) perturbation_orders.write({context, key, false});
  hls::fence({perturbation_orders}, {perturbation_seeds, to_writer});
  queue.is_damaged |= send_words(ledger, seeds, perturbation_seeds, to_writer, context, true, seed,
                                 seed + kSeedWords);
  fence_in_all_lanes(seeds, starts);
  write_to_lane(starts, lane_of(context), first_ticket(within_lane(context), key));
  fence_in_all_lanes(seeds, starts, integers);
  send_polynomial(ledger.ring, integers, key, point_of(context), false, lane_of(context));
}

inline void note_progress(Ledger& ledger, Queue& queue, Lane lane, Progress progress) {
  Sampled& sampled = ledger.sampled[(progress.context * kSignLanes + lane) % kSignContexts];
  if (sampled.polynomials == 1) --queue.sampling;
  sampled = {sampled.polynomials + 1, progress.faults.gave_up};
  queue.is_damaged |= progress.faults.damaged;
}

// The length of the signature in kEven and kOdd, or 0 if the attempt failed.
inline uint16_t accepted_bytes(Entry entry, Measures measures) {
  const unsigned logn = entry.key.logn();
  const bool is_solmae = entry.key.is_solmae();
  const uint32_t bound = is_solmae ? solmae::squared_norm_bound(logn) : squared_norm_bound(logn);
  // GUARD: short_signature
  const bool is_short = measures.squared_norm <= bound;
  return is_short && measures.can_be_encoded
             ? signature_bytes(logn, entry.format, measures.compressed_bits,
                               is_solmae ? Scheme::kSolmae : Scheme::kFalcon)
             : 0;
}

// Takes the oldest job a step on. Returns whether it needs another attempt.
inline bool serve_oldest(Ledger& ledger, Queue& queue, WishStreams wishes, SampleStreams samples,
                         SeedStreams seeds, CheckedStream& perturbation_seeds,
                         hls::stream<Instruction>& instructions, WordStream& to_writer,
                         CoefficientStream& coefficients) {
  const Context context = queue.oldest;
  const Entry entry = ledger.entries[context];
  const bool signs = entry.kind == Order::kSign;
  if (signs) {
    const bool is_z1 = queue.polynomials_taken == 0;
    write_to_lane(wishes, lane_of(context), {within_lane(context), entry.key.is_large, is_z1});
    fence_in_all_lanes(wishes, samples);
    queue.is_damaged |= receive_samples(ledger.ring, samples, lane_of(context), entry.key);
    multiply_samples(ledger.ring, entry.key, is_z1);
    ++queue.polynomials_taken;
    if (is_z1) return false;
    complete_short_vector(ledger.ring, entry.key, context);
  }

  fence_in_all_lanes(samples, instructions, to_writer);
  // GUARD: no_read_back
  if (entry.kind != Order::kRefuse) {
    instructions.write({signs ? Instruction::kDraftSignature : Instruction::kDraftHashState,
                        entry.key, entry.format, 0, 0});
    hls::fence({instructions}, {to_writer});
    queue.is_damaged |= send_words(ledger, seeds, perturbation_seeds, to_writer, context, false, 0,
                                   signs ? kNonceWords : kContextWords);
  }
  hls::fence({to_writer}, {coefficients});
  Status status = entry.status;
  uint16_t bytes = FALCON_JOB_CONTEXT_BYTES;
  if (signs) {
    bytes = accepted_bytes(entry, send_to_writer(ledger.ring, coefficients, entry.key, true));
    queue.is_damaged |= ledger.ring.damaged();
    const bool gave_up = ledger.sampled[context].gave_up;
    // GUARD: attempt_bound, constant_signing
    if (bytes == 0 && !gave_up && queue.attempt != kMaxAttempts - 1) {
      ++queue.attempt;
      queue.polynomials_taken = 0;
      return true;
    }
    if (bytes == 0 || gave_up) status = FALCON_STATUS_RETRY_LIMIT;
  }
  hls::fence({to_writer, coefficients}, {instructions});
  if (!queue.is_damaged) {
    answer(instructions, status, bytes);
    queue.pop();
  }
  return false;
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_ATTEMPTS_H_
