// y = a / b in binary64, 17 enabled clock edges later. docs/float-operators.md has the
// contract and the error bounds.
//
// Long division in radix 2^13. Each digit is the top of the remainder times an estimate of the
// divisor's reciprocal. It is never too large and less than 1.5 too small, so remainders stay in
// [0, 2 divisor), digits take 14 bits, and the next digit makes up the shortfall. Remainders are
// exact. The sign of the last one, taken half a unit above the quotient, decides the rounding.
//
//   Cycles 1 to 4:        look up and interpolate the reciprocal; scale the dividend.
//   Cycles 5, 8, 11, 14:  estimate a digit.
//   Cycles 6, 9, 12, 15:  multiply it by the low and the high half of the divisor.
//   Cycles 7, 10, 13, 16: take the products from the remainder.
//   Cycle 17:             round.
//
// A DSP has its cycle to itself. A name ends in the cycle that writes it.
module open_hls_ddiv (
    input wire clk,
    input wire clear,
    input wire [16:0] ce,
    input wire [63:0] a,
    input wire [63:0] b,
    output reg [63:0] y
);
  // The tangent to 1/x at the right end of each 512th of [1, 2): 2^20 / x and 2^12 / x^2, both
  // rounded down. 1/x is convex, so the estimate never exceeds it.
  (* rom_style = "block" *) reg [31:0] tangents[0:511];
  integer segment;
  initial
    for (segment = 0; segment < 512; segment = segment + 1)
      tangents[segment] = (1 << 29) / (513 + segment) << 12
          | (1 << 30) / ((513 + segment) * (513 + segment));

  reg [63:0] a_1, b_1;
  reg [31:0] tangent_1, tangent_2;
  reg [51:0] dividend_2;
  reg [12:0] exponent_2;
  reg zero_2, positive_2, below_2, below_16;
  reg [9:0] offset_2;
  reg [19:0] base_3;
  reg [10:0] rise_3;
  reg [19:0] reciprocal_4, reciprocal_5, reciprocal_6, reciprocal_7, reciprocal_8, reciprocal_9;
  reg [19:0] reciprocal_10, reciprocal_11, reciprocal_12, reciprocal_13;
  reg [51:0] divisor_2, divisor_3, divisor_4, divisor_5, divisor_6, divisor_7, divisor_8, divisor_9;
  reg [51:0] divisor_10, divisor_11, divisor_12, divisor_13, divisor_14;
  reg [53:0] remainder_3, remainder_4, remainder_7, remainder_10, remainder_13;
  // The subtraction that follows clears the upper bits, so they are not kept.
  reg [40:0] remainder_5, remainder_6, remainder_8, remainder_9, remainder_11, remainder_12;
  reg [40:0] remainder_14, remainder_15;
  reg [13:0] digit_5, digit_8, digit_11, digit_14;
  reg [39:0] low_6, low_9, low_12;
  reg [27:0] high_6, high_9, high_12;
  reg [40:0] low_15;
  reg [28:0] high_15;
  // Modulo the leading one, which is implied.
  reg [12:0] quotient_6, quotient_7, quotient_8;
  reg [25:0] quotient_9, quotient_10, quotient_11;
  reg [38:0] quotient_12, quotient_13, quotient_14;
  reg [51:0] quotient_15, quotient_16;
  // Whether the result is zero, whether it is positive, and its exponent.
  reg [12:0] head_3, head_4, head_5, head_6, head_7, head_8, head_9, head_10, head_11, head_12;
  reg [12:0] head_13, head_14, head_15, head_16;
  // Clears the later cycles' registers, long before an operand can reach them. One net for all
  // would have 2,600 loads.
  reg was_clear;

  function automatic [13:0] next_digit(input [16:0] remainder_top, input [19:0] reciprocal);
    reg [21:0] unused_fraction;
    reg unused_overflow;
    {unused_overflow, next_digit, unused_fraction} = remainder_top * reciprocal;
  endfunction

  // 2^13 remainder - digit * 1.fraction, modulo 2^54. The leading one needs only two of the digit's
  // bits.
  function automatic [53:0] next_remainder(input [40:0] remainder, input [39:0] low,
                                           input [27:0] high, input [1:0] digit);
    next_remainder = {remainder, 13'd0} - {high + {digit, 12'd0, low[39:26]}, low[25:0]};
  endfunction

  always @(posedge clk)
    if (ce[16] || clear) begin
      // The inversion makes the sign leave from a flip-flop, and not from a slower shift LUT.
      y[63] <= !head_16[11];
      y[62:0] <= head_16[12] ? 63'd0 : {head_16[10:0], quotient_16 + {51'd0, !below_16}};
      if (clear) y <= 0;
    end

  always @(posedge clk) begin
    if (|ce) begin : stages_logic
      reg [12:0] scaled;
      reg [10:0] rise, unused_fraction;
      reg [28:0] high;
      reg [53:0] unused_rest;
      reg below;

      // The last digit has a one appended, for half a unit.
      high = high_15 + {quotient_15[1:0], 1'b1, 11'd0, low_15[40:26]};
      {below, unused_rest} = {remainder_15, 14'd0} - {high, low_15[25:0]};
      if (ce[15]) below_16 <= below;
      if (ce[15]) quotient_16 <= quotient_15;
      if (ce[14]) low_15 <= {digit_14, 1'b1} * divisor_14[25:0];
      if (ce[14]) high_15 <= {digit_14, 1'b1} * divisor_14[51:26];
      if (ce[14]) quotient_15 <= {quotient_14 + {38'd0, digit_14[13]}, digit_14[12:0]};
      if (ce[14]) remainder_15 <= remainder_14;
      if (ce[13]) digit_14 <= next_digit(remainder_13[53:37], reciprocal_13);
      if (ce[13]) remainder_14 <= remainder_13[40:0];
      if (ce[13]) quotient_14 <= quotient_13;

      if (ce[12]) remainder_13 <= next_remainder(remainder_12, low_12, high_12, quotient_12[1:0]);
      if (ce[12]) quotient_13 <= quotient_12;
      if (ce[11]) low_12 <= digit_11 * divisor_11[25:0];
      if (ce[11]) high_12 <= digit_11 * divisor_11[51:26];
      if (ce[11]) quotient_12 <= {quotient_11 + {25'd0, digit_11[13]}, digit_11[12:0]};
      if (ce[11]) remainder_12 <= remainder_11;
      if (ce[10]) digit_11 <= next_digit(remainder_10[53:37], reciprocal_10);
      if (ce[10]) remainder_11 <= remainder_10[40:0];
      if (ce[10]) quotient_11 <= quotient_10;

      if (ce[9]) remainder_10 <= next_remainder(remainder_9, low_9, high_9, quotient_9[1:0]);
      if (ce[9]) quotient_10 <= quotient_9;
      if (ce[8]) low_9 <= digit_8 * divisor_8[25:0];
      if (ce[8]) high_9 <= digit_8 * divisor_8[51:26];
      if (ce[8]) quotient_9 <= {quotient_8 + {12'd0, digit_8[13]}, digit_8[12:0]};
      if (ce[8]) remainder_9 <= remainder_8;
      if (ce[7]) digit_8 <= next_digit(remainder_7[53:37], reciprocal_7);
      if (ce[7]) remainder_8 <= remainder_7[40:0];
      if (ce[7]) quotient_8 <= quotient_7;

      if (ce[6]) remainder_7 <= next_remainder(remainder_6, low_6, high_6, quotient_6[1:0]);
      if (ce[6]) quotient_7 <= quotient_6;
      if (ce[5]) low_6 <= digit_5 * divisor_5[25:0];
      if (ce[5]) high_6 <= digit_5 * divisor_5[51:26];
      if (ce[5]) quotient_6 <= digit_5[12:0];
      if (ce[5]) remainder_6 <= remainder_5;
      if (ce[4]) digit_5 <= next_digit(remainder_4[53:37], reciprocal_4);
      if (ce[4]) remainder_5 <= remainder_4[40:0];

      if (ce[12]) reciprocal_13 <= reciprocal_12;
      if (ce[11]) reciprocal_12 <= reciprocal_11;
      if (ce[10]) reciprocal_11 <= reciprocal_10;
      if (ce[9]) reciprocal_10 <= reciprocal_9;
      if (ce[8]) reciprocal_9 <= reciprocal_8;
      if (ce[7]) reciprocal_8 <= reciprocal_7;
      if (ce[6]) reciprocal_7 <= reciprocal_6;
      if (ce[5]) reciprocal_6 <= reciprocal_5;
      if (ce[4]) reciprocal_5 <= reciprocal_4;
      if (ce[15]) head_16 <= head_15;
      if (ce[14]) head_15 <= head_14;
      if (ce[13]) head_14 <= head_13;
      if (ce[12]) head_13 <= head_12;
      if (ce[11]) head_12 <= head_11;
      if (ce[10]) head_11 <= head_10;
      if (ce[9]) head_10 <= head_9;
      if (ce[8]) head_9 <= head_8;
      if (ce[7]) head_8 <= head_7;
      if (ce[6]) head_7 <= head_6;
      if (ce[5]) head_6 <= head_5;
      if (ce[4]) head_5 <= head_4;
      if (ce[3]) head_4 <= head_3;

      if (ce[3]) reciprocal_4 <= base_3 + {9'd0, rise_3};
      {rise, unused_fraction} = tangent_2[11:0] * {12'd0, offset_2};
      if (ce[2]) rise_3 <= rise;
      if (ce[2]) base_3 <= tangent_2[31:12];
      if (ce[1]) tangent_2 <= tangent_1;
      if (ce[1]) offset_2 <= ~b_1[42:33];

      if (ce[13]) divisor_14 <= divisor_13;
      if (ce[12]) divisor_13 <= divisor_12;
      if (ce[11]) divisor_12 <= divisor_11;
      if (ce[10]) divisor_11 <= divisor_10;
      if (ce[9]) divisor_10 <= divisor_9;
      if (ce[8]) divisor_9 <= divisor_8;
      if (ce[7]) divisor_8 <= divisor_7;
      if (ce[6]) divisor_7 <= divisor_6;
      if (ce[5]) divisor_6 <= divisor_5;
      if (ce[4]) divisor_5 <= divisor_4;
      if (ce[3]) divisor_4 <= divisor_3;
      if (ce[2]) divisor_3 <= divisor_2;
      if (ce[1]) divisor_2 <= b_1[51:0];

      // Doubling a smaller dividend puts the quotient in [1, 2), and rounding never takes it to 2.
      if (ce[3]) remainder_4 <= remainder_3;
      if (ce[2]) remainder_3 <= below_2 ? {1'b1, dividend_2, 1'b0} : {2'b01, dividend_2};
      scaled = {exponent_2[12:10] + 3'd1, exponent_2[9:0]} - {11'd0, below_2, !below_2};
      if (ce[2]) head_3 <= {zero_2 || scaled[12] || scaled == 0, positive_2, scaled[10:0]};
      if (ce[1]) dividend_2 <= a_1[51:0];
      if (ce[1]) below_2 <= a_1[51:0] < b_1[51:0];
      if (ce[1]) exponent_2 <= {2'd0, a_1[62:52]} - {2'd0, b_1[62:52]};
      if (ce[1]) {zero_2, positive_2} <= {a_1[62:52] == 0, a_1[63] == b_1[63]};

      if (ce[0]) a_1 <= a;
      if (ce[0]) b_1 <= b;
    end
    if (clear) begin
      {a_1, b_1} <= 0;
      {tangent_2, offset_2, dividend_2, exponent_2, zero_2, positive_2, below_2} <= 0;
      divisor_2 <= 0;
      {base_3, rise_3, divisor_3, remainder_3, head_3} <= 0;
      {reciprocal_4, divisor_4, remainder_4, head_4} <= 0;
      {reciprocal_5, divisor_5, remainder_5, digit_5, head_5} <= 0;
      {reciprocal_6, divisor_6, remainder_6, low_6, high_6, quotient_6, head_6} <= 0;
      {reciprocal_7, divisor_7, remainder_7, quotient_7, head_7} <= 0;
      {reciprocal_8, divisor_8, remainder_8, digit_8, quotient_8, head_8} <= 0;
    end
    if (was_clear) begin
      {reciprocal_9, divisor_9, remainder_9, low_9, high_9, quotient_9, head_9} <= 0;
      {reciprocal_10, divisor_10, remainder_10, quotient_10, head_10} <= 0;
      {reciprocal_11, divisor_11, remainder_11, digit_11, quotient_11, head_11} <= 0;
      {reciprocal_12, divisor_12, remainder_12, low_12, high_12, quotient_12, head_12} <= 0;
      {reciprocal_13, divisor_13, remainder_13, quotient_13, head_13} <= 0;
      {divisor_14, remainder_14, digit_14, quotient_14, head_14} <= 0;
      {remainder_15, low_15, high_15, quotient_15, head_15} <= 0;
      {below_16, quotient_16, head_16} <= 0;
    end
    was_clear <= clear;
  end

  always @(posedge clk) if (ce[0] || clear) tangent_1 <= clear ? 32'd0 : tangents[b[51:43]];
endmodule
