// Every burst lies inside the buffer, as software gave it in bytes, of a job that has been rung and
// has not completed. Included by falcon_accel_proof.sv.

request_t requests[SLOTS];
logic [SLOTS-1:0] running;

always_ff @(posedge aclk) begin
  if (dut.engine.finished) running[dut.engine.finished_slot] <= 1'b0;
  if (dut.engine.admit) begin
    requests[dut.engine.admit_slot] <= dut.request;
    running[dut.engine.admit_slot]  <= 1'b1;
  end
  if (!dut.engine.rst_ni) running <= '0;
end

// Whether a buffer is aligned and does not wrap around.
function automatic logic fits_memory(logic [63:0] address, logic [31:0] bytes);
  return address[2:0] == 0 && 62'(address[63:3]) + 62'(bytes >> 3) <= 62'(1) << 61;
endfunction

// Whether a burst starts `offset` words into a buffer and ends inside it. Any offset would do;
// naming it spares the solver a search through 64-bit subtractions.
function automatic logic inside_buffer(logic [63:0] address, logic [7:0] length, logic [63:0] base,
                                       logic [31:0] bytes, logic [28:0] offset);
  return fits_memory(base, bytes) && address == {base[63:3] + 61'(offset), 3'b000} &&
      30'(offset) + 30'(length) < 30'(bytes >> 3);
endfunction

request_t written_job, read_job;
assign written_job = requests[dut.engine.writer_slot];
assign read_job = requests[dut.engine.reader_slot];

`PROVE(no_write_outlives_its_job,
       !(m_axi_awvalid || m_axi_wvalid || open_aw != 0) || running[dut.engine.writer_slot])
`PROVE(writes_stay_in_bounds, !m_axi_awvalid ||
       inside_buffer(m_axi_awaddr, m_axi_awlen, written_job.result_address,
                     written_job.result_bytes, 29'(dut.engine.writer.sent)))

// Checked in a read's first cycle; ar_holds covers the others.
`PROVE(reads_stay_in_bounds, !m_axi_arvalid || ar_holds_waited || (
       running[dut.engine.reader_slot] &&
       inside_buffer(m_axi_araddr, m_axi_arlen, read_job.job_address, read_job.job_bytes,
                     dut.engine.reader.offset)))
