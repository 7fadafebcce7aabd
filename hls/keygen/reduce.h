// Reduce (algorithm 7 of the specification): Babai's reduction of (F, G) against (f, g), by
//
//   k = round((F f* + G g*) / (f f* + g g*)),   F -= k f,   G -= k g.
//
// Which (F, G) comes out, and whether one does, depends on every rounding. So the windows, the
// scales and the order of the floating-point operations are the reference's.
#ifndef FALCON_KEYGEN_REDUCE_H_
#define FALCON_KEYGEN_REDUCE_H_

#include "keygen/depth.h"
#include "keygen/solver_space.h"

namespace falcon {
namespace keygen {

// Floating-point numbers get this many top limbs of an integer.
constexpr unsigned kWindowLimbs = 10;

inline LimbCount limbs_below_window(LimbCount limbs) {
  return limbs > kWindowLimbs ? limbs - kWindowLimbs : 0;
}

// kF and kG = the FFT of the top limbs of a pair of polynomials, in the tower or the work memory.
template <typename Place>
void load_window(SolverSpace& space, Depth at, Place pair, LimbCount limbs) {
  const LimbCount skipped = limbs_below_window(limbs);
  space.to_reals(pair + at.words(skipped), limbs - skipped, at.logn);
  space.transform(kFAndG);
}

// kSum = F f* + G g*.
inline void project_on_basis(SolverSpace& space) {
  space.multiply(kSum, kF, adjoint(kBasisF));
  space.multiply_add(kSum, kSum, kG, adjoint(kBasisG));
}

// Makes f and g the factors kBasisF and kBasisG, and leaves f f* + g g* in kSum.
inline void load_basis(SolverSpace& space, Depth at) {
  load_window(space, at, at.basis, at.sizes.basis_limbs);
  space.fourier.keep_basis();
  project_on_basis(space);
}

// kSum = the quotient k, before it is rounded.
inline void divide_by_norm(SolverSpace& space) {
  space.multiply(kSum, kSum, kInverseNorm);
  space.transform_back(kOnlySum);
}

// A number of bits, as whole limbs and a rest.
struct Scale {
  Unsigned<14> bits;
  LimbCount limbs;
  Unsigned<5> rest;

  static Scale of(Unsigned<14> bits) {
    const LimbCount limbs = bits * 16913 >> 19;  // 2^19 / 31, rounded up, divides exactly here
    return {bits, limbs, bits - kLimbBits * limbs};
  }
};

// (F, G) -= k (f, g) 2^scale, for F and G of `limbs` limbs.
inline void subtract_multiple(SolverSpace& space, Depth at, WorkAddress k, Scale scale,
                              LimbCount limbs) {
  Product product = {};
  product.n = at.n();
  product.k = whole(k);
  product.subtract = true;
  product.f = whole(at.basis);
  // At depth 2, f and g have about 25 bits, and a second limb would only repeat their sign.
  product.f_limbs = at.depth == 2 ? 1 : at.sizes.basis_limbs;
  product.shift = scale.rest;
  product.sum = whole(at.work() + at.words(scale.limbs));
  product.limbs_before = product.limbs_after = limbs - scale.limbs;
  space.add_product(product);
}

// For depths from 2 down, where F and G are too long for one step: each step takes off about 25
// bits. Returns how many limbs are left, or 0 if a quotient was out of range.
inline LimbCount reduce_in_steps(SolverSpace& space, Depth at) {
  constexpr unsigned kBitsPerStep = 25;
  constexpr unsigned kSlackBits = 10;  // by which a step may leave F and G longer than k f
  const WorkAddress quotient = at.work_below();

  LimbCount limbs = at.sizes.lifted_limbs;
  Scale scale = Scale::of(kLimbBits * limbs - at.sizes.min_bits);
babai_steps:
  for (;;) {
#pragma HLS PIPELINE off
    load_window(space, at, at.work(), limbs);
    project_on_basis(space);
    divide_by_norm(space);
    const int skipped = limbs_below_window(limbs) - limbs_below_window(at.sizes.basis_limbs);
    const int exponent = int{kLimbBits} * skipped - scale.bits;
    if (!space.round(kOnlySum, kFitsWord, quotient, exponent).fits) return 0;
    subtract_multiple(space, at, quotient, scale, limbs);

    if (kLimbBits * (limbs - 1) >= scale.bits + at.sizes.max_bits + kSlackBits) --limbs;
    if (scale.bits == 0) return limbs < at.sizes.basis_limbs ? +limbs : at.sizes.basis_limbs;
    scale = Scale::of(scale.bits > kBitsPerStep ? scale.bits - kBitsPerStep : 0);
  }
}

// At depth 0 the reference finds the two sides of the division as integers, by an NTT. Ours are
// within 2^-10 of those, so rounding gives the same input to the same FFT.
inline bool make_sum_exact(SolverSpace& space) {
  space.transform_back(kOnlySum);
  const bool fits = space.round(kOnlySum, kFitsModulus, Work::scratch()).fits;
  space.transform(kOnlySum);
  return fits;
}

// For depths 1 and 0, where F and G fit a double and one step is enough. Leaves them with one
// limb, and also in kF and kG. Returns whether everything was in range.
inline bool reduce_at_once(SolverSpace& space, Depth at) {
  const bool is_top = at.depth == 0;
  load_window(space, at, at.work(), at.sizes.lifted_limbs);
  project_on_basis(space);
  bool fits = !is_top || make_sum_exact(space);
  divide_by_norm(space);
  fits &= space.round(kOnlySum, kFitsDouble, at.work()).fits;
  space.transform(kOnlySum);

  space.multiply_add(kF, kF, kSum, minus(kBasisF));
  space.multiply_add(kG, kG, kSum, minus(kBasisG));
  space.transform_back(kFAndG);
  return space.round(kFAndG, is_top ? kFitsKey : kFitsModulus, at.work()).fits && fits;
}

// Returns how many limbs F and G are left with, or 0 if the candidate is lost.
inline LimbCount reduce(SolverSpace& space, Depth at) {
  load_basis(space, at);
  if (at.depth == 0) make_sum_exact(space);
  space.fourier.keep_inverse_norm();
  if (at.depth >= 2) return reduce_in_steps(space, at);
  return reduce_at_once(space, at) ? 1 : 0;
}

}  // namespace keygen
}  // namespace falcon

#endif  // FALCON_KEYGEN_REDUCE_H_
