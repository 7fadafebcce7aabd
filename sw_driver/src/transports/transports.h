/* The built-in backends. Each fills in a zeroed transport, or fails having kept nothing. */
#ifndef FALCON_DRIVER_TRANSPORTS_H_
#define FALCON_DRIVER_TRANSPORTS_H_

#include <stdbool.h>

#include "errors.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { DMA_BUFFER_BYTES = 1 << 20, MAX_SETTINGS = 3 };

/* Where the simulated backends put their buffer: in ZynqMP's high DDR, so that both halves of every
 * address register matter. */
#define SIMULATED_BUS_ADDRESS UINT64_C(0x800000000)

/* `settings` has the values in the order of the table in backends.c, or NULL for each not given. */
falcon_fpga_status open_model(const char* const* settings, falcon_fpga_transport* transport);
falcon_fpga_status open_rtl(const char* const* settings, falcon_fpga_transport* transport);
falcon_fpga_status open_uio(const char* const* settings, falcon_fpga_transport* transport);
falcon_fpga_status open_xrt(const char* const* settings, falcon_fpga_transport* transport);

/* Leaves `value` as it is for a NULL `text`. */
falcon_fpga_status parse_setting(const char* text, unsigned most, unsigned* value);

/* Register access, ordered after earlier and before later accesses to the DMA buffer. */
uint32_t mmio_read(const volatile void* registers, uint32_t offset);
void mmio_write(volatile void* registers, uint32_t offset, uint32_t value);
/* That order, for registers that are reached in another way. */
void memory_barrier(void);

/* The other two may be called only after this has said yes. They take whole lines, and return 0 as
 * a bus's callbacks do. A clean is complete at the next barrier or write to a register. */
bool can_maintain_cache(void);
int clean_cache(const char* start, size_t bytes);
int invalidate_cache(const char* start, size_t bytes);

#ifdef __cplusplus
}
#endif

#endif /* FALCON_DRIVER_TRANSPORTS_H_ */
