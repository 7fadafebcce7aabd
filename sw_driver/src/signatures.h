/* Signing and verification as tasks, shared by the single calls, batches and streams. */
#ifndef FALCON_DRIVER_SIGNATURES_H_
#define FALCON_DRIVER_SIGNATURES_H_

#include "device.h"

enum { SIGNATURE_PREFIX_BYTES = 1 + FALCON_JOB_NONCE_BYTES }; /* the header byte and the nonce */

/* A message on its way through one kind of core. The hash state returns to the host after each
 * piece, so the next piece may go to any core of that kind. */
typedef struct {
  job whole; /* the job as it would be if the message fitted, less the message */
  job_input unsent;
  size_t piece_bytes;
  bool started, ended;
  uint8_t context[FALCON_JOB_CONTEXT_BYTES];
} pieces;

/* The job for the next piece of `unsent`. Unless `ends`, more of the message is still to come. */
job next_piece(pieces* message, bool ends);

typedef struct {
  task task;
  pieces message;
  size_t signature_bytes; /* as given, for the error if no signature can have that length */
} verification;

typedef struct {
  task task;
  pieces message;
  pieces check; /* verify-after-sign, which hashes the message afresh on the verification core */
  bool checking;
  uint8_t seed[FRESH_SEED_BYTES];
  /* The signature stays here until it has been checked. Its nonce is here from the start. */
  uint8_t signature[FALCON_FPGA_MAX_SIGNATURE_BYTES];
  size_t signature_bytes;
} signing;

/* Each kind has three steps around run_tasks: prepare, launch with the message (or what is left of
 * it), and conclude. The structures point into themselves, and must not move in between. */

falcon_fpga_status prepare_verification(verification* work, falcon_fpga_device* device,
                                        falcon_fpga_format format, job_input public_key,
                                        job_input signature);
falcon_fpga_status launch_verification(verification* work, job_input message);
falcon_fpga_status conclude_verification(const verification* work);

/* With a NULL seed, the seed and the nonce are fresh. */
falcon_fpga_status prepare_signing(signing* work, falcon_fpga_signer* signer,
                                   falcon_fpga_format format, const job_input* seed,
                                   const void* nonce);
falcon_fpga_status launch_signing(signing* work, job_input message);
/* Wipes `work`, whatever the outcome. */
falcon_fpga_status conclude_signing(signing* work, void* signature, size_t* signature_bytes);

#endif /* FALCON_DRIVER_SIGNATURES_H_ */
