/* Every byte and parameter that the provider is given either counts or is refused. */
#include <openssl/encoder.h>
#include <openssl/params.h>
#include <string.h>

#include "../checks.h"

#define LIST(...) ((OSSL_PARAM[]){__VA_ARGS__, OSSL_PARAM_END})
#define OCTETS(name, text) OSSL_PARAM_octet_string(name, text, sizeof(text) - 1)
#define TEXT(name, text) OSSL_PARAM_utf8_string(name, text, sizeof(text) - 1)

static bool verifies_split(EVP_PKEY* key, const uint8_t* message, size_t first, size_t bytes,
                           signature claimed) {
  EVP_MD_CTX* const context = EVP_MD_CTX_new();
  EXPECT(EVP_DigestVerifyInit(context, NULL, NULL, NULL, key) == 1);
  EXPECT(EVP_DigestVerifyUpdate(context, message, first) == 1);
  const int verdict =
      EVP_DigestVerify(context, claimed.data, claimed.bytes, message + first, bytes - first);
  EVP_MD_CTX_free(context);
  return verdict == 1;
}

static void parts_before_a_one_shot_call_count(EVP_PKEY* key, size_t first, size_t bytes) {
  const uint8_t* const message = long_message();
  EVP_MD_CTX* const context = start_signing(key);
  signature whole = {0};
  EXPECT(EVP_DigestSignUpdate(context, message, first) == 1);
  /* Asking for the size adds nothing to the message. */
  EXPECT(EVP_DigestSign(context, NULL, &whole.bytes, message + first, bytes - first) == 1);
  EXPECT(EVP_DigestSign(context, whole.data, &whole.bytes, message + first, bytes - first) == 1);
  EXPECT(verifies(key, message, bytes, whole) && verifies_split(key, message, first, bytes, whole));
  EXPECT(!verifies_split(key, message, first, bytes, sign(key, message + first, bytes - first)));
  EXPECT(failed_with("does not match"));
  EXPECT(EVP_DigestSignFinal(context, whole.data, &whole.bytes) != 1 && ERR_get_error());
  EVP_MD_CTX_free(context);
}

static void a_signature_refuses(EVP_PKEY* key, OSSL_PARAM* given, const char* cause) {
  EVP_MD_CTX* const digest = EVP_MD_CTX_new();
  EVP_PKEY_CTX *const plain = EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL), *inner = NULL;
  EXPECT(EVP_DigestSignInit_ex(digest, NULL, NULL, NULL, NULL, key, given) != 1 &&
         failed_with(cause));
  EXPECT(EVP_DigestVerifyInit_ex(digest, NULL, NULL, NULL, NULL, key, given) != 1 &&
         failed_with(cause));
  EXPECT(EVP_PKEY_sign_init_ex(plain, given) != 1 && failed_with(cause));
  EXPECT(EVP_PKEY_verify_init_ex(plain, given) != 1 && failed_with(cause));
  EXPECT(EVP_PKEY_verify_init(plain) == 1);
  EXPECT(EVP_PKEY_CTX_set_params(plain, given) != 1 && failed_with(cause));
  EXPECT(EVP_DigestSignInit(digest, &inner, NULL, NULL, key) == 1);
  EXPECT(EVP_PKEY_CTX_set_params(inner, given) != 1 && failed_with(cause));
  EVP_MD_CTX_free(digest), EVP_PKEY_CTX_free(plain);
}

static void empty_parameters_change_nothing(EVP_PKEY* key) {
  EVP_MD_CTX* const context = EVP_MD_CTX_new();
  EXPECT(EVP_DigestSignInit_ex(context, NULL, NULL, NULL, NULL, key,
                               LIST(OCTETS("context-string", ""), TEXT("digest", ""))) == 1);
  EXPECT(verifies(key, "", 0, finish(context)));
  EVP_MD_CTX_free(context);
}

/* Even a caller that overlooks each refusal gets no signature, and no verdict of "valid". */
static void a_named_digest_is_refused(EVP_PKEY* key, size_t bytes) {
  signature made = sign(key, long_message(), bytes);
  EVP_MD_CTX* const context = EVP_MD_CTX_new();
  const int started = EVP_DigestVerifyInit(context, NULL, EVP_sha256(), NULL, key);
  EXPECT(started != 1 || !is_at_least(3, 5));
  EXPECT(EVP_DigestVerify(context, made.data, made.bytes, long_message(), bytes) != 1);
  EXPECT(failed_with("name no digest"));
  EVP_DigestSignInit(context, NULL, EVP_sha256(), NULL, key);
  EVP_DigestSignUpdate(context, long_message(), bytes);
  made.bytes = sizeof made.data;
  EXPECT(EVP_DigestSignFinal(context, made.data, &made.bytes) != 1 &&
         failed_with("name no digest"));
  EVP_MD_CTX_free(context);
}

