// Round robin. On choose_i, chosen_o becomes the next requester after the one that it names now.
module falcon_arbiter
  import falcon_accel_pkg::*;
#(
    parameter  int unsigned COUNT = 2,
    localparam int unsigned BITS  = index_bits(COUNT)
) (
    input  logic             clk_i,
    input  logic             rst_ni,
    input  logic [COUNT-1:0] request_i,
    input  logic             choose_i,
    output logic [ BITS-1:0] chosen_o
);

  logic [BITS-1:0] next;

  always_comb begin
    next = chosen_o;
    for (int i = COUNT - 1; i >= 0; i--) if (request_i[i]) next = BITS'(i);
    for (int i = COUNT - 1; i > 0; i--) if (request_i[i] && BITS'(i) > chosen_o) next = BITS'(i);
  end

  always_ff @(posedge clk_i) begin
    if (choose_i) chosen_o <= next;
    if (!rst_ni) chosen_o <= '0;
  end

endmodule
