// The Verilog text of values, and the module under construction that declares them.
#pragma once

#include <llvm/Support/FormatVariadic.h>

#include <unordered_map>

#include "design.h"

namespace open_hls {

template <typename... Arguments>
std::string text(const char* pattern, Arguments&&... arguments) {
  return llvm::formatv(false, pattern, std::forward<Arguments>(arguments)...).str();
}

std::string literal(const llvm::APInt& value);
inline std::string literal(unsigned width, uint64_t value) { return literal({width, value}); }
std::string declare(const char* kind, unsigned width, const std::string& name);
std::string stage_signal(const Region& region, int stage);
// Stages that stall together have the same level, which is the first of them that can block.
std::optional<int> stall_level(const Region& region, int stage);
// Empty if the stage never stalls.
std::string stall_signal(const Region& region, int stage);
// Empty, or what holds back a pipeline's first stage until it is a multiple of II behind the rest.
std::string out_of_step(const Region& region, int stage);
// The stage holds a token, and its turn at the ports has come.
std::string active(const Region& region, int stage);
// The stage holds a token, and does not stall.
std::string running(const Region& region, int stage);
std::string unit_name(const Node& node);

// Makes those calls in each cycle. The counts are kept outside, so that an idle core stands still.
std::string profile_process(const std::string& calls);

// When a register becomes zero. All its causes raise one flag, which synthesis puts on the reset
// pins; a second cause would otherwise cost a LUT a bit.
struct Reset {
  unsigned width;
  bool has_flag = false;
  bool is_scrubbed = false;
};
using Resets = std::map<std::string, Reset>;

struct StageText {
  std::string temporaries;
  std::string statements;
  std::string captures;  // of values that later stages use
  Resets resets;         // of those registers
  std::string checks;    // for simulation only
  bool writes_shared_registers = false;
};

struct ModuleText {
  // The leaf of the scrub's tree that is to clear so many more bits; zero if the task has no scrub.
  std::string scrub_signal(unsigned bits);

  bool scrubs = false;
  unsigned scrub_leaves = 0;
  unsigned bits_on_last_leaf = 0;
  std::vector<std::string> ports;
  std::string declarations;
  std::string logic;  // continuous assignments, memories and units
  std::map<std::pair<const Region*, int>, StageText> stages;
};

class Signals;

// A value in one stage.
struct Signal {
  const Node& node;
  std::string name;
  Signals* deferred_by =
      nullptr;  // set while it has only an expression, and `name` is not declared

  // `count` bits from `low` upwards, extended as its C++ type would be by a cast.
  std::string bits(unsigned low, unsigned count, bool signed_type = false) const;
  std::string low(unsigned count) const { return bits(0, count); }
};

class Signals {
 public:
  Signals(Design& design, ModuleText& module) : design_(design), module_(module) {}

  // The node's result in the stage that produces it.
  const std::string& name_of(const Node& node);
  // The node's result in a later stage or another region, through registers made on demand.
  Signal at(const Node& node, const Region& region, int stage);
  Signal operand(const Node& user, size_t position) {
    return at(*user.inputs[position], *user.region, user.stage);
  }
  // " && guard", or nothing.
  std::string and_guard(const Node& node, int stage);
  std::string expression(const Node& node);
  // The statement that gives the register `name` a value in that stage.
  std::string assign(const std::string& name, unsigned width, const Node& value,
                     const Region& region, int stage, Resets& resets);

  // Defines the node's result as a temporary of its stage.
  void define_temporary(const Node& node, const std::string& value);
  // For a result with one user, which takes the expression itself unless it needs only some bits.
  // Yosys's time grows with the square of the number of temporaries.
  void defer(const Node& node, const std::string& value) { deferred_[&node] = value; }
  // Returns the text of a deferred result: its expression, or else the name that it now has.
  std::string settle(const Node& node, bool needs_name);

 private:
  std::string delayed(const Node& node, int copy);
  std::string comparison(const Node& node);
  std::string shift(const Node& node);

  Design& design_;
  ModuleText& module_;
  std::unordered_map<const Node*, std::string> names_;
  std::unordered_map<const Node*, std::string> deferred_;
  std::set<std::pair<const Node*, int>> delayed_;
};

}  // namespace open_hls
