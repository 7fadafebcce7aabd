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

// A word that is kept as the terms of an XOR. An adder's own LUTs can take five terms, so the
// rounds need LUTs for only one XOR in four, and flip-flops for the terms instead.
struct Xor {
  static constexpr unsigned kMostTerms = 5;

  uint32_t terms[kMostTerms];

  uint32_t value(unsigned count) const {
    uint32_t word = 0;
    for (unsigned term = 0; term < kMostTerms; ++term) {
#pragma HLS UNROLL
      if (term < count) word ^= terms[term];
    }
    return word;
  }

  // Of `count` terms: word = rotate_left(word ^ other, bits).
  void mix(unsigned count, uint32_t other, unsigned bits) {
    for (unsigned term = 0; term < kMostTerms; ++term) {
#pragma HLS UNROLL
      if (term <= count) terms[term] = rotate_left(term < count ? terms[term] : other, bits);
    }
  }
};

// A block between two half rounds.
struct BlockRows {
  uint32_t a[4];
  Xor b[4];
  uint32_t c[4];
  Xor d[4];

  static BlockRows of(const Block& block) {
    BlockRows rows;
    for (unsigned column = 0; column < 4; ++column) {
#pragma HLS UNROLL
      rows.a[column] = block.at[column];
      rows.b[column] = {{block.at[4 + column]}};
      rows.c[column] = block.at[8 + column];
      rows.d[column] = {{block.at[12 + column]}};
    }
    return rows;
  }

  Block block(unsigned terms) const {
    Block block;
    for (unsigned column = 0; column < 4; ++column) {
#pragma HLS UNROLL
      block.at[column] = a[column];
      block.at[4 + column] = b[column].value(terms);
      block.at[8 + column] = c[column];
      block.at[12 + column] = d[column].value(terms);
    }
    return block;
  }
};

// Half of a column round, which adds a term. After the second half, word j of row r moves to place
// r - j, which turns diagonals into columns and, done again, turns them back. So every round is the
// same circuit.
inline BlockRows half_round(const BlockRows& in, unsigned terms) {
  const bool is_second = terms % 2 == 0;
  BlockRows out;
  for (unsigned column = 0; column < 4; ++column) {
#pragma HLS UNROLL
    uint32_t a = in.a[column], c = in.c[column];
    Xor b = in.b[column], d = in.d[column];
    a += b.value(terms);
    d.mix(terms, a, is_second ? 8 : 16);
    c += d.value(terms + 1);
    b.mix(terms, c, is_second ? 7 : 12);
    out.a[is_second ? (0 - column) % 4 : column] = a;
    out.b[is_second ? (1 - column) % 4 : column] = b;
    out.c[is_second ? (2 - column) % 4 : column] = c;
    out.d[is_second ? (3 - column) % 4 : column] = d;
  }
  return out;
}

// A circle of kBlocks stages, each of which does half a round to another block.
template <unsigned kBlocks>
class Rounds {
  static_assert(kBlocks == 2 || kBlocks == 4 || kBlocks == 8, "a block leaves where it entered");

 public:
  // Returns the block that has come round. If `fresh` enters in its place, that is the result of
  // the call kHalfRounds later, less the sum with its input.
  // It enters before the first stage, whose words have one term and so leave time to choose.
  Block step(bool enters, const Block& fresh) {
    const Block come_round = stages_[0].block(1);
    Block next;
    for (unsigned word = 0; word < kBlockWords; ++word) {
#pragma HLS UNROLL
      next.at[word] = enters ? fresh.at[word] : come_round.at[word];
    }
    const BlockRows last = after_stage(kBlocks - 1, stages_[kBlocks - 1]);
    for (unsigned stage = kBlocks - 2; stage != 0; --stage) {
#pragma HLS UNROLL
      stages_[stage + 1] = after_stage(stage, stages_[stage]);
    }
    stages_[1] = after_stage(0, BlockRows::of(next));
    stages_[0] = last;
    return come_round;
  }

 private:
  // After this many stages the terms are gathered into one.
  static constexpr unsigned kRun = kBlocks < Xor::kMostTerms ? kBlocks : Xor::kMostTerms - 1;

  static BlockRows after_stage(unsigned stage, const BlockRows& before) {
    const unsigned terms = stage % kRun + 1;
    const BlockRows rows = half_round(before, terms);
    return terms == kRun ? BlockRows::of(rows.block(kRun + 1)) : rows;
  }

  BlockRows stages_[kBlocks] = {};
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
