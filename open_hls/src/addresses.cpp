#include "addresses.h"

#include <llvm/IR/Operator.h>

using namespace llvm;

namespace open_hls {
namespace {

class Resolver {
 public:
  explicit Resolver(Instruction& user) : user_(user) {}

  std::vector<Address> resolve(Value* pointer) {
    if (isa<GlobalVariable, AllocaInst>(pointer)) {
      return {{ConstantInt::getTrue(user_.getContext()), pointer, 0, {}}};
    }
    if (isa<UndefValue>(pointer)) return {};
    if (auto* step = dyn_cast<GEPOperator>(pointer)) return resolve_step(*step);
    if (auto* choice = dyn_cast<SelectInst>(pointer)) return resolve_select(*choice);
    if (auto* join = dyn_cast<PHINode>(pointer)) return resolve_phi(*join);
    fail(user_, "this pointer is unsupported: it must name a variable or an array element");
  }

 private:
  std::vector<Address> resolve_step(GEPOperator& step) {
    SmallMapVector<Value*, APInt, 4> terms;
    APInt offset(64, 0);
    step.collectOffset(user_.getDataLayout(), 64, terms, offset);
    std::vector<Address> places = resolve(step.getPointerOperand());
    for (Address& place : places) {
      place.offset += offset.getSExtValue();
      for (const auto& [index, stride] : terms)
        place.terms.emplace_back(index, stride.getSExtValue());
    }
    return places;
  }

  std::vector<Address> resolve_select(SelectInst& choice) {
    std::vector<Address> places;
    IRBuilder<> builder(&choice);
    for (const bool side : {true, false}) {
      Value* taken = side ? choice.getCondition() : builder.CreateNot(choice.getCondition());
      for (Address& place : resolve(side ? choice.getTrueValue() : choice.getFalseValue())) {
        place.guard = builder.CreateLogicalAnd(taken, place.guard);
        places.push_back(place);
      }
    }
    return places;
  }

  std::vector<Address> resolve_phi(PHINode& join) {
    if (!open_phis_.insert(&join).second) {
      fail(user_, "pointers that step through an array are unsupported; use an index");
    }
    std::vector<Address> places;
    IRBuilder<> builder(&join);
    std::set<BasicBlock*> seen;
    for (BasicBlock* from : join.blocks()) {
      if (!seen.insert(from).second) continue;
      const auto carry_over = [&](Value* value) {
        PHINode* carried = builder.CreatePHI(value->getType(), join.getNumIncomingValues());
        for (BasicBlock* other : join.blocks()) {
          carried->addIncoming(other == from ? value : Constant::getNullValue(value->getType()),
                               other);
        }
        return carried;
      };
      for (Address& place : resolve(join.getIncomingValueForBlock(from))) {
        place.guard = carry_over(place.guard);
        for (auto& term : place.terms) term.first = carry_over(term.first);
        places.push_back(place);
      }
    }
    open_phis_.erase(&join);
    return places;
  }

  Instruction& user_;
  std::set<PHINode*> open_phis_;
};

// Clang types an array that ends in zeros as a packed struct of its head and tail. This undoes it.
Type* declared_type(Type* type) {
  if (auto* array = dyn_cast<ArrayType>(type)) {
    return ArrayType::get(declared_type(array->getElementType()), array->getNumElements());
  }
  auto* record = dyn_cast<StructType>(type);
  if (!record || record->getNumElements() == 0) return type;
  std::vector<Type*> members;
  for (Type* member : record->elements()) members.push_back(declared_type(member));
  if (record->isLiteral() && record->isPacked()) {
    Type* head = members.front();
    for (Type* element : {head, head->isArrayTy() ? head->getArrayElementType() : head}) {
      uint64_t count = 0;
      const bool uniform = all_of(members, [&](Type* member) {
        const bool is_run = member->isArrayTy() && member->getArrayElementType() == element;
        count += is_run ? member->getArrayNumElements() : 1;
        return is_run || member == element;
      });
      if (uniform) return ArrayType::get(element, count);
    }
  }
  return StructType::get(type->getContext(), members, record->isPacked());
}

// Walks from the object's type down to the scalar that starts at the address; none in padding.
std::optional<Element> element_at(Type* type, Address address, const Instruction& user) {
  const DataLayout& layout = user.getDataLayout();
  Element element;
  while (type->isAggregateType()) {
    if (auto* record = dyn_cast<StructType>(type)) {
      if (record->getNumElements() == 0) return std::nullopt;
      const StructLayout* members = layout.getStructLayout(record);
      const unsigned member = members->getElementContainingOffset(address.offset);
      element.field += members->getElementOffset(member);
      address.offset -= static_cast<int64_t>(members->getElementOffset(member));
      type = record->getElementType(member);
      if (address.offset >= static_cast<int64_t>(layout.getTypeAllocSize(type)))
        return std::nullopt;
      continue;
    }
    const uint64_t extent = type->getArrayNumElements();
    type = type->getArrayElementType();
    const int64_t stride = static_cast<int64_t>(layout.getTypeAllocSize(type));
    Dimension dimension{extent,
                        static_cast<uint64_t>(stride),
                        element.field,
                        divideFloorSigned(address.offset, stride),
                        {}};
    address.offset -= dimension.index * stride;
    erase_if(address.terms, [&](const auto& term) {
      if (term.second % stride != 0) return false;
      dimension.terms.emplace_back(term.first, term.second / stride);
      return true;
    });
    element.dimensions.push_back(dimension);
  }
  if (address.offset != 0 || !address.terms.empty()) fail(user, "pointer casts are unsupported");
  element.bytes = layout.getTypeAllocSize(type);
  return element;
}

}  // namespace

std::vector<Address> resolve_pointer(Value* pointer, Instruction& user) {
  return Resolver(user).resolve(pointer);
}

std::vector<Element> elements_at(const Address& address, uint64_t bytes, const Instruction& user) {
  Type* type = declared_type(cast<GlobalVariable>(address.object)->getValueType());
  std::vector<Element> elements;
  for (unsigned position = 0; position < bytes;) {
    Address part = address;
    part.offset += position;
    std::optional<Element> element = element_at(type, part, user);
    if (!element) {
      ++position;
      continue;
    }
    element->position = position;
    position += element->bytes;
    if (position > bytes) fail(user, "pointer casts are unsupported");
    elements.push_back(*element);
  }
  return elements;
}

}  // namespace open_hls
