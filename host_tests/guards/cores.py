"""The guards in the cores' C++."""
# ruff: noqa: E501

from host_tests.guards.guard import Guard, no_trace

SIGN, EXPAND = "hls/sign/falcon_sign.cpp", "hls/sign/expand_key.h"
KEYGEN, VERIFY = "hls/keygen/falcon_keygen.cpp", "hls/verify/falcon_verify.cpp"
ENCODING, SIGNATURE = "hls/common/encoding.h", "hls/common/signature_reader.h"
TIMING = "test_cycles_are_predicted_exactly"
DELAY = "skip_words(job, 0);"  # a few cycles, and no other effect

# fmt: off
GUARDS = {
    "key_header": Guard(ENCODING, "status = FALCON_STATUS_KEY_HEADER;", "", ["test_badly_encoded_keys"]),
    "key_length": Guard(ENCODING, "status = FALCON_STATUS_KEY_LENGTH;", "", ["test_badly_encoded_keys", "test_fuzz[public_key]"]),
    "key_coefficient": Guard(ENCODING, "in_range &= coefficient != forbidden;", "", ["test_badly_encoded_keys", "test_fuzz[private_key]"]),
    "invertible": Guard(SIGN, "return invertible ?", "return true ?", ["test_badly_encoded_keys"]),
    "ntru_equation": Guard(EXPAND, "!is_small || !is_solution", "false", ["test_keys_that_do_not_solve_the_ntru_equation", "test_keys_with_one_bit_flipped"]),
    "small_g": Guard(EXPAND, "!is_small || ", "", ["test_unreduced_solutions_load_while_g_is_small"]),
    "leaf_range": Guard(EXPAND, "return in_range ?", "return true ?", ["test_a_solution_whose_basis_is_too_long"]),
    "lowest_leaf": Guard(EXPAND, "!is_smaller(leaf, kLowestLeaf) && ", "", ["leaf_limits"]),
    "room_for_valid_keys": Guard(EXPAND, "size.magnitudes < 128", "size.magnitudes < 64", ["test_fresh_signatures"]),
    "sampler_bound": Guard("hls/sign/sampler.h", "sampler_gave_up |= pair.cycles == kMaxCyclesPerPair;", "", ["sampler_is_bounded"]),
    "attempt_bound": Guard(SIGN, "count != kMaxAttempts;", ";", ["attempts_are_bounded"]),
    "candidate_bound": Guard(KEYGEN, "candidates_drawn != FALCON_KEYGEN_MAX_CANDIDATES", "true", ["test_gives_up_after_its_limit_of_candidates"]),
    "handle_zero": Guard(SIGN, "key_handle == 0 || ", "", ["test_handle_zero_never_signs"]),
    "handle_match": Guard(SIGN, " || header.key_handle != key_handle", "", ["test_a_malformed_job_keeps_the_key"]),
    "key_outlives_bad_jobs": Guard(SIGN, "(loads && failed)", "failed", ["test_a_malformed_job_keeps_the_key"]),
    "no_read_back": Guard(SIGN, "write_context<PointReader>(job, result);", "Shake::set_buffer(kNonceIndex, bits_of(read_key(kLeaves).re)); write_context<PointReader>(job, result);", ["test_no_register_or_job_reads_the_key_back"]),

    "wipe_memories": Guard(SIGN, "wipe_memories(kWholeSweep);", "", ["zeroize_forgets", no_trace("zeroize_at_degree_1024")]),
    "wipe_before_loading": Guard(SIGN, "wipe_memories(large ? kSweepOfRandomBytes : kSweepOfFalcon1024);", "", ["next_key_forgets"]),
    "rehearse_signing": Guard(SIGN, "sign_point(job, kRehearsalLogn, FALCON_FORMAT_COMPRESSED);", "", [no_trace("close_signer")]),
    "second_round": Guard(SIGN, "round != 2", "round != 1", [no_trace("zeroize_at_degree_1024")]),
    "wipe_refused_key": Guard(SIGN, " || (loads && failed)", "", [no_trace("refuse_key")]),
    "wipe_damaged_key": Guard(SIGN, "answer.status == FALCON_STATUS_KEY_INTEGRITY", "false", ["damaged_key_is_caught", no_trace("hit_an_integrity_error")]),
    "flush_context": Guard("hls/common/message_hash.h", "index <= kContextWords", "index < kContextWords", [no_trace("close_signer_after_a_long_message")]),
    "wipe_generated_key": Guard(KEYGEN, "  wipe(job, result);", "", [no_trace("generate_key")]),
    "flush_key_generator": Guard(KEYGEN, "solve_bezout(0, 0, 2);", "", [no_trace("generate_key")]),

    "constant_loading": Guard(SIGN, "if (key_damaged) status =", f"if (load_integer(kIntegerSmallF, key_logn, 0) < 0) {DELAY} if (key_damaged) status =", [TIMING]),
    "constant_signing": Guard(SIGN, "if (sampler_gave_up) break;", f"if (sampler_gave_up) break; if (attempt.compressed_bits % 2) {DELAY}", [TIMING]),
    "constant_hashing": Guard("hls/common/hash_to_point.h", "oversampling_(task.constant_time)", "oversampling_(false)", ["test_only_the_ct_format_hashes_in_constant_time"]),
    "constant_keygen": Guard(KEYGEN, "  const bool has_keys =", f"for (unsigned i = drawn_squared_norm % 64; i != 0; --i) {{\n#pragma HLS PIPELINE off\n{DELAY} }} const bool has_keys =", ["test_cycles_are_the_same_for_keys_that_discard_no_draw"]),

    "parity": Guard("hls/sign/memories.h", "key_damaged |= checked &", "key_damaged |= false &", ["damaged_key_is_caught", "test_a_flipped_bit_in_the_expanded_key_is_an_error"]),

    "norm_bound": Guard(VERIFY, "norm <= squared_norm_bound(decoded.logn)", "norm <= squared_norm_bound(decoded.logn) + 1", ["test_norm_at_and_over_the_bound[csim-compressed-512]"]),
    "whole_signature": Guard(SIGNATURE, "return valid && complete ?", "return complete ?", ["test_damaged_signatures[csim-1500]", "test_fuzz[signature]"]),
    "drain_refused_jobs": Guard(VERIFY, "skip_sections(job, header, unread);", "", ["test_fuzz[job]"]),
}
# fmt: on
