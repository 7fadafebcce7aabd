// The signer's jobs, for its bench and tests.
#ifndef FALCON_BENCH_SIGN_JOBS_H_
#define FALCON_BENCH_SIGN_JOBS_H_

#include "bench/jobs.h"

namespace bench {

constexpr uint32_t kHandle = 0xC0FFEE01;

inline Job load_key_job(const Bytes& private_key) {
  Job job;
  job.opcode = FALCON_OP_LOAD_KEY;
  job.key_handle = kHandle;
  job.key = private_key;
  return job;
}

inline Job sign_job(const kat::Vector& vector) {
  Job job;
  job.opcode = FALCON_OP_SIGN;
  job.flags = kWholeMessage | (vector.nonce.empty() ? FALCON_FLAG_NONCE_FROM_SEED : 0);
  job.format = uint8_t(vector.format);
  job.key_handle = kHandle;
  job.nonce = vector.nonce.empty() ? vector.sign_seed : vector.nonce;
  job.message = vector.message;
  job.seed = vector.sign_seed;
  return job;
}

inline Job zeroize_job() {
  Job job;
  job.opcode = FALCON_OP_ZEROIZE;
  return job;
}

// Sends a whole-message job in pieces of `piece_bytes`, a multiple of 8.
inline Result sign_in_pieces(Core core, const Job& whole, size_t piece_bytes) {
  Bytes context;
  for (size_t start = 0;; start += piece_bytes) {
    const bool last = whole.message.size() - start <= piece_bytes;
    Job piece = whole;
    piece.message.assign(whole.message.begin() + start,
                         last ? whole.message.end() : whole.message.begin() + start + piece_bytes);
    piece.context = context;
    if (start != 0) {
      piece.flags &= ~FALCON_FLAG_FIRST_PIECE;
      piece.nonce.clear();
    }
    if (!last) {
      piece.flags &= ~FALCON_FLAG_LAST_PIECE;
      piece.seed.clear();
    }
    Result result = run(core, piece);
    if (last || result.status != FALCON_STATUS_OK) return result;
    context = result.first;
  }
}

}  // namespace bench

#endif  // FALCON_BENCH_SIGN_JOBS_H_
