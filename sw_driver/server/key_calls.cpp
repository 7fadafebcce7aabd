// Loading and closing a client's keys.
#include <err.h>

#include "client.h"

namespace falcon_server {
namespace {

// Signers of one key cost the server only their numbers, but even those must end somewhere.
constexpr size_t kMostSigners = 1 << 18;

}  // namespace

KeyCalls::Held KeyCalls::numbered(uint64_t number) {
  const auto found = signers_.find(number);
  if (found == signers_.end()) return {};
  std::shared_ptr<NamedKey>& named = found->second.named;
  if (!named) return found->second;
  const Peer& peer = client_.connection.peer();
  if (!named->signer) {
    auto successor = client_.server.named_keys.find(named->name, peer);
    // GUARD: only_the_same_key_returns
    if (successor && successor->public_key == named->public_key) named = std::move(successor);
  }
  return {named->serves(peer) ? named->signer : nullptr, named};
}

void KeyCalls::start() {
  if (request_.header.code == ASK_LOAD_KEY) return load_key();
  if (request_.header.code == ASK_CLOSE_KEY) return close_key();
  if (request_.header.code == ASK_OPEN_KEY) {
    if (!client_.server.named_keys.was_read()) {
      return run_on(client_.server.folder_worker, [] {}, [this] { open_key(); });
    }
    open_key();
    return answer();
  }
  signers_.clear();
  run([this] { check(client_.server.keys.release_all(holdings_)); });
}

void KeyCalls::check_room() const {
  if (signers_.size() >= kMostSigners && !signers_.count(request_.header.value)) {
    throw Refusal(FALCON_FPGA_ERROR_BUSY,
                  "a client may have " + std::to_string(kMostSigners) + " signers open");
  }
}

void KeyCalls::open_key() {
  Server& server = client_.server;
  const uint64_t number = request_.header.value;
  const std::string name(request_.body.text().substr(0, request_.header.option));
  const std::string_view known = request_.body.text().substr(name.size());
  check_key_name(name);
  check_room();
  if (!server.options.keys) throw switched_off("named keys", "--keys");
  const auto key = server.named_keys.find(name, client_.connection.peer());
  if (!key) {
    server.audit.write_refusal(name, client_.connection.peer(), 0);
    throw Refusal(FALCON_FPGA_ERROR_KEY,
                  "the server has no key '" + name + "' that this user may use");
  }
  // GUARD: same_key_after_restart
  if (!known.empty() && known != key->public_key) throw key_withdrawn(*key);
  if (signers_.count(number) && numbered(number).named != key)
    throw malformed("a key's number is in use");
  reply_.body = Buffer(key->public_key);
  reply_.header.option = key->is_padded ? FALCON_FPGA_FORMAT_PADDED : FALCON_FPGA_FORMAT_COMPRESSED;
  signers_[number].named = key;
}

void KeyCalls::load_key() {
  const uint64_t number = request_.header.value;
  const Held held = numbered(number);
  // Or the reply would say whether the bytes are those of the named key.
  if (held.named) throw malformed("a key's number is in use");
  check_room();
  loaded_ = held.signer;
  const auto load = [this] {
    size_t size = FALCON_FPGA_PUBLIC_KEY_BYTES(1024);
    reply_.body = Buffer(size);
    const Buffer& key = request_.body;
    if (!loaded_) {
      loaded_ = client_.server.keys.hold(holdings_, key, reply_.header.value);
    } else if (!falcon_fpga_signer_holds(loaded_.get(), key.data(), key.size())) {
      loaded_.reset();
      throw malformed("a key's number is in use");
    }
    check(falcon_fpga_signer_public_key(loaded_.get(), reply_.body.data(), &size));
    reply_.body.shorten(size);
  };
  run(load, [this, number] { signers_[number].signer = std::move(loaded_); });
}

// Another client may keep the key loaded, so this one's work with it is stopped here.
void KeyCalls::close_key() {
  const uint64_t number = request_.header.value;
  const Held held = numbered(number);
  if (!signers_.erase(number)) return answer();
  // GUARD: closed_key_stops_batches
  client_.batches.interrupt(number);
  client_.streams.free_if([number](const Stream& each) { return each.key == number; });
  if (held.named) return answer();
  run([this, signer = held.signer] {
    check(client_.server.keys.release(holdings_, signer.get()));
  });
}

// The worker goes in order, so this also finds a key that it is still loading.
void KeyCalls::wipe_all() {
  wiping_.client = client_.shared_from_this();
  worker_.post(wiping_);
}

void KeyCalls::Wiping::work() noexcept {
  // GUARD: wipe_keys_of_the_dead
  if (client->server.keys.release_all(client->keys.holdings_)) {
    warnx("a core may still hold the key of a client that has gone: %s", falcon_fpga_last_error());
  }
}

}  // namespace falcon_server
