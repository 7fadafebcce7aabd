// Stands in for hls_task.h of Vitis 2024.1 to 2025.1 in C simulation: each task is a thread that
// starts at the first call of the top function, which returns at once. A task gets each single
// stream by reference and a copy of anything else, so an array does not compile.
#ifndef STAND_IN_HLS_TASK_H_
#define STAND_IN_HLS_TASK_H_

#include <functional>
#include <thread>

#include "hls_stream.h"

#if defined(__VITIS_HLS__) && !defined(__HLS_COSIM__)
#error "AMD's tasks need __HLS_COSIM__ beside __VITIS_HLS__, as csim_design defines them"
#endif

#define hls_thread_local thread_local

namespace hls {

class task {
 public:
  task() = default;
  template <typename Function, typename... Arguments>
  task(Function function, Arguments&&... arguments) {
    (*this)(function, arguments...);
  }

  // As in Vitis, each call starts a further thread.
  template <typename Function, typename... Arguments>
  void operator()(Function function, Arguments&&... arguments) {
    const auto repeat = [function](auto... passed) {
      for (;;) function(passed...);
    };
    std::thread(repeat, pass(arguments)...).detach();
  }

 private:
  template <typename Word, int kDepth>
  static auto pass(stream<Word, kDepth>& one) {
    return std::ref(one);
  }
  template <typename Other>
  static Other pass(Other& other) {
    return other;
  }
};

}  // namespace hls

#endif  // STAND_IN_HLS_TASK_H_
