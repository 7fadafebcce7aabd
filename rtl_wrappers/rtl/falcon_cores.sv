// The cores, by lane: loopback, signers, key generators, verifiers. Each restarts as soon as it is
// done and then waits for its next job.
module falcon_cores
  import falcon_accel_pkg::*;
#(
    parameter int unsigned SIGNERS = 1,
    parameter int unsigned KEYGENS = 1,
    parameter int unsigned VERIFIERS = 1,
    localparam int unsigned LANES = 1 + SIGNERS + KEYGENS + VERIFIERS
) (
    input logic clk_i,
    input logic rst_ni,

    input  word_t [LANES-1:0] job_data_i,
    input  logic  [LANES-1:0] job_valid_i,
    output logic  [LANES-1:0] job_ready_o,
    output word_t [LANES-1:0] result_data_o,
    output logic  [LANES-1:0] result_valid_o,
    input  logic  [LANES-1:0] result_ready_i,
    output logic  [LANES-1:0] done_o
);

  // The reset reaches most of the chip from here, so it gets a whole cycle to do so.
  logic core_rst_n;
  always_ff @(posedge clk_i) core_rst_n <= rst_ni;

  falcon_loopback loopback (
      .clk_i,
      .rst_ni        (core_rst_n),
      .job_data_i    (job_data_i[0]),
      .job_valid_i   (job_valid_i[0]),
      .job_ready_o   (job_ready_o[0]),
      .result_data_o (result_data_o[0]),
      .result_valid_o(result_valid_o[0]),
      .result_ready_i(result_ready_i[0]),
      .done_o        (done_o[0])
  );

  `define FALCON_CORE_PORTS(lane) \
      .ap_clk(clk_i), .ap_rst_n(core_rst_n), \
      .ap_start(1'b1), .ap_done(done_o[lane]), .ap_idle(), .ap_ready(), \
      .job_TDATA(job_data_i[lane]), .job_TVALID(job_valid_i[lane]), \
      .job_TREADY(job_ready_o[lane]), \
      .result_TDATA(result_data_o[lane]), .result_TVALID(result_valid_o[lane]), \
      .result_TREADY(result_ready_i[lane])

  for (genvar i = 0; i != SIGNERS; i++) begin : sign
    falcon_sign core (`FALCON_CORE_PORTS(1 + i));
  end
  for (genvar i = 0; i != KEYGENS; i++) begin : keygen
    falcon_keygen core (`FALCON_CORE_PORTS(1 + SIGNERS + i));
  end
  for (genvar i = 0; i != VERIFIERS; i++) begin : verify
    falcon_verify core (`FALCON_CORE_PORTS(1 + SIGNERS + KEYGENS + i));
  end

  `undef FALCON_CORE_PORTS

endmodule
