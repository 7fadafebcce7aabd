"""The driver's countermeasures on RTL: wiping, zeroizing and checking what it hands over."""

import contextlib
import functools
import gc
import random

import pytest
from falcon_fpga import (
    Accelerator,
    BusError,
    DeviceResetError,
    IntegrityError,
    InvalidKeyError,
    InvalidSignatureError,
)

from host_tests.driver.support import (
    Observed,
    damage_before_the_check,
    flipped,
    observed,
    resign,
    vector,
)
from host_tests.support.raw_jobs import JOB, WHOLE, pack_job
from host_tests.wrapper.jobs import Op
from host_tests.wrapper.toy_device import Fault
from kat.vectors import solmae_vectors

WIPE_ALL = [Op.ZEROIZE, Op.ZEROIZE_KEYGEN, Op.ZEROIZE_VERIFIER]
SCRUB_CYCLES = 5_000  # FIFOs are still being cleared after a wipe has been answered
WIPE_CYCLES = 60_000  # more than the cores take to wipe themselves


def test_the_dma_buffer_holds_a_key_only_during_its_job():
    known, seen = vector(), []
    with observed() as (sim, hw):
        sim.on_done = lambda job: seen.append(sim.memory.find(known.private_key) >= 0)
        signer = hw.load_key(known.private_key)
        assert seen == [True] and sim.memory_is_clean()
        signature = signer.sign(b"secret" * 100)
        assert seen == [True, False] and sim.memory_is_clean(known.public_key, signature)
        assert not sim.memory_is_clean(known.public_key)


def test_no_message_or_hash_state_stays_in_the_dma_buffer():
    with observed("paced") as (sim, hw):
        signer = hw.load_key(vector().private_key)
        sim.on_done = lambda job: (
            sim.memory[job.result_offset + 4] == JOB.JOB_CONTEXT_BYTES
            and sim.memory.__setitem__(
                slice(job.result_offset + 80, job.result_offset + 96), b"secret" * 2 + b"hash"
            )
        )
        for message in (b"secret" * 9, b"secret" * 20_000):
            assert hw.verify(signer.public_key, message, signer.sign(message))
            assert sim.memory.find(b"secret") < 0


def test_which_calls_zeroize():
    known = vector()
    with observed() as (sim, hw):
        signer = hw.load_key(known.private_key)
        hw.zeroize()
        assert sim.opcodes() == [Op.LOAD_KEY, *WIPE_ALL]
        signer.close()
        assert sim.opcodes() == []  # no trace of it is left

        displaced = hw.load_key(known.private_key)
        *_others, kept = [hw.load_key(vector(512, 1).private_key) for _ in range(hw.info.key_slots)]
        sim.jobs.clear()
        displaced.close()
        assert resign(kept, vector(512, 1))
        assert sim.opcodes() == [Op.ZEROIZE, Op.LOAD_KEY, Op.SIGN]

        del kept
        gc.collect()
        hw.public_key_from_private(known.private_key)
        assert sim.opcodes() == [Op.ZEROIZE, Op.ZEROIZE_VERIFIER, Op.LOAD_KEY, Op.ZEROIZE]
        hw.close()
        assert sim.opcodes() == WIPE_ALL


def corrupt(sim, byte):
    def action(job):
        sim.memory[job.result_offset + 8 + byte] ^= 4

    return action


@pytest.mark.parametrize(
    ("way", "byte"), [("sign", 0), ("sign", 300), ("many", 9), ("stream", 9), ("long", 300)]
)
def test_a_damaged_signature_is_withheld(way, byte):
    known = vector()
    with observed() as (sim, hw):
        signer = hw.load_key(known.private_key)
        sign = {
            "sign": lambda: signer.sign(b""),
            "many": lambda: signer.sign_many([b""]),
            "stream": lambda: signer.sign_stream().final(),
            "long": lambda: signer.sign(bytes(hw.info.piece_bytes + 1)),
        }[way]
        damage_before_the_check(sim, byte)
        with pytest.raises(IntegrityError, match="failed verification and was withheld"):
            sign()
        assert sim.memory_is_clean()
        if way == "many":
            sim.jobs.clear()
            assert resign(signer, known) and sim.opcodes() == [Op.LOAD_KEY, Op.SIGN]


def test_the_check_hashes_a_long_message_afresh():
    with observed() as (sim, hw):
        signer = hw.load_key(vector().private_key)

        def damage_the_signers_piece(job):
            if job.opcode == Op.SIGN and job.result_offset - job.job_offset > 10_000:
                sim.memory[job.job_offset + 5000] ^= 1

        sim.on_doorbell = damage_the_signers_piece
        with pytest.raises(IntegrityError, match="failed verification and was withheld"):
            signer.sign(bytes(hw.info.piece_bytes + 1))


def test_no_flipped_bit_turns_one_jobs_tag_into_anothers():
    with observed("paced") as (sim, hw):
        signer, tags = hw.load_key(vector().private_key), set()
        sim.on_doorbell = lambda job: tags.update(sim._by_tag)
        signer.sign_many([b""] * 300)
        assert len(tags) >= 300 and not any(
            tag ^ 1 << bit in tags for tag in tags for bit in range(16)
        )


