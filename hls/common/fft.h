// Falcon's FFT, inverse FFT, splitfft, mergefft and pointwise products, on two loops that each do
// one butterfly a cycle. Results equal the reference's bit for bit, except for the sign of a zero
// out of inverse_fft() or multiply().
#ifndef FALCON_COMMON_FFT_H_
#define FALCON_COMMON_FFT_H_

#include "common/fft_memory.h"

namespace falcon {

// kTwiddles[n/4 + u] is the root by which mergefft of degree n turns its u-th pair.
// kTwiddles[0] is 1/q.
#include "twiddles.h"

constexpr unsigned kTwiddleCount = 512;

inline Complex twiddle(unsigned index) { return kTwiddles[index & (kTwiddleCount - 1)]; }

// Where forward butterflies get their factors. A core that also multiplies by stored polynomials
// brings its own type, which serves those at indices from kTwiddleCount up.
struct TwiddleFactors {
  Complex read(unsigned index) const { return twiddle(index); }
};

// The two addresses of each butterfly: these, OR an offset that counts up from 0.
struct PairWalk {
  uint16_t first;
  uint16_t second;
  uint16_t gap;  // a bit that the offset skips, because it tells the two apart; or 0

  unsigned after(unsigned offset) const { return ((offset | gap) + 1) & ~gap & 0x7FF; }
};

// Pairs `distance` (a power of two) apart, that fill the memory from `base` up.
inline PairWalk pairs_at(unsigned base, unsigned distance) {
  return {uint16_t(base), uint16_t(base | distance), uint16_t(distance)};
}

// One run of a butterfly loop. Bases must be aligned to the words that the pass covers.
struct Pass {
  uint16_t count;  // 1..1024
  PairWalk from;
  PairWalk to;
  // Butterfly i takes factor number factor_base | ((i >> factor_shift) & factor_mask).
  uint16_t factor_base;
  uint16_t factor_mask;
  uint8_t factor_shift;

