"""Takes each guard out of a copy of the checkout, and expects its tests to fail."""

import functools
import importlib
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from host_tests.guards.guard import find_tags
from host_tests.support.raw_jobs import ROOT

LISTS = ("boot", "cores", "host", "wrapper", "server", "solmae")
GUARDS = {
    f"{part}-{name}": guard
    for part in LISTS
    for name, guard in importlib.import_module(f"host_tests.guards.{part}").GUARDS.items()
}

DRIVER = "build/driver/libfalcon_fpga.so"
PACED = [f"build/sim/libfalcon_sim_{name}.so" for name in ("paced", "paced_two", "paced_large")]
SIMULATORS = [f"build/sim/libfalcon_sim_{cores}.so" for cores in ("s1k1v1", "s0k0v0", "s3k0v1")]
# What to build for a test, by the start of its pytest ID; the first match counts. Building all that
# `make test` needs would take minutes for each guard.
NEEDS = {
    "solmae/test_solmae_keygen": ["build/csim/falcon_keygen_runner", "build/kat/solmae512.vectors"],
    "solmae/test_solmae_signer": [
        "build/csim/falcon_sign_runner",
        "build/signer/core_test",
        "build/kat/solmae512.vectors",
    ],
    "server/test_server_fuzzing": ["build/server/fuzz_requests"],
    "server/test_server_protection": [
        "server",
        "build/server/sanitized",
        "build/server/flaky_design.so",
    ],
    "server/test_server_waiting": [
        "server",
        "build/server/sanitized",
        "build/server/exiting_client",
        *PACED,
    ],
    "server/": [
        *("server", "build/bin/falcon-fpga", *PACED),
        *(f"build/server/{n}" for n in ("sanitized", "batch_client", "exiting_client")),
    ],
    "bare_metal/test_freestanding": ["build/bare_metal/bare_test"],
    "bare_metal/test_secure_boot": [
        f"build/secure_boot/{name}" for name in ("simulate", "accelerator_rom.bin", "image.sig")
    ],
    "wrapper/test_wrapper_proof": ["build/rtl/wrapper.f"],
    "wrapper/test_simulated_cores": [DRIVER, SIMULATORS[0]],
    "wrapper/": [
        f"build/sim/libfalcon_toy_{cores}.so" for cores in ("s3k1v1", "s1k1v2r", "s2k1v2d")
    ],
    "driver/test_library": [f"build/driver/{name}_test" for name in ("api", "lifetime", "threads")],
    **{
        f"driver/test_{name}": [DRIVER, *PACED]
        for name in (
            "forks",
            "python_binding",
            "health.py::test_a_core",
            "health.py::test_known",
            "health.py::test_on",
            "scheduler",
        )
    },
    "driver/test_endings": [DRIVER, "build/driver/exit_test", *PACED, *SIMULATORS],
    "faults/": [DRIVER, "build/sim/libfalcon_sim_s1k0v1.so", "build/kat/solmae512.vectors"],
    "driver/": [DRIVER, *SIMULATORS],
    "boards/": [
        *(DRIVER, "build/boards/libfalcon_fpga.so", "build/sim/libfalcon_sim_model.so"),
        *(*PACED, *SIMULATORS),
    ],
    "signer/test_signer_core.py::test_part": ["build/signer/core_test"],
    "signer/test_signer_core.py::test_fresh": ["build/signer/fresh_signatures"],
    "signer/test_signer_core.py::test_all_nist": ["build/csim/sign_bench"],
    "signer/test_signer_core": ["build/csim/falcon_sign_runner"],
    "signer/test_signer_timing": ["build/cosim/falcon_sign_runner", "build/signer/sampler_trace"],
    "keygen/test_keygen.py::test_gives_up": ["build/csim/impatient_keygen_runner"],
    "keygen/test_keygen.py::test_cycles": ["build/cosim/falcon_keygen_runner"],
    "keygen/test_keygen_faults": [DRIVER, *SIMULATORS],
    "verifier/test_verifier_units": ["build/cosim/verify_16_lanes_runner"],
    "verifier/test_verifier_core": ["build/csim/falcon_verify_runner"],
    "common_parts/test_common_parts": ["build/cosim/common_probe_runner"],
    "common_parts/test_fuzz_parsers": ["build/fuzz/fuzz_parsers"],
    "files/test_fuzz_readers": [DRIVER, "build/fuzz/fuzz_key_files"],
    "files/test_no_copies": [DRIVER, "server", "build/driver/traces_test"],
    "files/test_rsp_checkers": [
        DRIVER,
        "build/driver/check_rsp",
        "build/driver/check_rsp_credulous",
    ],
    "openssl/test_provider_in_programs": [DRIVER, "build/openssl/provider_test"],
    "openssl/": [
        DRIVER,
        "build/openssl/falcon_fpga.so",
        "build/openssl/rival.so",
        "build/openssl/process_test",
    ],
    "files/": [DRIVER, "build/bin/falcon-fpga"],
}


