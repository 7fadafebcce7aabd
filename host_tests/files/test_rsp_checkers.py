"""`falcon-fpga kat` and `falcon-fpga-check-rsp`, which must give one verdict on every file."""

import os
import random
import re
import subprocess
from pathlib import Path

import pytest

from host_tests.files.samples import ROOT, case
from host_tests.files.test_rsp import BROKEN, VARIANTS, two_vectors
from kat import nist, reference
from kat.vectors import FOLDER, nist_vectors

CHECK_RSP = ROOT / "build/driver/check_rsp"


def check_in_c(path, design="model", program=CHECK_RSP):
    done = subprocess.run([program, design, path], capture_output=True, text=True, timeout=300)
    return done.returncode, done.stdout + done.stderr


@pytest.fixture
def check(run):
    """The exit status, and the failed operations or the faulty line, on which both agree."""

    def check(content, design="model"):
        Path("v.rsp").write_bytes(content.encode() if isinstance(content, str) else content)
        status, out, err = run(f"--backend {design} kat v.rsp")
        found = re.findall(r"count = \d+, (\w+):", out) + re.findall(r"line (\d+):", err)
        c_status, output = check_in_c("v.rsp", design)
        c_found = re.findall(r"(\w+) FAILED", output) + re.findall(r"rsp:(\d+):", output)
        assert (c_status, c_found) == (status, found), output + out + err
        return status, found

    return check


def one_vector():
    return two_vectors().partition("count = 1")[0]


@pytest.mark.parametrize("degree", [512, 1024])
def test_both_pass_nists_layout_and_the_padded_one(check, degree):
    nists = (FOLDER / f"falcon{degree}-KAT.rsp").read_bytes().partition(b"count = 1\n")[0]
    assert check(nists + case(f"padded{degree}.rsp")) == (0, [])


def test_both_check_the_padding(check):
    assert check(re.sub(rb"(\nsm = \w{1330})00", rb"\g<1>01", case("padded512.rsp"))) == (
        1,
        ["sign", "verify"],
    )


@pytest.mark.parametrize("variant", VARIANTS)
def test_both_read_untidy_files(check, variant):
    assert check(VARIANTS[variant](two_vectors()), "model:keygens=0,signers=0") == (0, [])


@pytest.mark.parametrize("message", [b"", bytes(40_000)], ids=["empty", "long"])
def test_both_take_a_message_of_any_length(check, message):
    known = nist_vectors(512)[0]
    sm = nist.signed_message(
        message, reference.sign(known.private_key, message, known.sign_seed, known.nonce)
    )
    fields = {"mlen": len(message), "msg": message.hex() or "00", "smlen": len(sm), "sm": sm.hex()}
    text = one_vector()
    for name, value in fields.items():
        text = re.sub(rf"\n{name} = \w+", f"\n{name} = {value}", text)
    assert check(text) == (0, [])


@pytest.mark.parametrize(
    ("field", "failing"),
    [
        ("seed", ["keygen", "sign"]),
        ("msg", ["sign", "verify"]),
        ("pk", ["keygen", "sign", "verify"]),
        ("sk", ["keygen", "sign"]),
        ("sm", ["sign", "verify"]),
    ],
)
def test_both_notice_one_changed_digit_in_any_field(check, field, failing):
    text = one_vector()
    digit = text.index(f"\n{field} = ") + 30
    assert check(f"{text[:digit]}{int(text[digit], 16) ^ 1:X}{text[digit + 1 :]}") == (1, failing)


def test_both_notice_a_verifier_that_accepts_everything(run, monkeypatch):
    Path("v.rsp").write_text(one_vector())
    status, output = check_in_c("v.rsp", program=f"{CHECK_RSP}_credulous")
    assert status == 1 and "also accepted for another message" in output
    monkeypatch.setattr("falcon_fpga.Accelerator.verify", lambda *_: True)
    status, out, _ = run("kat v.rsp")
    assert status == 1 and "also accepted for another message" in out


@pytest.mark.parametrize(("pattern", "replacement", "message"), BROKEN)
def test_both_refuse_a_broken_file_for_the_same_cause(check, pattern, replacement, message):
    assert check(re.sub(pattern, replacement, two_vectors(), count=1))[0] == 2
    assert message.split(": ")[-1] in check_in_c("v.rsp")[1]


def test_both_agree_on_damage_at_random(check):
    chance, statuses = random.Random(1), set()
    pieces = [b"", *(bytes([byte]) for byte in b"\0\r\n#= 0f\xa0"), "\xa0".encode(), b"count=1\n"]
    for _ in range(40):
        lines = one_vector().encode().split(b"\n")
        line, at = chance.randrange(len(lines)), chance.randrange(12)
        lines[line] = (
            lines[line][:at] + chance.choice(pieces) + lines[line][at + chance.randrange(2) :]
        )
        statuses.add(check(b"\n".join(lines), "model:keygens=0,signers=0")[0])
    assert statuses >= {0, 2}


def test_the_checker_refuses_an_oversized_file_before_its_first_vector(run):
    Path("long.rsp").write_text(two_vectors() + "#")
    os.truncate("long.rsp", (64 << 20) + 1)
    assert check_in_c("long.rsp") == (2, "long.rsp: the file is longer than 64 MiB\n")
    assert "is over 64 MiB" in run("kat long.rsp").err


def test_both_refuse_a_design_without_cores(check):
    assert check(one_vector(), "model:signers=0,keygens=0,verifiers=0") == (2, [])
