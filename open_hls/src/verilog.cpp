// A task's module: ports, the state machine, and each stage's logic.
//
// Logic that only feeds registers stands inside its stage's `if`, as blocking assignments to local
// temporaries. That is the same hardware as continuous assignments, but a simulator skips it while
// the stage is idle. Only what feeds a memory, a unit or a stream is a wire. Blocks with such
// temporaries are named *_logic, here and in the operators, so that tests can tell them from state.
#include <algorithm>
#include <unordered_set>

#include "orders.h"
#include "passes.h"
#include "port_writer.h"
#include "resources.h"

namespace open_hls {
namespace {

constexpr unsigned kMostChainedWrites = 6;
constexpr size_t kLongestNestedExpression = 240;  // characters

constexpr char kModule[] = R"(
// {0}
module {1} (
    {2}
);
{3}
{4}
  always @(posedge ap_clk) begin : control_logic
{5}    if (!ap_rst_n) begin
{6}    end
  end
{7}endmodule
)";

// The OR of the terms that are not empty. In a row, the ORs of registers with the same writers
// would share their beginnings, and synthesis would keep that row as it is.
std::string or_tree(llvm::ArrayRef<std::string> terms) {
  if (terms.size() <= 1) return llvm::join(terms, "");
  const size_t half = llvm::PowerOf2Ceil(terms.size()) / 2;
  const std::string left = or_tree(terms.take_front(half)), right = or_tree(terms.drop_front(half));
  return left.empty() || right.empty() ? left + right : text("({0} | {1})", left, right);
}

class ModuleWriter {
 public:
  ModuleWriter(Design& design, const Task& task)
      : design_(design), task_(task), signals_(design, module_) {
    llvm::copy_if(task.regions, std::back_inserter(regions_),
                  [](const Region* region) { return !region->nodes.empty(); });
    module_.scrubs = task.scrubs();
    module_.ports = {"input wire ap_clk", "input wire ap_rst_n", "input wire start"};
  }

  std::string write() {
    find_crowded_registers();
    for (const Region* region : regions_) {
      module_.declarations += text("  reg [{0}:0] {1}_stage;  // {2}\n", region->stages - 1,
                                   region->name, region->where.brief());
      module_.logic +=
          text("  initial {0}_stage = {1};\n", region->name, literal(region->stages, 0));
      find_wires(*region);
      count_uses(*region);
      for (const Node* node : region->nodes) write_node(*node);
      write_hazard_checks(*region);
    }
    emit_storage(task_, module_, signals_);
    emit_units(task_, module_, signals_);
    emit_streams(task_, module_, signals_);
    return state_machine();
  }

 private:
  // Assignments in a process form a chain of priorities, a gate deep for each. That is too slow for
  // the arguments and the first stage of a function with many calls, or a flag that is set in many
  // places. As one region runs at a time, they can be ORed.
  void find_crowded_registers() {
    std::map<const Storage*, unsigned> writers;
    std::map<const Region*, unsigned> entries;
    std::set<const Storage*> contested;
    for (const Region* region : regions_) {
      std::map<const Storage*, std::vector<const Node*>> writes;
      for (const Node* node : region->nodes) {
        if (node->op == Op::kWrite) writes[node->storage].push_back(node);
        if (node->op != Op::kExit) continue;
        for (const Storage* storage : node->moves) writes[storage].push_back(node);
        for (const Region* target : node->targets) ++entries[target];
      }
      for (const auto& [storage, nodes] : writes) {
        writers[storage] += nodes.size();
        for (const Node* a : nodes) {
          for (const Node* b : nodes) {
            const bool are_exits = a->op == Op::kExit && b->op == Op::kExit;
            const bool are_apart = region->interval == 0 && region->exclusive(*a, *b);
            if (a != b && !are_exits && !are_apart && !agree(*a, *b)) contested.insert(storage);
          }
        }
      }
    }
    for (const auto& [storage, count] : writers) {
      if (count > kMostChainedWrites && !contested.count(storage)) {
        crowded_[storage->name] = {storage->name, storage->width};
      }
    }
    for (const auto& [region, count] : entries) {
      if (count > kMostChainedWrites) crowded_[region->name] = {stage_signal(*region, 0), 0};
    }
  }

