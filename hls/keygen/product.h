// The one big-integer multiplier: sum += k * f * 2^shift modulo x^n + 1, where k has one word for
// each coefficient and f has many limbs. Field norms, lifting and Babai's reduction all run on it.
//
// A product of polynomials is a convolution, so it runs on an FIR filter (filter.h). A block of up
// to kTaps coefficients of one limb of f stands still, k streams past it, and each cycle yields one
// dot product. Extended by k[j + n] = -k[j], the stream never ends, so the filter needs no refill
// between blocks. A block stands for as many cycles as it has taps, which is just the time that the
// next one takes to load, one word a cycle:
//
//   for each tile of `taps` output coefficients
//     for each output limb
//       for each block of that limb of f (one empty block above f's top limb)
//         for each coefficient of the tile          <- one cycle
#ifndef FALCON_KEYGEN_PRODUCT_H_
#define FALCON_KEYGEN_PRODUCT_H_

#include "common/reuse.h"
#include "keygen/filter.h"
#include "keygen/integers.h"

namespace falcon {
namespace keygen {

// Where an operand's words are: one after another, or at every other address.
template <typename Place>
struct Operand {
  Place base;
  bool every_other;

  Place operator[](unsigned word) const { return base + (every_other ? 2 * word : word); }
};

template <typename Place>
Operand<Place> whole(Place polynomial) {
  return {polynomial, false};
}

// p0 and p1, for p = p0(x^2) + x p1(x^2).
template <typename Place>
Operand<Place> even_half(Place polynomial) {
  return {polynomial, true};
}

template <typename Place>
Operand<Place> odd_half(Place polynomial) {
  return {polynomial + 1, true};
}

struct Product {
  Unsigned<10> n;  // 1..512

  Operand<WorkAddress> k;
  bool k_is_top_limb;  // and so has its sign in bit 30
  bool k_times_x;
  bool subtract;

  Operand<TowerAddress> f;
  uint8_t f_limbs;
  bool f_from_other_side;  // g for the side of f, and f for that of g
  Unsigned<5> shift;       // 0..30

  Operand<WorkAddress> sum;  // apart from k
  uint8_t limbs_before;      // 0 if the sum starts at zero
  uint8_t limbs_after;       // no fewer; what does not fit is dropped
  Unsigned<30> top_limit;
};

// A block of f, and its place in the loop nest.
struct TapBlock {
  Unsigned<10> tile;  // the first output coefficient
  Unsigned<11> row;   // limb * n
  uint8_t limb;
  bool opens_limb;
  bool closes_limb;
  bool is_top_of_f;
  bool is_above_f;

  LimbPlace place(const Product& product) const {
    return {limb == 0, opens_limb, closes_limb, limb < product.limbs_before};
  }
};

// Goes through the loop nest, a block at a time. That can be one in every cycle, so no counter
// waits for the next value of another.
class BlockWalk {
 public:
  BlockWalk(const Product& product, unsigned taps)
      : n_(product.n),
        taps_(taps),
        last_block_((product.n - 1) / kTaps),
        last_limb_(product.limbs_after - 1),
        top_of_f_(product.f_limbs - 1),
        blocks_left_(last_block_) {}

  TapBlock block() const {
    return {tile_, row_, limb_, opens_limb_, closes_limb(), limb_ == top_of_f_, is_above_f_};
  }
  bool is_done() const { return is_done_; }

  void advance() {
    const TapBlock ended = block();
    opens_limb_ = ended.closes_limb;
    blocks_left_ = ended.closes_limb ? +last_block_ : blocks_left_ - 1;
    if (!ended.closes_limb) return;
    const bool closes_tile = limb_ == last_limb_;
    row_ = closes_tile ? 0 : row_ + n_;
    limb_ = closes_tile ? 0 : limb_ + 1;
    is_above_f_ = !closes_tile && (ended.is_above_f || ended.is_top_of_f);
    if (!closes_tile) return;
    is_done_ = tile_ / kTaps == last_block_;
    tile_ += taps_;
  }

 private:
  bool closes_limb() const { return is_above_f_ || blocks_left_ == 0; }

  Unsigned<10> n_;
  Unsigned<4> taps_;
  Unsigned<6> last_block_;  // of a limb of f; and the last tile
  uint8_t last_limb_;
  uint8_t top_of_f_;

