// The random bytes that wait for the sampler. Each context has room for two buffers, so that one
// fills while the other is read.
#ifndef FALCON_SIGN_SAMPLER_RANDOM_RING_H_
#define FALCON_SIGN_SAMPLER_RANDOM_RING_H_

#include "sign/generator/generator.h"

namespace falcon {
namespace signer {

// A place in a context's stream, modulo eight buffers. The count goes on from one seed to the next.
using BufferNumber = Unsigned<3>;
using Position = Below<8 * kBufferBytes>;

inline Position advance(Position position, unsigned bytes) {
  return Position::wrap(position + bytes);
}
inline BufferNumber buffer_of(Position position) { return position / kBufferBytes; }
inline Position buffers_after(Position position, unsigned buffers) {
  return BufferNumber::wrap(buffer_of(position) + buffers) * kBufferBytes;
}

// Whether the 32 bytes from `position` on have come, if `unfilled` is the first buffer that has
// not. After a new seed, the previous one's last buffer may still be on its way.
inline bool has_arrived(Position position, BufferNumber unfilled) {
  const BufferNumber ahead = BufferNumber::wrap(unfilled - buffer_of(position));
  return ahead == 2 || (ahead == 1 && position % kBufferBytes / 32 != kBufferBytes / 32 - 1);
}

// Twelve bytes of a stream, little-endian.
struct Window {
  uint64_t low;
  uint32_t high;
};

struct RandomRing {
  // Of 32-bit words, so that any 13 bytes in a row can be read at once.
  static constexpr unsigned kBanks = 4;
  static constexpr unsigned kContextRows = 2 * kBufferWords / kBanks;
  static constexpr unsigned kRows = kGroupContexts * kContextRows;

  // The four words from that of a position on, as the banks give them.
  struct Words {
    WithParity<uint32_t> from_bank[kBanks];

    // The banks make a circle of 16 bytes, which turns by 8, 4, 2 and 1.
    Window window(Position position) const {
      uint64_t low = uint64_t{from_bank[1].value} << 32 | from_bank[0].value;
      uint64_t high = uint64_t{from_bank[3].value} << 32 | from_bank[2].value;
      for (unsigned step = 0; step < 4; ++step) {
#pragma HLS UNROLL
        const unsigned bytes = 8 >> step, bits = 8 * bytes;
        const uint64_t turned_low = low >> (bits - 1) >> 1 | high << (64 - bits);
        const uint64_t turned_high = high >> (bits - 1) >> 1 | low << (64 - bits);
        low = (position & bytes) != 0 ? turned_low : low;
        high = (position & bytes) != 0 ? turned_high : high;
      }
      return {low, uint32_t(high)};
    }
  };

  Words read(GroupContext owner, Position position) const {
    Words words;
    for (unsigned bank = 0; bank < kBanks; ++bank) {
#pragma HLS UNROLL
      words.from_bank[bank] = banks[bank][row_of(owner, position / 4 + kBanks - 1 - bank)];
    }
    return words;
  }

  void write(const RandomWords& arrived, BufferNumber buffer) {
    const unsigned row = row_of(arrived.owner, buffer * kBufferWords + arrived.place);
    for (unsigned bank = 0; bank < kBanks; ++bank) {
#pragma HLS UNROLL
      if (bank / kRoundsAtOnce == arrived.place % kBanks / kRoundsAtOnce) {
        banks[bank][row] = arrived.at[bank % kRoundsAtOnce];
      }
    }
  }

  void wipe() {
  wipe_ring:
    for (Below<kRows + 1> row = 0; row != kRows; ++row) {
#pragma HLS PIPELINE II = 1
      for (unsigned bank = 0; bank < kBanks; ++bank) {
#pragma HLS UNROLL
        banks[bank][row] = {};
      }
    }
  }

  static unsigned row_of(GroupContext owner, unsigned word) {
    return owner.index() * kContextRows | word / kBanks % kContextRows;
  }

  WithParity<uint32_t> banks[kBanks][kRows];
};

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_SAMPLER_RANDOM_RING_H_
