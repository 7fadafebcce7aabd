// How long each operation takes on UltraScale+ fabric, as the scheduler assumes it. The figures
// follow scripts/fabric_estimate.py, which has the last word on a whole core.
#pragma once

#include "design.h"

namespace open_hls {

inline constexpr double kClockToOutputNs = 0.10;
// Routing into the flip-flop, its setup time, skew and uncertainty.
inline constexpr double kCaptureNs = 0.35;

// A LUT mapper with slack in its own model trades depth for area, so logic can come out half as
// slow again as it need be. Regions are scheduled for that, and with less margin only where their
// II demands it.
inline constexpr int kFullMarginPercent = 150;
inline constexpr int kMarginStepPercent = 10;

// From the node's latest operand to its result; to the register that ends the cycle for nodes with
// a latency or an effect.
double delay_ns(const Node& node);
// Whether a unit leaves no room for multiplexers in its first cycle.
bool needs_buffer(const Node& unit_use, double period_ns);
// When, within its cycle, the result of a stream or of a node with a latency is valid.
double output_ns(const Node& node);
// What an operand passes through first, beyond delay_ns.
double entry_ns(const Node& node, const Node& operand);

}  // namespace open_hls
