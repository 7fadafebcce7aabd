// The clerk's queue, with jobs, lanes and a finisher that take their steps in a random order;
// and what the clerk counts on in a lane.
#include "sign/clerk/queue.h"

#include <deque>
#include <memory>
#include <random>
#include <set>

#include "check.h"
#include "sign/butterflies/integer_operands.h"
#include "sign/butterflies/workspace.h"
#include "solmae/attempt_limit.h"

namespace {

using namespace falcon;
using namespace falcon::signer;

// In percent.
struct Mix {
  unsigned large, refused, failing;
};

class Trial {
 public:
  explicit Trial(Mix mix) : mix_(mix) {}

  void run() {
    for (unsigned step = 0; step < 200000; ++step) {
      const unsigned choice = random_() % 8;
      if (choice < 3) admit();
      if (choice == 3) end_attempt();
      if (choice == 4) judge();
      while (queue_.can_start(false)) start();
      CHECK(jobs_.empty() || !sampling_.empty() || queue_.is_oldest_ready(*ledger_));
    }
    CHECK(answered_ > 1000);
  }

  size_t most_jobs = 0;

 private:
  struct Job {
    Seat seat;
    bool is_large, signs;
  };

  bool happens(unsigned percent) { return random_() % 100 < percent; }

  void admit() {
    const Job job = {queue_.next_free, happens(mix_.large), !happens(mix_.refused)};
    const Key key = {0, job.is_large, Scheme::kFalcon};
    if (queue_.length == kContexts || !queue_.can_admit(*ledger_, key)) return;
    for (const Job& other : jobs_) {
      CHECK(other.seat.number() != job.seat.number());
      CHECK(other.seat.number() != job.seat.twin().number() || (!other.is_large && !job.is_large));
    }
    ledger_->entries[job.seat.number()] = {job.signs ? Order::kSign : Order::kRefuse, 0, key, 0};
    queue_.push(job.signs);
    jobs_.push_back(job);
    most_jobs = std::max(most_jobs, jobs_.size());
  }

  void start() {
    const Attempt attempt = queue_.start();
    CHECK((attempt.number == 0 ? jobs_.back() : jobs_.front()).seat.number() ==
          attempt.seat.number());
    CHECK(attempt.number == queue_.oldest.number);  // so no other job begins during a retry
    CHECK(sampled_.count(attempt.seat.number()) == 0);
    CHECK(sampling_.insert(attempt.seat.number()).second);
  }

  void end_attempt() {
    if (sampling_.empty()) return;
    const auto chosen = std::next(sampling_.begin(), long(random_() % sampling_.size()));
    queue_.note_sampled(*ledger_, lane_of(*chosen), {within_lane(*chosen), {}});
    sampled_.insert(*chosen);
    sampling_.erase(chosen);
  }

  void judge() {
    if (!queue_.is_oldest_ready(*ledger_)) return;
    const Job job = jobs_.front();
    CHECK(queue_.oldest.seat.number() == job.seat.number());
    if (job.signs) {
      CHECK(sampled_.erase(job.seat.number()) == 1);
      queue_.note_finished(*ledger_, job.seat);
      if (queue_.oldest.number != kMaxAttempts - 1 && happens(mix_.failing)) {
        queue_.try_again();
        CHECK(queue_.can_start(false));
        return;
      }
    }
    queue_.pop();
    jobs_.pop_front();
    ++answered_;
  }

  Mix mix_;
  std::mt19937 random_{1};
  std::unique_ptr<Ledger> ledger_ = std::make_unique<Ledger>();
  Queue queue_;
  std::deque<Job> jobs_;
  std::set<unsigned> sampling_, sampled_;  // contexts
  unsigned answered_ = 0;
};

void no_context_is_used_twice() {
  for (const Mix mix : {Mix{0, 0, 0}, Mix{100, 0, 10}, Mix{10, 10, 10}, Mix{50, 30, 60}}) {
    Trial trial(mix);
    trial.run();
    CHECK(trial.most_jobs == (mix.large == 100 ? kSignContexts : kContexts));
  }
}

void solmaes_limit_holds_back_only_its_own_new_jobs() {
  const Key own = {0, false, Scheme::kSolmae}, falcons = {0, false, Scheme::kFalcon};
  solmae::AttemptLimit<2> limit;
  Queue queue;
  const auto allows_more_after = [&](Key key) {
    limit.note_attempt(key);
    queue.start();
    return limit.allows(queue);
  };
  CHECK(allows_more_after(own));
  CHECK(!allows_more_after(own));
  queue.try_again();
  CHECK(limit.allows(queue));
  CHECK(!allows_more_after(own));
  queue.sampling = 1;
  CHECK(limit.allows(queue));
  CHECK(allows_more_after(falcons));
  CHECK(allows_more_after(own));
  CHECK(!allows_more_after(own));
}

// Over all levels, the nodes of jobs that can be under way together share no word of a workspace.
void no_word_is_used_twice() {
  for (unsigned large = 0; large < 1u << kLaneContexts / 2; ++large) {
    for (const unsigned twin_of_large : {0, 1}) {
      std::set<std::pair<unsigned, unsigned>> words;
      for (unsigned context = 0; context < kLaneContexts; ++context) {
        const Key key = {0, (large >> context / 2) % 2 != 0, Scheme::kFalcon};
        if (key.is_large && context % 2 == twin_of_large) continue;
        for (unsigned level = 1; level <= key.logn(); ++level) {
          for (unsigned word = 0; word < 1u << level; ++word) {
            const Address at = node_of(first_ticket(context, key), level) | word;
            CHECK(at.row() < Workspace::kRows && words.emplace(at.bank(), at.row()).second);
          }
        }
      }
    }
  }
}

void every_residue_reaches_a_lane_exactly() {
  for (unsigned residue = 0; residue < kQ; ++residue)
    CHECK(bits_of(ShortReal::of(residue).real()) == bits_of(Real(residue)));
}

}  // namespace

int main(int argc, char** argv) {
  return run_named_test(
      argc, argv,
      {{"no_context_is_used_twice", no_context_is_used_twice},
       {"solmaes_limit_holds_back_only_its_own_new_jobs",
        solmaes_limit_holds_back_only_its_own_new_jobs},
       {"no_word_is_used_twice", no_word_is_used_twice},
       {"every_residue_reaches_a_lane_exactly", every_residue_reaches_a_lane_exactly}});
}
