"""Starting, stopping and losing the server."""

import contextlib
import os
import re
import resource
import shutil
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from falcon_fpga import (
    Accelerator,
    ArgumentError,
    BackendError,
    DeviceTimeoutError,
    FalconError,
    ResourceError,
)

from host_tests.server.running import PLAIN, vector, wait_until
from host_tests.server.wire import HEADER, Ask, Frame, Wire
from host_tests.support.raw_jobs import ROOT
from kat import reference


def signs(signer):
    return reference.verify(signer.public_key, b"m", signer.sign(b"m"))


def test_ctrl_c_stops_it_cleanly_and_sighup_does_not(start_server):
    server = start_server(command=("env", "--default-signal", PLAIN))
    signer = server.open().load_key(vector().private_key)
    server.process.send_signal(signal.SIGHUP)
    assert signs(signer) and server.report()["counts"]["connections"] == 2
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(60) == 0 and not server.path.exists()
    signer.close()


def test_an_idle_client_does_not_notice_a_restart(server):
    hw = server.open()
    signers = [hw.load_key(vector(count).private_key) for count in range(3)]
    server.kill()
    server.start()
    signers.pop().close()
    with ThreadPoolExecutor(8) as threads:
        assert all(threads.map(signs, signers * 4))
    report = hw.server_report()
    assert (report["keys"], report["counts"]["connections"]) == (2, 1)


def test_a_stream_that_has_sent_nothing_moves_to_the_next_server(server):
    stream, message = server.open().load_key(vector().private_key).sign_stream(), bytes(300_000)
    server.kill()
    server.start()
    stream.update(message)
    assert reference.verify(vector().public_key, message, stream.final())


def test_a_frozen_server_gives_a_timeout_and_the_next_call_works(server):
    signer = server.open(timeout=1).load_key(vector().private_key)
    server.process.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, server.process.pid, os.WSTOPPED)
    with ThreadPoolExecutor(1) as thread:
        call = thread.submit(signer.sign, b"m")
        try:
            assert isinstance(call.exception(30), DeviceTimeoutError)
        finally:
            server.process.send_signal(signal.SIGCONT)
    assert signs(signer)


def test_a_request_that_takes_long_gets_heartbeats(server):
    wire = Wire.to(server)
    wire.sendall(bytes(Frame(Ask.LOOPBACK, b"unfinished"))[:-1])
    wire.settimeout(30)
    assert wire.read(2 * HEADER.size) == bytes(2 * HEADER.size)


@pytest.mark.parametrize(
    "reply", [b"HTTP/1.1 400 Bad Request\r\n\r\n", bytes(Frame(0, id=99))], ids=["text", "id"]
)
def test_something_else_on_the_socket_is_named(server, reply):
    path = server.folder / "other"
    with socket.socket(socket.AF_UNIX) as listener, ThreadPoolExecutor(1) as thread:
        listener.bind(str(path))
        listener.listen()
        opening = thread.submit(Accelerator, f"server:socket={path}")
        with listener.accept()[0] as peer, pytest.raises(BackendError, match="does not answer as"):
            peer.sendall(reply)
            opening.result()


def test_a_relative_path_survives_a_change_of_folder(server, monkeypatch):
    monkeypatch.chdir(server.folder)
    with Accelerator("server:socket=socket") as hw:
        monkeypatch.chdir("/")
        server.stop()
        server.start()
        assert hw.loopback(b"echo") == b"echo"


@pytest.mark.parametrize(
    ("backend", "cause"),
    [
        ("server", "needs socket=PATH"),
        ("server:socket=/" + "x" * 107, "at most 107 bytes"),
        ("server:socket=/x,owner=no such user", "is not a user"),
    ],
)
def test_a_bad_backend_is_named(backend, cause):
    with pytest.raises(ArgumentError, match=cause):
        Accelerator(backend)


