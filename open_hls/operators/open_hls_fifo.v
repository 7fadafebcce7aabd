// A stream between two units, or at a port. It holds at least DEPTH words, and passes one a cycle
// (with DEPTH 1, one in two cycles). Every output is a flip-flop, so neither side's handshake depends
// on the other within a cycle. `push` needs `has_room`, and `pop` needs `has_word`.
//
// `push` and `pop` come late in the cycle, behind a unit's stall. So each passes at most one gate on
// its way to a wide enable or reset, and no such signal can be made from another: a mapper that
// saves area would chain them.
//
// Words may be secrets. A register is cleared once its word has left. After `scrub`, the memory is
// swept as soon as it is empty, and has no room meanwhile. The sweep stores whatever is at `word`,
// which comes from the unit that has just been scrubbed; forcing zeros would cost a LUT a bit.
// It starts at row 0, so that what it leaves does not show how many words have passed.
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
  initial has_word = 1'b0;
  initial has_room = 1'b1;

  generate
    if (DEPTH == 1) begin : single
      wire unused = scrub && SCRUBS != 0;

      always @(posedge clk)
        if (pop || !rst_n) {head, has_word, has_room} <= {{WIDTH{1'b0}}, 2'b01};
        else if (push) {head, has_word, has_room} <= {word, 2'b10};
    end else if (DEPTH == 2) begin : registers
      reg [WIDTH-1:0] spare;
      reg has_spare;  // !has_room, which a whole word's load would make late for the unit's stall
      wire advance = pop || !has_word;
      wire unused = scrub && SCRUBS != 0;

      initial has_spare = 1'b0;
      always @(posedge clk) begin
        if (advance) begin
          head <= word & {WIDTH{push}} | spare & {WIDTH{has_spare}};
          has_word <= push || has_spare;
        end
        if (!rst_n) has_word <= 1'b0;
        if (advance) spare <= {WIDTH{1'b0}};
        else if (push) spare <= word;
        if (advance) {has_room, has_spare} <= 2'b10;
        else if (push || !rst_n) {has_room, has_spare} <= {!rst_n, rst_n};
      end
    end else begin : memory
      localparam BITS = $clog2(DEPTH);
      localparam [BITS:0] ONE = 1, SIZE = ONE << BITS;

      reg [BITS:0] written, fetched;  // counts of words
      reg is_to_sweep, sweeping;
      wire [WIDTH-1:0] next;  // what takes the head's place
      wire has_next;
      wire advance = pop || !has_word;
      wire [BITS:0] level = written - fetched;
      wire is_stored = written != fetched && !sweeping;
      wire is_empty = !is_stored && !has_next;
      // It first shuts out further words, since `push` comes too late in the cycle to decide on.
      wire wants_sweep = SCRUBS != 0 && is_to_sweep && !sweeping && is_empty;
      wire starts_sweep = wants_sweep && !has_room;
      wire ends_sweep = sweeping && level[BITS];
      wire store = push || sweeping;

      initial {written, fetched, is_to_sweep, sweeping} = 0;
      always @(posedge clk) begin
        if (store) written <= written + ONE;
        if (advance) {head, has_word, fetched} <= {next, has_next, fetched + {{BITS{1'b0}}, is_stored}};
        if (DEPTH <= 64 && !has_word && !has_next) head <= {WIDTH{1'b0}};
        has_room <= !level[BITS] && !(push && level == SIZE - ONE) && !wants_sweep && !sweeping;
        is_to_sweep <= SCRUBS != 0 && rst_n && (scrub || is_to_sweep && !starts_sweep);
        sweeping <= SCRUBS != 0 && rst_n && (starts_sweep || sweeping && !ends_sweep);
        if (!rst_n || starts_sweep || ends_sweep) {written, fetched} <= 0;
        if (!rst_n) {has_word, has_room} <= 2'b01;
      end

      if (DEPTH <= 64) begin : luts
        (* ram_style = "distributed" *) reg [WIDTH-1:0] words[0:SIZE-1];
        integer row;

        // The row behind the last word shows at the head for a cycle, and must not be unknown.
        initial for (row = 0; row < SIZE; row = row + 1) words[row] = 0;
        assign {next, has_next} = {words[fetched[BITS-1:0]], is_stored};
        always @(posedge clk) if (store) words[written[BITS-1:0]] <= word;
      end else begin : blocks
        (* ram_style = "block", cascade_height = 1, no_rw_check *) reg [WIDTH-1:0] words[0:SIZE-1];
        reg [WIDTH-1:0] q;
        reg has_q;

        assign {next, has_next} = {q, has_q};
        initial has_q = 1'b0;
        always @(posedge clk) if (store) words[written[BITS-1:0]] <= word;
        always @(posedge clk) if (advance) q <= is_stored ? words[fetched[BITS-1:0]] : {WIDTH{1'b0}};
        always @(posedge clk)
          if (!rst_n) has_q <= 1'b0;
          else if (advance) has_q <= is_stored;
      end
    end
  endgenerate
endmodule
