/* falcon_accel in Verilator, between an AXI4-Lite master and an AXI4 memory.
 *
 * Each choice of cores is one shared library: build/sim/libfalcon_sim_s3k0v1.so has three signers,
 * no key generator and one verifier. Time passes only inside these calls. A handle belongs to one
 * thread at a time; different handles are independent. */
#ifndef FALCON_SIM_H_
#define FALCON_SIM_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef struct falcon_sim falcon_sim;

typedef struct falcon_sim_config {
  /* The caller's memory, which must outlive the handle. Any other bus address answers DECERR. */
  uint8_t* memory;
  uint64_t memory_bytes;
  uint64_t memory_address;
  /* Cycles from a read address to its first beat, and from a last write beat to its response. */
  uint32_t latency;
  /* How often each of the memory's five channels pauses: 0 to 99. */
  uint32_t stall_percent;
  /* Non-zero: every register and memory of the design starts with random contents. */
  uint32_t random_state;
  uint32_t seed;
} falcon_sim_config;

enum { FALCON_SIM_DEFAULT_LATENCY = 30, FALCON_SIM_REGISTER_BYTES = 4096 };

/* Builds the design and resets it. NULL if the configuration is out of range. */
falcon_sim* falcon_sim_create(const falcon_sim_config* config);
void falcon_sim_destroy(falcon_sim* sim);

/* One AXI4-Lite access, which takes a few cycles. 0 if the design answered OKAY, otherwise -1. */
int falcon_sim_read(falcon_sim* sim, uint32_t offset, uint32_t* value);
int falcon_sim_write(falcon_sim* sim, uint32_t offset, uint32_t value);

/* Runs for `cycles`. Unless the memory pauses at random, an idle design takes no time. */
void falcon_sim_run(falcon_sim* sim, uint64_t cycles);
/* Runs until irq is high, for at most `cycles`, and returns irq. With 0 cycles it only looks. */
int falcon_sim_wait_irq(falcon_sim* sim, uint64_t cycles);

/* The simulator's own count of rising clock edges: now, and when the design accepted the latest
 * falcon_sim_write. For a job alone in the queue, done_cycles is falcon_sim_edges after
 * falcon_sim_wait_irq, less falcon_sim_write_edge after the doorbell. */
uint64_t falcon_sim_edges(const falcon_sim* sim);
uint64_t falcon_sim_write_edge(const falcon_sim* sim);

/* NULL, or the first AXI rule or assertion that the design has broken. */
const char* falcon_sim_violation(const falcon_sim* sim);

/* Faults. */

enum falcon_sim_fault {
  FALCON_SIM_READ_SLVERR,
  FALCON_SIM_READ_DECERR,
  FALCON_SIM_WRITE_SLVERR,
  FALCON_SIM_WRITE_DECERR,
  FALCON_SIM_READ_STALL,  /* no read is answered until falcon_sim_clear_faults */
  FALCON_SIM_WRITE_STALL, /* no write is accepted until falcon_sim_clear_faults */
};

/* Lets `good_beats` more data beats of that direction pass; the fault hits the next one. */
void falcon_sim_inject(falcon_sim* sim, enum falcon_sim_fault fault, uint64_t good_beats);
void falcon_sim_clear_faults(falcon_sim* sim);
/* Pulses aresetn. The bus forgets its open transfers; the memory keeps its contents. */
void falcon_sim_reset(falcon_sim* sim);

/* The simulated state, for tests of zeroization and of bit flips; no driver may use it. */

typedef struct falcon_sim_variable {
  const char* name; /* "wrapper.", "sign0.", "keygen0." or "verify0.", then Verilator's name */
  uint8_t* data;    /* the variable itself: it may be changed between calls */
  size_t bytes;
} falcon_sim_variable;

/* Fills in the index-th register or memory and returns 0, or returns -1 past the last one. */
int falcon_sim_state(falcon_sim* sim, size_t index, falcon_sim_variable* variable);

/* The width of that register, or of each word of that memory; 0 past the last one. A word takes 1,
 * 2, 4 or 8 bytes or, if it is wider than that, a multiple of 4. */
unsigned falcon_sim_word_bits(falcon_sim* sim, size_t index);

/* Inverts a bit of a variable's data. Returns 1 if it stays so, and 0 if the variable is a wire. */
int falcon_sim_flip(falcon_sim* sim, size_t index, size_t bit);
/* Holds one such bit at `value`, 0 or 1, until the next call. Any other value lets it go. */
void falcon_sim_stick(falcon_sim* sim, size_t index, size_t bit, unsigned value);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* FALCON_SIM_H_ */
