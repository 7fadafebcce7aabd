"""How often a signer's lanes give known answers, with which key, and at what cost."""

import asyncio
import contextlib
import itertools
import statistics
import threading

import pytest
from falcon_fpga import Accelerator, IntegrityError

from host_tests.driver.known_answers import SIGNATURES
from host_tests.driver.lanes import DESIGN, LANES, SIGNERS, Lanes, break_signers, with_slots
from host_tests.driver.support import Observed, observed, vector
from host_tests.support.raw_jobs import JOB
from host_tests.support.simulator import Simulator
from host_tests.wrapper.jobs import Op


def in_a_batch(sim, hw, signers):
    return hw.sign_many([(signer, b"") for signer in signers])


def singly(sim, hw, signers):
    """Enough calls at once to keep the cores full: time stands still until all have been made."""
    all_made, wait = threading.Event(), sim.wait

    def first_wait(seconds):
        all_made.wait()
        sim.wait = wait
        return False

    sim.wait = first_wait

    async def call():
        asyncio.get_running_loop().call_soon(asyncio.get_running_loop().call_soon, all_made.set)
        return await asyncio.gather(*(signer.sign_async(b"") for signer in signers))

    return asyncio.run(call())


def in_turn(signers, count):
    return list(itertools.islice(itertools.cycle(signers), count))


def bound_with(slots):
    return 2000 if slots == 1 else 500


@pytest.mark.parametrize("sign", [in_a_batch, singly])
@pytest.mark.parametrize(("slots", "keys"), [(1, 1), (2, 1), (2, 2), (4, 1), (4, 4)])
def test_known_answers_take_under_one_percent_of_the_hardwares_time(slots, keys, sign):
    lanes, cycles_each = 6, 1000  # as in paced_cores.h
    short, long = 496 * lanes, 9 * 496 * lanes  # whole turns of the rotation

    def cycles(count):
        start = sim.sim("edges")
        sign(sim, hw, in_turn(signers, count))
        return sim.sim("edges") - start

    with Simulator("paced") as sim:
        with_slots(slots)(sim)
        with Accelerator(sim) as hw:
            signers = [hw.load_key(vector().private_key) for _ in range(keys)]
            in_a_batch(sim, hw, in_turn(signers, (keys + 2) * bound_with(slots) * lanes))
            # The difference leaves out filling and draining.
            cost = (cycles(long) - cycles(short)) / ((long - short) * cycles_each) - 1
    print(f"{slots} slots, {keys} keys, {sign.__name__}: {cost:.2%}")
    assert 0 < cost < 0.01


