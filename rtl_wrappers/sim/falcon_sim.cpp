#include "falcon_sim.h"

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdio>

#include "axi_memory.h"
#include "core.h"
#include "model.h"
#include "time_jump.h"
#include "undumped.h"

using falcon_sim_detail::Core;
using falcon_sim_detail::keep_out_of_dumps;
using falcon_sim_detail::Variable;

namespace {

constexpr int kResetCycles = 4;
// The registers answer in four cycles, whatever the rest of the design is doing.
constexpr int kRegisterTimeoutCycles = 100;
constexpr uint64_t kCyclesBetweenJumps = 1024;

// The cores' proxies call back from inside Verilator, and this is how they find their simulator.
thread_local falcon_sim* running = nullptr;

std::unique_ptr<VerilatedContext> make_context(const falcon_sim_config& config) {
  auto context = std::make_unique<VerilatedContext>();
  context->threads(1);
  context->fatalOnError(false);
  context->randReset(config.random_state ? 2 : 0);
  // Verilator takes seed 0 as a request for an unrepeatable one.
  context->randSeed(static_cast<int>(config.seed % INT32_MAX) + 1);
  Verilated::threadContextp(context.get());
  return context;
}

}  // namespace

struct falcon_sim {
  explicit falcon_sim(const falcon_sim_config& config)
      : context(make_context(config)),
        top(context.get()),
        memory(top, config),
        scratch(sizeof *top.rootp) {
    keep_out_of_dumps(this);
    keep_out_of_dumps(top.rootp);
    keep_out_of_dumps(scratch.data(), scratch.size());
  }

  // Every call that lets time pass starts here.
  void enter() {
    running = this;
    Verilated::threadContextp(context.get());
    if (state.empty()) return;
    for (auto& [name, core] : cores) core->wake();
  }

  // A cycle is these two halves. Between them, the ports show what the rising edge will sample.
  void settle() {
    top.aclk = 0;
    if (top.aresetn) memory.drive(edges + 1);
    top.eval();
  }

  void rise() {
    ++edges;
    if (top.aresetn) memory.sample(edges);
    top.aclk = 1;
    top.eval();
    if (stuck.value <= 1 && bit_of(stuck.index, stuck.bit) != stuck.value)
      flip(stuck.index, stuck.bit);
  }

  uint8_t& byte_of(size_t index, size_t bit) {
    return static_cast<uint8_t*>(variables().at(index).data)[bit / 8];
  }
  bool bit_of(size_t index, size_t bit) { return (byte_of(index, bit) >> bit % 8 & 1) != 0; }

  void flip(size_t index, size_t bit) {
    byte_of(index, bit) ^= 1U << bit % 8;
    owners[index] ? owners[index]->settle() : settle_wires(top);
  }

  void cycle() {
    settle();
    rise();
  }

  void run(uint64_t cycles, bool until_irq) {
    while (cycles != 0 && !(until_irq && top.irq)) {
      if (edges % kCyclesBetweenJumps == 0 && only_the_wrapper_moves()) {
        const uint64_t jumped = falcon_sim_detail::cycle_and_jump(top, cycles - 1, scratch, [this] {
          cycle();
          return only_the_wrapper_moves();
        });
        edges += jumped;
        cycles -= jumped;
      } else {
        cycle();
      }
      --cycles;
    }
  }

  bool only_the_wrapper_moves() const {
    return stuck.value > 1 && memory.at_rest() &&
           std::all_of(cores.begin(), cores.end(),
                       [](auto& core) { return core.second->asleep(); });
  }

  void reset() {
    top.s_axi_awvalid = top.s_axi_wvalid = top.s_axi_arvalid = 0;
    top.s_axi_awprot = top.s_axi_arprot = 0;
    top.s_axi_bready = top.s_axi_rready = 1;
    top.aresetn = 0;
    memory.reset();
    for (int i = 0; i < kResetCycles; ++i) cycle();
    top.aresetn = 1;
    // A core's assertions may fire on the random state that it has before its first reset.
    if (edges == kResetCycles) violation.clear();
  }

  // Completes the AXI4-Lite access whose VALID signals are up.
  int access(uint32_t* read_value) {
    for (int i = 0; i < kRegisterTimeoutCycles; ++i) {
      settle();
      const bool ar_taken = top.s_axi_arready, aw_taken = top.s_axi_awready;
      const bool w_taken = top.s_axi_wvalid && top.s_axi_wready;
      const bool answered = read_value ? top.s_axi_rvalid : top.s_axi_bvalid;
      const uint8_t response = read_value ? top.s_axi_rresp : top.s_axi_bresp;
      if (answered && read_value) *read_value = top.s_axi_rdata;
      rise();
      if (ar_taken) top.s_axi_arvalid = 0;
      if (aw_taken) top.s_axi_awvalid = 0;
      if (w_taken) {
        top.s_axi_wvalid = 0;
        write_edge = edges;
      }
      if (answered) return response == 0 ? 0 : -1;
    }
    falcon_sim_detail::report_violation("a register access got no answer");
    return -1;
  }

  void list_state(const std::string& owner, Core* core, std::vector<Variable> found) {
    for (Variable& variable : found) {
      variable.name = owner + "." + variable.name;
      state.push_back(std::move(variable));
      owners.push_back(core);
    }
  }

