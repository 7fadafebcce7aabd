#include "ir.h"

#include <llvm-c/Transforms/PassBuilder.h>

using namespace llvm;

namespace open_hls {

Location location_of(const Function& function) {
  const DISubprogram* program = function.getSubprogram();
  return program ? Location{program->getFilename().str(), program->getLine()} : Location{};
}

Location location_of(const Instruction& instruction) {
  // Phis and merged instructions have no line of their own; the next one that has is close.
  for (const Instruction* next = &instruction; next; next = next->getNextNode()) {
    for (const DILocation* at = next->getDebugLoc(); at; at = at->getInlinedAt()) {
      const bool is_library = is_contained({"hls_fence.h", "hls_stream.h", "hls_task.h", "sized.h"},
                                           at->getFilename().rsplit('/').second);
      if (at->getLine() != 0 && !is_library) {
        return {at->getFilename().str(), at->getLine()};
      }
    }
  }
  return location_of(*instruction.getFunction());
}

std::string source_name(const Function& function) {
  const DISubprogram* program = function.getSubprogram();
  return (program ? program->getName().split('<').first : function.getName()).str();
}

CallInst* as_marker(Instruction& instruction, StringRef marker_name) {
  auto* call = dyn_cast<CallInst>(&instruction);
  const Function* callee = call ? call->getCalledFunction() : nullptr;
  return callee && callee->getName().starts_with(marker_name) ? call : nullptr;
}

CallInst* as_subroutine_call(Instruction& instruction) {
  auto* call = dyn_cast<CallInst>(&instruction);
  const Function* callee = call ? call->getCalledFunction() : nullptr;
  return callee && !callee->isDeclaration() ? call : nullptr;
}

bool is_unspecified(const Value* value) {
  if (const auto* call = dyn_cast<CallInst>(value)) {
    return call->getCalledOperand()->getName().starts_with(marker::kUnspecified);
  }
  // Bits that are cut from such a value, or joined from several, are no better specified.
  const auto* step = dyn_cast<Instruction>(value);
  if (!step || !isa<CastInst, BinaryOperator, CmpInst>(step)) return isa<UndefValue>(value);
  return is_unspecified(step->getOperand(0)) &&
         all_of(drop_begin(step->operands()),
                [](const Value* other) { return isa<Constant>(other) || is_unspecified(other); });
}

std::vector<CallInst*> markers_in(Module& module, StringRef marker_name) {
  std::vector<CallInst*> calls = instructions_of<CallInst>(module);
  erase_if(calls, [&](CallInst* call) { return !as_marker(*call, marker_name); });
  return calls;
}

int constant_argument(const CallInst& call, unsigned position) {
  const auto* value = dyn_cast<ConstantInt>(call.getArgOperand(position));
  if (!value) fail(call, "a number in this pragma is not a constant");
  return static_cast<int>(value->getSExtValue());
}

CallInst* create_marker(IRBuilder<>& builder, const std::string& name, Type* result,
                        ArrayRef<Value*> arguments, MemoryEffects effects) {
  std::vector<Type*> types;
  for (const Value* argument : arguments) types.push_back(argument->getType());
  FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      name, FunctionType::get(result, types, false));
  auto* function = cast<Function>(callee.getCallee());
  function->setMemoryEffects(effects);
  function->setDoesNotThrow();
  function->setWillReturn();
  return builder.CreateCall(callee, arguments);
}

void run_passes(Module& module, const std::string& passes) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMErrorRef error = LLVMRunPasses(wrap(&module), passes.c_str(), nullptr, options);
  LLVMDisposePassBuilderOptions(options);
  if (error) fail(Location{}, LLVMGetErrorMessage(error));
}

}  // namespace open_hls
