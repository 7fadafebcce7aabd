// One client's messages that come in parts. Each runs in order, and they run side by side.
#ifndef FALCON_SERVER_STREAMS_H_
#define FALCON_SERVER_STREAMS_H_

#include "calls.h"

namespace falcon_server {

class Stream final : public Calls, public std::enable_shared_from_this<Stream> {
 public:
  using Calls::Calls;

  uint64_t key = 0;    // 0 in verification
  uint32_t batch = 0;  // whose long message this is; 0 for a stream that the user opened
  std::shared_ptr<NamedKey> named;
  std::shared_ptr<falcon_fpga_stream> handle;  // null once it is freed

 private:
  void start() override;
};

class Streams {
 public:
  explicit Streams(Client& client) : client_(client) {}

  void add(Request request);
  void free(uint64_t number);
  template <class Predicate>
  void free_if(Predicate chosen) {
    for (auto next = streams_.begin(); next != streams_.end();) {
      const auto& [number, stream] = *next++;
      if (chosen(*stream)) free(number);
    }
  }

 private:
  void check_limits(bool is_long_message) const;
  void open(const Request& request);

  Client& client_;
  std::unordered_map<uint64_t, std::shared_ptr<Stream>> streams_;
  size_t long_messages_ = 0;
};

}  // namespace falcon_server

#endif  // FALCON_SERVER_STREAMS_H_
