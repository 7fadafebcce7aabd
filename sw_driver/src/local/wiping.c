/* Clearing the cores of a key, or of everything. */
#include <stdlib.h>

#include "local/operations.h"
#include "local/pump.h"
#include "local/scheduler.h"

static void end_wipe(accelerator* self, job* wipe, falcon_fpga_status status) {
  end_job(self, wipe, status);
  free(wipe);
}

static void queue_wipes(accelerator* self, call* call, key* key, falcon_job wire) {
  static const job_steps wiping = {.ended = end_wipe};
  const core_kind kind = kind_of(&wire);
  for (unsigned index = 0; index < self->counts[kind]; index++) {
    wire.core = (uint8_t)index;
    job* const wipe = malloc(sizeof *wipe);
    if (!wipe) {
      /* An abort wipes every core without memory. */
      keep_first_failure(&call->outcome, fail_for_lack_of_memory());
      self->must_abort = true;
      return;
    }
    *wipe = (job){.wire = wire,
                  .steps = &wiping,
                  .key = kind == KIND_SIGNER ? key : NULL,
                  .is_pinned = true,
                  .is_essential = true,
                  .is_uncounted = key || kind != KIND_SIGNER};
    adopt_job(call, wipe);
    queue_job(self, wipe);
  }
}

/* Wipes the key wherever it has been, or everything for NULL. */
static void start_wiping(accelerator* self, call* call, key* key) {
  queue_wipes(self, call, key, (falcon_job){.opcode = FALCON_OP_ZEROIZE});
  /* A verifier holds the last signature that it checked, which may be one that was withheld. */
  /* GUARD: flush_verifiers */
  if (!key || key->was_seen_by_verifier) {
    queue_wipes(self, call, key, (falcon_job){.opcode = FALCON_OP_ZEROIZE_VERIFIER});
  }
  if (!key) queue_wipes(self, call, key, (falcon_job){.opcode = FALCON_OP_ZEROIZE_KEYGEN});
}

typedef struct {
  call call;
  job first; /* which runs once the device is ready, and the key has no user */
} wipe_call;

static falcon_fpga_status begin_wiping(accelerator* self, job* first) {
  start_wiping(self, first->call, first->key);
  return FALCON_FPGA_OK;
}

static void begin_wipe_call(accelerator* self, call* call) {
  static const job_steps steps = {.direct = begin_wiping, .ended = end_job};
  job* const first = &((wipe_call*)call)->first;
  key* const key = first->key;
  first->steps = &steps;
  first->is_essential = true;
  adopt_job(call, first);
  if (key) key->is_closed = true;
  if (key && key->users) {
    append_job(&key->closers, first);
    sweep_jobs(self);
  } else {
    queue_job(self, first);
  }
}

falcon_fpga_status local_zeroize(void* backend) {
  wipe_call all = {.call.begin = begin_wipe_call};
  TRY(run_to_end(backend, &all.call, NULL));
  set_last_cycles(all.call.cycles);
  return FALCON_FPGA_OK;
}

static void begin_silencing(accelerator* self, call* call) {
  keep_first_failure(&call->outcome, write_register(&self->port, REGISTER(irq_enable), 0));
  keep_first_failure(&call->outcome, wipe_buffer(&self->port, 0, self->port.bus.memory_bytes));
  keep_first_failure(&call->outcome, set_timers(&self->port, 0));
}

static falcon_fpga_status wipe_for_good(accelerator* self) {
  wipe_call all = {.call = {.begin = begin_wipe_call, .is_essential = true}};
  TRY(run_to_end(self, &all.call, NULL));
  return run_to_end(self, &(call){.begin = begin_silencing, .is_essential = true}, NULL);
}

void let_go(accelerator* self) {
  const falcon_fpga_transport* const transport = &self->port.transport;
  self->has_let_go = true;
  /* GUARD: keep_buffer */
  const bool memory_in_use = self->needs_restart;
  if (transport->close) transport->close(transport->context, memory_in_use);
  close_waiter(&self->port.waiter);
  release_lock_file(&self->buffer_lock);
  release_lock_file(&self->register_lock);
}

/* To the service's callers, FALCON_FPGA_ERROR_BUSY means that nothing has been tried yet. */
static falcon_fpga_status as_final(falcon_fpga_status status) {
  return status == FALCON_FPGA_ERROR_BUSY ? FALCON_FPGA_ERROR_BACKEND : status;
}

falcon_fpga_status local_shut_down(void* backend) {
  accelerator* const self = backend;
  if (self->is_stopped) return FALCON_FPGA_OK;
  TRY(check_outside_transport(self, true));
  /* This thread holds the lock already if it comes from the transport's `close`. */
  if (pthread_mutex_lock(&self->closing) != 0) return FALCON_FPGA_OK;
  falcon_fpga_status status = FALCON_FPGA_OK;
  if (!self->has_let_go) {
    finish_calls(self);
    status = wipe_for_good(self);
    let_go(self);
  }
  pthread_mutex_unlock(&self->closing);
  return as_final(status);
}

/* It waits for no call, since one may never return. */
void local_at_exit(void* backend) {
  accelerator* const self = backend;
  const falcon_fpga_transport* const transport = &self->port.transport;
  if (!transport->register_address || self->has_let_go) return;
  /* Mapped registers can be written in the middle of anything, but callbacks cannot be called. */
  if (stop_pump_for_good(self) || transport->registers) (void)abandon_jobs(&self->port);
}

falcon_fpga_status close_key(accelerator* self, key* key) {
  if (key->is_wiped || self->is_stopped) return FALCON_FPGA_OK;
  TRY(check_outside_transport(self, false));
  wipe_call closing = {.call.begin = begin_wipe_call, .first.key = key};
  falcon_fpga_status status = run_to_end(self, &closing.call, NULL);
  if (status == FALCON_FPGA_ERROR_CLOSED) status = local_shut_down(self);
  key->is_wiped = true;
  return as_final(status);
}
