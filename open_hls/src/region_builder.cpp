// If-conversion of one region. Branch conditions become guards and phis become selects. Static
// registers are put in SSA form too: read once, and written when the region is left or repeated.
#include <llvm/ADT/MapVector.h>

#include "builder.h"
#include "expressions.h"
#include "steps.h"
#include "stream_builder.h"

using namespace llvm;

namespace open_hls {
namespace {

// The static registers that have changed since the region began.
using Changes = MapVector<Storage*, Node*>;

struct Edge {
  BasicBlock* from;
  BasicBlock* to;
  Node* condition;  // given that `from` runs
};

class RegionBuilder {
 public:
  RegionBuilder(Program& program, FunctionFacts& facts, const RegionPlan& plan)
      : program_(program),
        facts_(facts),
        plan_(plan),
        entry_(plan.blocks.front()),
        region_(*program.region_at.at(entry_)),
        graph_(program.design, region_),
        streams_(program.design, graph_) {
    for (const auto& [index, block] : enumerate(plan.blocks)) index_of_[block] = index;
  }

  void build() {
    graph_.where = region_.where;
    read_entry_values();
    for (BasicBlock* block : plan_.blocks) build_block(*block);
    if (region_.is_pipelined()) close_loop();
  }

 private:
  bool is_inner(const BasicBlock* block) const { return block != entry_ && index_of_.count(block); }

  Node* value(const Value* source, const Instruction& user) {
    const auto* constant = dyn_cast<Constant>(source);
    return constant ? graph_.constant(bits_of_constant(*constant, user))
                    : program_.values.at(source);
  }

  Node* read(Storage& storage) {
    Node*& node = reads_[&storage];
    if (!node) {
      node = graph_.add(Op::kRead, storage.bits, {});
      node->storage = &storage;
      node->name = storage.name;
      node->block = 0;
      node->is_stable = true;
    }
    return node;
  }

  Node* current(const Changes& changes, Storage& storage) {
    Node* changed = changes.lookup(&storage);
    return changed ? changed : read(storage);
  }

  void read_entry_values() {
    if (region_.is_pipelined()) {
      for (PHINode& phi : entry_->phis())
        program_.values[&phi] = read(*program_.registers.at(&phi));
    }
    BasicBlock* before = entry_->getSinglePredecessor();
    if (const CallInst* call = before ? ending_call(*before) : nullptr) {
      Storage* result = program_.subroutines.at(call->getCalledFunction()).result;
      if (result) program_.values[call] = read(*result);
    }
  }

  BasicBlock* dominator(BasicBlock* block) const {
    return facts_.loops().dominators.getNode(block)->getIDom()->getBlock();
  }

  bool always_reaches(BasicBlock* from, const BasicBlock* goal) const {
    SetVector<BasicBlock*> seen;
    seen.insert(from);
    for (size_t i = 0; i < seen.size(); ++i) {
      if (isa<ReturnInst>(seen[i]->getTerminator())) return false;
      for (BasicBlock* next : successors(seen[i])) {
        if (isa<UnreachableInst>(next->getTerminator())) continue;
        if (!is_inner(next)) return false;
        if (next != goal) seen.insert(next);
      }
    }
    return true;
  }

  // Whether `block` runs, given that `start`, which dominates it, does.
  Node* runs(BasicBlock* block, BasicBlock* start) {
    if (block == start) return nullptr;
    const auto known = runs_.find({block, start});
    if (known != runs_.end()) return known->second;
    BasicBlock* fork = dominator(block);
    Node* guard = nullptr;
    if (fork != start) {
      Node* outer = runs(fork, start);
      guard = graph_.both(outer, runs(block, fork));
    } else if (!always_reaches(fork, block)) {
      guard = any_taken(edges_to_[block], fork);
    }
    return runs_[{block, start}] = guard;
  }

  Node* taken(const Edge& edge, BasicBlock* start) {
    return graph_.both(runs(edge.from, start), edge.condition);
  }

  Node* any_taken(const std::vector<Edge>& edges, BasicBlock* start) {
    std::vector<Node*> guards;
    guards.reserve(edges.size());
    for (const Edge& edge : edges) guards.push_back(taken(edge, start));
    return is_contained(guards, nullptr) ? nullptr : graph_.reduce(Op::kOr, guards);
  }

