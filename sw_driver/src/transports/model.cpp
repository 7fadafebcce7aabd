// The model backend: the cores' C++ behind an imitation of the wrapper's rings. A job runs within
// the write to their doorbell. There is no clock, so no timer ever runs out.
#include <pthread.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <new>

#include "common/job_format.h"
#include "common/profile.h"
#include "falcon_registers.h"
#include "transports/model_engine.h"
#include "transports/transports.h"

namespace model {
namespace {

constexpr unsigned kRingDepth = 128, kRingWindow = 112;

// Held while a core runs, and across fork(), so that a child finds no core half-way through a job.
std::mutex cores_in_use;
__attribute__((constructor)) void watch_forks() {
  const auto unlock = [] { cores_in_use.unlock(); };
  // GUARD: fork_between_jobs
  pthread_atfork([] { cores_in_use.lock(); }, unlock, unlock);
}

class Accelerator {
 public:
  // Its buffer and its signers hold keys.
  static void* operator new(size_t bytes) {
    void* const memory = falcon_fpga_secret_alloc(bytes);
    return memory ? memory : throw std::bad_alloc();
  }
  static void operator delete(void* memory) { falcon_fpga_secret_free(memory); }

  Engine engine;

  uint32_t read(uint32_t offset) const {
    switch (offset) {
      case REGISTER(id):
        return RESET_VALUE(ID__MAGIC);
      case REGISTER(version):
        return PUT_FIELD(VERSION__MAJOR, RESET_VALUE(VERSION__MAJOR)) |
               PUT_FIELD(VERSION__MINOR, RESET_VALUE(VERSION__MINOR)) |
               PUT_FIELD(VERSION__JOB_FORMAT, FALCON_JOB_VERSION);
      case REGISTER(capabilities):
        return PUT_FIELD(CAPABILITIES__SIGNERS, engine.counts[KIND_SIGNER]) |
               PUT_FIELD(CAPABILITIES__KEYGENS, engine.counts[KIND_KEYGEN]) |
               PUT_FIELD(CAPABILITIES__VERIFIERS, engine.counts[KIND_VERIFIER]);
      case REGISTER(features):
        return PUT_FIELD(FEATURES__SCHEMES, FALCON_SCHEMES) |
               PUT_FIELD(FEATURES__DEGREES, FALCON_DEGREES) |
               PUT_FIELD(FEATURES__SIGN_CONTEXTS, FALCON_SIGN_CONTEXTS) |
               PUT_FIELD(FEATURES__KEY_SLOTS, FALCON_KEY_SLOTS) |
               PUT_FIELD(FEATURES__SIGN_LANES, FALCON_SIGN_LANES);
      case REGISTER(ring_capabilities):
        return PUT_FIELD(RING_CAPABILITIES__DEPTH, kRingDepth) |
               PUT_FIELD(RING_CAPABILITIES__WINDOW, kRingWindow);
      case REGISTER(status):
        return MASK(STATUS__IDLE) | MASK(STATUS__BUS_IDLE);
      default:
        return stored_[offset / 4];
    }
  }

  void write(uint32_t offset, uint32_t value) {
    switch (offset) {
      case REGISTER(events):
        events() &= ~value;
        break;
      case REGISTER(control):
        if (value & MASK(CONTROL__ABORT)) abort();
        break;
      case REGISTER(ring_doorbell):
        run_from_ring(GET_FIELD(RING_DOORBELL__SUBMITTED, value),
                      GET_FIELD(RING_DOORBELL__COLLECTED, value));
        break;
      default:
        stored_[offset / 4] = value;
    }
  }

 private:
  uint32_t& events() { return stored_[REGISTER(events) / 4]; }

  // The register for the high half follows that for the low half.
  uint64_t address_in(uint32_t low) const { return uint64_t{read(low + 4)} << 32 | read(low); }

  void abort() {
    stored_[REGISTER(ring_control) / 4] = completed_ = collected_ = 0;
    stored_[REGISTER(idle_timer) / 4] = stored_[REGISTER(memory_lease) / 4] = 0;
    engine.wipe();
    events() |= MASK(EVENTS__WAS_RESET);
  }

