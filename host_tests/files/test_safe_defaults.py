"""Nothing succeeds by dropping an argument, checking nothing or giving less protection."""

import subprocess
import sys
from pathlib import Path

import pytest
from falcon_fpga import Accelerator, ArgumentError, BackendError
from falcon_fpga.backends import default_backend
from falcon_fpga.known_answers import check_record
from falcon_fpga.rsp import read_rsp

from host_tests.files.samples import ROOT, VERIFY, contents
from kat.vectors import FOLDER

KAT = FOLDER / "falcon512-KAT.rsp"
SIGN = "sign --key key --in message --out new"


@pytest.mark.parametrize(
    "line",
    [
        f"{SIGN} --in pub",
        f"{SIGN} --out=other",
        f"{SIGN} --force --force",
        f"{VERIFY} --sig sig",
        f"--backend model {VERIFY} --backend rtl",
        "keygen --key k --pub p --degree 1024 --degree 512",
        f"kat {KAT} --ops sign --ops verify",
    ],
)
def test_no_option_can_be_repeated(run, line):
    before = contents()
    status, _, err = run(line)
    assert status == 2 and "is given 2 times" in err and contents() == before


def test_a_backend_that_nobody_chose_gets_no_private_key(run, monkeypatch):
    monkeypatch.delenv("FALCON_FPGA_BACKEND")
    before = contents()
    for line in ("keygen --key k --pub p", SIGN, "convert --in key --out new --to pem"):
        status, _, err = run(line)
        assert status == 2 and "pynq, uio, xrt or server" in err and contents() == before
    for line in (VERIFY, "info", f"kat {KAT} --count 1", "convert --in pub --out new --to pem"):
        assert run(line).status == 0
    with Accelerator(default_backend()) as hw:
        for call in (hw.load_key, hw.public_key_from_private, lambda _: hw.generate_keypair(512)):
            with pytest.raises(BackendError, match="no backend was chosen"):
                call(before["key"])
    with Accelerator(default_backend("model")) as hw:
        assert hw.public_key_from_private(before["key"]) == before["pub"]


def test_checking_or_timing_nothing_is_an_error(run, model):
    Path("empty.rsp").write_text("# Falcon-512\n")
    assert run("kat empty.rsp").status == 2
    assert run("--backend model:keygens=0,signers=0,verifiers=0 bench").status == 2
    with pytest.raises(ArgumentError, match="no operation"):
        list(check_record(model, read_rsp(KAT)[0], []))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--vectors 0 --vectors 1", "is given 2 times"),
        ("--vectors 0 --journal .", "--journal needs --design"),
        ("--vectors 0 --folder .", "lacks vector 0 of Falcon-1024"),
    ],
)
def test_the_vector_runner_skips_nothing_in_silence(tmp_path, options, cause):
    for degree in (512, 1024):
        (tmp_path / f"falcon{degree}-KAT.rsp").symlink_to(KAT)
    line = [sys.executable, ROOT / "scripts/reports/run_vectors.py", *options.split()]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2 and cause in done.stderr


ASK_IF_DUMPABLE = "import ctypes; from falcon_fpga import cli; {}; exit(ctypes.CDLL(None).prctl(3))"


def test_the_command_leaves_no_core_dump(run):
    for statement, is_dumpable in (("pass", True), ("assert cli.main() == 0", False)):
        line = [sys.executable, "-c", ASK_IF_DUMPABLE.format(statement), *SIGN.split()]
        assert subprocess.run(line).returncode == is_dumpable
