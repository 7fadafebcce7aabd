// Whose candidate enters the sampler's pipeline in each cycle.
//
// A context has a turn of several slots in a row, and no verdict is known when it ends. So a turn
// lasts as long as a pair is likely to need, or longer while no other waits. A pair that is still
// incomplete then gets another.
#ifndef FALCON_SIGN_SAMPLER_TURNS_H_
#define FALCON_SIGN_SAMPLER_TURNS_H_

#include "sign/sampler/links.h"

namespace falcon {
namespace signer {

// A pair takes 3.5 candidates on average. Under load, turns of three and then two take 4.1 slots.
constexpr unsigned kShortestTurn = 3;
constexpr unsigned kLongestTurn = 8;

struct Slot {
  enum Kind : uint8_t {
    kEmpty,
    kDraw,     // the context's next candidate
    kCompare,  // the next byte of a doubtful candidate's exact test, in a turn of all eight
    // The start of an attempt. Its turn outlasts the pipeline, so no request overtakes it.
    kBegin,
    kWipe,
  } kind;
  GroupContext owner;
  Below<kLongestTurn> number;  // a further turn starts at 1, and so is one shorter
  bool is_first;
  bool is_last;
};

// The contexts whose pairs need a further turn.
struct WaitingContexts {
  using Place = Below<kGroupContexts + 1>;

  GroupContext owners[1 << bits_to_count(kGroupContexts + 1)];
};

struct Arrival {
  bool is_there;
  Member member;
  SampleRequest request;

  GroupContext owner() const { return {member, request.ticket.context}; }
};

class Turns {
 public:
  Slot slot() const { return slot_; }
  // Whether the slot before this one was the last of its turn.
  bool has_ended_turn() const { return slot_.is_first || slot_.kind == Slot::kEmpty; }
  // Whether the judge has read a word with the wrong parity.
  bool is_damaged() const { return is_damaged_; }
  // The judge's number, of which this slot compares a byte.
  uint64_t limit() const { return limit_; }
  bool is_idle() const { return slot_.kind == Slot::kEmpty && !has_errand_ && first_ == end_; }

  // Chooses the next slot. A new request is for the caller to keep.
  template <typename Steps>
  Arrival step(const WaitingContexts& waiting, SamplerLinks& links, Steps& scheme) {
    const Slot now = slot_;
    const bool may_yield = may_yield_, runs_errand = may_yield && has_errand_;
    const Arrival arrival = take_request(may_yield && !has_errand_, links, scheme);
    const bool is_longest = now.number == kLongestTurn - 1;
    if (runs_errand) {
      slot_ = {errand_.kind, errand_.owner, errand_.kind == Slot::kDraw, true, false};
      limit_ = errand_.limit;
    } else if (arrival.is_there) {
      slot_ = {Slot::kDraw, arrival.owner(), 0, true, false};
    } else {
      slot_ = {is_longest ? Slot::kEmpty : now.kind, now.owner, now.number + !is_longest, false,
               false};
    }
    const unsigned shortest = now.kind == Slot::kDraw ? kShortestTurn : kLongestTurn;
    may_yield_ = !runs_errand && !arrival.is_there && (may_yield || now.number == shortest - 2);

    const bool had_errand = has_errand_;
    has_errand_ = take_errand(!had_errand, waiting, links) | (had_errand & !may_yield);
    return arrival;
  }

  void give_another(WaitingContexts& waiting, GroupContext owner) {
    waiting.owners[end_] = owner;
    end_ = WaitingContexts::Place::wrap(end_ + 1);
  }

 private:
  struct Errand {
    Slot::Kind kind;
    GroupContext owner;
    uint64_t limit;
  };

  // A leaf's request comes before the scheme's own, since it holds up a whole signature.
  template <typename Steps>
  static Arrival take_request(bool is_free, SamplerLinks& links, Steps& scheme) {
    bool has_leaf[kGroupLanes], has_other[kGroupLanes];
    for (unsigned member = 0; member < kGroupLanes; ++member) {
#pragma HLS UNROLL
      has_leaf[member] = !links.requests[member].empty();
      has_other[member] = scheme.has_request(member);
    }
    // A notice is sent before its context's first request, so it is looked for after that.
    const bool takes = is_free & !first_to_ask<kGroupLanes>(links.notices).is_found;

    Arrival arrival = unspecified<Arrival>();
    bool is_found = false;
    for (unsigned source = 0; source < 2 * kGroupLanes; ++source) {
#pragma HLS UNROLL
      const unsigned member = source % kGroupLanes;
      const bool is_leaf = source < kGroupLanes;
      const bool asks = is_leaf ? has_leaf[member] : has_other[member];
      if (asks && !is_found) {
        arrival.member = member;
        arrival.request = unspecified<SampleRequest>();
        if (takes)
          arrival.request = is_leaf ? links.requests[member].read() : scheme.take_request(member);
      }
      is_found |= asks;
    }
    arrival.is_there = takes && is_found;
    return arrival;
  }

  // Whatever is not a new request waits in a register, and goes before those. Returns whether
  // it took one.
  bool take_errand(bool has_room, const WaitingContexts& waiting, SamplerLinks& links) {
    const bool is_ruled = !links.rulings.empty(), is_waiting = first_ != end_;
    Errand errand = {Slot::kDraw, unspecified<GroupContext>(), unspecified<uint64_t>()};
    if (is_waiting) errand.owner = waiting.owners[first_];
    bool is_found = is_ruled;
    for (unsigned member = 0; member < kGroupLanes; ++member) {
#pragma HLS UNROLL
      const bool is_noticed = !links.notices[member].empty();
      if (is_noticed & (has_room & !is_found)) {
        // Every lane tells of a wipe, and the first speaks for all.
        const SamplerNotice notice = links.notices[member].read();
        const Slot::Kind wipe = member == 0 ? Slot::kWipe : Slot::kEmpty;
        errand.kind = notice.is_wipe ? wipe : Slot::kBegin;
        errand.owner = {member, notice.context};
      }
      is_found |= is_noticed;
    }
    if (is_ruled & has_room) {
      const Ruling ruling = links.rulings.read();
      errand = {Slot::kCompare, ruling.owner, ruling.limit};
      is_damaged_ |= ruling.is_damaged;
    }
    if (is_waiting & has_room & !is_found) first_ = WaitingContexts::Place::wrap(first_ + 1);
    if (has_room) errand_ = errand;
    return has_room & (is_found | is_waiting);
  }

  Slot slot_ = {Slot::kEmpty, {}, kLongestTurn - 1, false, false};
  uint64_t limit_ = 0;
  bool may_yield_ = true;  // after this slot
  bool is_damaged_ = false;

  Errand errand_ = {};
  bool has_errand_ = false;

  WaitingContexts::Place first_ = 0, end_ = 0;
};

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_SAMPLER_TURNS_H_
