// The generator of a lane: the sampler's random bytes, from ChaCha20 laid out as in the reference.
//
// Each context has a stream of its own, which comes in buffers of 512 bytes. Eight blocks
// interleave in a buffer: word v of block u is its word u + 8v.
#ifndef FALCON_SIGN_GENERATOR_CHACHA20_H_
#define FALCON_SIGN_GENERATOR_CHACHA20_H_

#include "common/job.h"
#include "common/parity.h"
#include "common/units.h"
#include "sign/contexts.h"

namespace falcon {
namespace signer {

constexpr unsigned kSeedWords = 7;  // of 64 bits: 48 bytes of key and nonce, then the counter
constexpr unsigned kBufferBytes = 512;
constexpr unsigned kBufferWords = kBufferBytes / 4;

struct Refill {
  enum Kind : uint8_t {
    kNextBuffer,
    kFirstBuffer,  // of the clerk's next seed
    kWipe,         // answered with one word, after which no other is under way
  } kind;
  LaneContext context;
};

struct RandomWord {
  LaneContext context;
  Below<kBufferWords> place;  // in its buffer, whose last word comes last
  WithParity<uint32_t> word;
  bool is_wiped;
};

namespace chacha {

constexpr unsigned kRounds = 20;
constexpr unsigned kBlockWords = 16;
constexpr unsigned kBufferBlocks = kBufferWords / kBlockWords;

struct Block {
  uint32_t at[kBlockWords];
};

struct Seed {
  uint64_t at[kSeedWords];
};

inline uint32_t rotate_left(uint32_t word, unsigned bits) {
  return word << bits | word >> (32 - bits);
}

// A column round. Afterwards word j of row r moves to place r - j, which turns diagonals into
// columns and, done again, turns them back. So every round is the same circuit.
inline Block round_of(const Block& in) {
  Block out;
  for (unsigned column = 0; column < 4; ++column) {
#pragma HLS UNROLL
    uint32_t a = in.at[column], b = in.at[4 + column], c = in.at[8 + column],
             d = in.at[12 + column];
    a += b;
    d = rotate_left(d ^ a, 16);
    c += d;
    b = rotate_left(b ^ c, 12);
    a += b;
    d = rotate_left(d ^ a, 8);
    c += d;
    b = rotate_left(b ^ c, 7);
    out.at[(0 - column) % 4] = a;
    out.at[4 + (1 - column) % 4] = b;
    out.at[8 + (2 - column) % 4] = c;
    out.at[12 + (3 - column) % 4] = d;
  }
  return out;
}

// The last two words are the `tweak`: those of the seed's nonce, XOR the block's counter.
inline Block initial_block(const Seed& seed, uint64_t tweak) {
  Block block = {{0x61707865, 0x3320646E, 0x79622D32, 0x6B206574}};  // "expand 32-byte k"
  for (unsigned word = 0; word < 12; ++word) {
#pragma HLS UNROLL
    block.at[4 + word] = uint32_t((word < 10 ? seed.at[word / 2] : tweak) >> (32 * (word % 2)));
  }
  return block;
}

// Writes one buffer, in 185 cycles, and returns the counter of the block after it. While a block
// goes through its rounds, the one before it goes out, a word a cycle.
inline uint64_t write_buffer(hls::stream<RandomWord>& words, LaneContext context, const Seed& seed,
                             bool is_damaged) {
  Block running = unspecified<Block>(), finished = unspecified<Block>();
#pragma HLS ARRAY_PARTITION variable = finished.at complete
  uint64_t counter = seed.at[6];
  uint64_t running_tweak = unspecified<uint64_t>(), finished_tweak = unspecified<uint64_t>();
  Unsigned<5> round = kRounds;  // at kRounds, the blocks change over
  Unsigned<4> begun = 0;        // how many blocks have
  bool is_done = false;
chacha20:
  do {
#pragma HLS PIPELINE II = 1 style = flp
    if (begun >= 2 && round < kBlockWords) {
      const Block input = initial_block(seed, finished_tweak);
#pragma HLS ARRAY_PARTITION variable = input.at complete
      const Below<kBlockWords> place = round;
      const Below<kBufferBlocks> block = begun - 2;
      const WithParity<uint32_t> word = with_parity(finished.at[place] + input.at[place]);
      words.write({context, place * kBufferBlocks + block, word.spoiled_if(is_damaged), false});
    }
    is_done = begun == kBufferBlocks + 1 && round == kBlockWords - 1;

    // The change takes a cycle of its own, so that a round's result has one destination and shares
    // its last LUTs with the multiplexer.
    const bool changes = round == kRounds;
    const uint64_t tweak = seed.at[5] ^ counter;
    const Block mixed = round_of(running), fresh = initial_block(seed, tweak);
    for (unsigned word = 0; word < kBlockWords; ++word) {
#pragma HLS UNROLL
      if (changes) finished.at[word] = running.at[word];
      running.at[word] = changes ? fresh.at[word] : mixed.at[word];
    }
    if (changes) {
      finished_tweak = running_tweak;
      running_tweak = tweak;
      if (begun != kBufferBlocks) ++counter;
      ++begun;
    }
    round = changes ? 0 : round + 1;
  } while (!is_done);
  return counter;
}

}  // namespace chacha

struct Seeds {
  CheckedWord words[kSeedWords][kLaneContexts];

  void store(unsigned index, unsigned context, CheckedWord word) {
    for (unsigned each = 0; each < kSeedWords; ++each) {
#pragma HLS UNROLL
      if (each == index) words[each][index_below<kLaneContexts>(context)] = word;
    }
  }
};

template <unsigned kLane>
void generator_unit(hls::stream<Refill>& refills, CheckedStream& new_seeds,
                    hls::stream<RandomWord>& words) {
#pragma HLS INLINE recursive
  static Seeds seeds;
#pragma HLS RESET variable = seeds off
#pragma HLS ARRAY_PARTITION variable = seeds.words complete dim = 1
  FALCON_EXPOSE(seeds);

  const Refill refill = refills.read();
  const bool wipes = refill.kind == Refill::kWipe;
  if (refill.kind != Refill::kNextBuffer) {
  // GUARD: wipe_seeds
  store_seeds:
    for (Unsigned<7> step = 0; step != (wipes ? 8 * kLaneContexts : kSeedWords); ++step) {
#pragma HLS PIPELINE II = 1
      CheckedWord word = {};
      if (!wipes) word = new_seeds.read();
      seeds.store(step % 8, wipes ? step / 8 : +refill.context, word);
    }
  }
  hls::fence({seeds.words}, {words});
  if (wipes) {
    words.write({0, 0, {0, false}, true});
    scrub_registers();
    return;
  }

  chacha::Seed seed;
  bool is_damaged = false;
  for (unsigned index = 0; index < kSeedWords; ++index) {
#pragma HLS UNROLL
    const CheckedWord word = seeds.words[index][index_below<kLaneContexts>(refill.context)];
    seed.at[index] = word.value;
    is_damaged |= word.is_damaged();
  }
  const uint64_t counter = chacha::write_buffer(words, refill.context, seed, is_damaged);
  seeds.store(6, refill.context, with_parity(counter));
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_GENERATOR_CHACHA20_H_
