"""The guards in the server and its client."""
# ruff: noqa: E501

from host_tests.guards.guard import Guard
from host_tests.guards.removals import arguments, condition, drop, instead, value

DANGEROUS = "test_dangerous_calls_are_refused_unless_switched_on"
KILLED = "test_a_killed_clients_key_is_wiped_from_the_core"
LOCKED = "test_keys_are_locked_in_memory_and_no_core_is_dumped"
RUBBISH = "test_rubbish_gets_its_reason_and_costs_only_its_own_connection"
IDLE = "test_an_idle_client_does_not_notice_a_restart"

# fmt: off
GUARDS = {
    "server_owner": Guard(condition(False), ["test_a_client_says_nothing_to_a_server_of_another_owner"]),
    "socket_mode": Guard(arguments("umask", "0"), ["test_the_sockets_mode_is_the_owners_alone_unless_given"]),
    "own_keys_only": Guard(instead("static inline std::unordered_map<uint64_t, Signer> signers_"), ["test_a_client_cannot_use_anothers_key_or_stream"]),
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
    "lock_keys": Guard(value("{sizeof settings, 0, options.timeout_ms}"), [LOCKED]),
    "no_core_dumps": Guard(condition(False), [LOCKED]),

    "reload_in_new_session": Guard(value(False), [IDLE, "test_a_key_loaded_before_fork_works_in_each_child"]),
    "notice_restart": Guard(drop, [IDLE]),
    "silent_server": Guard(value(False), ["test_a_frozen_server_gives_a_timeout_and_the_next_call_works"]),
    "heartbeat": Guard(drop, ["test_a_request_that_takes_long_gets_heartbeats"]),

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
