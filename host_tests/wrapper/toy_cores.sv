// Small cores for testing the wrapper. They follow the job format's framing and the real cores'
// port protocol, and do no cryptography. host_tests/wrapper/jobs.py predicts their results.
//
// A toy folds every word of a job into a digest. The header's spare fields steer it:
//   key_handle[15:0], key_handle[31:16]   bytes in the result's two sections
//   logn     the result's status; 0xff fails an assertion
//   format   it works for 16 times this many cycles before it answers; in a ZEROIZE, after
//   flags    it pauses this many cycles after each word, in and out
// Result word i after the header is digest + key + i, where key is the digest of the last LOAD_KEY,
// or zero after a ZEROIZE. As in a real core, a reset leaves the key as it is.
module toy_core #(
    parameter logic [63:0] SALT = 0,
    parameter bit HAS_KEY = 1'b1
) (
    input  logic        ap_clk,
    input  logic        ap_rst_n,
    input  logic        ap_start,
    output logic        ap_done,
    output logic        ap_idle,
    output logic        ap_ready,
    input  logic [63:0] job_TDATA,
    input  logic        job_TVALID,
    output logic        job_TREADY,
    output logic [63:0] result_TDATA,
    output logic        result_TVALID,
    input  logic        result_TREADY
);

  localparam logic [11:0] CYCLES_BEFORE_DONE = 5;

  typedef enum logic [1:0] {
    READ,
    ANSWER,
    FINISH
  } state_t;

  function automatic logic [31:0] words(logic [31:0] bytes);
    return 32'((33'(bytes) + 7) >> 3);
  endfunction

  state_t state;
  logic [63:0] digest, key;
  logic [31:0] index, job_words, result_bytes;
  logic [11:0] pause, work;
  logic wipes;
  logic [7:0] opcode, status, pace;
  logic [31:0] announced, result_words;

  always_comb begin
    announced = job_words;
    if (index == 1) announced += words(32'(job_TDATA[31:16])) + words(job_TDATA[63:32]);
    if (index == 2) for (int i = 0; i < 4; i++) announced += words(32'(job_TDATA[16*i+:16]));
  end

  assign result_words = 1 + words(32'(result_bytes[15:0])) + words(32'(result_bytes[31:16]));
  assign wipes = opcode == falcon_job_pkg::OP_ZEROIZE;
  assign job_TREADY = state == READ && pause == 0;
  assign result_TVALID = state == ANSWER && pause == 0;
  assign result_TDATA = index == 0 ? {result_bytes, 24'd0, status} : digest + key + 64'(index);
  assign ap_done = state == FINISH && pause == 0;
  assign ap_ready = ap_done;
  assign ap_idle = state == READ && index == 0;

  always_ff @(posedge ap_clk) begin
    if (pause != 0) pause <= pause - 1'b1;

    if (ap_start && job_TVALID && job_TREADY) begin
      digest <= digest * 3 + job_TDATA;
      job_words <= announced;
      index <= index + 1;
      if (index == 0) {result_bytes, pace, opcode} <= {job_TDATA[63:24], job_TDATA[15:8]};
      else pause <= 12'(pace);
      if (index == 1) {status, work} <= {job_TDATA[15:0], 4'd0};
      if (index + 1 == announced) {state, index, pause} <= {ANSWER, 32'd0, wipes ? 12'd0 : work};
    end

    if (result_TVALID && result_TREADY) begin
      if (status == 8'hff) $fatal(1, "told to fail");
      index <= index + 1;
      pause <= 12'(pace);
      if (index + 1 == result_words) {state, pause} <= {FINISH, wipes ? work : CYCLES_BEFORE_DONE};
    end

    if (ap_rst_n && ap_done && opcode == falcon_job_pkg::OP_LOAD_KEY) key <= digest;
    if (!HAS_KEY || (ap_rst_n && ap_done && wipes)) key <= '0;
    if (ap_done || !ap_rst_n) begin
      {state, digest, index, job_words, pause} <= {READ, SALT, 32'd0, 32'd3, 12'd0};
    end
  end

endmodule

`define TOY_CORE(name, salt, has_key) \
module name ( \
    input logic ap_clk, ap_rst_n, ap_start, job_TVALID, result_TREADY, \
    output logic ap_done, ap_idle, ap_ready, job_TREADY, result_TVALID, \
    input logic [63:0] job_TDATA, output logic [63:0] result_TDATA \
); \
  toy_core #(.SALT(salt), .HAS_KEY(has_key)) toy (.*); \
endmodule

`TOY_CORE(falcon_sign, 1, 1'b1)
`TOY_CORE(falcon_keygen, 2, 1'b1)
`TOY_CORE(falcon_verify, 3, 1'b0)
