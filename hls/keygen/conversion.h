// From big integers to floating point, and back.
#ifndef FALCON_KEYGEN_CONVERSION_H_
#define FALCON_KEYGEN_CONVERSION_H_

#include "keygen/fourier.h"
#include "keygen/integers.h"
#include "keygen/tables.h"

namespace falcon {
namespace keygen {

// The real numbers of a polynomial in the order of its words: parts 2j and 2j + 1 are those of word
// j, which are coefficients j and j + n/2.
inline Unsigned<10> coefficient_of_part(unsigned part, unsigned words) {
  return (part % 2 != 0 ? words : 0) | (part / 2 & (words - 1));
}

// x * 2^exponent, for an x other than zero; takes no multiplier.
inline Real scaled(Real x, int exponent) {
  const Unsigned<11> biased = biased_exponent(x) + exponent;
  return real_from_bits((bits_of(x) & ~(uint64_t{0x7FF} << 52)) | uint64_t{biased} << 52);
}

namespace conversion {

// This many coefficients take turns, so that no addition waits for the one before.
constexpr unsigned kTurnBits = kSumLatency < 8 ? 3 : 4;
constexpr unsigned kTurns = 1u << kTurnBits;

// The order in which limbs are read:
//
//   for each group of kTurns coefficients, of the first polynomial and then of the second
//     for the top limb, just for the sign (if there are several), and then each limb from the
//     lowest
//       for each coefficient of the group           <- one cycle
class LimbWalk {
 public:
  LimbWalk(Unsigned<4> limbs, Logn logn)
      : n_(1U << logn),
        top_row_((limbs - 1) << logn),
        top_limb_(limbs - 1),
        last_group_((2 * n_ - 1) / kTurns),
        peeking_(limbs != 1) {}

  unsigned turn() const { return turn_; }
  unsigned part() const { return group_ * kTurns | turn_; }
  bool is_of_g() const { return (part() & n_) != 0; }
  unsigned limb() const { return limb_; }
  unsigned word() const {
    return (peeking_ ? +top_row_ : +row_) | coefficient_of_part(part(), n_ / 2);
  }
  bool at_top_limb() const { return peeking_ || limb_ == top_limb_; }
  bool completes_coefficient() const { return !peeking_ && limb_ == top_limb_; }

  // Returns whether there is another step.
  bool advance() {
    const bool turns_end = turn_ == kTurns - 1;
    const bool restart = at_top_limb(), group_done = completes_coefficient();
    const bool is_last = turns_end && group_done && group_ == last_group_;
    turn_ = (turn_ + 1) % kTurns;
    if (turns_end) {
      if (group_done) ++group_;
      limb_ = restart ? 0 : limb_ + 1;
      row_ = restart ? 0 : row_ + n_;
      peeking_ = group_done && top_limb_ != 0;
    }
    return !is_last;
  }

 private:
  Unsigned<11> n_;
  Unsigned<11> top_row_;
  Unsigned<4> top_limb_;
  Unsigned<12 - kTurnBits> last_group_;
  bool peeking_;
  Unsigned<12 - kTurnBits> group_ = 0;
  Unsigned<11> row_ = 0;  // limb * n
  Unsigned<4> limb_ = 0;
  Unsigned<kTurnBits> turn_ = 0;
};

// Turns two's complement into sign and magnitude, limb by limb, for the coefficients of a group.
class Magnitudes {
 public:
  struct SignedLimb {
    bool negative;
    Limb magnitude;
  };

  SignedLimb next(Limb limb, bool is_top, bool is_lowest) {
    const bool negative = is_top ? sign_of_limb(limb) : signs_ & 1;
    const uint32_t magnitude = (limb ^ sign_limb(negative)) + (is_lowest ? negative : carries_ & 1);
    signs_ = signs_ >> 1 | negative << (kTurns - 1);
    carries_ = carries_ >> 1 | magnitude >> kLimbBits << (kTurns - 1);
    return {negative, Limb::wrap(magnitude)};
  }

 private:
  // A bit for each coefficient, with the one whose turn it is lowest.
  Unsigned<kTurns> signs_ = 0;
  Unsigned<kTurns> carries_ = 0;
};

// limb * 2^(31 position), exactly. The limb is put in the last places of a larger power of two,
// which is then subtracted.
inline Real limb_as_real(Limb limb, unsigned position) {
  const Real offset = scaled(1.0, 52 + kLimbBits * position);
  return real_from_bits(bits_of(offset) | limb) - offset;
}

}  // namespace conversion

// A pair of polynomials, in the tower or in the work memory.
struct PairInLimbs {
  bool is_in_tower;
  Unsigned<12> base;
  Unsigned<4> limbs;  // 1..10
  Logn logn;

