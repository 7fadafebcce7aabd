"""No operation may get slower unnoticed. Cycle counts are exact, so this is no timed test."""

import pytest

from kat.vectors import nist_vectors
from scripts.reports.measure_cycles import count_cycles

# NIST key 0, doorbell to completion. Lower a figure when a change wins cycles; raise one only for a
# reason that the commit gives, and rewrite docs/results.md either way.
BUDGETS = {
    512: {"keygen": 485_710, "load": 28_282, "sign": 42_966, "verify": 1_494},
    1024: {"keygen": 1_541_783, "load": 52_088, "sign": 87_916, "verify": 2_998},
}


@pytest.mark.parametrize("degree", BUDGETS)
def test_cycles_stay_within_their_budgets(rtl, degree):
    cycles = count_cycles(rtl, nist_vectors(degree)[0])
    over = {name: count for name, count in cycles.items() if count > BUDGETS[degree][name]}
    assert not over, f"over {BUDGETS[degree]}"
