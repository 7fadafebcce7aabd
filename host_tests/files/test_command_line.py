"""The `falcon-fpga` command, on the model unless a test says otherwise."""

import base64
import contextlib
import dataclasses
import json
import os
import pty
import re
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest
from falcon_fpga import Accelerator, IntegrityError, backends, benchmark
from falcon_fpga.cli import checks, console

from host_tests.files.samples import COMMAND, VERIFY, contents
from host_tests.server.running import PLAIN, Server
from kat import nist, reference
from kat.vectors import DEGREES, FOLDER, nist_vectors


@pytest.mark.parametrize("degree", DEGREES)
@pytest.mark.parametrize("format", ["compressed", "padded", "ct"])
def test_keygen_sign_and_verify_agree_with_the_reference(run, degree, format):
    for line in (
        f"keygen --degree {degree} --key k --pub p",
        f"sign --key k --in message --out s --format {format}",
        "verify --pub p --in message --sig s",
    ):
        status, out, err = run(line)
        assert (status, err) == (0, "")
        assert out.startswith("backend: model\n") and f"Falcon-{degree}" in out
    files = contents()
    assert reference.public_key(files["k"]) == files["p"]
    assert reference.verify(files["p"], files["message"], files["s"], format)
    assert stat.S_IMODE(Path("k").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    "damage",
    [
        lambda signature: signature[:50] + bytes([signature[50] ^ 1]) + signature[51:],
        lambda signature: signature[:-1],
        lambda signature: signature[:20],
        lambda signature: signature + b"\n",
        lambda signature: signature * 20,
        lambda signature: b"\x38" + signature[1:],
        lambda _: nist_vectors(512)[1].signature,
    ],
)
def test_a_bad_signature_exits_with_1_and_a_reason(run, damage):
    Path("sig").write_bytes(damage(Path("sig").read_bytes()))
    status, out, _ = run(VERIFY)
    assert status == 1 and re.search(r"INVALID: \w+", out)
    assert json.loads(run(f"{VERIFY} --json").out)["valid"] is False


def test_verify_can_insist_on_a_format(run):
    assert [run(f"{VERIFY} --format {name}").status for name in ("compressed", "ct")] == [0, 1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("sign --key pub --in message --out new", "pub is a Falcon-512 public key, not a private"),
        (
            "verify --pub key --in message --sig sig",
            "key is a Falcon-512 private key, not a public",
        ),
        ("verify --pub pub --in message --sig sm", "sm is a NIST signed message"),
        (
            "verify --pub pub1024 --in message --sig sig",
            "sig is a Falcon-512 signature, but pub1024 is a Falcon-1024 key",
        ),
        ("sign --key damaged --in message --out new", "damaged: "),
        ("verify --pub overflowing --in message --sig sig", "overflowing: "),
        ("sign --key key --in absent --out new", "absent: No such file"),
        ("sign --key key --in . --out new", "Is a directory"),
        ("sign --key key --in message --out sig", "sig exists; give --force"),
        ("sign --key key --in message --out ./key --force", "--out and --key are the same file"),
        ("sign --key - --in - --out new", "cannot both be standard input"),
        ("keygen --key new --pub pub", "pub exists; give --force"),
        ("keygen --key new --pub new", "--pub and --key are the same file"),
        ("keygen --key new --pub absent/pub", "its folder does not exist"),
        ("keygen --key new --pub new2 --degree 256", "invalid choice"),
        ("--backend fpga info", "fpga"),
        ("--backend model:keygens=0 keygen --key new --pub new2", "key gen"),
        ("kat key", "key, line 1"),
        ("kat key --count 0", "not a positive number"),
        ("kat key --ops sing", "not a list of keygen, sign, verify"),
    ],
)
def test_a_mistake_exits_with_2_names_its_cause_and_changes_no_file(run, line, message):
    vector = nist_vectors(512)[0]
    Path("sm").write_bytes(nist.signed_message(vector.message, vector.signature))
    Path("pub1024").write_bytes(nist_vectors(1024)[0].public_key)
    Path("damaged").write_bytes(vector.private_key[:-1] + bytes([vector.private_key[-1] ^ 1]))
    Path("overflowing").write_bytes(b"\x09\xff" + vector.public_key[2:])
    before = contents()
    status, out, err = run(line)
    assert (status, out) == (2, "") and message in err and "Traceback" not in err
    assert contents() == before


def test_a_bug_does_not_look_like_an_invalid_signature(run, monkeypatch):
    monkeypatch.setattr(Accelerator, "verify_stream", None)
    assert run(VERIFY).status == 2


def test_force_overwrites_and_text_encodings_read_back(run):
    assert run("keygen --key key --pub pub --force --encoding base64").status == 0
    assert run("sign --key key --in message --out sig --force --encoding hex").status == 0
    assert run(VERIFY).status == 0
    files = contents()
    signature = bytes.fromhex(files["sig"].decode())
    assert reference.verify(base64.b64decode(files["pub"]), files["message"], signature)


