// One round of Keccak-f[1600] (FIPS 202, section 3.2). Lane (x, y) is element x + 5y.
#ifndef FALCON_COMMON_KECCAK_H_
#define FALCON_COMMON_KECCAK_H_

#include <stdint.h>

namespace falcon {

constexpr unsigned kKeccakLanes = 25;
constexpr unsigned kKeccakRounds = 24;

// A round constant has ones only at bits 2^j - 1, which an 8-bit LFSR fills (FIPS 202, algorithms 5
// and 6). Its state is kept as its next eight outputs, the first one lowest. This is that state
// before round 0; keccak_round returns the state for the next round.
constexpr uint8_t kKeccakFirstLfsr = 1;
constexpr uint8_t kKeccakLastLfsr = 0x74;  // before round 23, and no other

namespace internal {

constexpr uint64_t rotate_left(uint64_t lane, unsigned bits) {
  return bits == 0 ? lane : lane << bits | lane >> (64 - bits);
}

}  // namespace internal

inline uint8_t keccak_round(const uint64_t (&in)[kKeccakLanes], uint64_t (&out)[kKeccakLanes],
                            uint8_t lfsr) {
  uint64_t parity[5];
  uint64_t moved[kKeccakLanes];
#pragma HLS ARRAY_PARTITION variable = parity complete
#pragma HLS ARRAY_PARTITION variable = moved complete
  for (unsigned x = 0; x < 5; ++x) {
#pragma HLS UNROLL
    parity[x] = in[x] ^ in[x + 5] ^ in[x + 10] ^ in[x + 15] ^ in[x + 20];
  }

  // Theta, rho and pi. Pi takes lane (1, 0) through all the others but (0, 0), and rho rotates the
  // t-th lane on that walk by the t-th triangular number.
  moved[0] = in[0] ^ parity[4] ^ internal::rotate_left(parity[1], 1);
  unsigned x = 1;
  unsigned y = 0;
  for (unsigned t = 1; t < kKeccakLanes; ++t) {
#pragma HLS UNROLL
    const uint64_t theta = parity[(x + 4) % 5] ^ internal::rotate_left(parity[(x + 1) % 5], 1);
    const unsigned next_y = (2 * x + 3 * y) % 5;
    moved[y + 5 * next_y] = internal::rotate_left(in[x + 5 * y] ^ theta, t * (t + 1) / 2 % 64);
    x = y;
    y = next_y;
  }

  // Chi.
  for (unsigned lane = 0; lane < kKeccakLanes; ++lane) {
#pragma HLS UNROLL
    const unsigned row = lane - lane % 5;
    out[lane] = moved[lane] ^ (~moved[row + (lane + 1) % 5] & moved[row + (lane + 2) % 5]);
  }

  // Iota. The LFSR's polynomial is x^8 + x^6 + x^5 + x^4 + 1.
  uint64_t constant = 0;
  bool rc[8 + 7];
#pragma HLS ARRAY_PARTITION variable = rc complete
  uint8_t next_lfsr = 0;
  for (unsigned t = 0; t < 8 + 7; ++t) {
#pragma HLS UNROLL
    rc[t] = t < 8 ? lfsr >> t & 1 : rc[t - 8] ^ rc[t - 4] ^ rc[t - 3] ^ rc[t - 2];
    if (t < 7) {
      constant |= uint64_t{rc[t]} << ((1U << t) - 1);
    } else {
      next_lfsr |= rc[t] << (t - 7);
    }
  }
  out[0] ^= constant;
  return next_lfsr;
}

}  // namespace falcon

#endif  // FALCON_COMMON_KECCAK_H_
