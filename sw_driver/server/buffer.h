// The body of a request or a reply.
#ifndef FALCON_SERVER_BUFFER_H_
#define FALCON_SERVER_BUFFER_H_

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string_view>

#include "refusal.h"

namespace falcon_server {

// Uninitialized bytes.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(size_t size) : Buffer(size, std::malloc, std::free) {}
  explicit Buffer(std::string_view text) : Buffer(text.size()) {
    text.copy(reinterpret_cast<char*>(data()), text.size());
  }

  // For private keys: absent from core dumps, locked as far as the limit allows, and wiped.
  static Buffer secret(size_t size) {
    return {size, falcon_fpga_secret_alloc, falcon_fpga_secret_free};
  }

  uint8_t* data() const { return bytes_.get(); }
  size_t size() const { return bytes_ ? size_ : 0; }
  std::string_view text() const { return {reinterpret_cast<const char*>(data()), size()}; }
  void shorten(size_t size) { size_ = size; }

 private:
  Buffer(size_t size, void* (*allocate)(size_t), void (*release)(void*))
      : bytes_(size ? static_cast<uint8_t*>(allocate(size)) : nullptr, release), size_(size) {
    if (size && !bytes_) throw std::bad_alloc();
  }

  std::unique_ptr<uint8_t, void (*)(void*)> bytes_{nullptr, std::free};
  size_t size_ = 0;
};

}  // namespace falcon_server

#endif  // FALCON_SERVER_BUFFER_H_
