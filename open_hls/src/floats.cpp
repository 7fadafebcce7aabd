// Hides binary64 arithmetic from LLVM, which would speculate it onto units that are scarce.
#include "lowering.h"

using namespace llvm;

namespace open_hls {
namespace {

// Flipping the sign bit of a magnitude orders doubles as signed integers, with -0 equal to +0.
Value* ordering_key(IRBuilder<>& builder, Value* bits) {
  Value* magnitude = builder.CreateAnd(bits, APInt::getSignedMaxValue(64));
  return builder.CreateSelect(builder.CreateIsNeg(bits), builder.CreateNeg(magnitude), magnitude);
}

CmpInst::Predicate integer_predicate(const FCmpInst& comparison) {
  switch (comparison.getOrderedPredicate()) {
    case CmpInst::FCMP_OEQ:
      return CmpInst::ICMP_EQ;
    case CmpInst::FCMP_ONE:
      return CmpInst::ICMP_NE;
    case CmpInst::FCMP_OLT:
      return CmpInst::ICMP_SLT;
    case CmpInst::FCMP_OLE:
      return CmpInst::ICMP_SLE;
    case CmpInst::FCMP_OGT:
      return CmpInst::ICMP_SGT;
    case CmpInst::FCMP_OGE:
      return CmpInst::ICMP_SGE;
    default:
      fail(comparison, "tests for NaN are unsupported");
  }
}

// The instruction on the bits of its operands, or null if it is no arithmetic on doubles.
Value* on_bits(Instruction& instruction, IRBuilder<>& builder) {
  Type* word = builder.getInt64Ty();
  const auto bits = [&](unsigned position) {
    return builder.CreateBitCast(instruction.getOperand(position), word);
  };
  const auto negate = [&](Value* value) {
    return builder.CreateXor(value, APInt::getSignMask(64));
  };
  const auto unit = [&](const char* name, ArrayRef<Value*> inputs) -> Value* {
    return create_marker(builder, std::string(marker::kUnit) + name, word, inputs,
                         MemoryEffects::none());
  };
  switch (instruction.getOpcode()) {
    case Instruction::FNeg:
      return negate(bits(0));
    case Instruction::FAdd:
      return unit("dadd", {bits(0), bits(1)});
    case Instruction::FSub:
      return unit("dadd", {bits(0), negate(bits(1))});
    case Instruction::FMul:
      return unit("dmul", {bits(0), bits(1)});
    case Instruction::FDiv:
      return unit("ddiv", {bits(0), bits(1)});
    case Instruction::SIToFP:
      return unit("sitodp", builder.CreateSExt(instruction.getOperand(0), word));
    case Instruction::UIToFP:
    case Instruction::FPToUI:
      fail(instruction, "conversions between double and unsigned integers are unsupported");
    case Instruction::FPToSI:
      return builder.CreateTrunc(unit("dptosi", bits(0)), instruction.getType());
    case Instruction::FCmp: {
      Value* left = ordering_key(builder, bits(0));
      Value* right = ordering_key(builder, bits(1));
      return builder.CreateICmp(integer_predicate(cast<FCmpInst>(instruction)), left, right);
    }
    default:
      break;
  }
  const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  if (intrinsic && intrinsic->getIntrinsicID() == Intrinsic::sqrt) return unit("dsqrt", bits(0));
  return nullptr;
}

}  // namespace

void lower_floats(Module& module) {
  for (Instruction* instruction : instructions_of<Instruction>(module)) {
    const auto is_other_float = [](const Value* value) {
      return value->getType()->isFPOrFPVectorTy() && !value->getType()->isDoubleTy();
    };
    if (is_other_float(instruction) || any_of(instruction->operand_values(), is_other_float)) {
      fail(*instruction, "floating-point types other than double are unsupported");
    }
    IRBuilder<> builder(instruction);
    if (Value* result = on_bits(*instruction, builder)) {
      instruction->replaceAllUsesWith(builder.CreateBitCast(result, instruction->getType()));
      instruction->eraseFromParent();
    }
  }
}

}  // namespace open_hls