  static bool agree(const Node& a, const Node& b) {
    if (a.op != Op::kWrite || b.op != Op::kWrite) return false;
    const Node &x = *a.inputs[0], &y = *b.inputs[0];
    return x.is_constant() && y.is_constant() && llvm::APInt::isSameValue(x.constant, y.constant);
  }

  void find_wires(const Region& region) {
    for (const Node* node : llvm::reverse(region.nodes)) {
      const bool is_table = node->op == Op::kLoad && node->storage->kind == StorageKind::kTable;
      const bool has_port = (node->is_memory_access() && !is_table) || node->uses_stream() ||
                            node->op == Op::kScrub || node->op == Op::kUnit;
      if (has_port) wires_.insert(node);
      if (!wires_.count(node)) continue;
      for (const Node* operand : node->operands()) {
        const int stage = node->stage - (node->op == Op::kUnit && operand == node->guard ? 1 : 0);
        if (operand->region == &region && operand->result_stage() >= stage) wires_.insert(operand);
      }
    }
  }

  void count_uses(const Region& region) {
    for (const Node* node : region.nodes) {
      for (const Node* operand : node->operands()) {
        if (operand->region != &region) continue;
        Uses& uses = uses_[operand];
        if (operand->result_stage() == node->stage) {
          ++uses.in_own_stage;
        } else {
          uses.later = true;
        }
      }
    }
  }

  bool is_used_once(const Node& node) {
    const Uses& uses = uses_[&node];
    return uses.in_own_stage + (uses.later || node.is_exported) == 1;
  }

  void write_value(const Node& node) {
    const std::string& name = signals_.name_of(node);
    if (signals_.at(node, *node.region, node.result_stage()).name != name) return;  // a port's own
    const std::string value = signals_.expression(node);
    if (wires_.count(&node)) {
      module_.declarations += "  " + declare("wire", node.width, name) + ";\n";
      module_.logic += text("  assign {0} = {1};\n", name, value);
    } else if (value.size() <= kLongestNestedExpression && is_used_once(node)) {
      signals_.defer(node, value);
    } else {
      signals_.define_temporary(node, value);
    }
  }

  // For one more writer of a crowded register.
  std::string raise_flag(const std::string& name) {
    std::vector<std::string>& flags = crowded_.at(name).flags;
    flags.push_back(text("{0}_is_set{1}", name, flags.size()));
    return flags.back() + " = 1'b1;";
  }

  std::string enter(const Region& region) {
    return crowded_.count(region.name) ? raise_flag(region.name) + "\n"
                                       : stage_signal(region, 0) + " <= 1'b1;\n";
  }

  std::string assignment(const Node& node, size_t position, const Storage& storage) {
    if (const auto found = crowded_.find(storage.name); found != crowded_.end()) {
      const std::string set = raise_flag(found->first);
      const Node& value = *node.inputs[position];
      std::vector<std::string>& terms = found->second.terms;
      terms.emplace_back();
      if (value.is_constant() && value.constant.isZero()) return set + "\n";
      // A term of its own. A running OR would give each multiplexer two paths to the one before,
      // all of which Yosys walks.
      terms.back() = text("{0}_term{1}", storage.name, terms.size() - 1);
      return text("begin {0} {1} = {2}; end\n", set, terms.back(),
                  signals_.operand(node, position).low(storage.width));
    }
    return signals_.assign(storage.name, storage.width, *node.inputs[position], *node.region,
                           node.stage, shared_resets_);
  }

