// The last word on one client's signatures with named keys: none leaves unless the client may still
// use the key, and the audit file has a line that counts it.
//
// A long batch comes in many requests. It is announced, and its one line counts all of it before
// its first signature leaves. If it then falls short, a second line says by how many. So whenever
// the server dies, the file shows no fewer signatures than it gave out.
#ifndef FALCON_SERVER_KEY_USES_H_
#define FALCON_SERVER_KEY_USES_H_

#include "named_keys.h"
#include "requests.h"

namespace falcon_server {

class Client;

// What one request did with one named key.
struct KeyUse {
  uint64_t number;  // the client's, for the key
  std::shared_ptr<NamedKey> key;
  std::optional<Refusal> refusal{};  // which stands for all its results
  uint64_t made = 0, failed = 0;
  falcon_fpga_status failure = FALCON_FPGA_OK;

  void count(falcon_fpga_status status) {
    (status ? failed : made)++;
    if (status) failure = status;
  }
};

Refusal key_withdrawn(const NamedKey& key);

class KeyUses {
 public:
  explicit KeyUses(Client& client) : client_(client) {}

  void announce(const Request& request);
  // Counts and records it, and gives it a refusal if its signatures must not leave.
  void settle(uint64_t batch, KeyUse& use);
  // Of that batch, or else of all. These need no memory.
  void end(std::optional<uint64_t> batch = {});
  void tick();

 private:
  struct Announced {
    uint64_t count, left;
    uint64_t failed = 0;
    const char* failure = nullptr;
    std::shared_ptr<NamedKey> key{};  // from its first use
    bool has_line = false;
    unsigned idle_ticks = 0;
  };
  using Announcements = std::map<std::pair<uint64_t, uint64_t>, Announced>;  // by batch and key

  Announced* announced_for(uint64_t batch, const KeyUse& use);
  void write_failure(const NamedKey& key, uint64_t count, const char* outcome);
  Announcements::iterator close(Announcements::iterator announced);

  Client& client_;
  Announcements announced_;
};

}  // namespace falcon_server

#endif  // FALCON_SERVER_KEY_USES_H_
