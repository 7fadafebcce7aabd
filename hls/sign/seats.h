// A context as the clerk knows it, and where its job lies in a memory.
#ifndef FALCON_SIGN_SEATS_H_
#define FALCON_SIGN_SEATS_H_

#include "sign/lanes.h"

namespace falcon {
namespace signer {

// index_below(), for any count.
template <unsigned kCount>
constexpr unsigned one_of(unsigned index) {
  return index_below<kCount == 1 ? 1 : 1u << bits_to_count(kCount)>(index);
}

struct Seat {
  Lane lane;
  LaneContext context;

  unsigned number() const { return one_of<kContexts>(context_of(lane, context)); }
  Seat twin() const { return {lane, context ^ 1}; }

  // Jobs take the lanes in turn, and in each the even contexts before the odd ones. So twins are
  // kSignContexts jobs apart.
  Seat next() const {
    if (lane != kSignLanes - 1) return {lane + 1, context};
    return {0, context < kLaneContexts - 2 ? context + 2 : ~context & 1};
  }
};

// The place of a job's word `index`, in a memory that has kEach words for each context.
template <unsigned kEach>
unsigned place_at(unsigned context, bool is_large, unsigned index) {
  if (is_large) context = (context & ~1u) | index_below<2>(index / kEach);
  return context * kEach + index % kEach;
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_SEATS_H_
