// The model backend: the cores' C++ behind an imitation of the wrapper's rings. A job runs within
// the write to their doorbell. There is no clock, so no timer ever runs out.
//
// Only this driver writes its descriptors, so they are taken to be sound. Jobs may be a user's own.
#include <pthread.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <new>

#include "common/profile.h"
#include "transports/model_cores.h"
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

size_t words_of(const uint64_t* job, falcon_job_header length) {
  return falcon_whole_words(FALCON_GET(job, length));
}

size_t words_before_message(const uint64_t* job) {
  return FALCON_JOB_HEADER_WORDS + words_of(job, FALCON_HEADER_KEY_BYTES) +
         words_of(job, FALCON_HEADER_SIGNATURE_BYTES) + words_of(job, FALCON_HEADER_CONTEXT_BYTES) +
         words_of(job, FALCON_HEADER_NONCE_BYTES);
}

uint8_t loop_back(const uint64_t* job, Room result) {
  const size_t bytes = FALCON_GET(job, FALCON_HEADER_MESSAGE_BYTES);
  if (1 + falcon_whole_words(bytes) > result.count) return FALCON_STATUS_RESULT_TOO_LARGE;
  *result.first = uint64_t{bytes} << FALCON_FIELD_SHIFT(FALCON_RESULT_FIRST_BYTES);
  falcon_put_bytes(result.first + 1, {job + FALCON_JOB_HEADER_WORDS, bytes}, false);
  return FALCON_STATUS_OK;
}

// The verifier's hash of a message's earlier pieces, if there were any, follows the job.
bool passes_check(Words job, const uint64_t* result, falcon_input public_key) {
  const uint64_t pieces = FALCON_GET(job.first, FALCON_HEADER_FLAGS) &
                          (FALCON_FLAG_FIRST_PIECE | FALCON_FLAG_LAST_PIECE);
  uint64_t header[FALCON_JOB_HEADER_WORDS] = {};
  FALCON_PUT(header, FALCON_HEADER_VERSION, FALCON_JOB_VERSION);
  FALCON_PUT(header, FALCON_HEADER_OPCODE, FALCON_OP_VERIFY);
  FALCON_PUT(header, FALCON_HEADER_FLAGS, pieces);
  FALCON_PUT(header, FALCON_HEADER_KEY_BYTES, public_key.bytes);
  FALCON_PUT(header, FALCON_HEADER_SIGNATURE_BYTES, FALCON_GET(result, FALCON_RESULT_FIRST_BYTES));
  for (const auto same :
       {FALCON_HEADER_FORMAT, FALCON_HEADER_CONTEXT_BYTES, FALCON_HEADER_MESSAGE_BYTES}) {
    FALCON_PUT(header, same, FALCON_GET(job.first, same));
  }
  const auto section = [&](falcon_job_header length, const void* first) {
    return Words{static_cast<const uint64_t*>(first), words_of(header, length)};
  };
  return !run_native(KIND_VERIFIER, {{header, FALCON_JOB_HEADER_WORDS},
                                     section(FALCON_HEADER_KEY_BYTES, public_key.data),
                                     section(FALCON_HEADER_SIGNATURE_BYTES, result + 1),
                                     section(FALCON_HEADER_CONTEXT_BYTES, job.first + job.count),
                                     section(FALCON_HEADER_MESSAGE_BYTES,
                                             job.first + words_before_message(job.first))});
}

class Accelerator {
 public:
  // Its buffer and its signers hold keys.
  static void* operator new(size_t bytes) {
    void* const memory = falcon_fpga_secret_alloc(bytes);
    return memory ? memory : throw std::bad_alloc();
  }
  static void operator delete(void* memory) { falcon_fpga_secret_free(memory); }

  unsigned counts[KIND_COUNT];
  uint64_t memory[DMA_BUFFER_BYTES / 8];

