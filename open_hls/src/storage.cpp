// Memory mapping. Each scalar field of a global is stored on its own. Of the array dimensions
// around it, the partitioned ones choose among banks and the others form a bank's address; a bank
// without an address is a register. Loads and stores become markers that name one bank.
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/BinaryFormat/Dwarf.h>

#include "addresses.h"
#include "lowering.h"

using namespace llvm;

namespace open_hls {
namespace {

using marker::Directive;

constexpr unsigned kDeepestTable = 256;

// "object_member_member", from the debug information.
std::string field_name(GlobalVariable& object, uint64_t offset, bool stops_at_array = false) {
  const auto* variable = cast_or_null<DIVariable>(object.getMetadata("local"));
  SmallVector<DIGlobalVariableExpression*> described;
  object.getDebugInfo(described);
  if (!described.empty()) variable = described.front()->getVariable();
  if (!variable) return object.getName().str() + "_" + std::to_string(offset);
  std::string name = variable->getName().str();
  uint64_t bit = 8 * offset;
  for (const DIType* type = variable->getType(); type;) {
    if (const auto* alias = dyn_cast<DIDerivedType>(type)) {
      type = alias->getBaseType();
      continue;
    }
    const auto* composite = dyn_cast<DICompositeType>(type);
    if (!composite || (stops_at_array && composite->getTag() == dwarf::DW_TAG_array_type)) break;
    type = composite->getBaseType();
    for (const DINode* node : composite->getElements()) {
      const auto* member = dyn_cast<DIDerivedType>(node);
      if (member && !member->isStaticMember() &&
          bit - member->getOffsetInBits() < member->getSizeInBits()) {
        name += "_" + member->getName().str();
        bit -= member->getOffsetInBits();
        type = member;
        break;
      }
    }
  }
  return name;
}

struct Field {
  GlobalVariable* object = nullptr;
  Element layout;
  std::vector<bool> in_address;  // for each dimension: indexed at run time and not partitioned
  std::optional<StorageKind> kind;
  bool is_written = false;
  bool has_reset = false;
  bool is_spared_reset = false;
  int read_latency = 1;
  bool is_ultra = false;
  Location bound_at;
  // Under AGGREGATE: where the array starts in its object, and the size of its elements.
  uint64_t array_start = 0;
  uint64_t element_bytes = 0;
  std::map<uint64_t, int> banks;  // offset of the bank's first word -> index among the storages
};

struct Access {
  Instruction* instruction;
  std::vector<std::pair<Address, std::vector<Element>>> places;
};

class StorageMapper {
 public:
  StorageMapper(Module& module, Design& design) : module_(module), design_(design) {}

  void run() {
    std::vector<Access> accesses;
    for (Instruction* instruction : instructions_of<Instruction>(module_)) {
      if (isa<LoadInst, StoreInst>(instruction)) accesses.push_back(survey(*instruction));
    }
    const std::vector<CallInst*> pragmas = markers_in(module_, marker::kVariable);
    for (CallInst* pragma : pragmas) apply_layout_pragma(*pragma);
    for (const Access& access : accesses) rewrite(access);
    // Indexes may themselves be loads, so none is replaced while the surveys refer to it.
    for (const auto& [load, value] : loaded_) load->replaceAllUsesWith(value);
    for (CallInst* pragma : pragmas) forward_order(*pragma);
    for (const Access& access : accesses) access.instruction->eraseFromParent();
    for (CallInst* pragma : pragmas) pragma->eraseFromParent();
  }

