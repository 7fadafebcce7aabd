/* What every service does to a falcon_fpga_batch. One thread at a time may settle its requests. */
#ifndef FALCON_DRIVER_BATCH_H_
#define FALCON_DRIVER_BATCH_H_

#include <stdbool.h>

#include "errors.h"

/* A request's status until it is settled. No caller sees it. */
#define REQUEST_PENDING ((falcon_fpga_status)31)

enum { PROGRESS_MICROSECONDS = 50000 };

static inline falcon_fpga_status* status_of_request(falcon_fpga_batch* batch, size_t index) {
  return batch->sign_requests ? &batch->sign_requests[index].status
                              : &batch->verify_requests[index].status;
}

/* Gives a request its status. A failure's cause is this thread's last error. The service itself
 * keeps `done` and `cycles` up to date. */
void settle_request(falcon_fpga_batch* batch, size_t index, falcon_fpga_status status);

/* The same for all that are still pending. */
void settle_pending_requests(falcon_fpga_batch* batch, falcon_fpga_status status);

/* Calls `progress`, if there is one, and cancels the batch if it says so. Hold no lock. */
void report_progress(falcon_fpga_batch* batch);

static inline bool is_cancelled(const falcon_fpga_batch* batch) {
  return __atomic_load_n(&batch->cancelled, __ATOMIC_RELAXED);
}

/* Runs the check of falcon_fpga_on_wait, if there is one. Hold no lock. */
bool caller_gave_up(void);

falcon_fpga_status fail_as_cancelled(void);

#endif /* FALCON_DRIVER_BATCH_H_ */
