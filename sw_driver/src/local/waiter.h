/* How a transport with no `wait` of its own sleeps: until its UIO device's interrupt, or else on a
 * timer. Either takes two system calls. */
#ifndef FALCON_DRIVER_LOCAL_WAITER_H_
#define FALCON_DRIVER_LOCAL_WAITER_H_

#include <stdbool.h>

#include "errors.h"

typedef struct {
  int interrupt, events, timer; /* the UIO device and an epoll of it, or a timerfd; else -1 */
} waiter;

/* It must be closed even if this fails. */
falcon_fpga_status open_waiter(waiter* waiter, const falcon_fpga_transport* transport);
void close_waiter(const waiter* waiter);

/* A signal ends either early. `in_vain` is set if no interrupt came in all that time. */
falcon_fpga_status sleep_on_timer(const waiter* waiter, uint32_t microseconds);
falcon_fpga_status sleep_on_interrupt(const waiter* waiter, const falcon_fpga_transport* transport,
                                      uint32_t microseconds, bool* in_vain);

#endif /* FALCON_DRIVER_LOCAL_WAITER_H_ */
