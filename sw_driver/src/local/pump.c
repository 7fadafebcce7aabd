#include "local/pump.h"

#include <unistd.h>

#include "batch.h"
#include "local/scheduler.h"

enum {
  CONTENDED_ROUNDS = 1000,
  /* Further queued batches wait their turn, which bounds the memory for their jobs. */
  MAX_POSTED_RUNNING = 1024,
};

typedef struct sleeper {
  pthread_cond_t wake;
  TAILQ_ENTRY(sleeper) links;
} sleeper;

void init_pump(accelerator* self) {
  pthread_mutex_init(&self->lock, NULL);
  STAILQ_INIT(&self->incoming);
  STAILQ_INIT(&self->posted);
  STAILQ_INIT(&self->finished);
  TAILQ_INIT(&self->sleepers);
}

static call* take_call(struct call_list* list) {
  call* const first = STAILQ_FIRST(list);
  if (first) STAILQ_REMOVE_HEAD(list, links);
  return first;
}

/* These functions are called with the lock held. */

static void admit_calls(accelerator* self, struct call_list* admitted) {
  STAILQ_CONCAT(admitted, &self->incoming);
  for (call* each; self->posted_running < MAX_POSTED_RUNNING && (each = take_call(&self->posted));
       self->posted_running++) {
    STAILQ_INSERT_TAIL(admitted, each, links);
  }
}

/* A waiter may return, and free its call, as soon as the lock is released. */
static void hand_back_calls(accelerator* self) {
  for (call* each; (each = take_call(&self->finished));) {
    self->call_count--;
    if (each->deliver) {
      self->posted_running--;
      each->deliver(each);
    } else {
      each->is_done = true;
      if (each->waiter) pthread_cond_signal(each->waiter);
    }
  }
}

static void pump_once(accelerator* self, call* own) {
  struct call_list admitted = STAILQ_HEAD_INITIALIZER(admitted);
  admit_calls(self, &admitted);
  const bool sweeps = self->wants_sweep, hastens = self->wants_haste;
  const bool is_contended = self->contended_rounds || self->posted_running;
  self->wants_sweep = self->wants_haste = false;
  self->contended_rounds -= self->contended_rounds > 0;
  self->is_closing = self->is_closed;
  pthread_mutex_unlock(&self->lock);

  self->has_news |= sweeps || !STAILQ_EMPTY(&admitted);
  for (call* each; (each = take_call(&admitted));) {
    hold_call(each);
    each->begin(self, each);
    release_call(self, each);
  }
  if (sweeps) sweep_jobs(self);
  if (hastens && has_unwanted_job_in_flight(self)) abort_jobs(self);
  /* What is done already goes back without waiting for a round. */
  if (STAILQ_EMPTY(&self->finished)) work_one_round(self, own, is_contended);
  if (self->must_abort) abort_jobs(self);
  /* GUARD: wipe_random_pool */
  wipe_random_pool(self, self->placement.waiting_jobs == 0);

  pthread_mutex_lock(&self->lock);
  hand_back_calls(self);
}

/* False if the deadline came first. */
static bool sleep_until(accelerator* self, call* own, uint64_t deadline) {
  sleeper me = {.wake = PTHREAD_COND_INITIALIZER};
  if (own) own->waiter = &me.wake;
  TAILQ_INSERT_TAIL(&self->sleepers, &me, links);
  const bool was_woken = wait_until(&me.wake, &self->lock, deadline);
  TAILQ_REMOVE(&self->sleepers, &me, links);
  if (own) own->waiter = NULL;
  pthread_cond_destroy(&me.wake);
  return was_woken;
}

static bool is_served(const accelerator* self, const call* own) {
  return own ? own->is_done : !self->call_count;
}

static bool can_pump(const accelerator* self) { return !self->has_pump && !self->is_stopped; }

/* Pumps or sleeps until `own` is done, or all calls for NULL, or until it is time for progress. */
static void work_a_while(accelerator* self, call* own) {
  const uint64_t deadline = system_microseconds() + PROGRESS_MICROSECONDS;
  while (!is_served(self, own) && !can_pump(self) && sleep_until(self, own, deadline)) continue;
  if (!can_pump(self)) return;
  self->has_pump = true;
  self->pump = pthread_self();
  while (!is_served(self, own) && !self->is_stopped) {
    pump_once(self, own);
    if (!is_served(self, own) && system_microseconds() >= deadline) break;
  }
  self->has_pump = false;
  if (!TAILQ_EMPTY(&self->sleepers)) pthread_cond_signal(&TAILQ_FIRST(&self->sleepers)->wake);
}

