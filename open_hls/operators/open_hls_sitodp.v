// y = the signed integer a in binary64, one enabled clock edge later. docs/float-operators.md has
// the contract. Only integers of more than 54 bits need rounding, which follows the register.
module open_hls_sitodp #(
    parameter WIDTH = 64  // 1 to 64
) (
    input wire clk,
    input wire ce,
    input wire [WIDTH-1:0] a,
    output wire [63:0] y
);
  localparam [31:0] TOP_EXPONENT = 1022 + WIDTH;

  reg [63:0] truncated;
  reg up;

  function [1:0] zeros_in(input [2:0] upper);
    zeros_in = upper[2] ? 2'd0 : upper[1] ? 2'd1 : upper[0] ? 2'd2 : 2'd3;
  endfunction

  function [3:0] zeros_in_16(input [15:1] bits);
    reg [1:0] digit;
    begin
      digit = zeros_in({|bits[15:12], |bits[11:8], |bits[7:4]});
      zeros_in_16 = {digit, digit[1] ? (digit[0] ? zeros_in(bits[3:1]) : zeros_in(bits[7:5]))
                                     : (digit[0] ? zeros_in(bits[11:9]) : zeros_in(bits[15:13]))};
    end
  endfunction

  always @(posedge clk)
    if (ce) begin : normalize
      reg [63:0] bits;
      reg [5:0] zeros;

      bits = 0;
      bits[63-:WIDTH] = (a ^ {WIDTH{a[WIDTH-1]}}) - {WIDTH{a[WIDTH-1]}};
      // Zero is handled apart, so the last group that a narrow input reaches counts as occupied.
      zeros[5:4] = zeros_in({WIDTH <= 16 || |bits[63:48], WIDTH <= 32 || |bits[47:32],
                             WIDTH <= 48 || |bits[31:16]});
      zeros[3:0] = zeros[5] ? (zeros[4] ? zeros_in_16(bits[15:1]) : zeros_in_16(bits[31:17]))
                            : (zeros[4] ? zeros_in_16(bits[47:33]) : zeros_in_16(bits[63:49]));
      bits = bits << {zeros[5:4], 4'd0};
      bits = bits << {zeros[3:2], 2'd0};
      bits = bits << zeros[1:0];

      truncated[63] <= a[WIDTH-1];
      truncated[62:52] <= a == 0 ? 11'd0 : TOP_EXPONENT[10:0] - {5'd0, zeros};
      truncated[51:0] <= bits[62:11];
      up <= bits[10] && (bits[11] || bits[9:0] != 0);
    end

  assign y = WIDTH > 54 ? {truncated[63], truncated[62:0] + {62'd0, up}} : truncated;
endmodule
