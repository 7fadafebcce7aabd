// SamplerZ's acceptance test, exactly as the reference computes it. It is slow and small: only 2
// candidates in 256 come here (see ber_exp_estimate.h).
#ifndef FALCON_SIGN_BER_EXP_H_
#define FALCON_SIGN_BER_EXP_H_

#include <stdint.h>

#include "sign/constants.h"
#include "sign/random_bytes.h"

namespace falcon {
namespace signer {

// floor(a b / 2^64).
inline uint64_t multiply_high(uint64_t a, uint64_t b) {
  const uint64_t a0 = uint32_t(a), a1 = a >> 32, b0 = uint32_t(b), b1 = b >> 32;
  const uint64_t middle = a0 * b1 + (a0 * b0 >> 32);
  return a1 * b1 + (middle >> 32) + ((a1 * b0 + uint32_t(middle)) >> 32);
}

// ApproxExp (specification 1.2, algorithm 13): about 2^63 ccs exp(-x), for x in [0, ln 2] and ccs
// in [1/2, 1).
inline uint64_t approx_exp(Real x, Real ccs) {
  constexpr unsigned kTerms = 13;
  static const uint64_t kCoefficients[16] = {
      0x00000004741183A3, 0x00000036548CFC06, 0x0000024FDCBF140A, 0x0000171D939DE045,
      0x0000D00CF58F6F84, 0x000680681CF796E3, 0x002D82D8305B0FEA, 0x011111110E066FD0,
      0x0555555555070F00, 0x155555555581FF00, 0x400000000002B400, 0x7FFFFFFFFFFF4800,
      0x8000000000000000};
  uint64_t factor = uint64_t(int64_t(x * 9223372036854775808.0)) << 1;  // 2^64 x
  uint64_t y = kCoefficients[0], product = 0;
horner:
  for (uint8_t term = 1; term != kTerms + 1; term = (term + 1) & 15) {
#pragma HLS PIPELINE off
    product = multiply_high(factor, y);
    y = kCoefficients[term] - product;
    if (term == kTerms - 1) factor = significand(ccs) << 11;  // 2^64 ccs, for the last product
  }
  return product;
}

// The number below which 64 random bits accept the candidate z (algorithm 15, line 7, and algorithm
// 14, lines 1 to 4). `z0` is its base sample, and `r` the centre's fraction, in [0, 1].
inline uint64_t acceptance_limit(int8_t z, unsigned z0, Real r, Real leaf, unsigned logn) {
  const Real distance = Real(z) - r;
  const Real x =
      distance * distance * half(leaf * leaf) - Real(int16_t(z0 * z0)) * kBaseSamplerScale;
  const int16_t s = int16_t(int64_t(x * kInverseLn2) & 0xFF);  // 0 <= x < 111
  const uint64_t power = approx_exp(x - Real(s) * kLn2, leaf * sigma_min(logn));
  return (2 * power - 1) >> (s > 63 ? 63 : s);
}

struct Comparison {
  bool below;
  uint8_t ties;  // 0..7: how many bytes it took after the first
};

// BerExp's lazy comparison (algorithm 14, lines 5 to 10) of the bytes from `position` on.
static Comparison compare_random_bytes(random_bytes::Position position, uint64_t limit) {
  uint8_t ties = 0;
compare_bytes:
  for (;; ties = (ties + 1) & 7) {
#pragma HLS PIPELINE off
    const uint8_t random = random_bytes::read_byte(random_bytes::advance(position, ties));
    const uint8_t wanted = uint8_t(limit >> (8 * (7 - ties)));
    if (random != wanted || ties == 7) return {random < wanted, ties};
  }
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_BER_EXP_H_
