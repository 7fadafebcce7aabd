// The key generator's floating-point polynomials: the FFT, its inverse and pointwise products, on
// two loops of butterflies. Results equal the reference's bit for bit, except
// for the sign of a zero out of an inverse FFT or a plain product.
#ifndef FALCON_KEYGEN_FOURIER_H_
#define FALCON_KEYGEN_FOURIER_H_

#include "common/reuse.h"
#include "keygen/depth.h"
#include "keygen/fourier_memory.h"

namespace falcon {
namespace keygen {

// Polynomials of the current degree, side by side.
enum Polynomial : uint8_t { kF, kG, kSum };

// What a transform or a rounding works on.
enum Span : bool { kOnlySum, kFAndG };

// The FFT of `span`, or else out = x + y factor.
struct ForwardStep {
  bool is_transform;
  Span span;
  Polynomial out, x, y;
  bool ignores_x;
  TableFactor factor;
};

constexpr unsigned kInverseSumFraction = 24;

// A butterfly has six sums, four products, and two words to read and write. One in each cycle would
// take twice the operators and a memory of two banks, and save a key only a tenth of its time.
constexpr unsigned kButterflyCycles = 2;

// A running sum goes round in this many cycles, with the multiplexers of an adder that loops share.
constexpr unsigned kSumLatency = kAddLatency + kSteeringLatency;

class Fourier {
 public:
  FourierMemory memory;

  // 1..10. The polynomials do not outlast a change of degree.
  void set_degree(Logn logn) {
    log_words_ = logn - 1;
    words_ = 1U << log_words_;
  }

  Unsigned<10> words() const { return words_; }
  FourierAddress base(Polynomial polynomial) const { return polynomial << log_words_; }
  FourierAddress base(Span span) const { return span == kFAndG ? 0 : +base(kSum); }
  Unsigned<11> words(Span span) const { return span == kFAndG ? 2 * words() : +words(); }

  // The FFT in place, or a product. A butterfly is (x + y w, x - y w), and a product keeps the
  // first of those.
  void run_forward(ForwardStep step) {
    const Logn passes = step.is_transform ? +log_words_ : 1;
  forward_passes:
    for (Logn number = 0; number != passes; ++number) {
#pragma HLS PIPELINE off
      Sweep sweep = pointwise(step);
      if (step.is_transform) sweep = layer(step.span, number);
      FourierAddress offset = 0;
      ReuseCheck<kNoReuse> reuse;
    forward_butterflies:
      for (Unsigned<10> i = 0; i != sweep.count; ++i) {
#pragma HLS PIPELINE II = kButterflyCycles
#pragma HLS DEPENDENCE variable = memory.words inter RAW true distance = kNoReuse
        const Complex x = select(step.ignores_x, {0, 0}, memory.read(sweep.x | offset));
        const Complex y = memory.read(sweep.y | offset);
        const Complex product = y * factors_.read(step.factor, sweep.factor_index(i));
        memory.write(sweep.out | offset, x + product);
        if (step.is_transform) memory.write(sweep.y | offset, x - product);
        sweep.note(reuse, offset, step.is_transform);
        offset = sweep.after(offset);
      }
    }
  }

  // The inverse FFT, in place. The reference scales by 2/n at the end; halving in each layer is
  // just as exact.
  void run_inverse(Span span) {
  inverse_layers:
    for (Logn layers = log_words_; layers != 0; --layers) {
#pragma HLS PIPELINE off
      const Sweep sweep = layer(span, layers - 1);
      FourierAddress offset = 0;
      ReuseCheck<kNoReuse> reuse;
    inverse_butterflies:
      for (Unsigned<10> i = 0; i != sweep.count; ++i) {
#pragma HLS PIPELINE II = kButterflyCycles
#pragma HLS DEPENDENCE variable = memory.words inter RAW true distance = kNoReuse
        const Complex x = memory.read(sweep.x | offset), y = memory.read(sweep.y | offset);
        const Complex turned = (x - y) * conjugate(kTwiddles[sweep.factor_index(i)]);
        memory.write(sweep.x | offset, half(x + y));
        memory.write(sweep.y | offset, half(turned));
        sweep.note(reuse, offset, true);
        offset = sweep.after(offset);
      }
    }
  }

