"""Whatever goes wrong during a check, OK with CHECKED is only for a signature that was accepted."""

import contextlib
import random

import pytest

from host_tests.wrapper.jobs import WAS_RESET, Reg, Status
from host_tests.wrapper.toy_checks import (
    ACCEPTED,
    LAST_PIECE_ONLY,
    REFUSED,
    Check,
    CheckingRings,
    outcome,
    signing,
)
from host_tests.wrapper.toy_device import Fault, ToyDevice
from scripts.generators.job_format import COMPLETION

SHORT = signing(message_bytes=20, answer=(30, 0), pace=LAST_PIECE_ONLY)
VERIFIER_PORT = "wrapper.engine.ports[5].port."


@pytest.mark.parametrize("fault", [Fault.READ_SLVERR, Fault.READ_DECERR])
def test_a_read_error_on_any_beat_fails_only_its_own_check(fault):
    signing_beats = len(SHORT.encode()) // 8
    check_beats = 4 + (24 + 32 + len(Check(SHORT).context) + 24) // 8
    with ToyDevice(stalls=10) as device:
        rings = CheckingRings(device).appoint_judge()
        for beat in range(signing_beats + check_beats):
            device.sim("inject", fault, 4 + beat)
            ticket = rings.run_checked(SHORT, key_bytes=24)
            assert outcome(ticket) == (Status.BUS_READ_ERROR, False)
            assert outcome(rings.run_checked(SHORT, key_bytes=24)) == ACCEPTED
        device.sim("inject", fault, 4 + signing_beats + check_beats)
        assert outcome(rings.run_checked(SHORT, key_bytes=24)) == ACCEPTED, "it reads no more"


def test_a_read_error_among_many_checks_hits_one():
    with ToyDevice(stalls=10, size=1 << 21) as device:
        rings = CheckingRings(device).appoint_judge(work=3)
        for beat in range(100, 500, 7):
            device.sim("inject", Fault.READ_SLVERR, beat)
            tickets = [rings.add_checked(SHORT, key_bytes=24) for _ in range(8)]
            # A descriptor that cannot be read is answered with its number.
            device.tickets |= {rings.written - 8 + i: ticket for i, ticket in enumerate(tickets)}
            rings.drain()
            (failed,) = (outcome(ticket) for ticket in tickets if outcome(ticket) != ACCEPTED)
            assert failed in {(Status.BUS_READ_ERROR, False), (Status.BAD_DESCRIPTOR, False)}


