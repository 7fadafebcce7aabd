"""The job that the wrapper makes for a check is one that the real verifier understands."""

import pytest

from host_tests.support.raw_jobs import JOB, WHOLE, pack_job
from host_tests.wrapper.jobs import ROOT, Op, Status, padded
from host_tests.wrapper.toy_checks import ACCEPTED, REFUSED, outcome
from host_tests.wrapper.toy_device import ToyDevice
from host_tests.wrapper.toy_rings import Rings
from kat.vectors import nist_vectors
from scripts.generators.job_format import RESULT


class Encoded(bytes):
    def encode(self):
        return bytes(self)


@pytest.fixture(scope="module")
def known():
    return nist_vectors(512)[0]


@pytest.fixture(scope="module")
def run(known):
    with ToyDevice(library=ROOT / "build/sim/libfalcon_sim_s1k1v1.so") as device:
        rings = Rings(device)

        def run(opcode, public_key=b"", behind=b"", **fields):
            key = device.address + device.put(padded(public_key))
            job = Encoded(pack_job(opcode, **fields))
            ticket, description = device.place(job, 2048, behind)
            if public_key:
                description["check_key_offset"] = (key - description["job_address"]) % 2**32
                description["check_key_bytes"] = len(public_key)
            rings.describe(ticket, description)
            rings.drain()
            return outcome(ticket), ticket.buffer[8:][: RESULT.unpack(ticket.buffer)["first_bytes"]]

        assert run(Op.LOAD_KEY, key=known.private_key, key_handle=1)[1] == known.public_key
        yield run


def ending(known):
    form = getattr(JOB, f"FORMAT_{known.format.upper()}")
    return {"seed": known.sign_seed, "format": form, "key_handle": 1}


def test_nists_signature_passes_under_its_own_key_only(run, known):
    job = {"flags": WHOLE, "nonce": known.nonce, "message": known.message, **ending(known)}
    assert run(Op.SIGN, known.public_key, **job) == (ACCEPTED, known.signature)
    assert run(Op.SIGN, nist_vectors(512)[1].public_key, **job)[0] == REFUSED


def test_a_last_piece_is_checked_with_the_verifiers_own_context(run, known):
    def context_of(opcode, message, **fields):
        answer, context = run(opcode, flags=JOB.FLAG_FIRST_PIECE, message=message, **fields)
        assert answer == (Status.OK, False)
        return context

    head, tail = known.message[:16], known.message[16:]
    job = {"flags": JOB.FLAG_LAST_PIECE, "message": tail, **ending(known)}
    job["context"] = context_of(Op.SIGN, head, nonce=known.nonce)
    right, wrong = (context_of(Op.VERIFY, m, signature=known.signature) for m in (head, bytes(16)))
    assert run(Op.SIGN, known.public_key, right, **job) == (ACCEPTED, known.signature)
    assert run(Op.SIGN, known.public_key, wrong, **job)[0] == REFUSED
