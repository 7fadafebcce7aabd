// The bottom of NTRUSolve: for the odd resultants x (of f) and y (of g), the integers 0 <= u < y
// and 0 <= v < x with x u - y v = 1, and from them G = q u and F = q v.
//
// These are unique, so any extended GCD agrees with the reference's. This one is Bernstein and
// Yang's, which looks only at low bits. It keeps three pairs (a, b), with
//
//   value.a = x u.a - y v.a,   value.b = x u.b - y v.b,
//
// from value = (y, x) until value.a = +-gcd. Each round finds a 2 x 2 matrix from the lowest limb
// of `value`, applies it to all three pairs and divides by 2^25. To make that division exact, it
// adds a multiple of (y, x) to (u, v), which the equations do not notice.
#ifndef FALCON_KEYGEN_BEZOUT_H_
#define FALCON_KEYGEN_BEZOUT_H_

#include "common/reuse.h"
#include "keygen/integers.h"

namespace falcon {
namespace keygen {
namespace gcd {

// With this many steps in a round, a factor fits a DSP's wide port, and a product takes two DSPs.
constexpr unsigned kSteps = 25;
using LowBits = Unsigned<kSteps>;
using MatrixEntry = Signed<kSteps + 2>;

// |a| + |b| <= 2^kSteps.
struct MatrixRow {
  MatrixEntry a;
  MatrixEntry b;
};

struct Matrix {
  MatrixRow first;
  MatrixRow second;
  int16_t zeta;  // -1/2 less Bernstein and Yang's delta, so that its sign bit decides a step

  MatrixRow row(bool is_second) const {
    return {is_second ? +second.a : +first.a, is_second ? +second.b : +first.b};
  }
};

// Each step halves b, after adding or subtracting the odd a if b is odd.
inline Matrix division_steps(LowBits a, LowBits b, int16_t zeta) {
  MatrixRow first = {1, 0}, second = {0, 1};
division_steps:
  for (Unsigned<5> step = 0; step != kSteps; ++step) {
#pragma HLS PIPELINE II = 1
    const bool odd = b & 1, exchange = odd && zeta < 0;
    // lower - upper in an exchange, lower + upper for any other odd b, and otherwise lower.
    const auto advance = [odd, exchange](int32_t upper, int32_t lower) {
      return add_with_carry(lower, (odd ? upper : 0) ^ -int32_t(exchange), exchange);
    };
    const MatrixRow old_first = first;
    const LowBits old_a = a;
    first = {2 * (exchange ? +second.a : +first.a), 2 * (exchange ? +second.b : +first.b)};
    second = {advance(old_first.a, second.a), advance(old_first.b, second.b)};
    a = exchange ? +b : +a;
    b = LowBits::wrap(advance(old_a, b)) / 2;
    zeta = int16_t((exchange ? ~zeta : zeta) - 1);
  }
  return {first, second, zeta};
}

// 1 / y modulo 2^kSteps, for odd y.
inline LowBits invert(LowBits y) {
  LowBits rest = 1, inverse = 0;
invert_low_bits:
  for (Unsigned<5> bit = 0; bit != kSteps; ++bit) {
#pragma HLS PIPELINE II = 1
    inverse = inverse >> 1 | (rest & 1) << (kSteps - 1);
    rest = LowBits::wrap(rest - (rest & 1 ? +y : 0)) / 2;
  }
  return inverse;
}

// What the next round needs to know of an integer.
struct Ends {
  LowBits lowest;
  bool negative;

  // Is shown each limb, from the lowest up.
  void note(Limb limb, bool is_lowest) {
    if (is_lowest) lowest = LowBits::wrap(limb);
    negative = sign_of_limb(limb);
  }
};

struct PairEnds {
  Ends a;
  Ends b;
};

// Cut so that each part fills a DSP. Cut a bit higher, the upper one would be a slow heap of LUTs.
inline LowBits low_product(LowBits a, LowBits b) {
  return LowBits::wrap(a * (b & 0xFFFF) + (a * (b >> 16) << 16));
}

// The multiple of y that makes a row's new u divisible by 2^kSteps. It first lifts negative inputs
// by y, then goes down to the next multiple, which keeps u within -2y..y.
inline MatrixEntry modulus_multiple(MatrixRow row, PairEnds u, LowBits y_inverse) {
  const MatrixEntry lift = (u.a.negative ? +row.a : 0) + (u.b.negative ? +row.b : 0);
  const LowBits lowest = LowBits::wrap(row.a * u.a.lowest + row.b * u.b.lowest);
  return lift - int32_t(LowBits::wrap(low_product(lowest, y_inverse) + lift));
}

// (row.a a + row.b b + multiple modulus) / 2^kSteps, limb by limb, for two rows that take turns.
class Combination {
 public:
  // Takes limb l of the operands, and returns limb l - 1 of the result.
  Limb next(MatrixRow row, Limb a, Limb b, MatrixEntry multiple, Limb modulus) {
    // Its own type keeps the compiler from adding the carry first, which has the least time.
    const Signed<kLimbBits + kSteps + 3> terms =
        int64_t{row.a} * a + int64_t{row.b} * b + int64_t{multiple} * modulus;
    const int64_t total = terms + own_.carry;
    const Limb digit = Limb::wrap(total);
    const Limb result = Limb::wrap(digit << (kLimbBits - kSteps) | own_.left_over);
    own_ = other_;
    other_ = {total >> kLimbBits, digit >> kSteps};
    return result;
  }

