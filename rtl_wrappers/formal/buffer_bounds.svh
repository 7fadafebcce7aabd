// Every burst but the rings' own lies inside the buffer, as software gave it in bytes, of a job
// that has been admitted and has not completed. A check may also read that job's result, its public
// key and the context behind it, and writes nothing. Included by falcon_accel_proof.sv.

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

logic [ENTRIES-1:0] usable;

for (genvar s = 0; s < ENTRIES; s++) begin : buffers
  assign usable[s] = fits_memory(requests[s].job_address, requests[s].job_bytes) &&
      fits_memory(requests[s].result_address, requests[s].result_bytes) &&
      requests[s].job_bytes >= 24 && requests[s].result_bytes >= 8;
end

request_t written_job, read_job;
assign written_job = requests[written_entry];
assign read_job = requests[`READER.entry];

// A burst starts some words into a stretch of memory, and ends inside it. Any such words would do;
// naming them as the design does spares the solver a search through 64-bit subtractions.

`PROVE(no_write_outlives_its_job, !(m_axi_awvalid || m_axi_wvalid || open_aw != 0) ||
       `WRITER.for_rings || (running[written_entry] && !in_check[written_entry]))
`PROVE(writes_stay_in_bounds, !m_axi_awvalid || `WRITER.for_rings || (usable[written_entry] &&
       `WRITER.base == written_job.result_address[63:3] &&
       m_axi_awaddr == {`WRITER.base + 61'(`WRITER.sent), 3'b000} &&
       30'(`WRITER.sent) + 30'(m_axi_awlen) < 30'(written_job.result_bytes >> 3)))

// Checked in a read's first cycle; ar_holds covers the others.
logic read_starts;
assign read_starts = m_axi_arvalid && !ar_holds_waited;

// The stretch is `READER.length words long, and starts this far from `READER.base, modulo 2^64.
logic signed [30:0] stretch_start;

always_ff @(posedge aclk) begin
  if (`READER.look_up_o) stretch_start <= '0;
  if (`READER.state == READER_SELECT) stretch_start <= `READER.selected_start;
end

function automatic logic stretch_is_in(logic [63:0] address, logic [31:0] bytes);
  return `READER.base == address[63:3] && stretch_start[30:29] == 0 &&
      30'(stretch_start[28:0]) + 30'(`READER.length) <= 30'(bytes >> 3);
endfunction

function automatic logic stretch_is(logic signed [30:0] words_from_job, logic [11:0] bytes);
  return `READER.base == read_job.job_address[63:3] && stretch_start == words_from_job &&
      32'(`READER.length) == (32'(bytes) + 7) >> 3;
endfunction

logic reads_job, reads_result, reads_key, reads_context;
assign reads_job = stretch_is_in(read_job.job_address, read_job.job_bytes);
assign reads_result = stretch_is_in(read_job.result_address, read_job.result_bytes);
assign reads_key =
    stretch_is(31'($signed(read_job.check_key_offset[31:3])), read_job.check_key_bytes);
assign reads_context =
    stretch_is(31'(read_job.job_bytes[31:3]), 12'(falcon_job_pkg::JOB_CONTEXT_BYTES));

`PROVE(reads_stay_in_their_stretch, !read_starts || `READER.for_rings || (
       `READER.reach == 31'(`READER.offset) + stretch_start &&
       m_axi_araddr == {`READER.base + 61'(`READER.reach), 3'b000} &&
       30'(`READER.offset) + 30'(m_axi_arlen) < 30'(`READER.length)))
`PROVE(reads_stay_in_bounds, !read_starts || `READER.for_rings || (
       running[`READER.entry] && usable[`READER.entry] &&
       (reads_job || (in_check[`READER.entry] && (reads_result || reads_key || reads_context)))))
