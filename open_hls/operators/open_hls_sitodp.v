// y = the signed integer a in binary64, two enabled clock edges later. docs/float-operators.md has
// the contract. Only integers of more than 54 bits need rounding, which follows the last register.
module open_hls_sitodp #(
    parameter WIDTH = 64  // 1 to 64
) (
    input wire clk,
    input wire clear,
    input wire [1:0] ce,
    input wire [WIDTH-1:0] a,
    output wire [63:0] y
);
  localparam [31:0] TOP_EXPONENT = 1022 + WIDTH;
  localparam NIBBLES = (WIDTH + 3) / 4;

  reg [WIDTH-1:0] magnitude;
  reg [15:0] empty_nibbles;  // of the magnitude, at the top of 64 bits
  reg is_negative;

  reg sign;
  reg [10:0] exponent;
  reg [62:0] fraction;

  // The bit of `values` at the highest of `places`, or 0 if there is none. A subtraction puts
  // this on a carry chain, whose depth no mapper changes.
  function automatic highest(input [15:0] places, input [15:0] values);
    reg [16:0] difference;
    begin
      difference = {1'b0, ~values >> 16 - NIBBLES} - {1'b0, (~values ^ places) >> 16 - NIBBLES};
      highest = difference[NIBBLES];
    end
  endfunction

  function automatic [63:0] raise(input [63:0] bits, input [1:0] steps, input integer step);
    raise = steps == 0 ? bits : steps == 1 ? bits << step
          : steps == 2 ? bits << 2 * step : bits << 3 * step;
  endfunction

  always @(posedge clk)
    if (clear) {is_negative, magnitude, empty_nibbles} <= 0;
    else if (ce[0]) begin : negate_logic
      reg [63:0] bits;
      integer i;

      bits = 0;
      bits[63-:WIDTH] = (a ^ {WIDTH{a[WIDTH-1]}}) + ({WIDTH{a[WIDTH-1]}} >> WIDTH - 1);
      is_negative <= a[WIDTH-1];
      magnitude <= bits[63-:WIDTH];
      for (i = 0; i < 16; i = i + 1) empty_nibbles[i] <= bits[4*i+:4] == 0;
    end

  always @(posedge clk)
    if (clear) {sign, exponent, fraction} <= 0;
    else if (ce[1]) begin : normalize_logic
      reg [63:0] bits;
      reg [15:0] used, two, one;
      reg [5:0] zeros;
      reg unused_leading_one;
      integer i;

      bits = 0;
      bits[63-:WIDTH] = magnitude;
      used = ~empty_nibbles;
      for (i = 0; i < 16; i = i + 1) begin
        two[i] = bits[4*i+2+:2] == 0;
        one[i] = bits[4*i+2+:2] == 1 || bits[4*i+1+:3] == 0;
      end
      // Each constant lists one bit of the count of nibbles above each nibble.
      zeros = {WIDTH > 32 && highest(used, 16'h00FF), WIDTH > 16 && highest(used, 16'h0F0F),
               highest(used, 16'h3333), highest(used, 16'h5555), highest(used, two),
               highest(used, one)};
      {unused_leading_one, bits[62:0]} =
          raise(raise(raise(bits, zeros[5:4], 16), zeros[3:2], 4), zeros[1:0], 1);

      sign <= is_negative;
      exponent <= used == 0 ? 11'd0 : TOP_EXPONENT[10:0] - {5'd0, zeros};
      fraction <= bits[62:0];
    end

  // Just under half of the last place, or exactly half if that place is odd.
  wire [11:0] half = WIDTH > 54 ? 12'h3FF : 12'd0;
  wire [10:0] unused_rest;
  wire unused_carry;
  assign y[63] = sign;
  assign {y[62:0], unused_rest, unused_carry} =
      {exponent, fraction, WIDTH > 54 && fraction[11]} + {62'd0, half, half[0]};
endmodule
