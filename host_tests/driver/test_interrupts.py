"""Ctrl-C and SIGTERM at any moment: they are heard, the cores are wiped, and nothing hangs."""

import asyncio
import contextlib
import gc
import itertools
import signal
import sys
import threading
import time
from pathlib import Path

import falcon_fpga
import pytest
from falcon_fpga import Accelerator, ClosedError

from host_tests.driver.support import Observed, observed, run, vector
from host_tests.wrapper.jobs import Op, Reg

TRACED = (str(Path(falcon_fpga.__file__).parent), sys.modules[Observed.__module__].__file__)


@contextlib.contextmanager
def at_line(number, action):
    """Runs `action` before the number-th line that the package or the transport executes."""
    lines, reached = itertools.count(), []

    def trace(frame, event, _):
        if not frame.f_code.co_filename.startswith(TRACED):
            return None
        if event == "line" and next(lines) == number:
            reached.append(f"{frame.f_code.co_filename}:{frame.f_lineno}")
            action()
        return trace

    gc.disable()  # Python drops an interrupt in the finalizer of an earlier round's accelerator
    sys.settrace(trace)
    try:
        yield reached
    finally:
        sys.settrace(None)
        gc.enable()


def interrupt():
    raise KeyboardInterrupt


class Watched(Observed):
    """Knows whether a signing core may hold a key."""

    def __init__(self):
        super().__init__("paced_two", size=160 << 10)
        self.keys, sim = set(), self.sim

        def follow(function, *arguments):  # no line of this file is interrupted
            if function == "write" and arguments[0] == Reg.CONTROL:
                self.keys.clear()
            return sim(function, *arguments)

        self.sim, self.on_doorbell = follow, self._note

    def _note(self, job):
        if job.opcode == Op.LOAD_KEY:
            self.keys.add(job.core)
        elif job.opcode == Op.ZEROIZE:
            self.keys.discard(job.core)


def sign_a_stream(hw, signer):
    with signer.sign_stream() as stream:
        stream.update(b"message")
        stream.final()


CALLS = {
    "sign": lambda hw, signer: signer.sign(bytearray(5)),
    "sign_many": lambda hw, signer: signer.sign_many([b"a", b"b"], progress=lambda *_: None),
    "stream": sign_a_stream,
    "load_key": lambda hw, signer: hw.load_key(bytearray(vector().private_key)).close(),
    "close_signer": lambda hw, signer: signer.close(),
    "close": lambda hw, signer: hw.close(),
}


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("name", CALLS)
def test_an_interrupt_at_every_line(name):
    for number in itertools.count():
        with Watched() as sim, Accelerator(sim) as hw:
            signer, heard = hw.load_key(vector().private_key), False
            try:
                with at_line(number, interrupt) as reached:
                    CALLS[name](hw, signer)
            except KeyboardInterrupt:
                heard = True
            if not reached:
                break
            assert heard, f"swallowed at {reached}"
            if name.startswith("close") and number:  # the first line is before the call has begun
                assert not sim.keys, f"no wipe after {reached}"
            if name != "close":
                assert hw.load_key(vector().private_key).sign(b"next"), reached
            hw.close()
            assert not sim.keys and sim.memory_is_clean(), reached
    assert number > 30


@pytest.mark.parametrize("closing", ["accelerator", "signer"])
@pytest.mark.parametrize("name", ["sign", "sign_many"])
def test_a_handler_that_closes_at_every_line(name, closing):
    for number in itertools.count():
        with Watched() as sim, Accelerator(sim) as hw:
            signer = hw.load_key(vector().private_key)
            close = (hw if closing == "accelerator" else signer).close
            public = [signer.public_key]
            sim.on_done = lambda job, sim=sim, public=public: (
                job.opcode == Op.SIGN and public.append(sim.memory[job.result_offset + 8 :][:666])
            )
            with at_line(number, close) as reached, contextlib.suppress(ClosedError):
                CALLS[name](hw, signer)
            if not reached:
                break
            assert not sim.keys and sim.memory_is_clean(*public * (closing == "signer")), reached
    assert number > 30


