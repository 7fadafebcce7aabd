/* Jobs and results as bytes in the DMA buffer. hls/common/job_format.h defines the layout. */
#ifndef FALCON_DRIVER_JOB_H_
#define FALCON_DRIVER_JOB_H_

#include <stdbool.h>

#include "common/job_format.h"
#include "errors.h"

enum {
  CACHE_LINE_BYTES = 64,
  MAX_KEY_BYTES = FALCON_FPGA_PRIVATE_KEY_BYTES(1024),
  FRESH_SEED_BYTES = 48, /* as much as the reference draws from the system */
  /* All of a job but its message. The worst case is a seeded signature, with the seed twice. */
  JOB_OVERHEAD_BYTES = 2 * FALCON_FPGA_MAX_SEED_BYTES + CACHE_LINE_BYTES,
  /* The largest result is a Falcon-1024 key pair: 8 + 2,312 + 1,800 bytes. */
  RESULT_AREA_BYTES = 65 * CACHE_LINE_BYTES,
};

typedef struct {
  const void* data;
  size_t bytes;
} job_input;

typedef struct {
  void* data; /* NULL: not wanted */
  size_t capacity;
  size_t* bytes; /* NULL: the section must be exactly `capacity` long */
} job_output;

typedef struct {
  uint8_t opcode, core, flags, format, logn;
  uint32_t key_handle;
  job_input key, signature, context, nonce, message, seed;
  job_output outputs[2];
  /* If set, these bytes are the whole job, and outputs[0] receives the whole result. */
  job_input raw;
} job;

/* The DMA buffer may be mapped as device memory, where memcpy and memset can fault, so all access
 * is by aligned words. Being volatile also keeps the compiler from dropping a wipe. */
typedef volatile uint64_t dma_word;

/* Returns the job's length. */
size_t write_job(const job* job, dma_word* area, dma_word* result_area);

size_t result_capacity(const job* job);

/* Copies a successful result to the job's outputs, and tells how much of the area it took. */
falcon_fpga_status read_result(const job* job, const dma_word* area, size_t* used_bytes);

void wipe_words(dma_word* area, size_t bytes);

#endif /* FALCON_DRIVER_JOB_H_ */
