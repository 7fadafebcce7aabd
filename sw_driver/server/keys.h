// The loaded keys of all clients. Those who send the same bytes share one signer.
#ifndef FALCON_SERVER_KEYS_H_
#define FALCON_SERVER_KEYS_H_

#include <atomic>
#include <memory>
#include <unordered_map>
#include <vector>

#include "buffer.h"

namespace falcon_server {

// A batch may outlive its key's last holder; the signer then refuses to sign.
using Signer = std::shared_ptr<falcon_fpga_signer>;
// One client's different keys, and how often it has loaded each.
using Holdings = std::unordered_map<const falcon_fpga_signer*, size_t>;

// One thread at a time may hold and release, and both may wait for the hardware. Releasing needs no
// memory, and wipes a key that has no other holder.
class KeyTable {
 public:
  KeyTable(falcon_fpga_device* device, size_t limit) : device_(device), limit_(limit) {}

  // `cycles` is left alone if the key was loaded already.
  Signer hold(Holdings& holdings, const Buffer& private_key, uint64_t& cycles);
  falcon_fpga_status release(Holdings& holdings, const falcon_fpga_signer* signer);
  // Releases them all, even if wiping one fails.
  falcon_fpga_status release_all(Holdings& holdings);

  size_t size() const { return size_; }
  uint64_t loads() const { return loads_; }

 private:
  struct Key {
    size_t digest;  // only to make the search quick
    Signer signer;
    size_t holders;
  };

  falcon_fpga_status let_go(const falcon_fpga_signer* signer);

  falcon_fpga_device* device_;
  size_t limit_;
  std::vector<Key> keys_;
  std::atomic<size_t> size_{0};
  std::atomic<uint64_t> loads_{0};
};

}  // namespace falcon_server

#endif  // FALCON_SERVER_KEYS_H_
