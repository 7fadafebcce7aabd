"""The guards that SOLMAE adds to the cores."""
# ruff: noqa: E501

from host_tests.guards.guard import Guard, no_trace
from host_tests.guards.removals import condition, drop, instead, value

# fmt: off
GUARDS = {
    "perturbation": Guard(value("{box_muller(uniforms, order.key.logn()).re, 0}"), ["test_the_core_passes_the_spread_test[1000-512]"]),
    "annulus_on_loading": Guard(value(False), ["test_keys_outside_the_annulus_are_refused[csim]"]),
    "annulus_on_generating": Guard(instead("if (is_solmae(scheme)) return true"), ["test_every_solmae_key[512]"]),
    "solmae_pair_fits": Guard(condition("!space_.draw_solmae_pair(logn) && false"), ["test_a_pair_in_the_annulus_that_cannot_be_encoded_is_dropped"]),
    "format_of_scheme": Guard(condition(False), ["test_solmae_has_one_format[csim]"]),
    "scrub_dealer": Guard(drop, [no_trace("close_solmae_signer")]),
    "scrub_key_stream": Guard(drop, [no_trace("close_solmae_signer")]),
    "scrub_perturbations": Guard(drop, [no_trace("close_solmae_signer")]),
}
# fmt: on
