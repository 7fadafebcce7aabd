/* How threads hand in calls, and take turns at working on them. */
#ifndef FALCON_DRIVER_LOCAL_PUMP_H_
#define FALCON_DRIVER_LOCAL_PUMP_H_

#include "local/accelerator.h"

void init_pump(accelerator* accelerator);

/* Returns when the call is done, or at once with an error if it was not accepted. */
falcon_fpga_status run_call(accelerator* accelerator, call* call);

/* Unless it fails, the call is delivered later, by a thread that runs a call or drives. */
falcon_fpga_status post_call(accelerator* accelerator, call* call);
void drive(void* backend);

/* FALCON_FPGA_ERROR_BUSY inside a transport's callback, where no call can be run. Either way, with
 * `closes`, new calls are refused from now on, but for essential ones. */
falcon_fpga_status check_outside_transport(accelerator* accelerator, bool closes);

/* After that: ends the batches, and waits for the other calls. */
void finish_calls(accelerator* accelerator);

/* For the end of the process: other threads' calls never return. False if the pump did not stop
 * within a moment, as when this very thread was the pump. */
bool stop_pump_for_good(accelerator* accelerator);

/* Runs a call, and returns its outcome. */
falcon_fpga_status run_to_end(accelerator* accelerator, call* call);

/* The same for a call of one job, which needs no steps. Its cycles become the thread's last. */
falcon_fpga_status run_job(accelerator* accelerator, job* job);

/* The `ended` step of such a job. */
void end_job(accelerator* accelerator, job* job, falcon_fpga_status status);

/* `own` is the call of the calling thread, or NULL. `is_contended` shortens the wait, so that new
 * calls soon find an idle core. */
void work_one_round(accelerator* accelerator, call* own, bool is_contended);

/* Aborts all jobs. Those still wanted wait again, and the next round restarts the device. */
void abort_jobs(accelerator* accelerator);

#endif /* FALCON_DRIVER_LOCAL_PUMP_H_ */
