// Integers of a stated width. In an expression, one acts as the smallest built-in type that holds
// it. Giving it a value out of its range is a bug, which native runs stop at.
#ifndef FALCON_COMMON_SIZED_H_
#define FALCON_COMMON_SIZED_H_

#include <assert.h>
#include <stdint.h>

#if defined(__VITIS_HLS__) && defined(__SYNTHESIS__)
#include <ap_int.h>
#define FALCON_SIZED_CONSTEXPR  // ap_int is no literal type, so constants are built-in integers
#else
#define FALCON_SIZED_CONSTEXPR constexpr
#endif

#include <type_traits>

namespace falcon {

template <unsigned kBits, bool kSigned>
class Sized {
  static_assert(kBits >= 1 && kBits <= 64, "a sized integer has 1 to 64 bits");

  using Word =
      std::conditional_t<kBits <= 8, uint8_t,
                         std::conditional_t<kBits <= 16, uint16_t,
                                            std::conditional_t<kBits <= 32, uint32_t, uint64_t>>>;
  using Wide = std::conditional_t<kSigned, int64_t, uint64_t>;

 public:
  using Value = std::conditional_t<kSigned, std::make_signed_t<Word>, Word>;

  Sized() = default;
  template <typename Integer, typename = std::enable_if_t<std::is_integral<Integer>::value ||
                                                          std::is_enum<Integer>::value>>
  FALCON_SIZED_CONSTEXPR Sized(Integer value) : value_(checked(Wide(value))) {}
  template <unsigned kOtherBits, bool kOtherSigned>
  FALCON_SIZED_CONSTEXPR Sized(Sized<kOtherBits, kOtherSigned> other) : Sized(+other) {}

  // The low bits of `value`, where losing the others is meant.
  static FALCON_SIZED_CONSTEXPR Sized wrap(uint64_t value) { return low_bits(value); }

  FALCON_SIZED_CONSTEXPR operator Value() const { return stated(Value(value_)); }

  FALCON_SIZED_CONSTEXPR Sized& operator+=(Wide other) { return *this = wide() + other; }
  FALCON_SIZED_CONSTEXPR Sized& operator-=(Wide other) { return *this = wide() - other; }
  FALCON_SIZED_CONSTEXPR Sized& operator*=(Wide other) { return *this = wide() * other; }
  FALCON_SIZED_CONSTEXPR Sized& operator&=(Wide other) { return *this = wide() & other; }
  FALCON_SIZED_CONSTEXPR Sized& operator|=(Wide other) { return *this = wide() | other; }
  FALCON_SIZED_CONSTEXPR Sized& operator^=(Wide other) { return *this = wide() ^ other; }
  FALCON_SIZED_CONSTEXPR Sized& operator<<=(unsigned by) { return *this = uint64_t(wide()) << by; }
  FALCON_SIZED_CONSTEXPR Sized& operator>>=(unsigned by) { return *this = wide() >> by; }
  FALCON_SIZED_CONSTEXPR Sized& operator++() { return *this += 1; }
  FALCON_SIZED_CONSTEXPR Sized& operator--() { return *this -= 1; }
  FALCON_SIZED_CONSTEXPR Sized operator++(int) {
    const Sized before = *this;
    ++*this;
    return before;
  }
  FALCON_SIZED_CONSTEXPR Sized operator--(int) {
    const Sized before = *this;
    --*this;
    return before;
  }

 private:
  static constexpr Wide low_bits(uint64_t value) {
    return Wide(value << (64 - kBits)) >> (64 - kBits);
  }

  // In hardware, dropping the other bits is what states the width.
  static constexpr Value checked(Wide value) {
#ifdef __SYNTHESIS__
    return Value(low_bits(value));
#else
    assert(low_bits(value) == value && "the value does not fit the width");
    return Value(value);
#endif
  }

  // A value that has gone round through streams would otherwise come back with its whole word.
  static constexpr Value stated(Value value) {
#ifdef __SYNTHESIS__
    return Value(low_bits(value));
#else
    return value;
#endif
  }

  FALCON_SIZED_CONSTEXPR Wide wide() const { return Value(value_); }

#if defined(__VITIS_HLS__) && defined(__SYNTHESIS__)
  std::conditional_t<kSigned, ap_int<kBits>, ap_uint<kBits>> value_;
#else
  Value value_;
#endif
};

template <unsigned kBits>
using Unsigned = Sized<kBits, false>;
template <unsigned kBits>
using Signed = Sized<kBits, true>;

// An index that is below kCount, a power of two. Native runs assert that, where `% kCount` would
// hide a bug. In hardware it has no further bits, and none at all if kCount is 1.
template <unsigned kCount>
constexpr unsigned index_below(unsigned index) {
  static_assert((kCount & (kCount - 1)) == 0, "only a power of two is a number of bits");
#ifndef __SYNTHESIS__
  assert(index < kCount && "the index is out of range");
#endif
  return index % kCount;
}

}  // namespace falcon

#undef FALCON_SIZED_CONSTEXPR

#endif  // FALCON_COMMON_SIZED_H_