 private:
  Access survey(Instruction& instruction) {
    Type* type = getLoadStoreType(&instruction);
    if (!type->isIntegerTy() && !type->isDoubleTy()) {
      fail(instruction, "only integers and doubles can be kept in variables and arrays");
    }
    Access access{&instruction, {}};
    const uint64_t bytes = module_.getDataLayout().getTypeStoreSize(type);
    for (const Address& place : resolve_pointer(getPointerOperand(&instruction), instruction)) {
      auto* object = cast<GlobalVariable>(place.object);
      if (!object->hasInitializer()) {
        fail(instruction, "variables defined outside this translation unit are unsupported");
      }
      access.places.emplace_back(place, elements_at(place, bytes, instruction));
      for (const Element& element : access.places.back().second) {
        Field& field = fields_[{object, element.field}];
        field.object = object;
        field.layout = element;
        field.is_written |= isa<StoreInst>(instruction);
        field.in_address.resize(element.dimensions.size());
        for (const auto& [level, dimension] : enumerate(element.dimensions)) {
          if (!dimension.terms.empty()) field.in_address[level] = true;
        }
      }
    }
    return access;
  }

  // The fields of the variable that a pragma names, each with the variable's first dimension.
  std::vector<std::pair<Field*, size_t>> named_fields(CallInst& pragma) {
    std::vector<std::pair<Field*, size_t>> named;
    const uint64_t bytes = constant_argument(pragma, 1);
    for (const Address& place : resolve_pointer(pragma.getArgOperand(0), pragma)) {
      for (auto& [key, field] : fields_) {
        if (field.object != place.object) continue;
        uint64_t start = place.offset;
        size_t first = 0;
        // Arrays around the variable do not count as its dimensions.
        for (const Dimension& dimension : field.layout.dimensions) {
          const uint64_t span = dimension.extent * dimension.stride;
          if (bytes == 0 || span <= bytes || start - dimension.start >= span) break;
          start = dimension.start + (start - dimension.start) % dimension.stride;
          ++first;
        }
        if (bytes == 0 || field.layout.field - start < bytes) named.emplace_back(&field, first);
      }
    }
    return named;
  }

  void apply_layout_pragma(CallInst& pragma) {
    const auto directive = static_cast<Directive>(constant_argument(pragma, 2));
    const int value = constant_argument(pragma, 3);
    const std::vector<std::pair<Field*, size_t>> fields = named_fields(pragma);
    bool has_dimension = fields.empty() || directive != Directive::kPartition || value == 1;
    for (const auto& [field, first] : fields) {
      if (directive == Directive::kPartition) {
        has_dimension |= first + value <= field->in_address.size();
        for (size_t level = first; level < field->in_address.size(); ++level) {
          if (value == 0 || level + 1 == first + value) field->in_address[level] = false;
        }
      } else if (directive == Directive::kBindStorage || directive == Directive::kBindUltraRam) {
        field->is_ultra = directive == Directive::kBindUltraRam;
        field->kind = static_cast<StorageKind>(value);
        field->bound_at = location_of(pragma);
      } else if (directive == Directive::kAggregate && first < field->in_address.size()) {
        field->array_start = field->layout.dimensions[first].start;
        field->element_bytes = value;
      } else if (directive == Directive::kReset) {
        if (!field->in_address.empty()) fail(pragma, "RESET is supported only for scalars");
        field->has_reset = true;
      } else if (directive == Directive::kNoReset) {
        field->is_spared_reset = true;
      } else if (directive == Directive::kReadLatency) {
        if (value < 1) fail(pragma, "a memory's latency must be at least 1");
        field->read_latency = value;
      }
    }
    if (value < 0 || !has_dimension) fail(pragma, "the array has no such dimension");
  }

  // A fence or a DEPENDENCE stays in its place, as a marker for each bank.
  void forward_order(CallInst& pragma) {
    const auto directive = static_cast<Directive>(constant_argument(pragma, 2));
    const bool is_fence = directive <= Directive::kFenceLater;
    if (!is_fence && directive < Directive::kIndependentWithin) return;
    IRBuilder<> builder(&pragma);
    for (const auto& [field, first] : named_fields(pragma)) {
      for (const auto& [offset, storage] : field->banks) {
        create_marker(builder, is_fence ? marker::kMemoryFence : marker::kDependence,
                      builder.getVoidTy(),
                      {builder.getInt32(storage), pragma.getArgOperand(2), pragma.getArgOperand(3)},
                      MemoryEffects::inaccessibleMemOnly());
      }
    }
  }

