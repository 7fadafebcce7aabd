/* NIST's signature API. A signed message is
 *   length of what follows the message (2 bytes, big-endian) | nonce | message | 0x20 + logn | s2
 */
#include <pthread.h>
#include <string.h>

#include "handles.h"

enum { LENGTH_BYTES = 2, MESSAGE_OFFSET = LENGTH_BYTES + FALCON_JOB_NONCE_BYTES };

typedef struct {
  falcon_fpga_device* device;
  int (*randombytes)(unsigned char*, unsigned long long);
} configuration;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static configuration chosen;
static falcon_fpga_device* default_device; /* holds no key between calls, and is never closed */

/* Another thread of the parent may have held the lock. */
static void start_as_child(void) { lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER; }

__attribute__((constructor)) static void watch_forks(void) {
  pthread_atfork(NULL, NULL, start_as_child);
}

void falcon_fpga_nist_configure(falcon_fpga_device* device,
                                int (*randombytes)(unsigned char*, unsigned long long)) {
  pthread_mutex_lock(&lock);
  chosen = (configuration){device, randombytes};
  pthread_mutex_unlock(&lock);
}

static falcon_fpga_status get_configuration(unsigned degree, configuration* current) {
  TRY(check_degree(degree));
  falcon_fpga_status status = FALCON_FPGA_OK;
  pthread_mutex_lock(&lock);
  *current = chosen;
  if (!current->device) {
    if (default_device && !is_this_process(default_device->owner)) default_device = NULL;
    if (!default_device) status = falcon_fpga_open(NULL, NULL, &default_device);
    current->device = default_device;
  }
  pthread_mutex_unlock(&lock);
  return status;
}

static falcon_fpga_status draw(const configuration* current, uint8_t* out, size_t bytes) {
  if (!out) return FALCON_FPGA_ERROR_SYSTEM; /* falcon_fpga_secret_alloc has said why */
  if (current->randombytes(out, bytes) == 0) return FALCON_FPGA_OK;
  return fail(FALCON_FPGA_ERROR_SYSTEM, "randombytes failed");
}

static uint8_t logn_of(unsigned degree) { return degree == 512 ? 9 : 10; }

int falcon_fpga_nist_keypair(unsigned degree, unsigned char* pk, unsigned char* sk) {
  configuration current;
  size_t sk_bytes = FALCON_FPGA_PRIVATE_KEY_BYTES(degree);
  size_t pk_bytes = FALCON_FPGA_PUBLIC_KEY_BYTES(degree);
  if (get_configuration(degree, &current)) return -1;
  const size_t seed_bytes = current.randombytes ? FRESH_SEED_BYTES : 0;
  uint8_t* const seed = seed_bytes ? falcon_fpga_secret_alloc(seed_bytes) : NULL;
  const bool failed = (seed_bytes && draw(&current, seed, seed_bytes)) ||
                      falcon_fpga_generate_keypair(current.device, degree, seed, seed_bytes, sk,
                                                   &sk_bytes, pk, &pk_bytes);
  falcon_fpga_secret_free(seed);
  return failed ? -1 : 0;
}

static falcon_fpga_status sign_detached(const configuration* current, falcon_fpga_signer* signer,
                                        span message, uint8_t* signature, size_t* bytes) {
  const falcon_fpga_format format = FALCON_FPGA_FORMAT_COMPRESSED;
  if (!current->randombytes)
    return falcon_fpga_sign(signer, format, message.data, message.bytes, signature, bytes);
  uint8_t nonce[FALCON_JOB_NONCE_BYTES], *const seed = falcon_fpga_secret_alloc(FRESH_SEED_BYTES);
  falcon_fpga_status status = draw(current, nonce, sizeof nonce);
  if (!status) status = draw(current, seed, FRESH_SEED_BYTES);
  if (!status) {
    status = falcon_fpga_sign_seeded(signer, format, message.data, message.bytes, seed,
                                     FRESH_SEED_BYTES, nonce, signature, bytes);
  }
  falcon_fpga_secret_free(seed);
  return status;
}

