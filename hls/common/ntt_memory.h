// Where Ntt keeps its polynomials, and how pipelined loops reach their coefficients.
//
// A polynomial is stored as rows of kLanes coefficients. A row lives in one of two banks, by
// whether its number has an even or an odd count of set bits. Two rows whose numbers differ in one
// bit are therefore in different banks, and can be read, and written back, in the same cycle.
#ifndef FALCON_COMMON_NTT_MEMORY_H_
#define FALCON_COMMON_NTT_MEMORY_H_

#include <stdint.h>

#include "common/modq.h"
#include "common/parameters.h"
#include "common/parity.h"
#include "common/sized.h"

namespace falcon {

// Polynomials are named by number. With kHasParity, each coefficient has a parity bit.
template <unsigned kLanes, unsigned kPolynomials, bool kHasParity>
class NttMemory {
  static_assert(kPolynomials >= 2 && is_power_of_two_up_to(64, kPolynomials),
                "the polynomials fill both banks");

 public:
  static constexpr unsigned kBankRows = kPolynomials * kMaxDegree / (2 * kLanes);
  using Word = Unsigned<kHasParity ? 15 : 14>;

  // A memory for each lane of each bank. It is public for pragmas and fences to name.
  Word banks[2 * kLanes][kBankRows];

  // A group starts at a multiple of its size.
  template <unsigned kCount>
  void store_group(unsigned polynomial, unsigned index, Group<kCount> group) {
    static_assert(2 * kLanes % kCount == 0, "a group lies within two rows");
    const Row row = Row::of(polynomial, index);
    for (unsigned column = 0; column < 2 * kLanes; ++column) {
#pragma HLS UNROLL
      const unsigned lane = column % kLanes;
      const bool in_row = column / kLanes == row.bank();  // if not, in the row after it
      const Word word =
          in_row ? +encode(group.at[lane % kCount]) : +encode(group.at[(kLanes + lane) % kCount]);
      if (kCount > kLanes || (in_row && lane / kCount == index % kLanes / kCount)) {
        banks[column][row.address()] = word;
      }
    }
  }

  void store(unsigned polynomial, unsigned index, Residue value) {
    store_group(polynomial, index, Group<1>{{value}});
  }

  // Coefficients `index` and index + n/2.
  void store_halves(unsigned logn, unsigned polynomial, unsigned index, Residue low, Residue high) {
    const Row low_row = Row::of(polynomial, index);
    const Row high_row = Row::of(polynomial, index | degree_of(logn) / 2);
    for (unsigned column = 0; column < 2 * kLanes; ++column) {
#pragma HLS UNROLL
      const bool is_low = column / kLanes == low_row.bank();
      if (column % kLanes == index % kLanes) {
        banks[column][is_low ? low_row.address() : high_row.address()] =
            is_low ? +encode(low) : +encode(high);
      }
    }
  }

  template <unsigned kCount>
  Group<kCount> load_group(unsigned polynomial, unsigned index) const {
    static_assert(kLanes % kCount == 0, "a group lies within one row");
    const Row row = Row::of(polynomial, index);
    const unsigned first = (row.bank() * kLanes + index % kLanes) / kCount * kCount;
    Group<kCount> group;
    for (unsigned i = 0; i < kCount; ++i) {
#pragma HLS UNROLL
      Word word = 0;
      for (unsigned column = i; column < 2 * kLanes; column += kCount) {
#pragma HLS UNROLL
        if (column == first + i) word = banks[column][row.address()];
      }
      group.at[i] = decode(word, damage_);
    }
    return group;
  }

  Residue load(unsigned polynomial, unsigned index) const {
    return load_group<1>(polynomial, index).at[0];
  }

  // Coefficient `index` of two polynomials in different banks.
  Group<2> load_both(unsigned first, unsigned second, unsigned index) const {
    return load_both(first, second, index, damage_);
  }

  // A loop that can stall keeps a flag of its own, and passes it to note_damage() when it ends. Its
  // stall would come too late in the cycle for a flag that so many loops share.
  Group<2> load_both(unsigned first, unsigned second, unsigned index, DamageFlag& damage) const {
    return load_lane(Row::of(first, index), Row::of(second, index), index % kLanes, damage);
  }

