// ChaCha20's rounds (RFC 8439), as a pipeline that several blocks go round together.
#ifndef FALCON_SIGN_GENERATOR_CHACHA20_H_
#define FALCON_SIGN_GENERATOR_CHACHA20_H_

#include "common/job.h"
#include "common/parity.h"
#include "common/units.h"
#include "sign/contexts.h"

namespace falcon {
namespace signer {

constexpr unsigned kSeedWords = 7;  // of 64 bits: 48 bytes of key and nonce, then the counter

namespace chacha {

constexpr unsigned kHalfRounds = 40;
constexpr unsigned kBlockWords = 16;
constexpr unsigned kKeyWords = 5;  // those of a seed that are the same in each of its blocks

struct Block {
  uint32_t at[kBlockWords];
};

struct KeyWords {
  uint64_t at[kKeyWords];
};

// The last two words are the `tweak`, which tells the blocks of one key apart.
inline Block initial_block(const KeyWords& key, uint64_t tweak) {
  Block block = {{0x61707865, 0x3320646E, 0x79622D32, 0x6B206574}};  // "expand 32-byte k"
  for (unsigned word = 0; word < 12; ++word) {
#pragma HLS UNROLL
    block.at[4 + word] = uint32_t((word < 10 ? key.at[word / 2] : tweak) >> (32 * (word % 2)));
  }
  return block;
}

inline uint32_t word_of(const Block& block, Below<kBlockWords> place) {
  const Block words = block;
#pragma HLS ARRAY_PARTITION variable = words.at complete
  return words.at[place];
}

inline uint32_t rotate_left(uint32_t word, unsigned bits) {
  return word << bits | word >> (32 - bits);
}

// Half of a column round. After the second half, word j of row r moves to place r - j, which turns
// diagonals into columns and, done again, turns them back. So every round is the same circuit.
inline Block half_round(const Block& in, bool is_second) {
  Block out;
  for (unsigned column = 0; column < 4; ++column) {
#pragma HLS UNROLL
    uint32_t a = in.at[column], b = in.at[4 + column], c = in.at[8 + column],
             d = in.at[12 + column];
    a += b;
    d = rotate_left(d ^ a, is_second ? 8 : 16);
    c += d;
    b = rotate_left(b ^ c, is_second ? 7 : 12);
    out.at[is_second ? (0 - column) % 4 : column] = a;
    out.at[4 + (is_second ? (1 - column) % 4 : column)] = b;
    out.at[8 + (is_second ? (2 - column) % 4 : column)] = c;
    out.at[12 + (is_second ? (3 - column) % 4 : column)] = d;
  }
  return out;
}

// A circle of kBlocks stages, each of which does half a round to another block.
template <unsigned kBlocks>
class Rounds {
  static_assert(kBlocks % 2 == 0 && kHalfRounds % kBlocks == 0, "a block leaves where it entered");

 public:
  // Returns the block that has come round. If `fresh` enters in its place, that is the result of
  // the call kHalfRounds later, less the sum with its input.
  Block step(bool enters, const Block& fresh) {
    const Block come_round = half_round(stages_[kBlocks - 1], true);
    for (unsigned stage = kBlocks - 1; stage != 0; --stage) {
#pragma HLS UNROLL
      stages_[stage] = half_round(stages_[stage - 1], stage % 2 == 0);
    }
    for (unsigned word = 0; word < kBlockWords; ++word) {
#pragma HLS UNROLL
      stages_[0].at[word] = enters ? fresh.at[word] : come_round.at[word];
    }
    return come_round;
  }

 private:
  Block stages_[kBlocks] = {};
};

// Moves each element a place towards the front, and puts `last` behind them.
template <typename Element, unsigned kCount>
void shift_in(Element (&row)[kCount], const Element& last) {
  for (unsigned place = 0; place + 1 < kCount; ++place) {
#pragma HLS UNROLL
    row[place] = row[place + 1];
  }
  row[kCount - 1] = last;
}

}  // namespace chacha

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_GENERATOR_CHACHA20_H_
