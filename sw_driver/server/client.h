// One client: what it holds, and where each of its requests goes.
#ifndef FALCON_SERVER_CLIENT_H_
#define FALCON_SERVER_CLIENT_H_

#include "batches.h"
#include "calls.h"
#include "connection.h"
#include "key_uses.h"
#include "server.h"
#include "streams.h"

namespace falcon_server {

// Work that is under way shares ownership, so a client can outlive its connection.
class Client : public std::enable_shared_from_this<Client> {
 public:
  explicit Client(Server& server) : server(server) {}

  void serve(Request request);
  // After the connection has closed. This needs no memory.
  void leave();
  // Throws if the client would take an unchecked signature for a checked one.
  void check_may_sign() const;

  Server& server;
  Connection connection{*this};
  Batches batches{*this};
  KeyCalls keys{*this, server.key_worker};
  KeyUses uses{*this};
  Streams streams{*this};
  FolderCalls folder_calls{*this, server.folder_worker};
  DeviceCalls quick_calls{*this, server.stream_worker}, slow_calls{*this, server.slow_worker};

 private:
  bool waives_check_ = false;
};

inline Refusal no_such_key() {
  return {FALCON_FPGA_ERROR_CLOSED, "this client has closed the key, or never loaded it"};
}

inline Refusal said_goodbye() { return {FALCON_FPGA_ERROR_CLOSED, "the accelerator is closed"}; }

inline Refusal switched_off(const std::string& what, const char* option) {
  return {FALCON_FPGA_ERROR_BACKEND,
          "the server refuses " + what + " unless it is started with " + option};
}

}  // namespace falcon_server

#endif  // FALCON_SERVER_CLIENT_H_
