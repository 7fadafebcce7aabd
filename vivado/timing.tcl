# Makes the open, routed design meet timing, or fails. Vivado itself writes a bitstream whatever
# the slack, and a signer that miscomputes can leak its key.

# A design that misses by more has a fault that a slower clock would only hide.
set most_missed_percent 30

proc worst_slack {check} {
  set slack [get_property SLACK [get_timing_paths -$check -max_paths 1]]
  if {![string is double -strict $slack]} {
    timing_is_not_met "no path has a $check slack"
  }
  return $slack
}

proc timing_is_not_met {reason} {
  report_timing_summary -max_paths 10 -file reports/timing.rpt
  error "timing is not met: $reason; see [file normalize reports/timing.rpt]"
}

proc find_mmcm {} {
  set found [get_cells -hierarchical -filter {REF_NAME =~ MMCME4*}]
  if {[llength $found] != 1} {
    error "the design has [llength $found] MMCMs, and should have one"
  }
  return $found
}

proc divider_of {mmcm} {
  get_property CLKOUT0_DIVIDE_F $mmcm
}

# What the MMCM makes of pl_clk0's 100 MHz. The Clocking Wizard only comes near to what it is asked.
proc mhz_of {mmcm} {
  set multiplier [get_property CLKFBOUT_MULT_F $mmcm]
  expr {100.0 * $multiplier / [get_property DIVCLK_DIVIDE $mmcm] / [divider_of $mmcm]}
}

# The period against which Vivado checks the paths.
proc checked_period_of {mmcm} {
  get_property PERIOD [get_clocks -of_objects [get_pins $mmcm/CLKOUT0]]
}

# The output divider goes up to 128 in eighths (UG572). Changing it moves no cell and no wire, and
# leaves the oscillator's frequency alone. The jitter changes with it, so one step may not do.
proc slow_until_setup_is_met {mmcm} {
  global most_missed_percent
  set planned_mhz [format %g [mhz_of $mmcm]]
  set longest [expr {[checked_period_of $mmcm] * (1 + $most_missed_percent / 100.0)}]
  while {[set slack [worst_slack setup]] < 0} {
    set period [checked_period_of $mmcm]
    set needed [expr {$period - $slack}]
    set divider [expr {ceil(8 * [divider_of $mmcm] * $needed / $period) / 8}]
    if {$needed > $longest || $divider > 128} {
      timing_is_not_met [format "setup needs %.3f ns, too far from %s MHz to slow the clock (the\
        limit is %d%%); lower CLOCK_MHZ or choose fewer CORES" $needed $planned_mhz $most_missed_percent]
    }
    set_property CLKOUT0_DIVIDE_F [format %.3f $divider] $mmcm
    update_timing
    if {[checked_period_of $mmcm] <= $period} {
      timing_is_not_met "Vivado did not take up the MMCM's new divider"
    }
  }
}

proc read_file {path} {
  set channel [open $path]
  set text [read $channel]
  close $channel
  return $text
}

# Leaves reports/timing.rpt and reports/clock.json, which describe the design as it now is.
proc close_timing {} {
  set mmcm [find_mmcm]
  set planned_mhz [mhz_of $mmcm]
  slow_until_setup_is_met $mmcm
  if {[set slack [worst_slack hold]] < 0} {
    timing_is_not_met "the worst hold slack is $slack ns, which no clock mends"
  }
  # Vivado's own verdict also covers pulse widths.
  report_timing_summary -max_paths 10 -file reports/timing.rpt
  if {![string match "*All user specified timing constraints are met*" [read_file reports/timing.rpt]]} {
    timing_is_not_met "Vivado's summary finds a constraint that is not met"
  }
  set channel [open reports/clock.json w]
  puts $channel [format {{"planned_mhz": %.6f, "mhz": %.6f, "divider": %.3f}} \
    $planned_mhz [mhz_of $mmcm] [divider_of $mmcm]]
  close $channel
}
