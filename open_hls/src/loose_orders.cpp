// Refuses a unit that leans on an order which Vitis need not keep (UG1399, "HLS Fence Library").
//
// Vitis sees a function, or one turn of a loop, as steps: single accesses, inner loops and calls.
// It keeps two steps in order if they share a stream or a memory, or if a fence says so. Others it
// may swap, or put in one state, which then waits as a whole.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetOperations.h>
#include <llvm/ADT/StringExtras.h>

#include "steps.h"

using namespace llvm;

namespace open_hls {
namespace {

struct Step {
  std::vector<Effect> effects;
  bool is_single = true;  // neither a loop nor a call
  Fence fence;
};

// What is known, on every path, of the steps since one of them.
struct Wake {
  std::set<Object> touched;  // by that step, or by one that must follow it
  std::set<Object> held;     // their next accesses must follow it

  bool holds(const Effect& effect) const {
    return held.count(effect.object()) ||
           (effect.kind >= Effect::kStore && touched.count(effect.object()));
  }

  void take_in(const Step& step) {
    for (const Effect& effect : step.effects) {
      touched.insert(effect.object());
      if (effect.kind != Effect::kLoad) held.insert(effect.object());
    }
  }
};

class OrderCheck {
 public:
  OrderCheck(Design& design, const Values& values, Function& function, const Loops& loops,
             const Loop* scope, std::vector<std::string>& complaints)
      : design_(design), values_(values), complaints_(complaints) {
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
      if (scope && !scope->contains(block)) continue;
      const Loop* loop = loops.info.getLoopFor(block);
      while (loop != scope && loop->getParentLoop() != scope) loop = loop->getParentLoop();
      if (loop == scope) {
        add_steps(add_place(*block), *block);
        continue;
      }
      if (block == loop->getHeader()) add_place(*block).steps = {{{}, false, {}}};
      place_of_[block] = place_of_.at(loop->getHeader());
      for (Instruction& instruction : *block) {
        append_range(places_[place_of_[block]].steps.front().effects,
                     effects_of(instruction, design));
      }
    }
    in_pipeline_ = scope && pipeline_marker(*scope, loops.info);
  }

  void run() {
    for (size_t place = 0; place < places_.size(); ++place) {
      for (size_t step = 0; step < places_[place].steps.size(); ++step) follow(place, step);
    }
  }

 private:
  // A block, or an inner loop.
  struct Place {
    std::vector<size_t> sources;
    std::vector<Step> steps;
  };

  Place& add_place(BasicBlock& block) {
    Place& place = places_.emplace_back();
    for (const BasicBlock* from : predecessors(&block)) {
      if (place_of_.count(from)) place.sources.push_back(place_of_[from]);
    }
    place_of_[&block] = places_.size() - 1;
    return place;
  }

  void add_steps(Place& place, BasicBlock& block) {
    for (Instruction& instruction : block) {
      if (CallInst* fence = as_marker(instruction, marker::kFence)) {
        place.steps.push_back({{}, true, fence_of(*fence, design_)});
      } else if (std::vector<Effect> effects = effects_of(instruction, design_); !effects.empty()) {
        place.steps.push_back({std::move(effects), !as_subroutine_call(instruction), {}});
      }
    }
  }

  void follow(size_t first_place, size_t first_step) {
    const Step& first = places_[first_place].steps[first_step];
    if (first.is_single &&
        none_of(first.effects, [](const Effect& effect) { return effect.channel; }))
      return;
    std::vector<std::optional<Wake>> wakes(places_.size());
    wakes[first_place].emplace().take_in(first);
    for (size_t place = first_place; place < places_.size(); ++place) {
      std::optional<Wake>& wake = wakes[place];
      for (const size_t source : places_[place].sources) {
        const std::optional<Wake>& arriving = wakes[source];
        if (!arriving) continue;
        if (!wake) wake = arriving;
        set_intersect(wake->touched, arriving->touched);
        set_intersect(wake->held, arriving->held);
      }
      if (!wake) continue;
      const size_t skipped = place == first_place ? first_step + 1 : 0;
      for (const Step& step : drop_begin(places_[place].steps, skipped)) pass(first, step, *wake);
    }
  }

  void pass(const Step& first, const Step& step, Wake& wake) {
    if (any_of(step.fence.earlier, [&](Object object) { return wake.touched.count(object); })) {
      set_union(wake.held, step.fence.later);
    }
    if (any_of(step.effects, [&](const Effect& effect) { return wake.holds(effect); })) {
      wake.take_in(step);
    } else {
      judge(first, step);
    }
  }

  bool waits(const Effect& effect) const {
    return effect.kind == Effect::kRead && values_.at(effect.call)->can_block;
  }

  // Why the order of two effects matters, or null. A single word may be late, as in a slower unit.
  const char* danger(const Step& first, const Effect& earlier, const Step& second,
                     const Effect& later) const {
    if (later.kind != Effect::kWrite && !waits(later)) return nullptr;
    const bool only_wipes =
        none_of(first.effects, [](const Effect& any) { return any.kind == Effect::kStore; });
    if (earlier.kind == Effect::kWipe && only_wipes && later.kind == Effect::kWrite) return "wipe";
    if (earlier.kind != Effect::kWrite && !waits(earlier)) return nullptr;
    const bool is_signal =
        earlier.kind == Effect::kRead && later.kind == Effect::kWrite &&
        all_of(fields_of(*earlier.call), [](const CallInst* field) { return field->use_empty(); });
    if (is_signal && earlier.channel->port.empty() && !in_pipeline_) return "wait";
    // A job comes whole, and its result is taken, whatever the other units do meanwhile.
    if (earlier.channel->port.empty() != later.channel->port.empty()) return nullptr;
    if (earlier.kind == Effect::kWrite && later.kind == Effect::kRead) return "write";
    if (!earlier.channel->port.empty()) return nullptr;
    if (!first.is_single) return "loop";
    return earlier.kind == Effect::kWrite && !second.is_single ? "write" : nullptr;
  }

  void judge(const Step& first, const Step& second) {
    for (const Effect& later : second.effects) {
      for (const Effect& earlier : first.effects) {
        const char* what = danger(first, earlier, second, later);
        if (!what) continue;
        const std::string complaint =
            location_of(*later.call).brief() + ": this " +
            (later.kind == Effect::kRead ? "read" : "write") + " of " + later.channel->name +
            " may join or overtake the " + what + " at " + location_of(*earlier.call).brief() +
            " (" + (earlier.channel ? earlier.channel->name : earlier.memory->name) + ")";
        if (!is_contained(complaints_, complaint)) complaints_.push_back(complaint);
        return;
      }
    }
  }

  Design& design_;
  const Values& values_;
  std::vector<std::string>& complaints_;
  std::vector<Place> places_;  // each after its sources
  std::map<const BasicBlock*, size_t> place_of_;
  bool in_pipeline_;
};

}  // namespace

void refuse_loose_orders(Module& module, Design& design, const Values& values) {
  std::vector<std::string> complaints;
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    const Loops loops(function);
    OrderCheck(design, values, function, loops, nullptr, complaints).run();
    for (const Loop* loop : loops.info.getLoopsInPreorder()) {
      OrderCheck(design, values, function, loops, loop, complaints).run();
    }
  }
  if (complaints.empty()) return;
  fail(design.tasks.back().where,
       "this unit needs an hls::fence for each of these orders:\n  " + join(complaints, "\n  "));
}

}  // namespace open_hls