@functools.cache
def definitions():
    """The pytest ID of each test in host_tests/, the signer's C++ ones included."""
    folder = ROOT / "host_tests"
    found = {
        name: f"{path.relative_to(folder)}::{name}"
        for path in folder.rglob("test_*.py")
        for name in re.findall(r"^def (test_\w+)\(", path.read_text(), re.MULTILINE)
    }
    for name in re.findall(r'\{"(\w+)",\s+\1\}', (folder / "signer/core_test.cpp").read_text()):
        found[name] = f"signer/test_signer_core.py::test_part[core_test-{name}]"
    return found


def pytest_id(test):
    name, bracket, case = test.partition("[")
    return definitions()[name] + bracket + case


def needs_of(test):
    return next(needs for start, needs in NEEDS.items() if pytest_id(test).startswith(start))


@functools.cache
def tags():
    return find_tags(ROOT)


def tag_of(name):
    return next(tag for tag in tags() if tag.name == name.partition("-")[2])


def test_the_tags_in_the_source_are_the_listed_guards():
    listed = Counter(name.partition("-")[2] for name in GUARDS)
    tagged = Counter(tag.name for tag in tags())
    assert list(listed - tagged) == [], "listed, but not tagged"
    assert list(tagged - listed) == [], "tagged twice, or not listed"
    assert max(listed.values()) == 1


@pytest.mark.parametrize("name", GUARDS)
def test_a_guard_can_be_taken_out_and_has_tests(name):
    guard, statement = GUARDS[name], tag_of(name).statement
    assert guard.removal(statement) != statement.source
    assert guard.tests and all(map(needs_of, guard.tests))


def test_every_guard_that_the_security_page_cites_exists():
    rows = re.findall(r"^\|.*\|(.*)\|$", (ROOT / "docs/security.md").read_text(), re.MULTILINE)
    cited = set(re.findall(r"`(\w+)`", "".join(rows)))
    assert len(cited) > 40 and cited - {name.partition("-")[2] for name in GUARDS} == set()


# In build/: installed tools, which the copies share, and large folders that no guard's test reads.
SHARED = "toolchain", "hls-tools", "secure_boot/linker", "secure_boot/packages"
UNUSED = [
    "aarch64",
    "bootstrap",
    "clang8",
    "cores",
    "designs",
    "estimates",
    "fusesoc",
    "lab",
    "nginx",
    "peers",
    "rust",
]


@pytest.fixture
def copy(tmp_path):
    """The checkout with its build, so that only what a guard changes is built again."""
    root = tmp_path / "copy"
    left_out = {ROOT / ".git", *(ROOT / "build" / name for name in (*SHARED, *UNUSED))}
    ignore = lambda folder, names: [n for n in names if Path(folder, n) in left_out]  # noqa: E731
    shutil.copytree(ROOT, root, symlinks=True, ignore=ignore)
    for name in SHARED:
        (root / "build" / name).symlink_to(ROOT / "build" / name)
    yield root
    shutil.rmtree(root)


def outcome(root, tests):
    # A guard that is gone leaves unused names behind. --old-file keeps the copy from ever
    # installing into the shared toolchain.
    make = ["make", "JOBS=1", "WARNINGS=-w", "--old-file=build/toolchain/.python-packages"]
    subprocess.run([*make, *{need for t in tests for need in needs_of(t)}], cwd=root, check=True)
    ids = [f"host_tests/{pytest_id(test)}" for test in tests]
    command = ["scripts/run", "pytest", "-qx", "--tb=line", "--durations=1", "-m", "", *ids]
    run = subprocess.run(command, cwd=root, stdout=subprocess.PIPE, text=True, timeout=1200)
    print(run.stdout[-1500:])
    # A test that could not even start has noticed nothing.
    assert not re.search(r"^ERROR ", run.stdout, re.MULTILINE) or "\nFAILED " in run.stdout
    return run.returncode


@pytest.mark.slow
def test_with_every_guard_in_place_the_copy_passes(copy):
    tests = sorted({test for guard in GUARDS.values() for test in guard.tests})
    assert outcome(copy, tests) == pytest.ExitCode.OK


@pytest.mark.slow
@pytest.mark.parametrize("name", GUARDS)
def test_a_missing_guard_is_noticed(copy, name):
    guard, tag = GUARDS[name], tag_of(name)
    (copy / tag.file).write_text(guard.removal(tag.statement))
    for test in guard.tests:
        assert outcome(copy, [test]) == pytest.ExitCode.TESTS_FAILED, f"{test} did not notice"
