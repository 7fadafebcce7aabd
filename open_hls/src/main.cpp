// open-hls: compiles one HLS C++ top function to Verilog. See docs/hls-subset.md.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <filesystem>
#include <fstream>
#include <iostream>

#include "builder.h"
#include "lowering.h"
#include "passes.h"

namespace open_hls {
namespace {

constexpr char kUsage[] =
    "usage: open-hls --top NAME [--period NS] [--margin PERCENT] [--keep-ir]\n"
    "                [--latency OPERATOR=CYCLES] [--hostile SEED]\n"
    "                [-I DIR] [-D NAME] -o DIR SOURCE.cpp\n"
    "Writes DIR/NAME.v, a report DIR/NAME.rpt, and DIR/NAME_cosim.cpp, which defines the top\n"
    "function on the Verilated core. --keep-ir adds the lowered LLVM IR as DIR/NAME.ll, and\n"
    "the design after each pass as DIR/NAME.*.ir.\n"
    "--margin refuses a loop that misses its II with LUT delays at that percentage (default 80).\n"
    "--latency makes an operator, such as dadd, slower than its module.\n"
    "--hostile takes the liberties that Vitis HLS has with a schedule, for tests.";

struct Arguments {
  std::string top;
  std::string source;
  std::filesystem::path folder;
  double period_ns = 5.0;
  int least_margin_percent = 80;
  bool keep_ir = false;
  std::map<const Operator*, int> latencies;
  std::optional<unsigned> hostile_seed;
  std::vector<std::string> clang_options;
};

void parse_latency(llvm::StringRef text, Arguments& arguments) {
  const auto [name, cycles] = text.split('=');
  const Operator* unit = find_operator(name);
  if (!unit) fail(Location{}, "--latency names the unknown operator '" + name.str() + "'");
  int& latency = arguments.latencies[unit];
  if (!llvm::to_integer(cycles, latency) || latency < unit->latency) {
    fail(Location{},
         llvm::formatv("--latency needs {0} cycles or more for {1}", unit->latency, name));
  }
}

Arguments parse_arguments(const std::vector<std::string>& words) {
  Arguments arguments;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const auto value = [&] {
      if (++i == words.size()) fail(Location{}, word + " needs a value");
      return words[i];
    };
    if (word == "--top") {
      arguments.top = value();
    } else if (word == "-o") {
      arguments.folder = value();
    } else if (word == "--keep-ir") {
      arguments.keep_ir = true;
    } else if (word == "--latency") {
      parse_latency(value(), arguments);
    } else if (word == "--hostile") {
      if (!llvm::to_integer(value(), arguments.hostile_seed.emplace())) {
        fail(Location{}, "--hostile needs a number as its seed");
      }
    } else if (word == "--margin") {
      if (!llvm::to_integer(value(), arguments.least_margin_percent) ||
          arguments.least_margin_percent < 1) {
        fail(Location{}, "--margin needs a positive percentage");
      }
    } else if (word == "--period") {
      if (!llvm::to_float(value(), arguments.period_ns) || !(arguments.period_ns > 0)) {
        fail(Location{}, "--period needs a positive number of nanoseconds");
      }
    } else if (word.rfind("-I", 0) == 0 || word.rfind("-D", 0) == 0) {
      arguments.clang_options.push_back(word.size() == 2 ? word + value() : word);
    } else if (word.rfind('-', 0) != 0 && arguments.source.empty()) {
      arguments.source = word;
    } else {
      fail(Location{}, "unexpected argument '" + word + "'\n" + kUsage);
    }
  }
  if (arguments.top.empty() || arguments.source.empty() || arguments.folder.empty()) {
    fail(Location{}, std::string("an argument is missing\n") + kUsage);
  }
  return arguments;
}

void write_output(const Arguments& arguments, const std::string& suffix,
                  const std::string& contents) {
  std::filesystem::create_directories(arguments.folder);
  const std::filesystem::path path = arguments.folder / (arguments.top + suffix);
  if (!(std::ofstream(path) << contents << std::flush))
    fail(Location{}, "cannot write " + path.string());
}

void compile(const Arguments& arguments) {
  Design design;
  design.name = arguments.top;
  design.period_ns = arguments.period_ns;
  design.least_margin_percent = arguments.least_margin_percent;
  design.latencies = arguments.latencies;
  if (arguments.hostile_seed) design.hostile.emplace(*arguments.hostile_seed);
  llvm::LLVMContext context;
  const auto module = parse_source(arguments.source, arguments.clang_options, context);
  configure_llvm();
  std::string ir;
  const std::vector<TaskPlan> plans = read_network(*module, design);
  for (const TaskPlan& plan : plans) {
    Task& task = design.tasks.emplace_back();
    task.name = design.unique_name(plan.name);
    task.where = plan.where;
    const auto own = llvm::CloneModule(*module);
    llvm::Function& function = isolate_task(*own, plan, design);
    lower_task(function, design);
    if (design.hostile) shuffle_accesses(*own, design);
    if (arguments.keep_ir) {
      llvm::raw_string_ostream(ir) << *own;
      write_output(arguments, ".ll", ir);
    }
    const Values values = build_task(function, design);
    find_blocking_accesses(design);
    compare_regions_with_vitis(task);
    // A hostile schedule is there to show what comes of a loose order.
    if (plans.size() > 1 && !design.hostile) refuse_loose_orders(*own, design, values);
  }
  if (design.hostile) slow_pipelines(design);
  const std::pair<const char*, void (*)(Design&)> passes[] = {{"build", [](Design&) {}},
                                                              {"balance", balance_chains},
                                                              {"ranges", infer_ranges},
                                                              {"multipliers", split_multipliers},
                                                              {"comparisons", chain_comparisons},
                                                              {"aggregate", aggregate_memories},
                                                              {"forward", forward_loads},
                                                              {"ranges", infer_ranges},
                                                              {"widths", narrow_widths},
                                                              {"pair", pair_adders},
                                                              {"blocking", find_blocking_accesses},
                                                              {"schedule", schedule}};
  for (const auto& [index, pass] : llvm::enumerate(passes)) {
    pass.second(design);
    if (arguments.keep_ir) {
      write_output(arguments, llvm::formatv(".{0,0+2}-{1}.ir", index, pass.first),
                   dump_design(design));
    }
    verify_design(design, pass.first, pass.second == schedule);
  }
  write_output(arguments, ".v", emit_verilog(design));
  write_output(arguments, ".rpt", emit_report(design));
  write_output(arguments, "_cosim.cpp", emit_cosim_stub(design));
}

}  // namespace
}  // namespace open_hls

int main(int count, char** words) {
  try {
    if (count == 2 && std::string(words[1]) == "--help") {
      std::cout << open_hls::kUsage << "\n";
      return 0;
    }
    open_hls::compile(open_hls::parse_arguments({words + 1, words + count}));
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
}
