#include "builder.h"

#include "expressions.h"
#include "markers.h"

using namespace llvm;

namespace open_hls {
namespace {

// A register that holds an SSA value keeps it for as long as the value can be used, so every
// region reads it directly.
Storage& add_register(Program& program, Value& value, const std::string& name, unsigned bits) {
  Storage& storage = program.design.add_storage(name, bits);
  Node& read = program.design.node_pool.emplace_back(Op::kRead, bits);
  read.storage = &storage;
  read.is_stable = true;
  program.registers[&value] = &storage;
  program.values[&value] = &read;
  return storage;
}

void declare_subroutine(Program& program, Function& function) {
  const std::string name = source_name(function);
  const Instruction& start = function.getEntryBlock().front();
  Subroutine& subroutine = program.subroutines[&function];
  for (CallInst* call : instructions_of<CallInst>(*function.getParent())) {
    if (call->getCalledFunction() == &function) subroutine.calls.push_back(call);
  }
  subroutine.caller = &program.design.add_storage(name + "_caller", 16);
  if (!function.getReturnType()->isVoidTy()) {
    subroutine.result =
        &program.design.add_storage(name + "_result", bits_of(function.getReturnType(), start));
  }
  for (Argument& argument : function.args()) {
    if (argument.use_empty()) continue;
    add_register(program, argument, name + "_" + argument.getName().str(),
                 bits_of(argument.getType(), start));
  }
}

// Its label, or else the function that it is written in.
std::string name_of_loop(const DILocation& start) {
  const DISubprogram* function = start.getScope()->getSubprogram();
  for (const DINode* node : function->getRetainedNodes()) {
    const auto* label = dyn_cast<DILabel>(node);
    if (label && start.getLine() - label->getLine() <= 1) return label->getName().str();
  }
  return function->getName().split('<').first.str();
}

// Other instructions may have been moved here from anywhere.
const Instruction& first_effect(const RegionPlan& plan) {
  for (const BasicBlock* block : plan.blocks) {
    for (const Instruction& instruction : *block) {
      if (instruction.mayHaveSideEffects()) return instruction;
    }
  }
  return *plan.blocks.front()->getTerminator();
}

void declare_region(Program& program, FunctionFacts& facts, const RegionPlan& plan) {
  BasicBlock& entry = *plan.blocks.front();
  const Instruction& start = plan.pipeline ? *plan.pipeline : first_effect(plan);
  Region& region = program.design.regions.emplace_back();
  region.task = &program.design.tasks.back();
  region.task->regions.push_back(&region);
  const Loop* loop = facts.loops().info.getLoopFor(&entry);
  const DILocation* at = loop ? loop->getStartLoc().get() : nullptr;
  const bool is_header = loop && loop->getHeader() == &entry;
  const std::string owner = at ? name_of_loop(*at) : source_name(*entry.getParent());
  region.name = program.design.unique_name(loop && !is_header ? "in_" + owner : owner);
  region.where = is_header && at && !plan.pipeline
                     ? Location{at->getFilename().str(), at->getLine()}
                     : location_of(start);
  region.interval = plan.pipeline ? constant_argument(*plan.pipeline, 0) : 0;
  region.flushes = plan.pipeline && constant_argument(*plan.pipeline, 2) != 0;
  program.region_at[&entry] = &region;
  for (PHINode& phi : entry.phis()) {
    const unsigned bits = bits_of(phi.getType(), phi);
    Storage& storage = add_register(program, phi, phi.getName().split('.').first.str(), bits);
    storage.limit = facts.range_of(phi, bits);
    storage.starts_unspecified =
        is_header && all_of(phi.blocks(), [&](const BasicBlock* from) {
          return loop->contains(from) || is_unspecified(phi.getIncomingValueForBlock(from));
        });
  }
}

}  // namespace

FunctionFacts::FunctionFacts(Function& function)
    : loops_(function),
      library_table_(function.getParent()->getTargetTriple()),
      library_(library_table_),
      assumptions_(function),
      evolution_(function, library_, assumptions_, loops_.dominators, loops_.info),
      conditions_(&assumptions_, &function.getDataLayout()) {}

ConstantRange FunctionFacts::range_of(Instruction& instruction, unsigned bits) {
  if (!instruction.getType()->isIntegerTy()) return ConstantRange::getFull(bits);
  const SCEV* evolution = evolution_.getSCEV(&instruction);
  return conditions_.getConstantRange(&instruction, &instruction, false)
      .intersectWith(evolution_.getUnsignedRange(evolution))
      .intersectWith(evolution_.getSignedRange(evolution));
}

Values build_task(Function& top, Design& design) {
  std::vector<Function*> functions = {&top};
  for (Function& function : *top.getParent()) {
    if (!function.isDeclaration() && &function != &top) functions.push_back(&function);
  }
  Program program{design, {}, {}, {}, {}};
  std::deque<FunctionFacts> facts;
  std::vector<std::pair<FunctionFacts*, RegionPlan>> plans;
  for (Function* function : functions) {
    split_after_calls(*function);
    if (function != &top) declare_subroutine(program, *function);
    FunctionFacts& known = facts.emplace_back(*function);
    for (const RegionPlan& plan : partition(*function, known.loops(), function == &top)) {
      declare_region(program, known, plan);
      plans.emplace_back(&known, plan);
    }
  }
  for (const auto& [known, plan] : plans) build_region(program, *known, plan);
  return std::move(program.values);
}

}  // namespace open_hls
