// ffSampling (specification 1.2, algorithm 11). The compiler runs the recursion, and the walker
// follows the table that it leaves.
#ifndef FALCON_SIGN_WALKER_FF_SAMPLING_H_
#define FALCON_SIGN_WALKER_FF_SAMPLING_H_

#include "sign/butterflies/pass.h"
#include "sign/walker/walk_table.h"

namespace falcon {
namespace signer {

// Samples (z0, z1) around the node's target (t0, t1).
constexpr void ff_sampling(Walk& walk, TreeNode node) {
  if (node.is_leaf()) return walk.sample();  // z0 = SamplerZ(t0, sigma'), z1 = SamplerZ(t1, sigma')

  walk.split_into(node.right());    // t1 = splitfft(t1)
  ff_sampling(walk, node.right());  // z1 = ffSampling(t1, T1)
  walk.merge_from(node.right());    // z1 = mergefft(z1)

  walk.adjust(node);  // t0' = t0 + (t1 - z1) L10

  walk.split_into(node.left());    // t0 = splitfft(t0')
  ff_sampling(walk, node.left());  // z0 = ffSampling(t0, T0)
  walk.merge_from(node.left());    // z0 = mergefft(z0)
}

// The tree of degree 512 is the left half of this one.
constexpr Walk walk_of_largest_tree() {
  Walk walk;
  ff_sampling(walk, {kMaxLogn, 0});
  return walk;
}

constexpr Walk kWalk = walk_of_largest_tree();
static_assert(kWalk.fits_tickets(), "a ticket does not say what comes next in this recursion");
constexpr WalkTable kWalkTable = kWalk.table();

inline bool is_in_ff_sampling(Step step) {
  return step == Step::kSplit || step == Step::kAdjust || step == Step::kMerge;
}

// The samples themselves are the coefficients of the root's z0 and z1, so the merges after the last
// leaf are left out.
inline Ticket ticket_after(Ticket ticket, bool is_right) {
  const Move move = kWalkTable.moves[row_of_move(ticket.step, is_right, ticket.level)];
  const bool reaches_last_leaf = move.takes_next_leaf && ticket.leaf == 1;
  ticket.step = reaches_last_leaf ? Step::kNone : move.step;
  ticket.level = move.level;
  if (move.takes_next_leaf) --ticket.leaf;
  return ticket;
}

// The pass that does a ticket's step.
inline Pass ff_sampling_pass(Ticket ticket) {
  const Level level = ticket.level;
  const Address node = node_of(ticket, level), child = node_of(ticket, level - 1);
  const unsigned half_degree = (1u << level) / 2;
  const bool is_right = (ticket.leaf & half_degree) != 0;

  Pass pass = {};
  if (ticket.step == Step::kSplit) {
    pass = split_fft(child, node | is_right, level);
  } else if (ticket.step == Step::kAdjust) {
    const Factor l10 = key_page(tree_page(level), ticket.leaf / 2 & -half_degree).adjoint();
    pass = adjust_target(node, level, child, l10);
  } else if (is_right) {
    pass = merge_fft(halves_of(child), child, level);  // z1 waits there, since t1 is still needed
  } else {
    pass = merge_fft(neighbours_in(node), child, level);
  }
  pass.next = ticket_after(ticket, is_right);
  return pass;
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_WALKER_FF_SAMPLING_H_
