/* The library keeps its last error for each thread, and a goroutine may change threads between two
 * calls into C. So each function here makes a call and fetches its error in one. */
#ifndef FALCON_GO_CALLS_H_
#define FALCON_GO_CALLS_H_

#include <falcon_fpga.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

/* Go cannot call a macro. */
enum {
  PUBLIC_KEY_BYTES_512 = FALCON_FPGA_PUBLIC_KEY_BYTES(512),
  PUBLIC_KEY_BYTES_1024 = FALCON_FPGA_PUBLIC_KEY_BYTES(1024),
  PRIVATE_KEY_BYTES_512 = FALCON_FPGA_PRIVATE_KEY_BYTES(512),
  PRIVATE_KEY_BYTES_1024 = FALCON_FPGA_PRIVATE_KEY_BYTES(1024),
  SIGNATURE_BYTES_512 = FALCON_FPGA_LONGEST_SIGNATURE_BYTES(512),
  SIGNATURE_BYTES_1024 = FALCON_FPGA_LONGEST_SIGNATURE_BYTES(1024),
};

/* Returned by value, because a Go variable whose address goes to C is allocated on the heap. */
typedef struct {
  falcon_fpga_status status;
  char* cause;  /* of a failure; the caller frees it */
  size_t bytes; /* of the output */
  void* handle; /* that the call made */
} reply;

static inline reply reply_to(falcon_fpga_status status) {
  return (reply){.status = status, .cause = status ? strdup(falcon_fpga_last_error()) : NULL};
}

static inline reply with_bytes(falcon_fpga_status status, const size_t* bytes) {
  reply answer = reply_to(status);
  answer.bytes = *bytes;
  return answer;
}

static inline reply with_handle(falcon_fpga_status status, void* handle) {
  reply answer = reply_to(status);
  answer.handle = handle;
  return answer;
}

static inline reply open_device(const char* backend, uint32_t flags, uint32_t timeout_ms) {
  const falcon_fpga_options options = {sizeof options, flags, timeout_ms};
  falcon_fpga_device* device = NULL;
  const falcon_fpga_status status = falcon_fpga_open(*backend ? backend : NULL, &options, &device);
  return with_handle(status, device);
}

static inline reply shut_down(falcon_fpga_device* device) {
  return reply_to(falcon_fpga_shut_down(device));
}

static inline reply get_info(falcon_fpga_device* device, falcon_fpga_info* info) {
  info->size = sizeof *info;
  return reply_to(falcon_fpga_get_info(device, info));
}

static inline reply self_test(falcon_fpga_device* device) {
  return reply_to(falcon_fpga_self_test(device));
}

static inline reply check_health(falcon_fpga_device* device) {
  return reply_to(falcon_fpga_check_health(device));
}

static inline reply server_report(falcon_fpga_device* device, uint8_t* json, size_t bytes) {
  return with_bytes(falcon_fpga_server_report(device, (char*)json, &bytes), &bytes);
}

static inline reply generate(falcon_fpga_device* device, falcon_fpga_scheme scheme, unsigned degree,
                             const uint8_t* seed, size_t seed_bytes, uint8_t* private_key,
                             size_t private_bytes, uint8_t* public_key, size_t public_bytes) {
  return reply_to(falcon_fpga_generate_scheme_keypair(device, scheme, degree, seed, seed_bytes,
                                                      private_key, &private_bytes, public_key,
                                                      &public_bytes));
}

static inline reply load_key(falcon_fpga_device* device, const uint8_t* key, size_t bytes) {
  falcon_fpga_signer* signer = NULL;
  const falcon_fpga_status status = falcon_fpga_load_key(device, key, bytes, &signer);
  return with_handle(status, signer);
}

static inline reply open_key(falcon_fpga_device* device, const char* name) {
  falcon_fpga_signer* signer = NULL;
  const falcon_fpga_status status = falcon_fpga_open_key(device, name, &signer);
  return with_handle(status, signer);
}

static inline reply public_key_of(falcon_fpga_signer* signer, uint8_t* key, size_t bytes) {
  return with_bytes(falcon_fpga_signer_public_key(signer, key, &bytes), &bytes);
}

static inline reply signer_shut_down(falcon_fpga_signer* signer) {
  return reply_to(falcon_fpga_signer_shut_down(signer));
}

static inline reply sign(falcon_fpga_signer* signer, falcon_fpga_format format,
                         const uint8_t* message, size_t message_bytes, uint8_t* signature,
                         size_t bytes) {
  return with_bytes(falcon_fpga_sign(signer, format, message, message_bytes, signature, &bytes),
                    &bytes);
}

static inline reply sign_seeded(falcon_fpga_signer* signer, falcon_fpga_format format,
                                const uint8_t* message, size_t message_bytes, const uint8_t* seed,
                                size_t seed_bytes, const uint8_t* nonce, uint8_t* signature,
                                size_t bytes) {
  return with_bytes(falcon_fpga_sign_seeded(signer, format, message, message_bytes, seed,
                                            seed_bytes, nonce, signature, &bytes),
                    &bytes);
}

static inline reply verify(falcon_fpga_device* device, falcon_fpga_format format,
                           const uint8_t* key, size_t key_bytes, const uint8_t* message,
                           size_t message_bytes, const uint8_t* signature, size_t signature_bytes) {
  return reply_to(falcon_fpga_verify(device, format, key, key_bytes, message, message_bytes,
                                     signature, signature_bytes));
}

static inline reply sign_init(falcon_fpga_signer* signer, falcon_fpga_format format) {
  falcon_fpga_stream* stream = NULL;
  const falcon_fpga_status status = falcon_fpga_sign_init(signer, format, &stream);
  return with_handle(status, stream);
}

static inline reply verify_init(falcon_fpga_device* device, falcon_fpga_format format,
                                const uint8_t* key, size_t key_bytes, const uint8_t* signature,
                                size_t signature_bytes) {
  falcon_fpga_stream* stream = NULL;
  const falcon_fpga_status status =
      falcon_fpga_verify_init(device, format, key, key_bytes, signature, signature_bytes, &stream);
  return with_handle(status, stream);
}

static inline reply update(falcon_fpga_stream* stream, const uint8_t* data, size_t bytes) {
  return reply_to(falcon_fpga_update(stream, data, bytes));
}

static inline reply sign_final(falcon_fpga_stream* stream, uint8_t* signature, size_t bytes) {
  return with_bytes(falcon_fpga_sign_final(stream, signature, &bytes), &bytes);
}

static inline reply verify_final(falcon_fpga_stream* stream) {
  return reply_to(falcon_fpga_verify_final(stream));
}

/* Gives each request as much of `room` as it asks for. */
static inline void place_signatures(falcon_fpga_batch* batch, uint8_t* room) {
  for (size_t i = 0; i < batch->count; room += batch->sign_requests[i++].signature_bytes) {
    batch->sign_requests[i].signature = room;
  }
}

static inline reply queue_open(falcon_fpga_device* device) {
  falcon_fpga_queue* queue = NULL;
  const falcon_fpga_status status = falcon_fpga_queue_open(device, &queue);
  return with_handle(status, queue);
}

static inline reply submit(falcon_fpga_queue* queue, falcon_fpga_batch* batch) {
  return reply_to(falcon_fpga_submit(queue, batch));
}

static inline void await_batch(falcon_fpga_queue* queue) {
  poll(&(struct pollfd){falcon_fpga_queue_descriptor(queue), POLLIN, 0}, 1, -1);
}

#endif /* FALCON_GO_CALLS_H_ */
