// A design that keeps the pace of 60,000 signatures a second and computes nothing, as a library for
// the rtl backend. It lets the scheduler be tested and counted over 100,000 jobs in a second.
//
// Any key loads, as a public key of zeros; a signature is its header byte, its nonce and zeros; any
// signature verifies. Only the driver's known answers are answered properly.
#include <algorithm>
#include <cstring>
#include <map>
#include <vector>

#include "falcon_registers.h"
#include "falcon_sim.h"
#include "local/known_answers.h"

namespace {

constexpr unsigned kSigners = 2, kContexts = 16, kSlots = 4, kDepth = 128, kWindow = 112;
constexpr size_t kSignatureBytes = 666;

// In cycles: from a job's start to its result, and between two results of a full core.
struct Pace {
  uint64_t latency, interval;
};
constexpr Pace kSigning{36000, 6600}, kVerifying{1600, 880}, kLoading{27000, 27000},
    kWiping{5000, 5000}, kLoopback{200, 200};
constexpr uint64_t kAccessCycles = 4, kMessageBytesPerCycle = 3;

using Bytes = std::vector<uint8_t>;

const std::vector<Bytes>& known_signatures() {
  static const std::vector<Bytes> signatures = [] {
    std::vector<Bytes> made(KNOWN_SIGNATURES, Bytes(kSignatureBytes));
    falcon_fpga_device* model;
    falcon_fpga_signer* signer;
    const span key = known_falcon512.private_key;
    if (falcon_fpga_open("model", nullptr, &model) ||
        falcon_fpga_load_key(model, key.data, key.bytes, &signer)) {
      abort();
    }
    for (uint8_t seed = 0; seed < KNOWN_SIGNATURES; seed++) {
      size_t bytes = kSignatureBytes;
      if (falcon_fpga_sign_seeded(signer, FALCON_FPGA_FORMAT_PADDED, KNOWN_MESSAGE,
                                  strlen(KNOWN_MESSAGE), &seed, 1, nullptr, made[seed].data(),
                                  &bytes)) {
        abort();
      }
    }
    falcon_fpga_close(model);
    return made;
  }();
  return signatures;
}

struct Core {
  uint64_t last_result = 0, open_from = 0;
  uint32_t handles[kSlots] = {};
  bool holds_known_key[kSlots] = {};
};

struct Answer {
  uint64_t result_address, arrival;
  uint16_t tag;
  uint8_t status;
  Bytes section;
};

}  // namespace

struct falcon_sim {
  falcon_sim_config config;
  uint64_t now = 0, write_edge = 0, waiting_since = 0;
  const char* violation = nullptr;
  uint32_t stored[sizeof(falcon_regs_t) / 4] = {};
  uint16_t submitted = 0, completed = 0, collected = 0;
  Core cores[KIND_COUNT][kSigners];
  std::multimap<uint64_t, Answer> answers;  // by the cycle when each is due

  uint32_t& reg(uint32_t offset) { return stored[offset / 4]; }
  uint64_t address_in(uint32_t low) { return uint64_t{reg(low + 4)} << 32 | reg(low); }
  uint64_t* at(uint64_t address) {
    return reinterpret_cast<uint64_t*>(config.memory + (address - config.memory_address));
  }

  static Pace sign(Core& core, const uint64_t* job, Answer& answer) {
    const unsigned flags = FALCON_GET(job, FALCON_HEADER_FLAGS);
    const unsigned slot = (flags & FALCON_FLAG_KEY_SLOT) >> FALCON_JOB_KEY_SLOT_SHIFT;
    const uint32_t handle = FALCON_GET(job, FALCON_HEADER_KEY_HANDLE);
    const auto* const first_section =
        reinterpret_cast<const uint8_t*>(job + FALCON_JOB_HEADER_WORDS);
    const auto known = known_falcon512;
    switch (FALCON_GET(job, FALCON_HEADER_OPCODE)) {
      case FALCON_OP_LOAD_KEY:
        core.handles[slot] = handle;
        core.holds_known_key[slot] =
            !memcmp(first_section, known.private_key.data, known.private_key.bytes);
        answer.section.assign(known.public_key.bytes, 0);
        answer.section[0] = 9;
        if (core.holds_known_key[slot])
          memcpy(answer.section.data(), known.public_key.data, known.public_key.bytes);
        return kLoading;
      case FALCON_OP_ZEROIZE:
        for (unsigned i = 0; i < kSlots; i++) core.handles[i] *= handle && i != slot;
        return kWiping;
      default:
        if (!(flags & FALCON_FLAG_LAST_PIECE)) return {};
        if (core.handles[slot] != handle) {
          answer.status = FALCON_STATUS_KEY_NOT_LOADED;
        } else if (core.holds_known_key[slot]) {
          answer.section = known_signatures()[*first_section];
        } else {
          answer.section.assign(kSignatureBytes, 0);
          answer.section[0] = 0x39;
          std::copy_n(first_section, FALCON_JOB_NONCE_BYTES, answer.section.begin() + 1);
        }
        return kSigning;
    }
  }

