#include "local/dispatch.h"

#include <string.h>

#include "local/health.h"
#include "local/scheduler.h"

/* The state of one call of start_jobs. */
typedef struct {
  accelerator* accelerator;
  falcon_fpga_status fault;
} dispatch;

falcon_fpga_status take_random(accelerator* self, size_t bytes, size_t jobs_to_come,
                               const uint8_t** random) {
  enum { TYPICAL_ROUND = 8 }; /* jobs; the kernel spends more on each call than on their bytes */
  random_pool* const pool = self->random;
  if (pool->taken + bytes > pool->drawn) {
    const size_t most = pool->drawn ? RANDOM_POOL_BYTES / bytes : TYPICAL_ROUND;
    const size_t wanted = bytes * (jobs_to_come < most ? jobs_to_come + 1 : most);
    if (wanted > pool->dirty) pool->dirty = wanted;
    pool->taken = pool->drawn = 0;
    TRY(fill_random(pool->bytes, wanted));
    pool->drawn = wanted;
  }
  *random = pool->bytes + pool->taken;
  pool->taken += bytes;
  return FALCON_FPGA_OK;
}

void wipe_random_pool(accelerator* self) {
  random_pool* const pool = self->random;
  if (pool->dirty) explicit_bzero(pool->bytes, pool->dirty);
  pool->taken = pool->drawn = pool->dirty = 0;
}

falcon_job load_key_job(const key* key, void* public_key) {
  return (falcon_job){.opcode = FALCON_OP_LOAD_KEY,
                      .key_handle = key->handle,
                      .key = key->private_key,
                      .outputs = {{.data = public_key, .capacity = key->public_key.bytes}}};
}

static void name_slot(falcon_job* job, const core* core, const key_slot* slot) {
  job->flags = (job->flags & ~FALCON_FLAG_KEY_SLOT) | (slot - core->slots)
                                                          << FALCON_JOB_KEY_SLOT_SHIFT;
}

static flight* reserve(dispatch* self, task* task) {
  return self->fault ? NULL : reserve_flight(&self->accelerator->channel, &task->job, task);
}

/* The task has left its queue. False if it ended without its job being sent. */
static bool launch(dispatch* self, core* core, task* task, flight* flight) {
  accelerator* const owner = self->accelerator;
  task->is_newcomer = false;
  falcon_fpga_status refusal = objection_to_task(owner, task);
  if (!refusal && task->steps->starting) refusal = task->steps->starting(owner, task);
  if (refusal) {
    release_flight(&owner->channel, flight);
    task->steps->ended(owner, task, refusal);
    return false;
  }
  task->job.core = core->index;
  task->started_at = ++owner->placement.clock;
  if (!core->in_flight++) core->deadline = 0;
  self->fault = send_job(&owner->channel, flight, &task->job);
  if (!task->is_pinned) count_use(owner, core, task);
  return true;
}

/* A reload that fails costs the task that it was for. */
static void end_reload(accelerator* self, task* done, falcon_fpga_status status) {
  key* const key = done->key;
  core* const core = &self->first_core[KIND_SIGNER][done->job.core];
  const span expected = key->public_key;
  /* These bytes have loaded before, so the fault is not the caller's. */
  if (status == FALCON_FPGA_ERROR_KEY) {
    status = fail(FALCON_FPGA_ERROR_INTEGRITY,
                  "signing core %u refused a key that had loaded before; load the bitstream again",
                  core->index);
  }
  if (!status && memcmp(((reload*)done)->public_key, expected.data, expected.bytes) != 0) {
    status = fail(FALCON_FPGA_ERROR_INTEGRITY, "a reloaded key gave another public key");
    key_slot* const slot = slot_of(&self->placement, core, key);
    if (slot) vacate(&self->placement, core, slot);
  }
  task* const pinned = core->pinned.first;
  task* const victim = done->is_pinned ? pinned : peek_task(&key->waiting);
  if (status && victim && victim->key == key && signs_with_key(victim)) {
    if (victim == pinned) {
      take_first_task(&core->pinned);
    } else {
      stop_waiting(&self->placement, victim);
    }
    victim->steps->ended(self, victim, status);
  }
  retire_task(self, done);
}

/* Loads the key for `needy`, which is either the key's first LOAD_KEY or a task that signs. */
static bool start_load(dispatch* self, move move, task* needy) {
  static const task_steps reloading = {.ended = end_reload};
  accelerator* const owner = self->accelerator;
  const bool is_first = needy->job.opcode == FALCON_OP_LOAD_KEY;
  task* load = needy;
  if (!is_first) {
    reload* const again = &owner->reloads[move.core->index];
    load = &again->task;
    *load = (task){.job = load_key_job(move.key, again->public_key),
                   .steps = &reloading,
                   .key = move.key,
                   .is_pinned = needy->is_pinned,
                   .is_uncounted = true};
    load->job.core = move.core->index;
  }
  flight* const flight = reserve(self, load);
  if (!flight) return false;
  if (is_first) {
    stop_waiting(&owner->placement, load);
  } else {
    adopt_task(needy->order, load);
  }
  name_slot(&load->job, move.core, move.slot);
  if (launch(self, move.core, load, flight)) {
    occupy(&owner->placement, move);
    move.core->load = load;
    move.core->loading = move.slot;
  }
  return true;
}

static bool start_move(dispatch* self, move move) {
  return move.core && start_load(self, move, peek_task(&move.key->waiting));
}

static void use_slot(dispatch* self, const core* core, key_slot* slot, task* task) {
  name_slot(&task->job, core, slot);
  slot->used_at = self->accelerator->placement.clock;
  slot->is_unused = false;
}

