// How the signer's units name a key, and a signature that is under way.
#ifndef FALCON_SIGN_CONTEXTS_H_
#define FALCON_SIGN_CONTEXTS_H_

#include <stdint.h>

#include "common/parameters.h"
#include "common/profile.h"
#include "common/sized.h"

// Native tests define this to reach a unit's state, which no port shows.
#ifndef FALCON_EXPOSE
#define FALCON_EXPOSE(state)
#endif

namespace falcon {
namespace signer {

constexpr unsigned bits_to_count(unsigned count) {
  return count <= 2 ? 1 : 1 + bits_to_count((count + 1) / 2);
}

// A number below kCount.
template <unsigned kCount>
using Below = Unsigned<bits_to_count(kCount)>;

// The lanes of a group share their keys and their sampler. Lane l is member l % kGroupLanes of
// group l / kGroupLanes.
constexpr unsigned kGroupLanes = kSignLanes == 1 ? 1 : kSignLanes % 3 == 0 ? 3 : 2;
constexpr unsigned kGroups = kSignLanes / kGroupLanes;

// A context holds one job, from its order to its answer. Memory is counted in jobs of degree 1024
// (kSignContexts), each of which also fills its context's twin: 2k and 2k + 1 are twins.
constexpr unsigned kContexts = 2 * kSignContexts;

// Context c of the signer is context c % kLaneContexts of lane c / kLaneContexts.
constexpr unsigned kLaneContexts = kContexts / kSignLanes;
using Context = Below<kContexts>;
using LaneContext = Below<kLaneContexts>;

// A polynomial of degree n takes n/2 complex words. Before its FFT, word j holds the coefficients j
// and j + n/2; afterwards the words are in the reference's order.
constexpr unsigned kMaxWords = kMaxDegree / 2;
using WordIndex = Below<kMaxWords>;

// Of the tree or of an FFT. Its polynomials have the degree 2^level.
using Level = Unsigned<4>;

struct Key {
  Below<kKeySlots> slot;
  bool is_large;  // of degree 1024
  Scheme scheme;

  // In a build with one scheme these two are constants, so the other's hardware drops out.
  bool is_falcon() const { return falcon::is_falcon(scheme); }
  Scheme built_scheme() const { return falcon::built_scheme(scheme); }

  unsigned logn() const { return is_large ? kMaxLogn : kMinLogn; }
  unsigned degree() const { return is_large ? kMaxDegree : kMaxDegree / 2; }
  unsigned words() const { return degree() / 2; }
};

// What is forgotten, besides every context.
enum class Wipe : uint8_t {
  kForLoading,  // one key, whose successor then comes
  kOneKey,
  kAllKeys,
};

// What the clerk asks of a lane that has no signature under way.
struct Chore {
  Key key;
  Wipe wipe;  // kForLoading goes on to expand the key
};

// What went wrong in an attempt, if anything.
struct Faults {
  bool gave_up;  // the sampler accepted nothing for too long
  bool damaged;  // a word was read with the wrong parity
};

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_CONTEXTS_H_