  void start(const uint64_t* descriptor) {
    const uint64_t* const job = at(FALCON_GET(descriptor, FALCON_DESCRIPTOR_JOB_ADDRESS));
    const unsigned opcode = FALCON_GET(job, FALCON_HEADER_OPCODE), kind = opcode >> 4;
    const uint64_t message_bytes = FALCON_GET(job, FALCON_HEADER_MESSAGE_BYTES);
    Core& core = cores[kind][FALCON_GET(job, FALCON_HEADER_CORE)];
    Answer answer{FALCON_GET(descriptor, FALCON_DESCRIPTOR_RESULT_ADDRESS),
                  now,
                  uint16_t(FALCON_GET(descriptor, FALCON_DESCRIPTOR_TAG)),
                  FALCON_STATUS_OK,
                  {}};
    const Pace pace = kind == KIND_SIGNER     ? sign(core, job, answer)
                      : kind == KIND_VERIFIER ? kVerifying
                                              : kLoopback;
    const bool hashes = opcode == FALCON_OP_SIGN || opcode == FALCON_OP_VERIFY;
    if (hashes && !(FALCON_GET(job, FALCON_HEADER_FLAGS) & FALCON_FLAG_LAST_PIECE)) {
      answer.section.assign(FALCON_JOB_CONTEXT_BYTES, 0);
    } else if (kind == KIND_LOOPBACK) {
      const auto* const message = reinterpret_cast<const uint8_t*>(job + FALCON_JOB_HEADER_WORDS);
      answer.section.assign(message, message + message_bytes);
    }
    core.last_result =
        std::max(std::max(now, core.open_from) + pace.latency, core.last_result + pace.interval) +
        message_bytes / kMessageBytesPerCycle;
    // Any other job has the core to itself.
    if (!hashes) core.open_from = core.last_result;
    answers.emplace(core.last_result, std::move(answer));
  }

  void ring(uint16_t new_submitted, uint16_t new_collected) {
    if (uint16_t(new_submitted - new_collected) > kWindow ||
        uint16_t(new_collected - collected) > uint16_t(completed - collected)) {
      violation = "the doorbell's counts are impossible, or pass the window";
    }
    if (new_collected != collected) waiting_since = now;
    collected = new_collected;
    for (; submitted != new_submitted && !violation; submitted++) {
      start(at(address_in(REGISTER(submission_address_low))) +
            submitted % kDepth * FALCON_JOB_DESCRIPTOR_WORDS);
    }
  }

  void complete(const Answer& answer) {
    uint64_t header = 0, completion = 0;
    FALCON_PUT(&header, FALCON_RESULT_STATUS, answer.status);
    FALCON_PUT(&header, FALCON_RESULT_FIRST_BYTES, answer.section.size());
    uint64_t* const result = at(answer.result_address);
    result[0] = header;
    std::copy(answer.section.begin(), answer.section.end(), reinterpret_cast<uint8_t*>(result + 1));
    FALCON_PUT(&completion, FALCON_COMPLETION_TAG, answer.tag);
    FALCON_PUT(&completion, FALCON_COMPLETION_STATUS, answer.status);
    FALCON_PUT(&completion, FALCON_COMPLETION_PHASE, completed / kDepth % 2 == 0);
    FALCON_PUT(&completion, FALCON_COMPLETION_CYCLES, now - answer.arrival);
    if (completed == collected) waiting_since = now;
    at(address_in(REGISTER(completion_address_low)))[completed++ % kDepth] = completion;
  }