@pytest.mark.parametrize(("lifetime", "most"), [(2500, 0.055), (10_000, 0.035), (30_000, 0.02)])
@pytest.mark.parametrize("replaced", [1, 4])
def test_keys_that_fill_the_slots_and_are_soon_closed_cost_two_loads_in_a_bound(
    lifetime, most, replaced
):
    """Each turn replaces the oldest keys, and signs with all four."""
    count, cycles_each, short = lifetime * replaced // 4, 1000, 400

    def turn(count):
        start = sim.sim("edges")
        for signer in signers[:replaced]:
            signer.close()
        signers[:] = signers[replaced:] + [hw.load_key(key) for _ in range(replaced)]
        in_a_batch(sim, hw, in_turn(signers, count))
        return sim.sim("edges") - start

    with Simulator("paced") as sim, Accelerator(sim) as hw:
        key = vector().private_key
        signers = [hw.load_key(key) for _ in range(4)]
        # These come before the first known answers, so they show what the program itself takes.
        own = [turn(short) for _ in range(2)][-1] + (count - short) * cycles_each
        cost = statistics.fmean(turn(count) for _ in range(60_000 // count)) / own - 1
    print(f"keys that last for {lifetime} signatures, replaced {replaced} at a time: {cost:.2%}")
    assert 0 < cost < most


def assert_four_answers_in_each(bound, lanes):
    for numbers in lanes.numbers.values():
        asked = [(i, number) for i, number in enumerate(numbers) if number is not None]
        asked = [(place - before, number) for before, (place, number) in enumerate(asked)]
        for start in range(0, len(numbers) - len(asked) - bound, 20):
            assert len({number for at, number in asked if start < at <= start + bound}) >= 4


def test_the_bound_holds_while_keys_come_and_go():
    with observed("paced") as (sim, hw):
        lanes, signers = Lanes(sim, 6), [hw.load_key(vector().private_key) for _ in range(4)]
        for count in (300, 2000, 5000, 700, 100, 4000, 1500, 900):
            signers.pop(0).close()
            signers.append(hw.load_key(vector().private_key))
            in_a_batch(sim, hw, in_turn(signers, count))
    assert len(lanes.numbers) == 6
    assert_four_answers_in_each(500, lanes)


@pytest.mark.parametrize(
    ("design", "slots", "keys"),
    [("paced", 4, 4), (DESIGN, 4, 1), (DESIGN, 2, 5), (DESIGN, 1, 1)],
)
def test_each_lane_gives_four_different_answers_within_its_bound(design, slots, keys):
    """From the first signature on, while the keys come to fill the slots."""
    bound, signers = bound_with(slots), []
    cores, count = (1, 6) if design == "paced" else (SIGNERS, LANES)
    with observed(design, prepare=with_slots(slots)) as (sim, hw):
        lanes = Lanes(sim, count)
        for _ in range(keys):
            signers.append(hw.load_key(vector().private_key))
            in_a_batch(sim, hw, in_turn(signers, (1 + 3 // keys) * bound * cores * count))
    assert len(lanes.numbers) == cores * count
    assert_four_answers_in_each(bound, lanes)


def test_the_pieces_of_a_long_message_take_turns_and_so_bring_known_answers_nearer():
    with Observed("paced", size=32 << 10) as sim, Accelerator(sim) as hw:
        signer, lanes = hw.load_key(vector().private_key), Lanes(sim, 6)
        signer.sign(bytes(6 * 500 * hw.info.piece_bytes))
    assert all(sum(n is not None for n in numbers) >= 4 for numbers in lanes.numbers.values())


@contextlib.contextmanager
def with_full_slots(slots):
    """Users' keys fill the slots of a signer with six lanes, and one of them stands in."""
    with observed("paced", prepare=with_slots(slots)) as (sim, hw):
        signers, _ = [hw.load_key(vector().private_key) for _ in range(slots)], Lanes(sim, 6)

        sim.jobs.clear()

        def sign(for_each_lane):
            return in_a_batch(sim, hw, in_turn(signers, 6 * for_each_lane))

        while not any(isinstance(job.number, bytes) for job in sim.jobs[-700:]):
            assert len(sim.jobs) < (slots + 2) * 6 * bound_with(slots)
            sign(100)
        yield sim, sign


def spoil_lane(sim, lane):
    spoils = itertools.cycle([True, True, False])

    def damage(job):
        if job.opcode == Op.SIGN and job.lane == lane and next(spoils):
            sim.memory[job.result_offset + 8 + 100] ^= 1

    sim.on_done = damage


@pytest.mark.parametrize("slots", [1, 2])
def test_with_no_slot_free_a_stuck_lane_is_found_within_its_bound_and_without_a_load(slots):
    with with_full_slots(slots) as (sim, sign):
        sign(bound_with(slots))
        spoil_lane(sim, (0, 5))
        sim.jobs.clear()
        with pytest.raises(IntegrityError, match="every signing core"):
            sign(bound_with(slots))
        assert Op.LOAD_KEY not in sim.opcodes()


def test_no_signature_of_a_secret_request_is_released_or_stays_in_the_dma_buffer():
    with with_full_slots(2) as (sim, sign):
        sign(500)
        sim.jobs.clear()
        for _ in range(13):
            released = b"".join(sign(10))
            # The paced design's signature holds its nonce.
            nonces = [job.number[:40] for job in sim.jobs if isinstance(job.number, bytes)]
            assert not any(nonce in released or sim.memory.find(nonce) >= 0 for nonce in nonces)
        assert len(nonces) >= 6


def test_a_lane_that_is_stuck_while_a_users_key_is_recorded_is_found():
    with observed("paced", prepare=with_slots(2)) as (sim, hw):
        signers, lanes = [hw.load_key(vector().private_key) for _ in range(2)], Lanes(sim, 6)

        def break_at_recording(job):
            lanes.see(job)
            if isinstance(job.number, bytes):
                break_signers(sim, 0)

        sim.on_doorbell = break_at_recording
        with pytest.raises(IntegrityError, match="every signing core"):
            in_a_batch(sim, hw, in_turn(signers, 4 * 6 * 500))
        asked = [number for numbers in lanes.numbers.values() for number in numbers]
        assert sum(isinstance(number, bytes) for number in asked) == SIGNATURES


def test_a_record_counts_only_if_the_known_answers_behind_it_came():
    with observed("paced", prepare=with_slots(2)) as (sim, hw):
        signers, _ = [hw.load_key(vector().private_key) for _ in range(2)], Lanes(sim, 6)
        recorded = []

        def spoil(job):
            if job.opcode == Op.SIGN and isinstance(job.number, bytes) and len(recorded) < 16:
                recorded.append(job)
                sim.memory[job.result_offset + 8 + 100] ^= 1
            elif job.opcode == Op.SIGN and isinstance(job.number, int) and len(recorded) == 16:
                recorded.append(job)
                sim.set_status(job, JOB.STATUS_KEY_INTEGRITY)

        sim.on_done = spoil
        in_a_batch(sim, hw, in_turn(signers, 5 * 6 * 500))
        assert len(recorded) == 17 and hw.retired_signers == 0


@pytest.mark.parametrize("signed_before", [0, 1001, 2102])
def test_a_stuck_lane_is_found_before_it_has_released_500_signatures(signed_before, capfd):
    with observed(DESIGN) as (sim, hw):
        signer, _ = hw.load_key(vector().private_key), Lanes(sim)
        signer.sign_many([b""] * signed_before)
        spoil_lane(sim, (1, 1))
        signatures = signer.sign_many([b""] * 3000)
        assert hw.retired_signers == 1
        assert 0 < sum(signature[100] for signature in signatures) < 500 * 2 / 3
    logged = "signing core 1 gave a wrong answer for Falcon-512, and is retired\n"
    assert capfd.readouterr().err == f"falcon-fpga: self-test: {logged}"
