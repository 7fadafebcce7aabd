// How many coefficients move in a cycle between the units that serve all lanes. With four lanes or
// more, the finisher has no time for narrower copies.
#ifndef FALCON_SIGN_GROUPS_H_
#define FALCON_SIGN_GROUPS_H_

#include "common/modq.h"
#include "common/profile.h"

namespace falcon {
namespace signer {

constexpr bool kHasManyLanes = kSignLanes >= 4;

// Of a point, and of a signature.
constexpr unsigned kResidueGroup = kHasManyLanes ? 4 : 2;
using Residues = Unsigned<14 * kResidueGroup>;  // the first one lowest
using CheckedResidues = ParityWord<14 * kResidueGroup>;
using ResidueStream = hls::stream<CheckedResidues>;

inline Residue residue_at(CheckedResidues group, unsigned i) {
  return Residue::wrap(group.value() >> 14 * i);
}

// Of samples. A collector wipes this many in a cycle too, so the count grows with its lanes.
constexpr unsigned kPairsAtOnce = kHasManyLanes ? 8 : kSignLanes == 3 ? 4 : kSignLanes;

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_GROUPS_H_
