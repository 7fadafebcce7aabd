// A signature's place in its walk. The ticket travels round the lane with the signature's current
// piece of work, so no unit keeps track of it.
#ifndef FALCON_SIGN_TICKET_H_
#define FALCON_SIGN_TICKET_H_

#include "common/complex.h"
#include "common/parity.h"
#include "sign/contexts.h"

namespace falcon {
namespace signer {

// What comes next.
enum class Step : uint8_t {
  kNone,
  // walker/ff_sampling.h has the order of these,
  kSplit,
  kAdjust,
  kMerge,
  // and walker/target.h of these, which come first.
  kLoadPoint,
  kFftLayer,
  kRightTarget,
  kLeftTarget,
  kOfScheme,  // and those after it (scheme.h)
};

struct Ticket {
  LaneContext context;
  Key key;
  Step step;
  Level level;
  // The leaves are numbered from the left, and sampled from the right. This is the one that the
  // walk is heading for or, on the way up, coming from. Its bits are the path to it: 1 for right.
  Below<kMaxDegree> leaf;
};

inline Ticket first_ticket(LaneContext context, Key key) {
  return {context, key, Step::kLoadPoint, key.logn(), key.degree() - 1};
}

// The leaf of the coefficients j and j + n/2 of z1 or z0. Each step down the tree splits a
// polynomial into its even and odd coefficients, so the path to it is j with the bits reversed.
inline unsigned leaf_of_pair(bool is_large, bool is_z1, unsigned j) {
  unsigned reversed = 0;
  for (unsigned bit = 0; bit < kMaxLogn - 1; ++bit) {
#pragma HLS UNROLL
    reversed |= (j >> bit) % 2 << (kMaxLogn - 2 - bit);
  }
  const unsigned leaf = is_z1 * kMaxWords + reversed;
  return is_large ? leaf : leaf / 2;
}

inline bool is_in_z1(Ticket ticket) { return (ticket.leaf & ticket.key.words()) != 0; }

// ffSampling takes a polynomial from its last pair to its first. A scheme without a tree goes from
// the first to the last.
inline bool completes_polynomial(Ticket ticket) {
  return ((ticket.key.is_falcon() ? +ticket.leaf : ~ticket.leaf) & (ticket.key.words() - 1)) == 0;
}

// Centres and samples lie within +-2^18 for every key that loads (docs/signer.md).
constexpr unsigned kCentreBits = 19;
using Sample = Signed<kCentreBits + 1>;

// Two integers that make a complex word.
struct IntegerPair {
  Sample re;
  Sample im;

  friend bool parity_of(IntegerPair z) {
    return falcon::parity_of(uint32_t{Unsigned<kCentreBits + 1>::wrap(z.re ^ z.im)});
  }
};

// Asks for two integers from the discrete Gaussians of deviation 1 / leaf around the centres.
struct SampleRequest {
  Ticket ticket;
  Complex centres;
  Real leaf;
  bool parity;  // of those three reals; wrong too if the lane has met damage

  static SampleRequest of(Ticket ticket, WithParity<Complex> centres, WithParity<Real> leaf) {
    return {ticket, centres.value, leaf.value, centres.parity != leaf.parity};
  }
  bool is_damaged() const { return (parity_of(centres) != parity_of(leaf)) != parity; }
};

struct SampleReply {
  Ticket ticket;
  IntegerPair z;
  Faults faults;
};

// From the sampler to the collector.
struct Samples {
  SampleReply reply;
  Below<kGroupLanes> member;
  bool is_wipe;
};

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_TICKET_H_