  // Sets kSum to the FFT of a constant polynomial.
  void set_constant(Real value) {
  set_constant:
    for (Unsigned<10> i = 0; i != words(); ++i) {
#pragma HLS PIPELINE II = 1
      memory.write(base(kSum) | i, {value, 0.0});
    }
  }

  // Of kF and kG, summed in the reference's order: f[0], g[0], f[1], ...
  Real squared_norm() {
    const Unsigned<10> count = words();
    Real sum = 0;
  sum_of_squares:
    for (Unsigned<12> i = 0; i != 4 * count; ++i) {
#pragma HLS PIPELINE II = kSumLatency
      const Complex word = memory.read((i % 2 != 0 ? +count : 0) | (i / 2 & (count - 1)));
      const Real x = (i & 2 * count) != 0 ? +word.im : +word.re;
      sum = sum + x * x;
    }
    return sum;
  }

  // Keeps kF and kG as the factors kBasisF and kBasisG.
  void keep_basis() {
#pragma HLS INLINE off
    const Unsigned<10> count = words();
  keep_basis:
    for (Unsigned<11> i = 0; i != 2 * count; ++i) {
#pragma HLS PIPELINE II = 1
      factors_.write_basis((i & count) != 0, i & (count - 1), memory.read(i));
    }
  }

  // Keeps the reciprocals of the real parts of kSum as the factor kInverseNorm. Returns a lower
  // bound on their sum, in units of 2^-kInverseSumFraction.
  uint32_t keep_inverse_norm() {
#pragma HLS INLINE off
    const Unsigned<10> count = words();
    const FourierAddress norms = base(kSum);
    uint32_t sum = 0;
  keep_inverse_norm:
    for (Unsigned<10> i = 0; i != count; ++i) {
#pragma HLS PIPELINE II = 1
      const Real inverse = 1.0 / memory.read(norms | i).re;
      factors_.write_inverse_norm(i, inverse);
      // A term of 1 or more counts as 0, and a sum that wraps only gets smaller.
      sum += floor_fixed<0, kInverseSumFraction>(real_from_bits(bits_of(inverse) << 1 >> 1));
    }
    return sum;
  }

  bool damaged() const { return memory.damaged() || factors_.damaged(); }

  void wipe_step(unsigned step) {
    memory.wipe_step(step);
    factors_.wipe_step(step);
    log_words_ = 0;
    words_ = 0;
  }

 private:
  // One run of a butterfly loop. Butterfly i reads x and y, each OR an offset that counts up.
  struct Sweep {
    Unsigned<10> count;
    FourierAddress x, y, out;
    FourierAddress gap;  // a bit that the offset skips, because it tells x from y; or 0
    FactorTables::Index first_factor, factor_mask;
    Logn log_repeats;  // 2^this butterflies in a row share a factor

    FourierAddress after(FourierAddress offset) const {
      return FourierAddress::wrap(((offset | gap) + 1) & ~gap);
    }
    void note(ReuseCheck<kNoReuse>& reuse, FourierAddress offset, bool writes_y) const {
      reuse.next_iteration();
      reuse.read(x | offset);
      reuse.read(y | offset);
      reuse.write(out | offset);
      reuse.write(y | offset, writes_y);
    }
    FactorTables::Index factor_index(unsigned i) const {
      return first_factor | (i >> log_repeats & factor_mask);
    }
  };

  // The layer of an FFT that has 2^number different roots.
  Sweep layer(Span span, Logn number) const {
    const Logn log_gap = log_words_ - 1 - number;
    const FourierAddress first = base(span), gap = 1U << log_gap;
    const FactorTables::Index roots = 1U << number;
    return {words(span) / 2, first, first | gap, first, gap, roots, roots - 1, log_gap};
  }

  Sweep pointwise(ForwardStep step) const {
    return {words(), base(step.x), base(step.y), base(step.out), 0, 0, kMaxWords - 1, 0};
  }

  FactorTables factors_;
  Logn log_words_;
  Unsigned<10> words_;  // 2^log_words_
};

}  // namespace keygen
}  // namespace falcon

#endif  // FALCON_KEYGEN_FOURIER_H_
