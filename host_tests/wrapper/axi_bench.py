"""cocotb tests of falcon_accel with toy cores, against cocotbext-axi's bus models.

The C++ simulator's memory is our own reading of AXI; these models are somebody else's.
"""

import itertools
import logging
import random
import re

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext.axi import (
    AddressSpace,
    AxiBus,
    AxiLiteBus,
    AxiLiteMaster,
    AxiResp,
    AxiSlave,
    MemoryRegion,
)

from host_tests.wrapper.jobs import (
    BUS_IDLE,
    DONE_VALID,
    FENCE,
    IDLE,
    QUEUE_FULL,
    ROOT,
    WAS_RESET,
    Job,
    Op,
    Reg,
    Status,
    doorbell_writes,
    random_job,
)
from host_tests.wrapper.toy_checks import JUDGE, LAST_PIECE_ONLY, Check, signing
from scripts.generators.job_format import COMPLETION, DESCRIPTOR

# test_wrapper_axi.py builds the design with these, and without a key generator.
SIGNERS, QUEUE_DEPTH, RING_DEPTH = 2, 4, 8
PAGE = 4096
MEMORY_BYTES = 32 * PAGE
# The memory straddles a carry into the upper half of the address.
BASE = 0xFEDC_BA98_0000_0000 - 3 * PAGE

test = cocotb.test(timeout_time=500, timeout_unit="us")


def features():
    package = (ROOT / "build/rtl/falcon_profile_pkg.sv").read_text()
    shifts = {"SCHEMES": 0, "DEGREES": 4, "SIGN_CONTEXTS": 8, "KEY_SLOTS": 16, "SIGN_LANES": 24}
    return sum(int(re.search(rf"{name} = (\d+)", package)[1]) << n for name, n in shifts.items())


