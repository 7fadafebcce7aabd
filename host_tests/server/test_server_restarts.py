"""A server that goes and comes back loses no call."""

import asyncio
import os
import re
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from falcon_fpga import Accelerator, BackendError, ClosedError, FalconError

from host_tests.server.key_folders import NOBODY, as_user, signs_as
from host_tests.server.running import PACED, PLAIN, Server, vector, wait_until
from host_tests.server.wire import Ask, Wire
from host_tests.support.raw_jobs import ROOT
from kat import reference


@pytest.mark.parametrize("end", [Server.kill, Server.stop])
def test_calls_under_way_and_new_ones_wait_for_the_next_server(keys, start_server, end):
    server, known = start_server(*keys.options, command=(PLAIN,)), vector()
    hw = server.open(timeout=120)
    named, own = hw.open_key("web"), hw.load_key(known.private_key)
    short, growing, long = named.sign_stream(), named.sign_stream(), own.sign_stream()
    short.update(b"m")
    growing.update(bytes(128 << 10))
    long.update(bytes(200_000))
    messages = [b"%d" % number for number in range(150)] + [bytes(200_000)]

    async def awaited():
        return await asyncio.gather(*(named.sign_async(b"m") for _ in range(4)))

    with ThreadPoolExecutor(8) as threads:
        batch = threads.submit(hw.sign_many, [(s, m) for m in messages for s in (named, own)])
        wait_until(lambda: hw.server_report()["queue_depth"])
        end(server)
        assert server.path.exists() == (end is Server.kill)
        calls = [
            lambda: signs_as(named, 0),
            lambda: signs_as(hw.open_key("web"), 0),
            lambda: hw.verify(known.public_key, known.message, known.signature),
            lambda: hw.generate_keypair(512, b"seed"),
            lambda: reference.verify(known.public_key, b"m", short.final()),
            lambda: all(hw.verify(known.public_key, b"m", s) for s in asyncio.run(awaited())),
        ]
        waiting = [threads.submit(call) for call in calls]
        time.sleep(0.2)
        ended_early = [call for call in [batch, *waiting] if call.done()]
        server.start()
        assert not ended_early and all(call.result() for call in waiting)
        for index, signature in enumerate(batch.result()):
            assert reference.verify(known.public_key, messages[index // 2], signature)
    growing.update(bytes(200_000))
    assert reference.verify(known.public_key, bytes(200_000 + (128 << 10)), growing.final())
    # Part of its message went with the server, so it can only fail.
    with pytest.raises(BackendError, match="passed 128 KiB; start the stream again"):
        long.final()


def test_a_batch_outlasts_many_restarts(keys, start_server):
    server = start_server(*keys.options, backend=PACED, command=(PLAIN,))
    signer, restarts = server.open(timeout=120).open_key("web"), []

    def restart(done, total):
        if done < total and len(restarts) < 3:
            restarts.append(done)
            server.restart()

    assert all(signer.sign_many([b"m"] * 100_000, progress=restart)) and restarts
    assert sum(n for n, outcome in keys.audit("count", "outcome") if outcome == "ok") >= 100_000


@pytest.mark.parametrize("was_stored", [False, True])
def test_a_key_whose_creation_lost_its_server_is_created_once(keys, start_server, was_stored):
    """The request reaches the first server or not, and its reply never reaches the client."""
    server = start_server(*keys.options, command=(PLAIN,))
    path = server.folder / "relay"

    def create():
        with Accelerator(f"server:socket={path}", timeout=120) as hw:
            hw.create_key("new", 512)
            return hw.open_key("new").public_key

    with socket.socket(socket.AF_UNIX) as listener, ThreadPoolExecutor(1) as thread:
        listener.bind(str(path))
        listener.listen()
        creating, inner = thread.submit(create), Wire.to(server, greet=False)
        with Wire(fileno=listener.accept()[0].detach()) as client:
            while (request := client.frame()).code != Ask.CREATE_KEY:
                client.sendall(bytes(inner.ask(request)))
            assert not was_stored or inner.ask(request).code == 0
            first = was_stored and server.open().open_key("new").public_key
            server.restart()
            path.unlink()
            path.symlink_to(server.path)
        assert creating.result() == (first or server.open().open_key("new").public_key)
    assert keys.names() == ["new.pem", "web.pem"]
    with pytest.raises(FalconError, match="already"):
        server.open().create_key("new", 512)


def test_a_call_waits_only_for_its_timeout_or_until_it_is_closed(server):
    hasty, patient = server.open(timeout=1), server.open(timeout=600)
    signers = [hw.load_key(vector().private_key) for hw in (hasty, patient)]
    server.stop()
    with ThreadPoolExecutor(3) as threads:
        start = time.monotonic()
        calls = [threads.submit(signer.sign, b"m") for signer in signers]
        opening = threads.submit(Accelerator, server.backend)
        try:
            for call in calls[0], opening:
                assert "is falcon-fpga-server running" in str(call.exception(20))
            assert time.monotonic() - start >= 0.9 and not calls[1].done()
            patient.close()
            assert isinstance(calls[1].exception(20), ClosedError)
        finally:
            server.start()
    assert signs_as(signers[0], 0)


# What systemd does for a service with a socket unit.
ACTIVATE = (
    "import os, sys; os.dup2(0, 3); os.environ.update(LISTEN_PID=str(os.getpid()), LISTEN_FDS='1');"
    "os.execv(sys.argv[1], sys.argv[1:])"
)


def test_a_new_client_waits_in_the_socket_that_systemd_holds(server):
    path = server.folder / "held"
    with socket.socket(socket.AF_UNIX) as held, ThreadPoolExecutor(1) as thread:
        held.bind(str(path))
        held.listen()
        for _ in range(2):
            opening = thread.submit(Accelerator, f"server:socket={path}", timeout=120)
            command = [sys.executable, "-c", ACTIVATE, PLAIN, "--backend=model"]
            with subprocess.Popen(command, stdin=held) as process:
                try:
                    with opening.result() as hw:
                        assert signs_as(hw.load_key(vector().private_key), 0)
                finally:
                    process.terminate()
            assert process.returncode == 0 and path.exists()


@pytest.mark.system
def test_systemds_own_tool_starts_the_units_command_at_the_first_call(server, keys):
    unit = (ROOT / "sw_driver/server/falcon-fpga-server.service").read_text()
    line = re.search(r"(?m)^ExecStart=(.*) \$OPTIONS", unit)[1]
    words = line.replace("${BACKEND}", "model").replace("${KEYS}", str(keys.path)).split()
    path = server.folder / "held"
    with subprocess.Popen(["systemd-socket-activate", "--listen", path, *words]) as process:
        try:
            wait_until(path.exists)
            with Accelerator(f"server:socket={path},owner=nobody") as hw:
                assert signs_as(hw.open_key("web"), 0)
        finally:
            process.terminate()


def test_a_client_says_nothing_to_a_server_of_another_owner(server):
    path, user = server.folder / "other", os.geteuid() or NOBODY
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(path))
        if user == os.geteuid():
            listener.listen()
        else:  # root's servers are always trusted
            with as_user(user):
                listener.listen()
        with pytest.raises(BackendError, match=f"is run by user {user}, not by user 54321"):
            Accelerator(f"server:socket={path},owner=54321", timeout=1)
        with listener.accept()[0] as peer:
            assert peer.recv(1) == b""
    with Accelerator(f"{server.backend},owner={os.geteuid()}") as hw:
        assert hw.loopback(b"echo") == b"echo"
