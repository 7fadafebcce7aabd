// Where a job keeps its point, its seeds and its samples, from its order to its answer.
//
// Each context has two seats, so that it can begin a job while the one before still waits for its
// answer. A context's memories hold one job of degree 1024, which therefore sits alone.
#ifndef FALCON_SIGN_SEATS_H_
#define FALCON_SIGN_SEATS_H_

#include "sign/lanes.h"

namespace falcon {
namespace signer {

constexpr unsigned kSeats = 2 * kSignContexts;

// index_below(), for any count.
template <unsigned kCount>
constexpr unsigned one_of(unsigned index) {
  return index_below<kCount == 1 ? 1 : 1u << bits_to_count(kCount)>(index);
}

// A seat, as its lane knows it.
struct LaneSeat {
  LaneContext context;
  bool side;

  unsigned number() const { return 2 * index_below<kLaneContexts>(context) + side; }
};

struct Seat {
  Lane lane;
  LaneContext context;
  bool side;

  LaneSeat in_lane() const { return {context, side}; }
  unsigned number() const {
    return one_of<kSignLanes>(lane) * 2 * kLaneContexts + in_lane().number();
  }
  Seat twin() const { return {lane, context, !side}; }

  // Jobs take the seats in this order, and so the lanes in turn.
  Seat next() const {
    if (lane != kSignLanes - 1) return {lane + 1, context, side};
    return context != kLaneContexts - 1 ? Seat{0, context + 1, side} : Seat{0, 0, !side};
  }
};

// The place of a job's word `index`, in a memory that has kEach words for each seat.
template <unsigned kEach, typename AnySeat>
unsigned place_at(AnySeat seat, bool is_large, unsigned index) {
  if (is_large) seat.side = index_below<2>(index / kEach) != 0;
  return seat.number() * kEach + index % kEach;
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_SEATS_H_
