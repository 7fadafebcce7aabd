// What the wrapper's registers always satisfy. These are proved like the rules, and are here
// because induction needs them: together with the rules they imply themselves one cycle later.
// Included by falcon_accel_proof.sv.

`define TABLE dut.engine.job_table
`define DISPATCHER dut.engine.dispatcher
`define READER dut.engine.reader
`define WRITER dut.engine.writer

// The parts' states, in their order there: Yosys cannot reach an enum by a hierarchical name.
typedef enum logic [2:0] {
  DISPATCHER_IDLE, DISPATCHER_FETCH, DISPATCHER_CHECK, DISPATCHER_ROUTE, DISPATCHER_REFUSE
} dispatcher_state_t;
typedef enum logic [2:0] {LANE_RESET, LANE_IDLE, LANE_FEED, LANE_SETTLE} lane_state_t;
typedef enum logic [2:0] {
  READER_CHOOSE, READER_RECALL, READER_LOCATE, READER_MEASURE, READER_GRANT
} reader_state_t;
typedef enum logic [2:0] {
  WRITER_RESET, WRITER_CHOOSE, WRITER_PEEK, WRITER_CHECK, WRITER_COPY, WRITER_FLUSH, WRITER_SETTLE
} writer_state_t;

`define FIFO_IS_SOUND(name, fifo) \
  `PROVE(name, 32'(fifo.level_o) <= fifo.DEPTH && fifo.valid_o == (fifo.level_o != 0) && \
         32'(fifo.tail) == ((32'(fifo.head) + 32'(fifo.level_o)) & (fifo.DEPTH - 1)))

