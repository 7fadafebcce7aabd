/* EVP_PKEY_sign_message and EVP_PKEY_verify_message, which OpenSSL has from 3.4 on. */
#include <dlfcn.h>
#include <openssl/params.h>

#include "../checks.h"

/* Looked up as they are called, so that the program also starts on an older libcrypto. */
#define CALL(name, ...) \
  ((__typeof__(EVP_PKEY_##name)*)dlsym(RTLD_DEFAULT, "EVP_PKEY_" #name))(__VA_ARGS__)

enum { PART = 100000 };
static EVP_SIGNATURE* falcon;

static signature sign_in_parts(EVP_PKEY_CTX* context, const uint8_t* message, size_t bytes) {
  signature made = {0};
  EXPECT(CALL(sign_message_init, context, falcon, NULL) == 1);
  for (size_t at = 0; at < bytes; at += PART) {
    EXPECT(CALL(sign_message_update, context, message + at, PART) == 1);
  }
  EXPECT(CALL(sign_message_final, context, NULL, &made.bytes) == 1 && made.bytes == 752);
  EXPECT(CALL(sign_message_final, context, made.data, &made.bytes) == 1);
  return made;
}

/* The signature is set once `early` bytes of the message have been given. */
static bool verifies_in_parts(EVP_PKEY_CTX* context, const uint8_t* message, size_t bytes,
                              signature claimed, size_t early) {
  EXPECT(CALL(verify_message_init, context, falcon, NULL) == 1);
  for (size_t at = 0; at <= bytes; at += PART) {
    if (at == early) EXPECT(CALL(CTX_set_signature, context, claimed.data, claimed.bytes) == 1);
    if (at < bytes) EXPECT(CALL(verify_message_update, context, message + at, PART) == 1);
  }
  return CALL(verify_message_final, context) == 1;
}

static void parts_agree_with_the_whole(EVP_PKEY* key, EVP_PKEY_CTX* context, size_t bytes) {
  const uint8_t* const message = long_message();
  const signature good = sign_in_parts(context, message, bytes), bad = sign(key, "other", 5);
  EXPECT(verifies(key, message, bytes, good));
  EXPECT(verifies_in_parts(context, message, bytes, good, 0));
  EXPECT(verifies_in_parts(context, message, bytes, good, bytes));
  EXPECT(!verifies_in_parts(context, message, bytes, bad, 0) && failed_with("does not match"));
  EXPECT(!verifies_in_parts(context, message, bytes, bad, bytes) && failed_with("does not match"));
}

static void one_call_does_it_again_and_again(EVP_PKEY* key, EVP_PKEY_CTX* context) {
  const uint8_t* const letters = (const uint8_t*)"ab";
  signature made[2] = {{.bytes = 752}, {.bytes = 752}};
  EXPECT(CALL(sign_message_init, context, falcon, NULL) == 1);
  for (size_t i = 0; i < 2; i++) {
    EXPECT(EVP_PKEY_sign(context, made[i].data, &made[i].bytes, letters + i, 1) == 1);
    EXPECT(verifies(key, letters + i, 1, made[i]));
  }
  EXPECT(CALL(verify_message_init, context, falcon, NULL) == 1);
  for (size_t i = 0; i < 2; i++) {
    EXPECT(EVP_PKEY_verify(context, made[i].data, made[i].bytes, letters + i, 1) == 1);
  }
  EXPECT(CALL(verify_message_update, context, letters, 1) == 1);
  EXPECT(EVP_PKEY_verify(context, made[1].data, made[1].bytes, letters + 1, 1) == 0);
  EXPECT(failed_with("does not match"));
}

static void a_long_message_is_not_kept(EVP_PKEY_CTX* context) {
  const uint8_t* const message = long_message();
  largest_allocation();
  signature made = {.bytes = sizeof made.data};
  EXPECT(CALL(sign_message_init, context, falcon, NULL) == 1);
  for (int i = 0; i < 30; i++) EXPECT(CALL(sign_message_update, context, message, PART) == 1);
  EXPECT(CALL(sign_message_final, context, made.data, &made.bytes) == 1);
  const OSSL_PARAM given[] = {OSSL_PARAM_octet_string("signature", made.data, made.bytes),
                              OSSL_PARAM_END};
  EXPECT(CALL(verify_message_init, context, falcon, given) == 1);
  for (int i = 0; i < 30; i++) EXPECT(CALL(verify_message_update, context, message, PART) == 1);
  EXPECT(CALL(verify_message_final, context) == 1);
  const size_t largest = largest_allocation();
  EXPECT(largest > PART && largest < 2 << 20);
}

static void misuse_is_refused(EVP_PKEY* key, EVP_PKEY_CTX* context) {
  const uint8_t* const message = long_message();
  const signature good = sign(key, message, LONG_BYTES), other = sign(key, "", 0);
  EXPECT(CALL(verify_message_init, context, falcon, NULL) == 1);
  EXPECT(CALL(verify_message_final, context) == 0 && failed_with("no signature"));
  EXPECT(CALL(CTX_set_signature, context, good.data, good.bytes) == 1);
  EXPECT(CALL(verify_message_update, context, message, LONG_BYTES) == 1);
  EXPECT(CALL(CTX_set_signature, context, other.data, other.bytes) != 1);
  EXPECT(failed_with("another signature"));
  EXPECT(EVP_PKEY_verify(context, other.data, other.bytes, message, 0) == 0);
  EXPECT(failed_with("another signature"));
  EXPECT(CALL(verify_message_update, context, message, 1) != 1 && failed_with("finished"));
  EXPECT(CALL(verify_message_final, context) == 0 && failed_with("finished"));
}

void check_message_calls(EVP_PKEY* key) {
  if (!is_at_least(3, 4)) return;
  falcon = EVP_SIGNATURE_fetch(NULL, "falcon512", NULL);
  EVP_PKEY_CTX* const context = EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL);
  parts_agree_with_the_whole(key, context, 0);
  parts_agree_with_the_whole(key, context, 2 * PART);
  parts_agree_with_the_whole(key, context, LONG_BYTES);
  one_call_does_it_again_and_again(key, context);
  a_long_message_is_not_kept(context);
  misuse_is_refused(key, context);
  EVP_PKEY_CTX_free(context), EVP_SIGNATURE_free(falcon);
}
