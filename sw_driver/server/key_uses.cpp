#include "key_uses.h"

#include <utility>

#include "client.h"

namespace falcon_server {
namespace {

// Past either limit, a batch only takes a line for each of its requests.
constexpr size_t kMostAnnounced = 1024;
constexpr unsigned kMostIdleTicks = 60000 / HEARTBEAT_MS;
constexpr char kRefused[] = "refused";

}  // namespace

Refusal key_withdrawn(const NamedKey& key) {
  return {FALCON_FPGA_ERROR_KEY, "the key '" + key.name +
                                     "' has been removed from the server or replaced, or this user "
                                     "may no longer use it"};
}

void KeyUses::announce(const Request& request) {
  if (!client_.server.audit.is_on()) return;
  const size_t count = request.body.size() / sizeof(announcement);
  for (size_t i = 0; i < count && announced_.size() < kMostAnnounced; i++) {
    announcement each;
    std::memcpy(&each, request.body.data() + i * sizeof each, sizeof each);
    announced_.insert({{request.header.value, each.key}, {each.count, each.count}});
  }
}

KeyUses::Announced* KeyUses::announced_for(uint64_t batch, const KeyUse& use) {
  const auto found = announced_.find({batch, use.number});
  if (found == announced_.end()) return nullptr;
  Announced& announced = found->second;
  if (!announced.key) announced.key = use.key;
  // GUARD: announcements_bind
  if (announced.key != use.key || announced.left < use.made + use.failed) return nullptr;
  return &announced;
}

void KeyUses::settle(uint64_t batch, KeyUse& use) {
  Audit& audit = client_.server.audit;
  const Peer& peer = client_.connection.peer();
  // The folder's worker wipes a key before the event loop hears of it.
  const bool was_wiped = use.failure == FALCON_FPGA_ERROR_CLOSED;
  if (!use.refusal && (was_wiped || !use.key->serves(peer))) use.refusal = key_withdrawn(*use.key);
  const char* failure = use.refusal ? kRefused : falcon_fpga_status_text(use.failure);
  Announced* const announced = announced_for(batch, use);
  if (use.made && !use.refusal && !(announced && announced->has_line)) {
    // GUARD: no_signature_without_audit
    if (!audit.write(use.key->name, peer, announced ? announced->count : use.made, "ok")) {
      use.refusal = audit.failure();
      failure = "withheld";
    } else if (announced) {
      announced->has_line = true;
    }
  }
  if (use.refusal) use.failed += std::exchange(use.made, 0);
  use.key->signatures += use.made;
  use.key->errors += use.failed;
  if (!announced) return write_failure(*use.key, use.failed, failure);
  announced->idle_ticks = 0;
  announced->failed += use.failed;
  if (use.failed) announced->failure = failure;
  announced->left -= use.made + use.failed;
  if (!announced->left) close(announced_.find({batch, use.number}));
}

void KeyUses::write_failure(const NamedKey& key, uint64_t count, const char* outcome) {
  Audit& audit = client_.server.audit;
  if (!count) return;
  if (outcome == kRefused) return audit.write_refusal(key.name, client_.connection.peer(), count);
  audit.write(key.name, client_.connection.peer(), count, outcome);
}

KeyUses::Announcements::iterator KeyUses::close(Announcements::iterator announced) {
  const Announced& last = announced->second;
  if (last.key) write_failure(*last.key, last.failed, last.failure);
  if (last.has_line) write_failure(*last.key, last.failed + last.left, "unmade");
  return announced_.erase(announced);
}

void KeyUses::end(std::optional<uint64_t> batch) {
  for (auto each = announced_.begin(); each != announced_.end();) {
    each = !batch || each->first.first == *batch ? close(each) : std::next(each);
  }
}

void KeyUses::tick() {
  for (auto each = announced_.begin(); each != announced_.end();) {
    each = ++each->second.idle_ticks > kMostIdleTicks ? close(each) : std::next(each);
  }
}

}  // namespace falcon_server
