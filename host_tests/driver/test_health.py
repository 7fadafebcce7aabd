"""Known answers at the start and in rotation, retiring a core, and checking a new key."""

import asyncio
import contextlib
import itertools
import threading
from collections import Counter

import pytest
from falcon_fpga import Accelerator, DeviceResetError, IntegrityError, MissingCoreError

from host_tests.driver.known_answers import MESSAGE, SIGNATURES
from host_tests.driver.support import as_a_board, observed, resign, vector
from host_tests.support.raw_jobs import JOB
from host_tests.support.simulator import Simulator
from host_tests.wrapper.jobs import Op, Reg
from kat.vectors import solmae_vectors

DESIGN = "paced_two"
SIGNERS, LANES, SLOTS = 2, 2, 4  # as in paced_design.cpp


def question(sim, job):
    """What a job that tests a signer asks: a number under the test key, else the secret request.

    None for any other job. Only these signatures go unchecked."""
    if job.opcode != Op.SIGN or job.checker is not None:
        return None
    sections = sim.memory[job.job_offset + 24 : job.job_offset + 72]
    return sections[0] if sections[8:].startswith(MESSAGE) else sections


def break_signers(sim, *cores):
    """As a stuck sampler would: its signatures still verify here, but are not the known ones."""

    def damage(job):
        if job.opcode == Op.SIGN and job.core in cores:
            sim.memory[job.result_offset + 8 + 100] ^= 1

    sim.on_done = damage


def break_verifiers(sim, *cores, status=JOB.STATUS_OK):
    """They give this verdict, whatever they are asked."""
    sim.on_done = lambda job: (
        job.opcode == Op.VERIFY and job.core in cores and sim.set_status(job, status)
    )


def with_slots(count):
    def prepare(sim):
        read = sim.read32
        sim.read32 = lambda offset: (
            read(offset) & ~0xFF_0000 | count << 16 if offset == Reg.FEATURES else read(offset)
        )

    return prepare


class Lanes:
    """Follows each signer's jobs to its lanes, which take them in turn."""

    def __init__(self, sim, count=LANES):
        self.sim, self.turns, self.numbers, self.count = sim, Counter(), {}, count
        sim.on_doorbell = self.see

    def see(self, job):
        if job.opcode == Op.SIGN:
            number = question(self.sim, job)
            job.lane, job.number = (job.core, self.turns[job.core] % self.count), number
            self.numbers.setdefault(job.lane, []).append(number)
            self.turns[job.core] += 1


def in_a_batch(sim, hw, signers):
    return hw.sign_many([(signer, b"") for signer in signers])


def singly(sim, hw, signers):
    """Enough calls at once to keep the cores full: time stands still until all have been made."""
    all_made, wait = threading.Event(), sim.wait
    sim.wait = lambda seconds: all_made.wait() and wait(seconds)

    async def call():
        asyncio.get_running_loop().call_soon(asyncio.get_running_loop().call_soon, all_made.set)
        return await asyncio.gather(*(signer.sign_async(b"") for signer in signers))

    signatures = asyncio.run(call())
    sim.wait = wait
    return signatures


def in_turn(signers, count):
    return list(itertools.islice(itertools.cycle(signers), count))


def bound_with(slots):
    return 2000 if slots == 1 else 500


