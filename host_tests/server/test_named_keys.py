"""Keys that the server holds: opening, the folder's format, creating and reading it again."""

import asyncio
import ctypes
import hashlib
import json
import os
import resource
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from falcon_fpga import ArgumentError, BackendError, FalconError, InvalidKeyError, files

from host_tests.server.key_folders import reload, signs_as, streamed
from host_tests.server.running import PACED, PLAIN, vector, wait_until
from host_tests.server.wire import Ask, Frame, Wire
from host_tests.support.dumps import pieces_in_dump
from host_tests.support.raw_jobs import ROOT
from kat import reference
from kat.vectors import solmae_vectors

GONE = "has been removed from the server or replaced"


def command(server, *arguments, status=0):
    words = [ROOT / "build/bin/falcon-fpga", "--backend", server.backend, *arguments]
    run = subprocess.run(words, capture_output=True, text=True, timeout=120)
    assert run.returncode == status, run.stderr
    return run.stdout + run.stderr


def test_a_named_key_is_an_ordinary_signer(key_server):
    hw, public_key, long = key_server.open(), vector().public_key, bytes(200_000)
    signer, own = hw.open_key("web"), hw.load_key(vector(1).private_key)
    assert (signer.public_key, signer.degree, signer.scheme) == (public_key, 512, "falcon")

    async def awaited():
        return await signer.sign_async(b"m")

    mixed = hw.sign_many([(own, b"m"), (signer, b"m"), (signer, long)])
    for signature in signer.sign(b"m"), streamed(signer), asyncio.run(awaited()), mixed[1]:
        assert reference.verify(public_key, b"m", signature)
    assert reference.verify(public_key, long, mixed[2])
    signer.close()
    assert signs_as(hw.open_key("web"), 0)


