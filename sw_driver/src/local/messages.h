/* Signing or verifying one message, for batches and streams alike. */
#ifndef FALCON_DRIVER_LOCAL_MESSAGES_H_
#define FALCON_DRIVER_LOCAL_MESSAGES_H_

#include "local/accelerator.h"

/* It points into itself, and must not move. */
typedef struct {
  job job;
  bool wants_check, is_fresh; /* the seed and the nonce are still to be drawn */
  uint8_t sets;
  size_t signature_bytes; /* to verify, as given: for the error if no signature can have it */

  /* The bytes that are to go next. Unless the message ends with them, they are one full piece. */
  span given;
  bool ends;

  /* The rest is set only for a message that is longer than one job. */
  bool is_in_pieces;
  bool is_whole; /* unlike a stream, and so can start again */
  /* A verifier hashes each early piece of a signed message afresh, beside the signer. */
  job twin;
  falcon_pieces pieces, twins_pieces;
  unsigned jobs_out;
  outcome failure;
} message;

falcon_fpga_status require_core(const accelerator* accelerator, core_kind kind);
/* A degree that no design has is left for the core to refuse. */
falcon_fpga_status require_parameters(const accelerator* accelerator, falcon_fpga_scheme scheme,
                                      unsigned degree);

/* These set all of the job but its steps and its call. Without a seed, seed and nonce are fresh. */
falcon_fpga_status prepare_signing(message* work, const accelerator* accelerator, key* key,
                                   falcon_fpga_format format, const falcon_fpga_seed* seed,
                                   falcon_output signature);
falcon_fpga_status prepare_verification(message* work, const accelerator* accelerator,
                                        falcon_fpga_format format, span public_key, span signature);

/* For the pump: queues the first job for what is `given`. */
void start_message(accelerator* accelerator, call* call, message* work);

/* The same as a call of its own, whose cycles are added to `cycles`. */
falcon_fpga_status run_message(accelerator* accelerator, message* work, span bytes, bool ends,
                               uint64_t* cycles);

/* For the steps of a job in a batch. */
falcon_fpga_status draw_randomness(accelerator* accelerator, job* job);
void rewind_message(accelerator* accelerator, job* job);
/* For `ended`: true if more jobs are to come. If not, `status` becomes the message's own. */
bool continue_message(accelerator* accelerator, message* work, falcon_fpga_status* status);

#endif /* FALCON_DRIVER_LOCAL_MESSAGES_H_ */
