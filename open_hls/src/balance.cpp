// Rebuilds chains of one associative operation as trees, as unrolled loops leave them long. What
// is ready first is combined first, and what one iteration hands to the next comes last.
#include <llvm/ADT/STLExtras.h>

#include <unordered_map>
#include <unordered_set>

#include "graph.h"
#include "passes.h"

namespace open_hls {
namespace {

// Widths are not known yet, so depth is counted in rough gate delays.
constexpr int kRecurrenceDepth = 1000;

int depth_of(const Node& node) {
  switch (node.op) {
    case Op::kResize:
    case Op::kSignExtend:
    case Op::kRead:
      return 0;
    case Op::kAnd:
    case Op::kOr:
    case Op::kXor:
    case Op::kSelect:
      return 1;
    case Op::kShiftLeft:
    case Op::kShiftRight:
    case Op::kShiftRightSigned:
      return node.inputs[1]->is_constant() ? 0 : 6;
    case Op::kMul:
      return 16;
    default:
      return 4 + 30 * node.latency();
  }
}

// The nodes on a path from a register's read to the write of the same register.
std::unordered_set<const Node*> find_recurrences(const Region& region) {
  std::unordered_set<const Node*> on_recurrence;
  for (const Node* write : region.nodes) {
    if (write->op != Op::kWrite) continue;
    std::unordered_map<const Node*, bool> reaches_read;
    const std::function<bool(const Node*)> visit = [&](const Node* node) {
      if (node->region != &region) return false;
      const auto known = reaches_read.find(node);
      if (known != reaches_read.end()) return known->second;
      bool reaches = node->op == Op::kRead && node->storage == write->storage;
      for (const Node* operand : node->operands()) reaches |= visit(operand);
      if (reaches) on_recurrence.insert(node);
      return reaches_read[node] = reaches;
    };
    visit(write);
  }
  return on_recurrence;
}

class Balancer {
 public:
  explicit Balancer(Design& design) : design_(design) {
    for (const Region& region : design.regions) {
      for (const Node* node : region.nodes) {
        for (const Node* operand : node->operands()) users_[operand].push_back(node);
      }
    }
  }

  void balance(Region& region) {
    on_recurrence_ = find_recurrences(region);
    depths_.clear();
    Graph graph(design_, region);
    for (Node* node : std::exchange(region.nodes, {})) {
      if (is_associative(*node) && !is_inner_link(*node)) rebuild(graph, *node);
      note_depth(*node);
      region.nodes.push_back(node);
    }
  }

 private:
  static bool is_associative(const Node& node) {
    return node.op == Op::kAdd || node.op == Op::kAnd || node.op == Op::kOr || node.op == Op::kXor;
  }

  bool is_inner_link(const Node& node) {
    const std::vector<const Node*>& users = users_[&node];
    return users.size() == 1 && users[0]->op == node.op && users[0]->region == node.region;
  }

  void collect_leaves(const Node& link, std::vector<Node*>& leaves) {
    for (Node* input : link.inputs) {
      if (input->op == link.op && is_inner_link(*input)) {
        collect_leaves(*input, leaves);
      } else {
        leaves.push_back(input);
      }
    }
  }

  int note_depth(const Node& node) {
    int deepest = 0;
    for (const Node* operand : node.operands()) deepest = std::max(deepest, depths_[operand]);
    return depths_[&node] = deepest + depth_of(node);
  }

  void rebuild(Graph& graph, Node& root) {
    std::vector<Node*> leaves;
    collect_leaves(root, leaves);
    // A constant mask is free where it stands, and may be what makes a value narrow.
    const auto is_constant = [](const Node* leaf) { return leaf->is_constant(); };
    if (leaves.size() < 4 ||
        (root.op != Op::kAdd && root.bits > 1 && llvm::any_of(leaves, is_constant)))
      return;
    graph.block = root.block;
    graph.name = root.name;
    graph.where = root.where;
    std::multimap<int, Node*> waiting;
    for (Node* leaf : leaves) {
      waiting.emplace(depths_[leaf] + (on_recurrence_.count(leaf) ? kRecurrenceDepth : 0), leaf);
    }
    while (waiting.size() > 2) {
      const auto first = waiting.extract(waiting.begin());
      const auto second = waiting.extract(waiting.begin());
      Node* joined = graph.binary(root.op, first.mapped(), second.mapped());
      note_depth(*joined);
      waiting.emplace(second.key() + depth_of(root), joined);
    }
    root.inputs = {waiting.rbegin()->second, waiting.begin()->second};
  }

  Design& design_;
  std::unordered_map<const Node*, std::vector<const Node*>> users_;
  std::unordered_map<const Node*, int> depths_;
  std::unordered_set<const Node*> on_recurrence_;
};

}  // namespace

void balance_chains(Design& design) {
  Balancer balancer(design);
  for (Region& region : design.regions) balancer.balance(region);
}

}  // namespace open_hls
