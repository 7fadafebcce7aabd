# Builds the block design for one board. Leaves reports/ and, only if timing is met, pynq/falcon.bit.
# `make bitstream` runs it, and then record_clock.py.

set scripts [file dirname [file normalize [info script]]]
source $scripts/project.tcl
source $scripts/board.tcl
source $scripts/block_design.tcl
source $scripts/timing.tcl

# The floating-point IP in Vitis's Verilog lies inside a module reference. From 2023.1 on Vivado
# synthesizes such IP out of context, and before that it must not be (UG994, "Limitations of the
# Module Reference Feature").
proc choose_ip_synthesis {} {
  set out_of_context [expr {[package vcompare [version_number] 2023.1] >= 0}]
  foreach ip [get_ips -quiet] {
    set description [get_files $ip.xci]
    set_property generate_synth_checkpoint $out_of_context $description
    generate_target all $description
    if {$out_of_context} {
      create_ip_run $description
    }
  }
}

# Without a patch's suffix, as in 2023.2_AR000035847.
proc version_number {} {
  regexp -inline {^\d+\.\d+} [version -short]
}

proc finish_run {run} {
  launch_runs $run
  wait_on_run $run
  if {[get_property PROGRESS [get_runs $run]] ne "100%"} {
    error "$run failed; see [file normalize project/falcon.runs/$run/runme.log]"
  }
}

file delete -force pynq linux reports project
add_board_store
create_accelerator_project
select_board $board_files
choose_ip_synthesis
update_compile_order -fileset sources_1

create_block_design system $parameters $clock_mhz $ddr_gb
# Synthesis in one piece lets the referenced module hold SystemVerilog.
set_property synth_checkpoint_mode None [get_files system.bd]
generate_target all [get_files system.bd]
add_files -norecurse [make_wrapper -files [get_files system.bd] -top]
set_property top system_wrapper [current_fileset]
update_compile_order -fileset sources_1

set_property strategy Performance_ExplorePostRoutePhysOpt [get_runs impl_1]
finish_run synth_1
# Not as far as write_bitstream, which would leave one in the project whatever its timing.
finish_run impl_1

open_run impl_1
file mkdir reports
report_utilization -file reports/utilization.rpt
report_utilization -hierarchical -hierarchical_depth 6 -file reports/utilization_by_module.rpt
close_timing

file mkdir pynq
write_bitstream pynq/falcon.bit