 private:
  struct Rest {
    Signed<kSteps + 4> carry;
    Unsigned<kLimbBits - kSteps> left_over;
  };

  Rest own_ = {0, 0};  // of the row whose turn it is
  Rest other_ = {0, 0};
};

}  // namespace gcd

class Bezout {
 public:
  // Reads the resultants from the tower and writes F and G to the work memory, all of `limbs`
  // limbs. Returns whether they exist and fit. Its time depends on `limbs` alone.
  bool solve(Integers& integers, WorkAddress out, TowerAddress resultants, uint8_t limbs) {
#pragma HLS ARRAY_PARTITION variable = a_ complete dim = 1
#pragma HLS ARRAY_PARTITION variable = b_ complete dim = 1
    // Random inputs of b bits take 2.02 b steps, give or take sqrt(b) / 3. This allows 2.12 b for
    // the longest that fit, which is over 20 standard deviations more.
    const Unsigned<10> rounds = 2 * limbs + limbs / 2 + limbs / 8 + 5;
    // Three more rounds only scale by +-1, and so add y to a negative u: that makes u > -y, then
    // value.a positive, then u >= 0.
    constexpr unsigned kClosingRounds = 3;

    gcd::PairEnds ends[kPairs];
#pragma HLS ARRAY_PARTITION variable = ends complete
    start(integers.tower, ends, resultants, limbs);
    const gcd::LowBits y_inverse = gcd::invert(ends[kValue].a.lowest);
    int16_t zeta = -1;
    bool coprime = false;
  bezout_rounds:
    for (Unsigned<10> rest = rounds + kClosingRounds; rest != 0; --rest) {
#pragma HLS PIPELINE off
      // By the closing rounds value.b is 0, so the first row comes out as (2^kSteps, 0).
      gcd::Matrix matrix = gcd::division_steps(ends[kValue].a.lowest, ends[kValue].b.lowest, zeta);
      if (rest == 2 && ends[kValue].a.negative) matrix.first = {-(1 << gcd::kSteps), 0};
      zeta = matrix.zeta;
      coprime = apply_matrix(integers.tower, matrix, ends, y_inverse, resultants, limbs);
    }
    return store_times_q(integers.work, out, limbs) && coprime;
  }

  bool damaged() const { return damage_.is_set(); }

  void wipe_step(unsigned step) {
    for (unsigned pair = 0; pair < kPairs; ++pair) {
#pragma HLS UNROLL
      write(pair, uint8_t(step), 0, 0);
    }
    damage_.clear();
  }

 private:
  // The cofactors have the number of the side whose resultant is their modulus.
  enum Pair : unsigned { kCofactorV = kSideOfF, kCofactorU = kSideOfG, kValue, kPairs };

  // value = (y, x), u = (0, 1), v = (-1, 0).
  void start(Tower& tower, gcd::PairEnds (&ends)[kPairs], TowerAddress resultants, uint8_t limbs) {
    gcd::LowBits lowest_x = 0, lowest_y = 0;
  start_bezout:
    for (uint8_t rest = limbs; rest != 0; --rest) {
#pragma HLS PIPELINE II = 1
      const uint8_t limb = rest - 1;
      const Limb x = tower.read(kSideOfF, resultants + limb);
      const Limb y = tower.read(kSideOfG, resultants + limb);
      write(kValue, limb, y, x);
      write(kCofactorU, limb, 0, limb == 0);
      write(kCofactorV, limb, sign_limb(true), 0);
      lowest_x = gcd::LowBits::wrap(x);
      lowest_y = gcd::LowBits::wrap(y);
    }
    ends[kValue] = {{lowest_y, false}, {lowest_x, false}};
    ends[kCofactorU] = {{0, false}, {1, false}};
    ends[kCofactorV] = {{gcd::LowBits::wrap(-1), true}, {0, false}};
  }

