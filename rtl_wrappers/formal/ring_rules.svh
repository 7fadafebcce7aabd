// No job is lost or repeated. Each submitted descriptor is read once, in order, and becomes one
// job. Each job ends once, under its own tag and on the side that it came from. Each completion is
// written whole to the next place in the ring. Included by falcon_accel_proof.sv.

typedef logic [$clog2(RING_DEPTH)-1:0] index_t;
typedef logic [$clog2(RING_DEPTH):0] lap_t;  // an index, and whether its lap is odd

// Counted on the bus.
ring_count_t descriptors_read, completions_written;
logic reads_descriptor, writes_completion;

assign reads_descriptor = read_starts && `READER.for_rings;
assign writes_completion = m_axi_bvalid && !m_axi_bresp[1] && `WRITER.for_rings;

always_ff @(posedge aclk) begin
  if (reads_descriptor) descriptors_read <= descriptors_read + 1'b1;
  if (writes_completion) completions_written <= completions_written + 1'b1;
  if (!dut.engine.rst_ni) {descriptors_read, completions_written} <= '0;
end

// How far a count is ahead of software's count of collected completions.
function automatic ring_count_t lead(ring_count_t count);
  return count - `RINGS.collected;
endfunction

function automatic logic [63:0] ring_place(page_t page, ring_count_t count, int unsigned log_bytes);
  return {page, 12'd0} + (64'(index_t'(count)) << log_bytes);
endfunction

`PROVE(counts_follow_each_other, lead(`RINGS.posted) <= lead(`RINGS.finished) &&
       lead(`RINGS.finished) <= lead(`RINGS.fetched) &&
       lead(`RINGS.fetched) <= lead(`RINGS.submitted) && 32'(lead(`RINGS.submitted)) <= RING_DEPTH)

`PROVE(descriptors_are_read_in_order, !reads_descriptor || (
       descriptors_read != `RINGS.submitted && m_axi_arlen == 3 &&
       m_axi_araddr == ring_place(dut.ring_control.submission_page, descriptors_read, 5)))
`PROVE(each_descriptor_is_one_job, descriptors_read + ring_count_t'(reads_descriptor) ==
       `RINGS.fetched + ring_count_t'(`RINGS.fetching && !`RINGS.want_o))

`PROVE(a_new_job_displaces_none, !dut.engine.admit || !running[dut.engine.admit_entry])
`PROVE(no_ring_job_is_lost,
       ring_count_t'($countones(running & from_ring)) == `RINGS.fetched - `RINGS.finished)
`PROVE(no_doorbell_job_is_lost, $countones(running & ~from_ring) + 32'(dut.free_places) +
       32'(dut.engine.doorbell.completions.level_o) == QUEUE_DEPTH)
`PROVE(a_job_ends_as_itself, !`TABLE.completes || (running[`TABLE.finished_entry_o] &&
       dut.engine.done.tag == requests[`TABLE.finished_entry_o].tag &&
       dut.engine.ring_done == from_ring[`TABLE.finished_entry_o]))

// A job that asks for a check is OK only with CHECKED, and no job has that without a check.
`PROVE(no_check_is_skipped, !`TABLE.completes || dut.engine.done.status != 0 ||
       dut.engine.done.checked == (requests[`TABLE.finished_entry_o].check_key_bytes != 0))
`PROVE(checked_follows_a_check,
       !`TABLE.completes || !dut.engine.done.checked || in_check[`TABLE.finished_entry_o])

// The outcomes in order of ending. Twice the ring's depth, so that this copy loses none.
done_t outcomes[2*RING_DEPTH];
done_t due;

always_ff @(posedge aclk) begin
  if (dut.engine.ring_done) outcomes[lap_t'(`RINGS.finished)] <= dut.engine.done;
end
assign due = outcomes[lap_t'(completions_written)];

function automatic word_t completion_of(done_t done, lap_t place);
  return {done.cycles, !place[$clog2(RING_DEPTH)], 6'd0, done.checked, done.status, done.tag};
endfunction

`PROVE(completions_are_written_in_order, !m_axi_awvalid || !`WRITER.for_rings || (
       m_axi_awlen == 0 &&
       m_axi_awaddr == ring_place(dut.ring_control.completion_page, completions_written, 3)))
`PROVE(completions_are_whole, !m_axi_wvalid || !`WRITER.for_rings ||
       m_axi_wdata == completion_of(due, lap_t'(completions_written)))
