// What the server counts, and reports as JSON. It holds only numbers.
#ifndef FALCON_SERVER_STATISTICS_H_
#define FALCON_SERVER_STATISTICS_H_

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <utility>

#include "falcon_fpga.h"

namespace falcon_server {

// Names are the server's own, and need no escaping.
struct JsonMember {
  JsonMember(const char* name, uint64_t number) : JsonMember(name, std::to_string(number)) {}
  JsonMember(const char* name, const std::string& json) : text('"' + (name + ("\": " + json))) {}
  std::string text;
};
std::string json_object(std::initializer_list<JsonMember> members);

// A histogram with 8 steps to each power of two, so a percentile is at most an eighth too high.
class Latencies {
 public:
  void add(uint64_t microseconds);
  std::string json() const;

 private:
  uint64_t percentile(unsigned percent) const;

  std::array<uint64_t, 512> steps_{};
  uint64_t count_ = 0, sum_ = 0, longest_ = 0;
};

struct Statistics {
  void count_outcome(falcon_fpga_status status, bool signs);
  void count_failure(falcon_fpga_status status, uint64_t times = 1);
  std::string errors_json() const;

  uint64_t connections = 0, dropped_clients = 0, requests = 0;
  uint64_t signatures = 0, verifications = 0, invalid_signatures = 0, generated_keys = 0;
  uint64_t queue_depth = 0, deepest_queue = 0;  // signatures to make or check
  size_t clients = 0, streams = 0;
  Latencies single, batch;
  std::array<uint64_t, 32> errors{};  // by status
};

}  // namespace falcon_server

#endif  // FALCON_SERVER_STATISTICS_H_
