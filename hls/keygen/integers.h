// Polynomials with big integer coefficients, and the memories that hold them.
//
// Integers are in two's complement over 31-bit limbs, as in the reference, whose Babai steps look
// at whole limbs. A polynomial of degree n is stored limb by limb: limb l of coefficient j is word
// l n + j, so that a shorter prefix is the same polynomial with fewer limbs.
//
// Everything exists twice. Side 0 holds f and F, side 1 holds g and G, and the two run in step.
#ifndef FALCON_KEYGEN_INTEGERS_H_
#define FALCON_KEYGEN_INTEGERS_H_

#include <stdint.h>

#include "common/parameters.h"

namespace falcon {
namespace keygen {

constexpr unsigned kSides = 2;
constexpr unsigned kLimbBits = 31;
constexpr uint32_t kLimbMask = 0x7FFFFFFF;

// f and g at every depth, one after another. Degree 1024 takes 3,857 words.
constexpr unsigned kTowerWords = 4096;
static uint32_t tower[kSides][kTowerWords];

// The polynomials being worked on. A product reads two at once, so there are two equal copies.
// Words are limbs, or the 32-bit signed coefficients of Babai's quotient k.
constexpr unsigned kWorkWords = 2048;
static uint32_t work[kSides][kWorkWords];
static uint32_t work_mirror[kSides][kWorkWords];

// The work memory is a ring. What is made for one depth (at most 1,536 words) starts 512 words
// after what was kept of the next deeper (at most 512), so it never overlaps its input.
inline unsigned work_base(unsigned depth) { return (0u - 512 * depth) & (kWorkWords - 1); }

inline uint32_t read_tower(unsigned side, unsigned address) {
  return tower[side][address & (kTowerWords - 1)];
}

inline uint32_t read_work(unsigned side, unsigned address) {
  return work[side][address & (kWorkWords - 1)];
}

inline uint32_t read_work_mirror(unsigned side, unsigned address) {
  return work_mirror[side][address & (kWorkWords - 1)];
}

inline void write_work(unsigned side, unsigned address, uint32_t word) {
  work[side][address & (kWorkWords - 1)] = word;
  work_mirror[side][address & (kWorkWords - 1)] = word;
}

// The low `Bits` bits of x, as a signed number. This is how a value's range is declared.
template <unsigned Bits>
int64_t signed_bits(int64_t x) {
  return int64_t(uint64_t(x) << (64 - Bits)) >> (64 - Bits);
}

// The sum of terms First..First+Count-1, by a balanced tree.
template <unsigned First, unsigned Count>
struct AdderTree {
  template <typename Term>
  static int64_t sum(Term term) {
    return AdderTree<First, Count / 2>::sum(term) +
           AdderTree<First + Count / 2, Count - Count / 2>::sum(term);
  }
};

template <unsigned First>
struct AdderTree<First, 1> {
  template <typename Term>
  static int64_t sum(Term term) {
    return term(First);
  }
};

template <unsigned Count, typename Term>
int64_t sum_of_terms(Term term) {
  return AdderTree<0, Count>::sum(term);
}

inline bool sign_of_limb(uint32_t limb) { return (limb >> (kLimbBits - 1)) & 1; }

// The limbs above the top one.
inline uint32_t sign_limb(bool negative) { return negative ? kLimbMask : 0; }

// What a word is worth: the top limb of an integer is signed, and any other word is itself.
inline int32_t limb_value(uint32_t word, bool is_top) {
  return is_top ? int32_t(signed_bits<kLimbBits>(word)) : int32_t(word);
}

// Copies f and g of one depth from the work memory to the tower.
static void keep_in_tower(uint16_t to, uint16_t from, uint16_t words) {
#pragma HLS INLINE off
  unsigned i = 0;
keep_in_tower:
  do {
#pragma HLS PIPELINE II = 1
    for (unsigned side = 0; side < kSides; ++side) {
#pragma HLS UNROLL
      tower[side][(to + i) & (kTowerWords - 1)] = read_work(side, from + i) & kLimbMask;
    }
    i = (i + 1) & 0x1FFF;
  } while (i != words);
}

}  // namespace keygen
}  // namespace falcon

#endif  // FALCON_KEYGEN_INTEGERS_H_
