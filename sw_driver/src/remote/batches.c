/* Batches go to the server in chunks, a few at a time, so that neither side holds a whole one.
 * Nothing here waits but the two loops at the end, so one thread can drive many batches. */
#include <stdlib.h>

#include "batch.h"
#include "remote/remote.h"

enum {
  CHUNKS_IN_FLIGHT = 4, /* two on the hardware, one on its way there and one on its way back */
  MAX_DRIVEN = 128,     /* posted batches that run side by side, and as many single requests */
};

typedef struct {
  call* call;
  size_t first; /* it has the pending requests from here on, with none between them */
} chunk;

typedef struct transfer {
  remote* remote;
  falcon_fpga_batch* batch;
  visit visit;
  bool has_begun;     /* in this session */
  size_t done_before; /* it */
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

static chunk* chunk_at(transfer* transfer, size_t number) {
  return &transfer->chunks[number % CHUNKS_IN_FLIGHT];
}

static bool is_pending(const transfer* transfer, size_t index) {
  return *status_of_request(transfer->batch, index) == REQUEST_PENDING;
}

static void settle(falcon_fpga_batch* batch, size_t index, falcon_fpga_status status,
                   span signature) {
  batch->done += status != FALCON_FPGA_ERROR_CANCELLED;
  if (!status && batch->sign_requests) {
    falcon_fpga_sign_request* const request = &batch->sign_requests[index];
    status = check_output(request->signature, &request->signature_bytes, signature.bytes,
                          "the signature");
    if (!status)
      memcpy(request->signature, signature.data, request->signature_bytes = signature.bytes);
  }
  settle_request(batch, index, status);
}

/* ---- Receiving ------------------------------------------------------------------------------ */

static falcon_fpga_status settle_entries(transfer* transfer, const call* call, size_t first) {
  line* const line = &transfer->remote->line;
  const size_t count = call->request.count, cause = (size_t)call->reply.bytes - call->reply.count;
  size_t offset = count * sizeof(entry_outcome);
  for (size_t i = 0; i < count && offset <= cause && cause <= call->reply.bytes; i++) {
    const entry_outcome outcome = ((const entry_outcome*)call->body)[i];
    if (outcome.signature_bytes > cause - offset) break;
    if (outcome.status && i == call->reply.option) {
      (void)fail(outcome.status, "%.*s", call->reply.count, call->body + cause);
    } else if (outcome.status) {
      (void)fail_with(outcome.status, falcon_fpga_status_text(outcome.status));
    }
    settle(transfer->batch, first + i, outcome.status,
           (span){call->body + offset, outcome.signature_bytes});
    offset += outcome.signature_bytes;
  }
  if (!is_pending(transfer, first + count - 1)) return FALCON_FPGA_OK;
  return end_session(line, call->session, fail_as_garbled(line));
}

/* A key that the server has refused is not offered again for each of its requests. */
static void settle_key(falcon_fpga_batch* batch, size_t first, falcon_fpga_status status,
                       uint64_t session) {
  falcon_fpga_signer* const signer = batch->sign_requests[first].signer;
  if (!status) ((key_state*)key_of(signer)->state)->loaded_in = session;
  for (size_t i = first; status && i < batch->count; i++) {
    const falcon_fpga_sign_request* const each = &batch->sign_requests[i];
    if (each->signer == signer && each->status == REQUEST_PENDING)
      settle(batch, i, status, (span){0});
  }
}

static void settle_oldest_chunk(transfer* transfer) {
  falcon_fpga_batch* const batch = transfer->batch;
  const chunk chunk = *chunk_at(transfer, transfer->chunks_settled++);
  call* const call = chunk.call;
  const request_code code = call->request.code;
  falcon_fpga_status status = await_call(&transfer->remote->line, call);
  if (code >= ASK_SIGN) batch->cycles += call->reply.value;
  if (code < ASK_SIGN) {
    settle_key(batch, chunk.first, status, call->session);
  } else if (!status && code == ASK_END_STREAM && is_pending(transfer, chunk.first)) {
    settle(batch, chunk.first, status, (span){call->body, call->reply.bytes});
  } else if (!status && code < ASK_OPEN_STREAM) {
    status = settle_entries(transfer, call, chunk.first);
  }
  for (size_t i = 0; status && (!i || i < call->request.count); i++) {
    if (is_pending(transfer, chunk.first + i)) settle(batch, chunk.first + i, status, (span){0});
  }
  drop_call(&transfer->remote->line, call);
}

/* ---- Sending -------------------------------------------------------------------------------- */

static inline entry entry_for(const falcon_fpga_batch* batch, size_t index) {
  if (batch->verify_requests) {
    const falcon_fpga_verify_request* const request = &batch->verify_requests[index];
    return (entry){.format = request->format,
                   .parts = {{request->message, request->message_bytes},
                             cut_to_fit(request->public_key, request->public_key_bytes),
                             cut_to_fit(request->signature, request->signature_bytes)}};
  }
  const falcon_fpga_sign_request* const request = &batch->sign_requests[index];
  entry entry = {key_of(request->signer)->state,
                 request->format,
                 {{request->message, request->message_bytes}}};
  if (batch->seeds) {
    const falcon_fpga_seed* const seed = &batch->seeds[index];
    entry.parts[PART_SEED] = cut_to_fit(seed->seed, seed->seed_bytes);
    entry.parts[PART_NONCE] = (span){seed->nonce, seed->nonce ? FALCON_FPGA_NONCE_BYTES : 0};
  }
  return entry;
}

static bool lacks_key(const transfer* transfer, const entry* entry) {
  /* GUARD: reload_in_new_session */
  return entry->key && entry->key->loaded_in != transfer->visit.session;
}

/* Takes `first`, which is request `next`, and as many of those after it as can share its chunk. */
static call* pack_entries(transfer* transfer, const entry* first) {
  falcon_fpga_batch* const batch = transfer->batch;
  const request_code code = !first->key ? ASK_VERIFY : batch->seeds ? ASK_SIGN_SEEDED : ASK_SIGN;
  const size_t room = transfer->next + 1 == batch->count ? bytes_of_entry(first) : MAX_BODY_BYTES;
  call* const call = new_call((frame_header){.code = code, .value = transfer->number}, room);
  for (entry entry = *first; call;) {
    append_entry(call, &entry);
    const size_t next = ++transfer->next;
    if (next == batch->count || call->request.count == MAX_ENTRIES || !is_pending(transfer, next))
      break;
    entry = entry_for(batch, next);
    if (lacks_key(transfer, &entry) || entry.parts[PART_MESSAGE].bytes > MAX_MESSAGE_BYTES ||
        call->request.bytes + bytes_of_entry(&entry) > room) {
      break;
    }
  }
  return call;
}

/* Sends the next thing that request `next` needs. */
static falcon_fpga_status send_chunk(transfer* transfer, call** sent) {
  falcon_fpga_batch* const batch = transfer->batch;
  line* const line = &transfer->remote->line;
  const entry entry = entry_for(batch, transfer->next);
  const span message = entry.parts[PART_MESSAGE];
  *sent = transfer->has_begun ? NULL : new_announcement(batch, transfer->number);
  transfer->has_begun = true;
  if (*sent) {
    send_call(line, transfer->visit.session, *sent);
    return FALCON_FPGA_OK;
  }
  transfer->must_wait = lacks_key(transfer, &entry);
  if (transfer->must_wait) {
    signing_key* const key = key_of(batch->sign_requests[transfer->next].signer);
    return start_loading(transfer->remote, transfer->visit.session, key, sent);
  }
  if (message.bytes <= MAX_MESSAGE_BYTES) {
    *sent = send_call(line, transfer->visit.session, pack_entries(transfer, &entry));
  } else if (batch->seeds) {
    return fail(FALCON_FPGA_ERROR_ARGUMENT,
                "through the server, a seeded signature's message has at most %d bytes",
                MAX_MESSAGE_BYTES);
  } else if (transfer->streamed != transfer->next + 1) {
    transfer->stream = ++transfer->remote->last_number;
    transfer->streamed = transfer->next + 1;
    transfer->streamed_bytes = 0;
    *sent = send_call(line, transfer->visit.session,
                      new_opening(entry, transfer->stream, transfer->number));
  } else {
    const size_t done = transfer->streamed_bytes;
    const bool ends = message.bytes - done <= MAX_BODY_BYTES;
    const frame_header part = {.bytes = ends ? message.bytes - done : MAX_BODY_BYTES,
                               .code = ends ? ASK_END_STREAM : ASK_UPDATE_STREAM,
                               .value = transfer->stream};
    *sent = start_call(line, transfer->visit.session, part, (const uint8_t*)message.data + done);
    transfer->streamed_bytes += part.bytes;
    transfer->next += ends;
  }
  return *sent ? FALCON_FPGA_OK : fail_for_lack_of_memory();
}

/* ---- A whole batch -------------------------------------------------------------------------- */

typedef enum { GOING, WAITING, FINISHED } progress;

static void drop_chunks(transfer* transfer) {
  while (transfer->chunks_settled < transfer->chunks_sent) {
    drop_call(&transfer->remote->line, chunk_at(transfer, transfer->chunks_settled++)->call);
  }
}

/* Ends the batch at once, without the server's answer, and tells the server to drop its part. */
static progress give_up(transfer* transfer, falcon_fpga_status status) {
  line* const line = &transfer->remote->line;
  settle_pending_requests(transfer->batch, status);
  drop_chunks(transfer);
  if (transfer->chunks_sent) tell(line, transfer->visit.session, ASK_CANCEL, transfer->number);
  return FINISHED;
}

/* The requests that are pending go to the next session. A batch that got anywhere in this one may
 * wait its whole time again. */
static progress lose_session(transfer* transfer, falcon_fpga_status status) {
  if (transfer->batch->done > transfer->done_before) transfer->visit.missed_since_ms = 0;
  if (!begins_again(&transfer->remote->line, &transfer->visit, status))
    return give_up(transfer, status);
  drop_chunks(transfer);
  transfer->has_begun = false;
  transfer->done_before = transfer->batch->done;
  transfer->next = transfer->streamed = transfer->chunks_sent = transfer->chunks_settled = 0;
  return GOING;
}

static call* oldest_call(transfer* transfer) {
  const size_t oldest = transfer->chunks_settled;
  return oldest < transfer->chunks_sent ? chunk_at(transfer, oldest)->call : NULL;
}

/* Takes one step. While WAITING, the next one needs the oldest call's reply, or the server. */
static progress advance(transfer* transfer) {
  const call* const oldest = oldest_call(transfer);
  if (oldest && is_over(&transfer->remote->line, oldest)) {
    if (oldest->stage != CALL_ANSWERED)
      return lose_session(transfer, await_call(&transfer->remote->line, oldest));
    settle_oldest_chunk(transfer);
    return GOING;
  }
  if (is_cancelled(transfer->batch)) return give_up(transfer, fail_as_cancelled());
  if (!transfer->visit.session) {
    const falcon_fpga_status status = try_to_join(&transfer->remote->line, &transfer->visit);
    return status ? give_up(transfer, status) : transfer->visit.session ? GOING : WAITING;
  }
  /* With at most one chunk of each in the line's queue, batches take turns there. */
  if (oldest && (transfer->must_wait ||
                 transfer->chunks_sent - transfer->chunks_settled == CHUNKS_IN_FLIGHT ||
                 chunk_at(transfer, transfer->chunks_sent - 1)->call->stage == CALL_QUEUED)) {
    return WAITING;
  }
  const size_t count = transfer->batch->count;
  while (transfer->next < count && !is_pending(transfer, transfer->next)) transfer->next++;
  if (transfer->next == count) return oldest ? WAITING : FINISHED;
  chunk* const chunk = chunk_at(transfer, transfer->chunks_sent);
  chunk->first = transfer->next;
  const falcon_fpga_status status = send_chunk(transfer, &chunk->call);
  if (status == FALCON_FPGA_ERROR_SYSTEM) return give_up(transfer, status);
  if (status) settle(transfer->batch, chunk->first, status, (span){0});
  transfer->chunks_sent += !status;
  return GOING;
}

/* Joining now, and not when its turn comes, lets a batch fail with all others of its session. */
static bool begin(transfer* transfer, remote* remote, falcon_fpga_batch* batch) {
  const uint32_t number = ++remote->last_number % UINT32_MAX + 1;
  *transfer = (struct transfer){.remote = remote, .batch = batch, .number = number};
  const falcon_fpga_status status = try_to_join(&remote->line, &transfer->visit);
  if (status) settle_pending_requests(batch, status);
  return !status;
}

void remote_run(void* backend, falcon_fpga_batch* batch) {
  transfer transfer;
  if (!begin(&transfer, backend, batch)) return;
  uint64_t reported = milliseconds_now();
  for (progress state; (state = advance(&transfer)) != FINISHED;) {
    line* const line = &transfer.remote->line;
    if (state == WAITING) wait_for(line, oldest_call(&transfer), line->news);
    /* Waits end every half interval, so this is mostly a whole one, and never much more. */
    if (milliseconds_now() - reported < PROGRESS_MICROSECONDS / 1000 * 3 / 4) continue;
    report_progress(batch);
    if (caller_gave_up()) falcon_fpga_cancel(batch);
    reported = milliseconds_now();
  }
}

void remote_post(void* backend, posted_batch* posted) {
  remote* const remote = backend;
  transfer* const transfer = malloc(sizeof *transfer);
  if (!transfer) settle_pending_requests(posted->batch, fail_for_lack_of_memory());
  if (!transfer || !begin(transfer, remote, posted->batch)) {
    free(transfer);
    posted->finished(posted);
    return;
  }
  transfer->posted = posted;
  enter(&remote->posting);
  STAILQ_INSERT_TAIL(&remote->posted[posted->batch->count == 1], transfer, links);
  leave(&remote->posting);
  nudge(&remote->line);
}

/* Gives each of the first MAX_DRIVEN one step. True if all are waiting. */
static bool drive_each(transfers* driven) {
  transfers stepped = STAILQ_HEAD_INITIALIZER(stepped);
  bool all_wait = true;
  transfer* first;
  for (size_t i = 0; i < MAX_DRIVEN && (first = STAILQ_FIRST(driven)); i++) {
    STAILQ_REMOVE_HEAD(driven, links);
    const progress state = advance(first);
    all_wait &= state == WAITING;
    if (state == FINISHED) {
      first->posted->finished(first->posted);
      free(first);
    } else {
      STAILQ_INSERT_TAIL(&stepped, first, links);
    }
  }
  STAILQ_CONCAT(&stepped, driven);
  STAILQ_CONCAT(driven, &stepped);
  return all_wait;
}

void remote_drive(void* backend) {
  remote* const remote = backend;
  pthread_mutex_lock(&remote->driving); /* only by queues' threads, which take no signals */
  const uint64_t seen = remote->line.news;
  enter(&remote->posting);
  for (size_t i = 0; i < 2; i++) STAILQ_CONCAT(&remote->driven[i], &remote->posted[i]);
  leave(&remote->posting);
  const bool singles_wait = drive_each(&remote->driven[1]);
  const bool all_wait = drive_each(&remote->driven[0]) && singles_wait;
  pthread_mutex_unlock(&remote->driving);
  if (all_wait) wait_for(&remote->line, NULL, seen);
}
