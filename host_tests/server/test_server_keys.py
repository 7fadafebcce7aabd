"""Whose keys a client can use, how long they last, and where they are kept."""

import os
import re
import stat
import struct
from pathlib import Path

import pytest
from falcon_fpga import Accelerator, JobError, ResourceError

from host_tests.server.running import PLAIN, go, vector, wait_until
from host_tests.server.wire import Ask, Frame, Wire, entry
from host_tests.support.raw_jobs import JOB, WHOLE, pack_job
from kat import reference

CLOSED = 16


def test_clients_with_the_same_key_share_one_copy(server):
    first, second = (server.open().load_key(vector().private_key) for _ in range(2))
    other = server.open().load_key(vector(1).private_key)
    assert (server.report()["keys"], server.report()["counts"]["loaded_keys"]) == (2, 2)
    first.close()
    assert reference.verify(vector().public_key, b"m", second.sign(b"m"))
    assert reference.verify(vector(1).public_key, b"m", other.sign(b"m"))
    second.close()
    assert server.report()["keys"] == 1


def test_a_client_cannot_use_anothers_key_or_stream(server):
    owner, stranger = Wire.to(server), Wire.to(server)
    opening = Frame(Ask.OPEN_STREAM, entry(key=1), count=1, value=1)
    signing = Frame(Ask.SIGN, entry(b"m", key=1), count=1)
    assert owner.ask(Frame(Ask.LOAD_KEY, vector().private_key, value=1)).code == 0
    assert owner.ask(opening).code == 0

    refused = stranger.ask(signing).body
    assert struct.unpack_from("=HH", refused) == (CLOSED, 0) and b"never loaded" in refused
    for frame in (opening, Frame(Ask.END_STREAM, value=1)):
        assert stranger.ask(frame).code != 0
    for code in (Ask.CLOSE_KEY, Ask.FREE_STREAM, Ask.GOODBYE):
        stranger.ask(Frame(code, value=1))

    assert reference.verify(vector().public_key, b"m", owner.ask(signing).body[4:])
    streamed = owner.ask(Frame(Ask.END_STREAM, b"s", value=1)).body
    assert reference.verify(vector().public_key, b"s", streamed)


def the_core_signs(hw):
    """With the first key that the server loaded, asked behind the library's back."""
    parts = {"nonce": bytes(40), "seed": b"seed", "message": b"m"}
    try:
        return bool(hw.run_job(pack_job(JOB.OP_SIGN, flags=WHOLE, format=1, key_handle=1, **parts)))
    except JobError:
        return False


@pytest.mark.parametrize("busy", [False, True], ids=["idle", "in a batch"])
def test_a_killed_clients_key_is_wiped_from_the_core(start_server, busy):
    server = start_server("--allow-raw-jobs")
    hw, client = server.open(), server.batch_client(100_000, vector().private_key)
    assert the_core_signs(hw)
    if busy:
        go(client)
        wait_until(lambda: hw.server_report()["queue_depth"] == 512)
    client.kill()
    wait_until(lambda: hw.server_report()["keys"] == hw.server_report()["queue_depth"] == 0)
    assert not the_core_signs(hw)
    assert hw.server_report()["errors"]["cancelled"] >= 256 * busy


def test_a_key_that_arrives_as_its_client_dies_is_wiped_too(server):
    with Wire.to(server) as wire:
        wire.sendall(bytes(Frame(Ask.LOAD_KEY, vector().private_key, value=1)))
    wait_until(lambda: server.report()["counts"]["loaded_keys"] == 1)
    wait_until(lambda: server.report()["keys"] == 0)


def in_child(work):
    """Starts it in a forked process, and gives a function that waits for its verdict."""
    if child := os.fork():
        return lambda: os.waitpid(child, 0)[1] == 0
    status = 1
    try:
        status = 0 if work() else 1
    finally:
        os._exit(status)


def test_a_key_loaded_before_fork_works_in_each_child(server):
    hw = server.open()
    signer = hw.load_key(vector().private_key)
    reader, writer = os.pipe()

    def sign_and_close():
        os.write(writer, signer.sign(b"m", "padded"))
        hw.close()
        return True

    assert all([wait() for wait in [in_child(sign_and_close) for _ in range(4)]])
    signatures = [*(os.read(reader, 666) for _ in range(4)), signer.sign(b"m", "padded")]
    os.close(reader), os.close(writer)
    assert all(reference.verify(vector().public_key, b"m", each) for each in signatures)
    assert len({each[1:41] for each in signatures}) == 5
    counts = hw.server_report()["counts"]
    assert (counts["connections"], counts["loaded_keys"]) == (5, 1)


def test_a_child_does_not_keep_its_dead_parents_keys_alive(server):
    reader, writer = os.pipe()

    def load_fork_and_die():
        signer = Accelerator(server.backend).load_key(vector().private_key)
        in_child(lambda: os.close(writer) or os.read(reader, 1))
        os._exit(0 if signer else 1)

    try:
        assert in_child(load_fork_and_die)()
        wait_until(lambda: server.report()["keys"] == 0)
    finally:
        os.close(reader), os.close(writer)


@pytest.mark.parametrize(("options", "mode"), [((), 0o600), (("--mode", "660"), 0o660)])
def test_the_sockets_mode_is_the_owners_alone_unless_given(start_server, options, mode):
    assert stat.S_IMODE(start_server(*options).path.stat().st_mode) == mode


def process_file(server, name):
    return Path(f"/proc/{server.process.pid}/{name}").read_text()


def locked_kib(server):
    return int(re.search(r"VmLck:\s*(\d+)", process_file(server, "status"))[1])


# These two use the plain program, since the sanitizers make mlock do nothing.
def test_keys_are_locked_in_memory_and_no_core_is_dumped(start_server):
    server = start_server(command=("prlimit", "--core=unlimited", PLAIN))
    hw, before = server.open(), locked_kib(server)
    signers = [hw.load_key(vector(count).private_key) for count in range(8)]
    wait_until(lambda: locked_kib(server) - before == 8 * os.sysconf("SC_PAGESIZE") // 1024)
    assert re.search(r"Max core file size +0 +0", process_file(server, "limits"))
    for signer in signers:
        signer.close()
    wait_until(lambda: locked_kib(server) == before)


def test_a_key_that_cannot_be_locked_is_refused(start_server):
    unprivileged = ("setpriv", "--bounding-set=-ipc_lock") if os.geteuid() == 0 else ()
    server = start_server(command=(*unprivileged, "prlimit", "--memlock=65536", PLAIN))
    hw, signers = server.open(), []
    with pytest.raises(ResourceError, match="lock"):
        signers += (hw.load_key(vector(count).private_key) for count in range(16))
    assert reference.verify(vector().public_key, b"m", signers[0].sign(b"m"))
    hw.generate_keypair(512)  # which takes no place among the keys
    hw.load_key(vector().private_key).close()  # and nor does a key that is there already
    signers.pop().close()
    hw.load_key(vector(16).private_key)
    assert hw.server_report()["counts"]["connections"] == 1


def test_the_log_quotes_nothing_that_a_client_sent(server):
    wire = Wire.to(server)
    wire.sendall(vector().private_key)
    assert wire.frame().id == 0
    assert re.fullmatch(
        r"\S+: serving the model backend at \S+\n"
        rf"\S+: dropped process {os.getpid()} \(1 so far\): [a-z: ]+\n",
        server.log.read_text(),
    )
