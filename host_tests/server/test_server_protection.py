"""What a client can count on: checked signatures, retired cores, and no key in a core dump."""

import asyncio
import contextlib
import os
import subprocess

import pytest
from falcon_fpga import IntegrityError, MissingCoreError

from host_tests.server.key_folders import NOBODY, open_as, streamed
from host_tests.server.running import PACED, PLAIN, vector
from host_tests.support.dumps import pieces_in_dump
from host_tests.support.raw_jobs import ROOT
from kat import reference


async def awaited(signer, message):
    return await signer.sign_async(message)


WAYS_TO_SIGN = [
    (b"m", lambda signer, message: signer.sign(message)),
    (b"m", lambda signer, message: signer.sign_many([message] * 2)[1]),
    (b"m", lambda signer, message: signer.sign_seeded(message, b"seed")),
    (b"m", lambda signer, message: asyncio.run(awaited(signer, message))),
    (b"m", streamed),
    (bytes(200_000), lambda signer, message: signer.sign(message)),
]


@pytest.mark.parametrize(
    ("options", "backend", "cause"),
    [
        (["--skip-verify-after-sign"], "model", "--skip-verify-after-sign"),
        ([], "model:verifiers=0", "no verification core"),
    ],
)
def test_an_unchecked_signature_goes_only_to_a_client_that_asked_for_one(
    start_server, options, backend, cause
):
    server, known = start_server("--allow-seeded-signing", backend=backend), vector()
    careful = server.open().load_key(known.private_key)
    careless = server.open(verify_after_sign=False).load_key(known.private_key)
    server.stop()
    server.command += options
    server.start()  # so the clients also have to say what they want when they connect again
    for message, sign in WAYS_TO_SIGN:
        with pytest.raises(MissingCoreError, match=cause):
            sign(careful, message)
        assert reference.verify(known.public_key, message, sign(careless, message))


def test_a_client_cannot_turn_the_servers_check_off(server):
    assert server.open(verify_after_sign=False).info.verifies_after_sign


def test_a_server_takes_no_backend_that_was_not_named(server, monkeypatch):
    monkeypatch.setenv("FALCON_FPGA_BACKEND", "model")
    for backend in ([], ["--backend", ""]):
        command = [PLAIN, "--socket", server.folder / "new", *backend]
        run = subprocess.run(command, capture_output=True, text=True, timeout=60)
        assert run.returncode == 2 and "model, rtl, uio or xrt" in run.stderr


@pytest.mark.system
def test_only_the_owners_self_test_undoes_a_retirement(start_server, tmp_path, monkeypatch):
    monkeypatch.setenv("FAULT_WHILE_THIS_EXISTS", str(fault := tmp_path / "fault"))
    server = start_server("--mode", 666, backend=f"rtl:library={ROOT}/build/server/flaky_design.so")
    owner, stranger = server.open(), open_as(server, NOBODY)
    stranger.self_test()

    fault.touch()
    with pytest.raises(IntegrityError):
        stranger.self_test()
    fault.unlink()
    assert "retired" in server.log.read_text()
    with contextlib.suppress(IntegrityError):
        stranger.self_test()
    assert stranger.server_report()["retired_verifiers"] == 1

    owner.self_test()
    assert stranger.server_report()["retired_verifiers"] == 0
    assert f"process {os.getpid()} put retired cores back" in server.log.read_text()


@pytest.mark.system
@pytest.mark.parametrize("last", ["generate", "load", "sign"])
def test_a_clients_core_dump_holds_no_key_or_seed(server, model, last, tmp_path):
    seed = os.urandom(48)
    (tmp_path / "seed").write_bytes(seed)
    command = [ROOT / "build/server/secret_client", server.backend, tmp_path / "seed", last]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as client:
        pair = model.generate_keypair(512, seed)
        assert client.stdout.read(len(pair.public_key)) == pair.public_key
        found = pieces_in_dump(client.pid, pair.public_key, pair.private_key, seed)
    assert found[0] and found[1:] == [0, 0]


@pytest.mark.system
def test_even_roots_dump_of_the_server_holds_no_key(start_server):
    # This stand-in, like a board and unlike the model, keeps no key in the server's memory.
    server, key = start_server(backend=PACED, command=(PLAIN,)), b"\x59" + os.urandom(1280)
    with server.open().load_key(key) as signer:
        signer.sign(b"m")
        path, secret = pieces_in_dump(server.process.pid, bytes(server.path), key)
    assert path and not secret
