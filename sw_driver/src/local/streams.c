/* Messages that arrive in parts. Between its pieces, a stream holds no core. */
#include <stdlib.h>
#include <string.h>

#include "local/messages.h"
#include "local/operations.h"

typedef struct {
  accelerator* accelerator;
  message work;
  uint64_t cycles;
  size_t signature_bytes;
  uint8_t public_key[MAX_KEY_BYTES], signature[FALCON_FPGA_MAX_SIGNATURE_BYTES];
} stream;

static void keep_copy(span* input, uint8_t* copy) {
  input->data = memcpy(copy, input->data, input->bytes);
}

falcon_fpga_status local_stream_open(void* backend, const stream_purpose* purpose, void** opened,
                                     size_t* piece_bytes) {
  stream* const self = *opened = malloc(sizeof *self);
  if (!self) return fail_for_lack_of_memory();
  self->accelerator = backend;
  self->cycles = 0;
  *piece_bytes = self->accelerator->channel.piece_bytes;
  if (purpose->key) {
    const falcon_output made = {self->signature, sizeof self->signature, &self->signature_bytes};
    return prepare_signing(&self->work, backend, purpose->key->state, purpose->format, NULL, made);
  }
  TRY(prepare_verification(&self->work, backend, purpose->format, purpose->public_key,
                           purpose->signature));
  keep_copy(&self->work.job.wire.key, self->public_key);
  keep_copy(&self->work.job.wire.signature, self->signature);
  return FALCON_FPGA_OK;
}

falcon_fpga_status local_stream_piece(void* state, span piece, bool ends, uint8_t* signature,
                                      size_t* signature_bytes) {
  stream* const self = state;
  const falcon_fpga_status status =
      run_message(self->accelerator, &self->work, piece, ends, &self->cycles);
  if (ends) set_last_cycles(self->cycles);
  if (status || !signature) return status;
  memcpy(signature, self->signature, *signature_bytes = self->signature_bytes);
  return FALCON_FPGA_OK;
}

void local_stream_free(void* state) {
  explicit_bzero(&((stream*)state)->work, sizeof(message)); /* the hash states */
  free(state);
}
