/* The instructions that reach a board's hardware. Tests link a stand-in in place of this file. */
#include "falcon_bus.h"
#include "falcon_mmio.h"
#include "transports/transports.h"

uint32_t mmio_read(const volatile void* registers, uint32_t offset) {
  uint32_t value;
  falcon_mmio_read32((void*)registers, offset, &value);
  return value;
}

void mmio_write(volatile void* registers, uint32_t offset, uint32_t value) {
  falcon_mmio_write32((void*)registers, offset, value);
}

void memory_barrier(void) { falcon_order_memory_and_registers(); }

#ifdef __aarch64__
static size_t line_bytes;

bool can_maintain_cache(void) {
  uint64_t type;
  __asm__("mrs %0, ctr_el0" : "=r"(type));
  line_bytes = (size_t)4 << (type >> 16 & 15);
  /* A write-back must not cover more than one of the driver's lines. 0 means an unknown size. */
  const unsigned write_back_granule = type >> 24 & 15;
  return write_back_granule && 4 << write_back_granule <= FALCON_CACHE_LINE_BYTES;
}

#define ON_EACH_LINE(instruction)                                         \
  for (const char* const end = start + bytes; start < end; start += step) \
  __asm__ volatile(instruction ", %0" : : "r"(start) : "memory")

int clean_cache(const char* start, size_t bytes) {
  const size_t step = line_bytes;
  ON_EACH_LINE("dc cvac");
  return 0;
}

/* User space cannot invalidate without cleaning. That is harmless, as no line here is dirty. */
int invalidate_cache(const char* start, size_t bytes) {
  const size_t step = line_bytes;
  ON_EACH_LINE("dc civac");
  falcon_order_memory_and_registers();
  return 0;
}
#else
/* An x86 keeps its cache coherent with DMA. 32-bit Arm lets only the kernel maintain it. */
bool can_maintain_cache(void) {
#ifdef __x86_64__
  return true;
#else
  return false;
#endif
}

int clean_cache(const char* start, size_t bytes) { return (void)start, (void)bytes, 0; }
int invalidate_cache(const char* start, size_t bytes) { return (void)start, (void)bytes, 0; }
#endif
