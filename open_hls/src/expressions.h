// LLVM's side-effect-free instructions, in the few operations that the design has.
#pragma once

#include "graph.h"
#include "ir.h"

namespace open_hls {

// Doubles are their bits, and a struct value is its members side by side, the first lowest.
unsigned bits_of(llvm::Type* type, const llvm::Instruction& user);
llvm::APInt bits_of_constant(const llvm::Constant& value, const llvm::Instruction& user);

// `operands` holds a node for each operand, or for each argument of a call.
Node* translate_expression(Graph& graph, const llvm::Instruction& instruction,
                           const std::vector<Node*>& operands);

}  // namespace open_hls
