/* Messages that arrive in parts. A stream holds back at most one piece, and holds no core. */
#include <stdlib.h>
#include <string.h>

#include "batch.h"
#include "local/messages.h"
#include "local/operations.h"

typedef struct {
  accelerator* accelerator;
  message work;
  uint64_t cycles;
  size_t signature_bytes, capacity, held_bytes, most_held;
  uint8_t public_key[MAX_KEY_BYTES], signature[FALCON_FPGA_MAX_SIGNATURE_BYTES];
  uint8_t held[];
} stream;

void local_stream_free(void* state) {
  stream* const self = state;
  explicit_bzero(self->held, self->most_held);
  explicit_bzero(&self->work, sizeof self->work); /* the hash states */
  free(self);
}

static void keep_copy(span* input, uint8_t* copy) {
  input->data = memcpy(copy, input->data, input->bytes);
}

static falcon_fpga_status begin_verifying(stream* self, falcon_fpga_format format, span public_key,
                                          span signature) {
  TRY(prepare_verification(&self->work, self->accelerator, format, public_key, signature));
  keep_copy(&self->work.job.wire.key, self->public_key);
  keep_copy(&self->work.job.wire.signature, self->signature);
  return FALCON_FPGA_OK;
}

falcon_fpga_status local_stream_open(void* backend, signing_key* key, falcon_fpga_format format,
                                     span public_key, span signature, void** opened) {
  accelerator* const owner = backend;
  stream* const self = malloc(sizeof *self + owner->channel.piece_bytes);
  if (!self) return fail_for_lack_of_memory();
  self->accelerator = owner;
  self->cycles = self->held_bytes = self->most_held = 0;
  self->capacity = owner->channel.piece_bytes;
  const falcon_output made = {self->signature, sizeof self->signature, &self->signature_bytes};
  const falcon_fpga_status status =
      key ? prepare_signing(&self->work, owner, key->state, format, NULL, made)
          : begin_verifying(self, format, public_key, signature);
  if (status) {
    local_stream_free(self);
  } else {
    *opened = self;
  }
  return status;
}

static falcon_fpga_status send_piece(stream* self, const void* bytes) {
  if (caller_gave_up()) return fail_as_cancelled();
  self->held_bytes = 0;
  return run_message(self->accelerator, &self->work, (span){bytes, self->capacity}, false,
                     &self->cycles);
}

falcon_fpga_status local_stream_update(void* state, span data) {
  stream* const self = state;
  for (const uint8_t* next = data.data; data.bytes;) {
    if (self->held_bytes == self->capacity) TRY(send_piece(self, self->held));
    const size_t room = self->capacity - self->held_bytes;
    const size_t taken = data.bytes < room ? data.bytes : room;
    if (data.bytes > self->capacity && !self->held_bytes) {
      TRY(send_piece(self, next));
    } else {
      memcpy(self->held + self->held_bytes, next, taken);
      self->held_bytes += taken;
      if (self->held_bytes > self->most_held) self->most_held = self->held_bytes;
    }
    next += taken;
    data.bytes -= taken;
  }
  return FALCON_FPGA_OK;
}

falcon_fpga_status local_stream_final(void* state, uint8_t* signature, size_t* signature_bytes) {
  stream* const self = state;
  const falcon_fpga_status status = run_message(
      self->accelerator, &self->work, (span){self->held, self->held_bytes}, true, &self->cycles);
  set_last_cycles(self->cycles);
  if (status || !signature) return status;
  memcpy(signature, self->signature, *signature_bytes = self->signature_bytes);
  return FALCON_FPGA_OK;
}
