// The cores' C++, run natively on behalf of any number of modelled cores. One thread at a time may
// be in here.
#ifndef FALCON_DRIVER_MODEL_CORES_H_
#define FALCON_DRIVER_MODEL_CORES_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "common/job_format.h"
#include "falcon_registers.h"
#include "service.h"

namespace model {

struct Words {
  const uint64_t* first;
  size_t count;
};

// Where a result goes. One that does not fit is dropped.
struct Room {
  uint64_t* first = nullptr;
  size_t count = 0;
};

// Takes the memory that a core needs, so that wiping it cannot fail later. Throws std::bad_alloc.
void start_native(core_kind kind);

// The job is its parts, joined. Returns its status, or throws std::bad_alloc having run nothing.
uint8_t run_native(core_kind kind, std::initializer_list<Words> job, Room result = {});

// The C++ of a core keeps its state in statics, so a process has one of each kind, and modelled
// cores take turns on it. The only state that outlives a job is the signer's keys: when the signer
// changes hands, the new owner's last LOAD_KEY of each slot is run again. So a Signer belongs in
// memory for secrets.
class Signer {
 public:
  Signer() = default;
  Signer(const Signer&) = delete;
  Signer& operator=(const Signer&) = delete;
  ~Signer() { reset(); }

  uint8_t run(Words job, Room result);
  void reset() noexcept;

 private:
  struct LoadJob {
    size_t count;  // zero when the slot holds no key
    uint64_t words[FALCON_JOB_HEADER_WORDS + (MAX_KEY_BYTES + 7) / 8];
  };

  void note_keys(Words job, uint8_t status);

  LoadJob load_jobs_[4] = {};  // for each slot that a job can name
};

}  // namespace model

#endif  // FALCON_DRIVER_MODEL_CORES_H_
