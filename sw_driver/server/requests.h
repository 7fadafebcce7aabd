// The parser of all that clients send. What it lets through is well formed.
#ifndef FALCON_SERVER_REQUESTS_H_
#define FALCON_SERVER_REQUESTS_H_

#include <array>
#include <optional>
#include <vector>

#include "buffer.h"
#include "remote/protocol.h"

namespace falcon_server {

struct Bytes {
  const uint8_t* data;
  size_t size;
};

struct Entry {
  uint64_t key;
  falcon_fpga_format format;
  Bytes parts[PART_COUNT];  // in the request's body
};

struct Request {
  frame_header header{};
  Buffer body;
  std::vector<Entry> entries;
  uint64_t arrival_ns = 0;
};

struct Reply {
  Reply() = default;
  explicit Reply(Buffer body) : body(std::move(body)) {}
  explicit Reply(const Refusal& refusal) : body(refusal.what()) { header.code = refusal.status; }
  frame_header header{};  // its id and size are filled in when it is sent
  Buffer body;
};

// Cuts one client's bytes into requests. After a Refusal, the connection is beyond repair.
class RequestReader {
 public:
  // Takes bytes off `input` until it has a whole request, or they run out.
  std::optional<Request> read(Bytes& input);
  // Where the rest of a body belongs. Bytes that were put there are not copied by `read`.
  Bytes room() const;
  // Each request is answered, which gives its credits back.
  void note_answer(const frame_header& request);

  bool was_greeted() const { return greeted_; }
  bool awaits_answer() const { return credits_spent_ != decltype(credits_spent_){}; }

 private:
  void admit_header();

  Request partial_;
  size_t header_filled_ = 0, body_filled_ = 0;
  std::array<unsigned, CLASS_COUNT> credits_spent_{};
  bool greeted_ = false;
};

}  // namespace falcon_server

#endif  // FALCON_SERVER_REQUESTS_H_
