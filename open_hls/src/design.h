// The design between LLVM IR and Verilog: regions of dataflow nodes that pass a token on.
//
// A core is one task, or several that channels join. Each task is a state machine of regions.
// A region is loop-free code with one entry, or the body of a pipelined loop. Its branches have
// become guards. The scheduler gives each node a stage; a token moves one stage a cycle until an
// Exit hands it to the next region. A pipelined region starts a further token every II cycles.
#pragma once

#include <llvm/ADT/APInt.h>
#include <llvm/IR/ConstantRange.h>

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "diagnostics.h"
#include "operators.h"

namespace open_hls {

// What a value is in C++, and how little of it the hardware keeps.
struct Shape {
  explicit Shape(unsigned type_bits)
      : bits(type_bits), limit(type_bits, true), range(type_bits, false), ones(type_bits, 0) {}

  unsigned bits;
  llvm::ConstantRange limit;  // what LLVM proved
  llvm::ConstantRange range;  // what reaches it, within the limit
  llvm::APInt ones;        // the bits that can be set, which a range loses when fields share a word
  unsigned need = 0;       // low bits that some user depends on; 0 for dead values
  unsigned width = 0;      // bits in hardware
  bool is_signed = false;  // whether the bits above `width` repeat the top one, or are zero
};

inline bool is_shorter_signed(const llvm::ConstantRange& range) {
  return range.getMinSignedBits() < range.getActiveBits();
}
inline unsigned significant_bits(const llvm::ConstantRange& range) {
  return std::min(range.getMinSignedBits(), range.getActiveBits());
}

inline constexpr unsigned kDeepestLutRam = 64;  // one LUT's worth; deeper ones must be asked for

// The signed operands of a DSP. A product narrower than kNarrowestDspProduct stays in LUTs.
inline constexpr unsigned kDspWideBits = 27, kDspNarrowBits = 18;
inline constexpr unsigned kNarrowestDspProduct = 9;

enum class StorageKind { kRegister, kTable, kLutRam, kSimpleDualPort, kTrueDualPort, kBlockRom };

struct Storage : Shape {
  using Shape::Shape;

  std::string name;
  StorageKind kind = StorageKind::kRegister;
  unsigned depth = 1;
  std::vector<llvm::APInt> contents;  // at power-up; empty if the source gives none
  bool has_reset = false;
  bool is_spared_reset = false;  // by a pragma, which only Vitis needs
  int read_latency = 1;          // of a block RAM
  bool is_ultra = false;         // a block RAM that is to be an UltraRAM
  // A deep LUT RAM whose reads take turns at its ports, each of which costs a copy of it.
  bool shares_read_ports = false;
  bool starts_unspecified = false;  // a loop's variable that has no value before the loop
  // Under AGGREGATE: the first of the memories that are to become one, and that one's name.
  const Storage* aggregate = nullptr;
  std::string aggregate_name;
  unsigned reads = 0;  // live uses in the whole design, which size its multiplexers
  unsigned writes = 0;
  int ports = 2;  // of a block RAM. A ROM has a copy for each, if a pipeline needs more.

  bool is_block_ram() const { return kind >= StorageKind::kSimpleDualPort; }
  unsigned address_bits() const { return std::max(1U, llvm::Log2_32_Ceil(depth)); }
};

struct Task;

// A FIFO between two tasks, or a port of the core. Its word is its fields' live bits, the first
// field lowest.
struct Channel {
  std::string name;
  std::string port;  // the name in the top function's parameters; empty for others
  Location where;
  unsigned depth = 2;
  std::vector<Storage*> fields;
  const Task* reader = nullptr;
  const Task* writer = nullptr;

