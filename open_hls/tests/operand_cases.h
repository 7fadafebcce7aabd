// Operands for the floating-point operators, as bit patterns: random ones, and the kinds on which
// a wrong design differs from a right one.
#ifndef OPEN_HLS_TESTS_OPERAND_CASES_H_
#define OPEN_HLS_TESTS_OPERAND_CASES_H_

#include <cmath>
#include <cstdint>
#include <cstring>
#include <random>

constexpr uint64_t kSign = uint64_t{1} << 63;
constexpr uint64_t kHidden = uint64_t{1} << 52;
constexpr uint64_t kFraction = kHidden - 1;
using Wide = unsigned __int128;

inline double as_double(uint64_t bits) {
  double value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

inline uint64_t as_bits(double value) {
  uint64_t bits;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

struct Operands {
  uint64_t a, b;
};

class OperandCases {
 public:
  uint64_t word() { return engine_(); }
  int between(int low, int high) { return low + int(word() % uint64_t(high - low + 1)); }

  // Full-length fractions, with exponents close enough for an adder's operands to overlap.
  Operands random() {
    const int exponent = between(600, 1400);
    return {pack(exponent, word()), pack(exponent + between(-60, 60), word())};
  }

  Operands random_convertible() { return {pack(between(1015, 1085), word()), 0}; }
  Operands random_integer() { return {uint64_t(int64_t(word()) >> between(0, 63)), 0}; }

  // Long runs of equal bits give ties, exact results and carries that cross every bit.
  Operands runs() {
    const int exponent = between(950, 1100);
    return {pack(exponent, run_bits()), pack(exponent + between(-70, 70), run_bits())};
  }

  Operands integer_runs() { return {uint64_t(int64_t(run_bits()) >> between(0, 63)), 0}; }

  // Zeros, subnormals, and results at both ends of the range.
  Operands extremes() { return {extreme(), extreme()}; }

  Operands any_exponents() {
    return {pack(between(0, 2046), run_bits()), pack(between(0, 2046), run_bits())};
  }

  Operands cancellation() {
    const uint64_t a = pack(between(0, 1) ? between(2, 60) : between(2, 2040), mixed_bits());
    const uint64_t step = word() >> between(12, 63) >> 1;
    return {a, (between(0, 1) ? a + step : a - step) ^ kSign};
  }

  // The 52 bits below a product's last place are at or next to one half.
  Operands hard_product() {
    const uint64_t a = kHidden | word() >> 12 | 1;
    const uint64_t low = (kHidden >> between(0, 1)) + uint64_t(between(-2, 2));
    return {pack(between(900, 1100), a), pack(between(900, 1100), low * inverse(a))};
  }

  // a 2^shift = midpoint b + miss, so that the quotient is within 2^-50 of a last place's half.
  Operands hard_quotient() {
    for (;;) {
      const uint64_t b = kHidden | mixed_bits() >> 12 | 1;
      const int shift = between(53, 54);
      const int64_t miss = 2 * between(-4, 3) + 1;
      const uint64_t midpoint = (-uint64_t(miss) * inverse(b) & (4 * kHidden - 1)) | 2 * kHidden;
      const Wide scaled = Wide{midpoint} * b + Wide(miss);
      const uint64_t a = uint64_t(scaled >> shift);
      if (Wide{a} << shift == scaled && a >> 52 == 1) {
        return {pack(between(900, 1100), a), pack(between(900, 1100), b)};
      }
    }
  }

  // Quotients and roots at, or next to, a number that needs no rounding.
  Operands near_exact_quotient() {
    const Operands factors = runs();
    const double a = as_double(factors.a) * as_double(factors.b);
    return {as_bits(a) + uint64_t(between(-1, 1)), factors.b};
  }

  Operands near_exact_root() {
    const double root = as_double(runs().a);
    return {as_bits(root * root) + uint64_t(between(-1, 1)), 0};
  }

  // a 2^shift = midpoint^2 - miss. Every miss that is 1 modulo 8 has roots modulo 2^55.
  Operands hard_root() {
    for (;;) {
      const int64_t miss = 8 * between(-50000, 50000) / between(1, 1000) / 8 * 8 + 1;
      uint64_t root = 1;
      for (int bit = 3; bit < 55; ++bit)
        root |= ((root * root - uint64_t(miss)) >> bit & 1) << (bit - 1);
      const uint64_t midpoint = ((between(0, 1) ? root : -root) & (2 * kHidden - 1)) | 2 * kHidden;
      const Wide scaled = Wide{midpoint} * midpoint - Wide(miss);
      const int shift = scaled >> 107 ? 55 : 54;
      const uint64_t a = uint64_t(scaled >> shift);
      if (Wide{a} << shift == scaled && a >> 52 == 1) {
        return {pack(2 * between(1, 1000) + shift - 53, a), 0};
      }
    }
  }

 private:
  uint64_t pack(int exponent, uint64_t fraction) {
    return (word() & kSign) | uint64_t(exponent) << 52 | (fraction & kFraction);
  }

  uint64_t run_bits() {
    uint64_t bits = -(word() & 1);
    for (int edges = between(0, 5); edges > 0; --edges) bits ^= ~uint64_t{0} >> between(0, 63);
    return bits;
  }

  uint64_t mixed_bits() { return between(0, 1) ? word() : run_bits(); }

  uint64_t extreme() {
    static const int kExponents[] = {0,    0,    1,    2,    3,    53,   54,   511, 512,
                                     1021, 1022, 1023, 1024, 1085, 1086, 2045, 2046};
    return pack(kExponents[word() % (sizeof kExponents / sizeof(int))], run_bits());
  }

  // Modulo 2^64, by Newton's iteration.
  static uint64_t inverse(uint64_t odd) {
    uint64_t result = odd;
    for (int step = 0; step < 5; ++step) result *= 2 - odd * result;
    return result;
  }

  std::mt19937_64 engine_{1};
};

#endif  // OPEN_HLS_TESTS_OPERAND_CASES_H_
