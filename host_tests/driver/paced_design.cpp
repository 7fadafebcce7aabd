// A design that keeps the pace of 200,000 signatures and 330,000 verifications a second and
// computes nothing, as a library for the rtl backend. It lets the scheduler be tested and counted
// over 100,000 jobs in a second. PACED_SIGNERS gives it more signers, each with a verifier, and
// PACED_LANES = 2 slower ones.
//
// This file is its wrapper: the rings, the window, checks and the interrupt. It stores the idle
// timer and the memory lease, but neither acts. A job that the real wrapper would refuse is a
// violation.
#include <map>

#include "falcon_sim.h"
#include "paced_cores.h"

using namespace paced;

namespace {

constexpr unsigned kDepth = kSigners * kContexts > 48 ? 256 : 128, kWindow = kDepth - 16;
constexpr uint64_t kAccessCycles = 4;

// A job between its descriptor and its completion.
struct Pending {
  uint64_t descriptor[FALCON_JOB_DESCRIPTOR_WORDS];
  Result result;
  uint64_t arrival = 0, cycles = 0;
  bool is_with_verifier = false;

  uint64_t operator[](falcon_job_descriptor field) const { return FALCON_GET(descriptor, field); }
};

}  // namespace

struct falcon_sim {
  falcon_sim_config config;
  uint64_t now = 0, write_edge = 0, waiting_since = 0;
  const char* violation = nullptr;
  uint32_t stored[sizeof(falcon_regs_t) / 4] = {};
  uint16_t submitted = 0, fetched = 0, completed = 0, collected = 0;
  Core cores[KIND_COUNT][std::max(kSigners, kVerifiers)];
  std::multimap<uint64_t, Pending> answers;  // by the cycle when each is due

  uint32_t& reg(uint32_t offset) { return stored[offset / 4]; }
  uint64_t address_in(uint32_t low) { return uint64_t{reg(low + 4)} << 32 | reg(low); }
  uint64_t* at(uint64_t address) {
    return reinterpret_cast<uint64_t*>(config.memory + (address - config.memory_address));
  }
  Job job_of(const Pending& pending) { return {at(pending[FALCON_DESCRIPTOR_JOB_ADDRESS])}; }

  bool is_sound(const Pending& pending) {
    const Job job = job_of(pending);
    const unsigned counts[KIND_COUNT] = {1, kSigners, 0, kVerifiers};
    const unsigned kind = job[FALCON_HEADER_OPCODE] >> 4;
    const uint64_t core = pending[FALCON_DESCRIPTOR_CHECK_CORE];
    const uint64_t offset = pending[FALCON_DESCRIPTOR_CHECK_KEY_OFFSET];
    if (kind >= KIND_COUNT || job[FALCON_HEADER_CORE] >= counts[kind]) return false;
    if (!pending[FALCON_DESCRIPTOR_CHECK_KEY_BYTES]) return !core && !offset;
    return job[FALCON_HEADER_OPCODE] == FALCON_OP_SIGN && job.is_last_piece() &&
           core < kVerifiers && offset % 8 == 0;
  }

  void fetch() {
    for (; fetched != submitted && answers.size() < kWindow && !violation; fetched++) {
      Pending pending;
      std::copy_n(at(address_in(REGISTER(submission_address_low))) +
                      fetched % kDepth * FALCON_JOB_DESCRIPTOR_WORDS,
                  FALCON_JOB_DESCRIPTOR_WORDS, pending.descriptor);
      if (!is_sound(pending)) {
        violation = "a job names a core that does not exist, or asks for an impossible check";
        return;
      }
      const Job job = job_of(pending);
      Core& core = cores[job[FALCON_HEADER_OPCODE] >> 4][job[FALCON_HEADER_CORE]];
      pending.arrival = now;
      const uint64_t due = core.run(job, now, pending.result);
      answers.emplace(due, std::move(pending));
    }
  }

  void ring(uint16_t new_submitted, uint16_t new_collected) {
    if (!reg(REGISTER(ring_control)) || uint16_t(new_submitted - new_collected) > kDepth ||
        uint16_t(new_submitted - submitted) > kDepth ||
        uint16_t(new_collected - collected) > uint16_t(completed - collected)) {
      reg(REGISTER(events)) |= MASK(EVENTS__BAD_RING_DOORBELL);
      if (reg(REGISTER(ring_control))) violation = "the doorbell's counts are impossible";
      return;
    }
    if (new_collected != collected) waiting_since = now;
    submitted = new_submitted;
    collected = new_collected;
    fetch();
  }

  void write_result(const Pending& pending) {
    uint64_t* const words = at(pending[FALCON_DESCRIPTOR_RESULT_ADDRESS]);
    const Result& result = pending.result;
    words[0] = words[(result.section.size() + 7) / 8] = 0;
    FALCON_PUT(words, FALCON_RESULT_STATUS, result.status);
    FALCON_PUT(words, FALCON_RESULT_FIRST_BYTES, result.section.size());
    std::copy(result.section.begin(), result.section.end(), reinterpret_cast<uint8_t*>(words + 1));
  }

