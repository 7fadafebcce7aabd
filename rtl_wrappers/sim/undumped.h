// The simulated design holds private keys, in the memory of the process that runs it.
#ifndef FALCON_SIM_UNDUMPED_H_
#define FALCON_SIM_UNDUMPED_H_

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <new>

namespace falcon_sim_detail {

// Keeps an object out of core dumps. Verilator allocates its models itself, so whatever shares
// their first and last page is left out too.
template <typename Object>
void keep_out_of_dumps(Object* object, size_t count = 1) {
  const size_t slack = reinterpret_cast<uintptr_t>(object) % sysconf(_SC_PAGESIZE);
  char* const page = reinterpret_cast<char*>(object) - slack;
  // GUARD: simulation_is_not_dumped
  if (madvise(page, slack + count * sizeof(Object), MADV_DONTDUMP) != 0) throw std::bad_alloc();
}

}  // namespace falcon_sim_detail

#endif  // FALCON_SIM_UNDUMPED_H_