  std::string exit_statement(const Node& exit) {
    const Region& region = *exit.region;
    std::vector<std::string> actions;
    if (exit.stage + 1 < region.stages)
      actions.push_back(stage_signal(region, exit.stage + 1) + " <= 1'b0;\n");
    if (exit.targets.empty()) {
      const std::string next = stage_signal(*regions_[0], 0);
      actions.push_back((module_.scrubs ? "if (is_to_scrub) scrub_root <= 1'b1; else " : "") +
                        next + " <= 1'b1;\n");
    }
    for (const auto& [index, target] : llvm::enumerate(exit.targets)) {
      std::string condition;
      if (exit.targets.size() > 1) {
        const unsigned width = llvm::Log2_32_Ceil(exit.targets.size());
        condition = text("if ({0} == {1}) ", signals_.operand(exit, exit.moves.size()).low(width),
                         literal(width, index));
      }
      actions.push_back(condition + enter(*target));
    }
    for (const auto& [index, storage] : llvm::enumerate(exit.moves)) {
      actions.push_back(assignment(exit, index, *storage));
    }
    std::string statement = when(exit) + "begin\n";
    for (const std::string& action : actions) statement += "        " + action;
    return statement + "      end\n";
  }

  std::string when(const Node& node) {
    return node.guard ? "if (" + signals_.at(*node.guard, *node.region, node.stage).low(1) + ") "
                      : "";
  }

  void write_node(const Node& node) {
    std::string statement;
    if (node.op == Op::kWrite) {
      statement = assignment(node, 0, *node.storage);
    } else if (node.op == Op::kRepeat) {
      statement = when(node) + stage_signal(*node.region, 0) + " <= 1'b1;\n";
    } else if (node.op == Op::kExit) {
      statement = exit_statement(node);
    } else {
      if (!node.has_effect() && !node.is_probe()) write_value(node);
      return;
    }
    StageText& stage = module_.stages[{node.region, node.stage}];
    stage.statements += "      " + statement;
    stage.writes_shared_registers = true;
  }

  // Where a DEPENDENCE pragma let `later` overtake `earlier`, they must not meet at one address.
  void write_hazard_checks(const Region& region) {
    std::vector<const Node*> accesses;
    llvm::copy_if(region.nodes, std::back_inserter(accesses), [&](const Node* node) {
      return node->is_memory_access() && region.dependences.count(node->storage);
    });
    for (const auto& [i, earlier] : llvm::enumerate(accesses)) {
      for (const auto& [j, later] : llvm::enumerate(accesses)) {
        if (i == j || !may_conflict(*earlier, *later)) continue;
        const int nearest = j > i && !region.exclusive(*earlier, *later) ? 0 : 1;
        // `stage` is where the overtaking iteration stands when `earlier` runs.
        for (int stage = earlier->stage - nearest * region.interval;
             stage + required_gap(*earlier) > later->stage; stage -= region.interval) {
          write_hazard_check(*earlier, *later, stage);
        }
      }
    }
  }

  void write_hazard_check(const Node& earlier, const Node& later, int stage) {
    const Region& region = *earlier.region;
    const unsigned bits = earlier.storage->address_bits();
    const std::string guards = signals_.and_guard(earlier, earlier.stage);
    const std::string other_guards = signals_.and_guard(later, stage);
    const std::string address = signals_.operand(earlier, 0).low(bits);
    const std::string other_address = signals_.at(*later.inputs[0], region, stage).low(bits);
    module_.stages[{&region, earlier.stage}].checks += text(
        "      if (ap_rst_n && {0}{1}{2} && {3} == {4})\n"
        "        $fatal(1, \"{5}: wrong DEPENDENCE: the access to {6} at {7} overtook the one at "
        "{8}\");\n",
        running(region, stage), guards, other_guards, address, other_address,
        region.dependences.at(earlier.storage).where.brief(), earlier.storage->name,
        later.where.brief(), earlier.where.brief());
  }

  std::string stage_block(const Region& region, int index) {
    const StageText& stage = module_.stages[{&region, index}];
    if (stage.statements.empty() && stage.captures.empty() && stage.checks.empty()) return "";
    const std::string checks =
        stage.checks.empty() ? "" : "`ifndef SYNTHESIS\n" + stage.checks + "`endif\n";
    return text("    if ({0}) begin : {1}_s{2}_logic\n", running(region, index), region.name,
                index) +
           stage.temporaries + stage.statements + checks + stage.captures + "    end\n";
  }

