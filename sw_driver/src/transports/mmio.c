#include "transports/transports.h"

/* The fabric is outside the processors' shareability domain, which C's fences stop at. */
static void order_memory_and_registers(void) {
#ifdef __aarch64__
  __asm__ volatile("dsb sy" ::: "memory");
#else
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
}

uint32_t mmio_read(const volatile void* registers, uint32_t offset) {
  const uint32_t value = ((const volatile uint32_t*)registers)[offset / 4];
  order_memory_and_registers();
  return value;
}

void mmio_write(volatile void* registers, uint32_t offset, uint32_t value) {
  order_memory_and_registers();
  ((volatile uint32_t*)registers)[offset / 4] = value;
}
