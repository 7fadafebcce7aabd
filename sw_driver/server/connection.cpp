#include "connection.h"

#include <cstring>

#include "client.h"

namespace falcon_server {
namespace {

constexpr unsigned kTicksForHello = 10000 / HEARTBEAT_MS;
// Both are twice what a client can ask for with its credits.
constexpr size_t kMostUnreadBytes = 8 << 20, kMostUnreadReplies = 2048;

struct Write {
  Reply reply;
  std::function<void()> written;
  uv_write_t request;
};

uv_buf_t buffer_of(const void* data, size_t size) {
  return uv_buf_init(static_cast<char*>(const_cast<void*>(data)), size);
}

template <class Handle>
Connection& connection_of(Handle* pipe) {
  return *static_cast<Connection*>(pipe->data);
}

}  // namespace

void Connection::accept(uv_stream_t* listener) {
  uv_pipe_init(listener->loop, &pipe_, 0);
  pipe_.data = this;
  const auto lend_room = [](uv_handle_t* pipe, size_t, uv_buf_t* lent) {
    const Connection& connection = connection_of(pipe);
    const Buffer& inbox = connection.client_.server.inbox;
    Bytes room = connection.reader_.room();
    if (room.size < inbox.size()) room = {inbox.data(), inbox.size()};
    *lent = buffer_of(room.data, room.size);
  };
  const auto on_read = [](uv_stream_t* pipe, ssize_t bytes, const uv_buf_t* lent) {
    connection_of(pipe).receive(bytes, reinterpret_cast<uint8_t*>(lent->base));
  };
  int socket = -1;
  client_.server.statistics.clients++;
  if (uv_accept(listener, as_stream(pipe_)) || uv_fileno(as_handle(pipe_), &socket) ||
      !peer_.identify(socket) || uv_read_start(as_stream(pipe_), lend_room, on_read)) {
    hang_up(nullptr);
  }
}

void Connection::receive(ssize_t bytes, const uint8_t* data) {
  if (bytes < 0) return hang_up(nullptr);
  attempt([&] {
    for (Bytes input{data, static_cast<size_t>(bytes)}; input.size && is_open_;) {
      if (auto request = reader_.read(input)) client_.serve(std::move(*request));
    }
  });
  const Buffer& inbox = client_.server.inbox;
  if (data == inbox.data()) explicit_bzero(inbox.data(), bytes);
}

void Connection::answer(const frame_header& request, Reply reply, std::function<void()> written) {
  reader_.note_answer(request);
  reply.header.id = request.id;
  send(std::move(reply), std::move(written));
}

void Connection::send(Reply reply, std::function<void()> written) {
  if (!is_open_) return;
  // GUARD: unread_replies
  if (unread_replies_ > kMostUnreadReplies ||
      uv_stream_get_write_queue_size(as_stream(pipe_)) > kMostUnreadBytes) {
    return drop({FALCON_FPGA_ERROR_BACKEND, "the client does not read its replies"});
  }
  reply.header.bytes = reply.body.size();
  auto* const write = new Write{std::move(reply), std::move(written), {}};
  const uv_buf_t frame[] = {buffer_of(&write->reply.header, sizeof(frame_header)),
                            buffer_of(write->reply.body.data(), write->reply.body.size())};
  write->request.data = write;
  const auto on_written = [](uv_write_t* request, int status) {
    const std::unique_ptr<Write> write(static_cast<Write*>(request->data));
    Connection& connection = connection_of(request->handle);
    connection.unread_replies_--;
    if (status) connection.hang_up(nullptr);
    if (connection.is_open_ && write->written) connection.attempt(write->written);
  };
  if (uv_write(&write->request, as_stream(pipe_), frame, 2, on_written)) {
    delete write;
    return hang_up(nullptr);
  }
  unread_replies_++;
}

void Connection::tick() {
  if (!reader_.was_greeted() && ++ticks_without_hello_ == kTicksForHello) {
    drop({FALCON_FPGA_ERROR_TIMEOUT, "the client did not say hello in time"});
  }
  // GUARD: heartbeat
  if (reader_.awaits_answer() && !unread_replies_) send({}, {});
}

void Connection::hang_up(const Refusal* why) {
  if (!is_open_) return;
  is_open_ = false;
  client_.server.statistics.clients--;
  if (why) {
    frame_header parting{};
    parting.bytes = std::strlen(why->what());
    parting.code = why->status;
    const uv_buf_t frame[] = {buffer_of(&parting, sizeof parting),
                              buffer_of(why->what(), parting.bytes)};
    uv_try_write(as_stream(pipe_), frame, 2);
  }
  uv_close(as_handle(pipe_), [](uv_handle_t* pipe) { connection_of(pipe).client_.leave(); });
}

void Connection::drop(const Refusal& why) {
  if (is_open_) client_.server.note_dropped(peer_.process, why);
  hang_up(&why);
}

}  // namespace falcon_server
