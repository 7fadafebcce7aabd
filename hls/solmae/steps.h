// What SOLMAE does in four of the signer's units. sign/scheme.h says what each member is for.
#ifndef FALCON_SOLMAE_STEPS_H_
#define FALCON_SOLMAE_STEPS_H_

#include "sign/depths.h"
#include "sign/scheme.h"
#include "solmae/annulus.h"
#include "solmae/attempt_limit.h"
#include "solmae/expand_key.h"
#include "solmae/overtakers.h"
#include "solmae/perturbation.h"
#include "solmae/sample.h"

namespace falcon {
namespace solmae {

// Element kSides * lane + side, where the side is is_in_z1().
template <typename Word, int kDepth>
using SideStreams = hls::stream<Word, kDepth>[kSides * kSignLanes];

using UnsampledStreams = SideStreams<Ticket, kTicketDepth>;
using CentreStreams = SideStreams<SampleRequest, kPolynomialsAtSampler * kMaxWords>;
using RoundedStreams = LaneStreams<WithParity<IntegerPair>, kMaxWords>;

// The tickets of one side, which wait until its queue has room.
struct Unsampled {
  hls::stream<Ticket>& tickets;
  Below<kPolynomialsAtSampler + 1> room = kPolynomialsAtSampler;

  bool take(Ticket& ticket) {
    if (room == 0 || tickets.empty()) return false;
    ticket = tickets.read();
    --room;
    return true;
  }
};

// Tickets also come from the perturbation unit, and from those that wait for the sampler.
struct InWalker {
  hls::stream<Ticket>& perturbable;
  Unsampled left, right;

  // While a queue is full, its reply is sure to come.
  template <typename... Streams>
  void rest_with(Streams&... streams) {
    left.room != 0 && right.room != 0
        ? rest_while_empty(streams..., perturbable, left.tickets, right.tickets)
        : rest_while_empty(streams..., perturbable);
  }

  bool take_ticket(Ticket& ticket) {
    if (left.take(ticket) || right.take(ticket)) return true;
    if (perturbable.empty()) return false;
    ticket = perturbable.read();
    return true;
  }

  void note_sampled(Ticket ticket) {
    if (ticket.key.is_falcon()) return;
    left.room += !is_in_z1(ticket);
    right.room += is_in_z1(ticket);
  }

  static void replace_pass(Ticket ticket, Pass& pass) {
    if (is_own_step(ticket)) pass = own_pass(ticket);
  }

  static constexpr unsigned kExpansionPasses = solmae::kExpansionPasses;
  static Pass expansion_pass(Key key, Unsigned<4> step, Address norms, Address g, Address scratch) {
    return solmae::expansion_pass(key, step, norms, g, scratch);
  }
};

struct InButterflies {
  std::decay_t<PerturbationStreams> perturbations;
  std::decay_t<RoundedStreams> rounded;
  std::decay_t<ReadyStreams> ready;
  std::decay_t<UnsampledStreams> unsampled;
  std::decay_t<CentreStreams> centres;

  InButterflies in_lane(unsigned member) const {
    return {perturbations + member, rounded + member, ready + member, unsampled + kSides * member,
            centres + kSides * member};
  }

  static Needs needs_of(Operation operation) {
    Needs needs = signer::needs_of(operation);
    if (operation == kPerturb) needs = {true, false, true, false, false};
    if (operation == kLoadRounded) needs = signer::needs_of(Operation::kLoad);
    if (operation == kMargin) needs.factor = false;
    return needs;
  }

  bool lacks_word(Source source) {
    const bool has_rounded = has_word_for((source.of_scheme & kFromRounded) != 0, *rounded);
    return !(has_word_for((source.of_scheme & kFromPerturbations) != 0, *perturbations) &&
             has_rounded);
  }

  void receive(Source source, bool issues, Arrivals& arrived) {
    const bool wants_rounded = (source.of_scheme & kFromRounded) != 0;
    const bool is_rounded = issues && wants_rounded;
    arrived.wants_integers |= wants_rounded;
    if (is_rounded) arrived.integers.u = read_at_once(*rounded);
    arrived.has_integers |= is_rounded;
    arrived.has_word = issues && (source.of_scheme & kFromPerturbations) != 0;
    if (arrived.has_word) arrived.word = read_at_once(*perturbations);
  }

  static void replace_operands(const Pass& pass, const Arrivals& arrived, Operands& in) {
    const bool finds_margin = pass.operation == kMargin;
    in.a = select(arrived.has_word, arrived.word.value, in.a);
    in.x = select(finds_margin, {at_degree<greatest_norm>(pass.next.key.logn()), 0}, in.x);
    in.w = select(finds_margin, {1, 0}, in.w);
  }

  // Two steps wait for another unit first, and their tickets wait apart.
  bool divert(Ticket ticket) {
    if (ticket.step == kPerturbRight) write_at_once(*ready, ticket.context);
    if (ticket.step == kSampleAll)
      write_to_lane_at_once<kSides>(unsampled, is_in_z1(ticket), ticket);
    return ticket.step == kPerturbRight || ticket.step == kSampleAll;
  }

  static bool goes_to_sampler(Destination destination) { return destination == kToSampler; }