  Limb read(Integers& integers, bool is_of_g, unsigned word) const {
    Limb limb = 0;
    for (unsigned side = 0; side < kSides; ++side) {
#pragma HLS UNROLL
      const Limb in_tower = integers.tower.read(side, TowerAddress{} + (base + word));
      const Limb in_work = Limb::wrap(integers.work.read(side, WorkAddress{} + (base + word)));
      if (is_of_g == (side == kSideOfG)) limb = is_in_tower ? +in_tower : +in_work;
    }
    return limb;
  }
};

class Converter {
 public:
  // Fills kF and kG from the two sides. Like the reference it adds the limbs of the magnitude from
  // the lowest, and rounds each time.
  void to_reals(Fourier& fourier, Integers& integers, PairInLimbs from) {
    fourier.set_degree(from.logn);
    const Unsigned<10> words = fourier.words();
    conversion::LimbWalk walk(from.limbs, from.logn);
    conversion::Magnitudes magnitudes;
    Complex word = {};
    ReuseCheck<conversion::kTurns> reuse;
  to_reals:
    do {
#pragma HLS PIPELINE II = 1
#pragma HLS DEPENDENCE variable = sums_ inter RAW true distance = conversion::kTurns
      reuse.next_iteration();
      reuse.read(walk.turn());
      reuse.write(walk.turn());
      const auto limb = magnitudes.next(from.read(integers, walk.is_of_g(), walk.word()),
                                        walk.at_top_limb(), walk.limb() == 0);
      const Real lower = damage_.checked(sums_[walk.turn()]);
      const Real sum =
          (walk.limb() == 0 ? 0.0 : lower) + conversion::limb_as_real(limb.magnitude, walk.limb());
      sums_[walk.turn()] = with_parity(sum);
      word = {word.im, negate_if(limb.negative, sum)};
      if (walk.completes_coefficient() && walk.part() % 2 != 0)
        fourier.memory.write(walk.part() / 2 & (2 * words - 1), word);
    } while (walk.advance());
  }

  bool damaged() const { return damage_.is_set(); }

  void wipe_step(unsigned step) {
    sums_[step % conversion::kTurns] = {};
    damage_.clear();
  }

 private:
  WithParity<Real> sums_[conversion::kTurns];
  DamageFlag damage_;
};

// The bounds that rounded coefficients are held to.
enum Limit : uint8_t {
  kFitsKey,      // |x| <= 127, for F and G of the private key
  kFitsModulus,  // the reference has x only modulo its first prime
  kFitsWord,     // Babai's quotient, between the levels
  kFitsDouble,   // beyond 2^51 the reference's next FFT loses the integer
};

inline Real bound_of(Limit limit) {
  return limit == kFitsKey       ? 127.5
         : limit == kFitsModulus ? kFirstModulus / 2.0
         : limit == kFitsWord    ? 2147483647.0
                                 : 2251799813685248.0;
}

struct Rounding {
  Limit limit;
  WorkAddress out;
  Signed<11> exponent;
};

struct Rounded {
  bool fits;  // every |x| 2^exponent was below the bound
  bool is_q;  // the result is the constant q
};

// Rounds to multiples of 2^-exponent, in place. The multiples' low 32 bits also go to the work
// memory at `out`: of kSum to both sides, of kF and kG to one side each.
inline Rounded round_to_integers(Fourier& fourier, Work& work, Span span, Rounding how) {
  constexpr Real kRounder = 6755399441055744.0;  // 1.5 * 2^52, where the last place is worth 1
  const Unsigned<10> words = fourier.words();
  const Unsigned<12> parts = 2 * fourier.words(span);
  const FourierAddress base = fourier.base(span);
  const Real rounder = scaled(kRounder, -how.exponent);
  const Real bound = scaled(bound_of(how.limit), -how.exponent);
  Rounded result = {true, true};
  Real real_part = 0;
  ReuseCheck<kNoReuse> reuse;
round_to_integers:
  for (Unsigned<12> part = 0; part != parts; ++part) {
#pragma HLS PIPELINE II = 1
#pragma HLS DEPENDENCE variable = fourier.memory.words inter RAW true distance = kNoReuse
    reuse.next_iteration();
    const FourierAddress address = base | part / 2;
    const Complex word = fourier.memory.read(address);
    reuse.read(address);
    const Real x = part % 2 != 0 ? +word.im : +word.re;
    const Real raised = x + rounder, rounded = raised - rounder;
    const uint32_t integer = uint32_t(bits_of(raised));
    result.fits &= is_smaller(x, bound);
    result.is_q &= integer == (part == 0 ? kQ : 0);
    const bool is_of_g = (part & 2 * words) != 0;
    for (unsigned side = 0; side < kSides; ++side) {
#pragma HLS UNROLL
      if (span == kOnlySum || is_of_g == (side == kSideOfG)) {
        work.write(side, how.out + coefficient_of_part(part, words), integer);
      }
    }
    if (part % 2 != 0) fourier.memory.write(address, {real_part, rounded});
    reuse.write(address, part % 2 != 0);
    real_part = rounded;
  }
  return result;
}

}  // namespace keygen
}  // namespace falcon

#endif  // FALCON_KEYGEN_CONVERSION_H_
