/* The corners of the C interface that Python cannot reach, under AddressSanitizer and UBSan. */
#define FALCON_FPGA_NIST_DEGREE 512
#include <string.h>

#include "expect.h"

#define COMPRESSED FALCON_FPGA_FORMAT_COMPRESSED

static falcon_fpga_device* device;
static identity alice;
static uint8_t buffer[4096];

static size_t* room(size_t bytes) {
  static size_t size;
  size = bytes;
  return &size;
}

static int buffer_is_untouched(void) {
  static const uint8_t zeros[sizeof buffer];
  return memcmp(buffer, zeros, sizeof buffer) == 0;
}

static void refusals_write_nothing(void) {
  falcon_fpga_signer* signer = alice.signer;
  size_t plenty = sizeof buffer;
  EXPECT_ERROR(SHORT_BUFFER,
               falcon_fpga_sign(signer, FALCON_FPGA_FORMAT_PADDED, "m", 1, buffer, room(665)));
  EXPECT(strstr(falcon_fpga_last_error(), "needs 666 bytes") != NULL);
  EXPECT_ERROR(SHORT_BUFFER, falcon_fpga_signer_public_key(signer, buffer, room(896)));
  EXPECT_ERROR(SHORT_BUFFER, falcon_fpga_generate_keypair(device, 512, NULL, 0, buffer, room(1280),
                                                          buffer, &plenty));
  EXPECT_ERROR(SHORT_BUFFER, falcon_fpga_generate_keypair(device, 1024, NULL, 0, buffer, &plenty,
                                                          buffer, room(1792)));
  EXPECT_ERROR(SHORT_BUFFER, falcon_fpga_public_key_from_private(device, alice.private_key, 1281,
                                                                 buffer, room(896)));
  EXPECT(strstr(falcon_fpga_last_error(), "needs 897 bytes") != NULL);

  EXPECT_ERROR(ARGUMENT,
               falcon_fpga_generate_keypair(device, 9, NULL, 0, buffer, &plenty, buffer, &plenty));
  EXPECT_ERROR(ARGUMENT, falcon_fpga_generate_keypair(device, 512, NULL, 48, buffer, &plenty,
                                                      buffer, &plenty));
  EXPECT_ERROR(ARGUMENT, falcon_fpga_sign(signer, FALCON_FPGA_FORMAT_ANY, "m", 1, buffer, &plenty));
  EXPECT_ERROR(ARGUMENT,
               falcon_fpga_sign(signer, (falcon_fpga_format)257, "m", 1, buffer, &plenty));
  EXPECT_ERROR(ARGUMENT, falcon_fpga_sign(NULL, COMPRESSED, "m", 1, buffer, &plenty));
  EXPECT_ERROR(ARGUMENT, falcon_fpga_sign(signer, COMPRESSED, NULL, 1, buffer, &plenty));
  EXPECT_ERROR(ARGUMENT, falcon_fpga_sign(signer, COMPRESSED, "m", 1, NULL, &plenty));
  EXPECT_ERROR(ARGUMENT, falcon_fpga_sign(signer, COMPRESSED, "m", 1, buffer, NULL));
  EXPECT_ERROR(ARGUMENT, falcon_fpga_load_key(device, NULL, 1281, &signer));
  EXPECT(signer == NULL);
  EXPECT_ERROR(ARGUMENT, verify_as(NULL, &alice, "m", 1, buffer, 666));
  EXPECT_ERROR(ARGUMENT, verify_as(device, &alice, "m", 1, NULL, 666));
  EXPECT(verify_as(device, &alice, NULL, 0, NULL, 0) == FALCON_FPGA_INVALID_SIGNATURE);
  EXPECT(buffer_is_untouched() && plenty == sizeof buffer);

  size_t bytes = sizeof buffer;
  EXPECT_OK(falcon_fpga_sign(alice.signer, COMPRESSED, NULL, 0, buffer, &bytes));
  EXPECT_OK(verify_as(device, &alice, NULL, 0, buffer, bytes));
  EXPECT_OK(falcon_fpga_loopback(device, NULL, NULL, 0));
}