static falcon_fpga_status check_not_in_callback(const accelerator* self) {
  if (!self->has_pump || !pthread_equal(self->pump, pthread_self())) return FALCON_FPGA_OK;
  return fail(FALCON_FPGA_ERROR_BUSY, "the accelerator was called from inside its own transport");
}

static falcon_fpga_status accept(accelerator* self, call* call, struct call_list* list) {
  if (self->is_closed && !call->is_essential) return fail_as_closed("accelerator");
  STAILQ_INSERT_TAIL(list, call, links);
  self->call_count++;
  if (self->has_pump) self->contended_rounds = CONTENDED_ROUNDS;
  return FALCON_FPGA_OK;
}

/* Hardware ends the jobs in flight within a millisecond. A simulation may take seconds, so jobs
 * that are still there after one more while are aborted. */
static void stop_unwanted_work(accelerator* self, bool is_first_time) {
  self->wants_sweep = true;
  self->wants_haste |= !is_first_time;
}

/* The rest take the lock. */

falcon_fpga_status run_call(accelerator* self, call* call) {
  falcon_fpga_batch* const batch = call->batch;
  /* GUARD: thread_lock */
  pthread_mutex_lock(&self->lock);
  falcon_fpga_status refusal = check_not_in_callback(self);
  if (!refusal) refusal = accept(self, call, &self->incoming);
  for (bool was_cancelled = false; !refusal;) {
    work_a_while(self, call);
    if (call->is_done) break;
    if (!batch && !call->is_patient) continue; /* a wipe */
    pthread_mutex_unlock(&self->lock);
    if (batch) {
      batch->done = call->answered;
      report_progress(batch);
    }
    if (!call->was_given_up && ((batch && is_cancelled(batch)) || caller_gave_up())) {
      call->was_given_up = true;
    }
    pthread_mutex_lock(&self->lock);
    if (!call->was_given_up) continue;
    stop_unwanted_work(self, !was_cancelled);
    was_cancelled = true;
  }
  pthread_mutex_unlock(&self->lock);
  return refusal;
}

falcon_fpga_status post_call(accelerator* self, call* call) {
  pthread_mutex_lock(&self->lock);
  const falcon_fpga_status refusal = accept(self, call, &self->posted);
  pthread_mutex_unlock(&self->lock);
  return refusal;
}

void drive(void* backend) {
  accelerator* const self = backend;
  pthread_mutex_lock(&self->lock);
  work_a_while(self, NULL);
  pthread_mutex_unlock(&self->lock);
}

falcon_fpga_status check_outside_transport(accelerator* self, bool closes) {
  pthread_mutex_lock(&self->lock);
  if (closes) self->is_closed = self->wants_sweep = true;
  const falcon_fpga_status status = check_not_in_callback(self);
  pthread_mutex_unlock(&self->lock);
  return status;
}

void finish_calls(accelerator* self) {
  pthread_mutex_lock(&self->lock);
  for (bool is_first_time = true; self->call_count; is_first_time = false) {
    stop_unwanted_work(self, is_first_time);
    work_a_while(self, NULL);
  }
  pthread_mutex_unlock(&self->lock);
}

bool stop_pump_for_good(accelerator* self) {
  self->is_stopped = true;
  for (int milliseconds = 0; milliseconds < 100 && lock_briefly(&self->lock); milliseconds++) {
    const bool has_pump = self->has_pump, is_own = check_not_in_callback(self);
    pthread_mutex_unlock(&self->lock);
    if (!has_pump || is_own) return !has_pump;
    usleep(1000);
  }
  return false;
}

falcon_fpga_status run_to_end(accelerator* self, call* call) {
  TRY(run_call(self, call));
  return recall(&call->outcome);
}

void end_job(accelerator* self, job* job, falcon_fpga_status status) {
  keep_first_failure(&job->call->outcome, status);
  retire_job(self, job);
}

static void begin_job(accelerator* self, call* begun) {
  static const job_steps plain = {.ended = end_job};
  job* const only = begun->only_job;
  if (!only->steps) only->steps = &plain;
  only->is_newcomer = true;
  adopt_job(begun, only);
  queue_job(self, only);
}

falcon_fpga_status run_job(accelerator* self, job* job) {
  call given = {.begin = begin_job, .only_job = job, .is_patient = true};
  const falcon_fpga_status status = run_to_end(self, &given);
  if (!job->is_uncounted) set_last_cycles(given.cycles);
  return status;
}
