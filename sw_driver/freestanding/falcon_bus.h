/* The programming model of falcon_accel, one step a function. None waits, and none is thread-safe.
 * falcon_bare.h builds blocking calls from these steps, and the Linux library its scheduler. */
#ifndef FALCON_BUS_H_
#define FALCON_BUS_H_

#include "falcon_job.h"

#ifdef __cplusplus
extern "C" {
#endif

/* 0 for success, a FALCON_STATUS code (1 to 255) from the hardware, or one of these. */
typedef int falcon_outcome;
enum falcon_driver_error {
  FALCON_ERROR_READ = 0x100, /* these four: that callback of the bus failed */
  FALCON_ERROR_WRITE = 0x101,
  FALCON_ERROR_SYNC_FOR_DEVICE = 0x102,
  FALCON_ERROR_SYNC_FOR_CPU = 0x103,
  FALCON_ERROR_WRONG_ID = 0x104,      /* the registers are not a falcon_accel's */
  FALCON_ERROR_WRONG_VERSION = 0x105, /* or those of another release */
  FALCON_ERROR_RESULT = 0x106, /* the result does not fit the job: check address and caches */
  FALCON_ERROR_TIMEOUT = 0x107,
  FALCON_ERROR_RESET = 0x108,    /* the accelerator was reset, or ran someone else's job */
  FALCON_ERROR_BUFFER = 0x109,   /* the DMA buffer is misaligned, or too small for the job */
  FALCON_ERROR_ARGUMENT = 0x10A, /* or a call out of order */
  FALCON_ERROR_WITHHELD = 0x10B, /* a new signature failed verification */
};

enum { FALCON_CACHE_LINE_BYTES = 64 };

static inline size_t falcon_in_whole_lines(size_t bytes) {
  return (bytes + FALCON_CACHE_LINE_BYTES - 1) / FALCON_CACHE_LINE_BYTES * FALCON_CACHE_LINE_BYTES;
}

/* Access to one falcon_accel. The callbacks return 0 on success. */
typedef struct {
  void* context;
  int (*read32)(void* context, uint32_t offset, uint32_t* value);
  int (*write32)(void* context, uint32_t offset, uint32_t value);
  /* Clean and invalidate whole cache lines of the DMA buffer. NULL if it is not cached. */
  int (*sync_for_device)(void* context, size_t offset, size_t bytes);
  int (*sync_for_cpu)(void* context, size_t offset, size_t bytes);
  /* The DMA buffer, in whole cache lines, and its address as the accelerator sees it. */
  void* memory;
  size_t memory_bytes;
  uint64_t memory_bus_address;
} falcon_bus;

/* The part of the DMA buffer that one job uses. Offsets and the result's room are in whole lines.
 */
typedef struct {
  size_t job, result, result_room;
  size_t job_bytes; /* of the latest job */
} falcon_area;

static inline falcon_dma_word* falcon_words_at(const falcon_bus* bus, size_t offset) {
  return (falcon_dma_word*)bus->memory + offset / 8;
}

static inline size_t falcon_result_capacity(const falcon_area* area, const falcon_job* job) {
  const size_t wanted = job->outputs[0].capacity;
  return job->raw.data && wanted < area->result_room ? wanted : area->result_room;
}

typedef struct {
  uint32_t id, version, capabilities;
} falcon_identity;

typedef struct {
  bool valid;
  uint8_t status;
  uint16_t tag;
  uint32_t cycles;
} falcon_completion;

typedef enum { FALCON_BUS_DRAINING, FALCON_CORES_WIPING, FALCON_RESTARTED } falcon_restart_phase;

falcon_outcome falcon_bus_read(const falcon_bus* bus, uint32_t offset, uint32_t* value);
falcon_outcome falcon_bus_write(const falcon_bus* bus, uint32_t offset, uint32_t value);

/* Refuses, without writing to it, anything but this release's falcon_accel. */
falcon_outcome falcon_bus_identify(const falcon_bus* bus, falcon_identity* identity);

/* Disables the interrupt, and drops all jobs and keys as soon as the bus has drained. */
falcon_outcome falcon_bus_abort(const falcon_bus* bus);

/* An abort whose end can be seen: begin, then poll until FALCON_RESTARTED. Until then the hardware
 * may still use the DMA buffer. The last poll wipes the buffer and clears `events`. */
falcon_outcome falcon_bus_begin_restart(const falcon_bus* bus);
falcon_outcome falcon_bus_poll_restart(const falcon_bus* bus, falcon_restart_phase* phase);

/* Writes the job, which must fit its area, and rings the doorbell. */
falcon_outcome falcon_bus_submit(const falcon_bus* bus, falcon_area* area, const falcon_job* job,
                                 uint16_t tag);

/* The oldest completion, which stays until it is popped. */
falcon_outcome falcon_bus_peek(const falcon_bus* bus, falcon_completion* done);
falcon_outcome falcon_bus_pop(const falcon_bus* bus);

/* Reads the result of a completed job and wipes its area. `fate` comes in as the completion's
 * status and leaves as the job's own outcome; the return value is the bus's. */
falcon_outcome falcon_bus_collect(const falcon_bus* bus, const falcon_area* area,
                                  const falcon_job* job, falcon_outcome* fate);

/* These three start at a cache line. */
static inline falcon_outcome falcon_bus_flush(const falcon_bus* bus, size_t offset, size_t bytes) {
  const bool failed = bus->sync_for_device && bytes &&
                      bus->sync_for_device(bus->context, offset, falcon_in_whole_lines(bytes));
  return failed ? FALCON_ERROR_SYNC_FOR_DEVICE : 0;
}

static inline falcon_outcome falcon_bus_invalidate(const falcon_bus* bus, size_t offset,
                                                   size_t bytes) {
  const bool failed = bus->sync_for_cpu && bus->sync_for_cpu(bus->context, offset, bytes);
  return failed ? FALCON_ERROR_SYNC_FOR_CPU : 0;
}

falcon_outcome falcon_bus_wipe(const falcon_bus* bus, size_t offset, size_t bytes);

falcon_outcome falcon_bus_read_clock(const falcon_bus* bus, uint64_t* cycles);

#ifdef __cplusplus
}
#endif

#endif /* FALCON_BUS_H_ */
