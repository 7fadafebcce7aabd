/* Gives waiting jobs to the cores. Only the pump calls this. */
#ifndef FALCON_DRIVER_LOCAL_DISPATCH_H_
#define FALCON_DRIVER_LOCAL_DISPATCH_H_

#include "local/accelerator.h"

/* Sends jobs until the cores are full. A failure is one of the whole device. */
falcon_fpga_status start_jobs(accelerator* accelerator);

/* For a job's `starting` step: a nonce and a seed, which stay until the next are taken. */
falcon_fpga_status take_random(accelerator* accelerator, size_t jobs_to_come,
                               const uint8_t** random);

void wipe_random_pool(accelerator* accelerator, bool also_unused);

falcon_job load_key_job(const key* key, void* public_key);

#endif /* FALCON_DRIVER_LOCAL_DISPATCH_H_ */
