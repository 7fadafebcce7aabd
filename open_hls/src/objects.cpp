// Decides which locals become SSA values and which become storage, and spells out struct copies.
#include "addresses.h"
#include "lowering.h"

using namespace llvm;

namespace open_hls {
namespace {

// A copy of more scalars than this is a memory transfer, which takes a loop.
constexpr size_t kLargestCopy = 512;

bool is_indexed_at_run_time(Value& pointer) {
  return any_of(pointer.users(), [](User* user) {
    auto* step = dyn_cast<GetElementPtrInst>(user);
    return step && (!step->hasAllConstantIndices() || is_indexed_at_run_time(*step));
  });
}

// The scalars that a copy or fill moves, if it has a side whose layout is final.
std::optional<std::vector<Element>> moved_elements(MemIntrinsic& transfer) {
  const auto* bytes = dyn_cast<ConstantInt>(transfer.getLength());
  if (!bytes) fail(transfer, "copies of a run-time length are unsupported; write a loop");
  std::vector<Value*> sides = {transfer.getRawDest()};
  if (auto* copy = dyn_cast<MemTransferInst>(&transfer)) sides.push_back(copy->getRawSource());
  for (Value* side : sides) {
    for (const Address& place : resolve_pointer(side, transfer)) {
      if (isa<GlobalVariable>(place.object)) {
        return elements_at(place, bytes->getZExtValue(), transfer);
      }
    }
  }
  return std::nullopt;
}

bool expand_copies(Module& module) {
  bool changed = false;
  for (MemIntrinsic* transfer : instructions_of<MemIntrinsic>(module)) {
    const std::optional<std::vector<Element>> elements = moved_elements(*transfer);
    if (!elements) continue;
    if (elements->size() > kLargestCopy) {
      fail(*transfer, "copies and initializers of whole memories are unsupported; write a loop");
    }
    IRBuilder<> builder(transfer);
    for (const Element& element : *elements) {
      IntegerType* type = builder.getIntNTy(8 * element.bytes);
      const auto at = [&](Value* base) {
        return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), base, element.position);
      };
      Value* word = nullptr;
      if (auto* fill = dyn_cast<MemSetInst>(transfer)) {
        word = builder.CreateMul(builder.CreateZExt(fill->getValue(), type),
                                 builder.getInt(APInt::getSplat(type->getBitWidth(), APInt(8, 1))));
      } else {
        word = builder.CreateLoad(type, at(cast<MemTransferInst>(transfer)->getRawSource()));
      }
      builder.CreateStore(word, at(transfer->getRawDest()));
    }
    transfer->eraseFromParent();
    changed = true;
  }
  return changed;
}

}  // namespace

// Without recursion, no two lifetimes of a local overlap.
GlobalVariable* make_static(AllocaInst& local) {
  if (!local.isStaticAlloca()) fail(local, "arrays of a run-time size are unsupported");
  Type* type = local.getAllocatedType();
  Module& module = *local.getModule();
  auto* global = new GlobalVariable(module, type, false, GlobalValue::InternalLinkage,
                                    UndefValue::get(type), local.getName());
  global->setAlignment(local.getAlign());
  for (const DbgVariableRecord* record : findDVRDeclares(&local)) {
    if (!record->getExpression()->isFragment()) global->setMetadata("local", record->getVariable());
  }
  local.replaceAllUsesWith(global);
  local.eraseFromParent();
  return global;
}

void make_objects_static(Module& module) {
  for (AllocaInst* local : instructions_of<AllocaInst>(module)) {
    if (is_indexed_at_run_time(*local)) make_static(*local);
  }
  // The other locals become plain values, about which a pragma has nothing left to say.
  for (CallInst* call : markers_in(module, marker::kVariable)) {
    const auto is_local = [](const Address& place) { return isa<AllocaInst>(place.object); };
    if (any_of(resolve_pointer(call->getArgOperand(0), *call), is_local)) call->eraseFromParent();
  }
  do {
    run_passes(module, "function(sroa,instsimplify,adce)");
  } while (expand_copies(module));
  for (AllocaInst* local : instructions_of<AllocaInst>(module)) make_static(*local);
  expand_copies(module);
  run_passes(module, "function(early-cse,adce)");
}

}  // namespace open_hls