  const std::vector<Variable>& variables() {
    if (state.empty()) {
      list_state("wrapper", nullptr, falcon_sim_detail::variables_of(top.rootp, kModelMembers));
      for (auto& [name, core] : cores) list_state(name, core.get(), core->state());
    }
    return state;
  }

  std::unique_ptr<VerilatedContext> context;
  Vwrapper top;
  falcon_sim_detail::AxiMemory<Vwrapper> memory;
  std::vector<uint8_t> scratch;
  std::vector<std::pair<std::string, std::unique_ptr<Core>>> cores;
  std::vector<Variable> state;  // empty until someone asks for it
  std::vector<Core*> owners;    // of each variable; null for the wrapper's
  struct {
    size_t index = 0, bit = 0;
    unsigned value = 2;  // over 1: no bit is stuck
  } stuck;
  uint64_t edges = 0, write_edge = 0;
  std::string violation;
};

// Cores come in any order, so the number is taken from the path, which ends as in sign[2].core.
int falcon_sim_detail::add_core(const std::string& kind, const std::string& instance_path,
                                std::unique_ptr<Core> core) {
  const int number = std::stoi(instance_path.substr(instance_path.rfind('[') + 1));
  running->cores.emplace_back(kind + std::to_string(number), std::move(core));
  return static_cast<int>(running->cores.size()) - 1;
}

void falcon_sim_detail::report_violation(const char* rule) {
  if (running->violation.empty()) running->violation = rule;
}

// The design prints only when one of its assertions fails, and may then do so on every edge.
int falcon_sim_detail::report_printed(const char* format, ...) {
  std::array<char, 512> text{};
  va_list arguments;
  va_start(arguments, format);
  const int length = std::vsnprintf(text.data(), text.size(), format, arguments);
  va_end(arguments);
  report_violation(text.data());
  return length;
}

// The types are those that DPI prescribes for the import in core_proxies.sv.
extern "C" void falcon_sim_clock_core(int core, unsigned long long job, unsigned char inputs,
                                      unsigned long long* result, unsigned char* outputs) {
  const falcon_sim_detail::Pins pins = running->cores[core].second->clock({job, inputs});
  *result = pins.data;
  *outputs = pins.control;
}

falcon_sim* falcon_sim_create(const falcon_sim_config* config) {
  if (!config || !config->memory || config->stall_percent > 99) return nullptr;
  try {
    auto sim = std::make_unique<falcon_sim>(*config);
    sim->enter();
    sim->reset();
    return sim.release();
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

void falcon_sim_destroy(falcon_sim* sim) {
  if (!sim) return;
  sim->enter();
  delete sim;
}

int falcon_sim_read(falcon_sim* sim, uint32_t offset, uint32_t* value) {
  if (offset >= FALCON_SIM_REGISTER_BYTES) return -1;
  sim->enter();
  sim->top.s_axi_araddr = offset;
  sim->top.s_axi_arvalid = 1;
  return sim->access(value);
}

int falcon_sim_write(falcon_sim* sim, uint32_t offset, uint32_t value) {
  if (offset >= FALCON_SIM_REGISTER_BYTES) return -1;
  sim->enter();
  sim->top.s_axi_awaddr = offset;
  sim->top.s_axi_wdata = value;
  sim->top.s_axi_wstrb = 0xf;
  sim->top.s_axi_awvalid = sim->top.s_axi_wvalid = 1;
  return sim->access(nullptr);
}

void falcon_sim_run(falcon_sim* sim, uint64_t cycles) {
  sim->enter();
  sim->run(cycles, false);
}

int falcon_sim_wait_irq(falcon_sim* sim, uint64_t cycles) {
  sim->enter();
  sim->run(cycles, true);
  return sim->top.irq;
}

uint64_t falcon_sim_edges(const falcon_sim* sim) { return sim->edges; }

uint64_t falcon_sim_write_edge(const falcon_sim* sim) { return sim->write_edge; }

const char* falcon_sim_violation(const falcon_sim* sim) {
  return sim->violation.empty() ? nullptr : sim->violation.c_str();
}

void falcon_sim_inject(falcon_sim* sim, enum falcon_sim_fault fault, uint64_t good_beats) {
  sim->memory.inject(fault, good_beats);
}

void falcon_sim_clear_faults(falcon_sim* sim) { sim->memory.clear_faults(); }

void falcon_sim_reset(falcon_sim* sim) {
  sim->enter();
  sim->reset();
}

int falcon_sim_state(falcon_sim* sim, size_t index, falcon_sim_variable* variable) {
  if (index >= sim->variables().size()) return -1;
  const Variable& found = sim->state[index];
  *variable = {found.name.c_str(), static_cast<uint8_t*>(found.data), found.bytes};
  return 0;
}

unsigned falcon_sim_word_bits(falcon_sim* sim, size_t index) {
  return index < sim->variables().size() ? sim->state[index].word_bits : 0;
}

int falcon_sim_flip(falcon_sim* sim, size_t index, size_t bit) {
  sim->enter();
  const bool before = sim->bit_of(index, bit);
  sim->flip(index, bit);
  return sim->bit_of(index, bit) != before;
}

void falcon_sim_stick(falcon_sim* sim, size_t index, size_t bit, unsigned value) {
  sim->stuck = {index, bit, value};
}
