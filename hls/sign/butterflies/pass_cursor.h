// Which butterfly a lane begins in each cycle.
#ifndef FALCON_SIGN_BUTTERFLIES_PASS_CURSOR_H_
#define FALCON_SIGN_BUTTERFLIES_PASS_CURSOR_H_

#include "common/units.h"
#include "sign/butterflies/pass.h"
#include "sign/lanes.h"

namespace falcon {
namespace signer {

// A word can be read this many cycles after the butterfly that writes it began: a difference, a
// complex product, and then a sum or a scaling (butterfly.h).
constexpr unsigned kButterflyLatency =
    kMemoryLatency + kSteeringLatency + 2 * kAddLatency + kMultiplyLatency +
    (kAddLatency > kMultiplyLatency ? kAddLatency : kMultiplyLatency);

// In a pass of L butterflies, number L/2 + i is the latest that number i of the next pass can need:
// no operation halves or doubles an index more than once. So a signature's next pass may begin
// kButterflyLatency cycles after the middle of this one. After a long pass, that means at once.
// A lane is fullest if no pass of under 64 counts as long.
constexpr unsigned kLongPass = 2 * kButterflyLatency <= 64 ? 64 : 128;
static_assert(2 * kButterflyLatency <= kLongPass, "a long pass's second half hides the latency");
static_assert(kLongPass <= kMaxWords / 4, "every pass over a whole polynomial is long");

// A pass's length is a power of two.
inline bool is_long(const Pass& pass) { return (pass.last & kLongPass / 2) != 0; }

// One butterfly of a pass.
struct Place {
  Pass pass;
  Below<kMaxDegree> index;
  Offset from;
  Offset to;
};

// The contexts whose next pass may not begin in the coming cycle.
class Unsettled {
 public:
  struct Event {
    bool happens;
    LaneContext context;
  };

  Unsettled() {
#pragma HLS ARRAY_PARTITION variable = recent_ complete
    for (unsigned age = 0; age < kCycles; ++age) {
#pragma HLS UNROLL
      recent_[age] = {};
    }
  }

  bool has(LaneContext context) const {
    // GUARD: settle_between_passes
    const bool is_unsettled = (contexts_ >> context) % 2 != 0;
    return is_unsettled;
  }

  // A cycle has gone by, in which a short pass may have begun, or reached its middle.
  void step(Event beginning, Event middle) {
    contexts_ = (contexts_ & ~bit_of(recent_[kCycles - 1])) | bit_of(beginning);
    for (unsigned age = kCycles - 1; age != 0; --age) {
#pragma HLS UNROLL
      recent_[age] = recent_[age - 1];
    }
    recent_[0] = middle;
  }

 private:
  static constexpr unsigned kCycles = kButterflyLatency - 2;

  static unsigned bit_of(Event event) { return unsigned{event.happens} << event.context; }

  Unsigned<kLaneContexts> contexts_ = 0;
  Event recent_[kCycles];
};

// What a butterfly needs that the lane may have to wait for.
struct Demands {
  Unsigned<ExpandedKeys::kBanks + 1> ports;  // a bit for the leaves, and for each bank of pages
  bool stored_key;                           // that all of the key so far is stored
  Source source;
};

// Goes through the butterflies of one stream's passes.
class PassCursor {
 public:
  Place place() const { return at_; }
  bool is_running() const { return is_running_; }
  bool is_paused() const { return is_paused_; }
  bool can_issue() const { return is_running_ & !is_paused_ & !waits_; }

  bool is_at_first() const { return is_at_first_; }
  bool is_at_middle() const { return is_at_middle_; }
  bool is_at_last() const { return is_at_last_; }

  Demands demands() const {
    const Pass& pass = at_.pass;
    if (!is_running_) return {};
    const unsigned page = unsigned{pass.factor.is_in_key}
                          << ExpandedKeys::bank_of_page(pass.factor.page);
    return {page << 1 | pass.has_leaf, pass.factor.is_in_key && is_at_first_, pass.source};
  }

  void advance(bool has_issued, bool takes_pass, hls::stream<Pass>& passes,
               const Unsettled& unsettled) {
    const bool is_free = !is_running_ || (has_issued && is_at_last_);
    const bool begins = is_free && !passes.empty();
    is_running_ = begins || !is_free;
    waits_ = waits_ && unsettled.has(at_.pass.next.context);
    if (has_issued) step();
    Pass pass = unspecified<Pass>();
    if (begins && takes_pass) pass = read_at_once(passes);
    if (begins) begin(pass, unsettled);
  }

 private:
  void begin(Pass pass, const Unsettled& unsettled) {
    at_ = {pass, 0, 0, 0};
    is_paused_ = pass.operation == Operation::kPause;
    waits_ = unsettled.has(pass.next.context);
    is_at_first_ = true;
    is_at_middle_ = is_at_last_ = pass.last == 0;
  }

  void step() {
    is_at_first_ = false;
    is_at_middle_ = at_.index == at_.pass.last / 2;
    at_.index = decltype(at_.index)::wrap(at_.index + 1);
    is_at_last_ = at_.index == at_.pass.last;
    at_.from = at_.pass.from.after(at_.from);
    at_.to = at_.pass.to.after(at_.to);
  }

  Place at_ = {};
  bool is_running_ = false, is_paused_ = false, waits_ = false;
  bool is_at_first_ = false, is_at_middle_ = false, is_at_last_ = false;
};

// Most passes are short, and a signature waits for each one's results. So a short pass goes first,
// and the long ones fill the cycles in which none can.
class Dispatcher {
 public:
  bool issues() const { return issues_short_ || issues_long_; }
  bool is_idle() const { return !short_.is_running() && (!long_.is_running() || is_paused()); }
  bool is_paused() const { return long_.is_paused(); }
  Demands demands() const { return demands_; }

  Place place() const {
    Place place = long_.place();
    if (issues_short_) place = short_.place();
    return place;
  }

  // Nothing overtakes a short pass, so the next can be on its way from the start.
  bool frees_ticket() const {
    // GUARD: long_pass_ends_first
    const bool long_ends = issues_long_ && long_.is_at_last();
    return long_ends || (issues_short_ && short_.is_at_first());
  }

  // Whether the lane `moves` is known late in the cycle, so it only lets the streams go on. The
  // result means nothing if it does not.
  Dispatcher after_cycle(bool moves, hls::stream<Pass>& short_passes,
                         hls::stream<Pass>& long_passes) const {
    Dispatcher next = *this;
    next.advance(moves, short_passes, long_passes);
    return next;
  }

 private:
  void advance(bool moves, hls::stream<Pass>& short_passes, hls::stream<Pass>& long_passes) {
    const LaneContext context = short_.place().pass.next.context;
    const Unsettled::Event beginning = {issues_short_ && short_.is_at_first(), context};
    const Unsettled::Event middle = {issues_short_ && short_.is_at_middle(), context};
    short_.advance(issues_short_, moves, short_passes, unsettled_);
    long_.advance(issues_long_, moves, long_passes, unsettled_);
    unsettled_.step(beginning, middle);

    // Worked out a cycle ahead, because whether the lane moves hangs on them.
    issues_short_ = short_.can_issue();
    issues_long_ = long_.can_issue() && !issues_short_;
    demands_ = long_.demands();
    if (issues_short_) demands_ = short_.demands();
  }

  PassCursor short_, long_;
  Unsettled unsettled_;
  bool issues_short_ = false, issues_long_ = false;
  Demands demands_ = {};
};

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_BUTTERFLIES_PASS_CURSOR_H_