def test_a_server_that_cannot_start_says_why_and_harms_nothing(server):
    (server.folder / "file").write_text("precious")
    for arguments, status, cause in [
        ("--backend model --socket socket", 1, "another server is listening"),
        ("--backend model --socket file", 1, "is not a socket"),
        ("--backend model --socket missing/socket", 1, "No such file"),
        ("--backend model --socket " + "x" * 108, 1, "at most 107 bytes"),
        ("--backend nothing --socket new", 1, "unknown backend"),
        ("--backend model", 2, "--socket is needed"),
        ("--backend model --socket new --socket other", 2, "given twice"),
        ("--backend model --socket new --mode 999", 2, "octal"),
        ("--backend model --socket new --max-keys 0", 2, "from 1 to"),
        ("--backend model --socket new --group no-such-group", 2, "no group"),
    ]:
        command = [PLAIN, *arguments.split()]
        run = subprocess.run(command, cwd=server.folder, capture_output=True, text=True, timeout=60)
        assert run.returncode == status and cause in run.stderr, arguments
    assert sorted(path.name for path in server.folder.iterdir()) == ["file", "log", "socket"]
    assert (server.folder / "file").read_text() == "precious" and server.report()["clients"] >= 1


def test_a_server_leaves_its_successors_socket_alone(server, start_server):
    successor = start_server()
    successor.path.replace(server.path)
    server.stop()
    assert server.report()["counts"]["connections"] == 1


def test_a_server_needs_no_standard_streams_and_no_thread_pool(server):
    path = server.folder / "other"
    command = ["sh", "-c", 'exec "$@" <&- >&- 2>&-', "sh", PLAIN, "--backend=model"]
    environment = os.environ | {"UV_THREADPOOL_SIZE": "1"}
    with subprocess.Popen([*command, "--socket", path], env=environment) as process:
        try:
            wait_until(path.exists)
            with Accelerator(f"server:socket={path}") as hw:
                assert signs(hw.load_key(vector().private_key))
        finally:
            while process.poll() is None:  # one signal after another, until it has gone
                process.terminate()
    assert process.returncode == 0 and not path.exists()


@pytest.mark.parametrize("spare_mib", [0, 1, 8, 40])
def test_a_server_that_has_run_out_of_memory_serves_on_and_stops_cleanly(start_server, spare_mib):
    server = start_server("--max-streams", 1_000_000, command=(PLAIN,))
    signer, hog = server.open().load_key(vector().private_key), server.open()
    pages = int(Path(f"/proc/{server.process.pid}/statm").read_text().split()[0])
    limit = pages * resource.getpagesize() + (spare_mib << 20)
    resource.prlimit(server.process.pid, resource.RLIMIT_AS, (limit, limit))
    streams = []
    with pytest.raises(ResourceError, match="memory"):
        while True:
            streams.append(hog.verify_stream(vector().public_key, vector().signature))
    for call in (lambda: signer.sign_many([b"m"] * 130), lambda: hog.generate_keypair(512)):
        with contextlib.suppress(FalconError):
            call()
    if spare_mib == 40:
        hog.close()
        assert signs(signer)


def test_systemd_hears_when_the_server_listens(server, start_server):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(server.folder / "notify"))
        systemd.settimeout(60)
        start_server(command=("env", f"NOTIFY_SOCKET={server.folder}/notify", PLAIN))
        assert systemd.recv(100) == b"READY=1"


@pytest.mark.system
def test_the_unit_follows_the_devices_that_the_udev_rules_name():
    folder = ROOT / "sw_driver/server"
    rules = (folder / "60-falcon-fpga.rules").read_text()
    links = [f"/dev/{name}" for name in re.findall(r'TAG\+="systemd", SYMLINK\+="(.*?)"', rules)]
    devices = subprocess.check_output(
        ["systemd-escape", "-p", "--suffix=device", *links], text=True
    )
    unit = dict(re.findall(r"(?m)^(\w+)=(.*)", (folder / "falcon-fpga-server.service").read_text()))
    assert len(links) == 2
    for setting in ("BindsTo", "After", "WantedBy"):
        assert set(devices.split()) <= set(unit[setting].split())
    assert (unit["Restart"], unit["StartLimitIntervalSec"]) == ("always", "0")


@pytest.mark.system
def test_systemd_accepts_the_unit_and_rates_it_as_hardened(tmp_path):
    unit = tmp_path / "falcon-fpga-server.service"
    text = (ROOT / "sw_driver/server" / unit.name).read_text()
    unit.write_text(text.replace("ExecStart=", f"ExecStart={PLAIN.parent}/"))
    shutil.copy(ROOT / "sw_driver/server/falcon-fpga-server.socket", tmp_path)
    # Exposure goes from 0 to 100, and a unit with no hardening has about 95.
    for check in (["verify"], ["security", "--offline=true", "--threshold=15"]):
        run = subprocess.run(["systemd-analyze", *check, unit], capture_output=True, text=True)
        assert run.returncode == 0 and unit.stem not in run.stderr, run.stdout + run.stderr
