// Turns a recursion over the Falcon tree into a table, while the signer is compiled.
//
// Hardware has no call stack, and a ticket needs none: its level is the depth of the recursion, and
// the bits of its leaf say which call each level is in. So what follows a step depends only on that
// step, its level, and whether it is in the right half of its node.
#ifndef FALCON_SIGN_WALKER_WALK_TABLE_H_
#define FALCON_SIGN_WALKER_WALK_TABLE_H_

#include "sign/ticket.h"

namespace falcon {
namespace signer {

// A node whose polynomials have the degree 2^level.
struct TreeNode {
  unsigned level;
  unsigned first_leaf;

  constexpr bool is_leaf() const { return level == 0; }
  constexpr unsigned last_leaf() const { return first_leaf + (1u << level) - 1; }
  constexpr TreeNode left() const { return {level - 1, first_leaf}; }
  constexpr TreeNode right() const { return {level - 1, left().last_leaf() + 1}; }
};

// From one ticket to the next.
struct Move {
  Step step;
  uint8_t level;
  bool takes_next_leaf;  // the one to the left
};

// For kSplit, kAdjust and kMerge.
constexpr unsigned row_of_move(Step step, bool is_right, unsigned level) {
  return index_below<4>(unsigned(step)) * 32 + is_right * 16 + level;
}

struct WalkTable {
  Move moves[row_of_move(Step::kMerge, true, kMaxLogn) + 1];
};

// Hears a recursion's steps, and notes what follows each.
class Walk {
 public:
  // A polynomial of degree 2 is one complex word, whose two parts are its halves. So it takes no
  // pass to split or to merge.
  constexpr void split_into(TreeNode child) {
    if (!child.is_leaf()) note(Step::kSplit, child.level + 1, child.last_leaf());
  }
  constexpr void merge_from(TreeNode child) {
    if (!child.is_leaf()) note(Step::kMerge, child.level + 1, child.first_leaf);
  }
  constexpr void adjust(TreeNode node) { note(Step::kAdjust, node.level, node.right().first_leaf); }

  // Nor does a leaf take a pass: the one that makes its centres sends them to the sampler.
  constexpr void sample() {
    fits_tickets_ &=
        (step_ == Step::kSplit && level_ == 2) || (step_ == Step::kAdjust && level_ == 1);
  }

  constexpr WalkTable table() const { return table_; }
  constexpr bool fits_tickets() const { return fits_tickets_; }

 private:
  constexpr void note(Step step, unsigned level, unsigned leaf) {
    if (step_ != Step::kNone) {
      Move& move = table_.moves[row_of_move(step_, (leaf_ >> (level_ - 1)) % 2 != 0, level_)];
      if (move.step == Step::kNone) move = {step, uint8_t(level), leaf != leaf_};
      fits_tickets_ &=
          move.step == step && move.level == level && leaf_ - move.takes_next_leaf == leaf;
    }
    step_ = step;
    level_ = level;
    leaf_ = leaf;
  }

  WalkTable table_ = {};
  bool fits_tickets_ = true;
  Step step_ = Step::kNone;  // the latest, like the next two
  unsigned level_ = 0, leaf_ = 0;
};

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_WALKER_WALK_TABLE_H_