  Unsigned<6> blocks_left_;
  Unsigned<10> tile_ = 0;
  Unsigned<11> row_ = 0;
  uint8_t limb_ = 0;
  bool opens_limb_ = true;
  bool is_above_f_ = false;
  bool is_done_ = false;
};

class Multiplier {
 public:
  // Runs on both sides. Returns whether, in every coefficient, the sum's last limb only repeats the
  // sign, and the limb t below it has -top_limit <= t < top_limit.
  bool add_product(Integers& integers, Product product) {
#pragma HLS ARRAY_PARTITION variable = columns_ complete dim = 1
    Filter filters[kSides];
    const unsigned taps = product.n < kTaps ? +product.n : kTaps;
    BlockWalk walk(product, taps);
    TapBlock standing = {};
    bool fits = true, finished = false;
    Time time = 0;
    ReuseCheck<kNoReuse> reuse;

  limb_products:
    do {
#pragma HLS PIPELINE II = 1
#pragma HLS DEPENDENCE variable = integers.work.words inter RAW true distance = kNoReuse
#pragma HLS DEPENDENCE variable = integers.work.copy inter RAW true distance = kNoReuse
      reuse.next_iteration();
      const TapBlock loading = walk.block();
      const unsigned in_tile = time & (taps - 1) & (kTaps - 1);
      const bool block_ends = in_tile == taps - 1;
      finished = block_ends && walk.is_done();
      const WorkAddress sum = product.sum[standing.row | standing.tile | in_tile];
      // A block is loaded from its last tap down, and k runs taps - 1 words behind the output.
      const Time f_index = Time::wrap(loading.tile + (taps - 1) - time);
      const Time k_index = Time::wrap(time - (taps - 1) - product.k_times_x);
      const Sides f = read_f(integers.tower, product, loading, f_index);
      const bool stores = standing.closes_limb;
      reuse.read(sum.word);
      reuse.read(place_in_k(product, k_index).word);
      reuse.write(sum.word, stores);

      for (unsigned side = 0; side < kSides; ++side) {
#pragma HLS UNROLL
        const int32_t k = read_k(integers.work, side, product, k_index);
        Column column = damage_.checked(columns_[side][in_tile]);
        const bool negative_below = column.is_negative;
        const Limb limb = column.add(filters[side].output(), standing.place(product),
                                     Limb::wrap(integers.work.read(side, sum)), product.shift);
        columns_[side][in_tile] = with_parity(column);
        if (stores) {
          integers.work.write(side, sum, limb);
          fits &= is_within_limit(limb, negative_below, standing.limb, product);
        }
        // The condition takes these registers off the net that enables those of the products.
        if (!finished) filters[side].shift_in(k, f.at[side]);
        if (block_ends) filters[side].take_block(taps);
      }

      time = Time::wrap(time + 1);
      if (block_ends) {
        standing = loading;
        walk.advance();
      }
    } while (!finished);
    return fits;
  }

  bool damaged() const { return damage_.is_set(); }

  void wipe_step(unsigned step) {
    damage_.clear();
    columns_[kSideOfF][step % kTaps] = {};
    columns_[kSideOfG][step % kTaps] = {};
  }

 private:
  // Also a coefficient's index modulo 2n. As x^n = -1, the bit worth n is a sign.
  using Time = Unsigned<10>;

  struct Sides {
    int32_t at[kSides];
  };

  static WorkAddress place_in_k(const Product& product, Time index) {
    return product.k[index & (product.n - 1)];
  }

  static int32_t read_k(Work& work, unsigned side, const Product& product, Time index) {
    const uint32_t word = work.read_copy(side, place_in_k(product, index));
    const int32_t k = limb_value(word, product.k_is_top_limb);
    return with_sign(((index & product.n) != 0) != product.subtract, k);
  }

  static Sides read_f(Tower& tower, const Product& product, TapBlock block, Time index) {
    const TowerAddress address = product.f[block.row | (index & (product.n - 1))];
    const uint32_t limbs[kSides] = {tower.read(kSideOfF, address), tower.read(kSideOfG, address)};
    Sides f;
    for (unsigned side = 0; side < kSides; ++side) {
#pragma HLS UNROLL
      const uint32_t limb = product.f_from_other_side ? +limbs[1 - side] : +limbs[side];
      const int32_t value = block.is_above_f ? 0 : limb_value(limb, block.is_top_of_f);
      f.at[side] = with_sign((index & product.n) != 0, value);
    }
    return f;
  }

  static bool is_within_limit(Limb limb, bool negative_below, unsigned position,
                              const Product& product) {
    const uint32_t magnitude = limb ^ sign_limb(sign_of_limb(limb));
    return (position + 2 != product.limbs_after || magnitude < product.top_limit) &&
           (position + 1 != product.limbs_after || limb == sign_limb(negative_below));
  }

  WithParity<Column> columns_[kSides][kTaps];  // one for each coefficient of a tile
  DamageFlag damage_;
};

}  // namespace keygen
}  // namespace falcon

#endif  // FALCON_KEYGEN_PRODUCT_H_
