// From lowered LLVM IR to regions of nodes.
#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LazyValueInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>

#include "lowering.h"
#include "partition.h"

namespace open_hls {

// LLVM's analyses of one function.
class FunctionFacts {
 public:
  explicit FunctionFacts(llvm::Function& function);

  const Loops& loops() const { return loops_; }
  // Bounds on the instruction's value whenever it runs.
  llvm::ConstantRange range_of(llvm::Instruction& instruction, unsigned bits);

 private:
  Loops loops_;
  llvm::TargetLibraryInfoImpl library_table_;
  llvm::TargetLibraryInfo library_;
  llvm::AssumptionCache assumptions_;
  llvm::ScalarEvolution evolution_;
  llvm::LazyValueInfo conditions_;
};

// An INLINE off function is a part of the one state machine: a call fills its argument registers,
// notes where it came from and jumps; a return jumps back to there.
struct Subroutine {
  std::vector<llvm::CallInst*> calls;
  Storage* caller = nullptr;  // index into `calls`
  Storage* result = nullptr;
};

// What the regions of a program share while they are built.
struct Program {
  Design& design;
  std::map<const llvm::BasicBlock*, Region*> region_at;
  std::map<const llvm::Function*, Subroutine> subroutines;
  std::map<const llvm::Value*, Storage*> registers;  // of arguments, and of phis at region entries
  Values values;
};

// region_builder.cpp
void build_region(Program& program, FunctionFacts& facts, const RegionPlan& plan);

// Fills the design's last task.
Values build_task(llvm::Function& top, Design& design);

}  // namespace open_hls
