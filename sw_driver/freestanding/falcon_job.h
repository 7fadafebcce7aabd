/* Jobs and results as words in the DMA buffer. common/job_format.h defines their layout. */
#ifndef FALCON_JOB_H_
#define FALCON_JOB_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/job_format.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  FALCON_SIGNATURE_PREFIX_BYTES = 1 + FALCON_JOB_NONCE_BYTES, /* header byte and nonce */
  FALCON_CONTEXT_NONCE_WORD = 1, /* as hls/common/message_hash.h lays a context out */
};

typedef struct {
  const void* data;
  size_t bytes;
} falcon_input;

typedef struct {
  void* data; /* NULL: not wanted */
  size_t capacity;
  size_t* bytes; /* NULL: the section must be exactly `capacity` long */
} falcon_output;

/* The message has under 2^32 bytes, and every other section under 2^16. */
typedef struct {
  uint8_t opcode, core, flags, format, logn;
  uint32_t key_handle;
  falcon_input key, signature, context, nonce, message, seed;
  falcon_output outputs[2];
  /* If set, these bytes are the whole job, and outputs[0] receives the whole result. */
  falcon_input raw;
} falcon_job;

/* The DMA buffer may be mapped as device memory, where memcpy and memset can fault, so access is by
 * aligned words unless the caller knows it for ordinary memory. Being volatile also keeps the
 * compiler from dropping a wipe. */
typedef volatile uint64_t falcon_dma_word;

static inline size_t falcon_whole_words(size_t bytes) { return (bytes + 7) / 8; }

/* The first writes whole words, padded with zeros. */
void falcon_put_bytes(falcon_dma_word* out, falcon_input bytes, bool is_ordinary);
void falcon_get_bytes(void* out, const falcon_dma_word* in, size_t bytes);

/* The length that falcon_job_write would return. */
size_t falcon_job_bytes(const falcon_job* job);

/* Writes the job, marks its result as not yet written, and returns the job's length. */
size_t falcon_job_write(const falcon_job* job, falcon_dma_word* area, falcon_dma_word* result,
                        bool is_ordinary);

/* Copies a successful result, of at most `capacity` bytes, to the job's outputs and returns its
 * length. Returns 0, and copies nothing, if the result's header does not fit the job. */
size_t falcon_job_read_result(const falcon_job* job, const falcon_dma_word* result,
                              size_t capacity);

void falcon_wipe_words(falcon_dma_word* area, size_t bytes);

/* A message on its way through one kind of core. The hash state returns to the host after each
 * piece, so the next piece may go to any core of that kind. */
typedef struct {
  falcon_job whole; /* the job as it would be if the message fitted, less the message */
  falcon_input unsent;
  size_t piece_bytes; /* a multiple of 8 */
  bool started, ended;
  uint64_t hash_state[FALCON_JOB_CONTEXT_BYTES / 8];
} falcon_pieces;

/* Makes the job for the next piece of `unsent`. Unless `ends`, more of the message is still to
 * come, and `unsent` must hold a full piece. */
void falcon_next_piece(falcon_pieces* message, bool ends, falcon_job* piece);

#ifdef __cplusplus
}
#endif

#endif /* FALCON_JOB_H_ */
