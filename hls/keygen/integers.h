// Polynomials with big integer coefficients, and the two memories that hold them.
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
#include "common/parity.h"
#include "common/sized.h"

namespace falcon {
namespace keygen {

constexpr unsigned kSides = 2;
constexpr unsigned kSideOfF = 0;
constexpr unsigned kSideOfG = 1;

constexpr unsigned kLimbBits = 31;
using Limb = Unsigned<kLimbBits>;

inline bool sign_of_limb(Limb limb) { return limb >> (kLimbBits - 1); }

// The limbs above the top one.
inline Limb sign_limb(bool negative) { return Limb::wrap(negative ? -1 : 0); }

// What a word is worth: the top limb of an integer is signed, and any other word is itself.
inline int32_t limb_value(uint32_t word, bool is_top) {
  return is_top ? +Signed<kLimbBits>::wrap(word) : int32_t(word);
}

// a + b + carry on one adder: the carry comes out of an extra bit below the operands.
inline int64_t add_with_carry(int64_t a, int64_t b, Unsigned<1> carry) {
  return ((2 * a | carry) + (2 * b | carry)) >> 1;
}

// As a choice between x and -x, this would take twice the LUTs.
inline int32_t with_sign(bool negative, int32_t x) {
  return int32_t(add_with_carry(x ^ -int32_t(negative), 0, negative));
}

// An address in a memory of 2^kBits words. It wraps around at the end.
template <unsigned kBits>
struct LimbAddress {
  static constexpr unsigned kWords = 1U << kBits;

  Unsigned<kBits> word;

  LimbAddress operator+(unsigned words) const { return {Unsigned<kBits>::wrap(word + words)}; }
  LimbAddress operator-(unsigned words) const { return {Unsigned<kBits>::wrap(word - words)}; }
};

using TowerAddress = LimbAddress<12>;
using WorkAddress = LimbAddress<11>;

// f and g at every depth, one after another. Degree 1024 takes 3,857 words.
class Tower {
 public:
  Limb read(unsigned side, TowerAddress address) {
    const ParityWord<kLimbBits> word = words_[side][address.word];
    damage_.note(word.is_damaged());
    return word.value();
  }

  void write(unsigned side, TowerAddress address, Limb limb) {
#pragma HLS ARRAY_PARTITION variable = words_ complete dim = 1
    words_[side][address.word] = ParityWord<kLimbBits>(limb);
  }

  bool damaged() const { return damage_.is_set(); }

  void wipe_step(unsigned step) {
    write(kSideOfF, TowerAddress{} + step, 0);
    write(kSideOfG, TowerAddress{} + step, 0);
    damage_.clear();
  }

 private:
  ParityWord<kLimbBits> words_[kSides][TowerAddress::kWords];
  DamageFlag damage_;
};

// The polynomials being worked on. Words are limbs, or the 32-bit signed coefficients of Babai's
// quotient k. A product reads two at once, so there are two equal copies.
class Work {
 public:
  // Public for pragmas and fences to name.
  ParityWord<32> words[kSides][WorkAddress::kWords];
  ParityWord<32> copy[kSides][WorkAddress::kWords];

  // What is made for one depth (at most 1,536 words) starts 512 words after what was kept of the
  // next deeper (at most 512), so it never overlaps its input.
  static WorkAddress base_of_depth(unsigned depth) { return WorkAddress{} - 512 * depth; }

  // Free at depth 0, for results that nobody reads.
  static WorkAddress scratch() { return {kMaxDegree}; }

  uint32_t read(unsigned side, WorkAddress address) { return checked(words[side][address.word]); }

  uint32_t read_copy(unsigned side, WorkAddress address) {
    return checked(copy[side][address.word]);
  }

  void write(unsigned side, WorkAddress address, uint32_t word) {
#pragma HLS ARRAY_PARTITION variable = words complete dim = 1
#pragma HLS ARRAY_PARTITION variable = copy complete dim = 1
    words[side][address.word] = ParityWord<32>(word);
    copy[side][address.word] = ParityWord<32>(word);
  }

  bool damaged() const { return damage_.is_set(); }

  void wipe_step(unsigned step) {
    write(kSideOfF, WorkAddress{} + step, 0);
    write(kSideOfG, WorkAddress{} + step, 0);
    damage_.clear();
  }

 private:
  uint32_t checked(ParityWord<32> word) {
    damage_.note(word.is_damaged());
    return word.value();
  }

  DamageFlag damage_;
};

struct Integers {
  Tower tower;
  Work work;

  // Copies f and g of one depth from the work memory to the tower.
  void keep_in_tower(TowerAddress to, WorkAddress from, Unsigned<11> words) {
#pragma HLS INLINE off
  keep_in_tower:
    for (Unsigned<11> i = 0; i != words; ++i) {
#pragma HLS PIPELINE II = 1
      for (unsigned side = 0; side < kSides; ++side) {
#pragma HLS UNROLL
        tower.write(side, to + i, Limb::wrap(work.read(side, from + i)));
      }
    }
  }
};

}  // namespace keygen
}  // namespace falcon

#endif  // FALCON_KEYGEN_INTEGERS_H_
