// Small cores for testing the wrapper. They follow the job format's framing and the real cores'
// port protocol, and do no cryptography. host_tests/wrapper/jobs.py predicts their results.
//
// A toy folds every word of a job into a digest. The header's spare fields steer it:
//   key_handle[15:0], key_handle[31:16]   bytes in the result's two sections
//   logn        the result's status; 0xff fails an assertion
//   format      it works for 16 times this many cycles before it answers
//   flags[3:0]  it pauses this many cycles after each word, in and out. The two piece flags count
//               inverted, so that a whole message goes at full speed.
//   flags[5:4]  the key's slot
//   flags[6]    it answers as soon as it has the header
//   flags[7]    it takes further jobs meanwhile, and works 16 times as long
// Result word i after the header is digest + key + i, where key is the digest of the slot's last
// LOAD_KEY, or zero after a ZEROIZE. As in a real core, a reset leaves the keys as they are.
//
// The wrapper makes the header of a check, so a test cannot steer with it. Opcode JUDGE therefore
// turns a toy into a judge for good: it accepts a VERIFY whose digest is zero, and answers any
// other with JUDGE's status, in either case after JUDGE's work.
module toy_core #(
    parameter logic [63:0] SALT = 0,
    parameter logic [7:0] ZEROIZE = 0
) (
    input  logic        ap_clk,
    input  logic        ap_rst_n,
    input  logic [63:0] job_TDATA,
    input  logic        job_TVALID,
    output logic        job_TREADY,
    output logic [63:0] result_TDATA,
    output logic        result_TVALID,
    input  logic        result_TREADY
);

  import falcon_job_pkg::*;

  localparam logic [7:0] JUDGE = 8'h3f;

  typedef struct packed {
    logic overlaps, early;
    logic [1:0] slot;
    logic [3:0] pace;
  } flags_t;

  typedef struct packed {
    logic [63:0] digest;
    logic [31:0] due, handle;
    logic [7:0] version, opcode, status;
    flags_t flags;
  } job_t;

  function automatic logic [31:0] words(logic [31:0] bytes);
    return 32'((33'(bytes) + 7) >> 3);
  endfunction

  // verilator lint_off UNUSEDSIGNAL
  header0_t word0;
  header1_t word1;
  job_t job, oldest;
  // verilator lint_on UNUSEDSIGNAL
  job_t jobs[256];
  logic [7:0] head, tail;
  logic [63:0] keys[4], digest;
  logic [31:0] now, job_index, job_words, announced, result_index, result_words;
  logic [3:0] job_pause, result_pause;
  logic [7:0] work, judge_work;
  // verilator lint_off PROCASSINIT
  logic [7:0] refusal = STATUS_OK;
  // verilator lint_on PROCASSINIT
  logic [7:0] resets  /* verilator public_flat_rd */;
  logic waits, was_running, judges;

  always_comb begin
    announced = job_words;
    if (job_index == 1) announced += words(32'(word1.key_bytes)) + words(word1.message_bytes);
    if (job_index == 2) for (int i = 0; i < 4; i++) announced += words(32'(job_TDATA[16*i+:16]));
  end

  assign {word0, word1} = {2{job_TDATA}};
  assign digest = job.digest * 3 + job_TDATA;
  assign judges = refusal != STATUS_OK && job.opcode == OP_VERIFY;
  assign oldest = jobs[head];
  assign result_words = 1 + words(32'(oldest.handle[15:0])) + words(32'(oldest.handle[31:16]));
  assign job_TREADY = job_pause == 0 && !(waits && job_index == 0);
  assign result_TVALID = head != tail && now >= oldest.due && result_pause == 0;
  assign result_TDATA = result_index == 0 ? {oldest.handle, 24'd0, oldest.status} :
      oldest.digest + keys[oldest.flags.slot] + 64'(result_index);

  always_ff @(posedge ap_clk) begin
    if (head != tail) now <= now + 1;
    else waits <= 1'b0;
    if (job_pause != 0) job_pause <= job_pause - 1'b1;
    if (result_pause != 0) result_pause <= result_pause - 1'b1;

    if (job_TVALID && job_TREADY) begin
      {job.digest, job_words, job_index} <= {digest, announced, job_index + 32'd1};
      if (job_index == 0) {job.handle, job.flags} <= {word0.key_handle, word0.flags ^ 8'h03};
      if (job_index == 0) {job.version, job.opcode} <= {word0.version, word0.opcode};
      else job_pause <= job.flags.pace;
      if (job_index == 1) {job.status, work} <= {word1.logn, judges ? judge_work : word1.format};
      if (job_index == 1 && job.opcode == JUDGE) begin
        {refusal, judge_work} <= {word1.logn, word1.format};
      end
      if (job_index >= 2 && job_index + 1 == (job.flags.early ? 3 : announced)) begin
        jobs[tail] <= job;
        jobs[tail].digest <= digest;
        if (judges) jobs[tail].status <= digest == 0 ? STATUS_OK : refusal;
        if (job.version != 8'(JOB_VERSION)) jobs[tail].status <= STATUS_BAD_VERSION;
        jobs[tail].due <= now + (32'(work) << (job.flags.overlaps ? 8 : 4));
        {tail, waits} <= {tail + 1'b1, !job.flags.overlaps};
      end
      if (job_index + 1 == announced) {job.digest, job_words, job_index} <= {SALT, 32'd3, 32'd0};
    end

    if (ap_rst_n && result_TVALID && result_TREADY) begin
      if (oldest.status == 8'hff) $fatal(1, "told to fail");
      {result_index, result_pause} <= {result_index + 32'd1, oldest.flags.pace};
      if (result_index + 1 == result_words) begin
        {head, result_index, jobs[head]} <= {head + 1'b1, 32'd0, job_t'(0)};
        if (oldest.opcode == OP_LOAD_KEY) keys[oldest.flags.slot] <= oldest.digest;
        if (oldest.opcode == ZEROIZE) begin
          if (oldest.handle == 0) keys <= '{default: '0};
          else keys[oldest.flags.slot] <= '0;
        end
      end
    end

    was_running <= ap_rst_n;
    if (was_running && !ap_rst_n) resets <= resets + 1'b1;
    if (!ap_rst_n) begin
      {job, job_words, job_index} <= {job_t'{digest: SALT, default: 0}, 32'd3, 32'd0};
      {head, tail, now, result_index, job_pause, result_pause, waits} <= '0;
      jobs <= '{default: '0};
    end
  end

endmodule

`define TOY_CORE(name, salt, zeroize) \
module name ( \
    input logic ap_clk, ap_rst_n, job_TVALID, result_TREADY, \
    output logic job_TREADY, result_TVALID, \
    input logic [63:0] job_TDATA, output logic [63:0] result_TDATA \
); \
  toy_core #(.SALT(salt), .ZEROIZE(zeroize)) toy (.*); \
endmodule

`TOY_CORE(falcon_sign, 1, falcon_job_pkg::OP_ZEROIZE)
`TOY_CORE(falcon_keygen, 2, falcon_job_pkg::OP_ZEROIZE_KEYGEN)
`TOY_CORE(falcon_verify, 3, falcon_job_pkg::OP_ZEROIZE_VERIFIER)
