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

// Gives and takes both operands of a butterfly in one cycle. A word lives in one of two banks, by
// whether its address has an even or an odd count of set bits, so two addresses that differ in one
// bit never collide.
class FourierMemory {
 public:
  WithParity<Complex> banks[2][2 * kMaxWords];  // public for pragmas to name

  // `second` must lie in the other bank than `first`.
  ComplexPair read_pair(FourierAddress first, FourierAddress second) {
    const bool crossed = bank_of(first);
#ifndef __SYNTHESIS__
    assert(bank_of(second) != crossed);
#endif
    const Complex even = read_bank(0, crossed ? +second : +first);
    const Complex odd = read_bank(1, crossed ? +first : +second);
    return {select(crossed, odd, even), select(crossed, even, odd)};
  }

  // `second` must lie in the other bank than `first`, unless only the first is written.
  void write_pair(FourierAddress first, FourierAddress second, ComplexPair words,
                  bool write_second = true) {
#pragma HLS ARRAY_PARTITION variable = banks complete dim = 1
#pragma HLS AGGREGATE variable = banks
    const bool crossed = bank_of(first);
#ifndef __SYNTHESIS__
    assert(!write_second || bank_of(second) != crossed);
#endif
    const Complex even = select(crossed, words.second, words.first);
    const Complex odd = select(crossed, words.first, words.second);
    if (write_second || !crossed) banks[0][(crossed ? +second : +first) / 2] = with_parity(even);
    if (write_second || crossed) banks[1][(crossed ? +first : +second) / 2] = with_parity(odd);
  }

  // Takes the read port of both banks.
  Complex read(FourierAddress address) {
    Complex word = {0, 0};
    for (unsigned bank = 0; bank < 2; ++bank) {
#pragma HLS UNROLL
      if (bank == bank_of(address)) word = read_bank(bank, address);
    }
    return word;
  }

  // Takes the write port of both banks.
  void write(FourierAddress address, Complex word) {
    write_pair(address, address, {word, word}, false);
  }

  bool damaged() const { return damage_.is_set(); }

  void wipe_step(unsigned step) {
    for (unsigned bank = 0; bank < 2; ++bank) {
#pragma HLS UNROLL
      banks[bank][step % (2 * kMaxWords)] = with_parity(Complex{0, 0});
    }
    damage_.clear();
  }

 private:
  static bool bank_of(FourierAddress address) { return parity_of(uint32_t{address}); }

  Complex read_bank(unsigned bank, FourierAddress address) {
    const WithParity<Complex> word = banks[bank][address / 2];
    damage_.note(word.is_damaged());
    return word.value;
  }

  DamageFlag damage_;
};

// What a polynomial can be multiplied by, word by word.
struct TableFactor {
  enum Table : uint8_t { kRoots, kOne, kInverseNorm, kBasisF, kBasisG };

  Table table;
  bool is_negated;
  bool is_conjugated;
};

constexpr TableFactor kOne = {TableFactor::kOne, false, false};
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
    const Complex real = {factor.table == TableFactor::kOne ? 1.0 : inverse.value, 0.0};
    Complex word = select(factor.table == TableFactor::kRoots, kTwiddles[index], real);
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
