// Modulo scheduling with chaining. Nodes are placed in program order, each as early as its
// operands, the clock period and the ports allow. Where an order between iterations is then broken,
// its later node gets a later earliest stage, and the region is placed again.
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <unordered_map>

#include "orders.h"
#include "passes.h"
#include "ports.h"
#include "timing.h"

namespace open_hls {
namespace {

// Thrown where more units than the fewest conceivable are needed, and no pragma forbids them.
struct TooFewUnits {
  const Operator* unit;
};

// Thrown where the II might still be met with less margin.
struct MissedInterval {};

constexpr int kProbeStage = 1000000;  // later than any schedule reaches

struct Placement {
  int earliest = 0;
  int delay = 0;                    // after its operands, in a hostile schedule
  const Node* pushed_by = nullptr;  // what set `earliest`
  const Node* waited_for = nullptr;
  double ready_ns = kClockToOutputNs;  // of its result
  std::vector<Order> orders;           // in which it is the later node
};

class RegionScheduler {
 public:
  RegionScheduler(const Design& design, Region& region, PortTable& ports, bool is_last_try)
      : design_(design), region_(region), ports_(ports), is_last_try_(is_last_try) {
    for (const Order& order : find_orders(design, region)) {
      if (order.distance == 0) {
        placements_[order.later].orders.push_back(order);
      } else {
        carried_.push_back(order);
      }
    }
  }

  // A look at an input stays, or an idle unit would not stand still. So does a pipeline's read,
  // which the next iteration mostly waits for, and one after a write, which does most harm early.
  void delay_streams(Design& design) {
    bool delays_reads = !region_.is_pipelined();
    for (const Node* node : region_.nodes) {
      if (node->op == Op::kStreamWrite) delays_reads = false;
      const bool may_wait = node->can_block && (node->is_on_write_side() || delays_reads);
      if (may_wait || node->op == Op::kHasRoom) placements_[node].delay = design.draw(4);
    }
  }

  void run() {
    // Each round settles at least one more link of a chain; beyond that, the chain is a cycle.
    const size_t most_rounds = is_last_try_ ? 64 + std::min<size_t>(carried_.size(), 64) : 24;
    for (size_t round = 0;; ++round) {
      const Node* moved = place_all();
      if (!moved) moved = enforce_carried_orders();
      if (!moved) break;
      if (round == most_rounds)
        refuse("this chain from one iteration to the next is too long" + describe_losing_cycle());
    }
    place_exits();
  }

 private:
  // Returns a node that has to move, if placing must start over.
  const Node* place_all() {
    ports_.release(region_);
    for (Node* node : region_.nodes) {
      place_after_operands(*node);
      if (const Node* moved = find_port(*node)) return moved;
    }
    return nullptr;
  }

  bool is_local(const Node& operand) const {
    return operand.region == &region_ && !operand.is_stable;
  }

  // When the node would be done, in its present stage.
  double finish_ns(const Node& node) {
    double start = kClockToOutputNs;
    double latest_fresh = -1e9;
    for (const Node* operand : node.operands()) {
      if (operand->is_constant() || (node.op == Op::kUnit && operand == node.guard)) continue;
      const bool is_fresh = is_local(*operand) && operand->result_stage() == node.stage;
      const double ready =
          (is_fresh ? placements_[operand].ready_ns : kClockToOutputNs) + entry_ns(node, *operand);
      if (is_fresh && ready >= latest_fresh) {
        latest_fresh = ready;
        placements_[&node].waited_for = operand;
      }
      start = std::max(start, ready);
    }
    return start + delay_ns(node);
  }

  void set_stage(Node& node, int stage) {
    node.stage = stage;
    const double finish = finish_ns(node);
    placements_[&node].ready_ns =
        node.latency() > 0 || node.op == Op::kStreamRead || node.load ? output_ns(node) : finish;
  }

