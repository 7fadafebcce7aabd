// y = the low WIDTH bits of the binary64 a, truncated to a 64-bit signed integer, one enabled
// clock edge later. docs/float-operators.md has the contract.
module open_hls_dptosi #(
    parameter WIDTH = 64  // 1 to 64
) (
    input wire clk,
    input wire ce,
    input wire [63:0] a,
    output reg [WIDTH-1:0] y
);
  always @(posedge clk)
    if (ce) begin : shift_and_negate
      reg [5:0] distance;
      reg [63:0] bits;

      distance = 6'd62 - a[57:52];  // 1086 - exponent, for exponents that are in range
      bits = {1'b1, a[51:0], 11'd0} >> {distance[5:4], 4'd0};
      bits = bits >> {distance[3:2], 2'd0};
      bits = bits >> distance[1:0];
      if (!a[62] && a[61:52] != 10'h3FF) y <= 0;
      else y <= (bits[WIDTH-1:0] ^ {WIDTH{a[63]}}) - {WIDTH{a[63]}};
    end
endmodule
