/* Signing or verifying one message as a task, for batches and streams alike. */
#ifndef FALCON_DRIVER_LOCAL_MESSAGES_H_
#define FALCON_DRIVER_LOCAL_MESSAGES_H_

#include "local/accelerator.h"

/* It points into itself, and must not move. */
typedef struct {
  task task;
  falcon_pieces pieces;
  falcon_pieces check; /* verify-after-sign, which hashes the message afresh on a verifier */
  span message;        /* as it was launched */
  bool wants_check, is_checking;
  bool draws_seed, draws_nonce;
  /* In verification the size as given, for the error if no signature can have it. */
  size_t signature_bytes;
  uint8_t signature[FALCON_FPGA_MAX_SIGNATURE_BYTES]; /* a new one, until it has been checked */
} message_task;

falcon_fpga_status require_core(const accelerator* accelerator, core_kind kind);
/* A degree that no design has is left for the core to refuse. */
falcon_fpga_status require_parameters(const accelerator* accelerator, falcon_fpga_scheme scheme,
                                      unsigned degree);

/* An error if signatures are to be checked, and nothing can check them. */
falcon_fpga_status require_check(const accelerator* accelerator);

/* These set all of the task but its steps and order. With a NULL seed, seed and nonce are fresh. */
void prepare_signing(message_task* work, const accelerator* accelerator, key* key,
                     falcon_fpga_format format, const falcon_fpga_seed* seed);
falcon_fpga_status prepare_verification(message_task* work, const accelerator* accelerator,
                                        falcon_fpga_format format, span public_key, span signature);

/* Makes the first job for the message, or for what is left of a stream. */
void launch_message(message_task* work, span message);

/* Runs a task that has been launched, as an order of its own, and adds its cycles to `cycles`. */
falcon_fpga_status run_message(accelerator* accelerator, message_task* work, uint64_t* cycles);

/* For the steps of a task in a batch. */
falcon_fpga_status draw_randomness(accelerator* accelerator, task* task);
void rewind_message(task* task);
/* For `ended`: true if it has queued another job. If not, `status` becomes the task's own. */
bool continue_message(accelerator* accelerator, message_task* work, falcon_fpga_status* status);

#endif /* FALCON_DRIVER_LOCAL_MESSAGES_H_ */
