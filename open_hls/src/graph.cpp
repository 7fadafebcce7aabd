#include "graph.h"

#include <llvm/ADT/MapVector.h>

namespace open_hls {

Node* Graph::add(Op op, unsigned bits, std::vector<Node*> inputs) {
  Node& node = design_.node_pool.emplace_back(op, bits);
  node.inputs = std::move(inputs);
  node.region = &region_;
  node.block = block;
  node.fences = fences;
  node.name = name;
  node.where = where;
  region_.nodes.push_back(&node);
  return &node;
}

Node* Graph::constant(const llvm::APInt& value) {
  Node& node = design_.node_pool.emplace_back(Op::kConstant, value.getBitWidth());
  node.constant = value;
  node.range = llvm::ConstantRange(value);
  return &node;
}

Node* Graph::select(Node* condition, Node* a, Node* b) {
  if (!condition || a == b) return a;
  if (condition->is_constant()) return condition->constant.isOne() ? a : b;
  return add(Op::kSelect, a->bits, {condition, a, b});
}

Node* Graph::resize(Node* value, unsigned bits) {
  return value->bits == bits ? value : add(Op::kResize, bits, {value});
}

Node* Graph::slice(Node* value, unsigned low, unsigned bits) {
  return resize(low == 0 ? value : with_constant(Op::kShiftRight, value, low), bits);
}

Node* Graph::reduce(Op op, llvm::ArrayRef<Node*> values) {
  if (values.size() == 1) return values.front();
  Node* low = reduce(op, values.take_front(values.size() / 2));
  Node* high = reduce(op, values.drop_front(values.size() / 2));
  return binary(op, low, high);
}

Node* Graph::negate(Node* guard) {
  return guard ? with_constant(Op::kXor, guard, 1) : constant(1, 0);
}

Node* Graph::both(Node* a, Node* b) {
  const auto always = [](const Node* guard) {
    return !guard || (guard->is_constant() && guard->constant.isOne());
  };
  if (always(a)) return always(b) ? nullptr : b;
  return always(b) ? a : binary(Op::kAnd, a, b);
}

Node* Graph::either(Node* a, Node* b) { return a && b ? binary(Op::kOr, a, b) : nullptr; }

Node* Graph::choose(const std::vector<Choice>& choices) {
  llvm::MapVector<Node*, Node*> guard_of;
  for (const auto& [guard, value] : choices) {
    const auto [entry, is_new] = guard_of.insert({value, guard});
    if (!is_new) entry->second = either(entry->second, guard);
  }
  std::vector<Choice> distinct;
  for (const auto& [value, guard] : guard_of) distinct.emplace_back(guard, value);
  return choose_among(distinct).second;
}

Graph::Choice Graph::choose_among(llvm::ArrayRef<Choice> choices) {
  if (choices.size() == 1) return choices.front();
  const Choice low = choose_among(choices.take_front(choices.size() / 2));
  const Choice high = choose_among(choices.drop_front(choices.size() / 2));
  return {either(low.first, high.first), select(low.first, low.second, high.second)};
}

void replace_nodes(Design& design, llvm::function_ref<Node*(Graph&, const Node&)> rewrite) {
  for (Region& region : design.regions) {
    Graph graph(design, region);
    for (Node* node : std::exchange(region.nodes, {})) {
      graph.block = node->block;
      graph.name = node->name;
      graph.where = node->where;
      if (Node* replacement = rewrite(graph, *node)) {
        node->op = Op::kResize;
        node->limit = node->range;
        node->inputs = {replacement};
      }
      region.nodes.push_back(node);
    }
  }
}

}  // namespace open_hls
