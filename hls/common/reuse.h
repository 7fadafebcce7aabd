// The C model's check of `DEPENDENCE ... inter RAW true distance = kDistance`: no iteration reads a
// word sooner than kDistance iterations after it was written. It makes no hardware.
#ifndef FALCON_COMMON_REUSE_H_
#define FALCON_COMMON_REUSE_H_

#include <assert.h>
#include <stdint.h>

namespace falcon {

// The distance of a loop that never reads what it has written. No pipeline is as deep.
constexpr unsigned kNoReuse = 64;

// Declare one before the loop. An iteration notes its reads, and then at most two writes.
template <unsigned kDistance>
class ReuseCheck {
#ifdef __SYNTHESIS__
 public:
  void next_iteration() {}
  void read(unsigned, bool = true) const {}
  void write(unsigned, bool = true) {}
#else
 public:
  void next_iteration() {
    now_ = now_ + kWrites == kDistance * kWrites ? 0 : now_ + kWrites;
    written_[now_] = written_[now_ + 1] = 0;
  }

  void read(unsigned address, bool happens = true) const {
    if (!happens) return;
    uint16_t recent_writes = 0;
    for (const uint16_t each : written_) recent_writes += each == tag(address);
    assert(recent_writes == 0 && "a word is read sooner than its loop's DEPENDENCE promises");
  }

  void write(unsigned address, bool happens = true) {
    if (!happens) return;
    assert(written_[now_ + 1] == 0 && address < UINT16_MAX);
    written_[now_ + (written_[now_] != 0)] = tag(address);
  }

 private:
  static constexpr unsigned kWrites = 2;

  static uint16_t tag(unsigned address) { return uint16_t(address + 1); }

  uint16_t written_[kDistance * kWrites] = {};  // a ring of the latest iterations; 0 for no write
  unsigned now_ = 0;
#endif
};

}  // namespace falcon

#endif  // FALCON_COMMON_REUSE_H_
