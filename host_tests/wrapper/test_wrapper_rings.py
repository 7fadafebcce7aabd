"""The rings: results and order, the interrupt, rates, and bad counts and descriptors."""

import ctypes
import random
from collections import defaultdict

import pytest

from host_tests.wrapper.jobs import (
    BAD_RING_DOORBELL,
    IDLE,
    RING_WRITE_ERROR,
    WAS_RESET,
    Job,
    Op,
    Reg,
    Status,
    random_job,
)
from host_tests.wrapper.toy_device import QUEUE_DEPTH, Fault, ToyDevice
from host_tests.wrapper.toy_rings import DEPTH, WINDOW, Rings

SIGN = Job(Op.SIGN, bytes(50), nonce=bytes(40), seed=bytes(48), answer=(666, 0), overlaps=True)
VERIFY = Job(Op.VERIFY, bytes(50), key=bytes(897), signature=bytes(666), overlaps=True)
SLOW = Job(Op.GENERATE_KEYPAIR, overlaps=True, work=255)


def coalesce(device, completions, cycles):
    device.write(Reg.RING_INTERRUPT, completions | cycles << 16)


def by_core(jobs, tickets):
    lists = defaultdict(list)
    for ticket in tickets:
        lists[jobs[ticket].opcode, jobs[ticket].core].append(ticket)
    return lists


@pytest.mark.parametrize(("latency", "stalls"), [(0, 0), (30, 0), (1, 30), (300, 10), (30, 85)])
def test_full_rings_beside_a_full_queue_keep_each_cores_order(latency, stalls):
    rng = random.Random(latency + stalls)
    with ToyDevice(latency=latency, stalls=stalls, seed=rng.getrandbits(32)) as device:
        assert device.read(Reg.RING_CAPABILITIES) == WINDOW << 16 | DEPTH
        rings = Rings(device)
        coalesce(device, 20, 3000)
        ringed, queued, from_rings, from_queue = {}, {}, [], []
        while len(ringed) < 3 * DEPTH:
            while rings.written - rings.collected < DEPTH:
                job = random_job(rng)
                ringed[rings.add(job)] = job
            rings.ring()
            while len(queued) - len(from_queue) < QUEUE_DEPTH:
                job = random_job(rng)
                queued[device.submit(job)] = job
            from_rings += rings.round()
            device.write(Reg.IRQ_ENABLE, 1)
            from_queue += [device.collect() for _ in range(5)]
            device.write(Reg.IRQ_ENABLE, 2)
        from_rings += rings.drain()
        device.write(Reg.IRQ_ENABLE, 1)
        from_queue += [device.collect() for _ in range(len(queued) - len(from_queue))]
        for jobs, order in (ringed, from_rings), (queued, from_queue):
            assert by_core(jobs, order) == by_core(jobs, jobs)
            assert all((t.status, t.buffer) == (j.status, j.result()) for t, j in jobs.items())
        assert device.read(Reg.EVENTS) == 0
        assert device.read(Reg.STATUS) & IDLE


def test_the_counts_wrap_around():
    with ToyDevice() as device:
        rings = Rings(device)
        rings.written = rings.collected = 2**16 - 2 * DEPTH
        for variable in device.variables():
            owner, _, name = variable.name.decode().rpartition(".")
            counts = "submitted", "fetched", "finished", "posted", "collected"
            if owner == "wrapper.engine.rings" and name in counts:
                ctypes.c_uint16.from_address(variable.data).value = rings.written
        for _ in range(3):
            tickets = [rings.add(Job(Op.VERIFY)) for _ in range(100)]
            assert rings.drain() == tickets
        assert device.read(Reg.RING_PROGRESS) == 0x10001 * (300 - 2 * DEPTH)


