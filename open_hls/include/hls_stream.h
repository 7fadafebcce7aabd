// The part of Vitis HLS's hls::stream that the open flow supports.
#ifndef OPEN_HLS_HLS_STREAM_H_
#define OPEN_HLS_HLS_STREAM_H_

#include <stdint.h>

#ifdef __SYNTHESIS__

extern "C" {
void open_hls_stream_declare(void* stream, int depth);
void open_hls_stream_read(void* stream, void* word);
void open_hls_stream_write(void* stream, const void* word);
bool open_hls_stream_empty(const void* stream);
bool open_hls_stream_full(const void* stream);
}

namespace open_hls {

// The back end takes the word's fields from the type of the local that it is given.
template <typename Word>
class Fifo {
 public:
  explicit Fifo(int depth) { open_hls_stream_declare(this, depth); }

  bool empty() { return open_hls_stream_empty(this); }
  bool full() const { return open_hls_stream_full(this); }
  Word read() {
    Word word;
    open_hls_stream_read(this, &word);
    return static_cast<const Word&>(word);
  }
  void write(const Word& word) {
    const Word copy = word;
    open_hls_stream_write(this, &copy);
  }
};

}  // namespace open_hls

#else

#include <sys/mman.h>

#include <type_traits>

#include "open_hls_network.h"

namespace open_hls {

// Streams carry private keys, so a word is wiped as it leaves, and none gets into a core dump.
template <typename Word>
class Fifo : public Channel {
  static_assert(std::is_trivially_copyable<Word>::value, "a stream carries plain data");

 public:
  explicit Fifo(int declared_depth) {
    network = Network::active();
    if (!network) return;
    line = network->line;
    depth = declared_depth != 0 ? declared_depth : 2;
    grow(depth);
  }
  // A stream between units outlasts its destructor, as another static's may still call the core.
  ~Fifo() {
    if (line != 0) return;
    if (network) network->has_lost_port = true;
    release();
  }

  // Not const, since AMD's is not.
  bool empty() {
    if (network) network->note_poll();
    return count == 0;
  }
  bool full() const {
    if (network) network->note_poll();
    return count == depth;
  }
  size_t size() { return count; }  // not for hardware

  Word read() {
    if (count == 0) wait_for_word();
    const Word word = words_[first_];
    memset(static_cast<void*>(words_ + first_), 0, sizeof(Word));
    first_ = (first_ + 1) & (slots_ - 1);
    --count;
    if (network) network->note_transfer();
    return word;
  }

  void write(const Word& word) {
    if (count == depth) network->wait(*this, depth);
    if (count == slots_) grow(count + 1);
    words_[(first_ + count++) & (slots_ - 1)] = word;
    if (network) network->note_write(*this);
  }

 private:
  void wait_for_word() {
    if (network) return network->wait(*this, 0);
    std::fputs("hls::stream: read from an empty stream, where the RTL would hang\n", stderr);
    std::abort();
  }

  void grow(size_t least) {
    size_t slots = 16;
    while (slots < least) slots *= 2;
    void* pages = mmap(nullptr, slots * sizeof(Word), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    madvise(pages, slots * sizeof(Word), MADV_DONTDUMP);
    Word* words = static_cast<Word*>(pages);
    for (size_t i = 0; i < count; ++i) words[i] = words_[(first_ + i) & (slots_ - 1)];
    release();
    words_ = words;
    slots_ = slots;
    first_ = 0;
  }

  void release() {
    if (count != 0) explicit_bzero(static_cast<void*>(words_), slots_ * sizeof(Word));
    if (words_) munmap(words_, slots_ * sizeof(Word));
  }

  Word* words_ = nullptr;  // a ring
  size_t slots_ = 0;       // a power of two
  size_t first_ = 0;
};

}  // namespace open_hls

#endif  // __SYNTHESIS__

namespace hls {

template <typename Word, int kDepth = 0>
class stream;

template <typename Word>
class stream<Word, 0> : public open_hls::Fifo<Word> {
 public:
  stream() : open_hls::Fifo<Word>(0) {}
  stream(const stream&) = delete;
  stream& operator=(const stream&) = delete;

  bool read_nb(Word& word) {
    if (this->empty()) return false;
    word = this->read();
    return true;
  }
  bool write_nb(const Word& word) {
    if (this->full()) return false;
    this->write(word);
    return true;
  }

 protected:
  explicit stream(int declared_depth) : open_hls::Fifo<Word>(declared_depth) {}
};

template <typename Word, int kDepth>
class stream : public stream<Word, 0> {
  static_assert(kDepth > 0, "a stream's depth is positive");

 public:
  stream() : stream<Word, 0>(kDepth) {}
};

}  // namespace hls

#endif  // OPEN_HLS_HLS_STREAM_H_
