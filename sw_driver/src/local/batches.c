/* Batches as calls. A batch's requests are sorted into groups by key, and a run works through one
 * group. A run keeps just one job waiting, and makes the next when that starts. So all runs take
 * turns, and the cost of a request does not depend on how many follow it. */
#include <stdlib.h>
#include <string.h>

#include "batch.h"
#include "local/messages.h"
#include "local/operations.h"
#include "local/pump.h"
#include "local/scheduler.h"

enum { MAX_RUNS = 16 }; /* of one batch at a time */

typedef struct {
  key* key;           /* NULL in verification */
  size_t first, last; /* requests */
  size_t count;
} group;

typedef struct {
  group rest; /* the requests that are not jobs yet */
  unsigned jobs, long_jobs;
  bool has_job_waiting;
  bool has_failed; /* so the rest may be unwanted too, and need not become jobs to learn that */
} run;

typedef struct {
  call call;
  posted_batch* posted;
  group only_group, *groups;
  size_t group_count, groups_begun;
  size_t* next_in_group; /* for each request; NULL if a group's requests follow each other */
  run runs[MAX_RUNS];
} batch_call;

typedef struct {
  message work;
  run* run;
  size_t index;
  bool has_started, is_long;
} request_job;

static key* key_of_request(const falcon_fpga_batch* batch, size_t index) {
  return batch->sign_requests ? key_of(batch->sign_requests[index].signer)->state : NULL;
}

static bool is_pending(falcon_fpga_batch* batch, size_t index) {
  return *status_of_request(batch, index) == REQUEST_PENDING;
}

static bool is_one_group(falcon_fpga_batch* batch) {
  for (size_t i = 0; i < batch->count; i++) {
    if (!is_pending(batch, i) || key_of_request(batch, i) != key_of_request(batch, 0)) return false;
  }
  return true;
}

/* `table` is a hash table of 2^bits places, each 0 or a group's number plus 1. */
static group* find_group(batch_call* self, size_t* table, unsigned bits, key* key) {
  size_t place = (uintptr_t)key * UINT64_C(0x9E3779B97F4A7C15) >> (64 - bits);
  for (; table[place]; place = (place + 1) & (((size_t)1 << bits) - 1)) {
    if (self->groups[table[place] - 1].key == key) return &self->groups[table[place] - 1];
  }
  self->groups[self->group_count] = (group){.key = key};
  table[place] = ++self->group_count;
  return &self->groups[self->group_count - 1];
}

static falcon_fpga_status sort_into_groups(batch_call* self) {
  falcon_fpga_batch* const batch = self->call.batch;
  if (!batch->count) return FALCON_FPGA_OK;
  if (is_one_group(batch)) {
    self->only_group = (group){.key = key_of_request(batch, 0), .count = batch->count};
    self->groups = &self->only_group;
    self->group_count = 1;
    return FALCON_FPGA_OK;
  }
  const unsigned bits = 65 - __builtin_clzll(batch->count);
  size_t* const table = calloc((size_t)1 << bits, sizeof *table);
  self->groups = reallocarray(NULL, batch->count, sizeof *self->groups);
  self->next_in_group = calloc(batch->count, sizeof *self->next_in_group);
  const bool has_memory = table && self->groups && self->next_in_group;
  for (size_t i = 0; has_memory && i < batch->count; i++) {
    if (!is_pending(batch, i)) continue;
    group* const own = find_group(self, table, bits, key_of_request(batch, i));
    *(own->count++ ? &self->next_in_group[own->last] : &own->first) = i;
    own->last = i;
  }
  free(table);
  return has_memory ? FALCON_FPGA_OK : fail_for_lack_of_memory();
}

/* Jobs come and go in greater bursts than malloc keeps at hand, so they are used again. */
void make_spare_jobs(accelerator* self) {
  for (unsigned i = 0; i < MOST_IN_FLIGHT; i++) {
    job* const spare = malloc(sizeof(request_job));
    if (spare) append_job(&self->spare_jobs, spare);
  }
}

static request_job* allocate_job(accelerator* self) {
  job* const spare = take_first_job(&self->spare_jobs);
  return spare ? (request_job*)spare : malloc(sizeof(request_job));
}

static void count_answer(call* call, falcon_fpga_status status) {
  const size_t before = atomic_load_explicit(&call->answered, memory_order_relaxed);
  atomic_store_explicit(&call->answered, before + (status != FALCON_FPGA_ERROR_CANCELLED),
                        memory_order_relaxed);
}

static falcon_fpga_status start_request_job(accelerator* self, job* job);
static void end_request_job(accelerator* self, job* job, falcon_fpga_status status);

static falcon_fpga_status prepare_request(const accelerator* self, falcon_fpga_batch* batch,
                                          size_t index, key* key, message* work) {
  work->ends = true;
  if (key) {
    falcon_fpga_sign_request* const request = &batch->sign_requests[index];
    work->given = (span){request->message, request->message_bytes};
    return prepare_signing(
        work, self, key, request->format, batch->seeds ? &batch->seeds[index] : NULL,
        (falcon_output){request->signature, request->signature_bytes, &request->signature_bytes});
  }
  const falcon_fpga_verify_request* const request = &batch->verify_requests[index];
  work->given = (span){request->message, request->message_bytes};
  return prepare_verification(work, self, request->format,
                              (span){request->public_key, request->public_key_bytes},
                              (span){request->signature, request->signature_bytes});
}

