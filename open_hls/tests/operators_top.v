// Every operator on the same two inputs, for operators_bench.cpp. Each has its own enable.
module operators_top (
    input wire clk,
    input wire [5:0] ce,
    input wire [63:0] a,
    input wire [63:0] b,
    output wire [63:0] sum, paired_sum, paired_difference, product, quotient, root,
    output wire [63:0] from_64, from_55, from_54, from_33, from_17, from_16, from_1,
    output wire [63:0] to_64,
    output wire [12:0] to_13,
    output wire to_1,
    // The estimates on whose accuracy the exactness of `quotient` and `root` rests.
    output wire [19:0] divide_estimate, root_estimate
);
  wire [63:0] unused;

  open_hls_dadd dadd (.clk(clk), .clear(1'b0), .ce({3{ce[0]}}), .a(a), .b(b), .y(sum), .z(unused));
  open_hls_dadd #(.PAIR(1)) pair (.clk(clk), .clear(1'b0), .ce({3{ce[0]}}), .a(a), .b(b),
                                  .y(paired_sum), .z(paired_difference));
  open_hls_dmul dmul (.clk(clk), .clear(1'b0), .ce({3{ce[1]}}), .a(a), .b(b), .y(product));
  open_hls_ddiv ddiv (.clk(clk), .clear(1'b0), .ce({17{ce[2]}}), .a(a), .b(b), .y(quotient));
  open_hls_dsqrt dsqrt (.clk(clk), .clear(1'b0), .ce({17{ce[3]}}), .a(a), .y(root));
  open_hls_sitodp sitodp_64 (.clk(clk), .clear(1'b0), .ce({2{ce[4]}}), .a(a), .y(from_64));
  open_hls_sitodp #(.WIDTH(55)) sitodp_55 (.clk(clk), .clear(1'b0), .ce({2{ce[4]}}), .a(a[54:0]), .y(from_55));
  open_hls_sitodp #(.WIDTH(54)) sitodp_54 (.clk(clk), .clear(1'b0), .ce({2{ce[4]}}), .a(a[53:0]), .y(from_54));
  open_hls_sitodp #(.WIDTH(33)) sitodp_33 (.clk(clk), .clear(1'b0), .ce({2{ce[4]}}), .a(a[32:0]), .y(from_33));
  open_hls_sitodp #(.WIDTH(17)) sitodp_17 (.clk(clk), .clear(1'b0), .ce({2{ce[4]}}), .a(a[16:0]), .y(from_17));
  open_hls_sitodp #(.WIDTH(16)) sitodp_16 (.clk(clk), .clear(1'b0), .ce({2{ce[4]}}), .a(a[15:0]), .y(from_16));
  open_hls_sitodp #(.WIDTH(1)) sitodp_1 (.clk(clk), .clear(1'b0), .ce({2{ce[4]}}), .a(a[0]), .y(from_1));
  open_hls_dptosi dptosi_64 (.clk(clk), .clear(1'b0), .ce(ce[5]), .a(a), .y(to_64));
  open_hls_dptosi #(.WIDTH(13)) dptosi_13 (.clk(clk), .clear(1'b0), .ce(ce[5]), .a(a), .y(to_13));
  open_hls_dptosi #(.WIDTH(1)) dptosi_1 (.clk(clk), .clear(1'b0), .ce(ce[5]), .a(a), .y(to_1));

  assign divide_estimate = ddiv.reciprocal_4;
  assign root_estimate = dsqrt.reciprocal_4;
endmodule
