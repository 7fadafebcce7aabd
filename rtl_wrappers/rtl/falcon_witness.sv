// A second account of a verifier's port, kept from the core's own streams. A check counts as
// accepted only if the writer reports OK and this agrees, so no single flipped bit on the way can
// forge one.
//
// A verdict does not name its job. Once results and jobs have been out of step, any later verdict
// may be another job's, so none is believed until the next reset.
module falcon_witness
  import falcon_accel_pkg::*;
#(
    parameter  int unsigned ENTRIES = 128,
    parameter  int unsigned CORE_JOBS = 32,
    localparam int unsigned ENTRY_BITS = $clog2(ENTRIES)
) (
    input logic clk_i,
    input logic rst_ni,

    // The last words of a job are on their way to the core.
    input logic                  fed_i,
    input logic                  fed_check_i,
    input logic [ENTRY_BITS-1:0] fed_entry_i,

    input logic  result_taken_i,
    input word_t result_data_i,

    // The port is through with its oldest job, which may be the wrapper's own.
    input  logic                  ends_i,
    input  logic                  own_job_i,
    input  logic [ENTRY_BITS-1:0] oldest_i,
    output logic                  accepted_o
);

  logic was_fed, was_check, same_job, heard, has_sections, says_ok, out_of_step;
  logic [ENTRY_BITS-1:0] entry;

  falcon_fifo #(
      .WIDTH(ENTRY_BITS + 1),
      .DEPTH(CORE_JOBS)
  ) fed (
      .clk_i,
      .rst_ni,
      .push_i (fed_i && !own_job_i),
      .data_i ({fed_entry_i, fed_check_i}),
      .pop_i  (ends_i && !own_job_i),
      .valid_o(was_fed),
      .data_o ({entry, was_check}),
      .level_o()
  );

  falcon_job_pkg::result_t header;
  assign header = result_data_i;

  // GUARD: witness_hears_ok, witness_names_job, witness_stays_in_step
  assign accepted_o = says_ok && was_check && same_job && !out_of_step;

  always_ff @(posedge clk_i) begin
    same_job <= was_fed && entry == oldest_i;
    if (result_taken_i && !heard) begin
      {heard, says_ok} <= {1'b1, header == 0};
      has_sections <= {header.first_bytes, header.second_bytes} != 0;
    end
    // The dispatcher lets no such job pass, so the core has taken other words for a header.
    // GUARD: witness_hears_misframing
    if (result_taken_i && !heard && header.status == falcon_job_pkg::STATUS_BAD_VERSION) begin
      out_of_step <= 1'b1;
    end
    if (result_taken_i && heard && !has_sections) out_of_step <= 1'b1;
    if (ends_i && !(heard && (same_job || own_job_i))) out_of_step <= 1'b1;
    if (ends_i) {heard, says_ok} <= '0;
    if (!rst_ni) {heard, says_ok, out_of_step} <= '0;
  end

endmodule
