// Everything that the NTRU solver works in, and the operations that it has.
//
// Vitis shares a function only among calls from one parent, and an operator only within one
// function. So all that calls these operations is inlined into the key generator's unit. Every loop
// that adds or multiplies reals is inlined into run().
#ifndef FALCON_KEYGEN_SOLVER_SPACE_H_
#define FALCON_KEYGEN_SOLVER_SPACE_H_

#include "keygen/bezout.h"
#include "keygen/conversion.h"
#include "keygen/fourier.h"
#include "keygen/integers.h"
#include "keygen/product.h"
#include "solmae/draw_pair.h"

namespace falcon {
namespace keygen {

class SolverSpace {
 public:
  Integers integers;
  Fourier fourier;

  // See Multiplier::add_product and Bezout::solve.
  bool add_product(Product product) {
#pragma HLS INLINE off
    return multiplier_.add_product(integers, product);
  }
  bool solve_bezout(WorkAddress out, TowerAddress resultants, uint8_t limbs) {
    return bezout_.solve(integers, out, resultants, limbs);
  }

  // kF and kG = the pair of polynomials that has `limbs` limbs from an address up.
  void to_reals(TowerAddress from, unsigned limbs, Logn logn) {
    run({kToReals, {}, {true, from.word, limbs, logn}, {}});
  }
  void to_reals(WorkAddress from, unsigned limbs, Logn logn) {
    run({kToReals, {}, {false, from.word, limbs, logn}, {}});
  }

  // The FFT and its inverse, in place.
  void transform(Span span) { run({kForward, transform_of(span), {}, {}}); }
  void transform_back(Span span) { run({kInverse, transform_of(span), {}, {}}); }

  // out = x + y factor.
  void multiply_add(Polynomial out, Polynomial x, Polynomial y, TableFactor factor) {
    run({kForward, {false, kOnlySum, out, x, y, false, factor}, {}, {}});
  }

  // out = y factor.
  void multiply(Polynomial out, Polynomial y, TableFactor factor) {
    run({kForward, {false, kOnlySum, out, y, y, true, factor}, {}, {}});
  }

  // See round_to_integers.
  Rounded round(Span span, Limit limit, WorkAddress out, Signed<11> exponent = 0) {
    return run({kRound, transform_of(span), {}, {limit, out, exponent}});
  }

  // Whether the squared norm of kF and kG, as coefficients, is below kMaxSquaredNorm.
  bool are_f_and_g_short() { return run({kMeasure, {}, {}, {}}).fits; }

  // SOLMAE's PairGen, from the random words in the work memory to f and g at its start. Returns
  // whether they can be encoded.
  bool draw_solmae_pair(Logn logn) {
    const PairInLimbs pair = {false, 0, 1, logn};
    run({kDrawInAnnulus, {}, pair, {}});
    transform_back(kFAndG);
    return run({kRoundToOddSums, {}, pair, {}}).fits;
  }

  // Whether any word that was read since the last wipe had the wrong parity.
  bool damaged() const {
    return integers.tower.damaged() || integers.work.damaged() || multiplier_.damaged() ||
           bezout_.damaged() || converter_.damaged() || fourier.damaged();
  }

  // This many steps in a row zero every memory.
  static constexpr unsigned kWipeSteps = TowerAddress::kWords;
  void wipe_step(unsigned step) {
    integers.tower.wipe_step(step);
    integers.work.wipe_step(step);
    multiplier_.wipe_step(step);
    bezout_.wipe_step(step);
    converter_.wipe_step(step);
    fourier.wipe_step(step);
  }

 private:
  enum Loop : uint8_t {
    kToReals,
    kForward,
    kInverse,
    kRound,
    kMeasure,
    kDrawInAnnulus,
    kRoundToOddSums
  };

  struct Errand {
    Loop loop;
    ForwardStep operands;
    PairInLimbs integers;
    Rounding rounding;
  };

  static ForwardStep transform_of(Span span) { return {true, span, kF, kF, kF, false, {}}; }

  Rounded run(Errand errand) {
#pragma HLS INLINE off
#pragma HLS ALLOCATION operation instances = dadd limit = 6 / kButterflyCycles
#pragma HLS ALLOCATION operation instances = dmul limit = 4 / kButterflyCycles
    const Span span = errand.operands.span;
    Rounded result = {false, false};
    switch (errand.loop) {
      case kToReals:
        converter_.to_reals(fourier, integers, errand.integers);
        break;
      case kForward:
        fourier.run_forward(errand.operands);
        break;
      case kInverse:
        fourier.run_inverse(span);
        break;
      case kRound:
        result = round_to_integers(fourier, integers.work, span, errand.rounding);
        break;
      case kMeasure:
        result.fits = is_smaller(fourier.squared_norm(), kMaxSquaredNorm);
        break;
      case kDrawInAnnulus:
        if (kHasSolmae) solmae::draw_in_annulus(fourier, integers.work, errand.integers.logn);
        break;
      case kRoundToOddSums:
        result.fits =
            kHasSolmae && solmae::round_to_odd_sums(fourier, integers.work, errand.integers.logn);
        break;
    }
    return result;
  }

  Multiplier multiplier_;
  Bezout bezout_;
  Converter converter_;
};

}  // namespace keygen
}  // namespace falcon

#endif  // FALCON_KEYGEN_SOLVER_SPACE_H_
