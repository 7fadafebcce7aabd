"""Known answers at the start and in rotation, retiring a core, and checking a new key."""

import pytest
from falcon_fpga import Accelerator, DeviceResetError, IntegrityError, MissingCoreError

from host_tests.driver.lanes import DESIGN, LANES, Lanes, break_signers, break_verifiers, question
from host_tests.driver.support import as_a_board, observed, resign, vector
from host_tests.support.raw_jobs import JOB
from host_tests.wrapper.jobs import Op
from kat.vectors import solmae_vectors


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


def test_on_a_board_programs_that_sign_little_do_not_all_ask_the_same():
    def first_question():
        with observed(DESIGN, prepare=as_a_board) as (sim, hw):
            lanes = Lanes(sim)
            hw.load_key(vector().private_key)
            return lanes.numbers[0, 0][0]

    first = first_question()
    assert any(first_question() != first for _ in range(12))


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
