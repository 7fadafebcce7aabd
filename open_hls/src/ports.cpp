#include "ports.h"

#include <llvm/ADT/STLExtras.h>

namespace open_hls {
namespace {

bool collide(const Node& a, const Node& b) {
  const Region& region = *a.region;
  if (b.region != &region) return false;
  if (a.stage == b.stage)
    return a.is_shared_lut_read() || !a.guard || !b.guard || !region.exclusive(a, b);
  return region.is_pipelined() && (a.stage - b.stage) % region.interval == 0;
}

// Whether two users take an operand from the same wires.
bool same_source(const Node& user_a, const Node& a, const Node& user_b, const Node& b) {
  if (a.is_constant() && b.is_constant()) return llvm::APInt::isSameValue(a.constant, b.constant);
  const auto is_fresh = [](const Node& user, const Node& value) {
    return value.region == user.region && value.result_stage() == user.stage;
  };
  if (a.latency() > 0 && b.latency() > 0 && is_fresh(user_a, a) && is_fresh(user_b, b)) {
    return a.unit == b.unit && a.storage == b.storage && a.port == b.port;
  }
  if (&a != &b) return false;
  if (!a.region || a.is_stable) return true;
  return user_a.region->is_pipelined() ? user_a.stage == user_b.stage
                                       : is_fresh(user_a, a) == is_fresh(user_b, b);
}

// The multiplexer inputs that the node would add; among equals, the port with fewer users wins.
size_t binding_cost(const Node& node, const std::vector<Node*>& users) {
  constexpr size_t kNewInput = 1000;
  size_t cost = users.size();
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const bool is_there = llvm::any_of(users, [&](const Node* user) {
      return i < user->inputs.size() && same_source(node, *node.inputs[i], *user, *user->inputs[i]);
    });
    if (!is_there) cost += kNewInput;
  }
  return cost;
}

void swap_operands(Node& node) {
  std::swap(node.inputs[0], node.inputs[1]);
  std::swap(node.negated[0], node.negated[1]);
}

}  // namespace

Pool pool_of(const Node& node) {
  if (node.op == Op::kUnit) {
    return {node.unit, 0, node.region->task->unit_counts.at(node.unit),
            std::string(node.unit->name) + " units"};
  }
  if (node.is_stream_access()) {
    const Channel& channel = *node.channel;
    return {&channel, node.is_on_write_side(), 1, "accesses of the stream " + channel.name};
  }
  if (!node.is_memory_access()) return {};
  const Storage& memory = *node.storage;
  if (memory.kind >= StorageKind::kTrueDualPort)
    return {&memory, 0, memory.ports, "ports of " + memory.name};
  if (node.op == Op::kStore) return {&memory, 0, 1, "write ports of " + memory.name};
  if (memory.shares_read_ports) {
    return {&memory, 1, static_cast<int>(memory.reads), "read ports of " + memory.name};
  }
  return memory.is_block_ram() ? Pool{&memory, 1, 1, "read ports of " + memory.name} : Pool{};
}

void PortTable::release(const Region& region) {
  for (auto& [port, users] : users_) {
    while (!users.empty() && users.back()->region == &region) users.pop_back();
  }
}

bool PortTable::bind(Node& node, const Pool& pool) {
  const bool commutes =
      node.op == Op::kUnit && (node.unit->name == "dadd" || node.unit->name == "dmul");
  std::optional<std::tuple<size_t, bool, int>> best;  // cost, swapped, port
  for (int port = pool.first; port < pool.first + pool.count; ++port) {
    const std::vector<Node*>& users = users_[{pool.owner, port}];
    if (llvm::any_of(users, [&](const Node* user) { return collide(node, *user); })) continue;
    if (node.is_shared_lut_read() && best) break;
    // Joining another branch's use costs no slot, and a full pipeline has none to spare.
    const bool shares_slot = llvm::any_of(users, [&](const Node* user) {
      return user->region == node.region && user->stage == node.stage;
    });
    const size_t slot_cost = node.region->is_pipelined() && !shares_slot ? 10000 : 0;
    for (const bool swapped : {false, true}) {
      if (swapped && !commutes) continue;
      if (swapped) swap_operands(node);
      const std::tuple option(slot_cost + binding_cost(node, users), swapped, port);
      if (swapped) swap_operands(node);
      if (!best || option < *best) best = option;
    }
  }
  if (!best) return false;
  if (std::get<1>(*best)) swap_operands(node);
  node.port = std::get<2>(*best);
  users_[{pool.owner, node.port}].push_back(&node);
  return true;
}

std::vector<Node*> PortTable::rivals(const Node& node, const Pool& pool) {
  std::vector<Node*> found;
  for (int port = pool.first; port < pool.first + pool.count; ++port) {
    llvm::copy_if(users_[{pool.owner, port}], std::back_inserter(found),
                  [&](const Node* user) { return user->region == node.region; });
  }
  return found;
}

}  // namespace open_hls
