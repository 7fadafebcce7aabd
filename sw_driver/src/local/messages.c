#include "local/messages.h"

#include <string.h>

#include "local/dispatch.h"
#include "local/pump.h"
#include "local/scheduler.h"
#include "local/wiping.h"
#include "schemes.h"

_Static_assert((int)FALCON_FPGA_FORMAT_ANY == FALCON_FORMAT_ANY &&
                   (int)FALCON_FPGA_FORMAT_COMPRESSED == FALCON_FORMAT_COMPRESSED &&
                   (int)FALCON_FPGA_FORMAT_PADDED == FALCON_FORMAT_PADDED &&
                   (int)FALCON_FPGA_FORMAT_CT == FALCON_FORMAT_CT,
               "the public formats go into jobs as they are");

falcon_fpga_status require_core(const accelerator* self, core_kind kind) {
  static const char* const names[KIND_COUNT] = {
      [KIND_SIGNER] = "signing core (falcon_sign)",
      [KIND_KEYGEN] = "key generation core (falcon_keygen)",
      [KIND_VERIFIER] = "verification core (falcon_verify)",
  };
  if (self->counts[kind]) return FALCON_FPGA_OK;
  return fail(FALCON_FPGA_ERROR_NO_CORE, "this design was built without the %s", names[kind]);
}

falcon_fpga_status require_parameters(const accelerator* self, falcon_fpga_scheme scheme,
                                      unsigned degree) {
  if (degree & (512 + 1024) & ~self->degrees) {
    return fail(FALCON_FPGA_ERROR_NO_CORE, "this design was built without the degree %u", degree);
  }
  if (self->schemes & scheme) return FALCON_FPGA_OK;
  return fail(FALCON_FPGA_ERROR_NO_CORE, "this design was built without the scheme %s",
              name_of_scheme(scheme));
}

falcon_fpga_status require_check(const accelerator* self) {
  /* GUARD: no_signature_without_check */
  if (self->counts[KIND_VERIFIER] || self->skips_check) return FALCON_FPGA_OK;
  return fail(FALCON_FPGA_ERROR_NO_CORE,
              "this design has no verification core to check signatures with; to sign without "
              "that check, turn verify-after-sign off");
}

static void begin_pieces(falcon_pieces* pieces, const accelerator* self, uint8_t opcode,
                         falcon_fpga_format format) {
  pieces->whole = (falcon_job){.opcode = opcode, .format = format};
  pieces->piece_bytes = self->channel.piece_bytes;
  pieces->started = pieces->ended = false;
}

static void begin_task(message_task* work, key* key) {
  memset((void*)&work->task.steps, 0, sizeof work->task - offsetof(task, steps));
  work->task.key = key;
  work->wants_check = work->is_checking = work->draws_seed = work->draws_nonce = false;
}

void prepare_signing(message_task* work, const accelerator* self, key* key,
                     falcon_fpga_format format, const falcon_fpga_seed* seed) {
  begin_task(work, key);
  begin_pieces(&work->pieces, self, FALCON_OP_SIGN, format);
  falcon_job* const whole = &work->pieces.whole;
  whole->key_handle = key->handle;
  whole->outputs[0] =
      (falcon_output){work->signature, sizeof work->signature, &work->signature_bytes};
  whole->nonce = (span){seed ? seed->nonce : NULL, FALCON_JOB_NONCE_BYTES};
  whole->seed = seed ? (span){seed->seed, seed->seed_bytes} : (span){NULL, FRESH_SEED_BYTES};
  if (seed && !seed->nonce) {
    whole->flags = FALCON_FLAG_NONCE_FROM_SEED;
    whole->nonce = whole->seed;
  }
  work->draws_seed = work->draws_nonce = !seed;
  work->signature_bytes = 0;
  /* GUARD: verify_after_sign */
  work->wants_check = !self->skips_check;
  begin_pieces(&work->check, self, FALCON_OP_VERIFY, format);
  work->check.whole.key = key->public_key;
  work->check.whole.signature.data = work->signature;
}

static bool is_signature_size(size_t bytes) {
  return bytes >= FALCON_SIGNATURE_PREFIX_BYTES && bytes <= FALCON_FPGA_MAX_SIGNATURE_BYTES;
}

