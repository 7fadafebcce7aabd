#include "steps.h"

using namespace llvm;

namespace open_hls {

std::vector<Effect> effects_of(Instruction& instruction, Design& design) {
  if (const CallInst* call = as_subroutine_call(instruction)) {
    std::vector<Effect> effects;
    for (Instruction& inner : instructions(call->getCalledFunction())) {
      append_range(effects, effects_of(inner, design));
    }
    return effects;
  }
  const std::pair<const char*, Effect::Kind> kinds[] = {
      {marker::kStreamEmpty, Effect::kProbe}, {marker::kStreamFull, Effect::kProbe},
      {marker::kStreamPop, Effect::kRead},    {marker::kStreamPush, Effect::kWrite},
      {marker::kLoad, Effect::kLoad},         {marker::kStore, Effect::kStore}};
  for (const auto& [name, kind] : kinds) {
    CallInst* call = as_marker(instruction, name);
    if (!call) continue;
    if (kind < Effect::kLoad) return {{kind, call, &channel_of(*call, design), nullptr}};
    const Storage& memory = design.storages[constant_argument(*call, 0)];
    if (memory.depth == 1) return {};
    const auto* word =
        kind == Effect::kStore ? dyn_cast<Constant>(call->getArgOperand(3)) : nullptr;
    return {{word && word->isNullValue() ? Effect::kWipe : kind, call, nullptr, &memory}};
  }
  return {};
}

// The markers of its members stand between it and the fence before it.
Fence fence_of(CallInst& call, Design& design) {
  Fence fence;
  for (Instruction* before = call.getPrevNode(); before && !as_marker(*before, marker::kFence);
       before = before->getPrevNode()) {
    const CallInst* stream = as_marker(*before, marker::kStreamFence);
    const CallInst* member = stream ? stream : as_marker(*before, marker::kMemoryFence);
    if (!member) continue;
    (constant_argument(*member, 1) == 0 ? fence.earlier : fence.later)
        .insert(stream ? Object(&channel_of(*stream, design))
                       : Object(&design.storages[constant_argument(*member, 0)]));
  }
  return fence;
}

std::vector<CallInst*> fields_of(CallInst& pop) {
  std::vector<CallInst*> fields;
  for (Instruction* next = pop.getNextNode(); next && !as_marker(*next, marker::kStreamPop);
       next = next->getNextNode()) {
    if (CallInst* field = as_marker(*next, marker::kField)) fields.push_back(field);
  }
  return fields;
}

bool is_pipelined(const BasicBlock& block, const Loops& loops) {
  const Loop* loop = loops.info.getLoopFor(&block);
  return loop && pipeline_marker(*loop, loops.info);
}

}  // namespace open_hls
