/* Generating, loading and wiping keys. */
#include "local/health.h"
#include "local/messages.h"
#include "local/operations.h"
#include "local/pump.h"
#include "local/scheduler.h"
#include "schemes.h"

/* An earlier failure, `status`, is kept with its cause. */
static falcon_fpga_status wipe_after(accelerator* self, key* key, falcon_fpga_status status) {
  outcome first = {0};
  keep_first_failure(&first, status);
  keep_first_failure(&first, close_key(self, key));
  return recall(&first);
}

/* `public_key` is where the key's `public_key` points. A failure leaves the key on no core. */
static falcon_fpga_status load(accelerator* self, key* key, void* public_key) {
  TRY(require_core(self, KIND_SIGNER));
  if (has_private_key_header(key->private_key)) {
    const falcon_fpga_scheme scheme = scheme_of(key->private_key);
    TRY(require_parameters(self, scheme, degree_of(key->private_key)));
    key->sets = sets_of(scheme, degree_of(key->private_key));
    /* GUARD: known_answers_at_first_load */
    TRY(test_before_first_use(self, KIND_SIGNER, key->sets));
  }
  key->handle = self->keys_made++ % (UINT32_MAX - PARAMETER_SETS) + 1;
  job job = {.wire = load_key_job(key, public_key), .key = key};
  const falcon_fpga_status status = run_job(self, &job);
  /* The hardware wipes a core after any load that fails there, but not after a damaged result. */
  /* GUARD: wipe_spare_copy */
  const bool is_on_a_core = status == FALCON_FPGA_ERROR_INTEGRITY || key->was_copied;
  return status && is_on_a_core ? wipe_after(self, key, status) : status;
}

falcon_fpga_status local_load_key(void* backend, signing_key* given) {
  key* const loaded = given->state;
  loaded->private_key = (span){given->private_key, given->private_key_bytes};
  loaded->public_key = public_key_of(given);
  return load(backend, loaded, given->public_key);
}

falcon_fpga_status local_wipe_key(void* backend, signing_key* key) {
  return close_key(backend, key->state);
}

falcon_job keygen_job(falcon_fpga_scheme scheme, unsigned degree, span seed, void* private_key,
                      void* public_key) {
  return (falcon_job){
      .opcode = scheme == FALCON_FPGA_SCHEME_SOLMAE ? FALCON_OP_GENERATE_SOLMAE_KEYPAIR
                                                    : FALCON_OP_GENERATE_KEYPAIR,
      .logn = degree == 512 ? 9 : 10,
      .seed = seed,
      .outputs = {{.data = private_key, .capacity = FALCON_FPGA_PRIVATE_KEY_BYTES(degree)},
                  {.data = public_key, .capacity = FALCON_FPGA_PUBLIC_KEY_BYTES(degree)}}};
}

/* Signs with the new private key, and verifies under the new public key. */
static falcon_fpga_status try_out(accelerator* self, span private_key, span public_key) {
  uint8_t derived[FALCON_FPGA_PUBLIC_KEY_BYTES(1024)];
  key fresh = {.private_key = private_key, .public_key = {derived, public_key.bytes}};
  TRY(load(self, &fresh, derived));
  fresh.public_key = public_key;
  message work;
  uint8_t signature[FALCON_FPGA_MAX_SIGNATURE_BYTES];
  size_t bytes;
  /* Padded, so that the counters of words that it leaves in the design are always the same. */
  falcon_fpga_status status = prepare_signing(&work, self, &fresh, FALCON_FPGA_FORMAT_PADDED, NULL,
                                              (falcon_output){signature, sizeof signature, &bytes});
  work.wants_check = true;
  if (!status)
    status = run_message(self, &work, (span)SPAN_OF_TEXT(KNOWN_MESSAGE), true, &(uint64_t){0});
  return wipe_after(self, &fresh, status);
}

static falcon_fpga_status check_new_key(accelerator* self, span private_key, span public_key) {
  if (!self->counts[KIND_SIGNER] || !self->counts[KIND_VERIFIER]) return FALCON_FPGA_OK;
  const uint64_t generating = falcon_fpga_last_cycles();
  const falcon_fpga_status status = try_out(self, private_key, public_key);
  set_last_cycles(generating);
  if (status != FALCON_FPGA_ERROR_KEY && status != FALCON_FPGA_ERROR_INTEGRITY &&
      status != FALCON_FPGA_ERROR_NO_CORE) {
    return status;
  }
  return fail(FALCON_FPGA_ERROR_INTEGRITY, "the new key failed its check and was withheld: %s",
              falcon_fpga_last_error());
}

falcon_fpga_status local_generate_keypair(void* backend, falcon_fpga_scheme scheme, unsigned degree,
                                          span seed, void* private_key, void* public_key) {
  accelerator* const self = backend;
  TRY(require_core(self, KIND_KEYGEN));
  TRY(require_parameters(self, scheme, degree));
  /* GUARD: known_answer_before_first_key */
  TRY(test_before_first_use(self, KIND_KEYGEN, sets_of(scheme, degree)));
  void* const fresh = falcon_fpga_secret_alloc(FRESH_SEED_BYTES);
  if (!fresh) return FALCON_FPGA_ERROR_SYSTEM;
  falcon_fpga_status status = seed.data ? FALCON_FPGA_OK : fill_random(fresh, FRESH_SEED_BYTES);
  if (!seed.data) seed = (span){fresh, FRESH_SEED_BYTES};
  job job = {.wire = keygen_job(scheme, degree, seed, private_key, public_key),
             .sets = sets_of(scheme, degree)};
  if (!status) status = run_job(self, &job);
  falcon_fpga_secret_free(fresh);
  TRY(status);
  /* GUARD: check_new_key */
  return check_new_key(self, (span){private_key, FALCON_FPGA_PRIVATE_KEY_BYTES(degree)},
                       (span){public_key, FALCON_FPGA_PUBLIC_KEY_BYTES(degree)});
}
