// Library calls that wait for the hardware run here, off the event loop.
#ifndef FALCON_SERVER_WORKER_H_
#define FALCON_SERVER_WORKER_H_

#include <sys/queue.h>
#include <uv.h>

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace falcon_server {

// Its owner keeps it in place until it is done, so posting one needs no memory and cannot fail.
struct Task {
  virtual void work() noexcept = 0;  // on a worker's thread
  virtual void done() noexcept = 0;  // then on the event loop
  STAILQ_ENTRY(Task) links {};

 protected:
  ~Task() = default;
};

// Starts tasks in order, on threads of its own. libuv's pool would not do: the environment sets its
// size, and it aborts the process if it cannot start its threads when they are first needed.
class Worker {
 public:
  Worker(uv_loop_t* loop, unsigned threads);
  Worker(const Worker&) = delete;
  ~Worker();

  void post(Task& task);

 private:
  void serve();
  void finish_tasks();
  void stop();

  uv_async_t has_finished_{};
  size_t unfinished_ = 0;  // while there are any, the loop stays alive
  std::vector<std::thread> threads_;

  std::mutex lock_;  // guards the rest
  std::condition_variable has_work_;
  STAILQ_HEAD(Tasks, Task) waiting_ = STAILQ_HEAD_INITIALIZER(waiting_);
  Tasks finished_ = STAILQ_HEAD_INITIALIZER(finished_);
  bool is_stopping_ = false;
};

template <class Handle>
uv_handle_t* as_handle(Handle& handle) {
  return reinterpret_cast<uv_handle_t*>(&handle);
}

}  // namespace falcon_server

#endif  // FALCON_SERVER_WORKER_H_
