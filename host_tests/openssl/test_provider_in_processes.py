"""The module as a process loads it, unloads it, ends or is dumped (process_test.c)."""

import contextlib
import itertools
import re
import signal
from pathlib import Path

import pytest

from host_tests.files.samples import case
from host_tests.openssl.programs import CONFIGURATION
from host_tests.server.running import PATIENCE_SECONDS, PLAIN, Server, wait_until


@contextlib.contextmanager
def scene(openssl, *arguments):
    """It must end well."""
    with openssl.start("process_test", *arguments) as process:
        try:
            yield process
            assert process.wait(PATIENCE_SECONDS) == 0
        finally:
            process.kill()


def pauses(process):
    """What it prints at each pause. It goes on when the next is asked for."""
    for line in process.stdout:
        yield line.strip()
        print(file=process.stdin, flush=True)


@pytest.fixture
def server(monkeypatch):
    with Server(command=(PLAIN,)) as running:
        monkeypatch.setenv("FALCON_FPGA_BACKEND", running.backend)
        yield running


def test_threads_load_it_at_once_into_contexts_of_their_own(openssl):
    with scene(openssl, "load_in_threads", 200):
        pass


@pytest.mark.parametrize("backend", ["model", "server"])
def test_unloading_leaves_nothing(openssl, backend, request, monkeypatch):
    monkeypatch.setenv("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0")  # it would count as in use
    if backend == "server":
        request.getfixturevalue("server")
    held = []
    with scene(openssl, "unload", 10) as process:
        for line in pauses(process):
            folder = Path(f"/proc/{process.pid}")
            # The heap's end moves as malloc sees fit. The process reports what is in use there.
            maps = re.findall(r"^(\w+)-(\w+) (?!.*\[heap\])", (folder / "maps").read_text(), re.M)
            mapped = sum(int(end, 16) - int(start, 16) for start, end in maps)
            handles = [len(list((folder / name).iterdir())) for name in ("fd", "task")]
            held.append((int(line.split()[0]), mapped, handles))
    before, after = held
    assert after == before


@pytest.mark.parametrize("order", ["new", "loaded", "new,free", "loaded,free"])
def test_exit_in_a_signal_handler_ends_a_process_that_waits_for_the_server(openssl, server, order):
    with scene(openssl, "exit_in_handler", order) as process:
        assert process.stdout.readline() == "ready\n"
        server.process.send_signal(signal.SIGSTOP)
        print(file=process.stdin, flush=True)
        wait_until(lambda: "poll" in Path(f"/proc/{process.pid}/wchan").read_text())
        process.terminate()
        server.process.send_signal(signal.SIGCONT)
    wait_until(lambda: server.report()["keys"] == 0)


@pytest.mark.parametrize("backend", ["model", "server"])
def test_it_shuts_down_in_any_order(openssl, backend, request, monkeypatch):
    server = request.getfixturevalue("server") if backend == "server" else None
    if server:  # OpenSSL's clean-up then unloads the provider, as in most programs
        Path("openssl.cnf").write_text(CONFIGURATION)
        monkeypatch.setenv("OPENSSL_CONF", "openssl.cnf")
    steps = ["".join(order) for n in range(4) for order in itertools.permutations("KCU", n)]
    for order in [*steps, "O", "KCUO"]:
        with scene(openssl, "shut_down", order):
            pass
    with scene(openssl, "exit_beside_threads"):
        pass
    if server:
        wait_until(lambda: server.report()["keys"] == 0)


def test_threads_that_wait_for_one_key_share_one_time_out(openssl, server):
    with scene(openssl, "wait_for_a_frozen_server") as process:
        assert process.stdout.readline() == "ready\n"
        server.process.send_signal(signal.SIGSTOP)
        print(file=process.stdin, flush=True)
        shared = list(itertools.takewhile("done\n".__ne__, process.stdout))
        server.process.send_signal(signal.SIGCONT)
        print(file=process.stdin, flush=True)
    assert shared == ["shared\n"] * 7


def copies_of(key, process):
    """The flags of each region of memory that holds a piece of the key."""
    pieces = [key[start : start + 16] for start in range(1, len(key) - 15, 16)]
    folder = Path(f"/proc/{process.pid}")
    pattern = r"^(\w+)-(\w+) rw.*?^VmFlags:([^\n]*)"
    with (folder / "mem").open("rb", buffering=0) as memory:
        for start, end, flags in re.findall(pattern, (folder / "smaps").read_text(), re.M | re.S):
            memory.seek(int(start, 16))
            content = memory.read(int(end, 16) - int(start, 16))
            if any(piece in content for piece in pieces):
                yield set(flags.split())


def is_kept_safe(key, process):
    regions = list(copies_of(key, process))
    return regions and all({"dd", "lo"} <= flags for flags in regions)


# Through the server, since the model's cores would hold the key in this process too.
@pytest.mark.parametrize("name", ["raw512.key", "pkcs8-parts512.der", "pkcs8-alone512-oid6.der"])
def test_each_copy_of_a_key_is_locked_and_left_out_of_core_dumps(openssl, server, name):
    key = case("raw512.key")
    with scene(openssl, "hold_a_key", name) as process:
        found = {
            place: is_kept_safe(key, process)
            if place != "freed"
            else not any(copies_of(key, process))
            for place in pauses(process)
        }
    assert found == dict.fromkeys(["read", "signed", "encrypting", "freed"], True)


def test_a_generated_key_is_locked_and_left_out_of_core_dumps(openssl, server):
    with scene(openssl, "generate_a_key", "new") as process:
        assert [is_kept_safe(Path("new").read_bytes(), process) for _ in pauses(process)] == [True]
