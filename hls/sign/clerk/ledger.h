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

// Whether the collector holds the whole of an attempt.
struct Sampled {
  bool is_complete;
  bool gave_up;
};

struct Ledger {
  static constexpr unsigned kSeatWords = 128;
  static_assert(kSigningWords <= kSeatWords && kContextWords <= kSeatWords, "a job's words fit");
  static constexpr unsigned kQuarters = 4;  // of a point, which a butterfly takes together
  static constexpr unsigned kSeatRows = kMaxDegree / 2 / kQuarters / kResidueGroup;
  static_assert(kSeatRows <= kSeatWords, "wipe() takes a step for each word");

  CheckedWord& word(Seat seat, unsigned index) {
    return words[seat.number() * kSeatWords + index_below<kSeatWords>(index)];
  }

  // Of a point's coefficient `index`.
  static unsigned quarter_of(Key key, unsigned index) {
    return index_below<kQuarters>((key.is_large ? index : 2 * index) / (kMaxDegree / kQuarters));
  }
  static unsigned row_of(Seat seat, Key key, unsigned index) {
    return place_at<kSeatRows>(seat.number(), key.is_large,
                               index % (kMaxDegree / kQuarters) / kResidueGroup);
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
    for (Below<kContexts * kSeatWords + 1> step = 0; step != kContexts * kSeatWords; ++step) {
#pragma HLS PIPELINE II = 1
      const unsigned seat = one_of<kContexts>(step / kSeatWords);
      const unsigned each = step % kKeySlots;
      if (extent == Wipe::kAllKeys || each == slot) {
        handles[each] = 0;
        loaded_slots &= ~(1u << each);
      }
      // GUARD: wipe_waiting_seeds
      words[one_of<kContexts * kSeatWords>(step)] = {};
      for (unsigned quarter = 0; quarter < kQuarters; ++quarter) {
#pragma HLS UNROLL
        // GUARD: wipe_points
        points[quarter][seat * kSeatRows + step % kSeatRows] = {};
      }
      entries[seat] = {};
      sampled[seat] = {};
    }
  }

  uint8_t loaded_slots;  // a bit for each
  uint32_t handles[kKeySlots];
  Entry entries[kContexts];
  Sampled sampled[kContexts];
  // As the reader sent them.
  CheckedResidues points[kQuarters][kContexts * kSeatRows];
  CheckedWord words[kContexts * kSeatWords];
};

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_CLERK_LEDGER_H_
