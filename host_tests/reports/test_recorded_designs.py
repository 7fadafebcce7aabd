"""Each board's default design against the synthesis that `make record-design` kept for it."""

import json

import pytest

from host_tests.amd_tools import Workstation
from scripts.reports import chip, estimate_design
from scripts.reports.profile_model import Model, Profile, read_records

BOARDS = sorted(path.stem for path in estimate_design.RECORDS.glob("*.mk"))
RECORDS = read_records()


def test_the_released_boards_have_records():
    assert {"kv260", "ultra96", "zcu104"} <= set(RECORDS) <= set(BOARDS)


@pytest.mark.parametrize("board", BOARDS)
def test_a_default_design_fits_and_has_the_fastest_clock_with_a_margin(tmp_path, board):
    machine = Workstation(tmp_path, "vivado")
    machine.succeed("overlay", f"BOARD={board}")
    # With the clock that the MMCM makes, which must be the one asked for.
    design = json.loads((machine.build / f"designs/{board}/design.json").read_text())
    if record := RECORDS.get(board):
        fit = chip.Fit(design, record["estimate"])
        now = estimate_design.record_of(fit, record["cycles"])
        assert now == record, "run `make record-design`"
        assert design["clock_mhz"] == fit.fastest_clock_mhz
    else:
        # Until it is synthesized, it has the area that `make fit` gives and the ZCU104's period.
        area = Model(list(RECORDS.values())).area(Profile.of(design))
        fit = chip.Fit(design, RECORDS["zcu104"]["estimate"] | area)
    assert not fit.overfull
    assert fit.has_margin
