// The invariants of checks: which jobs are in theirs, and that a plan keeps within its job's
// buffers. Included by falcon_accel_proof.sv.

function automatic plan_t plan_of(entry_t entry);
  return plan_t'(`DISPATCHER.headers.words[{entry, 2'(PLAN_INDEX)}]);
endfunction

function automatic logic fits_record(plan_t plan, job_record_t record);
  return plan.signature_words != 0 && 15'(plan.signature_words) < record.result.words &&
      plan.has_message == (plan.message_words != 0) &&
      30'(plan.message_start) + 30'(plan.message_words) <= 30'(record.job.words);
endfunction

// A job is in its check from the moment when it first finishes, and every queue knows that.

`PROVE(outcome_knows_its_check, !`TABLE.finished || (
       `TABLE.outcome.ends_check == in_check[`TABLE.finished_entry_o] &&
       (`TABLE.outcome.ends_check || !`TABLE.outcome.accepted) &&
       `TABLE.origin == `TABLE.origins.words[`TABLE.finished_entry_o]))

logic [ENTRIES-1:0] planned;

for (genvar s = 0; s < ENTRIES; s++) begin : planned_entries
  assign planned[s] = fits_record(plan_of(s), `TABLE.records.words[s]);
  `PROVE(checks_were_asked_for, !(running[s] && in_check[s]) || requests[s].check_key_bytes != 0)
  `PROVE(arrivals_are_new, arrived[s] == 0 || !in_check[s])
  `PROVE(signatures_are_in_check, signatures[s] == 0 || in_check[s])
end

for (genvar i = 0; i < PORTS; i++) begin : checking_ports
  `define PORT dut.engine.ports[i].port
  localparam bit VERIFIES = i > SIGNERS + KEYGENS;

  for (genvar s = 0; s < ENTRIES; s++) begin : places
    entry_t waits, runs;
    effects_t effects;
    assign waits = `ENTRY_AT(`PORT.waiting, s);
    assign effects = effects_t'(`PORT.waiting.entries[s]);
    assign runs = `ENTRY_AT(`PORT.in_core, s);

    `PROVE(waiting_is_marked, !`IN_USE(`PORT.waiting, s) || (effects.is_check == in_check[waits] &&
           (!in_check[waits] || (VERIFIES && planned[waits]))))
    `PROVE(running_is_marked, !`IN_USE(`PORT.in_core, s) || (
           `PORT.in_core.entries[s%`PORT.CORE_JOBS][0] == in_check[runs] &&
           (!in_check[runs] || (VERIFIES && planned[runs]))))
  end

  plan_t plan;
  part_t part;
  job_words_t part_words;
  assign plan = plan_of(`PORT.youngest_o);
  assign part = `READER.parts[i];

  falcon_check_parts parts (
      .part_i  (part),
      .record_i(`TABLE.records.words[`PORT.youngest_o]),
      .plan_i  (plan),
      .start_o (),
      .words_o (part_words),
      .next_o  ()
  );

  `PROVE(errand_suits_the_job, !`PORT.fetching || `PORT.own_job ||
         (`PORT.errand_o == READ_CHECK) == in_check[`PORT.youngest_o])
  `PROVE(part_is_unfinished, !`PORT.fetching || `PORT.first_o || `PORT.errand_o != READ_CHECK ||
         (part >= PART_KEY && part <= PART_MESSAGE && `READER.offsets[i] < part_words))
  `undef PORT
end

// The planner.

job_record_t record_in_hand;
logic plan_is_made;
assign record_in_hand = `TABLE.records.words[`DISPATCHER.entry_o];
assign plan_is_made = `DISPATCHER.state inside {DISPATCHER_DECIDE, DISPATCHER_ROUTE};

`PROVE(only_checks_are_planned, `DISPATCHER.state != DISPATCHER_PLAN || `DISPATCHER.for_check)
`PROVE(planner_knows_the_buffers,
       !(`DISPATCHER.state inside {DISPATCHER_SUM, DISPATCHER_COMPARE, DISPATCHER_PLAN} ||
       (`DISPATCHER.state == DISPATCHER_FETCH && !(`DISPATCHER.want_o && `DISPATCHER.first_o))) || (
       `DISPATCHER.planner.job_words == record_in_hand.job.words &&
       `DISPATCHER.planner.capacity == record_in_hand.result.words))
`PROVE(planner_knows_the_message, `DISPATCHER.state != DISPATCHER_PLAN ||
       `DISPATCHER.planner.plan.has_message == (`DISPATCHER.planner.plan.message_words != 0))
`PROVE(sound_plans_fit, !(plan_is_made && `DISPATCHER.for_check) || planned[`DISPATCHER.entry_o] ||
       (`DISPATCHER.state == DISPATCHER_DECIDE && !`DISPATCHER.plan_is_sound))

// The reader.

logic signed [30:0] part_start;
job_words_t selected_words;
part_t next_part;

falcon_check_parts read_parts (
    .part_i  (`READER.part),
    .record_i(`READER.record_i),
    .plan_i  (plan_of(`READER.entry)),
    .start_o (part_start),
    .words_o (selected_words),
    .next_o  (next_part)
);

`PROVE(reader_has_the_plan, `READER.state != READER_SELECT || (`READER.part != PART_FIRST &&
       `READER.reach == 31'(`READER.offset) && (`READER.part == PART_RESULT_HEADER ||
       plan_t'(`READER.header_word_i) == plan_of(`READER.entry))))
`PROVE(reader_reaches, !reader_selected || `READER.reach == (`READER.for_rings ?
       31'(`READER.descriptor_offset_i) : 31'(`READER.offset) + stretch_start))
`PROVE(reader_selects, !reader_selected || (`READER.part != PART_FIRST ?
       {stretch_start, `READER.part_words, `READER.next_part} ==
       {part_start, selected_words, next_part} :
       stretch_start == 0 && `READER.part_words == (`READER.for_rings ? 4 : 3) &&
       `READER.next_part == (client_errand == READ_CHECK ? PART_KEY :
                             client_errand == READ_HEADERS ? PART_RESULT_HEADER : PART_FIRST)))