  unsigned bits_below(const Storage* field) const;
  unsigned width() const { return std::max(1U, bits_below(nullptr)); }
};

enum class Op {
  kConstant,
  kAdd,
  kSub,
  kMul,
  kAnd,
  kOr,
  kXor,
  kShiftLeft,
  kShiftRight,
  kShiftRightSigned,
  kEqual,
  kLess,
  kLessSigned,
  kSelect,  // condition, then, else
  kResize,  // truncates, or extends with zeros
  kSignExtend,
  kRead,      // of a register
  kLoad,      // address
  kLastLoad,  // what `load` gave in the iteration before
  kUnit,
  kDifference,  // a - b, from the unit that gives its input, a + b
  kField,       // of the word that its input, a kStreamRead, takes
  kHasWord,     // whether a read of the channel would go through
  kHasRoom,     // the same for a write
  // The rest have effects.
  kStreamRead,
  kStreamWrite,  // a value for each field
  kScrub,        // asks for the task's registers to be cleared when it returns
  kStore,        // address, word
  kWrite,        // value; only in pipelined regions, as others write registers on exit
  kRepeat,       // starts the next iteration of a pipelined region
  kExit,         // a value for each of `moves`; in a return, then the index into `targets`
};

const char* operation_name(Op op);

struct Region;

struct Node : Shape {
  Node(Op operation, unsigned type_bits) : Shape(type_bits), op(operation) {}

  Op op;
  std::vector<Node*> inputs;
  Node* guard = nullptr;     // null: always
  Region* region = nullptr;  // null for constants, and for registers that hold an SSA value
  unsigned block = 0;        // the branch of its region that it came from
  unsigned fences = 0;       // how many of its region's come before it
  std::string name;
  Location where;

  llvm::APInt constant;              // kConstant
  Storage* storage = nullptr;        // kRead, kWrite, kLoad, kStore, kField
  Node* load = nullptr;              // kLastLoad
  Channel* channel = nullptr;        // kField to kStreamWrite
  bool can_block = false;            // a stream access that its guard does not prove possible
  const Operator* unit = nullptr;    // kUnit
  bool negated[2] = {false, false};  // kUnit: flips that input's sign on the way in
  bool is_pair = false;              // kUnit: an adder that also serves a kDifference
  bool is_sole_user = false;         // kUnit: no other operation shares its unit
  bool is_buffered = false;      // kUnit: a register stands between its multiplexers and the unit
  unsigned integer_width = 0;    // kUnit: the WIDTH of a conversion; 0 for other units
  std::vector<Region*> targets;  // kExit; none returns from the task
  std::vector<Storage*> moves;   // kExit

  unsigned live_bits = 0;    // that are not always zero
  unsigned users = 0;        // counted through wiring
  bool is_wiring = false;    // only rearranges bits
  bool is_stable = false;    // kRead of a register that keeps its value while the region runs
  bool is_exported = false;  // used by another region
  int stage = 0;
  int padding = 0;  // cycles in registers behind its result, which make up a stated latency
  bool is_in_recurrence = true;  // so that its region's margin applies to it, and not the full one
  int port = 0;                  // which memory port, or which unit of its kind

