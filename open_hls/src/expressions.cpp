#include "expressions.h"

using namespace llvm;

namespace open_hls {
namespace {

[[noreturn]] void unsupported(const Instruction& instruction) {
  if (instruction.isIntDivRem()) {
    fail(instruction, "integer division is unsupported, except unsigned by a power of two");
  }
  const auto* call = dyn_cast<CallInst>(&instruction);
  const StringRef name = call ? call->getCalledOperand()->getName() : instruction.getOpcodeName();
  fail(instruction, "the operation '" + name.str() + "' is unsupported");
}

Node* comparison(Graph& graph, CmpInst::Predicate predicate, Node* a, Node* b) {
  if (predicate == CmpInst::ICMP_EQ) return graph.compare(Op::kEqual, a, b);
  if (ICmpInst::isGT(predicate)) {
    return comparison(graph, CmpInst::getSwappedPredicate(predicate), b, a);
  }
  if (!ICmpInst::isLT(predicate)) {
    return graph.negate(comparison(graph, CmpInst::getInversePredicate(predicate), a, b));
  }
  return graph.compare(CmpInst::isSigned(predicate) ? Op::kLessSigned : Op::kLess, a, b);
}

// The top (or bottom) word of {high, low} shifted left (or right).
Node* funnel_shift(Graph& graph, const IntrinsicInst& call, Node* high, Node* low, Node* amount) {
  const bool left = call.getIntrinsicID() == Intrinsic::fshl;
  const unsigned bits = high->bits;
  if (amount->is_constant()) {
    const unsigned count = amount->constant.urem(bits);
    if (count == 0) return left ? high : low;
    const unsigned up = left ? count : bits - count;
    Node* upper = graph.with_constant(Op::kShiftLeft, high, up);
    return graph.binary(Op::kOr, upper, graph.with_constant(Op::kShiftRight, low, bits - up));
  }
  if (!isPowerOf2_32(bits)) unsupported(call);
  Node* upper = graph.with_constant(Op::kShiftLeft, graph.resize(high, 2 * bits), bits);
  Node* pair = graph.binary(Op::kOr, upper, graph.resize(low, 2 * bits));
  Node* count = graph.resize(graph.with_constant(Op::kAnd, amount, bits - 1), 2 * bits);
  return graph.slice(graph.binary(left ? Op::kShiftLeft : Op::kShiftRight, pair, count),
                     left ? bits : 0, bits);
}

Node* reverse(Graph& graph, Node* value, unsigned group_bits) {
  std::vector<Node*> groups;
  for (unsigned low = 0; low < value->bits; low += group_bits) {
    Node* group = graph.resize(graph.slice(value, low, group_bits), value->bits);
    groups.push_back(graph.with_constant(Op::kShiftLeft, group, value->bits - group_bits - low));
  }
  return graph.reduce(Op::kOr, groups);
}

Node* count_ones(Graph& graph, Node* value) {
  std::vector<Node*> ones;
  ones.reserve(value->bits);
  for (unsigned bit = 0; bit < value->bits; ++bit) {
    ones.push_back(graph.resize(graph.slice(value, bit, 1), value->bits));
  }
  return graph.reduce(Op::kAdd, ones);
}

// Whether the `count` bits after the first `skipped`, from one end, hold a one; and where it is.
Graph::Choice first_one(Graph& graph, Node* value, bool from_top, unsigned skipped,
                        unsigned count) {
  if (count == 1) {
    Node* bit = graph.slice(value, from_top ? value->bits - 1 - skipped : skipped, 1);
    return {bit, graph.constant(value->bits, skipped)};
  }
  const unsigned half = PowerOf2Ceil(count) / 2;
  const Graph::Choice near = first_one(graph, value, from_top, skipped, half);
  const Graph::Choice far = first_one(graph, value, from_top, skipped + half, count - half);
  return {graph.either(near.first, far.first), graph.select(near.first, near.second, far.second)};
}

Node* intrinsic(Graph& graph, const IntrinsicInst& call, const std::vector<Node*>& operands) {
  Node* a = operands.empty() ? nullptr : operands[0];
  Node* b = operands.size() > 1 ? operands[1] : nullptr;
  if (!a) unsupported(call);
  if (const auto* extreme = dyn_cast<MinMaxIntrinsic>(&call)) {
    return graph.select(comparison(graph, extreme->getPredicate(), a, b), a, b);
  }
  if (const auto* order = dyn_cast<CmpIntrinsic>(&call)) {
    const unsigned bits = call.getType()->getIntegerBitWidth();
    Node* above = graph.resize(comparison(graph, order->getGTPredicate(), a, b), bits);
    return graph.select(comparison(graph, order->getLTPredicate(), a, b),
                        graph.constant(APInt::getAllOnes(bits)), above);
  }
  Node* zero = graph.constant(a->bits, 0);
  switch (call.getIntrinsicID()) {
    case Intrinsic::abs: {
      Node* negated = graph.binary(Op::kSub, zero, a);
      return graph.select(graph.slice(a, a->bits - 1, 1), negated, a);
    }
    case Intrinsic::fabs:
      return graph.with_constant(Op::kAnd, a, INT64_MAX);
    case Intrinsic::usub_sat: {
      Node* difference = graph.binary(Op::kSub, a, b);
      return graph.select(graph.compare(Op::kLess, a, b), zero, difference);
    }
    case Intrinsic::uadd_sat: {
      Node* sum =
          graph.binary(Op::kAdd, graph.resize(a, a->bits + 1), graph.resize(b, a->bits + 1));
      Node* low = graph.resize(sum, a->bits);
      return graph.select(graph.slice(sum, a->bits, 1), graph.constant(APInt::getAllOnes(a->bits)),
                          low);
    }
    case Intrinsic::sadd_sat:
    case Intrinsic::ssub_sat: {
      Node* wide_a = graph.add(Op::kSignExtend, a->bits + 1, {a});
      Node* wide_b = graph.add(Op::kSignExtend, a->bits + 1, {b});
      const Op op = call.getIntrinsicID() == Intrinsic::sadd_sat ? Op::kAdd : Op::kSub;
      Node* exact = graph.binary(op, wide_a, wide_b);
      Node* sign = graph.slice(exact, a->bits, 1);
      Node* overflow = graph.binary(Op::kXor, sign, graph.slice(exact, a->bits - 1, 1));
      Node* bound = graph.select(sign, graph.constant(APInt::getSignedMinValue(a->bits)),
                                 graph.constant(APInt::getSignedMaxValue(a->bits)));
      return graph.select(overflow, bound, graph.resize(exact, a->bits));
    }
    case Intrinsic::fshl:
    case Intrinsic::fshr:
      return funnel_shift(graph, call, a, b, operands[2]);
    case Intrinsic::bswap:
      return reverse(graph, a, 8);
    case Intrinsic::bitreverse:
      return reverse(graph, a, 1);
    case Intrinsic::ctpop:
      return count_ones(graph, a);
    case Intrinsic::ctlz:
    case Intrinsic::cttz: {
      const auto [found, position] =
          first_one(graph, a, call.getIntrinsicID() == Intrinsic::ctlz, 0, a->bits);
      return graph.select(found, position, graph.constant(a->bits, a->bits));
    }
    default:
      unsupported(call);
  }
}

unsigned member_position(Type* type, ArrayRef<unsigned> path, const Instruction& user) {
  unsigned position = 0;
  for (const unsigned member : path) {
    for (unsigned i = 0; i < member; ++i) {
      position += bits_of(ExtractValueInst::getIndexedType(type, i), user);
    }
    type = ExtractValueInst::getIndexedType(type, member);
  }
  return position;
}

Node* insert_member(Graph& graph, const InsertValueInst& insert, Node* whole, Node* member) {
  const unsigned low = member_position(insert.getType(), insert.getIndices(), insert);
  Node* rest = graph.binary(
      Op::kAnd, whole, graph.constant(~APInt::getBitsSet(whole->bits, low, low + member->bits)));
  return graph.binary(Op::kOr, rest,
                      graph.with_constant(Op::kShiftLeft, graph.resize(member, whole->bits), low));
}

}  // namespace

unsigned bits_of(Type* type, const Instruction& user) {
  if (type->isIntegerTy() || type->isDoubleTy()) return type->getPrimitiveSizeInBits();
  if (!type->isStructTy()) fail(user, "pointers and vectors are unsupported as values");
  unsigned bits = 0;
  for (Type* member : type->subtypes()) bits += bits_of(member, user);
  return bits;
}

APInt bits_of_constant(const Constant& value, const Instruction& user) {
  if (const auto* integer = dyn_cast<ConstantInt>(&value)) return integer->getValue();
  if (const auto* real = dyn_cast<ConstantFP>(&value)) return real->getValue().bitcastToAPInt();
  if (isa<ConstantExpr>(value)) fail(user, "addresses are unsupported as values");
  APInt bits(bits_of(value.getType(), user), 0);
  for (unsigned i = 0; i < value.getNumOperands(); ++i) {
    bits.insertBits(bits_of_constant(*value.getAggregateElement(i), user),
                    member_position(value.getType(), i, user));
  }
  return bits;
}

Node* translate_expression(Graph& graph, const Instruction& instruction,
                           const std::vector<Node*>& operands) {
  static const std::map<unsigned, Op> binary_operations = {
      {Instruction::Add, Op::kAdd},
      {Instruction::Sub, Op::kSub},
      {Instruction::Mul, Op::kMul},
      {Instruction::And, Op::kAnd},
      {Instruction::Or, Op::kOr},
      {Instruction::Xor, Op::kXor},
      {Instruction::Shl, Op::kShiftLeft},
      {Instruction::LShr, Op::kShiftRight},
      {Instruction::AShr, Op::kShiftRightSigned}};
  const auto binary = binary_operations.find(instruction.getOpcode());
  if (binary != binary_operations.end())
    return graph.binary(binary->second, operands[0], operands[1]);
  if (const auto* call = dyn_cast<IntrinsicInst>(&instruction))
    return intrinsic(graph, *call, operands);
  const unsigned bits = bits_of(instruction.getType(), instruction);
  switch (instruction.getOpcode()) {
    case Instruction::ICmp:
      return comparison(graph, cast<ICmpInst>(instruction).getPredicate(), operands[0],
                        operands[1]);
    case Instruction::Select:
      return graph.select(operands[0], operands[1], operands[2]);
    case Instruction::Trunc:
    case Instruction::ZExt:
    case Instruction::BitCast:
    case Instruction::Freeze:
      return graph.resize(operands[0], bits);
    case Instruction::SExt:
      return graph.add(Op::kSignExtend, bits, operands);
    case Instruction::FNeg:  // instcombine finds these again in the bit operations
      return graph.binary(Op::kXor, operands[0], graph.constant(APInt::getSignMask(bits)));
    case Instruction::ExtractValue: {
      const auto& extract = cast<ExtractValueInst>(instruction);
      Type* whole = extract.getAggregateOperand()->getType();
      return graph.slice(operands[0], member_position(whole, extract.getIndices(), extract), bits);
    }
    case Instruction::InsertValue:
      return insert_member(graph, cast<InsertValueInst>(instruction), operands[0], operands[1]);
    default:
      unsupported(instruction);
  }
}

}  // namespace open_hls
