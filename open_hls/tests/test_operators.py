"""The floating-point operators against the host's FPU."""

import subprocess
from pathlib import Path

import pytest
from operator_figures import declared_operators

BENCH = Path(__file__).parents[2] / "build/open_hls/tests/operators_bench"
RANDOM_CASES = 10**7


def run_bench(*arguments):
    done = subprocess.run([BENCH, *arguments], capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("name", declared_operators())
def test_operator_matches_the_host_at_its_declared_latency(name):
    assert f"{name}: {RANDOM_CASES} random and" in run_bench(name, str(RANDOM_CASES))


def test_every_reciprocal_estimate_is_within_the_bound_that_exactness_needs():
    assert "all within bounds" in run_bench("estimates")
