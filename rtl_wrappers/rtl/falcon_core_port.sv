// Feeds one core its jobs, back to back, and finishes them in the same order.
//
// A job is finished when the writer is through with its result, and its words in the input buffer
// have been overwritten. A bus error changes none of that: the core gets zeros for the failed
// beats, and that job's output is discarded.
//
// Nothing follows a LOAD_KEY, or a job with a read error, until it is finished. So only the
// youngest job in a core is ever special, and of the others the port remembers only which are
// checks. The result of a check goes to no memory.
//
// A word that the input buffer has damaged counts as a read error of every job that is in the core,
// since the port does not know whose it was.
//
// The port also sends ZEROIZE jobs of its own, and discards their results: after a reset, and after
// a LOAD_KEY that the wrapper has to report as failed.
module falcon_core_port
  import falcon_accel_pkg::*;
  import falcon_job_pkg::*;
#(
    parameter  int unsigned ENTRIES = 128,
    parameter  int unsigned CORE_JOBS = 128,       // the most that the core is given; a power of two
    parameter  bit          HOLDS_SECRETS = 1'b1,
    parameter  bit          RESETS_CORE = 1'b0,    // after each ZEROIZE of everything
    parameter  bit          VERIFIES = 1'b0,
    localparam int unsigned ENTRY_BITS = $clog2(ENTRIES)
) (
    input  logic clk_i,
    input  logic rst_ni,
    output logic idle_o,

    input logic                  route_i,
    input logic [ENTRY_BITS-1:0] route_entry_i,
    input effects_t              route_effects_i,

    // As a client of the reader, for the youngest job.
    output logic [ENTRY_BITS-1:0] youngest_o,
    output logic                  want_o,
    output logic                  first_o,
    output errand_t               errand_o,
    input  logic                  grant_i,
    input  beats_t                grant_beats_i,
    input  logic                  grant_last_i,
    input  logic                  beat_i,
    input  word_t                 beat_data_i,
    input  logic                  beat_failed_i,
    input  logic                  beat_blank_i,   // no client has a beat, so the data is zero
    output logic                  needs_blanks_o,

    output word_t job_data_o,
    output logic  job_valid_o,
    input  logic  job_ready_i,
    output logic  reset_core_o,
    input  logic  result_taken_i,
    input  word_t result_data_i,

    // As a client of the writer, for the oldest job.
    output logic [ENTRY_BITS-1:0] oldest_o,
    output logic                  result_due_o,
    output logic                  discard_o,
    input  logic                  written_i,
    input  logic                  write_failed_i,
    input  status_t               written_status_i,

    output logic     finish_o,
    output outcome_t outcome_o,
    input  logic     finish_taken_i
);

  // Enough to take a word every cycle from a memory that answers within about 40.
  localparam int unsigned BUFFER_WORDS = 4 * BURST_WORDS;

  // Wraps around. The words granted lead those wiped by up to twice the buffer's size.
  typedef logic [$clog2(BUFFER_WORDS)+1:0] word_count_t;
  typedef logic [$clog2(CORE_JOBS):0] job_count_t;

  // Of the oldest job.
  typedef enum logic [2:0] {
    RESET,
    AWAIT,
    SETTLE,
    RESET_CORE,
    FINISH
  } state_t;

  state_t state;
  logic queued, running, starts_job, starts_check, starts_wipe, marked_check, is_check;
  logic [ENTRY_BITS-1:0] next_entry;
  logic [ENTRY_BITS:0] first_in_core;
  effects_t next_effects, effects;
  job_count_t running_count;

  falcon_fifo #(
      .WIDTH(ENTRY_BITS + $bits(effects_t)),
      .DEPTH(ENTRIES)
  ) waiting (
      .clk_i,
      .rst_ni,
      .push_i (route_i),
      .data_i ({route_entry_i, route_effects_i}),
      .pop_i  (starts_job),
      .valid_o(queued),
      .data_o ({next_entry, next_effects}),
      .level_o()
  );

  falcon_fifo #(
      .WIDTH(ENTRY_BITS + 1),
      .DEPTH(CORE_JOBS)
  ) in_core (
      .clk_i,
      .rst_ni,
      .push_i (starts_job),
      .data_i ({next_entry, starts_check}),
      .pop_i  (finish_taken_i),
      .valid_o(running),
      .data_o (first_in_core),
      .level_o(running_count)
  );

  // A cycle late, as the writer's answer to result_due_o is.
  always_ff @(posedge clk_i) {oldest_o, marked_check} <= first_in_core;

  // The input buffer, and where each job ends in it.

  word_count_t granted, next_granted, received, fed, wiped, next_end;
  job_count_t wiped_jobs;  // of those that have not settled
  logic fetching, has_credit, has_end, wipes_job, settles, fed_damage;

  assign next_granted = granted + word_count_t'(grant_beats_i);
  assign want_o = fetching && has_credit;

  // Both are a cycle late. The reader takes two from a grant to its next choice, and a job has at
  // least three words.
  always_ff @(posedge clk_i) begin
    wipes_job <= rst_ni && has_end && wiped == next_end && !wipes_job;
    // GUARD: input_credit
    has_credit <= word_count_t'(BUFFER_WORDS - BURST_WORDS) >= granted - fed;
  end

  falcon_secret_fifo #(
      .DEPTH(BUFFER_WORDS)
  ) buffer (
      .clk_i,
      .rst_ni,
      .push_i   (beat_i),
      .data_i   (beat_data_i),
      .blank_i  (beat_blank_i),
      .pop_i    (job_valid_o && job_ready_i),
      .valid_o  (job_valid_o),
      .data_o   (job_data_o),
      .damaged_o(fed_damage),
      .pushed_o (received),
      .popped_o (fed),
      .wiped_o  (wiped)
  );

  falcon_fifo #(
      .WIDTH($bits(word_count_t)),
      .DEPTH(CORE_JOBS)
  ) ends (
      .clk_i,
      .rst_ni,
      .push_i (grant_i && grant_last_i),
      .data_i (next_granted),
      .pop_i  (wipes_job),
      .valid_o(has_end),
      .data_o (next_end),
      .level_o()
  );

  // The youngest job, which is the oldest too when it is alone.

  logic own_job, read_failed, damaged, write_failed, blocks, alone, resets_core, refused, ends_job;
  logic is_full;
  status_t written_status;

  assign own_job = errand_o inside {WIPE_CORE, WIPE_KEY};
  assign resets_core = RESETS_CORE && effects.wipes_core;
  assign refused = !own_job && !write_failed && written_status != STATUS_OK;
  // GUARD: load_runs_alone, read_error_runs_alone
  assign blocks = effects.loads_key || read_failed || damaged || resets_core || own_job ||
      state == RESET;
  assign is_full = running_count[$clog2(CORE_JOBS)];
  // GUARD: core_is_full
  assign starts_job = queued && !is_full && !fetching && received == granted && !blocks;
  assign starts_check = VERIFIES && next_effects.is_check;
  assign is_check = VERIFIES && marked_check;

  // GUARD: wait_for_wipe
  assign settles = state == SETTLE && wiped_jobs != 0;
  // GUARD: zeroize_after_reset, zeroize_after_bad_read
  // GUARD: zeroize_after_bad_write, zeroize_real_cores
  assign starts_wipe = HOLDS_SECRETS && (state == RESET || (settles && alone && !own_job &&
      effects.loads_key && (read_failed || damaged || write_failed)));

  assign idle_o = state == AWAIT && !result_due_o && !queued && wiped == fed;
  assign reset_core_o = state == RESET_CORE;
  assign result_due_o = state == AWAIT && (running || own_job);
  // GUARD: discard, discard_zeroize, discard_verdict
  assign discard_o = own_job || is_check || (read_failed && alone);
  assign finish_o = state == FINISH && running;
  assign ends_job = state == FINISH && (finish_taken_i || !running);

  logic unread, witnessed;

  assign unread = (read_failed && alone) || damaged;
  assign outcome_o = '{
          status: unread ? STATUS_BUS_READ_ERROR : written_status,
          ends_check: is_check,
          accepted: is_check && witnessed && !unread
      };

  if (VERIFIES) begin : checks
    falcon_witness #(
        .ENTRIES  (ENTRIES),
        .CORE_JOBS(CORE_JOBS)
    ) witness (
        .fed_i      (grant_i && grant_last_i),
        .fed_check_i(effects.is_check),
        .fed_entry_i(youngest_o),
        .ends_i     (ends_job),
        .own_job_i  (own_job),
        .oldest_i   (oldest_o),
        .accepted_o (witnessed),
        .*
    );
  end else begin : no_checks
    logic unused;
    assign {witnessed, unused} = {1'b0, ^{effects.is_check, result_taken_i, result_data_i}};
  end

  always_ff @(posedge clk_i) begin
    if (grant_i) {granted, fetching, first_o} <= {next_granted, !grant_last_i, 1'b0};
    if (beat_i && beat_failed_i) read_failed <= 1'b1;
    if (starts_job != finish_taken_i) alone <= finish_taken_i ? running_count <= 2 : !running;
    needs_blanks_o <= state == SETTLE && wiped != fed;
    if (wipes_job != settles) wiped_jobs <= wipes_job ? wiped_jobs + 1'b1 : wiped_jobs - 1'b1;
    if (written_i && !own_job) {write_failed, written_status} <= {write_failed_i, written_status_i};

    case (state)
      AWAIT: if (written_i) state <= SETTLE;
      // GUARD: reset_after_zeroize
      SETTLE: if (settles) state <= resets_core && alone && !refused ? RESET_CORE : FINISH;
      RESET_CORE: state <= FINISH;
      FINISH:
      if (ends_job) begin
        if (alone) {effects, read_failed, damaged, errand_o} <= {5'b00000, READ_JOB};
        state <= AWAIT;
      end
      default: state <= AWAIT;
    endcase

    if (fed_damage) damaged <= 1'b1;
    if (starts_job || starts_wipe) {fetching, first_o} <= '1;
    if (starts_job) begin
      {youngest_o, effects} <= {next_entry, next_effects};
      errand_o <= starts_check ? READ_CHECK : READ_JOB;
    end
    if (starts_wipe) begin
      errand_o <= state == RESET ? WIPE_CORE : WIPE_KEY;
      effects.wipes_core <= state == RESET;
      state <= AWAIT;
    end

    if (!rst_ni) begin
      {granted, fetching, first_o, wiped_jobs, effects, read_failed, damaged} <= '0;
      {alone, errand_o} <= {1'b1, READ_JOB};
      state <= RESET;
    end
  end

endmodule
