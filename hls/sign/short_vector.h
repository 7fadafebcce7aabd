// One attempt of Sign (specification 1.2, algorithm 10, lines 3 to 9): from the hashed point c to a
// vector (s1, s2) with s1 + s2 h = c, which is short enough almost every time.
#ifndef FALCON_SIGN_SHORT_VECTOR_H_
#define FALCON_SIGN_SHORT_VECTOR_H_

#include <stdint.h>

#include "common/fft.h"
#include "sign/ff_sampling.h"
#include "sign/memories.h"

namespace falcon {
namespace signer {

// t = (c, 0) B^-1 = (-c F / q, c f / q), into slots 2 and 3, which is where the tree's root is.
static void compute_target(unsigned logn) {
  const Slots slot(logn);
  to_reals(slot[0], kPoint, slot.words);
  fft(work, factors, slot[0], logn);
  multiply(work, factors, slot[2], slot[0], kBigF, slot.words, kNegateFactor);
  multiply(work, factors, slot[3], slot[0], kSmallF, slot.words);
  divide_by_q(work, factors, slot[2], 2 * slot.words);
}

// z B = (z0 g + z1 G, -z0 f - z1 F), as coefficients in slots 0 and 1.
static void compute_lattice_point(unsigned logn) {
  const Slots slot(logn);
  const unsigned z0 = slot[2], z1 = slot[3];
  multiply(work, factors, slot[0], z1, kBigG, slot.words);
  multiply_add(work, factors, slot[0], slot[0], z0, kSmallG, slot.words);
  multiply(work, factors, slot[1], z0, kSmallF, slot.words, kNegateFactor);
  multiply_add(work, factors, slot[1], slot[1], z1, kBigF, slot.words, kNegateFactor);
  inverse_fft(work, slot[0], logn, 2);
}

struct Attempt {
  bool is_short;  // and every coefficient of s2 can be encoded
  uint16_t compressed_bits;
};

// Needs kPoint and a started sampler, and leaves kS2.
static Attempt sample_short_vector(unsigned logn) {
  const Slots slot(logn);
  compute_target(logn);
  ff_sampling(logn);
  compute_lattice_point(logn);
  const Measures s1 = round_difference(kS1, Minuend::kHashedPoint, slot[0], slot.words);
  const Measures s2 = round_difference(kS2, Minuend::kZero, slot[1], slot.words);
  static_assert(squared_norm_bound(kMaxLogn) < 1 << 28, "a coefficient of 2^14 is too large alone");
  return {s1.magnitudes < 1 << 14 && s2.magnitudes <= kMaxSignatureCoefficient &&
              s1.squared_norm + s2.squared_norm <= squared_norm_bound(logn),
          s2.compressed_bits};
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_SHORT_VECTOR_H_
