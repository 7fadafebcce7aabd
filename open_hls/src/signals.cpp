#include "signals.h"

#include <llvm/ADT/StringExtras.h>

namespace open_hls {
namespace {

constexpr unsigned kNarrowestReset = 3;  // bits; a reset of its own costs a register about a LUT
constexpr unsigned kBitsOnScrubLeaf = 1000;  // few enough to lie close together

bool is_zero(const Node& value) { return value.is_constant() && value.constant.isZero(); }

// Whether the value is a select of that stage with zero among its choices. One that others use too
// is taken apart only if that leaves no multiplexer, which would be a second one.
bool chooses_zero(const Node& value, const Region& region, int stage) {
  if (value.op != Op::kSelect || value.region != &region || value.stage != stage) return false;
  return llvm::any_of(llvm::drop_begin(value.inputs), [&](const Node* side) {
    return is_zero(*side) || (value.users == 1 && chooses_zero(*side, region, stage));
  });
}

}  // namespace

std::string ModuleText::scrub_signal(unsigned bits) {
  if (!scrubs) return "1'b0";
  if (scrub_leaves == 0 || bits_on_last_leaf + bits > kBitsOnScrubLeaf) {
    ++scrub_leaves;
    bits_on_last_leaf = 0;
  }
  bits_on_last_leaf += bits;
  return text("scrubbing{0}", scrub_leaves - 1);
}

std::string literal(const llvm::APInt& value) {
  return text("{0}'h{1}", value.getBitWidth(), llvm::toString(value, 16, false));
}

std::string declare(const char* kind, unsigned width, const std::string& name) {
  return width == 1 ? text("{0} {1}", kind, name) : text("{0} [{1}:0] {2}", kind, width - 1, name);
}

std::string stage_signal(const Region& region, int stage) {
  return text("{0}_stage[{1}]", region.name, stage);
}

// Where a stage waits, those after it go on if they can, so that earlier iterations drain. With an
// II above 1, iterations share ports, and so only the first stage can wait alone.
std::optional<int> stall_level(const Region& region, int stage) {
  const std::set<int>& blocking = region.blocking_stages;
  if (region.stalls_as_one) stage = 0;
  const auto next = blocking.lower_bound(region.interval > 1 ? std::min(stage, 1) : stage);
  if (next == blocking.end() || (!region.is_pipelined() && *next != stage)) return std::nullopt;
  return *next;
}

std::string stall_signal(const Region& region, int stage) {
  const std::optional<int> level = stall_level(region, stage);
  return level ? text("{0}_stall{1}", region.name, *level) : "";
}

std::string out_of_step(const Region& region, int stage) {
  if (stage != 0 || region.interval <= 1 || !region.blocking_stages.count(0)) return "";
  llvm::APInt between(region.stages, 0);
  for (int i = 0; i < region.stages; ++i) between.setBitVal(i, i % region.interval != 0);
  return text("(|({0}_stage & {1}))", region.name, literal(between));
}

std::string active(const Region& region, int stage) {
  const std::string held = out_of_step(region, stage);
  return stage_signal(region, stage) + (held.empty() ? "" : " && !" + held);
}

std::string running(const Region& region, int stage) {
  const std::string stall = stall_signal(region, stage);
  return stage_signal(region, stage) + (stall.empty() ? "" : " && !" + stall);
}

std::string unit_name(const Node& node) { return text("{0}{1}", node.unit->name, node.port); }

std::string profile_process(const std::string& calls) {
  return text(R"(
`ifdef OPEN_HLS_PROFILE
  import "DPI-C" function void open_hls_profile(int row, bit moves, bit starts);
  always @(posedge ap_clk) begin
{0}  end
`endif
)",
              calls);
}

