// The named keys as the event loop knows them, and the reading of their folder.
#ifndef FALCON_SERVER_NAMED_KEYS_H_
#define FALCON_SERVER_NAMED_KEYS_H_

#include <functional>
#include <optional>

#include "key_folder.h"
#include "worker.h"

namespace falcon_server {

// A name with one key. Clients keep it after it has left the folder, and it then has no signer.
struct NamedKey : StoredKey {
  bool serves(const Peer& peer) const { return signer && access.admits(peer); }

  uint64_t signatures = 0, errors = 0;
};

class NamedKeys final : Task {
 public:
  NamedKeys(const Options& options, falcon_fpga_device* device, Worker& worker);

  // Has the worker read the folder. `when_read` follows each reading.
  void read();
  std::function<void()> when_read;
  // Until then, what needs the keys takes its turn on the worker first.
  bool was_read() const { return was_read_; }

  void add(const StoredKey& key);
  // Null for a missing key and a forbidden one alike.
  std::shared_ptr<NamedKey> find(const std::string& name, const Peer& peer) const;
  size_t size() const { return keys_.size(); }
  std::string report(const Peer& peer) const;

  std::optional<KeyFolder> folder;  // the worker's

 private:
  void work() noexcept override;
  void done() noexcept override;

  Worker& worker_;
  std::map<std::string, std::shared_ptr<NamedKey>> keys_;
  std::map<std::string, StoredKey> found_;
  bool was_read_ = false, is_reading_ = false, is_due_ = false;
};

}  // namespace falcon_server

#endif  // FALCON_SERVER_NAMED_KEYS_H_
