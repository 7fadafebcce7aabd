"""Takes each guard out of a copy of the wrapper, and expects its test or the proof to fail."""
# ruff: noqa: E501

import shutil
import subprocess

import pytest

from host_tests.wrapper.jobs import ROOT

pytestmark = pytest.mark.slow

PROOF = "test_the_proof_holds"

# name: (file, the guard, what takes its place, the tests that must each notice)
# fmt: off
GUARDS = {
    "alignment": ("job_table", "address[2:0] == 0 && ", "", ["bad_job", PROOF]),
    "address_overflow": ("job_table", "&address[63:32] &&", "1'b0 &&", ["bad_job", PROOF]),
    "short_job": ("job_table", "job_words < job_words_t'(JOB_HEADER_WORDS)", "1'b0", [PROOF]),
    "full_queue": ("job_table", "submit_i && free_slots_o != 0", "submit_i", ["full_queue_is", PROOF]),
    "empty_pop": ("job_table", " && completion_valid_o", "", ["full_queue_is", PROOF]),
    "header_read_error": ("dispatcher", "if (read_failed)", "if (1'b0)", ["after_a_read_error"]),
    "missing_core": ("dispatcher", "lane == 0", "1'b0", ["bad_job", PROOF]),
    "job_length": ("dispatcher", "!= 30'(queued_words)", "== 0", ["bad_job"]),
    "read_boundary": ("reader", "(address[3:0])", "(4'd0)", ["every_alignment", PROOF]),
    "read_end": ("reader", "? beats_t'(left) : longest", "? longest : longest", [PROOF]),
    "arvalid_holds": ("reader", "if (arready_i) ", "", ["mixed_jobs", PROOF]),
    "halt_reads": ("reader", " && !halt_i", "", ["rest_of_a_long_job", PROOF]),
    "blank_beats": ("reader", "{beat_o, beat_data_o, beat_failed_o} <=", "{beat_o, beat_failed_o} <=", ["wrapper_is_clean"]),
    "gaps_for_wiping": ("reader", " && !(wiping_i && beat_o != 0)", "", ["saturated_bus"]),
    "input_credit": ("lane", "(BUFFER_WORDS - BURST_WORDS)", "(BUFFER_WORDS)", ["mixed_jobs"]),
    "discard": ("lane", "zeroize_o || read_failed;", "zeroize_o;", ["after_a_read_error"]),
    "discard_zeroize": ("lane", "zeroize_o || read_failed;", "read_failed;", [PROOF]),
    "zeroize_after_reset": ("lane", "(state == RESET ||", "(1'b0 ||", ["any_moment", "wipes_the_wrapper"]),
    "zeroize_after_bad_read": ("lane", "(read_failed || write_failed)", "write_failed", ["failed_load"]),
    "zeroize_after_bad_write": ("lane", "(read_failed || write_failed)", "read_failed", ["failed_load"]),
    "wipe_input": ("lane", "(fed),", "(1'b0),", ["wrapper_is_clean"]),
    "wait_for_wipe": ("lane", "SETTLE && !wiping_o", "SETTLE", ["wrapper_is_clean"]),
    "wait_for_core": ("lane", " && !core_running", "", ["waits_for_the_core"]),
    "wipe_after_reset": ("secret_fifo", "if (wipe_i || !rst_ni) wiping_o <= 1'b1;", "if (wipe_i || !rst_ni) wiping_o <= rst_ni;", ["wipes_the_wrapper"]),
    "wipe_output": ("writer", "(flushed),", "(1'b0),", ["wrapper_is_clean"]),
    "capacity": ("writer", " && !too_large", "", ["bad_job", PROOF]),
    "write_boundary": ("writer", "(buffer_i.address[3:0] + sent[3:0])", "(4'd0)", ["every_alignment", PROOF]),
    "wvalid_holds": ("writer", "if (wvalid_o && wready_i)", "if (wvalid_o)", ["mixed_jobs", PROOF]),
    "awvalid_holds": ("writer", "if (awvalid_o && awready_i)", "if (awvalid_o)", ["mixed_jobs", PROOF]),
    "wlast": ("writer", "beats_left == 1", "beats_left == 2", [PROOF]),
    "wait_for_response": ("writer", "!wiping && bus_idle_o", "!wiping", ["last_write_response", PROOF]),
    "write_error": ("writer", "bus_error <= 1'b1", "bus_error <= 1'b0", ["write_error"]),
    "halt_writes": ("writer", "!halt_i && ", "", [PROOF]),
    "drain_before_clearing": ("accel", "aborting && bus_idle", "aborting", ["abort_waits", PROOF]),
}
# fmt: on


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    """The parts of the checkout that these tests need, built and passing."""
    root = tmp_path_factory.mktemp("guards")
    for folder in "hls", "rtl_wrappers", "scripts", "host_tests/wrapper":
        shutil.copytree(ROOT / folder, root / folder)
    for name in "Makefile", "pytest.ini", "requirements.txt", "environment.yml":
        shutil.copy2(ROOT / name, root)
    (root / "build").mkdir()
    (root / "build/toolchain").symlink_to(ROOT / "build/toolchain")
    every_test = {test for *_, tests in GUARDS.values() for test in tests}
    assert run_tests(root, " or ".join(every_test)) == pytest.ExitCode.OK
    return root


def run_tests(root, pattern):
    needs = "build/rtl/wrapper.f" if pattern == PROOF else "build/sim/libfalcon_toy_s3k1v1.so"
    # --old-file keeps this copy from ever installing into the shared toolchain.
    make = ["make", "--old-file=build/toolchain/.python-packages", "build/rtl/wrapper.f", needs]
    subprocess.run(make, cwd=root, check=True)
    command = ["scripts/run", "pytest", "-qx", "--tb=line", "host_tests/wrapper", "-k", pattern]
    return subprocess.run(command, cwd=root).returncode


@pytest.mark.parametrize("guard", GUARDS)
def test_a_missing_guard_is_noticed(copy, guard):
    module, present, absent, tests = GUARDS[guard]
    source = copy / f"rtl_wrappers/rtl/falcon_{module}.sv"
    original = source.read_text()
    assert original.count(present) == 1
    source.write_text(original.replace(present, absent))
    try:
        for test in tests:
            assert run_tests(copy, test) == pytest.ExitCode.TESTS_FAILED, f"{test} did not notice"
    finally:
        source.write_text(original)
