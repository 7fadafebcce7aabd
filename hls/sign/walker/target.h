// The target t = (c, 0) B^-1 = (-c F / q, c f / q) (specification 1.2, algorithm 10, line 3).
#ifndef FALCON_SIGN_WALKER_TARGET_H_
#define FALCON_SIGN_WALKER_TARGET_H_

#include "sign/butterflies/pass.h"

namespace falcon {
namespace signer {

// The pass that a ticket calls for before ffSampling. The point c is transformed in the place of
// t0.
inline Pass target_pass(Ticket ticket) {
  const Key key = ticket.key;
  const Level level = ticket.level;
  const Address t0 = node_of(ticket, key.logn()), t1 = t0 | 1;

  Pass pass = {};
  switch (ticket.step) {
    case Step::kLoadPoint:
      pass = followed_by(first_fft_layer(key, t0), ticket, Step::kFftLayer, level - 1);
      break;
    case Step::kFftLayer:
      pass = followed_by(fft_layer(key, t0, level), ticket,
                         level == 2 ? Step::kRightTarget : Step::kFftLayer, level - 1);
      break;
    case Step::kRightTarget:
      pass = followed_by(multiply_over_q(key.words(), t1, t0, key_page(kPageOfSmallF)), ticket,
                         Step::kLeftTarget, key.logn());
      break;
    case Step::kLeftTarget:
      pass = followed_by(multiply_over_q(key.words(), t0, t0, -key_page(kPageOfBigF)), ticket,
                         Step::kSplit, level);
      break;
    default:
      break;
  }
  return pass;
}

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_WALKER_TARGET_H_
