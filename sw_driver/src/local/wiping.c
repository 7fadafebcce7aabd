#include "local/wiping.h"

#include <stdlib.h>

#include "local/pump.h"
#include "local/scheduler.h"

/* A verification core holds no key, but it does hold the last signature that it checked, which may
 * be a faulty one that was withheld. Version 1.0 has no job that wipes it, but this signature of
 * zeros overwrites its memories and datapaths. */
static falcon_job verifier_flush_job(void) {
  enum { LOGN = 10, CT_SIGNATURE_BYTES = 1577 };
  static const uint8_t key[FALCON_FPGA_PUBLIC_KEY_BYTES(1024)] = {LOGN};
  static const uint8_t signature[CT_SIGNATURE_BYTES] = {0x50 + LOGN};
  return (falcon_job){.opcode = FALCON_OP_VERIFY,
                      .flags = FALCON_FLAG_FIRST_PIECE | FALCON_FLAG_LAST_PIECE,
                      .key = {key, sizeof key},
                      .signature = {signature, sizeof signature}};
}

static void end_wipe(accelerator* self, task* wipe, falcon_fpga_status status) {
  end_task(self, wipe, status == FALCON_FPGA_INVALID_SIGNATURE ? FALCON_FPGA_OK : status);
  free(wipe);
}

static void queue_wipes(accelerator* self, order* order, key* key, falcon_job job) {
  static const task_steps wiping = {.ended = end_wipe};
  const core_kind kind = kind_of(&job);
  for (unsigned index = 0; index < self->counts[kind]; index++) {
    job.core = (uint8_t)index;
    task* const wipe = malloc(sizeof *wipe);
    if (!wipe) {
      /* An abort wipes every core without memory. */
      keep_first_failure(&order->outcome, fail_for_lack_of_memory());
      self->must_abort = true;
      return;
    }
    *wipe = (task){.job = job,
                   .steps = &wiping,
                   .key = kind == KIND_SIGNER ? key : NULL,
                   .is_pinned = true,
                   .is_essential = true,
                   .is_uncounted = key || kind != KIND_SIGNER};
    adopt_task(order, wipe);
    queue_task(self, wipe);
  }
}

void start_wiping(accelerator* self, order* order, key* key) {
  queue_wipes(self, order, key, (falcon_job){.opcode = FALCON_OP_ZEROIZE});
  /* GUARD: flush_verifiers */
  const bool wipes_verifiers = !key || key->was_seen_by_verifier;
  const bool all_can_zeroize = GET_FIELD(VERSION__MINOR, self->design.version) > 0;
  if (wipes_verifiers) {
    queue_wipes(self, order, key,
                all_can_zeroize ? (falcon_job){.opcode = FALCON_OP_ZEROIZE_VERIFIER}
                                : verifier_flush_job());
  }
  if (!key && all_can_zeroize)
    queue_wipes(self, order, key, (falcon_job){.opcode = FALCON_OP_ZEROIZE_KEYGEN});
}

typedef struct {
  order order;
  task first; /* which runs once the device is ready, and the key has no user */
} wipe_order;

static falcon_fpga_status begin_wiping(accelerator* self, task* first) {
  start_wiping(self, first->order, first->key);
  return FALCON_FPGA_OK;
}

static void begin_order(accelerator* self, order* order) {
  static const task_steps steps = {.direct = begin_wiping, .ended = end_task};
  task* const first = &((wipe_order*)order)->first;
  key* const key = first->key;
  first->steps = &steps;
  first->is_essential = true;
  adopt_task(order, first);
  if (key) key->is_closed = true;
  if (key && key->users) {
    append_task(&key->closers, first);
    sweep_tasks(self);
  } else {
    queue_task(self, first);
  }
}

static falcon_fpga_status run_to_end(accelerator* self, order* order) {
  TRY(run_order(self, order));
  return recall(&order->outcome);
}

falcon_fpga_status wipe_all_cores(accelerator* self) {
  wipe_order all = {.order.begin = begin_order};
  TRY(run_to_end(self, &all.order));
  set_last_cycles(all.order.cycles);
  return FALCON_FPGA_OK;
}

static void begin_silencing(accelerator* self, order* order) {
  const falcon_bus* const bus = &self->port.bus;
  falcon_outcome outcome = falcon_bus_write(bus, REGISTER(irq_enable), 0);
  if (!outcome) outcome = falcon_bus_wipe(bus, 0, self->channel.first_block);
  keep_first_failure(&order->outcome, in_words(&self->port, outcome));
  keep_first_failure(&order->outcome, stop_timers(&self->port));
}

static falcon_fpga_status wipe_for_good(accelerator* self) {
  wipe_order all = {.order = {.begin = begin_order, .is_essential = true}};
  TRY(run_to_end(self, &all.order));
  return run_to_end(self, &(order){.begin = begin_silencing, .is_essential = true});
}

void let_go(accelerator* self) {
  const falcon_fpga_transport* const transport = &self->port.transport;
  self->has_let_go = true;
  /* GUARD: keep_buffer */
  const bool memory_in_use = self->needs_restart;
  if (transport->close) transport->close(transport->context, memory_in_use);
  release_lock_file(&self->buffer_lock);
  release_lock_file(&self->register_lock);
}

/* To the service's callers, FALCON_FPGA_ERROR_BUSY means that nothing has been tried yet. */
static falcon_fpga_status as_final(falcon_fpga_status status) {
  return status == FALCON_FPGA_ERROR_BUSY ? FALCON_FPGA_ERROR_BACKEND : status;
}

falcon_fpga_status shut_down_accelerator(accelerator* self) {
  if (self->is_stopped) return FALCON_FPGA_OK;
  close_to_orders(self);
  TRY(check_outside_transport(self));
  /* This thread holds the lock already if it comes from the transport's `close`. */
  if (pthread_mutex_lock(&self->closing) != 0) return FALCON_FPGA_OK;
  falcon_fpga_status status = FALCON_FPGA_OK;
  if (!self->has_let_go) {
    finish_orders(self);
    status = wipe_for_good(self);
    let_go(self);
  }
  pthread_mutex_unlock(&self->closing);
  return as_final(status);
}

void wipe_at_exit(accelerator* self) {
  const falcon_fpga_transport* const transport = &self->port.transport;
  if (!transport->register_address || self->has_let_go) return;
  /* Mapped registers can be written in the middle of anything, but callbacks cannot be called. */
  if (stop_pump_for_good(self) || transport->registers) (void)abandon_jobs(&self->port);
}

falcon_fpga_status close_key(accelerator* self, key* key) {
  if (key->is_wiped || self->is_stopped) return FALCON_FPGA_OK;
  TRY(check_outside_transport(self));
  wipe_order closing = {.order.begin = begin_order, .first.key = key};
  falcon_fpga_status status = run_to_end(self, &closing.order);
  if (status == FALCON_FPGA_ERROR_CLOSED) status = shut_down_accelerator(self);
  key->is_wiped = true;
  return as_final(status);
}