  bool is_constant() const { return op == Op::kConstant; }
  bool has_effect() const { return op >= Op::kStreamRead; }
  bool is_stream_access() const { return op == Op::kStreamRead || op == Op::kStreamWrite; }
  // Whether the value is its storage's word.
  bool is_fetch() const {
    return op == Op::kRead || op == Op::kLoad || op == Op::kLastLoad || op == Op::kField;
  }
  bool is_shared_lut_read() const { return op == Op::kLoad && storage->shares_read_ports; }
  bool is_probe() const { return op == Op::kHasWord || op == Op::kHasRoom; }
  bool uses_stream() const { return is_probe() || is_stream_access(); }
  bool is_on_write_side() const { return op == Op::kHasRoom || op == Op::kStreamWrite; }
  bool is_memory_access() const { return op == Op::kLoad || op == Op::kStore; }
  int latency() const {
    if (op == Op::kUnit) return unit->latency + (is_buffered ? 1 : 0);
    return op == Op::kLoad && storage->is_block_ram() ? 1 : 0;
  }
  int result_stage() const { return stage + latency(); }
  std::vector<Node*> operands() const {
    std::vector<Node*> all = inputs;
    if (guard) all.push_back(guard);
    return all;
  }
};

inline const llvm::ConstantRange& range_of(const Node& node) {
  return node.op == Op::kRead ? node.storage->range : node.range;
}

inline llvm::APInt ones_of(const Node& node) {
  if (node.is_constant()) return node.constant;
  return node.op == Op::kRead ? node.storage->ones : node.ones;
}

// Calls `visit(storage, value)` for each value that the node puts into a register, memory or
// channel.
template <typename Visit>
void for_each_write(Node& node, Visit visit) {
  if (node.op == Op::kStore || node.op == Op::kWrite) visit(*node.storage, *node.inputs.back());
  for (size_t i = 0; i < node.moves.size(); ++i) visit(*node.moves[i], *node.inputs[i]);
  if (node.op != Op::kStreamWrite) return;
  for (size_t i = 0; i < node.inputs.size(); ++i) visit(*node.channel->fields[i], *node.inputs[i]);
}

// A Channel or a Storage.
using Object = const void*;

// Accesses of `earlier` before it come a cycle or more ahead of accesses of `later` after it.
struct Fence {
  std::set<Object> earlier, later;
  unsigned block = 0;
};

// What DEPENDENCE pragmas promise about one memory in one loop.
struct Dependence {
  bool within_iteration = true;
  int distance = 1;         // of the nearest dependent iterations; 0 if there are none
  bool only_reads = false;  // the distance holds from a write to a read, and is 1 otherwise
  bool stands_in_helper = false;
  Location where;
};

struct Region {
  std::string name;
  Task* task = nullptr;
  Location where;
  int interval = 0;                           // the II; 0 if not pipelined
  std::vector<Node*> nodes;                   // each after its operands, effects in program order
  std::vector<std::set<unsigned>> ancestors;  // of each block, itself included
  std::map<const Storage*, Dependence> dependences;
  std::vector<Fence> fences;
  bool flushes = false;  // style = flp. We build every pipeline so, unless it `stalls_as_one`.
  bool stalls_as_one = false;
  int stages = 1;
  std::set<int> blocking_stages;  // those with a stream access that can block
  double logic_margin = 1;        // the factor on LUT delays with which it was scheduled

  bool is_pipelined() const { return interval > 0; }
  bool precedes(const Node& a, const Node& b) const { return ancestors[b.block].count(a.block); }
  // Whether no single pass through the region runs both.
  bool exclusive(const Node& a, const Node& b) const { return !precedes(a, b) && !precedes(b, a); }
};

// What becomes one module, with its own memories and operators.
struct Task {
  std::string name;
  Location where;
  std::vector<Region*> regions;  // the first is the entry
  std::vector<Storage*> storages;
  std::map<const Operator*, int> allocations;  // from ALLOCATION pragmas
  std::map<const Operator*, int> unit_counts;
  std::vector<std::string> differences_in_vitis;

  template <typename Predicate>
  std::vector<const Node*> nodes_where(Predicate matches) const {
    std::vector<const Node*> found;
    for (const Region* region : regions) {
      for (const Node* node : region->nodes) {
        if (matches(*node)) found.push_back(node);
      }
    }
    return found;
  }
  bool scrubs() const {
    return !nodes_where([](const Node& node) { return node.op == Op::kScrub; }).empty();
  }
};

struct Design {
  std::string name;
  double period_ns = 0;
  int least_margin_percent = 0;              // the lowest logic_margin to try
  std::map<const Operator*, int> latencies;  // where they are to be longer than the modules' own
  std::optional<std::mt19937> hostile;
  std::deque<Task> tasks;
  std::deque<Channel> channels;  // the input port, the output port, and then the FIFOs
  std::deque<Region> regions;
  std::deque<Storage> storages;
  std::deque<Node> node_pool;

  const Channel& input() const { return channels[0]; }
  const Channel& output() const { return channels[1]; }

  // A number below `count`, by the hostile seed; 0 without one.
  unsigned draw(size_t count) { return hostile ? (*hostile)() % count : 0; }

  // A Verilog identifier that resembles `hint`, is no keyword, and was not handed out before.
  std::string unique_name(const std::string& hint);
  // To the task that was added last.
  Storage& add_storage(const std::string& hint, unsigned bits);

 private:
  std::map<std::string, unsigned> name_counts_;
};

}  // namespace open_hls
