/* The public calls that make and load keys. */
#include <string.h>

#include "handles.h"
#include "schemes.h"

falcon_fpga_scheme falcon_fpga_key_scheme(const void* key, size_t key_bytes) {
  return scheme_of((span){key, key ? key_bytes : 0});
}

static falcon_fpga_status check_algorithm(falcon_fpga_scheme scheme, unsigned degree) {
  if (scheme != FALCON_FPGA_SCHEME_FALCON && scheme != FALCON_FPGA_SCHEME_SOLMAE) {
    return fail(FALCON_FPGA_ERROR_ARGUMENT, "%d is not a signature scheme", scheme);
  }
  return check_degree(degree);
}

falcon_fpga_status falcon_fpga_generate_scheme_keypair(falcon_fpga_device* device,
                                                       falcon_fpga_scheme scheme, unsigned degree,
                                                       const void* seed, size_t seed_bytes,
                                                       void* private_key, size_t* private_key_bytes,
                                                       void* public_key, size_t* public_key_bytes) {
  set_last_cycles(0);
  TRY(check_algorithm(scheme, degree));
  if (seed || seed_bytes) TRY(check_seed(seed, seed_bytes));
  const size_t private_bytes = FALCON_FPGA_PRIVATE_KEY_BYTES(degree);
  const size_t public_bytes = FALCON_FPGA_PUBLIC_KEY_BYTES(degree);
  TRY(check_output(private_key, private_key_bytes, private_bytes, "the private key"));
  TRY(check_output(public_key, public_key_bytes, public_bytes, "the public key"));
  TRY(begin_call(device));
  const falcon_fpga_status status = device->service->generate_keypair(
      device->backend, scheme, degree, (span){seed, seed_bytes}, private_key, public_key);
  if (status) {
    explicit_bzero(private_key, private_bytes);
  } else {
    *private_key_bytes = private_bytes;
    *public_key_bytes = public_bytes;
  }
  return end_call(device, status);
}

falcon_fpga_status falcon_fpga_generate_keypair(falcon_fpga_device* device, unsigned degree,
                                                const void* seed, size_t seed_bytes,
                                                void* private_key, size_t* private_key_bytes,
                                                void* public_key, size_t* public_key_bytes) {
  return falcon_fpga_generate_scheme_keypair(device, FALCON_FPGA_SCHEME_FALCON, degree, seed,
                                             seed_bytes, private_key, private_key_bytes, public_key,
                                             public_key_bytes);
}

falcon_fpga_status falcon_fpga_load_key(falcon_fpga_device* device, const void* private_key,
                                        size_t private_key_bytes, falcon_fpga_signer** signer) {
  set_last_cycles(0);
  REQUIRE(signer, "the place for the signer");
  *signer = NULL;
  const span key = {private_key, private_key_bytes};
  TRY(begin_call(device));
  falcon_fpga_status status = check_key_size(key, "the private key");
  if (!status) status = make_signer(device, key, NULL, signer);
  return end_call(device, status);
}

/* Only that it fits a request. The server judges its letters. */
static falcon_fpga_status check_name(const falcon_fpga_device* device, const char* name) {
  REQUIRE(device && name, "the device or the key's name");
  if (!device->service->create_key) {
    return fail(FALCON_FPGA_ERROR_ARGUMENT, "only the server backend has keys with names");
  }
  if (*name && strlen(name) <= FALCON_FPGA_MAX_NAME_BYTES) return FALCON_FPGA_OK;
  return fail(FALCON_FPGA_ERROR_ARGUMENT, "a key's name has 1 to %u characters",
              FALCON_FPGA_MAX_NAME_BYTES);
}

falcon_fpga_status falcon_fpga_open_key(falcon_fpga_device* device, const char* name,
                                        falcon_fpga_signer** signer) {
  set_last_cycles(0);
  REQUIRE(signer, "the place for the signer");
  *signer = NULL;
  TRY(check_name(device, name));
  TRY(begin_call(device));
  return end_call(device, make_signer(device, (span){0}, name, signer));
}

falcon_fpga_status falcon_fpga_create_key(falcon_fpga_device* device, const char* name,
                                          falcon_fpga_scheme scheme, unsigned degree) {
  set_last_cycles(0);
  TRY(check_name(device, name));
  TRY(check_algorithm(scheme, degree));
  return CALL_SERVICE(device, create_key, name, scheme, degree);
}

falcon_fpga_format falcon_fpga_signer_format(const falcon_fpga_signer* signer) {
  return signer && signer->key.is_padded ? FALCON_FPGA_FORMAT_PADDED
                                         : FALCON_FPGA_FORMAT_COMPRESSED;
}

falcon_fpga_status falcon_fpga_signer_public_key(const falcon_fpga_signer* signer, void* public_key,
                                                 size_t* public_key_bytes) {
  REQUIRE(signer, "the signer");
  const span own = public_key_of(&signer->key);
  TRY(check_output(public_key, public_key_bytes, own.bytes, "the public key"));
  memcpy(public_key, own.data, own.bytes);
  *public_key_bytes = own.bytes;
  return FALCON_FPGA_OK;
}

int falcon_fpga_signer_holds(const falcon_fpga_signer* signer, const void* private_key,
                             size_t private_key_bytes) {
  if (!signer || !private_key || signer->is_closed || signer->device->is_closed ||
      *signer->key.name || private_key_bytes != signer->key.private_key_bytes) {
    return 0;
  }
  volatile uint8_t difference = 0; /* volatile, so that no compiler ends the loop early */
  for (size_t i = 0; i < private_key_bytes; i++) {
    difference |= signer->key.private_key[i] ^ ((const uint8_t*)private_key)[i];
  }
  return difference == 0;
}

falcon_fpga_status falcon_fpga_public_key_from_private(falcon_fpga_device* device,
                                                       const void* private_key,
                                                       size_t private_key_bytes, void* public_key,
                                                       size_t* public_key_bytes) {
  falcon_fpga_signer* signer;
  TRY(falcon_fpga_load_key(device, private_key, private_key_bytes, &signer));
  return close_signer_after(signer,
                            falcon_fpga_signer_public_key(signer, public_key, public_key_bytes));
}
