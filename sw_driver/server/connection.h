// One client's socket: requests in, replies out.
#ifndef FALCON_SERVER_CONNECTION_H_
#define FALCON_SERVER_CONNECTION_H_

#include <uv.h>

#include <functional>

#include "access.h"
#include "requests.h"

namespace falcon_server {

class Client;

// Made beforehand, as it must be.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
inline const Refusal kOutOfMemory(FALCON_FPGA_ERROR_SYSTEM, "the server is out of memory");

class Connection {
 public:
  explicit Connection(Client& client) : client_(client) {}
  void accept(uv_stream_t* listener);

  // `written` runs when the reply has left the server's memory, unless the client has gone.
  void answer(const frame_header& request, Reply reply, std::function<void()> written = {});
  // Every HEARTBEAT_MS.
  void tick();

  // The client hears why, if it is listening. Its keys and work go on the loop's next round.
  void hang_up(const Refusal* why);
  // The same for a client that is at fault, which is logged.
  void drop(const Refusal& why);
  // Runs the client's part of a libuv callback, through which no exception may pass.
  template <class Action>
  void attempt(const Action& action) noexcept {
    try {
      action();
    } catch (const Refusal& why) {
      drop(why);
    } catch (const std::bad_alloc&) {
      drop(kOutOfMemory);
    }
  }

  bool is_open() const { return is_open_; }
  const Peer& peer() const { return peer_; }

 private:
  void receive(ssize_t bytes, const uint8_t* data);
  void send(Reply reply, std::function<void()> written);

  Client& client_;
  uv_pipe_t pipe_{};
  RequestReader reader_;
  Peer peer_;
  unsigned ticks_without_hello_ = 0;
  size_t unread_replies_ = 0;
  bool is_open_ = true;
};

}  // namespace falcon_server

#endif  // FALCON_SERVER_CONNECTION_H_