class Bench:
    def __init__(self, dut, pause_rate):
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.ERROR)
        self.dut = dut
        self.rng = random.Random(pause_rate)
        self.memory = MemoryRegion(MEMORY_BYTES)
        self.memory[:] = FENCE * MEMORY_BYTES
        self.expected = bytearray(FENCE * MEMORY_BYTES)
        self.pages = itertools.count(1)
        space = AddressSpace(2**64)
        space.register_region(self.memory, BASE)

        timing = {"clock": dut.aclk, "reset": dut.aresetn, "reset_active_level": False}
        self.host = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axi"), **timing)
        slave = AxiSlave(AxiBus.from_prefix(dut, "m_axi"), target=space, **timing)
        for writes, reads in ((model.write_if, model.read_if) for model in (self.host, slave)):
            channels = writes.aw_channel, writes.w_channel, writes.b_channel
            for channel in (*channels, reads.ar_channel, reads.r_channel) if pause_rate else ():
                channel.set_pause_generator(iter(lambda: self.rng.random() < pause_rate, None))

    @classmethod
    async def start(cls, dut, pause_rate=0.0):
        dut.aresetn.value = 0
        Clock(dut.aclk, 5, "ns", impl="gpi").start(start_high=False)
        await ClockCycles(dut.aclk, 1)
        bench = cls(dut, pause_rate)
        await ClockCycles(dut.aclk, 1)
        dut.aresetn.value = 1
        await ClockCycles(dut.aclk, 1)
        return bench

    async def read(self, register):
        answer = await self.host.read(register, 4)
        assert answer.resp == AxiResp.OKAY
        return int.from_bytes(answer.data, "little")

    async def write(self, *writes):
        """Issues the writes back to back, as a processor does with posted writes."""
        tasks = [
            cocotb.start_soon(self.host.write(register, value.to_bytes(4, "little")))
            for register, value in writes
        ]
        for task in tasks:
            assert (await task).resp == AxiResp.OKAY

    def place(self, size):
        """A buffer that starts just before a 4 KB boundary."""
        return next(self.pages) * PAGE - 8 * self.rng.randint(1, min(size // 8, 40))

    def store(self, offset, data):
        self.expected[offset : offset + len(data)] = data
        if data:
            self.memory[offset : offset + len(data)] = data

    def prepare(self, job, job_offset=None, result_offset=None, succeeds=True):
        encoded, result = job.encode(), job.result()
        job_offset = job_offset or self.place(len(encoded))
        result_offset = result_offset or self.place(len(result))
        self.store(job_offset, encoded[: MEMORY_BYTES - job_offset])
        if succeeds:
            stored = result[: MEMORY_BYTES - result_offset]
            self.expected[result_offset : result_offset + len(stored)] = stored
        return {
            "job_address": BASE + job_offset,
            "job_bytes": len(encoded),
            "result_address": BASE + result_offset,
            "result_bytes": len(result),
        }

    async def submit(self, job, tag, **placement):
        await self.write(*doorbell_writes(**self.prepare(job, **placement), tag=tag))

    async def collect(self):
        if not self.dut.irq.value:
            await RisingEdge(self.dut.irq)
        done = await self.read(Reg.DONE)
        await self.write((Reg.DONE_POP, 1))
        await ClockCycles(self.dut.aclk, 1)
        assert done & DONE_VALID
        return done & 0xFFFF, done >> 16 & 0xFF

    def check_memory(self):
        wrong = [i for i, byte in enumerate(self.memory[:]) if byte != self.expected[i]]
        assert not wrong


@test
async def registers(dut):
    bench = await Bench.start(dut, pause_rate=0.4)
    await ClockCycles(dut.aclk, 400)
    after_reset = dict.fromkeys([*Reg, 0x8C, 0x100, 0x840, 0xFFC], 0) | {
        Reg.ID: int.from_bytes(b"FALC", "big"),
        Reg.VERSION: 0x01_01_02,
        Reg.CAPABILITIES: QUEUE_DEPTH << 24 | 1 << 16 | SIGNERS,
        Reg.FEATURES: features(),
        Reg.RING_CAPABILITIES: (RING_DEPTH - QUEUE_DEPTH) << 16 | RING_DEPTH,
        Reg.STATUS: QUEUE_DEPTH << 8 | BUS_IDLE | IDLE,
        Reg.EVENTS: WAS_RESET,
    }
    del after_reset[Reg.CYCLES_LOW]
    assert {offset: await bench.read(offset) for offset in after_reset} == after_reset

    arguments = [
        register for register in Reg if re.match("JOB_|RESULT_|IDLE_|MEMORY_", register.name)
    ]
    acting = Reg.EVENTS, Reg.CONTROL, Reg.IRQ_ENABLE, Reg.DOORBELL
    acting += Reg.RING_CONTROL, Reg.RING_DOORBELL
    values = {offset: bench.rng.getrandbits(32) for offset in after_reset if offset not in acting}
    await bench.write(*values.items())
    expected = after_reset | {register: values[register] for register in arguments}
    expected[Reg.RING_INTERRUPT] = values[Reg.RING_INTERRUPT] & 0xFFFF00FF
    for low in Reg.SUBMISSION_ADDRESS_LOW, Reg.COMPLETION_ADDRESS_LOW:
        expected |= {low: values[low] & -PAGE, low + 4: values[low + 4]}
    assert {offset: await bench.read(offset) for offset in expected} == expected

    await bench.host.write(Reg.JOB_BYTES + 1, b"\x5a")
    assert await bench.read(Reg.JOB_BYTES) == values[Reg.JOB_BYTES] & 0xFFFF00FF | 0x5A00
    await bench.write((Reg.EVENTS, QUEUE_FULL))
    assert await bench.read(Reg.EVENTS) == WAS_RESET
    await bench.write((Reg.EVENTS, WAS_RESET))
    assert await bench.read(Reg.EVENTS) == 0


@test
async def interrupt_follows_its_enable_and_the_completions(dut):
    bench = await Bench.start(dut)
    for tag in 1, 2:
        await bench.submit(Job(Op.LOOPBACK), tag)
    while not await bench.read(Reg.STATUS) & IDLE:
        assert not dut.irq.value
    assert await bench.read(Reg.DONE) == DONE_VALID | 1
    assert not dut.irq.value
    await bench.write((Reg.IRQ_ENABLE, 1))
    for tag in 1, 2:
        assert dut.irq.value
        assert await bench.collect() == (tag, Status.OK)
    assert not dut.irq.value


@test
@cocotb.parametrize(pause_rate=[0.0, 0.3, 0.7])
async def mixed_jobs_across_page_boundaries(dut, pause_rate):
    bench = await Bench.start(dut, pause_rate)
    await bench.write((Reg.IRQ_ENABLE, 1))
    expected, completions = {}, []
    for tag in range(14):
        if tag >= QUEUE_DEPTH:
            completions.append(await bench.collect())
        job = random_job(bench.rng, SIGNERS)
        present = job.opcode != Op.GENERATE_KEYPAIR
        expected[tag] = job.status if present else Status.NO_SUCH_CORE
        await bench.submit(job, tag, succeeds=present)
    completions += [await bench.collect() for _ in range(QUEUE_DEPTH)]
    assert dict(completions) == expected
    bench.check_memory()


@test
async def buffers_that_run_off_the_memory(dut):
    bench = await Bench.start(dut, pause_rate=0.3)
    await bench.write((Reg.IRQ_ENABLE, 1))
    job = Job(Op.SIGN, bytes(range(200)), answer=(200, 0))
    for words_inside in 1, 3, 20:
        offset = MEMORY_BYTES - 8 * words_inside
        await bench.submit(job, 1, job_offset=offset, succeeds=False)
        assert await bench.collect() == (1, Status.BUS_READ_ERROR)
        await bench.submit(job, 2, result_offset=offset)
        assert await bench.collect() == (2, Status.BUS_WRITE_ERROR)
        await bench.submit(job, 3)
        assert await bench.collect() == (3, Status.OK)
        bench.check_memory()


class Rings:
    @classmethod
    async def start(cls, bench):
        rings = cls()
        rings.bench = bench
        rings.submissions, rings.completions = (next(bench.pages) * PAGE for _ in range(2))
        next(bench.pages)
        bench.memory[rings.completions : rings.completions + 8 * RING_DEPTH] = bytes(8 * RING_DEPTH)
        await bench.write(
            (Reg.SUBMISSION_ADDRESS_LOW, BASE + rings.submissions & 0xFFFFFFFF),
            (Reg.SUBMISSION_ADDRESS_HIGH, BASE + rings.submissions >> 32),
            (Reg.COMPLETION_ADDRESS_LOW, BASE + rings.completions & 0xFFFFFFFF),
            (Reg.COMPLETION_ADDRESS_HIGH, BASE + rings.completions >> 32),
            (Reg.RING_INTERRUPT, 0xFFFF00FF),
            (Reg.RING_CONTROL, 1),
            (Reg.IRQ_ENABLE, 2),
        )
        return rings

    async def run(self, first, descriptions):
        """Returns the completions of these jobs, which are numbered from `first`."""
        bench, numbers = self.bench, range(first, first + len(descriptions))
        for number, description in zip(numbers, descriptions, strict=True):
            place = self.submissions + 32 * (number % RING_DEPTH)
            bench.store(place, DESCRIPTOR.pack(**description, tag=100 + number))
        await bench.write((Reg.RING_DOORBELL, numbers.stop | first << 16))
        await RisingEdge(bench.dut.irq)
        ring = slice(self.completions, self.completions + 8 * RING_DEPTH)
        entries = bench.expected[ring] = bench.memory[ring]
        return [COMPLETION.unpack(entries[8 * (number % RING_DEPTH) :]) for number in numbers]


@test
async def the_rings_go_round(dut):
    bench = await Bench.start(dut, pause_rate=0.3)
    rings = await Rings.start(bench)
    for first in 0, 6:
        entries = await rings.run(
            first, [bench.prepare(signing(n, answer=(30, 0))) for n in range(6)]
        )
        for number, entry in enumerate(entries, first):
            assert (entry["tag"], entry["status"]) == (100 + number, Status.OK)
            assert entry["phase"] == (number < RING_DEPTH)
    bench.check_memory()


@test
async def checks_across_page_boundaries(dut):
    bench = await Bench.start(dut, pause_rate=0.3)
    rings = await Rings.start(bench)
    descriptions = [bench.prepare(Job(JUDGE, status=Status.SIGNATURE_MISMATCH))]
    for number, pace in enumerate([0, 0, LAST_PIECE_ONLY]):
        check = Check(signing(number, answer=(200, 0), pace=pace), 200, is_valid=number != 1)
        key = bench.place(len(check.key))
        description = bench.prepare(check.job)
        job = description["job_address"] - BASE
        bench.store(key, check.key)
        bench.store(job + description["job_bytes"], check.context)
        descriptions.append(description | check.fields(key - job))
    _, *entries = await rings.run(0, descriptions)
    outcomes = [(entry["status"], entry["checked"]) for entry in entries]
    assert outcomes == [(Status.OK, 1), (Status.CHECK_FAILED, 0), (Status.OK, 1)]
    bench.check_memory()
