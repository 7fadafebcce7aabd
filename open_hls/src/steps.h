// What a lowered instruction does to streams and memories, for the passes that reason about the
// order of a unit's steps.
#pragma once

#include "lowering.h"

namespace open_hls {

struct Effect {
  enum Kind { kProbe, kRead, kWrite, kLoad, kStore, kWipe };  // kWipe stores a zero

  Kind kind;
  llvm::CallInst* call;
  const Channel* channel;  // one of these two is null
  const Storage* memory;

  Object object() const { return channel ? Object(channel) : Object(memory); }
};

// Those of a call of an INLINE off function are all that the function has. Registers are left out.
std::vector<Effect> effects_of(llvm::Instruction& instruction, Design& design);

// What a marker::kFence orders.
Fence fence_of(llvm::CallInst& call, Design& design);

// The calls that take the word of a marker::kStreamPop apart.
std::vector<llvm::CallInst*> fields_of(llvm::CallInst& pop);

// Whether the block is in a pipelined loop.
bool is_pipelined(const llvm::BasicBlock& block, const Loops& loops);

}  // namespace open_hls
