/* The life of a task: waiting, coming back from a core, ending. Only the pump calls this. */
#ifndef FALCON_DRIVER_LOCAL_SCHEDULER_H_
#define FALCON_DRIVER_LOCAL_SCHEDULER_H_

#include "batch.h"
#include "local/accelerator.h"

/* A task is live from adopt_task until retire_task. Its key must be set before. */
void adopt_task(order* order, task* task);
void retire_task(accelerator* accelerator, task* task);

/* Keeps an order from being done, as a live task does. */
static inline void hold_order(order* order) { order->live_tasks++; }
void release_order(accelerator* accelerator, order* order);

/* Makes a live task wait for a core for its job. */
void queue_task(accelerator* accelerator, task* task);

/* Why the order's work with this key, which may be NULL, should not go on. */
static inline falcon_fpga_status objection_to(const accelerator* self, const order* order,
                                              const key* key) {
  if (self->fault.status) return recall(&self->fault);
  if (order->interruptions || order->was_given_up || (order->batch && is_cancelled(order->batch))) {
    return fail_as_cancelled();
  }
  if (order->is_patient) return FALCON_FPGA_OK;
  if (self->is_closing) return fail_as_closed("accelerator");
  return key && key->is_closed ? fail_as_closed("signer") : FALCON_FPGA_OK;
}

falcon_fpga_status objection_to_task(const accelerator* accelerator, const task* task);

/* A failure is one of the whole device. */
falcon_fpga_status complete_job(accelerator* accelerator, flight* flight, falcon_completion done);

/* Ends the waiting tasks to which there is an objection. */
void sweep_tasks(accelerator* accelerator);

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

#endif /* FALCON_DRIVER_LOCAL_SCHEDULER_H_ */
