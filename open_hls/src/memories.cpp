// Rewrites of memories that need their values' ranges: AGGREGATE, and a variable that is a block
// RAM's output register.
#include <llvm/ADT/MapVector.h>

#include "graph.h"
#include "passes.h"

namespace open_hls {
namespace {

bool is_same(const Node* a, const Node* b) {
  if (a == b || !a || !b) return a == b;
  if (a->is_constant() && b->is_constant())
    return llvm::APInt::isSameValue(a->constant, b->constant);
  return a->op == Op::kAnd && b->op == Op::kAnd && is_same(a->inputs[0], b->inputs[0]) &&
         is_same(a->inputs[1], b->inputs[1]);
}

bool is_same_word(const Node& a, const Node& b) {
  return a.block == b.block && is_same(a.inputs[0], b.inputs[0]) && is_same(a.guard, b.guard);
}

void become(Node& node, Node* value) {
  node.limit = range_of(node);
  node.op = Op::kResize;
  node.inputs = {value};
  node.guard = nullptr;
  node.storage = nullptr;
}

// The memories of a struct's fields, as one.
class Aggregate {
 public:
  Aggregate(Design& design, Task& task, const std::vector<Storage*>& fields) : design_(design) {
    unsigned bits = 0;
    for (const Storage* field : fields) {
      places_[field] = {bits, std::max(1U, significant_bits(field->range))};
      bits += places_[field].width;
    }
    const Storage& first = *fields.front();
    whole_ = task.storages.emplace_back(&design.storages.emplace_back(bits));
    whole_->name = design.unique_name(first.aggregate_name);
    whole_->kind = first.kind;
    whole_->is_ultra = first.is_ultra;
    whole_->read_latency = first.read_latency;
    whole_->depth = first.depth;
    whole_->contents.resize(first.contents.size(), llvm::APInt(bits, 0));
    for (const auto& [field, place] : places_) {
      for (const auto& [word, part] : llvm::zip(whole_->contents, field->contents)) {
        word.insertBits(part.trunc(place.width), place.low);
      }
    }
    for (Region* region : task.regions) rewrite(*region);
  }

 private:
  struct Place {
    unsigned low, width;
  };
  struct Load {
    Node* whole;
    std::set<const Storage*> stale;  // fields that have been stored since
  };

  void rewrite(Region& region) {
    Graph graph(design_, region);
    loads_.clear();
    const Storage* any_field = places_.front().first;
    for (Fence& fence : region.fences) {
      if (fence.earlier.count(any_field)) fence.earlier.insert(whole_);
      if (fence.later.count(any_field)) fence.later.insert(whole_);
    }
    for (Node* node : std::exchange(region.nodes, {})) {
      if (node->is_memory_access() && places_.count(node->storage)) {
        graph.block = node->block;
        graph.fences = node->fences;
        graph.name = node->name;
        graph.where = node->where;
        const auto promise = region.dependences.find(node->storage);
        if (promise != region.dependences.end()) region.dependences[whole_] = promise->second;
        if (node->op == Op::kStore) {
          store(graph, *node);
          continue;
        }
        load(graph, *node);
      }
      region.nodes.push_back(node);
    }
    if (!stores_.empty()) refuse(*stores_.front());
  }

  Node* access(Graph& graph, const Node& part, unsigned bits, std::vector<Node*> inputs) {
    Node* node = graph.add(part.op, bits, std::move(inputs));
    node->storage = whole_;
    node->guard = part.guard;
    return node;
  }

  void load(Graph& graph, Node& node) {
    const Storage& field = *node.storage;
    if (is_being_stored(field)) refuse(*stores_.front());
    auto known = llvm::find_if(loads_, [&](const Load& other) {
      return is_same_word(*other.whole, node) && !other.stale.count(&field);
    });
    if (known == loads_.end()) {
      known = loads_.insert(known, {access(graph, node, whole_->bits, {node.inputs[0]}), {}});
      for (const Node* part : stores_) known->stale.insert(part->storage);
    }
    const Place place = places_[&field];
    Node* part = graph.slice(known->whole, place.low, place.width);
    become(node,
           is_shorter_signed(field.range) ? graph.add(Op::kSignExtend, node.bits, {part}) : part);
  }

