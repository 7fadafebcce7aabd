/* For test_aarch64.py: prints its buffer's address, hands a job over and takes a result back. */
#include <stdio.h>

#include "transports/transports.h"

static _Alignas(256) char buffer[4096];
static uint32_t registers[4];

int main(void) {
  if (!can_maintain_cache()) return 3;
  printf("%p\n", (void*)buffer);
  clean_cache(buffer + 64, 192);
  mmio_write(registers, 4, 1);
  invalidate_cache(buffer + 1024, 128);
  return mmio_read(registers, 4) != 1;
}
