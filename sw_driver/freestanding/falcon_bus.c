#include "falcon_bus.h"

#include "falcon_private.h"
#include "falcon_registers.h"

enum {
  ALL_EVENTS = MASK(EVENTS__WAS_RESET) | MASK(EVENTS__QUEUE_FULL) |
               MASK(EVENTS__BAD_RING_DOORBELL) | MASK(EVENTS__RING_WRITE_ERROR) |
               MASK(EVENTS__IDLE_TIMEOUT)
};

falcon_outcome falcon_bus_read(const falcon_bus* bus, uint32_t offset, uint32_t* value) {
  *value = 0;
  return bus->read32(bus->context, offset, value) ? FALCON_ERROR_READ : 0;
}

falcon_outcome falcon_bus_write(const falcon_bus* bus, uint32_t offset, uint32_t value) {
  return bus->write32(bus->context, offset, value) ? FALCON_ERROR_WRITE : 0;
}

/* The flush also keeps a dirty cache line from landing on a later result. */
falcon_outcome falcon_bus_wipe(const falcon_bus* bus, size_t offset, size_t bytes) {
  falcon_wipe_words(falcon_words_at(bus, offset), bytes);
  return falcon_bus_flush(bus, offset, bytes);
}

falcon_outcome falcon_bus_identify(const falcon_bus* bus, falcon_identity* identity) {
  TRY(falcon_bus_read(bus, REGISTER(id), &identity->id));
  /* GUARD: bitstream_id */
  if (identity->id != RESET_VALUE(ID__MAGIC)) return FALCON_ERROR_WRONG_ID;
  TRY(falcon_bus_read(bus, REGISTER(version), &identity->version));
  const uint32_t own = PUT_FIELD(VERSION__MAJOR, RESET_VALUE(VERSION__MAJOR)) |
                       PUT_FIELD(VERSION__MINOR, RESET_VALUE(VERSION__MINOR)) |
                       PUT_FIELD(VERSION__JOB_FORMAT, FALCON_JOB_VERSION);
  if (identity->version != own) return FALCON_ERROR_WRONG_VERSION;
  return falcon_bus_read(bus, REGISTER(capabilities), &identity->capabilities);
}

falcon_outcome falcon_bus_abort(const falcon_bus* bus) {
  TRY(falcon_bus_write(bus, REGISTER(control), MASK(CONTROL__ABORT)));
  return falcon_bus_write(bus, REGISTER(irq_enable), 0);
}

falcon_outcome falcon_bus_begin_restart(const falcon_bus* bus) {
  TRY(falcon_bus_write(bus, REGISTER(events), ALL_EVENTS));
  return falcon_bus_abort(bus);
}

falcon_outcome falcon_bus_poll_restart(const falcon_bus* bus, falcon_restart_phase* phase) {
  uint32_t events, status;
  *phase = FALCON_BUS_DRAINING;
  TRY(falcon_bus_read(bus, REGISTER(events), &events));
  TRY(falcon_bus_read(bus, REGISTER(status), &status));
  if (!(events & MASK(EVENTS__WAS_RESET)) || status & MASK(STATUS__ABORTING)) return 0;
  *phase = FALCON_CORES_WIPING;
  if (!(status & MASK(STATUS__IDLE))) return 0;
  *phase = FALCON_RESTARTED;
  TRY(falcon_bus_wipe(bus, 0, bus->memory_bytes));
  return falcon_bus_write(bus, REGISTER(events), ALL_EVENTS);
}

/* The register for the high half follows that for the low half. */
falcon_outcome falcon_bus_write_address(const falcon_bus* bus, uint32_t low, size_t offset) {
  const uint64_t address = bus->memory_bus_address + offset;
  TRY(falcon_bus_write(bus, low, (uint32_t)address));
  return falcon_bus_write(bus, low + 4, (uint32_t)(address >> 32));
}

static falcon_outcome flush_area(const falcon_bus* bus, const falcon_area* area,
                                 size_t result_bytes) {
  TRY(falcon_bus_flush(bus, area->job, area->job_bytes));
  return falcon_bus_flush(bus, area->result, result_bytes);
}

falcon_outcome falcon_bus_submit(const falcon_bus* bus, falcon_area* area, const falcon_job* job,
                                 uint16_t tag) {
  area->job_bytes = falcon_job_write(job, falcon_words_at(bus, area->job),
                                     falcon_words_at(bus, area->result), false);
  TRY(flush_area(bus, area, sizeof(falcon_dma_word)));
  /* The length goes first: a reset between these writes then leaves a job of length 0, which is
   * refused, rather than one with half an address. */
  TRY(falcon_bus_write(bus, REGISTER(job_bytes), (uint32_t)area->job_bytes));
  TRY(falcon_bus_write_address(bus, REGISTER(job_address_low), area->job));
  TRY(falcon_bus_write_address(bus, REGISTER(result_address_low), area->result));
  TRY(falcon_bus_write(bus, REGISTER(result_bytes), (uint32_t)falcon_result_capacity(area, job)));
  return falcon_bus_write(bus, REGISTER(doorbell), tag);
}

falcon_outcome falcon_bus_peek(const falcon_bus* bus, falcon_completion* done) {
  uint32_t word;
  TRY(falcon_bus_read(bus, REGISTER(done), &word));
  *done = (falcon_completion){.valid = GET_FIELD(DONE__VALID, word),
                              .tag = GET_FIELD(DONE__TAG, word),
                              .status = GET_FIELD(DONE__STATUS, word)};
  return done->valid ? falcon_bus_read(bus, REGISTER(done_cycles), &done->cycles) : 0;
}

falcon_outcome falcon_bus_pop(const falcon_bus* bus) {
  return falcon_bus_write(bus, REGISTER(done_pop), MASK(DONE_POP__POP));
}

falcon_outcome falcon_bus_collect(const falcon_bus* bus, const falcon_area* area,
                                  const falcon_job* job, falcon_outcome* fate) {
  TRY(falcon_bus_invalidate(bus, area->result, area->result_room));
  size_t result_bytes = 0;
  if (*fate == FALCON_STATUS_OK) {
    result_bytes = falcon_job_read_result(job, falcon_words_at(bus, area->result),
                                          falcon_result_capacity(area, job));
    if (!result_bytes) *fate = FALCON_ERROR_RESULT;
  }
  /* GUARD: bare_wipe_job */
  falcon_wipe_words(falcon_words_at(bus, area->job), area->job_bytes);
  if (!result_bytes) result_bytes = area->result_room;
  /* GUARD: bare_wipe_result */
  falcon_wipe_words(falcon_words_at(bus, area->result), result_bytes);
  return flush_area(bus, area, result_bytes);
}

falcon_outcome falcon_bus_read_clock(const falcon_bus* bus, uint64_t* cycles) {
  uint32_t high_before, low, high;
  TRY(falcon_bus_read(bus, REGISTER(cycles_high), &high_before));
  TRY(falcon_bus_read(bus, REGISTER(cycles_low), &low));
  TRY(falcon_bus_read(bus, REGISTER(cycles_high), &high));
  if (high != high_before) TRY(falcon_bus_read(bus, REGISTER(cycles_low), &low));
  *cycles = (uint64_t)high << 32 | low;
  return 0;
}
