"""Each board's default design against the synthesis that `make record-design` kept for it."""

import json

import pytest

from host_tests.amd_tools import Workstation
from scripts.reports import chip, estimate_design

BOARDS = sorted(path.stem for path in estimate_design.RECORDS.glob("*.mk"))


@pytest.mark.parametrize("board", BOARDS)
def test_a_default_design_fits_and_has_the_fastest_round_clock_with_a_margin(tmp_path, board):
    machine = Workstation(tmp_path, "vivado")
    machine.succeed("overlay", f"BOARD={board}")
    # With the clock that the MMCM makes, which must be the round one exactly.
    design = json.loads((machine.build / f"designs/{board}/design.json").read_text())
    record = json.loads((estimate_design.RECORDS / f"{board}.json").read_text())
    fit = chip.Fit(design, record["estimate"])
    assert estimate_design.record_of(fit, record["cycles"]) == record, "run `make record-design`"
    assert not fit.overfull
    assert fit.has_margin
    assert design["clock_mhz"] == fit.fastest_clock_mhz
