#include "batch.h"

#include <string.h>

/* An error outranks a verdict, and among equals the earliest request is reported. */
static bool outranks(falcon_fpga_status status, size_t index, const falcon_fpga_batch* batch) {
  if (!batch->status) return true;
  const bool is_error = status != FALCON_FPGA_INVALID_SIGNATURE;
  const bool has_error = batch->status != FALCON_FPGA_INVALID_SIGNATURE;
  return is_error == has_error ? index < batch->failed_request : is_error;
}

void settle_request(falcon_fpga_batch* batch, size_t index, falcon_fpga_status status) {
  *status_of_request(batch, index) = status;
  if (!status || !outranks(status, index, batch)) return;
  batch->status = status;
  batch->failed_request = index;
  memcpy(batch->error, falcon_fpga_last_error(), sizeof batch->error);
}

void settle_pending_requests(falcon_fpga_batch* batch, falcon_fpga_status status) {
  for (size_t i = 0; i < batch->count; i++) {
    if (*status_of_request(batch, i) == REQUEST_PENDING) settle_request(batch, i, status);
  }
}

void falcon_fpga_cancel(falcon_fpga_batch* batch) {
  if (batch) __atomic_store_n(&batch->cancelled, 1, __ATOMIC_RELAXED);
}

void report_progress(falcon_fpga_batch* batch) {
  if (batch->progress && batch->progress(batch)) falcon_fpga_cancel(batch);
}

static int (*_Atomic wait_check)(void);

void falcon_fpga_on_wait(int (*check)(void)) { wait_check = check; }

bool caller_gave_up(void) {
  int (*const check)(void) = wait_check;
  return check && check();
}

falcon_fpga_status fail_as_cancelled(void) {
  return falcon_fpga_fail(FALCON_FPGA_ERROR_CANCELLED, "the call was cancelled");
}
