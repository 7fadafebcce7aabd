// The read half of the AXI4 master. It serves its clients in turn, one burst each: the cores'
// ports, which want whole jobs; the dispatcher, which wants headers; and the rings, which want
// descriptors.
//
// A client asks only when it has room for a whole burst. Read data therefore never waits for a
// core, and a slow core delays no other.
//
// A port's first burst is not on the bus. It is the header that the dispatcher checked, or that of
// the wrapper's own ZEROIZE job. The sections of a check lie apart, and are read one after the
// other.
module falcon_reader
  import falcon_accel_pkg::*;
  import falcon_job_pkg::*;
#(
    parameter  int unsigned ENTRY_BITS = 7,
    parameter  int unsigned SIGNERS = 1,
    parameter  int unsigned KEYGENS = 1,
    parameter  int unsigned CLIENTS = 3,
    localparam int unsigned RINGS = CLIENTS - 1
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  logic halt_i,          // start no burst
    input  logic needs_blanks_i,  // a port needs cycles without a beat
    output logic bus_idle_o,

    // A client holds these steady from want_i until its grant.
    input  logic    [CLIENTS-1:0]                 want_i,
    input  logic    [CLIENTS-1:0]                 first_i,
    input  errand_t [CLIENTS-1:0]                 errand_i,
    input  logic    [CLIENTS-1:0][ENTRY_BITS-1:0] entry_i,
    input  page_t                                 submission_page_i,
    input  descriptor_offset_t                    descriptor_offset_i,
    output logic    [CLIENTS-1:0]                 grant_o,
    output beats_t                                grant_beats_o,
    output logic                                  grant_last_o,

    // The data is zero unless a good beat is announced.
    output logic [CLIENTS-1:0] beat_o,
    output word_t              beat_data_o,
    output logic               beat_parity_o,
    output logic               beat_failed_o,

    output logic                  look_up_o,
    output logic [ENTRY_BITS-1:0] look_up_entry_o,
    input  job_record_t           record_i,
    output logic [ENTRY_BITS+1:0] header_index_o,
    input  word_t                 header_word_i,

    output logic [63:0] araddr_o,
    output logic [ 7:0] arlen_o,
    output logic        arvalid_o,
    input  logic        arready_i,
    input  word_t       rdata_i,
    input  logic        rerror_i,
    input  logic        rlast_i,
    input  logic        rvalid_i,
    output logic        rready_o
);

  localparam int unsigned CLIENT_BITS = index_bits(CLIENTS);
  localparam int unsigned MAX_OPEN_BURSTS = 8;

  typedef enum logic [2:0] {
    CHOOSE,
    RECALL,
    SELECT,
    LOCATE,
    MEASURE,
    GRANT,
    REQUEST,
    REPLAY
  } state_t;

  state_t state;
  logic [CLIENT_BITS-1:0] client;

  falcon_arbiter #(
      .COUNT(CLIENTS)
  ) arbiter (
      .clk_i,
      .rst_ni,
      .request_i(want_i),
      .choose_i (state == CHOOSE),
      .next_o   (),
      .chosen_o (client)
  );

  // For each client's errand: the part that it has reached, and the words of that granted so far.
  part_t parts[2**CLIENT_BITS];
  job_words_t offsets[2**CLIENT_BITS];
  part_t part, next_part;  // PART_FIRST follows the last
  job_words_t offset, part_words, length, left;
  logic signed [30:0] reach;  // from the job's, the result's or the ring's address to the burst's
  word_address_t base, address;
  errand_t errand;
  logic [ENTRY_BITS-1:0] entry;
  logic [1:0] replayed;
  logic replays, for_rings, ends_part, ends_replay, granted;
  beats_t longest;

  logic burst_open;
  logic [CLIENT_BITS-1:0] receiver;
  logic [$clog2(MAX_OPEN_BURSTS):0] open_bursts;

  logic signed [30:0] selected_start;
  job_words_t selected_words;
  part_t selected_next;

  falcon_check_parts check_parts (
      .part_i (part),
      .record_i,
      .plan_i (plan_t'(header_word_i)),
      .start_o(selected_start),
      .words_o(selected_words),
      .next_o (selected_next)
  );

  assign base = for_rings ? {submission_page_i, 9'd0} :
      part inside {PART_RESULT_HEADER, PART_SIGNATURE} ? record_i.result.address :
      record_i.job.address;
  assign length = !for_rings && part == PART_FIRST && errand == READ_JOB ? record_i.job.words :
      part_words;
  assign look_up_o = state == RECALL;
  assign look_up_entry_o = entry_i[client];
  assign header_index_o = look_up_o ? {look_up_entry_o, 2'(PLAN_INDEX)} :
      {entry, state == REPLAY ? replayed + 2'd1 : 2'd0};

  // GUARD: read_boundary
  assign longest = replays ? beats_t'(JOB_HEADER_WORDS) : words_to_boundary(address[3:0]);
  // GUARD: halt_reads
  assign granted = state == GRANT && !halt_i && !open_bursts[$clog2(MAX_OPEN_BURSTS)];
  assign grant_o = CLIENTS'(granted) << client;
  assign grant_last_o = ends_part && next_part == PART_FIRST;
  assign ends_replay = replayed == 2'(JOB_HEADER_WORDS - 1);

  always_ff @(posedge clk_i) begin
    if (granted) parts[client] <= ends_part ? next_part : part;
    if (granted) offsets[client] <= ends_part ? '0 : offset + job_words_t'(grant_beats_o);
  end

  always_ff @(posedge clk_i) begin
    case (state)
      CHOOSE:  if (want_i != 0) state <= RECALL;
      RECALL: begin
        {entry, errand} <= {entry_i[client], errand_i[client]};
        offset <= first_i[client] ? '0 : offsets[client];
        reach <= client == CLIENT_BITS'(RINGS) ? 31'(descriptor_offset_i) :
            first_i[client] ? '0 : 31'(offsets[client]);
        part <= first_i[client] ? PART_FIRST : parts[client];
        part_words <= job_words_t'(client == CLIENT_BITS'(RINGS) ? JOB_DESCRIPTOR_WORDS :
                                   JOB_HEADER_WORDS);
        next_part <= errand_i[client] == READ_CHECK ? PART_KEY :
            errand_i[client] == READ_HEADERS ? PART_RESULT_HEADER : PART_FIRST;
        replays <= first_i[client] && !(errand_i[client] inside {READ_HEADER, READ_HEADERS});
        for_rings <= client == CLIENT_BITS'(RINGS);
        state <= first_i[client] || parts[client] == PART_FIRST ? LOCATE : SELECT;
      end
      SELECT: begin
        {reach, part_words, next_part} <= {reach + selected_start, selected_words, selected_next};
        state <= LOCATE;
      end
      LOCATE: begin
        address <= base + word_address_t'(reach);
        left <= length - offset;
        state <= MEASURE;
      end
      MEASURE: begin
        ends_part <= left <= job_words_t'(longest);
        // GUARD: read_end
        grant_beats_o <= left <= job_words_t'(longest) ? beats_t'(left) : longest;
        replayed <= '0;
        state <= GRANT;
      end
      GRANT:   if (granted) state <= replays ? REPLAY : REQUEST;
      // GUARD: arvalid_holds
      REQUEST: if (arready_i) state <= CHOOSE;
      REPLAY: begin
        replayed <= replayed + 1'b1;
        if (ends_replay) state <= CHOOSE;
      end
    endcase
    if (!rst_ni) state <= CHOOSE;
  end

  assign arvalid_o = state == REQUEST;
  assign araddr_o = {address, 3'b000};
  assign arlen_o = {3'b000, grant_beats_o - 1'b1};

  // One ID is used, so bursts are answered in the order of this queue.
  logic received, will_replay;
  assign will_replay = granted && replays || state == REPLAY && !ends_replay;
  assign received = rvalid_i && rready_o && burst_open;
  assign bus_idle_o = !burst_open;

  always_ff @(posedge clk_i) begin
    // GUARD: gaps_for_wiping
    rready_o <= !will_replay && (!needs_blanks_i || !received);
  end

  falcon_fifo #(
      .WIDTH(CLIENT_BITS),
      .DEPTH(MAX_OPEN_BURSTS)
  ) receivers (
      .clk_i,
      .rst_ni,
      .push_i (granted && !replays),
      .data_i (client),
      .pop_i  (received && rlast_i),
      .valid_o(burst_open),
      .data_o (receiver),
      .level_o(open_bursts)
  );

  // The first word of the wrapper's own job; the other two are zero.
  // verilator lint_off UNUSEDSIGNAL
  header0_t load, zeroize;  // of the load, only the key's slot and handle matter
  // verilator lint_on UNUSEDSIGNAL

  assign load = errand == WIPE_KEY ? header_word_i : '0;
  assign zeroize = '{
          version: 8'(JOB_VERSION),
          opcode: zeroize_of(kind_of_port(32'(client), SIGNERS, KEYGENS)),
          flags: load.flags & FLAG_KEY_SLOT,
          key_handle: load.key_handle,
          default: 0
      };

  always_ff @(posedge clk_i) begin
    // GUARD: blank_beats
    {beat_o, beat_data_o, beat_parity_o, beat_failed_o} <= '0;
    if (rst_ni && state == REPLAY) begin
      beat_o <= CLIENTS'(1) << client;
      if (errand inside {READ_JOB, READ_CHECK}) beat_data_o <= header_word_i;
      else if (replayed == 0) beat_data_o <= zeroize;
    end else if (rst_ni && received) begin
      beat_o <= CLIENTS'(1) << receiver;
      beat_failed_o <= rerror_i;
      if (!rerror_i) {beat_data_o, beat_parity_o} <= {rdata_i, ^rdata_i};
    end
  end

endmodule
