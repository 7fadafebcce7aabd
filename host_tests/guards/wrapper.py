"""The wrapper's guards."""
# ruff: noqa: E501

from host_tests.guards.guard import Guard, no_trace
from host_tests.guards.removals import arguments, condition, instead, term, value

PROOF = "test_the_proof_holds"
BAD_JOB = "test_a_bad_job_is_named_and_keeps_the_key"
CLEAN = "test_the_wrapper_is_clean_when_it_raises_the_interrupt"
BAD_DOORBELL = "test_an_impossible_doorbell_is_flagged_and_ignored"
BAD_DESCRIPTOR = "test_a_damaged_descriptor_is_answered_with_its_number"
CHECKED = "test_the_verifier_gets_the_key_the_signature_the_context_and_the_message"
CHANGED = "test_the_check_is_of_what_memory_holds_after_signing"
BAD_CHECK = "test_an_impossible_check_is_refused_before_the_job_runs"
FLIPPED_ADDRESS = "test_a_flipped_address_passes_no_signature_of_another_message"
FORGED_STATUS = "test_a_refusal_that_loses_its_one_bit_stays_a_refusal"
FLIPS = "test_no_flipped_bit_gives_a_signature_the_verdict_of_its_neighbour"
LEASE = "test_no_burst_starts_after_the_lease_and_an_access_lets_all_go_on"
IDLE_TIMER = "test_the_idle_timer_wipes_the_keys_once"
DEAD_PROGRAM = "test_the_idle_timer_ends_the_jobs_that_the_lease_holds"
MIXED = "test_a_full_queue_of_mixed_jobs_keeps_each_cores_order"

