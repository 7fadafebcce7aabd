// The passes from C++ to IR that holds only integer logic, branches and markers.
#pragma once

#include "ir.h"

namespace open_hls {

// frontend.cpp: runs Clang, with pragmas rewritten to markers.
std::unique_ptr<llvm::Module> parse_source(const std::string& path,
                                           const std::vector<std::string>& clang_options,
                                           llvm::LLVMContext& context);

// lowering.cpp: runs all that follows, in order, and returns the top function.
llvm::Function& lower_program(llvm::Module& module, Design& design);

// calls.cpp: checks the top's ports, and inlines all but the INLINE off functions.
llvm::Function& inline_into_top(llvm::Module& module, Design& design);
// calls.cpp: leaves INLINE off functions only scalars to take and return.
void bind_pointer_arguments(llvm::Module& module);

// loops.cpp
void mark_loops(llvm::Module& module);
void unroll_marked_loops(llvm::Module& module);
void hoist_out_of_pipelines(llvm::Module& module, const Design& design);
// The PIPELINE marker of this very loop, or null.
llvm::CallInst* pipeline_marker(const llvm::Loop& loop, const llvm::LoopInfo& info);

// floats.cpp: arithmetic on doubles becomes unit markers, comparisons integer logic.
void lower_floats(llvm::Module& module);

// objects.cpp: leaves every array and struct that SROA cannot dissolve as a global, accessed by
// plain loads and stores.
void make_objects_static(llvm::Module& module);
llvm::GlobalVariable* make_static(llvm::AllocaInst& local);

// storage.cpp: splits globals into registers and memories, accessed by markers.
void map_storage(llvm::Module& module, Design& design);

}  // namespace open_hls
