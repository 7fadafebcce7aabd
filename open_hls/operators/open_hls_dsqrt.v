// y = sqrt(a) in binary64, 17 enabled clock edges later. docs/float-operators.md has the
// contract and the error bounds.
//
// The schoolbook method on x in [1, 4), with digits that add 14, 12, 13 and 13 fraction bits. Each
// is the top of the exact remainder x - root^2 times an estimate of 1 / (2 sqrt(x)). It is never
// too large and less than 2 too small, so it overlaps the root by one bit, and 2 root + digit is a
// concatenation. The sign of the remainder half a unit above the last root decides the rounding.
//
//   Cycles 1 to 4:        look up and interpolate the reciprocal root.
//   Cycles 5, 8, 11, 14:  estimate a digit.
//   Cycles 6, 9, 12, 15:  multiply it by 2 root + digit, in parts of 26 bits.
//   Cycles 7, 10, 13, 16: take the products from the remainder.
//   Cycle 17:             round.
//
// A DSP has its cycle to itself. A name ends in the cycle that writes it.
module open_hls_dsqrt (
    input wire clk,
    input wire clear,
    input wire [16:0] ce,
    input wire [63:0] a,
    output reg [63:0] y
);
  // The tangent to f(m) = 1 / sqrt(2m) (index below 256) or 1 / sqrt(m) at the right end of each
  // 256th of [1, 2): 2^20 f and -2^13 f', both rounded down. f is convex, so the estimate never
  // exceeds it.
  function automatic [31:0] tangent(input integer index);
    reg [63:0] m, square, base, next;
    integer step;
    begin
      m = 64'd257 + {56'd0, index[7:0]};
      square = (64'd1 << (index < 256 ? 47 : 48)) / m;
      // Heron's method, from above. Yosys's read_slang unrolls at most 4,000 iterations in all.
      base = 64'd1 << 20;
      for (step = 0; step < 5; step = step + 1) begin
        next = (base + square / base) / 2;
        if (next < base) base = next;
      end
      next = base / m;
      tangent = {base[19:0], next[11:0]};
    end
  endfunction

  (* rom_style = "block" *) reg [31:0] tangents[0:511];
  integer segment;
  initial
    for (segment = 0; segment < 512; segment = segment + 1) tangents[segment] = tangent(segment);

  reg [63:0] a_1;
  reg [31:0] tangent_1, tangent_2;
  reg [9:0] offset_2;
  reg [19:0] base_3;
  reg [10:0] rise_3;
  reg [19:0] reciprocal_4, reciprocal_5, reciprocal_6, reciprocal_7, reciprocal_8, reciprocal_9;
  reg [19:0] reciprocal_10, reciprocal_11, reciprocal_12, reciprocal_13;
  // Each keeps only the bits that the next subtraction does not clear, or that a digit comes from.
  reg [53:0] remainder_2, remainder_3, remainder_4;
  reg [40:0] remainder_5, remainder_6, remainder_7;
  reg [28:0] remainder_8, remainder_9, remainder_10, remainder_14, remainder_15;
  reg [15:0] remainder_11, remainder_12;
  reg [41:0] remainder_13;
  reg [14:0] root_5, root_6, root_7, root_8;
  reg [26:0] root_9, root_10, root_11;
  reg [39:0] root_12, root_13, root_14;
  reg [51:0] root_15, root_16;  // without the leading one
  reg [12:0] digit_8;
  reg [13:0] digit_11, digit_14;
  reg [16:0] square_6;
  reg [28:0] low_9;
  reg [2:0] high_9;
  reg [39:0] low_12;
  reg [15:0] high_12;
  reg [40:0] low_15;
  reg [30:0] high_15;
  reg [4:0] top_15;
  reg below_16;
  // Whether the result is zero, whether it is positive, and its exponent.
  reg [12:0] head_2, head_3, head_4, head_5, head_6, head_7, head_8, head_9, head_10, head_11;
  reg [12:0] head_12, head_13, head_14, head_15, head_16;

  function automatic [14:0] estimate(input [16:0] remainder_top, input [19:0] reciprocal);
    reg [20:0] unused_fraction;
    reg unused_overflow;
    {unused_overflow, estimate, unused_fraction} = remainder_top * reciprocal;
  endfunction

  always @(posedge clk)
    if (ce[16] || clear) begin
      // The inversion makes the sign leave from a flip-flop, and not from a slower shift LUT.
      y[63] <= !head_16[11];
      y[62:0] <= head_16[12] ? 63'd0 : {head_16[10:0], root_16 + {51'd0, !below_16}};
      if (clear) y <= 0;
    end

  always @(posedge clk)
    if (clear) begin
      a_1 <= 0;
      {tangent_2, offset_2, remainder_2, head_2} <= 0;
      {base_3, rise_3, remainder_3, head_3} <= 0;
      {reciprocal_4, remainder_4, head_4} <= 0;
      {reciprocal_5, remainder_5, root_5, head_5} <= 0;
      {reciprocal_6, remainder_6, root_6, square_6, head_6} <= 0;
      {reciprocal_7, remainder_7, root_7, head_7} <= 0;
      {reciprocal_8, remainder_8, root_8, digit_8, head_8} <= 0;
      {reciprocal_9, remainder_9, root_9, low_9, high_9, head_9} <= 0;
      {reciprocal_10, remainder_10, root_10, head_10} <= 0;
      {reciprocal_11, remainder_11, root_11, digit_11, head_11} <= 0;
      {reciprocal_12, remainder_12, root_12, low_12, high_12, head_12} <= 0;
      {reciprocal_13, remainder_13, root_13, head_13} <= 0;
      {remainder_14, root_14, digit_14, head_14} <= 0;
      {remainder_15, root_15, low_15, high_15, top_15, head_15} <= 0;
      {root_16, below_16, head_16} <= 0;
    end else if (|ce) begin : stages_logic
      reg [30:0] high;
      reg [14:0] digit;
      reg [10:0] rise, unused_fraction;
      reg [55:0] unused_rest;
      reg below;

      high = high_15 + {top_15, 11'd0, low_15[40:26]};
      {below, unused_rest} = {remainder_15, 28'd0} - {high, low_15[25:0]};
      if (ce[15]) below_16 <= below;
      if (ce[15]) root_16 <= root_15;
      digit = {digit_14, 1'b1};  // and half a unit
      if (ce[14]) low_15 <= digit * {root_14[10:0], digit};
      if (ce[14]) high_15 <= digit * root_14[36:11];
      if (ce[14]) top_15 <= digit[4:0] * root_14[39:37];
      if (ce[14]) root_15 <= {root_14[38:0] + {38'd0, digit_14[13]}, digit_14[12:0]};
      if (ce[14]) remainder_15 <= remainder_14;
      digit = estimate(remainder_13[41:25], reciprocal_13);
      if (ce[13]) digit_14 <= digit[14:1];
      if (ce[13]) remainder_14 <= remainder_13[28:0];
      if (ce[13]) root_14 <= root_13;

      high[15:0] = high_12 + {2'd0, low_12[39:26]};
      if (ce[12]) remainder_13 <= {remainder_12, 26'd0} - {high[15:0], low_12[25:0]};
      if (ce[12]) root_13 <= root_12;
      if (ce[11]) low_12 <= digit_11 * {root_11[11:0], digit_11};
      if (ce[11]) high_12 <= digit_11 * root_11[26:12];
      if (ce[11]) root_12 <= {root_11 + {26'd0, digit_11[13]}, digit_11[12:0]};
      if (ce[11]) remainder_12 <= remainder_11;
      digit = estimate(remainder_10[28:12], reciprocal_10);
      if (ce[10]) digit_11 <= digit[14:1];
      if (ce[10]) remainder_11 <= remainder_10[15:0];
      if (ce[10]) root_11 <= root_10;

      if (ce[9]) remainder_10 <= remainder_9 - {low_9[28:26] + high_9, low_9[25:0]};
      if (ce[9]) root_10 <= root_9;
      if (ce[8]) low_9 <= digit_8 * {root_8[12:0], digit_8};
      if (ce[8]) high_9 <= digit_8[2:0] * root_8[14:13];
      if (ce[8]) root_9 <= {root_8 + {14'd0, digit_8[12]}, digit_8[11:0]};
      if (ce[8]) remainder_9 <= remainder_8;
      digit = estimate(remainder_7[40:24], reciprocal_7);
      if (ce[7]) digit_8 <= digit[14:2];
      if (ce[7]) remainder_8 <= remainder_7[28:0];
      if (ce[7]) root_8 <= root_7;

      if (ce[6]) remainder_7 <= {remainder_6[40:24] - square_6, remainder_6[23:0]};
      if (ce[6]) root_7 <= root_6;
      if (ce[5]) square_6 <= root_5 * root_5;
      if (ce[5]) root_6 <= root_5;
      if (ce[5]) remainder_6 <= remainder_5;
      if (ce[4]) root_5 <= estimate(remainder_4[53:37], reciprocal_4);  // x / sqrt(x)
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
      if (ce[2]) head_3 <= head_2;

      if (ce[3]) reciprocal_4 <= base_3 + {9'd0, rise_3};
      {rise, unused_fraction} = tangent_2[11:0] * {12'd0, offset_2};
      if (ce[2]) rise_3 <= rise;
      if (ce[2]) base_3 <= tangent_2[31:12];
      if (ce[1]) tangent_2 <= tangent_1;
      if (ce[1]) offset_2 <= ~a_1[43:34];

      if (ce[3]) remainder_4 <= remainder_3;
      if (ce[2]) remainder_3 <= remainder_2;
      // The bias is odd, so an even exponent field is an odd power of two.
      if (ce[1]) remainder_2 <= a_1[52] ? {2'b01, a_1[51:0]} : {1'b1, a_1[51:0], 1'b0};
      if (ce[1])
        head_2 <= {a_1[62:52] == 0, !a_1[63], {1'b0, a_1[62:53]} + (a_1[52] ? 11'd512 : 11'd511)};

      if (ce[0]) a_1 <= a;
    end

  always @(posedge clk) if (ce[0] || clear) tangent_1 <= clear ? 32'd0 : tangents[a[52:44]];
endmodule
