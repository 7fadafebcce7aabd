#include "orders.h"

namespace open_hls {
namespace {

void order_pair(const Region& region, Node& first, Node& second, std::vector<Order>& orders) {
  const auto promised = region.dependences.find(first.storage);
  const Dependence dependence =
      promised == region.dependences.end() ? Dependence{} : promised->second;
  if (dependence.within_iteration && !region.exclusive(first, second)) {
    orders.push_back({&first, &second, required_gap(first), 0});
  }
  if (region.is_pipelined() && dependence.distance > 0) {
    orders.push_back({&first, &second, required_gap(first), dependence.distance});
    orders.push_back({&second, &first, required_gap(second), dependence.distance});
  }
}

}  // namespace

bool may_conflict(const Node& a, const Node& b) {
  if (a.is_stream_access()) return a.op == b.op;
  if (!a.is_memory_access() || a.storage != b.storage || !(a.has_effect() || b.has_effect())) {
    return false;
  }
  const Node& here = *a.inputs[0];
  const Node& there = *b.inputs[0];
  return !here.is_constant() || !there.is_constant() || here.constant == there.constant;
}

std::vector<Order> find_orders(const Region& region) {
  std::vector<Order> orders;
  std::vector<Node*> accesses;
  std::map<const Storage*, Node*> reads;
  for (Node* node : region.nodes) {
    if (node->op == Op::kRead) reads[node->storage] = node;
    if (node->op == Op::kWrite && reads.count(node->storage)) {
      orders.push_back({reads[node->storage], node, 0, 0});
      orders.push_back({node, reads[node->storage], 1, 1});
    }
    if (!node->is_memory_access() && !node->is_stream_access()) continue;
    for (Node* earlier : accesses) {
      if (may_conflict(*earlier, *node)) order_pair(region, *earlier, *node, orders);
    }
    accesses.push_back(node);
  }
  return orders;
}

}  // namespace open_hls
