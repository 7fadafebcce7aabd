// The units that draw SOLMAE's perturbations y2 and y1. Each group of lanes has two: one makes
// random words, and the other turns each four into a Gaussian. A dealer hands them their attempts.
//
// They need neither key nor message, so they begin with the attempt, and fill a FIFO while the lane
// transforms the point.
#ifndef FALCON_SOLMAE_PERTURBATION_H_
#define FALCON_SOLMAE_PERTURBATION_H_

#include "sign/depths.h"
#include "sign/generator/chacha20.h"
#include "solmae/box_muller.h"
#include "solmae/passes.h"

namespace falcon {
namespace solmae {

// From the clerk: for an attempt, whose seed follows.
struct PerturbationOrder {
  Context context;
  Key key;
  bool is_wipe;
};

// From the dealer to each group. They hold all its attempts, so no group holds up another.
using DealtOrders = hls::stream<PerturbationOrder, kGroupContexts + 1>[kGroups];
using DealtSeeds = hls::stream<CheckedWord, kGroupContexts * kSeedWords>[kGroups];

// Between these units and the lanes.
using PerturbationStreams = LaneStreams<WithParity<Complex>, kMaxDegree>;
using ReadyStreams = LaneStreams<LaneContext, kTicketDepth>;
using PerturbStreams = LaneStreams<Ticket, 2>;

constexpr unsigned kWordsPerRoot = 4;

// This many ChaCha20 blocks go through their rounds together. Four give a root's words in 5 cycles,
// and eight in 4, which three lanes need to sign as fast as they do with Falcon.
constexpr unsigned kBlocksAtOnce = kGroupLanes < 3 ? 4 : 8;

inline void dealer_unit(hls::stream<PerturbationOrder>& orders, CheckedStream& seeds,
                        DealtOrders dealt_orders, DealtSeeds dealt_seeds) {
#pragma HLS INLINE recursive
  const PerturbationOrder order = orders.read();
  if (order.is_wipe) {
    write_to_all_lanes<kGroups>(dealt_orders, order);
    // GUARD: scrub_dealer
    scrub_registers();
    return;
  }
  const bool group = lane_of(order.context) >= kGroupLanes;
  write_to_lane<kGroups>(dealt_orders, group, order);
  fence_in_all_lanes<kGroups>(dealt_orders, seeds, dealt_seeds);
deal_seed:
  for (Below<kSeedWords + 1> index = 0; index != kSeedWords; ++index) {
#pragma HLS PIPELINE II = 1 style = flp
    write_to_lane<kGroups>(dealt_seeds, group, seeds.read());
  }
}

// The input of block `number`: that of RFC 8439, with the seed's first 32 bytes as the key. Word 13
// is the complement of what it is in each of the sampler's blocks, so the two streams share none.
inline chacha::Block key_stream_input(chacha::KeyWords key, Unsigned<10> number) {
  key.at[4] = ~key.at[4] >> 32 << 32 | number;
  return chacha::initial_block(key, 0);
}

// Word `number` of the key stream, from its block as the rounds left it.
inline uint64_t key_stream_word(const chacha::KeyWords& key, const chacha::Block& mixed,
                                Unsigned<13> number) {
  const chacha::Block input = key_stream_input(key, number / 8);
  const unsigned low = number % 8 * 2, high = low | 1;
  return uint64_t{chacha::word_of(mixed, high) + chacha::word_of(input, high)} << 32 |
         (chacha::word_of(mixed, low) + chacha::word_of(input, low));
}

// While blocks go through their rounds, those before them go out, a word a cycle. Where the words
// take longer than the rounds, the next blocks enter that much later.
inline void write_key_stream(CheckedStream& words, const chacha::KeyWords& key, bool is_damaged,
                             Unsigned<10> blocks) {
  using namespace chacha;
  constexpr unsigned kWordsAtOnce = kBlocksAtOnce * kBlockWords / 2;
  constexpr unsigned kTicks = kWordsAtOnce > kHalfRounds ? kWordsAtOnce : kHalfRounds;
  constexpr unsigned kWaits = kTicks - kHalfRounds;
  Rounds<kBlocksAtOnce> rounds;
  Block finished[kBlocksAtOnce] = {}, leaving = {};
  Below<kTicks> tick = kWaits;  // blocks come out from tick 0 on, and go in from kWaits on
  Unsigned<10> entered = 0;
  Unsigned<13> sent = 0;
  bool enters = true, has_blocks = false, arrives = false, sends = false, is_done = false;
key_stream:
  do {
#pragma HLS PIPELINE II = 1 style = flp
    const bool sends_now = sends;
    const uint64_t word = key_stream_word(key, leaving, sent);
    is_done = sends && sent == blocks * 8 - 1;
    sent = Unsigned<13>::wrap(sent + sends);

    const Block come_round = rounds.step(enters, key_stream_input(key, entered));
    entered = Unsigned<10>::wrap(entered + enters);
    // The row's last block is handed on no later than the next one arrives.
    const bool hands_on = tick % 8 == kBlocksAtOnce % 8 && (kWaits != 0 || tick < kWordsAtOnce);
    if (hands_on) leaving = finished[0];
    if (tick == kBlocksAtOnce) sends = has_blocks;
    if (kWaits == 0 && tick == kBlocksAtOnce + kWordsAtOnce) sends = false;
    if (arrives || hands_on) shift_in(finished, come_round);

    const bool wraps = tick == kTicks - 1;
    has_blocks |= wraps;
    arrives = wraps || tick < kBlocksAtOnce - 1;
    enters =
        tick == (kWaits + kTicks - 1) % kTicks || (enters && tick != kWaits + kBlocksAtOnce - 1);
    tick = wraps ? 0 : tick + 1;
    if (sends_now) words.write(with_parity(word).spoiled_if(is_damaged));
  } while (!is_done);
}

inline void key_stream_unit(hls::stream<PerturbationOrder>& orders, CheckedStream& seeds,
                            hls::stream<PerturbationOrder>& passed_on, CheckedStream& words) {
#pragma HLS INLINE recursive
  const PerturbationOrder order = orders.read();
  passed_on.write(order);
  hls::fence({passed_on}, {seeds, words});
  if (order.is_wipe) {
    // GUARD: scrub_key_stream
    scrub_registers();
    return;
  }
  chacha::KeyWords key;
  bool is_damaged = false;
  for (unsigned index = 0; index < kSeedWords; ++index) {
#pragma HLS UNROLL
    const CheckedWord word = seeds.read();
    if (index < chacha::kKeyWords) key.at[index] = word.value;
    is_damaged |= word.is_damaged();
  }
  write_key_stream(words, key, is_damaged, order.key.degree() * kWordsPerRoot / 8);
}

// A lane takes its perturbations in the order in which they were drawn, but its signatures may be
// ready for them in another. Each is a bit of `ready` until its turn comes.
using ReadyContexts = Unsigned<kLaneContexts>;
inline void wait_until_ready(ReadyStreams arrivals, ReadyContexts (&ready)[kGroupLanes],
                             GroupContext owner) {
  const unsigned member = kGroupLanes == 1 ? 0 : +owner.member;
  ReadyContexts in_lane = ready[member];
wait_until_ready:
  while ((in_lane >> owner.context) % 2 == 0) {
#pragma HLS PIPELINE off
    in_lane |= 1u << read_from_lane<kGroupLanes>(arrivals, member);
  }
  ready[member] = in_lane & ~(1u << owner.context);
}

// Runs from one wipe to the next.
template <unsigned kGroup>
void perturbation_unit(hls::stream<PerturbationOrder>& orders, CheckedStream& words,
                       ReadyStreams all_arrivals, PerturbationStreams all_perturbations,
                       PerturbStreams all_tickets) {
#pragma HLS INLINE recursive
  constexpr unsigned kFirst = kGroup * kGroupLanes;
  auto* arrivals = all_arrivals + kFirst;
  auto* tickets = all_tickets + kFirst;
  ReadyContexts ready[kGroupLanes] = {};
#pragma HLS ARRAY_PARTITION variable = ready complete
attempts:
  for (;;) {
#pragma HLS PIPELINE off
    const PerturbationOrder order = orders.read();
    if (order.is_wipe) break;
    const GroupContext owner = {lane_of(order.context) - kFirst, within_lane(order.context)};
  perturbations:
    for (Unsigned<11> root = 0; root != order.key.degree(); ++root) {
#pragma HLS PIPELINE II = kWordsPerRoot style = flp
      Uniforms uniforms = {};
      bool is_damaged = false;
      for (unsigned number = 0; number < kWordsPerRoot; ++number) {
#pragma HLS UNROLL
        const CheckedWord word = words.read();
        take_word(uniforms, number, word.value);
        is_damaged |= word.is_damaged();
      }
      // GUARD: perturbation
      const Complex y = box_muller(uniforms, order.key.logn());
      write_to_lane<kGroupLanes>(all_perturbations + kFirst, owner.member,
                                 with_parity(y).spoiled_if(is_damaged));
    }

    fence_in_all_lanes<kGroupLanes>(words, arrivals, tickets);
    wait_until_ready(arrivals, ready, owner);
    fence_in_all_lanes<kGroupLanes>(arrivals, tickets);
    Ticket ticket = first_ticket(owner.context, order.key);
    ticket.step = kPerturbRight;
    write_to_lane<kGroupLanes>(tickets, owner.member, ticket);
    ticket.step = kPerturbLeft;
    write_to_lane<kGroupLanes>(tickets, owner.member, ticket);
  }
  // GUARD: scrub_perturbations
  scrub_registers();
}

}  // namespace solmae
}  // namespace falcon

#endif  // FALCON_SOLMAE_PERTURBATION_H_