std::string Signal::bits(unsigned low, unsigned count, bool signed_type) const {
  const unsigned high = low + count;
  if (node.is_constant()) {
    const unsigned span = std::max(high, node.bits);
    return literal((signed_type ? node.constant.sext(span) : node.constant.zext(span))
                       .extractBits(count, low));
  }
  const bool is_whole =
      low == 0 && (count == node.width || (count > node.width && !node.is_signed && !signed_type));
  std::string source = deferred_by ? deferred_by->settle(node, !is_whole) : name;
  const auto select = [&](unsigned first, unsigned end) {
    if (end - first == node.width) return source;
    return end - first == 1 ? text("{0}[{1}]", name, first)
                            : text("{0}[{1}:{2}]", name, end - 1, first);
  };
  const bool repeats_top = node.is_signed || (signed_type && node.width == node.bits);
  const unsigned sign_end = !repeats_top ? node.width : signed_type ? high : node.bits;
  std::vector<std::string> parts;
  if (high > sign_end) parts.push_back(literal(high - std::max(low, sign_end), 0));
  const unsigned first_sign = std::max(low, node.width);
  if (std::min(high, sign_end) > first_sign) {
    parts.push_back("{" + std::to_string(std::min(high, sign_end) - first_sign) + "{" +
                    select(node.width - 1, node.width) + "}}");
  }
  if (low < node.width) parts.push_back(select(low, std::min(high, node.width)));
  return parts.size() == 1 ? parts.front() : "{" + llvm::join(parts, ", ") + "}";
}

const std::string& Signals::name_of(const Node& node) {
  std::string& name = names_[&node];
  if (name.empty())
    name = design_.unique_name(node.name.empty() ? operation_name(node.op) : node.name);
  return name;
}

Signal Signals::at(const Node& node, const Region& region, int stage) {
  if (node.is_constant()) return {node, ""};
  const bool is_local = node.region == &region;
  if (node.op == Op::kRead &&
      (!node.region || (is_local && (node.is_stable || stage == node.stage)))) {
    return {node, node.storage->name};
  }
  if (!is_local) return {node, delayed(node, 0)};
  const int age = stage - node.result_stage();
  if (age > 0)
    return {node, delayed(node, region.is_pipelined() ? (age - 1) / region.interval : 0)};
  if ((node.op == Op::kLoad && node.latency() > 0) || node.is_shared_lut_read()) {
    return {node, text("{0}_q{1}", node.storage->name, node.port)};
  }
  if (node.load) return {node, text("{0}_q{1}", node.storage->name, node.load->port)};
  if (node.op == Op::kUnit && node.width == 64) return {node, unit_name(node) + "_y"};
  return {node, name_of(node), deferred_.count(&node) ? this : nullptr};
}

void Signals::define_temporary(const Node& node, const std::string& value) {
  StageText& stage = module_.stages[{node.region, node.stage}];
  stage.temporaries += "      " + declare("reg", node.width, name_of(node)) + ";\n";
  stage.statements += text("      {0} = {1};\n", name_of(node), value);
}

std::string Signals::settle(const Node& node, bool needs_name) {
  const auto entry = deferred_.find(&node);
  if (entry == deferred_.end()) return name_of(node);
  // Braces keep the expression at its own width and unsigned, whatever it stands in.
  if (!needs_name)
    return entry->second.find(' ') == std::string::npos ? entry->second : "{" + entry->second + "}";
  define_temporary(node, entry->second);
  deferred_.erase(entry);
  return name_of(node);
}

// In a pipeline, a register holds a value for II cycles; copy k takes it over from copy k - 1.
std::string Signals::delayed(const Node& node, int copy) {
  const std::string name = text("{0}_r{1}", name_of(node), copy);
  if (delayed_.insert({&node, copy}).second) {
    const int stage = node.result_stage() + copy * node.region->interval;
    Resets resets = {{name, {node.width, false, true}}};
    const std::string statement = assign(name, node.width, node, *node.region, stage, resets);
    module_.declarations += "  " + declare("reg", node.width, name) + ";\n";
    StageText& owner = module_.stages[{node.region, stage}];
    owner.captures += "      " + statement;
    owner.resets.merge(resets);
  }
  return name;
}

std::string Signals::assign(const std::string& name, unsigned width, const Node& value,
                            const Region& region, int stage, Resets& resets) {
  if (width >= kNarrowestReset && is_zero(value)) {
    resets.try_emplace(name, Reset{width}).first->second.has_flag = true;
    return name + "_zero = 1'b1;\n";
  }
  if (width < kNarrowestReset || !chooses_zero(value, region, stage)) {
    return text("{0} <= {1};\n", name, at(value, region, stage).low(width));
  }
  const std::string condition = operand(value, 0).low(1);
  const std::string chosen = assign(name, width, *value.inputs[1], region, stage, resets);
  return text("if ({0}) {1}      else {2}", condition, chosen,
              assign(name, width, *value.inputs[2], region, stage, resets));
}

