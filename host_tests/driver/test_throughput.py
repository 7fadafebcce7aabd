"""Cycle counts as the caller sees them, and keeping several cores busy."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from falcon_fpga import Accelerator, ArgumentError, InvalidKeyError

from host_tests.driver.support import flipped, observed, resign, vector
from host_tests.wrapper.jobs import Op
from kat import reference


def test_last_cycles_of_a_lone_job_are_its_own():
    a, b = vector(512, 0), vector(512, 1)
    with observed() as (sim, hw):

        def edges_beyond_last_cycles():
            return sim.jobs[-1].interrupt_at - sim.jobs[-1].rung_at - hw.last_cycles

        signer = hw.load_key(a.private_key)
        # The count leaves out the round trips for the descriptor and the completion.
        assert 0 < edges_beyond_last_cycles() < 100
        assert hw.verify(a.public_key, a.message, a.signature)
        assert 0 < edges_beyond_last_cycles() < 100
        verifying = hw.last_cycles
        other, *_more = [hw.load_key(b.private_key) for _ in range(hw.info.key_slots)]
        sim.jobs.clear()
        assert resign(signer, a)
        signing = hw.last_cycles
        assert abs(edges_beyond_last_cycles() - verifying) < 200
        assert sim.opcodes() == [Op.LOAD_KEY, Op.SIGN]
        other.close()
        assert hw.last_cycles == signing

        before = sim.sim("edges")
        assert before - 100 < hw.clock_cycles() < before + 50
        with pytest.raises(ArgumentError):
            hw.generate_keypair(512, b"")
        assert hw.last_cycles is None


@pytest.mark.parametrize("call", ["sign_many", "verify_many", "sign", "verify", "stream"])
def test_last_cycles_of_several_jobs_are_the_time_that_the_call_took(call):
    known, long = vector(), bytes(200_000)
    with observed("paced") as (sim, hw):
        signer = hw.load_key(known.private_key)

        def stream():
            opened = signer.sign_stream()
            opened.update(long)
            opened.final()

        start = sim.sim("edges")
        {
            "sign_many": lambda: signer.sign_many([b""] * 200),
            "verify_many": lambda: hw.verify_many(
                [(signer.public_key, b"", known.signature)] * 200
            ),
            "sign": lambda: signer.sign(long),
            "verify": lambda: hw.verify(signer.public_key, long, known.signature),
            "stream": stream,
        }[call]()
        assert 0.99 < hw.last_cycles / (sim.sim("edges") - start) <= 1


@pytest.mark.parametrize("pieces", [0.9, 2, 2.01])
def test_a_long_message_is_hashed_for_its_check_beside_its_signing(rtl, pieces):
    signer, message = rtl.load_key(vector().private_key), bytes(int(pieces * rtl.info.piece_bytes))
    signer.sign_seeded(b"", b"seed")
    short = rtl.last_cycles
    signature = signer.sign_seeded(message, b"seed")
    signing = rtl.last_cycles
    assert rtl.verify(signer.public_key, message, signature)
    # Hashing twice, one core after the other, would take over 0.4 cycles a byte.
    assert signing < short + 0.35 * len(message)


def test_each_thread_has_its_own_last_cycles():
    with observed("s0k0v0") as (_, hw):
        together = threading.Barrier(2)

        def cycles(size, meet=lambda: None):
            hw.loopback(bytes(size))
            meet()
            return hw.last_cycles

        with ThreadPoolExecutor(2) as pool:
            short, long = pool.map(cycles, [8, 4000], [together.wait] * 2)
        assert short < 200 < 500 < long


def sign_and_check(hw, signers, count, seeded=False):
    requests = [(signers[i % len(signers)], b"%50d" % i) for i in range(count)]
    if seeded:
        signatures = hw.sign_many_seeded(
            (signer, message, b"%48d" % i, None) for i, (signer, message) in enumerate(requests)
        )
    else:
        signatures = hw.sign_many(requests)
    for (signer, message), signature in zip(requests, signatures, strict=True):
        assert reference.verify(signer.public_key, message, signature)


def test_three_signers_sign_nearly_three_times_as_fast():
    """Whole batches by the simulator's clock, with verify-after-sign. Each core has its key."""
    cycles_each = []
    for cores, keys in [("s1k1v1", 1), ("s3k0v1", 3)]:
        with observed(cores) as (sim, hw):
            signers = [hw.load_key(vector(512, i).private_key) for i in range(keys)]
            sim.jobs.clear()
            start = sim.sim("edges")
            # The sampler's rejections make a signature's cycles vary with its seed.
            sign_and_check(hw, signers, 16 * keys, seeded=True)
            cycles_each.append((sim.sim("edges") - start) / (16 * keys))
            assert Op.LOAD_KEY not in sim.opcodes()
    print(f"cycles a signature: {cycles_each}; ratio {cycles_each[0] / cycles_each[1]:.3f}")
    assert cycles_each[0] / cycles_each[1] >= 2.8


