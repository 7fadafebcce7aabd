// y = a + b in binary64, three enabled clock edges later. docs/float-operators.md has the contract.
// With PAIR, also z = a - b. One of the two adds the magnitudes and the other subtracts them, so they
// share all but an adder and its rounding.
//
//   Cycle 1: order the operands by magnitude.
//   Cycle 2: align the smaller to the larger, and add.
//   Cycle 3: round and normalize.
//
// Priority logic is written as subtractions, which puts it on carry chains. As LUTs, its depth
// would vary with the slack that the mapper believes it has in the surrounding design. The bits at
// a shifter's end have fewer sources, and get a select of their own, which saves a gate of decoding.
//
// `clear` stands inside the enables, where synthesis joins it with a register's other zeroing
// conditions on the reset pin. Outside them, each of those would cost a LUT a bit.
module open_hls_dadd #(
    parameter PAIR = 0
) (
    input wire clk,
    input wire clear,
    input wire [2:0] ce,
    input wire [63:0] a,
    input wire [63:0] b,
    output wire [63:0] y,
    output wire [63:0] z
);
  // After cycle 1. The smaller has gone the first place of its shift, which its multiplexer has room for.
  reg [51:0] larger;
  reg [53:0] smaller;
  reg [5:1] distance;
  reg stays;  // distance[2:1] == 0
  reg [10:0] larger_exponent;
  reg [1:0] larger_signs;  // in a - b, and in a + b
  reg differ, negligible;

  // After cycle 2.
  reg [56:1] sum;  // carry, 53 bits, guard, round
  reg [13:0] empty_nibbles;  // of the sum
  reg [10:0] exponent;
  reg [2:0] half;  // of the last place, or just less if the true sum is just below `sum`
  reg [1:0] signs;
  reg differed;
  reg lost;  // whether the alignment dropped a 1

  reg [56:1] plain_sum;  // with PAIR, of the magnitudes

  // After cycle 3.
  reg [62:0] magnitude;
  reg [1:0] result_signs;
  reg is_crossed;  // with PAIR: y is the difference of the magnitudes, and z their sum
  reg [56:3] plain_rounded;
  reg [10:0] plain_exponent;

  wire [62:0] plain = {plain_exponent, plain_rounded[56] ? plain_rounded[55:4] : plain_rounded[54:3]};
  assign y = {result_signs[0], PAIR && !is_crossed ? plain : magnitude};
  assign z = {result_signs[1], is_crossed ? plain : magnitude};

  // The bit of `values` at the highest place that is `used`, or 1 if none is.
  function automatic first(input [20:0] used, input [20:0] values);
    reg [20:0] unused_difference;
    reg borrow;
    begin
      {borrow, unused_difference} = {1'b0, values} - {1'b0, values ^ used};
      first = !borrow;
    end
  endfunction

  function automatic at_least(input [62:0] p, input [62:0] q);
    reg [20:0] differs, greater;
    integer i;
    begin
      for (i = 0; i < 21; i = i + 1) begin
        differs[i] = p[3*i+:3] != q[3*i+:3];
        greater[i] = p[3*i+2] != q[3*i+2] ? p[3*i+2] : p[3*i+1] != q[3*i+1] ? p[3*i+1] : p[3*i];
      end
      at_least = first(differs, greater);
    end
  endfunction

  // Whether `bits` is zero, then its leading zeros. Each constant lists one bit of the count of
  // nibbles above each nibble.
  function automatic [6:0] leading_zeros(input [55:0] bits, input [20:0] used);
    reg [20:0] two, one;
    integer i;
    begin
      {two, one} = 0;
      for (i = 0; i < 14; i = i + 1) begin
        two[i] = !bits[4*i+3] && !bits[4*i+2];
        one[i] = !bits[4*i+3] && (bits[4*i+2] || !bits[4*i+1]);
      end
      leading_zeros = {first(used, 0), first(used, 21'h003F), first(used, 21'h03C3),
                       first(used, 21'h0CCC), first(used, 21'h1555), first(used, two),
                       first(used, one)};
    end
  endfunction

  // A chain of tests maps to one LUT a bit; a tree of 2:1 multiplexers, or `>>`, takes up to two.
  function automatic [54:0] right(input [54:0] bits, input [1:0] steps, input integer step);
    right = steps == 0 ? bits : steps == 1 ? bits >> step
          : steps == 2 ? bits >> 2 * step : bits >> 3 * step;
  endfunction

  function automatic [53:0] left(input [53:0] bits, input [1:0] steps, input integer step);
    left = steps == 0 ? bits : steps == 1 ? bits << step
         : steps == 2 ? bits << 2 * step : bits << 3 * step;
  endfunction

  reg [56:2] rounded;
  reg [53:0] by_sixteen, by_four;
  reg [5:0] zeros;
  reg cancels;

  always @* begin : normalize_logic
    reg is_near, unused;

    {cancels, zeros} = leading_zeros(sum, {7'd0, ~empty_nibbles});
    is_near = !first({7'd0, ~empty_nibbles}, 21'h03FF);  // zeros < 16

    // A sum with more than two leading zeros is exact, so rounding need not wait for the count.
    {rounded, unused} = sum + {53'd0, half};
    by_sixteen = left(rounded[55:2], zeros[5:4], 16);
    by_sixteen[31:0] = is_near ? rounded[33:2] : {rounded[17:2] & {16{!zeros[5]}}, 16'd0};
    by_four = left(by_sixteen, zeros[3:2], 4);
  end

  // The top bits of each step have one reader, into whose gates a mapper would chain their own.
  (* keep *) wire [4:0] unused_tops;
  assign unused_tops = {by_sixteen[53:50], by_four[53]};

  always @(posedge clk)
    if (ce[2] || clear) begin : round_logic
      reg [51:0] fraction;
      reg [10:0] scaled;
      reg tie, carries, underflows;
      reg [7:0] unused;

      tie = !lost && (sum[56] ? sum[3:1] == 3'b100 : sum[55] ? sum[2:1] == 2'b10 : sum[1]);
      carries = !sum[56] && (rounded[56] || !sum[55] && rounded[55]);
      {fraction, unused[1:0]} = left(by_four, zeros[1:0], 1);

      // exponent + 1 - zeros + carries, and whether the sum is below the least normal number.
      {scaled, unused[0]} = {exponent + 11'd2, 1'b0} - {5'd0, zeros, !carries};
      {underflows, unused} =
          {2'd0, exponent[10:6] != 0, exponent[5:0]} - {1'b0, cancels, 1'b0, zeros};
      result_signs <= signs & ~({2{cancels}} & {!differed, differed});
      magnitude <= underflows ? 63'd0 : {scaled, fraction[51:1], fraction[0] && !tie};
      is_crossed <= differed;
      if (clear) {result_signs, magnitude, is_crossed} <= 0;
    end

  // A sum of magnitudes has at most one leading zero, which the output's multiplexer removes.
  always @(posedge clk)
    if (PAIR && ce[2] || clear) begin : plain_round_logic
      reg [56:3] nearest;
      reg [1:0] unused;

      {nearest, unused} = plain_sum + (plain_sum[56] ? 56'd4 : 56'd2);
      if (!lost && plain_sum[56] && plain_sum[3:1] == 3'b100) nearest[4] = 0;
      if (!lost && !plain_sum[56] && plain_sum[2:1] == 2'b10) nearest[3] = 0;
      plain_rounded <= nearest;
      plain_exponent <= {11{nearest[56]}} & exponent + 11'd1 | {11{!nearest[56]}} & exponent;
      if (clear || exponent == 0) {plain_rounded, plain_exponent} <= 0;
    end

  always @(posedge clk)
    if (ce[1] || clear) begin : add_logic
      reg [54:0] aligned, by_two, by_eight, addend;
      reg [56:1] total, plain_total;
      reg [16:0] dropped;
      reg subtracts, drops, unused;
      integer i;

      subtracts = PAIR || differ;
      aligned = {smaller, 1'b0};
      by_two = right(aligned, distance[2:1], 2);
      by_two[54:53] = aligned[54:53] & {2{stays}};
      by_eight = right(by_two, distance[4:3], 8);
      addend = negligible ? 55'd0 : distance[5] ? by_eight >> 32 : by_eight;
      // Each sum is written as a difference, so that the carry chain takes its bypass input from
      // the register, and the last step of the shift fits in the adder's LUTs.
      {total, unused} = {2'b01, larger, 3'b000} - {!subtracts, addend ^ {55{!subtracts}}, !subtracts};
      {plain_total, unused} = {2'b01, larger, 3'b000} - {1'b1, ~addend, 1'b1};
      plain_sum <= PAIR ? plain_total : 56'd0;
      sum <= total;
      for (i = 0; i < 14; i = i + 1) begin
        empty_nibbles[i] <= total[4*i+1+:4] == 0;
        dropped[i] = distance[5:3] > i[3:1] && (by_two >> 4 * i & 55'hF) != 0;
      end
      for (i = 1; i < 4; i = i + 1) dropped[13+i] = distance[2:1] >= i[1:0] && aligned[2*i-2+:2] != 0;
      drops = !first({4'd0, dropped}, 0);
      lost <= drops;
      if (drops && subtracts) half <= total[56] ? 3'b011 : total[55] ? 3'b001 : 3'b000;
      else half <= total[56] ? 3'b100 : total[55] ? 3'b010 : 3'b001;
      {signs, differed, exponent} <= {larger_signs, differ, larger_exponent};
      if (clear) {sum, plain_sum, empty_nibbles, lost, half, signs, differed, exponent} <= 0;
    end

  always @(posedge clk)
    if (ce[0] || clear) begin : order_logic
      reg swap, a_is_zero, b_is_zero;
      reg [11:0] a_over_b;
      reg [5:1] b_over_a, apart;
      reg [53:0] bits;
      reg [1:0] b_signs;
      reg unused;

      swap = at_least(b[62:0], a[62:0]);
      a_over_b = {1'b0, a[62:52]} - {1'b0, b[62:52]};
      {b_over_a, unused} = b[57:52] - a[57:52];
      a_is_zero = a[62:52] == 0;
      b_is_zero = b[62:52] == 0;
      // A zero, or 64 places and more. Lost bits alone never change a sum.
      negligible <= a_is_zero || b_is_zero
          || (a_over_b[11] ? a_over_b[10:6] != 5'h1F || a_over_b[5:0] == 0 : a_over_b[10:6] != 0);

      bits = {1'b1, swap ? a[51:0] : b[51:0], 1'b0};
      smaller <= a[52] != b[52] ? bits >> 1 : bits;
      larger <= swap ? b[51:0] : a[51:0];
      // As `?:`, this would become one subtractor behind multiplexers.
      apart = {5{a_over_b[11]}} & b_over_a | {5{!a_over_b[11]}} & a_over_b[5:1];
      {distance, stays} <= {apart, apart[2:1] == 0};
      differ <= a[63] != b[63];
      larger_exponent <= a_over_b[11] ? b[62:52] : a[62:52];
      b_signs = {!b[63], b[63]};
      larger_signs <= a_is_zero && b_is_zero ? {2{a[63]}} & b_signs : swap ? b_signs : {2{a[63]}};
      if (clear) {larger, smaller, distance, stays, differ, negligible, larger_exponent, larger_signs} <= 0;
    end
endmodule