static void keys_take_no_other_parameters(EVP_PKEY* key) {
  uint8_t half[897];
  size_t bytes = sizeof half;
  EXPECT(EVP_PKEY_get_raw_public_key(key, half, &bytes) == 1);
  const OSSL_PARAM seed = OCTETS("seed", "not used"),
                   public = OSSL_PARAM_octet_string("pub", half, bytes);
  EVP_PKEY_CTX* const context = EVP_PKEY_CTX_new_from_name(NULL, "falcon512", NULL);
  EVP_PKEY* made = NULL;
  EXPECT(EVP_PKEY_keygen_init(context) == 1);
  EXPECT(EVP_PKEY_CTX_set_params(context, LIST(seed)) != 1 && failed_with("\"seed\""));
  EXPECT(EVP_PKEY_fromdata_init(context) == 1);
  EXPECT(EVP_PKEY_fromdata(context, &made, EVP_PKEY_KEYPAIR, LIST(public, seed)) != 1);
  EXPECT(failed_with("\"seed\""));
  EXPECT(EVP_PKEY_fromdata(context, &made, EVP_PKEY_KEYPAIR, LIST(public, public)) != 1);
  EXPECT(failed_with("twice"));
  EXPECT(EVP_PKEY_fromdata(context, &made, EVP_PKEY_KEYPAIR, LIST(TEXT("pub", "text"))) != 1);
  EXPECT(failed_with("wrong type"));
  EXPECT(EVP_PKEY_set1_encoded_public_key(key, half, bytes) != 1 && failed_with("encoded-pub-key"));
  EXPECT(EVP_PKEY_set_params(key, LIST(public)) != 1 && failed_with("\"pub\""));
  EXPECT(EVP_PKEY_get_octet_string_param(key, "pub", half, 10, &bytes) != 1);
  EXPECT(failed_with("wrong type or size"));
  EVP_PKEY_free(made), EVP_PKEY_CTX_free(context);
}

static void no_cipher_is_dropped(EVP_PKEY* key, int selection, const char* form) {
  OSSL_ENCODER_CTX* const context = OSSL_ENCODER_CTX_new_for_pkey(key, selection, form, NULL, NULL);
  uint8_t* written = NULL;
  size_t bytes = 0;
  EXPECT(OSSL_ENCODER_CTX_set_params(context, LIST(TEXT("chiper", "AES-256-CBC"))) != 1);
  EXPECT(failed_with("\"chiper\""));
  EXPECT(OSSL_ENCODER_CTX_set_cipher(context, "AES-256-CBC", NULL) == 1);
  EXPECT(OSSL_ENCODER_to_data(context, &written, &bytes) != 1 && failed_with("encrypted"));
  OSSL_ENCODER_CTX_free(context);
}

static void a_foreign_public_half_is_never_used(EVP_PKEY* key) {
  EVP_PKEY *const other = generate_key("falcon512"), *mixed = NULL;
  uint8_t secret[1281], half[897];
  size_t secret_bytes = sizeof secret, bytes = sizeof half;
  EXPECT(EVP_PKEY_get_raw_private_key(key, secret, &secret_bytes) == 1);
  EXPECT(EVP_PKEY_get_raw_public_key(other, half, &bytes) == 1);
  EVP_PKEY_CTX* const context = EVP_PKEY_CTX_new_from_name(NULL, "falcon512", NULL);
  EXPECT(EVP_PKEY_fromdata_init(context) == 1);
  EXPECT(EVP_PKEY_fromdata(context, &mixed, EVP_PKEY_KEYPAIR,
                           LIST(OSSL_PARAM_octet_string("priv", secret, secret_bytes),
                                OSSL_PARAM_octet_string("pub", half, bytes))) == 1);
  EVP_PKEY* const copy = EVP_PKEY_dup(mixed);
  const char* const cause = "does not belong";
  EXPECT(!verifies(mixed, "m", 1, sign(other, "m", 1)) && failed_with(cause));
  EXPECT(EVP_PKEY_eq(mixed, other) == 0 && failed_with(cause));
  EXPECT(copy && EVP_PKEY_get_raw_public_key(copy, half, &bytes) != 1 && failed_with(cause));
  EXPECT(EVP_PKEY_get_octet_string_param(mixed, "pub", half, sizeof half, NULL) != 1);
  EXPECT(failed_with(cause));
  EVP_PKEY_free(other), EVP_PKEY_free(mixed), EVP_PKEY_free(copy), EVP_PKEY_CTX_free(context);
}

void check_inputs(EVP_PKEY* key) {
  parts_before_a_one_shot_call_count(key, 7, 10);
  parts_before_a_one_shot_call_count(key, 7, LONG_BYTES);
  parts_before_a_one_shot_call_count(key, LONG_BYTES - 3, LONG_BYTES);
  a_signature_refuses(key, LIST(OCTETS("context-string", "invoices")), "no context string");
  a_signature_refuses(key, LIST(TEXT("context-string", "invoices")), "wrong type");
  a_signature_refuses(key, LIST(OCTETS("context-string", ""), OCTETS("context-string", "x")),
                      "twice");
  a_signature_refuses(key, LIST(TEXT("digest", "SHA256")), "name no digest");
  a_signature_refuses(key, LIST(OCTETS("signature", "early")), "\"signature\"");
  a_signature_refuses(key, LIST(OSSL_PARAM_int("deterministic", &(int){1})), "\"deterministic\"");
  empty_parameters_change_nothing(key);
  a_named_digest_is_refused(key, 10);
  a_named_digest_is_refused(key, LONG_BYTES);
  keys_take_no_other_parameters(key);
  no_cipher_is_dropped(key, EVP_PKEY_KEYPAIR, "TEXT");
  no_cipher_is_dropped(key, EVP_PKEY_PUBLIC_KEY, "PEM");
  a_foreign_public_half_is_never_used(key);
}
