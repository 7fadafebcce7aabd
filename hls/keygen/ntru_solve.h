// NTRUSolve (algorithm 6 of the specification), with its recursion as two loops: down the tower of
// field norms to two integers, Bezout's identity for those, and back up by lifting and reducing.
#ifndef FALCON_KEYGEN_NTRU_SOLVE_H_
#define FALCON_KEYGEN_NTRU_SOLVE_H_

#include "keygen/bezout.h"
#include "keygen/reduce.h"

namespace falcon {
namespace keygen {

// Write f = f0(x^2) + x f1(x^2). Both steps multiply by f(-x), and take a product for each half.
enum TowerStep : bool {
  kFieldNorm,  // N(f) = f0 f0 - x f1 f1, at the next deeper level; likewise N(g)
  kLift,       // F = F'(x^2) g0(x^2) - x F'(x^2) g1(x^2), from the next deeper F'; likewise G
};

// Multiplies f and g of depth `at` by a pair of polynomials in the work memory, limb by limb of
// those. Returns whether the result would not have wrapped in the reference.
static bool multiply_by_conjugate(TowerStep step, Depth at, uint8_t k_limbs) {
#pragma HLS INLINE off
  const bool lift = step == kLift;
  const Level level = at.level(), deeper = kLevels[(at.depth + 1) & 15];
  const unsigned n = at.n(), here = work_base(at.depth), below = work_base(at.depth + 1);
  // A spare limb shows an overflow. The top two depths have tens of bits to spare, and no room.
  const bool checked = at.depth >= 2;
  unsigned limbs_left = (lift ? +level.lifted_limbs : +deeper.basis_limbs) + checked;
  unsigned k_row = lift ? below : here, sum_row = lift ? here : below;
  unsigned limbs_before = 0;
  bool fits = true;

multiplier_limbs:
  for (unsigned limb = 0; limb < k_limbs; ++limb) {
#pragma HLS PIPELINE off
    // The sum so far ends at most two limbs above f, counted from this limb.
    const bool is_top = limb + 1 == k_limbs;
    const unsigned reach = level.basis_limbs + 2;
    const unsigned limbs_after = is_top || limbs_left < reach ? limbs_left : reach;
  halves:
    for (unsigned half = 0; half < 2; ++half) {
#pragma HLS PIPELINE off
      Product product = {};
      product.n = n / 2;
      product.k = {uint16_t(k_row + (lift ? 0 : half)), !lift};
      product.k_is_top_limb = is_top;
      product.k_times_x = !lift && half;
      product.subtract = half;
      product.f = {uint16_t(at.basis + half), true};
      product.f_from_other_side = lift;
      product.f_limbs = level.basis_limbs;
      product.sum = {uint16_t(sum_row + (lift ? half : 0)), lift};
      product.limbs_before = !lift && half ? limbs_after : limbs_before;
      product.limbs_after = limbs_after;
      product.top_limit = lift ? +level.lifted_limit : +deeper.basis_limit;
      const bool within_limit = add_product(product);
      if (is_top && (lift || half)) fits &= within_limit;
    }
    limbs_before = limbs_after - 1;
    limbs_left = (limbs_left - 1) & 0x1FF;
    k_row = (k_row + (lift ? n / 2 : n)) & (kWorkWords - 1);
    sum_row = (sum_row + (lift ? n : n / 2)) & (kWorkWords - 1);
  }
  return fits || !checked;
}

// Whether f G - g F = q, for the F and G that reduce_at_once() left in their slots. All four are
// small, so the FFT's products round to the exact integers.
inline bool is_ntru_solution() {
  to_fft(kSlotF, kTwoSlots);
  set_product(kSlotSum, kSlotF, kBasisG, kNegateFactor);
  set_sum(kSlotSum, kSlotSum, kSlotG, kBasisF, 0);
  from_fft(kSlotSum, kOneSlot);
  return round_polynomials(kSlotSum, kOneSlot, 0, kFitsModulus, kWorkWords / 2).is_q;
}

// Takes f and g from address 0 of both the tower and the work memory. On success they are still in
// the tower, and F and G are at address 0 of the work memory.
inline bool ntru_solve(unsigned logn) {
  Depth at = {0, uint8_t(logn), 0};
field_norms:
  while (at.logn != 0) {
#pragma HLS PIPELINE off
    const unsigned limbs = at.level().basis_limbs;
    if (!multiply_by_conjugate(kFieldNorm, at, limbs)) return false;
    at = {uint8_t(at.depth + 1), uint8_t(at.logn - 1), uint16_t(at.basis + at.words(limbs))};
    keep_in_tower(at.basis, work_base(at.depth), at.words(at.level().basis_limbs));
  }

  unsigned limbs = at.level().basis_limbs;
  if (!solve_bezout(work_base(at.depth), at.basis, limbs)) return false;

lift_and_reduce:
  while (at.depth != 0) {
#pragma HLS PIPELINE off
    at.depth -= 1;
    at.logn += 1;
    at.basis -= at.words(at.level().basis_limbs);
    if (!multiply_by_conjugate(kLift, at, limbs)) return false;
    if (at.depth >= 2) {
      limbs = reduce_in_steps(at);
    } else {
      limbs = reduce_at_once(at) ? 1 : 0;
    }
    if (limbs == 0) return false;
  }
  return is_ntru_solution();
}

}  // namespace keygen
}  // namespace falcon

#endif  // FALCON_KEYGEN_NTRU_SOLVE_H_
