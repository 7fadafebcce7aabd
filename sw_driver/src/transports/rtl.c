/* The rtl backend: the Verilated falcon_accel, reached only through its AXI ports and interrupt. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>

#include "falcon_sim.h"
#include "transports/transports.h"

enum {
  CYCLES_PER_MICROSECOND = 200,
  /* A longer wait returns early, so that Ctrl-C and other threads are soon noticed. */
  MOST_CYCLES_OF_A_WAIT = 4000,
  CYCLES_FOR_INTERRUPT_TO_FALL = 8, /* after a doorbell; no real host waits sooner */
};

#define SIMULATOR_FUNCTIONS(F) \
  F(create) F(destroy) F(read) F(write) F(run) F(wait_irq) F(edges) F(violation)

typedef struct {
#define DECLARE(name)                                                        \
  __typeof__(falcon_sim_##name)* name; /* NOLINT(bugprone-macro-parentheses) \
                                        */
  SIMULATOR_FUNCTIONS(DECLARE)
#undef DECLARE
  falcon_sim* sim;
  uint64_t memory[DMA_BUFFER_BYTES / 8];
} simulation;

/* A design that has broken an AXI rule or an assertion would fail on a board, so it fails here. */
static int rtl_read(void* context, uint32_t offset, uint32_t* value) {
  simulation* rtl = context;
  return rtl->read(rtl->sim, offset, value) || rtl->violation(rtl->sim);
}

static int rtl_write(void* context, uint32_t offset, uint32_t value) {
  simulation* rtl = context;
  return rtl->write(rtl->sim, offset, value);
}

static int rtl_wait(void* context, uint32_t microseconds) {
  simulation* rtl = context;
  rtl->run(rtl->sim, CYCLES_FOR_INTERRUPT_TO_FALL);
  const uint64_t cycles = (uint64_t)microseconds * CYCLES_PER_MICROSECOND;
  const bool is_cut = cycles > MOST_CYCLES_OF_A_WAIT;
  const bool raised = rtl->wait_irq(rtl->sim, is_cut ? MOST_CYCLES_OF_A_WAIT : cycles);
  return raised || is_cut ? 0 : FALCON_FPGA_NO_INTERRUPT;
}

static uint64_t rtl_now(void* context) {
  simulation* rtl = context;
  return rtl->edges(rtl->sim) / CYCLES_PER_MICROSECOND;
}

static const char* rtl_failure(void* context) {
  simulation* rtl = context;
  return rtl->violation(rtl->sim);
}

static void rtl_close(void* context, int memory_in_use) {
  (void)memory_in_use; /* the bus ends with the simulation */
  simulation* rtl = context;
  rtl->destroy(rtl->sim);
  falcon_fpga_secret_free(rtl);
}

/* The library is never unloaded: Verilator's run-time leaves thread-local destructors behind. */
static falcon_fpga_status start(simulation* rtl, const char* path) {
  if (!path) path = secure_getenv("FALCON_FPGA_RTL_LIBRARY");
#ifdef FALCON_FPGA_DEFAULT_RTL_LIBRARY
  if (!path) path = FALCON_FPGA_DEFAULT_RTL_LIBRARY;
#endif
  void* library = path ? dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE) : NULL;
  if (!library) {
    return fail(FALCON_FPGA_ERROR_BACKEND,
                "the rtl backend needs the Verilated design: run `make` in a checkout of "
                "falcon-fpga, then use its scripts/run, or set FALCON_FPGA_RTL_LIBRARY to its "
                "build/sim/libfalcon_sim_s1k1v1.so%s%s",
                path ? ": " : "", path ? dlerror() : "");
  }
#define BIND(name)                                                        \
  rtl->name = (__typeof__(rtl->name))dlsym(library, "falcon_sim_" #name); \
  if (!rtl->name)                                                         \
    return fail(FALCON_FPGA_ERROR_BACKEND, "%s is not a Verilated falcon_accel", path);
  SIMULATOR_FUNCTIONS(BIND)
#undef BIND
  rtl->sim = rtl->create(&(falcon_sim_config){.memory = (uint8_t*)rtl->memory,
                                              .memory_bytes = sizeof rtl->memory,
                                              .memory_address = SIMULATED_BUS_ADDRESS,
                                              .latency = FALCON_SIM_DEFAULT_LATENCY});
  return rtl->sim ? FALCON_FPGA_OK : fail(FALCON_FPGA_ERROR_BACKEND, "%s did not start", path);
}

falcon_fpga_status open_rtl(const char* const* settings, falcon_fpga_transport* transport) {
  simulation* rtl = falcon_fpga_secret_alloc(sizeof *rtl);
  if (!rtl) return FALCON_FPGA_ERROR_SYSTEM;
  const falcon_fpga_status status = start(rtl, settings[0]);
  if (status) {
    falcon_fpga_secret_free(rtl);
    return status;
  }
  transport->context = rtl;
  transport->flags = FALCON_FPGA_TRANSPORT_ORDINARY_MEMORY;
  transport->memory = rtl->memory;
  transport->memory_bytes = sizeof rtl->memory;
  transport->memory_bus_address = SIMULATED_BUS_ADDRESS;
  transport->read32 = rtl_read;
  transport->write32 = rtl_write;
  transport->wait = rtl_wait;
  transport->now_microseconds = rtl_now;
  transport->close = rtl_close;
  transport->failure = rtl_failure;
  return FALCON_FPGA_OK;
}
