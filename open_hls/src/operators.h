// The floating-point units of open_hls/operators, as the scheduler sees them.
#pragma once

#include <string_view>

namespace open_hls {

struct Operator {
  std::string_view name;
  unsigned inputs;
  int latency;
  double input_ns;   // logic between the ports and the first register
  double output_ns;  // when the result is valid, after the clock edge
};

inline constexpr Operator kOperators[] = {
#define OPEN_HLS_OPERATOR(name, inputs, latency, input_ns, output_ns) \
  {#name, inputs, latency, input_ns, output_ns},
#include "../operators/operators.def"
#undef OPEN_HLS_OPERATOR
};

// A conversion of narrow integers is faster than its entry above says.
struct NarrowTiming {
  std::string_view name;
  unsigned width;
  double input_ns;
  double output_ns;
};

inline constexpr NarrowTiming kNarrowTimings[] = {
#define OPEN_HLS_OPERATOR(name, inputs, latency, input_ns, output_ns)
#define OPEN_HLS_NARROW(name, width, input_ns, output_ns) {#name, width, input_ns, output_ns},
#include "../operators/operators.def"
#undef OPEN_HLS_NARROW
#undef OPEN_HLS_OPERATOR
};

#define OPEN_HLS_OPERATOR(name, inputs, latency, input_ns, output_ns)
#define OPEN_HLS_PAIR(name, output_ns) inline constexpr double kPairOutputNs = output_ns;
#include "../operators/operators.def"
#undef OPEN_HLS_PAIR
#undef OPEN_HLS_OPERATOR

inline const Operator* find_operator(std::string_view name) {
  for (const Operator& candidate : kOperators) {
    if (candidate.name == name) return &candidate;
  }
  return nullptr;
}

}  // namespace open_hls
