// The AXI4 memory on falcon_accel's master port. It also checks the rules that a master must obey.
#ifndef FALCON_SIM_AXI_MEMORY_H_
#define FALCON_SIM_AXI_MEMORY_H_

#include <algorithm>
#include <cstring>
#include <deque>
#include <optional>
#include <random>
#include <tuple>
#include <utility>

#include "core.h"
#include "falcon_sim.h"

namespace falcon_sim_detail {

template <typename Top>
class AxiMemory {
 public:
  AxiMemory(Top& top, const falcon_sim_config& config)
      : top_(top), config_(config), random_(config.seed) {}

  void inject(falcon_sim_fault fault, uint64_t good_beats) {
    switch (fault) {
      case FALCON_SIM_READ_SLVERR:
      case FALCON_SIM_READ_DECERR:
        read_fault_ = {good_beats, fault == FALCON_SIM_READ_SLVERR ? kSlvErr : kDecErr};
        break;
      case FALCON_SIM_WRITE_SLVERR:
      case FALCON_SIM_WRITE_DECERR:
        write_fault_ = {good_beats, fault == FALCON_SIM_WRITE_SLVERR ? kSlvErr : kDecErr};
        break;
      case FALCON_SIM_READ_STALL:
        read_fault_ = {good_beats, kStall};
        break;
      case FALCON_SIM_WRITE_STALL:
        write_fault_ = {good_beats, kStall};
        break;
    }
  }

  void clear_faults() { read_fault_ = write_fault_ = {}; }

  // Whether nothing is open or asked for, and no pause is drawn.
  bool at_rest() const {
    return config_.stall_percent == 0 && reads_.empty() && writes_.empty() && responses_.empty() &&
           !(top_.m_axi_arvalid || top_.m_axi_awvalid || top_.m_axi_wvalid || top_.m_axi_rvalid ||
             top_.m_axi_bvalid);
  }

  void reset() {
    reads_.clear();
    writes_.clear();
    write_beats_.clear();
    responses_.clear();
    waiting_ar_ = waiting_aw_ = waiting_w_ = std::nullopt;
    read_beat_shown_ = response_shown_ = false;
    top_.m_axi_rvalid = top_.m_axi_bvalid = top_.m_axi_rid = top_.m_axi_bid = 0;
  }

  // Sets the design's inputs for the rising edge numbered `edge`.
  void drive(uint64_t edge) {
    top_.m_axi_arready = !pauses();
    top_.m_axi_awready = !pauses() && !write_fault_.stalls();
    top_.m_axi_wready = !pauses() && !write_fault_.stalls();
    if (!read_beat_shown_ && is_due(reads_, edge) && !read_fault_.stalls() && !pauses()) {
      show_read_beat();
    }
    if (!response_shown_ && is_due(responses_, edge) && !pauses()) {
      top_.m_axi_bresp = responses_.front().response;
      responses_.pop_front();
      response_shown_ = true;
    }
    top_.m_axi_rvalid = read_beat_shown_;
    top_.m_axi_bvalid = response_shown_;
  }

  // Takes the transfers that happen on that edge.
  void sample(uint64_t edge) {
    if (top_.m_axi_rready) read_beat_shown_ = false;
    if (top_.m_axi_bready) response_shown_ = false;

    const Payload ar{top_.m_axi_araddr, top_.m_axi_arlen, top_.m_axi_arsize, top_.m_axi_arburst};
    if (transfers(top_.m_axi_arvalid, top_.m_axi_arready, ar, waiting_ar_)) {
      reads_.push_back(burst(ar, edge + config_.latency));
    }
    const Payload aw{top_.m_axi_awaddr, top_.m_axi_awlen, top_.m_axi_awsize, top_.m_axi_awburst};
    if (transfers(top_.m_axi_awvalid, top_.m_axi_awready, aw, waiting_aw_)) {
      writes_.push_back(burst(aw, 0));
    }
    const Payload w{top_.m_axi_wdata, top_.m_axi_wstrb, top_.m_axi_wlast, 0};
    if (transfers(top_.m_axi_wvalid, top_.m_axi_wready, w, waiting_w_)) {
      write_beats_.push_back(
          {top_.m_axi_wdata, top_.m_axi_wstrb, top_.m_axi_wlast != 0, write_fault_.next_beat()});
    }
    while (!writes_.empty() && !write_beats_.empty()) store_write_beat(edge);
  }

