/* Gives waiting jobs to the cores. */
#include <string.h>

#include "local/health.h"
#include "local/scheduler.h"

enum {
  JOBS_IN_A_ROW = 8,
  MOST_COMPANY = 24, /* for the two system calls of a wait, one in twelve requests */
};

falcon_fpga_status take_random(accelerator* self, size_t jobs_to_come, const uint8_t** random) {
  random_pool* const pool = self->random;
  wipe_random_pool(self, false);
  if (!pool->left) {
    const size_t count = jobs_to_come < RANDOM_POOL_JOBS ? jobs_to_come + 1 : RANDOM_POOL_JOBS;
    TRY(fill_random(pool->jobs, count * sizeof *pool->jobs));
    pool->left = count;
  }
  *random = pool->jobs[--pool->left];
  return FALCON_FPGA_OK;
}

void wipe_random_pool(accelerator* self, bool also_unused) {
  random_pool* const pool = self->random;
  memset(pool->jobs[pool->left], 0, sizeof *pool->jobs); /* the last that was taken */
  if (!also_unused || !pool->left) return;
  memset(pool->jobs, 0, pool->left * sizeof *pool->jobs);
  pool->left = 0;
}

falcon_job load_key_job(const key* key, void* public_key) {
  return (falcon_job){.opcode = FALCON_OP_LOAD_KEY,
                      .key_handle = key->handle,
                      .key = key->private_key,
                      .outputs = {{.data = public_key, .capacity = key->public_key.bytes}}};
}

static void name_slot(falcon_job* wire, const core* core, const key_slot* slot) {
  wire->flags = (wire->flags & ~FALCON_FLAG_KEY_SLOT) | (slot - core->slots)
                                                            << FALCON_JOB_KEY_SLOT_SHIFT;
}

static flight* reserve(accelerator* self, job* job) {
  return self->sending_fault ? NULL : reserve_flight(&self->channel, job);
}

/* The verifiers that are in use take turns. There is one, or the job would have been refused. */
static void choose_checker(accelerator* self, job* job) {
  core* const verifiers = self->first_core[KIND_VERIFIER];
  do {
    if (++self->last_checker >= self->counts[KIND_VERIFIER]) self->last_checker = 0;
  } while (verifiers[self->last_checker].is_retired);
  job->checker = (uint8_t)self->last_checker;
  job->key->was_seen_by_verifier = true;
  count_use(self, &verifiers[job->checker], job);
}

/* The job has left its queue. False if it ended without being sent. */
static bool launch(accelerator* self, core* core, job* job, flight* flight) {
  job->is_newcomer = false;
  falcon_fpga_status refusal = objection_to_job(self, job);
  if (!refusal && job->steps->starting) refusal = job->steps->starting(self, job);
  if (refusal) {
    release_flight(&self->channel, flight);
    job->steps->ended(self, job, refusal);
    return false;
  }
  job->wire.core = core->index;
  job->started_at = ++self->placement.clock;
  if (!core->in_flight++) core->deadline = 0;
  if (job->is_checked) choose_checker(self, job);
  count_use(self, core, job);
  self->sending_fault = send_job(&self->channel, flight);
  if (job->call->is_timed && !job->call->began_at && !self->sending_fault) {
    self->sending_fault = read_clock(&self->port, &job->call->began_at);
  }
  return true;
}

/* A reload that fails costs the job that it was for. */
static void end_reload(accelerator* self, job* done, falcon_fpga_status status) {
  key* const key = done->key;
  core* const core = &self->first_core[KIND_SIGNER][done->wire.core];
  const span expected = key->public_key;
  key->was_copied |= !status || status == FALCON_FPGA_ERROR_INTEGRITY;
  /* These bytes have loaded before, so the fault is not the caller's. */
  if (status == FALCON_FPGA_ERROR_KEY) {
    status = fail(FALCON_FPGA_ERROR_INTEGRITY,
                  "signing core %u refused a key that had loaded before; load the bitstream again",
                  core->index);
  }
  if (!status && memcmp(((reload*)done)->public_key, expected.data, expected.bytes) != 0) {
    status = fail(FALCON_FPGA_ERROR_INTEGRITY, "a reloaded key gave another public key");
    key_slot* const slot = slot_of(&self->placement, core, key);
    if (slot) vacate(&self->placement, core, slot, false);
  }
  job* const pinned = core->pinned.first;
  job* const victim = done->is_pinned ? pinned : peek_job(&key->waiting);
  if (status && victim && victim->key == key && signs_with_key(victim)) {
    if (victim == pinned) {
      take_first_job(&core->pinned);
    } else {
      stop_waiting(&self->placement, victim);
    }
    victim->steps->ended(self, victim, status);
  }
  retire_job(self, done);
}

