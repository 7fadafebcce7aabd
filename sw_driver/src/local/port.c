#include "local/port.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "batch.h"
#include "transports/transports.h"

enum {
  RESTART_POLL_MICROSECONDS = 10,
  SLOWEST_CLOCK_MHZ = 25,
  FASTEST_CLOCK_MHZ = 1000,
};

/* Whatever carries the registers, a job is in memory before its doorbell rings, and a result is
 * read only after its completion. */
static int read32(void* context, uint32_t offset, uint32_t* value) {
  port* const self = context;
  if (self->transport.registers) {
    *value = mmio_read(self->transport.registers, offset);
    return 0;
  }
  self->callback_error = self->transport.read32(self->transport.context, offset, value);
  memory_barrier();
  return self->callback_error;
}

static int write32(void* context, uint32_t offset, uint32_t value) {
  port* const self = context;
  if (self->transport.registers) {
    mmio_write(self->transport.registers, offset, value);
    return 0;
  }
  /* GUARD: barrier_before_doorbell */
  memory_barrier();
  return self->callback_error = self->transport.write32(self->transport.context, offset, value);
}

static int sync_for_device(void* context, size_t offset, size_t bytes) {
  port* const self = context;
  if (self->is_cached) return clean_cache((char*)self->bus.memory + offset, bytes);
  return self->callback_error =
             self->transport.sync_for_device(self->transport.context, offset, bytes);
}

static int sync_for_cpu(void* context, size_t offset, size_t bytes) {
  port* const self = context;
  if (self->is_cached) return invalidate_cache((char*)self->bus.memory + offset, bytes);
  return self->callback_error =
             self->transport.sync_for_cpu(self->transport.context, offset, bytes);
}

falcon_fpga_status open_port(port* port, const falcon_fpga_transport* transport) {
  port->transport = *transport;
  port->interrupt = port->events = port->timer = port->locks[0] = port->locks[1] = -1;
  TRY(open_waiter(port));
  const bool is_cached = port->is_cached = transport->flags & FALCON_FPGA_TRANSPORT_CACHED;
  port->bus = (falcon_bus){.context = port,
                           .read32 = read32,
                           .write32 = write32,
                           .memory = transport->memory,
                           .memory_bytes = transport->memory_bytes,
                           .memory_bus_address = transport->memory_bus_address};
  if (is_cached || transport->sync_for_device) port->bus.sync_for_device = sync_for_device;
  if (is_cached || transport->sync_for_cpu) port->bus.sync_for_cpu = sync_for_cpu;
  if (is_cached && !can_maintain_cache()) {
    return fail(FALCON_FPGA_ERROR_BACKEND, "the driver cannot maintain this processor's cache");
  }
  port->memory_is_ordinary =
      transport->flags & FALCON_FPGA_TRANSPORT_ORDINARY_MEMORY || port->bus.sync_for_cpu;
  REQUIRE(transport->name && transport->memory &&
              (transport->registers || (transport->read32 && transport->write32)),
          "the transport's name, read32, write32 or memory");
  /* GUARD: buffer_address */
  if ((uintptr_t)transport->memory % (is_cached ? FALCON_CACHE_LINE_BYTES : 8) ||
      transport->memory_bus_address % FALCON_CACHE_LINE_BYTES ||
      transport->memory_bytes - 1 > UINT64_MAX - transport->memory_bus_address) {
    return fail(FALCON_FPGA_ERROR_ARGUMENT,
                "the DMA buffer at bus address 0x%" PRIX64 " is misaligned, empty or overflows",
                transport->memory_bus_address);
  }
  /* Keys pass through the buffer. The kernel leaves a device's memory out of dumps by itself. */
  const size_t page = (size_t)getpagesize(), skipped = -(uintptr_t)transport->memory % page;
  if (transport->memory_bytes > skipped) {
    (void)madvise((char*)transport->memory + skipped,
                  (transport->memory_bytes - skipped) / page * page, MADV_DONTDUMP);
  }
  return take_locks(port);
}

void close_port(port* port, bool memory_in_use) {
  if (port->transport.close) port->transport.close(port->transport.context, memory_in_use);
  const int files[] = {port->interrupt, port->events, port->timer};
  for (size_t i = 0; i < 3; i++) (void)(files[i] >= 0 && close(files[i]));
  drop_locks(port, true);
}

falcon_fpga_status transport_failed(const port* port, const char* action) {
  if (port->callback_error == FALCON_FPGA_CALLER_INTERRUPTED) return fail_as_cancelled();
  const falcon_fpga_transport* const transport = &port->transport;
  const char* cause = transport->failure ? transport->failure(transport->context) : NULL;
  return fail(FALCON_FPGA_ERROR_BACKEND, "the %s transport failed to %s%s%s", transport->name,
              action, cause ? ": " : "", cause ? cause : "");
}