 private:
  static constexpr uint8_t kOkay = 0, kSlvErr = 2, kDecErr = 3, kStall = 4;
  static constexpr uint64_t kWordBytes = 8, kPageBytes = 4096;

  using Payload = std::tuple<uint64_t, uint8_t, uint8_t, uint8_t>;

  struct Burst {
    uint64_t address;
    unsigned beats;
    uint64_t due_edge;
    uint8_t response;
  };

  struct WriteBeat {
    uint64_t data;
    uint8_t strobes;
    bool last;
    uint8_t response;
  };

  struct Fault {
    uint64_t good_beats = 0;
    uint8_t effect = kOkay;

    bool stalls() const { return effect == kStall && good_beats == 0; }
    uint8_t next_beat() {
      if (good_beats == 0) return std::exchange(effect, kOkay);
      --good_beats;
      return kOkay;
    }
  };

  static bool is_due(const std::deque<Burst>& bursts, uint64_t edge) {
    return !bursts.empty() && bursts.front().due_edge <= edge;
  }

  static bool transfers(bool valid, bool ready, const Payload& payload,
                        std::optional<Payload>& waiting) {
    if (waiting && (!valid || payload != *waiting)) {
      report_violation("VALID fell or a payload changed before READY");
    }
    waiting = valid && !ready ? std::optional(payload) : std::nullopt;
    return valid && ready;
  }

  static Burst burst(const Payload& request, uint64_t due_edge) {
    const auto [address, length, size, type] = request;
    const unsigned beats = length + 1U;
    if (size != 3 || type != 1 || address % kWordBytes != 0) {
      report_violation("a burst is not INCR over aligned 8-byte words");
    }
    if (address % kPageBytes + beats * kWordBytes > kPageBytes) {
      report_violation("a burst crosses a 4 KB boundary");
    }
    return {address, beats, due_edge, kOkay};
  }

  bool pauses() { return config_.stall_percent != 0 && random_() % 100 < config_.stall_percent; }

  uint8_t* word_at(uint64_t address) const {
    const uint64_t offset = address - config_.memory_address;
    const bool mapped =
        offset < config_.memory_bytes && config_.memory_bytes - offset >= kWordBytes;
    return mapped ? config_.memory + offset : nullptr;
  }

  void show_read_beat() {
    Burst& read = reads_.front();
    const uint8_t* word = word_at(read.address);
    const uint8_t injected = read_fault_.next_beat();
    top_.m_axi_rresp = word ? injected : kDecErr;
    top_.m_axi_rdata = random_();
    if (word && injected == kOkay) std::memcpy(&top_.m_axi_rdata, word, kWordBytes);
    read.address += kWordBytes;
    top_.m_axi_rlast = --read.beats == 0;
    if (read.beats == 0) reads_.pop_front();
    read_beat_shown_ = true;
  }

  void store_write_beat(uint64_t edge) {
    Burst& write = writes_.front();
    const WriteBeat beat = write_beats_.front();
    explicit_bzero(&write_beats_.front().data, sizeof beat.data);  // it may be part of a new key
    write_beats_.pop_front();
    uint8_t* word = word_at(write.address);
    for (unsigned i = 0; word && beat.response == kOkay && i < kWordBytes; ++i) {
      if (beat.strobes >> i & 1) word[i] = beat.data >> 8 * i;
    }
    write.response = std::max(write.response, word ? beat.response : kDecErr);
    write.address += kWordBytes;
    if (beat.last != (--write.beats == 0)) report_violation("WLAST is not on a burst's last beat");
    if (write.beats == 0) {
      write.due_edge = edge + config_.latency;
      responses_.push_back(write);
      writes_.pop_front();
    }
  }

  Top& top_;
  falcon_sim_config config_;
  std::mt19937_64 random_;
  std::deque<Burst> reads_, writes_, responses_;
  std::deque<WriteBeat> write_beats_;
  std::optional<Payload> waiting_ar_, waiting_aw_, waiting_w_;
  Fault read_fault_, write_fault_;
  bool read_beat_shown_ = false, response_shown_ = false;
};

}  // namespace falcon_sim_detail

#endif  // FALCON_SIM_AXI_MEMORY_H_
