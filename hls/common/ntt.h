// Polynomials modulo q and x^n + 1, and their number-theoretic transform, kLanes butterflies a
// cycle.
//
// Each lane's butterfly takes its operands from that lane of two rows (see ntt_memory.h).
// That serves the layers whose operands lie a row or more apart. Before each of the other layers,
// the two rows are written back interleaved, which moves that layer's operands into different rows.
// So the order of a transform's values depends on kLanes.
#ifndef FALCON_COMMON_NTT_H_
#define FALCON_COMMON_NTT_H_

#include <stdint.h>

#include "common/modq.h"
#include "common/ntt_memory.h"
#include "common/parameters.h"
#include "common/reuse.h"
#include "common/sized.h"

namespace falcon {

// Ntt::multiply divides by R, and Ntt::inverse multiplies by n. A polynomial that goes through each
// once makes up for both if its coefficients are first modq::multiply'd by this.
constexpr uint16_t ntt_product_scale(unsigned logn) {
  constexpr uint16_t k512 = modq::kR * modq::kR % kQ * modq::constant_inverse(512) % kQ;
  constexpr uint16_t k1024 = modq::kR * modq::kR % kQ * modq::constant_inverse(1024) % kQ;
  return logn == kMaxLogn ? k1024 : k512;
}

namespace internal {

// Element k is R * psi^reverse(k), with k's ten bits reversed; psi = 7 has order 2048.
struct NttTwiddles {
  constexpr NttTwiddles() : at{} {
    for (unsigned k = 0; k < kMaxDegree; ++k) {
      unsigned reversed = 0;
      for (unsigned bit = 0; bit < kMaxLogn; ++bit)
        reversed |= (k >> bit & 1) << (kMaxLogn - 1 - bit);
      at[k] = modq::kR * modq::constant_power(7, reversed) % kQ;
    }
  }
  uint16_t at[kMaxDegree];
};

}  // namespace internal

// Two polynomials that meet in one operation must be in different banks: one's number has an even
// count of set bits, and the other's an odd count.
//
// Every operation calls the one loop in run(). Vitis builds that once only if all the calls are
// inlined into the same function.
template <unsigned kLanes, unsigned kPolynomials = 2, bool kHasParity = false>
class Ntt : public NttMemory<kLanes, kPolynomials, kHasParity> {
  static_assert(is_power_of_two_up_to(16, kLanes),
                "with more lanes, a layer would be too short to hide the butterflies' latency");

 public:
  using NttMemory<kLanes, kPolynomials, kHasParity>::banks;

  // A transform takes n logn / (2 kLanes) cycles, and each other operation n / kLanes.
  void forward(unsigned logn, unsigned polynomial) {
    run(kForward, logn == kMaxLogn, polynomial, polynomial, polynomial);
  }

  // Leaves n times the polynomial.
  void inverse(unsigned logn, unsigned polynomial) {
    run(kInverse, logn == kMaxLogn, polynomial, polynomial, polynomial);
  }

  // out = a * b / R, value by value. `out` may be any polynomial, here and below.
  void multiply(unsigned logn, unsigned out, unsigned a, unsigned b) {
    run(kMultiply, logn == kMaxLogn, out, a, b);
  }

  void add(unsigned logn, unsigned out, unsigned a, unsigned b) {
    run(kAdd, logn == kMaxLogn, out, a, b);
  }

  // out = in * factor / R.
  void scale(unsigned logn, unsigned out, unsigned in, Residue factor) {
    run(kScale, logn == kMaxLogn, out, in ^ 1, in, factor);
  }

  // At either degree.
  void clear(unsigned polynomial) { scale(kMaxLogn, polynomial, polynomial, 0); }

 private:
  using Memory = NttMemory<kLanes, kPolynomials, kHasParity>;
  using typename Memory::Row;
  using typename Memory::RowPair;

  // A row is read again no sooner than half of Falcon-512's shortest layer after it was written.
  static constexpr unsigned kReuseDistance = kLanes == 16 ? 8 : 16;

  enum Kind : uint8_t { kForward, kInverse, kMultiply, kAdd, kScale };

  using Stride = Unsigned<kMaxLogn>;  // between a butterfly's two coefficients: a power of two
  using Cycle = Unsigned<kMaxLogn>;   // cycles into a layer

