#include "orders.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

#include "passes.h"

namespace open_hls {
namespace {

void order_pair(const Region& region, Node& first, Node& second, std::vector<Order>& orders) {
  const auto promised = region.dependences.find(first.storage);
  const Dependence dependence =
      promised == region.dependences.end() ? Dependence{} : promised->second;
  if (dependence.within_iteration && !region.exclusive(first, second)) {
    orders.push_back({&first, &second, required_gap(first), 0});
  }
  if (!region.is_pipelined() || dependence.distance == 0) return;
  for (const auto& [earlier, later] : {std::pair(&first, &second), std::pair(&second, &first)}) {
    const bool is_promised =
        !dependence.only_reads || (earlier->op == Op::kStore && later->op == Op::kLoad);
    orders.push_back(
        {earlier, later, required_gap(*earlier), is_promised ? dependence.distance : 1});
  }
}

bool is_fenced(const Region& region, const Node& first, const Node& second) {
  const auto object = [](const Node& node) {
    return node.channel ? Object(node.channel) : Object(node.storage);
  };
  for (unsigned index = first.fences; index < second.fences; ++index) {
    const Fence& fence = region.fences[index];
    if (fence.earlier.count(object(first)) && fence.later.count(object(second)) &&
        region.ancestors[fence.block].count(first.block) &&
        region.ancestors[second.block].count(fence.block)) {
      return true;
    }
  }
  return false;
}

// Without a fence two accesses may share a cycle, but one that can wait is not put ahead of those
// before it, which it would only hold up.
bool keeps_order_across_streams(const Region& region, const Node& first, const Node& second) {
  if (!first.is_stream_access() || !second.uses_stream() || region.exclusive(first, second)) {
    return false;
  }
  if (!region.is_pipelined()) return true;
  return first.op == Op::kStreamWrite ? second.can_block
                                      : first.can_block && second.op == Op::kStreamWrite;
}

// Whether `probe` holds whenever the one-bit `node` has that value.
bool implies(const Node& node, bool value, const Node& probe) {
  if (&node == &probe) return value;
  if (node.bits != 1) return false;
  const auto input = [&](size_t position, bool wanted) {
    const Node& side = *node.inputs[position];
    return side.is_constant() ? side.constant.isOne() != wanted : implies(side, wanted, probe);
  };
  switch (node.op) {
    case Op::kXor:
      return node.inputs[1]->is_constant() && input(0, value != node.inputs[1]->constant.isOne());
    case Op::kAnd:
    case Op::kOr:
      return value == (node.op == Op::kAnd) ? input(0, value) || input(1, value)
                                            : input(0, value) && input(1, value);
    case Op::kSelect:
      return (input(1, value) || input(0, true)) && (input(2, value) || input(0, false));
    case Op::kResize:
      return node.inputs[0]->bits == 1 && input(0, value);
    default:
      return false;
  }
}

}  // namespace

void find_blocking_accesses(Design& design) {
  for (Region& region : design.regions) {
    for (const auto& [position, access] : llvm::enumerate(region.nodes)) {
      if (!access->is_stream_access()) continue;
      access->can_block = true;
      for (size_t i = position; access->guard && i-- > 0;) {
        const Node& earlier = *region.nodes[i];
        if (!may_conflict(*access, earlier) || region.exclusive(earlier, *access)) continue;
        if (!earlier.is_probe()) break;
        if (implies(*access->guard, true, earlier)) access->can_block = false;
      }
    }
  }
}

bool may_conflict(const Node& a, const Node& b) {
  if (a.uses_stream() || b.uses_stream()) {
    return a.uses_stream() && b.uses_stream() && a.channel == b.channel &&
           a.is_on_write_side() == b.is_on_write_side() && (a.has_effect() || b.has_effect());
  }
  if (!a.is_memory_access() || a.storage != b.storage || !(a.has_effect() || b.has_effect())) {
    return false;
  }
  const Node& here = *a.inputs[0];
  const Node& there = *b.inputs[0];
  return !here.is_constant() || !there.is_constant() || here.constant == there.constant;
}

std::vector<Order> find_orders(const Design& design, const Region& region) {
  std::vector<Order> orders;
  std::vector<Node*> accesses;
  std::map<const Storage*, Node*> reads;
  for (Node* node : region.nodes) {
    if (node->load) {
      orders.push_back({node, node->load, 0, 0});
      orders.push_back({node->load, node, 1, 1});
    }
    if (node->op == Op::kRead) reads[node->storage] = node;
    if (node->op == Op::kWrite && reads.count(node->storage)) {
      orders.push_back({reads[node->storage], node, 0, 0});
      orders.push_back({node, reads[node->storage], 1, 1});
    }
    if (!node->is_memory_access() && !node->uses_stream()) continue;
    for (Node* earlier : accesses) {
      if (may_conflict(*earlier, *node)) {
        order_pair(region, *earlier, *node, orders);
      } else if (is_fenced(region, *earlier, *node)) {
        orders.push_back({earlier, node, 1, 0});
      } else if (design.tasks.size() > 1 && !design.hostile &&
                 keeps_order_across_streams(region, *earlier, *node)) {
        orders.push_back({earlier, node, 0, 0});
      }
    }
    accesses.push_back(node);
  }
  return orders;
}

std::set<const Node*> find_recurrences(const Design& design, const Region& region) {
  using Edges = std::map<const Node*, std::vector<const Node*>>;
  Edges before, after;
  const auto join = [&](const Node* earlier, const Node* later) {
    before[later].push_back(earlier);
    after[earlier].push_back(later);
  };
  const auto reach = [](const Node* start, Edges& edges, const auto& is_allowed) {
    llvm::SetVector<const Node*> reached;
    reached.insert(start);
    for (size_t i = 0; i < reached.size(); ++i) {
      for (const Node* next : edges[reached[i]]) {
        if (is_allowed(next)) reached.insert(next);
      }
    }
    return reached;
  };
  const auto anything = [](const Node*) { return true; };

  std::vector<const Node*> carriers;
  for (const Node* node : region.nodes) {
    for (const Node* operand : node->operands()) join(operand, node);
  }
  for (const Order& order : find_orders(design, region)) {
    if (order.distance <= 1) join(order.earlier, order.later);
    if (order.distance == 1) carriers.push_back(order.later);
  }
  std::set<const Node*> found;
  for (const Node* carrier : carriers) {
    if (found.count(carrier)) continue;
    const auto later = reach(carrier, after, anything);
    const auto cycle = reach(carrier, before, [&](const Node* node) { return later.count(node); });
    found.insert(cycle.begin(), cycle.end());
  }
  for (const Node* node : region.nodes) {
    if (node->op != Op::kRepeat) continue;
    const auto causes = reach(node, before, anything);
    found.insert(causes.begin(), causes.end());
  }
  return found;
}

}  // namespace open_hls
