/* The provider as programs use it. Usage: provider_test FALCON-512-KEY.der [FILE-TO-DAMAGE...] */
#include <openssl/provider.h>
#include <openssl/x509.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../checks.h"

static atomic_int keys_loaded;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker gives them these names. */
__typeof__(falcon_fpga_load_key) __real_falcon_fpga_load_key;

falcon_fpga_status __wrap_falcon_fpga_load_key(falcon_fpga_device* device, const void* key,
                                               size_t bytes, falcon_fpga_signer** signer) {
  keys_loaded++;
  return __real_falcon_fpga_load_key(device, key, bytes, signer);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void* sign_some(void* key) {
  for (int i = 0; i < 5; i++) {
    const pthread_t message = pthread_self() + i;
    EVP_MD_CTX* const context = start_signing(key);
    signature made = {.bytes = sizeof made.data};
    EXPECT(EVP_DigestSign(context, made.data, &made.bytes, (const void*)&message, sizeof message));
    EXPECT(verifies(key, &message, sizeof message, made) && !verifies(key, "", 0, made));
    EXPECT(failed_with("does not match"));
    EVP_MD_CTX_free(context);
  }
  return NULL;
}

static void threads_share_one_loaded_key(EVP_PKEY* key) {
  pthread_t threads[8];
  const int before = keys_loaded;
  for (size_t i = 0; i < 8; i++) EXPECT(pthread_create(&threads[i], NULL, sign_some, key) == 0);
  for (size_t i = 0; i < 8; i++) pthread_join(threads[i], NULL);
  EXPECT(keys_loaded == before + 1);
}

static void copies_of_a_context_get_nonces_of_their_own(EVP_PKEY* key) {
  EVP_MD_CTX *const original = start_signing(key), *const copy = EVP_MD_CTX_new();
  EXPECT(EVP_DigestSignUpdate(original, "pay ", 4) && EVP_MD_CTX_copy_ex(copy, original));
  EXPECT(EVP_DigestSignUpdate(original, "1", 1) && EVP_DigestSignUpdate(copy, "9", 1));
  const signature one = finish(original), again = finish(original), nine = finish(copy);
  EXPECT(verifies(key, "pay 1", 5, one) && verifies(key, "pay 1", 5, again));
  EXPECT(verifies(key, "pay 9", 5, nine));
  EXPECT(memcmp(one.data, again.data, 41) != 0 && memcmp(one.data, nine.data, 41) != 0);
  EVP_MD_CTX_free(original), EVP_MD_CTX_free(copy);
}

static void a_streamed_message_is_signed_only_once(EVP_PKEY* key) {
  enum { PART = 400000 };
  static uint8_t message[3 * PART];
  for (size_t i = 0; i < sizeof message; i++) message[i] = (uint8_t)(i % 251);
  EVP_MD_CTX* const context = start_signing(key);
  for (size_t i = 0; i < 3; i++) EXPECT(EVP_DigestSignUpdate(context, message + i * PART, PART));
  signature second = {0};
  EXPECT(EVP_DigestSignFinal(context, NULL, &second.bytes) == 1 && second.bytes == 752);
  EXPECT(verifies(key, message, sizeof message, finish(context)));
  EXPECT(EVP_DigestSignFinal(context, second.data, &second.bytes) != 1 && failed_with("has moved"));
  EXPECT(EVP_DigestSignInit(context, NULL, NULL, NULL, key) == 1);
  EXPECT(verifies(key, "", 0, finish(context)));
  EVP_MD_CTX_free(context);
}

static void a_short_buffer_is_an_error(EVP_PKEY* key) {
  EVP_MD_CTX* const context = start_signing(key);
  size_t bytes = 100;
  uint8_t* const small = malloc(bytes);
  EXPECT(EVP_DigestSign(context, small, &bytes, (const uint8_t*)"", 0) != 1);
  EXPECT(ERR_GET_REASON(ERR_get_error()) == FALCON_FPGA_ERROR_SHORT_BUFFER);
  ERR_clear_error();
  free(small), EVP_MD_CTX_free(context);
}

static void raw_keys_go_out_and_in(EVP_PKEY* key) {
  uint8_t secret[1281], public_key[897];
  size_t secret_bytes = sizeof secret, public_bytes = sizeof public_key;
  EXPECT(EVP_PKEY_get_raw_private_key(key, secret, &secret_bytes) && secret_bytes == 1281);
  EXPECT(EVP_PKEY_get_raw_public_key(key, public_key, &public_bytes) && public_bytes == 897);
  EVP_PKEY* const same[] = {
      EVP_PKEY_new_raw_private_key_ex(NULL, "falcon512", NULL, secret, secret_bytes),
      EVP_PKEY_new_raw_public_key_ex(NULL, "falcon512", NULL, public_key, public_bytes),
      EVP_PKEY_dup(key)};
  EVP_PKEY* const other = generate_key("falcon512");
  EVP_MD_CTX* const context = EVP_MD_CTX_new();
  EXPECT(EVP_DigestSignInit(context, NULL, NULL, NULL, same[1]) != 1);
  EXPECT(failed_with("no private key"));
  for (size_t i = 0; i < 3; i++) {
    EXPECT(same[i] && EVP_PKEY_eq(same[i], key) == 1 && EVP_PKEY_eq(same[i], other) == 0);
    EVP_PKEY_free(same[i]);
  }
  EXPECT(!EVP_PKEY_new_raw_private_key_ex(NULL, "falcon1024", NULL, secret, secret_bytes));
  EXPECT(failed_with("has 2305 bytes"));
  EVP_PKEY_free(other), EVP_MD_CTX_free(context);
}

static EVP_PKEY* decode(const uint8_t* der, size_t bytes) {
  const uint8_t* at = der;
  EVP_PKEY* const key = d2i_AutoPrivateKey(NULL, &at, (long)bytes);
  at = der;
  return key ? key : d2i_PUBKEY(NULL, &at, (long)bytes);
}

/* Changes each byte of the file's structure, and reads what that gives. */
static void damaged_files_do_no_harm(const char* path) {
  static uint8_t der[1 << 14];
  FILE* const file = fopen(path, "rb");
  EXPECT(file != NULL);
  const size_t bytes = fread(der, 1, sizeof der, file);
  fclose(file);
  EXPECT(bytes > 32 && bytes < sizeof der);
  EVP_PKEY* const whole = decode(der, bytes);
  EXPECT(!whole == (strstr(path, "long") != NULL));
  EVP_PKEY_free(whole);
  for (size_t at = 0; at < 32; at++) {
    EXPECT(!decode(der, at + 1) && !decode(der, bytes - at - 1));
    for (uint8_t change = 1; change; change <<= 3) {
      der[at] ^= change;
      EVP_PKEY_free(decode(der, bytes));
      der[at] ^= change;
      ERR_clear_error();
    }
  }
}

static void sign_in_children(EVP_PKEY* key) {
  for (int i = 0; i < 2; i++) {
    if (fork() == 0) _exit(sign_some(key) != NULL);
  }
  for (int i = 0, status; i < 2; i++) EXPECT(wait(&status) > 0 && status == 0);
}

static void a_key_is_made_in_one_line(void) {
  if (!is_at_least(3, 5)) return; /* it knows only its own */
  const char* const names[] = {"falcon512", "falcon1024", "falconpadded512", "falconpadded1024"};
  for (size_t i = 0; i < 4; i++) {
    EVP_PKEY* const key = EVP_PKEY_Q_keygen(NULL, NULL, names[i]);
    EXPECT(key && EVP_PKEY_is_a(key, names[i]) && verifies(key, "m", 1, sign(key, "m", 1)));
    EVP_PKEY_free(key);
  }
}

int main(int argc, char** argv) {
  watch_allocations();
  EXPECT(argc >= 2 && OSSL_PROVIDER_add_builtin(NULL, "falcon_fpga", OSSL_provider_init));
  OSSL_PROVIDER* const providers[] = {OSSL_PROVIDER_load(NULL, "default"),
                                      OSSL_PROVIDER_load(NULL, "falcon_fpga")};
  BIO* const file = BIO_new_file(argv[1], "rb");
  EVP_PKEY* const key = d2i_PrivateKey_bio(file, NULL);
  EXPECT(key != NULL);
  BIO_free(file);
  keys_loaded = 0; /* reading may have derived the public half */

  sign_in_children(key); /* as nginx does: the parent has read the key, and has not used it */
  threads_share_one_loaded_key(key);
  if (getenv("CHILDREN_INHERIT_THE_DEVICE")) { /* and take nothing of the parent's with them */
    sign_in_children(key);
    EXPECT(verifies(key, "m", 1, sign(key, "m", 1)));
  }
  copies_of_a_context_get_nonces_of_their_own(key);
  a_streamed_message_is_signed_only_once(key);
  a_short_buffer_is_an_error(key);
  EXPECT(keys_loaded == 1);
  raw_keys_go_out_and_in(key);
  a_key_is_made_in_one_line();
  check_inputs(key);
  check_message_calls(key);
  check_lack_of_memory(key);
  for (int i = 2; i < argc; i++) damaged_files_do_no_harm(argv[i]);
  check_contracts(key);

  EVP_PKEY_free(key);
  OSSL_PROVIDER_unload(providers[1]), OSSL_PROVIDER_unload(providers[0]);
  return printf("passed on %s\n", OpenSSL_version(OPENSSL_VERSION_STRING)) < 0;
}
