// Reduce (algorithm 7 of the specification): Babai's reduction of (F, G) against (f, g), by
//
//   k = round((F f* + G g*) / (f f* + g g*)),   F -= k f,   G -= k g.
//
// Which (F, G) comes out, and whether one does, depends on every rounding. So the windows, the
// scales and the order of the floating-point operations are the reference's.
#ifndef FALCON_KEYGEN_REDUCE_H_
#define FALCON_KEYGEN_REDUCE_H_

#include "keygen/fourier.h"
#include "keygen/product.h"
#include "keygen/tables.h"

namespace falcon {
namespace keygen {

// One depth of the tower of field norms.
struct Depth {
  uint8_t depth;
  uint8_t logn;    // of the polynomials there
  uint16_t basis;  // where its f and g are in the tower

  Level level() const { return kLevels[depth & 15]; }
  unsigned n() const { return (1u << (logn & 15)) & 0x7FF; }
  unsigned words(unsigned limbs) const { return (limbs << (logn & 15)) & 0xFFF; }
};

// Floating-point numbers get this many top limbs of an integer.
constexpr unsigned kWindowLimbs = 10;

inline unsigned limbs_below_window(unsigned limbs) {
  return limbs > kWindowLimbs ? limbs - kWindowLimbs : 0;
}

// Slots F and G = the FFT of the top limbs of a pair of polynomials.
static void load_window(Source source, uint16_t base, uint16_t limbs, uint8_t logn) {
#pragma HLS INLINE off
  const unsigned skipped = limbs_below_window(limbs & 0x1FF);
  load_polynomials(source, (base + (skipped << (logn & 15))) & 0xFFF, limbs - skipped, logn);
  to_fft(kSlotF, kTwoSlots);
}

// kSlotSum = F f* + G g*.
static void project_on_basis() {
#pragma HLS INLINE off
  set_product(kSlotSum, kSlotF, kBasisF, kConjugateFactor);
  set_sum(kSlotSum, kSlotSum, kSlotG, kBasisG, kConjugateFactor);
}

// Makes f and g the factors kBasisF and kBasisG, and leaves f f* + g g* in kSlotSum.
static void load_basis(Depth at) {
#pragma HLS INLINE off
  load_window(kFromTower, at.basis, at.level().basis_limbs, at.logn);
  keep_basis();
  project_on_basis();
}

// kSlotSum = the quotient k, before it is rounded.
inline void divide_by_norm() {
  set_product(kSlotSum, kSlotSum, kInverseNorm);
  from_fft(kSlotSum, kOneSlot);
}

// A number of bits, as whole limbs and a rest.
struct Scale {
  int16_t bits;
  uint16_t limbs;
  uint8_t rest;
};

inline Scale scale_of(unsigned bits) {
  // 2^19 / 31, rounded up, divides exactly below 2^14.
  const unsigned limbs = ((bits & 0x3FFF) * 16913) >> 19;
  return {int16_t(bits), uint16_t(limbs), uint8_t((bits - kLimbBits * limbs) & 31)};
}

// For depths from 2 down, where F and G are too long for one step: each step takes off about 25
// bits. Returns how many limbs are left, or 0 if a quotient was out of range.
inline unsigned reduce_in_steps(Depth at) {
  constexpr int kBitsPerStep = 25;
  constexpr int kSlackBits = 10;  // by which a step may leave F and G longer than k f
  const Level level = at.level();
  const unsigned base = work_base(at.depth), quotient = work_base(at.depth + 1);
  load_basis(at);
  keep_inverse_norm();

  unsigned limbs = level.lifted_limbs;
  Scale scale = scale_of(kLimbBits * limbs - level.min_bits);
babai_steps:
  for (;;) {
#pragma HLS PIPELINE off
    load_window(kFromWork, base, limbs, at.logn);
    project_on_basis();
    divide_by_norm();
    const int skipped = int(limbs_below_window(limbs) - limbs_below_window(level.basis_limbs));
    const int exponent = int(kLimbBits) * skipped - scale.bits;
    if (!round_polynomials(kSlotSum, kOneSlot, exponent, kFitsWord, quotient).fits) return 0;

    Product product = {};
    product.n = at.n();
    product.k = {uint16_t(quotient), false};
    product.subtract = true;
    product.f = {at.basis, false};
    product.f_limbs = level.basis_limbs;
    product.shift = scale.rest;
    product.sum = {uint16_t(base + at.words(scale.limbs)), false};
    product.limbs_before = product.limbs_after = limbs - scale.limbs;
    add_product(product);

    const int longest = scale.bits + level.max_bits + kSlackBits;
    if (int(kLimbBits * (limbs - 1)) >= longest) limbs = (limbs - 1) & 0x1FF;
    if (scale.bits == 0) return limbs < level.basis_limbs ? limbs : +level.basis_limbs;
    scale = scale_of(scale.bits > kBitsPerStep ? scale.bits - kBitsPerStep : 0);
  }
}

// At depth 0 the reference finds the two sides of the division as integers, by an NTT. Ours are
// within 2^-10 of those, so rounding gives the same input to the same FFT.
static bool make_sum_exact() {
#pragma HLS INLINE off
  from_fft(kSlotSum, kOneSlot);
  const bool fits = round_polynomials(kSlotSum, kOneSlot, 0, kFitsModulus, kWorkWords / 2).fits;
  to_fft(kSlotSum, kOneSlot);
  return fits;
}

// For depths 1 and 0, where F and G fit a double and one step is enough. Leaves them with one
// limb, and also in their slots. Returns whether everything was in range.
inline bool reduce_at_once(Depth at) {
  const bool is_top = at.depth == 0;
  const unsigned base = work_base(at.depth);
  bool fits = true;
  load_basis(at);
  if (is_top) make_sum_exact();
  keep_inverse_norm();

  load_window(kFromWork, base, at.level().lifted_limbs, at.logn);
  project_on_basis();
  if (is_top) fits = make_sum_exact();
  divide_by_norm();
  fits &= round_polynomials(kSlotSum, kOneSlot, 0, kFitsDouble, base).fits;
  to_fft(kSlotSum, kOneSlot);

  set_product(kSlotK, kSlotSum, kUnit);  // F needs k in the other bank than G does.
  set_sum(kSlotF, kSlotF, kSlotK, kBasisF, kNegateFactor);
  set_sum(kSlotG, kSlotG, kSlotSum, kBasisG, kNegateFactor);
  from_fft(kSlotF, kTwoSlots);
  return round_polynomials(kSlotF, kTwoSlots, 0, is_top ? kFitsKey : kFitsModulus, base).fits &&
         fits;
}

}  // namespace keygen
}  // namespace falcon

#endif  // FALCON_KEYGEN_REDUCE_H_
