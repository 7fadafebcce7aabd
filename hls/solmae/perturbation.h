// The two units that draw SOLMAE's perturbations y2 and y1, for all the lanes of a signer.
//
// They need neither key nor message, so they begin with the attempt, and fill a FIFO while the lane
// transforms the point. One makes random words, and the other turns each four into a Gaussian.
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

// Between these units and the lanes.
using PerturbationStreams = LaneStreams<WithParity<Complex>, kMaxDegree>;
using ReadyStreams = LaneStreams<LaneContext, kTicketDepth>;
using PerturbStreams = LaneStreams<Ticket, 2>;

constexpr unsigned kWordsPerRoot = 4;

// This many ChaCha20 blocks are computed side by side. Two give a root's words in 5.25 cycles, and
// four in 4, which four lanes need to sign as fast as they do with Falcon.
constexpr unsigned kBlocksAtOnce = kSignLanes < 4 ? 2 : 4;

// The input of block `number`: that of RFC 8439, with the seed's first 32 bytes as the key. Word 13
// is the complement of what it is in each of the sampler's blocks, so the two streams share none.
inline chacha::Block key_stream_input(chacha::Seed seed, Unsigned<10> number) {
  seed.at[4] = ~seed.at[4] >> 32 << 32 | number;
  return chacha::initial_block(seed, 0);
}

// While blocks go through their rounds, those before them go out, a word a cycle.
inline void write_key_stream(CheckedStream& words, const chacha::Seed& seed, bool is_damaged,
                             Unsigned<10> blocks) {
  using namespace chacha;
  constexpr unsigned kLongWords = kBlockWords / 2, kWordsAtOnce = kBlocksAtOnce * kLongWords;
  constexpr unsigned kLastRound = kWordsAtOnce > kRounds ? kWordsAtOnce - 1 : kRounds;
  Block running[kBlocksAtOnce] = {};
  uint64_t finished[kWordsAtOnce] = {};
#pragma HLS ARRAY_PARTITION variable = finished complete
  Unsigned<5> round = kLastRound;  // in which the blocks change over
  Unsigned<10> begun = 0;
  bool is_done = false;
key_stream:
  do {
#pragma HLS PIPELINE II = 1 style = flp
    if (begun > kBlocksAtOnce && round < kWordsAtOnce) {
      const Block input = key_stream_input(seed, begun - 2 * kBlocksAtOnce + round / kLongWords);
#pragma HLS ARRAY_PARTITION variable = input.at complete
      const uint64_t mixed = finished[index_below<kWordsAtOnce>(round)];
      const uint32_t low = uint32_t(mixed) + input.at[round % kLongWords * 2];
      const uint32_t high = uint32_t(mixed >> 32) + input.at[round % kLongWords * 2 + 1];
      words.write(with_parity(uint64_t{high} << 32 | low).spoiled_if(is_damaged));
    }
    is_done = begun == blocks + kBlocksAtOnce && round == kWordsAtOnce - 1;

    const bool changes = round == kLastRound;
    // Where the words take longer than the rounds, the next blocks wait at their input.
    constexpr unsigned kWaits = kLastRound - kRounds;
    const bool reloads = changes || (kWaits != 0 && round < kWaits);
    const auto next = Unsigned<10>::wrap(kWaits == 0 ? +begun : begun - kBlocksAtOnce);
    for (unsigned each = 0; each < kBlocksAtOnce; ++each) {
#pragma HLS UNROLL
      Block& block = running[each];
      const Block mixed = round_of(block), fresh = key_stream_input(seed, next | each);
      for (unsigned word = 0; word < kBlockWords; ++word) {
#pragma HLS UNROLL
        if (changes && word % 2 == 0) {
          finished[each * kLongWords + word / 2] =
              uint64_t{block.at[word + 1]} << 32 | block.at[word];
        }
        block.at[word] = reloads ? fresh.at[word] : mixed.at[word];
      }
    }
    if (changes) begun += kBlocksAtOnce;
    round = changes ? 0 : round + 1;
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
  chacha::Seed seed;
  bool is_damaged = false;
  for (unsigned index = 0; index < kSeedWords; ++index) {
#pragma HLS UNROLL
    const CheckedWord word = seeds.read();
    seed.at[index] = word.value;
    is_damaged |= word.is_damaged();
  }
  write_key_stream(words, seed, is_damaged, order.key.degree() * kWordsPerRoot / 8);
}

// A lane takes its perturbations in the order in which they were drawn, but its signatures may be
// ready for them in another. Each is a bit of `ready` until its turn comes.
inline void wait_until_ready(ReadyStreams arrivals, Unsigned<kSignContexts>& ready,
                             Context context) {
wait_until_ready:
  while ((ready >> context) % 2 == 0) {
#pragma HLS PIPELINE off
    const Lane lane = lane_of(context);
    ready |= uint64_t{1} << (read_from_lane(arrivals, lane) * kSignLanes + lane);
  }
  ready &= ~(uint64_t{1} << context);
}

// Runs from one wipe to the next.
inline void perturbation_unit(hls::stream<PerturbationOrder>& orders, CheckedStream& words,
                              ReadyStreams arrivals, PerturbationStreams perturbations,
                              PerturbStreams tickets) {
#pragma HLS INLINE recursive
  Unsigned<kSignContexts> ready = 0;
attempts:
  for (;;) {
#pragma HLS PIPELINE off
    const PerturbationOrder order = orders.read();
    if (order.is_wipe) break;
    const Lane lane = lane_of(order.context);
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
      write_to_lane(perturbations, lane, with_parity(y).spoiled_if(is_damaged));
    }

    fence_in_all_lanes(words, arrivals, tickets);
    wait_until_ready(arrivals, ready, order.context);
    fence_in_all_lanes(arrivals, tickets);
    Ticket ticket = first_ticket(within_lane(order.context), order.key);
    ticket.step = kPerturbRight;
    write_to_lane(tickets, lane, ticket);
    ticket.step = kPerturbLeft;
    write_to_lane(tickets, lane, ticket);
  }
  // GUARD: scrub_perturbations
  scrub_registers();
}

}  // namespace solmae
}  // namespace falcon

#endif  // FALCON_SOLMAE_PERTURBATION_H_
