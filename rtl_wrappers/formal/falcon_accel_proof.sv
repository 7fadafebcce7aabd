// falcon_accel for the model checker. Software, memory and the cores may do anything at all, except
// for the assumptions here and in axi_rules.svh. prove.py says how it is checked.
module falcon_accel_proof
  import falcon_accel_pkg::*;
#(
    parameter int unsigned SIGNERS = 1,
    parameter int unsigned KEYGENS = 0,
    parameter int unsigned VERIFIERS = 1,
    parameter int unsigned QUEUE_DEPTH = 2,
    parameter int unsigned RING_DEPTH = 4,
    parameter bit RESET_AFTER_ZEROIZE = 1'b1
) (
    input logic aclk, aresetn, s_axi_awvalid, s_axi_wvalid, s_axi_bready, s_axi_arvalid,
        s_axi_rready, m_axi_awready, m_axi_wready, m_axi_bvalid, m_axi_arready, m_axi_rlast,
        m_axi_rvalid,
    input logic [11:0] s_axi_awaddr, s_axi_araddr,
    input logic [2:0] s_axi_awprot, s_axi_arprot,
    input logic [31:0] s_axi_wdata,
    input logic [3:0] s_axi_wstrb,
    input logic [0:0] m_axi_bid, m_axi_rid,
    input logic [1:0] m_axi_bresp, m_axi_rresp,
    input logic [63:0] m_axi_rdata
);

  localparam int unsigned ENTRIES = RING_DEPTH > QUEUE_DEPTH ? RING_DEPTH : 2 * QUEUE_DEPTH;
  localparam int unsigned PORTS = 1 + SIGNERS + KEYGENS + VERIFIERS;
  typedef logic [$clog2(ENTRIES)-1:0] entry_t;

  logic irq, s_axi_awready, s_axi_wready, s_axi_bvalid, s_axi_arready, s_axi_rvalid, m_axi_awlock,
      m_axi_awvalid, m_axi_wlast, m_axi_wvalid, m_axi_bready, m_axi_arlock, m_axi_arvalid,
      m_axi_rready;
  logic [1:0] s_axi_bresp, s_axi_rresp, m_axi_awburst, m_axi_arburst;
  logic [31:0] s_axi_rdata;
  logic [0:0] m_axi_awid, m_axi_arid;
  logic [63:0] m_axi_awaddr, m_axi_wdata, m_axi_araddr;
  logic [7:0] m_axi_awlen, m_axi_wstrb, m_axi_arlen;
  logic [2:0] m_axi_awsize, m_axi_awprot, m_axi_arsize, m_axi_arprot;
  logic [3:0] m_axi_awcache, m_axi_awqos, m_axi_arcache, m_axi_arqos;

  falcon_accel #(
      .SIGNERS            (SIGNERS),
      .KEYGENS            (KEYGENS),
      .VERIFIERS          (VERIFIERS),
      .QUEUE_DEPTH        (QUEUE_DEPTH),
      .RING_DEPTH         (RING_DEPTH),
      .RESET_AFTER_ZEROIZE(RESET_AFTER_ZEROIZE)
  ) dut (
      .*
  );

  logic [17:0] ar_attributes, aw_attributes;
  assign ar_attributes = {
    m_axi_arid, m_axi_arsize, m_axi_arburst, m_axi_arlock, m_axi_arcache, m_axi_arprot, m_axi_arqos
  };
  assign aw_attributes = {
    m_axi_awid, m_axi_awsize, m_axi_awburst, m_axi_awlock, m_axi_awcache, m_axi_awprot, m_axi_awqos
  };

  // Every register starts with any value, and the first cycle is a reset.
  logic started = 1'b0;
  always_ff @(posedge aclk) started <= 1'b1;
  always_comb assume (started || !aresetn);

  `define PROVE(name, condition) always_comb name : assert (!started || (condition));

  `define TABLE dut.engine.job_table
  `define DISPATCHER dut.engine.dispatcher
  `define READER dut.engine.reader
  `define WRITER dut.engine.writer
  `define RINGS dut.engine.rings

  // The parts' states, in their order there: Yosys cannot reach an enum by a hierarchical name.
  typedef enum logic [2:0] {
    DISPATCHER_IDLE, DISPATCHER_FETCH, DISPATCHER_SUM, DISPATCHER_COMPARE, DISPATCHER_PLAN,
    DISPATCHER_DECIDE, DISPATCHER_ROUTE, DISPATCHER_REFUSE
  } dispatcher_state_t;
  typedef enum logic [2:0] {
    PORT_RESET, PORT_AWAIT, PORT_SETTLE, PORT_RESET_CORE, PORT_FINISH
  } port_state_t;
  typedef enum logic [2:0] {
    READER_CHOOSE, READER_RECALL, READER_SELECT, READER_LOCATE, READER_MEASURE, READER_GRANT
  } reader_state_t;
  typedef enum logic [2:0] {
    WRITER_RESET, WRITER_CHOOSE, WRITER_PEEK, WRITER_CHECK, WRITER_COPY, WRITER_FLUSH, WRITER_SETTLE
  } writer_state_t;

  `include "axi_rules.svh"
  `include "buffer_bounds.svh"
  `include "ring_rules.svh"
  `include "invariants.svh"
  `include "check_invariants.svh"

endmodule