  // The value that arrives over whichever of the edges is taken; `over` gives null for any value.
  Node* merge(const std::vector<Edge>& edges, function_ref<Node*(const Edge&)> over) {
    BasicBlock* fork = edges.front().from;
    for (const Edge& edge : edges) {
      fork = facts_.loops().dominators.findNearestCommonDominator(fork, edge.from);
    }
    std::vector<Graph::Choice> choices;
    for (const Edge& edge : edges) {
      if (Node* arriving = over(edge)) choices.emplace_back(taken(edge, fork), arriving);
    }
    return choices.empty() ? nullptr : graph_.choose(choices);
  }

  Node* merge_phi(const PHINode& phi, const std::vector<Edge>& edges) {
    graph_.name = phi.getName().split('.').first;
    Node* merged = merge(edges, [&](const Edge& edge) {
      const Value* arriving = phi.getIncomingValueForBlock(edge.from);
      return is_unspecified(arriving) ? nullptr : value(arriving, phi);
    });
    return merged ? merged : graph_.constant(bits_of(phi.getType(), phi), 0);
  }

  Changes merge_changes(const std::vector<Edge>& edges) {
    Changes merged;
    for (const Edge& edge : edges) {
      for (const auto& change : changes_after_[edge.from]) {
        Storage* storage = change.first;
        if (merged.count(storage)) continue;
        graph_.name = storage->name;
        merged[storage] = merge(edges, [&](const Edge& other) {
          return current(changes_after_[other.from], *storage);
        });
      }
    }
    return merged;
  }

  void build_block(BasicBlock& block) {
    graph_.block = index_of_.at(&block);
    graph_.where = location_of(block.front());
    std::set<unsigned> ancestors = {graph_.block};
    changes_.clear();
    if (&block != entry_) {
      const std::vector<Edge>& edges = edges_to_[&block];
      for (const Edge& edge : edges) {
        const std::set<unsigned>& earlier = region_.ancestors[index_of_.at(edge.from)];
        ancestors.insert(earlier.begin(), earlier.end());
      }
      changes_ = merge_changes(edges);
      for (PHINode& phi : block.phis()) program_.values[&phi] = merge_phi(phi, edges);
    }
    region_.ancestors.push_back(ancestors);
    graph_.name = "runs";
    guard_ = runs(&block, entry_);
    for (Instruction& instruction : make_range(block.getFirstNonPHIIt(), block.end())) {
      graph_.name = instruction.getName().split('.').first;
      graph_.where = location_of(instruction);
      if (instruction.isTerminator()) {
        changes_after_[&block] = changes_;
        leave(block);
      } else if (!as_subroutine_call(instruction)) {
        build_instruction(instruction);
      }
    }
  }

  void build_instruction(Instruction& instruction) {
    const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
    if (intrinsic && intrinsic->isAssumeLikeIntrinsic()) return;
    if (CallInst* call = as_marker(instruction, "open_hls_")) {
      program_.values[call] = build_marker(*call);
      return;
    }
    // Where LLVM finds a path impossible, it leaves a store to nowhere.
    if (isa<StoreInst>(instruction)) return;
    std::vector<Node*> operands;
    for (const Value* operand : intrinsic ? intrinsic->args() : instruction.operands()) {
      operands.push_back(value(operand, instruction));
    }
    for (const unsigned side : {1, 2}) {
      if (!isa<SelectInst>(instruction) || !is_unspecified(instruction.getOperand(side))) continue;
      program_.values[&instruction] = operands[3 - side];
      return;
    }
    Node* result = translate_expression(graph_, instruction, operands);
    // LLVM's bounds hold only where this instruction runs, so not for a node that others share.
    if (!is_contained(operands, result) && !result->is_constant()) {
      result->limit = facts_.range_of(instruction, result->bits);
    }
    program_.values[&instruction] = result;
  }

  Node* guarded(Op op, unsigned bits, std::vector<Node*> inputs, Node* guard) {
    Node* node = graph_.add(op, bits, std::move(inputs));
    node->guard = guard;
    return node;
  }

  Node* build_marker(CallInst& call) {
    if (as_marker(call, marker::kLoad) || as_marker(call, marker::kStore))
      return build_access(call);
    if (as_marker(call, marker::kUnit)) return build_unit(call);
    if (as_marker(call, marker::kPipeline)) in_dissolved_loop_ = &call != plan_.pipeline;
    if (as_marker(call, marker::kDependence) && !in_dissolved_loop_) note_dependence(call);
    if (as_marker(call, marker::kUnspecified))
      return graph_.constant(bits_of(call.getType(), call), 0);
    if (as_marker(call, marker::kScrub)) guarded(Op::kScrub, 1, {}, guard_);
    if (as_marker(call, marker::kFence)) {
      region_.fences.emplace_back(fence_of(call, program_.design)).block = graph_.block;
      ++graph_.fences;
    }
    if (as_marker(call, marker::kStreamFence)) return nullptr;
    if (!as_marker(call, marker::kStream) && !as_marker(call, marker::kField)) return nullptr;
    std::vector<Node*> fields;
    for (const Value* field : drop_begin(call.args())) fields.push_back(value(field, call));
    return streams_.build(call, fields, guard_);
  }