static falcon_fpga_status queue_request(accelerator* self, batch_call* call, run* run,
                                        size_t index) {
  static const job_steps steps = {
      .starting = start_request_job, .ended = end_request_job, .rewind = rewind_message};
  if (run->has_failed) TRY(objection_to(self, &call->call, run->rest.key));
  request_job* const made = allocate_job(self);
  if (!made) return fail_for_lack_of_memory();
  job* const job = &made->work.job;
  const falcon_fpga_status refusal =
      prepare_request(self, call->call.batch, index, run->rest.key, &made->work);
  if (refusal) {
    append_job(&self->spare_jobs, job);
    return refusal;
  }
  made->run = run;
  made->index = index;
  made->has_started = false;
  made->is_long = made->work.given.bytes > self->channel.piece_bytes;
  job->steps = &steps;
  job->is_newcomer = index == 0 && call->group_count == 1;
  run->jobs++;
  run->long_jobs += made->is_long;
  run->has_job_waiting = true;
  start_message(self, &call->call, &made->work);
  return FALCON_FPGA_OK;
}

/* Gives the run a waiting job if it can have one, from the next group once its own is done. Long
 * messages get one job for each core, since their pieces would otherwise crowd out short ones. */
static void advance(accelerator* self, batch_call* call, run* run) {
  group* const rest = &run->rest;
  while (!run->has_job_waiting && run->long_jobs < self->core_count) {
    if (!rest->count) {
      if (run->jobs || call->groups_begun == call->group_count) return;
      *rest = call->groups[call->groups_begun++];
      if (rest->key) rest->key->backlog += rest->count;
      /* A key that was closed before the call began does not wait for it. */
      if (rest->key && rest->key->is_closed) call->call.is_patient = false;
    }
    const size_t index = rest->first;
    rest->first = call->next_in_group ? call->next_in_group[index] : index + 1;
    rest->count--;
    if (rest->key) rest->key->backlog--;
    const falcon_fpga_status refusal = queue_request(self, call, run, index);
    if (!refusal) continue;
    settle_request(call->call.batch, index, refusal);
    count_answer(&call->call, refusal);
  }
}

static void note_start(request_job* request) {
  if (!request->has_started) request->run->has_job_waiting = false;
  request->has_started = true;
}

static falcon_fpga_status start_request_job(accelerator* self, job* job) {
  request_job* const request = (request_job*)job;
  if (!request->has_started) {
    note_start(request);
    advance(self, (batch_call*)job->call, request->run);
  }
  return request->work.is_fresh ? draw_randomness(self, job) : FALCON_FPGA_OK;
}

static void end_request_job(accelerator* self, job* job, falcon_fpga_status status) {
  request_job* const request = (request_job*)job;
  if (continue_message(self, &request->work, &status)) return;
  call* const call = job->call;
  settle_request(call->batch, request->index, status);
  count_answer(call, status);
  note_start(request);
  request->run->jobs--;
  request->run->long_jobs -= request->is_long;
  request->run->has_failed |= status > FALCON_FPGA_INVALID_SIGNATURE;
  if (!request->run->has_job_waiting) advance(self, (batch_call*)call, request->run);
  retire_job(self, job);
  append_job(&self->spare_jobs, job);
}

static void begin_batch(accelerator* self, call* begun) {
  batch_call* const call = (batch_call*)begun;
  for (size_t i = 0; i < MAX_RUNS && call->groups_begun < call->group_count; i++) {
    call->runs[i] = (run){0};
    advance(self, call, &call->runs[i]);
  }
}

static falcon_fpga_status prepare_call(batch_call* call, falcon_fpga_batch* batch) {
  memset(call, 0, offsetof(batch_call, runs));
  call->call.begin = begin_batch;
  call->call.batch = batch;
  call->call.is_timed = batch->count > 1;
  return sort_into_groups(call);
}

static void conclude_call(batch_call* call, falcon_fpga_status refusal) {
  if (refusal) settle_pending_requests(call->call.batch, refusal);
  call->call.batch->cycles = call->call.cycles;
  if (call->groups != &call->only_group) free(call->groups);
  free(call->next_in_group);
}

void local_run(void* backend, falcon_fpga_batch* batch) {
  batch_call call;
  falcon_fpga_status refusal = prepare_call(&call, batch);
  call.call.is_patient = batch->count == 1 && !batch->progress;
  if (!refusal) refusal = run_call(backend, &call.call);
  conclude_call(&call, refusal);
}

static void hand_back(batch_call* call, falcon_fpga_status refusal) {
  posted_batch* const posted = call->posted;
  conclude_call(call, refusal);
  free(call);
  posted->finished(posted);
}

static void deliver(call* done) { hand_back((batch_call*)done, FALCON_FPGA_OK); }

void local_post(void* backend, posted_batch* posted) {
  batch_call* const call = malloc(sizeof *call);
  if (!call) {
    settle_pending_requests(posted->batch, fail_for_lack_of_memory());
    posted->finished(posted);
    return;
  }
  falcon_fpga_status refusal = prepare_call(call, posted->batch);
  call->posted = posted;
  call->call.deliver = deliver;
  if (!refusal) refusal = post_call(backend, &call->call);
  if (refusal) hand_back(call, refusal);
}
