// The submission and completion rings: reads descriptors and writes completions, one at a time.
//
// Five running counts follow each other:
//
//   collected <= posted <= finished <= fetched <= submitted <= collected + DEPTH
//
// Software moves the two at the ends, and a doorbell that would break the chain is ignored. So no
// completion ever waits for room, here or in memory.
module falcon_rings
  import falcon_accel_pkg::*;
  import falcon_job_pkg::*;
#(
    parameter int unsigned DEPTH  = 128,
    parameter int unsigned WINDOW = 112   // the rings' share of the job table
) (
    input  logic          clk_i,
    input  logic          rst_ni,
    input  ring_control_t control_i,
    output ring_status_t  status_o,
    output logic          idle_o,

    // As a client of the reader. A descriptor is aligned, so it is one burst.
    output logic               want_o,
    output page_t              submission_page_o,
    output descriptor_offset_t descriptor_offset_o,
    input  logic               grant_i,
    input  logic               beat_i,
    input  word_t              beat_data_i,
    input  logic               beat_parity_i,
    input  logic               beat_failed_i,

    output logic     offer_o,
    output logic     bad_descriptor_o,
    output logic     parity_o,          // as job_record_t has it
    output request_t request_o,
    input  logic     admitted_i,

    input logic  done_i,
    input done_t done_data_i,

    // As a client of the writer. The completion follows posting_o by a cycle.
    output logic          posting_o,
    output word_address_t completion_address_o,
    output word_t         completion_o,
    input  logic          written_i,
    input  logic          write_failed_i
);

  localparam int unsigned INDEX_BITS = $clog2(DEPTH);

  ring_count_t submitted, fetched, finished, posted, collected;

  function automatic logic follows(ring_count_t earlier, ring_count_t later);
    return later - earlier <= ring_count_t'(DEPTH);
  endfunction

  // The doorbell is judged in one cycle and taken in the next. No write can come in between.

  logic advances, was_posted, fits, sound, accepted;

  assign advances = follows(submitted, control_i.submitted) &&
      follows(collected, control_i.collected);
  assign was_posted = follows(control_i.collected, posted);
  assign fits = follows(control_i.collected, control_i.submitted);
  // GUARD: ring_disabled, ring_counts_back, ring_collects_ahead, ring_overrun
  assign sound = control_i.enabled && advances && was_posted && fits;

  always_ff @(posedge clk_i) begin
    accepted <= control_i.rung && sound;
    if (accepted) {submitted, collected} <= {control_i.submitted, control_i.collected};
    status_o.bad_doorbell <= control_i.rung && !sound;
    if (!rst_ni) {accepted, submitted, collected, status_o.bad_doorbell} <= '0;
  end

  // Descriptors.

  descriptor_t descriptor;
  logic [$clog2(JOB_DESCRIPTOR_WORDS)-1:0] word_index;
  logic [INDEX_BITS:0] held;
  logic fetching, unreadable, bus_parity, starts_fetch;

  assign held = $bits(held)'(fetched - finished);
  // GUARD: ring_window
  assign starts_fetch = !fetching && fetched != submitted && held < $bits(held)'(WINDOW);
  assign submission_page_o = control_i.submission_page;
  assign descriptor_offset_o = descriptor_offset_t'(fetched[INDEX_BITS-1:0]) << $bits(word_index);
  assign request_o = '{
          job_address: descriptor.job_address,
          job_bytes: descriptor.job_bytes,
          result_address: descriptor.result_address,
          result_bytes: descriptor.result_bytes,
          tag: bad_descriptor_o ? fetched : descriptor.tag,
          check_core: descriptor.check_core,
          check_key_bytes: descriptor.check_key_bytes,
          check_key_offset: descriptor.check_key_offset
      };
  // GUARD: unreadable_descriptor
  assign bad_descriptor_o = unreadable || (descriptor.check_key_bytes == 0 &&
      {descriptor.check_core, descriptor.check_key_offset} != 0);
  // A signer and its check both trust the job's record, so its parity starts out at the bus. The
  // record has all the bits of a usable descriptor but these.
  assign parity_o = ^{bus_parity, descriptor.tag, descriptor.result_bytes};

  always_ff @(posedge clk_i) begin
    if (starts_fetch) {fetching, want_o, unreadable, bus_parity} <= 4'b1100;
    if (grant_i) want_o <= 1'b0;
    if (beat_i) begin
      descriptor <= {beat_data_i, descriptor[$bits(descriptor)-1:$bits(word_t)]};
      word_index <= word_index + 1'b1;
      bus_parity <= bus_parity ^ beat_parity_i;
      if (&word_index && fetching && !want_o) offer_o <= 1'b1;
      if (beat_failed_i) unreadable <= 1'b1;
    end
    if (admitted_i) {fetched, fetching, offer_o} <= {fetched + 1'b1, 2'b00};
    if (!rst_ni) {fetched, fetching, want_o, word_index, offer_o} <= '0;
  end

  // Completions wait here for the writer. One that memory refuses is kept and written again.

  done_t done;
  logic [INDEX_BITS:0] position;  // the lap, and the index
  logic writing, starts_write;

  assign starts_write = !writing && posted != finished;
  assign posting_o = writing && !control_i.paused && !status_o.write_error;
  assign completion_address_o = {control_i.completion_page, 9'(position[INDEX_BITS-1:0])};

  falcon_ram #(
      .WIDTH($bits(done_t)),
      .DEPTH(DEPTH)
  ) backlog (
      .clk_i,
      .write_i        (done_i),
      .write_address_i(finished[INDEX_BITS-1:0]),
      .data_i         (done_data_i),
      .read_i         (starts_write),
      .read_address_i (posted[INDEX_BITS-1:0]),
      .data_o         (done)
  );

  always_ff @(posedge clk_i) begin
    completion_o <= completion_t'{
        tag: done.tag,
        status: done.status,
        checked: done.checked,
        phase: !position[INDEX_BITS],
        cycles: done.cycles,
        default: 0
    };
    if (done_i) finished <= finished + 1'b1;
    if (starts_write) {writing, position, posted} <= {1'b1, posted[INDEX_BITS:0], posted + 1'b1};
    // GUARD: completion_is_kept
    if (written_i && !write_failed_i) writing <= 1'b0;
    status_o.write_error <= written_i && write_failed_i;
    if (!rst_ni) {finished, posted, writing, status_o.write_error} <= '0;
  end

  // The interrupt. Software can see a completion before memory has acknowledged it, so the number
  // that are written and uncollected may be -1.

  logic signed [INDEX_BITS+1:0] uncollected;
  logic [15:0] waited;
  logic overdue;

  assign uncollected = $bits(uncollected)'(posted - collected - ring_count_t'(writing));
  assign overdue = waited >= control_i.interrupt_cycles;
  assign idle_o = posted == submitted && !writing;
  assign {status_o.fetched, status_o.posted} = {fetched, posted};

  always_ff @(posedge clk_i) begin
    if (!overdue) waited <= waited + 1'b1;
    if (uncollected <= 0 || (accepted && control_i.collected != collected)) waited <= '0;
    status_o.irq <= rst_ni && uncollected > 0 &&
        (overdue || idle_o || 9'(uncollected) >= 9'(control_i.interrupt_completions));
  end

endmodule