  static StorageKind kind_of(const Field& field, size_t depth) {
    if (depth == 1) return StorageKind::kRegister;
    if (field.kind) {
      if (field.is_written &&
          (field.kind == StorageKind::kTable || field.kind == StorageKind::kBlockRom)) {
        fail(field.bound_at, "this array is written, so it cannot be a ROM");
      }
      return *field.kind;
    }
    if (field.is_written) {
      return depth <= kDeepestLutRam ? StorageKind::kLutRam : StorageKind::kSimpleDualPort;
    }
    return depth <= kDeepestTable ? StorageKind::kTable : StorageKind::kBlockRom;
  }

  int bank(Field& field, uint64_t first_word) {
    const auto [entry, is_new] = field.banks.emplace(first_word, design_.storages.size());
    if (!is_new) return entry->second;
    std::vector<uint64_t> offsets = {first_word};
    for (const auto& [level, dimension] : enumerate(field.layout.dimensions)) {
      if (!field.in_address[level]) continue;
      std::vector<uint64_t> inner;
      for (const uint64_t outer : offsets) {
        for (uint64_t i = 0; i < dimension.extent; ++i)
          inner.push_back(outer + i * dimension.stride);
      }
      offsets = inner;
    }
    const unsigned bits = 8 * field.layout.bytes;
    Storage& storage = design_.add_storage(field_name(*field.object, field.layout.field), bits);
    storage.depth = offsets.size();
    storage.kind = kind_of(field, offsets.size());
    storage.has_reset = field.has_reset;
    storage.is_spared_reset = field.is_spared_reset;
    storage.read_latency = field.read_latency;
    storage.is_ultra = field.is_ultra && storage.is_block_ram();
    if (field.element_bytes != 0 && storage.depth > 1) {
      const uint64_t element = first_word - (first_word - field.array_start) % field.element_bytes;
      storage.aggregate =
          aggregates_.try_emplace({field.object, element, storage.depth}, &storage).first->second;
      storage.aggregate_name = field_name(*field.object, field.array_start, true);
    }
    Constant* initializer = field.object->getInitializer();
    if (isa<UndefValue>(initializer)) return entry->second;
    for (const uint64_t offset : offsets) {
      const auto* word = dyn_cast_or_null<ConstantInt>(
          ConstantFoldLoadFromConst(initializer, IntegerType::get(module_.getContext(), bits),
                                    APInt(64, offset), module_.getDataLayout()));
      storage.contents.push_back(word ? word->getValue() : APInt(bits, 0));
      if (storage.is_ultra && !storage.contents.back().isZero()) {
        fail(field.bound_at, "an UltraRAM can start only as zeros");
      }
    }
    return entry->second;
  }

  // One scalar access on its way through the dimensions. `word` is null for a load.
  struct Route {
    IRBuilder<>& builder;
    Field& field;
    const Element& element;
    Value* word;
    Value* guard;
    Value* address;
    uint64_t first_word;
  };

  Value* descend(Route route, size_t level) {
    IRBuilder<>& builder = route.builder;
    if (level == route.element.dimensions.size()) return emit_marker(route);
    const Dimension& dimension = route.element.dimensions[level];
    Value* index = builder.getInt32(dimension.index);
    for (const auto& [term, scale] : dimension.terms) {
      Value* narrow = builder.CreateSExtOrTrunc(term, builder.getInt32Ty());
      index = builder.CreateAdd(index, builder.CreateMul(narrow, builder.getInt32(scale)));
    }
    // An index is in bounds, so its higher bits are free to drop.
    index = builder.CreateAnd(index, PowerOf2Ceil(dimension.extent) - 1);
    if (route.field.in_address[level]) {
      route.address = builder.CreateAdd(
          builder.CreateMul(route.address, builder.getInt32(dimension.extent)), index);
      return descend(route, level + 1);
    }
    return choose_bank(route, level, index, 0, PowerOf2Ceil(dimension.extent));
  }

