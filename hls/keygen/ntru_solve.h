// NTRUSolve (algorithm 6 of the specification), with its recursion as two loops: down the tower of
// field norms to two integers, Bezout's identity for those, and back up by lifting and reducing.
#ifndef FALCON_KEYGEN_NTRU_SOLVE_H_
#define FALCON_KEYGEN_NTRU_SOLVE_H_

#include "keygen/depth.h"
#include "keygen/reduce.h"
#include "keygen/solver_space.h"

namespace falcon {
namespace keygen {

// Schoolbook multiplication of the f (or g) of a depth by a polynomial k of several limbs, in rows.
// Row l adds limb l of k, times f, to the result from its limb l up.
class Rows {
 public:
  Rows(Depth at, LimbCount k_limbs, LimbCount result_limbs)
      // A spare limb shows an overflow. The top two depths have tens of bits to spare, and no room.
      : has_spare_limb_(at.depth >= 2),
        f_limbs_(at.sizes.basis_limbs),
        rows_left_(k_limbs),
        limbs_left_(result_limbs + has_spare_limb_) {}

  bool done() const { return rows_left_ == 0; }

  // This row's product, but for its addresses.
  Product product(Depth at, Unsigned<30> top_limit) const {
    Product row = {};
    row.n = at.n() / 2;
    row.k_is_top_limb = is_last();
    row.f_limbs = f_limbs_;
    row.limbs_before = limbs_before_;
    row.limbs_after = limbs_after();
    row.top_limit = top_limit;
    return row;
  }

  // `within_limit` is the multiplier's verdict on the row's sum, which counts only in the last row.
  void next(bool within_limit) {
    fits_ = within_limit || !has_spare_limb_;
    limbs_before_ = limbs_after() - 1;
    --limbs_left_;
    --rows_left_;
  }

  // Whether the result would not have wrapped in the reference.
  bool fits() const { return fits_; }

 private:
  bool is_last() const { return rows_left_ == 1; }

  // Until the last row, the sum ends at most two limbs above f.
  uint8_t limbs_after() const {
    return is_last() || limbs_left_ < f_limbs_ + 2 ? +limbs_left_ : f_limbs_ + 2;
  }

  bool has_spare_limb_;
  uint8_t f_limbs_;
  LimbCount rows_left_;
  LimbCount limbs_left_;  // of the result, from this row's lowest up
  uint8_t limbs_before_ = 0;
  bool fits_ = false;
};

// N(f) = f0^2 - x f1^2, where f = f0(x^2) + x f1(x^2), and likewise N(g). They are the f and g of
// the next deeper level. Returns whether they fit.
inline bool field_norm(SolverSpace& space, Depth at) {
  const LevelSizes deeper = kLevels[at.depth + 1];
  Rows rows(at, at.sizes.basis_limbs, deeper.basis_limbs);
  WorkAddress f = at.work(), norm = at.work_below();
field_norm_rows:
  while (!rows.done()) {
#pragma HLS PIPELINE off
    Product row = rows.product(at, deeper.basis_limit);
    row.sum = whole(norm);
    row.k = even_half(f);
    row.f = even_half(at.basis);
    space.add_product(row);

    row.k = odd_half(f);
    row.f = odd_half(at.basis);
    row.k_times_x = row.subtract = true;
    row.limbs_before = row.limbs_after;
    rows.next(space.add_product(row));
    f = f + at.n();
    norm = norm + at.n() / 2;
  }
  return rows.fits();
}

// F = F'(x^2) g(-x) and G = G'(x^2) f(-x), from the F' and G' of the next deeper level, which have
// `limbs` limbs. So F0 = F' g0 and F1 = -F' g1. Returns whether they fit.
inline bool lift(SolverSpace& space, Depth at, LimbCount limbs) {
  Rows rows(at, limbs, at.sizes.lifted_limbs);
  WorkAddress deeper = at.work_below(), lifted = at.work();
lift_rows:
  while (!rows.done()) {
#pragma HLS PIPELINE off
    Product row = rows.product(at, at.sizes.lifted_limit);
    row.k = whole(deeper);
    row.f_from_other_side = true;
    row.sum = even_half(lifted);
    row.f = even_half(at.basis);
    const bool even_fits = space.add_product(row);

    row.sum = odd_half(lifted);
    row.f = odd_half(at.basis);
    row.subtract = true;
    rows.next(space.add_product(row) && even_fits);
    deeper = deeper + at.n() / 2;
    lifted = lifted + at.n();
  }
  return rows.fits();
}

// Whether f G - g F = q, for the F and G that reduce_at_once() left in kF and kG. All four are
// small, so the FFT's products round to the exact integers.
inline bool is_ntru_solution(SolverSpace& space) {
  space.transform(kFAndG);
  space.multiply(kSum, kF, minus(kBasisG));
  space.multiply_add(kSum, kSum, kG, kBasisF);
  space.transform_back(kOnlySum);
  return space.round(kOnlySum, kFitsModulus, Work::scratch()).is_q;
}

// Takes f and g from the start of both the tower and the work memory. On success they are still in
// the tower, and F and G are at the start of the work memory.
inline bool ntru_solve(SolverSpace& space, Logn logn) {
  Depth at = Depth::top(logn);
field_norms:
  while (at.logn != 0) {
#pragma HLS PIPELINE off
    if (!field_norm(space, at)) return false;
    at = at.deeper();
    space.integers.keep_in_tower(at.basis, at.work(), at.words(at.sizes.basis_limbs));
  }

  LimbCount limbs = at.sizes.basis_limbs;
  if (!space.solve_bezout(at.work(), at.basis, limbs)) return false;

lift_and_reduce:
  while (at.depth != 0) {
#pragma HLS PIPELINE off
    at = at.shallower();
    if (!lift(space, at, limbs)) return false;
    limbs = reduce(space, at);
    if (limbs == 0) return false;
  }
  return is_ntru_solution(space);
}

}  // namespace keygen
}  // namespace falcon

#endif  // FALCON_KEYGEN_NTRU_SOLVE_H_
