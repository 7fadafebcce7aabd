"""The guards in the cores' C++."""
# ruff: noqa: E501

from host_tests.guards.guard import Guard, no_trace
from host_tests.guards.removals import before, condition, drop, instead, term, value

FIFO = "test_a_damaged_word_out_of_a_fifo_is_an_error"
TIMING = "test_cycles_are_predicted_exactly"

# fmt: off
GUARDS = {
    "key_header": Guard(drop, ["test_badly_encoded_keys"]),
    "key_length": Guard(drop, ["test_badly_encoded_keys", "test_fuzz[public_key]"]),
    "key_coefficient": Guard(drop, ["test_badly_encoded_keys", "test_fuzz[private_key]"]),
    "invertible": Guard(condition(False), ["test_badly_encoded_keys"]),
    "ntru_equation": Guard(condition(False), ["test_keys_that_do_not_solve_the_ntru_equation", "test_keys_with_one_bit_flipped"]),
    "small_g": Guard(term("has_small_g", False), ["test_unreduced_solutions_load_while_g_is_small"]),
    "leaf_range": Guard(value("FALCON_STATUS_OK"), ["test_a_solution_whose_basis_is_too_long"]),
    "lowest_leaf": Guard(term("kLowestLeaf", True), ["leaf_limits"]),
    "room_for_valid_keys": Guard(value("re > -64 && re < 64"), ["test_fresh_signatures"]),
    "sampler_bound": Guard(drop, ["sampler_is_bounded"]),
    "attempt_bound": Guard(term("attempt.number", True), ["attempts_are_bounded"]),
    "short_signature": Guard(value(True), ["test_all_nist_vectors_and_rare_paths", "attempts_are_bounded"]),
    "candidate_bound": Guard(condition(True), ["test_gives_up_after_its_limit_of_candidates"]),
    "settle_between_passes": Guard(value(False), ["test_all_nist_vectors_and_rare_paths"]),
    "store_before_reading_key": Guard(term("stored_key", False), ["key_is_read_only_when_stored"]),
    "outlast_sweep": Guard(drop, ["test_bad_private_keys[rtl]"]),
    "long_pass_ends_first": Guard(value("issues_long_ && long_.is_at_first()"), ["test_all_nist_vectors_and_rare_paths"]),
    "settle_before_sending": Guard(drop, ["test_all_nist_vectors_and_rare_paths"]),
    "empty_slot": Guard(term("loaded_slots", True), ["test_handle_zero_never_signs"]),
    "handle_match": Guard(term("handles", True), ["test_a_malformed_job_keeps_the_key"]),
    "key_outlives_bad_jobs": Guard(value("order.kind != Order::kSign && order.kind != Order::kHashPiece"), ["test_a_malformed_job_keeps_the_key"]),
    "no_read_back": Guard(value("instruction.kind == Instruction::kDraftHashState ? 16 : 0"), ["test_no_register_or_job_reads_the_key_back"]),

    "wipe_keys": Guard(term("erases", False), ["zeroize_forgets"]),
    "wipe_leaves": Guard(value("is_leaf"), ["zeroize_forgets"]),
    "wipe_workspace": Guard(value("clear_workspace(0)"), ["zeroize_forgets"]),
    "wipe_random_bytes": Guard(drop, ["zeroize_forgets"]),
    "wipe_samples": Guard(drop, ["zeroize_forgets"]),
    "wipe_waiting_seeds": Guard(drop, ["zeroize_forgets"]),
    "wipe_points": Guard(drop, ["zeroize_forgets"]),
    "wipe_residues": Guard(condition(False), ["zeroize_forgets"]),
    "wipe_seeds": Guard(drop, ["zeroize_forgets"]),
    "wipe_verdicts": Guard(drop, ["test_with_solmae_keys[retries_leave_no_trace]"]),
    "wipe_requests": Guard(drop, ["zeroize_forgets"]),
    "wipe_before_loading": Guard(instead("if (chore.wipe != Wipe::kForLoading) clear_lane<kExpandsKeys>(chore, long_passes)"), ["next_key_forgets"]),
    "scrub_reader": Guard(drop, [no_trace("close_signer")]),
    "scrub_clerk": Guard(drop, [no_trace("close_signer")]),
    "scrub_finisher": Guard(drop, [no_trace("close_signer")]),
    "scrub_divider": Guard(drop, ["test_the_divider_keeps_nothing_of_a_key_that_is_loaded"]),
    "scrub_lane": Guard(drop, [no_trace("close_signer")]),
    "scrub_sampler": Guard(drop, [no_trace("close_signer")]),
    "wipe_refused_key": Guard(condition(False), ["refused_key_forgets", no_trace("refuse_key")]),
    "wipe_damaged_key": Guard(term("queue.is_damaged", False), ["damaged_key_is_caught"]),
    "alarm_reader": Guard(drop, [no_trace("hit_an_integrity_error")]),
    "wipe_generated_key": Guard(drop, [no_trace("generate_key")]),
    "scrub_key_generator": Guard(drop, [no_trace("generate_key")]),
    "wipe_verifier_polynomials": Guard(drop, [no_trace("zeroize_verifier")]),
    "wipe_block_ahead": Guard(drop, [no_trace("zeroize_verifier")]),
    "scrub_verifier": Guard(drop, [no_trace("zeroize_verifier")]),
    "keygen_parity": Guard(condition(False), ["test_a_damaged_word_ends_key_generation[tower_words]"]),
    "damage_is_remembered": Guard(condition(False), ["test_a_damaged_word_ends_key_generation[memory_words]"]),
    "spoil_damaged_keys": Guard(condition(False), ["test_damage_while_the_keys_are_sent_spoils_them"]),

    # A short wait of the finisher would hide behind the lanes, which are still building the tree.
    "constant_loading": Guard(before("for (unsigned i = ring.load(kEven, 0) % 2 * 512; i != 0; --i) {\n#pragma HLS PIPELINE off\nring.clear(kOdd); }"), [TIMING]),
    "constant_signing": Guard(before("if (ring.load(kEven, 0) % 2 != 0) ring.scale(key.logn(), kOdd, kOdd, modq::kR);"), [TIMING]),
    "constant_hashing": Guard(condition("index != degree_of(logn)"), ["test_hashing_takes_the_same_time_for_every_message"]),
    "constant_verifying": Guard(before("for (unsigned i = group.at[0] % 8; i != 0; --i) {\n#pragma HLS PIPELINE off\nif (point.full() && from_shake.empty() && i == 7) break; }"), ["test_the_time_of_a_ct_verification_says_nothing_of_the_message"]),
    "constant_keygen": Guard(before("for (unsigned i = drawn.squared_norm % 64; i != 0; --i) {\n#pragma HLS PIPELINE off\nshake::squeeze(to_shake, 0); }"), ["test_cycles_are_the_same_for_keys_that_discard_no_draw"]),

    # Half the check stays. Without any, a seed's last word is unused, and the back end asks for a fence.
    "parity": Guard(value("parity_of(value) && !parity"), ["damaged_key_is_caught", "damaged_signature_is_caught", "test_a_flipped_bit_in_the_expanded_key_is_an_error"]),

    "parity_of_points": Guard(drop, [f"{FIFO}[points]"]),
    "parity_of_key_results": Guard(value(False), ["leaf_limits"]),
    "parity_of_operands": Guard(value(False), [f"{FIFO}[integers]", f"{FIFO}[perturbations]"]),
    "parity_of_requests": Guard(value(False), [f"{FIFO}[requests]", "damaged_key_is_caught"]),
    "parity_of_doubts": Guard(value(False), [f"{FIFO}[doubts]"]),
    "parity_of_first_samples": Guard(drop, ["damaged_first_sample_is_caught"]),

    "norm_bound": Guard(condition("room >= -1"), ["test_norm_at_and_over_the_bound[csim-compressed-512]"]),
    "whole_signature": Guard(term("valid", True), ["test_damaged_signatures[csim-1500]", "test_fuzz[signature]"]),
    "drain_refused_jobs": Guard(drop, ["test_fuzz[job]"]),
}
# fmt: on