// Whether entry `index` of a queue of slots is in use, and the slot, which is in its top bits.
`define IN_USE(fifo, index) ({1'b0, slot_t'(slot_t'(index) - fifo.head)} < fifo.level_o)
`define SLOT_AT(fifo, index) slot_t'(fifo.entries[index] >> (fifo.WIDTH - $bits(slot_t)))
`define COUNT_SLOTS(counts, fifo) \
  always_comb begin \
    counts = '0; \
    for (int e = 0; e < SLOTS; e++) if (`IN_USE(fifo, e)) counts[`SLOT_AT(fifo, e)] += 1'b1; \
  end

// Slots. A taken slot is in exactly one place, and only a usable one gets past the dispatcher.

typedef logic [$clog2(SLOTS * (LANES + 1) + 2)-1:0] count_t;
typedef count_t [SLOTS-1:0] counts_t;
counts_t arrived, completed, in_lane[LANES];
logic [SLOTS-1:0] usable;

`FIFO_IS_SOUND(arrivals_sound, `DISPATCHER.arrivals)
`FIFO_IS_SOUND(completions_sound, `TABLE.completions)
`COUNT_SLOTS(arrived, `DISPATCHER.arrivals)
`COUNT_SLOTS(completed, `TABLE.completions)
`PROVE(free_slots_counted, 32'(`TABLE.free_slots_o) + $countones(`TABLE.taken) == SLOTS)

for (genvar s = 0; s < SLOTS; s++) begin : slots
  request_t request;
  count_t routed;
  logic [28:0] capacity;
  logic finishing;

  assign request = requests[s];
  assign capacity = request.result_bytes[31:3];
  assign finishing = dut.engine.finished && dut.engine.finished_slot == s;
  assign usable[s] = fits_memory(request.job_address, request.job_bytes) &&
      fits_memory(request.result_address, request.result_bytes) && request.job_bytes >= 24;

  always_comb begin
    routed = '0;
    for (int i = 0; i < LANES; i++) routed += in_lane[i][s];
  end

  `PROVE(in_one_place, arrived[s] + routed + count_t'(finishing) == count_t'(running[s]) &&
         completed[s] + count_t'(running[s]) == count_t'(`TABLE.taken[s]))
  `PROVE(routed_is_usable, routed == 0 || usable[s])
  `PROVE(accepted_is_usable, !`IN_USE(`DISPATCHER.arrivals, s) ||
         `DISPATCHER.arrivals.entries[s][7:0] != 0 || usable[`SLOT_AT(`DISPATCHER.arrivals, s)])
  `PROVE(table_holds_request, !running[s] || (
         `TABLE.job_buffers[s] == {request.job_address[63:3], request.job_bytes[31:3]} &&
         `TABLE.result_buffers[s].address == request.result_address[63:3] &&
         29'(`TABLE.result_buffers[s].words) <= capacity))
end

// The dispatcher and the lanes.

`PROVE(dispatcher_has_a_job, `DISPATCHER.state == DISPATCHER_IDLE || (`DISPATCHER.waiting &&
       (`DISPATCHER.state == DISPATCHER_REFUSE || `DISPATCHER.admit_verdict == 0)))
`PROVE(dispatcher_fetches, !`DISPATCHER.want_o || (`DISPATCHER.state == DISPATCHER_FETCH &&
       (`DISPATCHER.first_o || `READER.offsets[LANES] < 3)))
`PROVE(dispatcher_has_a_header,
       `DISPATCHER.state != DISPATCHER_CHECK || `DISPATCHER.word_index == 3)
`PROVE(dispatcher_has_a_lane, `DISPATCHER.state != DISPATCHER_ROUTE || `DISPATCHER.lane != 0)

logic [LANES:0] fetching;
assign fetching[LANES] = `DISPATCHER.want_o;

for (genvar i = 0; i < LANES; i++) begin : lanes
  `define LANE dut.engine.lanes[i].lane
  logic in_run;
  assign in_run = `LANE.state == LANE_FEED || `LANE.state == LANE_SETTLE;
  assign fetching[i] = `LANE.fetching;

  `FIFO_IS_SOUND(jobs_sound, `LANE.jobs)
  `COUNT_SLOTS(in_lane[i], `LANE.jobs)
  `PROVE(starts_without_job, `LANE.state != LANE_RESET || !`LANE.has_job)
  `PROVE(job_is_queued, !(`LANE.finish_o || (in_run && `LANE.has_job)) || `LANE.queued)
  `PROVE(result_belongs_to_a_run,
         !`LANE.result_due_o || (in_run && (`LANE.zeroize_o || `LANE.has_job)))
  `PROVE(fetch_belongs_to_a_run, !`LANE.fetching || (`LANE.state == LANE_FEED && (
         `LANE.zeroize_o ? `LANE.first_o :
         `LANE.has_job && (`LANE.first_o ||
         `READER.offsets[i] < `TABLE.job_buffers[`LANE.slot_o].words))))
  `undef LANE
end

// The reader.

logic reader_recalled, reader_located, reader_measured, client_is_first, client_zeroizes;
assign reader_measured = `READER.state == READER_GRANT;
assign reader_located = reader_measured || `READER.state == READER_MEASURE;
assign reader_recalled = reader_located || `READER.state == READER_LOCATE;
assign client_is_first = dut.engine.first[`READER.client];
assign client_zeroizes = dut.engine.zeroize[`READER.client];

`FIFO_IS_SOUND(receivers_sound, `READER.receivers)
`PROVE(reads_counted, 5'(`READER.open_bursts) == 5'(open_ar) + 5'(m_axi_arvalid))
`PROVE(reader_has_a_client, !(reader_recalled || `READER.state == READER_RECALL) ||
       (32'(`READER.client) <= LANES && fetching[`READER.client]))
`PROVE(reader_recalls, !reader_recalled || (
       (client_zeroizes || `READER.slot_o == dut.engine.slot[`READER.client]) &&
       `READER.offset == (client_is_first ? '0 : `READER.offsets[`READER.client]) &&
       `READER.replays == (client_is_first && 32'(`READER.client) != LANES) &&
       `READER.header_only == (client_zeroizes || 32'(`READER.client) == LANES)))
`PROVE(reader_locates, !reader_located || (
       (client_zeroizes || `READER.address == `READER.buffer_i.address + 61'(`READER.offset)) &&
       `READER.left == (`READER.header_only ? 29'd3 : `READER.buffer_i.words) - `READER.offset))
`PROVE(reader_measures, !reader_measured || (
       `READER.grant_last_o == (`READER.left <= 29'(`READER.longest)) &&
       `READER.grant_beats_o == (`READER.grant_last_o ? 5'(`READER.left) : `READER.longest)))

// The writer. What it has sent, what it has buffered and what it will still take fit the buffer.

logic writer_checked, writer_peeked, writer_zeroizes, writer_writes;
logic [5:0] unsent;
logic [5:0] unaddressed;
logic [14:0] kept, result_words;

