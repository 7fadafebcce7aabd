/* Whole batches. Nothing here waits but the two loops at the end, so one thread can drive many. */
#include <stdlib.h>

#include "remote/transfer.h"

enum { MAX_DRIVEN = 128 }; /* posted batches that run side by side, and as many single requests */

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
  if (status) settle_entry(transfer->batch, chunk->first, status, (span){0});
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
