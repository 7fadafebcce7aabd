"""On the signer's RTL, cycles follow from public inputs and the sampler's trace alone."""

import random
import re
import struct
import subprocess
from fractions import Fraction
from typing import NamedTuple

import pytest

from host_tests.signer.keys import plus_shifted, polynomials
from host_tests.support import bit_strings
from host_tests.support.raw_jobs import JOB, ROOT, WHOLE, pack_job
from kat.vectors import nist_vectors, rare_paths

RTL = "build/cosim/falcon_sign_runner"
TRACED_MODEL = "build/signer/sampler_trace"

LONGEST_TURN = 8  # candidates; a pair's further turns are one shorter


class Verdict(NamedTuple):
    start: int
    exact: int
    ties: int
    accepted: int


def run(program, jobs):
    """Standard output and standard error."""
    stream = b"".join(struct.pack("<Q", len(job) // 8) + job for job in jobs)
    environment = {"OPEN_HLS_VERBOSE": "1"}
    done = subprocess.run(ROOT / program, input=stream, capture_output=True, env=environment)
    assert done.returncode == 0, done.stderr
    return done.stdout, done.stderr.decode()


def count_events(trace, degree):
    """How often each thing happens that has a fixed cost, in a signature that is alone."""
    samples = completing_exactly = turns_used_up = 0
    slots_left = LONGEST_TURN
    for verdict in trace:
        samples += verdict.accepted
        slots_left -= 1
        if verdict.accepted and samples % 2 == 0:
            completing_exactly += verdict.exact
            slots_left = LONGEST_TURN
        elif verdict.exact or slots_left == 0:
            turns_used_up += not verdict.exact
            slots_left = LONGEST_TURN - 1
    exact, ties = sum(v.exact for v in trace), sum(v.ties for v in trace)
    return [1, samples // (2 * degree), len(trace), exact, ties, completing_exactly, turns_used_up]


def prediction_errors(observations):
    """Of cycles = sum of count * cost, over (counts, cycles).

    The compiler decides what each kind of event costs, so one observation for each kind measures
    that (by Gaussian elimination). Every other observation is predicted.
    """
    pivots, errors = {}, []
    for counts, cycles in observations:
        row = [*counts, cycles]
        for column, pivot in pivots.items():
            factor = Fraction(row[column], pivot[column])
            row = [a - factor * b for a, b in zip(row, pivot, strict=True)]
        if any(row[:-1]):
            pivots[next(column for column, count in enumerate(row) if count)] = row
        else:
            errors.append(row[-1])
    return errors


def sign_job(format, message, seed, nonce=None):
    flags = WHOLE | (0 if nonce else JOB.FLAG_NONCE_FROM_SEED)
    sections = {"nonce": nonce or seed, "message": message, "seed": seed}
    return pack_job(JOB.OP_SIGN, flags=flags, key_handle=1, format=format, **sections)


def secret_messages():
    """Only the lengths are public. Three of the signatures take a second attempt."""
    chance = random.Random(1)
    retries = [v for v in rare_paths() if v.degree == 512 and v.count in (12, 44, 76)]
    cases = [(v.private_key, sign_job(JOB.FORMAT_CT, v.message, v.sign_seed)) for v in retries]
    for vector in nist_vectors(512)[:12]:
        job = sign_job(JOB.FORMAT_CT, chance.randbytes(4), chance.randbytes(8))
        cases.insert(1, (vector.private_key, job))
    return 512, cases, 2


def secret_seeds():
    """A signature's length is public, but padding hides it."""
    chance = random.Random(2)
    cases = [
        (v.private_key, sign_job(JOB.FORMAT_PADDED, b"hello", chance.randbytes(48), bytes(40)))
        for v in nist_vectors(1024)[:10]
    ]
    return 1024, cases, 1


@pytest.mark.parametrize("scenario", [secret_messages, secret_seeds])
def test_cycles_are_predicted_exactly(scenario):
    degree, cases, most_attempts = scenario()
    pairs = [(pack_job(JOB.OP_LOAD_KEY, key_handle=1, key=key), job) for key, job in cases]
    results, log = run(RTL, [job for pair in pairs for job in pair])
    cycles = [int(count) for count in re.findall(r"(\d+) cycles", log)]
    modelled = [run(TRACED_MODEL, pair) for pair in pairs]
    assert results == b"".join(output for output, _ in modelled)

    assert len(set(cycles[0::2])) == 1, "loading depends on the key"

    traces = [[Verdict(*map(int, row.split())) for row in log.splitlines()] for _, log in modelled]
    events = [count_events(trace, degree) for trace in traces]
    assert max(attempts for _, attempts, *_ in events) == most_attempts
    errors = prediction_errors(zip(events, cycles[1::2], strict=True))
    assert len(errors) >= len(cases) - len(events[0])
    assert not any(errors), errors


def test_a_full_core_takes_the_same_time_for_the_same_traces():
    # Adding a multiple of (f, g) to (F, G) moves the centres of z0 by whole numbers. That changes
    # the key, the target and the samples, and leaves every verdict as it was.
    f, g, big_f = polynomials(512)
    twins = [bit_strings.private_key(f, g, part) for part in (big_f, plus_shifted(big_f, f, 7))]

    def cycles_of_batch(key, seed):
        batch = b"".join(sign_job(JOB.FORMAT_CT, b"", bytes([seed, i])) for i in range(6))
        results, log = run(RTL, [pack_job(JOB.OP_LOAD_KEY, key_handle=1, key=key), batch])
        return results, re.findall(r"(\d+) cycles", log)

    first = cycles_of_batch(twins[0], 0)
    assert cycles_of_batch(twins[1], 0) == first
    assert cycles_of_batch(twins[0], 1)[1] != first[1]
