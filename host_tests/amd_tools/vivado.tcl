# Stands in for `vivado -mode batch`, with the commands of UG835 and UG1118 that the project uses.
# It builds nothing: objects are their names, and the outputs are placeholders where Vivado's go.

source [file dirname [info script]]/recorder.tcl
source [file dirname [info script]]/vivado_timing.tcl

foreach name {get_bd_cells get_bd_pins get_bd_intf_pins get_bd_addr_spaces get_files get_runs} {
  command $name {} {lindex $words 0}
}
foreach name {current_project current_fileset ipx::current_core} {
  namespace eval ipx {}
  command $name {} [list return $name]
}
foreach name {
  connect_bd_net connect_bd_intf_net validate_bd_design save_bd_design
  ipx::create_xgui_files ipx::update_checksums ipx::check_integrity
} {
  command $name {}
}
command update_compile_order {-fileset=}
command version {-short} {set ::env(STAND_IN_VERSION)}

# Each IP outside the block design, and how it is to be synthesized.
set ips {}
command create_ip {-name= -vendor= -library= -version= -module_name=} {
  dict set ::ips [dict get $options -module_name] checkpoint
}
command get_ips {-quiet} {dict keys $::ips}
command set_property {-dict=} {
  if {[dict exists $options -dict] && [lindex $words 0] eq "clock"} {
    run_clocking_wizard [dict get $options -dict CONFIG.CLKOUT1_REQUESTED_OUT_FREQ]
  } elseif {[lindex $words 2] eq $::mmcm_cell} {
    set_mmcm_property {*}[lrange $words 0 1]
  } elseif {[lindex $words 0] eq "generate_synth_checkpoint"} {
    dict set ::ips [file rootname [lindex $words 2]] [expr {[lindex $words 1] ? "checkpoint" : "global"}]
  }
}
command create_ip_run {} {
  set ip [file rootname [lindex $words 0]]
  if {[dict get $::ips $ip] ne "checkpoint"} {
    error "$ip is not synthesized out of context"
  }
  dict set ::ips $ip run
}

# The store's boards are seen only by a project that is made after board.repoPaths names the store.
set tool_parameters {board.repoPaths /users/own/boards}
namespace eval xhub {}
command xhub::get_xstores {-quiet} {lindex $words 0}
command get_param {} {dict get $::tool_parameters [lindex $words 0]}
command set_param {} {dict set ::tool_parameters {*}$words}

command synth_design {-top= -part=} {
  if {[fault_is no_licence]} {
    error "A valid license was not found for feature 'Synthesis'"
  }
}
command create_bd_cell {-type= -vlnv= -reference=} {
  set needed [expr {[string compare $::env(STAND_IN_VERSION) 2023.1] >= 0 ? "run" : "global"}]
  dict for {ip synthesis} $::ips {
    if {[dict exists $options -reference] && $synthesis ne $needed} {
      error "$ip is inside a module reference, so its synthesis must be '$needed'"
    }
  }
}
command apply_bd_automation {-rule= -config=}
command assign_bd_address {-offset= -range= -target_address_space= -force}
command exclude_bd_addr_seg {-target_address_space=}
command launch_runs {-to_step= -jobs=} {set ::last_step [lindex [dict values $options] 0]}
command ipx::get_user_parameters {-of_objects=} {lindex $words 0}

