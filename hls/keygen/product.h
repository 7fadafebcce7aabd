// The one big-integer multiplier: sum += k * f * 2^shift modulo x^n + 1, where k has one word per
// coefficient and f has many limbs. Field norms, lifting and Babai's reduction all run on it.
//
// It is a FIR filter. A block of up to kTaps coefficients of one limb of f stands still, k streams
// past it, and each cycle yields one dot product. Extended by k[j + n] = -k[j], the stream never
// ends, so the window over it needs no refill between blocks. A block stands for as many cycles as
// it has taps, which is just the time that the next one takes to load, one word a cycle:
//
//   for each tile of `taps` output coefficients
//     for each output limb
//       for each block of that limb of f (one empty block above f's top limb)
//         for each coefficient of the tile          <- one cycle
#ifndef FALCON_KEYGEN_PRODUCT_H_
#define FALCON_KEYGEN_PRODUCT_H_

#include "keygen/integers.h"

namespace falcon {
namespace keygen {

constexpr unsigned kTaps = 16;  // per side; a power of two

// Coefficient j of limb l is at base + (l n + j) * (1 or 2).
struct Polynomial {
  uint16_t base;
  bool every_other;  // the even or the odd half of a polynomial of degree 2n

  unsigned address(unsigned word) const { return base + (every_other ? 2 * word : word); }
};

struct Product {
  uint16_t n;  // 1..512

  Polynomial k;  // in the work memory
  bool k_is_top_limb;
  bool k_times_x;
  bool subtract;

  Polynomial f;  // in the tower
  bool f_from_other_side;
  uint8_t f_limbs;
  uint8_t shift;  // 0..30