static void structures_are_checked(void) {
  falcon_fpga_device* other;
  falcon_fpga_options options = {.size = sizeof options + 8};
  EXPECT_ERROR(ARGUMENT, falcon_fpga_open("model", &options, &other));
  EXPECT(other == NULL);
  options = (falcon_fpga_options){.size = sizeof options, .flags = 2};
  EXPECT_ERROR(ARGUMENT, falcon_fpga_open("model", &options, &other));
  EXPECT_ERROR(ARGUMENT, falcon_fpga_open("model", &(falcon_fpga_options){0}, &other));
  EXPECT_ERROR(ARGUMENT, falcon_fpga_get_info(device, &(falcon_fpga_info){0}));
}

static int refuse_read(void* context, uint32_t offset, uint32_t* value) {
  (void)context;
  *value = offset;
  return -1;
}

static int refuse_write(void* context, uint32_t offset, uint32_t value) {
  return refuse_read(context, offset, &value);
}

static const char* context_as_failure(void* context) { return context; }

static void a_transport_says_why_it_failed(void) {
  static uint64_t memory[8192];
  const falcon_fpga_transport transport = {.size = sizeof transport,
                                           .name = "serial",
                                           .context = "no carrier",
                                           .memory = memory,
                                           .memory_bytes = sizeof memory,
                                           .read32 = refuse_read,
                                           .write32 = refuse_write,
                                           .failure = context_as_failure};
  falcon_fpga_device* other;
  EXPECT_ERROR(BACKEND, falcon_fpga_open_transport(&transport, NULL, &other));
  EXPECT(strcmp(falcon_fpga_last_error(),
                "the serial transport failed to read a register: no carrier") == 0);
}

static void a_stream_ends_once(void) {
  falcon_fpga_stream* stream;
  size_t bytes = sizeof buffer;
  EXPECT_OK(falcon_fpga_sign_init(alice.signer, COMPRESSED, &stream));
  EXPECT_OK(falcon_fpga_update(stream, "message", 7));
  EXPECT_ERROR(ARGUMENT, falcon_fpga_verify_final(stream));
  EXPECT_OK(falcon_fpga_sign_final(stream, buffer, &bytes));
  EXPECT_ERROR(ARGUMENT, falcon_fpga_update(stream, "more", 4));
  EXPECT_ERROR(ARGUMENT, falcon_fpga_sign_final(stream, buffer, room(sizeof buffer)));
  falcon_fpga_stream_free(stream);

  /* A part that was lost must not pass for a shorter message. */
  EXPECT_OK(
      falcon_fpga_verify_init(device, COMPRESSED, alice.public_key, 897, buffer, bytes, &stream));
  EXPECT_OK(falcon_fpga_update(stream, "message", 7));
  EXPECT_ERROR(ARGUMENT, falcon_fpga_update(stream, NULL, 1));
  EXPECT_ERROR(ARGUMENT, falcon_fpga_verify_final(stream));
  falcon_fpga_stream_free(stream);

  EXPECT_ERROR(ARGUMENT, falcon_fpga_sign_init(alice.signer, FALCON_FPGA_FORMAT_ANY, &stream));
  EXPECT(stream == NULL);
}

