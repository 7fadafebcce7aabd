// The write half of the AXI4 master. It takes one result at a time, from the cores' ports in turn.
// The rings take their turn after them, with a completion, which is a single word.
//
// A result's header gives its length, so one that does not fit is refused before a word is written.
// A burst starts only when all its data is buffered: the bus never waits for a core, and an abort
// can always drain it. The buffer is wiped while the last response is on its way.
module falcon_writer
  import falcon_accel_pkg::*;
  import falcon_job_pkg::*;
#(
    parameter  int unsigned ENTRY_BITS = 7,
    parameter  int unsigned CLIENTS = 2,
    localparam int unsigned RINGS = CLIENTS - 1
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  logic halt_i,      // start no burst
    output logic bus_idle_o,
    output logic idle_o,

    input  logic  [CLIENTS-1:0]                 result_due_i,
    input  logic  [CLIENTS-1:0]                 discard_i,
    input  logic  [CLIENTS-1:0][ENTRY_BITS-1:0] entry_i,
    input  word_address_t                       completion_address_i,
    input  word_t [CLIENTS-1:0]                 result_data_i,
    input  logic  [CLIENTS-1:0]                 result_valid_i,
    output logic  [CLIENTS-1:0]                 result_ready_o,

    output logic [CLIENTS-1:0] written_o,
    output logic               failed_o,   // the status is the writer's, not the core's
    output status_t            status_o,

    output logic                  look_up_o,
    output logic [ENTRY_BITS-1:0] look_up_entry_o,
    input  result_buffer_t        buffer_i,

    output logic [63:0] awaddr_o,
    output logic [ 7:0] awlen_o,
    output logic        awvalid_o,
    input  logic        awready_i,
    output word_t       wdata_o,
    output logic        wlast_o,
    output logic        wvalid_o,
    input  logic        wready_i,
    input  logic        berror_i,
    input  logic        bvalid_i    // BREADY is always high
);

  localparam int unsigned BUFFER_WORDS = 2 * BURST_WORDS;
  localparam int unsigned MAX_OPEN_BURSTS = 4;

  typedef enum logic [2:0] {
    RESET,
    CHOOSE,
    PEEK,
    CHECK,
    COPY,
    FLUSH,
    SETTLE
  } state_t;

  state_t state;
  logic [index_bits(CLIENTS)-1:0] client;
  logic [CLIENTS-1:0] offered, next_client;
  logic [CLIENTS-1:0] heard;  // the client, while its result is taken; decoded early for the clock

  always_ff @(posedge clk_i) offered <= rst_ni ? result_due_i & result_valid_i & ~written_o : '0;

  falcon_arbiter #(
      .COUNT(CLIENTS)
  ) arbiter (
      .clk_i,
      .rst_ni,
      .request_i(offered),
      .choose_i (state == CHOOSE),
      .next_o   (next_client),
      .chosen_o (client)
  );

  logic for_rings, buffered, has_room, copies, taken, keeps, flushed;
  logic [$clog2(BUFFER_WORDS):0] level;
  logic [$clog2(BUFFER_WORDS)+1:0] pushed, popped, wiped;
  word_t word;

  assign level = $bits(level)'(pushed - popped);
  assign look_up_o = state == PEEK;
  assign look_up_entry_o = entry_i[client];
  assign copies = state == COPY && has_room;
  assign result_ready_o = copies ? heard : '0;
  assign taken = copies && (heard & result_valid_i) != 0;
  assign keeps = copies && (heard & result_valid_i & ~discard_i) != 0;

  always_comb begin
    word = '0;
    for (int i = 0; i < CLIENTS; i++) word |= heard[i] ? result_data_i[i] : '0;
  end

  result_words_t left, result_words;
  logic [12:0] first_words, second_words;
  logic [1:0] odd_words;  // the header and the sections' last, partial words
  logic too_large, bus_error, sent_damage;

  falcon_secret_fifo #(
      .DEPTH(BUFFER_WORDS)
  ) buffer (
      .clk_i,
      .rst_ni,
      // GUARD: capacity
      .push_i   (keeps && !too_large),
      .data_i   (word),
      .blank_i  (heard == 0),
      .pop_i    (wvalid_o && wready_i),
      .valid_o  (buffered),
      .data_o   (wdata_o),
      .damaged_o(sent_damage),
      .pushed_o (pushed),
      .popped_o (popped),
      .wiped_o  (wiped)
  );

  // verilator lint_off UNUSEDSIGNAL
  result_t header;  // part of it is always zero
  // verilator lint_on UNUSEDSIGNAL
  status_t core_status;
  logic is_wiped, settled;

  assign header = word;
  assign result_words =
      result_words_t'(first_words) + result_words_t'(second_words) + result_words_t'(odd_words);
  assign flushed = state == FLUSH && !buffered;
  // GUARD: wait_for_response, wait_for_output_wipe
  assign settled = is_wiped && bus_idle_o;
  assign idle_o = state == CHOOSE;
  assign written_o = CLIENTS'(state == SETTLE && settled) << client;
  assign failed_o = too_large || bus_error;
  assign status_o = too_large ? STATUS_RESULT_TOO_LARGE :
                    bus_error ? STATUS_BUS_WRITE_ERROR : core_status;

  always_ff @(posedge clk_i) begin
    has_room <= level < $bits(level)'(BUFFER_WORDS - 1);  // whatever is taken in this cycle
    is_wiped <= !buffered && wiped == popped;
    // GUARD: write_error
    if (bvalid_i && berror_i && !bus_idle_o) bus_error <= 1'b1;
    if (sent_damage && !for_rings) bus_error <= 1'b1;  // what reached memory is not the result
    case (state)
      CHOOSE:  if (offered != 0) {state, heard} <= {PEEK, next_client};
      PEEK: begin
        for_rings <= client == $bits(client)'(RINGS);
        core_status <= header.status;
        {first_words, second_words} <= {header.first_bytes[15:3], header.second_bytes[15:3]};
        odd_words <= 2'd1 + 2'(header.first_bytes[2:0] != 0) + 2'(header.second_bytes[2:0] != 0);
        state <= CHECK;
      end
      CHECK: begin
        left <= for_rings ? 1 : result_words;
        too_large <= !for_rings && !discard_i[client] && result_words > buffer_i.words;
        bus_error <= 1'b0;
        state <= COPY;
      end
      COPY: begin
        if (taken) left <= left - 1'b1;
        if (taken && left == 1) {state, heard} <= {FLUSH, CLIENTS'(0)};
      end
      FLUSH:   if (flushed) state <= SETTLE;
      default: if (settled) state <= CHOOSE;
    endcase
    if (!rst_ni) {state, heard, is_wiped} <= {RESET, CLIENTS'(0), 1'b0};
  end

  word_address_t base, address;
  result_words_t sent;  // the words whose address the bus has taken
  logic [3:0] word_in_block;  // of base + sent, kept apart for the sake of the clock
  beats_t longest, beats, burst_beats, beats_left;
  logic [$clog2(MAX_OPEN_BURSTS):0] open_bursts;
  logic fills_burst, starts, answered;

  assign base = for_rings ? completion_address_i : buffer_i.address;
  // GUARD: write_boundary
  assign longest = words_to_boundary(word_in_block);
  assign fills_burst = level >= $bits(level)'(longest);
  assign beats = fills_burst ? longest : beats_t'(level);
  // GUARD: halt_writes
  assign starts = buffered && (fills_burst || state == FLUSH) && !awvalid_o && !wvalid_o &&
      !halt_i && !open_bursts[$clog2(MAX_OPEN_BURSTS)];
  assign answered = bvalid_i && !bus_idle_o;

  assign bus_idle_o = open_bursts == 0;
  assign awaddr_o = {address, 3'b000};
  assign awlen_o = {3'b000, burst_beats - 1'b1};
  // GUARD: wlast
  assign wlast_o = beats_left == 1;

  always_ff @(posedge clk_i) begin
    if (state == CHECK) {sent, word_in_block} <= {result_words_t'(0), base[3:0]};
    // GUARD: awvalid_holds
    if (awvalid_o && awready_i) begin
      sent <= sent + result_words_t'(burst_beats);
      word_in_block <= word_in_block + burst_beats[3:0];
      awvalid_o <= 1'b0;
    end
    // GUARD: wvalid_holds
    if (wvalid_o && wready_i) begin
      beats_left <= beats_left - 1'b1;
      wvalid_o   <= !wlast_o;
    end
    if (starts) begin
      address <= base + word_address_t'(sent);
      {awvalid_o, wvalid_o, burst_beats, beats_left} <= {2'b11, beats, beats};
    end
    if (starts != answered) open_bursts <= open_bursts + (answered ? '1 : 1);
    // GUARD: reset_of_bursts
    if (!rst_ni) {awvalid_o, wvalid_o, open_bursts} <= '0;
  end

endmodule
