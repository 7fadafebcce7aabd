// Lets simulated seconds pass at once, in a wrapper where only the counters move.
#ifndef FALCON_SIM_TIME_JUMP_H_
#define FALCON_SIM_TIME_JUMP_H_

#include <algorithm>
#include <array>
#include <vector>

#include "core.h"
#include "model.h"

namespace falcon_sim_detail {

// The cycle counter, which matters only to jobs that come or go, and the watchdog's two timers,
// which matter to nothing until they are nearly over.
struct Counters {
  static constexpr uint32_t kNearlyOver = 16;

  uint64_t cycles;
  std::array<uint32_t, 2> left;

  static Counters of(Vwrapper& top) {
    auto& root = *top.rootp;
    return {root.falcon_accel__DOT__cycles,
            {root.falcon_accel__DOT__watchdog__DOT__lease__DOT__left,
             root.falcon_accel__DOT__watchdog__DOT__idle__DOT__left}};
  }

  void put(Vwrapper& top) const {
    auto& root = *top.rootp;
    root.falcon_accel__DOT__cycles = cycles;
    root.falcon_accel__DOT__watchdog__DOT__lease__DOT__left = left[0];
    root.falcon_accel__DOT__watchdog__DOT__idle__DOT__left = left[1];
    settle_wires(top);
  }
};

// Runs `cycle`, which says whether all that is around the wrapper is still at rest. If that changed
// nothing but the counters, neither would the next cycles, so this moves the counters on by up to
// `most` more. Returns how many more. `state_before` is room for the wrapper's state.
template <typename Cycle>
uint64_t cycle_and_jump(Vwrapper& top, uint64_t most, std::vector<uint8_t>& state_before,
                        Cycle cycle) {
  const auto* const state = reinterpret_cast<const uint8_t*>(top.rootp);
  const Counters before = Counters::of(top);
  before.put(top);
  std::copy_n(state, state_before.size(), state_before.begin());
  const bool at_rest = cycle();
  Counters after = Counters::of(top);
  before.put(top);

  uint64_t jump = at_rest && std::equal(state_before.begin(), state_before.end(), state) ? most : 0;
  for (size_t i = 0; i < after.left.size(); ++i) {
    if (after.left[i] == before.left[i]) continue;
    const bool counts =
        after.left[i] == before.left[i] - 1 && before.left[i] > Counters::kNearlyOver;
    jump = counts ? std::min<uint64_t>(jump, after.left[i] - Counters::kNearlyOver) : 0;
  }
  after.cycles += jump;
  for (size_t i = 0; i < after.left.size(); ++i) {
    if (after.left[i] != before.left[i]) after.left[i] -= jump;
  }
  after.put(top);
  return jump;
}

}  // namespace falcon_sim_detail

#endif  // FALCON_SIM_TIME_JUMP_H_