  static std::string advance(const Region& region) {
    if (region.blocking_stages.empty())
      return text("    {0}_stage <= {0}_stage << 1;\n", region.name);
    return text("    {0}_stage <= {0}_stage & {0}_holds | ({0}_stage & ~{0}_holds) << 1;\n",
                region.name);
  }

  // After the task's return, a scrub takes a cycle at the root of its tree and one at the leaves.
  // Returns the statements that begin and end it.
  std::string scrub_control(const std::string& next) {
    module_.declarations += "  reg scrub_root, was_asked_to_scrub;\n";
    PortWriter asks(module_, signals_,
                    task_.nodes_where([](const Node& node) { return node.op == Op::kScrub; }));
    asks.enable("asks_to_scrub");
    asks.define("is_to_scrub", 1, "asks_to_scrub || was_asked_to_scrub");
    module_.logic += "  initial scrub_root = 1'b0;\n  initial was_asked_to_scrub = 1'b0;\n";
    return text(
        "    scrub_root <= 1'b0;\n    was_asked_to_scrub <= is_to_scrub && !scrub_root;\n"
        "    if ({0}) {1} <= 1'b1;\n",
        module_.scrub_signal(1), next);
  }

  // Each leaf also looks at itself, or synthesis would find them equal and merge them again.
  void write_scrub_leaves() {
    for (unsigned leaf = 0; leaf < module_.scrub_leaves; ++leaf) {
      module_.declarations += text("  reg scrubbing{0};\n", leaf);
      module_.logic += text(
          "  initial scrubbing{0} = 1'b0;\n"
          "  always @(posedge ap_clk) scrubbing{0} <= ap_rst_n && scrub_root && !scrubbing{0};\n",
          leaf);
    }
  }

  // A stall comes late in the cycle. Of a register's writers the first selects nothing, which suits
  // the largest region that can stall, and the last are nearest the register, which suits the rest.
  std::vector<const Region*> in_order_of_priority() const {
    std::vector<const Region*> ordered = regions_;
    const auto stalling = std::stable_partition(ordered.begin(), ordered.end(), [](auto* region) {
      return region->blocking_stages.empty();
    });
    const auto largest = std::max_element(stalling, ordered.end(), [](auto* a, auto* b) {
      return a->nodes.size() < b->nodes.size();
    });
    if (largest != ordered.end()) std::rotate(ordered.begin(), largest, largest + 1);
    return ordered;
  }

