"""What the driver's tests share."""

import contextlib
import dataclasses
import struct
import subprocess

from falcon_fpga import Accelerator

from host_tests.support.raw_jobs import ROOT
from host_tests.support.simulator import Simulator
from host_tests.wrapper.jobs import Op, Reg
from kat.vectors import nist_vectors
from scripts.generators.job_format import COMPLETION, DESCRIPTOR

FORMATS = ("compressed", "padded", "ct")
# A design that keeps the pace and computes nothing: paced_design.cpp
PACED = f"rtl:library={ROOT}/build/sim/libfalcon_sim_paced.so"


def vector(degree=512, count=0):
    return nist_vectors(degree)[count]


def resign(signer, known):
    """Signs a vector's message again; true if the signature is the vector's."""
    signature = signer.sign_seeded(known.message, known.sign_seed, known.nonce, known.format)
    return signature == known.signature


def flipped(data, index):
    return data[:index] + bytes([data[index] ^ 1]) + data[index + 1 :]


def run(*command, expect=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == expect, done.stdout + done.stderr
    return done.stdout + done.stderr


@dataclasses.dataclass
class SeenJob:
    opcode: Op
    core: int
    job_offset: int
    result_offset: int
    checker: int | None  # the verifier that the wrapper is to check it on
    rung_at: int  # the simulator's clock edges
    interrupt_at: int | None = None
    collected_at: int | None = None
    completion_offset: int | None = None


class Observed(Simulator):
    """Records each job, and calls hooks just before and after its doorbell, and when it ends."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.jobs, self.accesses = [], 0
        self.on_doorbell = self.after_doorbell = self.on_done = lambda job: None
        self._written, self._by_tag, self._woke_at = {}, {}, 0
        self._submitted = self._completed = 0
        self._depth = super().read32(Reg.RING_CAPABILITIES) & 0xFFFF

    def opcodes(self):
        """Those since the last call."""
        seen, self.jobs = self.jobs, []
        return [job.opcode for job in seen]

    def _offset(self, low):
        return (self._written[low + 4] << 32 | self._written[low]) - self.memory_bus_address

    def _see(self, descriptor):
        header, result = (
            descriptor[f"{part}_address"] - self.memory_bus_address for part in ("job", "result")
        )
        checker = descriptor["check_core"] if descriptor["check_key_bytes"] else None
        job = SeenJob(*self.memory[header + 1 : header + 3], header, result, checker, 0)
        self._by_tag[descriptor["tag"]] = job
        self.jobs.append(job)
        self.on_doorbell(job)
        return job

    def _new_descriptors(self, submitted):
        while self._submitted != submitted:
            start = self._offset(Reg.SUBMISSION_ADDRESS_LOW) + self._submitted % self._depth * 32
            self._submitted = (self._submitted + 1) % 2**16
            yield DESCRIPTOR.unpack(self.memory[start : start + 32])

    def write32(self, offset, value):
        self.accesses += 1
        self._written[offset], rung = value, []
        if offset == Reg.RING_DOORBELL:
            rung = [self._see(each) for each in self._new_descriptors(value & 0xFFFF)]
        elif offset == Reg.RING_CONTROL:
            self._submitted = self._completed = 0
        super().write32(offset, value)
        for job in rung:
            job.rung_at = self.sim("write_edge")
            self.after_doorbell(job)

    def wait(self, seconds):
        raised = super().wait(seconds)
        self._woke_at = self.sim("edges")
        return raised

    def _end(self, tag, completion_offset):
        if job := self._by_tag.pop(tag, None):
            job.completion_offset = completion_offset
            job.interrupt_at, job.collected_at = self._woke_at, self.sim("edges")
            self.on_done(job)

    def read32(self, offset):
        self.accesses += 1
        return super().read32(offset)

    def sync_for_cpu(self, offset, size):
        """The driver calls this before it looks into the completion ring."""
        while Reg.RING_CONTROL in self._written and self._completed != self._submitted:
            start = self._offset(Reg.COMPLETION_ADDRESS_LOW) + self._completed % self._depth * 8
            fields = COMPLETION.unpack(self.memory[start : start + 8])
            if fields["phase"] == self._completed // self._depth % 2:
                break
            self._completed = (self._completed + 1) % 2**16
            self._end(fields["tag"], start)

    def once(self, hook, opcode, action):
        """Calls action(job) from the hook, for the next job with this opcode."""

        def trigger(job):
            if job.opcode == opcode:
                setattr(self, hook, lambda job: None)
                action(job)

        setattr(self, hook, trigger)

    def set_status(self, job, status):
        """From on_done: as if the core had answered so."""
        self.memory[job.result_offset] = self.memory[job.completion_offset + 2] = status

    def memory_is_clean(self, *public):
        """But for the rings, which hold only addresses, lengths, statuses and cycles, and for what
        is left of these public keys and signatures."""
        words = {each[i : i + 8].ljust(8, b"\0") for each in public for i in range(0, len(each), 8)}
        left = self.memory[32 * self._depth + 4096 :]
        headers = {struct.pack("<II", 0, len(each)) for each in public}
        return {left[i : i + 8] for i in range(0, len(left), 8)} <= {bytes(8), *words, *headers}


def damage_before_the_check(sim, byte):
    """Flips a bit of the next signature in memory, as soon as the wrapper has written it."""

    def watch(job):
        if job.checker is None:
            return
        sim.after_doorbell, place = lambda job: None, job.result_offset + 8
        for _ in range(5000):
            if any(sim.memory[place + 600 : place + 608]):
                break
            sim.sim("run", 20)
        sim.memory[place + byte] ^= 4

    sim.after_doorbell = watch


@contextlib.contextmanager
def observed(cores="s1k1v1", seed=None, stalls=0, prepare=None, **options):
    """prepare(sim) runs before the driver opens it."""
    with Observed(cores, seed=seed, stalls=stalls) as sim:
        if prepare:
            prepare(sim)
        with Accelerator(sim, **options) as hw:
            yield sim, hw


def as_a_board(sim):
    sim.register_address = 0xA000_0000
