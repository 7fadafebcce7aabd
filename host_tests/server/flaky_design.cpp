// The paced design, with a fault that comes and goes: while the file $FAULT_WHILE_THIS_EXISTS is
// there, the message of the driver's known answers is damaged on its way to the cores.
#include <unistd.h>

#include <cstdlib>

#define falcon_sim_write write_faithfully
#include "host_tests/driver/paced_design.cpp"  // NOLINT(bugprone-suspicious-include)
#undef falcon_sim_write

extern "C" int falcon_sim_write(falcon_sim* sim, uint32_t offset, uint32_t value) {
  if (access(std::getenv("FAULT_WHILE_THIS_EXISTS"), F_OK) == 0) {
    const falcon_sim_config& config = sim->config;
    while (void* const found =
               memmem(config.memory, config.memory_bytes, KNOWN_MESSAGE, strlen(KNOWN_MESSAGE))) {
      *static_cast<uint8_t*>(found) ^= 1;
    }
  }
  return write_faithfully(sim, offset, value);
}
