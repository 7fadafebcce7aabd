// The design between LLVM IR and Verilog: regions of dataflow nodes that pass a token on.
//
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
#include <set>
#include <string>
#include <vector>

#include "diagnostics.h"
#include "operators.h"

namespace open_hls {

// What a value is in C++, and how little of it the hardware keeps.
struct Shape {
  explicit Shape(unsigned type_bits)
      : bits(type_bits), limit(type_bits, true), range(type_bits, false) {}

  unsigned bits;
  llvm::ConstantRange limit;  // what LLVM proved
  llvm::ConstantRange range;  // what reaches it, within the limit
  unsigned need = 0;          // low bits that some user depends on; 0 for dead values
  unsigned width = 0;         // bits in hardware
  bool is_signed = false;     // whether the bits above `width` repeat the top one, or are zero
};

inline bool is_shorter_signed(const llvm::ConstantRange& range) {
  return range.getMinSignedBits() < range.getActiveBits();
}
inline unsigned significant_bits(const llvm::ConstantRange& range) {
  return std::min(range.getMinSignedBits(), range.getActiveBits());
}

enum class StorageKind { kRegister, kTable, kLutRam, kSimpleDualPort, kTrueDualPort, kBlockRom };

struct Storage : Shape {
  using Shape::Shape;

  std::string name;
  StorageKind kind = StorageKind::kRegister;
  unsigned depth = 1;
  std::vector<llvm::APInt> contents;  // at power-up; empty if the source gives none
  bool has_reset = false;
  unsigned reads = 0;  // live uses in the whole design, which size its multiplexers
  unsigned writes = 0;

  bool is_block_ram() const { return kind >= StorageKind::kSimpleDualPort; }
  unsigned address_bits() const { return std::max(1U, llvm::Log2_32_Ceil(depth)); }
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
  kRead,  // of a register
  kLoad,  // address
  kUnit,
  // The rest have effects.
  kStreamRead,
  kStreamWrite,  // word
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
  std::string name;
  Location where;

  llvm::APInt constant;              // kConstant
  Storage* storage = nullptr;        // kRead, kWrite, kLoad, kStore
  const Operator* unit = nullptr;    // kUnit
  bool negated[2] = {false, false};  // kUnit: flips that input's sign on the way in
  bool is_buffered = false;      // kUnit: a register stands between its multiplexers and the unit
  unsigned integer_width = 0;    // kUnit: the WIDTH of a conversion; 0 for other units
  std::vector<Region*> targets;  // kExit; none ends the call of the top function
  std::vector<Storage*> moves;   // kExit

  unsigned live_bits = 0;    // that are not always zero
  unsigned users = 0;        // counted through wiring
  bool is_wiring = false;    // only rearranges bits
  bool is_stable = false;    // kRead of a register that keeps its value while the region runs
  bool is_exported = false;  // used by another region
  int stage = 0;
  int port = 0;  // which memory port, or which unit of its kind

  bool is_constant() const { return op == Op::kConstant; }
  bool has_effect() const { return op >= Op::kStreamRead; }
  bool is_stream_access() const { return op == Op::kStreamRead || op == Op::kStreamWrite; }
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

// Calls `visit(storage, value)` for each value that the node puts into a register or memory.
template <typename Visit>
void for_each_write(Node& node, Visit visit) {
  if (node.op == Op::kStore || node.op == Op::kWrite) visit(*node.storage, *node.inputs.back());
  for (size_t i = 0; i < node.moves.size(); ++i) visit(*node.moves[i], *node.inputs[i]);
}

// What DEPENDENCE pragmas promise about one memory in one loop.
struct Dependence {
  bool within_iteration = true;
  int distance = 1;  // of the nearest dependent iterations; 0 if there are none
  Location where;
};

struct Region {
  std::string name;
  Location where;
  int interval = 0;                           // the II; 0 if not pipelined
  std::vector<Node*> nodes;                   // each after its operands, effects in program order
  std::vector<std::set<unsigned>> ancestors;  // of each block, itself included
  std::map<const Storage*, Dependence> dependences;
  int stages = 1;
  double logic_margin = 1;  // the factor on LUT delays with which it was scheduled

  bool is_pipelined() const { return interval > 0; }
  bool precedes(const Node& a, const Node& b) const { return ancestors[b.block].count(a.block); }
  // Whether no single pass through the region runs both.
  bool exclusive(const Node& a, const Node& b) const { return !precedes(a, b) && !precedes(b, a); }
};

struct Design {
  std::string name;
  std::string input_stream;
  std::string output_stream;
  double period_ns = 0;
  int least_margin_percent = 0;  // the lowest logic_margin to try
  std::deque<Region> regions;    // the first is the entry
  std::deque<Storage> storages;
  std::deque<Node> node_pool;
  std::map<const Operator*, int> allocations;  // from ALLOCATION pragmas
  std::map<const Operator*, int> unit_counts;

  // A Verilog identifier that resembles `hint`, is no keyword, and was not handed out before.
  std::string unique_name(const std::string& hint);
  Storage& add_storage(const std::string& hint, unsigned bits);

 private:
  std::map<std::string, unsigned> name_counts_;
};

}  // namespace open_hls
