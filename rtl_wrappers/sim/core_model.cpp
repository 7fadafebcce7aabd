// One Verilated core behind the Core interface. This file is compiled once for each kind of core,
// with CORE_KIND (sign, say), CORE_MODEL (Vsign) and that model's folder on the include path.
#include <cstring>

#include "core.h"
#include "model.h"
#include "undumped.h"

#define FALCON_QUOTED(text) #text
#define FALCON_NAME_OF(kind) FALCON_QUOTED(kind)
#define FALCON_JOINED(prefix, kind) prefix##kind
#define FALCON_ADD_FUNCTION(kind) FALCON_JOINED(falcon_sim_add_, kind)

namespace falcon_sim_detail {
namespace {

constexpr uint8_t kOutOfReset = 4, kJobValid = 2, kResultReady = 1;
// Comparing the whole state costs about as much as ten cycles.
constexpr unsigned kCyclesBetweenProbes = 512;

// A core waiting for a job costs no time. If one edge leaves every bit of its state as it was, so
// does each further edge with the same inputs, and those edges are skipped.
class VerilatedCore final : public Core {
 public:
  VerilatedCore() : before_(sizeof *model_.rootp) {
    keep_out_of_dumps(this);
    keep_out_of_dumps(model_.rootp);
    keep_out_of_dumps(before_.data(), before_.size());
  }

  Pins clock(Pins inputs) override {
    if (!(inputs == inputs_)) wake();
    inputs_ = inputs;
    if (asleep_) return outputs_;

    const bool probe = model_.job_TREADY && ++steady_cycles_ % kCyclesBetweenProbes == 0;
    if (probe) std::memcpy(before_.data(), bytes(), before_.size());
    edge();
    asleep_ = probe && std::memcmp(before_.data(), bytes(), before_.size()) == 0;
    return outputs_;
  }

  bool asleep() const override { return asleep_; }

  void wake() override {
    asleep_ = false;
    steady_cycles_ = 0;
  }

  void settle() override {
    wake();
    settle_wires(model_);
    outputs_ = sample();
  }

  std::vector<Variable> state() override { return variables_of(model_.rootp, kModelMembers); }

 private:
  const uint8_t* bytes() const { return reinterpret_cast<const uint8_t*>(model_.rootp); }

  Pins sample() const {
    return {model_.result_TDATA,
            static_cast<uint8_t>(model_.job_TREADY << 1 | model_.result_TVALID)};
  }

  void edge() {
    const bool was_running = model_.ap_rst_n && clocked_;
    model_.ap_clk = 0;
    model_.ap_rst_n = (inputs_.control & kOutOfReset) != 0;
    model_.job_TVALID = (inputs_.control & kJobValid) != 0;
    model_.result_TREADY = (inputs_.control & kResultReady) != 0;
    model_.job_TDATA = inputs_.data;
    model_.eval();
    // The proxy shows the wrapper the outputs of the last edge. That is exact only if they hold.
    if (was_running && model_.ap_rst_n && !(sample() == outputs_)) {
      report_violation("a core's output depends on an input of the same cycle");
    }
    model_.ap_clk = 1;
    model_.eval();
    outputs_ = sample();
    clocked_ = true;
  }

  CORE_MODEL model_;
  Pins inputs_, outputs_;
  std::vector<uint8_t> before_;
  unsigned steady_cycles_ = 0;
  bool asleep_ = false;
  bool clocked_ = false;
};

}  // namespace
}  // namespace falcon_sim_detail

extern "C" int FALCON_ADD_FUNCTION(CORE_KIND)(const char* instance_path) {
  using namespace falcon_sim_detail;
  return add_core(FALCON_NAME_OF(CORE_KIND), instance_path, std::make_unique<VerilatedCore>());
}
