// The AXI4-Lite slave in front of the register block, which answers a read in the next cycle.
// PeakRDL's own slave chooses between a read and a write as it decodes them, and misses the clock.
module falcon_register_port (
    input logic clk_i,
    input logic rst_ni,

    input  logic [11:0] s_axi_awaddr,
    input  logic        s_axi_awvalid,
    output logic        s_axi_awready,
    input  logic [31:0] s_axi_wdata,
    input  logic [ 3:0] s_axi_wstrb,
    input  logic        s_axi_wvalid,
    output logic        s_axi_wready,
    output logic        s_axi_bvalid,
    input  logic        s_axi_bready,
    input  logic [11:0] s_axi_araddr,
    input  logic        s_axi_arvalid,
    output logic        s_axi_arready,
    output logic [31:0] s_axi_rdata,
    output logic        s_axi_rvalid,
    input  logic        s_axi_rready,

    output falcon_regs_pkg::falcon_regs__out_t from_regs_o,
    input  falcon_regs_pkg::falcon_regs__in_t  to_regs_i,
    output logic                               renews_lease_o
);

  // A new program can read what design this is, and then abort, without waking a dead one's jobs.
  localparam logic [7:0] IDENTITY_BYTES = 8'h10;
  localparam logic [7:0] NO_REGISTER = 8'hfc;

  // verilator lint_off UNUSEDSIGNAL
  function automatic logic [7:0] offset_of(logic [11:0] address);
    // GUARD: no_register_alias
    return address[11:8] != 0 ? NO_REGISTER : {address[7:2], 2'b00};
  endfunction
  // verilator lint_on UNUSEDSIGNAL

  logic [7:0] write_offset, next_write_offset, read_offset;
  logic [7:0] offset;  // of this cycle's access, chosen in the last for the sake of the clock
  logic [31:0] write_data, write_mask, read_data;
  logic [3:0] strobes;
  logic will_read, reads, answers, writes;

  // The block samples the register at `offset` in every cycle, and an idle one must stand still.
  assign next_write_offset = !s_axi_awready ? write_offset :
      s_axi_awvalid ? offset_of(s_axi_awaddr) : NO_REGISTER;
  assign will_read = !s_axi_arready && !s_axi_rvalid && !reads && !answers;
  assign writes = !s_axi_awready && !s_axi_wready && !s_axi_bvalid && !reads && !answers;
  assign write_mask = {{8{strobes[3]}}, {8{strobes[2]}}, {8{strobes[1]}}, {8{strobes[0]}}};
  // A write counts when it is answered, by which time an abort has begun.
  // GUARD: identity_renews_no_lease
  assign renews_lease_o = s_axi_bvalid || (reads && read_offset >= IDENTITY_BYTES);

  always_ff @(posedge clk_i) begin
    offset <= will_read ? read_offset : next_write_offset;

    if (s_axi_awvalid && s_axi_awready) {write_offset, s_axi_awready} <= {next_write_offset, 1'b0};
    if (s_axi_wvalid && s_axi_wready) begin
      {write_data, strobes, s_axi_wready} <= {s_axi_wdata, s_axi_wstrb, 1'b0};
    end
    if (s_axi_bready) s_axi_bvalid <= 1'b0;
    if (writes) {s_axi_bvalid, s_axi_awready, s_axi_wready} <= '1;

    if (s_axi_arvalid && s_axi_arready) begin
      {read_offset, s_axi_arready} <= {offset_of(s_axi_araddr), 1'b0};
    end
    reads <= will_read;
    if (s_axi_rready) s_axi_rvalid <= 1'b0;
    if (answers) {s_axi_rdata, s_axi_rvalid, s_axi_arready} <= {read_data, 2'b11};

    if (!rst_ni) begin
      {s_axi_awready, s_axi_wready, s_axi_arready} <= '1;
      {s_axi_bvalid, s_axi_rvalid, reads} <= '0;
    end
  end

  falcon_regs regs (
      .clk                 (clk_i),
      .rst_n               (rst_ni),
      .s_cpuif_req         (reads || writes),
      .s_cpuif_req_is_wr   (!reads),
      .s_cpuif_addr        (offset),
      .s_cpuif_wr_data     (write_data),
      .s_cpuif_wr_biten    (write_mask),
      .s_cpuif_rd_data     (read_data),
      .s_cpuif_req_stall_wr(),
      .s_cpuif_req_stall_rd(),
      .s_cpuif_rd_ack      (answers),
      .s_cpuif_rd_err      (),
      .s_cpuif_wr_ack      (),
      .s_cpuif_wr_err      (),
      .hwif_in             (to_regs_i),
      .hwif_out            (from_regs_o)
  );

endmodule