  // The sampler knows their one width. After a wipe `centres` is swept, which takes less than the
  // FFT that comes before its first word.
  void send_centres(const Pass& pass, unsigned index, WithParity<Complex> word) {
    if (!goes_to_sampler(pass.destination)) return;
    Ticket ticket = pass.next;
    ticket.leaf = leaf_of_pair(ticket.key.is_large, is_in_z1(ticket), index);
    write_to_lane_at_once<kSides>(centres, is_in_z1(ticket), SampleRequest::of(ticket, word, {}));
  }
};

struct InDivider {
  // At the annulus's inner edge, rounding can leave a width's square just below zero.
  static bool keeps_root(Destination destination) { return destination == kToWidth; }
  static Real scale_of_root(Key key) { return eta(key.logn()); }

  static bool is_out_of_range(Destination destination, Key key, Complex result) {
    // GUARD: annulus_on_loading
    return destination == kToAnnulusCheck && !is_in_annulus(result.re, key.logn());
  }
};

// The state of a lane's two queues. One is busy from a request until its reply.
struct LaneQueues {
  bool is_left_busy;
  bool is_right_busy;
  bool has_had_turn;

  // As has_request() last found them.
  bool offers_left;
  bool asks;
};

struct InSampler {
  std::decay_t<CentreStreams> centres;
  std::decay_t<RoundedStreams> rounded;
  LaneQueues queues[kGroupLanes] = {};

  template <typename... Streams>
  void rest_with(Streams&&... streams) {
    bool is_busy = false;
    for (unsigned member = 0; member < kGroupLanes; ++member) {
#pragma HLS UNROLL
      is_busy |= queues[member].is_left_busy | queues[member].is_right_busy;
    }
    is_busy ? rest_while_empty(streams...)
            : rest_while_empty(streams..., in_all_lanes<kSides * kGroupLanes>(centres));
  }

  bool has_request(unsigned member) {
    LaneQueues& lane = queues[member];
    lane.offers_left = !centres[kSides * member].empty() & !lane.is_left_busy;
    const bool offers_right = !centres[kSides * member + 1].empty() & !lane.is_right_busy;
    lane.asks = (lane.offers_left | offers_right) & !lane.has_had_turn;
    if (member == kGroupLanes - 1) end_round_if_none_asks();
    return lane.asks;
  }

  // The lanes take turns, or the first two would starve the third, and all wait for its jobs.
  void end_round_if_none_asks() {
    bool any_asks = false;
    for (const LaneQueues& lane : queues) {
#pragma HLS UNROLL
      any_asks |= lane.asks;
    }
    for (LaneQueues& lane : queues) {
#pragma HLS UNROLL
      lane.has_had_turn &= any_asks;
    }
  }

  SampleRequest take_request(unsigned member) {
    LaneQueues& lane = queues[member];
    SampleRequest request = lane.offers_left ? read_at_once(centres[kSides * member])
                                             : read_at_once(centres[kSides * member + 1]);
    lane.has_had_turn = kGroupLanes != 1;
    lane.is_left_busy |= lane.offers_left;
    lane.is_right_busy |= !lane.offers_left;
    request.leaf = at_degree<inverse_eta>(request.ticket.key.logn());
    request.parity ^= request.ticket.key.is_large ? parity_of(at_degree<inverse_eta>(kMaxLogn))
                                                  : parity_of(at_degree<inverse_eta>(kMinLogn));
    return request;
  }

  // The first polynomial is transformed again.
  void keep_samples(Member member, const SampleReply& reply) {
    if (reply.ticket.key.is_falcon()) return;
    const bool is_right = is_in_z1(reply.ticket);
    for (unsigned each = 0; each < kGroupLanes; ++each) {
#pragma HLS UNROLL
      const bool is_answered = kGroupLanes == 1 || each == member;
      queues[each].is_left_busy &= !(is_answered & !is_right);
      queues[each].is_right_busy &= !(is_answered & is_right);
    }
    if (is_right) write_to_lane<kGroupLanes>(rounded, member, with_parity(reply.z));
  }

  static bool resumes_walk(Ticket ticket) {
    return ticket.key.is_falcon() || completes_polynomial(ticket);
  }
};

// An attempt's seed also draws its perturbations.
struct InClerk {
  using SeedCopies = CheckedStream&;

  hls::stream<PerturbationOrder>& orders;
  CheckedStream& seed_copies;
  Overtakers overtakers;
  AttemptLimit<kAttemptsThatFillALane * kSignLanes> limit = {};

  bool spares_retries(const Queue& queue) const { return !kHasManyLanes || limit.allows(queue); }

  void begin_attempt(Context context, Key key, WordStream& fenced_after) {
    limit.note_attempt(key);
    if (!key.is_falcon()) orders.write({context, key, false});
    hls::fence({orders}, {seed_copies, fenced_after});
  }

  void begin_wipe() { orders.write({0, {}, true}); }

  template <typename... Objects>
  void fence_with(Objects&... objects) {
    fence_in_all_lanes(objects..., orders, overtakers.verdicts.of_draft);
  }

  static uint32_t norm_bound(Key key) {
    return key.is_falcon() ? FalconAlone::norm_bound(key) : solmae::squared_norm_bound(key.logn());
  }

  // SOLMAE sends -s2, and calls it s1.
  static bool negates_signature(Key key) { return !key.is_falcon(); }
};

}  // namespace solmae
}  // namespace falcon

#endif  // FALCON_SOLMAE_STEPS_H_
