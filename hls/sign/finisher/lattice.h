// From an attempt's samples z to its short vector s = (c, 0) - z B, and that vector's length
// (specification 1.2, algorithm 10, lines 7 to 10).
//
// The reference takes z B through the FFT and rounds it. z and B are integers, so the same vector
// comes out of the NTT, exactly and at a tenth of the cost: s2 = z0 f + z1 F, and s1 = c - s2 h. A
// coefficient beyond q/2, which the NTT would wrap round, is 36 standard deviations out.
#ifndef FALCON_SIGN_FINISHER_LATTICE_H_
#define FALCON_SIGN_FINISHER_LATTICE_H_

#include "sign/depths.h"
#include "sign/finisher/ring.h"
#include "sign/writer/writer.h"

namespace falcon {
namespace signer {

// Has a collector send z0 into kEven, and z1 into kOdd.
inline void receive_samples(Ring& ring, WishStreams wishes, SampleStreams samples, Seat seat,
                            Key key) {
  static_assert(kGroups <= 2, "one comparison finds a lane's group");
  const bool group = kGroups == 2 && seat.lane >= kGroupLanes;
  const Member member = seat.lane - group * kGroupLanes;
  write_to_lane<kGroups>(wishes, group, {{member, seat.context}, key.is_large});
  fence_in_all_lanes<kGroups>(wishes, samples);
  bool is_damaged = false;
receive_samples:
  for (Unsigned<11> row = 0; row != key.degree() / kPairsAtOnce; ++row) {
#pragma HLS PIPELINE II = 1
    const ResiduePairs pairs = read_from_lane<kGroups>(samples, group);
    const unsigned polynomial = (row * kPairsAtOnce & key.words()) == 0 ? kEven : kOdd;
    const unsigned first = row & (key.words() / kPairsAtOnce - 1);
    for (unsigned i = 0; i < kPairsAtOnce; ++i) {
#pragma HLS UNROLL
      const ResiduePair pair = pairs.at[i];
      is_damaged |= pair.is_damaged();
      ring.store_halves(key.logn(), polynomial, first * kPairsAtOnce + i, low_of(pair),
                        high_of(pair));
    }
  }
  ring.note_damage(is_damaged);
}

// From z0 and z1, leaves s2 in one of the polynomials for work and -s2 h in the other. Returns the
// first.
inline unsigned multiply_by_basis(Ring& ring, Key key) {
  const unsigned logn = key.logn(), z0 = kEven, z1 = kOdd;
  const unsigned s2 = opposite_h(key.slot), minus_s2_h = s2 ^ 1;
  ring.forward(logn, z0);
  ring.forward(logn, z1);
  ring.multiply(logn, z0, z0, place_of(key.slot, KeyPart::kSmallF));
  ring.multiply(logn, z1, z1, place_of(key.slot, KeyPart::kBigF));
  ring.add(logn, s2, z0, z1);
  ring.multiply(logn, minus_s2_h, s2, place_of(key.slot, KeyPart::kSmallG));
  ring.inverse(logn, s2);
  ring.inverse(logn, minus_s2_h);
  return s2;
}

struct Measures {
  Unsigned<37> squared_norm;
  bool can_be_encoded;
  uint16_t compressed_bits;
};

// Hands the writer s2, with signs, and measures (s1, s2) meanwhile. Or hands it h, as it is.
inline Measures send_to_writer(Ring& ring, ResidueStream& points, CoefficientStream& coefficients,
                               Key key, Unsigned<1> polynomial, bool is_signature, bool negates) {
#pragma HLS INLINE off
  Measures total = {0, true, 0};
  DamageFlag damage = {};
  Unsigned<9> j = 0;
  bool is_done = false;
send_to_writer:
  do {
#pragma HLS PIPELINE II = 1 style = flp
    // An iteration that lacks its part of c does nothing, so that the loop waits in one stage only.
    const bool moves = has_word_for(is_signature, points);
    CheckedResidues c = unspecified<CheckedResidues>();
    if (is_signature && moves) c = read_at_once(points);
    // GUARD: parity_of_points
    damage.note(is_signature && moves && c.is_damaged());

    Coefficients group;
    Unsigned<29> squares = 0;
    Unsigned<7> bits = 0;
    bool fits = true;
    for (unsigned i = 0; i < kResidueGroup; ++i) {
#pragma HLS UNROLL
      const Group<2> both =
          ring.load_both(polynomial, polynomial ^ 1, kResidueGroup * j + i, damage);
      const int s2 = modq::centered(both.at[0]);
      const int s1 = modq::centered(modq::add(residue_at(c, i), both.at[1]));
      squares += s1 * s1 + s2 * s2;
      bits += compressed_bits(int16_t(s2));
      fits &= s2 >= -kMaxSignatureCoefficient && s2 <= kMaxSignatureCoefficient;
      group.at[i] = is_signature ? (negates ? -s2 : s2) : +both.at[0];
    }
    if (moves) {
      total.squared_norm += squares;
      total.compressed_bits += bits;
      total.can_be_encoded &= fits;
      coefficients.write(group);
    }
    is_done = moves && j == key.degree() / kResidueGroup - 1;
    if (moves) j = Unsigned<9>::wrap(j + 1);
  } while (!is_done);
  ring.note_damage(damage.is_set());
  return total;
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_FINISHER_LATTICE_H_