def test_a_signature_that_memory_refuses_is_not_checked():
    with ToyDevice() as device:
        rings = CheckingRings(device).appoint_judge()
        for beat in range(len(SHORT.result()) // 8):
            device.sim("inject", Fault.WRITE_SLVERR, beat)
            assert outcome(rings.run_checked(SHORT)) == (Status.BUS_WRITE_ERROR, False)


def test_a_key_outside_memory_is_a_read_error():
    with ToyDevice() as device:
        rings = CheckingRings(device).appoint_judge()
        for offset in 2**31 - 8, 2**31:
            ticket = rings.run_checked(SHORT, check_key_offset=offset)
            assert outcome(ticket) == (Status.BUS_READ_ERROR, False)


def run_until_signed(rings, ticket, job):
    """Returns once memory holds the result, and before it has acknowledged that."""
    rings.ring()
    device, result = rings.device, job.result()
    for _ in range(10_000):
        if device.memory[ticket.result_offset :][: len(result)] == result:
            return
        device.sim("run", 8)
    raise AssertionError("no result")


@pytest.mark.parametrize(
    ("where", "byte"),
    [
        *(("result_offset", byte) for byte in (*range(9), 37)),  # all of the header; the signature
        *(("job_offset", byte) for byte in (0, 1, 3, 8, 12, 64)),  # the header; the message
        ("job_offset", len(SHORT.encode())),  # the context
        ("key_offset", 896),
    ],
)
def test_the_check_is_of_what_memory_holds_after_signing(where, byte):
    with ToyDevice() as device:
        rings = CheckingRings(device).appoint_judge()
        ticket = rings.add_checked(SHORT)
        run_until_signed(rings, ticket, SHORT)
        offset = getattr(ticket, where) + byte
        device.store(offset, bytes([device.memory[offset] ^ 1]))
        rings.drain()
        assert outcome(ticket) == REFUSED


@pytest.mark.parametrize("length", [0, 33, 65535])
def test_a_check_reads_nothing_beyond_the_result_buffer(length):
    """This verifier accepts anything."""
    with ToyDevice() as device:
        rings = CheckingRings(device)
        ticket = rings.add_checked(SHORT)
        run_until_signed(rings, ticket, SHORT)
        device.store(ticket.result_offset + 4, length.to_bytes(2, "little"))
        rings.drain()
        assert outcome(ticket) == REFUSED


@pytest.mark.parametrize("stop", ["reset", "abort"])
def test_a_reset_or_abort_at_any_point_of_a_check_drops_it(stop):
    with ToyDevice(stalls=10, size=1 << 22) as device:
        rings = CheckingRings(device).appoint_judge()
        for cycles in range(0, 1100, 5):
            for number in range(2):
                rings.add_checked(signing(number, answer=(100, 0)), key_bytes=100)
            rings.ring()
            device.sim("run", cycles)
            device.stop(stop)
            assert device.read(Reg.EVENTS) == WAS_RESET
            finished = len(rings.take())
            device.start()
            assert not rings.take()
            rings.enable()
            assert outcome(rings.run_checked(SHORT, key_bytes=24)) == ACCEPTED
        assert finished == 2


def test_a_checked_signature_leaves_no_seed_or_message_in_the_wrapper():
    states = []
    for secret in 1, 2:
        with ToyDevice() as device:
            rings = CheckingRings(device).appoint_judge()
            rings.add_checked(signing(secret))
            assert list(map(outcome, rings.round())) == [ACCEPTED]
            states.append(device.state())
    names = [n for n in states[0] if n.startswith("wrapper.") and states[0][n] != states[1][n]]
    assert [name for name in names if "result_" not in name] == []


@contextlib.contextmanager
def stuck(device, name, bit, value):
    device.sim("stick", list(device.state()).index(name), bit, value)
    yield
    device.sim("stick", 0, 0, 2)


def test_a_word_that_the_verifiers_buffer_damages_fails_the_check():
    """The bit that sticks is the parity itself, so the verifier accepts."""
    with ToyDevice() as device:
        rings = CheckingRings(device).appoint_judge()
        with stuck(device, VERIFIER_PORT + "buffer.words", 3 * 96 + 64, 1):
            outcomes = {outcome(rings.run_checked(signing(number))) for number in range(4)}
        assert outcomes - {ACCEPTED} == {(Status.BUS_READ_ERROR, False)}


@pytest.mark.parametrize(
    "name", ["wrapper.engine.writer.core_status", VERIFIER_PORT + "written_status"]
)
def test_a_refusal_that_loses_its_one_bit_stays_a_refusal(name):
    with ToyDevice() as device:
        rings = CheckingRings(device).appoint_judge(Status.SIGNATURE_HEADER)
        with stuck(device, name, Status.SIGNATURE_HEADER.bit_length() - 1, 0):
            assert outcome(rings.run_checked(SHORT, is_valid=False)) == REFUSED


def test_a_witness_alone_passes_no_signature():
    with ToyDevice() as device:
        rings = CheckingRings(device).appoint_judge()
        with stuck(device, VERIFIER_PORT + "checks.witness.says_ok", 0, 1):
            assert rings.run_checked(SHORT, is_valid=False).status == Status.CHECK_FAILED


@pytest.mark.parametrize("name", ["rings.descriptor", "job_table.records.words"])
def test_a_flipped_address_passes_no_signature_of_another_message(name):
    """The other message's job, key and result buffer all suit each other."""
    with ToyDevice() as device:
        rings = CheckingRings(device)
        ticket = rings.add_checked(SHORT)
        device.store(ticket.job_offset ^ 1 << 15, signing(1, 20, answer=(30, 0)).encode())
        index = list(device.state()).index(f"wrapper.engine.{name}")
        offered = device.view("wrapper.engine.ring_offers")
        rings.ring()
        while not offered[0]:
            device.sim("run", 1)
        if name == "rings.descriptor":
            assert device.sim("flip", index, 15)
        else:
            device.sim("run", 1)
            assert device.sim("flip", index, 15 - 3 + 29)  # above the length, and in words
        rings.drain()
        assert ticket.buffer == signing(1, 20, answer=(30, 0)).result()
        assert outcome(ticket) == REFUSED


def control_bits(device):
    """The low bits of each register on the way from a signer to the completion, and of the first
    words of each memory. Wider ones hold data and addresses."""
    parts = "writer.", "dispatcher.", "reader.", "job_table.", "ports[3].port."
    for index, variable in enumerate(device.variables()):
        name, width = variable.name.decode(), device.sim("word_bits", index)
        if not name.removeprefix("wrapper.engine.").startswith(parts) or width > 16:
            continue
        stride = 8 if width <= 8 else 16
        for word in range(min(8 * variable.bytes // stride, 8)):
            yield from ((name, index, word * stride + bit) for bit in range(width))


def passed_after_flip(index, bit, moment):
    """For six signatures, of which the odd ones are bad: the numbers of those that pass."""
    device = ToyDevice(latency=2, size=1 << 15, cores="s1k1v2r")
    rings = CheckingRings(device)
    for core in range(2):  # a flip can send a check to the other one
        rings.appoint_judge(Status.SIGNATURE_HEADER, work=6, core=core)
    for number in range(6):
        job = signing(number, 8, answer=(8, 0))
        rings.add_checked(job, key_bytes=8, is_valid=number % 2 == 0, tag=number)
    rings.ring()
    device.sim("run", moment)
    is_register = device.sim("flip", index, bit)
    device.sim("run", 1500)
    device.sim("destroy")
    ring = device.memory[rings.completions + 16 :]
    entries = [COMPLETION.unpack(ring[8 * i : 8 * i + 8]) for i in range(12)]
    passed = {e["tag"] for e in entries if (e["status"], e["checked"]) == ACCEPTED}
    return passed if is_register else None


def test_no_flipped_bit_gives_a_signature_the_verdict_of_its_neighbour():
    """A flip may lose jobs, or hang the wrapper."""
    rng, good, harmful = random.Random(1), {0, 2, 4}, 0
    with ToyDevice(cores="s1k1v2r") as device:
        bits = list(control_bits(device))
    for name, index, bit in bits:
        for moment in rng.sample(range(150, 700), 2):
            if (passed := passed_after_flip(index, bit, moment)) is None:
                break
            assert passed <= good, (name, bit, moment)
            harmful += passed != good
    print(f"{harmful} flips of {len(bits)} bits lost a good signature")
    assert 100 < harmful < len(bits)


def test_words_that_slip_into_a_verifier_shift_no_verdict():
    """The core answers three zeros as a job, so the bad signature meets the good one's verdict."""
    with ToyDevice() as device:
        rings = CheckingRings(device).appoint_judge()
        for count in "granted", "received":
            device.view(VERIFIER_PORT + count)[0] += 3
        tickets = [rings.add_checked(SHORT, is_valid=is_valid) for is_valid in (True, False)]
        rings.drain()
        assert list(map(outcome, tickets)) == [REFUSED, REFUSED]
