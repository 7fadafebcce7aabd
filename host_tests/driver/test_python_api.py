"""The Python interface, and what it does with bad input."""

import array
import gc
import io
import random
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import falcon_fpga
import pytest
from falcon_fpga import Accelerator, ArgumentError, InvalidKeyError, InvalidSignatureError

from host_tests.driver.support import FORMATS, flipped, resign, run, vector
from host_tests.support.raw_jobs import JOB, ROOT, WHOLE, pack_job
from kat import reference


def test_the_usual_round(hw, backend):
    known = vector()
    signer = hw.load_key(known.private_key)
    first, second = signer.sign(b"message"), signer.sign(b"message", format="padded")
    assert (hw.last_cycles is None) == (hw.clock_cycles() is None) == (backend == "model")
    assert hw.backend == hw.info.backend == backend and hw.info.verifies_after_sign is True
    assert first[1:41] != second[1:41]
    for signature in (first, second):
        assert reference.verify(known.public_key, b"message", signature)
        assert hw.verify(known.public_key, b"message", signature) is True
        assert hw.verify(known.public_key, b"massage", signature) is False


@pytest.mark.parametrize("degree", [512, 1024])
def test_fresh_keys(model, degree):
    first, second = model.generate_keypair(degree), model.generate_keypair(degree)
    assert first != second
    assert first.public_key == reference.public_key(first.private_key)
    assert first.public_key == model.public_key_from_private(first.private_key)
    assert repr(first) == f"KeyPair(degree={degree})"


def test_a_then_b_then_a(hw):
    a, b = vector(512, 1), vector(1024, 2)
    signer_a, signer_b = hw.load_key(a.private_key), hw.load_key(b.private_key)
    assert resign(signer_a, a) and resign(signer_b, b) and resign(signer_a, a)


def test_two_accelerators_keep_their_own_keys(backend):
    """Both load under the same handle, and the model's cores exist once in a process."""
    a, b = vector(512, 1), vector(512, 2)
    with Accelerator(backend) as first, Accelerator(backend) as second:
        signer_a, signer_b = first.load_key(a.private_key), second.load_key(b.private_key)
        assert resign(signer_a, a) and resign(signer_b, b)
        second.close()
        assert resign(signer_a, a)


def test_bad_private_keys(hw):
    known = vector()
    signer, key = hw.load_key(known.private_key), known.private_key
    for bad, cause in [
        (b"", "length of 0 bytes"),
        (key * 100, "length of 128100 bytes"),
        (key[:-1], "length does not match"),
        (key + b"\0", "length does not match"),
        (known.public_key, "header byte"),
        (b"\x58" + key[1:], "neither 512 nor 1024"),
        (key[:1] + b"\x80" + key[2:], "coefficient"),
        (flipped(key, 1000), "NTRU equation"),
    ]:
        with pytest.raises(InvalidKeyError, match=cause) as caught:
            hw.load_key(bad)
        assert isinstance(caught.value, ValueError)
    assert resign(signer, known)


def test_malformed_signatures_are_false(hw):
    known = vector()
    good, other = known.signature, vector(1024).signature
    for bad in (b"", good[:1], good[:40], good[:41], good[:-1], good + b"\1", other, good * 200):
        assert hw.verify(known.public_key, known.message, bad) is False
    for header in (0x00, 0x29, 0x38, 0x3B, 0x59, 0xFF):
        assert hw.verify(known.public_key, known.message, bytes([header]) + good[1:]) is False
    with pytest.raises(InvalidSignatureError, match="length of 40 bytes"):
        hw.check(known.public_key, known.message, good[:40])
    with pytest.raises(InvalidSignatureError, match=r"does not match this key and message$"):
        hw.check(known.public_key, b"another message", good)
    hw.check(known.public_key, known.message, good)


@pytest.mark.parametrize("signature", [None, b""])
def test_bad_public_keys_are_errors(hw, signature):
    known = vector()
    key = known.public_key
    for bad in (b"", key[:-1], key * 80, b"\x08" + key[1:], key[:1] + b"\xff" * 896):
        with pytest.raises(InvalidKeyError):
            hw.verify(bad, known.message, known.signature if signature is None else signature)


