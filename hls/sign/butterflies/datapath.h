// A lane's memories, and how a butterfly's words come out of them and its results go in.
#ifndef FALCON_SIGN_BUTTERFLIES_DATAPATH_H_
#define FALCON_SIGN_BUTTERFLIES_DATAPATH_H_

#include "common/reuse.h"
#include "common/units.h"
#include "sign/butterflies/butterfly.h"
#include "sign/butterflies/pass_cursor.h"

namespace falcon {
namespace signer {

// A word of the key may be a scaled square root, and can be read this many cycles after its
// butterfly began. Key expansion has no shorter pass.
constexpr unsigned kKeyLatency =
    kButterflyLatency + kDivideLatency + kMultiplyLatency + kSteeringLatency;
static_assert(kKeyLatency <= kMaxWords / 2, "a pass over a key of degree 512 hides the latency");

// What a lane has found since its last wipe.
struct Report {
  bool is_no_solution;   // fG - gF is not q
  bool is_out_of_range;  // a leaf that the sampler cannot take, or what the scheme refuses
  bool is_damaged;
};

struct Datapath {
  Workspace workspace;
  ExpandedKeys keys;
  Report report;
};

// What run_passes promises of the Datapath's memories.
struct Reuse {
  ReuseCheck<kButterflyLatency> workspace;
  ReuseCheck<kKeyLatency> pages, leaves;

  void next_iteration() {
    workspace.next_iteration();
    pages.next_iteration();
    leaves.next_iteration();
  }
};

// What a butterfly takes from streams.
struct Arrivals {
  bool has_integers;
  WithParity<IntegerPair> integers;
  bool has_word;  // for an operation of the scheme's own
  WithParity<Complex> word;

