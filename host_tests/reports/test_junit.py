"""The JUnit XML that `make csim`, `cosim` and `kat` leave."""

import os
import signal
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from host_tests.amd_tools import ROOT, Workstation

RUN_BENCH = sys.executable, "-m", "scripts.reports.run_bench"
VERIFIER_CASES = [f"Falcon-{degree} vector {n}" for degree in (512, 1024) for n in range(3)]
VERIFIER_CASES.append("the rare paths' signatures")


def read(path):
    """The cycles and the faults, by the names of the cases."""
    (suite,) = ElementTree.parse(path).getroot()
    for count, tag in ("tests", "testcase"), ("failures", "*/failure"), ("errors", "*/error"):
        assert int(suite.get(count)) == len(suite.findall(tag))
    cycles, faults = {}, {}
    for case in suite:
        figure = case.find("properties/property[@name='cycles']")
        cycles[case.get("name")] = None if figure is None else int(figure.get("value"))
        for fault in case.findall("failure") + case.findall("error"):
            faults[case.get("name")] = f"{fault.tag}: {fault.get('message')}"
    return cycles, faults


def test_the_open_flow_lists_each_case_and_cosim_its_cycles(tmp_path):
    machine = Workstation(tmp_path)
    machine.succeed("csim", "cosim", "CORE=verify")
    assert read(machine.build / "junit/csim-open-verify.xml") == (dict.fromkeys(VERIFIER_CASES), {})
    cycles, faults = read(machine.build / "junit/cosim-open-verify.xml")
    assert (list(cycles), faults) == (VERIFIER_CASES, {})
    assert 1000 < cycles["Falcon-512 vector 0"] < cycles["Falcon-1024 vector 0"]


def test_under_vitis_each_case_has_the_cycles_of_its_own_run(tmp_path):
    machine = Workstation(tmp_path, "vitis-run")
    machine.succeed("cosim", "HLS=vitis", "CORE=verify")
    report = machine.build / "junit/cosim-vitis-verify.xml"
    assert read(report) == (dict(zip(VERIFIER_CASES, [7000] * 6 + [25000], strict=True)), {})
    assert machine.make("cosim", "HLS=vitis", "CORE=verify", fault="cosim_design").returncode
    assert read(report)[1] == {"the start of the bench": "error: stopped with exit status 1"}


@pytest.mark.parametrize(
    ("ending", "faults"),
    [
        (
            "echo 'a_bench: FAILED: <b> & c'; echo 'a_bench: has 2 cases'; exit 1",
            "failure: <b> & c",
        ),
        ("kill -ABRT $$", "error: stopped with exit status -6"),
        ("echo 'a_bench: has 2 cases'; exit 3", "error: stopped with exit status 3"),
        ("exit 0", "error: stopped with exit status 0"),
    ],
)
def test_a_wrong_answer_or_an_early_end_is_laid_to_its_case(tmp_path, ending, faults):
    script = f"ulimit -c 0; echo 'a_bench: case 1: one'; echo 'a_bench: case 2: two'; {ending}"
    assert subprocess.run([*RUN_BENCH, tmp_path / "a.xml", "--", "sh", "-c", script]).returncode
    assert read(tmp_path / "a.xml") == ({"one": None, "two": None}, {"two": faults})


def test_a_run_that_hangs_and_is_killed_leaves_the_name_of_the_case(tmp_path):
    script = "echo 'a_bench: case 1: one'; echo waiting; exec sleep 60"
    command = [*RUN_BENCH, tmp_path / "a.xml", "--", "sh", "-c", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as run:
        assert b"waiting\n" in run.stdout
        os.killpg(run.pid, signal.SIGKILL)
    assert read(tmp_path / "a.xml")[1] == {"one": "error: did not finish"}


def test_kat_lists_each_check_with_its_cycles_also_when_it_resumes(tmp_path):
    report = tmp_path / "kat.xml"
    command = [sys.executable, "-m", "scripts.reports.run_vectors", "--ops=verify", "--vectors=3"]
    command += ["--jobs=1", "--junit", report, "--journal", tmp_path, "--design", ROOT / "LICENSE"]
    results = []
    for _ in range(2):
        subprocess.run(command, check=True)
        results.append(read(report))
    cycles, faults = results[0]
    assert results[1] == results[0] and not faults
    assert 0 < cycles["Falcon-512 vector 3: verify"] < cycles["Falcon-1024 vector 3: verify"]
    assert subprocess.run([*command, "--folder", tmp_path]).returncode
    assert "falcon512-KAT.rsp" in read(report)[1]["the run"]
