// A first-word-fall-through queue in LUT memory. The user never pushes a full one and never pops an
// empty one.
module falcon_fifo #(
    parameter int unsigned WIDTH = 1,
    parameter int unsigned DEPTH = 2,  // a power of two
    localparam int unsigned POINTER_BITS = $clog2(DEPTH)
) (
    input logic clk_i,
    input logic rst_ni,

    input logic             push_i,
    input logic [WIDTH-1:0] data_i,

    input  logic                  pop_i,
    output logic                  valid_o,
    output logic [     WIDTH-1:0] data_o,
    output logic [POINTER_BITS:0] level_o
);

  logic [WIDTH-1:0] entries[DEPTH];
  logic [POINTER_BITS-1:0] head, tail;

  assign data_o = entries[head];

  always_ff @(posedge clk_i) if (push_i) entries[tail] <= data_i;

  always_ff @(posedge clk_i) begin
    if (push_i) tail <= tail + 1'b1;
    if (pop_i) head <= head + 1'b1;
    if (push_i != pop_i) begin
      level_o <= level_o + {{POINTER_BITS{pop_i}}, 1'b1};
      valid_o <= push_i || level_o != 1;
    end
    if (!rst_ni) {head, tail, level_o, valid_o} <= '0;
  end

endmodule
