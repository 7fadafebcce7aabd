// A pipeline with a unit's adders and a ROM to itself: a sum and a difference of the same operands,
// and three reads of the ROM in a cycle.
#include "support.h"

namespace {

void butterflies(Stream& in, Stream& out) {
  static const double kFactors[4] = {0.5, -1.25, 3, 7};
#pragma HLS BIND_STORAGE variable = kFactors type = rom_2p impl = bram
  for (unsigned left = (in.read() & 15) + 1; left != 0; --left) {
#pragma HLS PIPELINE II = 1
    const uint64_t word = in.read();
    const double a = moderate(word), b = moderate(fold(word, word)) * kFactors[word & 3];
    const uint64_t others = bits_of(kFactors[word >> 2 & 3]) + bits_of(kFactors[word >> 4 & 3]);
    out.write(fold(fold(bits_of(a + b), bits_of(a - b)), others));
  }
}

}  // namespace

void top(Stream& in, Stream& out) {
  switch (in.read()) {
    KERNEL(0, butterflies);
    default:
      break;
  }
}
