/* traces_test RAW-KEY PEM-KEY: what the registers and the stack hold of a key right after a call.
 * Python would overwrite both before a test could look. */
#include <falcon_fpga_keys.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { PIECE = 16, DEPTH = 32 << 10, KEY_BYTES = FALCON_FPGA_PRIVATE_KEY_BYTES(512) };

/* The kernel saves every register on the stack of a signal's handler. */
static uint8_t registers[DEPTH], stack[DEPTH], raw[KEY_BYTES], pem[KEY_BYTES];

static void ignore(int number) { (void)number; }

/* Byte by byte, so that looking fills no register. */
static int holds(const volatile uint8_t* memory, const volatile uint8_t* secret) {
  for (size_t piece = 2 * PIECE; piece + PIECE <= KEY_BYTES; piece++) {
    for (size_t at = 0, same; at < DEPTH; at += PIECE) {
      for (same = 0; same < PIECE && memory[at + same] == secret[piece + same];) same++;
      if (same == PIECE) return 1;
    }
  }
  return 0;
}

static void look(falcon_fpga_status status, const char* call) {
  const volatile uint8_t* const top = __builtin_frame_address(0);
  for (size_t i = 0; i < DEPTH; i++) stack[i] = *(top - DEPTH + i);
  raise(SIGUSR1);
  if (status) printf("%s: %s\n", call, falcon_fpga_last_error());
  if (holds(registers, raw) || holds(registers, pem)) printf("%s: in a register\n", call);
  if (holds(stack, raw) || holds(stack, pem)) printf("%s: on the stack\n", call);
}

int main(int argc, char** argv) {
  const stack_t own = {.ss_sp = registers, .ss_size = sizeof registers};
  const struct sigaction action = {.sa_handler = ignore, .sa_flags = SA_ONSTACK};
  if (argc != 3 || sigaltstack(&own, NULL) || sigaction(SIGUSR1, &action, NULL) ||
      read(open(argv[1], O_RDONLY), raw, KEY_BYTES) != KEY_BYTES ||
      read(open(argv[2], O_RDONLY), pem, KEY_BYTES) != KEY_BYTES) {
    return 2;
  }
  for (int i = 1; i < argc; i++) {
    falcon_fpga_key_file file;
    look(falcon_fpga_read_key_file(argv[i], FALCON_FPGA_READ_PRIVATE_KEY, NULL, &file), "read");
    static uint8_t out[FALCON_FPGA_MAX_ENCODED_KEY_BYTES];
    for (int form = FALCON_FPGA_ENCODING_RAW; form <= FALCON_FPGA_ENCODING_DER; form++) {
      look(falcon_fpga_encode_key_file(&file, form, NULL, out, &(size_t){sizeof out}), "write");
    }
    falcon_fpga_key_file_clear(&file);
  }
  return puts("done") < 0;
}
