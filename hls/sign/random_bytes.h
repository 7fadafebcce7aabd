// The sampler's random source: ChaCha20, laid out as in the reference.
//
// The stream comes in buffers of 512 bytes. Eight blocks interleave in each: word v of block u is
// word u + 8v. A ring holds two buffers, so that one fills while the other is read. The generator
// has no loop of its own; the sampler calls step() in every cycle of its loop.
#ifndef FALCON_SIGN_RANDOM_BYTES_H_
#define FALCON_SIGN_RANDOM_BYTES_H_

#include <stdint.h>

namespace falcon {
namespace signer {
namespace random_bytes {

constexpr unsigned kSeedWords = 7;  // of 64 bits: 48 bytes of key and nonce, then the counter
constexpr unsigned kBufferBytes = 512;
constexpr unsigned kLanes = 2;  // blocks computed side by side: 1, 2 or 4
constexpr unsigned kRounds = 20;
constexpr unsigned kBlockWords = 16;
constexpr unsigned kBanks = 4;  // of 32-bit words: any 13 bytes in a row can be read at once
constexpr unsigned kRows = 2 * kBufferBytes / (4 * kBanks);

// A place in the stream, modulo four buffers.
using Position = uint16_t;
inline Position advance(Position position, unsigned bytes) {
  return (position + bytes) % (4 * kBufferBytes);
}

using Block = uint32_t[kBlockWords];

static uint32_t ring[kBanks][kRows];
static uint32_t seed[12];
static uint64_t counter;  // of the next block to start

// While `running` goes through its rounds, the block before it goes from `finished` into the ring,
// a word a cycle. A block's tweak is its words 14 and 15 at the start, which hold the counter.
static Block running[kLanes];
static Block finished[kLanes];
static uint64_t running_tweak[kLanes];
static uint64_t finished_tweak[kLanes];
static uint8_t round_number;    // 0..19, and 20 in the cycle that changes blocks
static uint8_t finished_block;  // its number in the stream, modulo four buffers

inline uint32_t rotate_left(uint32_t word, unsigned bits) {
  return word << bits | word >> (32 - bits);
}

// A column round. Afterwards word j of row r moves to place r - j, which turns diagonals into
// columns and, done again, turns them back. So every round is the same circuit.
inline void chacha_round(const Block& in, Block& out) {
  for (unsigned column = 0; column < 4; ++column) {
#pragma HLS UNROLL
    uint32_t a = in[column], b = in[4 + column], c = in[8 + column], d = in[12 + column];
    a += b;
    d = rotate_left(d ^ a, 16);
    c += d;
    b = rotate_left(b ^ c, 12);
    a += b;
    d = rotate_left(d ^ a, 8);
    c += d;
    b = rotate_left(b ^ c, 7);
    out[(0 - column) % 4] = a;
    out[4 + (1 - column) % 4] = b;
    out[8 + (2 - column) % 4] = c;
    out[12 + (3 - column) % 4] = d;
  }
}

static void initial_block(uint64_t tweak, Block& block) {
  block[0] = 0x61707865;  // "expand 32-byte k"
  block[1] = 0x3320646E;
  block[2] = 0x79622D32;
  block[3] = 0x6B206574;
  for (unsigned word = 0; word < 10; ++word) {
#pragma HLS UNROLL
    block[4 + word] = seed[word];
  }
  block[14] = uint32_t(tweak);
  block[15] = uint32_t(tweak >> 32);
}

// Starts a new stream, at position 0, from word_at(0) to word_at(kSeedWords - 1).
template <typename WordAt>
void start(WordAt word_at) {
shift_seed_in:
  for (uint8_t index = 0; index != kSeedWords; index = (index + 1) & 7) {
#pragma HLS PIPELINE II = 1
    for (unsigned word = 0; word < 10; ++word) {
#pragma HLS UNROLL
      seed[word] = seed[word + 2];
    }
    seed[10] = uint32_t(counter);
    seed[11] = uint32_t(counter >> 32);
    counter = word_at(index);
  }
  // As if the blocks before the first were about to finish. They land in the ring's other half.
  round_number = kRounds;
  finished_block = (0 - 2 * kLanes) % 32;
}

// How many whole buffers are ready, from the one that holds `position` on: 0..2, or 3 for -1.
static unsigned buffers_ready(Position position) {
  return (finished_block / 8 - position / kBufferBytes) % 4;
}

static bool is_ready(Position position) {
  return buffers_ready(position) == 1 || buffers_ready(position) == 2;
}

// Adds the block's input to word `round_number` of each finished block, and stores it.
static void store_finished_word() {
  const unsigned word = round_number % kBlockWords;
  uint32_t sums[kLanes];
#pragma HLS ARRAY_PARTITION variable = sums complete
  for (unsigned lane = 0; lane < kLanes; ++lane) {
#pragma HLS UNROLL
    Block input;
#pragma HLS ARRAY_PARTITION variable = input complete
    initial_block(finished_tweak[lane], input);
    sums[lane] = finished[lane][word] + input[word];
  }
  const unsigned row = (finished_block / 8 * 32 + 2 * word + finished_block / 4 % 2) % kRows;
  for (unsigned bank = 0; bank < kBanks; ++bank) {
#pragma HLS UNROLL
    if (bank / kLanes == finished_block % kBanks / kLanes) ring[bank][row] = sums[bank % kLanes];
  }
}

// One cycle of the generator. It waits rather than overwrite the buffer that holds `oldest`.
static void step(Position oldest) {
  if (buffers_ready(oldest) == 2) return;
  if (round_number < kBlockWords) store_finished_word();

  // The change takes a cycle of its own, so that a round's result has one destination and shares
  // its last LUTs with the multiplexer.
  const bool change = round_number == kRounds;
  for (unsigned lane = 0; lane < kLanes; ++lane) {
#pragma HLS UNROLL
    const uint64_t tweak = (uint64_t(seed[11]) << 32 | seed[10]) ^ (counter + lane);
    Block mixed, fresh;
#pragma HLS ARRAY_PARTITION variable = mixed complete
#pragma HLS ARRAY_PARTITION variable = fresh complete
    chacha_round(running[lane], mixed);
    initial_block(tweak, fresh);
    for (unsigned word = 0; word < kBlockWords; ++word) {
#pragma HLS UNROLL
      if (change) finished[lane][word] = running[lane][word];
      running[lane][word] = change ? fresh[word] : mixed[word];
    }
    if (change) {
      finished_tweak[lane] = running_tweak[lane];
      running_tweak[lane] = tweak;
    }
  }
  if (change) {
    counter += kLanes;
    finished_block = (finished_block + kLanes) % 32;
  }
  round_number = change ? 0 : (round_number + 1) % 32;
}

// Twelve bytes of the stream, little-endian.
struct Window {
  uint64_t low;
  uint32_t high;
};

static Window read_window(Position position) {
  const unsigned first_word = position / 4, skip = 8 * (position % 4);
  uint32_t by_bank[kBanks];
#pragma HLS ARRAY_PARTITION variable = by_bank complete
  for (unsigned bank = 0; bank < kBanks; ++bank) {
#pragma HLS UNROLL
    by_bank[bank] = ring[bank][(first_word + (kBanks - 1 - bank)) / kBanks % kRows];
  }
  const auto bytes_from = [&](unsigned word) {
    const uint64_t lower = by_bank[(first_word + word) % kBanks];
    const uint64_t upper = by_bank[(first_word + word + 1) % kBanks];
    return uint32_t((upper << 32 | lower) >> skip);
  };
  return {uint64_t(bytes_from(1)) << 32 | bytes_from(0), bytes_from(2)};
}

static uint8_t read_byte(Position position) { return uint8_t(read_window(position).low); }

}  // namespace random_bytes
}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_RANDOM_BYTES_H_
