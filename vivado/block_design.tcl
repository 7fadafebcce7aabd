# The block design: falcon_accel on the processing system's HPM0 and HP0 ports, in one clock domain.
#
#   pl_clk0 -> clock (MMCM) -> everything         HPM0_FPD -> control_bus -> falcon, interrupts
#   falcon/irq -> interrupts -> pl_ps_irq0        falcon -> memory_bus -> HP0_FPD
#   falcon/irq -> pl_ps_irq1
#
# linux/falcon.dtso and linux/write_xclbin.py repeat the addresses, port widths and interrupt line.

# Adds the newest version of an AMD IP, whichever release of Vivado this is.
proc add_ip {cell ip} {
  set versions [lsort -dictionary [get_ipdefs xilinx.com:ip:$ip:*]]
  if {[llength $versions] == 0} {
    error "this Vivado has no IP named $ip; install it with Zynq UltraScale+ support"
  }
  create_bd_cell -type ip -vlnv [lindex $versions end] $cell
}

proc configure {cell settings} {
  set properties {}
  foreach {name value} $settings {
    lappend properties CONFIG.$name $value
  }
  set_property -dict $properties [get_bd_cells $cell]
}

proc connect {driver args} {
  foreach load $args {
    connect_bd_net [get_bd_pins $driver] [get_bd_pins $load]
  }
}

proc connect_bus {master slave} {
  connect_bd_intf_net [get_bd_intf_pins $master] [get_bd_intf_pins $slave]
}

proc map_segment {space segment offset range} {
  assign_bd_address -offset $offset -range $range \
    -target_address_space [get_bd_addr_spaces $space] [get_bd_addr_segs $segment] -force
}

proc add_processing_system {} {
  add_ip ps zynq_ultra_ps_e
  apply_bd_automation -rule xilinx.com:bd_rule:zynq_ultra_ps_e \
    -config {apply_board_preset 1} [get_bd_cells ps]
  # Linux, not the bitstream, sets up pl_clk0. IOPLL at 100 MHz is what every image gives, so the
  # core clock is made from that in the fabric.
  configure ps {
    PSU__USE__M_AXI_GP0 1
    PSU__USE__M_AXI_GP1 0
    PSU__USE__M_AXI_GP2 0
    PSU__MAXIGP0__DATA_WIDTH 32
    PSU__USE__S_AXI_GP2 1
    PSU__SAXIGP2__DATA_WIDTH 64
    PSU__USE__IRQ0 1
    PSU__USE__IRQ1 1
    PSU__FPGA_PL0_ENABLE 1
    PSU__FPGA_PL1_ENABLE 0
    PSU__CRL_APB__PL0_REF_CTRL__SRCSEL IOPLL
    PSU__CRL_APB__PL0_REF_CTRL__FREQMHZ 100
  }
}

proc add_buses {} {
  add_ip control_bus smartconnect
  configure control_bus {NUM_SI 1 NUM_MI 2}
  connect_bus ps/M_AXI_HPM0_FPD control_bus/S00_AXI
  connect_bus control_bus/M00_AXI falcon/s_axi
  connect_bus control_bus/M01_AXI interrupts/s_axi

  add_ip memory_bus smartconnect
  configure memory_bus {NUM_SI 1 NUM_MI 1}
  connect_bus falcon/m_axi memory_bus/S00_AXI
  connect_bus memory_bus/M00_AXI ps/S_AXI_HP0_FPD
}

# PYNQ sees interrupts only through an axi_intc. Plain Linux takes the direct line, and so needs
# no driver for the controller, which stays silent until someone enables it.
proc add_interrupts {} {
  add_ip interrupts axi_intc
  configure interrupts {C_IRQ_CONNECTION 1}
  connect falcon/irq interrupts/intr ps/pl_ps_irq1
  connect interrupts/irq ps/pl_ps_irq0
}

proc add_clock_and_reset {clock_mhz} {
  add_ip clock clk_wiz
  configure clock [list PRIMITIVE MMCM PRIM_SOURCE No_buffer USE_LOCKED true \
    RESET_TYPE ACTIVE_LOW RESET_PORT resetn CLKOUT1_REQUESTED_OUT_FREQ $clock_mhz]
  add_ip reset proc_sys_reset
  connect ps/pl_clk0 clock/clk_in1
  connect ps/pl_resetn0 clock/resetn reset/ext_reset_in
  connect clock/locked reset/dcm_locked
  connect clock/clk_out1 reset/slowest_sync_clk falcon/aclk interrupts/s_axi_aclk \
    control_bus/aclk memory_bus/aclk ps/maxihpm0_fpd_aclk ps/saxihp0_fpd_aclk
  connect reset/interconnect_aresetn control_bus/aresetn memory_bus/aresetn
  connect reset/peripheral_aresetn falcon/aresetn interrupts/s_axi_aresetn
}

proc map_addresses {ddr_gb} {
  map_segment ps/Data falcon/s_axi/reg0 0xA0000000 0x1000
  map_segment ps/Data interrupts/S_AXI/Reg 0xA0010000 0x10000

  set memory {HP0_DDR_LOW}
  map_segment falcon/m_axi ps/SAXIGP2/HP0_DDR_LOW 0x0 0x80000000
  if {$ddr_gb > 2} {
    lappend memory HP0_DDR_HIGH
    map_segment falcon/m_axi ps/SAXIGP2/HP0_DDR_HIGH 0x800000000 0x800000000
  }
  # A job with a stray address gets DECERR, and cannot reach on-chip memory or the flash.
  foreach segment [get_bd_addr_segs ps/SAXIGP2/*] {
    if {[file tail $segment] ni $memory} {
      exclude_bd_addr_seg -target_address_space [get_bd_addr_spaces falcon/m_axi] \
        [get_bd_addr_segs $segment]
    }
  }
}

proc create_block_design {name parameters clock_mhz ddr_gb} {
  create_bd_design $name
  add_processing_system
  create_bd_cell -type module -reference falcon_accel_bd falcon
  configure falcon $parameters
  add_interrupts
  add_buses
  add_clock_and_reset $clock_mhz
  map_addresses $ddr_gb
  validate_bd_design
  save_bd_design
}
