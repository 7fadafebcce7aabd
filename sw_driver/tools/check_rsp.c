/* Checks a .rsp file against the accelerator as `falcon-fpga kat` does, with no Python. */
#include <falcon_fpga.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rsp_file.h"

enum { EXIT_MISMATCH = 1, EXIT_ERROR = 2 };

static const char usage[] =
    "usage: falcon-fpga-check-rsp BACKEND FILE.rsp [COUNT]\n"
    "Runs the first COUNT vectors (default: all) on every kind of core that the design has.\n"
    "BACKEND is uio, xrt:xclbin=PATH, model or rtl. Exit 0: all match, 1: mismatch, 2: error.\n";

typedef struct {
  uint8_t key_seed[48], nonce[FALCON_FPGA_NONCE_BYTES], sign_seed[48];
} seeds;

static falcon_fpga_scheme scheme_of(const rsp_vector* vector) {
  return falcon_fpga_key_scheme(vector->private_key.data, vector->private_key.bytes);
}

static bool same(rsp_bytes expected, const uint8_t* data, size_t bytes) {
  return bytes == expected.bytes && memcmp(data, expected.data, bytes) == 0;
}

/* Prints how an operation ended, and returns the exit status for it. A refused key or signature is
 * the file's fault, and any other error the accelerator's. `difference` is NULL for none. */
static int report(const char* operation, falcon_fpga_status status, const char* difference,
                  uint64_t cycles) {
  if (!status && !difference) {
    printf("  %s ok", operation);
    if (cycles) printf(" (%llu cycles)", (unsigned long long)cycles);
    return EXIT_SUCCESS;
  }
  printf("  %s FAILED (%s)", operation, status ? falcon_fpga_last_error() : difference);
  const bool refused = status == FALCON_FPGA_ERROR_KEY || status == FALCON_FPGA_INVALID_SIGNATURE;
  return !status || refused ? EXIT_MISMATCH : EXIT_ERROR;
}

static int check_keygen(falcon_fpga_device* device, const rsp_vector* vector, const seeds* drawn) {
  uint8_t sk[FALCON_FPGA_PRIVATE_KEY_BYTES(1024)], pk[FALCON_FPGA_PUBLIC_KEY_BYTES(1024)];
  size_t sk_bytes = sizeof sk, pk_bytes = sizeof pk;
  const falcon_fpga_status status = falcon_fpga_generate_scheme_keypair(
      device, scheme_of(vector), vector->degree, drawn->key_seed, sizeof drawn->key_seed, sk,
      &sk_bytes, pk, &pk_bytes);
  const bool matches =
      !status && same(vector->public_key, pk, pk_bytes) && same(vector->private_key, sk, sk_bytes);
  return report("keygen", status, matches ? NULL : "a different pk or sk from the file's",
                falcon_fpga_last_cycles());
}

static int check_sign(falcon_fpga_device* device, const rsp_vector* vector, const seeds* drawn) {
  uint8_t pk[FALCON_FPGA_PUBLIC_KEY_BYTES(1024)], signature[FALCON_FPGA_MAX_SIGNATURE_BYTES];
  size_t pk_bytes = sizeof pk, bytes = sizeof signature;
  const rsp_bytes key = vector->private_key, message = vector->message;
  falcon_fpga_signer* signer = NULL;
  falcon_fpga_status status = falcon_fpga_load_key(device, key.data, key.bytes, &signer);
  if (!status) status = falcon_fpga_signer_public_key(signer, pk, &pk_bytes);
  if (!status) {
    status = falcon_fpga_sign_seeded(signer, vector->format, message.data, message.bytes,
                                     drawn->sign_seed, sizeof drawn->sign_seed, drawn->nonce,
                                     signature, &bytes);
  }
  const bool matches = !status && same(vector->public_key, pk, pk_bytes) &&
                       same(vector->signature, signature, bytes) &&
                       same(vector->signed_message, message.data, message.bytes);
  const int result = report("sign", status, matches ? NULL : "a different pk or sm from the file's",
                            falcon_fpga_last_cycles());
  status = falcon_fpga_signer_close(signer);
  return status ? report("wipe", status, NULL, 0) : result;
}

/* Verifies the signature for the vector's message with a zero byte after it. */
static falcon_fpga_status verify_other_message(falcon_fpga_device* device,
                                               const rsp_vector* vector) {
  const rsp_bytes key = vector->public_key, signature = vector->signature;
  falcon_fpga_stream* stream = NULL;
  falcon_fpga_status status =
      falcon_fpga_verify_init(device, FALCON_FPGA_FORMAT_ANY, key.data, key.bytes, signature.data,
                              signature.bytes, &stream);
  if (!status) status = falcon_fpga_update(stream, vector->message.data, vector->message.bytes);
  if (!status) status = falcon_fpga_update(stream, "", 1);
  if (!status) status = falcon_fpga_verify_final(stream);
  falcon_fpga_stream_free(stream);
  return status;
}

