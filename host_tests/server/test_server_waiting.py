"""Calls that wait: for a frozen server, behind each other, or until their caller stops them."""

import asyncio
import contextlib
import os
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from falcon_fpga import Accelerator, ClosedError, DeviceTimeoutError, Failed

from host_tests.server.running import PACED, PLAIN, vector, wait_until
from host_tests.support.raw_jobs import ROOT
from kat import reference

LONG, HUGE = bytes(4 << 20), bytes(64 << 20)


@contextlib.contextmanager
def frozen(server):
    server.process.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, server.process.pid, os.WSTOPPED)
    try:
        yield
    finally:
        server.process.send_signal(signal.SIGCONT)


def stream_to(signer):
    with signer.sign_stream() as stream:
        stream.update(LONG)


# The short ones first, so that they reach the socket of a frozen server before it is full.
CALLS = {
    "load": lambda hw, signer: hw.load_key(vector(1).private_key),
    "generate": lambda hw, signer: hw.generate_keypair(512),
    "stream": lambda hw, signer: stream_to(signer),
    "report": lambda hw, signer: hw.server_report(),
    "sign": lambda hw, signer: signer.sign(b"m"),
    "verify": lambda hw, signer: hw.verify(vector().public_key, b"m", vector().signature),
    "batch": lambda hw, signer: signer.sign_many([bytes(5000)] * 1000),
    "long message": lambda hw, signer: signer.sign(LONG),
    "loopback": lambda hw, signer: hw.loopback(LONG),
}


def test_all_who_wait_for_a_frozen_server_fail_after_one_timeout(server):
    hw = server.open(timeout=1)
    signer, calls = hw.load_key(vector().private_key), [*CALLS.values()] * 10
    together = threading.Barrier(len(calls))

    def in_thread(call):
        together.wait()
        with pytest.raises(DeviceTimeoutError):
            call(hw, signer)

    async def in_tasks():
        tasks = [signer.sign_async(b"m") for _ in range(300)]
        tasks += [signer.sign_many_async([b"m"] * 2) for _ in range(300)]
        return await asyncio.gather(*tasks, return_exceptions=True)

    with frozen(server), ThreadPoolExecutor(len(calls)) as threads:
        for _ in range(2):  # in a session that is open, and in one that has yet to begin
            list(threads.map(in_thread, calls))
        assert {type(error) for error in asyncio.run(in_tasks())} == {DeviceTimeoutError}
    # Each time-out ends one connection. A slow machine may spread a round over two.
    assert server.report()["counts"]["connections"] <= 2 * 3 + 1
    assert reference.verify(vector().public_key, b"m", signer.sign(b"m"))


@pytest.mark.parametrize(("batches", "each"), [(8, 2000), (300, 20)])
def test_a_single_signature_overtakes_its_own_process_s_batches(start_server, batches, each):
    server = start_server(command=(PLAIN,))
    signer, observer = server.open().load_key(vector().private_key), server.open()

    async def overtake():
        tasks = [asyncio.create_task(signer.sign_many_async([b"m"] * each)) for _ in range(batches)]
        while observer.server_report()["queue_depth"] < 512:
            await asyncio.sleep(0.01)
        before = observer.server_report()["counts"]["signatures"]
        await signer.sign_async(b"urgent")
        after = observer.server_report()["counts"]["signatures"]
        for task in tasks:
            task.cancel()
        return after - before

    assert asyncio.run(overtake()) <= 300


