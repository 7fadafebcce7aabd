"""Watching and breaking the lanes and verifiers of a paced design."""

from collections import Counter

from host_tests.driver.known_answers import MESSAGE
from host_tests.support.raw_jobs import JOB
from host_tests.wrapper.jobs import Op, Reg

DESIGN = "paced_two"
SIGNERS, LANES = 2, 2  # as in paced_design.cpp


def is_last_piece(sim, job):
    return sim.memory[job.job_offset + 3] & JOB.FLAG_LAST_PIECE


def question(sim, job):
    """What a job that tests a signer asks: a number under the test key, else the secret request.

    None for any other job. Only these signatures go unchecked."""
    if job.opcode != Op.SIGN or job.checker is not None or not is_last_piece(sim, job):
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
        job.number = None
        if job.opcode == Op.SIGN:
            number = question(self.sim, job)
            job.lane, job.number = (job.core, self.turns[job.core] % self.count), number
            self.numbers.setdefault(job.lane, []).append(number)
            self.turns[job.core] += 1
