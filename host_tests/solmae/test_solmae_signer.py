"""SOLMAE in the signing core, given jobs directly, against the judge."""

import os
import re

import numpy as np
import pytest

from host_tests.signer.test_signer_core import run
from host_tests.signer.test_signer_timing import RTL, sign_job
from host_tests.signer.test_signer_timing import run as run_jobs
from host_tests.support.raw_jobs import JOB, WHOLE, Result, cycles_of, open_core, pack_job
from kat import reference
from kat.solmae import judge, spread
from kat.solmae.outside import outside_keys
from kat.vectors import DEGREES, nist_vectors, solmae_vectors


@pytest.fixture(scope="module")
def core():
    with open_core("falcon_sign", "csim") as opened:
        yield opened


@pytest.fixture(scope="module", params=["csim", "cosim"])
def either_core(request):
    """The Verilog starts from a random state, and its streams stall at random."""
    with open_core("falcon_sign", request.param, {"OPEN_HLS_STALL_SEED": "1"}) as opened:
        yield opened


def load(core, key):
    return core.run(JOB.OP_LOAD_KEY, key_handle=1, key=key)


def sign(core, message, seed, nonce=None, format=JOB.FORMAT_PADDED):
    flags = WHOLE | (0 if nonce else JOB.FLAG_NONCE_FROM_SEED)
    sections = {"nonce": nonce or seed, "message": message, "seed": seed}
    return core.run(JOB.OP_SIGN, flags=flags, key_handle=1, format=format, **sections)


def check_against_judge(core, key, *inputs):
    assert sign(core, *inputs) == Result(JOB.STATUS_OK, judge.sign(key, *inputs))


@pytest.mark.parametrize("degree", DEGREES)
def test_every_solmae_signature(core, degree):
    assert len(solmae_vectors(degree)) == 100
    for v in solmae_vectors(degree):
        assert load(core, v.private_key).first == v.public_key, v
        assert sign(core, v.message, v.sign_seed, v.nonce).first == v.signature, v


def test_the_outside_keys_load_and_sign(either_core):
    for private, public in outside_keys():
        assert load(either_core, private) == Result(JOB.STATUS_OK, public)
        check_against_judge(either_core, private, b"message", b"seed")


def test_solmae_tries_again(either_core):
    long, plain = solmae_vectors(512)[20], solmae_vectors(512)[0]
    for reason, key, inputs in [
        ("norm", long.private_key, (long.message, long.sign_seed, long.nonce)),
        ("length", plain.private_key, (b"", b"8942")),
    ]:
        assert next(judge.outcomes(key, *inputs)) == reason
        load(either_core, key)
        check_against_judge(either_core, key, *inputs)


@pytest.mark.parametrize("company", ["R.........", ".RR..R.R..", "R..x..R.h.", "..R"])
def test_jobs_that_overtake_a_retry_are_answered_in_order(core, either_core, company):
    # R takes a second attempt, x is refused, and h is a message's first piece.
    others = {
        "R": sign_job(JOB.FORMAT_PADDED, b"", b"8942"),
        "x": sign_job(JOB.FORMAT_CT, b"", b"seed"),
        "h": pack_job(JOB.OP_SIGN, flags=JOB.FLAG_FIRST_PIECE, nonce=bytes(40), message=bytes(8)),
    }
    jobs = [
        others.get(kind) or sign_job(JOB.FORMAT_PADDED, b"", bytes([place]))
        for place, kind in enumerate(company)
    ]
    for each in core, either_core:
        load(each, solmae_vectors(512)[0].private_key)
    alone = [core.exchange(job) for job in jobs]
    assert either_core.exchange(b"".join(jobs)) == b"".join(alone)


def test_solmae_has_one_format(either_core):
    key = solmae_vectors(1024)[0].private_key
    load(either_core, key)
    assert sign(either_core, b"m", b"s", format=JOB.FORMAT_CT) == Result(JOB.STATUS_BAD_FORMAT)
    compressed = sign(either_core, b"m", b"s", format=JOB.FORMAT_COMPRESSED)
    assert compressed.first == judge.sign(key, b"m", b"s")


def key_just_outside(too_low, too_high):
    """A solution of the NTRU equation that leaves the annulus at one edge, by under 1%."""
    stream, alpha = judge.Shake(b"edges"), judge.PARAMETERS[512].alpha
    while True:
        f, g = judge.draw_pair(stream, 512)
        norms = judge.root_norms(f, g) / judge.Q
        excess = np.array([1 / (norms.min() * alpha**2), norms.max() / alpha**2])
        is_wanted = list(excess > 1) == [too_low, too_high] and excess.max() < 1.01
        solvable = is_wanted and judge.inverse_mod_q(f) is not None
        if solvable and (solution := reference.solve(f.tolist(), g.tolist())):
            return judge.encode_private_key(f, g, np.array(solution[0]))


