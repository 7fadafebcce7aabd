// What the wrapper's registers always satisfy. These are proved like the rules, and are here
// because induction needs them: together with the rules they imply themselves one cycle later.
// Included by falcon_accel_proof.sv.

`define FIFO_IS_SOUND(name, fifo) \
  `PROVE(name, 32'(fifo.level_o) <= fifo.DEPTH && fifo.valid_o == (fifo.level_o != 0) && \
         32'(fifo.tail) == ((32'(fifo.head) + 32'(fifo.level_o)) & (fifo.DEPTH - 1)))

// Whether place `index` of a queue of entries is in use, and the entry, which is in its top bits.
`define IN_USE(fifo, index) \
  (index < fifo.DEPTH && ((32'(index) - 32'(fifo.head)) & (fifo.DEPTH - 1)) < 32'(fifo.level_o))
`define ENTRY_AT(fifo, index) \
  entry_t'(fifo.entries[32'(index) % fifo.DEPTH] >> (fifo.WIDTH - $bits(entry_t)))
`define COUNT_ENTRIES(counts, fifo) \
  always_comb begin \
    counts = '0; \
    for (int e = 0; e < ENTRIES; e++) if (`IN_USE(fifo, e)) counts[`ENTRY_AT(fifo, e)] += 1'b1; \
  end

// Entries. One that has been used is in exactly one place, and only a usable one gets past the
// dispatcher.

typedef logic [$clog2(ENTRIES * (2 * PORTS + 2) + 2)-1:0] count_t;
typedef count_t [ENTRIES-1:0] counts_t;
counts_t arrived, signatures, released, waiting[PORTS], in_core[PORTS];

`FIFO_IS_SOUND(arrivals_sound, `DISPATCHER.arrivals)
`FIFO_IS_SOUND(signatures_sound, `DISPATCHER.signatures)
`FIFO_IS_SOUND(released_sound, `TABLE.released)
`FIFO_IS_SOUND(completions_sound, dut.engine.doorbell.completions)
`COUNT_ENTRIES(arrived, `DISPATCHER.arrivals)
`COUNT_ENTRIES(signatures, `DISPATCHER.signatures)
`COUNT_ENTRIES(released, `TABLE.released)
`PROVE(entries_exist, 32'(`TABLE.used) <= ENTRIES)

for (genvar s = 0; s < ENTRIES; s++) begin : entries
  request_t request;
  result_buffer_t result_buffer;
  job_record_t record;
  count_t routed;
  logic finishing;

  assign request = requests[s];
  assign result_buffer = `TABLE.result_buffers.words[s];
  assign record = `TABLE.records.words[s];
  assign finishing = `TABLE.finished && `TABLE.finished_entry_o == s;

  always_comb begin
    routed = signatures[s];
    for (int i = 0; i < PORTS; i++) routed += waiting[i][s] + in_core[i][s];
  end

  `PROVE(in_one_place, arrived[s] + routed + count_t'(finishing) == count_t'(running[s]) &&
         released[s] + count_t'(running[s]) == count_t'(s < `TABLE.used))
  `PROVE(routed_is_usable, (routed == 0 && !(finishing && `TABLE.needs_check_o)) || usable[s])
  `PROVE(accepted_is_usable, !`IN_USE(`DISPATCHER.arrivals, s) ||
         flaws_t'(`DISPATCHER.arrivals.entries[s]) != 0 ||
         usable[`ENTRY_AT(`DISPATCHER.arrivals, s)])
  `PROVE(table_holds_request, !running[s] || (
         record.job == {request.job_address[63:3], request.job_bytes[31:3]} &&
         record.check ==
         {request.check_key_offset[31:3], request.check_key_bytes, request.check_core} &&
         record.result == result_buffer && (result_buffer.words != 0 || request.result_bytes < 8) &&
         `TABLE.origins.words[s][49:32] ==
         {request.check_key_bytes != 0, from_ring[s], request.tag} &&
         result_buffer.address == request.result_address[63:3] &&
         29'(result_buffer.words) <= request.result_bytes[31:3]))
