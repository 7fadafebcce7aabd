/* The life of a job: waiting, being sent, coming back from a core, ending. Only the pump calls
 * this. */
#ifndef FALCON_DRIVER_LOCAL_SCHEDULER_H_
#define FALCON_DRIVER_LOCAL_SCHEDULER_H_

#include "batch.h"
#include "local/accelerator.h"

/* Keeps a call from being done, as a live job does. */
static inline void hold_call(call* call) { call->live_jobs++; }
void release_call(accelerator* accelerator, call* call);

static inline bool uses_key(const job* job) { return job->key && !job->is_essential; }

/* A job is live from adopt_job until retire_job. Its key must be set before. */
static inline void adopt_job(call* call, job* job) {
  job->call = call;
  hold_call(call);
  if (uses_key(job)) job->key->users++;
}

void retire_job(accelerator* accelerator, job* job);

/* Makes a live job wait for a core. */
void queue_job(accelerator* accelerator, job* job);

/* Why the call's work with this key, which may be NULL, should not go on. */
static inline falcon_fpga_status objection_to(const accelerator* self, const call* call,
                                              const key* key) {
  if (self->fault.status) return recall(&self->fault);
  if (call->interruptions || call->was_given_up || (call->batch && is_cancelled(call->batch))) {
    return fail_as_cancelled();
  }
  if (call->is_patient) return FALCON_FPGA_OK;
  if (self->is_closing) return fail_as_closed("accelerator");
  return key && key->is_closed ? fail_as_closed("signer") : FALCON_FPGA_OK;
}

falcon_fpga_status objection_to_job(const accelerator* accelerator, const job* job);

/* Collects the jobs whose completions are ready. A failure is one of the whole device. */
falcon_fpga_status complete_jobs(accelerator* accelerator);

/* Ends the waiting jobs to which there is an objection. */
void sweep_jobs(accelerator* accelerator);

bool has_unwanted_job_in_flight(const accelerator* accelerator);

/* After an abort: the cores have no jobs and no keys, and the lost jobs wait again. */
void take_back_jobs(accelerator* accelerator);

static inline bool all_are_retired(const accelerator* self, core_kind kind) {
  return self->retired[kind] && self->retired[kind] == self->counts[kind];
}

static inline const char* name_of_kind(core_kind kind) {
  return (const char* [KIND_COUNT]){"loopback", "signing core", "key generation core",
                                    "verification core"}[kind];
}

/* Takes a core out of use, or puts it back. */
void set_retired(accelerator* accelerator, core* core, bool is_retired);

/* Sends jobs until the cores are full. A failure is one of the whole device. */
falcon_fpga_status start_jobs(accelerator* accelerator, bool is_contended);

/* For a job's `starting` step: a nonce and a seed, which stay until the next are taken. */
falcon_fpga_status take_random(accelerator* accelerator, size_t jobs_to_come,
                               const uint8_t** random);

void wipe_random_pool(accelerator* accelerator, bool also_unused);

falcon_job load_key_job(const key* key, void* public_key);

#endif /* FALCON_DRIVER_LOCAL_SCHEDULER_H_ */
