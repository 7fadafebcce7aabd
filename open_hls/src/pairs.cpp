// A butterfly's a + b and a - b take one adder with two results, which is a third smaller than two.
#include <llvm/ADT/STLExtras.h>

#include "passes.h"

namespace open_hls {
namespace {

bool are_partners(const Node& first, const Node& second) {
  return first.unit == second.unit && first.inputs == second.inputs &&
         first.block == second.block && first.negated[0] == second.negated[0] &&
         first.negated[1] != second.negated[1] && first.width == second.width && !first.is_pair;
}

}  // namespace

void pair_adders(Design& design) {
  const Operator* adder = find_operator("dadd");
  // The second result is taken as it leaves the module, so no latency can be made up behind it.
  const auto stated = design.latencies.find(adder);
  if (stated != design.latencies.end() && stated->second != adder->latency) return;

  for (Region& region : design.regions) {
    const auto is_adder_elsewhere = [&](const Node& node) {
      return node.unit == adder && node.region != &region;
    };
    // Only there does each operation have a unit to itself.
    if (region.interval != 1 || !region.task->nodes_where(is_adder_elsewhere).empty()) continue;
    std::vector<Node*> sums;
    for (Node* node : region.nodes) {
      if (node->unit != adder) continue;
      const auto first = llvm::find_if(sums, [&](Node* sum) { return are_partners(*sum, *node); });
      if (first == sums.end()) {
        sums.push_back(node);
        continue;
      }
      (*first)->is_pair = true;
      node->op = Op::kDifference;
      node->inputs = {*first};
      node->guard = nullptr;
      node->unit = nullptr;
      node->is_wiring = true;
    }
  }
}

}  // namespace open_hls
