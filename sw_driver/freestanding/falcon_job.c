#include "falcon_job.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "job words are little-endian");

typedef uint64_t __attribute__((may_alias)) aligned_word;
typedef uint64_t __attribute__((may_alias, aligned(1))) unaligned_word;

__attribute__((noinline)) static void put_words(falcon_dma_word* out, const uint8_t* bytes,
                                                size_t count) {
  const size_t words = count / 8;
  /* A processor without unaligned loads takes eight for each word of the second loop. */
  if ((uintptr_t)bytes % 8 == 0) {
    for (size_t i = 0; i < words; i++) out[i] = ((const aligned_word*)bytes)[i];
  } else {
    for (size_t i = 0; i < words; i++) out[i] = ((const unaligned_word*)bytes)[i];
  }
  if (count % 8) {
    uint64_t word = 0;
    while (count > 8 * words) word = word << 8 | bytes[--count];
    out[words] = word;
  }
}

static inline falcon_dma_word* put(falcon_dma_word* out, const falcon_input* in, bool is_ordinary) {
  if (!in->bytes) return out;
  falcon_dma_word* const end = out + falcon_whole_words(in->bytes);
  if (__STDC_HOSTED__ && is_ordinary) {
    end[-1] = 0;
    __builtin_memcpy((void*)out, in->data, in->bytes);
  } else {
    put_words(out, in->data, in->bytes);
  }
  return end;
}

void falcon_put_bytes(falcon_dma_word* out, falcon_input bytes, bool is_ordinary) {
  put(out, &bytes, is_ordinary);
}

void falcon_get_bytes(void* to, const falcon_dma_word* in, size_t bytes) {
  uint8_t* const out = to;
  const size_t words = bytes / 8;
  for (size_t i = 0; i < words; i++) ((unaligned_word*)out)[i] = in[i];
  uint64_t word = bytes % 8 ? in[words] : 0;
  for (size_t i = 8 * words; i < bytes; i++, word >>= 8) out[i] = (uint8_t)word;
}

size_t falcon_job_bytes(const falcon_job* job) {
  if (job->raw.data) return job->raw.bytes;
  return 8 * (FALCON_JOB_HEADER_WORDS + falcon_whole_words(job->key.bytes) +
              falcon_whole_words(job->signature.bytes) + falcon_whole_words(job->context.bytes) +
              falcon_whole_words(job->nonce.bytes) + falcon_whole_words(job->message.bytes) +
              falcon_whole_words(job->seed.bytes));
}

size_t falcon_job_write(const falcon_job* job, falcon_dma_word* area, falcon_dma_word* result,
                        bool is_ordinary) {
  /* All zeros would read as a success, so a result that never arrived must look different. */
  result[0] = UINT64_MAX;
  if (job->raw.data) {
    put_words(area, job->raw.data, job->raw.bytes);
    return job->raw.bytes;
  }
  uint64_t header[FALCON_JOB_HEADER_WORDS] = {0};
  FALCON_PUT(header, FALCON_HEADER_VERSION, FALCON_JOB_VERSION);
  FALCON_PUT(header, FALCON_HEADER_OPCODE, job->opcode);
  FALCON_PUT(header, FALCON_HEADER_CORE, job->core);
  FALCON_PUT(header, FALCON_HEADER_FLAGS, job->flags);
  FALCON_PUT(header, FALCON_HEADER_KEY_HANDLE, job->key_handle);
  FALCON_PUT(header, FALCON_HEADER_FORMAT, job->format);
  FALCON_PUT(header, FALCON_HEADER_LOGN, job->logn);
  FALCON_PUT(header, FALCON_HEADER_KEY_BYTES, job->key.bytes);
  FALCON_PUT(header, FALCON_HEADER_MESSAGE_BYTES, job->message.bytes);
  FALCON_PUT(header, FALCON_HEADER_SIGNATURE_BYTES, job->signature.bytes);
  FALCON_PUT(header, FALCON_HEADER_CONTEXT_BYTES, job->context.bytes);
  FALCON_PUT(header, FALCON_HEADER_NONCE_BYTES, job->nonce.bytes);
  FALCON_PUT(header, FALCON_HEADER_SEED_BYTES, job->seed.bytes);
  for (size_t i = 0; i < FALCON_JOB_HEADER_WORDS; i++) area[i] = header[i];
  falcon_dma_word* end = put(area + FALCON_JOB_HEADER_WORDS, &job->key, is_ordinary);
  end = put(end, &job->signature, is_ordinary);
  end = put(end, &job->context, is_ordinary);
  end = put(end, &job->nonce, is_ordinary);
  end = put(end, &job->message, is_ordinary);
  end = put(end, &job->seed, is_ordinary);
  return 8 * (size_t)(end - area);
}

static bool fits(const falcon_output* output, size_t bytes) {
  return output->bytes ? bytes <= output->capacity : bytes == output->capacity;
}

size_t falcon_job_read_result(const falcon_job* job, const falcon_dma_word* result,
                              size_t capacity) {
  const uint64_t header = result[0];
  const size_t sizes[2] = {FALCON_GET(&header, FALCON_RESULT_FIRST_BYTES),
                           FALCON_GET(&header, FALCON_RESULT_SECOND_BYTES)};
  const size_t total = 8 * (1 + falcon_whole_words(sizes[0]) + falcon_whole_words(sizes[1]));
  /* The header came over a bus and through caches, so nothing is copied on its word alone. */
  /* GUARD: result_header */
  if ((uint32_t)header != FALCON_STATUS_OK || total > capacity ||
      !(job->raw.data || (fits(&job->outputs[0], sizes[0]) && fits(&job->outputs[1], sizes[1])))) {
    return 0;
  }
  if (job->raw.data) {
    falcon_get_bytes(job->outputs[0].data, result, total);
    *job->outputs[0].bytes = total;
    return total;
  }
  const falcon_dma_word* section = result + 1;
  for (size_t i = 0; i < 2; i++) {
    if (job->outputs[i].data) falcon_get_bytes(job->outputs[i].data, section, sizes[i]);
    if (job->outputs[i].bytes) *job->outputs[i].bytes = sizes[i];
    section += falcon_whole_words(sizes[i]);
  }
  return total;
}

void falcon_wipe_words(falcon_dma_word* area, size_t bytes) {
  for (size_t i = 0; i < falcon_whole_words(bytes); i++) area[i] = 0;
}

void falcon_next_piece(falcon_pieces* message, bool ends, falcon_job* piece) {
  const bool last = ends && message->unsent.bytes <= message->piece_bytes;
  *piece = message->whole;
  piece->message = message->unsent;
  if (last) {
    piece->flags |= FALCON_FLAG_LAST_PIECE;
  } else {
    piece->core = piece->format = piece->key_handle = 0;
    piece->key.bytes = piece->seed.bytes = 0;
    piece->signature.bytes =
        piece->signature.data && !message->started ? FALCON_SIGNATURE_PREFIX_BYTES : 0;
    piece->message.bytes = message->piece_bytes;
    piece->outputs[0] = (falcon_output){message->hash_state, sizeof message->hash_state, NULL};
    message->unsent.data = (const uint8_t*)message->unsent.data + message->piece_bytes;
    message->unsent.bytes -= message->piece_bytes;
  }
  if (message->started) {
    piece->nonce.bytes = 0;
    piece->context = (falcon_input){message->hash_state, sizeof message->hash_state};
  } else {
    piece->flags |= FALCON_FLAG_FIRST_PIECE;
  }
  message->started = true;
  message->ended = last;
}
