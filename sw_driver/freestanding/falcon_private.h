/* Shared by the sources of this folder, and not for their callers. */
#ifndef FALCON_PRIVATE_H_
#define FALCON_PRIVATE_H_

#include "falcon_bare.h"

#define TRY(call)                        \
  do {                                   \
    const falcon_outcome tried = (call); \
    if (tried) return tried;             \
  } while (0)

/* What the doorbell and the rings have in common. Offsets are in the DMA buffer. */
falcon_outcome falcon_bus_write_address(const falcon_bus* bus, uint32_t low, size_t offset);

/* In between, the caller fills in `device->message.whole` and calls falcon_bare_update. */
void falcon_bare_begin_message(falcon_bare_device* device);
falcon_outcome falcon_bare_end_message(falcon_bare_device* device);

#endif /* FALCON_PRIVATE_H_ */
