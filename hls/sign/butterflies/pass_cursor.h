// Which butterfly a lane begins in each cycle.
#ifndef FALCON_SIGN_BUTTERFLIES_PASS_CURSOR_H_
#define FALCON_SIGN_BUTTERFLIES_PASS_CURSOR_H_

#include "common/units.h"
#include "sign/butterflies/pass.h"

namespace falcon {
namespace signer {

// A word can be read this many cycles after the butterfly that writes it began: a difference, a
// complex product, and then a sum or a scaling (butterfly.h).
constexpr unsigned kButterflyLatency =
    kMemoryLatency + kSteeringLatency + 2 * kAddLatency + kMultiplyLatency +
    (kAddLatency > kMultiplyLatency ? kAddLatency : kMultiplyLatency);

// Goes through the butterflies of one pass after another.
//
// In a pass of L butterflies, number L/2 + i is the latest that number i of the next pass can need:
// no operation halves or doubles an index more than once. So a signature's next pass may begin
// kButterflyLatency cycles after the middle of this one, which for a long pass means at once.
class PassCursor {
 public:
  struct Place {
    Pass pass;
    Below<kMaxDegree> index;
    Offset from;
    Offset to;
    bool is_first;
    bool is_last;
  };

  PassCursor() {
#pragma HLS ARRAY_PARTITION variable = settling_ complete
    for (unsigned context = 0; context < kLaneContexts; ++context) {
#pragma HLS UNROLL
      settling_[context] = 0;
    }
  }

  Place place() const { return at_; }
  bool is_paused() const { return is_paused_; }
  bool is_idle() const { return !is_running_ && !is_paused_; }

  bool can_issue() const { return can_issue_; }

  void advance(hls::stream<Pass>& passes) {
    const bool issues = can_issue(), ends = issues && at_.is_last;
    const bool is_at_middle = issues && at_.index == (at_.pass.last + 1) / 2;
    for (unsigned context = 0; context < kLaneContexts; ++context) {
#pragma HLS UNROLL
      const bool begins = is_at_middle && context == at_.pass.next.context;
      settling_[context] =
          begins ? (uint64_t{1} << (kButterflyLatency - 1)) - 1 : settling_[context] >> 1;
    }

    if (ends || !is_running_) {
      const bool has_pass = !passes.empty();
      if (has_pass) at_.pass = passes.read();
      const Operation operation = at_.pass.operation;
      const bool pauses = operation == Operation::kWipe || operation == Operation::kReport;
      is_paused_ = has_pass && pauses;
      is_running_ = has_pass && !pauses;
      at_ = {at_.pass, 0, 0, 0, true, at_.pass.last == 0};
    } else if (issues) {
      at_ = {at_.pass,
             at_.index + 1,
             at_.pass.from.after(at_.from),
             at_.pass.to.after(at_.to),
             false,
             at_.index + 1 == at_.pass.last};
    }
    // Worked out a cycle ahead, because the whole pipeline's stall hangs on it.
    // GUARD: settle_between_passes
    can_issue_ = is_running_ && !(at_.is_first && settling_[at_.pass.next.context] % 2 != 0);
  }

 private:
  Place at_ = {};
  bool is_running_ = false;
  bool is_paused_ = false;
  bool can_issue_ = false;
  Unsigned<kButterflyLatency - 1> settling_[kLaneContexts];  // a 1 for each cycle to wait
};

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_BUTTERFLIES_PASS_CURSOR_H_