def test_json_names_the_backend_wherever_the_options_stand(run):
    for line in (f"--json --backend model {VERIFY}", f"{VERIFY} --backend model --json"):
        assert json.loads(run(line).out) == {
            "command": "verify",
            "backend": "model",
            "valid": True,
            "reason": None,
            "degree": 512,
            "cycles": None,
        }
    failure = json.loads(run("--json kat absent.rsp").out)
    assert failure["backend"] == "model" and "No such file" in failure["error"]


def test_the_default_backend_is_the_variable_then_the_board_then_the_model(run, monkeypatch):
    monkeypatch.delenv("FALCON_FPGA_BACKEND")
    assert backends.default_backend() == "model"
    monkeypatch.setattr(backends, "_PYNQ_MARKER", Path("key"))
    assert backends.default_backend() == "pynq"
    monkeypatch.setenv("FALCON_FPGA_BACKEND", "model:signers=2")
    assert json.loads(run("info --json").out)["cores"]["sign"] == 2
    assert json.loads(run("--backend model info --json").out)["cores"]["sign"] == 1


def test_pipes_carry_only_data(run):
    def piped(line, data=b""):
        done = subprocess.run([COMMAND, *line.split()], input=data, capture_output=True, check=True)
        return done.stdout, done.stderr

    private_key, report = piped("keygen --key - --pub p")
    assert b"backend: model" in report and len(private_key) == 1281
    signature, report = piped("sign --key - --in message --out - --json", private_key)
    assert json.loads(report)["bytes"] == len(signature)
    assert b"valid" in piped("verify --pub p --in message --sig -", signature)[0]
    signature, _ = piped("sign --key key --in - --out -", bytes(600_001))
    assert reference.verify(contents()["pub"], bytes(600_001), signature)


@pytest.mark.parametrize(
    ("stream", "line"),
    [
        ("stdin", "sign --key key --in - --out s"),
        ("stdin", "kat -"),
        ("stdout", "keygen --key - --pub p"),
    ],
)
def test_a_closed_standard_stream_is_named(run, monkeypatch, stream, line):
    with monkeypatch.context() as patch:
        patch.setattr(sys, stream, None)
        status, _, err = run(line)
    assert status == 2 and "put is closed" in err