  // Reaches the banks first .. first + count - 1, through a tree of selects for a load.
  Value* choose_bank(Route route, size_t level, Value* index, uint64_t first, uint64_t count) {
    IRBuilder<>& builder = route.builder;
    const Dimension& dimension = route.element.dimensions[level];
    if (const auto* fixed = dyn_cast<ConstantInt>(index)) {
      first = std::min(fixed->getZExtValue(), dimension.extent - 1);
      count = 1;
    }
    if (count == 1) {
      route.guard = builder.CreateLogicalAnd(route.guard,
                                             builder.CreateICmpEQ(index, builder.getInt32(first)));
      route.first_word += first * dimension.stride;
      return descend(route, level + 1);
    }
    const uint64_t half = count / 2;
    Value* low = choose_bank(route, level, index, first, half);
    if (first + half >= dimension.extent) return low;
    Value* high = choose_bank(route, level, index, first + half, half);
    if (route.word) return nullptr;
    return builder.CreateSelect(builder.CreateIsNotNull(builder.CreateAnd(index, half)), high, low);
  }

  Value* emit_marker(const Route& route) {
    IRBuilder<>& builder = route.builder;
    const int index = bank(route.field, route.first_word);
    const Storage& storage = design_.storages[index];
    const std::string size = std::to_string(storage.bits);
    if (route.word) {
      return create_marker(builder, marker::kStore + size, builder.getVoidTy(),
                           {builder.getInt32(index), route.guard, route.address, route.word},
                           MemoryEffects::inaccessibleMemOnly());
    }
    Value* guard = storage.kind <= StorageKind::kTable ? builder.getTrue() : route.guard;
    return create_marker(builder, marker::kLoad + size, builder.getIntNTy(storage.bits),
                         {builder.getInt32(index), guard, route.address},
                         MemoryEffects::inaccessibleMemOnly(ModRefInfo::Ref));
  }

  void rewrite(const Access& access) {
    IRBuilder<> builder(access.instruction);
    Type* type = getLoadStoreType(access.instruction);
    Type* own_bits = builder.getIntNTy(type->getPrimitiveSizeInBits());
    Type* whole = builder.getIntNTy(module_.getDataLayout().getTypeStoreSizeInBits(type));
    auto* store = dyn_cast<StoreInst>(access.instruction);
    Value* stored =
        store ? builder.CreateZExt(builder.CreateBitCast(store->getValueOperand(), own_bits), whole)
              : nullptr;
    Value* result = PoisonValue::get(whole);
    for (const auto& [place, elements] : access.places) {
      Value* gathered = Constant::getNullValue(whole);
      for (const Element& element : elements) {
        const unsigned shift = 8 * element.position;
        Value* word = store ? builder.CreateTrunc(builder.CreateLShr(stored, shift),
                                                  builder.getIntNTy(8 * element.bytes))
                            : nullptr;
        Field& field = fields_[{place.object, element.field}];
        Value* part = descend(
            {builder, field, element, word, place.guard, builder.getInt32(0), element.field}, 0);
        if (store) continue;
        gathered =
            builder.CreateOr(gathered, builder.CreateShl(builder.CreateZExt(part, whole), shift));
      }
      if (!store) result = builder.CreateSelect(place.guard, gathered, result);
    }
    if (!store) {
      loaded_.emplace_back(access.instruction,
                           builder.CreateBitCast(builder.CreateTrunc(result, own_bits), type));
    }
  }

  Module& module_;
  Design& design_;
  MapVector<std::pair<Value*, uint64_t>, Field> fields_;
  std::map<std::tuple<Value*, uint64_t, unsigned>, const Storage*> aggregates_;
  std::vector<std::pair<Instruction*, Value*>> loaded_;
};

}  // namespace

void map_storage(Module& module, Design& design) { StorageMapper(module, design).run(); }

}  // namespace open_hls
