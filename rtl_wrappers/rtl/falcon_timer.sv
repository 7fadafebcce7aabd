// Counts down from a restart, and stays expired until the next. With zero cycles it never expires.
// The simulator knows `left` by name, and jumps over stretches in which little else moves.
module falcon_timer #(
    parameter int unsigned SLACK_BITS = 0  // it expires when under 2^SLACK_BITS cycles are left
) (
    input  logic        clk_i,
    input  logic        rst_ni,
    input  logic        restart_i,
    input  logic [31:0] cycles_i,
    output logic        expired_o
);

  logic [31:0] left;
  logic running;

  always_ff @(posedge clk_i) begin
    if (running) left <= left - 1'b1;
    if (running && left >> SLACK_BITS == 0) {running, expired_o} <= 2'b01;
    if (restart_i) {left, running, expired_o} <= {cycles_i, cycles_i != 0, 1'b0};
    if (!rst_ni) {running, expired_o} <= '0;
  end

endmodule