  // Like the wrapper, it takes the key, the signature and the message from memory.
  void check(Pending pending) {
    const int32_t offset = int32_t(pending[FALCON_DESCRIPTOR_CHECK_KEY_OFFSET]);
    const span key = {at(pending[FALCON_DESCRIPTOR_JOB_ADDRESS] + offset),
                      pending[FALCON_DESCRIPTOR_CHECK_KEY_BYTES]};
    const span signature = {at(pending[FALCON_DESCRIPTOR_RESULT_ADDRESS]) + 1,
                            pending.result.section.size()};
    const span message = job_of(pending).section(FALCON_SECTION_MESSAGE);
    if (!verifies(key, signature, message)) pending.result.status = FALCON_STATUS_CHECK_FAILED;
    pending.is_with_verifier = true;
    Core& verifier = cores[KIND_VERIFIER][pending[FALCON_DESCRIPTOR_CHECK_CORE]];
    answers.emplace(verifier.admit(kVerifying, message.bytes, now), std::move(pending));
  }

  void complete(const Pending& pending) {
    const uint8_t status = pending.result.status;
    uint64_t completion = 0;
    FALCON_PUT(&completion, FALCON_COMPLETION_TAG, pending[FALCON_DESCRIPTOR_TAG]);
    FALCON_PUT(&completion, FALCON_COMPLETION_STATUS, status);
    FALCON_PUT(&completion, FALCON_COMPLETION_CHECKED, pending.is_with_verifier && !status);
    FALCON_PUT(&completion, FALCON_COMPLETION_PHASE, completed / kDepth % 2 == 0);
    FALCON_PUT(&completion, FALCON_COMPLETION_CYCLES, pending.cycles);
    if (completed == collected) waiting_since = now;
    at(address_in(REGISTER(completion_address_low)))[completed++ % kDepth] = completion;
    fetch();
  }

  void leave_core(Pending pending) {
    if (pending.is_with_verifier) return complete(pending);
    write_result(pending);
    pending.cycles = now - pending.arrival;
    const bool is_checked = pending[FALCON_DESCRIPTOR_CHECK_KEY_BYTES] && !pending.result.status;
    is_checked ? check(std::move(pending)) : complete(pending);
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
      leave_core(std::move(answers.extract(answers.begin()).mapped()));
    }
  }

  void abort_jobs() {
    answers.clear();
    submitted = fetched = completed = collected = reg(REGISTER(ring_control)) = 0;
    reg(REGISTER(idle_timer)) = reg(REGISTER(memory_lease)) = 0;
    for (auto& kind : cores) std::fill(std::begin(kind), std::end(kind), Core{});
    reg(REGISTER(events)) |= MASK(EVENTS__WAS_RESET);
  }
};

falcon_sim* falcon_sim_create(const falcon_sim_config* config) {
  auto* const sim = new falcon_sim;
  sim->config = *config;
  sim->reg(REGISTER(id)) = RESET_VALUE(ID__MAGIC);
  sim->reg(REGISTER(version)) = PUT_FIELD(VERSION__MAJOR, 1) |
                                PUT_FIELD(VERSION__MINOR, RESET_VALUE(VERSION__MINOR)) |
                                PUT_FIELD(VERSION__JOB_FORMAT, FALCON_JOB_VERSION);
  sim->reg(REGISTER(capabilities)) = PUT_FIELD(CAPABILITIES__SIGNERS, kSigners) |
                                     PUT_FIELD(CAPABILITIES__VERIFIERS, kVerifiers) |
                                     PUT_FIELD(CAPABILITIES__QUEUE_DEPTH, kDepth - kWindow);
  sim->reg(REGISTER(features)) = PUT_FIELD(FEATURES__SCHEMES, 1) | PUT_FIELD(FEATURES__DEGREES, 1) |
                                 PUT_FIELD(FEATURES__SIGN_CONTEXTS, kContexts) |
                                 PUT_FIELD(FEATURES__KEY_SLOTS, kSlots) |
                                 PUT_FIELD(FEATURES__SIGN_LANES, kLanes);
  sim->reg(REGISTER(ring_capabilities)) =
      PUT_FIELD(RING_CAPABILITIES__DEPTH, kDepth) | PUT_FIELD(RING_CAPABILITIES__WINDOW, kWindow);
  return sim;
}

void falcon_sim_destroy(falcon_sim* sim) { delete sim; }

int falcon_sim_read(falcon_sim* sim, uint32_t offset, uint32_t* value) {
  sim->run(kAccessCycles, false);
  sim->reg(REGISTER(cycles_low)) = uint32_t(sim->now);
  sim->reg(REGISTER(cycles_high)) = sim->now >> 32;
  sim->reg(REGISTER(status)) =
      PUT_FIELD(STATUS__IDLE, sim->answers.empty()) | MASK(STATUS__BUS_IDLE);
  sim->reg(REGISTER(ring_progress)) = PUT_FIELD(RING_PROGRESS__FETCHED, sim->fetched) |
                                      PUT_FIELD(RING_PROGRESS__COMPLETED, sim->completed);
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
