"""What each board backend must do behind a cache. test_boards.py runs these."""

import contextlib
import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest
from falcon_fpga import Accelerator, BackendError, BusError, DeviceTimeoutError, FalconError

from host_tests.boards.board import MEMORY_BYTES, power_on, write_linux, write_xclbin
from host_tests.driver.support import flipped, resign, vector
from host_tests.wrapper.toy_device import Fault
from kat import reference

BACKEND = os.environ["BOARD_BACKEND"]
LISTENS = BACKEND in ("uio", "pynq-interrupts")
MESSAGE = bytes(50)


def prepare(folder):
    if BACKEND.startswith("pynq"):
        from host_tests.boards.pynq_board import write_overlay

        return str(write_overlay(folder))
    return {"uio": write_linux, "xrt": write_xclbin}[BACKEND](folder)


@contextlib.contextmanager
def opened(name, design, **settings):
    board = power_on(design)
    for setting in settings.items():
        setattr(board, *setting)
    with contextlib.ExitStack() as stack:
        if BACKEND.startswith("pynq"):
            from falcon_fpga.pynq import FalconOverlay, pynq

            from host_tests.boards.pynq_board import pynq_on

            stack.enter_context(pynq_on(board))
            overlay = FalconOverlay(name)
            if board.is_32_bit:
                pynq.ps.CPU_ARCH = pynq.ps.ZYNQ_ARCH
        hw = overlay.open(interrupts=LISTENS) if BACKEND.startswith("pynq") else Accelerator(name)
        with hw:
            yield board, hw
    assert board.memory.count(0) == MEMORY_BYTES, "closing wipes memory, and not only the cache"


@pytest.fixture(scope="module")
def name(tmp_path_factory):
    return prepare(tmp_path_factory.mktemp("board"))


def assert_forgotten(board, *secrets):
    memory = board.memory
    assert not any(each[i : i + 16] in memory for each in secrets for i in (1, len(each) - 16))


def work(board, hw):
    """The rings wrap around, places are used again for other things, and a reset intervenes."""
    known, chance = vector(), random.Random(1)
    with hw.load_key(known.private_key) as signer:
        assert_forgotten(board, known.private_key)
        assert resign(signer, known)
        assert_forgotten(board, known.sign_seed, known.message)
        messages = [chance.randbytes(size) for size in (32, 33, 100, 5000, 70_000) * 2]
        signatures = signer.sign_many(messages)
        assert_forgotten(board, *messages)
        triples = [(known.public_key, *each) for each in zip(messages, signatures, strict=True)]
        assert all(reference.verify(*each) for each in triples)
        wrong = known.public_key, flipped(messages[0], 0), signatures[0]
        verdicts = hw.verify_many([*triples, *[triples[1], wrong, triples[2]] * 50])
        assert verdicts == [True] * len(triples) + [True, False, True] * 50
        board.sim("reset")
        assert resign(signer, known)
        assert hw.loopback(messages[3]) == messages[3]
        assert_forgotten(board, known.private_key, *messages)


@pytest.mark.parametrize("seed", range(3))
def test_whatever_the_cache_does(name, seed):
    with opened(name, "model", seed=seed) as (board, hw):
        work(board, hw)
        assert board.lines_cleaned and board.lines_invalidated
        assert bool(board.interrupts) == LISTENS


def test_without_cache_maintenance_the_buffer_is_write_combining(name):
    with opened(name, "model", is_32_bit=True) as (board, hw):
        work(board, hw)
        assert not board.sites


@pytest.mark.skipif(BACKEND != "uio", reason="only u-dma-buf has a choice")
@pytest.mark.parametrize(("mode", "kind"), [(0, "cached"), (1, "as device memory"), (4, "cached")])
def test_without_cache_maintenance_any_other_buffer_is_refused(tmp_path, mode, kind):
    power_on("model").is_32_bit = True
    with pytest.raises(BackendError, match=f"has sync_mode {mode}, which maps it {kind}; write 2"):
        Accelerator(write_linux(tmp_path, mode))


@pytest.mark.skipif(BACKEND != "uio", reason="all backends share this code")
def test_no_clean_and_no_invalidate_can_be_left_out(name):
    with opened(name, "model") as (board, hw):
        work(board, hw)
    sites = board.sites
    # A job, a public key, descriptors, a job's wipe and the buffer's; completions and a result.
    assert sites >= 7
    for site in range(1, sites + 1):
        with (
            pytest.raises((FalconError, AssertionError)),
            opened(name, "model", ignored_site=site) as (board, hw),
        ):
            work(board, hw)


