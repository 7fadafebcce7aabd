// One DSP multiplies 27 by 18 signed bits. A wider product becomes a sum of such pieces, which the
// scheduler can spread over cycles.
#include "graph.h"
#include "passes.h"

namespace open_hls {
namespace {

// Unsigned bits of a piece; the top piece of a signed operand has the sign besides.
constexpr unsigned kWidePiece = kDspWideBits - 1;
constexpr unsigned kNarrowPiece = kDspNarrowBits - 1;
constexpr size_t kMostShiftedTerms = 4;

unsigned piece_count(const Node& operand, unsigned size) {
  const llvm::ConstantRange& range = range_of(operand);
  const unsigned magnitude = significant_bits(range) - (is_shorter_signed(range) ? 1 : 0);
  return std::max(1U, (magnitude + size - 1) / size);
}

Node* piece(Graph& graph, Node* operand, unsigned size, unsigned index) {
  const bool is_top = index + 1 == piece_count(*operand, size);
  const bool keeps_sign = is_top && is_shorter_signed(range_of(*operand));
  Node* shifted = graph.with_constant(keeps_sign ? Op::kShiftRightSigned : Op::kShiftRight, operand,
                                      index * size);
  return is_top ? shifted : graph.with_constant(Op::kAnd, shifted, (uint64_t{1} << size) - 1);
}

// Pieces that affect only bits that nobody needs are dropped later, with all other dead values.
Node* sum_of_pieces(Graph& graph, const Node& product) {
  Node* a = product.inputs[0];
  Node* b = product.inputs[1];
  const auto pieces = [&](const Node* wide, const Node* narrow) {
    return piece_count(*wide, kWidePiece) * piece_count(*narrow, kNarrowPiece);
  };
  if (pieces(b, a) < pieces(a, b)) std::swap(a, b);
  if (pieces(a, b) == 1) return nullptr;
  std::multimap<unsigned, Node*> by_weight;
  for (unsigned i = 0; i < piece_count(*a, kWidePiece); ++i) {
    for (unsigned j = 0; j < piece_count(*b, kNarrowPiece); ++j) {
      const unsigned weight = i * kWidePiece + j * kNarrowPiece;
      if (weight >= product.bits) continue;
      Node* wide = piece(graph, a, kWidePiece, i);
      Node* part = graph.binary(Op::kMul, wide, piece(graph, b, kNarrowPiece, j));
      by_weight.emplace(weight, graph.with_constant(Op::kShiftLeft, part, weight));
    }
  }
  std::vector<Node*> terms;
  for (const auto& [weight, term] : by_weight) terms.push_back(term);
  return graph.reduce(Op::kAdd, terms);
}

// For a constant with few digits in its non-adjacent form, which has the fewest.
Node* sum_of_shifts(Graph& graph, const Node& product) {
  const bool first_is_constant = product.inputs[0]->is_constant();
  const Node& factor = *product.inputs[first_is_constant ? 0 : 1];
  if (!factor.is_constant()) return nullptr;
  std::vector<Node*> added;
  std::vector<Node*> subtracted;
  llvm::APInt rest = factor.constant;
  for (unsigned bit = 0; bit < product.bits; ++bit, rest.lshrInPlace(1)) {
    if (!rest[0]) continue;
    const bool negative = rest.getBitWidth() > 1 && rest[1];
    (negative ? subtracted : added)
        .push_back(
            graph.with_constant(Op::kShiftLeft, product.inputs[first_is_constant ? 1 : 0], bit));
    if (negative) ++rest;
  }
  if (added.size() + subtracted.size() > kMostShiftedTerms) return nullptr;
  Node* sum = added.empty() ? graph.constant(product.bits, 0) : graph.reduce(Op::kAdd, added);
  return subtracted.empty() ? sum : graph.binary(Op::kSub, sum, graph.reduce(Op::kAdd, subtracted));
}

}  // namespace

void split_multipliers(Design& design) {
  replace_nodes(design, [](Graph& graph, const Node& node) -> Node* {
    if (node.op != Op::kMul) return nullptr;
    Node* sum = sum_of_shifts(graph, node);
    return sum ? sum : sum_of_pieces(graph, node);
  });
}

}  // namespace open_hls
