"""Damaged memories in the key generator, and its ZEROIZE, on the whole design's RTL."""

import pytest
from falcon_fpga import IntegrityError

from host_tests.driver.support import observed, vector
from host_tests.support.raw_jobs import JOB, pack_job
from kat import reference
from kat.vectors import nist_vectors

# A part of each memory's name, and the bytes of one of its words in the simulator.
MEMORIES = {
    "tower_words": 4,
    "work_words": 8,
    "work_copy": 8,
    "bezout_a": 4,
    "bezout_b": 4,
    "memory_words": 20,
    "factors_basis": 20,
    "factors_inverse": 12,
    "generator_ring": 2,
}
SEED = (84).to_bytes(2)  # its first candidate becomes the key


def stick_lowest_bit(sim, memory, bit=1):
    """Forces it in every word, which damages about half of them."""
    views = [
        view for name, view in sim.variables().items() if "keygen0." in name and memory in name
    ]
    memories = [view for view in views if len(view) >= 256 * MEMORIES[memory]]
    assert memories
    for view in memories:
        words = bytearray(view)
        words[:: MEMORIES[memory]] = bytes(byte & ~1 | bit for byte in words[:: MEMORIES[memory]])
        view[:] = words


@pytest.mark.parametrize(
    "memory",
    [
        name
        if name in ("tower_words", "memory_words")
        else pytest.param(name, marks=pytest.mark.slow)
        for name in MEMORIES
    ],
)
def test_a_damaged_word_ends_key_generation(memory):
    def damage(_):
        for _ in range(10):
            sim.sim("run", 10_000)
            stick_lowest_bit(sim, memory)

    with observed() as (sim, hw):
        sim.once("after_doorbell", JOB.OP_GENERATE_KEYPAIR, damage)
        job = pack_job(JOB.OP_GENERATE_KEYPAIR, logn=9, seed=SEED)
        with pytest.raises(IntegrityError, match="parity"):
            hw.run_job(job)
        stick_lowest_bit(sim, memory, 0)  # undoes the damage that came after the core's wipe
        assert reference.generate_keypair(512, SEED)[0] in hw.run_job(job)


@pytest.mark.parametrize(
    ("part", "bit"),
    [
        ("to_shake_0_head", 40),
        ("from_shake_0_head", 40),
        ("multiplier_columns_parity_0", 0),
        ("converter_sums_parity_0", 0),
        ("running_bits_value_0", 0),
    ],
)
def test_a_stuck_bit_in_a_fifo_or_a_small_memory_ends_key_generation(part, bit):
    with observed() as (sim, hw):
        names = list(sim.variables())
        (name,) = (name for name in names if name.startswith("keygen0.") and name.endswith(part))
        sim.sim("stick", names.index(name), bit, 1)
        with pytest.raises(IntegrityError, match="parity"):
            hw.run_job(pack_job(JOB.OP_GENERATE_KEYPAIR, logn=9, seed=SEED))
        sim.sim("stick", 0, 0, 2)


def test_damage_while_the_keys_are_sent_spoils_them():
    known = nist_vectors(512)[0]

    def damage(_):
        while sim.memory.find(known.private_key[:64]) < 0:
            sim.sim("run", 200)
        stick_lowest_bit(sim, "generator_ring")

    with observed() as (sim, hw):
        sim.once("after_doorbell", JOB.OP_GENERATE_KEYPAIR, damage)
        result = hw.run_job(pack_job(JOB.OP_GENERATE_KEYPAIR, logn=9, seed=vector().key_seed))
    assert known.private_key[:64] in result
    assert b"\xff" * 200 in result[-len(known.public_key) :]  # coefficients over q
