// A queue for words that may be keys or seeds. A word that has left is overwritten, either by a
// later one or by zeros, and after a reset so is every word.
//
// The zeros come through data_i, in the cycles where blank_i vouches for them. That spares each
// queue a row of 64 gates.
module falcon_secret_fifo
  import falcon_accel_pkg::*;
#(
    parameter  int unsigned DEPTH = 32,  // a power of two
    localparam int unsigned BITS  = $clog2(DEPTH)
) (
    input logic clk_i,
    input logic rst_ni,

    input logic  push_i,
    input word_t data_i,
    input logic  blank_i,

    input  logic  pop_i,
    output logic  valid_o,
    output word_t data_o,
    output logic  damaged_o,  // the word that left in the last cycle had the wrong parity

    // Running counts of the words that have entered, left and been overwritten. A reset sets the
    // first two to zero, and the third to -DEPTH.
    output logic [BITS+1:0] pushed_o,
    output logic [BITS+1:0] popped_o,
    output logic [BITS+1:0] wiped_o
);

  // One bit for the whole word would be the wrapper's longest path, and LUT memory has room for
  // four.
  function automatic logic [3:0] parity_of(word_t word);
    return {^word[63:48], ^word[47:32], ^word[31:16], ^word[15:0]};
  endfunction

  logic [$bits(word_t)+3:0] words[DEPTH];
  logic [3:0] parity;
  logic blanks, overwrites;
  logic [BITS-1:0] written;

  assign blanks = blank_i && !push_i && wiped_o != popped_o;
  assign overwrites = push_i && pushed_o[BITS:0] == {!wiped_o[BITS], wiped_o[BITS-1:0]};
  assign written = push_i ? pushed_o[BITS-1:0] : wiped_o[BITS-1:0];
  assign {parity, data_o} = words[popped_o[BITS-1:0]];

  always_ff @(posedge clk_i) begin
    // GUARD: wipe_buffers
    if (push_i || blanks) words[written] <= {parity_of(data_i), data_i};
  end

  always_ff @(posedge clk_i) begin
    // GUARD: buffer_parity
    damaged_o <= pop_i && parity != parity_of(data_o);
    if (push_i) pushed_o <= pushed_o + 1'b1;
    if (pop_i) popped_o <= popped_o + 1'b1;
    if (blanks || overwrites) wiped_o <= wiped_o + 1'b1;
    valid_o <= push_i || (pop_i ? pushed_o != popped_o + 1'b1 : valid_o);
    if (!rst_ni) begin
      {pushed_o, popped_o, valid_o, damaged_o} <= '0;
      // GUARD: wipe_after_reset
      wiped_o <= -(BITS + 2)'(DEPTH);
    end
  end

endmodule