@pytest.mark.parametrize("sign", [in_a_batch, singly])
@pytest.mark.parametrize(("slots", "keys"), [(1, 1), (2, 1), (2, 2), (4, 1), (4, 4)])
def test_known_answers_take_under_one_percent_of_the_hardwares_time(slots, keys, sign):
    lanes, cycles_each = 6, 1000  # as in paced_cores.h
    period = bound_with(slots) // 500 * 496 * lanes  # of four answers from each lane

    def cycles(count):
        start = sim.sim("edges")
        sign(sim, hw, in_turn(signers, count))
        return sim.sim("edges") - start

    with Simulator("paced") as sim:
        with_slots(slots)(sim)
        with Accelerator(sim) as hw:
            signers = [hw.load_key(vector().private_key) for _ in range(keys)]
            in_a_batch(sim, hw, in_turn(signers, (keys + 2) * period))
            # The difference leaves out filling and draining.
            cost = (cycles(period + period // 4) - cycles(period // 4)) / (period * cycles_each) - 1
    print(f"{slots} slots, {keys} keys, {sign.__name__}: {cost:.2%}")
    assert 0 < cost < 0.01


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
    for numbers in lanes.numbers.values():
        asked = [(i, number) for i, number in enumerate(numbers) if number is not None]
        asked = [(place - before, number) for before, (place, number) in enumerate(asked)]
        for start in range(0, len(numbers) - len(asked) - bound, 20):
            assert len({number for at, number in asked if start < at <= start + bound}) >= 4


@contextlib.contextmanager
def with_full_slots(slots):
    """Users' keys fill the slots of a signer with six lanes, and one of them stands in."""
    with observed("paced", prepare=with_slots(slots)) as (sim, hw):
        signers, _ = [hw.load_key(vector().private_key) for _ in range(slots)], Lanes(sim, 6)

        def sign(for_each_lane):
            return in_a_batch(sim, hw, in_turn(signers, 6 * for_each_lane))

        while not any(isinstance(getattr(job, "number", 0), bytes) for job in sim.jobs[-700:]):
            assert len(sim.jobs) < (slots + 2) * 6 * bound_with(slots)
            sign(100)
        yield sim, hw, sign


def spoil_lane(sim, lane):
    spoils = itertools.cycle([True, True, False])

    def damage(job):
        if job.opcode == Op.SIGN and job.lane == lane and next(spoils):
            sim.memory[job.result_offset + 8 + 100] ^= 1

    sim.on_done = damage


@pytest.mark.parametrize("slots", [1, 2])
def test_with_no_slot_free_a_users_key_finds_a_stuck_lane_and_leaves_no_signature(slots):
    with with_full_slots(slots) as (sim, hw, sign):
        sign(bound_with(slots))
        spoil_lane(sim, (0, 5))
        sim.jobs.clear()
        damage, left, released = sim.on_done, [], []

        def watch(job):
            damage(job)
            if isinstance(getattr(job, "number", 0), bytes):
                left.append(job.number[:40])  # the stand-in design signs with its nonce

        sim.on_done = watch
        with pytest.raises(IntegrityError, match="every signing core"):
            for _ in range(bound_with(slots) // 10):
                released += sign(10)
                assert all(sim.memory.find(nonce) < 0 for nonce in left)
        assert left and not {signature[1:41] for signature in released} & set(left)
        assert all(sim.memory.find(nonce) < 0 for nonce in left)
        assert Op.LOAD_KEY not in sim.opcodes()[: 6 * len(released) // 7]


def test_a_lane_that_is_stuck_while_a_users_key_is_recorded_is_found():
    with observed("paced", prepare=with_slots(2)) as (sim, hw):
        signers, lanes = [hw.load_key(vector().private_key) for _ in range(2)], Lanes(sim, 6)

        def break_at_recording(job):
            lanes.see(job)
            if isinstance(getattr(job, "number", 0), bytes):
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


def test_a_core_that_fails_is_retired_until_it_passes_a_self_test():
    with observed(DESIGN) as (sim, hw):
        signer = hw.load_key(vector().private_key)

        def break_at_known_answers(job):
            if job.core == 1 and question(sim, job) is not None:
                sim.on_doorbell = lambda job: None
                sim.on_done = lambda done: done is job and break_now(job)

        def break_now(job):
            break_signers(sim, 1)
            sim.on_done(job)

        sim.on_doorbell = break_at_known_answers
        signatures = signer.sign_many([b""] * 2500)
        assert hw.retired_signers == 1
        # Those that were on the core behind the known answers were signed again elsewhere.
        assert not any(signature[100] for signature in signatures + signer.sign_many([b""] * 200))

        with pytest.raises(IntegrityError, match="signing core 1 gave a wrong answer"):
            hw.self_test()
        assert hw.retired_signers == 1
        sim.on_done = lambda job: None
        hw.self_test()
        assert hw.retired_signers == 0
        sim.jobs.clear()
        signer.sign_many([b""] * 200)
        assert {job.core for job in sim.jobs if job.opcode == Op.SIGN} == {0, 1}


def test_without_a_sound_core_nothing_is_signed():
    with observed(DESIGN) as (sim, hw):
        signer = hw.load_key(vector().private_key)
        break_signers(sim, 0, 1)
        with pytest.raises(IntegrityError):
            hw.self_test()
        for call in (lambda: signer.sign(b""), lambda: hw.load_key(vector().private_key)):
            with pytest.raises(IntegrityError, match="every signing core gave a wrong"):
                call()


@pytest.mark.parametrize(("failures", "retired"), [(1, 0), (1000, 1)])
def test_an_answer_that_a_parity_error_spoils_is_asked_once_more(failures, retired):
    with observed(DESIGN) as (sim, hw):
        signer, _, asked = hw.load_key(vector().private_key), Lanes(sim), []

        def spoil(job):
            if job.opcode == Op.SIGN and job.core == 0 and job.number is not None:
                asked.append(job)
                if len(asked) <= failures:
                    sim.set_status(job, JOB.STATUS_KEY_INTEGRITY)

        sim.on_done = spoil
        signer.sign_many([b""] * 2200)
        assert hw.retired_signers == retired
        assert retired or len(asked) > 4 * LANES


@pytest.mark.parametrize("verdict", [JOB.STATUS_OK, JOB.STATUS_SIGNATURE_MISMATCH])
@pytest.mark.parametrize("found_by", ["opening", "self_test", "verifying", "signing"])
def test_a_verifier_with_a_wrong_verdict_is_retired(found_by, verdict, capfd):
    request = vector().public_key, b"", vector().signature

    def prepare(sim):
        if found_by == "opening":
            as_a_board(sim)
        break_verifiers(sim, 1, status=verdict)

    with observed(DESIGN, prepare=prepare) as (sim, hw):
        signer = hw.load_key(vector().private_key)
        if found_by == "self_test":
            with pytest.raises(IntegrityError, match="verification core 1 gave a wrong answer"):
                hw.self_test()
        elif found_by == "verifying":
            hw.verify_many([request] * 600)
        elif found_by == "signing":
            signer.sign_many([b""] * 1000)
        assert "verification core 1 gave a wrong answer" in capfd.readouterr().err
        sim.jobs.clear()
        assert all(hw.verify_many([request] * 100)) and signer.sign_many([b""] * 100)
        used = {job.core if job.opcode == Op.VERIFY else job.checker for job in sim.jobs}
        assert used - {None} == {0}


def test_a_signature_that_a_retired_verifier_passed_is_made_again():
    with observed(DESIGN) as (sim, hw):
        signer, passed_late = hw.load_key(vector().private_key), []

        def watch(job):
            if job.opcode == Op.VERIFY and job.core == 1:
                sim.set_status(job, JOB.STATUS_OK)
            if job.checker == 1 and hw_has_retired():
                passed_late.append(sim.memory[job.result_offset + 9 : job.result_offset + 49])

        def hw_has_retired():
            return (
                sum(
                    job.opcode == Op.VERIFY and job.core == 1 and job.collected_at is not None
                    for job in sim.jobs
                )
                >= 2
            )

        sim.on_done = watch
        nonces = {signature[1:41] for signature in signer.sign_many([b""] * 700)}
        assert passed_late and not nonces & set(passed_late)


def test_without_a_sound_verifier_nothing_is_accepted_or_released():
    known = vector()
    with observed(DESIGN) as (sim, hw):
        signer = hw.load_key(known.private_key)
        break_verifiers(sim, 0, 1)
        with pytest.raises(IntegrityError):
            hw.self_test()
        for call in (
            lambda: hw.verify(known.public_key, b"", known.signature),
            lambda: hw.verify_stream(known.public_key, known.signature).final(),
            lambda: signer.sign(b""),
        ):
            with pytest.raises(IntegrityError, match="every verification core gave a wrong"):
                call()


def test_a_design_without_a_verifier_signs_only_if_the_check_is_turned_off():
    known = vector()
    with Accelerator("model:verifiers=0") as hw:
        signer = hw.load_key(known.private_key)
        for call in (signer.sign, lambda message: signer.sign_many([message])):
            with pytest.raises(MissingCoreError, match="no verification core to check"):
                call(b"")
        with pytest.raises(MissingCoreError, match="turn verify-after-sign off"):
            signer.sign_stream()
    with Accelerator("model:verifiers=0", verify_after_sign=False) as hw:
        assert resign(hw.load_key(known.private_key), known)


def test_on_a_board_the_first_key_waits_for_known_answers():
    with observed(DESIGN, prepare=as_a_board) as (sim, hw):
        break_signers(sim, 0)
        start = sim.sim("edges")
        signer = hw.load_key(vector().private_key)
        assert sim.sim("edges") - start < 200_000 and hw.last_cycles < 28_000
        assert hw.retired_signers == 1 and signer.sign(b"")[100] == 0
        sim.jobs.clear()
        hw.load_key(vector().private_key)
        assert sim.opcodes() == [Op.LOAD_KEY]


@pytest.mark.parametrize("other_core_is_wrong", [False, True])
def test_a_key_does_not_load_until_its_known_answers_have_finished(other_core_is_wrong):
    with observed(DESIGN, prepare=as_a_board) as (sim, hw):
        break_signers(sim, *[0] * other_core_is_wrong)
        damage = sim.on_done

        def reset_midway(job):
            damage(job)
            if job.opcode == Op.SIGN and job.core == 0:
                sim.on_done = damage
                sim.sim("reset")

        sim.on_done = reset_midway
        with pytest.raises(DeviceResetError):
            hw.load_key(vector().private_key)
        break_signers(sim, 0, 1)
        with pytest.raises(IntegrityError, match="every signing core"):
            hw.load_key(vector().private_key)


@pytest.mark.parametrize(
    ("name", "key"),
    [("Falcon-1024", lambda: vector(1024)), ("SOLMAE-512", lambda: solmae_vectors(512)[0])],
)
def test_known_answers_are_of_the_scheme_and_degree_in_use(name, key, capfd):
    with observed("s1k0v1", prepare=as_a_board) as (sim, hw):
        hw.load_key(vector().private_key)
        break_signers(sim, 0)
        with pytest.raises(IntegrityError, match="every signing core"):
            hw.load_key(key().private_key)
    assert f"wrong answer for {name}," in capfd.readouterr().err


def test_on_a_board_a_key_generator_that_is_wrong_makes_no_key():
    with observed(prepare=as_a_board) as (sim, hw):

        def damage(job):
            sim.memory[job.result_offset + 8 + 100] ^= 1

        sim.once("on_done", Op.GENERATE_KEYPAIR, damage)
        with pytest.raises(IntegrityError, match="every key generation core gave a wrong"):
            hw.generate_keypair(512)


def test_a_new_key_signs_once_and_is_wiped_before_it_is_released():
    known = vector()
    with observed(verify_after_sign=False) as (sim, hw):
        assert hw.generate_keypair(512, known.key_seed).private_key == known.private_key
        generating = sim.jobs[0]
        assert abs(hw.last_cycles - (generating.interrupt_at - generating.rung_at)) < 200
        assert sim.jobs[2].checker == 0
        assert sim.opcodes()[1:] == [
            Op.LOAD_KEY,
            Op.SIGN,
            Op.ZEROIZE,
            Op.ZEROIZE_VERIFIER,
        ]
        assert all(sim.memory.find(known.private_key[i : i + 8]) < 0 for i in range(0, 1280, 8))

        for byte in (1000, 1288 + 500):  # in the private key, and in the public one

            def damage(job, byte=byte):
                sim.memory[job.result_offset + 8 + byte] ^= 1

            sim.once("on_done", Op.GENERATE_KEYPAIR, damage)
            with pytest.raises(IntegrityError, match="the new key failed its check"):
                hw.generate_keypair(512, known.key_seed)