  uint32_t read(uint32_t offset) const {
    switch (offset) {
      case REGISTER(id):
        return RESET_VALUE(ID__MAGIC);
      case REGISTER(version):
        return PUT_FIELD(VERSION__MAJOR, RESET_VALUE(VERSION__MAJOR)) |
               PUT_FIELD(VERSION__MINOR, RESET_VALUE(VERSION__MINOR)) |
               PUT_FIELD(VERSION__JOB_FORMAT, FALCON_JOB_VERSION);
      case REGISTER(capabilities):
        return PUT_FIELD(CAPABILITIES__SIGNERS, counts[KIND_SIGNER]) |
               PUT_FIELD(CAPABILITIES__KEYGENS, counts[KIND_KEYGEN]) |
               PUT_FIELD(CAPABILITIES__VERIFIERS, counts[KIND_VERIFIER]);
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
    uint32_t& events = stored_[REGISTER(events) / 4];
    stored_[offset / 4] = offset == REGISTER(events) ? events & ~value : value;
    if (offset == REGISTER(ring_doorbell)) run_up_to(GET_FIELD(RING_DOORBELL__SUBMITTED, value));
    if (offset == REGISTER(control) && value & MASK(CONTROL__ABORT)) {
      stored_[REGISTER(ring_control) / 4] = completed_ = 0;
      for (Signer& signer : signers_) signer.reset();
      events |= MASK(EVENTS__WAS_RESET);
    }
  }

 private:
  uint64_t* at(uint64_t address) { return memory + (address - SIMULATED_BUS_ADDRESS) / 8; }
  // The register for the high half follows that for the low half.
  uint64_t* ring_in(uint32_t low) { return at(uint64_t{read(low + 4)} << 32 | read(low)); }

  void run_up_to(uint16_t submitted) {
    for (; read(REGISTER(ring_control)) && completed_ != submitted; completed_++) {
      const size_t index = completed_ % kRingDepth;
      const uint64_t* const descriptor =
          ring_in(REGISTER(submission_address_low)) + index * FALCON_JOB_DESCRIPTOR_WORDS;
      const uint8_t status = run(descriptor);
      const bool is_checked = FALCON_GET(descriptor, FALCON_DESCRIPTOR_CHECK_KEY_BYTES) && !status;
      uint64_t* const completion = ring_in(REGISTER(completion_address_low)) + index;
      *completion = 0;
      FALCON_PUT(completion, FALCON_COMPLETION_TAG, FALCON_GET(descriptor, FALCON_DESCRIPTOR_TAG));
      FALCON_PUT(completion, FALCON_COMPLETION_STATUS, status);
      FALCON_PUT(completion, FALCON_COMPLETION_CHECKED, is_checked);
      FALCON_PUT(completion, FALCON_COMPLETION_PHASE, completed_ / kRingDepth % 2 == 0);
    }
  }

  // docs/registers-and-jobs.md gives the order of the refusals.
  uint8_t refusal_of(const uint64_t* job, size_t bytes, Room result) const {
    if (bytes < 8 * size_t{FALCON_JOB_HEADER_WORDS} || bytes % 8) return FALCON_STATUS_JOB_LENGTH;
    if (!result.count) return FALCON_STATUS_RESULT_TOO_LARGE;
    const unsigned opcode = FALCON_GET(job, FALCON_HEADER_OPCODE), kind = opcode >> 4;
    const size_t other_words = words_before_message(job) + words_of(job, FALCON_HEADER_SEED_BYTES);
    const size_t words = other_words + words_of(job, FALCON_HEADER_MESSAGE_BYTES);
    const bool loopback = opcode == FALCON_OP_LOOPBACK;
    if (FALCON_GET(job, FALCON_HEADER_VERSION) != FALCON_JOB_VERSION)
      return FALCON_STATUS_BAD_VERSION;
    if (kind >= KIND_COUNT || (kind == KIND_LOOPBACK && !loopback)) return FALCON_STATUS_BAD_OPCODE;
    if (FALCON_GET(job, FALCON_HEADER_CORE) >= counts[kind]) return FALCON_STATUS_NO_SUCH_CORE;
    if (words != bytes / 8) return FALCON_STATUS_JOB_LENGTH;
    if (loopback && FALCON_GET(job, FALCON_HEADER_FLAGS)) return FALCON_STATUS_BAD_FLAGS;
    const bool fits_loopback = other_words == FALCON_JOB_HEADER_WORDS &&
                               FALCON_GET(job, FALCON_HEADER_MESSAGE_BYTES) <= UINT16_MAX;
    return loopback && !fits_loopback ? FALCON_STATUS_BAD_SECTION : FALCON_STATUS_OK;
  }

  // Returns the completion's status.
  uint8_t run(const uint64_t* descriptor) {
    const auto field = [&](falcon_job_descriptor name) { return FALCON_GET(descriptor, name); };
    const size_t bytes = field(FALCON_DESCRIPTOR_JOB_BYTES);
    const Words job = {at(field(FALCON_DESCRIPTOR_JOB_ADDRESS)), bytes / 8};
    const Room result = {at(field(FALCON_DESCRIPTOR_RESULT_ADDRESS)),
                         size_t(field(FALCON_DESCRIPTOR_RESULT_BYTES) / 8)};
    if (const uint8_t refusal = refusal_of(job.first, bytes, result)) return refusal;
    const uint8_t opcode = FALCON_GET(job.first, FALCON_HEADER_OPCODE);
    const auto kind = core_kind(opcode >> 4);
    if (kind == KIND_LOOPBACK) return loop_back(job.first, result);
    if (kind != KIND_SIGNER) return run_native(kind, {job}, result);

    Signer& signer = signers_[FALCON_GET(job.first, FALCON_HEADER_CORE)];
    const uint8_t status = signer.run(job, result);
    if (opcode == FALCON_OP_LOAD_KEY && status == FALCON_STATUS_RESULT_TOO_LARGE) signer.reset();
    const falcon_input key = {job.first + int32_t(field(FALCON_DESCRIPTOR_CHECK_KEY_OFFSET)) / 8,
                              size_t(field(FALCON_DESCRIPTOR_CHECK_KEY_BYTES))};
    if (status || !key.bytes || passes_check(job, result.first, key)) return status;
    return FALCON_STATUS_CHECK_FAILED;
  }

  Signer signers_[MAX_CORES_OF_A_KIND];
  uint32_t stored_[sizeof(falcon_regs_t) / 4] = {};
  uint16_t completed_ = 0;  // the rings' running count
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
  std::copy(counts, counts + KIND_COUNT, accelerator->counts);
  transport->flags = FALCON_FPGA_TRANSPORT_NO_CLOCK | FALCON_FPGA_TRANSPORT_ORDINARY_MEMORY;
  transport->memory = accelerator->memory;
  transport->memory_bytes = sizeof accelerator->memory;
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
