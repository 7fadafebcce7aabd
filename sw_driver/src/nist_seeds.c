/* NIST's known-answer generator: CTR_DRBG (SP 800-90A) over AES-256 (FIPS 197). It only ever sees
 * the public seeds of .rsp files, so it is short rather than fast or constant in time, and spares a
 * board a dependency on a cryptographic library. */
#include "nist_seeds.h"

#include <string.h>

#include "falcon_fpga.h"

enum { BLOCK = 16, KEY = 32, ROUNDS = 14, STATE = KEY + BLOCK };

static uint8_t times_x(uint8_t a) { return (uint8_t)(a << 1 ^ (a >> 7) * 0x1B); }

static void make_sbox(uint8_t sbox[256]) {
  uint8_t powers[255] = {1}; /* of x + 1, which generates the field */
  for (int i = 1; i < 255; i++) powers[i] = powers[i - 1] ^ times_x(powers[i - 1]);
  sbox[0] = 0x63;
  for (int i = 0; i < 255; i++) {
    const unsigned inverse = powers[(255 - i) % 255];
    const unsigned sum = inverse ^ inverse << 1 ^ inverse << 2 ^ inverse << 3 ^ inverse << 4;
    sbox[powers[i]] = (uint8_t)(sum ^ sum >> 8 ^ 0x63);
  }
}

static void encrypt(const uint8_t key[KEY], const uint8_t in[BLOCK], uint8_t out[BLOCK]) {
  uint8_t sbox[256], schedule[BLOCK * (ROUNDS + 1)];
  make_sbox(sbox);
  memcpy(schedule, key, KEY);
  for (size_t i = KEY; i < sizeof schedule; i++) {
    const size_t word = i / 4 * 4;
    uint8_t mixed = schedule[word - 4 + (i + (word % KEY == 0)) % 4];
    if (word % BLOCK == 0) mixed = sbox[mixed];
    if (i % KEY == 0) mixed ^= 1 << (i / KEY - 1);
    schedule[i] = schedule[i - KEY] ^ mixed;
  }
  for (size_t i = 0; i < BLOCK; i++) out[i] = in[i] ^ schedule[i];
  for (size_t round = 1; round <= ROUNDS; round++) {
    uint8_t shifted[BLOCK];
    for (size_t i = 0; i < BLOCK; i++) shifted[i] = sbox[out[5 * i % BLOCK]];
    for (size_t i = 0; i < BLOCK; i++) {
      const uint8_t* column = shifted + i / 4 * 4;
      const uint8_t sum = column[0] ^ column[1] ^ column[2] ^ column[3];
      const uint8_t mixing = sum ^ times_x(shifted[i] ^ column[(i + 1) % 4]);
      out[i] = shifted[i] ^ (round < ROUNDS ? mixing : 0) ^ schedule[BLOCK * round + i];
    }
  }
}

/* `state` is the key, then the big-endian counter. */
static void keystream(uint8_t state[STATE], uint8_t* out, size_t bytes) {
  for (size_t at = 0; at < bytes; at += BLOCK) {
    for (size_t i = STATE - 1; ++state[i] == 0 && i > KEY; i--) continue;
    uint8_t block[BLOCK];
    encrypt(state, state + KEY, block);
    memcpy(out + at, block, bytes - at < BLOCK ? bytes - at : BLOCK);
  }
}

void nist_draw(uint8_t state[STATE], uint8_t* out, size_t bytes) {
  uint8_t next[STATE];
  keystream(state, out, bytes);
  keystream(state, next, sizeof next);
  memcpy(state, next, sizeof next);
}

void nist_start(uint8_t state[STATE], const uint8_t seed[STATE]) {
  memset(state, 0, STATE);
  nist_draw(state, NULL, 0);
  for (size_t i = 0; i < STATE; i++) state[i] ^= seed[i];
}

void falcon_fpga_nist_seeds(const uint8_t seed[48], uint8_t key_seed[48], uint8_t nonce[40],
                            uint8_t sign_seed[48]) {
  uint8_t state[STATE];
  nist_start(state, seed);
  nist_draw(state, key_seed, 48);
  nist_draw(state, nonce, 40);
  nist_draw(state, sign_seed, 48);
}
