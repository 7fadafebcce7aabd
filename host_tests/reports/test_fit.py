"""`make fit`: its model against the recorded designs, and its choice among profiles."""

import re
import shlex

import pytest

from host_tests.amd_tools import Workstation
from scripts.reports import chip, fit
from scripts.reports.profile_model import Model, Profile, read_records

RECORDS = read_records()


def assert_predicts(model, record):
    profile = Profile.of(record["design"])
    measured = {resource: record["estimate"][resource] for resource in chip.RESOURCES}
    assert model.area(profile) == pytest.approx(measured, rel=0.1)
    assert model.cycles(profile) == pytest.approx(record["cycles"], rel=0.1)


@pytest.mark.parametrize("board", RECORDS)
def test_area_and_rate_are_within_a_tenth_of_each_recorded_design(board):
    assert_predicts(Model(list(RECORDS.values())), RECORDS[board])


# Not the Ultra96's: no other design has a narrow verifier.
@pytest.mark.parametrize("board", ["kv260", "zcu111"])
def test_a_design_is_predicted_from_the_others_alone(board):
    others = [record for name, record in RECORDS.items() if name != board]
    assert_predicts(Model(others), RECORDS[board])


def choose(machine, *settings):
    """The variables that make names, its LUTs, and its first rate."""
    output = machine.succeed("fit", *settings)
    command = re.search(r"^make estimate-design (.*)$", output, re.MULTILINE)[1]
    luts, rate = (
        int(re.search(pattern, output)[1].replace(",", ""))
        for pattern in (r"LUTs +([\d,]+) of", r"About ([\d,]+) ")
    )
    return shlex.split(command), luts, rate


def test_a_budget_is_kept_and_costs_rate_and_make_takes_the_answer(tmp_path):
    machine = Workstation(tmp_path)
    _, all_luts, full_rate = choose(machine, "BOARD=zcu104")
    settings, luts, rate = choose(machine, "BOARD=zcu104", "LUTS=120000")
    assert luts <= 120_000 < all_luts
    assert rate < full_rate
    assert machine.make("--dry-run", "design-rtl", *settings).returncode == 0


def test_the_cores_that_are_asked_for_are_kept(tmp_path):
    settings, _, _ = choose(Workstation(tmp_path), "BOARD=ultra96", "CORES=verify=2")
    assert settings == ["BOARD=ultra96", "CORES=verify=2", "VERIFY_LANES=16"]


def test_a_chip_without_ultraram_gets_none(tmp_path):
    assert "ULTRARAM=0" in choose(Workstation(tmp_path), "BOARD=ultra96")[0]


def test_two_signers_share_a_chips_ultraram(tmp_path):
    settings, _, _ = choose(Workstation(tmp_path), "BOARD=zcu111")
    assert settings[1].startswith("CORES=sign=2,keygen=1,")
    assert {"SIGN_LANES=6", "ULTRARAM=half"} <= set(settings)


def test_no_profile_that_fits_is_faster():
    model, counts = Model(list(RECORDS.values())), [[1, 2], [0], [1, 2]]
    board = {"chip": {"lut": 200_000, "dsp": 900, "bram36": 250, "uram": 64}, "lut_percent": 70}
    fitting = [p for p in fit.profiles(counts) if not chip.Fit(board, model.area(p)).overfull]
    chosen = fit.fastest(model, board, counts, float("inf"))
    assert chosen in fitting
    assert model.cycles(chosen)["sign-512"] == min(model.cycles(p)["sign-512"] for p in fitting)


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("LUTS=20000", "no profile with these cores fits zcu104. The smallest takes about"),
        ("LUTS=many", "LUTS is 'many'"),
        ("CORES=signer", "CORES has 'signer'"),
        ("CORES=sign=0", "CORES names no core"),
        ("SCHEMES=both", "only SCHEMES=falcon"),
        ("BOARD=zcu105", "BOARD is 'zcu105'"),
    ],
)
def test_what_cannot_be_answered_is_named(tmp_path, setting, message):
    done = Workstation(tmp_path).make("fit", setting)
    assert done.returncode and message in done.stderr