  // When the completions that wait now raise the interrupt.
  uint64_t interrupt_time() {
    const uint16_t waiting = completed - collected;
    const uint32_t rule = reg(REGISTER(ring_interrupt));
    if (!waiting || !reg(REGISTER(irq_enable))) return UINT64_MAX;
    if (waiting >= GET_FIELD(RING_INTERRUPT__COMPLETIONS, rule) || answers.empty()) return now;
    return std::max(now, waiting_since + GET_FIELD(RING_INTERRUPT__CYCLES, rule));
  }

  bool run(uint64_t cycles, bool until_interrupt) {
    for (const uint64_t end = now + cycles;;) {
      const uint64_t stop = until_interrupt ? std::min(end, interrupt_time()) : end;
      if (answers.empty() || answers.begin()->first > stop) {
        now = stop;
        return interrupt_time() == now;
      }
      now = std::max(now, answers.begin()->first);
      complete(answers.extract(answers.begin()).mapped());
    }
  }

  void abort_jobs() {
    answers.clear();
    submitted = completed = collected = 0;
    for (auto& kind : cores) std::fill(kind, kind + kSigners, Core{});
    reg(REGISTER(events)) |= MASK(EVENTS__WAS_RESET);
  }
};

falcon_sim* falcon_sim_create(const falcon_sim_config* config) {
  known_signatures();
  auto* const sim = new falcon_sim;
  sim->config = *config;
  sim->reg(REGISTER(id)) = RESET_VALUE(ID__MAGIC);
  sim->reg(REGISTER(version)) = PUT_FIELD(VERSION__MAJOR, 1) |
                                PUT_FIELD(VERSION__MINOR, RESET_VALUE(VERSION__MINOR)) |
                                PUT_FIELD(VERSION__JOB_FORMAT, FALCON_JOB_VERSION);
  sim->reg(REGISTER(capabilities)) = PUT_FIELD(CAPABILITIES__SIGNERS, kSigners) |
                                     PUT_FIELD(CAPABILITIES__VERIFIERS, 1) |
                                     PUT_FIELD(CAPABILITIES__QUEUE_DEPTH, kDepth - kWindow);
  sim->reg(REGISTER(features)) = PUT_FIELD(FEATURES__SCHEMES, 1) | PUT_FIELD(FEATURES__DEGREES, 1) |
                                 PUT_FIELD(FEATURES__SIGN_CONTEXTS, kContexts) |
                                 PUT_FIELD(FEATURES__KEY_SLOTS, kSlots);
  sim->reg(REGISTER(ring_capabilities)) =
      PUT_FIELD(RING_CAPABILITIES__DEPTH, kDepth) | PUT_FIELD(RING_CAPABILITIES__WINDOW, kWindow);
  sim->reg(REGISTER(status)) = MASK(STATUS__IDLE) | MASK(STATUS__BUS_IDLE);
  return sim;
}

void falcon_sim_destroy(falcon_sim* sim) { delete sim; }

int falcon_sim_read(falcon_sim* sim, uint32_t offset, uint32_t* value) {
  sim->run(kAccessCycles, false);
  sim->reg(REGISTER(cycles_low)) = uint32_t(sim->now);
  sim->reg(REGISTER(cycles_high)) = sim->now >> 32;
  *value = sim->reg(offset);
  return 0;
}

int falcon_sim_write(falcon_sim* sim, uint32_t offset, uint32_t value) {
  sim->run(kAccessCycles, false);
  sim->write_edge = sim->now;
  sim->reg(offset) = offset == REGISTER(events) ? sim->reg(offset) & ~value : value;
  if (offset == REGISTER(control)) sim->abort_jobs();
  if (offset == REGISTER(ring_doorbell)) {
    sim->ring(GET_FIELD(RING_DOORBELL__SUBMITTED, value),
              GET_FIELD(RING_DOORBELL__COLLECTED, value));
  }
  return 0;
}

void falcon_sim_run(falcon_sim* sim, uint64_t cycles) { sim->run(cycles, false); }
int falcon_sim_wait_irq(falcon_sim* sim, uint64_t cycles) { return sim->run(cycles, true); }
uint64_t falcon_sim_edges(const falcon_sim* sim) { return sim->now; }
uint64_t falcon_sim_write_edge(const falcon_sim* sim) { return sim->write_edge; }
const char* falcon_sim_violation(const falcon_sim* sim) { return sim->violation; }
void falcon_sim_reset(falcon_sim* sim) { sim->abort_jobs(); }
