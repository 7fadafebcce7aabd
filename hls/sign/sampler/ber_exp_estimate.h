// SamplerZ's acceptance test, decided without the exponential for 254 random bytes in 256.
//
// A candidate is accepted with probability p = ccs exp(-x). Let y = -ln p, which is
//
//     (|z - r| leaf)^2 / 2  -  z0^2 / (2 sigma_max^2)  -  ln(leaf sigma_min).
//
// This file estimates y in fixed point, and compares it with the logarithms of the random byte's
// neighbours. An error below kMaxEstimateError cannot make that verdict differ from the exact one;
// docs/signer.md has the proof. All fixed-point numbers have 16 fraction bits unless they say so.
#ifndef FALCON_SIGN_SAMPLER_BER_EXP_ESTIMATE_H_
#define FALCON_SIGN_SAMPLER_BER_EXP_ESTIMATE_H_

#include <stdint.h>

#include "common/sized.h"
#include "sign/constants.h"

namespace falcon {
namespace signer {

#include "sampler_tables.h"

constexpr unsigned kFractionBits = 16;
constexpr double kMaxEstimateError = 0.0009;  // proved; up to ln(255 / 254.5) = 0.00196 would do

// A leaf lies in [1/2, 1), so its significand is its value. This has 20 fraction bits.
inline uint32_t fixed_leaf(Real leaf) { return uint32_t(significand(leaf) >> 33); }

// ln(ccs), in (-0.36, 0], from 32 chords of the logarithm.
inline Signed<17> log_of_ccs(Real leaf, unsigned logn) {
  const Unsigned<5> chord = Unsigned<5>::wrap(fixed_leaf(leaf) >> 14);
  const Unsigned<14> along = Unsigned<14>::wrap(fixed_leaf(leaf));
  const int32_t log_sigma_min = logn == kMaxLogn ? kLogSigmaMin1024 : kLogSigmaMin512;
  const int32_t rise = int32_t(kLogChordRise[chord] * along >> 14);
  return Signed<17>::wrap(log_sigma_min + kLogChordStart[chord] + rise);
}

// |z - r| leaf, below 14.9. For z = -z0 the distance is z0 + r, and for z = 1 + z0 it is
// z0 + (1 - r), so it takes no adder.
inline Unsigned<20> scaled_distance(Unsigned<5> z0, bool positive, uint16_t r, Real leaf) {
  const uint32_t distance = z0 << kFractionBits | uint16_t(positive ? ~r : r);
  return Unsigned<20>::wrap(uint64_t(distance) * fixed_leaf(leaf) >> 20);
}

// The first term of y, below 111.
inline int32_t half_square(uint32_t scaled) {
  return int32_t(uint64_t(scaled) * scaled >> (kFractionBits + 1));
}

// The other two terms of y, negated: in (-0.36, 49).
inline Signed<23> exponent_offset(Unsigned<5> z0, int32_t log_ccs) {
  return kBaseExponent[z0] + log_ccs;
}

// What the first term of y is compared with. Between the two, only the exact test can tell.
struct Thresholds {
  Signed<25> accept_up_to;
  Signed<25> reject_above;
};

inline Thresholds thresholds(uint8_t random_byte, int32_t offset) {
  return {kAcceptUpTo[random_byte] + offset, kRejectAbove[random_byte] + offset};
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_SAMPLER_BER_EXP_ESTIMATE_H_
