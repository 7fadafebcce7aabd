// BaseSampler (specification 1.2, algorithm 12).
#ifndef FALCON_SIGN_SAMPLER_BASE_SAMPLER_H_
#define FALCON_SIGN_SAMPLER_BASE_SAMPLER_H_

#include <stdint.h>

namespace falcon {
namespace signer {

// How many entries of the table RCDT exceed a 72-bit number.
inline uint8_t base_sampler(uint8_t high, uint64_t low) {
  constexpr unsigned kEntries = 18;
  static const uint8_t kHigh[kEntries] = {0xA3, 0x54, 0x22, 0x0A, 0x02};
  static const uint64_t kLow[kEntries] = {
      0xF7F42ED3AC391802, 0xD32B181F3F7DDB82, 0x7DCDD0934829C1FF, 0xD1754377C7994AE4,
      0x95846CAEF33F1F6F, 0x774AC754ED74BD5F, 0x1024DD542B776AE4, 0x01A1FFDC65AD63DA,
      0x001F80D88A7B6428, 0x0001C3FDB2040C69, 0x000012CF24D031FB, 0x000000949F8B091F,
      0x00000003665DA998, 0x000000000EBF6EBB, 0x00000000002F5D7E, 0x0000000000007098,
      0x00000000000000C6, 0x0000000000000001};
  // The table falls, so the count is the place of the last entry that is larger.
  const uint64_t top = uint64_t(high) << 28 | low >> 36, bottom = low & 0xFFFFFFFFF;
  uint8_t z0 = 0;
  bool next_larger = false;
  for (unsigned count = kEntries; count != 0; --count) {
#pragma HLS UNROLL
    const uint64_t entry_top = uint64_t(kHigh[count - 1]) << 28 | kLow[count - 1] >> 36;
    const uint64_t entry_bottom = kLow[count - 1] & 0xFFFFFFFFF;
    const bool larger = (top < entry_top) | ((top == entry_top) & (bottom < entry_bottom));
    z0 |= larger && !next_larger ? count : 0;
    next_larger = larger;
  }
  return z0;
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_SAMPLER_BASE_SAMPLER_H_
