// Native runs of a top function that is made of units: they take turns on the caller's thread until
// none can go on. A network and its units live as long as the process, like the hardware.
#ifndef OPEN_HLS_NETWORK_H_
#define OPEN_HLS_NETWORK_H_

#include <stdint.h>

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <vector>

#include "open_hls_fiber.h"

namespace open_hls {

// For tests. Unless it is 0, units run in a random order, and often give way after a transfer.
inline uint64_t& shuffle_seed() {
  static uint64_t seed = 0;
  return seed;
}

class Network;

// What a network needs to know of a stream.
struct Channel {
  size_t count = 0;
  size_t depth = SIZE_MAX;     // a bench's own streams are unbounded
  Network* network = nullptr;  // whose units use it
  unsigned line = 0;           // of its declaration; 0 for a port of the top function
  bool is_written_by_unit = false;
};

class Network {
 public:
  // The network whose top function this thread is in. A unit may wake on another thread, and so
  // must not keep the address.
  __attribute__((noinline)) static Network*& active() {
    static thread_local Network* network = nullptr;
    Network** address = &network;
    asm volatile("" : "+r"(address));
    return *address;
  }

  explicit Network(const char* file) : file_(file) {}

  unsigned line = 0;  // of the declaration that the top function has reached
  bool has_lost_port = false;

  void add_unit(unsigned declared_at, std::function<void()> call) {
    units_.push_back(new Unit(*this, declared_at, std::move(call)));
  }

  void add_port(Channel& port) {
    port.network = this;
    ports_.push_back(&port);
  }

  void run() {
    if (has_lost_port) stop("every call of the top function must pass the same streams");
    ++transfers_;  // the caller's
    if (random_ == 0) random_ = shuffle_seed();
    for (bool any_ran = true; any_ran;) {
      any_ran = false;
      for (size_t i = 0; i < units_.size(); ++i) {
        if (random_ != 0) std::swap(units_[i], units_[i + draw() % (units_.size() - i)]);
        any_ran |= give_turn(*units_[i]);
      }
    }
    for (const Channel* port : ports_) {
      if (port->count != 0 && !port->is_written_by_unit) stop("deadlock, with input left unread");
    }
  }

  // Returns once the channel no longer holds `count` words.
  void wait(const Channel& channel, size_t count) {
    if (!running_) stop("deadlock, or a job cut short: the result that is read never came");
    running_->awaited = &channel;
    running_->awaited_count = count;
    running_->fiber.yield();
  }

  void note_transfer() {
    ++transfers_;
    if (random_ != 0 && running_ && draw() % 4 == 0) running_->fiber.yield();
  }

  void note_write(Channel& channel) {
    channel.is_written_by_unit = running_ != nullptr;
    note_transfer();
  }

  // Before empty() or full() answers, so that a loop around them lets the others run.
  void note_poll() {
    if (!running_) return;
    Unit& unit = *running_;
    if (unit.polled_at != transfers_) unit.polls = 0;
    unit.polled_at = transfers_;
    if (++unit.polls % kPollsInTurn != 0) return;
    if (unit.polls >= kPollsUntilIdle) unit.idle_at = transfers_;
    unit.fiber.yield();
  }

  // Lets the others run until a word has moved somewhere.
  void rest() {
    running_->idle_at = transfers_;
    running_->fiber.yield();
  }

  void scrub_on_return() {
    if (running_) running_->wants_scrub = true;
  }

 private:
  static constexpr unsigned kPollsInTurn = 16;
  static constexpr unsigned kPollsUntilIdle = 16384;

  struct Unit {
    Unit(Network& owner, unsigned declared_at, std::function<void()> function)
        : network(owner), line(declared_at), call(std::move(function)), fiber(repeat, this) {}

    Network& network;
    unsigned line;
    std::function<void()> call;
    Fiber fiber;
    const Channel* awaited = nullptr;
    size_t awaited_count = 0;
    uint64_t idle_at = 0;  // the network's transfers when the unit last found nothing to do
    uint64_t polled_at = 0;
    unsigned polls = 0;  // since the last transfer
    bool wants_scrub = false;
    bool is_to_be_wiped = false;
  };

  static void repeat(void* argument) {
    Unit& unit = *static_cast<Unit*>(argument);
    for (;;) {
      const uint64_t before = unit.network.transfers_;
      unit.call();
      const bool is_idle = unit.network.transfers_ == before;
      if (is_idle) unit.idle_at = before;
      unit.is_to_be_wiped = unit.wants_scrub;
      if (is_idle || unit.is_to_be_wiped) unit.fiber.yield(unit.is_to_be_wiped);
    }
  }

  bool give_turn(Unit& unit) {
    if (unit.awaited ? unit.awaited->count == unit.awaited_count : unit.idle_at == transfers_) {
      return false;
    }
    unit.awaited = nullptr;
    running_ = &unit;
    unit.fiber.resume();
    running_ = nullptr;
    if (unit.is_to_be_wiped) {
      unit.fiber.wipe();
      unit.wants_scrub = unit.is_to_be_wiped = false;
    }
    return true;
  }

  uint64_t draw() {
    random_ = (random_ * 6364136223846793005U + 1442695040888963406U) | 1;  // Knuth's multiplier
    return random_ >> 33;
  }

  [[noreturn]] void stop(const char* cause) const {
    std::fprintf(stderr, "%s: %s\n", file_, cause);
    for (const Unit* unit : units_) {
      if (has_lost_port) break;
      std::fprintf(stderr, "  the task of line %u ", unit->line);
      if (!unit->awaited) {
        std::fputs("polls\n", stderr);
      } else if (unit->awaited->line == 0) {
        std::fputs("waits for the input port\n", stderr);
      } else {
        std::fprintf(stderr, "waits to %s stream of line %u\n",
                     unit->awaited_count == 0 ? "read the empty" : "write the full",
                     unit->awaited->line);
      }
    }
    std::abort();
  }

  const char* file_;
  std::vector<Unit*> units_;
  std::vector<const Channel*> ports_;
  Unit* running_ = nullptr;
  uint64_t transfers_ = 0;
  uint64_t random_ = 0;
};

// Stands before each hls_thread_local declaration. The first of a call is the last to go out of
// scope, at the end of the top function, and runs the network then.
class Declaration {
 public:
  Declaration(Network*& network, const char* file, unsigned line) : is_first_(!Network::active()) {
    if (is_first_) Network::active() = network = network ? network : new Network(file);
    Network::active()->line = line;
  }
  Declaration(const Declaration&) = delete;
  Declaration& operator=(const Declaration&) = delete;
  ~Declaration() {
    if (!is_first_) return;
    Network::active()->run();
    Network::active() = nullptr;
  }

 private:
  bool is_first_;
};

}  // namespace open_hls

#endif  // OPEN_HLS_NETWORK_H_
