// The clerk's part of LOAD_KEY and ZEROIZE, which begin when no signature is under way.
#ifndef FALCON_SIGN_CLERK_LOAD_KEY_H_
#define FALCON_SIGN_CLERK_LOAD_KEY_H_

#include "common/public_key.h"
#include "sign/clerk/ledger.h"
#include "sign/clerk/links.h"

namespace falcon {
namespace signer {

// Sets every unit after the reader wiping, and wipes the ledger meanwhile.
inline void begin_chore(Ledger& ledger, ClerkLinks& links, Chore chore) {
  write_to_all_lanes(links.chores, chore);
  links.instructions.write({Instruction::kForget, {}, 0, 0, 0});
  ledger.wipe(chore.wipe, chore.key.slot);
}

// Waits for the lanes to finish a chore. Returns what any of them found.
inline Report end_chore(ClerkLinks& links) {
  Report any = {};
  for (unsigned lane = 0; lane < kSignLanes; ++lane) {
#pragma HLS UNROLL
    links.progress[lane].read();
    const Report report = links.reports[lane].read();
    any = {any.is_no_solution || report.is_no_solution,
           any.is_out_of_range || report.is_out_of_range, any.is_damaged || report.is_damaged};
  }
  return any;
}

struct Basis {
  bool is_invertible;  // f, modulo q
  bool has_small_g;
};

// Takes f, g and F from the reader. Gives the lanes the whole basis, and the writer h. The lanes
// transform each polynomial while the next is worked out here.
template <typename Steps>
Basis complete_basis(Ring& ring, Key key, ClerkLinks& links) {
  const unsigned logn = key.logn();
  const unsigned f = place_of(key.slot, KeyPart::kSmallF), g = place_of(key.slot, KeyPart::kSmallG);
  const unsigned big_f = place_of(key.slot, KeyPart::kBigF);
  receive_polynomial(ring, links.residues, key, f);
  send_polynomial(ring, links.integers, key, f, true, 0);
  receive_polynomial(ring, links.residues, key, g);
  receive_polynomial(ring, links.residues, key, big_f);
  send_polynomial(ring, links.integers, key, big_f, true, 0);

  // h = g / f.
  ring.scale(logn, kEven, g, modq::kR);
  ring.scale(logn, kOdd, f, modq::kR);
  const bool is_invertible = compute_public_key(ring, logn, kOdd, kEven);
  send_polynomial(ring, links.integers, key, g, true, 0);

  // The key as lattice.h uses it.
  const unsigned minus_h = g;
  ring.scale(logn, f, kOdd, ntt_product_scale(logn));
  ring.scale(logn, big_f, big_f, ntt_product_scale(logn));
  ring.forward(logn, big_f);
  ring.scale(logn, minus_h, kEven, kQ - modq::kR * modq::kR % kQ);
  ring.forward(logn, minus_h);

  // G = h F, if it is small and fG - gF = q has a solution.
  ring.scale(logn, kSpareEven, big_f, kQ - 1);
  ring.multiply(logn, kSpareEven, kSpareEven, minus_h);
  ring.inverse(logn, kSpareEven);
  const bool has_small_g = send_polynomial(ring, links.integers, key, kSpareEven, true, 0);

  fence_in_all_lanes(links.residues, links.integers, links.instructions);
  // GUARD: constant_loading
  links.instructions.write({Instruction::kDraftPublicKey, key, 0, 0, 0});
  hls::fence({links.instructions}, {links.coefficients});
  send_to_writer<Steps>(ring, links.coefficients, key, false);
  return {is_invertible, has_small_g};
}

inline Status status_of_key(CheckedWord decoded, Basis basis, Report report) {
  if (report.is_damaged || decoded.is_damaged()) return FALCON_STATUS_KEY_INTEGRITY;
  if (Status(decoded.value) != FALCON_STATUS_OK) return Status(decoded.value);
  // GUARD: invertible
  if (!basis.is_invertible) return FALCON_STATUS_KEY_NOT_INVERTIBLE;
  // GUARD: ntru_equation, small_g
  if (!basis.has_small_g || report.is_no_solution) return FALCON_STATUS_KEY_NOT_NTRU;
  // GUARD: leaf_range
  return report.is_out_of_range ? FALCON_STATUS_KEY_OUT_OF_RANGE : FALCON_STATUS_OK;
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_CLERK_LOAD_KEY_H_
