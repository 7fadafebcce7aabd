// The order that accesses to one register, memory or stream must keep.
#pragma once

#include "design.h"

namespace open_hls {

// `later`, `distance` iterations on, comes at least `gap` cycles after `earlier`.
struct Order {
  Node* earlier;
  Node* later;
  int gap;
  int distance;
};

std::vector<Order> find_orders(const Design& design, const Region& region);

// The nodes on a cycle from one iteration to the next, or on the way to deciding whether there is
// one.
std::set<const Node*> find_recurrences(const Design& design, const Region& region);

// Whether two nodes can touch the same word of a memory, or the same stream, with an effect.
bool may_conflict(const Node& a, const Node& b);

// A load sees a store of an earlier cycle, but not one of its own; in an UltraRAM it may.
inline int required_gap(const Node& earlier) {
  return earlier.has_effect() || (earlier.op == Op::kLoad && earlier.storage->is_ultra) ? 1 : 0;
}

}  // namespace open_hls
