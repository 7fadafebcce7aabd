#include "named_keys.h"

#include <err.h>

#include <utility>

#include "statistics.h"

namespace falcon_server {
namespace {

// OpenSSL's names, and their like for SOLMAE.
std::string scheme_of(const NamedKey& key) {
  const std::string& bytes = key.public_key;
  const bool is_solmae =
      falcon_fpga_key_scheme(bytes.data(), bytes.size()) == FALCON_FPGA_SCHEME_SOLMAE;
  const std::string family = is_solmae ? "solmae" : key.is_padded ? "falconpadded" : "falcon";
  return family + (bytes.size() == FALCON_FPGA_PUBLIC_KEY_BYTES(512) ? "512" : "1024");
}

}  // namespace

NamedKeys::NamedKeys(const Options& options, falcon_fpga_device* device, Worker& worker)
    : worker_(worker) {
  if (options.keys) folder.emplace(options, device);
}

void NamedKeys::read() {
  if (!folder) {
    was_read_ = true;
    return when_read();
  }
  is_due_ = std::exchange(is_reading_, true);
  if (!is_due_) worker_.post(*this);
}

// Without memory, no key is served: one that should go must not stay.
void NamedKeys::work() noexcept {
  try {
    if (folder) found_ = folder->read();
  } catch (const std::bad_alloc&) {
    warnx("no named key is served: the server is out of memory");
  }
}

void NamedKeys::done() noexcept {
  for (const auto& [name, key] : keys_) key->signer.reset();
  try {
    for (const auto& [name, key] : found_) add(key);
  } catch (const std::bad_alloc&) {
    warnx("some named keys are not served: the server is out of memory");
  }
  found_.clear();
  for (auto each = keys_.begin(); each != keys_.end();) {
    each = each->second->signer ? std::next(each) : keys_.erase(each);
  }
  was_read_ = true;
  is_reading_ = false;
  when_read();
  if (is_due_) read();
}

void NamedKeys::add(const StoredKey& key) {
  const auto before = keys_.find(key.name);
  // GUARD: signers_keep_their_key
  const bool is_same = before != keys_.end() && before->second->public_key == key.public_key;
  const auto named = is_same ? before->second : std::make_shared<NamedKey>();
  static_cast<StoredKey&>(*named) = StoredKey(key);
  keys_[key.name] = named;
}

std::shared_ptr<NamedKey> NamedKeys::find(const std::string& name, const Peer& peer) const {
  const auto found = keys_.find(name);
  return found != keys_.end() && found->second->serves(peer) ? found->second : nullptr;
}

std::string NamedKeys::report(const Peer& peer) const {
  std::string members;
  for (const auto& [name, key] : keys_) {
    // GUARD: report_own_keys_only
    if (!key->serves(peer)) continue;
    const std::string facts = json_object({{"scheme", '"' + scheme_of(*key) + '"'},
                                           {"fingerprint", '"' + key->fingerprint + '"'},
                                           {"signatures", key->signatures},
                                           {"errors", key->errors}});
    members += (members.empty() ? "" : ", ") + JsonMember(name.c_str(), facts).text;
  }
  return "{" + members + "}";
}

}  // namespace falcon_server
