/* How a port sleeps. Unless its transport has a way of its own, that is until its UIO device's
 * interrupt, or else on a timer. Either takes two system calls. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "local/port.h"
#include "transports/transports.h"

enum { INTC_ACKNOWLEDGE = 0x0C, INTC_SET_ENABLE = 0x10 }; /* the axi_intc's IAR and SIE */

static falcon_fpga_status check(bool succeeded, const char* what) {
  if (succeeded || errno == EINTR) return FALCON_FPGA_OK;
  return fail(FALCON_FPGA_ERROR_BACKEND, "cannot wait on %s: %s", what, strerror(errno));
}

/* The kernel masks the interrupt each time it fires. This fails on a device that has none. */
static bool unmask(const port* port) { return write(port->interrupt, &(int32_t){1}, 4) == 4; }

falcon_fpga_status open_waiter(port* port) {
  const falcon_fpga_transport* const transport = &port->transport;
  if (transport->wait) return FALCON_FPGA_OK;
  if (transport->interrupt_device) {
    if (transport->interrupt_input > 31) {
      return fail(FALCON_FPGA_ERROR_ARGUMENT, "an axi_intc's inputs are 0 to 31");
    }
    port->interrupt = open(transport->interrupt_device, O_RDWR | O_CLOEXEC);
    TRY(check(port->interrupt >= 0, transport->interrupt_device));
    port->events = epoll_create1(EPOLL_CLOEXEC);
    /* Each interrupt is an edge, so the device's count of them need never be read. */
    struct epoll_event edge = {.events = EPOLLIN | EPOLLET};
    if (!epoll_ctl(port->events, EPOLL_CTL_ADD, port->interrupt, &edge) && unmask(port)) {
      return FALCON_FPGA_OK;
    }
  }
  /* nanosleep would be 50 µs late, by the thread's timer slack, in which a verifier runs dry. */
  port->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
  return check(port->timer >= 0, "a timer");
}

static falcon_fpga_status sleep_on_timer(const port* port, uint32_t microseconds) {
  const struct itimerspec once = {.it_value.tv_nsec = microseconds * 1000L};
  uint64_t count;
  return check(
      !timerfd_settime(port->timer, 0, &once, NULL) && read(port->timer, &count, sizeof count) > 0,
      "a timer");
}

falcon_fpga_status wait_for_interrupt(port* port, uint32_t microseconds, bool* in_vain) {
  const falcon_fpga_transport* const transport = &port->transport;
  *in_vain = false;
  if (polls(port)) return sleep_on_timer(port, microseconds);
  if (transport->wait) {
    port->callback_error = transport->wait(transport->context, microseconds);
    *in_vain = port->callback_error == FALCON_FPGA_NO_INTERRUPT;
    return port->callback_error && !*in_vain ? transport_failed(port, "wait") : FALCON_FPGA_OK;
  }
  if (transport->interrupt_controller) {
    const uint32_t input = UINT32_C(1) << transport->interrupt_input;
    mmio_write(transport->interrupt_controller, INTC_ACKNOWLEDGE, input);
    /* Each time, since PYNQ disables every input that it finds pending while it serves others. */
    mmio_write(transport->interrupt_controller, INTC_SET_ENABLE, input);
    memory_barrier();
  }
  int ready = unmask(port) ? 1 : -1;
  if (ready > 0 && microseconds < 1000) { /* epoll_wait counts in milliseconds */
    const struct timespec limit = {.tv_nsec = microseconds * 1000L};
    ready = ppoll(&(struct pollfd){.fd = port->events, .events = POLLIN}, 1, &limit, NULL);
  }
  struct epoll_event edge;
  if (ready > 0) ready = epoll_wait(port->events, &edge, 1, (int)(microseconds / 1000));
  *in_vain = ready == 0;
  return check(ready >= 0, "the interrupt");
}
