/* exiting_client BACKEND KEY_FILE sign|stream|info MICROSECONDS: repeats a call until a signal's
 * handler calls exit(), whose own handler frees all that the program holds. */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "falcon_fpga.h"

static falcon_fpga_device* device;
static falcon_fpga_signer* signer;
static falcon_fpga_stream* idle_stream;

static void check(falcon_fpga_status status) {
  if (status) errx(1, "%s", falcon_fpga_last_error());
}

static void free_everything(void) {
  falcon_fpga_stream_free(idle_stream);
  falcon_fpga_signer_close(signer);
  falcon_fpga_close(device);
}

/* Not allowed in a handler, but common. NOLINTNEXTLINE(bugprone-signal-handler) */
static void stop(int number) { exit(number != SIGALRM); }

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  static unsigned char data[1 << 20], signature[FALCON_FPGA_MAX_SIGNATURE_BYTES];
  FILE* const file = fopen(argv[2], "rb");
  if (!file) err(1, "%s", argv[2]);
  check(falcon_fpga_open(argv[1], NULL, &device));
  check(falcon_fpga_load_key(device, data, fread(data, 1, sizeof data, file), &signer));
  check(falcon_fpga_sign_init(signer, FALCON_FPGA_FORMAT_PADDED, &idle_stream));
  atexit(free_everything);
  signal(SIGALRM, stop);
  ualarm(strtoul(argv[4], NULL, 10), 0);
  for (;;) {
    size_t bytes = sizeof signature;
    falcon_fpga_info info = {.size = sizeof info};
    const size_t message_bytes = strcmp(argv[3], "sign") == 0 ? 1 : sizeof data;
    check(strcmp(argv[3], "info") == 0 ? falcon_fpga_get_info(device, &info)
                                       : falcon_fpga_sign(signer, FALCON_FPGA_FORMAT_PADDED, data,
                                                          message_bytes, signature, &bytes));
  }
}
