// The passes over a design, in the order in which they run.
#pragma once

#include "design.h"

namespace open_hls {

// hostile.cpp: lets some loops miss their II, and stall as Vitis's do without style = flp.
void slow_pipelines(Design& design);

// balance.cpp: turns chains of sums and bitwise operations into trees.
void balance_chains(Design& design);

// ranges.cpp: bounds each value, and folds those that are constant.
void infer_ranges(Design& design);

// multipliers.cpp: cuts products into DSP-sized pieces, or into shifts and adds.
void split_multipliers(Design& design);

// comparisons.cpp: puts wide comparisons on carry chains.
void chain_comparisons(Design& design);

// memories.cpp
void aggregate_memories(Design& design);
void forward_loads(Design& design);

// widths.cpp: gives each value and storage its width, and drops what is unused.
void narrow_widths(Design& design);

// pairs.cpp: lets a + b and a - b share an adder.
void pair_adders(Design& design);

// orders.cpp: finds the stream accesses that may have to wait.
void find_blocking_accesses(Design& design);

// schedule.cpp: gives each node its stage and port.
void schedule(Design& design);

// dump.cpp
std::string dump_design(const Design& design);
void verify_design(const Design& design, const std::string& pass, bool is_scheduled);

// verilog.cpp: the module of one task.
std::string emit_task(Design& design, const Task& task);

// top_module.cpp: those of all tasks, and the one that joins them.
std::string emit_verilog(Design& design);

// report.cpp
std::string emit_report(const Design& design);
std::string emit_cosim_stub(const Design& design);

}  // namespace open_hls
