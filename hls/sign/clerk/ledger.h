// What the clerk keeps of keys, and of the jobs that it has taken and not yet answered.
#ifndef FALCON_SIGN_CLERK_LEDGER_H_
#define FALCON_SIGN_CLERK_LEDGER_H_

#include "sign/clerk/lattice.h"
#include "sign/reader/reader.h"

namespace falcon {
namespace signer {

// One job. Even one that signs nothing takes a context, which keeps its answer in its turn.
struct Entry {
  Order::Kind kind;
  Status status;
  Key key;
  Unsigned<2> format;
};

// How far the lane has come with a context's current attempt.
struct Sampled {
  Unsigned<2> polynomials;  // z1, and then z0
  bool gave_up;
};

struct Ledger {
  static constexpr unsigned kContextRoom = 128;
  static_assert(kSigningWords <= kContextRoom && kContextWords <= kContextRoom,
                "a job's words fit");

  CheckedWord& word(Context context, unsigned index) {
    return words[index_below<kSignContexts>(context) * kContextRoom + index];
  }

  bool holds(unsigned slot, uint32_t handle) const {
    // GUARD: empty_slot, handle_match
    return (loaded_slots >> slot) % 2 != 0 && handle == handles[slot];
  }

  void keep(unsigned slot, uint32_t handle) {
    loaded_slots |= 1u << slot;
    handles[slot] = handle;
  }

  // Forgets every job, and the keys in the slots that `extent` covers.
  void wipe(Wipe extent, unsigned slot) {
    constexpr unsigned kWords = kSignContexts * kContextRoom;
    constexpr unsigned kSteps = Ring::kWipeSteps > kWords ? Ring::kWipeSteps : kWords;
    constexpr unsigned kStepsEach = Ring::kWipeSteps / kPolynomials;
    bool keeps[kKeySlots];
#pragma HLS ARRAY_PARTITION variable = keeps complete
    for (unsigned each = 0; each < kKeySlots; ++each) {
#pragma HLS UNROLL
      keeps[each] = extent != Wipe::kAllKeys && each != slot;
      if (!keeps[each]) {
        handles[each] = 0;
        loaded_slots &= ~(1u << each);
      }
    }
  wipe_ledger:
    for (Below<kSteps + 1> step = 0; step != kSteps; ++step) {
#pragma HLS PIPELINE II = 1
      const unsigned polynomial = step / kStepsEach % kPolynomials;
      bool is_kept = false;
      for (unsigned part = 0; part < 3 * kKeySlots; ++part) {
#pragma HLS UNROLL
        is_kept |= keeps[part / 3] && polynomial == place_of(part / 3, KeyPart(part % 3));
      }
      // GUARD: wipe_residues
      if (!is_kept) ring.wipe_step(step);
      // GUARD: wipe_waiting_seeds
      words[step % kWords] = {};
      entries[step % kSignContexts] = {};
      sampled[step % kSignContexts] = {};
    }
  }

  uint8_t loaded_slots;  // a bit for each
  uint32_t handles[kKeySlots];
  Ring ring;
  Entry entries[kSignContexts];
  Sampled sampled[kSignContexts];
  CheckedWord words[kSignContexts * kContextRoom];  // as the reader sent them
};

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_CLERK_LEDGER_H_
