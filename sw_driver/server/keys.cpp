#include "keys.h"

#include <algorithm>

#include "options.h"

namespace falcon_server {

// A list and not a hash table, so that no address depends on a key.
Signer KeyTable::hold(Holdings& holdings, const Buffer& private_key, uint64_t& cycles) {
  const size_t digest = std::hash<std::string_view>()(private_key.text());
  auto key = std::find_if(keys_.begin(), keys_.end(), [&](const Key& each) {
    // GUARD: share_keys
    return each.digest == digest &&
           falcon_fpga_signer_holds(each.signer.get(), private_key.data(), private_key.size());
  });
  const size_t share = share_of(limit_);
  const bool is_held = key != keys_.end() && holdings.count(key->signer.get());
  // GUARD: key_limit
  if (!is_held && holdings.size() >= share)
    throw past_limit("this client", share, "keys", "--max-keys");
  if (key == keys_.end()) {
    if (keys_.size() >= limit_) throw past_limit("the server", limit_, "keys", "--max-keys");
    falcon_fpga_signer* loaded = nullptr;
    check(falcon_fpga_load_key(device_, private_key.data(), private_key.size(), &loaded));
    cycles = falcon_fpga_last_cycles();
    key = keys_.insert(keys_.end(), {digest, Signer(loaded, falcon_fpga_signer_close), 0});
    size_ = keys_.size();
    loads_++;
  }
  key->holders += !is_held;
  try {
    holdings[key->signer.get()]++;
  } catch (const std::bad_alloc&) {
    let_go(key->signer.get());
    throw;
  }
  return key->signer;
}

falcon_fpga_status KeyTable::let_go(const falcon_fpga_signer* signer) {
  const auto key = std::find_if(keys_.begin(), keys_.end(),
                                [&](const Key& each) { return each.signer.get() == signer; });
  if (--key->holders) return FALCON_FPGA_OK;
  const falcon_fpga_status status = falcon_fpga_signer_shut_down(key->signer.get());
  keys_.erase(key);
  size_ = keys_.size();
  return status;
}

falcon_fpga_status KeyTable::release(Holdings& holdings, const falcon_fpga_signer* signer) {
  const auto held = holdings.find(signer);
  if (held == holdings.end() || --held->second) return FALCON_FPGA_OK;
  holdings.erase(held);
  return let_go(signer);
}

falcon_fpga_status KeyTable::release_all(Holdings& holdings) {
  falcon_fpga_status failure = FALCON_FPGA_OK;
  for (const auto& [signer, loads] : holdings) {
    if (const falcon_fpga_status status = let_go(signer)) failure = status;
  }
  holdings.clear();
  return failure;
}

}  // namespace falcon_server
