/* Memory for keys and seeds. falcon_fpga.h declares how it is taken and given back. */
#ifndef FALCON_DRIVER_SECRETS_H_
#define FALCON_DRIVER_SECRETS_H_

#include "errors.h"

/* An error unless this memory from falcon_fpga_secret_alloc is locked against swapping. */
falcon_fpga_status require_locked(const void* secret);

/* Unlike memcpy, it leaves nothing in vector registers, which signals and dumps save. */
void copy_secret(void* to, const void* from, size_t bytes);

#endif /* FALCON_DRIVER_SECRETS_H_ */