def test_closing_a_shared_key_stops_only_its_own_requests(start_server):
    server = start_server(command=(PLAIN,))
    hw, kept = server.open(), server.open().load_key(vector().private_key)
    closed, other = (hw.load_key(vector(count).private_key) for count in (0, 1))
    stream = closed.sign_stream()
    with ThreadPoolExecutor(1) as thread:
        requests = [(closed, b"m")] * 127 + [(other, b"m")]
        batch = thread.submit(hw.sign_many, requests * 8)
        wait_until(lambda: hw.server_report()["queue_depth"] == 512)
        closed.close()
        report = hw.server_report()
        error = batch.exception()
    assert isinstance(error, ClosedError)
    # The other key's, and those that were in the core: a chunk is counted only when it ends.
    uncounted = 8 + 2 * hw.info.sign_contexts + 4
    assert sum(map(bool, error.results)) <= report["counts"]["signatures"] + uncounted
    for (signer, message), result in zip(requests * 8, error.results, strict=True):
        if signer is closed and isinstance(result, Failed):
            assert isinstance(result.error, ClosedError)
        else:
            assert reference.verify(signer.public_key, message, result)
    assert report["streams"] == 0
    with pytest.raises(ClosedError):
        stream.final()
    assert reference.verify(vector().public_key, b"m", kept.sign(b"m"))


def interrupt(call):
    """The call can only end by hearing Ctrl-C, or by a time-out of a minute."""
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        try:
            call()
        finally:
            timer.join()
    assert time.monotonic() - start < 30


def test_ctrl_c_ends_any_call_and_frees_what_it_held(server):
    hw = server.open(timeout=60)
    signer = hw.load_key(vector().private_key)
    stream = signer.sign_stream()
    with frozen(server):
        for call in CALLS.values():
            interrupt(lambda: call(hw, signer))  # noqa: B023
        interrupt(lambda: stream.update(LONG))
        interrupt(lambda: Accelerator(server.backend, timeout=60))
    stream.close()
    assert reference.verify(vector().public_key, b"m", signer.sign(b"m"))
    # Keys load in order, so the one that was given up has come and gone before this.
    with hw.load_key(vector(2).private_key):
        held = lambda: [hw.server_report()[n] for n in ("keys", "streams", "queue_depth")]  # noqa: E731
        wait_until(lambda: held() == [2, 0, 0], seconds=30)


def test_one_clients_streams_are_signed_side_by_side(start_server):
    hw = start_server(command=(PLAIN,), backend="rtl").open(timeout=600)
    signer = hw.load_key(vector().private_key)

    def cycles_to_end(count):
        streams = [signer.sign_stream() for _ in range(count)]
        before = hw.clock_cycles()
        with ThreadPoolExecutor(count) as threads:
            signatures = list(threads.map(lambda stream: stream.final(), streams))
        assert all(reference.verify(vector().public_key, b"", each) for each in signatures)
        return hw.clock_cycles() - before

    assert cycles_to_end(4) < 3 * cycles_to_end(1)


def test_cancelled_long_messages_leave_nothing_behind(start_server):
    hw = start_server(command=(PLAIN,), backend=PACED).open()
    signer = hw.load_key(vector().private_key)

    async def cancel_many():
        before = hw.server_report()["counts"]["requests"]
        tasks = [asyncio.create_task(signer.sign_async(HUGE)) for _ in range(128)]
        tasks += [asyncio.create_task(signer.sign_many_async([HUGE] * 2)) for _ in range(128)]
        while hw.server_report()["counts"]["requests"] < before + 800:
            await asyncio.sleep(0.01)
        for task in tasks:
            assert task.cancel()
        await asyncio.wait(tasks)

    async def again_and_again():
        for _ in range(6):  # more than a client may have at once
            await cancel_many()
        return await signer.sign_async(LONG)

    assert asyncio.run(again_and_again())


@pytest.mark.parametrize("call", ["sign", "stream", "info"])
def test_exit_in_a_signal_handler_ends_the_process(server, call):
    (key := server.folder / "key").write_bytes(vector().private_key)
    for microseconds in range(1000, 21_000, 1000):
        command = [ROOT / "build/server/exiting_client", server.backend, key, call]
        subprocess.run([*command, str(microseconds)], check=True, timeout=30)
    wait_until(lambda: not any(server.report()[n] for n in ("keys", "streams", "queue_depth")))
