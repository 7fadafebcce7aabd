"""Checked signatures: what the verifier is given, what is refused, and at what rate."""

import itertools
import random

import pytest

from host_tests.wrapper.jobs import IDLE, Job, Op, Reg, Status, random_job
from host_tests.wrapper.toy_checks import (
    ACCEPTED,
    FIRST_PIECE_ONLY,
    LAST_PIECE_ONLY,
    REFUSED,
    CheckingRings,
    outcome,
    signing,
)
from host_tests.wrapper.toy_device import ToyDevice
from host_tests.wrapper.toy_rings import DEPTH, WINDOW


@pytest.mark.parametrize(("latency", "stalls"), [(0, 0), (30, 30)])
def test_the_verifier_gets_the_key_the_signature_the_context_and_the_message(latency, stalls):
    cases = itertools.product(
        [0, 1, 8, 50, 3001], [1, 8, 666, 1462], [1, 897, 4095], [0, LAST_PIECE_ONLY]
    )
    with ToyDevice(latency=latency, stalls=stalls) as device:
        rings = CheckingRings(device).appoint_judge()
        for number, (message_bytes, signature_bytes, key_bytes, pace) in enumerate(cases):
            job = signing(number, message_bytes, answer=(signature_bytes, 0), pace=pace)
            job.work, job.slot, job.core = number % 4, number % 4, number % 3
            job.context = bytes(248 * pace)
            ticket = rings.run_checked(job, key_bytes=key_bytes, key_first=number % 3 == 0)
            assert outcome(ticket) == ACCEPTED
            assert ticket.buffer == job.result()


@pytest.mark.parametrize("refusal", [Status.SIGNATURE_MISMATCH, Status.BAD_CONTEXT])
def test_any_refusal_by_the_verifier_fails_the_check(refusal):
    with ToyDevice() as device:
        rings = CheckingRings(device).appoint_judge(refusal)
        assert outcome(rings.run_checked(signing(), is_valid=False)) == REFUSED
        assert outcome(rings.run_checked(signing())) == ACCEPTED
        assert outcome(rings.check(signing())) == (Status.OK, False)


def test_each_check_goes_to_the_verifier_that_it_names():
    with ToyDevice(cores="s1k1v2r") as device:
        rings = CheckingRings(device).appoint_judge(core=1)
        tickets = [rings.add_checked(signing(), is_valid=False, check_core=n) for n in (0, 1)]
        rings.drain()
        assert list(map(outcome, tickets)) == [ACCEPTED, REFUSED]


def test_a_signing_that_fails_is_not_checked():
    with ToyDevice() as device:
        rings = CheckingRings(device).appoint_judge()
        job = signing(status=Status.KEY_NOT_LOADED)
        assert outcome(rings.run_checked(job)) == (Status.KEY_NOT_LOADED, False)
        ticket = rings.run_checked(signing(), result_bytes=16)
        assert outcome(ticket) == (Status.RESULT_TOO_LARGE, False)


@pytest.mark.parametrize(
    ("job", "overrides", "status"),
    [
        (signing(pace=FIRST_PIECE_ONLY), {}, Status.BAD_FLAGS),
        *((Job(opcode), {}, Status.BAD_FLAGS) for opcode in Op if opcode != Op.SIGN),
        *((signing(), {"check_core": core}, Status.NO_SUCH_CORE) for core in (1, 8, 15)),
        *((signing(), {"check_key_offset": 1 << bit}, Status.BAD_ADDRESS) for bit in range(3)),
    ],
)
def test_an_impossible_check_is_refused_before_the_job_runs(job, overrides, status):
    with ToyDevice() as device:
        rings = CheckingRings(device).appoint_judge()
        ticket = rings.run_checked(job, **overrides)
        assert outcome(ticket) == (status, False)
        assert ticket.untouched
        assert outcome(rings.run_checked(signing())) == ACCEPTED


def test_cycles_are_the_signings_own():
    with ToyDevice() as device:
        rings = CheckingRings(device).appoint_judge(work=200)
        device.used += -device.used % 128
        alone = rings.check(signing()).cycles
        device.used += -device.used % 128
        start = device.sim("edges")
        assert rings.run_checked(signing()).cycles == alone
        assert device.sim("edges") - start > alone + 200 * 16