  std::string state_machine() {
    const std::string entry = stage_signal(*regions_[0], 0);
    std::string control;
    std::string stages;
    std::string own_processes;  // of the stages that write only their own registers
    std::string reset;
    for (const Region* region : regions_) {
      control += advance(*region);
      reset += text("      {0}_stage <= {1};\n", region->name, literal(region->stages, 0));
    }
    control += "    if (start) " + entry + " <= 1'b1;\n";
    if (module_.scrubs) {
      control += scrub_control(entry);
      reset += "      scrub_root <= 1'b0;\n      was_asked_to_scrub <= 1'b0;\n";
    }
    for (const Region* region : in_order_of_priority()) {
      // Last stage first: a register is then read before it is written, which simulates faster.
      for (int index = region->stages; index-- > 0;) {
        const std::string block = stage_block(*region, index);
        const StageText& stage = module_.stages[{region, index}];
        if (stage.writes_shared_registers) {
          stages += block;
          shared_resets_.insert(stage.resets.begin(), stage.resets.end());
        } else if (!block.empty()) {
          own_processes += text("\n  always @(posedge ap_clk) begin : {0}_r{1}_logic\n{2}  end\n",
                                region->name, index, with_resets(block, stage.resets));
        }
      }
    }
    for (const Storage* storage : task_.storages) {
      if (storage->width == 0 || storage->kind != StorageKind::kRegister) continue;
      if (storage->contents.empty()) {  // not a static
        shared_resets_.try_emplace(storage->name, Reset{storage->width}).first->second.is_scrubbed =
            true;
      } else if (storage->has_reset) {
        reset += text("      {0} <= {1};\n", storage->name,
                      literal(storage->contents[0].trunc(storage->width)));
      }
    }
    std::string declared, gathered;
    for (const auto& [name, crowded] : crowded_) {
      for (const std::string& flag : crowded.flags) {
        declared += text("    reg {0};\n", flag);
        control += text("    {0} = 1'b0;\n", flag);
      }
      const std::string is_set = or_tree(crowded.flags);
      if (crowded.width == 0) {
        gathered += text("    if ({0}) {1} <= 1'b1;\n", is_set, crowded.target);
        continue;
      }
      const std::string zero = literal(crowded.width, 0), sum = or_tree(crowded.terms);
      for (const std::string& term : crowded.terms) {
        if (term.empty()) continue;
        declared += text("    reg [{1}:0] {0};\n", term, crowded.width - 1);
        control += text("    {0} = {1};\n", term, zero);
      }
      gathered += text("    if ({0}) {1} <= {2};\n", is_set, name, sum.empty() ? zero : sum);
    }
    const std::string process = declared + with_resets(control + stages + gathered, shared_resets_);
    write_scrub_leaves();
    return text(kModule, task_.where.brief(), design_.name + "_" + task_.name,
                llvm::join(module_.ports, ",\n    "), module_.declarations, module_.logic, process,
                reset, own_processes + profile());
  }

  // The statements of a process, between its flags and the resets that they cause.
  std::string with_resets(const std::string& statements, const Resets& resets) {
    std::string flags, lowered, flagged, scrubbed;
    std::map<std::string, std::string> clears_by_leaf;
    for (const auto& [name, reset] : resets) {
      const bool is_scrubbed = reset.is_scrubbed && module_.scrubs;
      const std::string leaf = is_scrubbed ? module_.scrub_signal(reset.width) : "1'b0";
      const std::string clear = text("{0} <= {1};\n", name, literal(reset.width, 0));
      if (reset.has_flag) {
        flags += text("    reg {0}_zero;\n", name);
        lowered += text("    {0}_zero = {1};\n", name, leaf);
        flagged += text("    if ({0}_zero) {1}", name, clear);
      } else if (is_scrubbed) {
        clears_by_leaf[leaf] += "      " + clear;
      }
    }
    for (const auto& [leaf, clears] : clears_by_leaf) {
      scrubbed += text("    if ({0}) begin\n{1}    end\n", leaf, clears);
    }
    return flags + lowered + statements + flagged + scrubbed;
  }

  std::string profile() const {
    std::string calls;
    for (const auto& [index, region] : llvm::enumerate(design_.regions)) {
      if (region.task != &task_ || region.nodes.empty()) continue;
      const std::string holds =
          region.blocking_stages.empty() ? "" : " & ~" + region.name + "_holds";
      calls += text("    if (|{0}_stage) open_hls_profile({1}, |({0}_stage{2}), {3});\n",
                    region.name, index, holds, running(region, 0));
    }
    return profile_process(calls);
  }

  struct Uses {
    unsigned in_own_stage = 0;
    bool later = false;
  };

  Design& design_;
  const Task& task_;
  ModuleText module_;
  Signals signals_;
  std::vector<const Region*> regions_;
  std::unordered_set<const Node*> wires_;
  Resets shared_resets_;
  struct Crowded {
    std::string target;
    unsigned width = 0;                   // 0 for a region's first stage, which is only ever set
    std::vector<std::string> flags = {};  // one for each write
    std::vector<std::string> terms = {};  // likewise; empty if that is of zero
  };
  std::map<std::string, Crowded> crowded_;  // by the register's name, or the region's
  std::unordered_map<const Node*, Uses> uses_;
};

}  // namespace

std::string emit_task(Design& design, const Task& task) {
  return ModuleWriter(design, task).write();
}

}  // namespace open_hls
