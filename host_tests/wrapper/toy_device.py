"""falcon_accel with toy cores in the C++ simulator, driven as the programming model says."""

import ctypes
import struct
from dataclasses import dataclass
from enum import IntEnum

from host_tests.wrapper.jobs import ABORTING, DONE_VALID, FENCE, IDLE, ROOT, Reg, doorbell_writes

SIGNERS = 3
QUEUE_DEPTH = 16
TIMEOUT_CYCLES = 200_000

Fault = IntEnum(
    "Fault", "READ_SLVERR READ_DECERR WRITE_SLVERR WRITE_DECERR READ_STALL WRITE_STALL", start=0
)


class Config(ctypes.Structure):
    _fields_ = (
        ("memory", ctypes.c_void_p),
        *((name, ctypes.c_uint64) for name in ("memory_bytes", "memory_address")),
        *((name, ctypes.c_uint32) for name in ("latency", "stall_percent", "random_state", "seed")),
    )


class Variable(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char_p), ("data", ctypes.c_void_p), ("bytes", ctypes.c_size_t))


@dataclass(eq=False)
class Ticket:
    """A queued job; after its completion, also its outcome."""

    result_offset: int
    capacity: int
    status: int | None = None
    cycles: int | None = None
    buffer: bytes | None = None
    checked: bool = False

    @property
    def untouched(self):
        return self.buffer == FENCE * self.capacity


class ToyDevice:
    """On leaving a `with` block, checks the AXI rules and that only result buffers have changed."""

    def __init__(
        self,
        address=0x8_FFFF_0000,
        size=1 << 20,
        latency=30,
        stalls=0,
        seed=1,
        cores="s3k1v1",
        library=None,
    ):
        self.library = ctypes.CDLL(library or ROOT / f"build/sim/libfalcon_toy_{cores}.so")
        self.library.falcon_sim_create.restype = ctypes.c_void_p
        self.library.falcon_sim_edges.restype = ctypes.c_uint64
        self.library.falcon_sim_violation.restype = ctypes.c_char_p
        self.address = address
        self.memory = bytearray(FENCE * size)
        self.expected = bytearray(self.memory)
        self.buffers = []
        self.tickets = {}
        self.used = 0
        pointer = ctypes.addressof(ctypes.c_char.from_buffer(self.memory))
        config = Config(pointer, size, address, latency, stalls, True, seed)
        self.handle = ctypes.c_void_p(self.library.falcon_sim_create(ctypes.byref(config)))
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        violation = self.sim("violation")
        self.sim("destroy")
        assert violation is None, violation
        for offset, size in self.buffers:
            self.expected[offset : offset + size] = self.memory[offset : offset + size]
        strayed = self.memory != self.expected
        assert not strayed, "a write went outside the result buffers"

    def sim(self, function, *arguments):
        arguments = [ctypes.c_uint64(a) if isinstance(a, int) else a for a in arguments]
        return getattr(self.library, f"falcon_sim_{function}")(self.handle, *arguments)

    def read(self, register):
        value = ctypes.c_uint32()
        assert self.sim("read", register, ctypes.byref(value)) == 0
        return value.value

    def write(self, register, value):
        assert self.sim("write", register, value) == 0

    def stop(self, how):
        """By "reset" or by "abort". Returns once the wrapper has let go of the bus."""
        if how == "reset":
            self.sim("reset")
        else:
            self.write(Reg.CONTROL, 1)
        while self.read(Reg.STATUS) & ABORTING:
            assert self.sim("edges") < self.sim("write_edge") + 1000

    def start(self):
        """Waits out a reset or an abort."""
        for _ in range(TIMEOUT_CYCLES // 100):
            if self.read(Reg.STATUS) & IDLE:
                break
            self.sim("run", 100)
        assert self.read(Reg.STATUS) & IDLE
        self.write(Reg.EVENTS, 0xFFFFFFFF)
        self.write(Reg.IRQ_ENABLE, 1)

    def allocate(self, size):
        """Leaves a fence word between buffers, which also varies their alignment."""
        offset = self.used + 8
        self.used = offset + size + -size % 8
        assert self.used <= len(self.memory)
        return offset

    def store(self, offset, data):
        for memory in self.memory, self.expected:
            memory[offset : offset + len(data)] = data

    def put(self, data):
        offset = self.allocate(len(data))
        self.store(offset, data)
        return offset

    def place(self, job, capacity=None, behind=b"", **overrides):
        """Puts a job in memory. `overrides` replaces parts of its description."""
        encoded = job.encode()
        capacity = len(job.result()) if capacity is None else capacity
        offset = self.put(encoded + behind)
        ticket = Ticket(self.allocate(capacity), capacity)
        self.buffers.append((ticket.result_offset, capacity))
        description = {
            "job_address": self.address + offset,
            "job_bytes": len(encoded),
            "result_address": self.address + ticket.result_offset,
            "result_bytes": capacity,
            "tag": len(self.buffers) * 0x9E37 & 0xFFFF,
        } | overrides
        self.tickets[description["tag"]] = ticket
        return ticket, description

    def submit(self, job, capacity=None, **overrides):
        """Queues a job through the doorbell."""
        ticket, description = self.place(job, capacity, **overrides)
        for register, value in doorbell_writes(**description):
            self.write(register, value)
        return ticket

    def collect(self):
        """Pops the next completion. The result buffer is read at the moment of the interrupt."""
        assert self.sim("wait_irq", TIMEOUT_CYCLES), "no completion"
        memory = bytes(self.memory[: self.used])
        done = self.read(Reg.DONE)
        assert done & DONE_VALID
        ticket = self.tickets.pop(done & 0xFFFF)
        ticket.status = done >> 16 & 0xFF
        ticket.cycles = self.read(Reg.DONE_CYCLES)
        ticket.buffer = memory[ticket.result_offset : ticket.result_offset + ticket.capacity]
        self.write(Reg.DONE_POP, 1)
        return ticket

    def run(self, job, capacity=None, **overrides):
        ticket = self.submit(job, capacity, **overrides)
        assert self.collect() is ticket
        return ticket

    def check(self, job, key=0):
        """Runs a job that must reach its core and come back whole."""
        ticket = self.run(job)
        assert (ticket.status, ticket.buffer) == (job.status, job.result(key))
        return ticket

    def variables(self):
        index = 0
        while self.sim("state", index, ctypes.byref(variable := Variable())) == 0:
            yield variable
            index += 1

    def view(self, name):
        """The bytes of one variable, which follow the simulation."""
        (found,) = (v for v in self.variables() if v.name.decode() == name)
        return (ctypes.c_uint8 * found.bytes).from_address(found.data)

    def keys(self, core):
        return list(struct.unpack("<4Q", self.state()[f"{core}.toy.keys"]))

    def state(self):
        return {v.name.decode(): ctypes.string_at(v.data, v.bytes) for v in self.variables()}
