// Stands in for hls_fence.h of Vitis 2024.1 to 2025.1 in C simulation, where it orders nothing.
#ifndef STAND_IN_HLS_FENCE_H_
#define STAND_IN_HLS_FENCE_H_

namespace stand_in {

struct FenceSide {
  template <typename... Objects>
  FenceSide(Objects&&...) {}
};

}  // namespace stand_in

namespace hls {

inline void fence(const stand_in::FenceSide&, const stand_in::FenceSide&) {}
template <typename... Objects>
void fence(Objects&&...) {}

}  // namespace hls

#endif  // STAND_IN_HLS_FENCE_H_
