"""The wrapper's guards."""
# ruff: noqa: E501

from host_tests.guards.guard import Guard, no_trace

PROOF = "test_the_proof_holds"
BAD_JOB = "test_a_bad_job_is_named_and_keeps_the_key"
CLEAN = "test_the_wrapper_is_clean_when_it_raises_the_interrupt"
MIXED = "test_a_full_queue_of_mixed_jobs_keeps_each_cores_order"


def rtl(module, *rest):
    return Guard(f"rtl_wrappers/rtl/falcon_{module}.sv", *rest)


# fmt: off
GUARDS = {
    "alignment": rtl("job_table", "address[2:0] == 0 && ", "", [BAD_JOB, PROOF]),
    "address_overflow": rtl("job_table", "&address[63:32] &&", "1'b0 &&", [BAD_JOB, PROOF]),
    "short_job": rtl("job_table", "job_words < job_words_t'(JOB_HEADER_WORDS)", "1'b0", [PROOF]),
    "full_queue": rtl("job_table", "submit_i && free_slots_o != 0", "submit_i", ["test_a_doorbell_on_a_full_queue_is_flagged_and_loses_no_other_job", PROOF]),
    "empty_pop": rtl("job_table", " && completion_valid_o", "", ["test_a_doorbell_on_a_full_queue_is_flagged_and_loses_no_other_job", PROOF]),
    "header_read_error": rtl("dispatcher", "if (read_failed)", "if (1'b0)", ["test_output_made_after_a_read_error_never_reaches_memory"]),
    "missing_core": rtl("dispatcher", "lane == 0", "1'b0", [BAD_JOB, PROOF]),
    "job_length": rtl("dispatcher", "surplus != 0", "1'b0", [BAD_JOB]),
    "read_boundary": rtl("reader", "(address[3:0])", "(4'd0)", ["test_loopback_returns_every_length_at_every_alignment", PROOF]),
    "read_end": rtl("reader", "? beats_t'(left) : longest", "? longest : longest", [PROOF]),
    "arvalid_holds": rtl("reader", "if (arready_i) ", "", [MIXED, PROOF]),
    "halt_reads": rtl("reader", " && !halt_i", "", ["test_an_abort_does_not_wait_for_the_rest_of_a_long_job", PROOF]),
    "blank_beats": rtl("reader", "{beat_o, beat_data_o, beat_failed_o} <=", "{beat_o, beat_failed_o} <=", [CLEAN]),
    "gaps_for_wiping": rtl("reader", " && !(wiping_i && beat_o != 0)", "", ["test_a_saturated_bus_does_not_hold_up_the_wipe_of_a_short_job"]),
    "input_credit": rtl("lane", "(BUFFER_WORDS - BURST_WORDS)", "(BUFFER_WORDS)", [MIXED]),
    "discard": rtl("lane", "zeroize_o || read_failed;", "zeroize_o;", ["test_output_made_after_a_read_error_never_reaches_memory"]),
    "discard_zeroize": rtl("lane", "zeroize_o || read_failed;", "read_failed;", [PROOF]),
    "zeroize_after_reset": rtl("lane", "(state == RESET ||", "(1'b0 ||", ["test_a_reset_or_abort_at_any_moment_drops_jobs_and_keys", "test_a_reset_or_abort_wipes_the_wrapper_and_the_cores"]),
    "zeroize_after_bad_read": rtl("lane", "(read_failed || write_failed)", "write_failed", ["test_a_failed_load_leaves_no_key"]),
    "zeroize_after_bad_write": rtl("lane", "(read_failed || write_failed)", "read_failed", ["test_a_failed_load_leaves_no_key"]),
    "wipe_input": rtl("lane", "(fed),", "(1'b0),", [CLEAN]),
    "wait_for_wipe": rtl("lane", "SETTLE && !wiping_o", "SETTLE", ["test_a_short_result_on_a_fast_bus_waits_for_the_wipe_of_its_job"]),
    "wait_for_core": rtl("lane", " && !core_running", "", ["test_a_completion_waits_for_the_core_to_finish_wiping"]),
    "wipe_after_reset": rtl("secret_fifo", "if (wipe_i || !rst_ni) wiping_o <= 1'b1;", "if (wipe_i || !rst_ni) wiping_o <= rst_ni;", ["test_a_reset_or_abort_wipes_the_wrapper_and_the_cores"]),
    "wipe_output": rtl("writer", "(flushed),", "(1'b0),", [CLEAN]),
    "capacity": rtl("writer", " && !too_large", "", [BAD_JOB, PROOF]),
    "write_boundary": rtl("writer", "(buffer_i.address[3:0] + sent[3:0])", "(4'd0)", ["test_loopback_returns_every_length_at_every_alignment", PROOF]),
    "wvalid_holds": rtl("writer", "if (wvalid_o && wready_i)", "if (wvalid_o)", [MIXED, PROOF]),
    "awvalid_holds": rtl("writer", "if (awvalid_o && awready_i)", "if (awvalid_o)", [MIXED, PROOF]),
    "wlast": rtl("writer", "beats_left == 1", "beats_left == 2", [PROOF]),
    "wait_for_response": rtl("writer", "!wiping && bus_idle_o", "!wiping", ["test_a_completion_waits_for_the_last_write_response", PROOF]),
    "write_error": rtl("writer", "bus_error <= 1'b1", "bus_error <= 1'b0", ["test_a_write_error_on_any_beat_is_reported"]),
    "halt_writes": rtl("writer", "!halt_i && ", "", [PROOF]),
    "drain_before_clearing": rtl("accel", "aborting && bus_idle", "aborting", ["test_an_abort_waits_for_a_stalled_bus", PROOF]),
    "unknown_opcode": rtl("dispatcher", "!(loops_back || signs || generates || verifies)", "1'b0", [BAD_JOB]),
    "surplus_sections": rtl("dispatcher", " || has_word2_section != 0", "", ["test_malformed_jobs_are_named_and_keep_the_key[rtl]"]),
    "reset_of_slots": rtl("job_table", "taken <= '0;", "", [MIXED]),
    "reset_of_bursts": rtl("writer", "{awvalid_o, wvalid_o, open_bursts} <= '0", "{awvalid_o, wvalid_o} <= '0", ["test_random_state_and_stalls_change_no_result"]),
    "zeroize_real_cores": rtl("lane", "(state == RESET ||", "(1'b0 ||", [no_trace("reset_while_signing")]),
}
# fmt: on