  Node* build_access(CallInst& call) {
    Storage& storage = program_.design.storages[constant_argument(call, 0)];
    Node* condition = value(call.getArgOperand(1), call);
    Node* word = call.arg_size() > 3 ? value(call.getArgOperand(3), call) : nullptr;
    if (word || graph_.name.empty()) graph_.name = storage.name;
    if (storage.kind == StorageKind::kRegister) {
      if (!word) return current(changes_, storage);
      changes_[&storage] = graph_.select(condition, word, current(changes_, storage));
      return nullptr;
    }
    Node* address = value(call.getArgOperand(2), call);
    const bool is_free_read =
        !word && !storage.is_block_ram() && !region_.dependences.count(&storage);
    Node* guard = is_free_read ? nullptr : graph_.both(guard_, condition);
    Node* access = word ? guarded(Op::kStore, 1, {address, word}, guard)
                        : guarded(Op::kLoad, storage.bits, {address}, guard);
    access->storage = &storage;
    return access;
  }

  Node* build_unit(CallInst& call) {
    std::vector<Node*> inputs;
    for (const Value* argument : call.args()) inputs.push_back(value(argument, call));
    // The guard only lets two branches share a unit, which only a pipeline is short of.
    Node* node = guarded(Op::kUnit, 64, inputs, region_.is_pipelined() ? guard_ : nullptr);
    node->unit = find_operator(call.getCalledFunction()->getName().rsplit('.').second);
    if (inputs.size() < 2) return node;
    // x and -x then share an input of the operand multiplexer.
    for (const auto& [position, input] : enumerate(node->inputs)) {
      while (input->op == Op::kXor && input->inputs[1]->is_constant() &&
             input->inputs[1]->constant.isSignMask()) {
        input = input->inputs[0];
        node->negated[position] = !node->negated[position];
      }
    }
    return node;
  }

  void note_dependence(CallInst& call) {
    if (!region_.is_pipelined()) fail(call, "DEPENDENCE must stand in a pipelined loop");
    Dependence& promise =
        region_.dependences[&program_.design.storages[constant_argument(call, 0)]];
    promise.where = location_of(call);
    promise.stands_in_helper |=
        call.getDebugLoc().getInlinedAt() != plan_.pipeline->getDebugLoc().getInlinedAt();
    const auto directive = static_cast<marker::Directive>(constant_argument(call, 1));
    if (directive == marker::Directive::kIndependentWithin) {
      promise.within_iteration = false;
    } else {
      promise.distance = constant_argument(call, 2);
      promise.only_reads = directive == marker::Directive::kReadDistance;
    }
  }

  MapVector<BasicBlock*, Node*> branch_conditions(Instruction& terminator) {
    MapVector<BasicBlock*, Node*> conditions;
    const auto add = [&](BasicBlock* target, Node* condition) {
      const auto [entry, is_new] = conditions.insert({target, condition});
      if (!is_new) entry->second = graph_.either(entry->second, condition);
    };
    if (auto* branch = dyn_cast<BranchInst>(&terminator)) {
      Node* condition = branch->isConditional() ? value(branch->getCondition(), *branch) : nullptr;
      add(branch->getSuccessor(0), condition);
      if (condition) add(branch->getSuccessor(1), graph_.negate(condition));
    } else if (auto* table = dyn_cast<SwitchInst>(&terminator)) {
      std::vector<Node*> matches;
      for (const auto& entry : table->cases()) {
        matches.push_back(graph_.compare(Op::kEqual, value(table->getCondition(), *table),
                                         value(entry.getCaseValue(), *table)));
        add(entry.getCaseSuccessor(), matches.back());
      }
      add(table->getDefaultDest(), graph_.negate(graph_.reduce(Op::kOr, matches)));
    }
    return conditions;
  }

  void leave(BasicBlock& block) {
    graph_.name = "taken";
    // A pipelined loop writes its registers as it goes.
    const Changes moves = region_.is_pipelined() ? Changes() : changes_;
    if (CallInst* call = ending_call(block)) return leave_by_call(*call, moves);
    if (isa<ReturnInst>(block.getTerminator()))
      return leave_by_return(block, nullptr, guard_, moves);
    for (const auto& [target, condition] : branch_conditions(*block.getTerminator())) {
      const Edge edge{&block, target, condition};
      edges_to_[target].push_back(edge);
      if (is_inner(target)) continue;
      ending_edges_.push_back(edge);
      if (target != entry_ || !region_.is_pipelined()) leave_by_edge(edge, moves);
    }
  }

