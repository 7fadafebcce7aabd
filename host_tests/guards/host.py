"""The guards in the driver and the Python package."""
# ruff: noqa: E501

from host_tests.guards.guard import Guard, no_trace
from host_tests.guards.removals import arguments, before, condition, drop, instead, term, value

OVERSIZED = "test_an_oversized_file_is_refused_without_being_read_whole"
STALLED = "test_a_stalled_bus_keeps_the_buffer_out_of_use"
THREADS = "test_threads_under_thread_sanitizer"
LIFETIME = "test_handles_batches_and_queues_under_address_sanitizer"
RETIRED = "test_a_core_that_fails_is_retired_until_it_passes_a_self_test"
RHYTHM = "test_each_lane_gives_four_different_answers_within_its_bound"
WRONG_VERDICT = "test_a_verifier_with_a_wrong_verdict_is_retired"
ENDINGS = "test_exit_wipes_the_cores_and_never_hangs"
SECRET = "test_a_signers_key_is_locked_and_left_out_of_dumps"
DEAD = "test_a_dead_programs_buffer_is_left_alone"
LOST = "test_a_lost_interrupt_is_named_once_and_later_jobs_are_polled"

# fmt: off
GUARDS = {
    "zeroize_on_close": Guard(value("FALCON_FPGA_OK"), ["test_which_calls_zeroize", no_trace("close_signer")]),
    "track_copies": Guard(instead("move.key->loaded_at[0] = self->clock"), ["test_a_key_spreads_to_signers_that_hold_others_only_for_a_batch"]),
    "wipe_spare_copy": Guard(term("was_copied", False), ["test_a_load_that_fails_wipes_the_copy_that_went_beside_it"]),
    "stray_key_takes_full_wipe": Guard(condition(False), ["test_a_key_that_came_back_takes_a_full_wipe_only_if_the_load_over_it_failed[True]"]),
    "flush_verifiers": Guard(condition(False), [no_trace("close_signer"), no_trace("zeroize_at_degree_1024")]),
    "abort_failed_zeroize": Guard(condition(False), [no_trace("close_signer_over_a_faulty_bus")]),
    "wipe_job": Guard(value("((void)public_bytes, area->result)"), ["test_no_message_or_hash_state_stays_in_the_dma_buffer", "test_the_dma_buffer_holds_a_key_only_during_its_job", "test_an_error_on_any_beat"]),
    "wipe_result": Guard(value("((void)result_is_public, area->result)"), ["test_no_message_or_hash_state_stays_in_the_dma_buffer"]),
    "wipe_after_fault": Guard(value("FALCON_FPGA_OK"), [STALLED]),
    "state_is_compared": Guard(value("[]"), ["test_keys_are_visible_in_the_simulated_state"]),

    "verify_after_sign": Guard(value(False), ["test_a_damaged_signature_is_withheld[many-9]"]),
    "abort_after_damage": Guard(drop, ["test_a_damaged_signature_is_withheld[many-9]"]),
    "tag_parity": Guard(value("(uint16_t)tag"), ["test_no_flipped_bit_turns_one_jobs_tag_into_anothers"]),
    "check_must_have_run": Guard(condition(False), ["test_a_signature_whose_check_did_not_run_is_withheld"]),
    "signature_header": Guard(condition("!bytes"), ["test_a_damaged_header_of_a_signature_or_a_verdict"]),
    "no_signature_without_check": Guard(condition(True), ["test_a_design_without_a_verifier_signs_only_if_the_check_is_turned_off"]),

    "job_status": Guard(condition(True), ["test_an_error_on_any_beat", "test_malformed_jobs_are_named_and_keep_the_key"]),
    "result_header": Guard(term("raw.data", True), ["test_a_damaged_result_header"]),
    "wait_for_drain": Guard(condition("late || phase == FALCON_RESTARTED"), [STALLED]),
    "keep_buffer": Guard(value(False), ["test_the_buffer_is_not_released_while_the_bus_is_stalled"]),
    "notice_reset": Guard(condition(False), ["test_a_reset_at_any_register_access"]),
    "short_buffer": Guard(condition(False), ["test_the_c_interface_under_address_sanitizer"]),
    "buffer_address": Guard(condition(False), ["test_an_unfit_dma_buffer"]),
    "bitstream_id": Guard(condition(False), ["test_a_wrong_bitstream_is_refused_and_never_written_to"]),
    "notice_lost_interrupt": Guard(term("suspicious", False), [LOST]),
    "poll_without_interrupt": Guard(drop, [LOST]),
    "probe_again": Guard(value("1"), ["test_a_late_interrupt_is_no_error"]),
    "device_lock": Guard(drop, ["test_only_one_handle_and_process_holds_a_device"]),
    "thread_lock": Guard(before("self->contended_rounds++;"), [THREADS]),
    "error_of_each_thread": Guard(instead("static char last_error[ERROR_TEXT_BYTES]"), [THREADS]),
    "buffer_lock": Guard(value("FALCON_FPGA_OK"), ["test_two_accelerators_cannot_share_a_dma_buffer"]),
    "buffer_kind": Guard(condition(False), ["test_uio_refuses_device_memory[5]"]),
    "wipe_reaches_memory": Guard(drop, ["test_a_backend_behind_a_cache[uio]"]),
    "barrier_before_doorbell": Guard(drop, [LIFETIME]),
    "wipe_random_pool": Guard(drop, [LIFETIME]),
    "refuse_child": Guard(condition(True), ["test_a_child_is_refused"]),
    "stream_stays_in_its_process": Guard(drop, [LIFETIME]),
    "child_drops_lock": Guard(drop, ["test_a_child_does_not_keep_the_lock[killed]"]),
    "fork_between_jobs": Guard(instead("(void)unlock"), ["test_a_child_hangs_on_no_lock_of_a_busy_parent"]),
    "no_key_starves": Guard(condition("heavy && !turn"), ["test_no_key_starves"]),
    "known_answer": Guard(value("((void)is_right, (void)retire_core, FALCON_FPGA_OK)"), [RETIRED, WRONG_VERDICT, "test_the_self_test_names_a_core_that_is_wrong"]),
    "retire_core": Guard(drop, [RETIRED]),
    "withhold_from_retired_core": Guard(term("lacks_trust", False), [RETIRED, "test_a_signature_that_a_retired_verifier_passed_is_made_again"]),
    "known_answers_in_rotation": Guard(condition("patience"), [RHYTHM, "test_a_stuck_lane_is_found_before_it_has_released_500_signatures"]),
    "users_key_stands_in": Guard(condition("!next_lapse"), ["test_known_answers_take_under_one_percent_of_the_hardwares_time[4-4-singly]"]),
    "pieces_count_as_uses": Guard(value("work->pieces.ended ? work->sets : 0"), ["test_the_pieces_of_a_long_message_take_turns_and_so_bring_known_answers_nearer"]),
    "lapse_voids_records": Guard(drop, ["test_a_record_counts_only_if_the_known_answers_behind_it_came"]),
    "test_signature_is_wiped": Guard(term("digest", True), ["test_no_signature_of_a_secret_request_is_released_or_stays_in_the_dma_buffer"]),
    "known_answers_at_first_load": Guard(drop, ["test_on_a_board_the_first_key_waits_for_known_answers", "test_known_answers_are_of_the_scheme_and_degree_in_use"]),
    "known_answer_before_first_key": Guard(drop, ["test_on_a_board_a_key_generator_that_is_wrong_makes_no_key"]),
    "known_verdicts_at_start": Guard(value("FALCON_FPGA_OK"), [WRONG_VERDICT + "[opening-0]"]),
    "unfinished_test_fails": Guard(value("((void)status, FALCON_FPGA_OK)"), ["test_a_key_does_not_load_until_its_known_answers_have_finished"]),
    "ask_again": Guard(drop, ["test_an_answer_that_a_parity_error_spoils_is_asked_once_more[1000-1]"]),
    "only_a_self_test_reinstates": Guard(term("reinstates", True), [LIFETIME]),
    "secrets_are_not_dumped": Guard(term("madvise", False), [SECRET]),
    "secrets_are_locked": Guard(value("0"), [SECRET]),
    "wipe_at_exit": Guard(drop, [ENDINGS]),
    "idle_timer_is_set": Guard(drop, ["test_an_idle_design_forgets_its_key_and_a_live_program_does_not_notice"]),
    "idle_wipe_is_no_error": Guard(value(False), ["test_a_program_that_is_stopped_in_mid_call_goes_on"]),
    "absence_is_no_timeout": Guard(value("0"), ["test_a_program_that_is_stopped_in_mid_call_goes_on[0.5]"]),
    "lease_is_set": Guard(drop, [DEAD]),
    "abort_comes_first": Guard(drop, [DEAD]),
    "check_new_key": Guard(value("(void)check_new_key, FALCON_FPGA_OK"), ["test_a_new_key_signs_once_and_is_wiped_before_it_is_released"]),
    "free_signers": Guard(drop, ["test_soak[model-1000]"]),
    "free_streams": Guard(drop, ["test_soak"]),

    "private_mode": Guard(value("0o666"), ["test_private_files_get_mode_0600_even_over_a_readable_one"]),
    "draft_first": Guard(value("(d or _draft(stack, _spare_name(stack, p), os.O_CREAT, o) for d, (p, o) in zip(nameless, files))"), ["test_a_full_disk_leaves_both_old_files_and_no_draft"]),
    "key_file_length": Guard(condition("!data.bytes"), ["test_a_damaged_key_file_gives_a_whole_key_or_an_error_that_quotes_nothing"]),
    "file_size": Guard(arguments("read_some", "stream, 1 << 30"), ["test_an_oversized_rsp_file_is_refused_without_being_read_whole"]),
    "key_file_size": Guard(arguments("read_secret", "fill, 1 << 21"), [OVERSIZED]),
    "rsp_size": Guard(before("MAX_RSP_FILE_BYTES = 1 << 30"), ["test_an_oversized_rsp_file_is_refused_without_being_read_whole"]),
    "rsp_size_in_c": Guard(condition(False), ["test_the_checker_refuses_an_oversized_file_before_its_first_vector"]),
    "wrong_message_in_c": Guard(condition(True), ["test_both_notice_a_verifier_that_accepts_everything"]),
    "one_key_in_a_file": Guard(condition(False), ["test_two_keys_are_refused_in_any_forms_and_order"]),
    "derived_half_matches": Guard(condition(True), ["test_a_private_key_without_its_public_half_is_compared_on_a_core[1]"]),
    "bounded_key_derivation": Guard(condition(False), ["test_a_file_cannot_ask_for_hours_of_hashing"]),
    "key_is_encrypted": Guard(condition("how && !how->cipher"), ["test_encrypted_keys_are_written_and_read[toolchain-pkey -aes256]"]),
    "unused_passphrase": Guard(condition(False), ["test_a_passphrase_that_would_protect_nothing_is_refused"]),
    "key_file_leaves_no_traces": Guard(before("char* volatile copy = strdup(text); (void)copy;"), ["test_no_step_leaves_a_copy[memory]"]),
    "key_file_leaves_no_registers": Guard(instead("(void)clear_vector_registers;"), ["test_no_call_leaves_a_trace_in_a_register_or_on_the_stack"]),
    "nameless_draft": Guard(value("[None] * len(files)"), ["test_a_signal_leaves_a_whole_pair_and_no_hidden_copy"]),
    "signals_wait": Guard(value("set()"), ["test_a_signal_leaves_a_whole_pair_and_no_hidden_copy"]),
    "repeated_option": Guard(condition(False), ["test_no_option_can_be_repeated"]),
    "keys_need_a_chosen_backend": Guard(condition(False), ["test_a_backend_that_nobody_chose_gets_no_private_key"]),
    "python_wipes_at_exit": Guard(drop, ["test_keys_are_wiped_at_exit_without_close"]),
    "no_core_dump": Guard(drop, ["test_the_command_leaves_no_core_dump"]),
    "halves_match": Guard(condition(False), ["test_a_public_half_of_another_key_is_an_error"]),
    "standard_stream_names": Guard(condition(False), ["test_two_names_for_one_file_or_stream_are_refused"]),
    "one_stream_read_twice": Guard(value("False"), ["test_two_names_for_one_file_or_stream_are_refused"]),
    "both_files_or_neither": Guard(instead("with _published(stack, draft, path, force): pass"), ["test_a_second_file_that_cannot_get_its_name_takes_the_first_back"]),
    "provider_halves_match": Guard(condition(True), ["test_a_public_half_of_another_key_fails_the_check_and_signs_nothing[toolchain]"]),
    "provider_doubts_pairs": Guard(drop, ["test_a_public_half_of_another_key_fails_the_check_and_signs_nothing[toolchain]"]),
    "provider_beside_rival": Guard(value("0"), ["test_the_manuals_configuration_signs_on_the_accelerator_beside_another_falcon[toolchain-default = default_provider]"]),
    "provider_keeps_parts": Guard(condition(False), ["test_the_provider_under_address_sanitizer[toolchain]"]),
    "provider_refuses_contexts": Guard(condition(False), ["test_the_provider_under_address_sanitizer[toolchain]"]),
    "provider_refuses_parameters": Guard(condition(False), ["test_the_provider_under_address_sanitizer[toolchain]"]),
    "provider_refuses_digests": Guard(value("false"), ["test_a_named_digest_is_refused_and_what_was_signed_under_one_still_verifies[toolchain]"]),
    "provider_key_length": Guard(condition(True), ["test_the_provider_under_address_sanitizer[toolchain]"]),
    "key_part_fits": Guard(condition(False), ["test_the_c_reader_under_sanitizers"]),
    "provider_encrypts": Guard(condition(False), ["test_encrypted_keys_are_written_and_read[toolchain-pkey -aes256]"]),
    "rsp_hex": Guard(instead("except KeyError as error:"), ["test_damage_gives_well_formed_vectors_or_an_error"]),
    "rsp_hex_in_c": Guard(condition(False), ["test_a_broken_file_gets_the_line_and_the_cause"]),
}
# fmt: on
