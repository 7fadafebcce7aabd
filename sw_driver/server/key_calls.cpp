// Loading and closing a client's keys.
#include <err.h>

#include "client.h"

namespace falcon_server {
namespace {

// Signers of one key cost the server only their numbers, but even those must end somewhere.
constexpr size_t kMostSigners = 1 << 18;

}  // namespace

Signer KeyCalls::signer_numbered(uint64_t number) const {
  const auto found = signers_.find(number);
  return found == signers_.end() ? nullptr : found->second;
}

void KeyCalls::start() {
  if (request_.header.code == ASK_LOAD_KEY) return load_key();
  if (request_.header.code == ASK_CLOSE_KEY) return close_key();
  signers_.clear();
  run([this] { check(client_.server.keys.release_all(holdings_)); });
}

void KeyCalls::load_key() {
  const uint64_t number = request_.header.value;
  loaded_ = signer_numbered(number);
  const bool is_new = !loaded_;
  if (is_new && signers_.size() >= kMostSigners) {
    throw Refusal(FALCON_FPGA_ERROR_BUSY,
                  "a client may have " + std::to_string(kMostSigners) + " signers open");
  }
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
  run(load, [this, number] { signers_[number] = std::move(loaded_); });
}

// Another client may keep the key loaded, so this one's work with it is stopped here.
void KeyCalls::close_key() {
  const uint64_t number = request_.header.value;
  const Signer signer = signer_numbered(number);
  if (!signer) return answer();
  signers_.erase(number);
  // GUARD: closed_key_stops_batches
  client_.batches.interrupt(number);
  client_.streams.free_if([number](const Stream& each) { return each.key == number; });
  run([this, signer] { check(client_.server.keys.release(holdings_, signer.get())); });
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
