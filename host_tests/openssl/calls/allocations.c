/* Fails each of the provider's allocations in turn. The call must then fail, and say why. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "../checks.h"

static atomic_int until_failure; /* 0: none is to fail */
static atomic_size_t largest;

static bool is_refused(size_t bytes) {
  if (bytes > largest) largest = bytes;
  if (!until_failure) return false;
  return --until_failure == 0;
}

static void* resize(void* memory, size_t bytes, const char* file, int line) {
  (void)line;
  if (file && strstr(file, "sw_driver/openssl/") && is_refused(bytes)) return NULL;
  if (bytes) return realloc(memory, bytes);
  free(memory);
  return NULL;
}

static void* allocate(size_t bytes, const char* file, int line) {
  return resize(NULL, bytes, file, line);
}

void watch_allocations(void) { EXPECT(CRYPTO_set_mem_functions(allocate, resize, NULL)); }

size_t largest_allocation(void) { return atomic_exchange(&largest, 0); }

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker gives them these names. */
__typeof__(falcon_fpga_secret_alloc) __real_falcon_fpga_secret_alloc;

void* __wrap_falcon_fpga_secret_alloc(size_t bytes) {
  return is_refused(bytes) ? NULL : __real_falcon_fpga_secret_alloc(bytes);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static bool signs_in_parts(EVP_PKEY* key) {
  EVP_MD_CTX* const context = EVP_MD_CTX_new();
  signature made = {.bytes = sizeof made.data};
  const bool done = EVP_DigestSignInit(context, NULL, NULL, NULL, key) == 1 &&
                    EVP_DigestSignUpdate(context, "a", 1) == 1 &&
                    EVP_DigestSign(context, made.data, &made.bytes, (const uint8_t*)"bc", 2) == 1;
  EVP_MD_CTX_free(context);
  return done;
}

static bool makes_a_key(EVP_PKEY* unused) {
  (void)unused;
  EVP_PKEY_CTX* const context = EVP_PKEY_CTX_new_from_name(NULL, "falcon512", NULL);
  EVP_PKEY* made = NULL;
  const bool done = EVP_PKEY_keygen_init(context) == 1 && EVP_PKEY_generate(context, &made) == 1;
  EVP_PKEY_free(made), EVP_PKEY_CTX_free(context);
  return done;
}

static bool copies(EVP_PKEY* key) {
  EVP_PKEY* const copy = EVP_PKEY_dup(key);
  EVP_PKEY_free(copy);
  return copy;
}

void check_lack_of_memory(EVP_PKEY* key) {
  bool (*const calls[])(EVP_PKEY*) = {signs_in_parts, makes_a_key, copies};
  for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
    int failures = 0;
    for (until_failure = 1; !calls[i](key); until_failure = ++failures + 1) {
      EXPECT(failed_with("out of memory"));
    }
    EXPECT(failures >= 2 && until_failure > 0); /* it succeeded only once nothing was refused */
  }
  until_failure = 0;
}
