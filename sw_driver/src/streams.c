/* The public calls for messages that arrive in parts. A stream holds back at most one piece. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "batch.h"
#include "handles.h"
#include "schemes.h"

struct falcon_fpga_stream {
  falcon_fpga_device* device;
  falcon_fpga_signer* signer; /* NULL in verification */
  /* A child must not continue the stream: it would sign under its parent's nonce. */
  process owner;
  pthread_mutex_t turn; /* guards the rest */
  void* state;          /* the service's */
  outcome failure;      /* which every later call repeats */
  uint8_t* held;
  size_t piece_bytes, held_bytes, most_held;
};

static falcon_fpga_status open_stream(falcon_fpga_device* device, falcon_fpga_signer* signer,
                                      const stream_purpose* purpose, falcon_fpga_stream** opened) {
  if (signer && signer->is_closed) return fail_as_closed("signer");
  TRY(signer ? check_format(purpose->format, FALCON_FPGA_FORMAT_COMPRESSED,
                            public_key_of(&signer->key))
             : check_verification(purpose->format, purpose->public_key, purpose->signature));
  falcon_fpga_stream* const stream = *opened = malloc(sizeof *stream);
  if (!stream) return fail_for_lack_of_memory();
  *stream = (falcon_fpga_stream){.device = device,
                                 .signer = signer,
                                 .owner = this_process(),
                                 .turn = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP};
  hold_device(device);
  if (signer) hold_signer(signer);
  TRY(device->service->stream_open(device->backend, purpose, &stream->state, &stream->piece_bytes));
  stream->held = malloc(stream->piece_bytes);
  return stream->held ? FALCON_FPGA_OK : fail_for_lack_of_memory();
}

static falcon_fpga_status start(falcon_fpga_device* device, falcon_fpga_signer* signer,
                                stream_purpose purpose, falcon_fpga_stream** stream) {
  set_last_cycles(0);
  REQUIRE(stream, "the place for the stream");
  *stream = NULL;
  REQUIRE(device, "the device or signer");
  TRY(begin_call(device));
  outcome opening = {0};
  keep_first_failure(&opening, open_stream(device, signer, &purpose, stream));
  if (opening.status) falcon_fpga_stream_free(*stream), *stream = NULL;
  return end_call(device, recall(&opening));
}

falcon_fpga_status falcon_fpga_sign_init(falcon_fpga_signer* signer, falcon_fpga_format format,
                                         falcon_fpga_stream** stream) {
  return start(signer ? signer->device : NULL, signer,
               (stream_purpose){key_of(signer), .format = format}, stream);
}

falcon_fpga_status falcon_fpga_verify_init(falcon_fpga_device* device, falcon_fpga_format format,
                                           const void* public_key, size_t public_key_bytes,
                                           const void* signature, size_t signature_bytes,
                                           falcon_fpga_stream** stream) {
  const span key = {public_key, public_key_bytes}, checked = {signature, signature_bytes};
  return start(device, NULL, (stream_purpose){NULL, format, key, checked}, stream);
}

static falcon_fpga_status take_turn(falcon_fpga_stream* stream) {
  REQUIRE(stream, "the stream");
  /* GUARD: stream_stays_in_its_process */
  TRY(check_process(stream->owner, "stream"));
  TRY(begin_call(stream->device));
  if (pthread_mutex_lock(&stream->turn) == 0) return FALCON_FPGA_OK;
  return end_call(stream->device,
                  fail(FALCON_FPGA_ERROR_BUSY, "this thread is using the stream already"));
}

static falcon_fpga_status end_turn(falcon_fpga_stream* stream, falcon_fpga_status status) {
  pthread_mutex_unlock(&stream->turn);
  return end_call(stream->device, status);
}

static falcon_fpga_status check_stream(const falcon_fpga_stream* stream) {
  if (stream->signer && stream->signer->is_closed) return fail_as_closed("signer");
  return recall(&stream->failure);
}

static falcon_fpga_status send_piece(falcon_fpga_stream* stream, const void* bytes) {
  if (caller_gave_up()) return fail_as_cancelled();
  stream->held_bytes = 0;
  const span piece = {bytes, stream->piece_bytes};
  return stream->device->service->stream_piece(stream->state, piece, false, NULL, NULL);
}

static falcon_fpga_status add(falcon_fpga_stream* stream, const uint8_t* data, size_t bytes) {
  TRY(check_stream(stream));
  REQUIRE(data || !bytes, "the data");
  for (size_t taken; bytes; data += taken, bytes -= taken) {
    if (stream->held_bytes == stream->piece_bytes) TRY(send_piece(stream, stream->held));
    const size_t room = stream->piece_bytes - stream->held_bytes;
    taken = bytes < room ? bytes : room;
    if (bytes > room && !stream->held_bytes) {
      TRY(send_piece(stream, data));
    } else {
      memcpy(stream->held + stream->held_bytes, data, taken);
      stream->held_bytes += taken;
      if (stream->held_bytes > stream->most_held) stream->most_held = stream->held_bytes;
    }
  }
  return FALCON_FPGA_OK;
}

falcon_fpga_status falcon_fpga_update(falcon_fpga_stream* stream, const void* data, size_t bytes) {
  TRY(take_turn(stream));
  const falcon_fpga_status status = add(stream, data, bytes);
  keep_first_failure(&stream->failure, status);
  return end_turn(stream, status);
}

/* A second ending could sign two messages under one nonce. */
static falcon_fpga_status end(falcon_fpga_stream* stream, uint8_t* signature, size_t* bytes) {
  TRY(check_stream(stream));
  if (!stream->signer != !signature) {
    return fail(FALCON_FPGA_ERROR_ARGUMENT, "the stream was started for %s",
                stream->signer ? "signing" : "verification");
  }
  keep_first_failure(&stream->failure, fail(FALCON_FPGA_ERROR_ARGUMENT, "the stream has ended"));
  const span last = {stream->held, stream->held_bytes};
  return stream->device->service->stream_piece(stream->state, last, true, signature, bytes);
}

falcon_fpga_status falcon_fpga_sign_final(falcon_fpga_stream* stream, void* signature,
                                          size_t* signature_bytes) {
  set_last_cycles(0);
  uint8_t made[FALCON_FPGA_MAX_SIGNATURE_BYTES];
  size_t bytes = sizeof made;
  TRY(take_turn(stream));
  TRY(end_turn(stream, end(stream, made, &bytes)));
  TRY(check_output(signature, signature_bytes, bytes, "the signature"));
  memcpy(signature, made, bytes);
  *signature_bytes = bytes;
  return FALCON_FPGA_OK;
}

falcon_fpga_status falcon_fpga_verify_final(falcon_fpga_stream* stream) {
  set_last_cycles(0);
  TRY(take_turn(stream));
  return end_turn(stream, end(stream, NULL, NULL));
}

void falcon_fpga_stream_free(falcon_fpga_stream* stream) {
  if (!stream) return;
  if (stream->state && is_this_process(stream->owner))
    stream->device->service->stream_free(stream->state);
  if (stream->held) explicit_bzero(stream->held, stream->most_held);
  free(stream->held);
  if (stream->signer) release_signer(stream->signer);
  falcon_fpga_release(stream->device);
  /* GUARD: free_streams */
  free(stream);
}