def test_malformed_jobs_are_named_and_keep_the_key(hw):
    known = vector()
    signer = hw.load_key(known.private_key)
    loopback = pack_job(JOB.OP_LOOPBACK, message=b"hello")
    signing = {"flags": WHOLE, "format": 1, "nonce": bytes(40), "seed": b"seed"}
    for job, cause in [
        (b"", "JOB_LENGTH"),
        (loopback[:-1], "JOB_LENGTH"),
        (loopback[:-8], "JOB_LENGTH"),
        (loopback + bytes(8), "JOB_LENGTH"),
        (pack_job(JOB.OP_SIGN, version=2), "BAD_VERSION"),
        (pack_job(0x00), "BAD_OPCODE"),
        (pack_job(0x1F), "BAD_OPCODE"),
        (pack_job(0xF0), "BAD_OPCODE"),
        (pack_job(JOB.OP_LOOPBACK, flags=1), "BAD_FLAGS"),
        (pack_job(JOB.OP_LOOPBACK, seed=b"seed"), "BAD_SECTION"),
        (pack_job(JOB.OP_SIGN, **signing | {"format": 9}), "BAD_FORMAT"),
        (pack_job(JOB.OP_SIGN, **signing | {"nonce": b"short"}), "BAD_SECTION"),
        (pack_job(JOB.OP_SIGN, key_handle=99, **signing), "KEY_NOT_LOADED"),
        (pack_job(JOB.OP_LOAD_KEY, key=known.private_key), "BAD_KEY_HANDLE"),
    ]:
        with pytest.raises(falcon_fpga.JobError, match=cause):
            hw.run_job(job)
    with pytest.raises(falcon_fpga.MissingCoreError):
        hw.run_job(loopback[:2] + b"\1" + loopback[3:])
    for room in (0, 15):
        with pytest.raises(falcon_fpga.ShortBufferError):
            hw.run_job(loopback, room)
    with pytest.raises(ArgumentError, match="a job has at most"):
        hw.run_job(bytes(1 << 20))
    assert hw.run_job(loopback, 16) == b"\0\0\0\0\5\0\0\0hello\0\0\0"
    assert resign(signer, known)


def test_a_raw_job_that_takes_the_signers_handle(model):
    known = vector()
    signer = model.load_key(known.private_key)
    for handle in range(1, 4):
        model.run_job(pack_job(JOB.OP_LOAD_KEY, key_handle=handle, key=vector(512, 1).private_key))
        assert resign(signer, known)


def test_bad_arguments(model):
    signer = model.load_key(vector().private_key)
    for call, error, cause in [
        (lambda: model.generate_keypair(256), ArgumentError, "512 or 1024"),
        (lambda: model.generate_keypair(2**32 + 512), ArgumentError, "512 or 1024"),
        (lambda: model.generate_keypair(512, b""), ArgumentError, "seed has 1 to 4096"),
        (lambda: model.generate_keypair(512, bytearray()), ArgumentError, "seed has 1 to 4096"),
        (lambda: model.generate_keypair(512, 48), TypeError, "seed must be bytes"),
        (lambda: model.load_key("key.bin"), TypeError, "private key must be bytes"),
        (lambda: signer.sign("text"), TypeError, "message must be bytes"),
        (lambda: signer.sign(b"", format="short"), ArgumentError, "'short'"),
        (lambda: signer.sign(b"", format=None), ArgumentError, "None"),
        (lambda: signer.sign_seeded(b"", bytes(4097)), ArgumentError, "seed has 1 to 4096"),
        (lambda: signer.sign_seeded(b"", b"seed", bytes(39)), ArgumentError, "40 bytes"),
        (lambda: signer.sign_many(b"one message"), TypeError, "request 0 must be bytes"),
        (lambda: signer.sign_file(io.StringIO("text")), TypeError, "must be bytes"),
        (lambda: Accelerator("model", timeout=0), ArgumentError, "timeout"),
    ]:
        with pytest.raises(error, match=cause):
            call()


