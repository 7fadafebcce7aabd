// The AXI rules, stated on falcon_accel's ports alone. Included by falcon_accel_proof.sv.

// Once VALID is up, it stays up with the same payload until READY.
`define HOLDS_UNTIL_READY(name, channel, payload) \
  logic name``_waited; \
  logic [$bits(payload)-1:0] name``_payload; \
  always_ff @(posedge aclk) begin \
    name``_waited <= aresetn && channel``valid && !channel``ready; \
    name``_payload <= payload; \
  end \
  `PROVE(name, !name``_waited || (channel``valid && payload == name``_payload))

`HOLDS_UNTIL_READY(ar_holds, m_axi_ar, {m_axi_araddr, m_axi_arlen, ar_attributes})
`HOLDS_UNTIL_READY(aw_holds, m_axi_aw, {m_axi_awaddr, m_axi_awlen, aw_attributes})
`HOLDS_UNTIL_READY(w_holds, m_axi_w, {m_axi_wdata, m_axi_wstrb, m_axi_wlast})
`HOLDS_UNTIL_READY(b_holds, s_axi_b, {s_axi_bresp})
`HOLDS_UNTIL_READY(r_holds, s_axi_r, {s_axi_rdata, s_axi_rresp})

`undef HOLDS_UNTIL_READY

// Transfers that have happened and are not answered yet, on the master and on the slave.
logic [3:0] open_ar, open_aw, open_w, open_slave_ar, open_slave_aw, open_slave_w;
logic [7:0] w_beats;  // of the current burst
logic was_in_reset;

always_ff @(posedge aclk) begin
  automatic logic [3:0] b = 4'(m_axi_bvalid && m_axi_bready);
  automatic logic [3:0] slave_b = 4'(s_axi_bvalid && s_axi_bready);
  open_ar <= open_ar + 4'(m_axi_arvalid && m_axi_arready) -
      4'(m_axi_rvalid && m_axi_rready && m_axi_rlast);
  open_aw <= open_aw + 4'(m_axi_awvalid && m_axi_awready) - b;
  open_w <= open_w + 4'(m_axi_wvalid && m_axi_wready && m_axi_wlast) - b;
  open_slave_ar <= open_slave_ar + 4'(s_axi_arvalid && s_axi_arready) -
      4'(s_axi_rvalid && s_axi_rready);
  open_slave_aw <= open_slave_aw + 4'(s_axi_awvalid && s_axi_awready) - slave_b;
  open_slave_w <= open_slave_w + 4'(s_axi_wvalid && s_axi_wready) - slave_b;
  if (m_axi_wvalid && m_axi_wready) w_beats <= m_axi_wlast ? '0 : w_beats + 1'b1;
  if (!aresetn) {open_ar, open_aw, open_w, w_beats} <= '0;
  if (!aresetn) {open_slave_ar, open_slave_aw, open_slave_w} <= '0;
  was_in_reset <= !aresetn;
end

// All that is assumed of the outside, besides a first reset: memory answers only what was asked.
always_comb assume (!m_axi_rvalid || open_ar != 0);
always_comb assume (!m_axi_bvalid || (open_aw != 0 && open_w != 0));

`PROVE(slave_answers_only_reads_asked, !s_axi_rvalid || open_slave_ar != 0)
`PROVE(slave_answers_only_writes_asked, !s_axi_bvalid || (open_slave_aw != 0 && open_slave_w != 0))
`PROVE(quiet_in_reset, !was_in_reset ||
       !(m_axi_arvalid || m_axi_awvalid || m_axi_wvalid || s_axi_rvalid || s_axi_bvalid))

function automatic logic legal_burst(logic [11:0] address, logic [7:0] length, logic [2:0] size,
                                     logic [1:0] kind);
  return size == 3 && kind == 2'b01 && length < 16 && address[2:0] == 0 &&
      13'(address) + 13'({length, 3'b111}) < 4096;
endfunction

`PROVE(reads_are_legal,
       !m_axi_arvalid || legal_burst(m_axi_araddr[11:0], m_axi_arlen, m_axi_arsize, m_axi_arburst))
`PROVE(writes_are_legal,
       !m_axi_awvalid || legal_burst(m_axi_awaddr[11:0], m_axi_awlen, m_axi_awsize, m_axi_awburst))

// A burst's address and first beat are offered together, so neither waits for the other's READY.
// Its beats follow without a gap, and WLAST marks the one that AWLEN announced.
logic [7:0] announced_length;
logic [7:0] burst_length;
assign burst_length = m_axi_awvalid ? m_axi_awlen : announced_length;
always_ff @(posedge aclk) announced_length <= burst_length;

`PROVE(one_data_burst_for_each_address, open_aw + 5'(m_axi_awvalid) == open_w + 5'(m_axi_wvalid))
`PROVE(no_gap_in_a_burst, m_axi_wvalid || w_beats == 0)
`PROVE(wlast_is_as_announced, !m_axi_wvalid || m_axi_wlast == (w_beats == burst_length))

`PROVE(bus_idle_is_true, dut.bus_idle == (open_ar == 0 && open_aw == 0 && open_w == 0 &&
                                          !m_axi_arvalid && !m_axi_awvalid && !m_axi_wvalid))
