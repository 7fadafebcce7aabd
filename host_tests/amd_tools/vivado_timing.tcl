# The Vivado stand-in's MMCM and timing engine. The routed design's longest path is
# $STAND_IN_PATH_NS. Names and layouts are those of public reports and .hwh files.

set mmcm_cell system_i/clock/inst/mmcme4_adv_inst
set is_open 0
# The boards' 33.333 MHz crystal makes pl_clk0 a little less than 100 MHz.
set reference_mhz 99.999001

# Like the wizard, it takes the nearest frequency, be it faster. UG572 and DS925 give the ranges.
proc run_clocking_wizard {requested} {
  set least_error inf
  foreach input_divider {1 2 3 4 5} {
    for {set eighths 16} {$eighths <= 1024} {incr eighths} {
      set oscillator [expr {100.0 * $eighths / 8 / $input_divider}]
      set divider [expr {round(8 * $oscillator / $requested) / 8.0}]
      set error [expr {abs($oscillator / max($divider, 1) - $requested) + 1e-9 * abs($oscillator - 1200)}]
      if {$oscillator >= 800 && $oscillator <= 1600 && $divider <= 128 && $error < $least_error} {
        set least_error $error
        set ::mmcm [list DIVCLK_DIVIDE $input_divider CLKFBOUT_MULT_F [expr {$eighths / 8.0}] \
          CLKOUT0_DIVIDE_F $divider]
      }
    }
  }
  set ::timed_mmcm $::mmcm
}

proc core_mhz {settings} {
  dict with settings {}
  expr {$::reference_mhz * $CLKFBOUT_MULT_F / $DIVCLK_DIVIDE / $CLKOUT0_DIVIDE_F}
}

proc period {} {
  format %.3f [expr {1000 / [core_mhz $::timed_mmcm]}]
}

proc require_open_design {} {
  if {!$::is_open} {
    error "No open design. Please open an elaborated, synthesized or implemented design"
  }
}

proc set_mmcm_property {name value} {
  require_open_design
  if {$name ne "CLKOUT0_DIVIDE_F" || $value < 2 || $value > 128 || 8 * $value != int(8 * $value)} {
    error "$value is not a legal value for $name"
  }
  dict set ::mmcm $name $value
  # A clock that a constraint defines by hand is not derived again.
  if {![fault_is clock_defined_by_hand]} {
    set ::timed_mmcm $::mmcm
  }
}

# A fractional divider has more jitter, so a period that is just long enough does not meet timing.
proc slack {check} {
  if {$check ne "setup"} {
    return [expr {[fault_is $check] ? "-0.013" : "0.010"}]
  }
  set divider [dict get $::timed_mmcm CLKOUT0_DIVIDE_F]
  set uncertainty [expr {$divider == int($divider) ? 0.06 : 0.11}]
  format %.3f [expr {[period] - $::env(STAND_IN_PATH_NS) - $uncertainty}]
}

proc timing_property {name object} {
  if {$name eq "SLACK"} {
    return [expr {[fault_is no_paths] ? "" : [slack $object]}]
  } elseif {$name eq "PERIOD" && $object eq "clk_out1_system_clock_0"} {
    return [period]
  } elseif {$object eq $::mmcm_cell} {
    return [dict get $::mmcm $name]
  }
  error "$object has no property $name"
}

command update_timing {-full} require_open_design
command get_timing_paths {-setup -hold -max_paths=} {
  require_open_design
  string range [lindex $options 0] 1 end
}
command get_cells {-hierarchical -filter=} {
  require_open_design
  regexp {^REF_NAME =~ (\S+)$} [dict get $options -filter] -> pattern
  expr {[dict exists $options -hierarchical] && [string match $pattern MMCME4_ADV] ? $::mmcm_cell : ""}
}
command get_pins {} {lsearch -inline [list $::mmcm_cell/CLKIN1 $::mmcm_cell/CLKOUT0] [lindex $words 0]}
command get_clocks {-of_objects=} {
  dict get {CLKIN1 clk_pl_0 CLKOUT0 clk_out1_system_clock_0} [file tail [dict get $options -of_objects]]
}

command report_timing_summary {-file= -max_paths=} {
  require_open_design
  set is_met [expr {min([slack setup], [slack hold], [slack pulse_width]) >= 0}]
  write_file [dict get $options -file] "
    WNS(ns)      TNS(ns)  TNS Failing Endpoints  TNS Total Endpoints      WHS(ns)     WPWS(ns)
    -------      -------  ---------------------  -------------------      -------     --------
      [slack setup]        0.000                      0                 5012        [slack hold]        [slack pulse_width]

[expr {$is_met ? "All user specified timing constraints are met." : "Timing constraints are not met."}]

Clock                      Waveform(ns)         Period(ns)      Frequency(MHz)
-----                      ------------         ----------      --------------
clk_pl_0                   {0.000 5.000}        10.000          100.000
  clk_out1_system_clock_0  {0.000 [expr {[period] / 2}]}        [period]           [format %.3f [expr {1000 / [period]}]]"
}

# Written with the block design, and so with the clock that was planned.
proc handoff {} {
  set hertz [expr {round(1e6 * [core_mhz $::mmcm])}]
  return "<EDKSYSTEM><MODULES>
    <MODULE MODTYPE='clk_wiz'>
      <PARAMETERS><PARAMETER NAME='MMCM_CLKOUT0_DIVIDE_F' VALUE='[dict get $::mmcm CLKOUT0_DIVIDE_F]'/></PARAMETERS>
      <PORTS>
        <PORT CLKFREQUENCY='[expr {round(1e6 * $::reference_mhz)}]' NAME='clk_in1' SIGNAME='ps_pl_clk0'/>
        <PORT CLKFREQUENCY='$hertz' NAME='clk_out1' SIGNAME='clock_clk_out1'/>
      </PORTS>
    </MODULE>
    <MODULE MODTYPE='falcon_accel_bd'>
      <PORTS><PORT CLKFREQUENCY='$hertz' NAME='aclk' SIGNAME='clock_clk_out1'/></PORTS>
    </MODULE>
  </MODULES></EDKSYSTEM>"
}
