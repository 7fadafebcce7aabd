// Carries jobs from the doorbell and the submission ring through the cores to their completion.
//
//   doorbell, rings -> job table -> dispatcher -> a port for each core -> job table -> doorbell, rings
//               ^                       ^             ^   |
//   memory -> reader -------------------+-------------+   +-> core -> writer -> memory
//
// A signature that is to be checked goes round once more, from the job table to the dispatcher.
module falcon_engine
  import falcon_accel_pkg::*;
#(
    parameter int unsigned ENTRIES = 128,
    parameter int unsigned QUEUE_DEPTH = 16,
    parameter int unsigned RING_DEPTH = 128,
    parameter int unsigned SIGNERS = 1,
    parameter int unsigned KEYGENS = 1,
    parameter int unsigned VERIFIERS = 1,
    parameter bit RESET_AFTER_ZEROIZE = 1'b0
) (
    input  logic        clk_i,
    input  logic        rst_ni,
    input  logic [31:0] now_i,
    input  logic        halt_i,
    output logic        idle_o,
    output logic        bus_idle_o,

    input  logic                         rung_i,
    input  request_t                     request_i,
    output logic [$clog2(QUEUE_DEPTH):0] free_places_o,
    output logic                         done_valid_o,
    output done_t                        done_o,
    input  logic                         done_pop_i,

    input  ring_control_t ring_control_i,
    output ring_status_t  ring_status_o,

    output logic [63:0] araddr_o,
    output logic [ 7:0] arlen_o,
    output logic        arvalid_o,
    input  logic        arready_i,
    input  word_t       rdata_i,
    input  logic        rerror_i,
    input  logic        rlast_i,
    input  logic        rvalid_i,
    output logic        rready_o,
    output logic [63:0] awaddr_o,
    output logic [ 7:0] awlen_o,
    output logic        awvalid_o,
    input  logic        awready_i,
    output word_t       wdata_o,
    output logic        wlast_o,
    output logic        wvalid_o,
    input  logic        wready_i,
    input  logic        berror_i,
    input  logic        bvalid_i
);

  localparam int unsigned ENTRY_BITS = $clog2(ENTRIES);
  localparam int unsigned PORTS = 1 + SIGNERS + KEYGENS + VERIFIERS;
  // After the ports come the dispatcher, which reads and finishes jobs as a port does, and the
  // rings, which read and write.
  localparam int unsigned DISPATCHER = PORTS, RING_READS = PORTS + 1, RING_WRITES = PORTS;

  typedef logic [ENTRY_BITS-1:0] entry_t;

  // The reader's clients.
  entry_t [RING_READS:0] read_entry;
  errand_t [RING_READS:0] errand;
  logic [RING_READS:0] want, first, grant, beat;
  logic [PORTS-1:0] needs_blanks;
  beats_t grant_beats;
  logic grant_last, beat_parity, beat_failed;
  word_t beat_data;

  // The writer's clients.
  entry_t [RING_WRITES:0] written_entry;
  word_t [RING_WRITES:0] result_data;
  logic [RING_WRITES:0] result_due, discard, result_valid, result_ready, written;
  logic write_failed;
  status_t written_status;

  logic [PORTS-1:0] port_idle;
  logic table_idle, rings_idle, writer_idle, reads_idle, writes_idle;
  assign idle_o = table_idle && rings_idle && writer_idle && &port_idle;
  assign bus_idle_o = reads_idle && writes_idle;

  // The doorbell cannot wait, so it goes before the rings.
  logic doorbell_admits, ring_offers, ring_admits, bad_descriptor, descriptor_parity;
  logic doorbell_done, ring_done;
  request_t ring_request;
  word_address_t completion_address;
  page_t submission_page;
  descriptor_offset_t descriptor_offset;
  done_t done;

  assign ring_admits = ring_offers && !rung_i;

  falcon_doorbell #(
      .DEPTH(QUEUE_DEPTH)
  ) doorbell (
      .admit_o       (doorbell_admits),
      .done_i        (doorbell_done),
      .done_data_i   (done),
      .oldest_valid_o(done_valid_o),
      .oldest_o      (done_o),
      .pop_i         (done_pop_i),
      .*
  );

  assign {first[RING_READS], errand[RING_READS], read_entry[RING_READS]} = {
    1'b1, READ_HEADER, entry_t'(0)
  };
  assign {result_valid[RING_WRITES], discard[RING_WRITES], written_entry[RING_WRITES]} = {
    2'b10, entry_t'(0)
  };

  falcon_rings #(
      .DEPTH (RING_DEPTH),
      .WINDOW(ENTRIES - QUEUE_DEPTH)
  ) rings (
      .clk_i,
      .rst_ni,
      .control_i           (ring_control_i),
      .status_o            (ring_status_o),
      .idle_o              (rings_idle),
      .want_o              (want[RING_READS]),
      .submission_page_o   (submission_page),
      .descriptor_offset_o (descriptor_offset),
      .grant_i             (grant[RING_READS]),
      .beat_i              (beat[RING_READS]),
      .beat_data_i         (beat_data),
      .beat_parity_i       (beat_parity),
      .beat_failed_i       (beat_failed),
      .offer_o             (ring_offers),
      .bad_descriptor_o    (bad_descriptor),
      .parity_o            (descriptor_parity),
      .request_o           (ring_request),
      .admitted_i          (ring_admits),
      .done_i              (ring_done),
      .done_data_i         (done),
      .posting_o           (result_due[RING_WRITES]),
      .completion_address_o(completion_address),
      .completion_o        (result_data[RING_WRITES]),
      .written_i           (written[RING_WRITES]),
      .write_failed_i      (write_failed)
  );

  // The lowest index finishes first. None starves: each needs many cycles for its next job.
  logic [DISPATCHER:0] finish, finish_taken;
  outcome_t [DISPATCHER:0] outcomes;
  entry_t finish_entry;
  outcome_t finish_outcome;

  assign finish_taken = finish & -finish;

  always_comb begin
    {finish_entry, finish_outcome} = {read_entry[DISPATCHER], outcomes[DISPATCHER]};
    for (int i = PORTS - 1; i >= 0; i--) begin
      if (finish[i]) {finish_entry, finish_outcome} = {written_entry[i], outcomes[i]};
    end
  end

  logic admit, reader_looks, writer_looks, needs_check;
  entry_t admit_entry, finished_entry, reader_entry, writer_entry;
  flaws_t admit_flaws;
  job_record_t record;
  result_buffer_t writer_buffer;

  assign admit = doorbell_admits || ring_admits;

  falcon_job_table #(
      .ENTRIES  (ENTRIES),
      .VERIFIERS(VERIFIERS)
  ) job_table (
      .clk_i,
      .rst_ni,
      .now_i,
      .idle_o          (table_idle),
      .admit_i         (admit),
      .from_ring_i     (!rung_i),
      .bad_descriptor_i(!rung_i && bad_descriptor),
      .parity_i        (descriptor_parity),
      .request_i       (rung_i ? request_i : ring_request),
      .admit_entry_o   (admit_entry),
      .admit_flaws_o   (admit_flaws),
      .reader_looks_i  (reader_looks),
      .reader_entry_i  (reader_entry),
      .reader_record_o (record),
      .writer_looks_i  (writer_looks),
      .writer_entry_i  (writer_entry),
      .writer_buffer_o (writer_buffer),
      .finish_i        (finish != 0),
      .finish_entry_i  (finish_entry),
      .finish_outcome_i(finish_outcome),
      .needs_check_o   (needs_check),
      .finished_entry_o(finished_entry),
      .doorbell_done_o (doorbell_done),
      .ring_done_o     (ring_done),
      .done_o          (done)
  );

  logic [PORTS-1:0] route;
  effects_t route_effects;
  logic [ENTRY_BITS+1:0] header_index;
  word_t header_word;

  falcon_dispatcher #(
      .ENTRIES  (ENTRIES),
      .SIGNERS  (SIGNERS),
      .KEYGENS  (KEYGENS),
      .VERIFIERS(VERIFIERS)
  ) dispatcher (
      .clk_i,
      .rst_ni,
      .admit_i        (admit),
      .admit_entry_i  (admit_entry),
      .admit_flaws_i  (admit_flaws),
      .needs_check_i  (needs_check),
      .signed_entry_i (finished_entry),
      .entry_o        (read_entry[DISPATCHER]),
      .want_o         (want[DISPATCHER]),
      .first_o        (first[DISPATCHER]),
      .errand_o       (errand[DISPATCHER]),
      .grant_i        (grant[DISPATCHER]),
      .grant_last_i   (grant_last),
      .record_i       (record),
      .beat_i         (beat[DISPATCHER]),
      .beat_data_i    (beat_data),
      .beat_failed_i  (beat_failed),
      .header_index_i (header_index),
      .header_word_o  (header_word),
      .route_o        (route),
      .effects_o      (route_effects),
      .refuse_o       (finish[DISPATCHER]),
      .refusal_o      (outcomes[DISPATCHER]),
      .refuse_taken_i (finish_taken[DISPATCHER])
  );

  falcon_reader #(
      .ENTRY_BITS(ENTRY_BITS),
      .SIGNERS   (SIGNERS),
      .KEYGENS   (KEYGENS),
      .CLIENTS   (RING_READS + 1)
  ) reader (
      .needs_blanks_i      (needs_blanks != 0),
      .bus_idle_o          (reads_idle),
      .want_i              (want),
      .first_i             (first),
      .errand_i            (errand),
      .entry_i             (read_entry),
      .submission_page_i   (submission_page),
      .descriptor_offset_i (descriptor_offset),
      .grant_o             (grant),
      .grant_beats_o       (grant_beats),
      .grant_last_o        (grant_last),
      .beat_o              (beat),
      .beat_data_o         (beat_data),
      .beat_parity_o       (beat_parity),
      .beat_failed_o       (beat_failed),
      .look_up_o           (reader_looks),
      .look_up_entry_o     (reader_entry),
      .record_i            (record),
      .header_index_o      (header_index),
      .header_word_i       (header_word),
      .*
  );

  logic [PORTS-1:0] job_valid, job_ready, reset_core;
  word_t [PORTS-1:0] job_data;

  // Only a signer works on many jobs at once, so the other ports keep shorter lists.
  localparam int unsigned SIGNER_JOBS = ENTRIES < 128 ? ENTRIES : 128;
  localparam int unsigned OTHER_JOBS = ENTRIES < 64 ? ENTRIES / 2 : 32;

  for (genvar i = 0; i < PORTS; i++) begin : ports
    falcon_core_port #(
        .ENTRIES      (ENTRIES),
        .CORE_JOBS    (i != 0 && i <= SIGNERS ? SIGNER_JOBS : OTHER_JOBS),
        .HOLDS_SECRETS(i != 0),
        .RESETS_CORE  (i != 0 && RESET_AFTER_ZEROIZE),
        .VERIFIES     (i > SIGNERS + KEYGENS)
    ) port (
        .clk_i,
        .rst_ni,
        .idle_o          (port_idle[i]),
        .route_i         (route[i]),
        .route_entry_i   (read_entry[DISPATCHER]),
        .route_effects_i (route_effects),
        .youngest_o      (read_entry[i]),
        .want_o          (want[i]),
        .first_o         (first[i]),
        .errand_o        (errand[i]),
        .grant_i         (grant[i]),
        .grant_beats_i   (grant_beats),
        .grant_last_i    (grant_last),
        .beat_i          (beat[i]),
        .beat_data_i     (beat_data),
        .beat_failed_i   (beat_failed),
        .beat_blank_i    (beat == 0),
        .needs_blanks_o  (needs_blanks[i]),
        .job_data_o      (job_data[i]),
        .job_valid_o     (job_valid[i]),
        .job_ready_i     (job_ready[i]),
        .reset_core_o    (reset_core[i]),
        .result_taken_i  (result_valid[i] && result_ready[i]),
        .result_data_i   (result_data[i]),
        .oldest_o        (written_entry[i]),
        .result_due_o    (result_due[i]),
        .discard_o       (discard[i]),
        .written_i       (written[i]),
        .write_failed_i  (write_failed),
        .written_status_i(written_status),
        .finish_o        (finish[i]),
        .outcome_o       (outcomes[i]),
        .finish_taken_i  (finish_taken[i])
    );
  end

  falcon_cores #(
      .SIGNERS  (SIGNERS),
      .KEYGENS  (KEYGENS),
      .VERIFIERS(VERIFIERS)
  ) cores (
      .clk_i,
      .rst_ni,
      .reset_i       (reset_core),
      .job_data_i    (job_data),
      .job_valid_i   (job_valid),
      .job_ready_o   (job_ready),
      .result_data_o (result_data[PORTS-1:0]),
      .result_valid_o(result_valid[PORTS-1:0]),
      .result_ready_i(result_ready[PORTS-1:0])
  );

  falcon_writer #(
      .ENTRY_BITS(ENTRY_BITS),
      .CLIENTS   (RING_WRITES + 1)
  ) writer (
      .bus_idle_o          (writes_idle),
      .idle_o              (writer_idle),
      .result_due_i        (result_due),
      .discard_i           (discard),
      .entry_i             (written_entry),
      .completion_address_i(completion_address),
      .result_data_i       (result_data),
      .result_valid_i      (result_valid),
      .result_ready_o      (result_ready),
      .written_o           (written),
      .failed_o            (write_failed),
      .status_o            (written_status),
      .look_up_o           (writer_looks),
      .look_up_entry_o     (writer_entry),
      .buffer_i            (writer_buffer),
      .*
  );

  // A completion stays in the rings' register until it is written.
  logic unused;
  assign unused = result_ready[RING_WRITES];

endmodule