std::string Signals::and_guard(const Node& node, int stage) {
  return node.guard ? " && " + at(*node.guard, *node.region, stage).low(1) : "";
}

std::string Signals::comparison(const Node& node) {
  const Signal a = operand(node, 0);
  const Signal b = operand(node, 1);
  const unsigned type_bits = a.node.bits;
  // Extending signs keeps the unsigned order too, so both sides meet at the wider one's width.
  const bool has_sign = a.node.is_signed || b.node.is_signed;
  const auto width_of = [&](const Node& side) {
    return side.width + (has_sign && !side.is_signed);
  };
  const unsigned width = std::min(type_bits, std::max(width_of(a.node), width_of(b.node)));
  if (node.op == Op::kLessSigned && b.node.is_constant() && b.node.constant.isZero()) {
    return a.bits(type_bits - 1, 1);
  }
  const bool as_signed = node.op == Op::kLessSigned && (has_sign || width == type_bits);
  return text(node.op == Op::kEqual ? "{0} == {1}"
              : as_signed           ? "$signed({0}) < $signed({1})"
                                    : "{0} < {1}",
              a.low(width), b.low(width));
}

std::string Signals::shift(const Node& node) {
  const Signal value = operand(node, 0);
  const Signal amount = operand(node, 1);
  if (amount.node.is_constant()) {
    const unsigned count = amount.node.constant.getLimitedValue(node.bits);
    if (node.op != Op::kShiftLeft || count == 0) {
      return value.bits(count, node.width, node.op == Op::kShiftRightSigned);
    }
    if (count >= node.width) return literal(node.width, 0);
    return "{" + value.low(node.width - count) + ", " + literal(count, 0) + "}";
  }
  const unsigned all_amount_bits = std::max(1U, llvm::Log2_32_Ceil(node.bits));
  const std::string count = amount.low(
      amount.node.is_signed ? all_amount_bits : std::min(amount.node.width, all_amount_bits));
  const bool arithmetic = node.op == Op::kShiftRightSigned && node.is_signed;
  return text(node.op == Op::kShiftLeft ? "{0} << {1}"
              : arithmetic              ? "$signed({0}) >>> {1}"
                                        : "{0} >> {1}",
              value.low(node.width), count);
}

std::string Signals::expression(const Node& node) {
  const auto input = [&](size_t position) { return operand(node, position).low(node.width); };
  const auto infix = [&](const char* symbol) {
    const std::string left = input(0);
    return text("{0} {1} {2}", left, symbol, input(1));
  };
  switch (node.op) {
    case Op::kAdd:
      return infix("+");
    case Op::kSub:
      return infix("-");
    case Op::kAnd:
      return infix("&");
    case Op::kOr:
      return infix("|");
    case Op::kXor:
      return infix("^");
    case Op::kMul: {
      if (!node.inputs[0]->is_signed && !node.inputs[1]->is_signed) return infix("*");
      const std::string left = input(0);
      return text("$signed({0}) * $signed({1})", left, input(1));
    }
    case Op::kShiftLeft:
    case Op::kShiftRight:
    case Op::kShiftRightSigned:
      return shift(node);
    case Op::kEqual:
    case Op::kLess:
    case Op::kLessSigned:
      return comparison(node);
    case Op::kSelect: {
      const std::string condition = operand(node, 0).low(1);
      const std::string chosen = input(1);
      return text("{0} ? {1} : {2}", condition, chosen, input(2));
    }
    case Op::kLoad:
      return text(node.storage->kind == StorageKind::kTable ? "{0}({1})" : "{0}[{1}]",
                  node.storage->name, operand(node, 0).low(node.storage->address_bits()));
    case Op::kUnit:
      return text("{0}_y[{1}:0]", unit_name(node), node.width - 1);
    case Op::kDifference:
      return text("{0}_z[{1}:0]", unit_name(*node.inputs[0]), node.width - 1);
    case Op::kField: {
      const unsigned low = node.channel->bits_below(node.storage);
      return text("{0}_head[{1}:{2}]", node.channel->name, low + node.width - 1, low);
    }
    default:
      return operand(node, 0).bits(0, node.width, node.op == Op::kSignExtend);
  }
}

}  // namespace open_hls