  void place_after_operands(Node& node) {
    Placement& placement = placements_[&node];
    node.stage = std::max(placement.earliest, placement.delay);
    placement.waited_for = placement.pushed_by;
    const auto wait = [&](const Node& other, int stage) {
      if (stage <= node.stage) return;
      node.stage = stage;
      placement.waited_for = &other;
    };
    for (const Node* operand : node.operands()) {
      if (is_local(*operand))
        wait(*operand, operand->result_stage() + operand->padding + placement.delay);
    }
    if (node.op == Op::kUnit && !node.is_sole_user) {
      // The selects of its multiplexers are registers, set in the stage before.
      node.stage = std::max(node.stage, 1);
      if (node.guard && is_local(*node.guard)) {
        const bool is_late = placements_[node.guard].ready_ns > design_.period_ns / 2;
        wait(*node.guard, node.guard->result_stage() + (is_late ? 2 : 1));
      }
    }
    for (const Order& order : placement.orders)
      wait(*order.earlier, order.earlier->stage + order.gap);
    const bool chains = llvm::any_of(node.operands(), [&](const Node* operand) {
      return is_local(*operand) && operand->result_stage() == node.stage &&
             placements_[operand].ready_ns > kClockToOutputNs;
    });
    // What a shared port takes comes from a register, or one late operand would delay every user.
    const bool overruns =
        node.is_shared_lut_read() || finish_ns(node) + kCaptureNs > design_.period_ns;
    set_stage(node, node.stage + (chains && overruns && !node.is_wiring ? 1 : 0));
  }

  const Node* find_port(Node& node) {
    const Pool pool = pool_of(node);
    if (!pool.owner) return nullptr;
    const int first_try = node.stage;
    const std::vector<Node*> rivals = ports_.rivals(node, pool);
    int last_try = first_try + region_.interval - 1;
    for (const Node* rival : rivals) {
      last_try = std::max(last_try, rival->stage + (region_.is_pipelined() ? 0 : 1));
    }
    for (int stage = first_try; stage <= std::max(first_try, last_try); ++stage) {
      set_stage(node, stage);
      if (ports_.bind(node, pool)) return nullptr;
    }
    // Every slot is taken. One that another branch holds can be shared, once both are in one stage.
    const Node* partner = nullptr;
    for (const Node* rival : rivals) {
      const bool can_share = llvm::all_of(rivals, [&](const Node* other) {
        return other->port != rival->port || other->stage != rival->stage ||
               region_.exclusive(node, *other);
      });
      if (can_share && (!partner || rival->stage > partner->stage)) partner = rival;
    }
    if (partner) {
      for (const Node* rival : rivals) {
        if (rival->port == partner->port && rival->stage == partner->stage)
          push(*rival, first_try, node);
      }
      return partner;
    }
    if (node.op == Op::kUnit && !region_.task->allocations.count(node.unit))
      throw TooFewUnits{node.unit};
    refuse(llvm::formatv("too few {0} ({1}) for the use at {2}", pool.description, pool.count,
                         node.where.brief()));
  }

  void push(const Node& node, int stage, const Node& cause) {
    Placement& placement = placements_[&node];
    if (stage <= placement.earliest) return;
    placement.earliest = stage;
    placement.pushed_by = &cause;
  }

  int due_stage(const Order& order) const {
    return order.earlier->stage + order.gap - order.distance * region_.interval;
  }

  const Node* enforce_carried_orders() {
    const Node* moved = nullptr;
    for (const Order& order : carried_) {
      const int stage = due_stage(order);
      if (order.later->stage >= stage) continue;
      push(*order.later, stage, *order.earlier);
      moved = order.later;
    }
    return moved;
  }

  // An exit waits for the effects on its own path and for the values that later regions take from
  // there. In a pipeline it also waits until the iteration before is in its last stage.
  void place_exits() {
    int last = 0;
    region_.blocking_stages.clear();
    for (Node* node : region_.nodes) {
      if (node->op == Op::kRepeat) {
        if (node->stage >= region_.interval)
          refuse("whether to continue is known too late" + describe_chain(nullptr, *node, 0));
        node->stage = region_.interval - 1;
      }
      if (node->can_block) region_.blocking_stages.insert(node->stage);
      if (node->op != Op::kExit) last = std::max(last, node->result_stage());
    }
    region_.stages = last + 1;
    for (Node* exit : region_.nodes) {
      if (exit->op != Op::kExit) continue;
      if (region_.is_pipelined()) exit->stage = std::max(exit->stage, last - region_.interval);
      for (const Node* node : region_.nodes) {
        const bool is_control = node->op == Op::kExit || node->op == Op::kRepeat;
        if (((node->has_effect() && !is_control) || node->is_exported) &&
            region_.precedes(*node, *exit)) {
          exit->stage = std::max(exit->stage, node->result_stage());
        }
      }
      region_.stages = std::max(region_.stages, exit->stage + 1);
    }
  }

