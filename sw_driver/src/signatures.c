/* The public calls that sign and verify whole messages. A single one is a batch of one. */
#include <string.h>

#include "batch.h"
#include "handles.h"
#include "schemes.h"

static falcon_fpga_status check_signing(const falcon_fpga_device* device,
                                        const falcon_fpga_sign_request* request,
                                        const falcon_fpga_seed* seed) {
  REQUIRE(request->signer, "the signer");
  if (request->signer->device != device) {
    return fail(FALCON_FPGA_ERROR_ARGUMENT, "the signer belongs to another device");
  }
  if (request->signer->is_closed) return fail_as_closed("signer");
  TRY(check_format(request->format, FALCON_FPGA_FORMAT_COMPRESSED,
                   public_key_of(&request->signer->key)));
  if (seed) TRY(check_seed(seed->seed, seed->seed_bytes));
  REQUIRE(request->message || !request->message_bytes, "the message");
  return request->signature ? FALCON_FPGA_OK
                            : check_output(NULL, &request->signature_bytes, 0, "the signature");
}

static falcon_fpga_status check_verifying(const falcon_fpga_verify_request* request) {
  REQUIRE(request->message || !request->message_bytes, "the message");
  return check_verification(request->format, (span){request->public_key, request->public_key_bytes},
                            (span){request->signature, request->signature_bytes});
}

falcon_fpga_status check_batch(const falcon_fpga_batch* batch) {
  TRY(check_structure(batch, sizeof *batch, "the batch"));
  REQUIRE(batch->sign_requests || batch->verify_requests || !batch->count, "the list of requests");
  if (batch->verify_requests && (batch->sign_requests || batch->seeds)) {
    return fail(FALCON_FPGA_ERROR_ARGUMENT, "a batch either signs or verifies");
  }
  return FALCON_FPGA_OK;
}

/* Requests that follow each other with one signer share one reference. */
static void for_each_signer(const falcon_fpga_batch* batch, void (*action)(falcon_fpga_signer*)) {
  const falcon_fpga_signer* previous = NULL;
  for (size_t i = 0; batch->sign_requests && i < batch->count; i++) {
    falcon_fpga_signer* const signer = batch->sign_requests[i].signer;
    if (signer == previous) continue;
    previous = signer;
    if (signer) action(signer);
  }
}

static void clear_outputs(falcon_fpga_batch* batch) {
  batch->done = batch->cycles = 0;
  batch->status = FALCON_FPGA_OK;
  batch->failed_request = batch->count;
  batch->error[0] = '\0';
}

void open_batch(const falcon_fpga_device* device, falcon_fpga_batch* batch) {
  clear_outputs(batch);
  for_each_signer(batch, hold_signer);
  for (size_t i = 0; i < batch->count; i++) {
    const falcon_fpga_status refusal = batch->sign_requests
                                           ? check_signing(device, &batch->sign_requests[i],
                                                           batch->seeds ? &batch->seeds[i] : NULL)
                                           : check_verifying(&batch->verify_requests[i]);
    *status_of_request(batch, i) = REQUEST_PENDING;
    if (refusal) settle_request(batch, i, refusal);
  }
}

void close_batch(falcon_fpga_batch* batch) {
  for_each_signer(batch, release_signer);
  batch->done = batch->count;
  for (size_t i = 0; batch->status && i < batch->count; i++) {
    batch->done -= *status_of_request(batch, i) == FALCON_FPGA_ERROR_CANCELLED;
  }
}

/* Leaves the cause of a failure, as it is in the batch, as this thread's last error. */
static falcon_fpga_status run(falcon_fpga_device* device, falcon_fpga_batch* batch) {
  const falcon_fpga_status refusal = begin_call(device);
  if (refusal) {
    clear_outputs(batch);
    for (size_t i = 0; i < batch->count; i++) *status_of_request(batch, i) = refusal;
    memcpy(batch->error, falcon_fpga_last_error(), sizeof batch->error);
    return batch->status = refusal;
  }
  open_batch(device, batch);
  device->service->run(device->backend, batch);
  close_batch(batch);
  report_progress(batch);
  set_last_cycles(batch->cycles);
  return end_call(device,
                  batch->status ? falcon_fpga_fail(batch->status, batch->error) : FALCON_FPGA_OK);
}

falcon_fpga_status falcon_fpga_run_batch(falcon_fpga_device* device, falcon_fpga_batch* batch) {
  set_last_cycles(0);
  TRY(check_batch(batch));
  const falcon_fpga_status status = run(device, batch);
  if (batch->failed_request == batch->count) return status;
  return fail(status, "request %zu: %s", batch->failed_request, batch->error);
}

falcon_fpga_status falcon_fpga_sign_many(falcon_fpga_device* device,
                                         falcon_fpga_sign_request* requests, size_t count) {
  falcon_fpga_batch batch = {.size = sizeof batch, .sign_requests = requests, .count = count};
  return falcon_fpga_run_batch(device, &batch);
}

falcon_fpga_status falcon_fpga_verify_many(falcon_fpga_device* device,
                                           falcon_fpga_verify_request* requests, size_t count) {
  falcon_fpga_batch batch = {.size = sizeof batch, .verify_requests = requests, .count = count};
  return falcon_fpga_run_batch(device, &batch);
}

static falcon_fpga_status sign(falcon_fpga_signer* signer, falcon_fpga_format format, span message,
                               const falcon_fpga_seed* seed, void* signature,
                               size_t* signature_bytes) {
  set_last_cycles(0);
  REQUIRE(signer, "the signer");
  TRY(check_output(signature, signature_bytes, 0, "the signature"));
  falcon_fpga_sign_request request = {.signer = signer,
                                      .message = message.data,
                                      .message_bytes = message.bytes,
                                      .signature = signature,
                                      .signature_bytes = *signature_bytes,
                                      .format = format};
  falcon_fpga_batch batch = {
      .size = sizeof batch, .sign_requests = &request, .count = 1, .seeds = seed};
  TRY(run(signer->device, &batch));
  *signature_bytes = request.signature_bytes;
  return FALCON_FPGA_OK;
}

falcon_fpga_status falcon_fpga_sign(falcon_fpga_signer* signer, falcon_fpga_format format,
                                    const void* message, size_t message_bytes, void* signature,
                                    size_t* signature_bytes) {
  return sign(signer, format, (span){message, message_bytes}, NULL, signature, signature_bytes);
}

falcon_fpga_status falcon_fpga_sign_seeded(falcon_fpga_signer* signer, falcon_fpga_format format,
                                           const void* message, size_t message_bytes,
                                           const void* seed, size_t seed_bytes, const void* nonce,
                                           void* signature, size_t* signature_bytes) {
  return sign(signer, format, (span){message, message_bytes},
              &(falcon_fpga_seed){seed, seed_bytes, nonce}, signature, signature_bytes);
}

falcon_fpga_status falcon_fpga_verify(falcon_fpga_device* device, falcon_fpga_format format,
                                      const void* public_key, size_t public_key_bytes,
                                      const void* message, size_t message_bytes,
                                      const void* signature, size_t signature_bytes) {
  set_last_cycles(0);
  falcon_fpga_verify_request request = {.public_key = public_key,
                                        .public_key_bytes = public_key_bytes,
                                        .message = message,
                                        .message_bytes = message_bytes,
                                        .signature = signature,
                                        .signature_bytes = signature_bytes,
                                        .format = format};
  falcon_fpga_batch batch = {.size = sizeof batch, .verify_requests = &request, .count = 1};
  return run(device, &batch);
}
