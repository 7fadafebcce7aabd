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

std::vector<Order> find_orders(const Region& region);

// Whether two nodes can touch the same word of a memory, or the same stream, with an effect.
bool may_conflict(const Node& a, const Node& b);

// A load sees a store of an earlier cycle, but not one of its own.
inline int required_gap(const Node& earlier) { return earlier.has_effect() ? 1 : 0; }

}  // namespace open_hls