def test_a_key_spreads_to_signers_that_hold_others_only_for_a_batch():
    with observed("s3k0v1") as (sim, hw):
        _others = [hw.load_key(vector(512, 1).private_key) for _ in range(3)]
        sim.jobs.clear()
        signer = hw.load_key(vector().private_key)
        sign_and_check(hw, [signer], 1)
        assert sim.opcodes() == [Op.LOAD_KEY, Op.SIGN]
        sign_and_check(hw, [signer], 4 * hw.info.sign_contexts + 2)
        assert {job.core for job in sim.jobs if job.opcode == Op.SIGN} == {0, 1, 2}
        assert sim.opcodes().count(Op.LOAD_KEY) == 2
        signer.close()
        assert sorted(job.core for job in sim.jobs if job.opcode == Op.ZEROIZE) == [0, 1, 2]


def test_a_batch_loads_each_key_once():
    with observed() as (sim, hw):
        signers = [hw.load_key(vector(512, i).private_key) for i in range(hw.info.key_slots + 1)]
        sim.jobs.clear()
        sign_and_check(hw, signers, 2 * len(signers))
        assert sim.opcodes().count(Op.LOAD_KEY) == 1


def test_another_threads_job_overtakes_a_long_one():
    known, signing = vector(), threading.Event()
    with observed() as (sim, hw), ThreadPoolExecutor(1) as pool:
        signer = hw.load_key(known.private_key)
        wait = sim.wait
        sim.once("after_doorbell", Op.SIGN, lambda _: signing.set())
        finished = threading.Event()
        # Time all but stands still until the other thread has been served.
        slowed = lambda: signing.is_set() and not finished.is_set()  # noqa: E731
        sim.wait = lambda seconds: wait(1e-7 if slowed() else seconds)
        future = pool.submit(resign, signer, known)
        signing.wait()
        assert hw.verify(known.public_key, known.message, known.signature)
        assert not future.done()
        finished.set()
        assert future.result()


@pytest.mark.parametrize("design", ["model", "model:signers=3,verifiers=2"])
def test_batches_keep_their_order(design):
    rng = random.Random(design)
    with Accelerator(design) as hw:
        signers = [hw.load_key(vector(512 << i % 2, i).private_key) for i in range(5)]
        lengths = [0, 50, 50, 50, 70_000]
        requests = [(rng.choice(signers), rng.randbytes(rng.choice(lengths))) for _ in range(40)]
        signatures = hw.sign_many(iter(requests), format="padded")
        triples = [(s.public_key, m, sig) for (s, m), sig in zip(requests, signatures, strict=True)]
        assert all(reference.verify(*triple, "padded") for triple in triples)

        short = [triple for triple in triples if len(triple[1]) < 100]
        triples += rng.choices(short, k=1000)  # more than one window
        valid = [rng.random() < 0.7 for _ in triples]
        triples = [
            (key, message, signature if good else rng.choice([b"", flipped(signature, 20)]))
            for (key, message, signature), good in zip(triples, valid, strict=True)
        ]
        assert hw.verify_many(triples) == valid
        with pytest.raises(InvalidKeyError, match="request 1040: "):
            hw.verify_many([*triples, (b"\x09", b"", b"")])
        assert hw.sign_many([]) == hw.verify_many([]) == []


def test_a_signer_of_another_accelerator_is_refused(model):
    with Accelerator("model") as other, pytest.raises(ArgumentError, match="request 0"):
        model.sign_many([(other.load_key(vector().private_key), b"")])
