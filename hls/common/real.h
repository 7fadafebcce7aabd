// Falcon's number type: binary64, with the corner cases of the reference's emulated floats.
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

inline Real negate_if(bool condition, Real x) {
  return real_from_bits(bits_of(x) ^ uint64_t{condition} << 63);
}

inline Real magnitude(Real x) { return real_from_bits(bits_of(x) << 1 >> 1); }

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

// A real on its way to fixed point. A short cycle has time to make this, or to shift it.
template <unsigned Whole, unsigned Fraction>
struct UnshiftedFixed {
  static_assert(Whole + Fraction <= 53, "more bits than a significand has");

  int64_t top;
  uint8_t shift;

  static UnshiftedFixed of(Real x) {
    constexpr unsigned kDropped = 53 - Whole - Fraction;
    const int64_t kept = significand(x) >> kDropped;
    const bool is_exact = significand(x) % (uint64_t(1) << kDropped) == 0;
    const unsigned shift = (internal::kExponentBias + Whole - 1 - biased_exponent(x)) & 0x7FF;
    return {(kept ^ -int64_t{is_negative(x)}) + (is_negative(x) && is_exact),
            uint8_t(shift >> 6 != 0 ? 63 : shift % 64)};
  }
  int64_t floor() const { return top >> shift; }
};

// floor(x * 2^Fraction), for |x| < 2^Whole. As in the reference's floor, -0 counts as just below 0.
template <unsigned Whole, unsigned Fraction>
int64_t floor_fixed(Real x) {
  return UnshiftedFixed<Whole, Fraction>::of(x).floor();
}

}  // namespace falcon

#endif  // FALCON_COMMON_REAL_H_
