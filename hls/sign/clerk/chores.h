// The clerk's part of LOAD_KEY and ZEROIZE, which begin when no signature is under way.
#ifndef FALCON_SIGN_CLERK_CHORES_H_
#define FALCON_SIGN_CLERK_CHORES_H_

#include "sign/clerk/links.h"

namespace falcon {
namespace signer {

// Sets every unit after the reader wiping.
inline void begin_chore(ClerkLinks& links, Chore chore) {
  write_to_all_lanes(links.chores, chore);
  links.errands.write({chore.key, true, chore.wipe, {}, false});
  links.instructions.write({Instruction::kForget, {}, 0, 0, 0});
}

// The finisher sends h to the writer, and the basis through here to the lane that expands keys.
inline void pass_on_basis(ClerkLinks& links, Key key) {
  links.instructions.write({Instruction::kDraftPublicKey, key, 0, 0, 0});
  fence_in_all_lanes(links.instructions, links.basis, links.integers);
pass_on_basis:
  for (Unsigned<12> j = 0; j != kBasisPolynomials * key.words(); ++j) {
#pragma HLS PIPELINE II = 1 style = flp
    links.integers[0].write({links.basis.read(), {}});
  }
}

struct ChoreResult {
  Basis basis;
  Report report;
};

// Waits for the finisher and the lanes to end a chore. Returns what any of them found.
inline ChoreResult end_chore(ClerkLinks& links) {
  const Outcome found = links.outcomes.read();
  Report any = {false, false, found.is_damaged};
  for (unsigned lane = 0; lane < kSignLanes; ++lane) {
#pragma HLS UNROLL
    links.progress[lane].read();
    const Report report = links.reports[lane].read();
    any = {any.is_no_solution || report.is_no_solution,
           any.is_out_of_range || report.is_out_of_range, any.is_damaged || report.is_damaged};
  }
  return {found.basis, any};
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

#endif  // FALCON_SIGN_CLERK_CHORES_H_