end

// The dispatcher and the ports.

`PROVE(dispatcher_has_a_job, `DISPATCHER.state == DISPATCHER_IDLE || (`DISPATCHER.for_check ?
       `DISPATCHER.check_waits && `DISPATCHER.entry_o == `DISPATCHER.signed_entry :
       `DISPATCHER.waiting && `DISPATCHER.entry_o == `DISPATCHER.arrived_entry &&
       (`DISPATCHER.state == DISPATCHER_REFUSE || `DISPATCHER.admit_flaws == 0)))
`PROVE(dispatcher_has_a_reason,
       `DISPATCHER.state != DISPATCHER_REFUSE || `DISPATCHER.refuse_status != 0)
`PROVE(dispatcher_fetches, !`DISPATCHER.want_o || (`DISPATCHER.state == DISPATCHER_FETCH &&
       (`DISPATCHER.first_o || (`READER.parts[PORTS] == PART_FIRST ? `READER.offsets[PORTS] < 3 :
        `DISPATCHER.for_check && `READER.parts[PORTS] == PART_RESULT_HEADER &&
        `READER.offsets[PORTS] == 0))))
`PROVE(dispatcher_knows_the_kind, !(`DISPATCHER.state inside {[DISPATCHER_SUM : DISPATCHER_ROUTE]}) ||
       {`DISPATCHER.loops_back, `DISPATCHER.signs, `DISPATCHER.generates, `DISPATCHER.verifies} ==
       (`DISPATCHER.for_check ? 4'b0001 : {`DISPATCHER.opcode == falcon_job_pkg::OP_LOOPBACK,
        `DISPATCHER.opcode[7:4] == falcon_job_pkg::OP_SIGN[7:4],
        `DISPATCHER.opcode[7:4] == falcon_job_pkg::OP_GENERATE_KEYPAIR[7:4],
        `DISPATCHER.opcode[7:4] == falcon_job_pkg::OP_VERIFY[7:4]}))
`PROVE(dispatcher_marks_a_check, `DISPATCHER.effects_o.is_check == `DISPATCHER.for_check ||
       !(`DISPATCHER.state inside {[DISPATCHER_SUM : DISPATCHER_ROUTE]}))
`PROVE(dispatcher_knows_the_port, `DISPATCHER.port == `DISPATCHER.named_port ||
       !(`DISPATCHER.state inside {[DISPATCHER_COMPARE : DISPATCHER_ROUTE]}))
`PROVE(dispatcher_refuses_no_port, `DISPATCHER.port != 0 || `DISPATCHER.routing_verdict != 0 ||
       !(`DISPATCHER.state inside {DISPATCHER_PLAN, DISPATCHER_DECIDE}))
`PROVE(dispatcher_has_a_port, `DISPATCHER.state != DISPATCHER_ROUTE || `DISPATCHER.port != 0)

logic [PORTS+1:0] fetching;
logic [PORTS:0] own_job, checks, writer_serves;
assign writer_serves = `WRITER.offered |
    (PORTS + 1)'(!(`WRITER.state inside {WRITER_RESET, WRITER_CHOOSE})) << `WRITER.client;
assign fetching[PORTS+1:PORTS] = {`RINGS.want_o, `DISPATCHER.want_o};
assign {own_job[PORTS], checks[PORTS]} = '0;

for (genvar i = 0; i < PORTS; i++) begin : ports
  `define PORT dut.engine.ports[i].port
  logic has_settled;
  assign has_settled = `PORT.state inside {PORT_RESET_CORE, PORT_FINISH};
  assign {fetching[i], own_job[i], checks[i]} = {`PORT.fetching, `PORT.own_job, `PORT.is_check};

  `FIFO_IS_SOUND(waiting_sound, `PORT.waiting)
  `FIFO_IS_SOUND(in_core_sound, `PORT.in_core)
  `FIFO_IS_SOUND(ends_sound, `PORT.ends)
  `COUNT_ENTRIES(waiting[i], `PORT.waiting)
  `COUNT_ENTRIES(in_core[i], `PORT.in_core)
  `PROVE(port_is_named, `PORT.state <= PORT_FINISH && `PORT.errand_o < READ_HEADER)
  `PROVE(starts_without_job, `PORT.state != PORT_RESET || !(`PORT.running || `PORT.own_job))
  `PROVE(alone_is_true, `PORT.alone == (`PORT.running_count <= 1))
  `PROVE(wiped_job_has_ended, !`PORT.wipes_job || `PORT.has_end)
  `PROVE(settling_job_exists, `PORT.state != PORT_SETTLE || `PORT.running || `PORT.own_job)
  `PROVE(oldest_is_known_in_time, {`PORT.oldest_o, `PORT.marked_check} == `PORT.first_in_core ||
         !`PORT.running || (`PORT.state == PORT_AWAIT && !writer_serves[i]))
  `PROVE(own_job_is_alone,
         !`PORT.own_job || 32'(`PORT.running_count) == 32'(`PORT.errand_o == WIPE_KEY))
  `PROVE(jobs_are_counted, 32'(`PORT.fetching) + 32'(`PORT.ends.level_o) + 32'(`PORT.wiped_jobs) +
         32'(has_settled) == 32'(`PORT.running_count) + 32'(`PORT.errand_o == WIPE_CORE))
  `PROVE(youngest_is_last, !`PORT.running ||
         `PORT.youngest_o == `ENTRY_AT(`PORT.in_core, entry_t'(`PORT.in_core.tail - 1'b1)))
  `PROVE(fetch_is_unfinished, !`PORT.fetching || `PORT.first_o ||
         `PORT.errand_o == READ_CHECK || (!`PORT.own_job && `READER.parts[i] == PART_FIRST &&
         `READER.offsets[i] < `TABLE.records.words[`PORT.youngest_o][28:0]))
  `undef PORT
end

// The reader.

logic reader_recalled, reader_selected, reader_located, reader_measured;
logic client_is_first, client_has_job;
errand_t client_errand;
assign reader_measured = `READER.state == READER_GRANT;
assign reader_located = reader_measured || `READER.state == READER_MEASURE;
assign reader_selected = reader_located || `READER.state == READER_LOCATE;
assign reader_recalled = reader_selected || `READER.state == READER_SELECT;
assign client_is_first = dut.engine.first[`READER.client];
assign client_errand = dut.engine.errand[`READER.client];
assign client_has_job = !`READER.for_rings && !(client_errand inside {WIPE_CORE, WIPE_KEY});

`FIFO_IS_SOUND(receivers_sound, `READER.receivers)
`PROVE(reads_counted, 5'(`READER.open_bursts) == 5'(open_ar) + 5'(m_axi_arvalid))
`PROVE(reader_has_a_client, !(reader_recalled || `READER.state == READER_RECALL) ||
       (32'(`READER.client) < PORTS + 2 && fetching[`READER.client]))
`PROVE(reader_recalls, !reader_recalled || (
       `READER.for_rings == (32'(`READER.client) == PORTS + 1) && `READER.errand == client_errand &&
       (!client_has_job || (`READER.entry == dut.engine.read_entry[`READER.client] &&
                            `READER.record_i == `TABLE.records.words[`READER.entry])) &&
       `READER.offset == (client_is_first ? '0 : `READER.offsets[`READER.client]) &&
       `READER.part == (client_is_first ? PART_FIRST : `READER.parts[`READER.client]) &&
       `READER.replays == (client_is_first && client_errand < READ_HEADER)))
`PROVE(reader_locates, !reader_located || (`READER.left == `READER.length - `READER.offset &&
       (!`READER.for_rings || `READER.address == {`READER.submission_page_i, 9'd0} +
        61'(`READER.descriptor_offset_i)) &&
       (!client_has_job || `READER.address == `READER.base + 61'(`READER.reach))))
`PROVE(reader_measures, !reader_measured || (
       `READER.ends_part == (`READER.left <= 29'(`READER.longest)) &&
       `READER.grant_beats_o == (`READER.ends_part ? 5'(`READER.left) : `READER.longest)))

// The writer. What it has sent, what it has buffered and what it will still take fit the buffer.

logic writer_checked, writer_peeked, writer_has_job, writer_writes;
logic [5:0] unsent, unaddressed;
logic [6:0] buffered, stale;
logic [14:0] kept, result_words;

assign writer_checked = `WRITER.state inside {WRITER_COPY, WRITER_FLUSH, WRITER_SETTLE};
assign writer_peeked = writer_checked || `WRITER.state == WRITER_CHECK;
assign writer_has_job = !`WRITER.for_rings && !own_job[`WRITER.client];
assign writer_writes = writer_checked && !own_job[`WRITER.client] && !checks[`WRITER.client] &&
    !`WRITER.too_large;
assign {buffered, stale} = {`WRITER.pushed - `WRITER.popped, `WRITER.popped - `WRITER.wiped};
assign unsent = `WRITER.level - (m_axi_wvalid ? 6'(`WRITER.beats_left) : '0);
assign unaddressed = unsent + (m_axi_awvalid ? 6'(`WRITER.burst_beats) : '0);

always_ff @(posedge aclk) begin
  if (`WRITER.buffer.push_i) kept <= kept + 1'b1;
  if (`WRITER.state == WRITER_CHECK) begin
    kept <= '0;
    result_words <= `WRITER.for_rings ? 15'd1 :
        `WRITER.discard_i[`WRITER.client] ? '0 : `WRITER.result_words;
  end
end

`PROVE(write_buffer_sound,
       8'(buffered) + 8'(stale) <= 32 && `WRITER.buffered == (buffered != 0) &&
       !(`WRITER.has_room && buffered == 32))
`PROVE(writes_counted, 5'(`WRITER.open_bursts) == 5'(open_aw) + 5'(m_axi_awvalid) &&
       `WRITER.open_bursts <= 4)
`PROVE(offers_stand, (`WRITER.offered & ~`WRITER.result_due_i) == 0)
`PROVE(writer_has_a_client, !(writer_peeked || `WRITER.state == WRITER_PEEK) ||
       (32'(`WRITER.client) <= PORTS && `WRITER.result_due_i[`WRITER.client]))
`PROVE(writer_has_its_entry, !writer_peeked || (
       `WRITER.for_rings == (32'(`WRITER.client) == PORTS) && (!writer_has_job || (
       written_entry == `WRITER.entry_i[`WRITER.client] &&
       `WRITER.buffer_i == `TABLE.result_buffers.words[written_entry]))))
`PROVE(writer_listens,
       32'(`WRITER.heard) == 32'(`WRITER.state inside {WRITER_PEEK, WRITER_CHECK, WRITER_COPY}) <<
       `WRITER.client)
`PROVE(writer_has_words_left, (`WRITER.state != WRITER_COPY || `WRITER.left != 0) &&
       (`WRITER.state != WRITER_CHECK || `WRITER.result_words != 0))
`PROVE(writer_settles_last, `WRITER.state != WRITER_SETTLE || buffered == 0)
`PROVE(burst_is_buffered, !m_axi_wvalid || (`WRITER.beats_left != 0 && `WRITER.burst_beats <= 16 &&
       6'(`WRITER.beats_left) <= `WRITER.level && w_beats < 16 && burst_length == m_axi_awlen &&
       8'(`WRITER.beats_left) + w_beats == 8'(`WRITER.burst_beats)))
`PROVE(writer_is_quiet, writer_writes || (`WRITER.bus_idle_o && unsent == 0))
`PROVE(bursts_are_short, !m_axi_awvalid || (`WRITER.burst_beats <= 16 && unsent <= 32))
`PROVE(sent_was_kept, !writer_writes || (16'(`WRITER.sent) + 16'(unaddressed) == 16'(kept) &&
       `WRITER.word_in_block == `WRITER.base[3:0] + `WRITER.sent[3:0]))
`PROVE(kept_fits, !writer_writes || (kept <= result_words &&
       (`WRITER.for_rings ? result_words == 1 : result_words <= `WRITER.buffer_i.words)))
`PROVE(rest_fits, !writer_writes || `WRITER.state != WRITER_COPY ||
       `WRITER.discard_i[`WRITER.client] || 16'(kept) + 16'(`WRITER.left) == 16'(result_words))

// The rings.

logic posts, acknowledged;
ring_count_t in_hand;
assign posts = writer_checked && `WRITER.for_rings;
assign acknowledged = posts && `WRITER.sent == 1 && `WRITER.bus_idle_o && !`WRITER.bus_error;
assign in_hand = `RINGS.posted - 1'b1;

`PROVE(rings_start_enabled, dut.from_regs.ring_control.enable.value ||
       {`RINGS.submitted, `RINGS.collected, `RINGS.writing} == 0)
