#include "local/scheduler.h"

/* A core loses its keys unasked only through a fault, so a job does not meet that often. */
enum { MAX_TIMES_KEY_WAS_MISSING = 3 };

void release_call(accelerator* self, call* call) {
  if (--call->live_jobs == 0) STAILQ_INSERT_TAIL(&self->finished, call, links);
}

void retire_job(accelerator* self, job* done) {
  if (uses_key(done) && --done->key->users == 0) {
    for (job* closer; (closer = take_first_job(&done->key->closers));) queue_job(self, closer);
  }
  release_call(self, done->call);
}

falcon_fpga_status objection_to_job(const accelerator* self, const job* job) {
  if (job->is_essential) return recall(&self->fault);
  if (!self->has_retired_any) return objection_to(self, job->call, job->key);
  const bool lacks_checker = job->is_checked && all_are_retired(self, KIND_VERIFIER);
  const core_kind kind = lacks_checker ? KIND_VERIFIER : kind_of(&job->wire);
  if (all_are_retired(self, kind) && !job->is_pinned) {
    return fail(FALCON_FPGA_ERROR_INTEGRITY,
                "every %s gave a wrong known answer, and is out of use until it passes a self-test",
                name_of_kind(kind));
  }
  return objection_to(self, job->call, job->key);
}

void queue_job(accelerator* self, job* job) {
  const core_kind kind = kind_of(&job->wire);
  if (job->steps->direct) {
    append_job(&self->direct, job);
  } else if (job->is_pinned) {
    append_job(&self->first_core[kind][job->wire.core].pinned, job);
  } else if (signs_with_key(job) || job->wire.opcode == FALCON_OP_LOAD_KEY) {
    wait_for_key(&self->placement, job);
  } else {
    push_job(&self->waiting[kind], job);
  }
}

static void move_jobs(job_list* from, job_list* to) {
  for (job* each; (each = take_first_job(from));) append_job(to, each);
}

static void take_all_waiting_jobs(accelerator* self, job_list* list) {
  move_jobs(&self->direct, list);
  for (unsigned i = 0; i < self->core_count; i++) move_jobs(&self->cores[i].pinned, list);
  for (core_kind kind = 0; kind < KIND_COUNT; kind++) {
    move_jobs(&self->waiting[kind].lists[true], list);
    move_jobs(&self->waiting[kind].lists[false], list);
  }
  take_waiting_jobs(&self->placement, list);
}

/* A job that ends may queue others, which must be looked at too. */
void sweep_jobs(accelerator* self) {
  for (bool has_ended_any = true; has_ended_any;) {
    has_ended_any = false;
    job_list list = {0};
    take_all_waiting_jobs(self, &list);
    for (job* each; (each = take_first_job(&list));) {
      const falcon_fpga_status objection = objection_to_job(self, each);
      if (objection) {
        has_ended_any = true;
        each->steps->ended(self, each, objection);
      } else {
        queue_job(self, each);
      }
    }
  }
}

bool has_unwanted_job_in_flight(const accelerator* self) {
  for (unsigned i = 0; i < self->channel.capacity; i++) {
    const job* const flying = self->channel.flights[i].job;
    if (flying && objection_to_job(self, flying)) return true;
  }
  return false;
}

static void send_again(accelerator* self, job* job) {
  if (job->steps->rewind) job->steps->rewind(self, job);
  if (job == &self->reloads[job->wire.core % MAX_CORES_OF_A_KIND].job) {
    retire_job(self, job); /* whatever needed the key asks for it again */
  } else {
    queue_job(self, job);
  }
}

void take_back_jobs(accelerator* self) {
  job_list lost = {0};
  for (flight* each = self->channel.flights; self->channel.in_flight; each++) {
    if (!each->job) continue;
    append_job(&lost, each->job);
    release_flight(&self->channel, each);
  }
  for (core* each = self->cores; each < self->cores + self->core_count; each++) {
    each->in_flight = 0;
    each->load = NULL;
    vacate_all(&self->placement, each);
  }
  for (job* each; (each = take_first_job(&lost));) send_again(self, each);
}

