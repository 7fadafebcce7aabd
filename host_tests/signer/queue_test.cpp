// The clerk's queue, with jobs, lanes and a finisher that take their steps in a random order.
#include "sign/clerk/queue.h"

#include <deque>
#include <map>
#include <memory>
#include <random>

#include "check.h"

namespace {

using namespace falcon;
using namespace falcon::signer;

unsigned context_at(Seat seat) { return seat.number() / 2; }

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
      while (queue_.can_start(*ledger_)) start();
      CHECK(jobs_.empty() || !sampling_.empty() || queue_.is_oldest_ready(*ledger_));
    }
    CHECK(answered_ > 1000);
  }

  unsigned early_starts = 0;  // before the answer to the context's last job
  unsigned loans = 0, late_retries = 0;

 private:
  struct Job {
    Seat seat;
    bool is_large, signs;
  };

  bool happens(unsigned percent) { return random_() % 100 < percent; }

  void admit() {
    const Job job = {queue_.next_free, happens(mix_.large), !happens(mix_.refused)};
    const Key key = {0, job.is_large, Scheme::kFalcon};
    if (queue_.length == kSeats || !queue_.has_seat_for(*ledger_, key)) return;
    for (const Job& other : jobs_) {
      CHECK(context_at(other.seat) != context_at(job.seat) ||
            (other.seat.side != job.seat.side && !other.is_large && !job.is_large));
    }
    ledger_->entries[job.seat.number()] = {job.signs ? Order::kSign : Order::kRefuse, 0, key, 0};
    queue_.push(*ledger_, job.signs);
    jobs_.push_back(job);
  }

  void start() {
    const Attempt attempt = queue_.start(*ledger_);
    const Seat at = attempt.sampled_at;
    const bool is_large = ledger_->entries[attempt.job.number()].key.is_large;
    CHECK(sampling_.emplace(context_at(at), at).second);
    CHECK(samples_.emplace(at.number(), attempt.job.number()).second);
    CHECK(!is_large || samples_.emplace(at.twin().number(), attempt.job.number()).second);
    early_starts += !is_large && samples_.count(at.twin().number()) != 0;
    loans += at.number() != attempt.job.number();
  }

  void end_attempt() {
    if (sampling_.empty()) return;
    const auto chosen = std::next(sampling_.begin(), long(random_() % sampling_.size()));
    queue_.note_sampled(*ledger_, chosen->second.lane, {chosen->second.in_lane(), {}});
    sampling_.erase(chosen);
  }

  void judge() {
    if (!queue_.is_oldest_ready(*ledger_)) return;
    const Job job = jobs_.front();
    const Seat at = queue_.oldest.sampled_at;
    CHECK(queue_.oldest.job.number() == job.seat.number());
    if (job.signs) {
      CHECK(samples_.at(at.number()) == job.seat.number());
      CHECK(sampling_.count(context_at(at)) == 0 || sampling_.at(context_at(at)).side != at.side);
      samples_.erase(at.number());
      if (job.is_large) samples_.erase(at.twin().number());
      queue_.note_finished(*ledger_);
      if (queue_.oldest.number != kMaxAttempts - 1 && happens(mix_.failing)) {
        queue_.try_again();
        late_retries += !queue_.can_start(*ledger_);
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
  std::map<unsigned, Seat> sampling_;     // by context
  std::map<unsigned, unsigned> samples_;  // whose are at each seat
  unsigned answered_ = 0;
};

void no_context_or_seat_is_used_twice() {
  for (const Mix mix : {Mix{0, 0, 0}, Mix{100, 0, 10}, Mix{10, 10, 10}, Mix{50, 30, 60}}) {
    Trial trial(mix);
    trial.run();
    CHECK((trial.early_starts != 0) == (mix.large != 100));
  }
}

// A job that signs nothing has no context to lend, so beside those a retry may wait for one.
void a_retry_begins_at_once() {
  for (const Mix mix : {Mix{0, 0, 5}, Mix{0, 0, 50}, Mix{20, 0, 20}}) {
    Trial trial(mix);
    trial.run();
    CHECK(trial.loans != 0 && trial.late_retries == 0);
  }
}

}  // namespace

int main(int argc, char** argv) {
  return run_named_test(argc, argv,
                        {{"no_context_or_seat_is_used_twice", no_context_or_seat_is_used_twice},
                         {"a_retry_begins_at_once", a_retry_begins_at_once}});
}
