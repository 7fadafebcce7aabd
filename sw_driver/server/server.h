// The event loop, and all that clients share: the device, its keys and the statistics.
//
// Signatures and verifications go to the library's queue, which runs the batches of all clients
// side by side. Other calls wait for the hardware, and go to workers. The loop itself never waits.
#ifndef FALCON_SERVER_SERVER_H_
#define FALCON_SERVER_SERVER_H_

#include <uv.h>

#include <algorithm>
#include <csignal>
#include <memory>
#include <unordered_set>

#include "audit.h"
#include "keys.h"
#include "named_keys.h"
#include "options.h"
#include "socket_file.h"
#include "statistics.h"
#include "worker.h"

namespace falcon_server {

class Client;

// SIGTERM, SIGINT and SIGHUP. Outside Server::run they are held back, so that none can end the
// process between binding the socket and serving it, or before the cores are wiped.
void mask_signals(int how);

falcon_fpga_info info_of(falcon_fpga_device* device);

class Server {
 public:
  Server(const Options& options, falcon_fpga_device* device, SocketFile& socket);
  Server(const Server&) = delete;
  ~Server();

  // Until SIGTERM or SIGINT, and then until every client's work has ended.
  void run();

  void submit(falcon_fpga_batch& batch);
  void forget(const std::shared_ptr<Client>& client) { clients_.erase(client); }
  void note_dropped(pid_t process, const Refusal& why);
  std::string report(const Peer& peer) const;
  falcon_fpga_info info() const { return info_of(device); }

  const Options& options;
  falcon_fpga_device* const device;
  const falcon_fpga_info design = info();  // as it was at the start
  uv_loop_t* const loop;
  Statistics statistics;
  KeyTable keys;  // the key worker's
  Worker key_worker{loop, 1}, slow_worker{loop, 1}, folder_worker{loop, options.keys ? 1U : 0U};
  NamedKeys named_keys{options, device, folder_worker};
  Audit audit{options.audit};
  // Each stream that is at work takes a thread, which mostly waits for the hardware.
  Worker stream_worker{loop, std::clamp(design.signers* design.sign_contexts, 2U, 16U)};
  // All sockets are read into this, and a private key may come by.
  const Buffer inbox = Buffer::secret(12000);
  // Enough single signatures to keep every context busy, and have the next ones waiting.
  const size_t batches_for_one_client = 8 + 2 * design.signers * design.sign_contexts;

 private:
  void accept() noexcept;
  void collect();
  void tick();
  void on_signal(int number);
  void report_reading();
  void stop();

  SocketFile& socket_;
  falcon_fpga_queue* queue_ = nullptr;
  size_t batches_submitted_ = 0;
  std::unordered_set<std::shared_ptr<Client>> clients_;
  const uint64_t started_ns_ = uv_hrtime();
  uv_pipe_t listener_{};
  bool owes_accept_ = false, is_ready_ = false;
  uv_poll_t completions_{};
  uv_timer_t heartbeat_{};
  uv_signal_t terminate_{}, interrupt_{}, hangup_{};
};

inline uv_stream_t* as_stream(uv_pipe_t& pipe) { return reinterpret_cast<uv_stream_t*>(&pipe); }

}  // namespace falcon_server

#endif  // FALCON_SERVER_SERVER_H_
