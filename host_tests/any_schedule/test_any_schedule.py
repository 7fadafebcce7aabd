"""The cores give the same answers, and never hang, whatever a compiler does that Vitis HLS may do.

rules.mk builds them with slower operators and `open-hls --hostile SEED`.
"""

import os
import re
import subprocess

import pytest

from host_tests.support.raw_jobs import ROOT

SEEDS = os.environ.get("SCHEDULES", "1").split()
VECTORS = "build/kat"


def run(bench, *arguments, stall_seed="0"):
    command = [f"build/cosim/{bench}_bench", VECTORS, *arguments]
    settings = {"OPEN_HLS_STALL_SEED": stall_seed, "OPEN_HLS_MAX_CYCLES": "10000000"}
    return subprocess.run(command, cwd=ROOT, env=settings, capture_output=True, text=True)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "bench",
    [
        "verify",
        "sign",
        "company 1 0",
        "company 1 0 solmae512 solmae1024",
        pytest.param("keygen", marks=pytest.mark.slow),
        pytest.param("sign 1", marks=pytest.mark.slow),  # with the rare paths
        pytest.param("company 4 25", marks=pytest.mark.slow),
    ],
)
def test_a_bench_passes(bench, seed):
    name, *arguments = bench.split()
    done = run(f"hostile_{name}_{seed}", *arguments, stall_seed=seed)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("seed", SEEDS)
def test_the_butterflies_are_deeper_and_keep_their_pace(seed):
    report = (ROOT / f"build/any-schedule/hostile_sign_{seed}.rpt").read_text()
    interval, depth = re.search(r"^butterflies_0 +\S+ +(\d+) +(\d+) ", report, re.M).groups()
    assert interval == "1"
    assert int(depth) > 20  # 16 with our own operators


@pytest.mark.slow
def test_a_signer_hangs_without_the_fence_between_an_order_and_its_answer():
    done = run("loose_sign")
    assert done.returncode != 0
    assert "where the RTL would hang" in done.stderr