/* Loads the key for `needy`, which is either the key's first LOAD_KEY or a job that signs. */
static bool start_load(accelerator* self, move move, job* needy) {
  static const job_steps reloading = {.ended = end_reload};
  const bool is_first = needy->wire.opcode == FALCON_OP_LOAD_KEY && !move.key->copies;
  job* load = needy;
  if (!is_first) {
    reload* const again = &self->reloads[move.core->index];
    load = &again->job;
    *load = (job){.wire = load_key_job(move.key, again->public_key),
                  .steps = &reloading,
                  .key = move.key,
                  .is_pinned = needy->is_pinned,
                  .is_uncounted = true};
    load->wire.core = move.core->index;
  }
  flight* const flight = reserve(self, load);
  if (!flight) return false;
  if (is_first) {
    stop_waiting(&self->placement, load);
  } else {
    adopt_job(needy->call, load);
  }
  name_slot(&load->wire, move.core, move.slot);
  if (!launch(self, move.core, load, flight)) return true;
  occupy(&self->placement, move);
  move.slot->is_spare = !is_first && !signs_with_key(needy);
  move.core->load = load;
  return true;
}

/* Idle signers load a new key side by side, so that its first batch finds it on all of them. */
static bool start_move(accelerator* self, move next) {
  job* const needy = next.core ? peek_job(&next.key->waiting) : NULL;
  if (!needy || !start_load(self, next, needy)) return false;
  for (unsigned i = 0; next.core->load == needy && i < self->placement.signer_count; i++) {
    key_slot* const slot = spare_slot(&self->placement, &self->placement.signers[i]);
    if (slot) start_load(self, (move){&self->placement.signers[i], slot, next.key}, needy);
  }
  return true;
}

static void use_slot(accelerator* self, const core* core, key_slot* slot, job* job) {
  name_slot(&job->wire, core, slot);
  slot->used_at = self->placement.clock;
  slot->is_unused = slot->is_spare = false;
}

/* Fits a ZEROIZE to where its key has been. False if the key has left no trace on this core. */
static bool aim_wipe(placement* placement, core* core, job* wipe) {
  const key* const key = wipe->key;
  if (key && key->loaded_at[core->index] <= core->wiped_at) return false;
  key_slot* const slot = key ? slot_of(placement, core, key) : NULL;
  /* A load wipes its slot first, so slots that the key was in before need nothing more. */
  if (slot && placement->slot_count > 1 && core->strayed_at <= core->wiped_at) {
    wipe->wire.key_handle = key->handle;
    name_slot(&wipe->wire, core, slot);
    vacate(placement, core, slot, true);
  } else {
    wipe->wire.key_handle = wipe->wire.flags = 0;
    vacate_all(placement, core);
  }
  return true;
}

/* Each of these returns whether it got anywhere. */
static bool start_pinned(accelerator* self, core* core) {
  placement* const placement = &self->placement;
  job* const head = core->pinned.first;
  if (signs_with_key(head)) {
    if (core->load) return false;
    key_slot* const slot = slot_of(placement, core, head->key);
    if (!slot)
      return start_load(self, (move){core, cheapest_slot(placement, core), head->key}, head);
    use_slot(self, core, slot, head);
    if (head->key->is_known) slot->used_at = 0; /* so that it is the first to make room */
  }
  flight* const flight = reserve(self, head);
  if (!flight) return false;
  take_first_job(&core->pinned);
  const uint8_t opcode = head->wire.opcode;
  if (head->wire.raw.data) {
    if (opcode == FALCON_OP_LOAD_KEY || opcode == FALCON_OP_ZEROIZE) vacate_all(placement, core);
  } else if (opcode == FALCON_OP_ZEROIZE && !aim_wipe(placement, core, head)) {
    release_flight(&self->channel, flight);
    head->steps->ended(self, head, FALCON_FPGA_OK);
    return true;
  }
  launch(self, core, head, flight);
  return true;
}

static bool start_from(accelerator* self, core* core, job_queue* queue) {
  job* const head = peek_job(queue);
  flight* const flight = head ? reserve(self, head) : NULL;
  if (!flight) return false;
  pop_job(queue, head);
  launch(self, core, head, flight);
  return true;
}

