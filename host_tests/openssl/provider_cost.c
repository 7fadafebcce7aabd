/* provider_cost CALL MESSAGE_BYTES TIMES: repeats one call on paced_design.cpp, for callgrind. */
#include <openssl/pem.h>
#include <openssl/provider.h>
#include <stdlib.h>
#include <string.h>

#include "checks.h"

enum { PART_BYTES = 8192 }; /* as `openssl dgst` and `pkeyutl` read a file */

static falcon_fpga_device* device;
static falcon_fpga_signer* signer;
static uint8_t private_key[1281] = {0x59}, public_key[897], *message, *der;
static size_t bytes;
static EVP_PKEY* key;
static EVP_PKEY_CTX *signing, *verifying;
static EVP_SIGNATURE* falcon;
static signature made;
static int der_bytes;

static size_t part_at(size_t at) { return bytes - at < PART_BYTES ? bytes - at : PART_BYTES; }

static void library_sign(void) {
  made.bytes = sizeof made.data;
  EXPECT(!falcon_fpga_sign(signer, FALCON_FPGA_FORMAT_COMPRESSED, message, bytes, made.data,
                           &made.bytes));
}

static void library_verify(void) {
  EXPECT(!falcon_fpga_verify(device, FALCON_FPGA_FORMAT_ANY, public_key, sizeof public_key, message,
                             bytes, made.data, made.bytes));
}

static void pkey_sign(void) {
  made.bytes = sizeof made.data;
  EXPECT(EVP_PKEY_sign(signing, made.data, &made.bytes, message, bytes) == 1);
}

static void pkey_verify(void) {
  EXPECT(EVP_PKEY_verify(verifying, made.data, made.bytes, message, bytes) == 1);
}

static void digest_sign(void) { made = sign(key, message, bytes); }
static void digest_verify(void) { EXPECT(verifies(key, message, bytes, made)); }

static void parts_sign(void) {
  EVP_MD_CTX* const context = start_signing(key);
  for (size_t at = 0; at < bytes; at += PART_BYTES) {
    EXPECT(EVP_DigestSignUpdate(context, message + at, part_at(at)) == 1);
  }
  made = finish(context);
  EVP_MD_CTX_free(context);
}

static void parts_verify(void) {
  EVP_MD_CTX* const context = EVP_MD_CTX_new();
  EXPECT(EVP_DigestVerifyInit(context, NULL, NULL, NULL, key) == 1);
  for (size_t at = 0; at < bytes; at += PART_BYTES) {
    EXPECT(EVP_DigestVerifyUpdate(context, message + at, part_at(at)) == 1);
  }
  EXPECT(EVP_DigestVerifyFinal(context, made.data, made.bytes) == 1);
  EVP_MD_CTX_free(context);
}

static void message_verify(void) {
  EXPECT(EVP_PKEY_verify_message_init(verifying, falcon, NULL) == 1);
  EXPECT(EVP_PKEY_CTX_set_signature(verifying, made.data, made.bytes) == 1);
  for (size_t at = 0; at < bytes; at += PART_BYTES) {
    EXPECT(EVP_PKEY_verify_message_update(verifying, message + at, part_at(at)) == 1);
  }
  EXPECT(EVP_PKEY_verify_message_final(verifying) == 1);
}

static void read_public_key(void) {
  EVP_PKEY* const read = d2i_PUBKEY(NULL, &(const uint8_t*){der}, der_bytes);
  EXPECT(read != NULL);
  EVP_PKEY_free(read);
}

/* Callgrind counts only in here. */
__attribute__((noinline)) void repeat(void (*call)(void), long times) {
  while (times--) call();
}

static void prepare_the_library(void) {
  size_t public_bytes = sizeof public_key;
  EXPECT(!falcon_fpga_open(NULL, NULL, &device));
  EXPECT(!falcon_fpga_load_key(device, private_key, sizeof private_key, &signer));
  EXPECT(!falcon_fpga_signer_public_key(signer, public_key, &public_bytes));
  library_sign();
}

static void prepare_the_provider(void) {
  EXPECT(OSSL_PROVIDER_load(NULL, "default") && OSSL_PROVIDER_load(NULL, "falcon_fpga"));
  key = EVP_PKEY_new_raw_private_key_ex(NULL, "falcon512", NULL, private_key, sizeof private_key);
  falcon = EVP_SIGNATURE_fetch(NULL, "falcon512", NULL);
  signing = EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL);
  verifying = EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL);
  EXPECT(EVP_PKEY_sign_init(signing) == 1 && EVP_PKEY_verify_init(verifying) == 1);
  der_bytes = i2d_PUBKEY(key, &der);
  pkey_sign();
}

int main(int argc, char** argv) {
#define CALL(name) \
  {                \
    #name, name    \
  }
  static const struct {
    const char* name;
    void (*run)(void);
  } calls[] = {CALL(library_sign),   CALL(library_verify), CALL(pkey_sign),  CALL(pkey_verify),
               CALL(digest_sign),    CALL(digest_verify),  CALL(parts_sign), CALL(parts_verify),
               CALL(message_verify), CALL(read_public_key)};
  EXPECT(argc == 4);
  bytes = strtoul(argv[2], NULL, 10);
  message = calloc(1, bytes + 1);
  strstr(argv[1], "library") ? prepare_the_library() : prepare_the_provider();
  for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
    if (strcmp(argv[1], calls[i].name) != 0) continue;
    calls[i].run(); /* OpenSSL fills its caches */
    repeat(calls[i].run, strtol(argv[3], NULL, 10));
    return 0;
  }
  return 2;
}
