#include "worker.h"

#include "refusal.h"

namespace falcon_server {

Worker::Worker(uv_loop_t* loop, unsigned threads) {
  check_uv(uv_async_init(loop, &has_finished_, [](uv_async_t* async) {
    static_cast<Worker*>(async->data)->finish_tasks();
  }));
  has_finished_.data = this;
  uv_unref(as_handle(has_finished_));
  try {
    while (threads_.size() < threads) threads_.emplace_back(&Worker::serve, this);
  } catch (...) {
    stop();
    throw;
  }
}

Worker::~Worker() { stop(); }

void Worker::stop() {
  std::unique_lock held(lock_);
  is_stopping_ = true;
  held.unlock();
  has_work_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Worker::post(Task& task) {
  if (unfinished_++ == 0) uv_ref(as_handle(has_finished_));
  std::unique_lock held(lock_);
  STAILQ_INSERT_TAIL(&waiting_, &task, links);
  held.unlock();
  has_work_.notify_one();
}

// The loop is woken under the lock, so it cannot take the last task and close the handle first.
void Worker::serve() {
  for (std::unique_lock held(lock_);;) {
    has_work_.wait(held, [this] { return is_stopping_ || !STAILQ_EMPTY(&waiting_); });
    Task* const task = STAILQ_FIRST(&waiting_);
    if (!task) return;
    STAILQ_REMOVE_HEAD(&waiting_, links);
    held.unlock();
    task->work();
    held.lock();
    STAILQ_INSERT_TAIL(&finished_, task, links);
    uv_async_send(&has_finished_);
  }
}

void Worker::finish_tasks() {
  Tasks taken = STAILQ_HEAD_INITIALIZER(taken);
  std::unique_lock held(lock_);
  STAILQ_CONCAT(&taken, &finished_);
  held.unlock();
  while (Task* const task = STAILQ_FIRST(&taken)) {
    STAILQ_REMOVE_HEAD(&taken, links);
    if (--unfinished_ == 0) uv_unref(as_handle(has_finished_));
    task->done();
  }
}

}  // namespace falcon_server