  // To every pair, limb by limb. The matrix's two rows take turns at the multipliers. Returns
  // whether value.a is now 1.
  bool apply_matrix(Tower& tower, gcd::Matrix matrix, gcd::PairEnds (&ends)[kPairs],
                    gcd::LowBits y_inverse, TowerAddress resultants, uint8_t limbs) {
    const gcd::PairEnds old_u = ends[kCofactorU];
    gcd::Combination combinations[kPairs];
    bool sign_a[kPairs] = {}, sign_b[kPairs] = {};
#pragma HLS ARRAY_PARTITION variable = combinations complete
#pragma HLS ARRAY_PARTITION variable = sign_a complete
#pragma HLS ARRAY_PARTITION variable = sign_b complete
    bool is_one = true;
    ReuseCheck<kNoReuse> reuse;

  // Input limb l yields output limb l - 1, so the last input is a limb of sign bits.
  apply_matrix:
    for (Unsigned<9> turn = 0; turn / 2 <= limbs; ++turn) {
#pragma HLS PIPELINE II = 1
#pragma HLS DEPENDENCE variable = a_ inter RAW true distance = kNoReuse
#pragma HLS DEPENDENCE variable = b_ inter RAW true distance = kNoReuse
      const uint8_t limb = turn / 2;
      const bool makes_b = turn % 2 != 0, stored = limb != limbs;
      reuse.next_iteration();
      reuse.read(limb);
      reuse.write(uint8_t(limb - 1));
      const gcd::MatrixRow row = matrix.row(makes_b);
      const gcd::MatrixEntry multiple = modulus_multiple(row, old_u, y_inverse);
      for (unsigned pair = 0; pair < kPairs; ++pair) {
#pragma HLS UNROLL
        const Limb stored_a = checked(a_[pair][limb]), stored_b = checked(b_[pair][limb]);
        const Limb a = stored ? +stored_a : +sign_limb(sign_a[pair]);
        const Limb b = stored ? +stored_b : +sign_limb(sign_b[pair]);
        sign_a[pair] = sign_of_limb(a);
        sign_b[pair] = sign_of_limb(b);
        const Limb resultant = pair == kValue ? 0 : +tower.read(pair % kSides, resultants + limb);
        const Limb out = combinations[pair].next(row, a, b, multiple, stored ? +resultant : 0);
        if (makes_b) {
          b_[pair][uint8_t(limb - 1)] = ParityWord<kLimbBits>(out);
          ends[pair].b.note(out, limb == 1);
        } else {
          a_[pair][uint8_t(limb - 1)] = ParityWord<kLimbBits>(out);
          ends[pair].a.note(out, limb == 1);
          if (pair == kValue) is_one &= out == (limb == 1);
        }
      }
    }
    return is_one;
  }

  // Returns whether the products fit.
  bool store_times_q(Work& work, WorkAddress out, uint8_t limbs) {
    Unsigned<14> carry[kSides] = {};
#pragma HLS ARRAY_PARTITION variable = carry complete
  store_times_q:
    for (uint8_t limb = 0; limb != limbs; ++limb) {
#pragma HLS PIPELINE II = 1
      for (unsigned side = 0; side < kSides; ++side) {
#pragma HLS UNROLL
        const uint64_t total = uint64_t{checked(a_[side][limb])} * kQ + carry[side];
        work.write(side, out + limb, Limb::wrap(total));
        carry[side] = total >> kLimbBits;
      }
    }
    return (carry[kSideOfF] | carry[kSideOfG]) == 0;
  }

  void write(unsigned pair, uint8_t limb, Limb a, Limb b) {
    a_[pair][limb] = ParityWord<kLimbBits>(a);
    b_[pair][limb] = ParityWord<kLimbBits>(b);
  }

  Limb checked(ParityWord<kLimbBits> word) {
    damage_.note(word.is_damaged());
    return word.value();
  }

  ParityWord<kLimbBits> a_[kPairs][256];
  ParityWord<kLimbBits> b_[kPairs][256];
  DamageFlag damage_;
};

}  // namespace keygen
}  // namespace falcon

#endif  // FALCON_KEYGEN_BEZOUT_H_