falcon_fpga_status prepare_verification(message_task* work, const accelerator* self,
                                        falcon_fpga_format format, span public_key,
                                        span signature) {
  /* Stands in for a signature that cannot go into a job, so that the core still judges the key. */
  static const uint8_t no_signature[FALCON_SIGNATURE_PREFIX_BYTES] = {0};
  TRY(require_core(self, KIND_VERIFIER));
  /* Version 1.0 would take a SOLMAE key for a damaged one of Falcon's. */
  if (has_public_key_header(public_key)) {
    TRY(require_parameters(self, scheme_of(public_key), degree_of(public_key)));
  }
  begin_task(work, NULL);
  begin_pieces(&work->pieces, self, FALCON_OP_VERIFY, format);
  work->signature_bytes = signature.bytes;
  work->pieces.whole.key = public_key;
  work->pieces.whole.signature =
      is_signature_size(signature.bytes) ? signature : (span){no_signature, sizeof no_signature};
  return FALCON_FPGA_OK;
}

void launch_message(message_task* work, span message) {
  work->message = work->pieces.unsent = work->check.unsent = message;
  falcon_next_piece(&work->pieces, true, &work->task.job);
}

/* A seed goes from the pool straight into its job, so a job that is sent again has a new one. */
falcon_fpga_status draw_randomness(accelerator* self, task* task) {
  const message_task* const work = (message_task*)task;
  falcon_job* const job = &task->job;
  if (!work->draws_seed || work->is_checking) return FALCON_FPGA_OK;
  const uint8_t* random;
  TRY(take_random(self, FALCON_JOB_NONCE_BYTES + FRESH_SEED_BYTES, task->key->backlog, &random));
  if (work->draws_nonce) job->nonce.data = random;
  job->seed.data = random + FALCON_JOB_NONCE_BYTES;
  return FALCON_FPGA_OK;
}

/* A new nonce means hashing the message again, which a stream cannot do. It keeps its nonce, under
 * which no signature has been read yet. */
void rewind_message(task* task) {
  message_task* const work = (message_task*)task;
  if (!work->draws_nonce || work->is_checking) return;
  work->pieces.started = work->pieces.ended = false;
  launch_message(work, work->message);
}

static falcon_fpga_status conclude_verification(const message_task* work,
                                                falcon_fpga_status status) {
  if (is_signature_size(work->signature_bytes) || status > FALCON_FPGA_INVALID_SIGNATURE) {
    return status;
  }
  return fail(FALCON_FPGA_INVALID_SIGNATURE,
              "the signature has a length of %zu bytes, which no Falcon signature has",
              work->signature_bytes);
}

static falcon_fpga_status conclude_signing(accelerator* self, message_task* work,
                                           falcon_fpga_status status) {
  if (!status) return status;
  explicit_bzero(work->signature, sizeof work->signature);
  const bool was_refused = status == FALCON_FPGA_INVALID_SIGNATURE ||
                           status == FALCON_FPGA_ERROR_KEY || status == FALCON_FPGA_ERROR_JOB;
  if (work->is_checking && was_refused) {
    status = fail(FALCON_FPGA_ERROR_INTEGRITY,
                  "the new signature failed verification and was withheld: %s",
                  falcon_fpga_last_error());
  }
  /* The fault may be in the expanded key, so the next signature starts from a fresh one. */
  if (status == FALCON_FPGA_ERROR_INTEGRITY) start_wiping(self, work->task.order, work->task.key);
  return status;
}

bool continue_message(accelerator* self, message_task* work, falcon_fpga_status* status) {
  task* const task = &work->task;
  if (!*status && signs_with_key(task) && work->wants_check) {
    work->is_checking = task->is_uncounted = task->key->was_seen_by_verifier = true;
    work->check.whole.signature.bytes = work->signature_bytes;
  }
  falcon_pieces* const pieces = work->is_checking ? &work->check : &work->pieces;
  if (!*status && !pieces->ended) {
    falcon_next_piece(pieces, true, &task->job);
    queue_task(self, task);
    return true;
  }
  *status =
      task->key ? conclude_signing(self, work, *status) : conclude_verification(work, *status);
  return false;
}

static void end_message_job(accelerator* self, task* task, falcon_fpga_status status) {
  if (!continue_message(self, (message_task*)task, &status)) end_task(self, task, status);
}

falcon_fpga_status run_message(accelerator* self, message_task* work, uint64_t* cycles) {
  static const task_steps steps = {
      .starting = draw_randomness, .ended = end_message_job, .rewind = rewind_message};
  work->task.steps = &steps;
  return run_task(self, &work->task, cycles);
}
