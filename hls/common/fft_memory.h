// A memory of complex numbers that gives and takes both operands of a butterfly in one cycle.
//
// Declare it as `Complex memory[2][WORDS / 2]`, with `ARRAY_PARTITION variable=memory complete`.
// A word lives in the bank given by the parity of its address, so two addresses that differ in one
// bit never collide.
//
// A polynomial of degree n takes n/2 words, aligned to their number. In the coefficient domain,
// word j is f[j] + i f[j + n/2]; in the FFT domain the words are in the reference's order.
#ifndef FALCON_COMMON_FFT_MEMORY_H_
#define FALCON_COMMON_FFT_MEMORY_H_

#ifndef __SYNTHESIS__
#include <cassert>
#endif

#include "common/complex.h"

namespace falcon {

// For an address below 2^16.
inline bool bank_of(unsigned address) {
  address ^= address >> 8;
  address ^= address >> 4;
  address ^= address >> 2;
  return (address ^ (address >> 1)) & 1;
}

template <unsigned Rows>
unsigned row_of(unsigned address) {
  static_assert((Rows & (Rows - 1)) == 0, "the number of rows must be a power of two");
  return (address >> 1) & (Rows - 1);
}

// `second` must lie in the other bank than `first`.
template <unsigned Rows>
ComplexPair read_pair(const Complex (&memory)[2][Rows], unsigned first, unsigned second) {
  const bool crossed = bank_of(first);
#ifndef __SYNTHESIS__
  assert(bank_of(second) != crossed && first < 2 * Rows && second < 2 * Rows);
#endif
  const Complex even = memory[0][row_of<Rows>(crossed ? second : first)];
  const Complex odd = memory[1][row_of<Rows>(crossed ? first : second)];
  return {select(crossed, odd, even), select(crossed, even, odd)};
}

// `second` must lie in the other bank than `first`, unless only the first is written.
template <unsigned Rows>
void write_pair(Complex (&memory)[2][Rows], unsigned first, unsigned second, ComplexPair words,
                bool write_second = true) {
  const bool crossed = bank_of(first);
#ifndef __SYNTHESIS__
  assert(first < 2 * Rows && (!write_second || (bank_of(second) != crossed && second < 2 * Rows)));
#endif
  const Complex even = select(crossed, words.second, words.first);
  const Complex odd = select(crossed, words.first, words.second);
  if (write_second || !crossed) memory[0][row_of<Rows>(crossed ? second : first)] = even;
  if (write_second || crossed) memory[1][row_of<Rows>(crossed ? first : second)] = odd;
}

// Takes the read port of both banks. It reads only the word asked for, or a DEPENDENCE pragma would
// have to answer for its neighbour too.
template <unsigned Rows>
Complex read_word(const Complex (&memory)[2][Rows], unsigned address) {
  Complex word = {0, 0};
  for (unsigned bank = 0; bank < 2; ++bank) {
#pragma HLS UNROLL
    if (bank == bank_of(address)) word = memory[bank][row_of<Rows>(address)];
  }
  return word;
}

// Takes the write port of both banks.
template <unsigned Rows>
void write_word(Complex (&memory)[2][Rows], unsigned address, Complex word) {
  write_pair(memory, address, address, {word, word}, false);
}

}  // namespace falcon

#endif  // FALCON_COMMON_FFT_MEMORY_H_
