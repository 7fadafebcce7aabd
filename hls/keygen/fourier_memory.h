// The memories of the key generator's floating-point polynomials.
//
// A polynomial of degree n takes n/2 complex words. As coefficients, word j is f[j] + i f[j + n/2];
// as an FFT, the words are in the reference's order.
#ifndef FALCON_KEYGEN_FOURIER_MEMORY_H_
#define FALCON_KEYGEN_FOURIER_MEMORY_H_

#include "common/complex.h"
#include "common/parameters.h"
#include "common/parity.h"
#include "common/sized.h"

namespace falcon {
namespace keygen {

// kTwiddles[n/4 + u] is the root by which the FFT's last layer at degree n turns its u-th pair.
#include "twiddles.h"

constexpr unsigned kMaxWords = kMaxDegree / 2;  // of one polynomial

using FourierAddress = Unsigned<11>;

// Gives one word and takes one in each cycle.
class FourierMemory {
 public:
  WithParity<Complex> words[4 * kMaxWords];  // public for pragmas to name

  Complex read(FourierAddress address) { return damage_.checked(words[address]); }

  void write(FourierAddress address, Complex word) {
#pragma HLS AGGREGATE variable = words
    words[address] = with_parity(word);
  }

  bool damaged() const { return damage_.is_set(); }

  void wipe_step(unsigned step) {
    write(FourierAddress::wrap(step), {0, 0});
    damage_.clear();
  }

 private:
  DamageFlag damage_;
};

// What a polynomial can be multiplied by, word by word.
struct TableFactor {
  enum Table : uint8_t { kRoots, kInverseNorm, kBasisF, kBasisG };

  Table table;
  bool is_negated;
  bool is_conjugated;
};

constexpr TableFactor kInverseNorm = {TableFactor::kInverseNorm, false,
                                      false};                          // 1 / (f f* + g g*)
constexpr TableFactor kBasisF = {TableFactor::kBasisF, false, false};  // FFT(f)
constexpr TableFactor kBasisG = {TableFactor::kBasisG, false, false};  // FFT(g)

constexpr TableFactor minus(TableFactor factor) {
  return {factor.table, true, factor.is_conjugated};
}
constexpr TableFactor adjoint(TableFactor factor) {
  return {factor.table, factor.is_negated, true};
}

class FactorTables {
 public:
  using Index = Unsigned<9>;

  Complex read(TableFactor factor, Index index) {
    const WithParity<Complex> basis =
        basis_[(factor.table == TableFactor::kBasisG) * kMaxWords | index];
    const WithParity<Real> inverse = inverse_norm_[index];
    damage_.note(basis.is_damaged() || inverse.is_damaged());
    Complex word =
        select(factor.table == TableFactor::kRoots, kTwiddles[index], {inverse.value, 0.0});
    word = select(factor.table >= TableFactor::kBasisF, basis.value, word);
    word = select(factor.is_negated, negate(word), word);
    return select(factor.is_conjugated, conjugate(word), word);
  }

  void write_basis(bool is_g, Index index, Complex word) {
#pragma HLS AGGREGATE variable = basis_
    basis_[is_g * kMaxWords | index] = with_parity(word);
  }

  void write_inverse_norm(Index index, Real inverse) {
#pragma HLS AGGREGATE variable = inverse_norm_
    inverse_norm_[index] = with_parity(inverse);
  }

  bool damaged() const { return damage_.is_set(); }

  void wipe_step(unsigned step) {
    write_basis((step & kMaxWords) != 0, Index::wrap(step), {0, 0});
    write_inverse_norm(Index::wrap(step), 0);
    damage_.clear();
  }

 private:
  WithParity<Complex> basis_[2 * kMaxWords];
  WithParity<Real> inverse_norm_[kMaxWords];
  DamageFlag damage_;
};

}  // namespace keygen
}  // namespace falcon

#endif  // FALCON_KEYGEN_FOURIER_MEMORY_H_
