// The loops of SOLMAE's PairGen, which draws f and g in the FFT domain, inside an annulus, and
// rounds them. The key generator runs them in place of Falcon's draw, and then goes on as for
// Falcon.
#ifndef FALCON_SOLMAE_DRAW_PAIR_H_
#define FALCON_SOLMAE_DRAW_PAIR_H_

#include "common/encoding.h"
#include "common/shake256.h"
#include "keygen/conversion.h"
#include "solmae/annulus.h"
#include "solmae/elementary.h"

namespace falcon {
namespace solmae {

constexpr Real annulus_span(unsigned logn) {
  return outer_radius(logn) * outer_radius(logn) - inner_radius(logn) * inner_radius(logn);
}
constexpr Real annulus_offset(unsigned logn) {
  return inner_radius(logn) * inner_radius(logn) - annulus_span(logn);
}

// sqrt(R-^2 + u (R+^2 - R-^2)), computed from 1 + u, which a word gives without any conversion.
inline Real uniform_radius(uint64_t word, unsigned logn) {
  const Real one_plus_u = real_from_bits(bits_of(1.0) | word >> 12);
  return square_root(at_degree<annulus_offset>(logn) + one_plus_u * at_degree<annulus_span>(logn));
}

// A candidate's 2n random words wait in the work memory, half of each on either side.
inline void fetch_words(CheckedStream& to_shake, CheckedStream& from_shake, DamageFlag& damage,
                        keygen::Work& work, unsigned logn) {
  shake::squeeze(to_shake, 2 * degree_of(logn));
  hls::fence({to_shake}, {from_shake});
fetch_words:
  for (Unsigned<12> count = 0; count != 2 * degree_of(logn); ++count) {
#pragma HLS PIPELINE II = 1 style = flp
    const uint64_t word = damage.checked(from_shake.read());
    work.write(keygen::kSideOfF, {count}, uint32_t(word));
    work.write(keygen::kSideOfG, {count}, uint32_t(word >> 32));
  }
}

// Fills kF and kG from four words for each root. The first gives the radius, and the second a
// quarter turn that shares it out between f and g. The last two give their phases.
inline void draw_in_annulus(keygen::Fourier& fourier, keygen::Work& work, unsigned logn) {
  fourier.set_degree(logn);
  Real radius = 0;
  Complex shares = {0, 0};
draw_in_annulus:
  for (Unsigned<12> count = 0; count != 2 * degree_of(logn); ++count) {
#pragma HLS PIPELINE II = keygen::kButterflyCycles
    const uint64_t word =
        uint64_t{work.read(keygen::kSideOfG, {count})} << 32 | work.read(keygen::kSideOfF, {count});
    const Unsigned<2> number = count % 4;
    const bool is_g = number == 3;
    const Complex point = unit_circle(uniform_angle(word) >> (number == 1 ? 2 : 0));
    const Complex value = point * (radius * (is_g ? +shares.im : +shares.re));
    const Real drawn_radius = uniform_radius(word, logn);
    if (number == 0) radius = drawn_radius;
    if (number == 1) shares = point;
    if (number >= 2) {
      fourier.memory.write(fourier.base(is_g ? keygen::kG : keygen::kF) | count / 4, value);
    }
  }
}

// Rounds one polynomial so that its sum is odd, as Falcon's solver needs. It must see every
// coefficient twice: first to find the sum and the largest rounding error, then to round.
class OddRounding {
 public:
  // For |x| < 255. No coefficient is beyond R+.
  Signed<9> round(Real x, Unsigned<10> index, bool is_first_sight) {
    // From 512 to 1024 the last place is worth 2^-43, so the mantissa is x + 256.5 in fixed point.
    constexpr unsigned kFraction = 43;
    const uint64_t fixed = bits_of(x + 768.5);
    const auto nearest = Signed<9>::wrap(fixed >> kFraction ^ 256);
    const bool was_lowered = (fixed >> (kFraction - 1)) % 2 != 0;
    const auto error = Unsigned<kFraction - 1>::wrap(was_lowered ? fixed : ~fixed);
    const bool goes_other_way = !is_odd_ && index == worst_index_;
    if (is_first_sight) {
      is_odd_ ^= nearest % 2 != 0;
      if (error > worst_error_) {
        worst_error_ = error;
        worst_index_ = index;
      }
    }
    return nearest + (!goes_other_way ? 0 : was_lowered ? 1 : -1);
  }

 private:
  bool is_odd_ = false;
  Unsigned<42> worst_error_ = 0;
  Unsigned<10> worst_index_ = 0;
};

// From kF and kG to the start of the work memory. Returns whether f and g can be encoded. Going
// over them twice keeps every address independent of which coefficient is changed.
inline bool round_to_odd_sums(keygen::Fourier& fourier, keygen::Work& work, unsigned logn) {
  const Unsigned<11> n = degree_of(logn);
  const int limit =
      logn == kMaxLogn ? 1 << (small_fg_bits(kMaxLogn) - 1) : 1 << (small_fg_bits(kMinLogn) - 1);
  OddRounding roundings[keygen::kSides];
  bool fits = true;
round_to_odd_sums:
  for (Unsigned<12> step = 0; step != 2 * n; ++step) {
#pragma HLS PIPELINE II = keygen::kSides
    const bool is_first_sight = (step & n) == 0;
    const keygen::FourierAddress in_f = step / 2 & (n / 2 - 1);
    const Unsigned<10> index = keygen::coefficient_of_part(step, n / 2);
    for (unsigned side = 0; side < keygen::kSides; ++side) {
#pragma HLS UNROLL
      const Complex word = fourier.memory.read(side == keygen::kSideOfG ? in_f | n / 2 : +in_f);
      const Signed<9> rounded =
          roundings[side].round(step % 2 != 0 ? +word.im : +word.re, index, is_first_sight);
      if (!is_first_sight) {
        work.write(side, {index}, keygen::Limb::wrap(rounded));
        fits &= rounded < limit && rounded > -limit;
      }
    }
  }
  return fits;
}

// Whether the rounded f and g are still in the annulus, after load_basis().
inline bool has_quality(keygen::Fourier& fourier, unsigned logn) {
  bool is_inside = true;
check_annulus:
  for (Unsigned<10> root = 0; root != fourier.words(); ++root) {
#pragma HLS PIPELINE II = 1
    is_inside &= is_in_annulus(fourier.memory.read(fourier.base(keygen::kSum) | root).re, logn);
  }
  return is_inside;
}

}  // namespace solmae
}  // namespace falcon

#endif  // FALCON_SOLMAE_DRAW_PAIR_H_