def test_a_verifier_that_is_busy_holds_up_no_signer():
    with ToyDevice() as device:
        rings = CheckingRings(device).appoint_judge()
        busy = rings.add(Job(Op.VERIFY + 1, work=255, overlaps=True))
        tickets = [rings.add_checked(signing(number)) for number in range(WINDOW - 2)]
        unchecked = rings.add(signing())
        assert rings.round() == [unchecked]
        assert rings.drain() == [busy, *tickets]
        assert set(map(outcome, tickets)) == {ACCEPTED}


@pytest.mark.parametrize(("latency", "stalls"), [(0, 0), (30, 0), (200, 10), (30, 70)])
def test_checks_among_other_jobs_each_get_their_own_verdict(latency, stalls):
    rng, expected = random.Random(latency + stalls), {}
    with ToyDevice(
        latency=latency, stalls=stalls, seed=rng.getrandbits(32), size=1 << 21
    ) as device:
        rings = CheckingRings(device).appoint_judge()
        while len(expected) < 3 * DEPTH:
            while rings.written - rings.collected < DEPTH:
                job, is_valid = random_job(rng), rng.random() < 0.7
                if job.opcode == Op.SIGN:
                    job = signing(rings.written, rng.randrange(200), core=job.core, work=job.work)
                    ticket = rings.add_checked(job, is_valid=is_valid)
                    expected[ticket] = ACCEPTED if is_valid else REFUSED, job.result()
                    continue
                job.status = Status.SIGNATURE_MISMATCH if job.opcode == Op.VERIFY else job.status
                expected[rings.add(job)] = (job.status, False), job.result()
            rings.round()
        rings.drain()
        assert all((outcome(ticket), ticket.buffer) == both for ticket, both in expected.items())
        assert device.read(Reg.STATUS) & IDLE


def cycles_for_each(add, count):
    """In a steady stream, without filling and draining."""
    with ToyDevice(size=1 << 21) as device:
        rings, ends = CheckingRings(device).appoint_judge(), []
        while len(ends) < count:
            while rings.written - rings.collected < WINDOW:
                add(rings)
            tickets = rings.round()
            assert {ticket.status for ticket in tickets} == {Status.OK}
            ends += [device.sim("edges")] * len(tickets)
        return (ends[count - 1] - ends[-1 + WINDOW]) / (count - WINDOW)


def test_the_wrapper_carries_twice_the_zcu104s_rate_of_checked_signatures():
    cycles = cycles_for_each(lambda rings: rings.add_checked(signing()), 3 * WINDOW)
    print(f"{cycles:.0f} cycles each")
    assert cycles < 1250 / 2


@pytest.mark.parametrize("first_page", [0, 1])
def test_deep_rings_keep_two_full_signers_and_their_checks_going(first_page):
    """Each signature takes 65,280 cycles, so this rate needs 100 in each signer. The descriptors
    fill two pages, of which the first may be odd."""
    with ToyDevice(size=1 << 22, cores="s2k1v2d") as device:
        device.allocate(4096 * first_page + 8)
        rings, ends = CheckingRings(device).appoint_judge().appoint_judge(core=1), []
        assert device.read(Reg.RING_CAPABILITIES) == 240 << 16 | 256
        while len(ends) < 700:
            while rings.written - rings.collected < 224:
                core = rings.written % 2
                rings.add_checked(signing(work=255, core=core), check_core=core)
            tickets = rings.round()
            assert set(map(outcome, tickets)) == {ACCEPTED}
            ends += [device.sim("edges")] * len(tickets)
    print(f"{(cycles := (ends[672] - ends[224]) / 448):.0f} cycles each")
    assert cycles < 340


def test_a_check_costs_a_signer_no_rate():
    """The worst case: a signer with over 72 jobs inside, which keeps the writer always busy."""
    job = signing(work=255, pace=8)
    unchecked = cycles_for_each(lambda rings: rings.add(job), 3 * WINDOW)
    checked = cycles_for_each(lambda rings: rings.add_checked(job), 3 * WINDOW)
    print(f"{unchecked:.0f} cycles each without a check, and {checked:.0f} with one")
    assert checked < 1.01 * unchecked < 1250
