"""Known answers in rotation, retiring a signing core, and checking a new key."""

from collections import Counter

import pytest
from falcon_fpga import Accelerator, IntegrityError

from host_tests.driver.known_answers import MESSAGE, SIGNATURES
from host_tests.driver.support import Observed, observed, vector
from host_tests.wrapper.jobs import Op

CONTEXTS = 16  # of each of the two signers in paced_cores.h
INTERVAL = 512 * CONTEXTS


def known_answer_number(sim, job):
    """None for any other job."""
    sections = sim.memory[job.job_offset + 24 : job.job_offset + 48]
    return sections[0] if job.opcode == Op.SIGN and sections[8:].startswith(MESSAGE) else None


def break_cores(sim, *cores):
    """As a stuck sampler would: its signatures still verify here, but are not the known ones."""

    def damage(job):
        if job.opcode == Op.SIGN and job.core in cores:
            sim.memory[job.result_offset + 8 + 100] ^= 1

    sim.on_done = damage


def test_known_answers_reach_every_context_at_under_one_percent():
    with observed("paced_two") as (sim, hw):
        signer, asked = hw.load_key(vector().private_key), []
        sim.on_doorbell = lambda job: asked.append((job.core, known_answer_number(sim, job)))
        signer.sign_many([b""] * 100)
        assert {number for _, number in asked} == {None}
        start = sim.sim("edges")
        signer.sign_many([b""] * (2 * INTERVAL + 200))
        assert (sim.sim("edges") - start) / (2 * INTERVAL + 200) < 1.01 * 3300
        trials = Counter(each for each in asked if each[1] is not None)
        assert trials == {(core, number): 1 for core in (0, 1) for number in range(SIGNATURES)}


def test_a_core_that_fails_is_retired_until_it_passes_a_self_test():
    with observed("paced_two") as (sim, hw):
        signer = hw.load_key(vector().private_key)

        def break_at_known_answers(job):
            if job.core == 1 and known_answer_number(sim, job) is not None:
                sim.on_doorbell = lambda job: None
                sim.on_done = lambda done: done is job and break_now(job)

        def break_now(job):
            break_cores(sim, 1)
            sim.on_done(job)

        sim.on_doorbell = break_at_known_answers
        signatures = signer.sign_many([b""] * (2 * INTERVAL + 200))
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
    with observed("paced_two") as (sim, hw):
        signer = hw.load_key(vector().private_key)
        break_cores(sim, 0, 1)
        with pytest.raises(IntegrityError):
            hw.self_test()
        for call in (lambda: signer.sign(b""), lambda: hw.load_key(vector().private_key)):
            with pytest.raises(IntegrityError, match="every signing core gave a wrong"):
                call()


def test_on_a_board_the_first_key_waits_for_known_answers():
    with Observed("paced_two") as sim:
        sim.register_address = 0xA000_0000
        with Accelerator(sim) as hw:
            break_cores(sim, 0)
            start = sim.sim("edges")
            signer = hw.load_key(vector().private_key)
            assert sim.sim("edges") - start < 200_000 and hw.last_cycles < 28_000
            assert hw.retired_signers == 1 and signer.sign(b"")[100] == 0
            sim.jobs.clear()
            hw.load_key(vector().private_key)
            assert sim.opcodes() == [Op.LOAD_KEY]


def test_a_new_key_signs_once_and_is_wiped_before_it_is_released():
    known = vector()
    with observed(verify_after_sign=False) as (sim, hw):
        assert hw.generate_keypair(512, known.key_seed).private_key == known.private_key
        generating = sim.jobs[0]
        assert abs(hw.last_cycles - (generating.interrupt_at - generating.rung_at)) < 200
        assert sim.opcodes()[1:] == [
            Op.LOAD_KEY,
            Op.SIGN,
            Op.VERIFY,
            Op.ZEROIZE,
            Op.ZEROIZE_VERIFIER,
        ]
        assert sim.memory_is_clean()

        for byte in (1000, 1288 + 500):  # in the private key, and in the public one

            def damage(job, byte=byte):
                sim.memory[job.result_offset + 8 + byte] ^= 1

            sim.once("on_done", Op.GENERATE_KEYPAIR, damage)
            with pytest.raises(IntegrityError, match="the new key failed its check"):
                hw.generate_keypair(512, known.key_seed)
