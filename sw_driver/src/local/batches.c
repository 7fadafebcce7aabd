/* Batches as orders. A batch's requests are sorted into groups by key, and a run works through one
 * group. A run keeps just one task waiting, and makes the next when that starts. So all runs take
 * turns, and the cost of a request does not depend on how many follow it. */
#include <stdlib.h>
#include <string.h>

#include "batch.h"
#include "local/messages.h"
#include "local/operations.h"
#include "local/pump.h"
#include "local/scheduler.h"

enum {
  MAX_RUNS = 16,          /* of one batch at a time */
  MAX_TASKS_OF_RUN = 256, /* if verifiers fall behind the signers */
  MAX_SPARE_TASKS = 256,
};

typedef struct {
  key* key;           /* NULL in verification */
  size_t first, last; /* requests */
  size_t count;
} group;

typedef struct {
  group rest; /* the requests that are not tasks yet */
  unsigned tasks, long_tasks;
  bool has_task_waiting;
} run;

typedef struct {
  order order;
  posted_batch* posted;
  group only_group, *groups;
  size_t group_count, groups_begun;
  size_t* next_in_group; /* for each request; NULL if a group's requests follow each other */
  run runs[MAX_RUNS];
} batch_order;

typedef struct {
  message_task work;
  run* run;
  size_t index;
  bool has_started, is_long;
} request_task;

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
static group* find_group(batch_order* self, size_t* table, unsigned bits, key* key) {
  size_t place = (uintptr_t)key * UINT64_C(0x9E3779B97F4A7C15) >> (64 - bits);
  for (; table[place]; place = (place + 1) & (((size_t)1 << bits) - 1)) {
    if (self->groups[table[place] - 1].key == key) return &self->groups[table[place] - 1];
  }
  self->groups[self->group_count] = (group){.key = key};
  table[place] = ++self->group_count;
  return &self->groups[self->group_count - 1];
}