  Polynomial sum;        // in the work memory, apart from k
  uint8_t limbs_before;  // 0 if the sum starts at zero
  uint8_t limbs_after;   // no fewer; what does not fit is dropped
  uint32_t top_limit;    // below 2^30
};

namespace fir {

// A signed 32-bit number as Karatsuba's three factors, each of which fits one DSP port.
struct Split {
  uint16_t low;
  int16_t high;
  int32_t both;
};

inline Split split(int32_t x) {
  const uint16_t low = uint16_t(x);
  const int16_t high = int16_t(x >> 16);
  return {low, high, int32_t(signed_bits<18>(low + high))};
}

// low + high * 2^31. A limb of the product sums up to 512 terms below 2^62, so 43 bits hold each.
struct Wide {
  int64_t low;
  int64_t high;
};

inline Wide dot_product(const Split (&a)[kTaps], const Split (&b)[kTaps]) {
  const int64_t low = sum_of_terms<kTaps>([&](unsigned j) { return int64_t(a[j].low) * b[j].low; });
  const int64_t high =
      sum_of_terms<kTaps>([&](unsigned j) { return int64_t(a[j].high) * b[j].high; });
  const int64_t both = sum_of_terms<kTaps>(
      [&](unsigned j) { return signed_bits<18>(a[j].both) * signed_bits<18>(b[j].both); });
  const int64_t middle = both - low - high;
  return {low + ((middle & 0x7FFF) << 16), 2 * high + (middle >> 15)};
}

inline void shift_in(Split (&line)[kTaps], Split next) {
  for (unsigned j = kTaps - 1; j > 0; --j) {
#pragma HLS UNROLL
    line[j].low = line[j - 1].low;
    line[j].high = line[j - 1].high;
    line[j].both = line[j - 1].both;
  }
  line[0].low = next.low;
  line[0].high = next.high;
  line[0].both = next.both;
}

// A block's place in the loop nest.
struct Block {
  uint16_t tile;  // first output coefficient
  uint16_t row;   // limb * n
  uint8_t limb;
  bool opens_limb;
  bool closes_limb;
};

// What one output coefficient carries from block to block.
struct Column {
  Wide pending;
  uint32_t last_digit;  // of the product, before it is shifted
  bool carry;           // of the addition to the sum
  bool was_negative;    // the sign of the sum's last limb, before
  bool is_negative;     // ... and after
};

// Adds a dot product to its column, and returns the new limb of the sum if the block closes one.
inline uint32_t accumulate(Column& column, Wide term, uint32_t old_limb, Block block,
                           const Product& product) {
  const bool first_limb = block.limb == 0;
  const bool fresh = first_limb && block.opens_limb;
  const int64_t low = signed_bits<43>((fresh ? 0 : column.pending.low) + term.low);
  const int64_t high = signed_bits<43>((block.opens_limb ? 0 : column.pending.high) + term.high);
  column.pending.low = block.closes_limb ? signed_bits<43>(high + (low >> kLimbBits)) : low;
  column.pending.high = high;

  const uint32_t digit = low & kLimbMask;
  const uint64_t digits = (uint64_t(digit) << kLimbBits) | (first_limb ? 0 : column.last_digit);
  const uint32_t shifted = ((digits << (product.shift & 31)) >> kLimbBits) & kLimbMask;
  const uint32_t before = block.limb < product.limbs_before
                              ? old_limb & kLimbMask
                              : sign_limb(!first_limb && column.was_negative);
  const uint32_t after = before + shifted + (!first_limb && column.carry);
  if (block.closes_limb) {
    column.last_digit = digit;
    column.carry = after >> kLimbBits;
    column.was_negative = sign_of_limb(before);
    column.is_negative = sign_of_limb(after);
  }
  return after & kLimbMask;
}

}  // namespace fir

// Runs on both sides. Returns whether the sum's last limb only repeats the sign, and the limb t
// below it has -top_limit <= t < top_limit, in every coefficient.
static bool add_product(Product product) {
#pragma HLS INLINE off
  using namespace fir;
  Split window[kSides][kTaps] = {};    // k[time], k[time - 1], ...
  Split standing[kSides][kTaps] = {};  // zero beyond `taps`
  Split loading[kSides][kTaps] = {};
  static Column columns[kSides][kTaps];
#pragma HLS ARRAY_PARTITION variable = window complete dim = 0
#pragma HLS ARRAY_PARTITION variable = standing complete dim = 0
#pragma HLS ARRAY_PARTITION variable = loading complete dim = 0
#pragma HLS ARRAY_PARTITION variable = columns complete dim = 1

  const unsigned n = product.n & 0x3FF, taps = n < kTaps ? n : kTaps;
  const unsigned k_lead = (1 - taps - product.k_times_x) & 0x7FF;
  Block next = {0, 0, 0, true, n == taps};  // the block being loaded
  Block block = next;                       // the block that stands
  unsigned time = 0, loaded = taps;         // `loaded` counts this limb's coefficients, with `next`
  bool started = false, fits = true, finished;

limb_products:
  do {
#pragma HLS PIPELINE II = 1
#pragma HLS DEPENDENCE variable = work inter false
#pragma HLS DEPENDENCE variable = work_mirror inter false
#pragma HLS DEPENDENCE variable = work_mirror intra false
    const unsigned slot = time & (taps - 1) & (kTaps - 1);
    const bool turn = slot == taps - 1;
    // Indices modulo 2n: the bit worth n is a sign. A block loads from its last tap down.
    const unsigned k_index = time + k_lead, f_index = next.tile + (taps - 1) - time;
    const unsigned f_address = product.f.address(next.row | (f_index & (n - 1)));
    const unsigned sum_address = product.sum.address(block.row | block.tile | slot);
    const uint32_t f_limbs[kSides] = {read_tower(0, f_address), read_tower(1, f_address)};

    for (unsigned side = 0; side < kSides; ++side) {
#pragma HLS UNROLL
      Column& column = columns[side][slot];
      const bool negative_below = column.is_negative;
      const uint32_t limb = accumulate(column, dot_product(window[side], standing[side]),
                                       read_work(side, sum_address), block, product);
      if (started && block.closes_limb) {
        write_work(side, sum_address, limb);
        const uint32_t magnitude = limb ^ sign_limb(sign_of_limb(limb));
        fits &= block.limb + 2 != product.limbs_after || magnitude < product.top_limit;
        fits &= block.limb + 1 != product.limbs_after || limb == sign_limb(negative_below);
      }

      const int32_t k = limb_value(read_work_mirror(side, product.k.address(k_index & (n - 1))),
                                   product.k_is_top_limb);
      shift_in(window[side], split(bool(k_index & n) != product.subtract ? -k : k));

      const uint32_t f_limb = product.f_from_other_side ? f_limbs[1 - side] + 0 : f_limbs[side] + 0;
      const int32_t f =
          next.limb < product.f_limbs ? limb_value(f_limb, next.limb + 1 == product.f_limbs) : 0;
      shift_in(loading[side], split(f_index & n ? -f : f));
      for (unsigned j = 0; j < kTaps; ++j) {
#pragma HLS UNROLL
        if (!turn) continue;
        standing[side][j].low = j < taps ? loading[side][j].low : 0;
        standing[side][j].high = j < taps ? loading[side][j].high : 0;
        standing[side][j].both = j < taps ? loading[side][j].both : 0;
      }
    }

    finished = turn && next.tile == n;
    time = (time + 1) & 0x7FF;
    if (turn) {
      block = next;
      started = true;
      const bool closes_tile = block.closes_limb && block.limb + 1 == product.limbs_after;
      if (block.closes_limb) {
        next.tile = (block.tile + (closes_tile ? taps : 0)) & 0x3FF;
        next.row = closes_tile ? 0 : (block.row + n) & 0x7FF;
        next.limb = closes_tile ? 0 : block.limb + 1;
      }
      loaded = ((block.closes_limb ? 0 : loaded) + taps) & 0x3FF;
      next.opens_limb = block.closes_limb;
      next.closes_limb = loaded == n || next.limb >= product.f_limbs;
    }
  } while (!finished);
  return fits;
}

}  // namespace keygen
}  // namespace falcon

#endif  // FALCON_KEYGEN_PRODUCT_H_