  void run_from_ring(uint16_t submitted, uint16_t collected) {
    const auto beyond = [](uint16_t count, uint16_t base) { return uint16_t(count - base); };
    if (!read(REGISTER(ring_control)) || beyond(submitted, collected) > kRingDepth ||
        beyond(submitted, completed_) > kRingDepth ||
        beyond(collected, collected_) > beyond(completed_, collected_)) {
      events() |= MASK(EVENTS__BAD_RING_DOORBELL);
      return;
    }
    collected_ = collected;
    for (; completed_ != submitted; completed_++) {
      const uint64_t index = completed_ % kRingDepth;
      const uint64_t completion = run_descriptor(engine.find(
          address_in(REGISTER(submission_address_low)) + 8 * index * FALCON_JOB_DESCRIPTOR_WORDS,
          FALCON_JOB_DESCRIPTOR_WORDS));
      uint64_t* const entry =
          engine.find(address_in(REGISTER(completion_address_low)) + 8 * index, 1);
      if (entry) {
        *entry = completion;
      } else {
        events() |= MASK(EVENTS__RING_WRITE_ERROR);
      }
    }
  }

  uint64_t run_descriptor(const uint64_t* words) {
    uint64_t completion = 0;
    FALCON_PUT(&completion, FALCON_COMPLETION_PHASE, completed_ / kRingDepth % 2 == 0);
    const Request request = words ? Request(words) : Request();
    if (!words || (!request.key_bytes && (request.verifier || request.key_offset))) {
      FALCON_PUT(&completion, FALCON_COMPLETION_TAG, completed_);
      return FALCON_PUT(&completion, FALCON_COMPLETION_STATUS, FALCON_STATUS_BAD_DESCRIPTOR);
    }
    FALCON_PUT(&completion, FALCON_COMPLETION_TAG, FALCON_GET(words, FALCON_DESCRIPTOR_TAG));
    const uint8_t status = engine.run(request);
    FALCON_PUT(&completion, FALCON_COMPLETION_CHECKED, request.key_bytes && !status);
    return FALCON_PUT(&completion, FALCON_COMPLETION_STATUS, status);
  }

  uint32_t stored_[sizeof(falcon_regs_t) / 4] = {};
  uint16_t completed_ = 0, collected_ = 0;  // the rings' running counts
};

}  // namespace
}  // namespace model

falcon_fpga_status open_model(const char* const* settings, falcon_fpga_transport* transport) try {
  using model::Accelerator;
  unsigned counts[KIND_COUNT] = {1, 1, 1, 1};
  for (unsigned kind = KIND_SIGNER; kind < KIND_COUNT; kind++) {
    TRY(parse_setting(settings[kind - KIND_SIGNER], MAX_CORES_OF_A_KIND, &counts[kind]));
    const std::lock_guard<std::mutex> turn(model::cores_in_use);
    if (counts[kind]) model::start_native(static_cast<core_kind>(kind));
  }
  std::unique_ptr<Accelerator> accelerator(new Accelerator);
  std::copy(counts, counts + KIND_COUNT, accelerator->engine.counts);
  transport->flags = FALCON_FPGA_TRANSPORT_NO_CLOCK | FALCON_FPGA_TRANSPORT_ORDINARY_MEMORY;
  transport->memory = accelerator->engine.memory;
  transport->memory_bytes = sizeof accelerator->engine.memory;
  transport->memory_bus_address = SIMULATED_BUS_ADDRESS;
  transport->read32 = [](void* context, uint32_t offset, uint32_t* value) {
    *value = static_cast<Accelerator*>(context)->read(offset);
    return 0;
  };
  transport->write32 = [](void* context, uint32_t offset, uint32_t value) {
    try {
      const std::lock_guard<std::mutex> turn(model::cores_in_use);
      static_cast<Accelerator*>(context)->write(offset, value);
      return 0;
    } catch (const std::bad_alloc&) {
      return -1;
    }
  };
  transport->failure = [](void*) { return "out of memory"; };
  transport->wait = [](void*, uint32_t) { return 0; };
  transport->close = [](void* context, int) {
    const std::lock_guard<std::mutex> turn(model::cores_in_use);
    delete static_cast<Accelerator*>(context);
  };
  transport->context = accelerator.release();
  return FALCON_FPGA_OK;
} catch (const std::bad_alloc&) {
  return fail_for_lack_of_memory();
}
