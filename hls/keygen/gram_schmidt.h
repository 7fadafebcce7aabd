// NTRUGen's check on the Gram-Schmidt norm of the basis, which it makes before F and G are known.
#ifndef FALCON_KEYGEN_GRAM_SCHMIDT_H_
#define FALCON_KEYGEN_GRAM_SCHMIDT_H_

#include "keygen/reduce.h"

namespace falcon {
namespace keygen {

// (1.17)^2 q: the bound on the squared norms of both (g, -f) and its Gram-Schmidt partner.
constexpr Real kMaxSquaredNorm = 16822.4121;

// Sets kSlotK to the FFT of a constant polynomial.
static void set_constant(Real value) {
#pragma HLS INLINE off
  const unsigned words = slot_words(), base = slot_base(kSlotK);
set_constant:
  for (unsigned i = 0; i < words; ++i) {
#pragma HLS PIPELINE II = 1
    write_word(slots, base | i, Complex{value, 0.0});
  }
}

// Checks the squared norm of slots F and G, summed in the reference's order: f[0], g[0], f[1], ...
static bool are_slots_short() {
#pragma HLS INLINE off
  const unsigned words = slot_words();
  Real sum = 0;
sum_of_squares:
  for (unsigned i = 0; i < 4 * words; ++i) {
#pragma HLS PIPELINE II = 4
    const Complex word = read_word(slots, (i & 1 ? words : 0) | ((i >> 1) & (words - 1)));
    const Real x = i & (2 * words) ? +word.im : +word.re;
    sum = sum + x * x;
  }
  return is_smaller(sum, kMaxSquaredNorm);
}

// Whether (q f*, q g*) / (f f* + g g*) is short.
inline bool is_orthogonal_vector_short(uint8_t logn) {
  load_basis({0, logn, 0});
  // By Parseval its squared norm is q^2 times the mean of the inverse norms. That turns nearly all
  // long vectors away at once; the margin is far above any rounding error.
  constexpr uint32_t kSumAt512 =
      uint32_t(1.001 * kMaxSquaredNorm / kQ / kQ * 256 * (1 << kInverseSumFraction));
  if (keep_inverse_norm() > (logn == kMaxLogn ? 2 * kSumAt512 : kSumAt512)) return false;

  set_constant(kQ);
  set_product(kSlotF, kSlotK, kBasisF, kConjugateFactor);
  set_product(kSlotG, kSlotK, kBasisG, kConjugateFactor);
  set_product(kSlotF, kSlotF, kInverseNorm);
  set_product(kSlotG, kSlotG, kInverseNorm);
  from_fft(kSlotF, kTwoSlots);
  return are_slots_short();
}

}  // namespace keygen
}  // namespace falcon

#endif  // FALCON_KEYGEN_GRAM_SCHMIDT_H_
