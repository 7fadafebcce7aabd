/* The design, its registers and the clock. */
#include "board.h"

#include <assert.h>
#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "falcon_registers.h"
#include "service.h"
#include "transports/transports.h"

enum { CYCLES_BETWEEN_STIRS = 500, CYCLES_TO_READ_THE_CLOCK = 100 };

board_state board;
static void* library;

#define SIM(name) ((__typeof__(&falcon_sim_##name))function(&sim_##name, "falcon_sim_" #name))
static void *sim_create, *sim_read, *sim_write, *sim_run, *sim_wait_irq, *sim_edges, *sim_violation;

static void* function(void** known, const char* name) {
  return *known ? *known : (*known = dlsym(library, name));
}

void board_power_on(const char* design) {
  library = dlopen(design, RTLD_NOW | RTLD_LOCAL);
  assert(library);
  sim_create = sim_read = sim_write = sim_run = sim_wait_irq = sim_edges = sim_violation = NULL;
  board = (board_state){0};
  reset_cache();
  board.sim = SIM(create)(&(falcon_sim_config){.memory = board.memory,
                                               .memory_bytes = MEMORY_BYTES,
                                               .memory_address = MEMORY_ADDRESS,
                                               .latency = FALCON_SIM_DEFAULT_LATENCY});
}

bool irq_is_high(void) { return SIM(wait_irq)(board.sim, 0); }

bool pass_time(uint64_t cycles, bool until_interrupt) {
  const uint64_t end = SIM(edges)(board.sim) + cycles;
  for (;;) {
    stir_cache();
    if (deliver_interrupt() && until_interrupt) return true;
    const uint64_t left = end - SIM(edges)(board.sim);
    if (!left) return false;
    const uint64_t step = board.seed && left > CYCLES_BETWEEN_STIRS ? CYCLES_BETWEEN_STIRS : left;
    irq_is_high() ? SIM(run)(board.sim, step) : (void)SIM(wait_irq)(board.sim, step);
  }
}

__attribute__((noinline)) uint32_t board_read(uint32_t offset) {
  uint32_t value;
  board.accesses++;
  if (SIM(read)(board.sim, offset, &value) || SIM(violation)(board.sim)) abort();
  return value;
}

__attribute__((noinline)) void board_write(uint32_t offset, uint32_t value) {
  board.accesses++;
  board.aborts += offset == REGISTER(control);
  if (SIM(write)(board.sim, offset, value) || SIM(violation)(board.sim)) abort();
}

/* Both fault unless the registers are still mapped. */
uint32_t mmio_read(const volatile void* registers, uint32_t offset) {
  (void)*(const volatile uint32_t*)registers;
  return board_read(offset);
}

void mmio_write(volatile void* registers, uint32_t offset, uint32_t value) {
  (void)*(volatile uint32_t*)registers;
  memory_barrier();
  (registers == interrupt_controller ? board_write_controller : board_write)(offset, value);
}

static uint64_t board_now(void* context) {
  (void)context;
  pass_time(CYCLES_TO_READ_THE_CLOCK, false);
  return SIM(edges)(board.sim) / CYCLES_PER_MICROSECOND;
}

/* The driver's clock is the design's, so nothing depends on how busy this machine is. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
__typeof__(open_local) __real_open_local;
falcon_fpga_status __wrap_open_local(const falcon_fpga_transport* transport,
                                     const falcon_fpga_options* options, connection* connected) {
  falcon_fpga_transport timed = *transport;
  if (timed.register_address) timed.now_microseconds = board_now;
  return __real_open_local(&timed, options, connected);
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* After the driver's own destructor, as JSON in the file $BOARD_REPORT. */
__attribute__((destructor(101))) static void report(void) {
  FILE* const file =
      board.sim && getenv("BOARD_REPORT") ? fopen(getenv("BOARD_REPORT"), "w") : NULL;
  if (!file) return;
  finish_cleans();
  size_t left = 0;
  for (size_t i = 0; i < MEMORY_BYTES; i++) left += board.memory[i] != 0;
#define SHOW(name) fprintf(file, "\"" #name "\": %" PRIu64 ", ", board.name)
  fputs("{", file);
  SHOW(sites), SHOW(system_calls), SHOW(accesses), SHOW(lines_cleaned), SHOW(lines_invalidated);
  SHOW(aborts);
  fprintf(file, "\"cycles\": %" PRIu64 ", \"bytes_left\": %zu}\n", SIM(edges)(board.sim), left);
  fclose(file);
}
