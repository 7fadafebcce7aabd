// The enable and the multiplexers of something that several nodes share.
#pragma once

#include <llvm/ADT/StringExtras.h>

#include "signals.h"

namespace open_hls {

using Users = std::vector<const Node*>;

inline std::string disjunction(const std::vector<std::string>& conditions) {
  if (conditions.empty()) return "1'b0";
  return "(" + llvm::join(conditions, ") ||\n      (") + ")";
}

// The signals at one port, each chosen by which user's stage is active.
class PortWriter {
 public:
  PortWriter(ModuleText& module, Signals& signals, Users users)
      : module_(module), signals_(signals), users_(std::move(users)) {}

  void define(const std::string& name, unsigned width, const std::string& value) {
    if (!is_port(name)) module_.declarations += "  " + declare("wire", width, name) + ";\n";
    module_.logic += text("  assign {0} = {1};\n", name, value);
  }

  // High in the cycles in which a user really runs.
  void enable(const std::string& name) {
    std::vector<std::string> conditions;
    for (const Node* user : users_) {
      conditions.push_back(running(*user->region, user->stage) +
                           signals_.and_guard(*user, user->stage));
    }
    define(name, 1, disjunction(conditions));
  }

  // A tree of four-way multiplexers with encoded selects, each of which is one LUT a bit.
  void multiplexer(const std::string& name, unsigned width,
                   llvm::function_ref<std::string(const Node&)> source_of) {
    std::deque<Input> inputs;
    for (const Node* user : users_) {
      const std::string source = source_of(*user);
      auto same = llvm::find_if(inputs, [&](const Input& input) { return input.source == source; });
      (same == inputs.end() ? inputs.emplace_back(Input{source, {}}) : *same)
          .when.push_back(selected(*user));
    }
    if (inputs.size() > 4 && !selects_ahead()) return define(name, width, as_sum(width, inputs));
    for (int level = 0; inputs.size() > 1; ++level) {
      const size_t count = (inputs.size() - 2) % 3 + 2;  // only the first may be short of four
      const std::vector<Input> group(inputs.begin(), inputs.begin() + count);
      inputs.erase(inputs.begin(), inputs.begin() + count);
      inputs.push_back(join(text("{0}_m{1}", name, level), width, group));
    }
    define(name, width, inputs.empty() ? literal(width, 0) : inputs.front().source);
  }

 private:
  struct Input {
    std::string source;
    std::vector<std::string> when;
  };

  bool is_port(const std::string& name) const {
    return llvm::any_of(module_.ports,
                        [&](llvm::StringRef port) { return port.ends_with(" " + name); });
  }

  // The guard arrives late, so it takes part only where two branches share the stage.
  std::string selected(const Node& user) {
    const bool shares_stage = llvm::any_of(users_, [&](const Node* other) {
      return other != &user && other->region == user.region && other->stage == user.stage;
    });
    const auto active_in = [&](int stage) {
      return active(*user.region, stage) + (shares_stage ? signals_.and_guard(user, stage) : "");
    };
    if (!selects_ahead()) return active_in(user.stage);
    // If the token exits instead, no harm is done: no region uses a unit in its first stage.
    std::string coming = active_in(user.stage - 1);
    const std::string stall_before = stall_signal(*user.region, user.stage - 1);
    const std::string stall = stall_signal(*user.region, user.stage);
    if (!stall_before.empty() && stall_before != stall) coming += " && !" + stall_before;
    return stall.empty() ? coming : text("{0} ? {1} : {2}", stall, active_in(user.stage), coming);
  }

  // A unit leaves its operands little of the cycle, too little to decode the stages as well.
  bool selects_ahead() const { return users_.front()->op == Op::kUnit; }

  void define_select(const std::string& name, const std::string& value) {
    if (!selects_ahead()) return define(name, 2, value);
    module_.declarations += "  " + declare("reg", 2, name) + ";\n";
    module_.logic += text("  always @(posedge ap_clk) {0} <= {1};\n", name, value);
  }

  Input join(const std::string& name, unsigned width, const std::vector<Input>& group) {
    Input joined{name, {}};
    std::vector<std::string> odd;
    std::vector<std::string> upper;
    for (const auto& [index, input] : llvm::enumerate(group)) {
      llvm::append_range(joined.when, input.when);
      if (index & 1) llvm::append_range(odd, input.when);
      if (index & 2) llvm::append_range(upper, input.when);
    }
    define_select(name + "_pick", "{" + disjunction(upper) + ",\n      " + disjunction(odd) + "}");
    const bool is_urgent = users_.front()->op == Op::kUnit && !users_.front()->is_buffered;
    define(name, width,
           is_urgent ? as_tree(name + "_pick", group) : as_chain(name + "_pick", group));
    return joined;
  }

  // ABC maps this form to the fewest LUTs, but at worst to three levels.
  static std::string as_chain(const std::string& pick, const std::vector<Input>& group) {
    std::string choice;
    for (size_t index = 0; index + 1 < group.size(); ++index) {
      choice += text("{0} == 2'd{1} ? {2} : ", pick, index, group[index].source);
    }
    return choice + group.back().source;
  }

  // Many inputs leave deep logic in front of encoded selects that are not registered. A sum of
  // products needs none, and the inputs that are narrow or constant drop out of it.
  static std::string as_sum(unsigned width, const std::deque<Input>& inputs) {
    std::vector<std::string> terms;
    terms.reserve(inputs.size());
    for (const Input& input : inputs) {
      terms.push_back("{" + std::to_string(width) + "{" + disjunction(input.when) + "}} & " +
                      input.source);
    }
    return llvm::join(terms, " |\n      ");
  }

  // At worst two levels.
  static std::string as_tree(const std::string& pick, const std::vector<Input>& group) {
    const auto pair = [&](size_t first) {
      if (first + 1 == group.size()) return group[first].source;
      return text("({0}[0] ? {1} : {2})", pick, group[first + 1].source, group[first].source);
    };
    return group.size() > 2 ? text("{0}[1] ? {1} : {2}", pick, pair(2), pair(0)) : pair(0);
  }

  ModuleText& module_;
  Signals& signals_;
  Users users_;
};

}  // namespace open_hls