  // Coefficients `index` and index + n/2.
  Group<2> load_halves(unsigned logn, unsigned polynomial, unsigned index,
                       DamageFlag& damage) const {
    return load_lane(Row::of(polynomial, index), Row::of(polynomial, index | degree_of(logn) / 2),
                     index % kLanes, damage);
  }

  // Whether any coefficient that was read since the last wipe had the wrong parity.
  bool damaged() const { return kHasParity && damage_.is_set(); }
  // For coefficients that were damaged on their way here.
  void note_damage(bool is_damaged) { damage_.note(is_damaged); }

  // For a loop that wipes other memories too: kWipeSteps steps in a row zero every polynomial.
  static constexpr unsigned kWipeSteps = kBankRows;
  void wipe_step(unsigned step) {
    for (unsigned column = 0; column < 2 * kLanes; ++column) {
#pragma HLS UNROLL
      banks[column][step % kWipeSteps] = 0;
    }
    damage_.clear();
  }

  void wipe() {
  wipe_ntt:
    for (Unsigned<16> step = 0; step != kWipeSteps; ++step) {
#pragma HLS PIPELINE II = 1
      wipe_step(step);
    }
  }

 protected:
  static constexpr unsigned kRows = kMaxDegree / kLanes;  // of one polynomial

  // Rows are numbered through all the polynomials.
  struct Row {
    unsigned number;

    static Row of(unsigned polynomial, unsigned index) {
      return {polynomial % kPolynomials * kRows + index % kMaxDegree / kLanes};
    }
    unsigned address() const { return number / 2; }
    bool bank() const { return parity_of(number); }
  };

  using RowPair = Group<2 * kLanes>;  // one row, and then the other

  RowPair load_rows(Row first, Row second) const {
    const bool crossed = first.bank();
#ifndef __SYNTHESIS__
    assert(second.bank() != crossed);
#endif
    RowPair rows;
    uint32_t damaged = 0;  // a bit for each word: as a chain of gates, 32 are too slow
    for (unsigned lane = 0; lane < kLanes; ++lane) {
#pragma HLS UNROLL
      const Word from0 = banks[lane][crossed ? second.address() : first.address()];
      const Word from1 = banks[kLanes + lane][crossed ? first.address() : second.address()];
      damaged |= uint32_t{parity_of(uint32_t{from0})} << lane;
      damaged |= uint32_t{parity_of(uint32_t{from1})} << (kLanes + lane);
      rows.at[lane] = Residue::wrap(crossed ? +from1 : +from0);
      rows.at[kLanes + lane] = Residue::wrap(crossed ? +from0 : +from1);
    }
    if (kHasParity) damage_.note(damaged != 0);
    return rows;
  }

  // Rows that are both kept lie in different banks.
  void store_rows(Row first, Row second, bool keep_first, bool keep_second, const RowPair& rows) {
    const bool crossed = keep_first ? first.bank() : !second.bank();
    for (unsigned column = 0; column < 2 * kLanes; ++column) {
#pragma HLS UNROLL
      const bool takes_second = (column >= kLanes) != crossed;
      const Residue value = crossed ? +rows.at[column ^ kLanes] : +rows.at[column];
      if (takes_second ? keep_second : keep_first) {
        banks[column][takes_second ? second.address() : first.address()] = encode(value);
      }
    }
  }

 private:
  static Word encode(Residue value) {
    return (kHasParity && parity_of(uint32_t{value}) ? 1 << 14 : 0) | value;
  }

  static Residue decode(Word word, DamageFlag& damage) {
    if (kHasParity) damage.note(parity_of(uint32_t{word}));
    return Residue::wrap(word);
  }

  Group<2> load_lane(Row first, Row second, unsigned chosen, DamageFlag& damage) const {
    const bool crossed = first.bank();
    Word word0 = 0, word1 = 0;
    for (unsigned lane = 0; lane < kLanes; ++lane) {
#pragma HLS UNROLL
      if (lane == chosen) {
        word0 = banks[lane][crossed ? second.address() : first.address()];
        word1 = banks[kLanes + lane][crossed ? first.address() : second.address()];
      }
    }
    const Residue from0 = decode(word0, damage), from1 = decode(word1, damage);
    return {{crossed ? +from1 : +from0, crossed ? +from0 : +from1}};
  }

  mutable DamageFlag damage_;
};

}  // namespace falcon

#endif  // FALCON_COMMON_NTT_MEMORY_H_
