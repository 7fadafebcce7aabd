// The bottom of NTRUSolve: for the odd resultants x (of f) and y (of g), the integers 0 <= u < y
// and 0 <= v < x with x u - y v = 1, and from them G = q u and F = q v.
//
// These are unique, so any extended GCD agrees with the reference's. This one is Bernstein and
// Yang's, which looks only at low bits. It keeps three pairs (a, b), with
//
//   value.a = x u.a - y v.a,   value.b = x u.b - y v.b,
//
// from value = (y, x) until value.a = +-gcd. Each round finds a 2 x 2 matrix from the lowest limb
// of `value`, applies it to all three pairs and divides by 2^31. To make that division exact, it
// adds a multiple of (y, x) to (u, v), which the equations do not notice.
#ifndef FALCON_KEYGEN_BEZOUT_H_
#define FALCON_KEYGEN_BEZOUT_H_

#include "keygen/integers.h"

namespace falcon {
namespace keygen {

// The cofactors have the number of the side whose resultant is their modulus.
enum BezoutPair : unsigned { kCofactorV, kCofactorU, kValue, kBezoutPairs };

constexpr unsigned kBezoutWords = 256;
static uint32_t bezout_a[kBezoutPairs][kBezoutWords];
static uint32_t bezout_b[kBezoutPairs][kBezoutWords];

inline void clear_bezout_limb(unsigned limb) {
  for (unsigned pair = 0; pair < kBezoutPairs; ++pair) {
#pragma HLS UNROLL
    bezout_a[pair][limb % kBezoutWords] = 0;
    bezout_b[pair][limb % kBezoutWords] = 0;
  }
}

namespace gcd {

// One row of the matrix: |a| + |b| <= 2^31.
struct MatrixRow {
  int64_t a;
  int64_t b;
};

struct Matrix {
  MatrixRow first;
  MatrixRow second;
  int16_t delta;  // Bernstein and Yang's, less 1/2; it moves by one a step
};

// 31 division steps. Each halves b, after adding or subtracting the odd a if b is odd.
inline Matrix division_steps(uint32_t a, uint32_t b, int16_t delta) {
  MatrixRow first = {1, 0}, second = {0, 1};
division_steps:
  for (unsigned step = 0; step < kLimbBits; ++step) {
#pragma HLS PIPELINE II = 1
    const bool odd = b & 1, exchange = odd && delta >= 0;
    const auto advance = [=](int64_t upper, int64_t lower) {
      return lower + ((odd ? upper : 0) ^ -int64_t(exchange)) + exchange;
    };
    const MatrixRow old_first = first;
    const uint32_t old_a = a;
    first.a = signed_bits<33>(2 * (exchange ? +second.a : +old_first.a));
    first.b = signed_bits<33>(2 * (exchange ? +second.b : +old_first.b));
    second.a = signed_bits<33>(advance(old_first.a, second.a));
    second.b = signed_bits<33>(advance(old_first.b, second.b));
    a = exchange ? +b : +old_a;
    b = (advance(old_a, b) & kLimbMask) >> 1;
    delta = int16_t(exchange ? -delta : delta + 1);
  }
  return {first, second, delta};
}

// 1 / y modulo 2^31, for odd y.
inline uint32_t invert_limb(uint32_t y) {
  uint32_t rest = 1, inverse = 0;
invert_limb:
  for (unsigned bit = 0; bit < kLimbBits; ++bit) {
#pragma HLS PIPELINE II = 1
    inverse = (inverse >> 1) | ((rest & 1) << (kLimbBits - 1));
    rest = ((rest - (rest & 1 ? y : 0)) & kLimbMask) >> 1;
  }
  return inverse;
}

// What the next round needs to know of a pair.
struct PairEnds {
  uint32_t lowest_a;
  uint32_t lowest_b;
  bool negative_a;
  bool negative_b;
};

// The multiple of y that makes a row's new u divisible by 2^31. It first lifts negative inputs by
// y, then goes down to the next multiple, which keeps u within -2y..y. It lies in -2^32..2^31.
inline int64_t modulus_multiple(MatrixRow row, PairEnds u, uint32_t y_inverse) {
  const int64_t lift = (u.negative_a ? row.a : 0) + (u.negative_b ? row.b : 0);
  const uint32_t lowest = uint32_t(row.a) * u.lowest_a + uint32_t(row.b) * u.lowest_b;
  return signed_bits<33>(lift - ((lowest * y_inverse + uint32_t(lift)) & kLimbMask));
}

// The next limb of row.a * a + row.b * b + multiple * modulus.
inline uint32_t combine_limbs(int64_t& carry, MatrixRow row, uint32_t a, uint32_t b,
                              int64_t multiple, uint32_t modulus) {
  // Each part fits 64 bits, but not their sum.
  const int64_t mixed = signed_bits<33>(row.a) * a + signed_bits<33>(row.b) * b;
  const int64_t added = multiple * modulus;
  const int64_t low = (mixed & kLimbMask) + (added & kLimbMask);
  const int64_t high = (mixed >> kLimbBits) + (added >> kLimbBits);
  const int64_t total = low + carry;
  carry = signed_bits<35>(high + (total >> kLimbBits));
  return total & kLimbMask;
}

// Applies the matrix to every pair, a limb a cycle. Returns whether value.a is now 1.
inline bool apply_matrix(const Matrix& matrix, PairEnds (&ends)[kBezoutPairs], uint32_t y_inverse,
                         unsigned resultants, unsigned limbs) {
  const int64_t first_multiple = modulus_multiple(matrix.first, ends[kCofactorU], y_inverse);
  const int64_t second_multiple = modulus_multiple(matrix.second, ends[kCofactorU], y_inverse);
  int64_t carry_a[kBezoutPairs] = {}, carry_b[kBezoutPairs] = {};
  bool sign_a[kBezoutPairs] = {}, sign_b[kBezoutPairs] = {};
#pragma HLS ARRAY_PARTITION variable = carry_a complete
#pragma HLS ARRAY_PARTITION variable = carry_b complete
#pragma HLS ARRAY_PARTITION variable = sign_a complete
#pragma HLS ARRAY_PARTITION variable = sign_b complete
  bool is_one = true;

  // Input limb l yields output limb l - 1, so the last input is a limb of sign bits.
apply_matrix:
  for (unsigned limb = 0; limb <= limbs; ++limb) {
#pragma HLS PIPELINE II = 1
#pragma HLS DEPENDENCE variable = bezout_a inter false
#pragma HLS DEPENDENCE variable = bezout_b inter false
    const bool stored = limb != limbs;
    const unsigned from = limb & (kBezoutWords - 1), to = (limb - 1) & (kBezoutWords - 1);
    for (unsigned pair = 0; pair < kBezoutPairs; ++pair) {
#pragma HLS UNROLL
      const uint32_t stored_a = bezout_a[pair][from], stored_b = bezout_b[pair][from];
      const uint32_t a = stored ? stored_a & kLimbMask : sign_limb(sign_a[pair]);
      const uint32_t b = stored ? stored_b & kLimbMask : sign_limb(sign_b[pair]);
      sign_a[pair] = sign_of_limb(a);
      sign_b[pair] = sign_of_limb(b);
      const uint32_t resultant = pair == kValue ? 0 : read_tower(pair % kSides, resultants + limb);
      const uint32_t modulus = stored ? resultant & kLimbMask : 0;
      const uint32_t new_a =
          combine_limbs(carry_a[pair], matrix.first, a, b, first_multiple, modulus);
      const uint32_t new_b =
          combine_limbs(carry_b[pair], matrix.second, a, b, second_multiple, modulus);
      bezout_a[pair][to] = new_a;
      bezout_b[pair][to] = new_b;

      if (limb == 1) {
        ends[pair].lowest_a = new_a;
        ends[pair].lowest_b = new_b;
      }
      ends[pair].negative_a = sign_of_limb(new_a);
      ends[pair].negative_b = sign_of_limb(new_b);
      if (pair == kValue) is_one &= new_a == (limb == 1);
    }
  }
  return is_one;
}

// value = (y, x), u = (0, 1), v = (-1, 0).
inline void start_bezout(PairEnds (&ends)[kBezoutPairs], unsigned resultants, unsigned limbs) {
  uint32_t x = 0, y = 0;
start_bezout:
  for (unsigned rest = limbs; rest != 0; --rest) {
#pragma HLS PIPELINE II = 1
    const unsigned limb = (rest - 1) & (kBezoutWords - 1);
    x = read_tower(0, resultants + limb);
    y = read_tower(1, resultants + limb);
    bezout_a[kValue][limb] = y;
    bezout_b[kValue][limb] = x;
    bezout_a[kCofactorU][limb] = 0;
    bezout_b[kCofactorU][limb] = limb == 0;
    bezout_a[kCofactorV][limb] = kLimbMask;
    bezout_b[kCofactorV][limb] = 0;
  }
  ends[kValue] = {y, x, false, false};
  ends[kCofactorU] = {0, 1, false, false};
  ends[kCofactorV] = {kLimbMask, 0, true, false};
}

// Returns whether the products fit.
inline bool store_times_q(unsigned out, unsigned limbs) {
  uint32_t carry[kSides] = {};
#pragma HLS ARRAY_PARTITION variable = carry complete
store_times_q:
  for (unsigned limb = 0; limb < limbs; ++limb) {
#pragma HLS PIPELINE II = 1
    for (unsigned side = 0; side < kSides; ++side) {
#pragma HLS UNROLL
      const uint64_t cofactor = bezout_a[side][limb & (kBezoutWords - 1)] & kLimbMask;
      const uint64_t total = cofactor * kQ + carry[side];
      write_work(side, out + limb, total & kLimbMask);
      carry[side] = (total >> kLimbBits) & 0x3FFF;
    }
  }
  return (carry[0] | carry[1]) == 0;
}

}  // namespace gcd

// Reads the resultants from the tower and writes F and G to the work memory, all of `limbs` limbs.
// Returns whether they exist and fit. Its time depends on `limbs` alone.
static bool solve_bezout(uint16_t out, uint16_t resultants, uint8_t limbs) {
#pragma HLS INLINE off
  using namespace gcd;
  // Random inputs of b bits take 2.02 b steps, give or take sqrt(b) / 3. This allows 2.125 b for
  // the longest that fit, which is over 20 standard deviations more.
  const unsigned rounds = 2 * limbs + limbs / 8 + 2;
  // Three more rounds only scale by +-1, and so add y to a negative u: that makes u > -y, then
  // value.a positive, then u >= 0.
  constexpr unsigned kClosingRounds = 3;
  constexpr int64_t kOne = int64_t(1) << kLimbBits;

  PairEnds ends[kBezoutPairs];
#pragma HLS ARRAY_PARTITION variable = ends complete
  start_bezout(ends, resultants, limbs);
  const uint32_t y_inverse = invert_limb(ends[kValue].lowest_a);
  int16_t delta = 0;
  bool coprime = false;
bezout_rounds:
  for (unsigned rest = rounds + kClosingRounds; rest != 0; --rest) {
#pragma HLS PIPELINE off
    // By the closing rounds value.b is 0, so the first row comes out as (2^31, 0).
    Matrix matrix = division_steps(ends[kValue].lowest_a, ends[kValue].lowest_b, delta);
    if (rest == 2 && ends[kValue].negative_a) matrix.first.a = -kOne;
    delta = matrix.delta;
    coprime = apply_matrix(matrix, ends, y_inverse, resultants, limbs);
  }
  return store_times_q(out, limbs) && coprime;
}

}  // namespace keygen
}  // namespace falcon

#endif  // FALCON_KEYGEN_BEZOUT_H_
