// y = a * b in binary64, three enabled clock edges later. docs/float-operators.md has the contract.
//
//   Cycle 1: eight partial products, one DSP each.
//   Cycle 2: sum them, but for the last addition of the upper half.
//   Cycle 3: do that, normalize and round.
//
// Adders take a LUT for each bit in which partial products overlap. Four 26 x 27 blocks, set like
// a pinwheel around bit 26 of both significands, overlap less than rows and columns do:
//
//   low   = a[25:0]  * b[26:0]    at weight 0      left = a[26:0]  * b[52:27]   at weight 27
//   right = a[52:26] * b[25:0]    at weight 26     high = a[52:27] * b[52:26]   at weight 53
//   hub   = a[26]    * b[26]      at weight 52
module open_hls_dmul (
    input wire clk,
    input wire clear,
    input wire [2:0] ce,
    input wire [63:0] a,
    input wire [63:0] b,
    output reg [63:0] y
);
  // Each block's 27-bit factor is cut into its lower 14 bits (_0) and its upper 13 (_1).
  reg [39:0] low_0, right_0, left_0, high_0;
  reg [38:0] low_1, right_1, left_1, high_1;
  reg hub;
  reg [11:0] exponent_sum;
  reg sign, has_zero;

  // After cycle 2: the product's bits from 51 on are outer + middle + carry.
  reg [105:51] outer;
  reg [80:51] middle;
  reg carry;
  reg [10:0] used;  // whether each group of the bits below has a 1
  reg [12:0] scaled;  // one less than the result's exponent, if the product is below 2
  reg result_sign, is_zero;

  always @(posedge clk)
    if (ce[2] || clear) begin : round_logic
      reg [105:51] product;
      reg [105:53] above, chosen;
      reg is_large, sticky, rounds_up, unused;

      {product, unused} = {outer, carry} + {25'd0, middle, 1'b1};
      is_large = product[105];
      sticky = used != 0;
      rounds_up = is_large ? product[52] && (product[53] || product[51] || sticky)
                           : product[51] && (product[52] || sticky);
      // The increment follows the sum up its carry chain, and does not wait to hear if it is wanted.
      above = product[105:53] + 53'd1;
      chosen = rounds_up && (is_large || product[52]) ? above : product[105:53];

      y[63] <= result_sign;
      y[62:52] <= {11{chosen[105]}} & scaled[10:0] + 11'd2 | {11{!chosen[105]}} & scaled[10:0] + 11'd1;
      y[51:0] <= is_large ? chosen[104:53] : {chosen[103:53], product[52] != rounds_up};
      if (clear || is_zero || scaled[12] && !(is_large && &scaled[11:0])) y[62:0] <= 0;
      if (clear) y[63] <= 0;
    end

  always @(posedge clk)
    if (clear) {outer, middle, carry, used, scaled, result_sign, is_zero} <= 0;
    else if (ce[1]) begin : sum_logic
      reg [52:0] right, left;
      reg [80:26] sides;
      reg [105:0] ends;
      reg [54:0] rest;
      integer i;

      // Adding only the bits that overlap keeps each sum a two-input carry chain.
      right = {right_1 + {13'd0, right_0[39:14]}, right_0[13:0]};
      left = {left_1 + {13'd0, left_0[39:14]}, left_0[13:0]};
      sides = {{1'b0, left} + {2'd0, right[52:1]}, right[0]};
      ends = {{13'd0, high_0, hub, 12'd0, low_0[39:14]} + {high_1, 14'd0, low_1}, low_0[13:0]};
      rest = {{4'd0, ends[50:26]} + {4'd0, sides[50:26]}, ends[25:0]};
      {outer, middle, carry} <= {ends[105:51], sides[80:51], rest[51]};
      rest[54:51] = 0;
      for (i = 0; i < 11; i = i + 1) used[i] <= rest[5*i+:5] != 0;
      scaled <= {1'b0, exponent_sum} - 13'd1024;
      {result_sign, is_zero} <= {sign, has_zero};
    end

  always @(posedge clk)
    if (clear) begin
      {low_0, right_0, left_0, high_0, low_1, right_1, left_1, high_1} <= 0;
      {hub, exponent_sum, sign, has_zero} <= 0;
    end else if (ce[0]) begin
      low_0 <= a[25:0] * b[13:0];
      low_1 <= a[25:0] * b[26:14];
      right_0 <= b[25:0] * a[39:26];
      right_1 <= b[25:0] * {1'b1, a[51:40]};
      left_0 <= {1'b1, b[51:27]} * a[13:0];
      left_1 <= {1'b1, b[51:27]} * a[26:14];
      high_0 <= {1'b1, a[51:27]} * b[39:26];
      high_1 <= {1'b1, a[51:27]} * {1'b1, b[51:40]};
      hub <= a[26] && b[26];
      exponent_sum <= a[62:52] + b[62:52];
      sign <= a[63] != b[63];
      has_zero <= a[62:52] == 0 || b[62:52] == 0;
    end
endmodule