falcon_fpga_status explain(const port* port, falcon_outcome outcome) {
  switch (outcome) {
    case FALCON_ERROR_READ:
      return transport_failed(port, "read a register");
    case FALCON_ERROR_WRITE:
      return transport_failed(port, "write a register");
    case FALCON_ERROR_SYNC_FOR_DEVICE:
      return transport_failed(port, "flush the DMA buffer");
    case FALCON_ERROR_SYNC_FOR_CPU:
      return transport_failed(port, "invalidate the DMA buffer");
    case FALCON_ERROR_RESULT:
      return fail(FALCON_FPGA_ERROR_INTEGRITY,
                  "the result's header does not fit the job: check the DMA buffer's bus address "
                  "and cache maintenance");
    default:
      return fail_for_job_status(outcome);
  }
}

falcon_fpga_status read_register(const port* port, uint32_t offset, uint32_t* value) {
  return in_words(port, falcon_bus_read(&port->bus, offset, value));
}

falcon_fpga_status write_register(const port* port, uint32_t offset, uint32_t value) {
  return in_words(port, falcon_bus_write(&port->bus, offset, value));
}

falcon_fpga_status read_clock(const port* port, uint64_t* cycles) {
  return in_words(port, falcon_bus_read_clock(&port->bus, cycles));
}

uint64_t now_microseconds(const port* port) {
  const falcon_fpga_transport* const transport = &port->transport;
  return transport->now_microseconds ? transport->now_microseconds(transport->context)
                                     : system_microseconds();
}

falcon_fpga_status identify(const port* port, design* result) {
  falcon_identity found = {0};
  const falcon_outcome outcome = falcon_bus_identify(&port->bus, &found);
  *result = (design){.version = found.version, .capabilities = found.capabilities};
  if (outcome == FALCON_ERROR_WRONG_ID) {
    return fail(FALCON_FPGA_ERROR_BITSTREAM,
                "wrong bitstream: the ID register reads 0x%08" PRIX32
                ", and a falcon_accel's 0x%08" PRIX32,
                found.id, RESET_VALUE(ID__MAGIC));
  }
  if (outcome == FALCON_ERROR_WRONG_VERSION) {
    return fail(FALCON_FPGA_ERROR_BITSTREAM,
                "wrong bitstream: it has version %u.%u, and this driver needs its own release's, "
                "version %u.%u; build the bitstream again",
                GET_FIELD(VERSION__MAJOR, found.version), GET_FIELD(VERSION__MINOR, found.version),
                RESET_VALUE(VERSION__MAJOR), RESET_VALUE(VERSION__MINOR));
  }
  TRY(in_words(port, outcome));
  return read_register(port, REGISTER(features), &result->features);
}

falcon_fpga_status abandon_jobs(const port* port) {
  design found;
  falcon_fpga_status aborted = identify(port, &found);
  if (!aborted) aborted = in_words(port, falcon_bus_abort(&port->bus));
  /* The jobs' keys and seeds must not wait for a bus that may never drain. */
  /* GUARD: wipe_after_fault */
  const falcon_outcome wiped = falcon_bus_wipe(&port->bus, 0, port->bus.memory_bytes);
  return aborted ? aborted : in_words(port, wiped);
}

static falcon_fpga_status abort_and_drain(port* port, uint64_t timeout_microseconds) {
  TRY(in_words(port, falcon_bus_begin_restart(&port->bus)));
  const uint64_t deadline = now_microseconds(port) + timeout_microseconds;
  for (;;) {
    const bool late = now_microseconds(port) > deadline;
    falcon_restart_phase phase;
    TRY(in_words(port, falcon_bus_poll_restart(&port->bus, &phase)));
    /* GUARD: wait_for_drain */
    if (phase == FALCON_RESTARTED) return FALCON_FPGA_OK;
    if (late) {
      return fail(FALCON_FPGA_ERROR_TIMEOUT, "timed out: %s",
                  phase == FALCON_CORES_WIPING
                      ? "the cores have not finished wiping themselves"
                      : "the bus has not drained, and the DMA buffer stays out of use");
    }
    bool in_vain; /* as it must be, with the interrupt disabled */
    TRY(wait_for_interrupt(port, RESTART_POLL_MICROSECONDS, &in_vain));
  }
}

falcon_fpga_status set_timers(const port* port, double clock_mhz) {
  /* GUARD: idle_timer_is_set */
  TRY(write_register(port, REGISTER(idle_timer), (uint32_t)(clock_mhz * IDLE_MICROSECONDS)));
  /* GUARD: lease_is_set */
  return write_register(port, REGISTER(memory_lease), (uint32_t)(clock_mhz * LEASE_MICROSECONDS));
}

/* No register has the clock's rate, so it is measured meanwhile. Any error shortens the timers. */
falcon_fpga_status restart(port* port, uint64_t timeout_microseconds) {
  uint32_t first, last;
  const uint64_t start = now_microseconds(port);
  TRY(read_register(port, REGISTER(cycles_low), &first));
  TRY(abort_and_drain(port, timeout_microseconds));
  TRY(read_register(port, REGISTER(cycles_low), &last));
  const double measured = (double)(last - first) / (double)(now_microseconds(port) - start + 1);
  const bool is_credible = measured >= SLOWEST_CLOCK_MHZ && measured <= FASTEST_CLOCK_MHZ;
  return set_timers(port, is_credible ? measured : SLOWEST_CLOCK_MHZ);
}
