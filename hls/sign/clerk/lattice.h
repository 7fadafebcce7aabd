// The clerk's polynomials modulo q: each key, each context's hashed point, and the lattice point.
//
// The reference takes z B through the FFT and rounds it. z and B are integers, so the same vector
// comes out of the NTT, exactly and at a tenth of the cost: s2 = z0 f + z1 F, and s1 = c - s2 h. A
// coefficient beyond q/2, which the NTT would wrap round, is 36 standard deviations out.
#ifndef FALCON_SIGN_CLERK_LATTICE_H_
#define FALCON_SIGN_CLERK_LATTICE_H_

#include "common/encoding.h"
#include "common/ntt.h"
#include "sign/collector/collector.h"
#include "sign/lanes.h"
#include "sign/reader/reader.h"
#include "sign/writer/writer.h"

namespace falcon {
namespace signer {

// The ring's polynomials come in twos, one in each bank. Two operands must be in different banks.
constexpr bool is_in_odd_bank(unsigned number) {
  return number != 0 && (number % 2 != 0) != is_in_odd_bank(number / 2);
}
constexpr unsigned in_bank(bool odd, unsigned two) {
  return 2 * two + (is_in_odd_bank(two) != odd);
}

constexpr unsigned kEven = in_bank(false, 0), kOdd = in_bank(true, 0);  // for work
constexpr unsigned kSpareEven = in_bank(false, 1);
constexpr unsigned kFirstPoint = 2 * (1 + 3 * kKeySlots);
constexpr unsigned kPolynomials = 1u << bits_to_count(kFirstPoint + kSignContexts);

// While a key is loaded, its three places hold f, g and F. Then they hold the transforms of f, -h
// and F, each scaled to make up for the factors that Ntt::multiply and Ntt::inverse leave.
inline unsigned place_of(unsigned slot, KeyPart part) {
  const unsigned two = 1 + 3 * slot + unsigned(part);
  return 2 * two + !parity_of(two);
}

inline unsigned point_of(Context context) { return kFirstPoint + context; }

// Butterflies in a cycle. With 8, four lanes would wait for the clerk.
constexpr unsigned kRingLanes = kSignLanes < 4 ? 8 : 16;
using Ring = Ntt<kRingLanes, kPolynomials, /*kHasParity=*/true>;

inline void receive_polynomial(Ring& ring, ResidueStream& residues, Key key,
                               Below<kPolynomials> polynomial) {
#pragma HLS INLINE off
receive_polynomial:
  for (Unsigned<11> index = 0; index != key.degree(); index += kResidueGroup) {
#pragma HLS PIPELINE II = 1
    const CheckedResidues group = residues.read();
    // GUARD: parity_of_residues
    ring.note_damage(group.is_damaged());
    ring.store_group(polynomial, index, group.value);
  }
}

// A polynomial of the basis goes to every lane, with signs. A point goes to one lane, as it is.
// Returns whether the coefficients would fit the encoding of F.
template <int kDepth>
bool send_polynomial(const Ring& ring, LaneStreams<WithParity<IntegerPair>, kDepth> integers,
                     Key key, Below<kPolynomials> polynomial, bool is_basis, Lane lane) {
#pragma HLS INLINE off
  bool is_small = true;
send_polynomial:
  for (Unsigned<10> j = 0; j != key.words(); ++j) {
#pragma HLS PIPELINE II = 1 style = flp
    const Group<2> pair = ring.load_halves(key.logn(), polynomial, j);
    const int re = modq::centered(pair.at[0]), im = modq::centered(pair.at[1]);
    // GUARD: room_for_valid_keys
    is_small &= re > -128 && re < 128 && im > -128 && im < 128;
    const IntegerPair word = {is_basis ? re : +pair.at[0], is_basis ? im : +pair.at[1]};
    for (unsigned each = 0; each < kSignLanes; ++each) {
#pragma HLS UNROLL
      if (kSignLanes == 1 || is_basis || each == lane) integers[each].write(with_parity(word));
    }
  }
  return is_small;
}

// Reads z1 or z0 from a lane into kEven. Returns whether a word had the wrong parity.
template <int kDepth>
bool receive_samples(Ring& ring, LaneStreams<ResiduePair, kDepth> coefficients, Lane lane,
                     Key key) {
  bool is_damaged = false;
receive_samples:
  for (Unsigned<10> j = 0; j != key.words(); ++j) {
#pragma HLS PIPELINE II = 1
    const ResiduePair pair = read_from_lane(coefficients, lane);
    const bool is_bad = pair.is_damaged();
    is_damaged |= is_bad;
    ring.store_halves(key.logn(), kEven, j, is_bad ? 0 : +low_of(pair),
                      is_bad ? 0 : +high_of(pair));
  }
  return is_damaged;
}

// With z1 in kEven, leaves the transform of z1 F in kOdd. With z0, that of z0 f in kEven.
inline void multiply_samples(Ring& ring, Key key, bool is_z1) {
  ring.forward(key.logn(), kEven);
  ring.multiply(key.logn(), is_z1 ? kOdd : kEven, kEven,
                place_of(key.slot, is_z1 ? KeyPart::kBigF : KeyPart::kSmallF));
}

// From those two products, leaves s2 in kEven and s1 in kOdd.
inline void complete_short_vector(Ring& ring, Key key, Context context) {
  const unsigned logn = key.logn(), c = point_of(context);
  const unsigned minus_s2_h = parity_of(c) ? kSpareEven : kOdd;
  ring.add(logn, kEven, kEven, kOdd);
  ring.multiply(logn, minus_s2_h, kEven, place_of(key.slot, KeyPart::kSmallG));
  ring.inverse(logn, kEven);
  ring.inverse(logn, minus_s2_h);
  ring.add(logn, kOdd, c, minus_s2_h);
}

struct Measures {
  Unsigned<37> squared_norm;
  bool can_be_encoded;
  uint16_t compressed_bits;
};

// Measures kEven and kOdd, and hands the writer kEven: s2 with signs, or h as it is.
template <typename Steps>
Measures send_to_writer(const Ring& ring, CoefficientStream& coefficients, Key key,
                        bool is_signature) {
#pragma HLS INLINE off
  Measures total = {0, true, 0};
send_to_writer:
  for (Unsigned<10> j = 0; j != key.words(); ++j) {
#pragma HLS PIPELINE II = 1 style = flp
    CoefficientPair pair;
    Unsigned<28> squares = 0;
    Unsigned<6> bits = 0;
    for (unsigned i = 0; i < 2; ++i) {
#pragma HLS UNROLL
      const Group<2> both = ring.load_both(kEven, kOdd, 2 * j + i);
      const int s2 = modq::centered(both.at[0]), s1 = modq::centered(both.at[1]);
      squares += s1 * s1 + s2 * s2;
      bits += compressed_bits(int16_t(s2));
      total.can_be_encoded &= s2 >= -kMaxSignatureCoefficient && s2 <= kMaxSignatureCoefficient;
      pair.at[i] = is_signature ? (Steps::negates_signature(key) ? -s2 : s2) : +both.at[0];
    }
    total.squared_norm += squares;
    total.compressed_bits += bits;
    coefficients.write(pair);
  }
  return total;
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_CLERK_LATTICE_H_
