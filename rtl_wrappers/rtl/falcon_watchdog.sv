// Bounds what a program that has died leaves behind: its transfers, by the memory lease, and its
// keys, by the idle timer.
module falcon_watchdog (
    input logic clk_i,
    input logic rst_ni,

    input  logic [31:0] lease_cycles_i,
    input  logic        accessed_i,
    output logic        held_o,          // start no burst

    input  logic [31:0] idle_cycles_i,
    input  logic        idle_cycles_written_i,
    input  logic        job_arrives_i,
    input  logic        idle_i,
    output logic        times_out_o
);

  logic accessed, restarts, has_had_a_job, expired;

  // The slack covers the cycles from an access to the restart, and from held_o to the bus.
  falcon_timer #(
      .SLACK_BITS(3)
  ) lease (
      .clk_i,
      .rst_ni,
      .restart_i(accessed),
      .cycles_i (lease_cycles_i),
      .expired_o(held_o)
  );

  falcon_timer idle (
      .clk_i,
      .rst_ni,
      .restart_i(restarts),
      .cycles_i (idle_cycles_i),
      .expired_o(expired)
  );

  // GUARD: idle_timeout, idle_timeout_needs_a_job
  assign times_out_o = expired && has_had_a_job && !restarts;

  always_ff @(posedge clk_i) begin
    accessed <= accessed_i;
    // GUARD: idle_spares_work, idle_ends_held_work
    restarts <= job_arrives_i || idle_cycles_written_i || (!idle_i && !held_o);
    if (job_arrives_i) has_had_a_job <= 1'b1;
    if (!rst_ni) {accessed, restarts, has_had_a_job} <= '0;
  end

endmodule
