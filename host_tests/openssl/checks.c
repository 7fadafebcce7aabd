#include "checks.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

void give_up(const char* condition, const char* file, int line) {
  fprintf(stderr, "%s:%d: %s\n", file, line, condition);
  ERR_print_errors_fp(stderr);
  _exit(1);
}

const uint8_t* long_message(void) {
  static uint8_t message[LONG_BYTES];
  for (size_t i = 0; i < sizeof message; i++) message[i] = (uint8_t)(i % 251);
  return message;
}

bool is_at_least(unsigned major, unsigned minor) {
  return OPENSSL_version_major() * 100 + OPENSSL_version_minor() >= major * 100 + minor;
}

EVP_PKEY* generate_key(const char* algorithm) {
  EVP_PKEY_CTX* const context = EVP_PKEY_CTX_new_from_name(NULL, algorithm, NULL);
  EVP_PKEY* key = NULL;
  EXPECT(EVP_PKEY_keygen_init(context) == 1 && EVP_PKEY_generate(context, &key) == 1);
  EVP_PKEY_CTX_free(context);
  return key;
}

EVP_MD_CTX* start_signing(EVP_PKEY* key) {
  EVP_MD_CTX* const context = EVP_MD_CTX_new();
  EXPECT(EVP_DigestSignInit(context, NULL, NULL, NULL, key) == 1);
  return context;
}

signature finish(EVP_MD_CTX* context) {
  signature made = {.bytes = sizeof made.data};
  EXPECT(EVP_DigestSignFinal(context, made.data, &made.bytes) == 1);
  return made;
}

signature sign(EVP_PKEY* key, const void* message, size_t bytes) {
  EVP_MD_CTX* const context = start_signing(key);
  signature made = {.bytes = sizeof made.data};
  EXPECT(EVP_DigestSign(context, made.data, &made.bytes, message, bytes) == 1);
  EVP_MD_CTX_free(context);
  return made;
}

bool verifies(EVP_PKEY* key, const void* message, size_t bytes, signature claimed) {
  EVP_MD_CTX* const context = EVP_MD_CTX_new();
  EXPECT(EVP_DigestVerifyInit(context, NULL, NULL, NULL, key) == 1);
  const int verdict = EVP_DigestVerify(context, claimed.data, claimed.bytes, message, bytes);
  EXPECT(verdict == 0 || verdict == 1);
  EVP_MD_CTX_free(context);
  return verdict;
}

bool failed_with(const char* cause) {
  const char* text = NULL;
  bool found = false;
  while (ERR_get_error_all(NULL, NULL, NULL, &text, NULL)) found |= strstr(text, cause) != NULL;
  return found;
}
