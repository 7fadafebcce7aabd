"""The guards in the server and its client."""
# ruff: noqa: E501

from host_tests.guards.guard import Guard
from host_tests.guards.removals import arguments, condition, drop, instead, term, value

DANGEROUS = "test_dangerous_calls_are_refused_unless_switched_on"
KILLED = "test_a_killed_clients_key_is_wiped_from_the_core"
RUBBISH = "test_rubbish_gets_its_reason_and_costs_only_its_own_connection"
IDLE = "test_an_idle_client_does_not_notice_a_restart"
RESTART = "test_calls_under_way_and_new_ones_wait_for_the_next_server"
ACCESS = "test_an_access_file_admits_its_users_and_groups_alone"
FORBIDDEN = "test_a_forbidden_key_looks_like_a_missing_one"
RANDOMNESS = "test_no_option_lets_a_client_choose_a_named_keys_randomness"
BAD_FILE = "test_a_bad_file_is_named_and_the_others_serve_on"
SAME_KEY = "test_an_open_signer_never_changes_to_another_key"
NO_AUDIT = "test_no_signature_leaves_while_the_audit_cannot_be_written"

# fmt: off
GUARDS = {
    "server_owner": Guard(condition(False), ["test_a_client_says_nothing_to_a_server_of_another_owner"]),
    "socket_mode": Guard(arguments("umask", "0"), ["test_the_sockets_mode_is_the_owners_alone_unless_given"]),
    "own_keys_only": Guard(instead("static inline std::unordered_map<uint64_t, Held> signers_"), ["test_a_client_cannot_use_anothers_key_or_stream"]),
    "share_keys": Guard(value(False), ["test_clients_with_the_same_key_share_one_copy"]),
    "refuse_seeded_signing": Guard(condition(False), [DANGEROUS]),
    "refuse_zeroize": Guard(drop, [DANGEROUS]),
    "refuse_raw_jobs": Guard(drop, [DANGEROUS]),
    "no_silent_downgrade": Guard(condition(True), ["test_an_unchecked_signature_goes_only_to_a_client_that_asked_for_one"]),
    "owner_restores_cores": Guard(value(True), ["test_only_the_owners_self_test_undoes_a_retirement"]),
    "remove_own_socket_only": Guard(condition(True), ["test_a_server_leaves_its_successors_socket_alone"]),

    "closed_key_stops_batches": Guard(drop, ["test_closing_a_shared_key_stops_only_its_own_requests"]),
    "close_abandoned_key": Guard(condition(False), ["test_ctrl_c_ends_any_call_and_frees_what_it_held"]),
    "free_abandoned_stream": Guard(drop, ["test_cancelled_long_messages_leave_nothing_behind"]),
    "exit_in_a_call": Guard(condition(True), ["test_exit_in_a_signal_handler_ends_the_process"]),
    "wipe_keys_of_the_dead": Guard(condition(False), [KILLED]),
    "cancel_on_leaving": Guard(drop, [KILLED]),
    "child_drops_socket": Guard(drop, ["test_a_child_does_not_keep_its_dead_parents_keys_alive"]),
    "lock_keys": Guard(value("{sizeof settings, 0, options.timeout_ms}"), ["test_a_key_that_cannot_be_locked_is_refused"]),
    "no_core_dumps": Guard(condition(False), ["test_keys_are_locked_in_memory_and_no_core_is_dumped"]),

    "reload_in_new_session": Guard(value(False), [IDLE, "test_a_key_loaded_before_fork_works_in_each_child"]),
    "notice_restart": Guard(drop, ["test_a_stream_that_has_sent_nothing_moves_to_the_next_server"]),
    "silent_server": Guard(value(False), ["test_a_frozen_server_gives_a_timeout_and_the_next_call_works"]),
    "heartbeat": Guard(drop, ["test_a_request_that_takes_long_gets_heartbeats"]),

    "wait_for_restart": Guard(value("status"), [RESTART]),
    "begin_again": Guard(condition(True), [RESTART]),
    "waiting_ends": Guard(drop, ["test_a_call_waits_only_for_its_timeout_or_until_it_is_closed"]),

    "key_access": Guard(value(True), [ACCESS, FORBIDDEN]),
    "unknown_access_lines": Guard(condition(False), [ACCESS]),
    "report_own_keys_only": Guard(drop, [FORBIDDEN]),
    "owner_creates_keys": Guard(condition(False), [FORBIDDEN]),
    "no_seeds_for_named_keys": Guard(condition(False), [RANDOMNESS]),
    "no_raw_jobs_beside_named_keys": Guard(condition(False), [RANDOMNESS]),
    "plain_names": Guard(condition(False), ["test_a_name_is_plain_text_that_stays_in_the_folder"]),
    "guarded_key_folder": Guard(drop, ["test_a_server_refuses_a_folder_that_it_cannot_trust_or_an_audit_that_it_cannot_open"]),
    "guarded_key_files": Guard(condition(False), [BAD_FILE]),
    "one_key_for_a_name": Guard(drop, [BAD_FILE]),
    "whole_keys_only": Guard(value(True), ["test_a_key_that_cannot_be_stored_whole_leaves_nothing"]),
    "never_over_another_key": Guard(drop, ["test_a_created_key_is_stored_and_never_replaces_a_file"]),
    "only_the_same_request_gets_the_key": Guard(value(True), ["test_a_key_whose_creation_lost_its_server_is_created_once"]),
    "signers_keep_their_key": Guard(term("public_key", True), [SAME_KEY]),
    "only_the_same_key_returns": Guard(term("public_key", True), [SAME_KEY]),
    "same_key_after_restart": Guard(drop, [SAME_KEY]),
    "streams_are_settled_too": Guard(drop, [NO_AUDIT, "test_a_user_who_loses_a_key_loses_its_open_signers_and_streams"]),
    "no_signature_without_audit": Guard(condition(False), [NO_AUDIT]),
    "announcements_bind": Guard(drop, ["test_an_announcement_hides_no_signature"]),
    "ration_refusals": Guard(drop, ["test_refusals_cannot_fill_the_disk"]),

    "protocol_version": Guard(condition(False), [RUBBISH]),
    "request_size": Guard(drop, [RUBBISH]),
    "entry_bounds": Guard(drop, [RUBBISH, "test_fuzz_the_request_parser"]),
    "credits": Guard(condition(False), [RUBBISH]),
    "unread_replies": Guard(condition(False), ["test_a_client_that_never_reads_is_dropped"]),
    "client_limit": Guard(condition(False), ["test_a_client_past_the_limit_is_refused"]),
    "key_limit": Guard(condition(False), ["test_keys_past_a_clients_share_or_the_servers_limit_are_refused"]),
    "stream_limit": Guard(drop, ["test_streams_past_a_clients_share_or_the_servers_limit_are_refused"]),
}
# fmt: on
