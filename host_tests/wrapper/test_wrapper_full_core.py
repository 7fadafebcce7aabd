"""Many jobs inside one core: they overlap, and a fault still hits only its own job."""

import random

import pytest

from host_tests.wrapper.jobs import Job, Op, Status
from host_tests.wrapper.toy_device import Fault, ToyDevice
from host_tests.wrapper.toy_rings import WINDOW, Rings


def sign(number, work=20, slot=0):
    message = random.Random(number).randbytes(100)
    return Job(Op.SIGN, message, answer=(100, 0), work=work, slot=slot, overlaps=True)


def test_a_core_is_given_many_jobs_at_once():
    with ToyDevice() as device:
        rings = Rings(device)
        tickets = [rings.add(sign(i, work=200)) for i in range(WINDOW)]
        assert rings.drain() == tickets
        assert [ticket.buffer for ticket in tickets] == [
            sign(i, work=200).result() for i in range(WINDOW)
        ]
        assert max(ticket.cycles for ticket in tickets) < 1.2 * 200 * 256


@pytest.mark.parametrize(("opcode", "most"), [(Op.SIGN, 128), (Op.GENERATE_KEYPAIR, 32)])
def test_a_core_is_given_no_more_jobs_than_its_port_can_list(opcode, most):
    jobs = [
        Job(opcode, bytes([i]), answer=(8, 0), work=255, overlaps=True) for i in range(most + 9)
    ]
    with ToyDevice(cores="s2k1v2d") as device:
        rings = Rings(device)
        tickets = [rings.add(job) for job in jobs]
        assert rings.drain() == tickets
        assert [ticket.buffer for ticket in tickets] == [job.result() for job in jobs]
        assert sum(ticket.cycles < 1.5 * 255 * 256 for ticket in tickets) == most


@pytest.mark.parametrize(
    ("fault", "status"),
    [(Fault.READ_SLVERR, Status.BUS_READ_ERROR), (Fault.WRITE_SLVERR, Status.BUS_WRITE_ERROR)],
)
def test_a_bus_error_in_a_full_core_hits_one_job(fault, status):
    jobs, hit = [sign(i, work=4) for i in range(12)], set()
    with ToyDevice(stalls=10) as device:
        for beat in range(0, 12 * 14, 3):
            device.sim("inject", fault, beat)
            tickets = [device.submit(job) for job in jobs]
            for _ in jobs:
                device.collect()
            (bad,) = (i for i, ticket in enumerate(tickets) if ticket.status != Status.OK)
            assert tickets[bad].status == status
            assert tickets[bad].untouched or fault == Fault.WRITE_SLVERR
            assert all(tickets[i].buffer == jobs[i].result() for i in range(12) if i != bad)
            hit.add(bad)
    assert len(hit) >= 10


def test_a_failed_load_in_a_full_core_wipes_its_own_slot_before_the_next_job():
    loads = [Job(Op.LOAD_KEY, key=bytes([slot]), answer=(8, 0), slot=slot) for slot in (1, 2)]
    keys = {load.slot: load.digest() for load in loads}
    jobs = [sign(i, slot=1 + i % 2) for i in range(20)]
    with ToyDevice() as device:
        rings = Rings(device)
        for load in loads:
            rings.check(load)
        before = [rings.add(job) for job in jobs]
        failed = rings.add(Job(**vars(loads[1]) | {"overlaps": True}), result_address=0)
        after = [rings.add(job) for job in jobs]
        assert rings.drain() == [*before, failed, *after]
        assert failed.status == Status.BUS_WRITE_ERROR
        assert [t.buffer for t in before] == [job.result(keys[job.slot]) for job in jobs]
        keys[2] = 0
        assert [t.buffer for t in after] == [job.result(keys[job.slot]) for job in jobs]


@pytest.mark.parametrize(
    ("buffer", "status"), [("port", Status.BUS_READ_ERROR), ("writer", Status.BUS_WRITE_ERROR)]
)
def test_a_word_that_a_buffer_damages_is_an_error(buffer, status):
    """The bit that sticks is the parity itself, so a toy core still understands its jobs."""
    load = Job(Op.LOAD_KEY, key=random.Random(1).randbytes(1000), answer=(1000, 0))
    with ToyDevice(cores="s1k1v2r") as device:
        names = list(device.state())
        buffers = [n for n in names if buffer in n and n.endswith("buffer.words")]
        for name in buffers:
            device.sim("stick", names.index(name), 3 * 96 + 64, 1)
            tickets = [device.run(load) for _ in range(4)]
            device.sim("stick", 0, 0, 2)
            if failed := [ticket.status for ticket in tickets if ticket.status != Status.OK]:
                break
        assert set(failed) == {status}
        device.check(Job(Op.ZEROIZE))
        device.check(load)
