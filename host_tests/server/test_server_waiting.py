"""Calls that wait: for a frozen server, behind each other, or until their caller stops them."""

import asyncio
import contextlib
import os
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from falcon_fpga import ClosedError, DeviceTimeoutError, Failed

from host_tests.server.running import PLAIN, vector, wait_until
from host_tests.support.raw_jobs import ROOT
from kat import reference

LONG = bytes(4 << 20)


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


CALLS = {
    "sign": lambda hw, signer: signer.sign(b"m"),
    "long message": lambda hw, signer: signer.sign(LONG),
    "batch": lambda hw, signer: signer.sign_many([bytes(5000)] * 1000),
    "verify": lambda hw, signer: hw.verify(vector().public_key, b"m", vector().signature),
    "load": lambda hw, signer: hw.load_key(vector(1).private_key),
    "generate": lambda hw, signer: hw.generate_keypair(512),
    "stream": lambda hw, signer: stream_to(signer),
    "loopback": lambda hw, signer: hw.loopback(LONG),
    "report": lambda hw, signer: hw.server_report(),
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
    assert sum(map(bool, error.results)) <= report["counts"]["signatures"] + 8
    for (signer, message), result in zip(requests * 8, error.results, strict=True):
        if signer is closed and isinstance(result, Failed):
            assert isinstance(result.error, ClosedError)
        else:
            assert reference.verify(signer.public_key, message, result)
    assert report["streams"] == 0
    with pytest.raises(ClosedError):
        stream.final()
    assert reference.verify(vector().public_key, b"m", kept.sign(b"m"))


def test_cancelled_long_messages_leave_nothing_behind(server):
    signer = server.open().load_key(vector().private_key)

    def stop(done, total):
        raise KeyboardInterrupt

    for _ in range(10):  # more than a client may have at once
        with pytest.raises(KeyboardInterrupt):
            signer.sign_many([bytes(200 << 20)], progress=stop)
    assert reference.verify(vector().public_key, LONG[:70_000], signer.sign(LONG[:70_000]))


@pytest.mark.parametrize("call", ["sign", "stream", "info"])
def test_exit_in_a_signal_handler_ends_the_process(server, call):
    (key := server.folder / "key").write_bytes(vector().private_key)
    for microseconds in range(1000, 21_000, 1000):
        command = [ROOT / "build/server/exiting_client", server.backend, key, call]
        subprocess.run([*command, str(microseconds)], check=True, timeout=30)
    wait_until(lambda: not any(server.report()[n] for n in ("keys", "streams", "queue_depth")))
