// The perturbation units draw for one attempt after another, so a retry waits behind every attempt
// in the lanes. Those that the units do not need to stay busy had better wait outside.
#ifndef FALCON_SOLMAE_ATTEMPT_LIMIT_H_
#define FALCON_SOLMAE_ATTEMPT_LIMIT_H_

#include "sign/clerk/queue.h"
#include "solmae/passes.h"

namespace falcon {
namespace solmae {

constexpr unsigned kAttemptsThatFillALane = 4;

// Falcon needs more to fill the lanes, so the limit holds only after kMost of SOLMAE's in a row.
template <unsigned kMost>
class AttemptLimit {
 public:
  void note_attempt(Key key) { in_a_row_ = key.is_falcon() ? 0 : in_a_row_ + (in_a_row_ != kMost); }

  bool allows(const Queue& queue) const {
    return queue.awaits_retry || queue.sampling < kMost || in_a_row_ != kMost;
  }

 private:
  Below<kMost + 1> in_a_row_ = 0;
};

}  // namespace solmae
}  // namespace falcon

#endif  // FALCON_SOLMAE_ATTEMPT_LIMIT_H_