def test_any_buffer_is_a_message(model):
    signer = model.load_key(bytearray(vector().private_key))
    message = bytes(range(16))
    expected = signer.sign_seeded(message, b"seed")
    strided = memoryview(bytes(byte for byte in message for _ in range(2)))[::2]
    for form in (bytearray(message), memoryview(message), array.array("I", message), strided):
        assert signer.sign_seeded(form, b"seed") == expected


@pytest.mark.parametrize("format", FORMATS)
def test_interleaved_streams(model, format):
    rng, keys = random.Random(format), [vector(512), vector(1024)]
    messages = [rng.randbytes(100_000), rng.randbytes(2 * model.info.piece_bytes)]

    def feed(streams):
        sources = [io.BytesIO(message) for message in messages]
        for _ in range(40):
            for stream, source in zip(streams, sources, strict=True):
                stream.update(source.read(rng.choice([0, 1, 7, 4099])))
        for stream, source in zip(streams, sources, strict=True):
            stream.update_from(source)
        return [stream.final() for stream in streams]

    signatures = feed([model.load_key(key.private_key).sign_stream(format) for key in keys])
    pairs = [(key.public_key, made) for key, made in zip(keys, signatures, strict=True)]
    for (key, signature), message in zip(pairs, messages, strict=True):
        assert reference.verify(key, message, signature, format)
    assert feed([model.verify_stream(*pair, format) for pair in pairs]) == [True, True]
    assert feed([model.verify_stream(*pair) for pair in reversed(pairs)]) == [False, False]
    for bad in (b"", bytes(41), bytes(5000)):
        assert feed([model.verify_stream(key, bad) for key, _ in pairs]) == [False, False]


def test_files(hw, tmp_path):
    known, path = vector(), tmp_path / "message"
    path.write_bytes(random.Random(1).randbytes(hw.info.piece_bytes + 5))
    signature = hw.load_key(known.private_key).sign_file(path)
    assert reference.verify(known.public_key, path.read_bytes(), signature)
    assert hw.verify_file(known.public_key, str(path), signature)


def test_use_after_closing(model):
    known = vector()
    closed, signer = model.load_key(known.private_key), model.load_key(known.private_key)
    orphan, ended, stream = closed.sign_stream(), signer.sign_stream(), signer.sign_stream()
    closed.close()
    ended.final()
    for call, what in [
        (closed.sign, "signer"),
        (orphan.update, "signer"),
        (ended.update, "stream"),
    ]:
        with pytest.raises(ArgumentError, match=f"the {what} is closed"):
            call(b"")
    model.close()
    for call in (signer.sign, stream.update, model.loopback, model.load_key):
        with pytest.raises(ArgumentError, match="the accelerator is closed"):
            call(b"")
    for resource in (stream, signer, model):
        resource.close()


def test_a_stream_keeps_its_signer_and_accelerator_open():
    stream = Accelerator("model").load_key(vector().private_key).sign_stream()
    gc.collect()
    assert reference.verify(vector().public_key, b"", stream.final())


@pytest.mark.parametrize("closing", ["accelerator", "signer"])
def test_closing_while_other_threads_sign(model, closing):
    known, started = vector(), threading.Barrier(4)
    signer = model.load_key(known.private_key)

    def sign_until_closed(_):
        started.wait()
        with pytest.raises(ArgumentError, match="closed"):
            while True:
                assert resign(signer, known)

    with ThreadPoolExecutor(3) as pool:
        results = pool.map(sign_until_closed, range(3))
        started.wait()
        signer.sign(b"")
        (model if closing == "accelerator" else signer).close()
        assert len(list(results)) == 3


def test_the_example_in_the_manual():
    manual = (ROOT / "docs/python.md").read_text()
    run(sys.executable, "-c", manual.partition("```python\n")[2].partition("```")[0])
