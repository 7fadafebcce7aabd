/* How threads hand in orders, and take turns at working on them. */
#ifndef FALCON_DRIVER_LOCAL_PUMP_H_
#define FALCON_DRIVER_LOCAL_PUMP_H_

#include "local/accelerator.h"

void init_pump(accelerator* accelerator);

/* Returns when the order is done, or at once with an error if it was not accepted. */
falcon_fpga_status run_order(accelerator* accelerator, order* order);

/* Unless it fails, the order is delivered later, by a thread that runs an order or drives. */
falcon_fpga_status post_order(accelerator* accelerator, order* order);
void drive(accelerator* accelerator);

/* FALCON_FPGA_ERROR_BUSY inside a transport's callback, where no order can be run. */
falcon_fpga_status check_outside_transport(accelerator* accelerator);

/* Refuses new orders, but for essential ones. */
void close_to_orders(accelerator* accelerator);

/* After that: ends the batches, and waits for the other orders. */
void finish_orders(accelerator* accelerator);

/* For the end of the process: other threads' calls never return. False if the pump did not stop
 * within a moment, as when this very thread was the pump. */
bool stop_pump_for_good(accelerator* accelerator);

/* Runs tasks that the caller has made, as one order; the first failure is returned. Their cycles
 * are added to `cycles`, which may be NULL. A task without steps has one job. */
falcon_fpga_status run_tasks(accelerator* accelerator, task* const* tasks, size_t count,
                             uint64_t* cycles);

static inline falcon_fpga_status run_task(accelerator* accelerator, task* one, uint64_t* cycles) {
  return run_tasks(accelerator, &one, 1, cycles);
}

/* The `ended` step of such a task, after its last job. */
void end_task(accelerator* accelerator, task* task, falcon_fpga_status status);

#endif /* FALCON_DRIVER_LOCAL_PUMP_H_ */
