// One client's signatures and verifications, on their way through the library's queue.
//
// The library gives its batches turns, so a client's share of the hardware is its share of the
// batches there. Each client therefore has only as much in the queue as it takes to fill the
// hardware alone, and the rest waits here.
#ifndef FALCON_SERVER_BATCHES_H_
#define FALCON_SERVER_BATCHES_H_

#include <list>

#include "key_uses.h"
#include "requests.h"
#include "statistics.h"

namespace falcon_server {

class Client;
class KeyCalls;

class Batches {
 public:
  explicit Batches(Client& client) : client_(client) {}

  void add(Request request);
  // The requests that the client gave this number, or else all. This needs no memory once it has
  // gone.
  void cancel(std::optional<uint64_t> number = {});
  // Takes the batches that sign with a closed key out of the queue. One that has other keys too
  // begins again.
  void interrupt(uint64_t key);

  // Answers a batch that the queue has given back.
  static void finish(falcon_fpga_batch& done) noexcept;

 private:
  struct Batch {
    Request request;
    bool is_cancelled = false;

    // Once it is submitted.
    std::shared_ptr<Client> client;
    std::list<Batch>::iterator place;
    std::vector<Signer> signers;
    std::vector<KeyUse> uses;  // one for each named key
    falcon_fpga_batch batch{};
    std::vector<falcon_fpga_sign_request> signings;
    std::vector<falcon_fpga_verify_request> verifications;
    std::vector<falcon_fpga_seed> seeds;
    Buffer results;  // the reply's body, with room for the longest signatures and cause

    Signer signer_for(uint64_t number, KeyCalls& keys);
    void prepare(KeyCalls& keys);
    bool must_begin_again(KeyCalls& keys) const;
    const Refusal* refusal_of(size_t index) const;
    Reply reply(Client& client);
  };

  // Singles and bulk each have their own room in the queue, so neither holds the other up.
  struct Lane {
    std::list<Batch> waiting, submitted;
    size_t entries_submitted = 0;
  };

  Lane& lane_of(const Request& request) { return lanes_[request.entries.size() > 1]; }
  void submit_waiting(Lane& lane);
  template <class MakeReply>
  void conclude(const Batch& batch, MakeReply make_reply) noexcept;
  void refuse(const Batch& batch, const Refusal& why);
  void conclude_cancelled(const Batch& batch);

  Client& client_;
  Lane lanes_[2];
};

}  // namespace falcon_server

#endif  // FALCON_SERVER_BATCHES_H_
