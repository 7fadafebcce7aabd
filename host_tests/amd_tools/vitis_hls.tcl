# Stands in for `vitis_hls` and `vitis-run`, with the commands of UG1399 that the project uses.
# csim_design really compiles the project's files with its flags, against the headers in include/,
# and runs the bench. csynth_design leaves placeholders in the shape of Vitis's output.

source [file dirname [info script]]/recorder.tcl

set files {}
command open_project {-reset} {
  set ::project [lindex $words 0]
  if {[dict exists $options -reset]} {
    file delete -force $::project
  }
}
command open_solution {-reset -flow_target=} {set ::solution $::project/[lindex $words 0]}
command add_files {-tb -cflags=} {
  require_file [lindex $words 0]
  dict set ::files [lindex $words 0] [dict get $options -cflags]
}
command set_top {} {set ::top_function [lindex $words 0]}
command set_part {}
command create_clock {-period=} {set ::period [dict get $options -period]}
command config_compile {-pipeline_loops=}
command config_op {-latency=}
set reset control
command config_rtl {-reset=} {set ::reset [dict get $options -reset]}

command csim_design {-clean -O -argv=} {
  set build [file normalize $::solution/csim/build]
  file mkdir $build
  set objects {}
  set macros {-D__VITIS_HLS__ -D__HLS_COSIM__ -D__HLS_CSIM__}
  dict for {path flags} $::files {
    lappend objects $build/[file tail $path].o
    exec $::env(STAND_IN_COMPILER) {*}$flags {*}$macros -isystem $::env(STAND_IN_INCLUDE) -c $path -o [lindex $objects end] 2>@1
  }
  exec $::env(STAND_IN_COMPILER) {*}$objects -pthread -o $build/csim.exe
  puts [exec env -C $build ./csim.exe {*}[dict get $options -argv] 2>@1]
}

command csynth_design {} {
  set top $::top_function
  # Like Vitis, it succeeds even if it has had to stretch the clock.
  set estimate [expr {[fault_is stretched_clock] ? 12.4 : 3.65}]
  set luts [expr {[fault_is large_cores] ? 80000 : 1001}]
  write_file $::solution/syn/verilog/$top.v "module $top; endmodule // reset: $::reset"
  write_file $::solution/syn/verilog/${top}_rom.dat "2A\n7F"
  write_file $::solution/syn/verilog/${top}_rom.v "module ${top}_rom;
    reg \[7:0\] rom0 \[0:1\];
    initial \$readmemh(\"./${top}_rom.dat\", rom0);
    endmodule"
  write_file $::solution/syn/verilog/${top}_dmul_ip.tcl \
    "create_ip -name floating_point -vendor xilinx.com -library ip -module_name ${top}_dmul_ip"
  if {[fault_is memory_with_reset]} {
    write_file $::solution/syn/verilog/${top}_ledger_RAM_AUTO_1R1W.v \
      "reg  \[AddressRange-1:0\] written = {AddressRange{1'b0}} ;"
  }
  set result {INFO: [HLS 200-1470] Pipelining result :}
  set achieved [expr {[fault_is missed_interval] ? 2 : 1}]
  if {![fault_is no_log]} {
    write_file $::solution/[file tail $::solution].log \
      "$result Target II = 4, Final II = 4, Depth = 9, loop 'sum_of_squares'
      $result Target II = 1, Final II = $achieved, Depth = 7, loop 'ntt'"
  }
  write_file $::solution/syn/report/csynth.xml "<profile>
    <UserAssignments>
      <TopModelName>$top</TopModelName><TargetClockPeriod>$::period</TargetClockPeriod>
    </UserAssignments>
    <PerformanceEstimates>
      <SummaryOfTimingAnalysis><EstimatedClockPeriod>$estimate</EstimatedClockPeriod></SummaryOfTimingAnalysis>
      <SummaryOfOverallLatency><Worst-caseLatency>undef</Worst-caseLatency></SummaryOfOverallLatency>
    </PerformanceEstimates>
    <AreaEstimates>
      <Resources><BRAM_18K>7</BRAM_18K><DSP>44</DSP><FF>2002</FF><LUT>$luts</LUT><URAM>0</URAM></Resources>
      <AvailableResources><BRAM_18K>624</BRAM_18K><LUT>230400</LUT></AvailableResources>
    </AreaEstimates>
  </profile>"
}

# Vitis runs the bench on the C++, simulates the Verilog, and runs the bench on what that gave. It
# counts the cycles of the whole run; here, 1,000 for each check.
command cosim_design {-O -rtl= -argv=} {
  require_file $::solution/syn/report/csynth.xml
  set core [file tail [pwd]]
  set bench [list [dict get $options -argv]/../csim/${core}_bench [dict get $options -argv]]
  puts [exec {*}$bench]
  puts [set output [exec {*}$bench]]
  regexp {of (\d+) checks} $output -> checks
  write_file $::solution/sim/report/verilog/lat.rpt "\$TOTAL_EXECUTE_TIME = \"${checks}000\""
}

proc launch {options script_option} {
  if {![dict exists $options $script_option]} {
    puts "Vitis HLS v$::env(STAND_IN_VERSION) (64-bit)"
    exit
  }
  uplevel #0 [list source [dict get $options $script_option]]
}
command vitis_hls {-f= -version} {launch $options -f}
command vitis-run {--mode= --tcl= -v} {launch $options --tcl}

# Like the launcher of some releases, it exits with 0 whatever the script says.
rename exit leave
proc exit {{status 0}} {leave 0}
{*}$argv
error "the script did not exit, so the tool would wait at its prompt"
