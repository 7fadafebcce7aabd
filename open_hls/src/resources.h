// The Verilog of what regions share: memories, floating-point units and streams.
#pragma once

#include "signals.h"

namespace open_hls {

void emit_storage(Design& design, ModuleText& module, Signals& signals);
void emit_units(Design& design, ModuleText& module, Signals& signals);
void emit_streams(Design& design, ModuleText& module, Signals& signals);

}  // namespace open_hls
