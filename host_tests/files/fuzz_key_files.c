/* libFuzzer's entry to the reader of key files. A key that it gives must survive being written. */
#include <falcon_fpga_keys.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker gives them these names. */
/* AddressSanitizer does not see the ends of secret memory. */
void* __wrap_falcon_fpga_secret_alloc(size_t bytes) { return calloc(bytes, 1); }
void __wrap_falcon_fpga_secret_free(void* secret) { free(secret); }
/* NOLINTEND(bugprone-reserved-identifier) */

static void write_and_read_again(const falcon_fpga_key_file* key, unsigned flags, size_t choice) {
  uint8_t text[FALCON_FPGA_MAX_ENCODED_KEY_BYTES];
  size_t bytes = sizeof text;
  const falcon_fpga_encoding encoding = FALCON_FPGA_ENCODING_PEM + choice % 2;
  if (falcon_fpga_encode_key_file(key, encoding, NULL, text, &bytes)) {
    if (!strstr(falcon_fpga_last_error(), "SOLMAE") &&
        !strstr(falcon_fpga_last_error(), "a half")) {
      abort();
    }
    return;
  }
  falcon_fpga_key_file again;
  if (falcon_fpga_decode_key_file(text, bytes, "it", flags, NULL, &again) ||
      again.private_key_bytes != key->private_key_bytes || strcmp(again.name, key->name) != 0 ||
      (key->private_key &&
       memcmp(again.private_key, key->private_key, key->private_key_bytes) != 0) ||
      memcmp(again.public_key, key->public_key, key->public_key_bytes) != 0) {
    abort();
  }
  falcon_fpga_key_file_clear(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t bytes) {
  static const unsigned ways[] = {FALCON_FPGA_READ_PRIVATE_KEY | FALCON_FPGA_READ_OR_NAME,
                                  FALCON_FPGA_READ_PUBLIC_KEY | FALCON_FPGA_READ_OR_OTHER,
                                  FALCON_FPGA_READ_SIGNATURE};
  for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
    falcon_fpga_key_file file;
    const falcon_fpga_status status =
        falcon_fpga_decode_key_file(data, bytes, "it", ways[i], i ? NULL : "x", &file);
    if (status && (status != FALCON_FPGA_ERROR_KEY || strlen(falcon_fpga_last_error()) < 9))
      abort();
    if (!status && !file.signature) write_and_read_again(&file, ways[i], bytes);
    falcon_fpga_key_file_clear(&file);
  }
  return 0;
}
