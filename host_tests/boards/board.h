/* A Zynq board around a simulated design: its memory, a cache that is not coherent with it, the
 * interrupt's way through Linux, and time. It is linked with the driver's own objects, in place of
 * transports/processor.c, into a libfalcon_fpga.so that a program preloads.
 *
 * All of its work happens inside functions named board_*, which callgrind can leave out as long
 * as none calls another. */
#ifndef HOST_TESTS_BOARDS_BOARD_H_
#define HOST_TESTS_BOARDS_BOARD_H_

#include <stdbool.h>

#include "falcon_sim.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { MEMORY_BYTES = 2 << 20, LINE_BYTES = 64, CYCLES_PER_MICROSECOND = 200, MAX_SITES = 32 };
#define MEMORY_ADDRESS UINT64_C(0x800000000)

/* board.py repeats this. */
typedef struct {
  falcon_sim* sim;
  uint8_t* memory;
  uint64_t seed; /* of the cache's own doings; with 0 it keeps every line for as long as it may */
  uint64_t is_32_bit, loses_interrupts;
  /* The places in the driver that have cleaned or invalidated, and the one, from 1, to ignore. */
  uint64_t sites, ignored_site;
  uint64_t system_calls, accesses, lines_cleaned, lines_invalidated, interrupts, aborts;
} board_state;

#pragma GCC visibility push(default)
extern board_state board;
/* Starts afresh, with a library of falcon_sim.h. A program's first design is $BOARD_DESIGN. */
void board_power_on(const char* design);
/* A new mapping of memory, through the cache or else write-combining. munmap ends it. */
void* board_map_memory(size_t offset, size_t bytes, bool cached);
/* The page of the axi_intc, whose input 0 is the design's interrupt. */
void* board_interrupt_controller(void);
uint32_t board_read(uint32_t offset);
void board_write(uint32_t offset, uint32_t value);
#pragma GCC visibility pop

/* board.c: lets time pass, and returns early, with true, if an interrupt comes and may end it. */
bool pass_time(uint64_t cycles, bool until_interrupt);
bool irq_is_high(void);

/* cache.c */
void reset_cache(void);
void stir_cache(void);
void finish_cleans(void);

/* linux.c: true if the interrupt's handler has run. */
bool deliver_interrupt(void);
extern uint32_t interrupt_controller[1024];
void board_write_controller(uint32_t offset, uint32_t value);

#ifdef __cplusplus
}
#endif

#endif /* HOST_TESTS_BOARDS_BOARD_H_ */
