// The verifier's unit that turns the sponge's output into the point c.
#ifndef FALCON_VERIFY_POINT_H_
#define FALCON_VERIFY_POINT_H_

#include "common/hash_to_point.h"
#include "common/units.h"
#include "verify/links.h"

namespace falcon {
namespace verifier {

inline void send_point(CheckedStream& from_shake, unsigned logn, PointStream& point) {
  Group<kPointGroup> group = {};
  // A group leaves only when the next one begins. The last then leaves after the last sample, at a
  // time that does not depend on how many were rejected.
  hash_to_point<1>(from_shake, logn, [&](unsigned index, Group<1> coefficient) {
    if (index % kPointGroup == 0 && index != 0) point.write(group);
    for (unsigned i = 0; i < kPointGroup; ++i) {
#pragma HLS UNROLL
      if (i == index % kPointGroup) group.at[i] = coefficient.at[0];
    }
  });
  // GUARD: constant_verifying
  point.write(group);
}

inline void wipe_point(CheckedStream& from_shake, PointStream& point) {
wipe_point:
  for (Unsigned<11> step = 0; step != kDeepFifo; ++step) {
#pragma HLS PIPELINE II = 1 style = flp
    if (step < kHashFifo) from_shake.read();
    point.write({});
  }
  scrub_registers();
}

}  // namespace verifier
}  // namespace falcon

#endif  // FALCON_VERIFY_POINT_H_