  void store(Graph& graph, const Node& node) {
    if (is_being_stored(*node.storage) || (!stores_.empty() && !is_same_word(*stores_[0], node))) {
      refuse(*stores_.front());
    }
    stores_.push_back(&node);
    for (Load& earlier : loads_) earlier.stale.insert(node.storage);
    if (stores_.size() < places_.size()) return;
    std::vector<Node*> parts;
    for (const Node* part : std::exchange(stores_, {})) {
      const Place place = places_[part->storage];
      Node* wide = graph.resize(graph.resize(part->inputs[1], place.width), whole_->bits);
      parts.push_back(graph.with_constant(Op::kShiftLeft, wide, place.low));
    }
    access(graph, node, 1, {node.inputs[0], graph.reduce(Op::kOr, parts)});
  }

  bool is_being_stored(const Storage& field) const {
    return llvm::any_of(stores_, [&](const Node* part) { return part->storage == &field; });
  }

  [[noreturn]] void refuse(const Node& node) const {
    fail(node.where, "under AGGREGATE, " + whole_->name + " takes whole elements only");
  }

  Design& design_;
  Storage* whole_;
  llvm::MapVector<const Storage*, Place> places_;
  std::vector<Load> loads_;
  std::vector<const Node*> stores_;  // of the element that is being stored
};

// If `value` is only bits of block RAMs' words: the same bits of the words loaded before.
Node* bits_of_last_load(Graph& graph, Node& value, const Region& region) {
  if (value.is_constant()) return &value;
  if (value.region != &region) return nullptr;
  if (value.op == Op::kLoad && value.storage->is_block_ram() && value.storage->read_latency == 1) {
    Node* last = graph.add(Op::kLastLoad, value.bits, {});
    last->storage = value.storage;
    last->load = &value;
    return last;
  }
  const bool picks_bits =
      value.op == Op::kResize || value.op == Op::kSignExtend || value.op == Op::kOr ||
      (value.op >= Op::kAnd && value.op <= Op::kEqual && value.inputs[1]->is_constant());
  if (!picks_bits) return nullptr;
  std::vector<Node*> inputs;
  for (Node* input : value.inputs) {
    if (!inputs.emplace_back(bits_of_last_load(graph, *input, region))) return nullptr;
  }
  return graph.add(value.op, value.bits, inputs);
}

}  // namespace

void aggregate_memories(Design& design) {
  for (Task& task : design.tasks) {
    llvm::MapVector<const Storage*, std::vector<Storage*>> groups;
    for (Storage* field : task.storages) {
      if (field->aggregate) groups[field->aggregate].push_back(field);
    }
    for (const auto& [first, fields] : groups) {
      if (fields.size() > 1) Aggregate(design, task, fields);
    }
  }
}

// At II=1 a load has its port to itself, and the port keeps its word until the next iteration's.
void forward_loads(Design& design) {
  for (Region& region : design.regions) {
    if (region.interval != 1) continue;
    std::map<const Storage*, Node*> next;
    for (const Node* node : region.nodes) {
      if (node->op == Op::kWrite && node->storage->starts_unspecified) {
        next[node->storage] = node->inputs[0];
      }
    }
    Graph graph(design, region);
    for (Node* node : std::exchange(region.nodes, {})) {
      if (node->op == Op::kRead && next.count(node->storage)) {
        graph.name = node->name;
        graph.where = node->where;
        if (Node* bits = bits_of_last_load(graph, *next[node->storage], region))
          become(*node, bits);
      }
      region.nodes.push_back(node);
    }
  }
}

}  // namespace open_hls
