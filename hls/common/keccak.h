// One round of Keccak-f[1600] (FIPS 202, section 3.2). Lane (x, y) is element x + 5y.
#ifndef FALCON_COMMON_KECCAK_H_
#define FALCON_COMMON_KECCAK_H_

#include <stdint.h>

namespace falcon {

constexpr unsigned kKeccakLanes = 25;
constexpr unsigned kKeccakRounds = 24;

namespace internal {

// A round constant has ones only at bits 2^j - 1, which an 8-bit LFSR fills (FIPS 202, algorithms 5
// and 6). These are its seven outputs for each round, the first one lowest.
struct KeccakRoundBits {
  constexpr KeccakRoundBits() : at{} {
    uint8_t lfsr = 1;
    for (unsigned t = 0; t < 7 * kKeccakRounds; ++t) {
      at[t / 7] |= (lfsr & 1) << t % 7;
      lfsr = uint8_t(lfsr << 1) ^ ((lfsr & 0x80) != 0 ? 0x71 : 0);
    }
  }
  uint8_t at[kKeccakRounds];
};

constexpr uint64_t rotate_left(uint64_t lane, unsigned bits) {
  return bits == 0 ? lane : lane << bits | lane >> (64 - bits);
}

}  // namespace internal

inline void keccak_round(const uint64_t (&in)[kKeccakLanes], uint64_t (&out)[kKeccakLanes],
                         unsigned round) {
  uint64_t parity[5];
  uint64_t moved[kKeccakLanes];
#pragma HLS ARRAY_PARTITION variable = parity complete
#pragma HLS ARRAY_PARTITION variable = moved complete
  for (unsigned x = 0; x < 5; ++x) {
#pragma HLS UNROLL
    parity[x] = in[x] ^ in[x + 5] ^ in[x + 10] ^ in[x + 15] ^ in[x + 20];
  }

  // Theta, rho and pi. Pi takes lane (1, 0) through all the others but (0, 0), and rho rotates the
  // t-th lane on that walk by the t-th triangular number. A lane takes its two parities one after
  // the other: their XOR, which a column could share, would get 320 LUTs of its own.
  moved[0] = in[0] ^ parity[4] ^ internal::rotate_left(parity[1], 1);
  unsigned x = 1;
  unsigned y = 0;
  for (unsigned t = 1; t < kKeccakLanes; ++t) {
#pragma HLS UNROLL
    const uint64_t theta =
        (in[x + 5 * y] ^ parity[(x + 4) % 5]) ^ internal::rotate_left(parity[(x + 1) % 5], 1);
    const unsigned next_y = (2 * x + 3 * y) % 5;
    moved[y + 5 * next_y] = internal::rotate_left(theta, t * (t + 1) / 2 % 64);
    x = y;
    y = next_y;
  }

  // Chi.
  for (unsigned lane = 0; lane < kKeccakLanes; ++lane) {
#pragma HLS UNROLL
    const unsigned row = lane - lane % 5;
    out[lane] = moved[lane] ^ (~moved[row + (lane + 1) % 5] & moved[row + (lane + 2) % 5]);
  }

  // Iota.
  static constexpr internal::KeccakRoundBits kRoundBits = {};
  const uint64_t bits = kRoundBits.at[round];
  uint64_t constant = 0;
  for (unsigned j = 0; j < 7; ++j) {
#pragma HLS UNROLL
    constant |= (bits >> j & 1) << ((1U << j) - 1);
  }
  out[0] ^= constant;
}

}  // namespace falcon

#endif  // FALCON_COMMON_KECCAK_H_
