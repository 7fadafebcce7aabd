// The random bytes that wait for the sampler. Each context has room for two buffers, so that one
// fills while the other is read.
#ifndef FALCON_SIGN_SAMPLER_RANDOM_RING_H_
#define FALCON_SIGN_SAMPLER_RANDOM_RING_H_

#include "sign/generator/chacha20.h"

namespace falcon {
namespace signer {

// A place in a context's stream, modulo eight buffers. The count goes on from one seed to the next.
using BufferNumber = Unsigned<3>;
using Position = Below<8 * kBufferBytes>;

inline Position advance(Position position, unsigned bytes) {
  return Position::wrap(position + bytes);
}
inline BufferNumber buffer_of(Position position) { return position / kBufferBytes; }

// Twelve bytes of a stream, little-endian.
struct Window {
  uint64_t low;
  uint32_t high;
};

struct RandomRing {
  // Of 32-bit words, so that any 13 bytes in a row can be read at once.
  static constexpr unsigned kBanks = 4;
  static constexpr unsigned kContextRows = 2 * kBufferWords / kBanks;
  static constexpr unsigned kRows = kLaneContexts * kContextRows;

  // The four words from that of a position on, as the banks give them.
  struct Words {
    WithParity<uint32_t> from_bank[kBanks];

    WithParity<uint32_t> word(unsigned number) const {
      WithParity<uint32_t> chosen = from_bank[0];
      for (unsigned bank = 1; bank < kBanks; ++bank) {
#pragma HLS UNROLL
        if (bank == number % kBanks) chosen = from_bank[bank];
      }
      return chosen;
    }

    Window window(Position position) const {
      const unsigned first = position / 4, skip = 8 * (position % 4);
      const uint32_t words[kBanks] = {word(first).value, word(first + 1).value,
                                      word(first + 2).value, word(first + 3).value};
      uint32_t aligned[kBanks - 1];
      for (unsigned i = 0; i < kBanks - 1; ++i) {
#pragma HLS UNROLL
        aligned[i] = uint32_t((uint64_t{words[i + 1]} << 32 | words[i]) >> skip);
      }
      return {uint64_t{aligned[1]} << 32 | aligned[0], aligned[2]};
    }

    bool is_damaged() const {
      return from_bank[0].is_damaged() || from_bank[1].is_damaged() || from_bank[2].is_damaged() ||
             from_bank[3].is_damaged();
    }
  };

  Words read(LaneContext context, Position position) const {
    Words words;
    for (unsigned bank = 0; bank < kBanks; ++bank) {
#pragma HLS UNROLL
      words.from_bank[bank] = banks[bank][row_of(context, position / 4 + kBanks - 1 - bank)];
    }
    return words;
  }

  void write(RandomWord arrived, BufferNumber buffer) {
    for (unsigned bank = 0; bank < kBanks; ++bank) {
#pragma HLS UNROLL
      if (bank == arrived.place % kBanks) {
        banks[bank][row_of(arrived.context, buffer * kBufferWords + arrived.place)] = arrived.word;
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

  static unsigned row_of(LaneContext context, unsigned word) {
    return index_below<kLaneContexts>(context) * kContextRows + word / kBanks % kContextRows;
  }

  WithParity<uint32_t> banks[kBanks][kRows];
};

// How far each context's stream has been written and read. The sampler has always asked for the
// buffer that it reads in, and the one after it.
struct RingProgress {
  RingProgress() {
#pragma HLS ARRAY_PARTITION variable = next_candidate complete
#pragma HLS ARRAY_PARTITION variable = filled complete
    for (unsigned context = 0; context < kLaneContexts; ++context) {
#pragma HLS UNROLL
      next_candidate[context] = 0;
      filled[context] = 2;
    }
  }

  // After a new seed, the previous one's last two buffers may still be on their way.
  bool has_arrived(LaneContext context, Position position) const {
    const BufferNumber ahead = BufferNumber::wrap(filled[context] - buffer_of(position));
    return ahead == 1 || ahead == 2;
  }

  Position next_candidate[kLaneContexts];
  BufferNumber filled[kLaneContexts];  // the first buffer that is not
};

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_SAMPLER_RANDOM_RING_H_
