/* The jobs that the hardware holds: their places in the DMA buffer, and their way there and back
 * through the rings. Not thread-safe. */
#ifndef FALCON_DRIVER_LOCAL_CHANNEL_H_
#define FALCON_DRIVER_LOCAL_CHANNEL_H_

#include "falcon_ring.h"
#include "local/job.h"
#include "local/port.h"

enum {
  MAX_FLIGHTS = 256,
  MOST_IN_FLIGHT = 224, /* which leaves a buffer of 1 MiB room for a long message's piece */
  /* The DMA buffer is given out in blocks, from up to four zones of 64. */
  BLOCK_BYTES = 4096,
  ZONES = 4,
  /* All of a job but its message. The worst case is a seeded signature, with the seed twice. */
  JOB_OVERHEAD_BYTES = 2 * FALCON_FPGA_MAX_SEED_BYTES + FALCON_CACHE_LINE_BYTES,
  /* The largest result is a key pair of degree 1024: 8 + 2,312 + 1,800 bytes. */
  MAX_RESULT_BYTES = 65 * FALCON_CACHE_LINE_BYTES,
};

/* A job from when it is given its place until it has been collected. */
typedef struct {
  job* job; /* NULL while the entry is free */
  place place;
  falcon_area area;
  uint16_t tag;
} flight;

typedef struct {
  port* port;
  size_t piece_bytes; /* the longest message of one job */
  unsigned capacity, in_flight;

  size_t first_block;
  uint64_t free_blocks[ZONES];
  flight flights[MAX_FLIGHTS];
  uint8_t free_flights[MAX_FLIGHTS]; /* a stack, of `capacity - in_flight` */

  falcon_rings rings;
  unsigned coalescing;  /* how many completions the interrupt waits for */
  unsigned ready;       /* completions that were seen in the ring and are not yet taken */
  uint64_t ready_since; /* the last poll before the first of those */
  uint64_t polled_at;
} channel;

/* Divides the DMA buffer. `cores` counts the wrapper's loopback too. */
falcon_fpga_status lay_out_channel(channel* channel, port* port, unsigned cores);

/* Makes a device that has just been restarted ready for jobs. */
falcon_fpga_status enable_channel(channel* channel);

/* A place for the job, or NULL until others have been collected. */
flight* reserve_flight(channel* channel, job* job);
void release_flight(channel* channel, flight* flight);

/* The hardware does not see a job before the next ring_doorbell. `company` is how many completions
 * may then gather without a core running dry. */
falcon_fpga_status send_job(channel* channel, flight* flight);
falcon_fpga_status ring_doorbell(channel* channel, unsigned company);

/* Whether completions wait, and are due: a few may be left to gather company. */
falcon_fpga_status poll_completions(channel* channel, uint64_t now, bool* due);

/* The next completion, while `ready`. Returns its flight, or NULL if no job has its tag. */
static inline flight* take_completion(channel* channel, uint64_t* done) {
  channel->ready--;
  *done = falcon_ring_take(&channel->port->bus, &channel->rings);
  const unsigned tag = FALCON_GET(done, FALCON_COMPLETION_TAG);
  flight* const named = &channel->flights[tag % MAX_FLIGHTS];
  return named->job && named->tag == tag ? named : NULL;
}

/* Wipes what may be secret in the job's place, and releases it. Unless `status` is a failure
 * already, the result is read first, which may make it one. The return value is the transport's. */
falcon_fpga_status collect_job(channel* channel, flight* flight, falcon_fpga_status* status);

#endif /* FALCON_DRIVER_LOCAL_CHANNEL_H_ */