# fmt: off
GUARDS = {
    "alignment": Guard(term("address", True), [BAD_JOB, PROOF]),
    "address_overflow": Guard(term("last_word", True), [BAD_JOB, PROOF]),
    "short_job": Guard(term("fewer", False), [PROOF]),
    "full_queue": Guard(term("free_places_o", True), ["test_a_doorbell_on_a_full_queue_is_flagged_and_loses_no_other_job", PROOF]),
    "empty_pop": Guard(term("oldest_valid_o", True), ["test_a_doorbell_on_a_full_queue_is_flagged_and_loses_no_other_job", PROOF]),
    "header_read_error": Guard(condition(False), ["test_output_made_after_a_read_error_never_reaches_memory"]),
    "missing_core": Guard(condition(False), [BAD_JOB, PROOF]),
    "job_length": Guard(condition(False), [BAD_JOB]),
    "read_boundary": Guard(arguments("words_to_boundary", "4'd0"), ["test_loopback_returns_every_length_at_every_alignment", PROOF]),
    "read_end": Guard(condition(False), [PROOF]),
    "arvalid_holds": Guard(condition(True), [MIXED, PROOF]),
    "halt_reads": Guard(term("halt_i", True), ["test_an_abort_does_not_wait_for_the_rest_of_a_long_job", PROOF]),
    "no_register_alias": Guard(condition(False), ["test_high_offsets_reach_no_register"]),
    "model_is_not_dumped": Guard(value("1"), ["test_no_dump_takes_a_simulated_cores_key[model]"]),
    "simulation_is_not_dumped": Guard(condition(False), ["test_no_dump_takes_a_simulated_cores_key[rtl]"]),
    "memory_lease": Guard(term("held", False), [LEASE]),
    "identity_renews_no_lease": Guard(term("IDENTITY_BYTES", True), ["test_a_new_program_can_abort_without_waking_a_dead_ones_jobs"]),
    "abort_ends_lease": Guard(value(False), ["test_a_reset_or_abort_turns_both_off"]),
    "idle_timeout": Guard(term("restarts", "idle_cycles_i == 0"), [IDLE_TIMER]),
    "idle_timeout_needs_a_job": Guard(term("has_had_a_job", True), [IDLE_TIMER]),
    "idle_spares_work": Guard(term("idle_i", False), ["test_the_idle_timer_spares_a_long_job_and_a_steady_trickle"]),
    "idle_ends_held_work": Guard(term("held_o", "!idle_i"), [DEAD_PROGRAM]),
    "check_follows_signing": Guard(value(False), [CHECKED, PROOF]),
    "check_only_signatures": Guard(term("STATUS_OK", True), ["test_a_signing_that_fails_is_not_checked"]),
    "check_of_other_job": Guard(condition(False), [BAD_CHECK]),
    "missing_verifier": Guard(value(False), [BAD_CHECK]),
    "key_alignment": Guard(value(False), [BAD_CHECK]),
    "discard_verdict": Guard(term("is_check", False), [CHECKED, PROOF]),
    "check_result_header": Guard(term("has_signature", True), [CHANGED]),
    "check_signature_fits": Guard(term("signature_fits", True), ["test_a_check_reads_nothing_beyond_the_result_buffer", PROOF]),
    "check_record_parity": Guard(term("intact", True), [FLIPPED_ADDRESS]),
    "check_needs_ok": Guard(term("STATUS_OK", False), ["test_a_witness_alone_passes_no_signature"]),
    "check_needs_witness": Guard(term("accepted", False), [FORGED_STATUS]),
    "witness_hears_ok": Guard(term("says_ok", True), [FORGED_STATUS]),
    "witness_names_job": Guard(term("same_job", True), [FLIPS]),
    "witness_hears_misframing": Guard(condition(False), ["test_words_that_slip_into_a_verifier_shift_no_verdict"]),
    "witness_stays_in_step": Guard(term("out_of_step", True), [FLIPS]),
    "blank_beats": Guard(instead("{beat_o, beat_parity_o, beat_failed_o} <= '0"), [CLEAN]),
    "gaps_for_wiping": Guard(term("needs_blanks_i", True), ["test_a_saturated_bus_does_not_hold_up_the_wipe_of_a_short_job"]),
    "input_credit": Guard(value("word_count_t'(BUFFER_WORDS) >= granted - fed"), [MIXED]),
    "discard": Guard(term("read_failed", False), ["test_output_made_after_a_read_error_never_reaches_memory"]),
    "discard_zeroize": Guard(term("own_job", False), [PROOF]),
    "zeroize_after_reset": Guard(term("RESET", False), ["test_a_reset_or_abort_at_any_moment_drops_jobs_and_keys", "test_a_reset_or_abort_wipes_the_wrapper_and_the_cores"]),
    "zeroize_after_bad_read": Guard(term("read_failed", False), ["test_a_failed_load_leaves_no_key"]),
    "zeroize_after_bad_write": Guard(term("write_failed", False), ["test_a_failed_load_leaves_no_key"]),
    "buffer_parity": Guard(value(False), ["test_a_word_that_a_buffer_damages_is_an_error"]),
    "wipe_buffers": Guard(term("blanks", False), [CLEAN]),
    "wait_for_wipe": Guard(term("wiped_jobs", True), ["test_a_completion_waits_for_the_wipe_of_a_job_that_is_answered_before_it_is_read", PROOF]),
    "reset_after_zeroize": Guard(term("resets_core", False), ["test_a_design_for_vitis_resets_a_core_after_its_zeroize"]),
    "load_runs_alone": Guard(term("loads_key", False), ["test_a_failed_load_in_a_full_core_wipes_its_own_slot_before_the_next_job"]),
    "core_is_full": Guard(term("is_full", False), ["test_a_core_is_given_no_more_jobs_than_its_port_can_list"]),
    "read_error_runs_alone": Guard(term("read_failed", False), ["test_a_bus_error_in_a_full_core_hits_one_job"]),
    "ring_disabled": Guard(term("enabled", True), ["test_a_reset_or_abort_stops_the_rings_until_they_are_enabled_again", PROOF]),
    "ring_overrun": Guard(term("fits", True), [BAD_DOORBELL, PROOF]),
    "ring_collects_ahead": Guard(term("was_posted", True), [BAD_DOORBELL, PROOF]),
    "ring_counts_back": Guard(term("advances", True), [BAD_DOORBELL, PROOF]),
    "ring_window": Guard(term("held", True), ["test_full_rings_leave_the_doorbell_its_places", PROOF]),
    "bad_descriptor": Guard(value(False), [BAD_DESCRIPTOR]),
    "unreadable_descriptor": Guard(term("unreadable", False), [BAD_DESCRIPTOR]),
    "completion_is_kept": Guard(term("write_failed_i", True), ["test_a_completion_that_memory_refuses_is_written_again", PROOF]),
    "wipe_after_reset": Guard(value("'0"), ["test_a_reset_or_abort_wipes_the_wrapper_and_the_cores"]),
    "wait_for_output_wipe": Guard(term("is_wiped", True), ["test_a_long_result_on_a_fast_bus_waits_for_its_own_wipe"]),
    "capacity": Guard(term("too_large", True), [BAD_JOB, PROOF]),
    "write_boundary": Guard(arguments("words_to_boundary", "4'd0"), ["test_loopback_returns_every_length_at_every_alignment", PROOF]),
    "wvalid_holds": Guard(term("wready_i", True), [MIXED, PROOF]),
    "awvalid_holds": Guard(term("awready_i", True), [MIXED, PROOF]),
    "wlast": Guard(value("beats_left == 2"), [PROOF]),
    "wait_for_response": Guard(term("bus_idle_o", True), ["test_a_completion_waits_for_the_last_write_response", PROOF]),
    "write_error": Guard(value(False), ["test_a_write_error_on_any_beat_is_reported"]),
    "halt_writes": Guard(term("halt_i", True), [PROOF]),
    "drain_before_clearing": Guard(term("bus_idle", True), ["test_an_abort_waits_for_a_stalled_bus", PROOF]),
    "unknown_opcode": Guard(condition(False), [BAD_JOB]),
    "surplus_sections": Guard(term("has_word2_section", False), ["test_malformed_jobs_are_named_and_keep_the_key[rtl]"]),
    "reset_of_entries": Guard(instead("if (!rst_ni) finished <= 1'b0"), [MIXED]),
    "reset_of_bursts": Guard(instead("if (!rst_ni) {awvalid_o, wvalid_o} <= '0"), ["test_random_state_and_stalls_change_no_result"]),
    "zeroize_real_cores": Guard(term("RESET", False), [no_trace("reset_while_signing")]),
}
# fmt: on
