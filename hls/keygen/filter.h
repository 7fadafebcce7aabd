// The datapath of the big-integer multiplier, for one side: a dot product of kTaps limbs a cycle,
// and the columns that turn dot products into the limbs of a sum. product.h feeds it.
#ifndef FALCON_KEYGEN_FILTER_H_
#define FALCON_KEYGEN_FILTER_H_

#include "keygen/integers.h"

namespace falcon {
namespace keygen {

constexpr unsigned kTaps = 8;  // a power of two; each takes three DSPs on each side

// low + high * 2^31. A limb of the product sums up to 512 terms below 2^62, so 43 bits hold each,
// and also `low` with the `high` of the limb below.
struct DotProduct {
  Signed<43> low;
  Signed<43> high;
};

// An FIR filter whose coefficients, a block of f, stand still while k streams past them. Meanwhile
// the next block is shifted in behind.
class Filter {
 public:
  // Of the standing block with the latest words of k.
  DotProduct output() const {
    int64_t low = 0, high = 0, both = 0;
    for (unsigned j = 0; j < kTaps; ++j) {
#pragma HLS UNROLL
      low += int64_t{window_[j].low} * standing_[j].low;
      high += int64_t{window_[j].high} * standing_[j].high;
      both += int64_t{window_[j].both} * standing_[j].both;
    }
    const int64_t middle = both - low - high;  // worth 2^16, where `high` is worth 2^32
    return {low + (uint64_t{Unsigned<15>::wrap(middle)} << 16), 2 * high + (middle >> 15)};
  }

  void shift_in(int32_t k, int32_t f) {
    for (unsigned j = kTaps - 1; j > 0; --j) {
#pragma HLS UNROLL
      window_[j] = window_[j - 1];
      loading_[j] = loading_[j - 1];
    }
    window_[0] = Split::of(k);
    loading_[0] = Split::of(f);
  }

  // The last `taps` words of f become the standing block.
  void take_block(unsigned taps) {
    for (unsigned j = 0; j < kTaps; ++j) {
#pragma HLS UNROLL
      standing_[j].low = j < taps ? loading_[j].low : 0;
      standing_[j].high = j < taps ? loading_[j].high : 0;
      standing_[j].both = j < taps ? +loading_[j].both : 0;
    }
  }

 private:
  // A signed 32-bit number as Karatsuba's three factors, each of which fits one DSP port.
  struct Split {
    uint16_t low;
    int16_t high;
    Signed<18> both;

    static Split of(int32_t x) {
      return {uint16_t(x), int16_t(x >> 16), uint16_t(x) + int16_t(x >> 16)};
    }
  };

  Split window_[kTaps] = {};  // k, the latest word first
  Split standing_[kTaps] = {};
  Split loading_[kTaps] = {};
};

// Where a dot product belongs among the limbs of its coefficient.
struct LimbPlace {
  bool is_lowest;     // limb 0
  bool opens_limb;    // the first term of its limb
  bool closes_limb;   // the last
  bool sum_has_limb;  // if not, the old sum is extended by its sign
};

// What one coefficient of sum += product * 2^shift carries from term to term, and limb to limb.
// At degree 1 its terms come in consecutive cycles, so no member passes more than one adder before
// it is stored again.
struct Column {
  DotProduct pending;
  Signed<12> excess;  // of the product's latest limb, over its digit
  Limb last_digit;    // of the product, before it is shifted
  Unsigned<1> carry;  // of the addition to the sum
  bool was_negative;  // the sign of the sum's latest limb, before
  bool is_negative;   // ... and after

  // Returns the sum's new limb, which means something only if the term closes one.
  Limb add(DotProduct term, LimbPlace place, Limb old_limb, Unsigned<5> shift) {
    accumulate(term, place);
    return add_to_sum(shifted(carry_out_digit(place), place, shift), place, old_limb);
  }

  friend bool parity_of(Column column) {
    const uint64_t sums = Unsigned<43>::wrap(column.pending.low ^ column.pending.high);
    const uint64_t limbs = Unsigned<12>::wrap(column.excess) ^ column.last_digit;
    const bool flags = column.was_negative != column.is_negative;
    return falcon::parity_of(sums ^ limbs ^ column.carry) != flags;
  }

 private:
  // A limb starts with the high part of the one below.
  void accumulate(DotProduct term, LimbPlace place) {
    const Signed<43> from_below = place.is_lowest ? 0 : +pending.high;
    pending = {(place.opens_limb ? +from_below : +pending.low) + term.low,
               (place.opens_limb ? 0 : +pending.high) + term.high};
  }

  Limb carry_out_digit(LimbPlace place) {
    const Signed<43> total = pending.low + (place.is_lowest ? 0 : +excess);
    if (place.closes_limb) excess = total >> kLimbBits;
    return Limb::wrap(total);
  }

  Limb shifted(Limb digit, LimbPlace place, Unsigned<5> shift) {
    const uint64_t digits = uint64_t{digit} << kLimbBits | (place.is_lowest ? 0 : +last_digit);
    if (place.closes_limb) last_digit = digit;
    return Limb::wrap(digits << shift >> kLimbBits);
  }

  Limb add_to_sum(Limb addend, LimbPlace place, Limb old_limb) {
    const Limb before =
        place.sum_has_limb ? +old_limb : +sign_limb(!place.is_lowest && was_negative);
    const Unsigned<32> total = add_with_carry(before, addend, place.is_lowest ? 0 : +carry);
    const Limb after = Limb::wrap(total);
    if (place.closes_limb) {
      carry = total >> kLimbBits;
      was_negative = sign_of_limb(before);
      is_negative = sign_of_limb(after);
    }
    return after;
  }
};

}  // namespace keygen
}  // namespace falcon

#endif  // FALCON_KEYGEN_FILTER_H_
