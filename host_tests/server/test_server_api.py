"""The ordinary API through the server, judged by the reference and NIST's vectors."""

import asyncio
import json
import random
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from falcon_fpga import (
    Accelerator,
    BackendError,
    FalconError,
    InvalidKeyError,
    InvalidSignatureError,
    MissingCoreError,
)

from host_tests.server.running import vector, wait_until
from host_tests.support.raw_jobs import JOB, ROOT, pack_job
from kat import reference


def is_valid(known, message, signature):
    return reference.verify(known.public_key, message, signature)


@pytest.mark.parametrize(("backend", "degree"), [("model", 512), ("model", 1024), ("rtl", 512)])
def test_a_nist_vector_passes_through_the_server(start_server, backend, degree):
    hw, known = start_server("--allow-seeded-signing", backend=backend).open(), vector(0, degree)
    if backend == "model":
        pair = hw.generate_keypair(degree, known.key_seed)
        assert (pair.private_key, pair.public_key) == (known.private_key, known.public_key)
    signer = hw.load_key(known.private_key)
    assert signer.public_key == known.public_key
    assert signer.sign_seeded(known.message, known.sign_seed, nonce=known.nonce) == known.signature
    assert bool(hw.last_cycles) == bool(hw.clock_cycles()) == (backend == "rtl")
    assert hw.verify(known.public_key, known.message, known.signature)
    assert not hw.verify(known.public_key, b"another", known.signature)


def test_solmae_needs_nothing_of_its_own(server, model):
    hw = server.open()
    pair = hw.generate_keypair(512, b"seed", scheme="solmae")
    assert pair.public_key == model.generate_keypair(512, b"seed", scheme="solmae").public_key
    signature = hw.load_key(pair.private_key).sign(b"m")
    assert model.verify(pair.public_key, b"m", signature)
    assert hw.verify_many((pair.public_key, m, signature) for m in (b"m", b"n")) == [True, False]


def test_info_and_diagnostics_describe_the_servers_device(start_server):
    hw = start_server("--skip-verify-after-sign", backend="model:signers=3,keygens=0").open()
    assert (hw.backend, hw.info.signers, hw.info.keygens) == ("server", 3, 0)
    assert not hw.info.verifies_after_sign
    hw.self_test()
    for size in (0, 1, 300_000):
        data = random.Random(size).randbytes(size)
        assert hw.loopback(data) == data
    with pytest.raises(MissingCoreError, match="key generation"):
        hw.generate_keypair(512)


def test_signatures_are_fresh_in_every_format(server):
    signer = server.open().load_key(vector().private_key)
    signatures = [signer.sign(b"", format) for format in ("compressed", "padded", "ct") * 2]
    assert all(is_valid(vector(), b"", signature) for signature in signatures)
    assert len({signature[1:41] for signature in signatures}) == 6
    assert [len(signature) for signature in signatures[1:3]] == [666, 809]


@pytest.mark.parametrize("size", [65_536, 65_537, 131_072, 131_073, 400_000])
def test_long_messages_whole_and_in_streams(server, size):
    hw, known, message = server.open(), vector(), random.Random(size).randbytes(size)
    signer = hw.load_key(known.private_key)
    signing = signer.sign_stream()
    for start in range(0, size, 50_001):
        signing.update(message[start : start + 50_001])
    for signature in (signing.final(), *signer.sign_many([message])):
        assert is_valid(known, message, signature)
    checking = hw.verify_stream(known.public_key, signature)
    checking.update(message)
    assert checking.final()
    assert hw.verify(known.public_key, message, signature)
    assert not hw.verify(known.public_key, message[:-1], signature)
    assert hw.server_report()["streams"] == 0


def test_a_batch_of_many_chunks_keeps_its_order_and_keys(server):
    hw, keys = server.open(), [vector(0), vector(1), vector(0, 1024)]
    signers = [hw.load_key(known.private_key) for known in keys]
    messages = [bytes([i % 256]) * (70_000 if i == 77 else i) for i in range(140)]
    signatures = hw.sign_many((signers[i % 3], message) for i, message in enumerate(messages))
    items = [(keys[i % 3].public_key, messages[i], signatures[i]) for i in range(140)]
    assert all(reference.verify(*item) for item in items)
    items *= 5
    wrong = {0, 77, 127, 128, 500, 699}
    items = [(k, m + b"!" if i in wrong else m, s) for i, (k, m, s) in enumerate(items)]
    assert hw.verify_many(items) == [i not in wrong for i in range(700)]


