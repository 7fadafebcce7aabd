#include "resources.h"

#include <llvm/ADT/StringExtras.h>

namespace open_hls {
namespace {

using Users = std::vector<const Node*>;

template <typename Predicate>
Users users_where(const Design& design, Predicate matches) {
  Users users;
  for (const Region& region : design.regions) {
    for (const Node* node : region.nodes) {
      if (matches(*node)) users.push_back(node);
    }
  }
  return users;
}

std::string disjunction(const std::vector<std::string>& conditions) {
  if (conditions.empty()) return "1'b0";
  return "(" + llvm::join(conditions, ") ||\n      (") + ")";
}

// The signals at one port, each chosen by which user's stage is active.
class PortWriter {
 public:
  PortWriter(ModuleText& module, Signals& signals, Users users)
      : module_(module), signals_(signals), users_(std::move(users)) {}

  void define(const std::string& name, unsigned width, const std::string& value) {
    module_.declarations += "  " + declare("wire", width, name) + ";\n";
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

  // The guard arrives late, so it takes part only where two branches share the stage.
  std::string selected(const Node& user) {
    const bool shares_stage = llvm::any_of(users_, [&](const Node* other) {
      return other != &user && other->region == user.region && other->stage == user.stage;
    });
    const auto active_in = [&](int stage) {
      return stage_signal(*user.region, stage) +
             (shares_stage ? signals_.and_guard(user, stage) : "");
    };
    if (!selects_ahead()) return active_in(user.stage);
    // If the token exits instead, no harm is done: no region uses a unit in its first stage.
    std::string coming = active_in(user.stage - 1);
    if (!can_stall(*user.region)) return coming;
    return text("{0}_stall ? {1} : {2}", user.region->name, active_in(user.stage), coming);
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
    const bool is_urgent = selects_ahead() && !users_.front()->is_buffered;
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

std::string initial_contents(const Storage& storage) {
  if (storage.contents.empty()) return "";
  const auto word = [&](size_t index) {
    return literal(storage.contents[index].trunc(storage.width));
  };
  if (storage.kind == StorageKind::kRegister)
    return text("  initial {0} = {1};\n", storage.name, word(0));
  // An FPGA's memories power up as zero, and Yosys takes minutes to read that said of each word.
  if (llvm::all_equal(storage.contents) && storage.contents.front().isZero()) {
    return text(
        "`ifndef SYNTHESIS\n  initial begin : {0}_init\n    integer i;\n"
        "    for (i = 0; i < {1}; i = i + 1) {0}[i] = {2};\n  end\n`endif\n",
        storage.name, storage.depth, word(0));
  }
  std::string words;
  for (size_t i = 0; i < storage.depth; ++i)
    words += text("  initial {0}[{1}] = {2};\n", storage.name, i, word(i));
  return words;
}

void emit_memory_port(const Design& design, ModuleText& module, Signals& signals,
                      const Storage& memory, int port) {
  const auto users = [&](std::optional<Op> op) {
    return users_where(design, [&](const Node& node) {
      const bool has_port =
          node.op == Op::kStore || (node.op == Op::kLoad && memory.is_block_ram());
      return has_port && node.storage == &memory && node.port == port &&
             node.op == op.value_or(node.op);
    });
  };
  if (users({}).empty()) return;
  const auto pin = [&](const char* role) { return text("{0}_{1}{2}", memory.name, role, port); };
  PortWriter all(module, signals, users({}));
  all.multiplexer(pin("address"), memory.address_bits(), [&](const Node& user) {
    return signals.operand(user, 0).low(memory.address_bits());
  });
  all.enable(pin("ce"));
  const std::string word = text("{0}[{1}]", memory.name, pin("address"));
  std::string body;
  const bool is_read = !users(Op::kLoad).empty();
  if (!users(Op::kStore).empty()) {
    PortWriter stores(module, signals, users(Op::kStore));
    stores.multiplexer(pin("d"), memory.width, [&](const Node& user) {
      return signals.operand(user, 1).low(memory.width);
    });
    if (is_read) stores.enable(pin("we"));
    body += text("    {0}{1} <= {2};\n", is_read ? "if (" + pin("we") + ") " : "", word, pin("d"));
  }
  if (is_read) {
    module.declarations += "  " + declare("reg", memory.width, pin("q")) + ";\n";
    body += text("    {0} <= {1};\n", pin("q"), word);
  }
  module.logic += text("  always @(posedge ap_clk) if ({0}) begin\n{1}  end\n", pin("ce"), body);
}

void emit_unit(ModuleText& module, Signals& signals, const Users& users) {
  const Operator& unit = *users.front()->unit;
  const std::string name = unit_name(*users.front());
  PortWriter port(module, signals, users);
  const unsigned integer_width = users.front()->integer_width;
  const unsigned input_width = unit.name == "sitodp" ? integer_width : 64;
  const unsigned output_width = unit.name == "dptosi" ? integer_width : 64;
  std::vector<std::string> busy;
  for (const Node* user : users) {
    const Region& region = *user->region;
    const std::string in_flight =
        text("|{0}_stage[{1}:{2}]{3}", region.name, user->result_stage() - 1, user->stage,
             can_stall(region) ? " && !" + region.name + "_stall" : "");
    if (!llvm::is_contained(busy, in_flight)) busy.push_back(in_flight);
  }
  port.define(name + "_ce", 1, disjunction(busy));
  std::string pins;
  for (unsigned position = 0; position < unit.inputs; ++position) {
    const char letter = position == 0 ? 'a' : 'b';
    const std::string wire = text("{0}_{1}", name, letter);
    port.multiplexer(wire + "_low", input_width - 1, [&](const Node& user) {
      return signals.operand(user, position).low(input_width - 1);
    });
    port.multiplexer(wire + "_sign", 1, [&](const Node& user) {
      return (user.negated[position] ? "~" : "") +
             signals.operand(user, position).bits(input_width - 1, 1);
    });
    std::string operand = text("{{{0}_sign, {0}_low}", wire);
    if (users.front()->is_buffered) {
      module.declarations += "  " + declare("reg", input_width, wire) + ";\n";
      module.logic +=
          text("  always @(posedge ap_clk) if ({0}_ce) {1} <= {2};\n", name, wire, operand);
      operand = wire;
    }
    pins += text(".{0}({1}), ", letter, operand);
  }
  module.declarations += text("  wire [{0}:0] {1}_y;\n", output_width - 1, name);
  module.logic +=
      text("  open_hls_{0} {1}{2} (.clk(ap_clk), .ce({2}_ce), {3}.y({2}_y));\n", unit.name,
           integer_width ? text("#(.WIDTH({0})) ", integer_width) : "", name, pins);
}

// Two words of buffer, so that neither side's handshake depends on the other within a cycle.
// A word that has left is cleared, since it may be a secret.
void emit_register_slice(ModuleText& module, const std::string& name) {
  module.declarations +=
      text("  reg [63:0] {0}_head, {0}_spare;\n  reg {0}_has_head, {0}_has_spare;\n", name);
  module.logic += text(R"(  initial {0}_has_head = 1'b0;
  initial {0}_has_spare = 1'b0;
  always @(posedge ap_clk) begin
    if ({0}_pop || !{0}_has_head) begin
      {0}_head <= {0}_has_spare ? {0}_spare : {0}_push ? {0}_word : 64'h0;
      {0}_has_head <= {0}_has_spare || {0}_push;
      {0}_spare <= 64'h0;
      {0}_has_spare <= 1'b0;
    end else if ({0}_push) begin
      {0}_spare <= {0}_word;
      {0}_has_spare <= 1'b1;
    end
    if (!ap_rst_n) begin
      {0}_has_head <= 1'b0;
      {0}_has_spare <= 1'b0;
    end
  end
)",
                       name);
}

}  // namespace

void emit_storage(Design& design, ModuleText& module, Signals& signals) {
  for (const Storage& storage : design.storages) {
    if (storage.width == 0) continue;
    const std::string word = declare("reg", storage.width, storage.name);
    if (storage.kind == StorageKind::kRegister) {
      module.declarations += "  " + word + ";\n";
      module.logic += initial_contents(storage);
      continue;
    }
    const char* style = storage.is_block_ram()                 ? "block"
                        : storage.kind == StorageKind::kLutRam ? "distributed"
                                                               : "registers";
    module.declarations +=
        text("  (* ram_style = \"{0}\" *) {1} [0:{2}];\n", style, word, storage.depth - 1);
    module.logic += "\n" + initial_contents(storage);
    for (const int port : {0, 1}) emit_memory_port(design, module, signals, storage, port);
  }
}

void emit_units(Design& design, ModuleText& module, Signals& signals) {
  for (const auto& allocated : design.unit_counts) {
    for (int port = 0; port < allocated.second; ++port) {
      const Users users = users_where(design, [&](const Node& node) {
        return node.op == Op::kUnit && node.unit == allocated.first && node.port == port;
      });
      if (users.empty()) continue;
      module.logic += "\n";
      emit_unit(module, signals, users);
    }
  }
}

void emit_streams(Design& design, ModuleText& module, Signals& signals) {
  const std::string& in = design.input_stream;
  const std::string& out = design.output_stream;
  PortWriter reads(module, signals, users_where(design, [](const Node& node) {
                     return node.op == Op::kStreamRead;
                   }));
  module.logic += text("\n  assign {0}_TREADY = !{0}_has_spare;\n", in);
  reads.define(in + "_word", 64, in + "_TDATA");
  reads.define(in + "_push", 1, text("{0}_TVALID && {0}_TREADY", in));
  reads.enable(in + "_pop");
  emit_register_slice(module, in);

  PortWriter writes(module, signals, users_where(design, [](const Node& node) {
                      return node.op == Op::kStreamWrite;
                    }));
  module.logic +=
      text("\n  assign {0}_TDATA = {0}_head;\n  assign {0}_TVALID = {0}_has_head;\n", out);
  writes.multiplexer(out + "_word", 64,
                     [&](const Node& user) { return signals.operand(user, 0).low(64); });
  writes.enable(out + "_push");
  writes.define(out + "_pop", 1, text("{0}_TVALID && {0}_TREADY", out));
  emit_register_slice(module, out);

  for (const Region& region : design.regions) {
    std::vector<std::string> blocked;
    for (const Node* node : region.nodes) {
      if (!node->is_stream_access()) continue;
      blocked.push_back(
          stage_signal(region, node->stage) + signals.and_guard(*node, node->stage) +
          (node->op == Op::kStreamRead ? " && !" + in + "_has_head" : " && " + out + "_has_spare"));
    }
    if (!blocked.empty()) reads.define(region.name + "_stall", 1, disjunction(blocked));
  }
}

}  // namespace open_hls