/* A key with work to spare keeps its turn for a few jobs, which saves most of the choosing. */
static bool start_signatures(accelerator* self, core* core) {
  placement* const placement = &self->placement;
  key_slot* const slot = ready_slot(placement, core);
  if (!slot) return false;
  const key* const key = slot->key;
  unsigned started = 0;
  do {
    job* const head = peek_job(&key->waiting);
    flight* const flight = head ? reserve(self, head) : NULL;
    if (!flight) break;
    stop_waiting(placement, head);
    use_slot(self, core, slot, head);
    started++;
    if (!launch(self, core, head, flight)) break;
  } while (started < JOBS_IN_A_ROW && key->backlog > placement->signer_count * JOBS_IN_A_ROW &&
           core->in_flight < core->depth && !core->pinned.first);
  return started;
}

/* The early pieces of long messages need no key. They take turns with signatures. */
static bool feed_signer(accelerator* self, core* core) {
  job_queue* const pieces = &self->waiting[KIND_SIGNER];
  const placement* const placement = &self->placement;
  /* A few jobs that wait for their key must not find a full queue behind its load. */
  if (core->load && core->load->key->backlog <= placement->contexts) return false;
  const bool piece_went_last = core->piece_went_last;
  core->piece_went_last = !piece_went_last && start_from(self, core, pieces);
  if (core->piece_went_last || start_signatures(self, core)) return true;
  if (piece_went_last && start_from(self, core, pieces)) return true;
  return placement->signer_count > 1 && start_move(self, next_copy(placement, core));
}

/* The core with the least work is served first, one job at a time. */
static void feed_cores(accelerator* self, core_kind kind) {
  core* const cores = self->first_core[kind];
  for (unsigned open = (1U << self->counts[kind]) - 1; open;) {
    core* next = &cores[__builtin_ctz(open)];
    for (unsigned rest = open & (open - 1); rest; rest &= rest - 1) {
      core* const other = &cores[__builtin_ctz(rest)];
      if (other->in_flight < next->in_flight) next = other;
    }
    const bool was_fed = next->in_flight >= next->depth ? false
                         : next->pinned.first           ? start_pinned(self, next)
                         : next->is_retired             ? false
                         : kind == KIND_SIGNER          ? feed_signer(self, next)
                                               : start_from(self, next, &self->waiting[kind]);
    if (!was_fed) open &= ~(1U << next->index);
  }
}

static bool has_work(const accelerator* self, core_kind kind) {
  bool found =
      peek_job(&self->waiting[kind]) || (kind == KIND_SIGNER && self->placement.waiting_jobs);
  for (unsigned i = 0; !found && i < self->counts[kind]; i++)
    found = self->first_core[kind][i].pinned.first;
  return found;
}

/* Only queues that are deep enough to keep the cores busy meanwhile let completions gather. A
 * signer needs most of its jobs to fill its contexts. */
static unsigned company_for(const accelerator* self) {
  const unsigned all = self->channel.in_flight;
  unsigned verifying = 0, lone_loads = 0;
  for (const core* each = self->cores; each < self->cores + self->core_count; each++) {
    lone_loads += each->load && each->in_flight == 1;
    if (each->kind == KIND_VERIFIER) verifying += each->in_flight;
  }
  if (lone_loads) return lone_loads; /* their cores get no jobs until these are collected */
  const unsigned spare = (all + verifying / 2) / 16 * 4;
  return all < 6 ? 1 : spare < 4 ? 4 : spare > MOST_COMPANY ? MOST_COMPANY : spare;
}

falcon_fpga_status start_jobs(accelerator* self, bool is_contended) {
  self->sending_fault = FALCON_FPGA_OK;
  const uint64_t started = self->placement.clock;
  for (core_kind kind = 0; kind < KIND_COUNT; kind++) {
    if (all_are_retired(self, kind) && has_work(self, kind)) sweep_jobs(self);
  }
  for (job* each; (each = take_first_job(&self->direct));) {
    each->steps->ended(self, each, each->steps->direct(self, each));
  }
  if (self->placement.waiting_jobs) {
    while (start_move(self, next_arrival(&self->placement))) continue;
  }
  for (core_kind kind = 0; kind < KIND_COUNT; kind++) {
    if (has_work(self, kind)) feed_cores(self, kind);
  }
  TRY(self->sending_fault);
  /* A lone batch whose last jobs are out has no use for their completions but all together. */
  const bool drains = !is_contended && self->placement.clock == started &&
                      self->channel.coalescing > 1 && !self->placement.waiting_jobs;
  return ring_doorbell(&self->channel, drains ? MOST_COMPANY : company_for(self));
}
