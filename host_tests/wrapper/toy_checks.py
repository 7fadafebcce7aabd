"""Signatures to be checked, with keys that make a toy judge accept exactly the right VERIFY job."""

import random
from dataclasses import dataclass

from host_tests.wrapper.jobs import WHOLE, WORD_MASK, Job, Op, Status, digest_of, padded
from host_tests.wrapper.toy_rings import Rings
from scripts.generators.job_format import ENUMS, HEADER

JUDGE = 0x3F
CONTEXT_BYTES = ENUMS["layout"]["CONTEXT_BYTES"]
# A toy's pace is its piece flags, inverted.
LAST_PIECE_ONLY, FIRST_PIECE_ONLY = (
    WHOLE ^ ENUMS["flag"][name] for name in ("LAST_PIECE", "FIRST_PIECE")
)
ACCEPTED, REFUSED = (Status.OK, True), (Status.CHECK_FAILED, False)


def signing(number=0, message_bytes=50, **changes):
    data = random.Random(number).randbytes
    sections = {"message": data(message_bytes), "nonce": data(40), "seed": data(48)}
    return Job(Op.SIGN, **sections | {"answer": (666, 0), "overlaps": True} | changes)


def outcome(ticket):
    return ticket.status, ticket.checked


@dataclass
class Check:
    job: Job
    key_bytes: int = 897
    is_valid: bool = True

    @property
    def context(self):
        """The verifier's own."""
        is_whole = not self.job.pace & LAST_PIECE_ONLY
        return b"" if is_whole else random.Random(self.job.message).randbytes(CONTEXT_BYTES)

    @property
    def key(self):
        """Its first word brings the digest of the VERIFY to zero."""
        job = self.job
        header = HEADER.pack(
            version=1,
            opcode=Op.VERIFY,
            flags=~job.pace & WHOLE,
            format=job.work,
            key_bytes=self.key_bytes,
            signature_bytes=job.answer[0],
            context_bytes=len(self.context),
            message_bytes=len(job.message),
        )
        key = padded(random.Random(self.key_bytes).randbytes(self.key_bytes))[8:]
        rest = key + job.result()[8:] + self.context + padded(job.message, b"\xee")
        digest = digest_of(Op.VERIFY, header + bytes(8) + rest)
        first = -digest * pow(3, -len(rest) // 8, 2**64) + (not self.is_valid) & WORD_MASK
        return first.to_bytes(8, "little") + key

    def fields(self, key_offset):
        return {"check_key_bytes": self.key_bytes, "check_key_offset": key_offset % 2**32}


class CheckingRings(Rings):
    def appoint_judge(self, refusal=Status.SIGNATURE_MISMATCH, work=0, core=0):
        self.check(Job(JUDGE, status=refusal, work=work, core=core))
        return self

    def add_checked(self, job, key_first=False, key_bytes=897, is_valid=True, **overrides):
        """The ticket also says where the job and the key are."""
        device, check = self.device, Check(job, key_bytes, is_valid)
        key = device.put(check.key) if key_first else None
        ticket, description = device.place(job, behind=check.context, **overrides)
        ticket.key_offset = key or device.put(check.key)
        ticket.job_offset = description["job_address"] - device.address
        fields = check.fields(ticket.key_offset - ticket.job_offset)
        return self.describe(ticket, fields | description)

    def run_checked(self, job, **options):
        ticket = self.add_checked(job, **options)
        assert self.drain() == [ticket]
        return ticket
