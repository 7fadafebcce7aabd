// A task's ends of its channels, and the stalls that they cause.
//
// A stage moves on when all its accesses can, as a state of Vitis's does.
#include "port_writer.h"
#include "resources.h"

namespace open_hls {
namespace {

std::string is_possible(const Node& node) {
  return node.channel->name + (node.is_on_write_side() ? "_has_room" : "_has_word");
}

class HandshakeWriter {
 public:
  HandshakeWriter(const Task& task, ModuleText& module, Signals& signals)
      : task_(task), module_(module), signals_(signals), wires_(module, signals, {}) {}

  void write() {
    for (const Region* region : task_.regions) {
      for (const Node* node : region->nodes) {
        if (node->is_probe()) wires_.define(signals_.name_of(*node), 1, is_possible(*node));
      }
      write_stalls(*region);
    }
    for (const ChannelEnd& end : channel_ends(task_)) write_end(end);
  }

 private:
  std::string is_blocked(const Node& node) {
    return active(*node.region, node.stage) + signals_.and_guard(node, node.stage) + " && !" +
           is_possible(node);
  }

  void write_stalls(const Region& region) {
    if (region.blocking_stages.empty()) return;
    std::map<std::optional<int>, std::vector<std::string>> causes;
    for (const Node* node : region.nodes) {
      if (node->can_block) causes[stall_level(region, node->stage)].push_back(is_blocked(*node));
    }
    if (!out_of_step(region, 0).empty()) {
      causes[0].push_back(stage_signal(region, 0) + " && " + out_of_step(region, 0));
    }
    std::string later;
    for (auto& [level, own] : llvm::reverse(causes)) {
      if (region.is_pipelined() && !later.empty()) own.push_back(later);
      later = stall_signal(region, level.value_or(0));
      wires_.define(later, 1, disjunction(own));
    }
    std::vector<std::string> holds;
    for (int stage = region.stages; stage-- > 0;) {
      const std::string stall = stall_signal(region, stage);
      holds.push_back(stall.empty() ? "1'b0" : stall);
    }
    wires_.define(region.name + "_holds", region.stages, "{" + llvm::join(holds, ", ") + "}");
  }

  std::string word_of(const Node& write) {
    std::vector<std::string> parts;
    for (const auto& [index, field] : llvm::enumerate(write.channel->fields)) {
      if (field->width > 0) parts.push_back(signals_.operand(write, index).low(field->width));
    }
    return parts.empty() ? "1'b0" : "{" + llvm::join(llvm::reverse(parts), ", ") + "}";
  }

  void write_end(const ChannelEnd& end) {
    const Channel& channel = *end.channel;
    for (const Pin& pin : pins_of(end)) {
      module_.ports.push_back(text("{0} wire {1}{2}", pin.is_output ? "output" : "input",
                                   pin.width ? text("[{0}:0] ", pin.width - 1) : "", pin.name));
    }
    const Users users = task_.nodes_where([&](const Node& node) {
      return node.is_stream_access() && node.channel == &channel &&
             node.is_on_write_side() == end.writes;
    });
    PortWriter port(module_, signals_, users);
    port.enable(channel.name + (end.writes ? "_push" : "_pop"));
    if (!end.writes) return;
    port.multiplexer(channel.name + "_word", channel.width(),
                     [&](const Node& user) { return word_of(user); });
    wires_.define(channel.name + "_scrub", 1, module_.scrub_signal(1));
  }

  const Task& task_;
  ModuleText& module_;
  Signals& signals_;
  PortWriter wires_;
};

}  // namespace

std::vector<ChannelEnd> channel_ends(const Task& task) {
  std::vector<ChannelEnd> ends;
  for (const Node* node : task.nodes_where([](const Node& any) { return any.uses_stream(); })) {
    const bool is_known = llvm::any_of(ends, [&](const ChannelEnd& end) {
      return end.channel == node->channel && end.writes == node->is_on_write_side();
    });
    if (!is_known) ends.push_back({node->channel, node->is_on_write_side()});
  }
  return ends;
}

std::vector<Pin> pins_of(const ChannelEnd& end) {
  const std::string& name = end.channel->name;
  const unsigned width = end.channel->width();
  if (!end.writes) {
    return {
        {name + "_head", width, false}, {name + "_has_word", 0, false}, {name + "_pop", 0, true}};
  }
  return {{name + "_word", width, true},
          {name + "_has_room", 0, false},
          {name + "_push", 0, true},
          {name + "_scrub", 0, true}};
}

void emit_streams(const Task& task, ModuleText& module, Signals& signals) {
  HandshakeWriter(task, module, signals).write();
}

}  // namespace open_hls
