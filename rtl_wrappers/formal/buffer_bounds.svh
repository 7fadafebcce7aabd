// Every burst but the rings' own lies inside the buffer, as software gave it in bytes, of a job that
// has been admitted and has not completed. A check may also read that job's result, its public key
// and the context behind it, and writes nothing. Included by falcon_accel_proof.sv.

request_t requests[ENTRIES];
logic [ENTRIES-1:0] running, from_ring, in_check;
entry_t written_entry;

always_ff @(posedge aclk) begin
  if (`TABLE.completes) running[`TABLE.finished_entry_o] <= 1'b0;
  if (`TABLE.needs_check_o) in_check[`TABLE.finished_entry_o] <= 1'b1;
  if (dut.engine.admit) begin
    requests[dut.engine.admit_entry] <= dut.engine.ring_admits ? `RINGS.request_o : dut.request;
    from_ring[dut.engine.admit_entry] <= dut.engine.ring_admits;
    running[dut.engine.admit_entry] <= 1'b1;
    in_check[dut.engine.admit_entry] <= 1'b0;
  end
  if (!dut.engine.rst_ni) running <= '0;
  if (dut.engine.writer_looks) written_entry <= dut.engine.writer_entry;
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
assign written_job = requests[written_entry];
assign read_job = requests[`READER.entry];

`PROVE(no_write_outlives_its_job, !(m_axi_awvalid || m_axi_wvalid || open_aw != 0) ||
       `WRITER.for_rings || (running[written_entry] && !in_check[written_entry]))
`PROVE(writes_stay_in_bounds, !m_axi_awvalid || `WRITER.for_rings ||
       inside_buffer(m_axi_awaddr, m_axi_awlen, written_job.result_address,
                     written_job.result_bytes, 29'(`WRITER.sent)))

// Checked in a read's first cycle; ar_holds covers the others.
logic read_starts;
assign read_starts = m_axi_arvalid && !ar_holds_waited;

// The key and the context are placed from the job's address, modulo 2^64.
function automatic logic beside_job(logic signed [34:0] first_byte, logic [11:0] bytes);
  logic signed [30:0] offset = `READER.reach - 31'(first_byte >>> 3);
  return m_axi_araddr == {read_job.job_address[63:3] + 61'(`READER.reach), 3'b000} &&
      offset >= 0 && 32'(offset) + 32'(m_axi_arlen) < (32'(bytes) + 7) >> 3;
endfunction

logic reads_job, reads_result, reads_key, reads_context;
assign reads_job = `READER.reach[30:29] == 0 && inside_buffer(
    m_axi_araddr, m_axi_arlen, read_job.job_address, read_job.job_bytes, 29'(`READER.reach));
assign reads_result = `READER.reach[30:29] == 0 && inside_buffer(
    m_axi_araddr, m_axi_arlen, read_job.result_address, read_job.result_bytes, 29'(`READER.reach));
assign reads_key = beside_job(35'($signed(read_job.check_key_offset)), read_job.check_key_bytes);
assign reads_context = beside_job(35'(read_job.job_bytes), 12'(falcon_job_pkg::JOB_CONTEXT_BYTES));

`PROVE(reads_stay_in_bounds, !read_starts || `READER.for_rings || (running[`READER.entry] &&
       (reads_job || (in_check[`READER.entry] && (reads_result || reads_key || reads_context)))))
