// A line of one client's requests that wait for the hardware. They run in order and one at a time.
//
// A client has several lines, and none waits for another: neither a key generation nor a long
// message holds up the wiping of a key.
#ifndef FALCON_SERVER_CALLS_H_
#define FALCON_SERVER_CALLS_H_

#include <functional>
#include <list>
#include <unordered_map>

#include "keys.h"
#include "named_keys.h"
#include "requests.h"
#include "worker.h"

namespace falcon_server {

class Client;

class Calls : protected Task {
 public:
  Calls(Client& client, Worker& worker) : client_(client), worker_(worker) {}
  void add(Request request);

 protected:
  ~Calls() = default;
  // Must end in `run` or `answer`, or throw a Refusal.
  virtual void start() = 0;
  // `work` runs on the worker and may throw a Refusal; `then` follows it on the event loop, and
  // is destroyed last, so it may own this object.
  void run(std::function<void()> work, std::function<void()> then = {}) {
    run_on(worker_, std::move(work), std::move(then));
  }
  void run_on(Worker& worker, std::function<void()> work, std::function<void()> then);
  void answer();

  Client& client_;
  Worker& worker_;
  // The call under way. The worker has these to itself until `then`.
  Request request_;
  Reply reply_;

 private:
  void start_next();
  void work() noexcept override;
  void done() noexcept override;

  std::list<Request> waiting_;
  bool is_busy_ = false;
  std::function<void()> work_, then_;
  std::exception_ptr failure_;
  std::shared_ptr<Client> alive_;  // while the worker has the call
};

class KeyCalls final : public Calls {
 public:
  using Calls::Calls;
  struct Held {
    Signer signer;  // null for a named key that the client may no longer use
    std::shared_ptr<NamedKey> named;
  };
  // Empty for a number that this client has not loaded, whatever others have.
  Held numbered(uint64_t number);
  // The client has gone. This needs no memory.
  void wipe_all();

 private:
  void start() override;
  void check_room() const;
  void load_key();
  void open_key();
  void close_key();

  // GUARD: own_keys_only
  std::unordered_map<uint64_t, Held> signers_;
  Holdings holdings_;  // the key worker's
  Signer loaded_;
  struct Wiping final : Task {
    void work() noexcept override;
    void done() noexcept override { client.reset(); }
    std::shared_ptr<Client> client;
  } wiping_;
};

class FolderCalls final : public Calls {
 public:
  using Calls::Calls;

 private:
  void start() override;
  void create_key();

  StoredKey created_;
};

class DeviceCalls final : public Calls {
 public:
  using Calls::Calls;

 private:
  void start() override;
  void read_clock();
  void loopback();
  void self_test();
  void run_job();
  void generate_keypair();
};

}  // namespace falcon_server

#endif  // FALCON_SERVER_CALLS_H_
