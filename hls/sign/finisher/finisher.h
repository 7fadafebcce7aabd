// The finisher: does the signer's arithmetic modulo q, one errand of the clerk's at a time. It
// turns an attempt's samples into a signature, and completes the basis of a key.
#ifndef FALCON_SIGN_FINISHER_FINISHER_H_
#define FALCON_SIGN_FINISHER_FINISHER_H_

#include "sign/finisher/basis.h"
#include "sign/finisher/lattice.h"

namespace falcon {
namespace signer {

struct Errand {
  Key key;
  bool is_chore;
  Wipe wipe;  // of a chore

  // Of an attempt, whose point follows.
  Seat seat;
  bool negates;  // s2, for the writer
};

// The reply to each errand.
struct Outcome {
  Measures measures;  // of an attempt
  Basis basis;        // of a key
  bool is_damaged;
};

inline void finisher_unit(hls::stream<Errand>& errands, ResidueStream& points,
                          hls::stream<Residue>& decoded, WishStreams wishes, SampleStreams samples,
                          BasisStream& basis, CoefficientStream& coefficients,
                          hls::stream<Outcome>& outcomes) {
#pragma HLS INLINE recursive
  static Ring ring;
#pragma HLS RESET variable = ring.banks off
  FALCON_EXPOSE(ring);

  const Errand errand = errands.read();
  const Key key = errand.key;
  Outcome found = unspecified<Outcome>();
  if (errand.is_chore) {
    wipe_ring(ring, {key, errand.wipe});
    if (errand.wipe == Wipe::kForLoading)
      found.basis = complete_basis(ring, key, decoded, basis, points, coefficients);
  } else {
    receive_samples(ring, wishes, samples, errand.seat, key);
    // GUARD: constant_signing
    const unsigned s2 = multiply_by_basis(ring, key);
    fence_in_all_lanes<kGroups>(wishes, samples, points, coefficients);
    found.measures = send_to_writer(ring, points, coefficients, key, s2, true, errand.negates);
  }
  found.is_damaged = ring.damaged();
  fence_in_all_lanes<kGroups>(decoded, points, samples, basis, coefficients, ring.banks, outcomes);
  outcomes.write(found);
  // GUARD: scrub_finisher
  if (errand.is_chore) scrub_registers();
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_FINISHER_FINISHER_H_
