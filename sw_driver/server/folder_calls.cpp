// A client's calls that take their turn with the reading of the key folder.
#include <err.h>

#include <utility>

#include "client.h"

namespace falcon_server {

void FolderCalls::start() {
  if (request_.header.code == ASK_CREATE_KEY) return create_key();
  run([] {}, [this] { reply_.body = Buffer(client_.server.report(client_.connection.peer())); });
}

void FolderCalls::create_key() {
  Server& server = client_.server;
  const Peer& peer = client_.connection.peer();
  const std::string name(request_.body.text());
  check_key_name(name);
  // GUARD: owner_creates_keys
  if (!peer.is_owner()) {
    server.audit.write_refusal(name, peer, 0);
    throw Refusal(FALCON_FPGA_ERROR_BACKEND, "only the server's own user may create a key");
  }
  std::optional<KeyFolder>& folder = server.named_keys.folder;
  if (!folder) throw switched_off("to create keys", "--keys");
  const uint32_t scheme = request_.header.option >> 16, degree = request_.header.option & 0xFFFF;
  if (scheme > FALCON_FPGA_SCHEME_SOLMAE) throw malformed("an unknown scheme");
  const auto create = [this, &folder = *folder, name, scheme, degree] {
    const uint64_t nanoseconds = request_.header.value, second = 1000000000;
    created_ = folder.create(name, static_cast<falcon_fpga_scheme>(scheme), degree,
                             {time_t(nanoseconds / second), long(nanoseconds % second)});
  };
  run(create, [this, &server, &peer] {
    const StoredKey key = std::exchange(created_, {});
    server.named_keys.add(key);
    server.statistics.generated_keys++;
    server.audit.write(key.name, peer, 0, "created");
    warnx("process %d created the key '%s'", peer.process, key.name.c_str());
  });
}

}  // namespace falcon_server
