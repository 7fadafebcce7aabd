/* Generates a key, signs a message and verifies the signature.
 *
 *   cc sign_and_verify.c $(pkg-config --cflags --libs falcon-fpga) -o sign_and_verify
 *   ./sign_and_verify model */
#include <falcon_fpga.h>
#include <stdio.h>
#include <string.h>

static falcon_fpga_status sign_and_verify(falcon_fpga_device* device, const char* message) {
  uint8_t private_key[FALCON_FPGA_PRIVATE_KEY_BYTES(512)];
  uint8_t public_key[FALCON_FPGA_PUBLIC_KEY_BYTES(512)];
  size_t private_key_bytes = sizeof private_key, public_key_bytes = sizeof public_key;
  falcon_fpga_status status = falcon_fpga_generate_keypair(
      device, 512, NULL, 0, private_key, &private_key_bytes, public_key, &public_key_bytes);
  if (status != FALCON_FPGA_OK) return status;

  falcon_fpga_signer* signer; /* closed with the device */
  status = falcon_fpga_load_key(device, private_key, private_key_bytes, &signer);
  explicit_bzero(private_key, sizeof private_key);
  if (status != FALCON_FPGA_OK) return status;

  uint8_t signature[FALCON_FPGA_MAX_SIGNATURE_BYTES];
  size_t signature_bytes = sizeof signature;
  status = falcon_fpga_sign(signer, FALCON_FPGA_FORMAT_PADDED, message, strlen(message), signature,
                            &signature_bytes);
  if (status != FALCON_FPGA_OK) return status;
  printf("signature of %zu bytes\n", signature_bytes);

  return falcon_fpga_verify(device, FALCON_FPGA_FORMAT_ANY, public_key, public_key_bytes, message,
                            strlen(message), signature, signature_bytes);
}

int main(int argc, char** argv) {
  falcon_fpga_device* device;
  falcon_fpga_status status = falcon_fpga_open(argc > 1 ? argv[1] : NULL, NULL, &device);
  if (status == FALCON_FPGA_OK) status = sign_and_verify(device, "Hello, lattice");
  if (status == FALCON_FPGA_OK) {
    puts("valid");
  } else {
    fprintf(stderr, "error: %s\n", falcon_fpga_last_error());
  }
  const falcon_fpga_status closed = falcon_fpga_close(device);
  return status != FALCON_FPGA_OK || closed != FALCON_FPGA_OK;
}