def test_a_signature_whose_check_did_not_run_is_withheld():
    with observed("paced") as (sim, hw):
        signer = hw.load_key(vector().private_key)

        def forget_the_check(job):
            sim.memory[job.completion_offset + 3] &= 0xFE

        sim.once("on_done", Op.SIGN, forget_the_check)
        with pytest.raises(IntegrityError, match="withheld"):
            signer.sign(b"")


def test_without_verify_after_sign_the_damage_gets_out():
    known = vector()
    with observed(verify_after_sign=False) as (sim, hw):
        sim.once("on_done", Op.SIGN, corrupt(sim, 300))
        assert not resign(hw.load_key(known.private_key), known)
        assert sim.opcodes() == [Op.LOAD_KEY, Op.SIGN]


def test_the_self_test_passes(hw):
    hw.self_test()
    assert hw.last_cycles is None


@pytest.mark.parametrize(
    ("cores", "opcode", "core", "name"),
    [
        ("s0k0v0", Op.LOOPBACK, 0, "loopback 0"),
        ("s3k0v1", Op.LOAD_KEY, 0, "signing core 0"),
        ("s3k0v1", Op.SIGN, 1, "signing core 1"),
        ("s1k1v1", Op.GENERATE_KEYPAIR, 0, "key generation core 0"),
    ],
)
def test_the_self_test_names_a_core_that_is_wrong(cores, opcode, core, name):
    with observed(cores) as (sim, hw):
        damage = corrupt(sim, 100)
        sim.on_done = lambda job: (job.opcode, job.core) == (opcode, core) and damage(job)
        with pytest.raises(IntegrityError, match=f"{name} gave a wrong answer"):
            hw.self_test()


class Paced(Observed):
    """Holds back each result whose time varies, until a fixed time after its doorbell.

    How long a job took is public, and the wrapper records it. With this it is the same in two runs.
    """

    def __init__(self):
        super().__init__()
        self._cycles_to_hold = 0

    def _see(self, *arguments):
        job = super()._see(*arguments)
        cycles = {Op.SIGN: 100_000, Op.GENERATE_KEYPAIR: 800_000}.get(job.opcode, 0)
        self._cycles_to_hold = max(self._cycles_to_hold, cycles)
        if cycles:
            self.sim("inject", Fault.WRITE_STALL, 0)
        return job

    def write32(self, offset, value):
        super().write32(offset, value)
        if self._cycles_to_hold:
            self.sim("run", self._cycles_to_hold)
            self.sim("clear_faults")
            self._cycles_to_hold = 0


def secret_dependent_state(scenario):
    """The design's variables whose values after scenario(sim, hw, vector) depend on the key."""
    states = []
    for count in (0, 1):
        with Paced() as sim, Accelerator(sim) as hw:
            scenario(sim, hw, vector(512, count))
            sim.sim("run", SCRUB_CYCLES)
            states.append({name: bytes(view) for name, view in sim.variables().items()})
    # GUARD: state_is_compared
    return [name for name in states[0] if states[0][name] != states[1][name]]


def sign_padded(signer, known):
    """The lengths of the message and the signature are public, so both runs get the same."""
    signer.sign_seeded(known.message[:33], known.sign_seed, known.nonce, "padded")


def sign_once(hw, known):
    signer = hw.load_key(known.private_key)
    sign_padded(signer, known)
    return signer


def test_keys_are_visible_in_the_simulated_state():
    names = secret_dependent_state(lambda sim, hw, known: sign_once(hw, known))
    assert any("keys_pages" in name for name in names)


def test_the_divider_keeps_nothing_of_a_key_that_is_loaded():
    """A wipe would hide this, since its zeros pass through the divider."""
    job = functools.partial(pack_job, Op.LOAD_KEY, key_handle=1)
    names = secret_dependent_state(lambda sim, hw, known: hw.run_job(job(key=known.private_key)))
    assert any("keys_pages" in name for name in names)
    assert [name for name in names if "divider" in name or "key_words" in name] == []


