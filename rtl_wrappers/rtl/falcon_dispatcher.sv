// Takes new jobs in order of arrival, has each one's header fetched, and either refuses the job or
// passes its entry to the port of its core.
//
// The header is read from memory once and kept here. The core gets this copy, so a header that
// changes in memory cannot leave a core waiting for words that will never come.
//
// A signature that is to be checked comes by a second time. Its header is then read and examined
// again, the planner puts a VERIFY's in its place, and the entry goes to the port of the verifier.
module falcon_dispatcher
  import falcon_accel_pkg::*;
  import falcon_job_pkg::*;
#(
    parameter int unsigned ENTRIES = 128,
    parameter int unsigned SIGNERS = 1,
    parameter int unsigned KEYGENS = 1,
    parameter int unsigned VERIFIERS = 1,
    localparam int unsigned ENTRY_BITS = $clog2(ENTRIES),
    localparam int unsigned PORTS = 1 + SIGNERS + KEYGENS + VERIFIERS
) (
    input logic clk_i,
    input logic rst_ni,

    input logic                  admit_i,
    input logic [ENTRY_BITS-1:0] admit_entry_i,
    input flaws_t                admit_flaws_i,

    input logic                  needs_check_i,
    input logic [ENTRY_BITS-1:0] signed_entry_i,

    // The job in hand.
    output logic [ENTRY_BITS-1:0] entry_o,

    // As a client of the reader.
    output logic        want_o,
    output logic        first_o,
    output errand_t     errand_o,
    input  logic        grant_i,
    input  logic        grant_last_i,
    input  job_record_t record_i,      // with grant_i
    input  logic        beat_i,
    input  word_t       beat_data_i,
    input  logic        beat_failed_i,

    // A word appears one cycle after its index.
    input  logic [ENTRY_BITS+1:0] header_index_i,  // entry, word
    output word_t                 header_word_o,

    output logic [PORTS-1:0] route_o,
    output effects_t         effects_o,

    output logic     refuse_o,
    output outcome_t refusal_o,
    input  logic     refuse_taken_i
);

  typedef enum logic [2:0] {
    IDLE,
    FETCH,
    SUM,
    COMPARE,
    PLAN,
    DECIDE,
    ROUTE,
    REFUSE
  } state_t;

  state_t state;
  logic waiting, check_waits, for_check, leaves;
  logic [ENTRY_BITS-1:0] arrived_entry, signed_entry;
  flaws_t admit_flaws;
  status_t refuse_status;

  assign leaves = state == ROUTE || refuse_taken_i;

  falcon_fifo #(
      .WIDTH(ENTRY_BITS + $bits(flaws_t)),
      .DEPTH(ENTRIES)
  ) arrivals (
      .clk_i,
      .rst_ni,
      .push_i (admit_i),
      .data_i ({admit_entry_i, admit_flaws_i}),
      .pop_i  (leaves && !for_check),
      .valid_o(waiting),
      .data_o ({arrived_entry, admit_flaws}),
      .level_o()
  );

  falcon_fifo #(
      .WIDTH(ENTRY_BITS),
      .DEPTH(ENTRIES)
  ) signatures (
      .clk_i,
      .rst_ni,
      .push_i (needs_check_i),
      .data_i (signed_entry_i),
      .pop_i  (leaves && for_check),
      .valid_o(check_waits),
      .data_o (signed_entry),
      .level_o()
  );

  logic [1:0] word_index, planned_index;
  word_t planned_word;
  logic takes_word, plan_is_sound;

  assign takes_word = beat_i && state == FETCH;

  falcon_check_planner planner (
      .clk_i,
      .grant_i,
      .record_i,
      .beat_i      (takes_word),
      .beat_index_i(word_index),
      .beat_data_i,
      .concludes_i (state == PLAN),
      .index_o     (planned_index),
      .word_o      (planned_word),
      .sound_o     (plan_is_sound)
  );

  falcon_ram #(
      .WIDTH($bits(word_t)),
      .DEPTH(4 * ENTRIES)
  ) headers (
      .clk_i,
      .write_i        (takes_word || state == PLAN),
      .write_address_i({entry_o, for_check ? planned_index : word_index}),
      .data_i         (for_check ? planned_word : beat_data_i),
      .read_i         (1'b1),
      .read_address_i (header_index_i),
      .data_o         (header_word_o)
  );

  // Routing needs only some of the fields.
  // verilator lint_off UNUSEDSIGNAL
  header0_t word0;
  header1_t word1;
  // verilator lint_on UNUSEDSIGNAL
  assign {word0, word1} = {2{beat_data_i}};

  logic is_as_long;

  falcon_job_length length (
      .clk_i,
      .starts_i    (grant_i && first_o),
      .job_words_i (record_i.job.words),
      .beat_i      (takes_word),
      .beat_index_i(word_index),
      .beat_data_i,
      .agrees_o    (is_as_long)
  );

  logic [7:0] version, opcode, core;
  logic has_flags, has_handle, last_piece, wants_check, long_message, read_failed;
  logic [3:0] has_word2_section;
  logic has_key;

  always_ff @(posedge clk_i) begin
    if (grant_i) wants_check <= record_i.check.key_bytes != 0;
    if (grant_i && for_check) core <= 8'(record_i.check.core);
    if (takes_word && word_index == 0) begin
      {version, opcode} <= {word0.version, word0.opcode};
      if (!for_check) core <= word0.core;
      last_piece <= (word0.flags & FLAG_LAST_PIECE) != 0;
      has_flags <= word0.flags != 0;
      has_handle <= word0.key_handle != 0;
    end
    if (takes_word && word_index == 1) begin
      long_message <= word1.message_bytes[31:16] != 0;
      has_key <= word1.key_bytes != 0;
    end
    if (takes_word && word_index == 2) begin
      for (int i = 0; i < 4; i++) has_word2_section[i] <= beat_data_i[16*i+:16] != 0;
    end
  end

  logic loops_back, signs, generates, verifies;
  logic [PORTS-1:0] named_port, port;
  status_t routing_verdict, content_verdict, verdict;

  // The opcode comes at least five cycles before DECIDE, and the last field three. Each step from
  // them to the verdict has a cycle of its own.
  always_ff @(posedge clk_i) begin
    loops_back <= !for_check && opcode == OP_LOOPBACK;
    signs <= !for_check && opcode[7:4] == OP_SIGN[7:4];
    generates <= !for_check && opcode[7:4] == OP_GENERATE_KEYPAIR[7:4];
    verifies <= for_check || opcode[7:4] == OP_VERIFY[7:4];
  end

  always_comb begin
    named_port[0] = loops_back && core == 0;
    for (int i = 1; i < PORTS; i++) begin
      if (i <= SIGNERS) named_port[i] = signs && core == 8'(i - 1);
      else if (i <= SIGNERS + KEYGENS) named_port[i] = generates && core == 8'(i - 1 - SIGNERS);
      else named_port[i] = verifies && core == 8'(i - 1 - SIGNERS - KEYGENS);
    end
  end

  always_ff @(posedge clk_i) begin
    port <= named_port;
    effects_o.is_check <= for_check;
    effects_o.loads_key <= opcode == OP_LOAD_KEY;
    effects_o.wipes_core <= opcode == zeroize_of(opcode[7:4]) && !(signs && has_handle);
  end

  always_ff @(posedge clk_i) begin
    // GUARD: header_read_error
    if (read_failed) routing_verdict <= STATUS_BUS_READ_ERROR;
    else if (version != 8'(JOB_VERSION)) routing_verdict <= STATUS_BAD_VERSION;
    // GUARD: unknown_opcode
    else if (!(loops_back || signs || generates || verifies)) routing_verdict <= STATUS_BAD_OPCODE;
    // GUARD: missing_core
    else if (port == 0) routing_verdict <= STATUS_NO_SUCH_CORE;
    else routing_verdict <= STATUS_OK;

    if (loops_back && has_flags) content_verdict <= STATUS_BAD_FLAGS;
    // GUARD: check_of_other_job
    else if (wants_check && !(opcode == OP_SIGN && last_piece)) content_verdict <= STATUS_BAD_FLAGS;
    // GUARD: surplus_sections
    else if (loops_back && (long_message || has_key || has_word2_section != 0))
      content_verdict <= STATUS_BAD_SECTION;
    else content_verdict <= STATUS_OK;
  end

  always_comb begin
    if (routing_verdict != STATUS_OK) verdict = routing_verdict;
    // GUARD: job_length
    else if (!is_as_long) verdict = STATUS_JOB_LENGTH;
    else if (content_verdict != STATUS_OK) verdict = content_verdict;
    else if (for_check && !plan_is_sound) verdict = STATUS_CHECK_FAILED;
    else verdict = STATUS_OK;
  end

  assign route_o = state == ROUTE ? port : '0;
  assign errand_o = for_check ? READ_HEADERS : READ_HEADER;
  assign refuse_o = state == REFUSE;
  assign refusal_o = '{status: refuse_status, ends_check: for_check, accepted: 1'b0};

  always_ff @(posedge clk_i) begin
    if (grant_i) {want_o, first_o} <= {!grant_last_i, 1'b0};
    if (takes_word) word_index <= word_index + 1'b1;
    if (takes_word && beat_failed_i) read_failed <= 1'b1;

    case (state)
      IDLE: begin
        {word_index, read_failed} <= '0;
        for_check <= check_waits;
        entry_o <= check_waits ? signed_entry : arrived_entry;
        refuse_status <= status_of(admit_flaws);
        if (check_waits) begin
          {want_o, first_o} <= '1;
          state <= FETCH;
        end else if (waiting) begin
          {want_o, first_o} <= {2{admit_flaws == 0}};
          state <= admit_flaws == 0 ? FETCH : REFUSE;
        end
      end
      FETCH:
      if (beat_i && !want_o && word_index == 2'(JOB_HEADER_WORDS - 1) + 2'(for_check)) begin
        state <= SUM;
      end
      SUM:     state <= COMPARE;
      COMPARE: state <= for_check ? PLAN : DECIDE;
      PLAN:    state <= DECIDE;
      DECIDE: begin
        refuse_status <= verdict;
        state <= verdict == STATUS_OK ? ROUTE : REFUSE;
      end
      REFUSE:  if (refuse_taken_i) state <= IDLE;
      default: state <= IDLE;
    endcase

    if (!rst_ni) begin
      {want_o, first_o} <= '0;
      state <= IDLE;
    end
  end

endmodule
