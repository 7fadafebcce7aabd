// What the verifier's units send each other.
#ifndef FALCON_VERIFY_LINKS_H_
#define FALCON_VERIFY_LINKS_H_

#include <stdint.h>

#include "common/job.h"
#include "common/modq.h"
#include "common/profile.h"
#include "common/sized.h"

namespace falcon {
namespace verifier {

// How many coefficients move at once. More lanes are worth having only if they are fed faster.
constexpr unsigned kPolynomialGroup = kVerifyLanes == 16 ? 8 : kVerifyLanes == 1 ? 2 : 4;
constexpr unsigned kPointGroup = kVerifyLanes < 4 ? kVerifyLanes : 4;

using PolynomialStream = hls::stream<Group<kPolynomialGroup>>;  // h, then s2
using PointStream = hls::stream<Group<kPointGroup>>;

// Of both those streams. It holds a whole point, so hashing never waits for the checker, and its
// time says nothing about the message.
constexpr unsigned kDeepFifo = kPointGroup == 1 ? 1024 : 512;
constexpr unsigned kHashFifo = 16;  // the samples of 16 words outlast the sponge's 24 rounds

// From the reader to the checker. Each job ends with exactly one of the last four.
enum class Action : uint8_t {
  kTransformKey,  // h follows
  kMultiply,      // s2 follows
  kJudge,         // the point follows
  kSendContext,   // the nonce and the saved hash follow
  kRefuse,
  kZeroize,  // kDeepFifo groups of zeros follow on both streams
};

struct CheckOrder {
  Action action;
  Unsigned<4> logn;
  Status status;    // for kRefuse
  Signed<34> room;  // for kJudge: the bound, less the squared norm of s2
};

// From the reader to the unit that hashes to the point.
struct PointRequest {
  Unsigned<4> logn;
  bool zeroize;
};

}  // namespace verifier
}  // namespace falcon

#endif  // FALCON_VERIFY_LINKS_H_
