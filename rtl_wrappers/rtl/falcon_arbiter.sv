// Round robin. next_o marks the first requester after chosen_o, which choose_i makes the chosen.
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
    output logic [COUNT-1:0] next_o,
    output logic [ BITS-1:0] chosen_o
);

  logic [COUNT-1:0] later;  // those after chosen_o. It is a cycle late, but a turn takes longer.
  logic [2*COUNT-1:0] in_turn, first;
  logic [BITS-1:0] next;

  // A carry chain finds the lowest one. Gates would take a LUT for every other requester.
  assign in_turn = {request_i, request_i & later};
  assign first = in_turn & -in_turn;
  assign next_o = first[COUNT-1:0] | first[2*COUNT-1:COUNT];

  always_comb begin
    next = '0;
    for (int i = 0; i < COUNT; i++) if (next_o[i]) next |= BITS'(i);
  end

  always_ff @(posedge clk_i) begin
    for (int i = 0; i < COUNT; i++) later[i] <= i > int'(chosen_o);
    if (choose_i) chosen_o <= next;
    if (!rst_ni) chosen_o <= '0;
  end

endmodule
