// Vitis HLS's hls::fence for the open flow. It names streams or arrays:
//
//   hls::fence({a, b}, {c});  // accesses of a and b above come before those of c below
//   hls::fence(a, b);         // the same as hls::fence({a, b}, {a, b})
#ifndef OPEN_HLS_HLS_FENCE_H_
#define OPEN_HLS_HLS_FENCE_H_

#include "hls_stream.h"

#ifdef __SYNTHESIS__
extern "C" {
void open_hls_stream_fence(const void* stream, int side);
void open_hls_variable(const volatile void* address, unsigned long bytes, int side, int);
void open_hls_fence();
}
#endif

namespace open_hls {

// Side 0 is the earlier one. A native run keeps every order anyway.
template <int kSide>
struct FenceSide {
  template <typename... Objects>
  FenceSide(const Objects&... objects) {
    name_each(objects...);
  }

 private:
  static void name_each() {}
  template <typename First, typename... Others>
  static void name_each(const First& first, const Others&... others) {
    name(first);
    name_each(others...);
  }

  template <typename Word, int kDepth>
  static void name(__attribute__((unused)) const hls::stream<Word, kDepth>& stream) {
#ifdef __SYNTHESIS__
    open_hls_stream_fence(&stream, kSide);
#endif
  }
  template <typename Element, unsigned long kCount>
  static void name(__attribute__((unused)) const Element (&array)[kCount]) {
#ifdef __SYNTHESIS__
    open_hls_variable(&array, sizeof array, kSide, 0);
#endif
  }
};

}  // namespace open_hls

namespace hls {

inline void fence(const open_hls::FenceSide<0>&, const open_hls::FenceSide<1>&) {
#ifdef __SYNTHESIS__
  open_hls_fence();
#endif
}

template <typename... Objects>
void fence(Objects&... objects) {
  fence({objects...}, {objects...});
}

}  // namespace hls

#endif  // OPEN_HLS_HLS_FENCE_H_
