/* What OpenSSL's provider-*(7) pages ask of a provider, and its own commands never try. */
#include <openssl/core_dispatch.h>
#include <openssl/encoder.h>
#include <openssl/params.h>
#include <openssl/provider.h>
#include <string.h>

#include "../checks.h"

static int count_step(EVP_PKEY_CTX* context) {
  int* const steps_allowed = EVP_PKEY_CTX_get_app_data(context);
  return (*steps_allowed)-- > 0;
}

static void generation_reports_and_can_be_cancelled(void) {
  EVP_PKEY_CTX* const context = EVP_PKEY_CTX_new_from_name(NULL, "falcon512", NULL);
  EVP_PKEY *key = NULL, *unwanted = NULL;
  int steps_allowed = 1;
  EXPECT(EVP_PKEY_keygen_init(context) == 1);
  EVP_PKEY_CTX_set_cb(context, count_step);
  EVP_PKEY_CTX_set_app_data(context, &steps_allowed);
  EXPECT(EVP_PKEY_generate(context, &key) == 1 && steps_allowed == 0);
  EXPECT(EVP_PKEY_generate(context, &unwanted) != 1 && failed_with("cancelled"));
  EVP_PKEY_free(key), EVP_PKEY_free(unwanted), EVP_PKEY_CTX_free(context);
}

static void no_digest_is_listed_as_settable(void) {
  EVP_SIGNATURE* const falcon = EVP_SIGNATURE_fetch(NULL, "falcon512", NULL);
  const OSSL_PARAM* const listed = EVP_SIGNATURE_settable_ctx_params(falcon);
  EXPECT(OSSL_PARAM_locate_const(listed, "signature"));
  EXPECT(!OSSL_PARAM_locate_const(listed, "digest"));
  EVP_SIGNATURE_free(falcon);
}

static void properties_need_a_cipher(EVP_PKEY* key) {
  OSSL_ENCODER_CTX* const context =
      OSSL_ENCODER_CTX_new_for_pkey(key, EVP_PKEY_KEYPAIR, "PEM", NULL, NULL);
  const OSSL_PARAM alone[] = {OSSL_PARAM_utf8_string("properties", "fips=yes", 8), OSSL_PARAM_END};
  EXPECT(OSSL_ENCODER_CTX_set_params(context, alone) != 1 && failed_with("beside a cipher"));
  OSSL_ENCODER_CTX_free(context);
}

/* A second provider, which holds Falcon keys as ours does and can do nothing else. */
static OSSL_FUNC_provider_query_operation_fn* query_ours;

static const OSSL_ALGORITHM* query_holder(void* provider, int operation, int* no_store) {
  static OSSL_ALGORITHM offers[5];
  if (operation != OSSL_OP_KEYMGMT) return NULL;
  memcpy(offers, query_ours(provider, operation, no_store), sizeof offers);
  for (size_t i = 0; i < 4; i++) offers[i].property_definition = "provider=holder";
  return offers;
}

static int start_holder(const OSSL_CORE_HANDLE* core, const OSSL_DISPATCH* in,
                        const OSSL_DISPATCH** out, void** context) {
  static OSSL_DISPATCH functions[16];
  if (!OSSL_provider_init(core, in, out, context)) return 0;
  for (size_t i = 0; (*out)[i].function_id; i++) {
    functions[i] = (*out)[i];
    if (functions[i].function_id != OSSL_FUNC_PROVIDER_QUERY_OPERATION) continue;
    query_ours = OSSL_FUNC_provider_query_operation(&functions[i]);
    functions[i].function = (void (*)(void))query_holder;
  }
  *out = functions;
  return 1;
}

/* It names no structure, and so must get one that needs no passphrase. */
static size_t encode(EVP_PKEY* key, int selection, uint8_t** der) {
  OSSL_ENCODER_CTX* const context =
      OSSL_ENCODER_CTX_new_for_pkey(key, selection, "DER", NULL, NULL);
  size_t bytes = 0;
  EXPECT(OSSL_ENCODER_to_data(context, der, &bytes) == 1);
  OSSL_ENCODER_CTX_free(context);
  return bytes;
}

static void another_providers_key_is_encoded_as_ours(EVP_PKEY* key, const char* name) {
  uint8_t secret[1281];
  size_t secret_bytes = sizeof secret;
  EXPECT(EVP_PKEY_get_raw_private_key(key, secret, &secret_bytes) == 1);
  EVP_PKEY* const keys[] = {
      EVP_PKEY_new_raw_private_key_ex(NULL, name, "provider=falcon_fpga", secret, secret_bytes),
      EVP_PKEY_new_raw_private_key_ex(NULL, name, "provider=holder", secret, secret_bytes)};
  EXPECT(keys[0] && keys[1] && EVP_PKEY_get0_provider(keys[0]) != EVP_PKEY_get0_provider(keys[1]));
  for (int is_private = 0; is_private < 2; is_private++) {
    const int selection = is_private ? EVP_PKEY_KEYPAIR : EVP_PKEY_PUBLIC_KEY;
    uint8_t *ours = NULL, *theirs = NULL;
    const size_t bytes = encode(keys[0], selection, &ours);
    EXPECT(encode(keys[1], selection, &theirs) == bytes && memcmp(ours, theirs, bytes) == 0);
    OPENSSL_free(ours), OPENSSL_free(theirs);
  }
  EVP_PKEY_free(keys[0]), EVP_PKEY_free(keys[1]);
}

void check_contracts(EVP_PKEY* key) {
  generation_reports_and_can_be_cancelled();
  no_digest_is_listed_as_settable();
  properties_need_a_cipher(key);
  EXPECT(OSSL_PROVIDER_add_builtin(NULL, "holder", start_holder));
  OSSL_PROVIDER* const holder = OSSL_PROVIDER_load(NULL, "holder");
  another_providers_key_is_encoded_as_ours(key, "falcon512");
  another_providers_key_is_encoded_as_ours(key, "falconpadded512");
  OSSL_PROVIDER_unload(holder);
}