  bool is_damaged() const {
    // GUARD: parity_of_operands
    return (has_integers && integers.is_damaged()) || (has_word && word.is_damaged());
  }
};

// A word of the key, or else a twiddle.
inline Complex fetch_factor(Datapath& lane, Reuse& reuse, const Pass& pass, unsigned butterfly,
                            bool is_needed) {
  const unsigned slot = pass.next.key.slot, index = pass.factor.index(butterfly);
  const bool reads_key = is_needed && pass.factor.is_in_key;
  WithParity<Complex> word = unspecified<WithParity<Complex>>();
  if (reads_key) word = lane.keys.read(slot, pass.factor.page, index);
  reuse.pages.read(ExpandedKeys::row_of(slot, pass.factor.page, index), reads_key);
  lane.report.is_damaged |= reads_key && word.is_damaged();
  return select(reads_key, word.value, kTwiddles[index]);
}

inline Fetched fetch_operands(Datapath& lane, Reuse& reuse, const Place& now, bool issues,
                              Needs needs, const Arrivals& arrived) {
  const Pass& pass = now.pass;
  const Access u = {issues && needs.u, pass.from.first | now.from};
  const Access v = {issues && needs.v, pass.from.second | now.from};
  const Access z = {issues && pass.operation == Operation::kAdjust, pass.z_from | now.index};
  const Workspace::Words words = lane.workspace.read(u, v, z, reuse.workspace);
  lane.report.is_damaged |= words.is_damaged || arrived.is_damaged();

  IntegerPair integers = pass.z;
  if (arrived.has_integers) integers = arrived.integers.value;
  return {words,
          u.address,
          v.address,
          z.address,
          {Real(integers.re), Real(integers.im)},
          fetch_factor(lane, reuse, pass, now.index, issues && needs.factor)};
}

// The sampler checks its parity.
inline WithParity<Real> fetch_leaf(Datapath& lane, Reuse& reuse, Ticket ticket, bool is_needed) {
  WithParity<Real> leaf = unspecified<WithParity<Real>>();
  if (is_needed) leaf = lane.keys.leaf(ticket.key.slot, ticket.leaf);
  reuse.leaves.read(ticket.key.slot * kMaxDegree + ticket.leaf, is_needed);
  return leaf;
}

inline void keep_in_workspace(Datapath& lane, Reuse& reuse, const Place& now, Results out) {
  const Pass& pass = now.pass;
  lane.workspace.write({writes_two_words(pass.operation), pass.to.first | now.to}, out.first,
                       {pass.destination == Destination::kWorkspace, pass.to.second | now.to},
                       out.result, reuse.workspace);
}

inline bool rounds_to_q(Complex x) {
  return !is_negative(x.re) && !is_smaller(x.re, kQ - 0.5) && is_smaller(x.re, kQ + 0.5) &&
         is_smaller(x.im, 0.5);
}

inline bool is_in_range(Real leaf, unsigned logn) {
  // GUARD: lowest_leaf
  return !is_smaller(leaf, kLowestLeaf) && is_smaller(leaf, leaf_limit(logn));
}

// The destinations that only key expansion has. A scheme's root shares the leaves' operators.
template <typename Steps>
void keep_in_key(Datapath& lane, Reuse& reuse, const Pass& pass, unsigned index, Complex result) {
  const Key key = pass.next.key;
  const Destination destination = pass.destination;
  const bool divides = destination == Destination::kKeyReciprocal;
  const bool keeps_root = Steps::keeps_root(destination);
  Real root = unspecified<Real>();
  if (keeps_root || destination == Destination::kLeaves) {
    root = square_root(keeps_root ? magnitude(result.re) : result.re) *
           (keeps_root ? Steps::scale_of_root(key) : inverse_sigma(key.logn()));
  }
  if (divides || keeps_root || destination == Destination::kKey) {
    const Real reciprocal = 1 / (divides ? result.re : 1);
    lane.keys.write(
        key.slot, pass.factor.page, index,
        with_parity(select(divides || keeps_root, {keeps_root ? root : reciprocal, 0}, result)));
    reuse.pages.write(ExpandedKeys::row_of(key.slot, pass.factor.page, index));
  }
  if (destination == Destination::kLeaves) {
    lane.keys.leaf(key.slot, index) = with_parity(root);
    reuse.leaves.write(key.slot * kMaxDegree + index);
    lane.report.is_out_of_range |= is_negative(result.re) || !is_in_range(root, key.logn());
  }
  lane.report.is_no_solution |= destination == Destination::kNtruCheck && !rounds_to_q(result);
  lane.report.is_out_of_range |= Steps::is_out_of_range(pass, result);
}

inline void wipe(Datapath& lane, Wipe extent, unsigned slot) {
  constexpr unsigned kSteps =
      Workspace::kRows > ExpandedKeys::kWipeSteps ? Workspace::kRows : ExpandedKeys::kWipeSteps;
  constexpr unsigned kForKey = ExpandedKeys::kWipeSteps - ExpandedKeys::kStepsThatLoadingFills;
  constexpr unsigned kStepsForLoading = Workspace::kRows > kForKey ? Workspace::kRows : kForKey;
  static_assert(kSteps == ExpandedKeys::kWipeSteps, "a lane has at most 8 contexts");

  // GUARD: wipe_before_loading
  const unsigned first_step = extent == Wipe::kForLoading ? kSteps - kStepsForLoading : 0;
  const bool all = extent == Wipe::kAllKeys;
wipe_slots:
  for (Below<kKeySlots + 1> each = all ? 0 : slot; each != (all ? kKeySlots : slot + 1); ++each) {
#pragma HLS PIPELINE off
  wipe_lane:
    for (Below<kSteps + 1> step = first_step; step != kSteps; ++step) {
#pragma HLS PIPELINE II = 1
      // GUARD: wipe_keys
      lane.keys.wipe_step(each, step);
      // GUARD: wipe_workspace
      lane.workspace.wipe_row(step);
    }
  }
  lane.report = {};
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_BUTTERFLIES_DATAPATH_H_
