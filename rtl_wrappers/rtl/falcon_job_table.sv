// Gives each job an entry from its arrival to its completion. The other parts name a job by its
// entry and look its buffers up here. No queue of entries anywhere in the wrapper can overflow,
// because each has room for them all.
//
// A signature that is to be checked finishes twice. The first time it keeps its entry and goes back
// to the dispatcher, so the signer never waits for a verifier.
module falcon_job_table
  import falcon_accel_pkg::*;
  import falcon_job_pkg::*;
#(
    parameter  int unsigned ENTRIES = 128,
    parameter  int unsigned VERIFIERS = 1,
    localparam int unsigned ENTRY_BITS = $clog2(ENTRIES)
) (
    input  logic        clk_i,
    input  logic        rst_ni,
    input  logic [31:0] now_i,
    output logic        idle_o,

    // The doorbell and the ring each keep within their own share, so an entry is always free.
    input logic     admit_i,
    input logic     from_ring_i,
    input logic     bad_descriptor_i,
    input logic     parity_i,
    input request_t request_i,

    // With admit_i.
    output logic [ENTRY_BITS-1:0] admit_entry_o,
    output flaws_t                admit_flaws_o,

    // A buffer appears one cycle after its look-up, and stays.
    input  logic                  reader_looks_i,
    input  logic [ENTRY_BITS-1:0] reader_entry_i,
    output job_record_t           reader_record_o,
    input  logic                  writer_looks_i,
    input  logic [ENTRY_BITS-1:0] writer_entry_i,
    output result_buffer_t        writer_buffer_o,

    input logic                  finish_i,
    input logic [ENTRY_BITS-1:0] finish_entry_i,
    input outcome_t              finish_outcome_i,

    // One cycle after finish_i: for the dispatcher, or for whichever side the job came from.
    output logic                  needs_check_o,
    output logic [ENTRY_BITS-1:0] finished_entry_o,
    output logic                  doorbell_done_o,
    output logic                  ring_done_o,
    output done_t                 done_o
);

  // The edge that accepts the doorbell comes one before admit_i, and irq rises one after done_o.
  localparam logic [31:0] UNSEEN_CYCLES = 2;

  typedef struct packed {
    logic wants_check;
    logic from_ring;
    tag_t tag;
    logic [31:0] start;
  } origin_t;

  // Wide comparisons are written as sums, which go on carry chains. As LUTs they may come out a
  // dozen deep.
  function automatic logic fewer(job_words_t words, int unsigned than);
    return (32'(words) - than) >> 31 != 0;
  endfunction

  // Whether a buffer is aligned and ends at or below 2^64, as all do but in the last 4 GiB.
  function automatic logic addressable(logic [63:0] address, job_words_t words);
    logic [30:0] last_word = 31'(address[31:3]) + 31'(words) - 1'b1;
    logic [32:0] next_4gib = 33'(address[63:32]) + 1'b1;
    // GUARD: alignment, address_overflow
    return address[2:0] == 0 && (last_word >> 29 != 1 || next_4gib >> 32 == 0);
  endfunction

  job_words_t job_words, capacity;
  logic wants_check, has_verifier;
  assign wants_check = request_i.check_key_bytes != 0;
  assign has_verifier = 32'(request_i.check_core) + 1 <= VERIFIERS;
  assign job_words = request_i.job_bytes[31:3];
  assign capacity  = job_words_t'(request_i.result_bytes >> 3);

  always_comb begin
    // GUARD: bad_descriptor
    admit_flaws_o.descriptor = bad_descriptor_i;
    admit_flaws_o.job_address = !addressable(request_i.job_address, job_words);
    admit_flaws_o.result_address = !addressable(request_i.result_address, capacity);
    // GUARD: key_alignment
    admit_flaws_o.key_offset = request_i.check_key_offset[2:0] != 0;
    // GUARD: short_job
    admit_flaws_o.job_length = request_i.job_bytes[2:0] != 0 || fewer(job_words, JOB_HEADER_WORDS);
    admit_flaws_o.capacity = fewer(capacity, 1);
    // GUARD: missing_verifier
    admit_flaws_o.verifier = wants_check && !has_verifier;
  end

  // Entries below `used` have had a job since the reset, and are in `released` unless they have
  // one.
  logic [ENTRY_BITS:0] used, released_count;
  logic [ENTRY_BITS-1:0] released_entry;
  logic finished, completes, reuses;
  outcome_t outcome;

  assign admit_entry_o = reuses ? released_entry : used[ENTRY_BITS-1:0];
  assign idle_o = released_count == used;

  falcon_fifo #(
      .WIDTH(ENTRY_BITS),
      .DEPTH(ENTRIES)
  ) released (
      .clk_i,
      .rst_ni,
      .push_i (completes),
      .data_i (finished_entry_o),
      .pop_i  (admit_i && reuses),
      .valid_o(reuses),
      .data_o (released_entry),
      .level_o(released_count)
  );

  always_ff @(posedge clk_i) begin
    {finished, finished_entry_o, outcome} <= {finish_i, finish_entry_i, finish_outcome_i};
    if (admit_i && !reuses) used <= used + 1'b1;
    // GUARD: reset_of_entries
    if (!rst_ni) {used, finished} <= '0;
  end

  job_buffer_t job_buffer;
  result_buffer_t result_buffer;
  check_t check;

  assign job_buffer = {request_i.job_address[63:3], job_words};
  assign result_buffer = {
    request_i.result_address[63:3], capacity[28:15] != 0 ? 15'h7fff : capacity[14:0]
  };
  assign check = {
    request_i.check_key_offset[31:3], request_i.check_key_bytes, request_i.check_core
  };

  falcon_ram #(
      .WIDTH($bits(job_record_t)),
      .DEPTH(ENTRIES)
  ) records (
      .clk_i,
      .write_i        (admit_i),
      .write_address_i(admit_entry_o),
      .data_i         ({parity_i, check, result_buffer, job_buffer}),
      .read_i         (reader_looks_i),
      .read_address_i (reader_entry_i),
      .data_o         (reader_record_o)
  );

  falcon_ram #(
      .WIDTH($bits(result_buffer_t)),
      .DEPTH(ENTRIES)
  ) result_buffers (
      .clk_i,
      .write_i        (admit_i),
      .write_address_i(admit_entry_o),
      .data_i         (result_buffer),
      .read_i         (writer_looks_i),
      .read_address_i (writer_entry_i),
      .data_o         (writer_buffer_o)
  );

  origin_t origin;

  falcon_ram #(
      .WIDTH($bits(origin_t)),
      .DEPTH(ENTRIES)
  ) origins (
      .clk_i,
      .write_i        (admit_i),
      .write_address_i(admit_entry_o),
      .data_i         ({wants_check, from_ring_i, request_i.tag, now_i - UNSEEN_CYCLES}),
      .read_i         (finish_i),
      .read_address_i (finish_entry_i),
      .data_o         (origin)
  );

  logic [31:0] signed_at;

  falcon_ram #(
      .WIDTH($bits(signed_at)),
      .DEPTH(ENTRIES)
  ) signing_ends (
      .clk_i,
      .write_i        (needs_check_o),
      .write_address_i(finished_entry_o),
      .data_i         (now_i),
      .read_i         (finish_i),
      .read_address_i (finish_entry_i),
      .data_o         (signed_at)
  );

  // GUARD: check_follows_signing, check_only_signatures
  assign needs_check_o = finished && origin.wants_check && !outcome.ends_check &&
      outcome.status == STATUS_OK;
  assign completes = finished && !needs_check_o;
  assign doorbell_done_o = completes && !origin.from_ring;
  assign ring_done_o = completes && origin.from_ring;

  logic refused;
  // GUARD: check_needs_ok, check_needs_witness
  assign refused = outcome.status != STATUS_OK || !outcome.accepted;

  always_comb begin
    done_o.tag = origin.tag;
    done_o.checked = outcome.accepted;
    done_o.cycles = (outcome.ends_check ? signed_at : now_i) - origin.start;
    done_o.status = outcome.status;
    if (outcome.ends_check && refused && outcome.status != STATUS_BUS_READ_ERROR) begin
      done_o.status = STATUS_CHECK_FAILED;
    end
  end

endmodule
