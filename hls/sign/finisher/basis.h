// The finisher's part of LOAD_KEY: from f, g and F to the public key h and the rest of the basis,
// G.
#ifndef FALCON_SIGN_FINISHER_BASIS_H_
#define FALCON_SIGN_FINISHER_BASIS_H_

#include "common/public_key.h"
#include "sign/finisher/lattice.h"

namespace falcon {
namespace signer {

// To the first lane, by way of the clerk: the coefficients j and j + n/2 of f, F, g and G.
using BasisStream = hls::stream<WithParity<IntegerPair>>;
constexpr unsigned kBasisPolynomials = 4;

inline void receive_polynomial(Ring& ring, hls::stream<Residue>& decoded, Key key,
                               Below<kPolynomials> polynomial) {
#pragma HLS INLINE off
receive_polynomial:
  for (Unsigned<11> index = 0; index != key.degree(); ++index) {
#pragma HLS PIPELINE II = 1
    ring.store(polynomial, index, decoded.read());
  }
}

// Within +-127. This needs no subtraction before it, as the centred value would.
inline bool fits_byte(Residue residue) { return residue < 128 || residue > kQ - 128; }

// Returns whether the coefficients would fit the encoding of F.
inline bool send_polynomial(Ring& ring, BasisStream& basis, Key key,
                            Below<kPolynomials> polynomial) {
#pragma HLS INLINE off
  bool is_small = true;
  DamageFlag damage = {};
send_polynomial:
  for (Unsigned<10> j = 0; j != key.words(); ++j) {
#pragma HLS PIPELINE II = 1 style = flp
    const Group<2> pair = ring.load_halves(key.logn(), polynomial, j, damage);
    const int re = modq::centered(pair.at[0]), im = modq::centered(pair.at[1]);
    // GUARD: room_for_valid_keys
    is_small &= fits_byte(pair.at[0]) && fits_byte(pair.at[1]);
    basis.write(with_parity(IntegerPair{re, im}));
  }
  ring.note_damage(damage.is_set());
  return is_small;
}

struct Basis {
  bool is_invertible;  // f, modulo q
  bool has_small_g;
};

// Takes f, g and F from the reader. Gives the lane the whole basis, and the writer h. The lane
// transforms each polynomial while the next is worked out here.
inline Basis complete_basis(Ring& ring, Key key, hls::stream<Residue>& decoded, BasisStream& basis,
                            ResidueStream& points, CoefficientStream& coefficients) {
  const unsigned logn = key.logn();
  const unsigned f = place_of(key.slot, KeyPart::kSmallF), g = place_of(key.slot, KeyPart::kSmallG);
  const unsigned big_f = place_of(key.slot, KeyPart::kBigF);
  receive_polynomial(ring, decoded, key, f);
  send_polynomial(ring, basis, key, f);
  hls::fence({basis}, {decoded});
  receive_polynomial(ring, decoded, key, g);
  receive_polynomial(ring, decoded, key, big_f);
  send_polynomial(ring, basis, key, big_f);

  // h = g / f.
  const unsigned h = kEven;
  ring.scale(logn, h, g, modq::kR);
  ring.scale(logn, kOdd, f, modq::kR);
  const bool is_invertible = compute_public_key(ring, logn, kOdd, h);
  send_polynomial(ring, basis, key, g);
  hls::fence({basis}, {points, coefficients});
  send_to_writer(ring, points, coefficients, key, h, false, false);
  hls::fence({points, coefficients}, {basis});

  // The key as lattice.h uses it.
  const unsigned minus_h = g;
  ring.scale(logn, f, kOdd, ntt_product_scale(logn));
  ring.scale(logn, big_f, big_f, ntt_product_scale(logn));
  ring.forward(logn, big_f);
  ring.scale(logn, minus_h, h, kQ - modq::kR * modq::kR % kQ);
  ring.forward(logn, minus_h);

  // G = h F, if it is small and fG - gF = q has a solution.
  const unsigned big_g = opposite_h(key.slot);
  ring.scale(logn, big_g, big_f, kQ - 1);
  ring.multiply(logn, big_g, big_g, minus_h);
  ring.inverse(logn, big_g);
  const bool has_small_g = send_polynomial(ring, basis, key, big_g);
  // GUARD: constant_loading
  return {is_invertible, has_small_g};
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_FINISHER_BASIS_H_
