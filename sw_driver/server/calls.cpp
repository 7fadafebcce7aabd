#include "calls.h"

#include <utility>

#include "client.h"

namespace falcon_server {

void Calls::add(Request request) {
  waiting_.push_back(std::move(request));
  start_next();
}

void Calls::start_next() {
  if (!client_.connection.is_open()) waiting_.clear();
  while (!is_busy_ && !waiting_.empty()) {
    is_busy_ = true;
    request_ = std::move(waiting_.front());
    waiting_.pop_front();
    try {
      start();
    } catch (const Refusal& why) {
      reply_ = Reply(why);
      answer();
    }
  }
}

void Calls::run_on(Worker& worker, std::function<void()> work, std::function<void()> then) {
  work_ = std::move(work);
  then_ = std::move(then);
  alive_ = client_.shared_from_this();
  worker.post(*this);
}

void Calls::work() noexcept {
  try {
    work_();
  } catch (...) {
    failure_ = std::current_exception();
  }
}

void Calls::done() noexcept {
  const auto alive = std::move(alive_);
  work_ = {};
  client_.connection.attempt([this, then = std::exchange(then_, {})] {
    try {
      if (failure_) std::rethrow_exception(std::exchange(failure_, {}));
      if (then) then();
    } catch (const Refusal& why) {
      reply_ = Reply(why);
    }
    answer();
    start_next();
  });
}

// After a new private key, the next call waits until that has been written. So a client that does
// not read holds the locked memory of only one.
void Calls::answer() {
  const frame_header header = std::exchange(request_, {}).header;
  client_.server.statistics.count_failure(static_cast<falcon_fpga_status>(reply_.header.code));
  std::function<void()> written;
  is_busy_ = header.code == ASK_GENERATE || header.code == ASK_RUN_JOB;
  if (is_busy_) {
    written = [this] {
      is_busy_ = false;
      start_next();
    };
  } else if (header.code == ASK_GOODBYE) {
    written = [this] {
      const Refusal why = said_goodbye();
      client_.connection.hang_up(&why);
    };
  }
  client_.connection.answer(header, std::exchange(reply_, {}), std::move(written));
}

}  // namespace falcon_server
