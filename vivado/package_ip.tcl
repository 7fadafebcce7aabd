# Packages the accelerator into falcon_accel/, for Vivado's IP catalog. `make ip` runs it.

source [file dirname [file normalize [info script]]]/project.tcl

file delete -force falcon_accel
create_accelerator_project
set_property top falcon_accel_bd [current_fileset]
update_compile_order -fileset sources_1

# The packager takes interfaces and parameters from falcon_accel_bd.v.
ipx::package_project -root_dir [file normalize falcon_accel] -import_files \
  -vendor falcon_fpga -library ip -taxonomy /UserIP
set core [ipx::current_core]
set_property name falcon_accel $core
set_property version 1.0 $core
set_property display_name "Falcon accelerator" $core
set_property description "Falcon-512 and Falcon-1024 key generation, signing and verification" $core
set_property supported_families {zynquplus Production} $core

foreach name {SIGNERS KEYGENS VERIFIERS} {
  set parameter [ipx::get_user_parameters $name -of_objects $core]
  set_property value_validation_type range_long $parameter
  set_property value_validation_range_minimum 0 $parameter
  set_property value_validation_range_maximum 8 $parameter
}
set parameter [ipx::get_user_parameters QUEUE_DEPTH -of_objects $core]
set_property value_validation_type list $parameter
set_property value_validation_list {2 4 8 16 32 64} $parameter

ipx::create_xgui_files $core
ipx::update_checksums $core
ipx::check_integrity $core
ipx::save_core $core
