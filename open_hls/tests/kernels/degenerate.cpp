// Loops and values that LLVM simplifies until little is left of them.
#include "support.h"

namespace {

// The inner loop dissolves, and its pragma must not pass to the outer one.
void pipeline_of_one_iteration(Stream& in, Stream& out) {
  const int count = in.read() & 1;
  for (int row = 0; row < 2; ++row) {
    for (int i = 0; i < count; ++i) {
#pragma HLS PIPELINE II = 1
      out.write(row);
    }
    while (in.read() & 1) out.write(7);
  }
  out.write(count);
}

void pipeline_of_no_iteration(Stream& in, Stream& out) {
  const uint64_t word = in.read();
  for (int i = 0; i < int((word & 1) >> 1); ++i) {
#pragma HLS PIPELINE II = 1
    out.write(in.read());
  }
  out.write(word);
}

void dependence_in_one_iteration(Stream& in, Stream& out) {
  static uint32_t data[100] = {1, 2};
  const uint64_t word = in.read();
  for (int i = 0; i < int(word & 1); ++i) {
#pragma HLS PIPELINE II = 1
#pragma HLS DEPENDENCE variable = data inter false
    data[i + (word >> 1 & 1)] += uint32_t(word);
  }
  out.write(data[word >> 2 & 1]);
}

// Memories that are never read, never written, or hold one value, and results that nothing uses.
void dead_and_constant(Stream& in, Stream& out) {
  __attribute__((unused)) static uint64_t never_read[100];
  static uint64_t never_written[100];
  static uint8_t only_zeros[100];
  static uint16_t single[1] = {9};
  const uint64_t word = in.read();
  in.read();
  never_read[word & 63] = bits_of(moderate(word) * 3);
  only_zeros[word & 63] = 0;
  out.write(never_written[word >> 8 & 63] + only_zeros[word >> 16 & 63]);
  out.write(single[word >> 63 >> 1]++);
}

}  // namespace

void top(Stream& in, Stream& out) {
  switch (in.read()) {
    KERNEL(0, pipeline_of_one_iteration);
    KERNEL(1, pipeline_of_no_iteration);
    KERNEL(2, dependence_in_one_iteration);
    KERNEL(3, dead_and_constant);
    default:
      break;
  }
}
