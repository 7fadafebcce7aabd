/* One round of the pump: start jobs, wait, collect, and recover from faults. */
#include <inttypes.h>
#include <string.h>

#include "local/pump.h"
#include "local/scheduler.h"
#include "transports/transports.h"

enum {
  /* Completions and events are looked at this often, so a lost interrupt is soon noticed. */
  WAIT_MICROSECONDS = 1000,
  /* While threads share the device, and once the interrupt is known to be lost. */
  SHORT_WAIT_MICROSECONDS = 20,
  BUSY_COALESCING = 8,
  /* Several waits, so that a host that stalls during one is not taken for a broken wire. */
  /* GUARD: probe_again */
  INTERRUPT_PROBES = 5,
  INTERRUPT_PROBE_MICROSECONDS = 50000,
  /* A wipe is tried again after Ctrl-C in a transport, but not for ever. */
  MAX_INTERRUPTIONS = 3,
};

static falcon_fpga_status restart_device(accelerator* self) {
  self->needs_restart = true;
  design found;
  TRY(identify(&self->port, &found));
  if (memcmp(&found, &self->design, sizeof found) != 0) {
    return fail(FALCON_FPGA_ERROR_BITSTREAM,
                "wrong bitstream: one with other cores was loaded after the device was opened");
  }
  TRY(restart(&self->port, self->timeout_microseconds));
  take_back_jobs(self);
  for (unsigned i = 0; i < self->core_count; i++) self->cores[i].wiped_at = self->placement.clock;
  TRY(enable_channel(&self->channel));
  self->needs_restart = false;
  return FALCON_FPGA_OK;
}

static falcon_fpga_status explain_events(uint32_t events) {
  /* GUARD: notice_reset */
  if (events & MASK(EVENTS__WAS_RESET)) {
    return fail(FALCON_FPGA_ERROR_RESET, "the accelerator was reset during the job");
  }
  if (events & MASK(EVENTS__BAD_RING_DOORBELL)) {
    return fail(FALCON_FPGA_ERROR_BUSY, "the rings' doorbell was refused: another program rang it");
  }
  if (events & MASK(EVENTS__RING_WRITE_ERROR)) {
    return fail(FALCON_FPGA_ERROR_BUS,
                "memory answered a write of a completion with SLVERR or DECERR");
  }
  return FALCON_FPGA_OK;
}

static falcon_fpga_status check_events(accelerator* self) {
  uint32_t events;
  TRY(read_register(&self->port, REGISTER(events), &events));
  /* GUARD: idle_wipe_is_no_error */
  self->was_left_idle = events & MASK(EVENTS__IDLE_TIMEOUT);
  return explain_events(events);
}

/* What happened while no job ran is no error. */
static falcon_fpga_status make_ready(accelerator* self) {
  uint32_t events = 0;
  if (!self->needs_restart) TRY(read_register(&self->port, REGISTER(events), &events));
  if (self->needs_restart || explain_events(events)) TRY(restart_device(self));
  self->events_read_at = 0;
  return FALCON_FPGA_OK;
}

/* Called with a completion due. The line is then high, and any wait must end at once. */
static falcon_fpga_status probe_interrupt(accelerator* self) {
  uint64_t each = self->timeout_microseconds / INTERRUPT_PROBES;
  if (each > INTERRUPT_PROBE_MICROSECONDS) each = INTERRUPT_PROBE_MICROSECONDS;
  TRY(check_events(self)); /* a reset lowers the line too */
  bool in_vain = true;
  for (unsigned probe = 0; in_vain && probe < INTERRUPT_PROBES; probe++) {
    TRY(wait_for_interrupt(&self->port, (uint32_t)each, &in_vain));
  }
  if (in_vain) TRY(check_events(self));
  /* GUARD: poll_without_interrupt */
  self->interrupt_is_lost = in_vain;
  if (!in_vain) return FALCON_FPGA_OK;
  return fail(FALCON_FPGA_ERROR_TIMEOUT,
              "lost interrupt: a job completed without one, so the driver polls from now on");
}

/* A core that has jobs must complete one in each time-out. */
static falcon_fpga_status check_deadlines(accelerator* self, uint64_t start, uint64_t now) {
  /* GUARD: absence_is_no_timeout */
  const uint64_t absence = now - self->deadlines_checked_at;
  /* While the host is away for longer than its lease, the hardware stands still. */
  const uint64_t standstill = absence > LEASE_MICROSECONDS ? absence - LEASE_MICROSECONDS : 0;
  self->deadlines_checked_at = now;
  for (core* each = self->cores; each < self->cores + self->core_count; each++) {
    if (!each->in_flight) continue;
    if (!each->deadline) {
      each->deadline =
          (now - start > LEASE_MICROSECONDS ? now : start) + self->timeout_microseconds;
      continue;
    }
    each->deadline += standstill;
    if (now > each->deadline) {
      design found;
      uint32_t status;
      TRY(check_events(self));
      TRY(identify(&self->port, &found));
      TRY(read_register(&self->port, REGISTER(status), &status));
      return fail(FALCON_FPGA_ERROR_TIMEOUT, "timed out after %" PRIu64 " ms: %s",
                  self->timeout_microseconds / 1000,
                  status & MASK(STATUS__BUS_STALLED) ? "the memory bus is stalled"
                                                     : "the job did not complete");
    }
  }
  return FALCON_FPGA_OK;
}

