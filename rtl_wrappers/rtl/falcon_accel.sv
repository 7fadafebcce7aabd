// The Falcon accelerator: registers on an AXI4-Lite slave, jobs and results through an AXI4 master.
// docs/registers-and-jobs.md is its contract.
module falcon_accel
  import falcon_accel_pkg::*;
#(
    parameter int unsigned SIGNERS = falcon_profile_pkg::SIGNERS,
    parameter int unsigned KEYGENS = falcon_profile_pkg::KEYGENS,
    parameter int unsigned VERIFIERS = falcon_profile_pkg::VERIFIERS,
    parameter int unsigned QUEUE_DEPTH = 16,
    // Room for two jobs at each context.
    parameter int unsigned RING_DEPTH =
        SIGNERS * falcon_profile_pkg::SIGN_CONTEXTS > 48 ? 256 : 128,
    parameter bit RESET_AFTER_ZEROIZE = falcon_profile_pkg::RESET_AFTER_ZEROIZE
) (
    input  logic aclk,
    input  logic aresetn,
    output logic irq,

    input  logic [11:0] s_axi_awaddr,
    input  logic [ 2:0] s_axi_awprot,
    input  logic        s_axi_awvalid,
    output logic        s_axi_awready,
    input  logic [31:0] s_axi_wdata,
    input  logic [ 3:0] s_axi_wstrb,
    input  logic        s_axi_wvalid,
    output logic        s_axi_wready,
    output logic [ 1:0] s_axi_bresp,
    output logic        s_axi_bvalid,
    input  logic        s_axi_bready,
    input  logic [11:0] s_axi_araddr,
    input  logic [ 2:0] s_axi_arprot,
    input  logic        s_axi_arvalid,
    output logic        s_axi_arready,
    output logic [31:0] s_axi_rdata,
    output logic [ 1:0] s_axi_rresp,
    output logic        s_axi_rvalid,
    input  logic        s_axi_rready,

    output logic [ 0:0] m_axi_awid,
    output logic [63:0] m_axi_awaddr,
    output logic [ 7:0] m_axi_awlen,
    output logic [ 2:0] m_axi_awsize,
    output logic [ 1:0] m_axi_awburst,
    output logic        m_axi_awlock,
    output logic [ 3:0] m_axi_awcache,
    output logic [ 2:0] m_axi_awprot,
    output logic [ 3:0] m_axi_awqos,
    output logic        m_axi_awvalid,
    input  logic        m_axi_awready,
    output logic [63:0] m_axi_wdata,
    output logic [ 7:0] m_axi_wstrb,
    output logic        m_axi_wlast,
    output logic        m_axi_wvalid,
    input  logic        m_axi_wready,
    input  logic [ 0:0] m_axi_bid,
    input  logic [ 1:0] m_axi_bresp,
    input  logic        m_axi_bvalid,
    output logic        m_axi_bready,
    output logic [ 0:0] m_axi_arid,
    output logic [63:0] m_axi_araddr,
    output logic [ 7:0] m_axi_arlen,
    output logic [ 2:0] m_axi_arsize,
    output logic [ 1:0] m_axi_arburst,
    output logic        m_axi_arlock,
    output logic [ 3:0] m_axi_arcache,
    output logic [ 2:0] m_axi_arprot,
    output logic [ 3:0] m_axi_arqos,
    output logic        m_axi_arvalid,
    input  logic        m_axi_arready,
    input  logic [ 0:0] m_axi_rid,
    input  logic [63:0] m_axi_rdata,
    input  logic [ 1:0] m_axi_rresp,
    input  logic        m_axi_rlast,
    input  logic        m_axi_rvalid,
    output logic        m_axi_rready
);

  if (SIGNERS > 8 || KEYGENS > 8 || VERIFIERS > 8) begin : bad_core_count
    $error("falcon_accel: SIGNERS, KEYGENS and VERIFIERS must each be 0 to 8");
  end
  if (QUEUE_DEPTH < 2 || QUEUE_DEPTH > 64 || 2 ** $clog2(QUEUE_DEPTH) != QUEUE_DEPTH)
  begin : bad_queue_depth
    $error("falcon_accel: QUEUE_DEPTH must be 2, 4, 8, 16, 32 or 64");
  end
  if (RING_DEPTH < 2 || RING_DEPTH > 256 || 2 ** $clog2(RING_DEPTH) != RING_DEPTH)
  begin : bad_ring_depth
    $error("falcon_accel: RING_DEPTH must be a power of two from 2 to 256");
  end

  // The job table. The doorbell's share of it is QUEUE_DEPTH, and the rings have the rest.
  localparam int unsigned ENTRIES = RING_DEPTH > QUEUE_DEPTH ? RING_DEPTH : 2 * QUEUE_DEPTH;

  falcon_regs_pkg::falcon_regs__in_t  to_regs;
  falcon_regs_pkg::falcon_regs__out_t from_regs;

  logic accessed;

  falcon_register_port registers (
      .clk_i         (aclk),
      .rst_ni        (aresetn),
      .from_regs_o   (from_regs),
      .to_regs_i     (to_regs),
      .renews_lease_o(accessed),
      .*
  );

  assign {s_axi_bresp, s_axi_rresp} = '0;

  logic [63:0] cycles;
  logic [16:0] stalled_cycles;  // saturates at 2^16
  logic rung, ring_rung, aborting, clearing, held, times_out;
  logic engine_idle, idle, bus_idle, bus_moves;

  assign bus_moves = (m_axi_rvalid && m_axi_rready) || (m_axi_wvalid && m_axi_wready) ||
      m_axi_bvalid;

  always_ff @(posedge aclk) begin
    cycles <= cycles + 1'b1;
    idle <= engine_idle && !rung && !aborting;
    if (bus_idle || bus_moves) stalled_cycles <= '0;
    else if (!stalled_cycles[16]) stalled_cycles <= stalled_cycles + 1'b1;

    // A value is in its register one cycle after the write.
    rung <= from_regs.doorbell.tag.swmod;
    ring_rung <= from_regs.ring_doorbell.submitted.swmod || from_regs.ring_doorbell.collected.swmod;

    // The engine starts no transfer while aborting, so the bus is still idle when it is cleared.
    // GUARD: drain_before_clearing
    clearing <= aborting && bus_idle && !clearing;
    aborting <= (aborting || from_regs.control.abort.value || times_out) && !clearing;

    if (!aresetn) begin
      {cycles, stalled_cycles, rung, ring_rung, idle, aborting, clearing} <= '0;
    end
  end

  falcon_watchdog watchdog (
      .clk_i                (aclk),
      .rst_ni               (aresetn && !clearing),
      .lease_cycles_i       (from_regs.memory_lease.cycles.value),
      .accessed_i           (accessed),
      .held_o               (held),
      .idle_cycles_i        (from_regs.idle_timer.cycles.value),
      .idle_cycles_written_i(from_regs.idle_timer.cycles.swmod),
      .job_arrives_i        (rung || ring_rung),
      .idle_i               (idle),
      .times_out_o          (times_out)
  );

  logic halt;
  // GUARD: memory_lease
  assign halt = aborting || held;

  request_t request;
  done_t completion;
  logic completion_valid;
  logic [$clog2(QUEUE_DEPTH):0] free_places;

  assign request = '{
          job_address: {
            from_regs.job_address_high.value.value, from_regs.job_address_low.value.value
          },
          job_bytes: from_regs.job_bytes.value.value,
          result_address: {
            from_regs.result_address_high.value.value, from_regs.result_address_low.value.value
          },
          result_bytes: from_regs.result_bytes.value.value,
          tag: from_regs.doorbell.tag.value,
          default: 0
      };

  ring_control_t ring_control;
  ring_status_t  ring_status;

  assign ring_control = '{
          enabled: from_regs.ring_control.enable.value && !aborting,
          submission_page: {
            from_regs.submission_address_high.page.value,
            from_regs.submission_address_low.page.value
          },
          completion_page: {
            from_regs.completion_address_high.page.value,
            from_regs.completion_address_low.page.value
          },
          interrupt_completions: from_regs.ring_interrupt.completions.value,
          interrupt_cycles: from_regs.ring_interrupt.cycles.value,
          paused: from_regs.events.ring_write_error.value,
          rung: ring_rung,
          submitted: from_regs.ring_doorbell.submitted.value,
          collected: from_regs.ring_doorbell.collected.value
      };

  falcon_engine #(
      .ENTRIES            (ENTRIES),
      .QUEUE_DEPTH        (QUEUE_DEPTH),
      .RING_DEPTH         (RING_DEPTH),
      .SIGNERS            (SIGNERS),
      .KEYGENS            (KEYGENS),
      .VERIFIERS          (VERIFIERS),
      .RESET_AFTER_ZEROIZE(RESET_AFTER_ZEROIZE)
  ) engine (
      .clk_i             (aclk),
      .rst_ni            (aresetn && !clearing),
      .now_i             (cycles[31:0]),
      .halt_i            (halt),
      .idle_o            (engine_idle),
      .bus_idle_o        (bus_idle),
      .rung_i            (rung && !aborting),
      .request_i         (request),
      .free_places_o     (free_places),
      .done_valid_o      (completion_valid),
      .done_o            (completion),
      .done_pop_i        (from_regs.done_pop.pop.value),
      .ring_control_i    (ring_control),
      .ring_status_o     (ring_status),
      .araddr_o          (m_axi_araddr),
      .arlen_o           (m_axi_arlen),
      .arvalid_o         (m_axi_arvalid),
      .arready_i         (m_axi_arready),
      .rdata_i           (m_axi_rdata),
      .rerror_i          (m_axi_rresp[1]),
      .rlast_i           (m_axi_rlast),
      .rvalid_i          (m_axi_rvalid),
      .rready_o          (m_axi_rready),
      .awaddr_o          (m_axi_awaddr),
      .awlen_o           (m_axi_awlen),
      .awvalid_o         (m_axi_awvalid),
      .awready_i         (m_axi_awready),
      .wdata_o           (m_axi_wdata),
      .wlast_o           (m_axi_wlast),
      .wvalid_o          (m_axi_wvalid),
      .wready_i          (m_axi_wready),
      .berror_i          (m_axi_bresp[1]),
      .bvalid_i          (m_axi_bvalid)
  );

  assign irq = (from_regs.irq_enable.done.value && completion_valid) ||
      (from_regs.irq_enable.ring.value && (ring_status.irq || ring_control.paused));

  assign to_regs.version.job_format.next = 8'(falcon_job_pkg::JOB_VERSION);
  assign to_regs.capabilities.signers.next = 8'(SIGNERS);
  assign to_regs.capabilities.keygens.next = 8'(KEYGENS);
  assign to_regs.capabilities.verifiers.next = 8'(VERIFIERS);
  assign to_regs.capabilities.queue_depth.next = 8'(QUEUE_DEPTH);
  assign to_regs.features.schemes.next = 4'(falcon_profile_pkg::SCHEMES);
  assign to_regs.features.degrees.next = 4'(falcon_profile_pkg::DEGREES);
  assign to_regs.features.sign_contexts.next = 8'(falcon_profile_pkg::SIGN_CONTEXTS);
  assign to_regs.features.key_slots.next = 8'(falcon_profile_pkg::KEY_SLOTS);
  assign to_regs.features.sign_lanes.next = 8'(falcon_profile_pkg::SIGN_LANES);
  assign to_regs.ring_capabilities.depth.next = 16'(RING_DEPTH);
  assign to_regs.ring_capabilities.window.next = 16'(ENTRIES - QUEUE_DEPTH);
  assign to_regs.ring_progress.fetched.next = ring_status.fetched;
  assign to_regs.ring_progress.completed.next = ring_status.posted;
  assign to_regs.events.bad_ring_doorbell.hwset = ring_status.bad_doorbell;
  assign to_regs.events.ring_write_error.hwset = ring_status.write_error;
  assign to_regs.ring_control.enable.hwclr = clearing;
  // GUARD: abort_ends_lease
  assign to_regs.memory_lease.cycles.hwclr = clearing;
  assign to_regs.idle_timer.cycles.hwclr = clearing;
  assign to_regs.status.idle.next = idle && !aborting;
  assign to_regs.status.bus_idle.next = bus_idle;
  assign to_regs.status.bus_stalled.next = stalled_cycles[16];
  assign to_regs.status.aborting.next = aborting;
  assign to_regs.status.free_slots.next = 8'(free_places);
  assign to_regs.events.was_reset.hwset = clearing;
  assign to_regs.events.idle_timeout.hwset = times_out;
  assign to_regs.events.queue_full.hwset = rung && (aborting || free_places == 0);
  assign to_regs.cycles_low.value.next = cycles[31:0];
  assign to_regs.cycles_high.value.next = cycles[63:32];
  assign to_regs.done.valid.next = completion_valid;
  assign to_regs.done.tag.next = completion_valid ? completion.tag : '0;
  assign to_regs.done.status.next = completion_valid ? completion.status : '0;
  assign to_regs.done_cycles.value.next = completion_valid ? completion.cycles : '0;

  // Whole 8-byte beats at rising addresses, to normal, bufferable memory that is not cached.
  // Accesses are unprivileged and non-secure, as those of the program that asks for them are.
  assign {m_axi_awid, m_axi_awlock, m_axi_awqos, m_axi_arid, m_axi_arlock, m_axi_arqos} = '0;
  assign {m_axi_awsize, m_axi_arsize} = {2{3'd3}};
  assign {m_axi_awburst, m_axi_arburst} = {2{2'b01}};
  assign {m_axi_awcache, m_axi_arcache} = {2{4'b0011}};
  assign {m_axi_awprot, m_axi_arprot} = {2{3'b010}};
  assign m_axi_wstrb = '1;
  assign m_axi_bready = 1'b1;

  // There is one ID, and the low bit of a response tells only SLVERR from DECERR. No job
  // from the doorbell is checked, and the registers are open to all.
  logic unused;
  assign unused = ^{m_axi_bid, m_axi_rid, m_axi_bresp[0], m_axi_rresp[0], completion.checked,
                    s_axi_awprot, s_axi_arprot};

endmodule
