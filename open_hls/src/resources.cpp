#include "resources.h"

#include "port_writer.h"

namespace open_hls {
namespace {

constexpr unsigned kOperatorBitsEachCycle = 200;  // flip-flops; no operator has more

// Vivado would chain deep RAMs, which is slower than the multiplexer that timing.cpp assumes.
const char* attributes(const Storage& memory) {
  if (memory.is_ultra) return R"(ram_style = "ultra", cascade_height = 1, no_rw_check)";
  switch (memory.kind) {
    case StorageKind::kLutRam:
      return R"(ram_style = "distributed")";
    case StorageKind::kBlockRom:
      return R"(rom_style = "block", cascade_height = 1)";
    default:
      return R"(ram_style = "block", cascade_height = 1)";
  }
}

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
    words += text("    {0}[{1}] = {2};\n", storage.name, i, word(i));
  return "  initial begin\n" + words + "  end\n";
}

// Chooses among the words first .. first + 2^bits - 1.
std::string choice_of_words(const Storage& table, unsigned first, unsigned bits) {
  if (bits == 0) return literal(table.contents[first].trunc(table.width));
  const unsigned middle = first + (1U << (bits - 1));
  std::string low = choice_of_words(table, first, bits - 1);
  if (middle >= table.depth) return low;
  return text("!at[{0}] ? {1}{2}: {3}", bits - 1, low, bits > 2 ? "\n      " : " ",
              choice_of_words(table, middle, bits - 1));
}

// A tree of multiplexers. Yosys makes a ROM of an array, a `case` or a wide constant, and moves
// that ahead of its address register, into a cycle that the schedule has already filled.
std::string logic_table(const Storage& table) {
  return text(
      "  function automatic [{0}:0] {1}(input [{2}:0] at);\n    {1} = {3};\n  endfunction\n",
      table.width - 1, table.name, table.address_bits() - 1,
      choice_of_words(table, 0, table.address_bits()));
}

// UG901's form of a ROM, which has no array. It has one port, so a ROM with two stays an array, and
// one with more is copied.
bool is_case_statement(const Task& task, const Storage& memory) {
  const Users loads = task.nodes_where(
      [&](const Node& node) { return node.op == Op::kLoad && node.storage == &memory; });
  return memory.kind == StorageKind::kBlockRom && !memory.contents.empty() &&
         (memory.ports > 2 ||
          llvm::all_of(loads, [&](const Node* load) { return load->port == loads.front()->port; }));
}

std::string case_statement(const Storage& memory, const std::string& address,
                           const std::string& q) {
  std::string cases;
  for (size_t i = 0; i < size_t{1} << memory.address_bits(); ++i) {
    const llvm::APInt& word = memory.contents[i < memory.depth ? i : 0];
    cases += text("      {0}: {1} <= {2};\n", literal(memory.address_bits(), i), q,
                  literal(word.trunc(memory.width)));
  }
  return "    case (" + address + ")\n" + cases + "    endcase\n";
}

void emit_memory_port(const Task& task, ModuleText& module, Signals& signals, const Storage& memory,
                      int port) {
  const auto users = [&](std::optional<Op> op) {
    return task.nodes_where([&](const Node& node) {
      const bool has_port = node.op == Op::kStore ||
                            (node.op == Op::kLoad && memory.is_block_ram()) ||
                            node.is_shared_lut_read();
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
  const std::string word = text("{0}[{1}]", memory.name, pin("address"));
  if (memory.shares_read_ports && port > 0) return all.define(pin("q"), memory.width, word);
  all.enable(pin("ce"));
  const bool is_read = !users(Op::kLoad).empty();
  const bool is_written = !users(Op::kStore).empty();
  std::string body;
  if (is_written) {
    PortWriter stores(module, signals, users(Op::kStore));
    stores.multiplexer(pin("d"), memory.width, [&](const Node& user) {
      return signals.operand(user, 1).low(memory.width);
    });
    if (is_read) stores.enable(pin("we"));
    body += text("    {0}{1} <= {2};\n", is_read ? "if (" + pin("we") + ") " : "", word, pin("d"));
  }
  const bool clears = is_read && module.scrubs;
  const std::string scrubbing = clears ? module.scrub_signal(memory.width) : "";
  const std::string clear =
      text("if ({0}) {1} <= {2};\n", scrubbing, pin("q"), literal(memory.width, 0));
  if (is_case_statement(task, memory)) {
    module.declarations +=
        text("  (* {0} *) {1};\n", attributes(memory), declare("reg", memory.width, pin("q")));
    body = case_statement(memory, pin("address"), pin("q"));
  } else if (is_read) {
    module.declarations += "  " + declare("reg", memory.width, pin("q")) + ";\n";
    // An UltraRAM's port reads or writes, not both.
    body +=
        text("    {0}{1} <= {2};\n", memory.is_ultra && is_written ? "else " : "", pin("q"), word);
  }
  // The reset of a block RAM's output needs the port enabled; that of an UltraRAM's does not.
  if (clears && memory.is_ultra) {
    module.logic +=
        text("  always @(posedge ap_clk) begin\n   if ({0}) begin\n{1}   end\n   {2}  end\n",
             pin("ce"), body, clear);
    return;
  }
  module.logic += text("  always @(posedge ap_clk) if ({0}{1}) begin\n{2}{3}  end\n", pin("ce"),
                       clears ? " || " + scrubbing : "", body, clears ? "    " + clear : "");
}

void emit_unit(ModuleText& module, Signals& signals, const Users& users) {
  const Operator& unit = *users.front()->unit;
  const std::string name = unit_name(*users.front());
  PortWriter port(module, signals, users);
  const unsigned integer_width = users.front()->integer_width;
  const unsigned input_width = unit.name == "sitodp" ? integer_width : 64;
  const unsigned output_width = unit.name == "dptosi" ? integer_width : 64;
  // Each register of the operator moves with the stage that its operands have reached.
  const auto moves = [&](int cycle) {
    std::vector<std::string> stages;
    for (const Node* user : users) {
      const std::string stage = running(*user->region, user->stage + cycle);
      if (!llvm::is_contained(stages, stage)) stages.push_back(stage);
    }
    return disjunction(stages);
  };
  std::vector<std::string> enables;
  for (int cycle = unit.latency; cycle-- > 0;) {
    enables.push_back(moves(cycle + users.front()->is_buffered));
  }
  port.define(name + "_ce", unit.latency, "{" + llvm::join(enables, ",\n      ") + "}");
  const std::string clear = module.scrub_signal(kOperatorBitsEachCycle * users.front()->latency());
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
      module.logic += text(
          "  always @(posedge ap_clk)\n    if ({0}) {1} <= {2};\n    else if ({3}) {1} <= {4};\n",
          clear, wire, literal(input_width, 0), moves(0), operand);
      operand = wire;
    }
    pins += text(".{0}({1}), ", letter, operand);
  }
  module.declarations += text("  wire [{0}:0] {1}_y;\n", output_width - 1, name);
  std::string parameters = integer_width ? text("#(.WIDTH({0})) ", integer_width) : "";
  if (unit.name == "dadd") {
    const bool is_pair = users.front()->is_pair;
    const std::string second = name + (is_pair ? "_z" : "_unused");
    module.declarations += text("  wire [63:0] {0};\n", second);
    pins += text(".z({0}), ", second);
    if (is_pair) parameters = "#(.PAIR(1)) ";
  }
  module.logic +=
      text("  open_hls_{0} {1}{2} (.clk(ap_clk), .clear({4}), .ce({2}_ce), {3}.y({2}_y));\n",
           unit.name, parameters, name, pins, clear);
}

}  // namespace

void emit_storage(const Task& task, ModuleText& module, Signals& signals) {
  for (const Storage* own : task.storages) {
    const Storage& storage = *own;
    if (storage.width == 0) continue;
    const std::string word = declare("reg", storage.width, storage.name);
    if (storage.kind == StorageKind::kRegister) {
      module.declarations += "  " + word + ";\n";
      module.logic += initial_contents(storage);
      continue;
    }
    if (storage.kind == StorageKind::kTable) {
      module.declarations += logic_table(storage);
      continue;
    }
    if (!is_case_statement(task, storage)) {
      module.declarations +=
          text("  (* {0} *) {1} [0:{2}];\n", attributes(storage), word, storage.depth - 1);
      module.logic += "\n" + initial_contents(storage);
    }
    const int ports = storage.shares_read_ports ? 1 + storage.reads : storage.ports;
    for (int port = 0; port < ports; ++port) emit_memory_port(task, module, signals, storage, port);
  }
}

void emit_units(const Task& task, ModuleText& module, Signals& signals) {
  for (const auto& allocated : task.unit_counts) {
    for (int port = 0; port < allocated.second; ++port) {
      const Users users = task.nodes_where([&](const Node& node) {
        return node.op == Op::kUnit && node.unit == allocated.first && node.port == port;
      });
      if (users.empty()) continue;
      module.logic += "\n";
      emit_unit(module, signals, users);
    }
  }
}

}  // namespace open_hls
