/* Messages that arrive in parts. A stream holds back at most one piece, and holds no core. */
#include <stdlib.h>
#include <string.h>

#include "batch.h"
#include "local/messages.h"
#include "local/operations.h"
#include "local/pump.h"

typedef struct {
  accelerator* accelerator;
  message_task work;
  uint64_t cycles;
  uint8_t public_key[MAX_KEY_BYTES];
  size_t capacity, held_bytes;
  uint8_t held[];
} stream;

void local_stream_free(void* state) {
  stream* const self = state;
  explicit_bzero(self, sizeof *self + self->capacity);
  free(self);
}

/* The verifier needs the nonce from the first piece on, where it will be in the signature. */
static falcon_fpga_status begin_signing(stream* self, key* key, falcon_fpga_format format) {
  message_task* const work = &self->work;
  TRY(require_check(self->accelerator));
  prepare_signing(work, self->accelerator, key, format, NULL);
  work->draws_nonce = false;
  work->pieces.whole.nonce.data = work->signature + 1;
  return fill_random(work->signature + 1, FALCON_JOB_NONCE_BYTES);
}

static void keep_copy(span* input, uint8_t* copy) {
  input->data = memcpy(copy, input->data, input->bytes);
}

static falcon_fpga_status begin_verifying(stream* self, falcon_fpga_format format, span public_key,
                                          span signature) {
  message_task* const work = &self->work;
  TRY(prepare_verification(work, self->accelerator, format, public_key, signature));
  keep_copy(&work->pieces.whole.key, self->public_key);
  keep_copy(&work->pieces.whole.signature, work->signature);
  return FALCON_FPGA_OK;
}

falcon_fpga_status local_stream_open(void* backend, signing_key* key, falcon_fpga_format format,
                                     span public_key, span signature, void** opened) {
  accelerator* const owner = backend;
  stream* const self = calloc(1, sizeof *self + owner->channel.piece_bytes);
  if (!self) return fail_for_lack_of_memory();
  self->accelerator = owner;
  self->capacity = owner->channel.piece_bytes;
  const falcon_fpga_status status = key ? begin_signing(self, key->state, format)
                                        : begin_verifying(self, format, public_key, signature);
  if (status) {
    local_stream_free(self);
  } else {
    *opened = self;
  }
  return status;
}

/* With verify-after-sign, the signing and the verification core hash the piece side by side. */
static falcon_fpga_status send_held_piece(stream* self) {
  if (caller_gave_up()) return fail_as_cancelled();
  message_task* const work = &self->work;
  task own = {0}, check = {.is_uncounted = true};
  work->pieces.unsent = work->check.unsent = (span){self->held, self->held_bytes};
  falcon_next_piece(&work->pieces, false, &own.job);
  if (work->wants_check) falcon_next_piece(&work->check, false, &check.job);
  self->held_bytes = 0;
  return run_tasks(self->accelerator, (task* const[]){&own, &check}, 1 + work->wants_check,
                   &self->cycles);
}

falcon_fpga_status local_stream_update(void* state, span data) {
  stream* const self = state;
  for (size_t done = 0; done < data.bytes;) {
    if (self->held_bytes == self->capacity) TRY(send_held_piece(self));
    const size_t room = self->capacity - self->held_bytes, left = data.bytes - done;
    const size_t taken = left < room ? left : room;
    memcpy(self->held + self->held_bytes, (const uint8_t*)data.data + done, taken);
    self->held_bytes += taken;
    done += taken;
  }
  return FALCON_FPGA_OK;
}

falcon_fpga_status local_stream_final(void* state, uint8_t* signature, size_t* signature_bytes) {
  stream* const self = state;
  launch_message(&self->work, (span){self->held, self->held_bytes});
  const falcon_fpga_status status = run_message(self->accelerator, &self->work, &self->cycles);
  set_last_cycles(self->cycles);
  if (status || !signature) return status;
  *signature_bytes = self->work.signature_bytes;
  memcpy(signature, self->work.signature, *signature_bytes);
  return FALCON_FPGA_OK;
}