void set_retired(accelerator* self, core* core, bool is_retired) {
  if (core->is_retired == is_retired) return;
  core->is_retired = is_retired;
  self->has_retired_any = true;
  self->retired[core->kind] += is_retired ? 1 : -1;
  if (is_retired) vacate_all(&self->placement, core);
}

/* Forgets the key, unless it has been loaded again since the job started. */
static void distrust_copy(accelerator* self, core* core, const job* job) {
  key_slot* const slot = job->key ? slot_of(&self->placement, core, job->key) : NULL;
  if (!slot || job->key->loaded_at[core->index] > job->started_at) return;
  vacate(&self->placement, core, slot, false);
}

/* Brings the record of a signing core up to date. True if the job must be sent again. */
static bool note_signers_answer(accelerator* self, core* core, job* job, uint8_t fate,
                                bool has_failed) {
  if (core->load == job) core->load = NULL;
  if (job->wire.opcode == FALCON_OP_ZEROIZE && !job->wire.key_handle && !job->wire.raw.data) {
    core->wiped_at = job->started_at;
  }
  if (fate == FALCON_STATUS_KEY_NOT_LOADED || fate == FALCON_STATUS_KEY_INTEGRITY ||
      (has_failed && job->wire.opcode == FALCON_OP_LOAD_KEY)) {
    distrust_copy(self, core, job);
  }
  return signs_with_key(job) && fate == FALCON_STATUS_KEY_NOT_LOADED &&
         job->times_key_was_missing++ < MAX_TIMES_KEY_WAS_MISSING;
}

static falcon_fpga_status complete_job(accelerator* self, flight* flight, uint64_t done) {
  job* const job = flight->job;
  uint8_t fate = FALCON_GET(&done, FALCON_COMPLETION_STATUS);
  /* A wipe that failed may have wiped nothing. The abort after a fault wipes without memory. */
  /* GUARD: abort_failed_zeroize */
  if (fate && job->is_essential) return explain(&self->port, fate);
  /* GUARD: check_must_have_run */
  if (job->is_checked && !fate && !FALCON_GET(&done, FALCON_COMPLETION_CHECKED)) {
    fate = FALCON_STATUS_CHECK_FAILED;
  }
  core* const core = &self->first_core[kind_of(&job->wire)][job->wire.core];
  const bool lacks_trust =
      core->is_retired ||
      (job->is_checked && self->first_core[KIND_VERIFIER][job->checker].is_retired);
  /* GUARD: withhold_from_retired_core */
  const bool is_void = lacks_trust && !job->is_pinned;
  falcon_fpga_status status = is_void ? FALCON_FPGA_ERROR_INTEGRITY : in_words(&self->port, fate);
  TRY(collect_job(&self->channel, flight, &status));
  core->in_flight--;
  core->deadline = 0;
  const bool is_routine = !status && job->wire.flags & FALCON_FLAG_LAST_PIECE;
  const bool lacked_key = !is_routine && core->kind == KIND_SIGNER &&
                          note_signers_answer(self, core, job, fate, status);
  if (lacked_key || is_void) {
    send_again(self, job);
    return FALCON_FPGA_OK;
  }
  const uint64_t cycles = FALCON_GET(&done, FALCON_COMPLETION_CYCLES);
  if (cycles > job->call->cycles && !job->is_uncounted) job->call->cycles = cycles;
  job->steps->ended(self, job, status);
  return FALCON_FPGA_OK;
}

falcon_fpga_status complete_jobs(accelerator* self) {
  while (self->channel.ready) {
    uint64_t done;
    flight* const flight = take_completion(&self->channel, &done);
    /* Its tag could not be read, so no single job can be blamed. */
    if (FALCON_GET(&done, FALCON_COMPLETION_STATUS) == FALCON_STATUS_BAD_DESCRIPTOR) {
      return explain(&self->port, FALCON_STATUS_BAD_DESCRIPTOR);
    }
    if (!flight) {
      return fail(FALCON_FPGA_ERROR_BUSY,
                  "an unknown job completed: another program is submitting jobs");
    }
    TRY(complete_job(self, flight, done));
  }
  return FALCON_FPGA_OK;
}
