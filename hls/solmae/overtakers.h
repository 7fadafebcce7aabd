// One of SOLMAE's attempts in 67 fails, and another takes as long as the finisher does for dozens
// of jobs. So while the oldest job tries again, those behind it go through the finisher, and their
// drafts and verdicts wait for their turn. sign/scheme.h says what each member is for.
#ifndef FALCON_SOLMAE_OVERTAKERS_H_
#define FALCON_SOLMAE_OVERTAKERS_H_

#include "sign/clerk/queue.h"
#include "sign/scheme.h"
#include "sign/writer/draft_ring.h"
#include "solmae/passes.h"

namespace falcon {
namespace solmae {

struct WaitingVerdicts {
  AttemptVerdict of_draft[kDrafts];
};

class Overtakers {
 public:
  explicit Overtakers(WaitingVerdicts& memory) : verdicts(memory) {}

  void note_retry(Seat oldest, Key key) {
    are_welcome_ = !key.is_falcon();
    if (!drafts_.has_overtakers()) next_ = oldest.next();
  }

  bool are_welcome() const { return are_welcome_; }

  // A job that signs nothing is never sampled, and so holds up those behind it.
  bool is_one_ready(const Ledger& ledger) const {
    return are_welcome_ && !drafts_.is_full() && ledger.sampled[next_.number()].is_complete;
  }

  void send_one_unless(bool is_oldest_ready) {
    is_one_with_finisher_ = !is_oldest_ready;
    if (is_one_with_finisher_) drafts_.add_overtaker();
  }

  bool is_one_with_finisher() const { return is_one_with_finisher_; }
  Seat seat() const { return next_; }

  void keep(AttemptVerdict verdict) {
    verdicts.of_draft[drafts_.newest()] = verdict;
    next_ = next_.next();
    is_one_with_finisher_ = false;
    answers_due_ = kAnswersBetweenDrafts;
  }

  void note_answer() {
    are_welcome_ = has_oldest_verdict_ = drafts_.has_overtakers();
    drafts_.drop_oldest();
    if (answers_due_ != 0) --answers_due_;
  }

  bool has_oldest_verdict() const { return has_oldest_verdict_ && !is_one_with_finisher_; }

  // All answers at once would keep the writer from its drafts, and so the finisher waiting.
  bool is_verdict_due(const Ledger& ledger) const {
    return has_oldest_verdict() && (answers_due_ != 0 || !is_one_ready(ledger));
  }

  AttemptVerdict take_oldest_verdict() {
    has_oldest_verdict_ = false;
    return verdicts.of_draft[drafts_.oldest()];
  }

  void wipe() {
  wipe_verdicts:
    for (Below<kDrafts + 1> draft = 0; draft != kDrafts; ++draft) {
#pragma HLS PIPELINE II = 1
      // GUARD: wipe_verdicts
      verdicts.of_draft[index_below<kDrafts>(draft)] = {};
    }
  }

  WaitingVerdicts& verdicts;

 private:
  DraftRing drafts_;  // in step with the writer's
  Seat next_ = {};    // of the first job that has not been through the finisher
  Below<kAnswersBetweenDrafts + 1> answers_due_ = 0;
  bool are_welcome_ = false;
  bool is_one_with_finisher_ = false;
  bool has_oldest_verdict_ = false;
};

}  // namespace solmae
}  // namespace falcon

#endif  // FALCON_SOLMAE_OVERTAKERS_H_
