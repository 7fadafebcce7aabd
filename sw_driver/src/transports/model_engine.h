// What the wrapper does with one job, between its doorbell and its completion.
#ifndef FALCON_DRIVER_MODEL_ENGINE_H_
#define FALCON_DRIVER_MODEL_ENGINE_H_

#include "common/job_format.h"
#include "transports/model_cores.h"
#include "transports/transports.h"

namespace model {

struct Request {
  uint64_t job_address, result_address, job_bytes, result_bytes;
  uint64_t verifier, key_bytes, key_offset;  // of the check; no key, no check

  Request() = default;
  explicit Request(const uint64_t* descriptor)
      : job_address(FALCON_GET(descriptor, FALCON_DESCRIPTOR_JOB_ADDRESS)),
        result_address(FALCON_GET(descriptor, FALCON_DESCRIPTOR_RESULT_ADDRESS)),
        job_bytes(FALCON_GET(descriptor, FALCON_DESCRIPTOR_JOB_BYTES)),
        result_bytes(FALCON_GET(descriptor, FALCON_DESCRIPTOR_RESULT_BYTES)),
        verifier(FALCON_GET(descriptor, FALCON_DESCRIPTOR_CHECK_CORE)),
        key_bytes(FALCON_GET(descriptor, FALCON_DESCRIPTOR_CHECK_KEY_BYTES)),
        key_offset(int32_t(FALCON_GET(descriptor, FALCON_DESCRIPTOR_CHECK_KEY_OFFSET))) {}
};

class Engine {
 public:
  unsigned counts[KIND_COUNT];
  uint64_t memory[DMA_BUFFER_BYTES / 8];

  // Null where the bus would answer DECERR.
  uint64_t* find(uint64_t address, uint64_t words);
  // Returns the completion's status.
  uint8_t run(const Request& request);
  void wipe();

 private:
  uint8_t refusal_of(const uint64_t* job, const Request& request) const;
  uint8_t check_signature(const uint64_t* job, const uint64_t* result, const Request& request);

  Signer signers_[MAX_CORES_OF_A_KIND];
};

}  // namespace model

#endif  // FALCON_DRIVER_MODEL_ENGINE_H_
