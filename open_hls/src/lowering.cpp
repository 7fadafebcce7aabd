// The order of LLVM's passes and ours. -O2 would make pointers to two memories, memset and vectors,
// so only passes that keep the hardware's structure run, and instcombine only once memory is gone.
#include "lowering.h"

#include <llvm/Support/CommandLine.h>

using namespace llvm;

namespace open_hls {
namespace {

void read_allocations(Module& module, Design& design) {
  for (CallInst* call : markers_in(module, marker::kAllocation)) {
    const int limit = constant_argument(*call, 1);
    if (limit < 1) fail(*call, "an allocation's limit must be at least 1");
    const auto [entry, is_new] =
        design.tasks.back().allocations.emplace(&kOperators[constant_argument(*call, 0)], limit);
    if (!is_new && entry->second != limit) fail(*call, "another allocation has a different limit");
    call->eraseFromParent();
  }
}

// Clang names values after operations; the debug information knows the variables.
void name_values_after_variables(Module& module) {
  for (Instruction* instruction : instructions_of<Instruction>(module)) {
    for (const DbgVariableRecord& record : filterDbgVars(instruction->getDbgRecordRange())) {
      if (record.hasArgList() || record.isKillLocation()) continue;
      auto* value = dyn_cast<Instruction>(record.getVariableLocationOp(0));
      if (value && !record.getExpression()->isComplex()) {
        value->setName(record.getVariable()->getName() + ".");
      }
    }
  }
}

}  // namespace

void configure_llvm() {
  const char* options[] = {
      "open-hls",
      "-pragma-unroll-threshold=1000000",
      // Rotation copies the loop's header, which is hardware: allow it for a bare exit test only.
      "-rotation-max-header-size=4",
      "-instcombine-code-sinking=false",
  };
  cl::ParseCommandLineOptions(std::size(options), options);
}

void lower_task(Function& top, Design& design) {
  Module& module = *top.getParent();
  compare_inlining_with_vitis(top, design.tasks.back());
  inline_into(top);
  run_passes(module, "function(sroa,instsimplify,sroa,instsimplify)");
  lower_floats(module);
  run_passes(module, "function(simplifycfg,early-cse)");
  unroll_marked_loops(module);
  compare_instances_with_vitis(module, design.tasks.back());
  read_allocations(module, design);
  bind_pointer_arguments(module);
  for (const CallInst* call : markers_in(module, marker::kStream)) channel_of(*call, design);
  make_objects_static(module);
  map_storage(module, design);
  const std::string simplify =
      "function(instcombine<no-verify-fixpoint>,correlated-propagation,simplifycfg,early-cse,adce)";
  run_passes(module, "ipsccp<no-func-spec>,deadargelim," + simplify +
                         ",function(loop(loop-rotate))," + simplify + ",globaldce");
  hoist_out_of_pipelines(module, design);
  run_passes(module, "verify");
  name_values_after_variables(module);
}

}  // namespace open_hls
