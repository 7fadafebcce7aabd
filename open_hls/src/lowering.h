// The passes from C++ to IR that holds only integer logic, branches and markers.
#pragma once

#include "ir.h"

namespace open_hls {

// lowering.cpp: to be called once, first.
void configure_llvm();

// frontend.cpp: runs Clang, with pragmas rewritten to markers.
std::unique_ptr<llvm::Module> parse_source(const std::string& path,
                                           const std::vector<std::string>& clang_options,
                                           llvm::LLVMContext& context);

// network.cpp: a function of the source, with the channel that each of its arguments names.
struct TaskPlan {
  std::string name;
  Location where;
  std::string function;
  std::vector<unsigned> channels;
};
// Adds the design's channels, and returns its tasks.
std::vector<TaskPlan> read_network(llvm::Module& module, Design& design);
// Makes the module the program of that one task, and returns its function.
llvm::Function& isolate_task(llvm::Module& module, const TaskPlan& plan, const Design& design);
// The channel of a marker that takes a stream.
Channel& channel_of(const llvm::CallInst& call, Design& design);

// lowering.cpp: runs all that follows, in order, for the design's last task.
void lower_task(llvm::Function& top, Design& design);

// calls.cpp: drops what the function does not reach.
void keep_only(llvm::Function& top);
// calls.cpp: inlines all but the INLINE off functions.
void inline_into(llvm::Function& top);
// calls.cpp: leaves INLINE off functions only scalars to take and return.
void bind_pointer_arguments(llvm::Module& module);

// loops.cpp
void mark_loops(llvm::Module& module);
void unroll_marked_loops(llvm::Module& module);
void unroll_all_loops(llvm::Function& function);
// A task's function with a PIPELINE of its own becomes an endless loop.
void loop_if_pipelined(llvm::Function& task);
void hoist_out_of_pipelines(llvm::Module& module, const Design& design);
// The PIPELINE marker of this very loop, or null.
llvm::CallInst* pipeline_marker(const llvm::Loop& loop, const llvm::LoopInfo& info);

// vitis.cpp: notes what Vitis HLS would build otherwise; the first before inlining, the second
// after.
void compare_inlining_with_vitis(llvm::Function& top, Task& task);
void compare_instances_with_vitis(llvm::Module& module, Task& task);

// vitis.cpp: the same of the loops and memories of a task that has been built.
void compare_regions_with_vitis(Task& task);

// The node that each instruction became.
using Values = std::map<const llvm::Value*, Node*>;
// loose_orders.cpp: for the design's last task, once its blocking accesses are known.
void refuse_loose_orders(llvm::Module& module, Design& design, const Values& values);

// hostile.cpp: moves reads and writes of streams as far as their dependences and fences allow.
void shuffle_accesses(llvm::Module& module, Design& design);

// floats.cpp: arithmetic on doubles becomes unit markers, comparisons integer logic.
void lower_floats(llvm::Module& module);

// objects.cpp: leaves every array and struct that SROA cannot dissolve as a global, accessed by
// plain loads and stores.
void make_objects_static(llvm::Module& module);
llvm::GlobalVariable* make_static(llvm::AllocaInst& local);

// storage.cpp: splits globals into registers and memories, accessed by markers.
void map_storage(llvm::Module& module, Design& design);

}  // namespace open_hls
