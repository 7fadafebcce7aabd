// Where Vitis HLS would build other hardware than we do, by the rules of UG1399: calls share a
// function only within one parent, and an ALLOCATION holds only in the function that it stands in.
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

#include "lowering.h"

using namespace llvm;

namespace open_hls {
namespace {

unsigned instances_of(Function& function) {
  SetVector<Function*> parents;
  for (User* call : function.users()) parents.insert(cast<CallInst>(call)->getFunction());
  unsigned count = 0;
  for (Function* parent : parents) count += instances_of(*parent);
  return std::max(count, 1U);
}

bool is_inlined(const CallInst& pragma) {
  return pragma.getDebugLoc() && pragma.getDebugLoc().getInlinedAt();
}

void note(Task& task, const Location& where, const std::string& difference) {
  const std::string line = where.brief() + ": " + difference;
  if (!is_contained(task.differences_in_vitis, line)) task.differences_in_vitis.push_back(line);
}

}  // namespace

void compare_inlining_with_vitis(Function& top, Task& task) {
  bool is_recursive = false;
  for (CallInst* call : markers_in(*top.getParent(), marker::kInlineRecursive)) {
    is_recursive |= call->getFunction() == &top;
    call->eraseFromParent();
  }
  if (!is_recursive) {
    note(task, location_of(top), "without INLINE recursive, Vitis chooses what to inline");
  }
}

void compare_instances_with_vitis(Module& module, Task& task) {
  MapVector<const Operator*, SetVector<Function*>> holders;
  for (CallInst* call : markers_in(module, marker::kUnit)) {
    holders[find_operator(call->getCalledFunction()->getName().rsplit('.').second)].insert(
        call->getFunction());
  }
  for (Function& function : module) {
    const unsigned count = function.isDeclaration() ? 1 : instances_of(function);
    if (count == 1) continue;
    note(task, location_of(function),
         source_name(function) + " exists " + std::to_string(count) + " times, not once");
  }
  for (const auto& [unit, functions] : holders) {
    for (const Function* function : drop_begin(functions)) {
      note(task, location_of(*function),
           source_name(*function) + " does not share its " + std::string(unit->name) + " with " +
               source_name(*functions.front()));
    }
  }
  for (CallInst* call : markers_in(module, marker::kAllocation)) {
    const auto& functions = holders.lookup(&kOperators[constant_argument(*call, 0)]);
    if (!functions.empty() && (is_inlined(*call) || !functions.contains(call->getFunction()))) {
      note(task, location_of(*call),
           "this ALLOCATION is not in the function that holds the operators");
    }
  }
  for (StoreInst* store : instructions_of<StoreInst>(module)) {
    if (!store->getValueOperand()->getType()->isPointerTy()) continue;
    note(task, location_of(*store), "a reference that outlives inlining is a pointer to a pointer");
  }
}

void compare_regions_with_vitis(Task& task) {
  for (const Region* region : task.regions) {
    for (const auto& [memory, promise] : region->dependences) {
      if (promise.stands_in_helper) {
        note(task, promise.where, "a DEPENDENCE outside its loop's own function may be ignored");
      }
      if (promise.distance == 0 || !promise.within_iteration) {
        note(task, promise.where, "a DEPENDENCE without a distance lets accesses move any way");
      }
    }
    const auto holds_back_a_write = [&](const Node* waiting) {
      return waiting->can_block && any_of(region->nodes, [&](const Node* other) {
               return other->op == Op::kStreamWrite && other->channel != waiting->channel;
             });
    };
    if (region->is_pipelined() && !region->flushes && any_of(region->nodes, holds_back_a_write)) {
      note(task, region->where, "without style = flp, this loop holds words back while it waits");
    }
  }
  for (const Storage* storage : task.storages) {
    const bool is_ram =
        storage->kind > StorageKind::kTable && storage->kind != StorageKind::kBlockRom;
    if (is_ram && !storage->contents.empty() && !storage->is_spared_reset) {
      note(task, task.where,
           "without RESET off, " + storage->name + " takes a flip-flop for each word");
    }
  }
}

}  // namespace open_hls
