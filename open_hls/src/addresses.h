// Pointers as places in objects, and objects as the scalar fields that they are made of.
#pragma once

#include <llvm/ADT/MapVector.h>

#include "ir.h"

namespace open_hls {

// object + offset + the sum of index * stride, in bytes; meant only while `guard` holds.
struct Address {
  llvm::Value* guard;
  llvm::Value* object;
  int64_t offset = 0;
  std::vector<std::pair<llvm::Value*, int64_t>> terms;
};

// The places that a pointer can name, one for each side of the selects and phis behind it.
std::vector<Address> resolve_pointer(llvm::Value* pointer, llvm::Instruction& user);

// One array level on the way from an object down to a scalar.
struct Dimension {
  uint64_t extent;
  uint64_t stride;
  uint64_t start;  // offset of the array in the object, with all outer indexes at zero
  int64_t index;   // the constant part
  std::vector<std::pair<llvm::Value*, int64_t>> terms;  // the run-time part, in elements
};

// A scalar in an object. All elements of an array share one `field`.
struct Element {
  uint64_t field = 0;  // its offset, with all indexes at zero
  unsigned bytes = 0;
  unsigned position = 0;  // from the start of the access
  std::vector<Dimension> dimensions;
};

// The scalars in `bytes` bytes at an address in a global.
std::vector<Element> elements_at(const Address& address, uint64_t bytes,
                                 const llvm::Instruction& user);

}  // namespace open_hls
