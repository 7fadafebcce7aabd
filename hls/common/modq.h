// Arithmetic modulo q = 12289, on values in 0..q-1. Products are Montgomery's, with R = 2^14.
#ifndef FALCON_COMMON_MODQ_H_
#define FALCON_COMMON_MODQ_H_

#include <stdint.h>

#include "common/parameters.h"
#include "common/parity.h"
#include "common/sized.h"

namespace falcon {

using Residue = Unsigned<14>;  // 0..q-1

// Neighbouring coefficients, which move in one cycle.
template <unsigned kCount>
struct Group {
  Residue at[kCount];
};

template <unsigned kCount>
bool parity_of(Group<kCount> group) {
  uint32_t sum = 0;
  for (unsigned i = 0; i < kCount; ++i) {
#pragma HLS UNROLL
    sum ^= group.at[i];
  }
  return parity_of(sum);
}

namespace modq {

constexpr uint32_t kR = (1U << 14) % kQ;

// For tables and constants only: these divide.
constexpr uint32_t constant_power(uint32_t base, uint32_t exponent) {
  uint32_t power = 1;
  for (; exponent != 0; exponent /= 2, base = base * base % kQ) {
    if (exponent % 2 != 0) power = power * base % kQ;
  }
  return power;
}
constexpr uint32_t constant_inverse(uint32_t value) { return constant_power(value, kQ - 2); }

// value mod q, for a value strictly within +-q.
inline Residue from_signed(Signed<15> value) { return value + (value < 0 ? int{kQ} : 0); }

// The representative within +-(q - 1) / 2.
inline Signed<14> centered(Residue value) { return value - (value > kQ / 2 ? int{kQ} : 0); }

inline Residue subtract(Residue a, Residue b) { return from_signed(a - b); }

// One adder of three terms would take twice the LUTs of these two.
inline Residue add(Residue a, Residue b) {
  const Unsigned<15> sum = a + b;
  const unsigned reaches_q = sum >> 14 | (sum >> 13 & sum >> 12 & unsigned{sum % 4096 != 0});
  return Residue::wrap(sum + (reaches_q != 0 ? (1 << 14) - kQ : 0));
}

// a * b / R, in one DSP and two adders.
inline Residue multiply(Residue a, Residue b) {
  const Unsigned<28> product = a * b;
  // m = product / q mod R, where 1 / q = 1 + 2^12 (mod R). Then product - m q is a multiple of R,
  // within +-q R. As q = 4 * 2^12 - 2^12 + 1, and the last term only cancels low bits, the quotient
  // is (product / 2^12 + m) / 4 - m.
  const Unsigned<14> m = Unsigned<14>::wrap(product + (product << 12));
  return from_signed(int(((product >> 12) + m) >> 2) - m);
}

}  // namespace modq
}  // namespace falcon

#endif  // FALCON_COMMON_MODQ_H_
