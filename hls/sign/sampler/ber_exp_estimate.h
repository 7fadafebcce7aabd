// SamplerZ's acceptance test, decided without the exponential for 254 random bytes in 256.
//
// A candidate is accepted with probability p = ccs exp(-x). It lies z0 + t from its centre, where t
// is the centre's fraction r if z = -z0, and 1 - r if z = 1 + z0. With the weight w = leaf^2 / 2,
//
//     y = -ln p  =  w t (2 z0 + t)  +  (w - 1 / (2 sigma_max^2)) z0^2  -  ln(leaf sigma_min).
//
// This file estimates y in fixed point, and compares it with the logarithms of the random byte's
// neighbours. An error below kMaxEstimateError cannot make that verdict differ from the exact one;
// docs/signer.md has the proof. Each function fits a cycle, and each product one DSP. All
// fixed-point numbers have 16 fraction bits unless they say so.
#ifndef FALCON_SIGN_SAMPLER_BER_EXP_ESTIMATE_H_
#define FALCON_SIGN_SAMPLER_BER_EXP_ESTIMATE_H_

#include <stdint.h>

#include "common/sized.h"
#include "sign/constants.h"
#include "sign/sampler/base_sampler.h"

namespace falcon {
namespace signer {

#include "sampler_tables.h"

constexpr unsigned kFractionBits = 16;
constexpr double kMaxEstimateError = 0.0006;  // proved; ln(255 / 254.5) - 2^-10 = 0.00098 would do

// A leaf lies in [1/2, 1), so its significand is its value. This has 24 fraction bits.
inline Unsigned<24> fixed_leaf(Real leaf) { return significand(leaf) >> 29; }

// The leaf times its upper 17 bits, and times its lower 7.
struct LeafSquare {
  Unsigned<41> upper;
  Unsigned<31> lower;

  static LeafSquare of(Real leaf) {
    const uint64_t fixed = fixed_leaf(leaf);
    return {fixed * (fixed >> 7), fixed * (fixed % 128)};
  }

  // w, below 0.307, with 24 fraction bits.
  Unsigned<23> weight() const { return Unsigned<23>::wrap(((upper >> 14) + (lower >> 21)) >> 4); }
};

// One of 32 chords of ln(ccs), which is in (-0.36, 0].
struct LogChord {
  Signed<17> start;
  Unsigned<11> rise;

  static LogChord of(Real leaf, unsigned logn) {
    const auto chord = Unsigned<5>::wrap(fixed_leaf(leaf) >> 18);
    const int32_t log_sigma_min = logn == kMaxLogn ? kLogSigmaMin1024 : kLogSigmaMin512;
    return {log_sigma_min + kLogChordStart[chord], kLogChordRise[chord]};
  }

  // With only the part of its rise that comes before the leaf.
  LogChord up_to(Real leaf) const {
    return {start, rise * Unsigned<14>::wrap(fixed_leaf(leaf) >> 4) >> 14};
  }

  Signed<17> end() const { return Signed<17>::wrap(start + rise); }
};

// t, which takes no adder.
inline uint16_t fraction_of_distance(bool is_positive, uint16_t r) { return is_positive ? ~r : r; }

// w t, with 22 fraction bits.
inline Unsigned<21> weighted(Unsigned<23> weight, uint16_t t) { return uint64_t{weight} * t >> 18; }

// The first term of y, below 11.4.
inline Unsigned<21> centre_term(Unsigned<21> weighted_t, Unsigned<5> z0, uint16_t t) {
  const uint64_t factor = z0 << 12 | t >> 5;  // 2 z0 + t, with 11 fraction bits
  return weighted_t * factor >> 17;
}

// What z0^2 is multiplied by, with 24 fraction bits. No leaf that loads makes it negative.
inline Unsigned<22> excess_of(Unsigned<23> weight) {
  return Unsigned<22>::wrap(weight - kBaseWeight);
}

// The second term of y, below 50.4.
inline Unsigned<23> base_term(Unsigned<22> excess, BaseSample base) {
  return uint64_t{excess} * base.square >> 8;
}

struct Verdict {
  bool accepts;
  bool rejects;

  bool is_sure() const { return accepts | rejects; }  // or else only the exact test can tell
};

// What the sum of those two terms is compared with.
struct Thresholds {
  Signed<25> accept_up_to;
  Signed<25> reject_above;

  // Those of y itself.
  static Thresholds of(uint8_t random_byte) {
    return {kAcceptUpTo[random_byte], kRejectAbove[random_byte]};
  }

  Thresholds plus(int32_t log_ccs) const {
    return {accept_up_to + log_ccs, reject_above + log_ccs};
  }

  Verdict verdict(int32_t terms) const { return {terms <= accept_up_to, terms > reject_above}; }
};

// Thresholds::of() in two cycles: the byte's lower six bits leave four rows of the tables.
struct ThresholdChoice {
  Thresholds rows[4];

  static ThresholdChoice of(uint8_t random_byte) {
    const uint8_t low = random_byte % 64;
    return {{Thresholds::of(low), Thresholds::of(64 | low), Thresholds::of(128 | low),
             Thresholds::of(192 | low)}};
  }

  Thresholds at(uint8_t random_byte) const {
    Thresholds chosen = rows[0];
    for (unsigned row = 1; row < 4; ++row) {
#pragma HLS UNROLL
      if (row == random_byte / 64) chosen = rows[row];
    }
    return chosen;
  }
};

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_SAMPLER_BER_EXP_ESTIMATE_H_