  void leave_by_edge(const Edge& edge, Changes moves) {
    if (isa<UnreachableInst>(edge.to->getTerminator())) return;
    Node* guard = taken(edge, entry_);
    if (isa<ReturnInst>(edge.to->getFirstNonPHIIt())) {  // not worth a cycle of its own
      return leave_by_return(*edge.to, edge.from, guard, moves);
    }
    for (PHINode& phi : edge.to->phis()) {
      const Value* arriving = phi.getIncomingValueForBlock(edge.from);
      if (!is_unspecified(arriving)) moves[program_.registers.at(&phi)] = value(arriving, phi);
    }
    add_exit(guard, moves)->targets = {program_.region_at.at(edge.to)};
  }

  void leave_by_call(CallInst& call, Changes moves) {
    Function& callee = *call.getCalledFunction();
    const Subroutine& subroutine = program_.subroutines.at(&callee);
    for (const Argument& argument : callee.args()) {
      if (argument.use_empty()) continue;
      moves[program_.registers.at(&argument)] =
          value(call.getArgOperand(argument.getArgNo()), call);
    }
    moves[subroutine.caller] = graph_.constant(
        subroutine.caller->bits, find(subroutine.calls, &call) - subroutine.calls.begin());
    add_exit(guard_, moves)->targets = {program_.region_at.at(&callee.getEntryBlock())};
  }

  void leave_by_return(BasicBlock& block, const BasicBlock* from, Node* guard, Changes moves) {
    const auto found = program_.subroutines.find(block.getParent());
    if (found == program_.subroutines.end()) {
      add_exit(guard, moves);
      return;
    }
    const Subroutine& subroutine = found->second;
    const auto& instruction = cast<ReturnInst>(*block.getTerminator());
    if (const Value* result = instruction.getReturnValue()) {
      moves[subroutine.result] =
          value(from ? result->DoPHITranslation(&block, from) : result, instruction);
    }
    Node* caller = read(*subroutine.caller);
    Node* exit = add_exit(guard, moves);
    exit->inputs.push_back(caller);
    for (const CallInst* call : subroutine.calls) {
      exit->targets.push_back(program_.region_at.at(call->getParent()->getSingleSuccessor()));
    }
  }

  Node* add_exit(Node* guard, const Changes& moves) {
    Node* exit = guarded(Op::kExit, 1, {}, guard);
    for (const auto& [storage, moved] : moves) {
      if (moved->op == Op::kRead && moved->storage == storage && moved->region == &region_ &&
          !region_.is_pipelined()) {
        continue;
      }
      exit->moves.push_back(storage);
      exit->inputs.push_back(moved);
    }
    return exit;
  }

  void close_loop() {
    graph_.block = 0;
    graph_.where = region_.where;
    const std::vector<Edge>& back_edges = edges_to_[entry_];
    guarded(Op::kRepeat, 1, {}, any_taken(back_edges, entry_));
    Changes next = merge_changes(ending_edges_);
    for (PHINode& phi : entry_->phis())
      next[program_.registers.at(&phi)] = merge_phi(phi, back_edges);
    for (const auto& [storage, written] : next) {
      read(*storage)->is_stable = false;
      graph_.name = storage->name;
      graph_.add(Op::kWrite, 1, {written})->storage = storage;
    }
  }

  Program& program_;
  FunctionFacts& facts_;
  const RegionPlan& plan_;
  BasicBlock* entry_;
  Region& region_;
  Graph graph_;
  StreamBuilder streams_;
  std::map<const BasicBlock*, unsigned> index_of_;
  std::map<const BasicBlock*, std::vector<Edge>> edges_to_;
  std::vector<Edge> ending_edges_;  // back edges and exits
  std::map<std::pair<const BasicBlock*, const BasicBlock*>, Node*> runs_;
  std::map<const Storage*, Node*> reads_;
  std::map<const BasicBlock*, Changes> changes_after_;
  bool in_dissolved_loop_ = false;  // a pipelined loop that LLVM found never to repeat
  Changes changes_;                 // in the block being built
  Node* guard_ = nullptr;           // of the block being built
};

}  // namespace

void build_region(Program& program, FunctionFacts& facts, const RegionPlan& plan) {
  RegionBuilder(program, facts, plan).build();
}

}  // namespace open_hls