command create_project {-part= -force} {
  file delete -force [lindex $words 1]
  set ::project [lindex $words 1]/[lindex $words 0]
  set ::sees_store [expr {"/store" in [dict get $::tool_parameters board.repoPaths]}]
}
command create_bd_design {} {set ::design [lindex $words 0]}
command add_files {-norecurse} {
  foreach path [lindex $words 0] {
    require_file $path
  }
}
command get_board_parts {-quiet -latest_file_version} {
  set installed {
    xilinx.com:zcu102:part0:3.4 xilinx.com:zcu104:part0:1.1 xilinx.com:zcu111:part0:1.4
    xilinx.com:kv260_som:part0:1.4
  }
  if {$::sees_store} {
    lappend installed avnet.com:ultra96v2:part0:1.2
  }
  lsearch -all -inline [expr {[fault_is no_board_files] ? "" : $installed}] [lindex $words 0]
}
command get_ipdefs {} {
  lsearch -all -inline {
    xilinx.com:ip:zynq_ultra_ps_e:3.10 xilinx.com:ip:zynq_ultra_ps_e:3.5 xilinx.com:ip:clk_wiz:6.0
    xilinx.com:ip:smartconnect:1.0 xilinx.com:ip:axi_intc:4.1 xilinx.com:ip:proc_sys_reset:5.0
  } [lindex $words 0]
}
command get_bd_addr_segs {} {
  lsearch -all -inline {
    /ps/SAXIGP2/HP0_DDR_LOW /ps/SAXIGP2/HP0_DDR_HIGH /ps/SAXIGP2/HP0_LPS_OCM /ps/SAXIGP2/HP0_QSPI
    /falcon/s_axi/reg0 /interrupts/S_AXI/Reg
  } /[string trimleft [lindex $words 0] /]
}
command get_property {} {
  switch -- [lindex $words 0] {
    LOCAL_ROOT_DIR {return /store}
    PROGRESS {expr {[fault_is [lindex $words 1]] ? "40%" : "100%"}}
    default {timing_property {*}$words}
  }
}

command generate_target {} {
  if {[file extension [lindex $words 1]] eq ".bd"} {
    write_file $::project.gen/sources_1/bd/$::design/hw_handoff/$::design.hwh [handoff]
  }
}
command make_wrapper {-files= -top} {
  set wrapper $::project.gen/sources_1/bd/$::design/hdl/${::design}_wrapper.v
  write_file $wrapper ""
  return $wrapper
}
command wait_on_run {} {
  set ::finished_run [lindex $words 0]
  if {$::last_step eq "write_bitstream"} {
    write_placeholder_bitstream $::project.runs/impl_1/${::design}_wrapper.bit
  }
}
command open_run {} {
  if {$::finished_run ne [lindex $words 0]} {
    error "Run '[lindex $words 0]' has not been launched. Unable to open"
  }
  set ::is_open 1
}
# Like Vivado, it does not look at the slack.
command write_bitstream {-force} {
  require_open_design
  set path [lindex $words 0]
  if {![file isdirectory [file dirname $path]] || [file exists $path] && ![dict exists $options -force]} {
    error "cannot write $path"
  }
  write_placeholder_bitstream $path
}
proc write_placeholder_bitstream {path} {
  file mkdir [file dirname $path]
  exec cat $::env(STAND_IN_BITSTREAM) > $path
}
command report_utilization {-file= -hierarchical -hierarchical_depth=} {
  write_file [dict get $options -file] {
|          Site Type         | Used | Fixed | Prohibited | Available | Util% |
| CLB LUTs                   | 1001 |     0 |          0 |    230400 |  0.43 |
|   LUT as Logic             |  901 |     0 |          0 |    230400 |  0.39 |
| CLB Registers              | 2002 |     0 |          0 |    460800 |  0.43 |
| Block RAM Tile    |  3.5 |     0 |          0 |       312 |  1.12 |
| URAM              |    0 |     0 |          0 |        96 |  0.00 |
| DSPs           |   44 |     0 |          0 |      1728 |  2.55 |}
}

command ipx::package_project {-root_dir= -import_files -vendor= -library= -taxonomy=} {
  set ::ip_folder [dict get $options -root_dir]
}
command ipx::save_core {} {write_file $::ip_folder/component.xml "<component/>"}

command vivado {-mode= -source= -nojournal -notrace -version} {
  if {[dict exists $options -version]} {
    return [puts "vivado v$::env(STAND_IN_VERSION) (64-bit)"]
  }
  if {[dict get $options -mode] ne "batch"} {
    error "Vivado would wait for input"
  }
  uplevel #0 [list source [dict get $options -source]]
}
if {[catch {vivado {*}$argv} message]} {
  puts stderr "ERROR: $message"
  exit 1
}
