// Stands in for hls_stream.h of Vitis 2024.1 to 2025.1 in C simulation, and is no kinder: streams
// are unbounded, words are copied as bytes, empty() is not const, and all streams share one lock.
// There, a thread that polls without rest starves the others; here it ends the run. Each stream's
// 1st, 16th, 256th... word comes late, as on a busy machine, so that its reader has to wait.
#ifndef STAND_IN_HLS_STREAM_H_
#define STAND_IN_HLS_STREAM_H_

#include <array>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <mutex>
#include <thread>

namespace stand_in {

inline std::mutex& lock_of_all_streams() {
  static std::mutex& mutex = *new std::mutex;  // tasks still run when the process ends
  return mutex;
}

// A thread that sleeps between its polls cannot make them this fast, and load only slows one down.
class Polls {
 public:
  static Polls& of_this_thread() {
    static thread_local Polls polls;
    return polls;
  }

  void note_transfer() { count_ = 0; }

  void note_poll() {
    if (count_++ == 0) first_ = Clock::now();
    if (count_ != kInARow) return;
    count_ = 0;
    if (Clock::now() - first_ > std::chrono::milliseconds(4)) return;
    std::fputs("ERROR [HLS SIM]: a thread polls its streams without rest\n", stderr);
    std::abort();
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr unsigned kInARow = 10000;

  unsigned count_ = 0;
  Clock::time_point first_;
};

}  // namespace stand_in

namespace hls {

template <typename Word, int kDepth = 0>
class stream : public stream<Word, 0> {};

template <typename Word>
class stream<Word, 0> {
 public:
  stream() = default;
  stream(const stream&) = delete;
  stream& operator=(const stream&) = delete;

  size_t size() {
    stand_in::Polls::of_this_thread().note_poll();
    const std::lock_guard<std::mutex> lock(stand_in::lock_of_all_streams());
    return state_.words.size();
  }
  bool empty() { return size() == 0; }
  bool full() const { return false; }

  Word read() {
    stand_in::Polls::of_this_thread().note_transfer();
    std::unique_lock<std::mutex> lock(stand_in::lock_of_all_streams());
    state_.written.wait(lock, [this] { return !state_.words.empty(); });
    Word word;
    word = Word();  // AMD's asks that of a word's type
    std::memcpy(static_cast<void*>(&word), state_.words.front().data(), sizeof word);
    state_.words.pop_front();
    return word;
  }
  void write(const Word& word) {
    stand_in::Polls::of_this_thread().note_transfer();
    if (++state_.writes == state_.next_late) {
      state_.next_late *= 16;
      std::this_thread::sleep_for(std::chrono::milliseconds(40));
    }
    const std::lock_guard<std::mutex> lock(stand_in::lock_of_all_streams());
    state_.words.emplace_back();
    std::memcpy(state_.words.back().data(), &word, sizeof word);
    state_.written.notify_one();
  }

  bool read_nb(Word& word) { return !empty() && (word = read(), true); }
  bool write_nb(const Word& word) { return write(word), true; }

 private:
  struct State {
    std::condition_variable written;
    size_t writes = 0, next_late = 1;  // known only to the one thread that writes
    std::deque<std::array<char, sizeof(Word)>> words;
  };

  State& state_ = *new State;  // tasks still wait on it when the process ends
};

}  // namespace hls

#endif  // STAND_IN_HLS_STREAM_H_