static void each_request_has_its_own_status(void) {
  falcon_fpga_device* other;
  identity stranger;
  EXPECT_OK(falcon_fpga_open("model", NULL, &other));
  make_identity(other, &stranger);
  falcon_fpga_sign_request requests[] = {
      {alice.signer, "a", 1, buffer, 1024, COMPRESSED, 0},
      {alice.signer, "b", 1, buffer + 1024, 10, COMPRESSED, 0},
      {stranger.signer, "c", 1, buffer + 1024, 1024, COMPRESSED, 0},
      {alice.signer, "d", 1, buffer + 2048, 1024, FALCON_FPGA_FORMAT_CT, 0},
  };
  EXPECT_ERROR(SHORT_BUFFER, falcon_fpga_sign_many(device, requests, 4));
  EXPECT(strncmp(falcon_fpga_last_error(), "request 1: ", 11) == 0);
  EXPECT_OK(requests[0].status);
  EXPECT_ERROR(SHORT_BUFFER, requests[1].status);
  EXPECT_ERROR(ARGUMENT, requests[2].status);
  EXPECT_OK(requests[3].status);
  EXPECT_OK(falcon_fpga_close(other)); /* with its signer open: LeakSanitizer watches */

  falcon_fpga_verify_request checks[] = {
      {alice.public_key, 897, "a", 1, buffer, requests[0].signature_bytes, COMPRESSED, 0},
      {alice.public_key, 897, "d", 1, buffer + 2048, 809, COMPRESSED, 0},
      {alice.public_key, 896, "d", 1, buffer + 2048, 809, FALCON_FPGA_FORMAT_CT, 0},
  };
  EXPECT_OK(falcon_fpga_verify_many(device, checks, 1));
  EXPECT(falcon_fpga_verify_many(device, checks, 2) == FALCON_FPGA_INVALID_SIGNATURE);
  EXPECT_ERROR(KEY, falcon_fpga_verify_many(device, checks, 3));
  EXPECT(checks[0].status == FALCON_FPGA_OK && checks[1].status == FALCON_FPGA_INVALID_SIGNATURE);
  EXPECT_OK(falcon_fpga_verify_many(device, NULL, 0));
  EXPECT_ERROR(ARGUMENT, falcon_fpga_verify_many(NULL, checks, 3));
}

static int no_randomness(unsigned char* out, unsigned long long bytes) {
  memset(out, 0, bytes);
  return -1;
}

static void nist_api(void) {
  unsigned char pk[CRYPTO_PUBLICKEYBYTES], sk[CRYPTO_SECRETKEYBYTES], sm[CRYPTO_BYTES + 7];
  unsigned long long smlen, mlen;
  EXPECT(crypto_sign_keypair(pk, sk) == -1);
  EXPECT(strstr(falcon_fpga_last_error(), "FALCON_FPGA_BACKEND") != NULL);
  setenv("FALCON_FPGA_BACKEND", "model", 1);
  EXPECT(crypto_sign_keypair(pk, sk) == 0);
  memcpy(sm, "message", sizeof "message");
  EXPECT(crypto_sign(sm, &smlen, sm, 7, sk) == 0);

  /* Exact copies on the heap, so that reading past a cut message is caught. */
  for (size_t cut = 1; cut < smlen; cut += cut < 60 ? 1 : 41) {
    unsigned char* copy = memcpy(malloc(cut), sm, cut);
    EXPECT(crypto_sign_open(buffer, &mlen, copy, cut, pk) == -1);
    free(copy);
  }
  for (size_t at = 0; at < 52; at++) {
    sm[at] ^= 0x10;
    EXPECT(crypto_sign_open(buffer, &mlen, sm, smlen, pk) == -1);
    sm[at] ^= 0x10;
  }
  EXPECT(crypto_sign_open(sm, &mlen, sm, smlen, pk) == 0);
  EXPECT(mlen == 7 && memcmp(sm, "message", 7) == 0);

  falcon_fpga_nist_configure(device, no_randomness);
  EXPECT(crypto_sign(sm, &smlen, sm, 7, sk) == -1);
  EXPECT(crypto_sign_keypair(pk, sk) == -1);
}

int main(void) {
  EXPECT_OK(falcon_fpga_open("model", NULL, &device));
  make_identity(device, &alice);
  refusals_write_nothing();
  structures_are_checked();
  a_transport_says_why_it_failed();
  a_stream_ends_once();
  each_request_has_its_own_status();
  nist_api();
  EXPECT_OK(falcon_fpga_self_test(device));
  EXPECT_OK(falcon_fpga_close(device));
  puts("passed");
  return 0;
}