SIGTERM_WHILE_SIGNING = """
import os, signal, sys, threading
from falcon_fpga import Accelerator
from host_tests.driver.support import vector
hw = Accelerator("model")
signer = hw.load_key(vector().private_key)

def terminate(*_):
    hw.close()
    print(hw, flush=True)
    sys.exit(3)

signal.signal(signal.SIGTERM, terminate)
threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGTERM)).start()
while True:
    eval(sys.argv[1])
"""


@pytest.mark.parametrize("call", ["signer.sign(b'')", "signer.sign_many([b''] * 100_000)"])
def test_closing_in_a_sigterm_handler_ends_the_process(call):
    output = run(sys.executable, "-c", SIGTERM_WHILE_SIGNING, call, expect=3)
    assert output == "<Accelerator on model, closed>\n"


def test_ctrl_c_stops_a_batch_within_a_quarter_of_a_second(hw):
    """In processor time, since other programs may take the processor meanwhile."""
    known, sent = vector(), []
    signer = hw.load_key(known.private_key)

    def send(done, total):
        if not sent:
            sent.append(time.process_time())
            threading.Thread(target=signal.pthread_kill, args=(main, signal.SIGINT)).start()

    main = threading.get_ident()
    with pytest.raises(KeyboardInterrupt):
        signer.sign_many([b""] * 20_000, progress=send)
    assert time.process_time() - sent[0] < (0.25 if hw.backend == "model" else 1)
    assert hw.verify(known.public_key, b"next", signer.sign(b"next"))


def test_ctrl_c_needs_no_progress_callback(model):
    signer = model.load_key(vector().private_key)
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        for call, work in [(signer.sign_many, [b""] * 20_000), (signer.sign, bytes(1 << 30))]:
            start = time.process_time()
            with pytest.raises(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_VIRTUAL, 0.3)
                call(work)
            assert time.process_time() - start < 1
    finally:
        signal.signal(signal.SIGVTALRM, before)


def test_progress_counts_up_to_the_total_and_may_stop_the_batch(model):
    signer, seen = model.load_key(vector().private_key), []
    signer.sign_many([b""] * 200, progress=lambda *counts: seen.append(counts))
    assert seen == sorted(seen) and seen[0] < seen[-1] == (200, 200)
    with pytest.raises(ZeroDivisionError):
        model.verify_many([(signer.public_key, b"", b"")], progress=lambda *_: 1 / 0)


def test_an_interrupt_in_the_transport_spares_other_threads_and_renews_their_seeds():
    with observed("paced_two") as (sim, hw):
        signer, main, randomness = hw.load_key(vector().private_key), threading.get_ident(), []
        results = []
        other = threading.Thread(target=lambda: results.append(signer.sign(b"other")))

        def record(job):
            if job.opcode == Op.SIGN and sim.memory[job.job_offset + 64 :][:5] == b"other":
                sections = sim.memory[job.job_offset + 24 : job.job_offset + 120]
                randomness.append((sections[:40], sections[48:]))

        def wait(seconds, wait=sim.wait):
            if threading.get_ident() != main:
                return wait(seconds)
            if randomness:
                raise KeyboardInterrupt
            if not other.ident:
                other.start()
            return time.sleep(0.001)  # the clock stands still until the other job has started

        sim.on_doorbell, sim.wait = record, wait
        with pytest.raises(KeyboardInterrupt):
            signer.sign(b"main")
        other.join()
        del sim.wait
        (first_nonce, first_seed), (nonce, seed) = randomness
        assert nonce != first_nonce and seed != first_seed and results[0][1:41] == nonce


def test_a_cancelled_task_ends_its_batch():
    async def main(hw):
        signer = hw.load_key(vector().private_key)
        task = asyncio.create_task(signer.sign_many_async([b""] * 100_000))
        await signer.sign_async(b"")
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        await signer.sign_async(b"")
        signer.close()

    with Accelerator("model") as hw:
        start = time.process_time()
        asyncio.run(main(hw))
        assert time.process_time() - start < 10  # a tenth of the batch
