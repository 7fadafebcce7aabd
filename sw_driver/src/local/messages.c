#include "local/messages.h"

#include "local/health.h"
#include "local/pump.h"
#include "local/scheduler.h"
#include "schemes.h"

_Static_assert((int)FALCON_FPGA_FORMAT_ANY == FALCON_FORMAT_ANY &&
                   (int)FALCON_FPGA_FORMAT_COMPRESSED == FALCON_FORMAT_COMPRESSED &&
                   (int)FALCON_FPGA_FORMAT_PADDED == FALCON_FORMAT_PADDED &&
                   (int)FALCON_FPGA_FORMAT_CT == FALCON_FORMAT_CT,
               "the public formats go into jobs as they are");

/* The verifier hashes a signature's last piece after the signer, and any other beside it. */
enum {
  LONGEST_CHECKED_WHOLE = 32768, /* pieces would cost a second copy, to save under a fifth */
  LONGEST_TAIL = 2048,           /* hashed in about the time that one more piece takes */
};

falcon_fpga_status require_core(const accelerator* self, core_kind kind) {
  static const char* const modules[KIND_COUNT] = {"", "sign", "keygen", "verify"};
  if (self->counts[kind]) return FALCON_FPGA_OK;
  return fail(FALCON_FPGA_ERROR_NO_CORE, "this design was built without the %s (falcon_%s)",
              name_of_kind(kind), modules[kind]);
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

static void begin_message(message* work, key* key, uint8_t opcode, falcon_fpga_format format) {
  work->job = (job){.wire = {.opcode = opcode, .format = format}, .key = key};
  work->wants_check = work->is_fresh = work->is_in_pieces = false;
}

falcon_fpga_status prepare_signing(message* work, const accelerator* self, key* key,
                                   falcon_fpga_format format, const falcon_fpga_seed* seed,
                                   falcon_output signature) {
  /* GUARD: no_signature_without_check */
  if (!self->skips_check && !self->counts[KIND_VERIFIER]) {
    return fail(FALCON_FPGA_ERROR_NO_CORE,
                "this design has no verification core to check signatures with; to sign without "
                "that check, turn verify-after-sign off");
  }
  begin_message(work, key, FALCON_OP_SIGN, format);
  falcon_job* const wire = &work->job.wire;
  work->job.sets = work->sets = key->sets;
  wire->key_handle = key->handle;
  wire->outputs[0] = signature;
  wire->nonce = (span){seed ? seed->nonce : NULL, FALCON_JOB_NONCE_BYTES};
  wire->seed = seed ? (span){seed->seed, seed->seed_bytes} : (span){NULL, FRESH_SEED_BYTES};
  if (seed && !seed->nonce) {
    wire->flags = FALCON_FLAG_NONCE_FROM_SEED;
    wire->nonce = wire->seed;
  }
  work->is_fresh = !seed;
  /* GUARD: verify_after_sign */
  work->wants_check = !self->skips_check;
  return FALCON_FPGA_OK;
}

static bool is_signature_size(size_t bytes) {
  return bytes >= FALCON_SIGNATURE_PREFIX_BYTES && bytes <= FALCON_FPGA_MAX_SIGNATURE_BYTES;
}

falcon_fpga_status prepare_verification(message* work, const accelerator* self,
                                        falcon_fpga_format format, span public_key,
                                        span signature) {
  /* Stands in for a signature that cannot go into a job, so that the core still judges the key. */
  static const uint8_t no_signature[FALCON_SIGNATURE_PREFIX_BYTES] = {0};
  TRY(require_core(self, KIND_VERIFIER));
  begin_message(work, NULL, FALCON_OP_VERIFY, format);
  const falcon_fpga_scheme scheme = scheme_of(public_key);
  work->job.sets = work->sets = sets_of(scheme, degree_of(public_key)) & self->sets;
  if (!work->sets && has_public_key_header(public_key)) {
    TRY(require_parameters(self, scheme, degree_of(public_key)));
  }
  work->signature_bytes = signature.bytes;
  work->job.wire.key = public_key;
  work->job.wire.signature =
      is_signature_size(signature.bytes) ? signature : (span){no_signature, sizeof no_signature};
  return FALCON_FPGA_OK;
}

static void begin_pieces(message* work) {
  const uint8_t* const nonce = (uint8_t*)&work->pieces.hash_state[FALCON_CONTEXT_NONCE_WORD];
  work->twins_pieces =
      (falcon_pieces){.whole = {.opcode = FALCON_OP_VERIFY,
                                .signature = {nonce - 1, FALCON_SIGNATURE_PREFIX_BYTES}}};
  work->pieces.started = work->pieces.ended = false;
  work->failure.status = FALCON_FPGA_OK;
}

/* A checked signature's first piece is empty, and gives the verifier its nonce. */
static size_t next_piece_bytes(const accelerator* self, const message* work) {
  const size_t most = self->channel.piece_bytes, left = work->pieces.unsent.bytes;
  if (work->wants_check && !work->pieces.started) return 0;
  const bool is_cut = work->wants_check && work->ends && left > LONGEST_TAIL && left <= most;
  return is_cut ? (left - 1) / 8 * 8 : most;
}

static void make_piece(const accelerator* self, message* work) {
  work->pieces.piece_bytes = work->twins_pieces.piece_bytes = next_piece_bytes(self, work);
  falcon_next_piece(&work->pieces, work->ends, &work->job.wire);
  /* An early piece takes a lane's turn, which leaves more of the signatures to the other lanes. */
  /* GUARD: pieces_count_as_uses */
  work->job.sets = work->pieces.ended || work->job.key ? work->sets : 0;
  work->job.is_checked = work->wants_check && work->pieces.ended;
  work->job.checkers_context = work->job.is_checked ? work->twins_pieces.hash_state : NULL;
  work->jobs_out = 1;
}

static void end_twin(accelerator* self, job* twin, falcon_fpga_status status) {
  job* const own = (job*)((char*)twin - offsetof(message, twin));
  retire_job(self, twin);
  own->steps->ended(self, own, status);
}

static void queue_piece(accelerator* self, message* work) {
  static const job_steps hashing = {.ended = end_twin};
  make_piece(self, work);
  queue_job(self, &work->job);
  if (!work->wants_check || work->pieces.ended || !work->job.wire.message.bytes) return;
  work->job.key->was_seen_by_verifier = true;
  work->twin = (job){.steps = &hashing};
  work->twins_pieces.unsent = work->job.wire.message;
  falcon_next_piece(&work->twins_pieces, false, &work->twin.wire);
  work->jobs_out++;
  adopt_job(work->job.call, &work->twin);
  queue_job(self, &work->twin);
}

void start_message(accelerator* self, call* call, message* work) {
  job* const job = &work->job;
  const span bytes = work->given;
  adopt_job(call, job);
  const bool is_short = bytes.bytes <= self->channel.piece_bytes &&
                        (!work->wants_check || bytes.bytes <= LONGEST_CHECKED_WHOLE);
  if (!work->is_in_pieces && work->ends && is_short) {
    job->wire.flags |= FALCON_FLAG_FIRST_PIECE | FALCON_FLAG_LAST_PIECE;
    job->wire.message = bytes;
    job->is_checked = work->wants_check;
    return queue_job(self, job);
  }
  if (!work->is_in_pieces) {
    work->is_in_pieces = true;
    work->is_whole = work->ends;
    work->pieces.whole = job->wire;
    begin_pieces(work);
  }
  work->pieces.unsent = bytes;
  call->is_timed = true;
  queue_piece(self, work);
}

/* Both go from the pool straight into the job, so a job that is sent again has new ones. */
falcon_fpga_status draw_randomness(accelerator* self, job* job) {
  falcon_job* const wire = &job->wire;
  if (!((message*)job)->is_fresh || !(wire->nonce.bytes | wire->seed.bytes)) return FALCON_FPGA_OK;
  const uint8_t* random;
  TRY(take_random(self, job->key->backlog, &random));
  wire->nonce.data = random;
  wire->seed.data = random + FALCON_JOB_NONCE_BYTES;
  return FALCON_FPGA_OK;
}

/* A new nonce means hashing the message again, which a stream cannot do. It keeps its nonce, under
 * which no signature has been read yet. */
void rewind_message(accelerator* self, job* job) {
  message* const work = (message*)job;
  if (!work->is_fresh || !work->is_in_pieces || !work->pieces.ended || !work->is_whole) return;
  begin_pieces(work);
  work->pieces.unsent = work->given;
  make_piece(self, work);
}

static falcon_fpga_status conclude(accelerator* self, message* work, falcon_fpga_status status) {
  if (work->job.key) {
    /* The fault may be in the expanded key or in the wrapper, so both start afresh. */
    /* GUARD: abort_after_damage */
    self->must_abort |= status == FALCON_FPGA_ERROR_INTEGRITY && work->job.started_at;
    return status;
  }
  if (is_signature_size(work->signature_bytes) || status > FALCON_FPGA_INVALID_SIGNATURE ||
      !(work->job.wire.flags & FALCON_FLAG_LAST_PIECE)) {
    return status;
  }
  return fail(FALCON_FPGA_INVALID_SIGNATURE,
              "the signature has a length of %zu bytes, which no Falcon signature has",
              work->signature_bytes);
}

bool continue_message(accelerator* self, message* work, falcon_fpga_status* status) {
  if (work->is_in_pieces) {
    keep_first_failure(&work->failure, *status);
    if (--work->jobs_out) return true;
    *status = recall(&work->failure);
    if (!*status && (work->ends ? !work->pieces.ended : work->pieces.unsent.bytes > 0)) {
      queue_piece(self, work);
      return true;
    }
  }
  *status = conclude(self, work, *status);
  return false;
}

static void end_message_job(accelerator* self, job* job, falcon_fpga_status status) {
  if (!continue_message(self, (message*)job, &status)) end_job(self, job, status);
}

static void begin_message_call(accelerator* self, call* begun) {
  static const job_steps steps = {
      .starting = draw_randomness, .ended = end_message_job, .rewind = rewind_message};
  job* const job = begun->only_job;
  if (job->key && job->key->is_closed) {
    return keep_first_failure(&begun->outcome, fail_as_closed("signer"));
  }
  job->steps = &steps;
  job->is_newcomer = true;
  start_message(self, begun, (message*)job);
}

falcon_fpga_status run_message(accelerator* self, message* work, span bytes, bool ends,
                               uint64_t* cycles) {
  work->given = bytes;
  work->ends = ends;
  call own = {.begin = begin_message_call, .only_job = &work->job, .is_patient = true};
  const falcon_fpga_status status = run_to_end(self, &own);
  *cycles += own.cycles;
  return status;
}
