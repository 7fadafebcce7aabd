// What the simulator knows of a core: its pins, packed as in core_proxies.sv, and its state.
#ifndef FALCON_SIM_CORE_H_
#define FALCON_SIM_CORE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace falcon_sim_detail {

struct Pins {
  uint64_t data = 0;
  uint8_t control = 0;

  bool operator==(const Pins& other) const {
    return data == other.data && control == other.control;
  }
};

struct Variable {
  std::string name;
  void* data;
  size_t bytes;
  unsigned word_bits;
};

// Where a variable lies in a Verilated model. Each model.h lists them all, as kModelMembers.
struct Member {
  const char* name;
  size_t offset;
  size_t bytes;
  unsigned word_bits;
};

template <typename Members>
std::vector<Variable> variables_of(void* model, const Members& members) {
  std::vector<Variable> variables;
  for (const Member& member : members) {
    variables.push_back({member.name, static_cast<uint8_t*>(model) + member.offset, member.bytes,
                         member.word_bits});
  }
  return variables;
}

class Core {
 public:
  virtual ~Core() = default;
  // One rising edge: from the inputs just before it to the outputs after it.
  virtual Pins clock(Pins inputs) = 0;
  // Whether further edges change nothing, as long as the inputs stay.
  virtual bool asleep() const = 0;
  // To be called when the state may have been changed from outside.
  virtual void wake() = 0;
  // The same, when the change must reach the wires at once.
  virtual void settle() = 0;
  virtual std::vector<Variable> state() = 0;
};

// These act on the simulator that is running on this thread.
int add_core(const std::string& kind, const std::string& instance_path, std::unique_ptr<Core> core);
void report_violation(const char* rule);
// Takes the place of printf in Verilator's runtime.
int report_printed(const char* format, ...);

}  // namespace falcon_sim_detail

#endif  // FALCON_SIM_CORE_H_
