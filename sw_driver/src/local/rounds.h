/* One round of the pump: start jobs, wait, collect, and recover from faults. */
#ifndef FALCON_DRIVER_LOCAL_ROUNDS_H_
#define FALCON_DRIVER_LOCAL_ROUNDS_H_

#include "local/accelerator.h"

/* `own` is the call of the calling thread, or NULL. `is_contended` shortens the wait, so that new
 * calls soon find an idle core. */
void work_one_round(accelerator* accelerator, call* own, bool is_contended);

/* Aborts all jobs. Those that are still wanted wait again, and the next round restarts the device.
 */
void abort_jobs(accelerator* accelerator);

#endif /* FALCON_DRIVER_LOCAL_ROUNDS_H_ */
