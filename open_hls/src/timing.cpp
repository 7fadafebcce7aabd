#include "timing.h"

#include <cmath>

namespace open_hls {
namespace {

constexpr double kLutNs = 0.36;  // a LUT and the net that feeds it
// Small operations merge into six-input LUTs, so each is charged a share of one.
constexpr double kGateNs = 0.14;
constexpr double kSelectNs = 0.22;
constexpr double kSharedGateNs = 0.26;
constexpr double kDspNs = 2.55;
constexpr double kBlockRamOutputNs = 1.0;
constexpr double kUltraRamOutputNs = 1.8;
constexpr unsigned kUltraRamDepth = 4096;
constexpr double kBlockRamSetupNs = 0.45;
constexpr unsigned kUncascadedDepth = 1024;  // deeper block RAMs add decoding and a multiplexer
// A stream's guard decides whether its whole region stalls.
constexpr double kStallNs = 1.5;
constexpr double kFifoEnableNs = 0.9;  // where it cannot block, it only moves the FIFO on
// An exit's guard enables the registers that it moves. Where they have many writers, as a
// function's arguments do, their enables and resets are made from one another.
constexpr double kEnableNs = 0.55, kCrowdedEnableNs = 1.4;
constexpr unsigned kManyWrites = 9;
constexpr double kNeverLateNs = 1000;
// Units are bound during scheduling, so their multiplexers get a flat allowance: 16 inputs, mapped
// as four levels of two.
constexpr double kUnitMultiplexerNs = 1.7;

double margin_of(const Node& node) {
  return node.is_in_recurrence ? node.region->logic_margin : kFullMarginPercent / 100.0;
}

double levels(unsigned inputs, unsigned per_level) {
  return inputs <= 1 ? 0 : std::ceil(std::log(inputs) / std::log(per_level) - 1e-9);
}

double fanout_ns(unsigned loads) { return 0.03 * std::log2(std::clamp(loads, 1U, 256U)); }

double carry_chain_ns(unsigned width) { return width <= 2 ? kLutNs : 0.62 + 0.00625 * width; }

// A result with several users ends a LUT; one with a single user may merge into that user's.
double gate_ns(const Node& node, double share_ns) {
  return margin_of(node) * (node.users > 1 ? kSharedGateNs : share_ns);
}

double comparison_ns(const Node& node) {
  const Node& a = *node.inputs[0];
  const Node& b = *node.inputs[1];
  const bool with_constant = a.is_constant() || b.is_constant();
  if (node.op == Op::kLessSigned && b.is_constant() && b.constant.isZero()) return 0;
  const unsigned width = std::max(a.width, b.width);
  const unsigned live_bits = std::min(width, ones_of(a.is_constant() ? b : a).popcount());
  const unsigned inputs = with_constant ? live_bits : 2 * width;
  if (inputs <= 3) return gate_ns(node, kGateNs);
  if (inputs <= 6) return kLutNs;
  if (node.op == Op::kEqual) return 2 * kLutNs;  // wider ones are on carry chains by now
  return margin_of(node) * kLutNs + carry_chain_ns(width / 4);
}

double access_ns(const Node& node) {
  const Storage& memory = *node.storage;
  const double lut_ns = margin_of(node) * kLutNs;
  if (memory.is_block_ram()) {
    const bool shares_ports = memory.kind != StorageKind::kSimpleDualPort;
    const unsigned same_way = node.op == Op::kLoad ? memory.reads : memory.writes;
    const unsigned sources = shares_ports ? memory.reads + memory.writes : same_way;
    return kBlockRamSetupNs + lut_ns * (levels(sources, 4) + (memory.depth > kUncascadedDepth));
  }
  if (node.op == Op::kStore) return 0.4 + lut_ns * (levels(memory.writes, 4) + (memory.depth > 64));
  const double multiplexer_ns =
      memory.shares_read_ports ? kLutNs * (1 + levels(memory.reads, 4)) : 0;
  // One LUT a bit would do for a small table, but the mapper builds them from shared gates.
  const double table_ns = memory.depth > 16 ? kLutNs : 2 * lut_ns;
  return multiplexer_ns + 0.3 + fanout_ns(memory.width * memory.depth / 32) +
         kLutNs * levels((memory.depth + 63) / 64, 4) +
         (memory.kind == StorageKind::kTable ? table_ns : 0);
}

NarrowTiming unit_timing(const Node& node) {
  for (const NarrowTiming& narrow : kNarrowTimings) {
    if (narrow.name == node.unit->name && node.integer_width <= narrow.width) return narrow;
  }
  return {node.unit->name, 64, node.unit->input_ns, node.unit->output_ns};
}

double register_input_ns(const Storage& storage) {
  return storage.writes <= 2 ? kSelectNs * (storage.writes - 1)
                             : kLutNs * levels(storage.writes, 3);
}

}  // namespace

double delay_ns(const Node& node) {
  if (node.is_wiring) return 0;
  switch (node.op) {
    case Op::kAdd:
    case Op::kSub:
      // With a constant, the LUT in front of the chain has room for the logic before it.
      return carry_chain_ns(node.live_bits) -
             (node.inputs[1]->is_constant() && node.live_bits > 2 ? kGateNs : 0);
    case Op::kMul:
      if (node.width >= kNarrowestDspProduct) return kDspNs;
      return margin_of(node) * 3 * kLutNs + carry_chain_ns(node.width);
    case Op::kAnd:
    case Op::kOr:
    case Op::kXor:
      return gate_ns(node, kGateNs);
    case Op::kShiftLeft:
    case Op::kShiftRight:
    case Op::kShiftRightSigned:
      return margin_of(node) * kSelectNs * (node.inputs[1]->live_bits + 1);
    case Op::kEqual:
    case Op::kLess:
    case Op::kLessSigned:
      return comparison_ns(node);
    case Op::kSelect:
      return gate_ns(node, node.width == 1 ? kGateNs : kSelectNs);
    case Op::kLoad:
    case Op::kStore:
      return access_ns(node);
    case Op::kUnit:
      if (node.is_sole_user) return unit_timing(node).input_ns;
      return kUnitMultiplexerNs + (node.is_buffered ? 2 * kLutNs : unit_timing(node).input_ns);
    case Op::kStreamWrite:
      return margin_of(node) * 3 * kLutNs;
    case Op::kWrite:
      return register_input_ns(*node.storage);
    case Op::kRepeat:
      return kLutNs;
    default:
      return 0;
  }
}

bool needs_buffer(const Node& unit_use, double period_ns) {
  return kClockToOutputNs + kUnitMultiplexerNs + unit_timing(unit_use).input_ns + kCaptureNs >
         period_ns;
}

double output_ns(const Node& node) {
  if (node.op == Op::kUnit) return node.is_pair ? kPairOutputNs : unit_timing(node).output_ns;
  if (node.op == Op::kStreamRead) return kClockToOutputNs;  // it waits in a register
  if (node.storage->is_ultra) {
    return kUltraRamOutputNs + kLutNs * levels((node.storage->depth - 1) / kUltraRamDepth + 1, 4);
  }
  return kBlockRamOutputNs + kLutNs * levels((node.storage->depth - 1) / kUncascadedDepth + 1, 4);
}

double entry_ns(const Node& node, const Node& operand) {
  const bool is_guard = &operand == node.guard;
  if (is_guard && node.is_stream_access())
    return margin_of(node) * (node.can_block ? kStallNs : kFifoEnableNs) - delay_ns(node);
  // A LUT RAM is always read; only the hazard checks of the simulation look at the guard.
  if (is_guard && node.op == Op::kLoad && node.latency() == 0) return -kNeverLateNs;
  if (node.op == Op::kExit) {
    double slowest = is_guard ? kLutNs : 0;
    for (size_t i = 0; i < node.moves.size(); ++i) {
      if (!is_guard && node.inputs[i] != &operand) continue;
      const Storage& target = *node.moves[i];
      const double guard_ns = target.writes > kManyWrites ? kCrowdedEnableNs : kEnableNs;
      slowest = std::max(slowest, register_input_ns(target) + (is_guard ? guard_ns : 0));
    }
    return margin_of(node) * slowest;
  }
  if (node.op == Op::kSelect && &operand == node.inputs[0] && node.width > 1) {
    return kGateNs + fanout_ns(node.width);
  }
  // Where two branches share a port, the guard steers its multiplexer.
  return is_guard && node.op != Op::kRepeat && node.op != Op::kLoad ? kSelectNs : 0;
}

}  // namespace open_hls
