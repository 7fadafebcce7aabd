"""Mixed jobs, a tenth of them bad: every answer is right, and memory does not grow."""

import ctypes
import gc
import random
import re
from pathlib import Path

import pytest
from falcon_fpga import Accelerator, InvalidKeyError, JobError

from host_tests.driver.support import FORMATS, flipped, resign, vector
from host_tests.support.raw_jobs import JOB, pack_job
from kat import reference


class MallocInfo(ctypes.Structure):
    _fields_ = (("counters", ctypes.c_size_t * 10),)


def allocated_bytes():
    gc.collect()
    mallinfo2 = ctypes.CDLL(None).mallinfo2
    mallinfo2.restype = MallocInfo
    counters = mallinfo2().counters
    from_malloc = counters[4] + counters[7]  # hblkhd and uordblks: mapped, and in the heap
    secret_kib = re.search(r"VmLck:\s+(\d+)", Path("/proc/self/status").read_text())[1]
    return from_malloc + 1024 * int(secret_kib)


class Mix:
    def __init__(self, hw):
        self.hw, self.rng = hw, random.Random(6)
        self.keys = [vector(512, 3), vector(512, 4), vector(1024, 5)]
        self.signers = {known: hw.load_key(known.private_key) for known in self.keys}

    def step(self):
        good = {self.sign: 30, self.verify: 35, self.loopback: 10, self.reload: 7, self.stream: 4}
        good |= {self.batch: 3, self.generate: 1}
        bad = {self.bad_key: 3, self.bad_signature: 4, self.bad_job: 3}
        weights = good | bad
        (job,) = self.rng.choices(list(weights), list(weights.values()))
        job(self.rng.choice(self.keys))

    def sign(self, known):
        assert resign(self.signers[known], known)

    def verify(self, known):
        assert self.hw.verify(known.public_key, known.message, known.signature)

    def loopback(self, _):
        data = self.rng.randbytes(self.rng.randrange(5000))
        assert self.hw.loopback(data) == data

    def reload(self, known):
        if self.rng.random() < 0.5:  # otherwise it is merely dropped
            self.signers[known].close()
        self.signers[known] = self.hw.load_key(known.private_key)
        assert self.signers[known].public_key == known.public_key

    def stream(self, known):
        message, format = self.rng.randbytes(self.rng.randrange(50_000)), self.rng.choice(FORMATS)
        stream = self.signers[known].sign_stream(format)
        stream.update(message)
        assert reference.verify(known.public_key, message, stream.final(), format)

    def batch(self, known):
        messages = [b"one", b"two"]
        signatures = self.signers[known].sign_many(messages)
        triples = zip([known.public_key] * 2, messages, signatures, strict=True)
        assert self.hw.verify_many(triples) == [True, True]

    def generate(self, known):
        assert (
            self.hw.generate_keypair(known.degree, known.key_seed).private_key == known.private_key
        )

    def bad_key(self, known):
        with pytest.raises(InvalidKeyError):
            self.hw.load_key(flipped(known.private_key, self.rng.randrange(1281)))

    def bad_signature(self, known):
        signature = flipped(known.signature, self.rng.randrange(600))
        assert not self.hw.verify(known.public_key, known.message, signature)

    def bad_job(self, known):
        opcode = self.rng.choice([JOB.OP_SIGN, JOB.OP_GENERATE_KEYPAIR, JOB.OP_VERIFY, 0x77])
        with pytest.raises(JobError):
            self.hw.run_job(pack_job(opcode, flags=0x80, message=known.message))


@pytest.mark.parametrize(
    ("design", "jobs"),
    [
        ("model", 1000),
        pytest.param("model", 10_000, marks=pytest.mark.slow),
        pytest.param("rtl", 300, marks=pytest.mark.slow),
    ],
)
def test_soak(design, jobs):
    with Accelerator(design) as hw:
        mix = Mix(hw)
        for _ in range(jobs // 5):
            mix.step()
        before = allocated_bytes()
        for _ in range(jobs - jobs // 5):
            mix.step()
        growth = allocated_bytes() - before
    print(f"growth: {growth} bytes")
    assert growth < 64_000  # one stream, or a few signers, awaiting their finalizers
