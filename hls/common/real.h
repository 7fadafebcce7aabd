// Falcon's number type: binary64, with the corner cases of the reference's emulated floats.
// Everything that depends on the representation is in this file.
#ifndef FALCON_COMMON_REAL_H_
#define FALCON_COMMON_REAL_H_

#include <stdint.h>

namespace falcon {

using Real = double;

namespace internal {

union RealBits {
  Real value;
  uint64_t bits;
};

constexpr uint64_t kMantissaMask = (uint64_t(1) << 52) - 1;
constexpr unsigned kExponentBias = 1023;

}  // namespace internal

inline uint64_t bits_of(Real x) {
  internal::RealBits view;
  view.value = x;
  return view.bits;
}

inline Real real_from_bits(uint64_t bits) {
  internal::RealBits view;
  view.bits = bits;
  return view.value;
}

inline bool is_negative(Real x) { return bits_of(x) >> 63; }
inline unsigned biased_exponent(Real x) { return (bits_of(x) >> 52) & 0x7FF; }

// 2^52 <= significand < 2^53, even for a zero.
inline uint64_t significand(Real x) {
  return (bits_of(x) & internal::kMantissaMask) | (uint64_t(1) << 52);
}

// Flips the sign bit; takes no adder.
inline Real negate(Real x) { return real_from_bits(bits_of(x) ^ (uint64_t(1) << 63)); }

// x / 2; takes no multiplier. Half of -0 is +0, as in the reference.
inline Real half(Real x) {
  const unsigned exponent = biased_exponent(x);
  const uint64_t top = (unsigned(is_negative(x)) << 11) | ((exponent - 1) & 0x7FF);
  return real_from_bits(((exponent == 0 ? 0 : top) << 52) | (bits_of(x) & internal::kMantissaMask));
}

// |x| < |y|; takes no adder.
inline bool is_smaller(Real x, Real y) {
  constexpr uint64_t kMagnitude = ~uint64_t(0) >> 1;
  return (bits_of(x) & kMagnitude) < (bits_of(y) & kMagnitude);
}

inline Real square_root(Real x) { return __builtin_sqrt(x); }

// floor(x * 2^Fraction), for |x| < 2^Whole. As in the reference's floor, -0 counts as just below 0.
template <unsigned Whole, unsigned Fraction>
int64_t floor_fixed(Real x) {
  constexpr unsigned kBits = Whole + Fraction;
  static_assert(kBits <= 53, "more bits than a significand has");
  const int64_t magnitude = significand(x);
  const int64_t top = (is_negative(x) ? -magnitude : magnitude) >> (53 - kBits);
  const unsigned shift = (internal::kExponentBias + Whole - 1 - biased_exponent(x)) & 0x7FF;
  return top >> (shift > 63 ? 63 : shift);
}

// The nearest integer, ties to even, for |x| < 2^63. Takes a 64-bit shifter.
inline int64_t round_to_integer(Real x) {
  const uint64_t top = significand(x) << 11;
  const unsigned shift = (internal::kExponentBias + 62 - biased_exponent(x)) & 0x7FF;
  const uint64_t halves = shift > 63 ? 0 : top >> shift;
  const bool inexact = (top & ~(~uint64_t(0) << (shift & 63))) != 0;
  const uint64_t rounded = (halves >> 1) + (halves & (uint64_t(inexact) | (halves >> 1)) & 1);
  return int64_t(is_negative(x) ? -rounded : rounded);
}

// The same for |x| < 2^31, by one addition: next to 1.5 * 2^52 the last place is worth 1. A larger
// x gives the low bits of its integer, up to 2^51.
inline int32_t round_to_int32(Real x) { return int32_t(bits_of(x + 6755399441055744.0)); }

// An integer with |x| < 2^31, by one addition, which is cheaper than a converter where adders idle.
inline Real real_from_int32(int32_t x) {
  constexpr uint64_t kTwoToThe52 = uint64_t(internal::kExponentBias + 52) << 52;
  return real_from_bits(kTwoToThe52 | (uint32_t(x) ^ 0x80000000)) - 4503601774854144.0;
}

}  // namespace falcon

#endif  // FALCON_COMMON_REAL_H_