def flip_a_key_bit(sim, degree, part, rng):
    """In one word of f or F, of the tree or of the leaves, in both key slots."""
    name, pages, words, bits = {
        "basis": ("pages", range(2), degree // 2, 129),
        "tree": ("pages", range(2, degree.bit_length() + 1), degree // 2, 129),
        "leaves": ("leaves", range(degree // 512), 512, 65),
    }[part]
    memory = sim.variables()[f"sign0.expanding_butterfly_unit_0.group_keys_{name}_0"]
    page, word, bit = rng.choice(pages), rng.randrange(words), rng.randrange(bits)
    for slot in range(2):
        row = (2 * page + slot) * 512 + word
        memory[row * 4 * -(-bits // 32) + bit // 8] ^= 1 << bit % 8


@pytest.mark.parametrize(
    ("degree", "flips"),
    [(512, 3), *(pytest.param(degree, 90, marks=pytest.mark.slow) for degree in (512, 1024))],
)
def test_a_flipped_bit_in_the_expanded_key_is_an_error(degree, flips):
    known, rng = vector(degree), random.Random(flips)
    with observed(verify_after_sign=False) as (sim, hw):
        signer = hw.load_key(known.private_key)
        for flip in range(flips):
            part = ("basis", "tree", "leaves")[flip % 3]
            damage = functools.partial(flip_a_key_bit, sim, degree, part, rng)
            sim.once("on_doorbell", Op.SIGN, lambda _, damage=damage: damage())
            with pytest.raises(IntegrityError, match="parity check"):
                signer.sign(b"")
        assert resign(signer, known)


def hit_an_integrity_error(sim, hw, known):
    """By raw jobs, so that only the core's own wipe runs."""
    hw.run_job(pack_job(Op.LOAD_KEY, key_handle=1, key=known.private_key))
    flip_a_key_bit(sim, 512, "tree", random.Random(1))
    inputs = {"nonce": known.nonce, "seed": known.sign_seed, "format": 1}
    with pytest.raises(IntegrityError):
        hw.run_job(pack_job(Op.SIGN, key_handle=1, flags=WHOLE, **inputs))


def close_signer(sim, hw, known):
    sign_once(hw, known).close()


def close_solmae_signer(sim, hw, known):
    """By raw jobs, so that only the core's own wipe runs."""
    known = solmae_vectors(512)[known.count]
    hw.run_job(pack_job(Op.LOAD_KEY, key_handle=1, key=known.private_key))
    inputs = {"nonce": known.nonce, "seed": known.sign_seed, "format": 2}
    hw.run_job(pack_job(Op.SIGN, key_handle=1, flags=WHOLE, **inputs))
    hw.run_job(pack_job(Op.ZEROIZE))


def close_signer_after_a_long_message(sim, hw, known):
    """Its pieces go through loops that no short message, and no zeroize, reaches."""
    message = known.message[:33] + bytes(hw.info.piece_bytes)
    with hw.load_key(known.private_key) as signer:
        signer.sign_seeded(message, known.sign_seed, known.nonce, "padded")


def zeroize_after_a_reset_while_checking(sim, hw, known):
    signer = hw.load_key(known.private_key)

    def reset_in_the_check(job):
        sim.sim("run", 100_000)
        sim.sim("clear_faults")  # that held the signature back
        sim.sim("run", 1200)
        assert sim.memory[job.result_offset] == 0
        sim.sim("reset")

    sim.once("after_doorbell", Op.SIGN, reset_in_the_check)
    with pytest.raises(DeviceResetError):
        sign_padded(signer, known)
    hw.zeroize()


def zeroize_at_degree_1024(sim, hw, known):
    sign_once(hw, vector(1024, known.count))
    hw.zeroize()


def close_signer_over_a_faulty_bus(sim, hw, known, good_beats=4, cause="BUS_READ_ERROR"):
    """The fault hits the job, after the four beats of its descriptor."""
    signer = hw.load_key(known.private_key)
    sim.sim("inject", Fault.READ_SLVERR, good_beats)
    with pytest.raises(BusError, match=cause):
        signer.close()
    sim.sim("run", WIPE_CYCLES)


def close_signer_with_an_unreadable_descriptor(sim, hw, known):
    close_signer_over_a_faulty_bus(sim, hw, known, 0, "BAD_DESCRIPTOR")


def reset_while_signing(sim, hw, known):
    signer = hw.load_key(known.private_key)
    sim.once("after_doorbell", Op.SIGN, lambda _: (sim.sim("run", 20_000), sim.sim("reset")))
    with pytest.raises(DeviceResetError):
        sign_padded(signer, known)
    sim.sim("run", WIPE_CYCLES)


def refuse_key(sim, hw, known):
    with pytest.raises(InvalidKeyError):
        hw.load_key(flipped(known.private_key, 1000))


def zeroize_verifier(sim, hw, known):
    signature = known.signature.ljust(666, b"\0")
    job = {"key": known.public_key, "signature": signature, "message": known.message[:32]}
    hw.run_job(pack_job(Op.VERIFY, flags=JOB.FLAG_FIRST_PIECE, **job | {"key": b""}))
    with contextlib.suppress(InvalidSignatureError):
        hw.run_job(pack_job(Op.VERIFY, flags=WHOLE, **job))
    hw.run_job(pack_job(JOB.OP_ZEROIZE_VERIFIER))
    sim.sim("run", WIPE_CYCLES)


def generate_key(sim, hw, known):
    assert hw.generate_keypair(512, known.key_seed).private_key == known.private_key
    sim.sim("run", WIPE_CYCLES)  # the scrub of the FIFOs follows the result


@pytest.mark.parametrize(
    "scenario",
    [
        close_signer,
        close_solmae_signer,
        close_signer_after_a_long_message,
        zeroize_after_a_reset_while_checking,
        zeroize_at_degree_1024,
        close_signer_over_a_faulty_bus,
        close_signer_with_an_unreadable_descriptor,
        reset_while_signing,
        hit_an_integrity_error,
        refuse_key,
        generate_key,
        zeroize_verifier,
    ],
)
def test_no_trace_of_a_key_stays_in_the_design(scenario):
    assert secret_dependent_state(scenario) == []
