// --hostile: takes the liberties that Vitis has, as a seed decides. The scheduler adds its own.
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>

#include "passes.h"
#include "steps.h"

using namespace llvm;

namespace open_hls {
namespace {

// Moves one read or write up or down, past whole loops too, to where it runs just as often.
class Move {
 public:
  Move(CallInst& access, bool is_down, Design& design, const Loops& loops,
       const PostDominatorTree& joins)
      : access_(access), is_down_(is_down), design_(design), loops_(loops), joins_(joins) {
    if (as_marker(access, marker::kStreamPop)) fields_ = fields_of(access);
  }

  void run() {
    const std::vector<Instruction*> places = find_places();
    if (places.empty()) return;
    Instruction* place = design_.draw(2) == 0 ? places.back() : places[design_.draw(places.size())];
    access_.moveBefore(place->getIterator());
    for (CallInst* field : fields_) field->moveBefore(place->getIterator());
  }

 private:
  // The instructions before which it may stand, the nearest first.
  std::vector<Instruction*> find_places() {
    std::vector<Instruction*> places;
    BasicBlock* block = access_.getParent();
    Instruction* at = is_down_ ? access_.getNextNode() : access_.getPrevNode();
    for (;; at = is_down_ ? at->getNextNode() : at->getPrevNode()) {
      if (!at) {
        block = partner_of(*block);
        if (!block) return places;
        at = is_down_ ? &block->front() : &block->back();
      }
      // Nowhere else, or it might come between another read and its fields.
      const bool is_place = at->isTerminator() || as_subroutine_call(*at) ||
                            as_marker(*at, marker::kStreamPop) ||
                            as_marker(*at, marker::kStreamPush);
      const bool stops = is_obstacle(*at);
      if (is_place && (is_down_ || !stops)) places.push_back(at);
      if (stops) return places;
    }
  }

  // The next block that runs exactly when this one does, unless an obstacle lies between them.
  BasicBlock* partner_of(BasicBlock& block) {
    const DomTreeNode* node = is_down_ ? joins_.getNode(&block) : loops_.dominators.getNode(&block);
    while ((node = node->getIDom()) && node->getBlock()) {
      BasicBlock* other = node->getBlock();
      if (loops_.info.getLoopFor(other) != loops_.info.getLoopFor(&block)) continue;
      BasicBlock* first = is_down_ ? &block : other;
      BasicBlock* last = is_down_ ? other : &block;
      if (!loops_.dominators.dominates(first, last) || !joins_.dominates(last, first)) break;
      SetVector<BasicBlock*> between(succ_begin(first), succ_end(first));
      for (size_t i = 0; i < between.size(); ++i) {
        BasicBlock* inner = between[i];
        if (inner == last) continue;
        if (inner == first || any_of(*inner, [&](Instruction& step) { return is_obstacle(step); }))
          return nullptr;
        between.insert(succ_begin(inner), succ_end(inner));
      }
      // In a loop with several exits, the one may also run more often than the other.
      const Loop* loop = loops_.info.getLoopFor(last);
      SmallVector<BasicBlock*> latches;
      if (loop) loop->getLoopLatches(latches);
      const auto is_skipped = [&](BasicBlock* latch) {
        return loops_.dominators.dominates(last, latch) !=
               loops_.dominators.dominates(first, latch);
      };
      return any_of(latches, is_skipped) ? nullptr : other;
    }
    return nullptr;
  }

  bool is_obstacle(Instruction& step) {
    const Channel* channel = &channel_of(access_, design_);
    if (CallInst* call = as_marker(step, marker::kFence)) {
      const Fence fence = fence_of(*call, design_);
      return (is_down_ ? fence.earlier : fence.later).count(channel);
    }
    return is_contained(access_.args(), &step) ||
           any_of(step.operands(), [&](Value* input) { return is_contained(fields_, input); }) ||
           any_of(effects_of(step, design_),
                  [&](const Effect& effect) { return effect.channel == channel; });
  }

  CallInst& access_;
  std::vector<CallInst*> fields_;
  bool is_down_;
  Design& design_;
  const Loops& loops_;
  const PostDominatorTree& joins_;
};

}  // namespace

void shuffle_accesses(Module& module, Design& design) {
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    const Loops loops(function);
    const PostDominatorTree joins(function);
    std::vector<CallInst*> accesses;
    for (Instruction& step : instructions(function)) {
      const bool moves =
          as_marker(step, marker::kStreamPop) || as_marker(step, marker::kStreamPush);
      if (moves && !is_pipelined(*step.getParent(), loops))
        accesses.push_back(cast<CallInst>(&step));
    }
    for (CallInst* access : accesses) Move(*access, design.draw(2), design, loops, joins).run();
  }
  run_passes(module, "verify");
}

void slow_pipelines(Design& design) {
  for (Region& region : design.regions) {
    if (!region.is_pipelined()) continue;
    region.stalls_as_one = !region.flushes;
    // One that polls keeps its pace, or the simulator would never see the core stand still.
    const bool polls = any_of(region.nodes, [](const Node* node) { return node->is_probe(); });
    if (!polls && design.draw(4) == 0) ++region.interval;
  }
}

}  // namespace open_hls
