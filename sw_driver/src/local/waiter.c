#include "local/waiter.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "transports/transports.h"

enum { INTC_ACKNOWLEDGE = 0x0C, INTC_SET_ENABLE = 0x10 }; /* the axi_intc's IAR and SIE */

static falcon_fpga_status check(bool succeeded, const char* what) {
  if (succeeded || errno == EINTR) return FALCON_FPGA_OK;
  return fail(FALCON_FPGA_ERROR_BACKEND, "cannot wait on %s: %s", what, strerror(errno));
}

/* The kernel masks the interrupt each time it fires. This fails on a device that has none. */
static bool unmask(const waiter* waiter) { return write(waiter->interrupt, &(int32_t){1}, 4) == 4; }

falcon_fpga_status open_waiter(waiter* waiter, const falcon_fpga_transport* transport) {
  waiter->interrupt = waiter->events = waiter->timer = -1;
  if (transport->wait) return FALCON_FPGA_OK;
  if (transport->interrupt_device) {
    if (transport->interrupt_input > 31) {
      return fail(FALCON_FPGA_ERROR_ARGUMENT, "an axi_intc's inputs are 0 to 31");
    }
    waiter->interrupt = open(transport->interrupt_device, O_RDWR | O_CLOEXEC);
    TRY(check(waiter->interrupt >= 0, transport->interrupt_device));
    waiter->events = epoll_create1(EPOLL_CLOEXEC);
    /* Each interrupt is an edge, so the device's count of them need never be read. */
    struct epoll_event edge = {.events = EPOLLIN | EPOLLET};
    if (!epoll_ctl(waiter->events, EPOLL_CTL_ADD, waiter->interrupt, &edge) && unmask(waiter)) {
      return FALCON_FPGA_OK;
    }
  }
  /* nanosleep would be 50 µs late, by the thread's timer slack, in which a verifier runs dry. */
  waiter->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
  return check(waiter->timer >= 0, "a timer");
}

void close_waiter(const waiter* waiter) {
  const int files[] = {waiter->interrupt, waiter->events, waiter->timer};
  for (size_t i = 0; i < 3; i++) (void)(files[i] >= 0 && close(files[i]));
}

falcon_fpga_status sleep_on_timer(const waiter* waiter, uint32_t microseconds) {
  const struct itimerspec once = {.it_value.tv_nsec = microseconds * 1000L};
  uint64_t count;
  return check(!timerfd_settime(waiter->timer, 0, &once, NULL) &&
                   read(waiter->timer, &count, sizeof count) > 0,
               "a timer");
}

falcon_fpga_status sleep_on_interrupt(const waiter* waiter, const falcon_fpga_transport* transport,
                                      uint32_t microseconds, bool* in_vain) {
  if (transport->interrupt_controller) {
    const uint32_t input = UINT32_C(1) << transport->interrupt_input;
    mmio_write(transport->interrupt_controller, INTC_ACKNOWLEDGE, input);
    /* Each time, since PYNQ disables every input that it finds pending while it serves others. */
    mmio_write(transport->interrupt_controller, INTC_SET_ENABLE, input);
    memory_barrier();
  }
  int ready = unmask(waiter) ? 1 : -1;
  if (ready > 0 && microseconds < 1000) { /* epoll_wait counts in milliseconds */
    const struct timespec limit = {.tv_nsec = microseconds * 1000L};
    ready = ppoll(&(struct pollfd){.fd = waiter->events, .events = POLLIN}, 1, &limit, NULL);
  }
  struct epoll_event edge;
  if (ready > 0) ready = epoll_wait(waiter->events, &edge, 1, (int)(microseconds / 1000));
  *in_vain = ready == 0;
  return check(ready >= 0, "the interrupt");
}
