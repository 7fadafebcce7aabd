// h = g / f modulo q and x^n + 1, in a time that depends on the degree alone.
#ifndef FALCON_COMMON_PUBLIC_KEY_H_
#define FALCON_COMMON_PUBLIC_KEY_H_

#include <stdint.h>

#include "common/modq.h"
#include "common/ntt.h"
#include "common/reuse.h"
#include "common/sized.h"

namespace falcon {

// Replaces each value g[i] of a transform by g[i] / (n f[i]), so that Ntt::inverse then gives g /
// f. Returns whether no f[i] is zero. Takes about 2n + 150 cycles.
//
// Montgomery's trick needs one inversion for any number of values. Going up, g[i] is multiplied by
// the product of the f before it; the whole product is inverted; and going down, g[i] is multiplied
// by the inverse of the product up to and including f[i]. Both ways, and in the square-and-multiply
// between them, a step is `value *= running; running *= factor`. Eight such chains take turns, to
// keep the two multipliers' pipelines full.
template <unsigned kLanes, unsigned kPolynomials, bool kHasParity>
bool divide_transforms(Ntt<kLanes, kPolynomials, kHasParity>& ring, unsigned logn, unsigned f = 0,
                       unsigned g = 1) {
  constexpr unsigned kChains = 8;
  constexpr unsigned kExponent = kQ - 2;
  constexpr unsigned kExponentBits = 14;
  // Dividing with Montgomery's products leaves a factor R, which a start of 1 / n takes out too.
  constexpr uint16_t kOver512 = modq::constant_inverse(512);
  constexpr uint16_t kOver1024 = modq::constant_inverse(1024);
  enum Phase : uint8_t { kUp, kInvert, kDown, kWipe, kDone };
  using Kept = ParityWord<14>;
  Kept running[kChains];
  Kept inverse[kChains];
  bool invertible = true;

divide_phases:
  for (Unsigned<3> phase = kUp; phase != kDone; ++phase) {
#pragma HLS PIPELINE off
    const bool invert = phase == kInvert;
    const bool wipe = phase == kWipe;
    const unsigned steps = invert ? kExponentBits * kChains : wipe ? kChains : degree_of(logn);
    ReuseCheck<kNoReuse> reuse_of_g;
    ReuseCheck<kChains> reuse_of_chains;
  divide:
    for (Unsigned<11> step = 0; step != steps; ++step) {
#pragma HLS PIPELINE II = 1
#pragma HLS DEPENDENCE variable = ring.banks inter RAW true distance = kNoReuse
#pragma HLS DEPENDENCE variable = running inter RAW true distance = kChains
#pragma HLS DEPENDENCE variable = inverse inter RAW true distance = kChains
      reuse_of_g.next_iteration();
      reuse_of_chains.next_iteration();
      const unsigned index = (phase == kDown ? ~step : +step) & (degree_of(logn) - 1);
      const unsigned chain = index % kChains;
      const bool chain_starts = step < kChains;
      const Group<2> f_and_g = ring.load_both(f, g, index);
      reuse_of_g.read(index);
      reuse_of_chains.read(chain);

      const bool goes_on = !wipe && (invert || !chain_starts);
      const bool turns_down = chain_starts && phase == kDown, raises = invert && !chain_starts;
      Kept so_far = {}, inverted = {};
      if (goes_on) so_far = running[chain];
      if (turns_down || raises) inverted = inverse[chain];
      ring.note_damage(so_far.is_damaged() || inverted.is_damaged());

      const Residue carried = chain_starts && phase == kUp ? modq::kR
                              : turns_down                 ? +inverted.value()
                                                           : +so_far.value();
      const Residue power = raises ? +inverted.value() : logn == kMaxLogn ? kOver1024 : kOver512;
      if (invert && carried == 0) invertible = false;

      const Residue value = modq::multiply(invert ? +power : +f_and_g.at[1], carried);
      running[chain] = Kept(modq::multiply(invert ? +carried : +f_and_g.at[0], carried));
      // Only kInvert needs it, whose steps end before the count wraps.
      const bool exponent_bit = (kExponent >> Unsigned<4>::wrap(step / kChains) & 1) != 0;
      if (wipe || (invert && exponent_bit)) inverse[chain] = Kept(value);
      if (!invert && !wipe) ring.store(g, index, value);
      reuse_of_g.write(index, !invert && !wipe);
      reuse_of_chains.write(chain);
    }
  }
  return invertible;
}

// Replaces polynomial `g` by h, and `f` by its transform, which is secret. Returns whether f is
// invertible.
template <unsigned kLanes, unsigned kPolynomials, bool kHasParity>
bool compute_public_key(Ntt<kLanes, kPolynomials, kHasParity>& ring, unsigned logn, unsigned f = 0,
                        unsigned g = 1) {
  ring.forward(logn, f);
  ring.forward(logn, g);
  const bool invertible = divide_transforms(ring, logn, f, g);
  ring.inverse(logn, g);
  return invertible;
}

}  // namespace falcon

#endif  // FALCON_COMMON_PUBLIC_KEY_H_
