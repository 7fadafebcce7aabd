// Draws f and g (NTRUGen, algorithm 5 of the specification) from SHAKE256, a word a cycle.
//
// One draw takes two words, and has the deviation that degree 1024 needs; a coefficient at degree
// 512 is the sum of two draws. The last coefficient is drawn again until the sum of all is odd.
#ifndef FALCON_KEYGEN_GAUSSIAN_H_
#define FALCON_KEYGEN_GAUSSIAN_H_

#include "common/encoding.h"
#include "common/shake256.h"
#include "keygen/depth.h"
#include "keygen/tables.h"

namespace falcon {
namespace keygen {

// What is known of a candidate from drawing it.
struct Drawn {
  Unsigned<23> squared_norm;  // at most 2048 * 52^2
  bool fits_encoding;
  bool has_odd_sum;  // of the latest polynomial, without its last coefficient
  bool is_complete;  // the last one makes that sum odd
};

// A draw's magnitude, unless its first word made it zero: 1 and the count of thresholds above the
// second word. They decrease, so the count's bits flip where those of k + 1 differ from those of k.
inline Unsigned<5> gaussian_magnitude(Unsigned<63> uniform) {
  unsigned magnitude = 1;
  // The first entry is for zero, and nothing lies below the last.
  for (unsigned k = 1; k + 1 < kGaussianEntries; ++k) {
#pragma HLS UNROLL
    magnitude ^= uniform < kGaussian[k] ? k ^ (k + 1) : 0;
  }
  return magnitude;
}

// Draws the coefficients from `first` on into one side of the work memory. The last one counts only
// if it makes the sum odd.
inline Drawn draw_coefficients(CheckedStream& to_shake, CheckedStream& from_shake,
                               DamageFlag& damage, Work& work, Logn logn, bool is_g,
                               Unsigned<10> first, Drawn drawn) {
  const bool one_draw = logn == kMaxLogn;
  const int limit = 1 << (small_fg_bits(logn) - 1);
  constexpr unsigned kWords = 2 * kMaxDegree;  // of a polynomial, at either degree
  const Unsigned<12> first_word = one_draw ? 2 * first : 4 * first;
  shake::squeeze(to_shake, kWords - first_word);
  hls::fence({to_shake}, {from_shake});

  bool negative = false, zero = false;
  Signed<6> earlier_draw = 0;  // within +-26
draw_coefficients:
  for (Unsigned<12> word = first_word; word != kWords; ++word) {
#pragma HLS PIPELINE II = 1 style = flp
    const uint64_t random = damage.checked(from_shake.read());
    const auto uniform = Unsigned<63>::wrap(random);
    const int magnitude = zero ? 0 : +gaussian_magnitude(uniform);
    const Signed<6> draw = negative ? -magnitude : magnitude;
    if (word % 2 == 0) {
      negative = random >> 63;
      zero = uniform < kGaussian[0];
    } else if (!one_draw && word % 4 == 1) {
      earlier_draw = draw;
    } else {
      const Signed<7> coefficient = earlier_draw + draw;
      const bool odd = drawn.has_odd_sum != (coefficient % 2 != 0);
      if (odd || word != kWords - 1) {
        drawn.squared_norm += Unsigned<12>(coefficient * coefficient);
        drawn.fits_encoding &= coefficient < limit && coefficient > -limit;
      }
      if (word != kWords - 1) drawn.has_odd_sum = odd;
      drawn.is_complete = odd;
      for (unsigned side = 0; side < kSides; ++side) {
#pragma HLS UNROLL
        const WorkAddress address = {one_draw ? word / 2 : word / 4};
        if (is_g == (side == kSideOfG)) work.write(side, address, Limb::wrap(coefficient));
      }
    }
  }
  return drawn;
}

// Leaves f and g at the start of the work memory. Returns whether they can be encoded, and (g, -f)
// is short.
inline bool draw_candidate(CheckedStream& to_shake, CheckedStream& from_shake, DamageFlag& damage,
                           Work& work, Logn logn) {
  constexpr unsigned kMaxRetries = 255;  // each fails with probability 1/2
  Drawn drawn = {0, true, false, false};
draw_polynomials:
  for (Unsigned<2> side = 0; side != kSides; ++side) {
#pragma HLS PIPELINE off
    drawn.has_odd_sum = drawn.is_complete = false;
  draw_until_odd:
    for (Unsigned<9> attempt = 0; !drawn.is_complete && attempt <= kMaxRetries; ++attempt) {
#pragma HLS PIPELINE off
      drawn = draw_coefficients(to_shake, from_shake, damage, work, logn, side == kSideOfG,
                                attempt == 0 ? 0 : degree_of(logn) - 1, drawn);
    }
    drawn.fits_encoding &= drawn.is_complete;
  }
  // GUARD: constant_keygen
  return drawn.fits_encoding && drawn.squared_norm <= unsigned(kMaxSquaredNorm);
}

}  // namespace keygen
}  // namespace falcon

#endif  // FALCON_KEYGEN_GAUSSIAN_H_
