// The generator of a group: the sampler's random bytes, from ChaCha20 laid out as in the reference.
//
// Each context has a stream of its own, which comes in buffers of 512 bytes. Eight blocks
// interleave in a buffer: word v of block u is its word u + 8v.
#ifndef FALCON_SIGN_GENERATOR_GENERATOR_H_
#define FALCON_SIGN_GENERATOR_GENERATOR_H_

#include "sign/generator/chacha20.h"
#include "sign/lanes.h"

namespace falcon {
namespace signer {

constexpr unsigned kBufferBytes = 512;
constexpr unsigned kBufferWords = kBufferBytes / 4;
constexpr unsigned kBufferBlocks = kBufferWords / chacha::kBlockWords;

// A full lane takes a buffer in 190 cycles. A round in each cycle makes one in 160.
constexpr unsigned kRoundsAtOnce = kGroupLanes == 3 ? 4 : kGroupLanes;
constexpr unsigned kSetBlocks = 2 * kRoundsAtOnce;

// Blocks of one buffer that go through their rounds together.
struct BlockSet {
  enum Kind : uint8_t { kNone, kBlocks, kWipe } kind;
  GroupContext owner;
  Below<kBufferBlocks> first;
  chacha::KeyWords key;
  uint64_t tweaks[kSetBlocks];
  bool is_damaged;
};

// Neighbours in a buffer, whose last words come last.
struct RandomWords {
  GroupContext owner;
  Below<kBufferWords> place;  // of the first
  WithParity<uint32_t> at[kRoundsAtOnce];
  bool is_wiped;  // no words, and none is under way
};

// A set that has had its rounds. Its first half goes out in 16 cycles, and then its second.
class FinishedSet {
 public:
  void begin(const BlockSet& set) { set_ = set; }

  bool has_words() const { return is_sending_; }

  RandomWords words() const {
    const bool is_second_half = sent_ >= chacha::kBlockWords;
    const auto place = Below<chacha::kBlockWords>::wrap(sent_);
    RandomWords words = {
        set_.owner, place * kBufferBlocks | set_.first | is_second_half * kRoundsAtOnce, {}, false};
    // The blocks' inputs differ only in their tweaks, so one multiplexer serves for the rest.
    const uint32_t common = chacha::word_of(chacha::initial_block(set_.key, 0), place);
    const bool is_in_tweak = place / 2 == chacha::kBlockWords / 2 - 1;
    for (unsigned each = 0; each < kRoundsAtOnce; ++each) {
#pragma HLS UNROLL
      const uint64_t tweak = is_second_half ? set_.tweaks[kRoundsAtOnce + each] : set_.tweaks[each];
      const uint32_t input = is_in_tweak ? uint32_t(place % 2 != 0 ? tweak >> 32 : tweak) : common;
      words.at[each] =
          with_parity(chacha::word_of(leaving_[each], place) + input).spoiled_if(set_.is_damaged);
    }
    return words;
  }

  // Its blocks arrive in the first ticks after begin().
  void step(unsigned tick, bool arrives, const chacha::Block& block) {
    if (tick == kRoundsAtOnce || tick == kRoundsAtOnce + chacha::kBlockWords) {
      for (unsigned each = 0; each < kRoundsAtOnce; ++each) {
#pragma HLS UNROLL
        leaving_[each] = arrived_[each];
      }
    }
    if (arrives) chacha::shift_in(arrived_, block);
    const bool sends_more = is_sending_ && sent_ != 2 * chacha::kBlockWords - 1;
    sent_ = decltype(sent_)::wrap(sent_ + is_sending_);
    is_sending_ = sends_more || (tick == kRoundsAtOnce && set_.kind == BlockSet::kBlocks);
  }

 private:
  BlockSet set_ = {};
  chacha::Block arrived_[kRoundsAtOnce] = {};
  chacha::Block leaving_[kRoundsAtOnce] = {};
  Below<2 * chacha::kBlockWords> sent_ = 0;
  bool is_sending_ = false;
};

// Takes a set every 40 cycles. While it goes through its rounds, the one before it goes out.
// Runs from one wipe to the next.
inline void generator_unit(hls::stream<BlockSet>& sets, hls::stream<RandomWords>& words) {
#pragma HLS INLINE recursive
  chacha::Rounds<kSetBlocks> rounds;
  BlockSet running = {};
#pragma HLS ARRAY_PARTITION variable = running.tweaks complete
  FinishedSet finished;
  Below<chacha::kHalfRounds> tick = chacha::kHalfRounds - 1;
  bool changes = true, takes_set = false, swaps = false, is_wiped = false;
chacha20:
  do {
#pragma HLS PIPELINE II = 1 style = flp
    is_wiped = running.kind == BlockSet::kWipe;
    const bool sends = finished.has_words() || is_wiped;
    RandomWords outgoing = finished.words();
    outgoing.is_wiped = is_wiped;
    const chacha::Block fresh =
        chacha::initial_block(running.key, running.tweaks[tick % kSetBlocks]);
    finished.step(tick, swaps, rounds.step(swaps, fresh));

    // With no set to finish, it stays at the last tick until one comes.
    const bool stays = changes && running.kind == BlockSet::kNone && !takes_set;
    if (stays) rest_while_empty(sets);
    const bool has_set = !sets.empty();
    if (changes) {
      finished.begin(running);
      running = unspecified<BlockSet>();
      running.kind = BlockSet::kNone;
    }
    if (takes_set) running = read_at_once(sets);
    swaps = changes || tick < kSetBlocks - 1;
    const bool is_last_but_one = tick == chacha::kHalfRounds - 2;
    if (!stays) tick = changes ? 0 : tick + 1;
    changes = stays || is_last_but_one;
    takes_set = changes && has_set;  // a cycle ahead, since a whole set's registers depend on it
    if (sends) words.write(outgoing);
  } while (!is_wiped);
  scrub_registers();
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_GENERATOR_GENERATOR_H_
