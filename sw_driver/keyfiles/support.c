/* Messages, and memory that keeps no secret. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "keyfiles.h"

phrase say(const char* format, ...) {
  phrase said;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(said.text, sizeof said.text, format, arguments);
  va_end(arguments);
  return said;
}

phrase say_number(size_t number) {
  return number < 1000 ? say("%zu", number) : say("%zu,%03zu", number / 1000, number % 1000);
}

void* secret_room(size_t bytes, problem* why) {
  void* const room = falcon_fpga_secret_alloc(bytes);
  if (!room) *why = (problem){FALCON_FPGA_ERROR_SYSTEM, 0, {"cannot be handled: out of memory"}};
  return room;
}

key_file* new_key_file(problem* why) {
  key_file* const key = secret_room(sizeof *key + FALCON_FPGA_PRIVATE_KEY_BYTES(1024), why);
  if (key) key->private_key = (uint8_t*)(key + 1);
  return key;
}

#if defined(__x86_64__)
#include <cpuid.h>

enum { HAS_YMM = 1 << 2, HAS_32_VECTORS = 1 << 7 };

/* XCR0, which says what the kernel saves. Asking is slow in a virtual machine. The compilers' own
 * test needs a part of their library that Rust does not link. */
static unsigned register_sets(void) {
  static _Atomic unsigned known;
  unsigned sets = known, unused, features = 0;
  if (sets) return sets;
  sets = 1;
  __get_cpuid(1, &unused, &unused, &features, &unused);
  if (features & bit_OSXSAVE) __asm__("xgetbv" : "=a"(sets), "=d"(unused) : "c"(0));
  return known = sets;
}
#endif

/* The C library uses the widest registers that the processor has, whatever we were compiled for.
 * No caller keeps anything in these across a call, but for the low halves of Arm's v8 to v15. */
static void clear_vector_registers(void) {
#define EACH(numbers, instruction) __asm__ volatile(".irp n," numbers "\n" instruction "\n.endr")
#define LOW "0,1,2,3,4,5,6,7"
#define HIGH "16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"
#if defined(__x86_64__)
  EACH(LOW ",8,9,10,11,12,13,14,15", "pxor %xmm\\n, %xmm\\n");
  if (register_sets() & HAS_YMM) __asm__ volatile("vzeroall");
  if (register_sets() & HAS_32_VECTORS) EACH(HIGH, "vpxord %zmm\\n, %zmm\\n, %zmm\\n");
#elif defined(__aarch64__)
  EACH(LOW "," HIGH, "movi v\\n\\().2d, #0");
  EACH("8,9,10,11,12,13,14,15", "fmov d\\n, d\\n");
#endif
}

__attribute__((noinline)) void leave_no_traces(void) {
  uint8_t stack[16 << 10];
  /* GUARD: key_file_leaves_no_registers */
  clear_vector_registers();
  explicit_bzero(stack, sizeof stack);
}
