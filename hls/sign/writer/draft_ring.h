// Which of the writer's drafts is whose.
#ifndef FALCON_SIGN_WRITER_DRAFT_RING_H_
#define FALCON_SIGN_WRITER_DRAFT_RING_H_

#include "sign/contexts.h"

namespace falcon {
namespace signer {

// One is enough, unless jobs overtake the oldest (scheme.h). Then about half of the jobs that the
// signer holds can do so in the time of a second attempt.
constexpr unsigned kDrafts = kAttemptsOftenFail ? 1u << bits_to_count(kSignContexts) : 1;

// Two fit in the time that the finisher takes for a job, so drafts that have waited dwindle.
constexpr unsigned kAnswersBetweenDrafts = kDrafts == 1 ? 1 : 2;

// The oldest job has a draft, and those that have overtaken it have the following ones.
class DraftRing {
 public:
  unsigned oldest() const { return kDrafts == 1 ? 0 : +oldest_; }
  unsigned newest() const { return (oldest_ + overtakers_) % kDrafts; }
  bool has_overtakers() const { return kDrafts != 1 && overtakers_ != 0; }
  bool is_full() const { return overtakers_ == kDrafts - 1; }

  void add_overtaker() { ++overtakers_; }

  void drop_oldest() {
    if (!has_overtakers()) return;
    oldest_ = (oldest_ + 1) % kDrafts;
    --overtakers_;
  }

 private:
  Below<kDrafts> oldest_ = 0;
  Below<kDrafts> overtakers_ = 0;
};

}  // namespace signer
}  // namespace falcon

#endif  // FALCON_SIGN_WRITER_DRAFT_RING_H_