`PROVE(doorbell_stays_sound, !`RINGS.accepted || (!dut.ring_rung && `RINGS.advances &&
       `RINGS.was_posted && `RINGS.fits && dut.from_regs.ring_control.enable.value))
`PROVE(doorbell_is_being_answered, !dut.ring_rung || s_axi_bvalid)
`PROVE(rings_keep_their_share,
       32'(ring_count_t'(`RINGS.fetched - `RINGS.finished)) + 32'(`RINGS.fetching) <=
       ENTRIES - QUEUE_DEPTH)
`PROVE(fetch_is_due, `RINGS.fetching ? `RINGS.fetched != `RINGS.submitted &&
       !(`RINGS.want_o && `RINGS.offer_o) : !(`RINGS.want_o || `RINGS.offer_o))
`PROVE(completions_counted,
       completions_written + ring_count_t'(`RINGS.writing && !acknowledged) == `RINGS.posted)
`PROVE(completion_in_hand, !`RINGS.writing || (
       `RINGS.position == lap_t'(in_hand) &&
       `RINGS.done == outcomes[lap_t'(in_hand)]))
`PROVE(completion_is_ready, !writer_serves[PORTS] ||
       `RINGS.completion_o == completion_of(`RINGS.done, `RINGS.position))
`PROVE(completion_is_one_burst, !posts || (!`WRITER.too_large && buffered <= 1 &&
       kept == 15'(`WRITER.state != WRITER_COPY) &&
       (!`WRITER.buffered || `WRITER.wdata_o == `RINGS.completion_o) &&
       (`WRITER.sent == 1 || (open_aw == 0 && !`WRITER.bus_error)) && open_aw <= 1 &&
       (`WRITER.bus_idle_o || (!`WRITER.bus_error && unsent == 0))))

for (genvar n = 0; n < RING_DEPTH; n++) begin : backlog
  ring_count_t number;
  assign number = `RINGS.posted + ring_count_t'(n);
  `PROVE(backlog_is_kept, ring_count_t'(n) >= `RINGS.finished - `RINGS.posted ||
         `RINGS.backlog.words[index_t'(number)] == outcomes[lap_t'(number)])
end

// The top module and the register block.

`PROVE(cleared_only_when_drained, !dut.clearing || (dut.aborting && dut.bus_idle))
`PROVE(accesses_counted, open_slave_aw == 4'(s_axi_bvalid) + 4'(!s_axi_awready) &&
       open_slave_w == 4'(s_axi_bvalid) + 4'(!s_axi_wready) &&
       open_slave_ar == 4'(s_axi_rvalid) + 4'(!s_axi_arready) &&
       !(dut.registers.reads && dut.registers.answers) &&
       !((dut.registers.reads || dut.registers.answers) && (s_axi_arready || s_axi_rvalid)))
`PROVE(states_are_named, `WRITER.state <= WRITER_SETTLE)
