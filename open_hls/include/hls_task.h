// Vitis HLS's hls::task for the open flow: a function that is called for ever, beside the others.
#ifndef OPEN_HLS_HLS_TASK_H_
#define OPEN_HLS_HLS_TASK_H_

#include "hls_stream.h"

#ifdef __SYNTHESIS__

#define hls_thread_local

extern "C" void open_hls_task(void* task, ...);
extern "C" void open_hls_scrub();
extern "C" void open_hls_unspecify(void* word);

template <typename Word>
Word open_hls_unspecified() {
  Word word;
  open_hls_unspecify(&word);
  return static_cast<const Word&>(word);
}

namespace hls {

class task {
 public:
  task() = default;
  template <typename... Parameters, typename... Streams>
  task(void (*function)(Parameters...), Streams&... streams) {
    (*this)(function, streams...);
  }
  template <typename... Parameters, typename... Streams>
  void operator()(void (*function)(Parameters...), Streams&... streams) {
    static_cast<void>(sizeof(function(streams...), 0));
    open_hls_task(this, function, &streams...);
  }
};

}  // namespace hls

#else

// Static, not thread-local: a core keeps its state whichever thread calls it.
#define hls_thread_local OPEN_HLS_DECLARE_AT(__LINE__)
#define OPEN_HLS_DECLARE_AT(line) OPEN_HLS_DECLARE(line)
#define OPEN_HLS_DECLARE(line)                                                                 \
  static ::open_hls::Network* open_hls_network_##line;                                         \
  const ::open_hls::Declaration open_hls_line_##line(open_hls_network_##line, __FILE__, line); \
  static

template <typename Word>
Word open_hls_unspecified() {
  return Word();
}

inline void open_hls_scrub() {
  if (open_hls::Network* network = open_hls::Network::active()) network->scrub_on_return();
}

namespace hls {

class task {
 public:
  task() = default;
  template <typename... Parameters, typename... Streams>
  task(void (*function)(Parameters...), Streams&&... streams) {
    (*this)(function, streams...);
  }
  template <typename... Parameters, typename... Streams>
  void operator()(void (*function)(Parameters...), Streams&&... streams) {
    if (is_started_) return;
    open_hls::Network::active()->add_unit(line_, std::bind(function, connect(streams)...));
    is_started_ = true;  // only now, so that a start without memory can be tried again
  }

 private:
  template <typename Word, int kDepth>
  static auto connect(stream<Word, kDepth>& one) {
    if (!one.network) open_hls::Network::active()->add_port(one);
    return std::ref(one);
  }
  // AMD's C simulation takes no array, but a pointer to the first of its streams.
  template <typename Word, int kDepth>
  static auto connect(stream<Word, kDepth>*& first) {
    return first;
  }

  unsigned line_ = open_hls::Network::active()->line;
  bool is_started_ = false;
};

}  // namespace hls

#endif  // __SYNTHESIS__
#endif  // OPEN_HLS_HLS_TASK_H_
