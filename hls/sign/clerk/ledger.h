// What the clerk keeps of keys, and of the jobs that it has taken and not yet answered.
#ifndef FALCON_SIGN_CLERK_LEDGER_H_
#define FALCON_SIGN_CLERK_LEDGER_H_

#include "sign/reader/reader.h"
#include "sign/seats.h"

namespace falcon {
namespace signer {

// One job. Even one that signs nothing takes a seat, which keeps its answer in its turn.
struct Entry {
  Order::Kind kind;
  Status status;
  Key key;
  Unsigned<2> format;
};

// Whether the collector holds a whole attempt at a seat.
struct Sampled {
  bool is_complete;
  bool gave_up;
};

struct Ledger {
  static constexpr unsigned kSeatWords = 128;
  static_assert(kSigningWords <= kSeatWords && kContextWords <= kSeatWords, "a job's words fit");
  static constexpr unsigned kSeatRows = kMaxWords / 2 / kResidueGroup;
  static_assert(kSeatRows <= kSeatWords, "wipe() takes a step for each word");
  static constexpr unsigned kLineRoom = 1u << bits_to_count(kSignContexts);

  CheckedWord& word(Seat seat, unsigned index) {
    return words[seat.number() * kSeatWords + index_below<kSeatWords>(index)];
  }

  // Of the coefficients j and j + n/2 of a point, each in its half.
  static unsigned row_of(Seat seat, Key key, unsigned j) {
    return place_at<kSeatRows>(seat, key.is_large, j / kResidueGroup);
  }

  bool holds(unsigned slot, uint32_t handle) const {
    // GUARD: empty_slot, handle_match
    return (loaded_slots >> slot) % 2 != 0 && handle == handles[index_below<kKeySlots>(slot)];
  }

  void keep(unsigned slot, uint32_t handle) {
    loaded_slots |= 1u << slot;
    handles[index_below<kKeySlots>(slot)] = handle;
  }

  // Forgets every job, and the keys in the slots that `extent` covers.
  void wipe(Wipe extent, unsigned slot) {
  wipe_ledger:
    for (Below<kSeats * kSeatWords + 1> step = 0; step != kSeats * kSeatWords; ++step) {
#pragma HLS PIPELINE II = 1
      const unsigned seat = one_of<kSeats>(step / kSeatWords);
      const unsigned each = step % kKeySlots;
      if (extent == Wipe::kAllKeys || each == slot) {
        handles[each] = 0;
        loaded_slots &= ~(1u << each);
      }
      // GUARD: wipe_waiting_seeds
      words[one_of<kSeats * kSeatWords>(step)] = {};
      for (unsigned half = 0; half < 2; ++half) {
#pragma HLS UNROLL
        // GUARD: wipe_points
        points[half][seat * kSeatRows + step % kSeatRows] = {};
      }
      entries[seat] = {};
      sampled[seat] = {};
      claims[seat / 2] = 0;
      line[step % kLineRoom] = {};
    }
  }

  uint8_t loaded_slots;  // a bit for each
  uint32_t handles[kKeySlots];
  Entry entries[kSeats];
  Sampled sampled[kSeats];
  // The jobs at each context whose first attempt is yet to end. The second waits for the first.
  Unsigned<2> claims[kSignContexts];
  Seat line[kLineRoom];  // of jobs that could begin
  // As the reader sent them.
  CheckedResidues points[2][kSeats * kSeatRows];
  CheckedWord words[kSeats * kSeatWords];
};

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_CLERK_LEDGER_H_
