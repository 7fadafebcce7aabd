// The part of Vitis HLS's hls::stream that the open flow supports: blocking reads and writes.
#ifndef OPEN_HLS_HLS_STREAM_H_
#define OPEN_HLS_HLS_STREAM_H_

#include <stdint.h>

#ifdef __SYNTHESIS__

extern "C" uint64_t open_hls_stream_read(void* stream);
extern "C" void open_hls_stream_write(void* stream, uint64_t word);

namespace hls {

template <typename Word>
class stream {
  static_assert(sizeof(Word) == 8 && Word(1) / 2 == 0, "a stream carries 64-bit integers");

 public:
  Word read() { return open_hls_stream_read(this); }
  void write(const Word& word) { open_hls_stream_write(this, word); }
};

}  // namespace hls

#else

#include <cstdio>
#include <cstdlib>
#include <deque>

namespace hls {

// Native runs: unbounded, as in Vitis's C simulation. Only test benches may ask for the fill level.
template <typename Word>
class stream {
 public:
  Word read() {
    if (words_.empty()) {
      std::fputs("hls::stream: read from an empty stream, where the RTL would hang\n", stderr);
      std::abort();
    }
    volatile Word& slot = words_.front();
    const Word word = slot;
    slot = Word();  // Streams carry private keys, which must not linger on the heap.
    words_.pop_front();
    return word;
  }
  void write(const Word& word) { words_.push_back(word); }
  bool empty() const { return words_.empty(); }
  size_t size() const { return words_.size(); }

 private:
  std::deque<Word> words_;
};

}  // namespace hls

#endif  // __SYNTHESIS__
#endif  // OPEN_HLS_HLS_STREAM_H_
