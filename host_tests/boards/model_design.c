/* The model as a design of falcon_sim.h: right answers at the processor's speed. Its jobs run some
 * time after their doorbell, as hardware's do. */
#include <stdlib.h>
#include <string.h>

#include "falcon_registers.h"
#include "falcon_sim.h"
#include "transports/transports.h"

enum { CYCLES_TO_ANSWER = 5000 };

struct falcon_sim {
  falcon_fpga_transport model;
  uint8_t* memory;
  uint64_t now, due; /* 0 while no doorbell waits */
  uint32_t doorbell, irq_enable;
  uint16_t completed;
};

falcon_sim* falcon_sim_create(const falcon_sim_config* config) {
  falcon_sim* const sim = calloc(1, sizeof *sim);
  if (!sim || open_model((const char* const[MAX_SETTINGS]){0}, &sim->model)) abort();
  sim->memory = config->memory;
  return sim;
}

int falcon_sim_read(falcon_sim* sim, uint32_t offset, uint32_t* value) {
  return sim->model.read32(sim->model.context, offset, value);
}

int falcon_sim_write(falcon_sim* sim, uint32_t offset, uint32_t value) {
  if (offset == REGISTER(irq_enable)) sim->irq_enable = value;
  if (offset == REGISTER(control)) sim->due = sim->doorbell = sim->completed = 0;
  if (offset != REGISTER(ring_doorbell))
    return sim->model.write32(sim->model.context, offset, value);
  sim->doorbell = value;
  if (!sim->due) sim->due = sim->now + CYCLES_TO_ANSWER;
  return 0;
}

void falcon_sim_run(falcon_sim* sim, uint64_t cycles) {
  sim->now += cycles;
  if (!sim->due || sim->due > sim->now) return;
  memcpy(sim->model.memory, sim->memory, sim->model.memory_bytes);
  if (sim->model.write32(sim->model.context, REGISTER(ring_doorbell), sim->doorbell)) abort();
  memcpy(sim->memory, sim->model.memory, sim->model.memory_bytes);
  sim->completed = GET_FIELD(RING_DOORBELL__SUBMITTED, sim->doorbell);
  sim->due = 0;
}

int falcon_sim_wait_irq(falcon_sim* sim, uint64_t cycles) {
  falcon_sim_run(sim, sim->due && sim->due - sim->now < cycles ? sim->due - sim->now : cycles);
  return sim->irq_enable && sim->completed != GET_FIELD(RING_DOORBELL__COLLECTED, sim->doorbell);
}

void falcon_sim_reset(falcon_sim* sim) {
  falcon_sim_write(sim, REGISTER(control), MASK(CONTROL__ABORT));
}

uint64_t falcon_sim_edges(const falcon_sim* sim) { return sim->now; }
const char* falcon_sim_violation(const falcon_sim* sim) { return (void)sim, NULL; }
