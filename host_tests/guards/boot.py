"""The guards in the bare-metal driver and the boot ROM."""

from host_tests.guards.guard import Guard
from host_tests.guards.removals import condition, drop

BAD_INPUT = ["test_bare_metal_refuses_bad_input"]
FAULTS = ["test_bare_metal_recovers_from_faults"]
SIGNING = ["test_bare_metal_signs_and_withholds_a_damaged_signature"]

GUARDS = {
    "bare_section_lengths": Guard(condition(False), BAD_INPUT),
    "bare_job_fits": Guard(condition(False), BAD_INPUT),
    "bare_notice_reset": Guard(condition(False), FAULTS),
    "bare_wipe_after_fault": Guard(drop, FAULTS),
    "bare_wipe_job": Guard(drop, SIGNING),
    "bare_wipe_result": Guard(drop, SIGNING),
    "bare_withhold": Guard(drop, SIGNING),
    "boot_lengths": Guard(condition(False), ["test_impossible_lengths_are_refused"]),
    "boot_verdict": Guard(condition(False), ["test_a_changed_bit_is_refused"]),
}
