// NTRUGen's check on the Gram-Schmidt norm of the basis, which it makes before F and G are known.
#ifndef FALCON_KEYGEN_GRAM_SCHMIDT_H_
#define FALCON_KEYGEN_GRAM_SCHMIDT_H_

#include "keygen/reduce.h"

namespace falcon {
namespace keygen {

// Whether (q f*, q g*) / (f f* + g g*) is short, after load_basis().
inline bool is_orthogonal_vector_short(SolverSpace& space, Logn logn) {
  // By Parseval its squared norm is q^2 times the mean of the inverse norms. That turns nearly all
  // long vectors away at once; the margin is far above any rounding error.
  constexpr uint32_t kSumAt512 =
      uint32_t(1.001 * kMaxSquaredNorm / kQ / kQ * 256 * (1 << kInverseSumFraction));
  if (space.fourier.keep_inverse_norm() > (logn == kMaxLogn ? 2 * kSumAt512 : kSumAt512))
    return false;

  space.fourier.set_constant(kQ);
  space.multiply(kF, kSum, adjoint(kBasisF));
  space.multiply(kG, kSum, adjoint(kBasisG));
  space.multiply(kF, kF, kInverseNorm);
  space.multiply(kG, kG, kInverseNorm);
  space.transform_back(kFAndG);
  return space.are_f_and_g_short();
}

}  // namespace keygen
}  // namespace falcon

#endif  // FALCON_KEYGEN_GRAM_SCHMIDT_H_
