/* Clearing the cores of a key, or of everything. */
#include "local/operations.h"
#include "local/pump.h"
#include "local/scheduler.h"

typedef struct {
  call call;
  job first; /* which runs once the device is ready, and the key has no user */
  job wipes[MAX_CORES];
} wipe_call;

static void queue_wipes(accelerator* self, const job* first, uint8_t opcode) {
  static const job_steps wiping = {.ended = end_job};
  const core_kind kind = kind_of(&(falcon_job){.opcode = opcode});
  for (unsigned index = 0; index < self->counts[kind]; index++) {
    job* const wipe =
        &((wipe_call*)first->call)->wipes[self->first_core[kind] - self->cores + index];
    *wipe = (job){.wire = {.opcode = opcode, .core = (uint8_t)index},
                  .steps = &wiping,
                  .key = kind == KIND_SIGNER ? first->key : NULL,
                  .is_pinned = true,
                  .is_essential = true,
                  .is_uncounted = first->key || kind != KIND_SIGNER};
    adopt_job(first->call, wipe);
    queue_job(self, wipe);
  }
}

/* Wipes the job's key wherever it has been, or everything if it has none. */
static falcon_fpga_status begin_wiping(accelerator* self, job* first) {
  const key* const key = first->key;
  queue_wipes(self, first, FALCON_OP_ZEROIZE);
  /* A verifier holds the last signature that it checked, which may be one that was withheld. */
  /* GUARD: flush_verifiers */
  if (!key || key->was_seen_by_verifier) queue_wipes(self, first, FALCON_OP_ZEROIZE_VERIFIER);
  if (!key) queue_wipes(self, first, FALCON_OP_ZEROIZE_KEYGEN);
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
  TRY(run_to_end(backend, &all.call));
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
  TRY(run_to_end(self, &all.call));
  return run_to_end(self, &(call){.begin = begin_silencing, .is_essential = true});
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
    self->has_let_go = true;
    /* GUARD: keep_buffer */
    const bool memory_in_use = self->needs_restart;
    close_port(&self->port, memory_in_use);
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
  falcon_fpga_status status = run_to_end(self, &closing.call);
  if (status == FALCON_FPGA_ERROR_CLOSED) status = local_shut_down(self);
  key->is_wiped = true;
  return as_final(status);
}
