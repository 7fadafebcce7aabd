/* Clearing the cores of a key, or of everything. */
#ifndef FALCON_DRIVER_LOCAL_WIPING_H_
#define FALCON_DRIVER_LOCAL_WIPING_H_

#include "local/accelerator.h"

/* Ends the batches' work with the key, waits for other calls that use it, and wipes it. Once
 * this has returned anything but FALCON_FPGA_ERROR_BUSY, the pump has forgotten the key. */
falcon_fpga_status close_key(accelerator* accelerator, key* key);

falcon_fpga_status wipe_all_cores(accelerator* accelerator);

/* Ends all work, wipes the cores and lets go. */
falcon_fpga_status shut_down_accelerator(accelerator* accelerator);

/* Wipes a board without waiting for any call, since one may never return. */
void wipe_at_exit(accelerator* accelerator);

/* Closes the transport and releases the locks. */
void let_go(accelerator* accelerator);

#endif /* FALCON_DRIVER_LOCAL_WIPING_H_ */
