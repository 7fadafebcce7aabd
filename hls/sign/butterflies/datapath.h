// One butterfly of a lane: how its words come out of the memories, and its results go in.
#ifndef FALCON_SIGN_BUTTERFLIES_DATAPATH_H_
#define FALCON_SIGN_BUTTERFLIES_DATAPATH_H_

#include "common/reuse.h"
#include "common/units.h"
#include "sign/butterflies/butterfly.h"
#include "sign/butterflies/integer_operands.h"
#include "sign/butterflies/key_ports.h"
#include "sign/butterflies/pass_cursor.h"

namespace falcon {
namespace signer {

struct GroupMemories {
  Workspace workspace;
  ExpandedKeys keys;
  bool is_damaged;  // since the last chore
};

// What a butterfly takes from streams.
struct Arrivals {
  bool wants_integers;  // which is known earlier in the cycle than whether it has them
  bool has_integers, has_v;
  IntegerOperands integers;
  bool has_word;  // for an operation of the scheme's own
  WithParity<Complex> word;

  bool is_damaged() const {
    // GUARD: parity_of_operands
    return (has_integers && integers.u.is_damaged()) || (has_v && integers.v.is_damaged()) ||
           (has_word && word.is_damaged());
  }
};

// What a lane does in one cycle.
struct Turn {
  bool issues;
  Place at;
  Needs needs;
  Arrivals arrived;

  WordIndex factor_index() const { return at.pass.factor.index(at.index); }

  PageRow page() const {
    const Pass& pass = at.pass;
    return {issues && needs.factor && pass.factor.is_in_key,
            ExpandedKeys::row_of(pass.next.key.slot, pass.factor.page, factor_index())};
  }
  LeafRow leaf() const {
    const Ticket& ticket = at.pass.next;
    return {issues && at.pass.has_leaf, ExpandedKeys::row_of_leaf(ticket.key.slot, ticket.leaf)};
  }
};

inline Fetched fetch_operands(const Workspace& workspace, unsigned member, const Turn& turn,
                              Complex key_word, const ReuseCheck<kButterflyLatency>& reuse) {
  const Place& at = turn.at;
  const Pass& pass = at.pass;
  const Access u = {turn.issues && turn.needs.u, pass.from.first | at.from};
  const Access v = {turn.issues && turn.needs.v, pass.from.second | at.from};
  const Access z = {turn.issues && pass.operation == Operation::kAdjust, pass.z_from | at.index};

  IntegerPair integers = pass.z;
  if (turn.arrived.wants_integers) integers = turn.arrived.integers.u.value;
  const ShortComplex of_v = turn.arrived.integers.v.value;
  return {workspace.read(member, u, v, z, reuse),
          u.address,
          v.address,
          z.address,
          {Real(integers.re), Real(integers.im)},
          {of_v.re.real(), of_v.im.real()},
          select(pass.factor.is_in_key, key_word, kTwiddles[turn.factor_index()])};
}

// Returns the word for the even banks. A result that leaves the workspace is always that one, so it
// takes no multiplexer of its own.
inline WithParity<Complex> keep_in_workspace(Workspace& workspace, unsigned member, const Place& at,
                                             const Results& out,
                                             ReuseCheck<kButterflyLatency>& reuse) {
  const Pass& pass = at.pass;
  const Access first = {writes_two_words(pass.operation), pass.to.first | at.to};
  const Access second = {pass.destination == Destination::kWorkspace, pass.to.second | at.to};
  const bool result_is_even = !second.is_used || second.address.bank() % 2 == 0;
#ifndef __SYNTHESIS__
  assert(result_is_even || !pass.has_leaf);
#endif
  const WithParity<Complex> even = with_parity(out.at(pass.operation, result_is_even));
  const WithParity<Complex> odd = with_parity(out.at(pass.operation, !result_is_even));
  workspace.write(member, first, second, pass.operation == Operation::kClear, even, odd, reuse);
  return even;
}

// The reference's floor takes -0 for -1, but none of its centres is ever -0 (docs/signer.md).
inline WithParity<Complex> as_centres(WithParity<Complex> word) {
  const Complex x = word.value;
  const bool turns_re = is_negative(x.re) && biased_exponent(x.re) == 0;
  const bool turns_im = is_negative(x.im) && biased_exponent(x.im) == 0;
  return {{negate_if(turns_re, x.re), negate_if(turns_im, x.im)},
          word.parity != (turns_re != turns_im)};
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_BUTTERFLIES_DATAPATH_H_
