// A stream between two units, or at a port. It holds at least DEPTH words, and passes one a cycle
// (with DEPTH 1, one in two cycles). Every output is a flip-flop, so neither side's handshake depends
// on the other within a cycle. `push` needs `has_room`, and `pop` needs `has_word`.
//
// Words may be secrets. A register is cleared as its word leaves. After `scrub`, the memory is swept
// as soon as it is empty, and has no room meanwhile. The sweep stores whatever is at `word`, which
// comes from the unit that has just been scrubbed; forcing zeros would cost a LUT a bit.
module open_hls_fifo #(
    parameter WIDTH = 64,
    parameter DEPTH = 2,  // up to 2: flip-flops; up to 64: LUT RAM; more: block RAM
    parameter SCRUBS = 0
) (
    input wire clk,
    input wire rst_n,
    input wire scrub,
    input wire [WIDTH-1:0] word,
    input wire push,
    output reg has_room,
    output reg [WIDTH-1:0] head,
    input wire pop,
    output reg has_word
);
  wire advance = pop || !has_word;
  wire [WIDTH-1:0] next;  // what takes the head's place
  wire has_next;

  initial has_word = 1'b0;
  initial has_room = 1'b1;
  always @(posedge clk) begin
    if (advance) begin
      // The LUT that chooses a register's word has room for the mask. As a choice it would become
      // the flip-flops' reset, which is a gate later than `advance`.
      if (DEPTH == 2) head <= next & {WIDTH{has_next}};
      else head <= has_next ? next : {WIDTH{1'b0}};
      has_word <= has_next;
    end
    if (!rst_n) has_word <= 1'b0;
  end

  generate
    if (DEPTH == 1) begin : single
      wire unused = scrub && SCRUBS != 0;

      assign next = word;
      assign has_next = push;
      always @(posedge clk) has_room <= !rst_n || advance && !push;
    end else if (DEPTH == 2) begin : registers
      reg [WIDTH-1:0] spare;
      wire unused = scrub && SCRUBS != 0;

      assign next = has_room ? word : spare;
      assign has_next = push || !has_room;
      always @(posedge clk) begin
        if (advance) spare <= {WIDTH{1'b0}};
        else if (push) spare <= word;
        if (advance) has_room <= 1'b1;  // through the flip-flop's set pin, with no further gate
        else has_room <= !rst_n || has_room && !push;
      end
    end else begin : memory
      localparam BITS = $clog2(DEPTH);
      localparam [BITS:0] ONE = 1, SIZE = ONE << BITS;

      reg [BITS:0] written, fetched;  // counts of words
      reg is_to_sweep, sweeping;
      wire [BITS:0] level = written - fetched;
      wire is_stored = written != fetched && !sweeping;
      wire is_empty = !is_stored && !has_next;
      wire fetch;
      // It first shuts out further words, since `push` comes too late in the cycle to decide on.
      wire wants_sweep = SCRUBS != 0 && is_to_sweep && !sweeping && is_empty;
      wire starts_sweep = wants_sweep && !has_room;
      wire ends_sweep = &written[BITS-1:0];
      wire store = push || sweeping;

      initial {written, fetched, is_to_sweep, sweeping} = 0;
      always @(posedge clk) begin
        if (store) written <= written + ONE;
        if (fetch) fetched <= fetched + ONE;
        has_room <= !level[BITS] && !(push && level == SIZE - ONE) && !wants_sweep && !sweeping;
        is_to_sweep <= SCRUBS != 0 && rst_n && (scrub || is_to_sweep && !starts_sweep);
        sweeping <= SCRUBS != 0 && rst_n && (starts_sweep || sweeping && !ends_sweep);
        if (!rst_n || starts_sweep || sweeping && ends_sweep) {written, fetched} <= 0;
        if (!rst_n) has_room <= 1'b1;
      end

      if (DEPTH <= 64) begin : luts
        (* ram_style = "distributed" *) reg [WIDTH-1:0] words[0:SIZE-1];

        assign fetch = is_stored && advance;
        assign has_next = is_stored;
        assign next = words[fetched[BITS-1:0]];
        always @(posedge clk) if (store) words[written[BITS-1:0]] <= word;
      end else begin : blocks
        (* ram_style = "block", cascade_height = 1, no_rw_check *) reg [WIDTH-1:0] words[0:SIZE-1];
        reg [WIDTH-1:0] q;
        reg has_q;

        assign fetch = is_stored && (advance || !has_q);
        assign has_next = has_q;
        assign next = q;
        initial has_q = 1'b0;
        always @(posedge clk) if (store) words[written[BITS-1:0]] <= word;
        always @(posedge clk)
          if (fetch || sweeping) q <= sweeping ? {WIDTH{1'b0}} : words[fetched[BITS-1:0]];
        always @(posedge clk) has_q <= rst_n && (fetch || has_q && !advance);
      end
    end
  endgenerate
endmodule