  // The nodes that led to where `last` stands, since `first` or the start of the region.
  std::string describe_chain(const Node* first, const Node& last, int first_stage) {
    std::string lines;
    std::set<const Node*> seen;
    for (const Node* link = &last; link && seen.insert(link).second;
         link = placements_[link].waited_for) {
      if (!link->is_wiring) {
        lines.insert(0, llvm::formatv("\n  cycle {0} {1,5:F2} ns  {2,-8} {3} at {4}",
                                      link->stage - first_stage, placements_[link].ready_ns,
                                      operation_name(link->op), link->name, link->where.brief()));
      }
      if (link == first) break;
    }
    return lines;
  }

  // Places the region with one node far behind all others, so that only its own paths count.
  void probe(const Node& start) {
    for (auto& [node, placement] : placements_)
      placement.earliest = node == &start ? kProbeStage : 0;
    for (Node* node : region_.nodes) place_after_operands(*node);
  }

  // Finds a cycle of carried orders that loses time on every turn, by Bellman and Ford's method.
  std::string describe_losing_cycle() {
    if (!is_last_try_) return "";
    const size_t count = carried_.size();
    std::vector<std::vector<int>> loss(count);
    for (size_t from = 0; from < count; ++from) {
      probe(*carried_[from].later);
      for (const Order& to : carried_) loss[from].push_back(due_stage(to) - kProbeStage);
    }
    std::vector<int> total(count);
    std::vector<size_t> before(count);
    std::optional<size_t> grown;
    for (size_t round = 0; round <= count; ++round) {
      grown.reset();
      for (size_t from = 0; from < count; ++from) {
        for (size_t to = 0; to < count; ++to) {
          if (total[from] + loss[from][to] <= total[to]) continue;
          total[to] = total[from] + loss[from][to];
          before[to] = from;
          grown = to;
        }
      }
      if (!grown) return "\n  once the waits for ports and units are counted";
    }
    size_t start = grown.value_or(0);
    for (size_t step = 0; step < count; ++step) start = before[start];
    for (size_t own = 0; own < count; ++own) {  // a cycle through one variable is the clearest
      if (loss[own][own] > 0) start = before[own] = own;
    }
    std::string lines;
    size_t to = start;
    do {
      const Node* first = carried_[before[to]].later;
      probe(*first);
      lines.insert(0, describe_chain(first, *carried_[to].earlier, kProbeStage));
      to = before[to];
    } while (to != start);
    return lines;
  }

  [[noreturn]] void refuse(const std::string& why) const {
    if (!is_last_try_) throw MissedInterval{};
    fail(region_.where, "cannot meet II=" + std::to_string(region_.interval) + ": " + why);
  }

