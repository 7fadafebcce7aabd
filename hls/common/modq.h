// Arithmetic modulo q = 12289, on values in 0..q-1. Products are Montgomery's, with R = 2^14.
#ifndef FALCON_COMMON_MODQ_H_
#define FALCON_COMMON_MODQ_H_

#include <stdint.h>

#include "common/parameters.h"

namespace falcon {
namespace modq {

constexpr uint32_t kMask = 0x3FFF;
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

// value mod q, for a value strictly within +-q. Only its low 15 bits count.
inline uint16_t from_signed(int value) {
  return (unsigned(value) + ((unsigned(value) & 0x4000) != 0 ? kQ : 0)) & kMask;
}

// The representative within +-(q - 1) / 2.
inline int16_t centered(uint16_t value) {
  return int16_t(int32_t((value - (value > kQ / 2 ? kQ : 0)) << 18) >> 18);
}

inline uint16_t subtract(uint16_t a, uint16_t b) { return from_signed(a - b); }
inline uint16_t add(uint16_t a, uint16_t b) { return from_signed(a + b - int{kQ}); }

// a * b / R, in one DSP and three adders.
inline uint16_t multiply(uint16_t a, uint16_t b) {
  const uint32_t product = (a & kMask) * (b & kMask);
  // m = product / q mod R, where 1 / q = 1 + 2^12 (mod R). Then product - m * q is a multiple of R,
  // so the low halves cancel, and both high halves are below q.
  const uint32_t m = (product + (product << 12)) & kMask;
  const uint32_t mq_high = (m + 2 * m + (m >> 12)) >> 2;  // m * (3 * 2^12 + 1) >> 14
  return from_signed(int(product >> 14) - int(mq_high));
}

}  // namespace modq
}  // namespace falcon

#endif  // FALCON_COMMON_MODQ_H_
