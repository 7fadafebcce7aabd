// The seed keeper of a group: holds the seed and the block counter of each context's stream, and
// tells the generator which blocks make its next buffer.
#ifndef FALCON_SIGN_GENERATOR_SEED_KEEPER_H_
#define FALCON_SIGN_GENERATOR_SEED_KEEPER_H_

#include "sign/depths.h"
#include "sign/generator/generator.h"

namespace falcon {
namespace signer {

// From the sampler.
struct Refill {
  enum Kind : uint8_t {
    kNextBuffer,
    kFirstBuffers,  // two, of the clerk's next seed
    kWipe,
  } kind;
  GroupContext owner;
};

struct Seeds {
  static constexpr unsigned kStride = 8;
  static constexpr unsigned kNonce = chacha::kKeyWords, kCounter = kNonce + 1;

  CheckedWord& word(GroupContext owner, unsigned index) {
    return words[owner.index() * kStride + index];
  }

  CheckedWord words[kGroupContexts * kStride];
};

// A seed in registers.
struct Seed {
  uint64_t at[kSeedWords];
  bool is_damaged;
};

template <typename Stream>
void store_seed(Seeds& seeds, GroupContext owner, Stream* new_seeds) {
store_seed:
  for (Below<kSeedWords + 1> index = 0; index != kSeedWords; ++index) {
#pragma HLS PIPELINE II = 1
    seeds.word(owner, index) = read_from_lane<kGroupLanes>(new_seeds, owner.member);
  }
}

inline Seed load_seed(Seeds& seeds, GroupContext owner) {
  Seed seed = unspecified<Seed>();
  seed.is_damaged = false;
load_seed:
  for (Below<kSeedWords + 1> index = 0; index != kSeedWords; ++index) {
#pragma HLS PIPELINE II = 1
    const CheckedWord word = seeds.word(owner, index);
    chacha::shift_in(seed.at, word.value);
    seed.is_damaged |= word.is_damaged();
  }
  return seed;
}

// A block's tweak is the end of the seed's nonce, XOR its counter. Returns the next counter.
inline uint64_t order_blocks(hls::stream<BlockSet>& sets, Refill refill, const Seed& seed) {
  const bool wipes = refill.kind == Refill::kWipe;
  const Unsigned<5> blocks = wipes                                  ? kSetBlocks
                             : refill.kind == Refill::kFirstBuffers ? 2 * kBufferBlocks
                                                                    : kBufferBlocks;
  BlockSet set = unspecified<BlockSet>();
  set.kind = wipes ? BlockSet::kWipe : BlockSet::kBlocks;
  set.owner = refill.owner;
  set.is_damaged = seed.is_damaged;
  for (unsigned index = 0; index < chacha::kKeyWords; ++index) {
#pragma HLS UNROLL
    set.key.at[index] = seed.at[index];
  }
  uint64_t counter = seed.at[Seeds::kCounter];
order_blocks:
  for (Unsigned<5> block = 0; block != blocks; ++block) {
#pragma HLS PIPELINE II = 1 style = flp
    chacha::shift_in(set.tweaks, seed.at[Seeds::kNonce] ^ counter++);
    set.first = block % kBufferBlocks / kSetBlocks * kSetBlocks;
    if (block % kSetBlocks == kSetBlocks - 1) sets.write(set);
  }
  return counter;
}

template <unsigned kGroup>
void seed_keeper_unit(hls::stream<Refill>& refills, SeedStreams new_seeds,
                      hls::stream<BlockSet>& sets) {
#pragma HLS INLINE recursive
  static Seeds seeds;
#pragma HLS RESET variable = seeds off
#pragma HLS AGGREGATE variable = seeds.words
#if FALCON_SIGN_CONTEXTS / (FALCON_SIGN_LANES > 3 ? 2 : 1) <= 8  // at most 128 words
#pragma HLS BIND_STORAGE variable = seeds.words type = ram_s2p impl = lutram
#endif
  FALCON_EXPOSE(seeds);

  const Refill refill = refills.read();
  if (refill.kind == Refill::kWipe) {
  wipe_seeds:
    for (Below<kGroupContexts * Seeds::kStride + 1> row = 0; row != kGroupContexts * Seeds::kStride;
         ++row) {
#pragma HLS PIPELINE II = 1
      // GUARD: wipe_seeds
      seeds.words[row] = {};
    }
  } else if (refill.kind == Refill::kFirstBuffers) {
    store_seed(seeds, refill.owner, new_seeds + kGroup * kGroupLanes);
  }
  hls::fence({seeds.words}, {sets});
  const uint64_t counter = order_blocks(sets, refill, load_seed(seeds, refill.owner));
  if (refill.kind == Refill::kWipe) return scrub_registers();
  seeds.word(refill.owner, Seeds::kCounter) = with_parity(counter);
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_GENERATOR_SEED_KEEPER_H_
