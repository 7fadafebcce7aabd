// What the wrapper does with one job, between its doorbell and its completion.
#ifndef FALCON_DRIVER_MODEL_ENGINE_H_
#define FALCON_DRIVER_MODEL_ENGINE_H_

#include "common/job_format.h"
#include "transports/model_cores.h"
#include "transports/transports.h"

namespace model {

struct Check {
  unsigned core, key_bytes;  // no key, no check
  int64_t key_offset;

  static Check of(const uint64_t* descriptor) {
    return {unsigned(FALCON_GET(descriptor, FALCON_DESCRIPTOR_CHECK_CORE)),
            unsigned(FALCON_GET(descriptor, FALCON_DESCRIPTOR_CHECK_KEY_BYTES)),
            int32_t(FALCON_GET(descriptor, FALCON_DESCRIPTOR_CHECK_KEY_OFFSET))};
  }
};

struct Request {
  uint64_t job_address, result_address, job_bytes, result_bytes;
  Check check;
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
