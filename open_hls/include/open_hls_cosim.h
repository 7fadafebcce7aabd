// C/RTL co-simulation: runs a call of a top function on its Verilated core, so that a C test bench
// needs no change. Settings come from the environment:
//
//   OPEN_HLS_STALL_SEED  not 0: both streams stall at random, and registers start at random
//   OPEN_HLS_MAX_CYCLES  the longest call, by default 100,000,000
//   OPEN_HLS_VERBOSE     not 0: prints each call's cycles
//
// A core verilated with -DOPEN_HLS_PROFILE prints its cycles by source loop when the program ends.
#ifndef OPEN_HLS_COSIM_H_
#define OPEN_HLS_COSIM_H_

#include <verilated.h>

#include <cstdio>
#include <cstdlib>
#include <memory>
#include <random>

#include "hls_stream.h"

namespace open_hls {

struct StreamPins {
  QData& data;
  CData& valid;
  CData& ready;
};

inline uint64_t setting(const char* name, uint64_t fallback) {
  const char* value = std::getenv(name);
  return value ? std::strtoull(value, nullptr, 0) : fallback;
}

template <typename Core>
class Cosimulation {
 public:
  explicit Cosimulation(const char* name) : name_(name), random_(stall_seed_) {
    if (stall_seed_ != 0) {
      context_.randReset(2);
      context_.randSeed(static_cast<int>(stall_seed_ % 0x7FFFFFFE + 1));
    }
    context_.threads(1);
    core_.reset(new Core(&context_));
  }
  ~Cosimulation() { core_->final(); }

  Core& core() { return *core_; }

  void call(hls::stream<uint64_t>& input, StreamPins in, hls::stream<uint64_t>& output,
            StreamPins out) {
    if (!was_reset_) reset(in, out);
    core_->ap_start = 1;
    uint64_t cycles = 0;
    for (bool done = false; !done; ++cycles) {
      if (cycles == max_cycles_) {
        std::fprintf(stderr, "%s: no ap_done after OPEN_HLS_MAX_CYCLES\n", name_);
        std::exit(1);
      }
      if (!in.valid && !input.empty() && !stalls()) {
        in.data = input.read();
        in.valid = 1;
      }
      out.ready = !stalls();
      clock(0);
      const bool taken = in.valid && in.ready;
      if (out.valid && out.ready) output.write(out.data);
      done = core_->ap_done;
      clock(1);
      if (taken) in.valid = 0;
    }
    core_->ap_start = 0;
    if (verbose_) {
      std::fprintf(stderr, "%s: %llu cycles\n", name_, static_cast<unsigned long long>(cycles));
    }
  }

 private:
  void reset(StreamPins in, StreamPins out) {
    core_->ap_start = in.valid = out.ready = core_->ap_rst_n = 0;
    clock(0);
    clock(1);
    core_->ap_rst_n = 1;
    was_reset_ = true;
  }

  void clock(CData level) {
    core_->ap_clk = level;
    core_->eval();
  }

  bool stalls() { return stall_seed_ != 0 && random_() % 2 == 0; }

  const char* name_;
  const uint64_t stall_seed_ = setting("OPEN_HLS_STALL_SEED", 0);
  const uint64_t max_cycles_ = setting("OPEN_HLS_MAX_CYCLES", 100000000);
  const bool verbose_ = setting("OPEN_HLS_VERBOSE", 0) != 0;
  std::mt19937_64 random_;
  VerilatedContext context_;
  std::unique_ptr<Core> core_;
  bool was_reset_ = false;
};

}  // namespace open_hls

#endif  // OPEN_HLS_COSIM_H_