static falcon_fpga_status collect_jobs(accelerator* self, bool probes_interrupt) {
  if (probes_interrupt && !polls(&self->port)) TRY(probe_interrupt(self));
  self->has_news = true;
  const falcon_fpga_status status = complete_jobs(self);
  /* The wipes reach memory now, and not at a next doorbell that may be another processor's. */
  /* GUARD: wipe_reaches_memory */
  memory_barrier();
  return status;
}

static falcon_fpga_status time_finished_calls(accelerator* self) {
  uint64_t now = 0;
  call* each;
  STAILQ_FOREACH(each, &self->finished, links) {
    if (each->began_at && !now) TRY(read_clock(&self->port, &now));
    if (each->began_at && now >= each->began_at) each->cycles = now - each->began_at;
  }
  return FALCON_FPGA_OK;
}

static falcon_fpga_status try_round(accelerator* self, bool is_contended) {
  /* Busy cores end the wait soon enough by themselves. */
  const bool is_short =
      (is_contended && self->channel.coalescing < BUSY_COALESCING) || self->interrupt_is_lost;
  uint32_t wait_microseconds = is_short ? SHORT_WAIT_MICROSECONDS : WAIT_MICROSECONDS;
  const bool was_idle = !self->channel.in_flight, has_news = self->has_news || was_idle;
  if (was_idle) TRY(make_ready(self));
  if (has_news) TRY(start_jobs(self, is_contended));
  self->has_news = false;
  if (!self->channel.in_flight) return FALCON_FPGA_OK;
  const uint64_t before = has_news ? now_microseconds(&self->port) : self->channel.polled_at;
  if (was_idle) begin_forecast(&self->forecast, &self->channel, before);
  /* A short job may be done already, and a wait may sleep. */
  bool due = false, waited_in_vain = false;
  if (has_news) TRY(poll_completions(&self->channel, before, &due));
  uint64_t now = before;
  if (!due) {
    if (polls(&self->port)) {
      wait_microseconds = time_to_sleep(&self->forecast, &self->channel, before, wait_microseconds);
    }
    TRY(wait_for_interrupt(&self->port, wait_microseconds, &waited_in_vain));
    /* The clock is read first, so that a host that was slow is not taken for slow hardware. */
    now = now_microseconds(&self->port);
    TRY(poll_completions(&self->channel, now, &due));
  }
  if (due) {
    if (polls(&self->port)) learn_from_completions(&self->forecast, &self->channel, now);
    /* The job may just have ended after the wait, which the probe tells apart. */
    const bool suspicious = waited_in_vain && !self->interrupt_is_lost;
    /* GUARD: notice_lost_interrupt */
    TRY(collect_jobs(self, suspicious || self->interrupt_probes));
    self->events_read_at = now;
  } else if (now == before && self->port.transport.now_microseconds) {
    /* The interrupt falls some cycles after a doorbell, and in a simulation only an access or a
     * wait that finds it low lets those pass. */
    TRY(check_events(self));
  } else if (!self->events_read_at) {
    self->events_read_at = before;
  } else if (now - self->events_read_at >= WAIT_MICROSECONDS) {
    self->events_read_at = now;
    TRY(check_events(self));
  }
  /* Completions that are left to gather may be those of the core that seems late. */
  return self->channel.ready ? FALCON_FPGA_OK : check_deadlines(self, due ? now : before, now);
}

void abort_jobs(accelerator* self) {
  if (!self->needs_restart) (void)abandon_jobs(&self->port);
  self->needs_restart = true;
  self->must_abort = false;
  take_back_jobs(self);
  sweep_jobs(self);
}

void work_one_round(accelerator* self, call* own, bool is_contended) {
  falcon_fpga_status fault = try_round(self, is_contended);
  if (!fault) fault = time_finished_calls(self);
  if (!fault) return;
  const bool costs_only_this_thread =
      fault == FALCON_FPGA_ERROR_CANCELLED && own && own->interruptions++ < MAX_INTERRUPTIONS;
  if (!costs_only_this_thread && !self->was_left_idle) keep_first_failure(&self->fault, fault);
  self->was_left_idle = false;
  abort_jobs(self);
  self->fault.status = FALCON_FPGA_OK;
}