def test_full_rings_leave_the_doorbell_its_places():
    with ToyDevice() as device:
        rings = Rings(device)
        slow = [rings.add(SLOW) for _ in range(DEPTH)]
        rings.ring()
        device.sim("run", 20_000)
        assert device.read(Reg.RING_PROGRESS) == WINDOW
        device.write(Reg.IRQ_ENABLE, 1)
        tickets = [device.submit(Job(Op.VERIFY, work=20)) for _ in range(QUEUE_DEPTH)]
        assert [device.collect() for _ in tickets] == tickets
        device.write(Reg.IRQ_ENABLE, 2)
        assert rings.drain() == slow


def test_a_slow_cores_backlog_holds_up_no_job_behind_it():
    with ToyDevice() as device:
        rings = Rings(device)
        alone = rings.check(VERIFY).cycles
        for _ in range(WINDOW - 1):
            rings.add(SLOW)
        rings.ring()
        device.sim("run", 20_000)
        for _ in range(DEPTH - WINDOW):
            ticket = rings.add(VERIFY)
            assert rings.round() == [ticket]
            assert ticket.cycles < alone + 20


def test_a_ring_job_costs_two_more_round_trips():
    def edges_until_irq(ring):
        ring()
        start = device.sim("write_edge")
        assert device.sim("wait_irq", 10_000)
        return device.sim("edges") - start

    with ToyDevice() as device:
        direct = edges_until_irq(lambda: device.submit(SIGN))
        device.collect()
        rings = Rings(device)
        rings.add(SIGN)
        extra = edges_until_irq(rings.ring) - direct
    print(f"{extra} cycles more")
    assert 60 < extra < 100


