// Puts wide comparisons on carry chains. Left as logic, a LUT mapper that has slack in its own
// model turns them into long ripples of LUTs; it cannot restructure a carry chain.
#include "graph.h"
#include "passes.h"

namespace open_hls {
namespace {

constexpr unsigned kLutInputs = 5;  // the sixth costs a mapper nearly as much as a second LUT
constexpr unsigned kFewestGroups = 3;
constexpr unsigned kNarrowestBorrow = 6;
// Against a constant, logic is much the smaller, and up to a word it is shallow enough.
constexpr unsigned kNarrowestBorrowWithConstant = 33;

// The low bits in which the two sides can differ, if the rest only extends those.
unsigned compared_bits(const Node& a, const Node& b) {
  const llvm::ConstantRange& left = range_of(a);
  const llvm::ConstantRange& right = range_of(b);
  return std::min(std::max(left.getActiveBits(), right.getActiveBits()),
                  std::max(left.getMinSignedBits(), right.getMinSignedBits()));
}

// One LUT compares each group of bits; adding 1 to those answers carries out if all are set.
Node* equal_by_carry(Graph& graph, Node* a, Node* b) {
  const unsigned bits = compared_bits(*a, *b);
  const unsigned size = a->is_constant() || b->is_constant() ? kLutInputs : 3;
  const unsigned groups = (bits + size - 1) / size;
  // A test of a few bits under a mask is small wherever they stand.
  const unsigned live_bits = std::min(bits, (ones_of(*a) | ones_of(*b)).popcount());
  if (live_bits <= (kFewestGroups - 1) * size) return nullptr;
  std::vector<Node*> answers;
  for (unsigned group = 0; group < groups; ++group) {
    const unsigned count = std::min(size, bits - group * size);
    Node* left = graph.slice(a, group * size, count);
    Node* same = graph.compare(Op::kEqual, left, graph.slice(b, group * size, count));
    answers.push_back(graph.with_constant(Op::kShiftLeft, graph.resize(same, groups + 1), group));
  }
  return graph.slice(graph.with_constant(Op::kAdd, graph.reduce(Op::kOr, answers), 1), groups, 1);
}

// The sign of a difference that is one bit wider than its operands.
Node* less_by_borrow(Graph& graph, const Node& comparison) {
  Node* a = comparison.inputs[0];
  Node* b = comparison.inputs[1];
  const bool with_constant = a->is_constant() || b->is_constant();
  if (compared_bits(*a, *b) < (with_constant ? kNarrowestBorrowWithConstant : kNarrowestBorrow))
    return nullptr;
  const Op extend = comparison.op == Op::kLessSigned ? Op::kSignExtend : Op::kResize;
  Node* left = graph.add(extend, a->bits + 1, {a});
  Node* right = graph.add(extend, a->bits + 1, {b});
  return graph.slice(graph.binary(Op::kSub, left, right), a->bits, 1);
}

}  // namespace

void chain_comparisons(Design& design) {
  replace_nodes(design, [](Graph& graph, const Node& node) -> Node* {
    if (node.op == Op::kEqual) return equal_by_carry(graph, node.inputs[0], node.inputs[1]);
    return node.op == Op::kLess || node.op == Op::kLessSigned ? less_by_borrow(graph, node)
                                                              : nullptr;
  });
}

}  // namespace open_hls
