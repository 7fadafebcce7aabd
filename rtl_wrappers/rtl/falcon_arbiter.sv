// Round robin. On choose_i, chosen_o becomes next_o, the first requester after it.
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
    output logic [ BITS-1:0] next_o,
    output logic [ BITS-1:0] chosen_o
);

  always_comb begin
    next_o = chosen_o;
    for (int i = COUNT - 1; i >= 0; i--) if (request_i[i]) next_o = BITS'(i);
    for (int i = COUNT - 1; i > 0; i--) if (request_i[i] && BITS'(i) > chosen_o) next_o = BITS'(i);
  end

  always_ff @(posedge clk_i) begin
    if (choose_i) chosen_o <= next_o;
    if (!rst_ni) chosen_o <= '0;
  end

endmodule