static falcon_fpga_status sign(unsigned degree, uint8_t* sm, unsigned long long* smlen,
                               span message, const uint8_t* sk) {
  REQUIRE(sm && smlen, "sm or smlen");
  configuration current;
  TRY(get_configuration(degree, &current));
  falcon_fpga_signer* signer;
  TRY(falcon_fpga_load_key(current.device, sk, FALCON_FPGA_PRIVATE_KEY_BYTES(degree), &signer));
  uint8_t signature[FALCON_FPGA_MAX_SIGNATURE_BYTES];
  size_t bytes = FALCON_FPGA_NIST_OVERHEAD_BYTES(degree) - LENGTH_BYTES;
  TRY(close_signer_after(signer, sign_detached(&current, signer, message, signature, &bytes)));

  const size_t tail_bytes = bytes - FALCON_JOB_NONCE_BYTES;
  uint8_t* const tail = sm + MESSAGE_OFFSET + message.bytes;
  if (message.bytes) memmove(sm + MESSAGE_OFFSET, message.data, message.bytes); /* m may be sm */
  sm[0] = (uint8_t)(tail_bytes >> 8);
  sm[1] = (uint8_t)tail_bytes;
  memcpy(sm + LENGTH_BYTES, signature + 1, FALCON_JOB_NONCE_BYTES);
  tail[0] = 0x20 + logn_of(degree);
  memcpy(tail + 1, signature + FALCON_SIGNATURE_PREFIX_BYTES, tail_bytes - 1);
  *smlen = MESSAGE_OFFSET + message.bytes + tail_bytes;
  return FALCON_FPGA_OK;
}

int falcon_fpga_nist_sign(unsigned degree, unsigned char* sm, unsigned long long* smlen,
                          const unsigned char* m, unsigned long long mlen,
                          const unsigned char* sk) {
  return sign(degree, sm, smlen, (span){m, mlen}, sk) ? -1 : 0;
}

static falcon_fpga_status open_signed(unsigned degree, uint8_t* m, unsigned long long* mlen,
                                      const uint8_t* sm, size_t smlen, const uint8_t* pk) {
  REQUIRE(m && mlen && sm, "m, mlen or sm");
  configuration current;
  TRY(get_configuration(degree, &current));
  uint8_t signature[FALCON_FPGA_MAX_SIGNATURE_BYTES];
  const size_t tail_bytes = smlen < MESSAGE_OFFSET ? 0 : (size_t)sm[0] << 8 | sm[1];
  if (!tail_bytes || tail_bytes > smlen - MESSAGE_OFFSET ||
      tail_bytes > sizeof signature - FALCON_JOB_NONCE_BYTES ||
      sm[smlen - tail_bytes] != 0x20 + logn_of(degree)) {
    return fail(FALCON_FPGA_INVALID_SIGNATURE, "sm is not a signed message of Falcon-%u", degree);
  }
  const size_t message_bytes = smlen - MESSAGE_OFFSET - tail_bytes;
  signature[0] = 0x30 + logn_of(degree);
  memcpy(signature + 1, sm + LENGTH_BYTES, FALCON_JOB_NONCE_BYTES);
  memcpy(signature + FALCON_SIGNATURE_PREFIX_BYTES, sm + smlen - tail_bytes + 1, tail_bytes - 1);
  TRY(falcon_fpga_verify(current.device, FALCON_FPGA_FORMAT_COMPRESSED, pk,
                         FALCON_FPGA_PUBLIC_KEY_BYTES(degree), sm + MESSAGE_OFFSET, message_bytes,
                         signature, FALCON_JOB_NONCE_BYTES + tail_bytes));
  memmove(m, sm + MESSAGE_OFFSET, message_bytes);
  *mlen = message_bytes;
  return FALCON_FPGA_OK;
}

int falcon_fpga_nist_open(unsigned degree, unsigned char* m, unsigned long long* mlen,
                          const unsigned char* sm, unsigned long long smlen,
                          const unsigned char* pk) {
  return open_signed(degree, m, mlen, sm, smlen, pk) ? -1 : 0;
}
