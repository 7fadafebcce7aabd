"""The guards in the driver and the Python package."""
# ruff: noqa: E501

from host_tests.guards.guard import Guard, no_trace

FILES = "sw_driver/python/falcon_fpga/files.py"
OVERSIZED = "test_an_oversized_file_is_refused_without_being_read_whole"
STALLED = "test_a_stalled_bus_keeps_the_buffer_out_of_use"
THREADS = "test_threads_under_thread_sanitizer"
LOST = "test_a_lost_interrupt_is_named_once_and_later_jobs_are_polled"


def driver(name, *rest):
    return Guard(f"sw_driver/src/{name}.c", *rest)


# fmt: off
GUARDS = {
    "zeroize_on_close": driver("keys", ": zeroize_cores(signer->device, signer);", ": FALCON_FPGA_OK;", ["test_which_calls_zeroize", no_trace("close_signer")]),
    "track_copies": driver("operator", "seen_in_era[core->index] = core->era", "seen_in_era[0] = core->era", ["test_one_key_spreads_to_idle_signers_only_for_a_batch"]),
    "flush_verifiers": driver("keys", "!signer || signer->seen_by_verifier", "false", [no_trace("close_signer"), no_trace("zeroize_after_a_reset_while_checking")]),
    "abort_failed_zeroize": driver("operator", "if (outcome && core->job.opcode == FALCON_OP_ZEROIZE &&", "if (false &&", [no_trace("close_signer_over_a_faulty_bus")]),
    "wipe_job": driver("hardware", "TRY(wipe(port, slot->job, slot->job_bytes));", "", ["test_the_dma_buffer_holds_a_key_only_during_its_job", "test_an_error_on_any_beat"]),
    "wipe_result": driver("hardware", "return wipe(port, slot->result, result_bytes);", "return FALCON_FPGA_OK;", ["test_the_dma_buffer_holds_a_key_only_during_its_job"]),
    "wipe_after_fault": driver("hardware", "wiped = wipe(port, 0, port->memory_bytes);", "wiped = FALCON_FPGA_OK;", [STALLED]),
    "state_is_compared": Guard("host_tests/driver/test_secrets.py", 're.compile(r"', 're.compile(r"|', ["test_keys_are_visible_in_the_simulated_state"]),

    "verify_after_sign": driver("signatures", "task->signer->device->verifies_after_sign", "false", ["test_a_damaged_signature_is_withheld"]),
    "self_test": driver("diagnostics", "if (right) return", "if (true) return", ["test_the_self_test_names_a_core_that_is_wrong"]),

    "job_status": driver("hardware", "job_status == FALCON_STATUS_OK", "true", ["test_an_error_on_any_beat", "test_malformed_jobs_are_named_and_keep_the_key"]),
    "result_header": driver("job", "!(job->raw.data || (fits(", "!(true || (fits(", ["test_a_damaged_result_header"]),
    "wait_for_drain": driver("hardware", "if (drained && status & MASK(STATUS__IDLE)) break;", "if (late || status & MASK(STATUS__IDLE)) break;", [STALLED]),
    "keep_buffer": driver("device", "device->needs_restart || belongs_to_parent_process(device)", "false", ["test_the_buffer_is_not_released_while_the_bus_is_stalled"]),
    "notice_reset": driver("operator", "was_reset = events & MASK(EVENTS__WAS_RESET)", "was_reset = false", ["test_a_reset_at_any_register_access"]),
    "short_buffer": driver("errors", "*capacity < needed", "0", ["test_the_c_interface_under_address_sanitizer"]),
    "buffer_address": driver("device", "TRY(check_transport(&device->transport));", "", ["test_an_unfit_dma_buffer"]),
    "notice_full_queue": driver("operator", " && !(events & MASK(EVENTS__QUEUE_FULL))", "", ["test_another_program_fills_the_queue"]),
    "bitstream_id": driver("hardware", "id != RESET_VALUE(ID__MAGIC)", "false", ["test_a_wrong_bitstream_is_refused_and_never_written_to"]),
    "notice_lost_interrupt": driver("operator", "suspicious || ", "", [LOST, "test_an_interrupt_that_never_arrives_is_named"]),
    "poll_without_interrupt": driver("operator", "device->interrupt_is_lost = in_vain;", "", [LOST]),
    "probe_again": driver("operator", "INTERRUPT_PROBES = 5", "INTERRUPT_PROBES = 1", ["test_a_late_interrupt_is_no_error"]),
    "busy_loop": Guard("sw_driver/python/falcon_fpga/pynq.py", " if self._loop_is_free.is_set() else None", "", ["test_a_busy_loop_is_not_taken_for_a_lost_interrupt"]),
    "device_lock": driver("device", "TRY(lock_device(device));", "", ["test_only_one_handle_and_process_holds_a_device"]),
    "thread_lock": driver("operator", "pthread_mutex_lock(&device->lock);\n  *device->incoming_end = mine;", "*device->incoming_end = mine;\n  pthread_mutex_lock(&device->lock);", [THREADS]),
    "error_of_each_thread": driver("errors", "_Thread_local char", "char", [THREADS]),
    "free_signers": driver("keys", "free(signer);", "", ["test_soak"]),
    "free_streams": driver("streams", "  free(stream);", "", ["test_soak"]),

    "private_mode": Guard(FILES, "0o600 if output.private else 0o666", "0o666", ["test_private_files_get_mode_0600_even_over_a_readable_one"]),
    "draft_first": Guard(FILES, "[stack.enter_context(_draft(output)) for output in files]", "(stack.enter_context(_draft(output)) for output in files)", ["test_a_full_disk_leaves_both_old_files_and_no_draft"]),
    "key_file_length": Guard(FILES, "len(data) == size and data.startswith(header)", "data.startswith(header)", ["test_a_damaged_key_file_gives_a_whole_key_or_an_error_that_quotes_nothing"]),
    "file_size": Guard(FILES, "stream.read(limit + 1 - len(data))", "stream.read()", [OVERSIZED]),
    "rsp_size": Guard("sw_driver/python/falcon_fpga/rsp.py", "(source, MAX_RSP_FILE_BYTES,", "(source, 4 * MAX_RSP_FILE_BYTES,", ["test_an_oversized_rsp_file_is_refused_without_being_read_whole"]),
    "rsp_size_in_c": Guard("sw_driver/tools/check_rsp.c", "status.st_size > MAX_FILE_BYTES", "false", ["test_the_checker_refuses_an_oversized_file_before_its_first_vector"]),
    "rsp_hex": Guard("sw_driver/python/falcon_fpga/rsp.py", "except ValueError:", "except KeyError:", ["test_damage_gives_well_formed_vectors_or_an_error"]),
}
# fmt: on