@pytest.mark.parametrize(
    ("jobs", "budget"),
    # Half of what the ZCU104's rates allow at 250 MHz: 330,000 and 200,000 a second.
    [([VERIFY], 757 // 2), ([SIGN], 1250 // 2)],
    ids=["verify", "sign"],
)
def test_the_wrapper_sustains_twice_the_boards_rates(jobs, budget):
    count = 200
    with ToyDevice() as device:
        rings = Rings(device)
        coalesce(device, 32, 65535)
        start, pending = device.sim("edges"), jobs * count
        while pending:
            while pending and rings.written - rings.collected < WINDOW:
                rings.add(pending.pop())
            rings.round()
        rings.drain()
        cycles = (device.sim("edges") - start) / count
    print(f"{cycles:.0f} cycles each")
    assert cycles < budget


def test_the_interrupt_waits_for_a_count_a_time_or_the_last_job():
    with ToyDevice() as device:
        rings = Rings(device)
        coalesce(device, 10, 5000)
        rings.add(SLOW)
        for _ in range(23):
            rings.add(Job(Op.VERIFY, work=10))
        assert [len(rings.round()), len(rings.round())] == [10, 10]
        start = device.sim("edges")
        assert len(rings.round()) == 3
        assert 5000 < device.sim("edges") - start < 5500
        coalesce(device, 10, 65535)
        (last,) = rings.round()
        assert device.sim("edges") - start < last.cycles
        device.write(Reg.IRQ_ENABLE, 1)
        assert not device.sim("wait_irq", 0)
        device.write(Reg.IRQ_ENABLE, 2)
        assert device.sim("wait_irq", 0)
        rings.ring()
        assert not device.sim("wait_irq", 1000)


def test_a_completion_may_be_collected_before_memory_acknowledges_it():
    with ToyDevice(latency=500) as device:
        rings = Rings(device)
        rings.add(VERIFY)
        rings.ring()
        while not rings.take():
            assert not device.sim("wait_irq", 50)
        rings.ring()
        assert not device.sim("wait_irq", 2000)
        assert device.read(Reg.EVENTS) == 0
        rings.check(VERIFY)


@pytest.mark.parametrize(
    ("submitted", "collected"),
    [(5 + DEPTH + 1, 5), (6, 6), (5, 5), (6, 4), (0xFFFF, 0xFFFF), (0x8006, 0x8005)],
)
def test_an_impossible_doorbell_is_flagged_and_ignored(submitted, collected):
    with ToyDevice() as device:
        rings = Rings(device)
        for _ in range(5):
            rings.check(SIGN)
        slow = rings.add(SLOW)
        rings.ring()
        rings.ring(submitted, collected)
        assert not device.sim("wait_irq", 1000)
        assert device.read(Reg.EVENTS) == BAD_RING_DOORBELL
        assert device.read(Reg.RING_PROGRESS) == 5 << 16 | 6
        good = rings.add(SIGN)
        assert rings.drain() == [good, slow]
        assert good.buffer == SIGN.result()


def test_the_rings_addresses_cannot_change_while_they_run():
    with ToyDevice() as device:
        rings = Rings(device)
        device.write(Reg.RING_CONTROL, 0)
        for register in range(Reg.SUBMISSION_ADDRESS_LOW, Reg.COMPLETION_ADDRESS_HIGH + 1, 4):
            device.write(register, 0)
        rings.check(SIGN)


@pytest.mark.parametrize(
    ("overrides", "status"),
    [
        ({"job_address": 4}, Status.BAD_ADDRESS),
        ({"result_address": 2**64 - 8}, Status.BAD_ADDRESS),
        ({"job_bytes": 0}, Status.JOB_LENGTH),
        ({"job_bytes": 2**32 - 8}, Status.JOB_LENGTH),
        ({"result_bytes": 16}, Status.RESULT_TOO_LARGE),
        ({"job_address": 0}, Status.BUS_READ_ERROR),
        ({"result_address": 0}, Status.BUS_WRITE_ERROR),
    ],
)
def test_a_descriptor_is_checked_as_a_doorbell_is(overrides, status):
    with ToyDevice() as device:
        rings = Rings(device)
        bad, good = rings.add(SIGN, **overrides), rings.add(SIGN)
        rings.drain()
        assert bad.status == status and bad.untouched
        assert good.buffer == SIGN.result()


@pytest.mark.parametrize("damage", [*range(4), "reserved byte"])
def test_a_damaged_descriptor_is_answered_with_its_number(damage):
    with ToyDevice() as device:
        rings = Rings(device)
        rings.check(SIGN)
        bad, good = rings.add(SIGN), rings.add(SIGN)
        device.tickets[1] = bad
        if damage == "reserved byte":
            device.store(rings.descriptor(1) + 31, b"\x80")
        else:
            device.sim("inject", Fault.READ_SLVERR, damage)
        assert rings.drain() == [bad, good]
        assert bad.status == Status.BAD_DESCRIPTOR and bad.untouched
        assert good.buffer == SIGN.result()


def test_a_completion_that_memory_refuses_is_written_again():
    with ToyDevice() as device:
        rings = Rings(device)
        tickets = [rings.add(Job(Op.VERIFY, work=20)) for _ in range(5)]
        device.sim("inject", Fault.WRITE_SLVERR, 1)
        rings.ring()
        assert device.sim("wait_irq", 1000)
        device.sim("run", 5000)
        assert (device.read(Reg.EVENTS), rings.take()) == (RING_WRITE_ERROR, [])
        device.write(Reg.EVENTS, RING_WRITE_ERROR)
        assert rings.drain() == tickets
        assert {ticket.status for ticket in tickets} == {Status.OK}


@pytest.mark.parametrize("stop", ["reset", "abort"])
def test_a_reset_or_abort_stops_the_rings_until_they_are_enabled_again(stop):
    with ToyDevice(stalls=10, size=1 << 22) as device:
        rings = Rings(device)
        for cycles in range(0, 4000, 97):
            load = Job(Op.LOAD_KEY, key=bytes([cycles % 256]))
            rings.check(load)
            for _ in range(20):
                rings.add(Job(**vars(SIGN) | {"work": 8}))
            rings.ring()
            device.sim("run", cycles)
            device.stop(stop)
            memory = bytes(device.memory[: device.used])
            rings.ring(1, 0)
            assert device.read(Reg.EVENTS) == WAS_RESET | BAD_RING_DOORBELL
            device.start()
            unchanged = device.memory[: device.used] == memory
            assert unchanged
            rings.enable()
            rings.check(SIGN, key=0)
