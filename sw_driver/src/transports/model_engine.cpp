// docs/registers-and-jobs.md gives the order of the refusals.
#include "transports/model_engine.h"

#include <algorithm>

namespace model {
namespace {

constexpr uint64_t kMemoryWords = DMA_BUFFER_BYTES / 8;

uint64_t words_for(uint64_t bytes) { return (bytes + 7) / 8; }
uint64_t words_of(const uint64_t* job, falcon_job_header length) {
  return words_for(FALCON_GET(job, length));
}

uint64_t words_before_message(const uint64_t* job) {
  return FALCON_JOB_HEADER_WORDS + words_of(job, FALCON_HEADER_KEY_BYTES) +
         words_of(job, FALCON_HEADER_SIGNATURE_BYTES) + words_of(job, FALCON_HEADER_CONTEXT_BYTES) +
         words_of(job, FALCON_HEADER_NONCE_BYTES);
}

uint8_t loop_back(const uint64_t* job, uint64_t* result) {
  const uint64_t bytes = FALCON_GET(job, FALCON_HEADER_MESSAGE_BYTES);
  if (!result) return FALCON_STATUS_BUS_WRITE_ERROR;
  std::copy_n(job + FALCON_JOB_HEADER_WORDS, words_for(bytes), result + 1);
  if (bytes % 8) result[words_for(bytes)] &= (uint64_t{1} << 8 * (bytes % 8)) - 1;
  result[0] = 0;
  FALCON_PUT(result, FALCON_RESULT_FIRST_BYTES, bytes);
  return FALCON_STATUS_OK;
}

}  // namespace

uint64_t* Engine::find(uint64_t address, uint64_t words) {
  const uint64_t first = (address - SIMULATED_BUS_ADDRESS) / 8;
  return first <= kMemoryWords && words <= kMemoryWords - first ? memory + first : nullptr;
}

void Engine::wipe() {
  for (Signer& signer : signers_) signer.reset();
}

uint8_t Engine::refusal_of(const uint64_t* job, const Request& request) const {
  const unsigned opcode = FALCON_GET(job, FALCON_HEADER_OPCODE), kind = opcode >> 4;
  const unsigned flags = FALCON_GET(job, FALCON_HEADER_FLAGS);
  const uint64_t other_words = words_before_message(job) + words_of(job, FALCON_HEADER_SEED_BYTES);
  const uint64_t message_bytes = FALCON_GET(job, FALCON_HEADER_MESSAGE_BYTES);
  const bool loopback = opcode == FALCON_OP_LOOPBACK;
  const bool ends_signature = opcode == FALCON_OP_SIGN && flags & FALCON_FLAG_LAST_PIECE;
  const bool is_checked = request.key_bytes != 0;

  if (FALCON_GET(job, FALCON_HEADER_VERSION) != FALCON_JOB_VERSION)
    return FALCON_STATUS_BAD_VERSION;
  if (kind >= KIND_COUNT || (kind == KIND_LOOPBACK && !loopback)) return FALCON_STATUS_BAD_OPCODE;
  if (FALCON_GET(job, FALCON_HEADER_CORE) >= counts[kind]) return FALCON_STATUS_NO_SUCH_CORE;
  if (other_words + words_for(message_bytes) != request.job_bytes / 8) {
    return FALCON_STATUS_JOB_LENGTH;
  }
  if ((loopback && flags) || (is_checked && !ends_signature)) return FALCON_STATUS_BAD_FLAGS;
  if (loopback && (other_words != FALCON_JOB_HEADER_WORDS || message_bytes > UINT16_MAX)) {
    return FALCON_STATUS_BAD_SECTION;
  }
  return FALCON_STATUS_OK;
}

uint8_t Engine::check_signature(const uint64_t* job, const uint64_t* result,
                                const Request& request) {
  const uint64_t pieces =
      FALCON_GET(job, FALCON_HEADER_FLAGS) & (FALCON_FLAG_FIRST_PIECE | FALCON_FLAG_LAST_PIECE);
  uint64_t header[FALCON_JOB_HEADER_WORDS] = {};
  FALCON_PUT(header, FALCON_HEADER_VERSION, FALCON_JOB_VERSION);
  FALCON_PUT(header, FALCON_HEADER_OPCODE, FALCON_OP_VERIFY);
  FALCON_PUT(header, FALCON_HEADER_FLAGS, pieces);
  FALCON_PUT(header, FALCON_HEADER_FORMAT, FALCON_GET(job, FALCON_HEADER_FORMAT));
  FALCON_PUT(header, FALCON_HEADER_KEY_BYTES, request.key_bytes);
  FALCON_PUT(header, FALCON_HEADER_SIGNATURE_BYTES, FALCON_GET(result, FALCON_RESULT_FIRST_BYTES));
  FALCON_PUT(header, FALCON_HEADER_CONTEXT_BYTES,
             pieces & FALCON_FLAG_FIRST_PIECE ? 0 : FALCON_JOB_CONTEXT_BYTES);
  FALCON_PUT(header, FALCON_HEADER_MESSAGE_BYTES, FALCON_GET(job, FALCON_HEADER_MESSAGE_BYTES));

  const auto section = [&](falcon_job_header length, uint64_t address) {
    return Words{find(address, words_of(header, length)), words_of(header, length)};
  };
  const std::initializer_list<Words> parts = {
      {header, FALCON_JOB_HEADER_WORDS},
      section(FALCON_HEADER_KEY_BYTES, request.job_address + request.key_offset),
      section(FALCON_HEADER_SIGNATURE_BYTES, request.result_address + 8),
      section(FALCON_HEADER_CONTEXT_BYTES, request.job_address + request.job_bytes),
      section(FALCON_HEADER_MESSAGE_BYTES, request.job_address + 8 * words_before_message(job))};
  for (const Words& part : parts) {
    if (!part.first) return FALCON_STATUS_BUS_READ_ERROR;
  }
  const Result verdict = run_native(KIND_VERIFIER, parts);
  verdict.move_to(nullptr);
  if (verdict.status() != FALCON_STATUS_OK) return FALCON_STATUS_CHECK_FAILED;
  return FALCON_STATUS_OK;
}

uint8_t Engine::run(const Request& request) {
  const uint64_t job_words = request.job_bytes / 8, room = request.result_bytes / 8;
  if ((request.job_address | request.result_address | request.key_offset) % 8) {
    return FALCON_STATUS_BAD_ADDRESS;
  }
  if (job_words < FALCON_JOB_HEADER_WORDS || request.job_bytes % 8) return FALCON_STATUS_JOB_LENGTH;
  if (!room) return FALCON_STATUS_RESULT_TOO_LARGE;
  if (request.key_bytes && request.verifier >= counts[KIND_VERIFIER])
    return FALCON_STATUS_NO_SUCH_CORE;
  const uint64_t* const job = find(request.job_address, job_words);
  if (!job) return FALCON_STATUS_BUS_READ_ERROR;
  if (const uint8_t refusal = refusal_of(job, request)) return refusal;

  const uint8_t opcode = FALCON_GET(job, FALCON_HEADER_OPCODE);
  if (opcode == FALCON_OP_LOOPBACK) {
    const uint64_t words = 1 + words_of(job, FALCON_HEADER_MESSAGE_BYTES);
    if (words > room) return FALCON_STATUS_RESULT_TOO_LARGE;
    return loop_back(job, find(request.result_address, words));
  }

  const auto kind = core_kind(opcode >> 4);
  Signer& signer = signers_[FALCON_GET(job, FALCON_HEADER_CORE)];
  const Words words = {job, job_words};
  const Result result = kind == KIND_SIGNER ? signer.run(words) : run_native(kind, {words});
  uint64_t* const out =
      result.size() <= room ? find(request.result_address, result.size()) : nullptr;
  result.move_to(out);
  if (!out) {
    if (opcode == FALCON_OP_LOAD_KEY) signer.reset();
    return result.size() > room ? FALCON_STATUS_RESULT_TOO_LARGE : FALCON_STATUS_BUS_WRITE_ERROR;
  }
  if (result.status() != FALCON_STATUS_OK || !request.key_bytes) return result.status();
  return check_signature(job, out, request);
}

}  // namespace model
