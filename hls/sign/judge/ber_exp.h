// The judge: SamplerZ's acceptance test, exactly as the reference computes it. Only 2 candidates in
// 256 come here (see ber_exp_estimate.h), so it is slow and small, and serves every lane.
#ifndef FALCON_SIGN_JUDGE_BER_EXP_H_
#define FALCON_SIGN_JUDGE_BER_EXP_H_

#include <stdint.h>

#include "common/units.h"
#include "sign/constants.h"
#include "sign/lanes.h"
#include "sign/ticket.h"

namespace falcon {
namespace signer {

// floor(a b / 2^64).
inline uint64_t multiply_high(uint64_t a, uint64_t b) {
  const uint64_t a0 = uint32_t(a), a1 = a >> 32, b0 = uint32_t(b), b1 = b >> 32;
  const uint64_t middle = a0 * b1 + (a0 * b0 >> 32);
  return a1 * b1 + (middle >> 32) + ((a1 * b0 + uint32_t(middle)) >> 32);
}

// ApproxExp (specification 1.2, algorithm 13): about 2^63 ccs exp(-x). It takes 2^64 x, for x in
// [0, ln 2], and 2^64 ccs.
inline uint64_t approx_exp(uint64_t x, uint64_t ccs) {
  constexpr unsigned kTerms = 13;
  static const uint64_t kCoefficients[16] = {
      0x00000004741183A3, 0x00000036548CFC06, 0x0000024FDCBF140A, 0x0000171D939DE045,
      0x0000D00CF58F6F84, 0x000680681CF796E3, 0x002D82D8305B0FEA, 0x011111110E066FD0,
      0x0555555555070F00, 0x155555555581FF00, 0x400000000002B400, 0x7FFFFFFFFFFF4800,
      0x8000000000000000};
  uint64_t factor = x, y = kCoefficients[0], product = 0;
horner:
  for (Unsigned<4> term = 1; term != kTerms + 1; ++term) {
#pragma HLS PIPELINE off
    product = multiply_high(factor, y);
    y = kCoefficients[term] - product;
    if (term == kTerms - 1) factor = ccs;
  }
  return product;
}

// A candidate z that the estimate cannot decide, counted from its centre's floor.
struct Question {
  Signed<6> z;
  Unsigned<9> z0_squared;
  Real centre;
  Sample whole;  // the centre's floor
  Real leaf;
  bool is_large;

  friend bool parity_of(const Question& question) {
    return falcon::parity_of(bits_of(question.centre) ^ bits_of(question.leaf) ^
                             Unsigned<kCentreBits + 1>::wrap(question.whole) ^
                             uint64_t{Unsigned<6>::wrap(question.z)} << 20 ^
                             uint64_t{question.z0_squared} << 26);
  }
};

// The probability ccs exp(-x) / 2^s, with x and ccs as approx_exp() takes them.
struct Probability {
  uint64_t x;
  uint64_t ccs;
  Unsigned<6> s;
};

// 2^64 x, rounded down to an even number, for x in [0, 1). It takes no multiplier.
inline uint64_t fixed_remainder(Real x) {
  return uint64_t(int64_t(real_from_bits(bits_of(x) + (uint64_t{63} << 52)))) << 1;
}

// 2^64 ccs, for ccs in [1/2, 1).
inline uint64_t fixed_ccs(Real ccs) { return significand(ccs) << 11; }

// Algorithm 15, line 7, and algorithm 14, lines 1 to 3.
inline Probability probability_of(const Question& question) {
  const Real leaf = question.leaf;
  const Real weight = half(leaf * leaf);
  const Real ccs = leaf * sigma_min(question.is_large ? kMaxLogn : kMinLogn);
  const Real r = question.centre - Real(int32_t{question.whole});
  const Real distance = Real(int8_t{question.z}) - r;
  const Real x =
      distance * distance * weight - Real(int16_t(question.z0_squared)) * kBaseSamplerScale;
  const Unsigned<8> s = Unsigned<8>::wrap(int64_t(x * kInverseLn2));  // 0 <= x < 111
  return {fixed_remainder(x - Real(int16_t{s}) * kLn2), fixed_ccs(ccs), s > 63 ? 63 : +s};
}

// The number below which 64 random bits accept (algorithm 14, line 4).
inline uint64_t acceptance_limit(const Probability& p) {
  return (2 * approx_exp(p.x, p.ccs) - 1) >> p.s;
}

// From a sampler. A context has one at most.
struct Doubt {
  WithParity<Question> question;
  GroupContext owner;
  bool is_wipe;  // no question, and no answer
};
using DoubtStreams = hls::stream<Doubt, kGroupContexts + 1>[kGroups];

struct Ruling {
  uint64_t limit;
  GroupContext owner;
  bool is_damaged;
};
using RulingStreams = hls::stream<Ruling, 1>[kGroups];

// Between the judge's two units, which work on two doubts at a time.
struct ReducedDoubt {
  Probability probability;
  Below<kGroups> group;
  GroupContext owner;
  bool is_damaged;
  bool is_wipe;
};

inline void judge_unit(DoubtStreams doubts, hls::stream<ReducedDoubt>& reduced) {
#pragma HLS INLINE recursive
#pragma HLS ALLOCATION operation instances = dadd limit = 1
#pragma HLS ALLOCATION operation instances = dmul limit = 1
#pragma HLS ALLOCATION operation instances = sitodp limit = 1
  rest_while_empty(in_all_lanes<kGroups>(doubts));
  const Asker asker = first_to_ask<kGroups>(doubts);
  if (!asker.is_found) return;
  const Doubt doubt = read_from_lane<kGroups>(doubts, asker.lane);
  // GUARD: parity_of_doubts
  const bool is_damaged = doubt.question.is_damaged();
  ReducedDoubt result = {unspecified<Probability>(), +asker.lane, doubt.owner, is_damaged,
                         doubt.is_wipe};
  if (!doubt.is_wipe) result.probability = probability_of(doubt.question.value);
  reduced.write(result);
  if (doubt.is_wipe) scrub_registers();
}

inline void exponential_unit(hls::stream<ReducedDoubt>& reduced, RulingStreams rulings) {
#pragma HLS INLINE recursive
  const ReducedDoubt doubt = reduced.read();
  if (doubt.is_wipe) return scrub_registers();
  write_to_lane<kGroups>(rulings, doubt.group,
                         {acceptance_limit(doubt.probability), doubt.owner, doubt.is_damaged});
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_JUDGE_BER_EXP_H_