  unsigned factor(unsigned i) const {
    return factor_base | ((i >> (factor_shift & 15)) & factor_mask);
  }
};

// What a forward butterfly makes of x, y and its factor w: a sum of these, 0 for (x + yw, x - yw).
enum ButterflyOption : unsigned {
  kSumOnly = 1,
  kIgnoreX = 2,
  kNegateFactor = 4,
  kConjugateFactor = 8,
};

inline ComplexPair merge_butterfly(ComplexPair in, Complex factor) {
  const Complex product = in.second * factor;
  return {in.first + product, in.first - product};
}

inline ComplexPair split_butterfly(ComplexPair in, Complex root) {
  return {half(in.first + in.second), half((in.first - in.second) * conjugate(root))};
}

template <unsigned Rows, typename Factors>
void run_forward_pass(Complex (&memory)[2][Rows], Factors& factors, Pass pass, unsigned options) {
#pragma HLS INLINE off
  unsigned i = 0, from = 0, to = 0;
forward_butterflies:
  do {
#pragma HLS PIPELINE II = 1
#pragma HLS DEPENDENCE variable = memory inter false
    ComplexPair in = read_pair(memory, pass.from.first | from, pass.from.second | from);
    in.first = select(options & kIgnoreX, Complex{0, 0}, in.first);
    Complex factor = factors.read(pass.factor(i));
    factor = select(options & kNegateFactor, negate(factor), factor);
    factor = select(options & kConjugateFactor, conjugate(factor), factor);
    write_pair(memory, pass.to.first | to, pass.to.second | to, merge_butterfly(in, factor),
               !(options & kSumOnly));
    from = pass.from.after(from);
    to = pass.to.after(to);
    i = (i + 1) & 0x7FF;
  } while (i != pass.count);
}

template <unsigned Rows>
void run_inverse_pass(Complex (&memory)[2][Rows], Pass pass) {
#pragma HLS INLINE off
  unsigned i = 0, from = 0, to = 0;
inverse_butterflies:
  do {
#pragma HLS PIPELINE II = 1
#pragma HLS DEPENDENCE variable = memory inter false
    const ComplexPair in = read_pair(memory, pass.from.first | from, pass.from.second | from);
    write_pair(memory, pass.to.first | to, pass.to.second | to,
               split_butterfly(in, twiddle(pass.factor(i))));
    from = pass.from.after(from);
    to = pass.to.after(to);
    i = (i + 1) & 0x7FF;
  } while (i != pass.count);
}

// The layer of an FFT that has 2^layer different roots, over `words` words from `base`.
inline Pass fft_layer(unsigned base, unsigned words, unsigned logn, unsigned layer) {
  const unsigned log_distance = (logn - 2 - layer) & 15, roots = 1u << (layer & 15);
  const PairWalk pairs = pairs_at(base, 1u << log_distance);
  return {uint16_t(words / 2),  pairs, pairs, uint16_t(roots), uint16_t(roots - 1),
          uint8_t(log_distance)};
}

// In place, for logn in 1..10. `polynomials` (a power of two) lie side by side and share the
// passes.
template <unsigned Rows, typename Factors>
void fft(Complex (&memory)[2][Rows], Factors& factors, unsigned base, unsigned logn,
         unsigned polynomials = 1) {
fft_layers:
  for (unsigned layer = 0; layer + 1 < logn; ++layer) {
#pragma HLS PIPELINE off
    run_forward_pass(memory, factors, fft_layer(base, polynomials << (logn - 1), logn, layer), 0);
  }
}

// The reference scales by 2/n at the end. Halving in each layer is just as exact.
template <unsigned Rows>
void inverse_fft(Complex (&memory)[2][Rows], unsigned base, unsigned logn,
                 unsigned polynomials = 1) {
inverse_fft_layers:
  for (unsigned layers = logn - 1; layers != 0; --layers) {
#pragma HLS PIPELINE off
    run_inverse_pass(memory, fft_layer(base, polynomials << (logn - 1), logn, layers - 1));
  }
}

// splitfft, for logn in 2..10: f0 and then f1 take as many words at `halves` as f does at `whole`.
// The two places must not overlap. At logn = 1, f0 and f1 are the two parts of f's only word.
template <unsigned Rows>
void split_fft(Complex (&memory)[2][Rows], unsigned halves, unsigned whole, unsigned logn,
               unsigned polynomials = 1) {
  const unsigned pairs = 1u << ((logn - 2) & 15);
  run_inverse_pass(memory, {uint16_t(polynomials << ((logn - 2) & 15)), pairs_at(whole, 1),
                            pairs_at(halves, pairs), uint16_t(pairs), uint16_t(pairs - 1), 0});
}

// mergefft, the inverse of split_fft().
template <unsigned Rows, typename Factors>
void merge_fft(Complex (&memory)[2][Rows], Factors& factors, unsigned whole, unsigned halves,
               unsigned logn) {
  const uint16_t pairs = 1u << ((logn - 2) & 15);
  run_forward_pass(
      memory, factors,
      {pairs, pairs_at(halves, pairs), pairs_at(whole, 1), pairs, uint16_t(pairs - 1), 0}, 0);
}

// out = x + y * w over `words` words, where w is the factors from number `w` up. The addresses x
// and y must lie in different banks; `out` may be either of them.
template <unsigned Rows, typename Factors>
void multiply_add(Complex (&memory)[2][Rows], Factors& factors, unsigned out, unsigned x,
                  unsigned y, unsigned w, unsigned words, unsigned options = 0) {
  const PairWalk from = {uint16_t(x), uint16_t(y), 0}, to = {uint16_t(out), uint16_t(out), 0};
  run_forward_pass(memory, factors, {uint16_t(words), from, to, uint16_t(w), 0xFFFF, 0},
                   options | kSumOnly);
}

// out = y * w.
template <unsigned Rows, typename Factors>
void multiply(Complex (&memory)[2][Rows], Factors& factors, unsigned out, unsigned y, unsigned w,
              unsigned words, unsigned options = 0) {
  multiply_add(memory, factors, out, y ^ Rows, y, w, words, options | kIgnoreX);
}

// Multiplies `words` words from `base` by 1/q, in place.
template <unsigned Rows, typename Factors>
void divide_by_q(Complex (&memory)[2][Rows], Factors& factors, unsigned base, unsigned words) {
  const PairWalk from = {uint16_t(base ^ Rows), uint16_t(base), 0};
  const PairWalk to = {uint16_t(base), uint16_t(base), 0};
  run_forward_pass(memory, factors, {uint16_t(words), from, to, 0, 0, 0}, kIgnoreX | kSumOnly);
}

}  // namespace falcon

#endif  // FALCON_COMMON_FFT_H_
