// The clerk's part of SIGN (specification 1.2, algorithm 10): it starts a job's attempts in a lane,
// and turns the samples into a signature.
#ifndef FALCON_SIGN_CLERK_ATTEMPTS_H_
#define FALCON_SIGN_CLERK_ATTEMPTS_H_

#include "sign/clerk/ledger.h"
#include "sign/clerk/links.h"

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

inline void receive_words(Ledger& ledger, CheckedStream& words, Context context, Unsigned<7> first,
                          Unsigned<7> end) {
#pragma HLS INLINE off
receive_words:
  for (Unsigned<7> index = first; index != end; ++index) {
#pragma HLS PIPELINE II = 1
    ledger.word(context, index) = words.read();
  }
}

// To a lane's generator, or else to the writer. Returns whether a word had the wrong parity.
template <typename Steps>
bool send_words(Ledger& ledger, SeedStreams seeds, typename Steps::SeedCopies copies,
                WordStream& to_writer, Context context, bool is_seed, Unsigned<7> first,
                Unsigned<7> end) {
#pragma HLS INLINE off
  const bool is_falcon = ledger.entries[context].key.is_falcon();
  bool is_damaged = false;
send_words:
  for (Unsigned<7> index = first; index != end; ++index) {
#pragma HLS PIPELINE II = 1 style = flp
    const CheckedWord word = ledger.word(context, index);
    is_damaged |= word.is_damaged();
    if (is_seed) {
      write_to_lane(seeds, lane_of(context), word);
      if (!is_falcon) copies.write(word);
    } else {
      to_writer.write(word.value);
    }
  }
  return is_damaged;
}

// Enters a job, and takes what it needs to begin. Returns whether it is to be signed.
inline bool admit(Ledger& ledger, ClerkLinks& links, Context context, Order order) {
  const bool is_loaded = ledger.holds(order.key.slot, order.handle);
  const Status status = order.needs_key && !is_loaded ? FALCON_STATUS_KEY_NOT_LOADED : order.status;
  ledger.entries[context] = {status == FALCON_STATUS_OK ? order.kind : Order::kRefuse, status,
                             order.key, order.format};
  if (order.kind == Order::kSign) {
    receive_polynomial(ledger.ring, links.residues, order.key, point_of(context));
  }
  hls::fence({links.residues}, {links.words});
  if (order.kind != Order::kRefuse) {
    receive_words(ledger, links.words, context, 0,
                  order.kind == Order::kSign ? kNonceWords + kSeedWords : kContextWords);
  }
  return order.kind == Order::kSign && is_loaded;
}

template <typename Steps>
void start_attempt(Ledger& ledger, Queue& queue, ClerkLinks& links, Steps& scheme, Context context,
                   unsigned attempt) {
  const Key key = ledger.entries[context].key;
  const unsigned seed = kNonceWords + attempt * kSeedWords;
  ledger.sampled[context] = {};
  ++queue.sampling;
  scheme.begin_attempt(context, key, links.to_writer);
  queue.is_damaged |= send_words<Steps>(ledger, links.seeds, scheme.seed_copies, links.to_writer,
                                        context, true, seed, seed + kSeedWords);
  fence_in_all_lanes(links.seeds, links.starts);
  write_to_lane(links.starts, lane_of(context), first_ticket(within_lane(context), key));
  fence_in_all_lanes(links.seeds, links.starts, links.integers);
  send_polynomial(ledger.ring, links.integers, key, point_of(context), false, lane_of(context));
}

inline void note_progress(Ledger& ledger, Queue& queue, Lane lane, Progress progress) {
  Sampled& sampled = ledger.sampled[context_of(lane, progress.context)];
  if (sampled.polynomials == 1) --queue.sampling;
  sampled = {sampled.polynomials + 1, progress.faults.gave_up};
  queue.is_damaged |= progress.faults.damaged;
}

// Whether the oldest job can be taken a step on.
inline bool can_serve(const Ledger& ledger, const Queue& queue) {
  return !queue.is_damaged && queue.length != 0 &&
         (ledger.entries[queue.oldest].kind != Order::kSign ||
          ledger.sampled[queue.oldest].polynomials != queue.polynomials_taken);
}

// Takes z1 or z0 of the oldest job from its lane, and multiplies it by its part of the basis.
// Returns whether both are now taken.
inline bool take_samples(Ledger& ledger, Queue& queue, ClerkLinks& links, Key key) {
  const Lane lane = lane_of(queue.oldest);
  const bool is_z1 = queue.polynomials_taken == 0;
  write_to_lane(links.wishes, lane, {within_lane(queue.oldest), key.is_large, is_z1});
  fence_in_all_lanes(links.wishes, links.samples);
  queue.is_damaged |= receive_samples(ledger.ring, links.samples, lane, key);
  multiply_samples(ledger.ring, key, is_z1);
  ++queue.polynomials_taken;
  return !is_z1;
}

// Has the writer begin the oldest job's result, with its nonce or its hash state.
template <typename Steps>
void begin_draft(Ledger& ledger, Queue& queue, ClerkLinks& links, Steps& scheme, Entry entry) {
  const Context context = queue.oldest;
  const bool signs = entry.kind == Order::kSign;
  fence_in_all_lanes(links.samples, links.instructions, links.to_writer);
  // GUARD: no_read_back
  if (entry.kind != Order::kRefuse) {
    links.instructions.write({signs ? Instruction::kDraftSignature : Instruction::kDraftHashState,
                              entry.key, entry.format, 0, 0});
    hls::fence({links.instructions}, {links.to_writer});
    queue.is_damaged |= send_words<Steps>(ledger, links.seeds, scheme.seed_copies, links.to_writer,
                                          context, false, 0, signs ? kNonceWords : kContextWords);
  }
  hls::fence({links.to_writer}, {links.coefficients});
}

// The length of the signature in kEven and kOdd, or 0 if the attempt failed.
template <typename Steps>
uint16_t accepted_bytes(Entry entry, Measures measures) {
  // GUARD: short_signature
  const bool is_short = measures.squared_norm <= Steps::norm_bound(entry.key);
  return is_short && measures.can_be_encoded
             ? signature_bytes(entry.key.logn(), entry.format, measures.compressed_bits,
                               entry.key.built_scheme())
             : 0;
}

// Takes the oldest job a step on. Returns whether it needs another attempt.
template <typename Steps>
bool serve_oldest(Ledger& ledger, Queue& queue, ClerkLinks& links, Steps& scheme) {
  const Context context = queue.oldest;
  const Entry entry = ledger.entries[context];
  const bool signs = entry.kind == Order::kSign;
  if (signs) {
    if (!take_samples(ledger, queue, links, entry.key)) return false;
    complete_short_vector(ledger.ring, entry.key, context);
  }

  begin_draft(ledger, queue, links, scheme, entry);
  Status status = entry.status;
  uint16_t bytes = FALCON_JOB_CONTEXT_BYTES;
  if (signs) {
    bytes = accepted_bytes<Steps>(
        entry, send_to_writer<Steps>(ledger.ring, links.coefficients, entry.key, true));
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
  hls::fence({links.to_writer, links.coefficients}, {links.instructions});
  if (!queue.is_damaged) {
    answer(links, status, bytes);
    queue.pop();
  }
  return false;
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_CLERK_ATTEMPTS_H_