/* Fits a ZEROIZE to where its key has been. False if the key has left no trace on this core. */
static bool aim_wipe(placement* placement, core* core, task* wipe) {
  const key* const key = wipe->key;
  if (key && key->loaded_at[core->index] <= core->wiped_at) return false;
  key_slot* const slot = key ? slot_of(placement, core, key) : NULL;
  /* Another key does not overwrite all of one that it displaces, so that takes a full wipe. */
  if (slot && placement->slot_count > 1 && key->displaced_at[core->index] <= core->wiped_at) {
    wipe->job.key_handle = key->handle;
    name_slot(&wipe->job, core, slot);
    vacate(placement, core, slot);
  } else {
    wipe->job.key_handle = wipe->job.flags = 0;
    vacate_all(placement, core);
  }
  return true;
}

/* Each of these returns whether it got anywhere. */
static bool start_pinned(dispatch* self, core* core) {
  accelerator* const owner = self->accelerator;
  placement* const placement = &owner->placement;
  task* const head = core->pinned.first;
  if (signs_with_key(head)) {
    if (core->load) return false;
    key_slot* const slot = slot_of(placement, core, head->key);
    if (!slot)
      return start_load(self, (move){core, cheapest_slot(placement, core), head->key}, head);
    use_slot(self, core, slot, head);
  }
  flight* const flight = reserve(self, head);
  if (!flight) return false;
  take_first_task(&core->pinned);
  const uint8_t opcode = head->job.opcode;
  if (head->job.raw.data) {
    if (opcode == FALCON_OP_LOAD_KEY || opcode == FALCON_OP_ZEROIZE) vacate_all(placement, core);
  } else if (opcode == FALCON_OP_ZEROIZE && !aim_wipe(placement, core, head)) {
    release_flight(&owner->channel, flight);
    head->steps->ended(owner, head, FALCON_FPGA_OK);
    return true;
  }
  launch(self, core, head, flight);
  return true;
}

static bool start_from(dispatch* self, core* core, task_queue* queue) {
  task* const head = peek_task(queue);
  flight* const flight = head ? reserve(self, head) : NULL;
  if (!flight) return false;
  pop_task(queue, head);
  launch(self, core, head, flight);
  return true;
}

static bool start_signature(dispatch* self, core* core) {
  placement* const placement = &self->accelerator->placement;
  key_slot* const slot = ready_slot(placement, core);
  task* const head = slot ? peek_task(&slot->key->waiting) : NULL;
  flight* const flight = head ? reserve(self, head) : NULL;
  if (!flight) return false;
  stop_waiting(placement, head);
  use_slot(self, core, slot, head);
  launch(self, core, head, flight);
  return true;
}

/* The early pieces of long messages need no key. They take turns with signatures. */
static bool feed_signer(dispatch* self, core* core) {
  task_queue* const pieces = &self->accelerator->waiting[KIND_SIGNER];
  const placement* const placement = &self->accelerator->placement;
  /* A few tasks that wait for their key must not find a full queue behind its load. */
  if (core->load && core->load->key->backlog <= placement->contexts) return false;
  const bool piece_went_last = core->piece_went_last;
  core->piece_went_last = !piece_went_last && start_from(self, core, pieces);
  if (core->piece_went_last || start_signature(self, core)) return true;
  if (piece_went_last && start_from(self, core, pieces)) return true;
  return placement->signer_count > 1 && start_move(self, next_copy(placement, core));
}

/* The core with the least work is served first, one job at a time. */
static void feed_cores(dispatch* self, core_kind kind) {
  accelerator* const owner = self->accelerator;
  core* const cores = owner->first_core[kind];
  for (unsigned open = (1U << owner->counts[kind]) - 1; open;) {
    core* next = &cores[__builtin_ctz(open)];
    for (unsigned rest = open & (open - 1); rest; rest &= rest - 1) {
      core* const other = &cores[__builtin_ctz(rest)];
      if (other->in_flight < next->in_flight) next = other;
    }
    const bool was_fed = next->in_flight >= next->depth ? false
                         : next->pinned.first           ? start_pinned(self, next)
                         : next->is_retired             ? false
                         : kind == KIND_SIGNER          ? feed_signer(self, next)
                                               : start_from(self, next, &owner->waiting[kind]);
    if (!was_fed) open &= ~(1U << next->index);
  }
}

static void run_direct_tasks(dispatch* self) {
  accelerator* const owner = self->accelerator;
  for (task* each; (each = take_first_task(&owner->direct));) {
    each->steps->ended(owner, each, each->steps->direct(owner, each));
  }
}

static bool has_work(const accelerator* self, core_kind kind) {
  bool found =
      peek_task(&self->waiting[kind]) || (kind == KIND_SIGNER && self->placement.waiting_tasks);
  for (unsigned i = 0; !found && i < self->counts[kind]; i++)
    found = self->first_core[kind][i].pinned.first;
  return found;
}

falcon_fpga_status start_jobs(accelerator* owner) {
  dispatch self = {owner, FALCON_FPGA_OK};
  for (core_kind kind = 0; kind < KIND_COUNT; kind++) {
    if (all_are_retired(owner, kind) && has_work(owner, kind)) sweep_tasks(owner);
  }
  run_direct_tasks(&self);
  if (owner->placement.waiting_tasks) {
    while (start_move(&self, next_arrival(&owner->placement))) continue;
  }
  for (core_kind kind = 0; kind < KIND_COUNT; kind++) {
    if (has_work(owner, kind)) feed_cores(&self, kind);
  }
  /* GUARD: wipe_random_pool */
  wipe_random_pool(owner);
  return self.fault ? self.fault : ring_doorbell(&owner->channel);
}
