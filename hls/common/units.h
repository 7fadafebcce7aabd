// What a core that is made of concurrent units needs. docs/hls-subset.md has the rules.
#ifndef FALCON_COMMON_UNITS_H_
#define FALCON_COMMON_UNITS_H_

#include <hls_fence.h>
#include <hls_task.h>

#ifndef __SYNTHESIS__
#include <algorithm>
#include <chrono>
#include <thread>
#endif

namespace falcon {

// When this call of the unit returns, clears every register that the compiler made for it, and the
// FIFOs that it writes once they are empty. Statics and arrays are for the source to clear.
// Vitis has no such thing; there, a reset of the core clears the registers.
inline void scrub_registers() {
#ifdef OPEN_HLS_HLS_TASK_H_
  open_hls_scrub();
#endif
}

// A value that nothing depends on, so that choosing between it and another takes no multiplexer.
// A variable that starts so, and is given a block RAM's word in each iteration of a loop with II=1,
// is that RAM's output register.
template <typename Word>
Word unspecified() {
#ifdef OPEN_HLS_HLS_TASK_H_
  return open_hls_unspecified<Word>();
#else
  return Word();
#endif
}

// For a unit that polls these streams, when it has nothing else to do. It makes no hardware. In C
// it lets the other units run: AMD's streams share one lock, which a thread that polls would hog.
template <typename... Streams>
void rest_while_empty(__attribute__((unused)) Streams&&... streams) {
#if defined(OPEN_HLS_HLS_TASK_H_) && !defined(__SYNTHESIS__)
  while (std::max({streams.size()...}) == 0) open_hls::Network::active()->rest();
#elif !defined(__SYNTHESIS__)
  constexpr int kLongestNap = 2000;  // microseconds
  for (int nap = 8; std::max({streams.size()...}) == 0; nap = std::min(2 * nap, +kLongestNap)) {
    std::this_thread::sleep_for(std::chrono::microseconds(nap));
  }
#endif
}

}  // namespace falcon

#endif  // FALCON_COMMON_UNITS_H_