  void run(Kind operation, bool is_1024, uint8_t out, uint8_t a, uint8_t b, Residue factor = 0) {
#pragma HLS INLINE off
#pragma HLS ARRAY_PARTITION variable = banks complete dim = 1
    const bool is_forward = operation == kForward, is_inverse = operation == kInverse;
    const bool is_transform = is_forward || is_inverse;
    const unsigned n = is_1024 ? kMaxDegree : kMaxDegree / 2;
    const Cycle last_step = (is_transform ? n / (2 * kLanes) : n / kLanes) - 1;
    const Stride last_stride = is_inverse ? n / 2 : 1;
    Stride stride = is_forward ? n / 2 : 1;
    Cycle step = 0;
    bool finished = false;
    ReuseCheck<kReuseDistance> reuse;
  ntt:
    do {
#pragma HLS PIPELINE II = 1
#pragma HLS DEPENDENCE variable = banks inter RAW true distance = kReuseDistance
      reuse.next_iteration();
      // A transform's two rows are the step, with a 0 and a 1 put in at the stride.
      const unsigned gap = is_transform ? stride / kLanes | (stride % kLanes != 0) : 0;
      const unsigned lower = (step & ~(gap - 1)) << 1 | (step & (gap - 1));
      const Row lower_of_out = Row::of(out, lower * kLanes);
      const Row upper_of_out = Row::of(out, (lower | gap) * kLanes);
      const Row row_of_a = Row::of(a, lower * kLanes),
                row_of_b = Row::of(b, (lower | gap) * kLanes);
      const RowPair operands = this->load_rows(row_of_a, row_of_b);
      reuse.read(row_of_a.number);
      reuse.read(row_of_b.number);

      RowPair results;
      for (unsigned lane = 0; lane < kLanes; ++lane) {
#pragma HLS UNROLL
        const Residue root = twiddle(is_inverse, n, stride, step, lane);
        butterfly(operation, operands.at[lane], operands.at[kLanes + lane],
                  operation == kScale ? +factor : +root, results.at[lane],
                  results.at[kLanes + lane]);
      }
      const bool interleave = is_forward && stride <= kLanes && stride != 1;
      const bool separate = is_inverse && stride < kLanes;
      const bool keeps_lower = is_transform || operation == kAdd, keeps_upper = operation != kAdd;
      this->store_rows(lower_of_out, upper_of_out, keeps_lower, keeps_upper,
                       arranged(results, interleave, separate));
      reuse.write(lower_of_out.number, keeps_lower);
      reuse.write(upper_of_out.number, keeps_upper);

      const bool layer_ends = step == last_step;
      finished = layer_ends && stride == last_stride;
      step = layer_ends ? 0 : step + 1;
      if (layer_ends) stride = Stride::wrap(is_forward ? stride / 2 : stride * 2);
    } while (!finished);
  }

  // Forward (Cooley-Tukey): a + b w and a - b w. Inverse (Gentleman-Sande): a + b and (b - a) w.
  // kAdd keeps only the first result, a + b. kMultiply and kScale keep the second, b a or b w.
  static void butterfly(Kind operation, Residue a, Residue b, Residue w, Residue& first,
                        Residue& second) {
    const Residue product = modq::multiply(modq::subtract(b, operation == kInverse ? +a : 0),
                                           operation == kMultiply ? +a : +w);
    first = modq::add(a, operation == kForward ? +product : +b);
    second = operation == kForward ? +modq::subtract(a, product) : +product;
  }

  // With m blocks in a layer, block k takes twiddle m + k. Its inverse is minus twiddle 2m - 1 - k.
  static Residue twiddle(bool is_inverse, unsigned n, Stride stride, Cycle step, unsigned lane) {
    // Each table is a block RAM, which serves two lanes.
    static constexpr internal::NttTwiddles kTables[(kLanes + 1) / 2] = {};
#pragma HLS ARRAY_PARTITION variable = kTables complete dim = 1
    const unsigned steps = n / (2 * kLanes);
    const unsigned position = steps | ((is_inverse ? ~step : +step) & (steps - 1));
    const unsigned in_row = is_inverse ? kLanes - 1 - lane : lane;
    unsigned index = 0;
    for (unsigned bit = 0; bit < kMaxLogn; ++bit) {
#pragma HLS UNROLL
      const unsigned at_this_stride = position * kLanes >> bit | (in_row & ((kLanes - 1) >> bit));
      index |= (stride >> bit & 1) != 0 ? at_this_stride : 0;
    }
    return kTables[lane / 2].at[index % kMaxDegree];
  }

  // Each layer arranges its two rows for the layer that follows it.
  static RowPair arranged(const RowPair& rows, bool interleave, bool separate) {
    RowPair out;
    for (unsigned place = 0; place < 2 * kLanes; ++place) {
#pragma HLS UNROLL
      out.at[place] = interleave ? +rows.at[place % 2 * kLanes + place / 2]
                      : separate ? +rows.at[place % kLanes * 2 + place / kLanes]
                                 : +rows.at[place];
    }
    return out;
  }
};

}  // namespace falcon

#endif  // FALCON_COMMON_NTT_H_
