// Appends nodes to a region, folding what is trivially constant.
#pragma once

#include "design.h"

namespace open_hls {

class Graph {
 public:
  Graph(Design& design, Region& region) : design_(design), region_(region) {}

  // Stamped on every new node.
  unsigned block = 0;
  unsigned fences = 0;
  std::string name;
  Location where;

  Node* add(Op op, unsigned bits, std::vector<Node*> inputs);
  Node* constant(const llvm::APInt& value);
  Node* constant(unsigned bits, uint64_t value) { return constant(llvm::APInt(bits, value)); }
  Node* binary(Op op, Node* a, Node* b) { return add(op, a->bits, {a, b}); }
  Node* with_constant(Op op, Node* a, uint64_t b) { return binary(op, a, constant(a->bits, b)); }
  Node* compare(Op op, Node* a, Node* b) { return add(op, 1, {a, b}); }
  Node* select(Node* condition, Node* a, Node* b);
  Node* resize(Node* value, unsigned bits);
  Node* slice(Node* value, unsigned low, unsigned bits);
  // A balanced tree of an associative operation.
  Node* reduce(Op op, llvm::ArrayRef<Node*> values);

  // On guards, where null means always.
  Node* negate(Node* guard);
  Node* both(Node* a, Node* b);
  Node* either(Node* a, Node* b);

  // The value of the one choice whose guard holds.
  using Choice = std::pair<Node*, Node*>;  // guard, value
  Node* choose(const std::vector<Choice>& choices);

 private:
  Choice choose_among(llvm::ArrayRef<Choice> choices);

  Design& design_;
  Region& region_;
};

// Gives each node the value that `rewrite` builds for it, unless that is null.
void replace_nodes(Design& design, llvm::function_ref<Node*(Graph&, const Node&)> rewrite);

}  // namespace open_hls
