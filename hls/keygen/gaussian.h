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
        words_due_(!busy_           ? 0
                   : task.only_last ? words_per_coefficient()
                                    : 2 * kMaxDegree),
        index_(task.only_last ? last_index() : 0) {}

  bool busy() const { return busy_; }
  bool wants_word() const { return words_due_ != 0; }

  // Two stages, the later one first.
  void step(bool given, uint64_t word) {
    const bool again = has_draw_ && add_draw();
    has_draw_ = given && words_due_ % 2 != 0;
    if (given) take_word(word);
    words_due_ = again ? words_per_coefficient() : (words_due_ - given) & 0xFFF;
  }

 private:
  // Each retry fails with probability 1/2.
  static constexpr unsigned kMaxRetries = 255;

  unsigned words_per_coefficient() const { return large_ ? 2 : 4; }
  unsigned last_index() const { return (large_ ? kMaxDegree : kMaxDegree / 2) - 1; }

  void take_word(uint64_t word) {
    const uint64_t uniform = word & (~uint64_t(0) >> 1);
    if (words_due_ % 2 == 0) {
      negative_ = word >> 63;
      zero_ = uniform < kGaussian[0];
      ends_coefficient_ = large_ || words_due_ % 4 == 2;
    } else {
      // The table falls, so the thresholds above `uniform` are its first few. All are compared.
      magnitude_ = (1 + sum_of_terms<kGaussianEntries - 2>(
                            [=](unsigned k) { return int64_t(uniform < kGaussian[k + 1]); })) &
                   31;
    }
  }

  // Returns whether the coefficient must be drawn again.
  bool add_draw() {
    const int draw = zero_ ? 0 : negative_ ? -magnitude_ : +magnitude_;
    const int coefficient = int(signed_bits<7>(partial_ + draw));
    partial_ = ends_coefficient_ ? 0 : coefficient;
    if (!ends_coefficient_) return false;

    const bool is_last = index_ == last_index();
    const bool odd = odd_ != bool(coefficient & 1);
    const bool even_at_end = is_last && !odd;
    if (even_at_end && retries_ != kMaxRetries) {
      ++retries_;
      return true;
    }
    const int limit = 1 << (small_fg_bits(large_ ? kMaxLogn : kMinLogn) - 1);
    drawn_unusable |= coefficient >= limit || coefficient <= -limit || even_at_end;
    drawn_squared_norm = (drawn_squared_norm + coefficient * coefficient) & 0x7FFFFF;
    for (unsigned side = 0; side < kSides; ++side) {
#pragma HLS UNROLL
      if (side == side_) write_work(side, index_, coefficient & kLimbMask);
    }
    odd_ = odd;
    index_ = (index_ + 1) % kMaxDegree;
    busy_ = !is_last;
    return false;
  }

  bool large_;
  bool side_;
  bool busy_;
  uint16_t words_due_;  // 0..2048
  uint16_t index_;

  bool has_draw_ = false;
  bool negative_ = false;
  bool zero_ = false;
  bool ends_coefficient_ = false;
  uint8_t magnitude_ = 0;  // 1..26

  int8_t partial_ = 0;
  bool odd_ = false;
  uint8_t retries_ = 0;
};

}  // namespace keygen
}  // namespace falcon

#endif  // FALCON_KEYGEN_GAUSSIAN_H_