static falcon_fpga_status sort_into_groups(batch_order* self) {
  falcon_fpga_batch* const batch = self->order.batch;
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

static void free_groups(batch_order* self) {
  if (self->groups == &self->only_group) return;
  free(self->groups);
  free(self->next_in_group);
}

static request_task* allocate_task(accelerator* self) {
  task* const spare = self->spare_tasks;
  if (!spare) return malloc(sizeof(request_task));
  self->spare_tasks = spare->next;
  self->spare_task_count--;
  return (request_task*)spare;
}

static void free_task(accelerator* self, task* done) {
  if (self->spare_task_count == MAX_SPARE_TASKS) {
    free(done);
    return;
  }
  done->next = self->spare_tasks;
  self->spare_tasks = done;
  self->spare_task_count++;
}

void free_spare_tasks(accelerator* self) {
  while (self->spare_tasks) free(allocate_task(self));
}

static void count_answer(order* order, falcon_fpga_status status) {
  const size_t before = atomic_load_explicit(&order->answered, memory_order_relaxed);
  atomic_store_explicit(&order->answered, before + (status != FALCON_FPGA_ERROR_CANCELLED),
                        memory_order_relaxed);
}

static falcon_fpga_status start_request_job(accelerator* self, task* task);
static void end_request_job(accelerator* self, task* task, falcon_fpga_status status);

static falcon_fpga_status prepare_request(const accelerator* self, const falcon_fpga_batch* batch,
                                          size_t index, message_task* work) {
  if (batch->sign_requests) {
    const falcon_fpga_sign_request* const request = &batch->sign_requests[index];
    TRY(require_check(self));
    prepare_signing(work, self, key_of_request(batch, index), request->format,
                    batch->seeds ? &batch->seeds[index] : NULL);
    launch_message(work, (span){request->message, request->message_bytes});
    return FALCON_FPGA_OK;
  }
  const falcon_fpga_verify_request* const request = &batch->verify_requests[index];
  TRY(prepare_verification(work, self, request->format,
                           (span){request->public_key, request->public_key_bytes},
                           (span){request->signature, request->signature_bytes}));
  launch_message(work, (span){request->message, request->message_bytes});
  return FALCON_FPGA_OK;
}

static falcon_fpga_status queue_request(accelerator* self, batch_order* order, run* run,
                                        size_t index) {
  static const task_steps steps = {
      .starting = start_request_job, .ended = end_request_job, .rewind = rewind_message};
  TRY(objection_to(self, &order->order, run->rest.key));
  request_task* const made = allocate_task(self);
  if (!made) return fail_for_lack_of_memory();
  task* const task = &made->work.task;
  const falcon_fpga_status refusal = prepare_request(self, order->order.batch, index, &made->work);
  if (refusal) {
    free_task(self, task);
    return refusal;
  }
  made->run = run;
  made->index = index;
  made->has_started = false;
  made->is_long = !made->work.pieces.ended;
  task->steps = &steps;
  task->is_newcomer = index == 0 && order->group_count == 1;
  run->tasks++;
  run->long_tasks += made->is_long;
  run->has_task_waiting = true;
  adopt_task(&order->order, task);
  queue_task(self, task);
  return FALCON_FPGA_OK;
}

/* Gives the run a waiting task if it can have one, from the next group once its own is done. Long
 * messages get one task for each core, since their pieces would otherwise crowd out short ones. */
static void advance(accelerator* self, batch_order* order, run* run) {
  group* const rest = &run->rest;
  while (!run->has_task_waiting && run->tasks < MAX_TASKS_OF_RUN &&
         run->long_tasks < self->core_count) {
    if (!rest->count) {
      if (run->tasks || order->groups_begun == order->group_count) return;
      *rest = order->groups[order->groups_begun++];
      if (rest->key) rest->key->backlog += rest->count;
      /* A key that was closed before the call began does not wait for it. */
      if (rest->key && rest->key->is_closed) order->order.is_patient = false;
    }
    const size_t index = rest->first;
    rest->first = order->next_in_group ? order->next_in_group[index] : index + 1;
    rest->count--;
    if (rest->key) rest->key->backlog--;
    const falcon_fpga_status refusal = queue_request(self, order, run, index);
    if (!refusal) continue;
    settle_request(order->order.batch, index, refusal);
    count_answer(&order->order, refusal);
  }
}

static void note_start(request_task* request) {
  if (!request->has_started) request->run->has_task_waiting = false;
  request->has_started = true;
}

static falcon_fpga_status start_request_job(accelerator* self, task* task) {
  request_task* const request = (request_task*)task;
  if (!request->has_started) {
    note_start(request);
    advance(self, (batch_order*)task->order, request->run);
  }
  return draw_randomness(self, task);
}

static void end_request_job(accelerator* self, task* task, falcon_fpga_status status) {
  request_task* const request = (request_task*)task;
  message_task* const work = &request->work;
  if (continue_message(self, work, &status)) return;
  order* const order = task->order;
  if (!status && task->key) {
    settle_with_signature(order->batch, request->index, work->signature, work->signature_bytes);
  } else {
    settle_request(order->batch, request->index, status);
  }
  count_answer(order, status);
  note_start(request);
  request->run->tasks--;
  request->run->long_tasks -= request->is_long;
  advance(self, (batch_order*)order, request->run);
  retire_task(self, task);
  free_task(self, task);
}

static void begin_batch(accelerator* self, order* begun) {
  batch_order* const order = (batch_order*)begun;
  for (size_t i = 0; i < MAX_RUNS && order->groups_begun < order->group_count; i++) {
    order->runs[i] = (run){0};
    advance(self, order, &order->runs[i]);
  }
}

static falcon_fpga_status prepare_order(batch_order* order, falcon_fpga_batch* batch) {
  memset(order, 0, offsetof(batch_order, runs));
  order->order.begin = begin_batch;
  order->order.batch = batch;
  return sort_into_groups(order);
}

static void conclude_order(batch_order* order, falcon_fpga_status refusal) {
  if (refusal) settle_pending_requests(order->order.batch, refusal);
  order->order.batch->cycles = order->order.cycles;
  free_groups(order);
}

void local_run(void* backend, falcon_fpga_batch* batch) {
  batch_order order;
  falcon_fpga_status refusal = prepare_order(&order, batch);
  order.order.is_patient = batch->count == 1 && !batch->progress;
  if (!refusal) refusal = run_order(backend, &order.order);
  conclude_order(&order, refusal);
}

static void hand_back(batch_order* order, falcon_fpga_status refusal) {
  posted_batch* const posted = order->posted;
  conclude_order(order, refusal);
  free(order);
  posted->finished(posted);
}

static void deliver(order* done) { hand_back((batch_order*)done, FALCON_FPGA_OK); }

void local_post(void* backend, posted_batch* posted) {
  batch_order* const order = malloc(sizeof *order);
  if (!order) {
    settle_pending_requests(posted->batch, fail_for_lack_of_memory());
    posted->finished(posted);
    return;
  }
  falcon_fpga_status refusal = prepare_order(order, posted->batch);
  order->posted = posted;
  order->order.deliver = deliver;
  if (!refusal) refusal = post_order(backend, &order->order);
  if (refusal) hand_back(order, refusal);
}
