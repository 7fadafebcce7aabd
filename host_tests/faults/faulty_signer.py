"""A design on RTL whose signer gets bits flipped or stuck, behind the public driver."""

import contextlib
import enum
import re
from typing import NamedTuple

from falcon_fpga import Accelerator, DeviceTimeoutError, FalconError

from host_tests.support.simulator import CYCLES_PER_SECOND, Simulator
from kat import reference
from kat.vectors import nist_vectors

TIMEOUT_SECONDS = 0.001
RELEASE = 2  # for falcon_sim_stick

# The memories in which every bit of every word is under parity.
PROTECTED = re.compile(
    r"sign0\.(\w+\.(group_|ring_|ledger_points|ledger_words|collected_pairs|seeds_words|running"
    r"|inverse)|(residues|points|words|integers|seeds|rounded|perturbation_seeds|key_stream"
    r"|perturbations)_\d\.memory)"
)
# The memories of constants, which only the bitstream writes.
TABLE = re.compile(r".*\.(k[A-Z]\w+|tangents)$")


class Outcome(enum.Enum):
    HARMLESS = "Harmless: the reference's signatures"
    PARITY = "Caught by parity"
    VERIFIER = "Caught by the verifier"
    OTHER_ERROR = "Caught by another error"
    TIMEOUT = "Caught by the time-out"
    DIFFERENT = "Valid, but different"
    INVALID = "Invalid, and released"


class Variable(NamedTuple):
    name: str
    number: int
    word_bits: int
    word_stride: int  # in bits
    words: int

    @property
    def bits(self):
        return self.word_bits * self.words

    def place(self, word, bit):
        """As falcon_sim_flip and falcon_sim_stick take it."""
        return self.number, word * self.word_stride + bit


def stride_of(word_bits):
    if word_bits > 64:
        return -(-word_bits // 32) * 32
    return max(8, 1 << (word_bits - 1).bit_length())


class FaultySimulator(Simulator):
    """`due` lists (edge, places): the bits to flip at that clock edge, the earliest first."""

    def __init__(self, library):
        super().__init__(library)
        self.due = []

    def wait(self, seconds):
        end = self.sim("edges") + round(seconds * CYCLES_PER_SECOND)
        while self.due and self.due[0][0] < end:
            if self.sim("wait_irq", max(0, self.due[0][0] - self.sim("edges"))):
                return True
            for place in self.due.pop(0)[1]:
                self.sim("flip", *place)
        return bool(self.sim("wait_irq", max(0, end - self.sim("edges"))))

    def storage(self, prefix):
        """The flip-flops and memories whose names begin so. A wire does not keep a flipped bit."""
        found = []
        for number, (name, view) in enumerate(self.variables().items()):
            if name.startswith(prefix) and self.sim("flip", number, 0):
                self.sim("flip", number, 0)
                stride = stride_of(bits := self.sim("word_bits", number))
                found.append(Variable(name, number, bits, stride, 8 * len(view) // stride))
        return found


class Session:
    """One of NIST's Falcon-512 keys, loaded, and messages enough to fill the signer."""

    def __init__(self, sim, hw, key_number):
        self.sim, self.hw = sim, hw
        self.vector = nist_vectors(512)[key_number % 100]
        self.signer = hw.load_key(self.vector.private_key)
        self.messages = self.filling(0)

    def filling(self, number):
        count = self.hw.info.sign_contexts
        return [b"%50d" % each for each in range(number * count, (number + 1) * count)]

    def sign(self, messages):
        """An outcome for each message."""
        try:
            results = self.hw.sign_many_seeded([(self.signer, m, m, None) for m in messages])
        except FalconError as error:
            # Only a batch's first error names its cause.
            results = [each if isinstance(each, bytes) else error for each in error.results]
        return [self.judge(*each) for each in zip(messages, results, strict=True)]

    def judge(self, message, result):
        if isinstance(result, bytes):
            if result == reference.sign(self.vector.private_key, message, message):
                return Outcome.HARMLESS
            is_valid = reference.verify(self.vector.public_key, message, result)
            return Outcome.DIFFERENT if is_valid else Outcome.INVALID
        if "parity" in str(result):
            return Outcome.PARITY
        if "withheld" in str(result):
            return Outcome.VERIFIER
        return Outcome.TIMEOUT if isinstance(result, DeviceTimeoutError) else Outcome.OTHER_ERROR

    def run(self, flips=()):
        """Signs the messages with (cycle, places) flipped: the worst outcome, and the cycles."""
        start = self.sim.sim("edges")
        self.sim.due = sorted((start + cycle, places) for cycle, places in flips)
        outcomes = self.sign(self.messages)
        self.sim.due = []
        return max(outcomes, key=list(Outcome).index), self.sim.sim("edges") - start

    def save(self):
        views = [view for name, view in self.sim.variables().items() if name.startswith("sign0.")]
        self._saved = [(view, bytes(view)) for view in views]
        self._any_bit = list(self.sim.variables()).index("sign0.job_0_head"), 0

    def restore(self):
        """Takes the idle signer back to save(), so that a harmless flip does no harm later."""
        for view, contents in self._saved:
            memoryview(view).cast("B")[:] = contents
        for _ in range(2):  # which brings the wires up to date
            self.sim.sim("flip", *self._any_bit)


@contextlib.contextmanager
def session(library, key_number=0, **options):
    sim = FaultySimulator(library)
    try:
        with Accelerator(sim, timeout=TIMEOUT_SECONDS, **options) as hw:
            try:
                yield Session(sim, hw, key_number)
            finally:
                sim.sim("stick", 0, 0, RELEASE)
        # A damaged address may well break a promise that the source made about sound ones.
        violation = sim.sim("violation")
        assert violation is None or b"DEPENDENCE" in violation, violation
    finally:
        sim.sim("destroy")
