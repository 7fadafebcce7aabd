#include "local/scheduler.h"

/* A core loses its keys unasked only through a fault, so a task does not meet that often. */
enum { MAX_TIMES_KEY_WAS_MISSING = 3 };

static bool uses_key(const task* task) { return task->key && !task->is_essential; }

void adopt_task(order* order, task* task) {
  task->order = order;
  hold_order(order);
  if (uses_key(task)) task->key->users++;
}

void release_order(accelerator* self, order* order) {
  if (--order->live_tasks == 0) STAILQ_INSERT_TAIL(&self->finished, order, links);
}

void retire_task(accelerator* self, task* done) {
  if (uses_key(done) && --done->key->users == 0) {
    for (task* closer; (closer = take_first_task(&done->key->closers));) queue_task(self, closer);
  }
  release_order(self, done->order);
}

falcon_fpga_status objection_to_task(const accelerator* self, const task* task) {
  if (task->is_essential) return recall(&self->fault);
  const core_kind kind = kind_of(&task->job);
  if (all_are_retired(self, kind) && !task->is_pinned) {
    return fail(FALCON_FPGA_ERROR_INTEGRITY,
                "every %s gave a wrong known answer, and is out of use until it passes a self-test",
                name_of_kind(kind));
  }
  return objection_to(self, task->order, task->key);
}

void queue_task(accelerator* self, task* task) {
  const core_kind kind = kind_of(&task->job);
  if (task->steps->direct) {
    append_task(&self->direct, task);
  } else if (task->is_pinned) {
    append_task(&self->first_core[kind][task->job.core].pinned, task);
  } else if (signs_with_key(task) || task->job.opcode == FALCON_OP_LOAD_KEY) {
    wait_for_key(&self->placement, task);
  } else {
    push_task(&self->waiting[kind], task);
  }
}

static void move_tasks(task_list* from, task_list* to) {
  for (task* each; (each = take_first_task(from));) append_task(to, each);
}

static void take_all_waiting_tasks(accelerator* self, task_list* list) {
  move_tasks(&self->direct, list);
  for (unsigned i = 0; i < self->core_count; i++) move_tasks(&self->cores[i].pinned, list);
  for (core_kind kind = 0; kind < KIND_COUNT; kind++) {
    move_tasks(&self->waiting[kind].lists[true], list);
    move_tasks(&self->waiting[kind].lists[false], list);
  }
  take_waiting_tasks(&self->placement, list);
}

/* A task that ends may queue others, which must be looked at too. */
void sweep_tasks(accelerator* self) {
  for (bool has_ended_any = true; has_ended_any;) {
    has_ended_any = false;
    task_list list = {0};
    take_all_waiting_tasks(self, &list);
    for (task* each; (each = take_first_task(&list));) {
      const falcon_fpga_status objection = objection_to_task(self, each);
      if (objection) {
        has_ended_any = true;
        each->steps->ended(self, each, objection);
      } else {
        queue_task(self, each);
      }
    }
  }
}

bool has_unwanted_job_in_flight(const accelerator* self) {
  for (unsigned i = 0; i < self->channel.capacity; i++) {
    const task* const flying = self->channel.flights[i].owner;
    if (flying && objection_to_task(self, flying)) return true;
  }
  return false;
}

static void send_again(accelerator* self, task* task) {
  if (task->steps->rewind) task->steps->rewind(task);
  if (task == &self->reloads[task->job.core % MAX_CORES_OF_A_KIND].task) {
    retire_task(self, task); /* whatever needed the key asks for it again */
  } else {
    queue_task(self, task);
  }
}

void take_back_jobs(accelerator* self) {
  task_list lost = {0};
  for (unsigned i = 0; i < self->channel.capacity; i++) {
    if (self->channel.flights[i].owner) append_task(&lost, self->channel.flights[i].owner);
  }
  forget_flights(&self->channel);
  for (core* each = self->cores; each < self->cores + self->core_count; each++) {
    each->in_flight = 0;
    each->load = NULL;
    each->loading = NULL;
    vacate_all(&self->placement, each);
  }
  for (task* each; (each = take_first_task(&lost));) {
    send_again(self, each);
  }
}

void set_retired(accelerator* self, core* core, bool is_retired) {
  if (core->is_retired == is_retired) return;
  core->is_retired = is_retired;
  self->retired[core->kind] += is_retired ? 1 : -1;
  if (is_retired) vacate_all(&self->placement, core);
}

/* Forgets the key, unless it has been loaded again since the task's job started. */
static void distrust_copy(accelerator* self, core* core, const task* task) {
  key_slot* const slot = task->key ? slot_of(&self->placement, core, task->key) : NULL;
  if (slot && task->key->loaded_at[core->index] <= task->started_at) {
    vacate(&self->placement, core, slot);
  }
}

/* Brings the record of a signing core up to date. True if the job must be sent again. */
static bool note_signers_answer(accelerator* self, core* core, task* task, falcon_outcome fate) {
  if (core->load == task) {
    core->load = NULL;
    core->loading = NULL;
  }
  if (task->job.opcode == FALCON_OP_ZEROIZE && !task->job.key_handle && !task->job.raw.data) {
    core->wiped_at = task->started_at;
  }
  if (fate == FALCON_STATUS_KEY_NOT_LOADED || fate == FALCON_STATUS_KEY_INTEGRITY ||
      (fate && task->job.opcode == FALCON_OP_LOAD_KEY)) {
    distrust_copy(self, core, task);
  }
  return signs_with_key(task) && fate == FALCON_STATUS_KEY_NOT_LOADED &&
         task->times_key_was_missing++ < MAX_TIMES_KEY_WAS_MISSING;
}

static bool is_verdict(uint8_t status) {
  return status >= FALCON_STATUS_SIGNATURE_HEADER && status <= FALCON_STATUS_SIGNATURE_MISMATCH;
}

falcon_fpga_status complete_job(accelerator* self, flight* flight, falcon_completion done) {
  task* const task = flight->owner;
  /* A wipe that failed may have wiped nothing. The abort after a fault wipes without memory. */
  /* GUARD: abort_failed_zeroize */
  if (task->is_essential && done.status && !is_verdict(done.status)) {
    return explain(&self->port, done.status);
  }
  falcon_outcome fate = done.status;
  TRY(collect_job(&self->channel, flight, &task->job, &fate));
  const core_kind kind = kind_of(&task->job);
  core* const core = &self->first_core[kind][task->job.core];
  core->in_flight--;
  core->deadline = 0;
  const bool lacked_key = kind == KIND_SIGNER && note_signers_answer(self, core, task, fate);
  /* GUARD: withhold_from_retired_core */
  if (lacked_key || (core->is_retired && !task->is_pinned)) {
    send_again(self, task);
    return FALCON_FPGA_OK;
  }
  if (!task->is_uncounted) task->order->cycles += done.cycles;
  task->steps->ended(self, task, in_words(&self->port, fate));
  return FALCON_FPGA_OK;
}