def test_the_command_takes_a_name_or_a_file_that_holds_one(keys, key_server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    known = vector(1)
    keys.put("ca.pem", files.encode(files.Key(known.private_key, known.public_key, True), "pem"))
    reload(key_server)
    (tmp_path / "message").write_bytes(b"m")
    for line in [
        "convert --in falcon-fpga:ca --to pem --out name.pem",
        "convert --in falcon-fpga:ca --to raw --public --out public",
        "sign --key falcon-fpga:ca --in message --out first",
        "sign --key name.pem --in message --out second",
        "verify --pub falcon-fpga:ca --in message --sig second",
    ]:
        command(key_server, *line.split())
    assert (tmp_path / "public").read_bytes() == known.public_key
    for signature in (tmp_path / "first").read_bytes(), (tmp_path / "second").read_bytes():
        assert len(signature) == 666 and reference.verify(known.public_key, b"m", signature)
    stored = files.read_key("name.pem", private=True)
    assert (stored.name, stored.public_key, stored.private_key) == ("ca", known.public_key, None)
    refused = command(key_server, "sign", "--key", "falcon-fpga:other", "message", status=2)
    assert "no key 'other' that this user may use" in refused


def test_only_a_server_with_a_folder_has_names(server, model):
    with pytest.raises(BackendError, match="started with --keys"):
        server.open().open_key("web")
    with pytest.raises(ArgumentError, match="only the server backend"):
        model.open_key("web")


def test_no_option_lets_a_client_choose_a_named_keys_randomness(keys, start_server):
    server = start_server(*keys.options, "--allow-seeded-signing", "--allow-raw-jobs")
    hw = server.open()
    named, own = hw.open_key("web"), hw.load_key(vector().private_key)
    with pytest.raises(BackendError, match="takes no seed or nonce") as refusal:
        hw.sign_many_seeded([(signer, b"m", b"seed", None) for signer in (own, named)])
    assert [bool(result) for result in refusal.value.results] == [True, False]
    with pytest.raises(BackendError, match="runs no raw job"):
        hw.run_job(bytes(8))
    assert keys.audit("count", "outcome") == [(1, "refused")]


def test_a_guess_at_a_named_key_is_not_judged(key_server):
    wire = Wire.to(key_server)
    assert wire.ask(Frame(Ask.OPEN_KEY, b"web", option=3, value=1)).body == vector().public_key
    right, wrong = (wire.ask(Frame(Ask.LOAD_KEY, vector(n).private_key, value=1)) for n in (0, 1))
    assert right == wrong and right.code


@pytest.mark.system
def test_a_clients_memory_never_holds_a_named_key(key_server):
    program = (
        "import sys, falcon_fpga; hw = falcon_fpga.Accelerator(sys.argv[1]);"
        "signer = hw.open_key('web'); signer.sign_many([b'm', bytes(200_000)]);"
        "hw.server_report(); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["python", "-c", program, key_server.backend], **pipes) as client:
        assert client.stdout.readline() == b"\n"
        known = vector()
        needles = known.public_key, known.private_key
        public, secret = pieces_in_dump(client.pid, *needles, undumpable_too=True)
        client.communicate(b"\n")
    assert public and not secret


def test_the_folders_format(keys, start_server):
    """As docs/named-keys.md defines it. Later releases must pass this unchanged."""
    known, large, solmae = vector(1), vector(0, 1024), solmae_vectors(512)[0]
    padded = files.Key(known.private_key, known.public_key, padded=True)
    keys.put("web.pem", files.encode(files.Key(vector().private_key, vector().public_key), "pem"))
    keys.put("example.com.der", files.encode(padded, "der"))
    keys.put("Large_1.key", large.private_key)
    keys.put("0-solmae.key", solmae.private_key.hex().encode() + b"\r\n")
    keys.put(f"{'x' * 64}.pem", 2)
    for ignored in ".hidden.pem", "web.pem~", "old.pem.bak", "other.pub", "other.crt":
        keys.put(ignored, 3)
    (keys.path / "link.pem").symlink_to("web.pem")
    server = start_server(*keys.options)
    expected = {
        "web": ("falcon512", vector(0)),
        "link": ("falcon512", vector(0)),
        "example.com": ("falconpadded512", known),
        "Large_1": ("falcon1024", large),
        "0-solmae": ("solmae512", solmae),
        "x" * 64: ("falcon512", vector(2)),
    }
    listed, hw = json.loads(command(server, "keys", "list", "--json"))["keys"], server.open()
    assert {name: (key["scheme"], key["fingerprint"]) for name, key in listed.items()} == {
        name: (scheme, hashlib.sha256(key.public_key).hexdigest())
        for name, (scheme, key) in expected.items()
    }
    assert [hw.open_key(name).format for name in ("web", "example.com")] == ["compressed", "padded"]
    assert hw.verify(solmae.public_key, b"m", hw.open_key("0-solmae").sign(b"m"))


def test_a_bad_file_is_named_and_the_others_serve_on(keys, key_server):
    signer = key_server.open().open_key("web")
    keys.put("empty.pem", b"")
    keys.put("public.key", vector(1).public_key)
    keys.put("refused.key", b"\x59" + bytes(1280))
    keys.put("huge.key", bytes(65537))
    keys.put("two words\n.pem", 1)
    keys.put("twice.pem", 1)
    keys.put("twice.key", 2)
    keys.put("open.pem", 1)
    (keys.path / "open.pem").chmod(0o604)
    keys.path.chmod(0o755)
    os.mkfifo(keys.path / "pipe.pem", 0o600)
    log = reload(key_server)
    for file in "empty.pem", "public.key", "refused.key", "huge.key", "open.pem", "pipe.pem":
        assert f"skipped {file}: " in log
    assert "skipped two words?.pem: a key's name" in log and "skipped 'twice'" in log
    assert list(key_server.report()["named_keys"]) == ["web"] and signs_as(signer, 0)


def test_the_most_keys_with_the_longest_names_fit_the_report(keys, start_server):
    for number in range(1000):
        keys.put(f"{number:064}.key", 1)
    server = start_server(*keys.options, backend=PACED, command=(PLAIN,))
    assert len(server.report()["named_keys"]) == 1000
    assert "skipped web.pem: there are 1,000 keys" in server.log.read_text()
    with pytest.raises(FalconError, match="1,000 named keys"):
        server.open().create_key("new", 512)


def test_a_server_refuses_a_folder_that_it_cannot_trust_or_an_audit_that_it_cannot_open(keys):
    (keys.path / "open").mkdir()
    (keys.path / "open").chmod(0o777)
    for options, status, cause in [
        ("--keys missing", 1, "cannot read the folder missing/: No such file"),
        ("--keys open", 1, "any user may write"),
        ("--keys . --passphrase-file missing", 1, "missing"),
        ("--keys . --audit missing/audit", 1, "cannot append to missing/audit"),
        ("--audit audit", 2, "need --keys"),
    ]:
        words = [PLAIN, "--backend=model", "--socket=socket", *options.split()]
        run = subprocess.run(words, cwd=keys.path, capture_output=True, text=True, timeout=20)
        assert run.returncode == status and cause in run.stderr, run.stderr
    assert keys.names() == ["open", "web.pem"]


def test_a_removed_keys_signers_are_told_and_go_on_if_it_returns(keys, start_server):
    server = start_server(*keys.options, command=(PLAIN,))
    signer = server.open().open_key("web")
    stream = signer.sign_stream()
    with ThreadPoolExecutor(1) as thread:
        batch = thread.submit(signer.sign_many, [b"m"] * 2000)
        wait_until(lambda: server.report()["queue_depth"])
        (keys.path / "web.pem").unlink()
        reload(server)
        assert isinstance(batch.exception(), InvalidKeyError) and GONE in str(batch.exception())
    for call in stream.final, signer.sign_stream, lambda: signer.sign(b"m"):
        with pytest.raises(InvalidKeyError, match=GONE):
            call()
    keys.put("web.pem", 0)
    reload(server)
    assert signs_as(signer, 0)


@pytest.mark.system
def test_a_removed_key_is_wiped_though_a_stream_is_open(keys, start_server):
    # This stand-in, like a board and unlike the model, keeps no key in the server's memory.
    server, key = start_server(*keys.options, backend=PACED, command=(PLAIN,)), vector().private_key
    with server.open().open_key("web").sign_stream():
        assert pieces_in_dump(server.process.pid, key) == [0]
        assert pieces_in_dump(server.process.pid, key, undumpable_too=True) != [0]
        (keys.path / "web.pem").unlink()
        reload(server)
        assert pieces_in_dump(server.process.pid, key, undumpable_too=True) == [0]


@pytest.mark.parametrize("restarts", [False, True])
def test_an_open_signer_never_changes_to_another_key(keys, key_server, restarts):
    hw = key_server.open()
    old = hw.open_key("web")
    keys.put("web.pem", 1)
    key_server.restart() if restarts else reload(key_server)
    assert signs_as(hw.open_key("web"), 1)
    for call in lambda: old.sign_many([b"m"] * 200), lambda: streamed(old):
        with pytest.raises(InvalidKeyError, match=GONE):
            call()


def test_a_created_key_is_stored_and_never_replaces_a_file(keys, key_server):
    assert "falcon512" in command(key_server, "keys", "create", "new")
    hw = key_server.open()
    hw.create_key("other", 512, scheme="solmae")
    keys.put("unread.der", b"precious")
    for name in "new", "web", "unread":
        assert "already" in command(key_server, "keys", "create", name, status=2)
    assert keys.names() == ["new.pem", "other.key", "unread.der", "web.pem"]
    assert (keys.path / "new.pem").stat().st_mode & 0o777 == 0o600
    signers = [hw.open_key(name) for name in ("new", "other")]
    key_server.restart()
    assert all(hw.verify(signer.public_key, b"m", signer.sign(b"m")) for signer in signers)
    row = next(line for line in command(key_server, "keys", "list").splitlines() if "new" in line)
    fingerprint = hashlib.sha256(signers[0].public_key).hexdigest()
    assert row.split() == ["new", "falcon512", "1", "0", fingerprint]


def test_a_key_that_cannot_be_stored_whole_leaves_nothing(keys, key_server):
    resource.prlimit(key_server.process.pid, resource.RLIMIT_FSIZE, (2000, 2000))
    with pytest.raises(FalconError, match=r"cannot store new\.pem: File too large"):
        key_server.open().create_key("new", 512)
    assert keys.names() == ["web.pem"] and list(key_server.report()["named_keys"]) == ["web"]


def test_a_new_key_never_has_another_name_that_a_crash_could_leave(keys, key_server):
    libc, in_create = ctypes.CDLL(None), 0x100
    with os.fdopen(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as events:
        assert libc.inotify_add_watch(events.fileno(), bytes(keys.path), in_create) > 0
        key_server.open().create_key("new", 512)
        assert events.read(4096)[16:].rstrip(b"\0") == b"new.pem"  # after one event's header


def test_a_name_is_plain_text_that_stays_in_the_folder(keys, key_server):
    hw = key_server.open()
    for name in "", "../up", "a/b", ".hidden", "-x", "x" * 65, 'a"b', "a\n", "web\0", "é":
        for call in hw.open_key, lambda name: hw.create_key(name, 512):
            with pytest.raises(ArgumentError, match="a key's name has 1 to 64"):
                call(name)
    assert keys.names() == ["web.pem"] and not (keys.path.parent / "up.pem").exists()


def test_keys_are_encrypted_under_a_file_or_a_credential(keys, start_server, tmp_path):
    (tmp_path / "passphrase").write_text("correct horse\n")
    server = start_server(*keys.options, "--passphrase-file", tmp_path / "passphrase")
    hw = server.open()
    hw.create_key("new", 512)
    with pytest.raises(ArgumentError, match="SOLMAE has no PKCS#8"):
        hw.create_key("other", 512, scheme="solmae")
    assert (keys.path / "new.pem").read_text().startswith("-----BEGIN ENCRYPTED PRIVATE KEY")
    assert "skipped" not in reload(server)

    environment = "env", f"CREDENTIALS_DIRECTORY={tmp_path}", PLAIN
    second = start_server(*keys.options, command=environment, waits_for="socket")
    assert second.open().open_key("new").public_key == hw.open_key("new").public_key
    assert "new.pem is encrypted" in start_server(*keys.options).log.read_text()
    assert "horse" not in server.log.read_text() + keys.audit_file.read_text()
