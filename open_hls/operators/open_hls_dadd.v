// y = a + b in binary64, two enabled clock edges later. docs/float-operators.md has the contract.
//
//   Cycle 1: order the operands by magnitude, and align the smaller to the larger.
//   Cycle 2: add, normalize and round.
//
// The shifters are written as three levels of 4:1 multiplexers, which take one LUT a bit each.
module open_hls_dadd (
    input wire clk,
    input wire ce,
    input wire [63:0] a,
    input wire [63:0] b,
    output reg [63:0] y
);
  // Both fractions are kept, because choosing the larger fits in the LUTs of the adder.
  reg [51:0] a_fraction, b_fraction;
  reg b_is_larger;
  reg [10:0] exponent;
  reg sign;
  reg subtracts;
  reg [54:0] addend;  // 53 bits, guard and round; inverted if `subtracts`
  reg [2:0] lost;  // whether each level of the aligner dropped a one

  // The number of leading zeros among a digit's upper three bits.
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
    if (ce) begin : add_and_round
      reg [56:0] sum;  // carry, 53 bits, guard, round, sticky
      reg [5:0] zeros;
      reg [53:0] shifted;
      reg [11:0] scaled;
      reg sticky, up, cancels;

      // larger + addend + (subtracts && !sticky), as a difference so that the carry chain takes
      // its bypass input from the register `addend` and not from a multiplexer.
      sticky = |lost;
      sum = {subtracts, addend, 1'b0}
          - {2'b10, ~(b_is_larger ? b_fraction : a_fraction), 2'b11, !subtracts || sticky};
      sum[0] = sticky;

      zeros[5:4] = zeros_in({|sum[56:41], |sum[40:25], |sum[24:9]});
      zeros[3:0] = zeros[5] ? (zeros[4] ? zeros_in_16({sum[8:2], 8'd0}) : zeros_in_16(sum[24:10]))
                            : (zeros[4] ? zeros_in_16(sum[40:26]) : zeros_in_16(sum[56:42]));
      cancels = sum[56:2] == 0;
      shifted = sum[55:2] << {zeros[5:4], 4'd0};
      shifted = shifted << {zeros[3:2], 2'd0};
      shifted = shifted << zeros[1:0];

      // A sum with more than two leading zeros is exact, so rounding need not wait for the shift.
      up = sum[56] ? sum[3] && (sum[4] || sum[2:0] != 0)
         : sum[55] ? sum[2] && (sum[3] || sum[1:0] != 0)
         : sum[1] && (sum[2] || sum[0]);

      scaled = {1'b0, exponent} - {6'd0, zeros};  // one less than the result's exponent
      y[63] <= sign && !cancels;
      if (cancels || scaled[11]) y[62:0] <= 0;
      else y[62:0] <= {scaled[10:0], shifted[53:2]} + {11'd1, 51'd0, up};
    end

  always @(posedge clk)
    if (ce) begin : align
      reg swap, differ, a_is_zero, b_is_zero, negligible;
      reg [11:0] a_over_b;
      reg [5:0] b_over_a, distance;
      reg [54:0] fill, by_0, by_16, by_4, by_1;
      reg [47:0] ones;

      swap = b[62:0] > a[62:0];
      differ = a[63] != b[63];
      a_is_zero = a[62:52] == 0;
      b_is_zero = b[62:52] == 0;
      a_over_b = {1'b0, a[62:52]} - {1'b0, b[62:52]};
      b_over_a = b[57:52] - a[57:52];
      distance = a_over_b[11] ? b_over_a : a_over_b[5:0];
      negligible = a_is_zero || b_is_zero
          || (a_over_b[11] ? a_over_b[10:6] != 5'h1F || a_over_b[5:0] == 0 : a_over_b[10:6] != 0);

      fill = {55{differ}};
      by_0 = {1'b1, swap ? a[51:0] : b[51:0], 2'b00} ^ fill;
      by_16 = distance[5] ? (distance[4] ? {fill[47:0], by_0[54:48]} : {fill[31:0], by_0[54:32]})
                          : (distance[4] ? {fill[15:0], by_0[54:16]} : by_0);
      by_4 = distance[3] ? (distance[2] ? {fill[11:0], by_16[54:12]} : {fill[7:0], by_16[54:8]})
                         : (distance[2] ? {fill[3:0], by_16[54:4]} : by_16);
      by_1 = distance[1] ? (distance[0] ? {fill[2:0], by_4[54:3]} : {fill[1:0], by_4[54:2]})
                         : (distance[0] ? {fill[0], by_4[54:1]} : by_4);
      ones = by_0[47:0] ^ fill[47:0];
      lost[2] <= distance[5:4] > 0 && ones[15:0] != 0 || distance[5:4] > 1 && ones[31:16] != 0
          || distance[5:4] > 2 && ones[47:32] != 0;
      ones = by_16[47:0] ^ fill[47:0];
      lost[1] <= distance[3:2] > 0 && ones[3:0] != 0 || distance[3:2] > 1 && ones[7:4] != 0
          || distance[3:2] > 2 && ones[11:8] != 0;
      ones = by_4[47:0] ^ fill[47:0];
      lost[0] <= distance[1:0] > 0 && ones[0] || distance[1:0] > 1 && ones[1]
          || distance[1:0] > 2 && ones[2];

      // A sticky bit alone never changes a sum, so `lost` may stay as it is.
      addend <= negligible ? 55'd0 : by_1;
      subtracts <= differ && !negligible;
      a_fraction <= a[51:0];
      b_fraction <= b[51:0];
      b_is_larger <= swap;
      exponent <= a_over_b[11] ? b[62:52] : a[62:52];
      sign <= a_is_zero && b_is_zero ? a[63] && b[63] : swap ? b[63] : a[63];
    end
endmodule
