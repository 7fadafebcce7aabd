// Draws f or g (NTRUGen, algorithm 5 of the specification) as a reader of Shake256, a word a cycle.
//
// One draw takes two words, and has the deviation that degree 1024 needs; a coefficient at degree
// 512 is the sum of two draws. The last coefficient is drawn again until the sum of all is odd.
#ifndef FALCON_KEYGEN_GAUSSIAN_H_
#define FALCON_KEYGEN_GAUSSIAN_H_

#include "common/encoding.h"
#include "keygen/integers.h"
#include "keygen/tables.h"

namespace falcon {
namespace keygen {

// What is known of the candidate from drawing it. The caller clears these before f.
static uint32_t drawn_squared_norm;  // at most 2048 * 52^2 < 2^23
static bool drawn_unusable;          // a coefficient does not fit the key's encoding

// Writes the polynomial to address 0 of one side of the work memory.
class GaussianPolynomial {
 public:
  struct Task {
    uint8_t logn;  // 0: nothing to do
    bool side;
    bool only_last;  // to flush the sampler quickly
  };

  explicit GaussianPolynomial(Task task)
      : large_(task.logn == kMaxLogn),
        side_(task.side),
        busy_(task.logn != 0),
        wants_word_(busy_),
        words_due_(task.only_last ? words_per_coefficient() : 2 * kMaxDegree),
        at_last_(task.only_last) {
    for (unsigned k = 0; k < kThresholds; ++k) {
#pragma HLS UNROLL
      exceeds_[k] = false;
    }
  }

  bool busy() const { return busy_; }
  bool wants_word() const { return wants_word_; }

  // Four stages, the latest first, so that each sees what the one before left a cycle ago.
  void step(bool given, uint64_t word) {
    const bool again = has_coefficient_ && keep_coefficient();
    has_coefficient_ = has_draw_ && draw_ends_coefficient_;
    if (has_draw_) add_draw();
    has_draw_ = has_comparisons_;
    form_draw();
    has_comparisons_ = given && words_due_ % 2 != 0;
    compare(word & (~uint64_t(0) >> 1), word >> 63);

    if (given) {
      wants_word_ = words_due_ != 1;
      words_due_ = (words_due_ - 1) & 0xFFF;
    }
    if (again) {
      wants_word_ = true;
      words_due_ = words_per_coefficient();
    }
  }

 private:
  // Each retry fails with probability 1/2.
  static constexpr unsigned kMaxRetries = 255;
  // The first entry is for zero, and nothing lies below the last.
  static constexpr unsigned kThresholds = kGaussianEntries - 2;

  unsigned words_per_coefficient() const { return large_ ? 2 : 4; }

  // Also runs while no word is given; the cycle that gives one is the last for its half of a draw.
  void compare(uint64_t uniform, bool top_bit) {
    if (words_due_ % 2 == 0) {
      negative_ = top_bit;
      zero_ = uniform < kGaussian[0];
      ends_coefficient_ = large_ || words_due_ % 4 == 2;
    }
    for (unsigned k = 1; k <= kThresholds; ++k) {
#pragma HLS UNROLL
      exceeds_[k - 1] = uniform < kGaussian[k];
    }
  }

  // Bit b of a count flips each time that the count reaches a multiple of 2^b.
  void form_draw() {
    int magnitude = 1;
    for (unsigned k = 1; k <= kThresholds; ++k) {
#pragma HLS UNROLL
      magnitude ^= exceeds_[k - 1] ? k ^ (k + 1) : 0;
    }
    draw_ = int8_t(signed_bits<6>(zero_ ? 0 : negative_ ? -magnitude : magnitude));
    draw_ends_coefficient_ = ends_coefficient_;
  }

  void add_draw() {
    coefficient_ = int8_t(signed_bits<7>(partial_ + draw_));
    partial_ = draw_ends_coefficient_ ? 0 : +draw_;
  }

  // Returns whether the coefficient must be drawn again instead.
  bool keep_coefficient() {
    const bool odd = odd_ != bool(coefficient_ & 1);
    const bool even_at_end = at_last_ && !odd;
    if (even_at_end && may_retry_) {
      may_retry_ = retries_ != kMaxRetries - 1;
      ++retries_;
      return true;
    }
    const int limit = 1 << (small_fg_bits(large_ ? kMaxLogn : kMinLogn) - 1);
    drawn_unusable |= coefficient_ >= limit || coefficient_ <= -limit || even_at_end;
    drawn_squared_norm = (drawn_squared_norm + coefficient_ * coefficient_) & 0x7FFFFF;
    for (unsigned side = 0; side < kSides; ++side) {
#pragma HLS UNROLL
      if (side == side_) write_work(side, index_, coefficient_ & kLimbMask);
    }
    odd_ = odd;
    busy_ = !at_last_;
    at_last_ = index_ == (large_ ? kMaxDegree : kMaxDegree / 2) - 2;
    index_ = (index_ + 1) % kMaxDegree;
    return false;
  }

  bool large_;
  bool side_;
  bool busy_;
  bool wants_word_;
  uint16_t words_due_;  // 0..2048

  bool has_comparisons_ = false;
  bool negative_ = false;
  bool zero_ = false;
  bool ends_coefficient_ = false;
  bool exceeds_[kThresholds];  // whether the magnitude is over 1, 2, ...

  bool has_draw_ = false;
  bool draw_ends_coefficient_ = false;
  int8_t draw_ = 0;  // within +-26

  bool has_coefficient_ = false;
  int8_t partial_ = 0;
  int8_t coefficient_ = 0;  // within +-52

  bool at_last_;
  bool odd_ = false;
  bool may_retry_ = true;
  uint8_t retries_ = 0;
  uint16_t index_ = 0;
};

}  // namespace keygen
}  // namespace falcon

#endif  // FALCON_KEYGEN_GAUSSIAN_H_
