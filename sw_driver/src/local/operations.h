/* The functions of the local service. service.h says what each does. */
#ifndef FALCON_DRIVER_LOCAL_OPERATIONS_H_
#define FALCON_DRIVER_LOCAL_OPERATIONS_H_

#include "local/accelerator.h"

/* batches.c */
void local_run(void* backend, falcon_fpga_batch* batch);
void make_spare_jobs(accelerator* accelerator);
void local_post(void* backend, posted_batch* posted);

/* streams.c */
falcon_fpga_status local_stream_open(void* backend, const stream_purpose* purpose, void** stream,
                                     size_t* piece_bytes);
falcon_fpga_status local_stream_piece(void* stream, span piece, bool ends, uint8_t* signature,
                                      size_t* signature_bytes);
void local_stream_free(void* stream);

/* keys.c */
falcon_fpga_status local_generate_keypair(void* backend, falcon_fpga_scheme scheme, unsigned degree,
                                          span seed, void* private_key, void* public_key);
falcon_fpga_status local_load_key(void* backend, signing_key* key);
falcon_fpga_status local_wipe_key(void* backend, signing_key* key);
falcon_job keygen_job(falcon_fpga_scheme scheme, unsigned degree, span seed, void* private_key,
                      void* public_key);

/* diagnostics.c */
falcon_fpga_status local_clock_cycles(void* backend, uint64_t* cycles);
falcon_fpga_status local_loopback(void* backend, span in, void* out);
falcon_fpga_status local_run_job(void* backend, span job, void* result, size_t* result_bytes);
falcon_fpga_status local_self_test(void* backend, bool reinstates);

/* wiping.c */
/* Ends the batches' work with the key, waits for other calls that use it, and wipes it. Once
 * this has returned anything but FALCON_FPGA_ERROR_BUSY, the pump has forgotten the key. */
falcon_fpga_status close_key(accelerator* accelerator, key* key);

falcon_fpga_status local_zeroize(void* backend);
falcon_fpga_status local_shut_down(void* backend);
void local_at_exit(void* backend);

#endif /* FALCON_DRIVER_LOCAL_OPERATIONS_H_ */
