# What bitstream.tcl and package_ip.tcl share. They run in a folder that vivado/prepare.py has
# filled with settings.tcl and sources/.

source settings.tcl

proc create_accelerator_project {} {
  global part hdl_files ip_scripts
  create_project falcon project -part $part -force
  set_property target_language Verilog [current_project]
  # Module references need the automatic compile order.
  set_property source_mgmt_mode All [current_project]
  add_files -norecurse $hdl_files
  # Vitis HLS leaves its floating-point operators as scripts that each create a vendor IP.
  foreach script $ip_scripts {
    uplevel #0 [list source $script]
  }
}
