# Builds the block design for one board. Leaves reports/ and, only if timing is met, pynq/falcon.bit
# and pynq/falcon.hwh. `make bitstream` runs it.

set scripts [file dirname [file normalize [info script]]]
source $scripts/project.tcl
source $scripts/block_design.tcl

proc select_board {pattern} {
  set found [get_board_parts -quiet -latest_file_version $pattern]
  if {[llength $found] == 0} {
    error "Vivado has no board files for $pattern; install them from Tools > Vivado Store > Boards"
  }
  set_property board_part [lindex $found end] [current_project]
}

proc finish_run {run args} {
  launch_runs $run {*}$args
  wait_on_run $run
  if {[get_property PROGRESS [get_runs $run]] ne "100%"} {
    error "$run failed; see [file normalize project/falcon.runs/$run/runme.log]"
  }
}

# Vivado writes a bitstream whatever the slack. A signer that miscomputes can leak its key.
proc require_timing_met {clock_mhz} {
  foreach check {setup hold} {
    set slack [get_property SLACK [get_timing_paths -$check -max_paths 1]]
    if {![string is double -strict $slack] || $slack < 0} {
      error "timing is not met at $clock_mhz MHz: the worst $check slack is '$slack' ns; lower\
        CLOCK_MHZ or choose fewer CORES, and see [file normalize reports/timing.rpt]"
    }
  }
}

file delete -force pynq linux reports
create_accelerator_project
select_board $board_files
update_compile_order -fileset sources_1

create_block_design system $parameters $clock_mhz $ddr_gb
# Synthesis in one piece lets the referenced module hold SystemVerilog and vendor IP alike.
set_property synth_checkpoint_mode None [get_files system.bd]
generate_target all [get_files system.bd]
add_files -norecurse [make_wrapper -files [get_files system.bd] -top]
set_property top system_wrapper [current_fileset]
update_compile_order -fileset sources_1

set_property strategy Performance_ExplorePostRoutePhysOpt [get_runs impl_1]
finish_run synth_1
finish_run impl_1 -to_step write_bitstream

open_run impl_1
file mkdir reports
report_utilization -file reports/utilization.rpt
report_utilization -hierarchical -hierarchical_depth 6 -file reports/utilization_by_module.rpt
report_timing_summary -max_paths 10 -file reports/timing.rpt
require_timing_met $clock_mhz

file mkdir pynq
file copy project/falcon.gen/sources_1/bd/system/hw_handoff/system.hwh pynq/falcon.hwh
file copy project/falcon.runs/impl_1/system_wrapper.bit pynq/falcon.bit
