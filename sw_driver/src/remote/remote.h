/* The `server` backend: a service that passes each operation to falcon-fpga-server. */
#ifndef FALCON_DRIVER_REMOTE_REMOTE_H_
#define FALCON_DRIVER_REMOTE_REMOTE_H_

#include "remote/line.h"

typedef STAILQ_HEAD(, transfer) transfers;

typedef struct {
  _Atomic uint64_t last_number; /* of a key, stream or batch; none is used twice */
  pthread_mutex_t key_lock;     /* so that no key is sent after it has been closed */
  pthread_mutex_t posting, driving;
  transfers posted[2], driven[2]; /* batches, and single requests, which do not wait for those */
  line line;
} remote;

/* `settings` are socket and owner. */
falcon_fpga_status open_server(const char* const* settings, const falcon_fpga_options* options,
                               connection* out);

/* keys.c */
typedef struct {
  uint64_t number;
  _Atomic uint64_t loaded_in, sent_in; /* sessions: the server has it, or may have */
  bool wiped;                          /* under key_lock */
  bool was_loaded;                     /* ever, so that its public key is known */
} key_state;

falcon_fpga_status remote_load_key(void* backend, signing_key* key);
falcon_fpga_status remote_wipe_key(void* backend, signing_key* key);
/* Threads need not agree on who sends a key, since the server takes the same one again. */
falcon_fpga_status start_loading(remote* remote, uint64_t session, signing_key* key, call** call);
/* Waits for a session that has the key, which may be NULL, across restarts of the server. */
falcon_fpga_status join_session(remote* remote, visit* visit, signing_key* key);
/* The request that announces a batch's named keys, or NULL if it has none or goes in one piece. */
call* new_announcement(const falcon_fpga_batch* batch, uint32_t number);

/* batches.c. A longer message goes as a stream, a chunk for each part. */
enum { MAX_MESSAGE_BYTES = MAX_BODY_BYTES / 2 };
void remote_run(void* backend, falcon_fpga_batch* batch);
void remote_post(void* backend, posted_batch* posted);
void remote_drive(void* backend);

/* streams.c */
typedef struct {
  const key_state* key; /* NULL in verification */
  falcon_fpga_format format;
  span parts[PART_COUNT];
} entry;

/* No key, seed or signature is nearly as long, so one that is cut here is still refused. */
static inline span cut_to_fit(const void* data, size_t bytes) {
  return (span){data, bytes < MAX_BODY_BYTES / 8 ? bytes : MAX_BODY_BYTES / 8};
}

static inline size_t bytes_of_entry(const entry* entry) {
  return sizeof(entry_header) + entry->parts[0].bytes + entry->parts[1].bytes +
         entry->parts[2].bytes;
}

static inline void append_entry(call* call, const entry* entry) {
  entry_header header = {.key = entry->key ? entry->key->number : 0, .format = entry->format};
  uint8_t *const start = call->body + call->request.bytes, *end = start + sizeof header;
  for (size_t i = 0; i < PART_COUNT; end += header.part_bytes[i++]) {
    header.part_bytes[i] = (uint32_t)entry->parts[i].bytes;
    copy_body(&call->request, end, entry->parts[i].data, entry->parts[i].bytes);
  }
  memcpy(start, &header, sizeof header);
  call->request.bytes = end - call->body;
  call->request.count++;
}

/* The request that opens a stream for the entry, less its message. `batch` is 0 for a user's. */
call* new_opening(entry entry, uint64_t number, uint32_t batch);
falcon_fpga_status remote_stream_open(void* backend, const stream_purpose* purpose, void** stream,
                                      size_t* piece_bytes);
falcon_fpga_status remote_stream_piece(void* stream, span piece, bool ends, uint8_t* signature,
                                       size_t* signature_bytes);
void remote_stream_free(void* stream);

#endif /* FALCON_DRIVER_REMOTE_REMOTE_H_ */