def test_keys_outside_the_annulus_are_refused(either_core):
    relabelled = [b"\xc9" + nist_vectors(512)[0].private_key[1:]]
    for key in [key_just_outside(True, False), key_just_outside(False, True), *relabelled]:
        assert load(either_core, key) == Result(JOB.STATUS_KEY_OUT_OF_RANGE)
        assert sign(either_core, b"m", b"s") == Result(JOB.STATUS_KEY_NOT_LOADED)


def test_solmae_keys_that_solve_nothing_are_refused(core):
    f, g, big_f = judge.decode_private_key(solmae_vectors(512)[0].private_key)
    for parts in [(f, g, 0 * big_f), (f, g, -big_f), (g, f, big_f)]:
        assert load(core, judge.encode_private_key(*parts)) == Result(JOB.STATUS_KEY_NOT_NTRU)


@pytest.mark.parametrize("degree", DEGREES)
@pytest.mark.parametrize(
    "count", [spread.LEAST_SIGNATURES, pytest.param(20_000, marks=pytest.mark.slow)]
)
def test_the_core_passes_the_spread_test(core, degree, count):
    key = solmae_vectors(degree)[0].private_key
    load(core, key)
    signatures = [sign(core, b"", b"seed %d" % number).first for number in range(count)]
    figures = spread.figures(*spread.project_signatures(key, [b""] * count, signatures))
    print({name: round(figure, 1) for name, figure in figures.items()})
    assert max(map(abs, figures.values())) < spread.LIMIT


@pytest.mark.slow
@pytest.mark.parametrize("degree", DEGREES)
def test_fresh_solmae_signatures(core, degree):
    for vector in solmae_vectors(degree):
        load(core, vector.private_key)
        for length in range(20):
            check_against_judge(core, vector.private_key, os.urandom(8 * length), os.urandom(48))


@pytest.mark.parametrize("other", ["falcon1024", "solmae1024"])
@pytest.mark.parametrize(
    ("program", "vectors"),
    [("signer/company_wide", 3), ("signer/company_narrow", 3), ("cosim/company_bench", 1)],
)
def test_solmae_in_company(program, vectors, other, monkeypatch):
    monkeypatch.setenv("OPEN_HLS_STALL_SEED", "1")
    run(f"build/{program}", "build/kat", str(vectors), "0", "solmae512", other)


@pytest.mark.parametrize(
    "name",
    [
        "zeroize_forgets",
        "closing_a_key_forgets_it_alone",
        "refused_key_forgets",
        "next_key_forgets",
        "damaged_key_is_caught",
        "damaged_signature_is_caught",
        "sampler_is_bounded",
        "attempts_are_bounded",
        "retries_leave_no_trace",
    ],
)
def test_with_solmae_keys(name, monkeypatch):
    monkeypatch.setenv("SIGNER_TEST_SCHEME", "solmae")
    run("build/signer/core_test", name)


def test_loading_takes_the_same_time_for_every_solmae_key():
    keys = [vector.private_key for vector in solmae_vectors(512)[:4]]
    jobs = [{"opcode": JOB.OP_LOAD_KEY, "key_handle": 1, "key": key} for key in keys]
    assert len(set(cycles_of("falcon_sign", jobs))) == 1


@pytest.mark.parametrize("company", [1, 6])
def test_solmae_takes_the_same_time_for_the_same_traces(company):
    # Adding a multiple of (f, g) to (F, G) moves the centres of z1 by whole numbers. That changes
    # the key, the target and the samples, and leaves every verdict of the sampler as it was.
    f, g, big_f = judge.decode_private_key(solmae_vectors(512)[0].private_key)
    twins = [judge.encode_private_key(f, g, part) for part in (big_f, big_f + f)]

    def cycles_of_batch(key, seed):
        jobs = [sign_job(JOB.FORMAT_PADDED, b"", bytes([seed, i])) for i in range(company)]
        load_job = pack_job(JOB.OP_LOAD_KEY, key_handle=1, key=key)
        results, log = run_jobs(RTL, [load_job, b"".join(jobs)])
        assert judge.sign(key, b"", bytes([seed, 0])) in results
        return re.findall(r"(\d+) cycles", log)

    first = cycles_of_batch(twins[0], 0)
    assert cycles_of_batch(twins[1], 0) == first
    assert cycles_of_batch(twins[0], 1) != first