assign writer_checked = `WRITER.state inside {WRITER_COPY, WRITER_FLUSH, WRITER_SETTLE};
assign writer_peeked = writer_checked || `WRITER.state == WRITER_CHECK;
assign writer_zeroizes = dut.engine.zeroize[32'(`WRITER.lane)];
assign writer_writes = writer_checked && !writer_zeroizes && !`WRITER.too_large;
assign unsent = `WRITER.wiping ? '0 : `WRITER.level - (m_axi_wvalid ? 6'(`WRITER.beats_left) : '0);
assign unaddressed = unsent + (m_axi_awvalid ? 6'(`WRITER.burst_beats) : '0);

always_ff @(posedge aclk) begin
  if (`WRITER.buffer.push_i) kept <= kept + 1'b1;
  if (`WRITER.state == WRITER_CHECK) begin
    kept <= '0;
    result_words <= `WRITER.discard_i[`WRITER.lane] ? '0 : `WRITER.left;
  end
end

`FIFO_IS_SOUND(write_buffer_sound, `WRITER.buffer.fifo)
`PROVE(writes_counted, 5'(`WRITER.open_bursts) == 5'(open_aw) + 5'(m_axi_awvalid) &&
       `WRITER.open_bursts <= 4)
`PROVE(writer_has_a_lane, !(writer_peeked || `WRITER.state == WRITER_PEEK) ||
       (32'(`WRITER.lane) < LANES && `WRITER.result_due_i[`WRITER.lane]))
`PROVE(writer_has_its_slot,
       !writer_peeked || writer_zeroizes || `WRITER.slot_o == `WRITER.slot_i[`WRITER.lane])
`PROVE(writer_has_words_left,
       !(`WRITER.state inside {WRITER_CHECK, WRITER_COPY}) || `WRITER.left != 0)
`PROVE(writer_wipes_last, `WRITER.state inside {WRITER_RESET, WRITER_SETTLE} ?
       unsent == 0 && !m_axi_wvalid : !`WRITER.wiping)
`PROVE(burst_is_buffered, !m_axi_wvalid || (`WRITER.beats_left != 0 && `WRITER.burst_beats <= 16 &&
       6'(`WRITER.beats_left) <= `WRITER.level && w_beats < 16 && burst_length == m_axi_awlen &&
       8'(`WRITER.beats_left) + w_beats == 8'(`WRITER.burst_beats)))
`PROVE(writer_is_quiet, writer_writes || (`WRITER.bus_idle_o && unsent == 0))
`PROVE(bursts_are_short, !m_axi_awvalid || (`WRITER.burst_beats <= 16 && unsent <= 32))
`PROVE(sent_was_kept, !writer_writes || 16'(`WRITER.sent) + 16'(unaddressed) == 16'(kept))
`PROVE(kept_fits,
       !writer_writes || (kept <= result_words && result_words <= `WRITER.buffer_i.words))
`PROVE(rest_fits, !writer_writes || `WRITER.state != WRITER_COPY ||
       `WRITER.discard_i[`WRITER.lane] || 16'(kept) + 16'(`WRITER.left) == 16'(result_words))

// The top module and the register block.

logic [1:0] responses, write_responses;
assign responses = dut.regs.axil_resp_wptr - dut.regs.axil_resp_rptr;
assign write_responses =
    2'(responses > 0 && dut.regs.axil_resp_buffer_is_wr[dut.regs.axil_resp_rptr[0]]) +
    2'(responses > 1 && dut.regs.axil_resp_buffer_is_wr[!dut.regs.axil_resp_rptr[0]]);

`PROVE(cleared_only_when_drained, !dut.clearing || (dut.aborting && dut.bus_idle))
`PROVE(accesses_counted, responses <= 2 && responses == dut.regs.axil_n_in_flight &&
       open_slave_aw == 4'(write_responses) + 4'(dut.regs.axil_awvalid) &&
       open_slave_w == 4'(write_responses) + 4'(dut.regs.axil_wvalid) &&
       open_slave_ar == 4'(responses) - 4'(write_responses) + 4'(dut.regs.axil_arvalid))
`PROVE(states_are_named, `DISPATCHER.state <= DISPATCHER_REFUSE && `WRITER.state <= WRITER_SETTLE)
