"""Bit-exactness through the whole stack: every vector on the model, and a sample on RTL."""

import dataclasses
import hashlib
import random
import sys

import pytest
from falcon_fpga import nist_seeds

from host_tests.driver.support import FORMATS, flipped, observed, resign, run, vector
from host_tests.support.raw_jobs import ROOT
from kat import nist, reference
from kat.vectors import DEGREES, FOLDER, rare_paths


@pytest.mark.parametrize("degree", DEGREES)
def test_the_model_rewrites_the_rsp_file(model, degree):
    """Nothing here comes from the reference: only the published digest judges."""
    made = []
    for count, request in enumerate(nist.requests()):
        seeds = nist_seeds(request.seed)
        pair = model.generate_keypair(degree, seeds.key_seed)
        with model.load_key(pair.private_key) as signer:
            assert signer.public_key == pair.public_key
            signature = signer.sign_seeded(request.message, seeds.sign_seed, seeds.nonce)
        assert model.verify(pair.public_key, request.message, signature)
        outputs = pair.private_key, pair.public_key, signature
        made.append(nist.Vector(degree, count, 1, *seeds, request.message, *outputs))
    assert hashlib.sha256(nist.rsp_file(made)).hexdigest() == nist.RSP_DIGESTS[degree]


# In both, the NTRU solver rejects a candidate.
@pytest.mark.parametrize(("degree", "count"), [(512, 50), (1024, 1)])
def test_key_generation_on_rtl(rtl, degree, count):
    known = vector(degree, count)
    pair = rtl.generate_keypair(degree, known.key_seed)
    assert (pair.private_key, pair.public_key) == (known.private_key, known.public_key)


@pytest.mark.parametrize(("degree", "count"), [(512, 0), (512, 99), (1024, 0), (1024, 82)])
def test_signing_and_verification_on_rtl(rtl, degree, count):
    known = vector(degree, count)
    signer = rtl.load_key(known.private_key)
    assert signer.public_key == known.public_key
    assert resign(signer, known)
    assert rtl.verify(known.public_key, known.message, known.signature)
    assert not rtl.verify(known.public_key, flipped(known.message, 0), known.signature)


@pytest.mark.parametrize("degree", DEGREES)
def test_rare_paths(hw, degree):
    cases = [case for case in rare_paths() if case.degree == degree]
    assert len(cases) == {512: 17, 1024: 8}[degree]
    for case in cases:
        assert resign(hw.load_key(case.private_key), case), case


@pytest.mark.parametrize("format", FORMATS)
def test_formats(hw, format):
    """Vector 82 is too long for the padded format, which therefore signs again."""
    known = vector(1024, 82)
    inputs = known.message, known.sign_seed, known.nonce, format
    signature = reference.sign(known.private_key, *inputs)
    assert resign(
        hw.load_key(known.private_key),
        dataclasses.replace(known, format_code=reference.FORMATS[format], signature=signature),
    )
    for insisted in (None, *FORMATS):
        inputs = known.public_key, known.message, signature, insisted
        assert hw.verify(*inputs) == reference.verify(*inputs)


def test_messages_around_the_size_of_a_piece(hw, backend):
    rng, known, piece = random.Random(1), vector(), hw.info.piece_bytes
    signer = hw.load_key(known.private_key)
    lengths = [0, 2 * piece + 1]
    if backend == "model":
        lengths += [piece - 1, piece, piece + 1, 2 * piece]
        lengths += [32768, 32769, piece + 2048, piece + 2049]  # where a short last piece begins
    for length in lengths:
        for nonce in (None, rng.randbytes(40))[: 2 if backend == "model" else 1]:
            message, seed = rng.randbytes(length), rng.randbytes(48)
            signature = signer.sign_seeded(message, seed, nonce)
            assert signature == reference.sign(known.private_key, message, seed, nonce)
            assert hw.verify(known.public_key, message, signature)
            assert not hw.verify(known.public_key, message + b"\0", signature)


@pytest.mark.parametrize("length", [1, 4096])
def test_shortest_and_longest_seed(model, length):
    seed, message = bytes([7]) * length, bytes(model.info.piece_bytes)
    pair = model.generate_keypair(512, seed)
    assert (pair.private_key, pair.public_key) == reference.generate_keypair(512, seed)
    signature = model.load_key(pair.private_key).sign_seeded(message, seed)
    assert signature == reference.sign(pair.private_key, message, seed)


def run_vectors(*arguments, expect=0):
    command = sys.executable, "-m", "scripts.reports.run_vectors", "--backend=model"
    return run(*command, *arguments, expect=expect, cwd=ROOT)


def test_the_vector_run_resumes_until_the_design_changes(tmp_path):
    design = tmp_path / "design"
    design.write_text("one")
    options = "--ops=sign,verify", "--journal", tmp_path, "--design", design
    assert "0 of 8 checks" in run_vectors("--vectors=0-1", *options)
    with next(tmp_path.glob("*.jsonl")).open("a") as journal:
        journal.write('\n[2, 512, "si')
    output = run_vectors("--vectors=1-2,5", *options)
    assert "4 of 12 checks" in output
    assert (output.count("matches"), output.count("PASS  3 of 3")) == (8, 4)
    design.write_text("two")
    assert "0 of 8 checks" in run_vectors("--vectors=0-1", *options)


def test_the_vector_run_fails_on_a_wrong_answer_every_time(tmp_path):
    for degree in DEGREES:
        text = (FOLDER / f"falcon{degree}-KAT.rsp").read_text()
        right = vector(degree).public_key
        text = text.replace(right.hex().upper(), flipped(right, 100).hex())
        (tmp_path / f"falcon{degree}-KAT.rsp").write_text(text)
    for _ in range(2):
        places = "--folder", tmp_path, "--journal", tmp_path, "--design", __file__
        output = run_vectors("--vectors=0-1", *places, expect=1)
        assert output.count("FAIL  1 of 2") == 8


def test_random_state_and_stalls_change_no_result():
    known = vector(512, 7)
    with observed(seed=7, stalls=40, timeout=0.01) as (_, hw):
        assert resign(hw.load_key(known.private_key), known)
        assert hw.generate_keypair(512, known.key_seed).private_key == known.private_key