static int check_verify(falcon_fpga_device* device, const rsp_vector* vector) {
  const rsp_bytes key = vector->public_key, message = vector->signed_message;
  falcon_fpga_status status =
      falcon_fpga_verify(device, vector->format, key.data, key.bytes, message.data, message.bytes,
                         vector->signature.data, vector->signature.bytes);
  const uint64_t cycles = falcon_fpga_last_cycles();
  if (status || !same(vector->message, message.data, message.bytes)) {
    return report("verify", status, "the message inside sm is not msg", cycles);
  }
  /* Without this, a verifier that accepts everything would pass. */
  status = verify_other_message(device, vector);
  /* GUARD: wrong_message_in_c */
  if (status == FALCON_FPGA_INVALID_SIGNATURE)
    return report("verify", FALCON_FPGA_OK, NULL, cycles);
  return report("verify", status, "the signature was also accepted for another message", cycles);
}

static int worse(int one, int other) { return one > other ? one : other; }

static int check_vectors(falcon_fpga_device* device, const falcon_fpga_info* info,
                         const rsp_vector* vectors, size_t count) {
  size_t passed = 0;
  for (const rsp_vector* vector = vectors; vector < vectors + count; vector++) {
    seeds drawn;
    falcon_fpga_nist_seeds(vector->seed.data, drawn.key_seed, drawn.nonce, drawn.sign_seed);
    printf(
        "%s-%u vector %zu:", scheme_of(vector) == FALCON_FPGA_SCHEME_SOLMAE ? "SOLMAE" : "Falcon",
        vector->degree, (size_t)(vector - vectors));
    int result = EXIT_SUCCESS;
    if (info->keygens) result = worse(result, check_keygen(device, vector, &drawn));
    if (info->signers) result = worse(result, check_sign(device, vector, &drawn));
    if (info->verifiers) result = worse(result, check_verify(device, vector));
    putchar('\n');
    if (fflush(stdout) != 0 || result == EXIT_ERROR) return EXIT_ERROR;
    passed += result == EXIT_SUCCESS;
  }
  printf("%zu of %zu vectors match on %s\n", passed, count, info->backend);
  if (fflush(stdout) != 0) return EXIT_ERROR;
  return passed == count ? EXIT_SUCCESS : EXIT_MISMATCH;
}

/* A vector's key protects nothing, so it may sign on a design that has no verifier. */
static falcon_fpga_status open_for_test_keys(const char* backend, falcon_fpga_device** device,
                                             falcon_fpga_info* info) {
  falcon_fpga_status status = falcon_fpga_open(backend, NULL, device);
  if (!status) status = falcon_fpga_get_info(*device, info);
  if (status || info->verifiers || !info->signers) return status;
  const falcon_fpga_options unchecked = {.size = sizeof unchecked,
                                         .flags = FALCON_FPGA_SKIP_VERIFY_AFTER_SIGN};
  falcon_fpga_close(*device);
  status = falcon_fpga_open(backend, &unchecked, device);
  return status ? status : falcon_fpga_get_info(*device, info);
}

static int check_on(const char* backend, const rsp_vector* vectors, size_t count) {
  falcon_fpga_device* device;
  falcon_fpga_info info = {.size = sizeof info};
  int result = EXIT_ERROR;
  if (open_for_test_keys(backend, &device, &info)) {
    fprintf(stderr, "%s\n", falcon_fpga_last_error());
  } else if (!info.keygens && !info.signers && !info.verifiers) {
    fputs("this design has no core to check\n", stderr);
  } else {
    result = check_vectors(device, &info, vectors, count);
  }
  if (falcon_fpga_close(device) == FALCON_FPGA_OK) return result;
  fprintf(stderr, "%s\n", falcon_fpga_last_error());
  return EXIT_ERROR;
}

int main(int argc, char** argv) {
  if (argc == 2 && strcmp(argv[1], "--help") == 0) return fputs(usage, stdout) == EOF;
  char* end = NULL;
  const long limit = argc == 4 ? strtol(argv[3], &end, 10) : LONG_MAX;
  if (argc < 3 || argc > 4 || limit < 1 || (end && *end)) {
    fputs(usage, stderr);
    return EXIT_ERROR;
  }
  rsp_file file;
  int result = EXIT_ERROR;
  if (rsp_read(argv[2], &file)) {
    result =
        check_on(argv[1], file.vectors, file.count < (size_t)limit ? file.count : (size_t)limit);
  } else if (file.problem_line) {
    fprintf(stderr, "%s:%zu: %s\n", argv[2], file.problem_line, file.problem);
  } else {
    fprintf(stderr, "%s: %s\n", argv[2], file.problem);
  }
  rsp_free(&file);
  return result;
}