def test_raw_bytes_are_kept_off_a_terminal(run, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "add --encoding hex" in run("sign --key key --in message --out -").err


def test_a_long_run_shows_progress_and_a_terminal_line_is_cleared(monkeypatch):
    monkeypatch.setattr(console.Progress, "TERMINAL_SECONDS", 0.001)
    screen, terminal = pty.openpty()
    with os.fdopen(screen, "rb", buffering=0) as shown, os.fdopen(terminal, "w") as stderr:
        monkeypatch.setattr(sys, "stderr", stderr)
        with console.Progress("vector 7 of 100"):
            text = shown.read(4096)
        stderr.write("done\n")
        stderr.flush()
        while b"done" not in text:
            text += shown.read(4096)
    assert re.fullmatch(rb"(\r\x1b\[Kvector 7 of 100 \[\d+ s\])+\r\x1b\[Kdone\r\n", text)


@pytest.mark.parametrize("degree", DEGREES)
def test_kat_passes_nists_file(run, degree):
    status, out, _ = run(f"kat {FOLDER}/falcon{degree}-KAT.rsp --count 2 --json")
    both = {"passed": 2, "failed": 0, "mean_cycles": None}
    assert status == 0
    assert json.loads(out)["operations"] == {"keygen": both, "sign": both, "verify": both}


def test_kat_runs_the_chosen_operations_or_those_that_have_a_core(run):
    kat = f"kat {FOLDER}/falcon512-KAT.rsp --count 1"
    for ops in ("sign,verify", "verify sign"):
        assert list(json.loads(run(f"{kat} --json --ops {ops}").out)["operations"]) == [
            "sign",
            "verify",
        ]
    status, out, _ = run(f"--backend model:keygens=0 {kat}")
    assert status == 0 and "keygen  not run" in out
    assert run(f"--backend model:keygens=0 {kat} --ops keygen").status == 2
    assert run(f"--backend model:keygens=0,signers=0,verifiers=0 {kat}").status == 2


def test_on_rtl_the_reports_carry_the_hardwares_cycles(run):
    vector = nist_vectors(512)[0]
    report = json.loads(run(f"--backend rtl --json {VERIFY}").out)
    with Accelerator("rtl") as hw:
        assert hw.verify(vector.public_key, vector.message, vector.signature)
        assert report["backend"] == "rtl"
        assert report["cycles"] == pytest.approx(hw.last_cycles, rel=0.2)


def test_bench_times_what_has_a_core_and_says_that_the_model_is_no_fpga(run):
    start = time.perf_counter()
    timings = json.loads(run("bench --degree 512 --seconds 0.01 --batch 9 --json").out)["timings"]
    assert [t["operation"] for t in timings] == [
        "keygen",
        "load_key",
        "sign",
        "sign_many",
        "verify",
        "verify_many",
    ]
    assert [t["batch"] for t in timings] == [1, 1, 1, 9, 1, 9]
    assert all(t["cycles"] is None and t["runs"] % t["batch"] == 0 for t in timings)
    assert 0.05 < sum(t["runs"] * t["seconds"] for t in timings) < time.perf_counter() - start
    out = run("--backend model:keygens=0,signers=0 bench --seconds 0.01").out
    assert re.findall(r"(\d+)  (\w+) +\d+ +(\d+)", out) == [
        ("512", "verify", "1"),
        ("512", "verify_many", "512"),
        ("1024", "verify", "1"),
        ("1024", "verify_many", "256"),
    ]
    assert "not of an FPGA" in out


def test_a_batchs_cycles_are_the_clocks_advance_for_each_message(rtl):
    rtl.info = dataclasses.replace(rtl.info, keygens=0, signers=0)
    before = rtl.clock_cycles()
    alone, batch = benchmark.time_operations(rtl, 512, 0, batch=8)
    assert alone.cycles + 8 * batch.cycles == pytest.approx(rtl.clock_cycles() - before, rel=0.05)
    assert batch.cycles < 1.1 * alone.cycles


def test_info_describes_the_design(run):
    report = json.loads(run("info --json").out)
    with Accelerator("model") as hw:
        for name in ("sign_contexts", "key_slots", "uses_rings"):
            assert report[name] == getattr(hw.info, name)
        assert f"schemes: {', '.join(hw.info.schemes)}\n" in run("info").out
        assert report["schemes"] == list(hw.info.schemes) and "falcon" in report["schemes"]
    assert (report["server"], report["retired_signers"]) == (None, 0)


def test_bench_and_info_keep_to_the_degrees_that_the_design_has(run, model, monkeypatch):
    model.info = dataclasses.replace(model.info, degrees=(1024,), keygens=0, signers=0)
    monkeypatch.setattr(checks, "open_for_test_keys", lambda _: contextlib.nullcontext(model))
    timings = json.loads(run("bench --seconds 0.01 --batch 2 --json").out)["timings"]
    assert {timing["degree"] for timing in timings} == {1024}
    assert "degrees: 1024\n" in run("info").out


def test_through_a_server_the_reports_say_what_runs_behind_it(run):
    with Server(command=(PLAIN,)) as server:
        assert run(f"--backend {server.backend} sign --key key --in message --out s").status == 0
        out = run(f"--backend {server.backend} info").out
        assert "runs: the HLS C++" in out and re.search("server: .* signatures 1, errors 0", out)
        bench = f"--backend {server.backend} bench --degree 512 --seconds 0.01 --batch 2"
        assert "not of an FPGA" in run(bench).out


def test_info_runs_the_loopback_and_on_request_the_self_test(run, monkeypatch):
    status, out, _ = run("info --self-test")
    assert status == 0 and "loopback: passed\nself-test: passed\n" in out

    def wrong_answer(_):
        raise IntegrityError("signer 0 gave a wrong answer")

    monkeypatch.setattr(Accelerator, "self_test", wrong_answer)
    status, out, _ = run("info --self-test")
    assert status == 1 and "self-test: FAILED: signer 0" in out
    assert run("info").status == 0
    monkeypatch.setattr(Accelerator, "loopback", lambda _, data: data[::-1])
    assert run("info").status == 1


@pytest.mark.parametrize(
    "command", ["", "keygen", "sign", "verify", "convert", "kat", "bench", "info"]
)
def test_help_gives_the_exit_statuses(run, command):
    status, out, _ = run(f"{command} --help")
    assert status == 0 and "2 error" in " ".join(out.split())


# The parent's own peak would count as the child's until its exec, so a small process starts it.
PEAK_MEMORY = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)"""


def peak_memory_of_signing(message, signature):
    sign = [COMMAND, "sign", "--key", "key", "--in", message, "--out", signature]
    return int(subprocess.check_output([sys.executable, "-c", PEAK_MEMORY, *sign]))


@pytest.mark.parametrize("size", [40 * 10**6, pytest.param(1 << 30, marks=pytest.mark.slow)])
def test_a_large_file_is_signed_in_bounded_memory(run, size):
    """Python's own memory varies by machine, so a file of three bytes gives the baseline."""
    Path("small").write_bytes(b"end")
    with Path("large").open("wb") as large:
        large.seek(size - 3)
        large.write(b"end")
    baseline = peak_memory_of_signing("small", "small.sig")
    peak = peak_memory_of_signing("large", "s")
    print(f"{size:,} bytes signed in {peak / 1e6:.1f} MB, three bytes in {baseline / 1e6:.1f} MB")
    assert peak < min(baseline + 16 * 10**6, 100 * 10**6)
    files = {name: Path(name).read_bytes() for name in ("pub", "large", "s")}
    assert reference.verify(*files.values())
