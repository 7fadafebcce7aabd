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

// ApproxExp (specification 1.2, algorithm 13): about 2^63 ccs exp(-x), for x in [0, ln 2] and ccs
// in [1/2, 1).
inline uint64_t approx_exp(Real x, Real ccs) {
  constexpr unsigned kTerms = 13;
  static const uint64_t kCoefficients[16] = {
      0x00000004741183A3, 0x00000036548CFC06, 0x0000024FDCBF140A, 0x0000171D939DE045,
      0x0000D00CF58F6F84, 0x000680681CF796E3, 0x002D82D8305B0FEA, 0x011111110E066FD0,
      0x0555555555070F00, 0x155555555581FF00, 0x400000000002B400, 0x7FFFFFFFFFFF4800,
      0x8000000000000000};
  uint64_t factor = uint64_t(int64_t(x * 9223372036854775808.0)) << 1;  // 2^64 x
  uint64_t y = kCoefficients[0], product = 0;
horner:
  for (Unsigned<4> term = 1; term != kTerms + 1; ++term) {
#pragma HLS PIPELINE off
    product = multiply_high(factor, y);
    y = kCoefficients[term] - product;
    if (term == kTerms - 1) factor = significand(ccs) << 11;  // 2^64 ccs, for the last product
  }
  return product;
}

// The number below which 64 random bits accept the candidate z (algorithm 15, line 7, and algorithm
// 14, lines 1 to 4). `z0` is its base sample, and `r` the centre's fraction, in [0, 1].
inline uint64_t acceptance_limit(int8_t z, unsigned z0, Real r, Real leaf, unsigned logn) {
  const Real distance = Real(z) - r;
  const Real x =
      distance * distance * half(leaf * leaf) - Real(int16_t(z0 * z0)) * kBaseSamplerScale;
  const Unsigned<8> s = Unsigned<8>::wrap(int64_t(x * kInverseLn2));  // 0 <= x < 111
  const uint64_t power = approx_exp(x - Real(int16_t{s}) * kLn2, leaf * sigma_min(logn));
  return (2 * power - 1) >> (s > 63 ? 63 : +s);
}

// A candidate that the estimate cannot decide.
struct Doubt {
  Signed<6> z;
  Unsigned<5> z0;
  Real centre;
  Sample whole;  // the centre's floor
  Real leaf;
  bool is_large;
  bool is_wipe;  // no candidate, and no answer
};

inline void judge_unit(LaneStreams<Doubt, 1> doubts, LaneStreams<uint64_t, 1> limits) {
#pragma HLS INLINE recursive
#pragma HLS ALLOCATION operation instances = dadd limit = 1
#pragma HLS ALLOCATION operation instances = dmul limit = 1
#pragma HLS ALLOCATION operation instances = sitodp limit = 1
  rest_while_empty(in_all_lanes(doubts));
  const Asker asker = first_to_ask(doubts);
  if (!asker.is_found) return;
  const Doubt doubt = read_from_lane(doubts, asker.lane);
  if (doubt.is_wipe) return scrub_registers();
  const Real r = doubt.centre - Real(int32_t{doubt.whole});
  write_to_lane(
      limits, asker.lane,
      acceptance_limit(doubt.z, doubt.z0, r, doubt.leaf, doubt.is_large ? kMaxLogn : kMinLogn));
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_JUDGE_BER_EXP_H_
