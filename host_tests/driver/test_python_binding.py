"""What the native module promises: Ctrl-C, a free GIL, and keys that stay out of core dumps."""

import copy
import io
import itertools
import pickle
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from falcon_fpga import Accelerator, CancelledError, ClosedError

from host_tests.driver.support import PACED, run, vector
from host_tests.server.running import PLAIN, Server

LONG = 200 << 20
LONG_CALLS = {
    "update": lambda hw, signer: signer.sign_stream().update(bytes(LONG)),
    "verify_update": lambda hw, _: hw.verify_stream(vector().public_key, vector().signature).update(
        bytes(LONG)
    ),
    "collecting": lambda hw, _: hw.verify_many(itertools.repeat((b"", b"", b""), 20_000_000)),
    "sign_seeded": lambda hw, signer: signer.sign_seeded(bytes(LONG), b"seed"),
    "verify": lambda hw, _: hw.verify(vector().public_key, bytes(LONG), vector().signature),
}


def seconds_until_heard(call):
    """In processor time, since other programs may take the processor meanwhile."""
    before, start = signal.signal(signal.SIGPROF, signal.default_int_handler), time.process_time()
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_PROF, 0.1)
            call()
        return time.process_time() - start - 0.1
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


@pytest.mark.parametrize("name", LONG_CALLS)
def test_ctrl_c_is_heard_in_a_long_call(model, name):
    signer = model.load_key(vector().private_key)
    assert seconds_until_heard(lambda: LONG_CALLS[name](model, signer)) < 0.2
    assert model.verify(signer.public_key, b"next", signer.sign(b"next"))


def test_ctrl_c_is_heard_in_one_long_job(rtl):
    assert seconds_until_heard(lambda: rtl.generate_keypair(1024)) < 1
    assert rtl.loopback(b"next") == b"next"


def test_a_stream_that_lost_a_part_signs_nothing(model):
    class Failing(io.BytesIO):
        def read(self, _):
            return super().read(1) or 1 / 0

    signer = model.load_key(vector().private_key)
    interrupted, unread = signer.sign_stream(), signer.sign_stream()
    seconds_until_heard(lambda: interrupted.update(bytes(LONG)))
    with pytest.raises(CancelledError):
        interrupted.final()
    with pytest.raises(ZeroDivisionError):
        unread.update_from(Failing(b"part"))
    with pytest.raises(ClosedError):
        unread.final()


def test_other_threads_run_during_a_call(model):
    """No switch is ever forced, so the other thread runs only if the call lets go of the GIL."""
    signer, interval = model.load_key(vector().private_key), sys.getswitchinterval()
    go, ran = threading.Event(), []
    other = threading.Thread(target=lambda: go.wait() and ran.append(True))
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        signer.sign_many([b""] * 100)
        assert ran
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_a_batch_leaves_no_reference_behind():
    with Accelerator(PACED) as hw:
        signer, message = hw.load_key(vector().private_key), bytes(50)
        before = sys.getrefcount(message), sys.getrefcount(signer)
        for signature in hw.sign_many([(signer, message)] * 3):
            assert sys.getrefcount(signature) == 3  # the list's, the loop's and this call's
            assert signature == bytes(bytearray(signature))
        with pytest.raises(TypeError):
            signer.sign_many([message, "text"])
        assert (sys.getrefcount(message), sys.getrefcount(signer)) == before


def test_a_private_key_is_bytes_in_every_other_way(model):
    pair = model.generate_keypair(512, vector().key_seed)
    assert isinstance(pair.private_key, bytes) and pair.private_key in {vector().private_key}
    assert pickle.loads(pickle.dumps(pair)) == copy.deepcopy(pair) == pair


HOLDS_KEYS = """
import sys
from falcon_fpga import Accelerator, files
hw = Accelerator(sys.argv[1])
kept = eval(sys.argv[2])
print(flush=True)
input()
"""


def copies_in_a_dump(process, secret):
    maps = Path(f"/proc/{process}/smaps").read_text()
    regions = re.findall(r"^(\w+)-(\w+) rw.*?^VmFlags:([^\n]*)", maps, re.MULTILINE | re.DOTALL)
    with Path(f"/proc/{process}/mem").open("rb", buffering=0) as memory:
        return sum(
            memory.seek(int(start, 16)) and memory.read(int(end, 16) - int(start, 16)).count(secret)
            for start, end, flags in regions
            if "dd" not in flags.split()
        )


@pytest.mark.parametrize(
    ("expression", "is_exposed"),
    [
        ("open('key', 'rb').read()", True),
        ("hw.generate_keypair(512, open('seed', 'rb').read())", False),
        ("hw.load_key(files.read_private_key('key')).sign(b'')", False),
    ],
)
def test_a_core_dump_would_hold_no_key_of_the_packages(tmp_path, expression, is_exposed):
    """Through a server, since the model's cores are themselves memory of the process."""
    known = vector()
    (tmp_path / "key").write_bytes(known.private_key)
    (tmp_path / "seed").write_bytes(known.key_seed)
    with Server(command=(PLAIN,)) as server:
        line = [sys.executable, "-c", HOLDS_KEYS, server.backend, expression]
        with subprocess.Popen(line, cwd=tmp_path, stdin=-1, stdout=-1) as client:
            assert client.stdout.readline()
            copies = copies_in_a_dump(client.pid, known.private_key[100:132])
            client.communicate(b"\n")
    assert bool(copies) == is_exposed


ENDS_WITHOUT_CLOSE = """
import atexit, threading
atexit.register(lambda: print(len(sim.keys), sim.released))  # the first to come is the last to run
from falcon_fpga import Accelerator
from host_tests.driver.test_interrupts import Watched, vector
signer = Accelerator(sim := Watched()).load_key(vector().private_key)
threading.Thread(target=lambda held=signer: threading.Event().wait(), daemon=True).start()
print(len(sim.keys))
"""


def test_keys_are_wiped_at_exit_without_close():
    assert run(sys.executable, "-c", ENDS_WITHOUT_CLOSE) == "2\n0 True\n"  # on both signers
