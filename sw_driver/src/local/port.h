/* One falcon_accel behind a transport: the steps of freestanding/falcon_bus.h with a clock, waiting
 * and errors in words. Not thread-safe. */
#ifndef FALCON_DRIVER_LOCAL_PORT_H_
#define FALCON_DRIVER_LOCAL_PORT_H_

#include <string.h>

#include "errors.h"
#include "falcon_bus.h"
#include "falcon_registers.h"

enum {
  /* For a process that is killed. The hardware wipes its cores this long after the last job, */
  IDLE_MICROSECONDS = 2000000,
  /* and leaves memory alone from this long after the last access to a register. */
  LEASE_MICROSECONDS = 3000,
};

typedef struct {
  falcon_fpga_transport transport;
  falcon_bus bus;
  bool is_cached;               /* and the driver maintains that itself */
  bool memory_is_ordinary;      /* so that memcpy and memset may touch it */
  int callback_error;           /* what the callback that failed last returned */
  int interrupt, events, timer; /* the UIO device and an epoll of it, or a timerfd; else -1 */
  int locks[2];                 /* files, for the registers and the DMA buffer; else -1 */
} port;

/* What the registers say of a design. */
typedef struct {
  uint32_t version, capabilities, features;
} design;

/* The port must not move afterwards, and must be closed even if this fails. */
falcon_fpga_status open_port(port* port, const falcon_fpga_transport* transport);
void close_port(port* port, bool memory_in_use);

/* lock_file.c. Keeps other handles and processes, on any backend, away from a board's device. */
falcon_fpga_status take_locks(port* port);
/* A forked child does not unlock: the parent keeps the locks, and they end with the parent. */
void drop_locks(port* port, bool unlocks);

/* An outcome of the bus or of a job, as a status with its cause. */
falcon_fpga_status explain(const port* port, falcon_outcome outcome);
falcon_fpga_status transport_failed(const port* port, const char* action);

static inline falcon_fpga_status in_words(const port* port, falcon_outcome outcome) {
  return outcome ? explain(port, outcome) : FALCON_FPGA_OK;
}

/* Zeroes whole lines of the DMA buffer, all the way to memory. */
static inline falcon_fpga_status wipe_buffer(const port* port, size_t offset, size_t bytes) {
  if (!port->memory_is_ordinary) return in_words(port, falcon_bus_wipe(&port->bus, offset, bytes));
  explicit_bzero((char*)port->bus.memory + offset, bytes);
  return in_words(port, falcon_bus_flush(&port->bus, offset, bytes));
}

falcon_fpga_status read_register(const port* port, uint32_t offset, uint32_t* value);
falcon_fpga_status write_register(const port* port, uint32_t offset, uint32_t value);

falcon_fpga_status read_clock(const port* port, uint64_t* cycles);

/* By the transport's clock, which may be a simulation's. */
uint64_t now_microseconds(const port* port);

/* waiter.c */
falcon_fpga_status open_waiter(port* port);
static inline bool polls(const port* port) { return port->timer >= 0; }

/* `in_vain` is set if no interrupt came in all that time, which is below a second. A port that
 * polls just sleeps. A signal ends either early. */
falcon_fpga_status wait_for_interrupt(port* port, uint32_t microseconds, bool* in_vain);

/* Refuses, without writing to it, anything but this release's falcon_accel. */
falcon_fpga_status identify(const port* port, design* found);

/* Drops all jobs and keys, waits until the bus has drained, wipes the DMA buffer and sets the
 * timers. Until this succeeds, the hardware may still use the buffer. */
falcon_fpga_status restart(port* port, uint64_t timeout_microseconds);

falcon_fpga_status set_timers(const port* port, double clock_mhz); /* 0 turns them off */

/* Starts an abort, and wipes the DMA buffer as it is now. */
falcon_fpga_status abandon_jobs(const port* port);

#endif /* FALCON_DRIVER_LOCAL_PORT_H_ */