@pytest.mark.parametrize("seed", range(2))
def test_faults_on_the_real_wrapper_leave_nothing_behind(name, seed):
    chance = random.Random(seed)
    with opened(name, "s0k0v0", seed=seed) as (board, hw):
        for fault in (Fault.READ_SLVERR, Fault.WRITE_SLVERR, Fault.WRITE_DECERR):
            board.sim("inject", fault, chance.randrange(10, 300))
            with pytest.raises(BusError):
                hw.loopback(secret := chance.randbytes(4000))
            assert_forgotten(board, secret)
            board.sim("clear_faults")
            data = chance.randbytes(9000)
            assert hw.loopback(data) == data
            assert_forgotten(board, data)


@pytest.mark.skipif(not LISTENS, reason="it polls")
def test_an_interrupt_that_never_arrives_is_named(name):
    with opened(name, "paced") as (board, hw):
        signer, board.loses_interrupts = hw.load_key(b"\x59" + bytes(1280)), True
        with pytest.raises(DeviceTimeoutError, match="lost interrupt"):
            signer.sign(MESSAGE)
        assert signer.sign(MESSAGE)


@pytest.mark.parametrize(("operation", "pace"), [("sign", 5), ("verify", 3.03)])
def test_a_batch_keeps_the_pace_with_few_system_calls_and_no_python(name, operation, pace):
    with opened(name, "paced") as (board, hw):
        signer, count = hw.load_key(b"\x59" + bytes(1280)), 5000
        triple = signer.public_key, MESSAGE, signer.sign(MESSAGE)
        run, item = (signer.sign_many, MESSAGE) if operation == "sign" else (hw.verify_many, triple)

        def cost(count):
            items, entered = [item] * count, []
            before = board.system_calls, board.microseconds
            sys.setprofile(lambda *_: entered.append(None))
            run(items)
            sys.setprofile(None)
            return board.system_calls - before[0], board.microseconds - before[1], len(entered)

        _, (calls, time, entries), (_, _, fewest_entries) = cost(1), cost(count), cost(1)
        # getrandom, once for 128 signatures, is this machine's own and is not counted.
        assert calls / count + 1 / 128 < 1 / 8
        assert time / count < 1.12 * pace  # with known answers, and filling and draining
        assert entries == fewest_entries


def test_a_lone_job_is_answered_promptly_and_without_spinning(name):
    with opened(name, "paced") as (board, hw):
        signer = hw.load_key(b"\x59" + bytes(1280))
        triple = signer.public_key, MESSAGE, signer.sign(MESSAGE)
        for round_ in range(40):
            if round_ == 20:  # by now a backend that polls knows how long each takes
                calls = board.system_calls
            for call, hardware in [
                (lambda: signer.sign(MESSAGE), 192),
                (lambda: hw.verify(*triple), 7),
            ]:
                start = board.microseconds
                assert call()
                assert board.microseconds - start < hardware * 9 / 8 + 35
        assert (board.system_calls - calls) / 40 <= (2.1 if LISTENS else 4)


def test_closing_leaves_no_file_open(name):
    counts = []
    for _ in range(2):
        with opened(name, "s0k0v0"):
            pass
        counts.append(len(list(Path("/proc/self/fd").iterdir())))
    assert counts[0] == counts[1]


def test_the_buffer_is_left_out_of_core_dumps(name):
    with opened(name, "s0k0v0"):
        maps = Path("/proc/self/smaps").read_text()
    buffers = re.findall(r"memfd:board.*\nSize: +1024 kB\n(?:.*\n)+?VmFlags:(.*)", maps)
    assert buffers and all("dd" in flags.split() for flags in buffers)


@pytest.mark.parametrize("ending", ["ctypes.CDLL(None).exit(0)", "pass"])
def test_a_process_that_ends_in_mid_batch_leaves_nothing_in_memory(name, tmp_path, ending):
    program = f"""
import ctypes, threading
from host_tests.boards.dma_cases import opened
board, hw = (power := opened({name!r}, "paced")).__enter__()
signer, busy = hw.load_key(b"\\x59" + bytes(1280)), threading.Event()
def sign():
    signer.sign_many([b"a secret"] * 200_000, progress=lambda *_: busy.set())
threading.Thread(target=sign, daemon=True).start()
busy.wait()
print(board.aborts, flush=True)
{ending}
"""
    environment = os.environ | {"BOARD_REPORT": str(tmp_path / "report")}
    done = subprocess.run(
        [sys.executable, "-c", program], env=environment, capture_output=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    report = json.loads((tmp_path / "report").read_text())
    assert report["bytes_left"] == 0
    assert ending == "pass" or report["aborts"] > int(done.stdout)
