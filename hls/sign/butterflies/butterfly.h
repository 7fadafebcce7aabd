// A lane's floating-point datapath: eight adders and six multipliers, in one pipeline. Every
// operation of pass.h is a choice of its inputs and outputs:
//
//     p = (a - b) w        first = x + p, (x + b) / 2 or b        result = x - p, or p * scale
//
// Each rounds as the reference does, since subtracting zero and multiplying by 1/2, 1 or 0 are
// exact.
#ifndef FALCON_SIGN_BUTTERFLIES_BUTTERFLY_H_
#define FALCON_SIGN_BUTTERFLIES_BUTTERFLY_H_

#include "sign/butterflies/pass.h"
#include "sign/constants.h"

namespace falcon {
namespace signer {

#include "twiddles.h"

inline bool splits(Operation operation) {
  return operation == Operation::kSplit || operation == Operation::kSplitToLeaf;
}
inline bool adjusts(Operation operation) {
  return operation == Operation::kAdjust || operation == Operation::kAdjustToLeaf;
}
inline bool merges(Operation operation) {
  return operation == Operation::kMerge || operation == Operation::kMergeLeaves ||
         operation == Operation::kMergeIntegers;
}
inline bool writes_two_words(Operation operation) {
  return splits(operation) || adjusts(operation) || merges(operation);
}

// What an operation reads, besides the z of kAdjust and a leaf.
struct Needs {
  bool u;
  bool v;
  bool factor;
  bool integers_as_u;
  bool integers_as_v;
};

inline Needs needs_of(Operation operation) {
  if (operation == Operation::kMergeIntegers) return {false, false, true, true, true};
  const bool merges_leaves = operation == Operation::kMergeLeaves;
  const bool loads = operation == Operation::kLoad, copies = operation == Operation::kCopy;
  const bool u = (writes_two_words(operation) && !merges_leaves) || copies ||
                 operation == Operation::kSubtractProduct;
  const bool v = !loads && !copies && operation != Operation::kClear;
  return {u, v, v && operation != Operation::kSquaredMagnitude, loads || merges_leaves, false};
}

// What was read for one butterfly. A word that it does not need is unspecified.
struct Fetched {
  Workspace::Words words;
  Address u, v, z;
  Complex integers, integers_of_v;
  Complex factor;
};

struct Operands {
  Complex x;
  Complex a;
  Complex b;
  Complex w;
};

constexpr Complex kZero = {0, 0};

inline Complex choose_x(Needs needs, bool is_issued, const Fetched& got) {
  return select(is_issued && needs.u, got.words.at(got.u),
                select(is_issued && needs.integers_as_u, got.integers, kZero));
}

// For an integer that fits a Sample, whose low bits then need no way through a multiplexer.
inline Real as_sample(Real integer) {
  constexpr unsigned kZeros = 52 - kCentreBits;
  return real_from_bits(bits_of(integer) >> kZeros << kZeros);
}

// At degree 4 the reference does not multiply by the root (1 + i) / sqrt(2). It turns by 1 + i or
// 1 - i, with two additions, and scales afterwards, which rounds differently. So kMergeLeaves takes
// b = -i a here, and both operations of that degree take a constant in choose_w().
inline Complex choose_b(Operation operation, bool is_issued, const Fetched& got, Complex a) {
  const bool is_split = splits(operation);
  const Complex word = got.words.at(is_split ? got.v : got.z);
  return select(is_issued && (is_split || operation == Operation::kAdjust), word,
                select(is_issued && operation == Operation::kAdjustToLeaf, got.integers,
                       select(is_issued && operation == Operation::kMergeLeaves,
                              Complex{as_sample(a.im), negate(as_sample(a.re))}, kZero)));
}

// Only the lane that expands keys has a way from a to w.
inline Complex choose_w(Operation operation, bool expands_keys, Complex factor, Complex a) {
  return select(
      expands_keys && operation == Operation::kSquaredMagnitude, a,
      select(operation == Operation::kSplitToLeaf, Complex{1, 1},
             select(operation == Operation::kMergeLeaves, Complex{kInverseSqrt2, 0}, factor)));
}

inline Complex with_signs_of(Factor factor, Complex w) {
  return {negate_if(factor.is_negated, w.re),
          negate_if(factor.is_negated != factor.is_conjugated, w.im)};
}

// In a cycle without a butterfly x, a and b are zero, and so is a product that is not wanted.
// w still lacks the factor's signs.
inline Operands choose_operands(const Pass& pass, Needs needs, bool is_issued, bool expands_keys,
                                const Fetched& got) {
  const Operation operation = pass.operation;
  const Complex word = got.words.at(splits(operation) ? got.u : got.v);
  const Complex v = {word.re, negate_if(pass.conjugates_v, word.im)};
  const Complex a = select(is_issued && needs.v, v,
                           select(is_issued && needs.integers_as_v, got.integers_of_v, kZero));
  return {choose_x(needs, is_issued, got), a, choose_b(operation, is_issued, got, word),
          choose_w(operation, expands_keys, got.factor, a)};
}

struct Results {
  Complex sum, b, difference, scaled;

  // Two signals choose among the four, which takes one LUT a bit.
  Complex at(Operation operation, bool is_result) const {
    const bool scales = splits(operation) || operation == Operation::kProductOverQ;
    const bool is_other = is_result ? scales : adjusts(operation);
    return select(is_result, select(is_other, scaled, difference), select(is_other, b, sum));
  }
};

// Only the exponent changes, so the other bits need no multiplexer. A zero keeps its sign.
inline Real half_if(bool condition, Real x) {
  const uint64_t top = (bits_of(x) >> 52) - (condition && biased_exponent(x) != 0);
  return real_from_bits(top << 52 | (bits_of(x) & internal::kMantissaMask));
}
inline Complex half_if(bool condition, Complex z) {
  return {half_if(condition, z.re), half_if(condition, z.im)};
}

inline Results butterfly(Operation operation, Operands in) {
  const bool is_split = splits(operation);
  const Real scale = operation == Operation::kSplit         ? 0.5
                     : operation == Operation::kSplitToLeaf ? kInverseSqrt8
                                                            : kInverseQ;
  const Complex product = (in.a - in.b) * in.w;

  // Halving is exact, so it can be done while the product is on its way. The sum and the difference
  // have the same operands, and so can share most of their adders.
  const Complex b = half_if(is_split, in.b);
  const Complex x = half_if(is_split, in.x), y = select(is_split, b, product);
  return {x + y, b, x - y, product * scale};
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_BUTTERFLIES_BUTTERFLY_H_
