"""Software's side of the rings of a ToyDevice."""

from host_tests.wrapper.jobs import Reg
from host_tests.wrapper.toy_device import TIMEOUT_CYCLES
from scripts.generators.job_format import COMPLETION, DESCRIPTOR

DEPTH, WINDOW = 128, 112
PAGE = 4096
DESCRIPTOR_BYTES = 8 * DESCRIPTOR.words
RING_IRQ = 2


class Rings:
    def __init__(self, device):
        self.device = device
        self.depth = device.read(Reg.RING_CAPABILITIES) & 0xFFFF
        first = device.allocate(2 * PAGE + DESCRIPTOR_BYTES * self.depth)
        self.submissions = first + -(device.address + first) % PAGE
        self.completions = self.submissions + DESCRIPTOR_BYTES * self.depth
        device.buffers.append((self.completions, 8 * self.depth))
        self.enable()

    def enable(self):
        device = self.device
        self.written = self.collected = 0
        device.store(self.completions, bytes(8 * self.depth))
        for low, offset in (
            (Reg.SUBMISSION_ADDRESS_LOW, self.submissions),
            (Reg.COMPLETION_ADDRESS_LOW, self.completions),
        ):
            device.write(low, device.address + offset & 0xFFFFFFFF)
            device.write(low + 4, device.address + offset >> 32)
        device.write(Reg.RING_CONTROL, 1)
        device.write(Reg.IRQ_ENABLE, RING_IRQ)

    def descriptor(self, number):
        return self.submissions + DESCRIPTOR_BYTES * (number % self.depth)

    def add(self, job, capacity=None, **overrides):
        """Writes a descriptor, without ringing."""
        return self.describe(*self.device.place(job, capacity, **overrides))

    def describe(self, ticket, description):
        self.device.store(self.descriptor(self.written), DESCRIPTOR.pack(**description))
        self.written += 1
        return ticket

    def ring(self, submitted=None, collected=None):
        submitted = self.written if submitted is None else submitted
        collected = self.collected if collected is None else collected
        self.device.write(Reg.RING_DOORBELL, submitted & 0xFFFF | (collected & 0xFFFF) << 16)
        self.device.sim("run", 4)  # for irq to fall

    def take(self):
        """The tickets of the completions that are in memory now."""
        memory, tickets = self.device.memory, []
        while True:
            offset = self.completions + 8 * (self.collected % self.depth)
            entry = COMPLETION.unpack(memory[offset : offset + 8])
            if entry["phase"] == self.collected // self.depth % 2:
                return tickets
            ticket = self.device.tickets.pop(entry["tag"])
            ticket.status, ticket.cycles = entry["status"], entry["cycles"]
            ticket.checked = bool(entry["checked"])
            ticket.buffer = bytes(
                memory[ticket.result_offset : ticket.result_offset + ticket.capacity]
            )
            tickets.append(ticket)
            self.collected += 1

    def round(self):
        """One doorbell and one interrupt."""
        self.ring()
        assert self.device.sim("wait_irq", TIMEOUT_CYCLES), "no interrupt"
        tickets = self.take()
        assert tickets, "an interrupt without a completion"
        return tickets

    def drain(self):
        tickets = []
        while self.collected != self.written:
            tickets += self.round()
        self.ring()
        return tickets

    def check(self, job, key=0):
        ticket = self.add(job)
        assert self.drain() == [ticket]
        assert (ticket.status, ticket.buffer) == (job.status, job.result(key))
        return ticket