  const Design& design_;
  Region& region_;
  PortTable& ports_;
  bool is_last_try_;
  std::unordered_map<const Node*, Placement> placements_;
  std::vector<Order> carried_;
};

// Tries a few delays of the streams, since some make a loop miss its II.
bool schedule_with_delays(Design& design, Region& region, PortTable& ports) {
  constexpr int kTries = 4;
  region.logic_margin = design.least_margin_percent / 100.0;
  for (int tries = 0; tries < kTries; ++tries) {
    try {
      RegionScheduler scheduler(design, region, ports, false);
      scheduler.delay_streams(design);
      scheduler.run();
      return true;
    } catch (const MissedInterval&) {
      continue;
    }
  }
  return false;
}

bool try_margins(const Design& design, Region& region, PortTable& ports, bool must_succeed) {
  for (int percent = kFullMarginPercent;; percent -= kMarginStepPercent) {
    region.logic_margin = percent / 100.0;
    const bool is_last_try = percent - kMarginStepPercent < design.least_margin_percent;
    try {
      RegionScheduler(design, region, ports, is_last_try && must_succeed).run();
      return true;
    } catch (const MissedInterval&) {
      if (is_last_try) return false;
    }
  }
}

// Margin is first given up only where one iteration waits for the one before.
void schedule_region(Design& design, Region& region, PortTable& ports) {
  if (design.hostile && schedule_with_delays(design, region, ports)) return;
  if (region.is_pipelined()) {
    const std::set<const Node*> recurrent = find_recurrences(design, region);
    for (Node* node : region.nodes) node->is_in_recurrence = recurrent.count(node) != 0;
    if (try_margins(design, region, ports, false)) return;
    for (Node* node : region.nodes) node->is_in_recurrence = true;
  }
  try_margins(design, region, ports, true);
}

// The most uses of a kind of unit on any one path, spread over the II.
int fewest_units(const Region& region, const Operator* unit) {
  std::vector<int> on_path(region.ancestors.size());
  for (const Node* node : region.nodes) on_path[node->block] += node->unit == unit;
  int most = 0;
  for (unsigned block = 0; block < on_path.size(); ++block) {
    int before = 0;
    for (const unsigned ancestor : region.ancestors[block]) {
      if (ancestor != block) before = std::max(before, on_path[ancestor]);
    }
    most = std::max(most, on_path[block] += before);
  }
  return region.is_pipelined() ? (most + region.interval - 1) / region.interval : std::min(most, 1);
}

// In a loop with II=1 that has a kind of unit to itself, each use gets a unit, with no multiplexer.
void mark_sole_users(const Design& design, Task& task, const Operator& unit) {
  std::vector<Node*> uses;
  for (const Region* region : task.regions) {
    llvm::copy_if(region->nodes, std::back_inserter(uses),
                  [&](const Node* node) { return node->unit == &unit; });
  }
  const bool are_sole = llvm::any_of(task.regions, [&](const Region* region) {
    return region->is_pipelined() && region->interval == 1 &&
           size_t(fewest_units(*region, &unit)) == uses.size();
  });
  for (Node* use : uses) {
    use->is_sole_user = are_sole;
    use->is_buffered = !are_sole && needs_buffer(*use, design.period_ns);
  }
}

void pad_latencies(const Design& design, const Task& task) {
  for (const Region* region : task.regions) {
    for (Node* node : region->nodes) {
      if (node->op == Op::kLoad) node->padding = node->storage->read_latency - 1;
      const auto stated = design.latencies.find(node->unit);
      if (stated != design.latencies.end()) node->padding = stated->second - node->unit->latency;
    }
  }
}

// As Vitis does, where a pipeline reads a ROM more than twice in a cycle.
void copy_roms(const Task& task) {
  for (const Region* region : task.regions) {
    std::map<Storage*, int> reads;
    for (const Node* node : region->nodes) {
      if (region->interval != 1 || node->op != Op::kLoad) continue;
      Storage& memory = *node->storage;
      if (memory.kind == StorageKind::kBlockRom)
        memory.ports = std::max(memory.ports, ++reads[&memory]);
    }
  }
}

void schedule_task(Design& design, Task& task) {
  copy_roms(task);
  pad_latencies(design, task);
  std::map<Storage*, const Region*> first_reader;
  for (const Node* load : task.nodes_where([](const Node& node) { return node.op == Op::kLoad; })) {
    Storage& memory = *load->storage;
    if (memory.kind != StorageKind::kLutRam || memory.depth <= kDeepestLutRam) continue;
    memory.shares_read_ports |=
        first_reader.emplace(&memory, load->region).first->second != load->region;
  }
  task.unit_counts = task.allocations;
  for (const Operator& unit : kOperators) {
    mark_sole_users(design, task, unit);
    if (task.allocations.count(&unit)) continue;
    int& count = task.unit_counts[&unit];
    for (const Region* region : task.regions) count = std::max(count, fewest_units(*region, &unit));
  }
  for (;;) {
    try {
      PortTable ports;
      // Pipelines have no freedom in their use of ports, so the rest adapts to them.
      for (const bool pipelined : {true, false}) {
        for (Region* region : task.regions) {
          if (region->is_pipelined() == pipelined) schedule_region(design, *region, ports);
        }
      }
      return;
    } catch (const TooFewUnits& shortage) {
      ++task.unit_counts[shortage.unit];
    }
  }
}

}  // namespace

void schedule(Design& design) {
  for (Task& task : design.tasks) schedule_task(design, task);
}

}  // namespace open_hls
