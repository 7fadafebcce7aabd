// Kernels whose cycles, reset or failure a test observes, so that they have no native twin.
#include "support.h"

namespace {

template <int kInterval>
void cubes(Stream& in, Stream& out) {
  for (uint16_t left = uint16_t(in.read()); left != 0; --left) {
#pragma HLS PIPELINE II = kInterval
    const uint64_t word = left;
    out.write(word * word * word);
  }
}

void counters(Stream&, Stream& out) {
  static uint32_t restored = 10;
  static uint32_t kept = 20;
#pragma HLS RESET variable = restored
  out.write(restored++);
  out.write(kept++);
}

// Each pragma is true of some jobs and false of others.
void between_iterations(Stream& in, Stream& out) {
  static uint64_t data[128];
  const unsigned stride = in.read() & 1;
  for (unsigned i = 0; i < 8; ++i) {
#pragma HLS PIPELINE II = 1
#pragma HLS DEPENDENCE variable = data inter false  // stride 0
    data[i * stride] = data[i * stride] * data[i * stride] + 1;
  }
  out.write(data[7]);
}

void at_a_distance(Stream& in, Stream& out) {
  static uint64_t data[128];
  const unsigned distance = in.read() & 15;
  for (unsigned i = 16; i < 32; ++i) {
#pragma HLS PIPELINE II = 1
#pragma HLS DEPENDENCE variable = data inter true distance = 8  // distance 1
    data[i] = data[i - distance] * data[i - distance] + 1;
  }
  out.write(data[31]);
}

void within_an_iteration(Stream& in, Stream& out) {
  static uint64_t data[128];
  const unsigned offset = in.read() & 63;
  for (unsigned i = 0; i < 8; ++i) {
#pragma HLS PIPELINE II = 4
#pragma HLS DEPENDENCE variable = data intra false  // offset 0
    const uint64_t word = in.read();
    data[i] = word * word * word;
    out.write(data[i + offset]);
  }
}

}  // namespace

void top(Stream& in, Stream& out) {
  switch (in.read()) {
    KERNEL(0, cubes<1>);
    KERNEL(1, cubes<3>);
    KERNEL(2, counters);
    KERNEL(3, between_iterations);
    KERNEL(4, at_a_distance);
    KERNEL(5, within_an_iteration);
    default:
      break;
  }
}
