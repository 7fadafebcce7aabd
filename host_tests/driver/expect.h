/* What the driver's C tests share. */
#ifndef FALCON_TESTS_DRIVER_EXPECT_H_
#define FALCON_TESTS_DRIVER_EXPECT_H_

#include <stdio.h>
#include <stdlib.h>

#include "falcon_fpga.h"

#define EXPECT(condition) expect_true(condition, #condition, __LINE__)
#define EXPECT_OK(call) EXPECT((call) == FALCON_FPGA_OK)
#define EXPECT_ERROR(name, call) EXPECT((call) == FALCON_FPGA_ERROR_##name)

static void expect_true(int condition, const char* text, int line) {
  if (condition) return;
  fprintf(stderr, "line %d: %s\nlast error: %s\n", line, text, falcon_fpga_last_error());
  exit(1);
}

typedef struct {
  uint8_t private_key[FALCON_FPGA_PRIVATE_KEY_BYTES(512)];
  uint8_t public_key[FALCON_FPGA_PUBLIC_KEY_BYTES(512)];
  falcon_fpga_signer* signer;
} identity;

static void make_identity(falcon_fpga_device* device, identity* made) {
  size_t private_bytes = sizeof made->private_key, public_bytes = sizeof made->public_key;
  EXPECT_OK(falcon_fpga_generate_keypair(device, 512, NULL, 0, made->private_key, &private_bytes,
                                         made->public_key, &public_bytes));
  EXPECT_OK(falcon_fpga_load_key(device, made->private_key, private_bytes, &made->signer));
}

static falcon_fpga_status verify_as(falcon_fpga_device* device, const identity* who,
                                    const void* message, size_t message_bytes,
                                    const void* signature, size_t signature_bytes) {
  return falcon_fpga_verify(device, FALCON_FPGA_FORMAT_ANY, who->public_key, sizeof who->public_key,
                            message, message_bytes, signature, signature_bytes);
}

#endif /* FALCON_TESTS_DRIVER_EXPECT_H_ */
