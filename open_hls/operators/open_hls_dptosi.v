// y = the low WIDTH bits of the binary64 a, truncated to a 64-bit signed integer, one enabled
// clock edge later. docs/float-operators.md has the contract. The negation follows the register.
module open_hls_dptosi #(
    parameter WIDTH = 64  // 1 to 64
) (
    input wire clk,
    input wire clear,
    input wire ce,
    input wire [63:0] a,
    output wire [WIDTH-1:0] y
);
  reg [WIDTH-1:0] magnitude;
  reg is_negative;

  // A chain of tests maps to one LUT a bit; `>>` takes up to two.
  function automatic [63:0] lower(input [63:0] bits, input [1:0] steps, input integer step);
    lower = steps == 0 ? bits : steps == 1 ? bits >> step
          : steps == 2 ? bits >> 2 * step : bits >> 3 * step;
  endfunction

  always @(posedge clk)
    if (ce || clear) begin : shift_logic
      reg [5:0] distance;
      reg [63:0] bits;

      distance = ~(a[57:52] + 6'd1);  // 1086 - exponent, for exponents that are in range
      bits = lower({1'b1, a[51:0], 11'd0}, distance[5:4], 16);
      bits = lower(lower(bits, distance[3:2], 4), distance[1:0], 1);
      magnitude <= clear || !a[62] && a[61:52] != 10'h3FF ? 0 : bits[WIDTH-1:0];
      is_negative <= a[63] && !clear;
    end

  assign y = (magnitude ^ {WIDTH{is_negative}}) + ({WIDTH{is_negative}} >> WIDTH - 1);
endmodule
