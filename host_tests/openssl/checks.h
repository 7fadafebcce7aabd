/* What the provider's test programs share. */
#ifndef HOST_TESTS_OPENSSL_CHECKS_H_
#define HOST_TESTS_OPENSSL_CHECKS_H_

#include <falcon_fpga.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <stdbool.h>

#define EXPECT(condition) ((condition) ? (void)0 : give_up(#condition, __FILE__, __LINE__))
_Noreturn void give_up(const char* condition, const char* file, int line);

typedef struct {
  size_t bytes;
  uint8_t data[FALCON_FPGA_MAX_SIGNATURE_BYTES];
} signature;

/* Long enough to be streamed. */
enum { LONG_BYTES = 1200000 };
const uint8_t* long_message(void);

bool is_at_least(unsigned major, unsigned minor); /* the OpenSSL that is running */
EVP_PKEY* generate_key(const char* algorithm);
EVP_MD_CTX* start_signing(EVP_PKEY* key);
signature finish(EVP_MD_CTX* context);
signature sign(EVP_PKEY* key, const void* message, size_t bytes);
bool verifies(EVP_PKEY* key, const void* message, size_t bytes, signature claimed);
/* Whether an error on the stack has this text. Empties the stack. */
bool failed_with(const char* cause);

/* The parts of calls/. Each takes a falcon512 key with both halves. */
void check_inputs(EVP_PKEY* key);
void check_contracts(EVP_PKEY* key);
void check_message_calls(EVP_PKEY* key);
void check_lack_of_memory(EVP_PKEY* key);
void watch_allocations(void);    /* before any call of OpenSSL */
size_t largest_allocation(void); /* by the provider, since the last call */

#endif /* HOST_TESTS_OPENSSL_CHECKS_H_ */