def test_bad_input_gets_the_same_error_as_without_a_server(server, model):
    known = vector()
    calls = [
        lambda hw: hw.load_key(known.private_key[:-1]),
        lambda hw: hw.load_key(known.private_key[:-1] + b"\0"),
        lambda hw: hw.check(known.public_key, b"other", known.signature),
        lambda hw: hw.check(known.public_key, b"", bytes(3000)),
        lambda hw: hw.check(known.public_key, b"", b""),
        lambda hw: hw.verify(b"\xff" * 897, b"", known.signature),
        lambda hw: hw.verify_many([(known.public_key, b"", b""), (b"key", b"", known.signature)]),
    ]
    remote = server.open()
    for call in calls:
        with pytest.raises((InvalidKeyError, InvalidSignatureError)) as expected:
            call(model)
        with pytest.raises(expected.type) as got:
            call(remote)
        assert str(got.value) == str(expected.value)
    assert not remote.verify(known.public_key, b"", bytes(1 << 20))


def test_threads_and_coroutines_share_one_connection(server):
    hw, known = server.open(), vector()
    signer, messages = hw.load_key(known.private_key), [b"%d" % i for i in range(48)]
    with ThreadPoolExecutor(16) as threads:
        signatures = list(threads.map(signer.sign, messages))

    async def check_all():
        checks = zip(messages * 6, signatures * 6, strict=True)
        return await asyncio.gather(*(hw.verify_async(known.public_key, *c) for c in checks))

    assert all(is_valid(known, *each) for each in zip(messages, signatures, strict=True))
    assert asyncio.run(check_all()) == [True] * 288
    assert hw.server_report()["counts"]["connections"] == 1


def test_the_client_under_thread_sanitizer(start_server, monkeypatch):
    server = start_server("--allow-seeded-signing", "--allow-zeroize", backend="model:signers=2")
    monkeypatch.setenv("TSAN_OPTIONS", "halt_on_error=1")
    command = [ROOT / "build/driver/threads_test", server.backend]
    assert subprocess.check_output(command, text=True, timeout=600) == "passed\n"


def test_more_threads_than_credits_wait_their_turn(server):
    hw, data = server.open(), bytes(range(256)) * 512
    with ThreadPoolExecutor(48) as threads:
        assert list(threads.map(hw.loopback, [data] * 96)) == [data] * 96


def test_a_cancelled_batch_ends_on_the_server_too(server):
    hw = server.open()
    signer = hw.load_key(vector().private_key)

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        signer.sign_many([b"m"] * 100_000, progress=interrupt)
    wait_until(lambda: hw.server_report()["queue_depth"] == 0)
    assert hw.server_report()["errors"]["cancelled"] > 0
    assert is_valid(vector(), b"next", signer.sign(b"next"))


def test_closing_ends_a_batch_under_way_and_wipes_before_it_returns(server):
    hw = server.open()
    signer = hw.load_key(vector().private_key)
    with ThreadPoolExecutor(1) as thread:
        batch = thread.submit(signer.sign_many, [b"m"] * 100_000)
        wait_until(lambda: server.report()["queue_depth"])
        hw.close()
        assert server.report()["keys"] == 0
        assert isinstance(batch.exception(), FalconError)


DANGERS = {
    "--allow-seeded-signing": lambda hw, signer: signer.sign_seeded(b"m", b"seed"),
    "--allow-zeroize": lambda hw, signer: hw.zeroize(),
    "--allow-raw-jobs": lambda hw, signer: hw.run_job(pack_job(JOB.OP_LOOPBACK, message=b"m")),
}


@pytest.mark.parametrize("allowed", DANGERS)
def test_dangerous_calls_are_refused_unless_switched_on(start_server, allowed):
    hw = start_server(allowed).open()
    signer = hw.load_key(vector().private_key)
    DANGERS[allowed](hw, signer)
    for option in DANGERS.keys() - {allowed}:
        with pytest.raises(BackendError, match=option):
            DANGERS[option](hw, signer)
    assert is_valid(vector(), b"m", signer.sign(b"m"))


def test_the_command_reports_what_the_server_has_done(server):
    hw, known = server.open(), vector()
    signer = hw.load_key(known.private_key)
    signer.sign_many([b"a", b"b", b"c"])
    hw.verify(known.public_key, b"other", signer.sign(b"d"))
    with pytest.raises(InvalidKeyError):
        hw.load_key(bytes(1281))
    command = [ROOT / "build/bin/falcon-fpga", "--backend", server.backend, "info", "--json"]
    report = json.loads(subprocess.check_output(command))["server"]
    now = {name: report[name] for name in ("backend", "clients", "keys", "queue_depth")}
    assert now == {"backend": "model", "clients": 2, "keys": 1, "queue_depth": 0}
    counts = [report["counts"][n] for n in ("signatures", "verifications", "invalid_signatures")]
    assert counts == [4, 1, 1] and report["max_queue_depth"] == 3
    assert {name for name, count in report["errors"].items() if count} == {"total", "key"}
    single, batch = report["latency_us"]["single"], report["latency_us"]["batch"]
    assert (single["count"], batch["count"]) == (2, 1)
    assert 0 < single["p50"] <= single["p99"] == single["max"]
    fastest = 2 * single["mean"] - single["max"]
    assert fastest <= single["p50"] <= (fastest + 1) * 9 / 8
    with Accelerator("model") as local:
        assert local.server_report() is None
