/* A batch on its way through the server. It goes in chunks, a few at a time, so that neither side
 * holds a whole one. */
#ifndef FALCON_DRIVER_REMOTE_TRANSFER_H_
#define FALCON_DRIVER_REMOTE_TRANSFER_H_

#include "batch.h"
#include "remote/remote.h"

/* Two on the hardware, one on its way there and one on its way back. */
enum { CHUNKS_IN_FLIGHT = 4 };

typedef struct {
  call* call;
  size_t first; /* it has the pending requests from here on, with none between them */
} chunk;

typedef struct transfer {
  remote* remote;
  falcon_fpga_batch* batch;
  visit visit;
  bool has_begun;     /* in this session */
  size_t done_before; /* requests that earlier sessions answered */
  uint32_t number;
  size_t next; /* the first request that has not been sent whole */
  chunk chunks[CHUNKS_IN_FLIGHT];
  size_t chunks_sent, chunks_settled;
  bool must_wait;  /* until all chunks are settled, for a key */
  uint64_t stream; /* the number of the last one, which is for request `streamed - 1` */
  size_t streamed, streamed_bytes;
  posted_batch* posted;
  STAILQ_ENTRY(transfer) links;
} transfer;

static inline chunk* chunk_at(transfer* transfer, size_t number) {
  return &transfer->chunks[number % CHUNKS_IN_FLIGHT];
}

static inline bool is_pending(const transfer* transfer, size_t index) {
  return *status_of_request(transfer->batch, index) == REQUEST_PENDING;
}

/* chunks.c. None of these waits. */
void settle_entry(falcon_fpga_batch* batch, size_t index, falcon_fpga_status status,
                  span signature);
/* Its call must be over. */
void settle_oldest_chunk(transfer* transfer);
/* Sends the next thing that request `next` needs. */
falcon_fpga_status send_chunk(transfer* transfer, call** sent);

#endif /* FALCON_DRIVER_REMOTE_TRANSFER_H_ */
