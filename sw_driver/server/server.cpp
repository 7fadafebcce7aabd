#include "server.h"

#include <err.h>

#include <utility>

#include "client.h"

namespace falcon_server {
namespace {

uv_loop_t* default_loop() {
  uv_loop_t* const loop = uv_default_loop();
  if (!loop) throw std::runtime_error("libuv cannot start its event loop");
  return loop;
}

template <class Handle>
Server& server_of(Handle* handle) {
  return *static_cast<Server*>(handle->loop->data);
}

}  // namespace

void mask_signals(int how) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, number);
  pthread_sigmask(how, &signals, nullptr);
}

Server::Server(const Options& options, falcon_fpga_device* device, SocketFile& socket)
    : options(options),
      device(device),
      loop(default_loop()),
      keys(device, options.max_keys),
      socket_(socket) {
  check(falcon_fpga_queue_open(device, &queue_));
  loop->data = this;

  check_uv(uv_poll_init(loop, &completions_, falcon_fpga_queue_descriptor(queue_)));
  check_uv(uv_poll_start(&completions_, UV_READABLE,
                         [](uv_poll_t* poll, int, int) { server_of(poll).collect(); }));
  uv_unref(as_handle(completions_));
  uv_timer_init(loop, &heartbeat_);
  uv_timer_start(
      &heartbeat_, [](uv_timer_t* timer) { server_of(timer).tick(); }, HEARTBEAT_MS, HEARTBEAT_MS);
  for (const auto& [handle, number] :
       {std::pair{&terminate_, SIGTERM}, {&interrupt_, SIGINT}, {&hangup_, SIGHUP}}) {
    check_uv(uv_signal_init(loop, handle));
    check_uv(uv_signal_start(
        handle, [](uv_signal_t* signal, int which) { server_of(signal).on_signal(which); },
        number));
    uv_unref(as_handle(*handle));
  }
  uv_pipe_init(loop, &listener_, 0);
  check_uv(uv_pipe_open(&listener_, socket.descriptor()));
  check_uv(uv_listen(as_stream(listener_), SOMAXCONN, [](uv_stream_t* listener, int status) {
    if (status == 0) server_of(listener).accept();
  }));
}

Server::~Server() {
  uv_walk(
      loop,
      [](uv_handle_t* handle, void*) {
        if (!uv_is_closing(handle)) uv_close(handle, nullptr);
      },
      nullptr);
  uv_run(loop, UV_RUN_DEFAULT);
  uv_loop_close(loop);
  falcon_fpga_queue_close(queue_);
}

void Server::run() {
  named_keys.when_read = [this] { report_reading(); };
  named_keys.read();
  mask_signals(SIG_UNBLOCK);
  uv_run(loop, UV_RUN_DEFAULT);
  mask_signals(SIG_BLOCK);
}

void Server::report_reading() {
  if (options.keys) warnx("named keys in %s: %zu", options.keys, named_keys.size());
  if (std::exchange(is_ready_, true)) return;
  warnx("serving the %s backend at %s", design.backend,
        options.is_activated ? "systemd's socket" : options.socket);
  tell_systemd_we_are_ready();
}

void Server::on_signal(int number) {
  if (uv_is_closing(as_handle(listener_))) return;
  if (number != SIGHUP) return stop();
  audit.follow_path();
  named_keys.read();
}

// A client that is given no reason waits for the next server.
void Server::stop() {
  socket_.remove();
  uv_close(as_handle(listener_), nullptr);
  uv_timer_stop(&heartbeat_);
  if (named_keys.folder) named_keys.folder->is_stopping = true;
  for (const auto& client : clients_) client->connection.hang_up(nullptr);
}

// Without memory for a client, libuv stops listening until a later tick has accepted this one.
void Server::accept() noexcept {
  Client* client = nullptr;
  try {
    client = clients_.insert(std::make_shared<Client>(*this)).first->get();
  } catch (const std::bad_alloc&) {
    owes_accept_ = true;
    return;
  }
  statistics.connections++;
  client->connection.attempt([this, client] {
    client->connection.accept(as_stream(listener_));
    // GUARD: client_limit
    if (statistics.clients > options.max_clients) {
      throw past_limit("the server", options.max_clients, "clients", "--max-clients");
    }
  });
}

void Server::tick() {
  if (std::exchange(owes_accept_, false)) accept();
  audit.follow_path();
  for (const auto& client : clients_) {
    client->uses.tick();
    client->connection.attempt([&] { client->connection.tick(); });
  }
}

// The queue keeps the loop alive only while it has batches.
void Server::submit(falcon_fpga_batch& batch) {
  check(falcon_fpga_submit(queue_, &batch));
  if (batches_submitted_++ == 0) uv_ref(as_handle(completions_));
}

void Server::collect() {
  while (falcon_fpga_batch* const batch = falcon_fpga_collect(queue_)) {
    if (--batches_submitted_ == 0) uv_unref(as_handle(completions_));
    Batches::finish(*batch);
  }
}

// Ever more rarely, so that no client can fill the log, or block the loop on a full pipe.
void Server::note_dropped(pid_t process, const Refusal& why) {
  const uint64_t count = ++statistics.dropped_clients;
  if (count <= 16 || (count & (count - 1)) == 0) {
    warnx("dropped process %d (%zu so far): %s", process, static_cast<size_t>(count), why.what());
  }
}

falcon_fpga_info info_of(falcon_fpga_device* device) {
  falcon_fpga_info info{};
  info.size = sizeof info;
  check(falcon_fpga_get_info(device, &info));
  return info;
}

std::string Server::report(const Peer& peer) const {
  const Statistics& seen = statistics;
  const falcon_fpga_info now = info();
  return json_object({
      {"protocol", PROTOCOL_VERSION},
      {"backend", '"' + std::string(now.backend) + '"'},
      {"uptime_seconds", (uv_hrtime() - started_ns_) / 1000000000},
      {"clients", seen.clients},
      {"keys", keys.size()},
      {"streams", seen.streams},
      {"retired_signers", now.retired_signers},
      {"retired_keygens", now.retired_keygens},
      {"retired_verifiers", now.retired_verifiers},
      {"queue_depth", seen.queue_depth},
      {"max_queue_depth", seen.deepest_queue},
      {"counts", json_object({{"connections", seen.connections},
                              {"dropped_clients", seen.dropped_clients},
                              {"requests", seen.requests},
                              {"signatures", seen.signatures},
                              {"verifications", seen.verifications},
                              {"invalid_signatures", seen.invalid_signatures},
                              {"generated_keys", seen.generated_keys},
                              {"loaded_keys", keys.loads()}})},
      {"latency_us", json_object({{"single", seen.single.json()}, {"batch", seen.batch.json()}})},
      {"errors", seen.errors_json()},
      {"limits", json_object({{"clients", options.max_clients},
                              {"keys", options.max_keys},
                              {"streams", options.max_streams},
                              {"request_bytes", MAX_BODY_BYTES}})},
      {"named_keys", named_keys.report(peer)},
  });
}

}  // namespace falcon_server
