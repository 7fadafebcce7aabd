// The cores of paced_design.cpp: what each answers, and when.
//
// Any key loads, as a public key of zeros; a signature is its header byte, its nonce and zeros; any
// signature verifies. Only the driver's known key is signed with, and verified under, properly.
#ifndef FALCON_TESTS_PACED_CORES_H_
#define FALCON_TESTS_PACED_CORES_H_

#include <algorithm>
#include <cstring>
#include <deque>
#include <vector>

#include "falcon_registers.h"
#include "local/known_answers.h"

#ifndef PACED_SIGNERS
#define PACED_SIGNERS 1
#define PACED_LANES 6
#endif

namespace paced {

// In cycles, of which the rtl backend counts 200 to the microsecond.
struct Pace {
  uint64_t latency;       // of a job alone
  uint64_t interval;      // between two results of a full core
  uint64_t crowding = 0;  // what each job that is in the core adds to the latency of the next
};

// A signer reaches its rate only with kFullJobs inside.
constexpr unsigned kSigners = PACED_SIGNERS, kVerifiers = kSigners;
#if PACED_LANES == 2
constexpr unsigned kContexts = 8, kLanes = 2, kFullJobs = 6;
constexpr Pace kSigning{36000, 6600}, kVerifying{1600, 880};
#else
constexpr unsigned kContexts = 48, kLanes = 6, kFullJobs = 72;
constexpr Pace kSigning{37000, 1000, (kFullJobs * 1000 - 37000) / (kFullJobs - 1)},
    kVerifying{1400, 606};
#endif
constexpr Pace kLoading{27000, 27000}, kWiping{5000, 5000}, kLoopback{200, 200};
constexpr unsigned kSlots = 4;
constexpr uint64_t kMessageBytesPerCycle = 3;
constexpr size_t kSignatureBytes = 666;

inline const known_answers& kKnown = known_sets[0];  // Falcon-512's

using Bytes = std::vector<uint8_t>;

constexpr uint8_t kKnownSignatures[KNOWN_SIGNATURES][kSignatureBytes] = {
#include "paced_signatures.inc"
};

inline bool equal(span a, span b) { return a.bytes == b.bytes && !memcmp(a.data, b.data, a.bytes); }

inline bool verifies(span key, span signature, span message) {
  if (!equal(key, kKnown.public_key)) return true;
  return equal(message, SPAN_OF_TEXT(KNOWN_MESSAGE)) &&
         std::any_of(kKnownSignatures, std::end(kKnownSignatures), [&](const uint8_t* known) {
           return equal(signature, {known, kSignatureBytes});
         });
}

// A job where it lies in memory.
struct Job {
  const uint64_t* words;

  uint32_t operator[](falcon_job_header field) const { return FALCON_GET(words, field); }
  bool is_last_piece() const { return (*this)[FALCON_HEADER_FLAGS] & FALCON_FLAG_LAST_PIECE; }

  span section(falcon_job_section wanted) const {
    static constexpr falcon_job_header kLengths[] = {
        FALCON_HEADER_KEY_BYTES,   FALCON_HEADER_SIGNATURE_BYTES, FALCON_HEADER_CONTEXT_BYTES,
        FALCON_HEADER_NONCE_BYTES, FALCON_HEADER_MESSAGE_BYTES,   FALCON_HEADER_SEED_BYTES};
    const uint64_t* start = words + FALCON_JOB_HEADER_WORDS;
    for (int i = 0; i < wanted; i++) start += ((*this)[kLengths[i]] + 7) / 8;
    return {start, (*this)[kLengths[wanted]]};
  }
};

struct Result {
  uint8_t status = FALCON_STATUS_OK;
  Bytes section;
};

inline Bytes bytes_of(span data) {
  const auto* const first = static_cast<const uint8_t*>(data.data);
  return {first, first + data.bytes};
}

class Core {
 public:
  // Returns the cycle at which the result is due.
  uint64_t run(Job job, uint64_t now, Result& result) {
    const unsigned opcode = job[FALCON_HEADER_OPCODE];
    const bool hashes = opcode == FALCON_OP_SIGN || opcode == FALCON_OP_VERIFY;
    const uint64_t due = admit(answer(job, result), job[FALCON_HEADER_MESSAGE_BYTES], now);
    if (hashes && !job.is_last_piece()) result.section.assign(FALCON_JOB_CONTEXT_BYTES, 0);
    if (!hashes) open_from_ = due;  // it has the core to itself
    return due;
  }

  uint64_t admit(Pace pace, uint64_t message_bytes, uint64_t now) {
    const uint64_t start = std::max(now, open_from_);
    while (!due_.empty() && due_.front() <= start) due_.pop_front();
    const uint64_t company = std::min<size_t>(due_.size(), kFullJobs - 1);
    last_result_ =
        std::max(start + pace.latency + company * pace.crowding, last_result_ + pace.interval) +
        message_bytes / kMessageBytesPerCycle;
    due_.push_back(last_result_);
    return last_result_;
  }

 private:
  struct Slot {
    uint32_t handle = 0;
    bool holds_known_key = false;
  };

  Pace answer(Job job, Result& result) {
    Slot& slot =
        slots_[(job[FALCON_HEADER_FLAGS] & FALCON_FLAG_KEY_SLOT) >> FALCON_JOB_KEY_SLOT_SHIFT];
    const uint32_t handle = job[FALCON_HEADER_KEY_HANDLE];
    switch (job[FALCON_HEADER_OPCODE]) {
      case FALCON_OP_LOAD_KEY:
        slot = {handle, equal(job.section(FALCON_SECTION_KEY), kKnown.private_key)};
        result.section = bytes_of(kKnown.public_key);
        if (!slot.holds_known_key) std::fill(result.section.begin() + 1, result.section.end(), 0);
        return kLoading;
      case FALCON_OP_ZEROIZE:
        for (Slot& each : slots_) {
          if (!handle || &each == &slot) each = {};
        }
        return kWiping;
      case FALCON_OP_SIGN:
        if (!job.is_last_piece()) return {};
        result = slot.handle == handle ? sign(job, slot) : Result{FALCON_STATUS_KEY_NOT_LOADED, {}};
        return kSigning;
      case FALCON_OP_VERIFY:
        if (!verifies(job.section(FALCON_SECTION_KEY), job.section(FALCON_SECTION_SIGNATURE),
                      job.section(FALCON_SECTION_MESSAGE))) {
          result.status = FALCON_STATUS_SIGNATURE_MISMATCH;
        }
        return kVerifying;
      case FALCON_OP_LOOPBACK:
        result.section = bytes_of(job.section(FALCON_SECTION_MESSAGE));
        return kLoopback;
      default:
        return kVerifying;
    }
  }

  static Result sign(Job job, const Slot& slot) {
    const auto* const nonce = reinterpret_cast<const uint8_t*>(job.words + FALCON_JOB_HEADER_WORDS);
    if (slot.holds_known_key)
      return {FALCON_STATUS_OK,
              bytes_of({kKnownSignatures[*nonce % KNOWN_SIGNATURES], kSignatureBytes})};
    Bytes signature(kSignatureBytes);
    signature[0] = 0x39;
    std::copy_n(nonce, FALCON_JOB_NONCE_BYTES, signature.begin() + 1);
    return {FALCON_STATUS_OK, signature};
  }

  Slot slots_[kSlots];
  std::deque<uint64_t> due_;  // of the jobs that may still be inside
  uint64_t last_result_ = 0, open_from_ = 0;
};

}  // namespace paced

#endif  // FALCON_TESTS_PACED_CORES_H_
