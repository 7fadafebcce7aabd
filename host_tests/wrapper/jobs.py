"""Builds jobs for the wrapper's tests, and predicts what the cores in toy_cores.sv answer."""

import re
import struct
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from scripts.generators.job_format import ENUMS, HEADER, RESULT, SECTIONS

ROOT = Path(__file__).parents[2]
Op = IntEnum("Op", ENUMS["opcode"])
Status = IntEnum("Status", ENUMS["status"])

Reg = IntEnum(
    "Reg",
    {
        name.upper(): int(offset, 0)
        for name, offset in re.findall(
            r"(\w+) @ (0x\w+)", (ROOT / "rtl_wrappers/falcon_regs.rdl").read_text()
        )
    },
)

IDLE, BUS_IDLE, BUS_STALLED, ABORTING = 1, 2, 4, 8
WAS_RESET, QUEUE_FULL, BAD_RING_DOORBELL, RING_WRITE_ERROR, IDLE_TIMEOUT = 1, 2, 4, 8, 16
DONE_VALID = 1 << 31
FENCE = b"\xa5"
WORD_MASK = 2**64 - 1
WHOLE = ENUMS["flag"]["FIRST_PIECE"] | ENUMS["flag"]["LAST_PIECE"]


def padded(section, filler=b"\0"):
    return section + filler * (-len(section) % 8)


def digest_of(opcode, words):
    digest = opcode >> 4
    for (word,) in struct.iter_unpack("<Q", words):
        digest = digest * 3 + word & WORD_MASK
    return digest


@dataclass
class Job:
    opcode: int
    message: bytes = b""
    core: int = 0
    version: int = 1
    key: bytes = b""
    signature: bytes = b""
    context: bytes = b""
    nonce: bytes = b""
    seed: bytes = b""
    # What a toy core is told to do.
    answer: tuple[int, int] = (0, 0)
    status: int = 0
    work: int = 0
    pace: int = 0
    slot: int = 0
    early: bool = False
    overlaps: bool = False

    def encode(self):
        sections = {name: getattr(self, name) for name in SECTIONS}
        pace = self.pace if self.opcode == Op.LOOPBACK else self.pace ^ WHOLE
        header = HEADER.pack(
            version=self.version,
            opcode=self.opcode,
            core=self.core,
            flags=pace | self.slot << 4 | self.early << 6 | self.overlaps << 7,
            key_handle=self.answer[0] | self.answer[1] << 16,
            format=self.work,
            logn=self.status,
            **{f"{name}_bytes": len(section) for name, section in sections.items()},
        )
        return header + b"".join(padded(section, b"\xee") for section in sections.values())

    def digest(self):
        return digest_of(self.opcode, self.encode()[: 24 if self.early else None])

    def result(self, key=0):
        """The result from a core that holds `key`, which is the digest of its last LOAD_KEY."""
        if self.opcode == Op.LOOPBACK:
            return RESULT.pack(first_bytes=len(self.message)) + padded(self.message)
        words = sum((length + 7) // 8 for length in self.answer)
        start = self.digest() + key
        body = [start + i & WORD_MASK for i in range(1, words + 1)]
        first, second = self.answer
        header = RESULT.pack(status=self.status, first_bytes=first, second_bytes=second)
        return header + struct.pack(f"<{words}Q", *body)


def doorbell_writes(job_address, job_bytes, result_address, result_bytes, tag):
    """The register writes that queue a job."""
    return [
        (Reg.JOB_ADDRESS_LOW, job_address & 0xFFFFFFFF),
        (Reg.JOB_ADDRESS_HIGH, job_address >> 32),
        (Reg.JOB_BYTES, job_bytes),
        (Reg.RESULT_ADDRESS_LOW, result_address & 0xFFFFFFFF),
        (Reg.RESULT_ADDRESS_HIGH, result_address >> 32),
        (Reg.RESULT_BYTES, result_bytes),
        (Reg.DOORBELL, tag),
    ]


def random_job(rng, signers=3, longest=400):
    """A good job for any core of a design with one key generator and one verifier."""

    def section():
        return rng.randbytes(rng.choice([0, rng.randrange(20), rng.randrange(longest)]))

    opcode = rng.choice([Op.LOOPBACK, Op.SIGN, Op.SIGN, Op.GENERATE_KEYPAIR, Op.VERIFY])
    if opcode == Op.LOOPBACK:
        return Job(opcode, section())
    return Job(
        opcode,
        core=rng.randrange(signers) if opcode == Op.SIGN else 0,
        **{name: section() for name in ("message", "key", "signature", "context", "nonce", "seed")},
        answer=(len(section()), len(section())),
        status=rng.choice([Status.OK, Status.SIGNATURE_MISMATCH]),
        work=rng.randrange(8),
        overlaps=rng.random() < 0.5,
        early=rng.random() < 0.1,
        pace=rng.choice([0, 0, 1, 3]),
    )
