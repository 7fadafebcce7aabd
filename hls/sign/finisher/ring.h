// The finisher's polynomials modulo q: two for work, and three for each key.
#ifndef FALCON_SIGN_FINISHER_RING_H_
#define FALCON_SIGN_FINISHER_RING_H_

#include "common/encoding.h"
#include "common/ntt.h"
#include "sign/contexts.h"
#include "sign/groups.h"

namespace falcon {
namespace signer {

// Polynomials come in twos, one in each bank. Two operands must be in different banks.
inline unsigned in_bank(bool is_odd, unsigned two) { return 2 * two + (parity_of(two) != is_odd); }

constexpr unsigned kEven = 0, kOdd = 1;  // for work
constexpr unsigned kPolynomials = 1u << bits_to_count(2 * (1 + kKeySlots + (kKeySlots + 1) / 2));

// While a key is loaded, its three places hold f, g and F. Then they hold the transforms of f, -h
// and F, each scaled to make up for the factors that Ntt::multiply and Ntt::inverse leave.
// f is in the odd bank and F in the even one. Two slots share a two for their h.
inline unsigned place_of(unsigned slot, KeyPart part) {
  return part == KeyPart::kSmallG ? in_bank(slot % 2 != 0, 1 + kKeySlots + slot / 2)
                                  : in_bank(part == KeyPart::kSmallF, 1 + slot);
}

// The polynomial for work that can be multiplied by a slot's h.
inline unsigned opposite_h(unsigned slot) { return slot % 2 != 0 ? kEven : kOdd; }

// Butterflies in a cycle.
constexpr unsigned kRingLanes = kHasManyLanes ? 16 : 8;
using Ring = Ntt<kRingLanes, kPolynomials, /*kHasParity=*/true>;

// Forgets the work, and the keys that the chore covers.
inline void wipe_ring(Ring& ring, Chore chore) {
wipe_ring:
  for (Below<Ring::kWipeSteps + 1> step = 0; step != Ring::kWipeSteps; ++step) {
#pragma HLS PIPELINE II = 1
    const unsigned polynomial = step / (Ring::kWipeSteps / kPolynomials);
    bool is_kept = false;
    for (unsigned part = 0; part < 3 * kKeySlots; ++part) {
#pragma HLS UNROLL
      const unsigned slot = part / 3;
      is_kept |= chore.wipe != Wipe::kAllKeys && slot != chore.key.slot &&
                 polynomial == place_of(slot, KeyPart(part % 3));
    }
    // GUARD: wipe_residues
    if (!is_kept) ring.wipe_step(step);
  }
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_FINISHER_RING_H_
