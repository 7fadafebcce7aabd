// Shared by the test kernels and the random programs. Each file defines `top`, which runs the
// kernel that the job's first word names; the other words are arbitrary.
#ifndef OPEN_HLS_TESTS_KERNELS_SUPPORT_H_
#define OPEN_HLS_TESTS_KERNELS_SUPPORT_H_

#include <hls_stream.h>
#include <stdint.h>

using Stream = hls::stream<uint64_t>;

union Binary64 {
  double value;
  uint64_t bits;
};

inline uint64_t bits_of(double value) {
  Binary64 both;
  both.value = value;
  return both.bits;
}

inline double double_of(uint64_t bits) {
  Binary64 both;
  both.bits = bits;
  return both.value;
}

// A magnitude in [2^-15, 2), from which a few operations reach neither infinity nor a subnormal.
inline double moderate(uint64_t bits) {
  return double_of((bits & 0x80FFFFFFFFFFFFFF) | 0x3F00000000000000);
}

template <int kBits>
int64_t sign_extend(uint64_t word) {
  return int64_t(word << (64 - kBits)) >> (64 - kBits);
}

// Folds a value into a checksum that depends on order.
inline uint64_t fold(uint64_t sum, uint64_t value) { return (sum << 7 | sum >> 57) + value; }

// Each kernel is a case of the switch in `top`, numbered from zero.
#define KERNEL(number, name) \
  case number:               \
    name(in, out);           \
    break

#endif  // OPEN_HLS_TESTS_KERNELS_SUPPORT_H_
