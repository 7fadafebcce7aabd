"""The manual, make and the back end agree on the periods that each core can be scheduled for."""

import re
import shlex
import subprocess

import pytest

from host_tests.amd_tools import Workstation
from host_tests.support.raw_jobs import ROOT

CORES = {
    "Signer": ("sign", "both"),
    "Key generator": ("keygen", "both"),
    "Verifier": ("verify", "both"),
}
# Only the verifier compiles in a second or two.
COMPILED = [
    pytest.param(core, marks=() if core == "Verifier" else pytest.mark.slow) for core in CORES
]
SHORTEST_NS = 3  # that make takes for any core, as the processing system's ports stop there
LONGEST_NS = 100
LONGEST_LATENCIES = [
    *("ADD_LATENCY=12", "MULTIPLY_LATENCY=12", "DIVIDE_LATENCY=58"),
    *("MEMORY_LATENCY=3", "STEERING_LATENCY=4"),
]


def stated(core):
    """The manual's shortest period and fastest clock."""
    manual = (ROOT / "docs/hls-subset.md").read_text()
    period, clock = re.search(rf"^\| {core} \| ([\d.]+) \| (\d+) \|", manual, re.MULTILINE).groups()
    return float(period), int(clock)


@pytest.fixture
def machine(tmp_path):
    return Workstation(tmp_path)


def plan(machine, core, *settings, goal="design-rtl"):
    kind, schemes = CORES[core]
    chosen = f"CORES={kind}", f"CORE={kind}", f"SCHEMES={schemes}"
    changed = f"--what-if=hls/{kind}/falcon_{kind}.h"
    return machine.make("--dry-run", goal, *chosen, *settings, changed)


def compile_core(machine, core, period, *settings):
    """Runs make's command for the core, with a period that make itself might refuse."""
    commands = plan(machine, core, *settings).stdout.replace("\\\n", "")
    (command,) = re.findall(r"^.*open-hls --top .*$", commands, re.MULTILINE)
    words = shlex.split(command)
    words[words.index("--period") + 1] = f"{period:.2f}"
    words[words.index("-o") + 1] = str(machine.build)
    machine.build.mkdir(exist_ok=True)
    return subprocess.run(words, cwd=ROOT, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("core", CORES)
def test_make_takes_the_fastest_stated_clock_and_refuses_the_next(core, machine):
    period, clock = stated(core)
    assert plan(machine, core, f"CLOCK_MHZ={clock}").returncode == 0
    refusal = plan(machine, core, f"CLOCK_MHZ={clock + 1}")
    advice = f"give SCHEDULE_NS={period:g} or more, or CLOCK_MHZ={clock} or less"
    if period == SHORTEST_NS:
        advice = f"give a number from 10 to {clock}"
    assert refusal.returncode != 0 and advice in refusal.stderr


def test_a_core_without_a_board_is_refused_too(machine):
    refusal = plan(machine, "Verifier", "SCHEDULE_NS=4.4", "SHORTEST_NS_verify=4.45", goal="csynth")
    assert "falcon_verify cannot be scheduled for 4.4 ns" in refusal.stderr


@pytest.mark.parametrize("core", COMPILED)
def test_the_stated_period_is_the_shortest(core, machine):
    period, _ = stated(core)
    shortest = compile_core(machine, core, period)
    assert shortest.returncode == 0, shortest.stderr
    if period > SHORTEST_NS:
        assert "cannot meet II" in compile_core(machine, core, period - 0.05).stderr


@pytest.mark.slow
@pytest.mark.parametrize("core", CORES)
@pytest.mark.parametrize("corner", ["short period, long latencies", "long period"])
def test_the_other_ends_compile(core, corner, machine):
    if corner == "long period":
        done = compile_core(machine, core, LONGEST_NS)
    else:
        done = compile_core(machine, core, stated(core)[0], *LONGEST_LATENCIES)
    assert done.returncode == 0, done.stderr
