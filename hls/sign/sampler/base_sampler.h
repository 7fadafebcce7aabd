// BaseSampler (specification 1.2, algorithm 12), in two steps.
#ifndef FALCON_SIGN_SAMPLER_BASE_SAMPLER_H_
#define FALCON_SIGN_SAMPLER_BASE_SAMPLER_H_

#include <stdint.h>

#include "common/sized.h"

namespace falcon {
namespace signer {

constexpr unsigned kBaseEntries = 18;

// Bit i says whether entry i of the table RCDT exceeds a 72-bit number.
inline Unsigned<kBaseEntries> larger_entries(uint8_t high, uint64_t low) {
  static const uint8_t kHigh[kBaseEntries] = {0xA3, 0x54, 0x22, 0x0A, 0x02};
  static const uint64_t kLow[kBaseEntries] = {
      0xF7F42ED3AC391802, 0xD32B181F3F7DDB82, 0x7DCDD0934829C1FF, 0xD1754377C7994AE4,
      0x95846CAEF33F1F6F, 0x774AC754ED74BD5F, 0x1024DD542B776AE4, 0x01A1FFDC65AD63DA,
      0x001F80D88A7B6428, 0x0001C3FDB2040C69, 0x000012CF24D031FB, 0x000000949F8B091F,
      0x00000003665DA998, 0x000000000EBF6EBB, 0x00000000002F5D7E, 0x0000000000007098,
      0x00000000000000C6, 0x0000000000000001};
  const uint64_t top = uint64_t(high) << 28 | low >> 36, bottom = low & 0xFFFFFFFFF;
  uint32_t larger = 0;
  for (unsigned entry = 0; entry < kBaseEntries; ++entry) {
#pragma HLS UNROLL
    const uint64_t entry_top = uint64_t(kHigh[entry]) << 28 | kLow[entry] >> 36;
    const uint64_t entry_bottom = kLow[entry] & 0xFFFFFFFFF;
    larger |= ((top < entry_top) | ((top == entry_top) & (bottom < entry_bottom))) << entry;
  }
  return larger;
}

struct BaseSample {
  Unsigned<5> z0;  // 0..18
  Unsigned<9> square;
};

// z0 is how many entries are larger. The table falls, so that is the place of the last of them.
inline BaseSample base_sampler(Unsigned<kBaseEntries> larger) {
  unsigned z0 = 0, square = 0;
  for (unsigned count = 1; count <= kBaseEntries; ++count) {
#pragma HLS UNROLL
    const bool is_last = (larger >> (count - 1)) % 4 == 1;
    z0 |= is_last ? count : 0;
    square |= is_last ? count * count : 0;
  }
  return {z0, square};
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_SAMPLER_BASE_SAMPLER_H_
