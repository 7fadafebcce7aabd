"""Bad jobs and bus faults: each gets its status, writes nothing astray, and the next job works."""

import random

import pytest

from host_tests.wrapper.jobs import (
    ABORTING,
    BUS_IDLE,
    BUS_STALLED,
    FENCE,
    IDLE,
    QUEUE_FULL,
    WAS_RESET,
    Job,
    Op,
    Reg,
    Status,
)
from host_tests.wrapper.toy_device import QUEUE_DEPTH, SIGNERS, Fault, ToyDevice

TOP = 2**64
MESSAGE = random.Random(0).randbytes(700)
SIGN = Job(Op.SIGN, MESSAGE, seed=MESSAGE[:48], answer=(300, 20))
LOAD = Job(Op.LOAD_KEY, key=MESSAGE, answer=(200, 0))
LOOPBACK = Job(Op.LOOPBACK, MESSAGE)


def beats(data):
    return len(data) // 8


@pytest.mark.parametrize(
    ("job", "overrides", "status"),
    [
        *((SIGN, {"job_address": 1 << bit}, Status.BAD_ADDRESS) for bit in range(3)),
        *((SIGN, {"result_address": 1 << bit}, Status.BAD_ADDRESS) for bit in range(3)),
        (SIGN, {"job_address": TOP - len(SIGN.encode()) + 8}, Status.BAD_ADDRESS),
        (SIGN, {"result_address": TOP - len(SIGN.result()) + 8}, Status.BAD_ADDRESS),
        (SIGN, {"result_address": TOP - 2**31, "result_bytes": 2**32 - 1}, Status.BAD_ADDRESS),
        *((SIGN, {"job_bytes": size}, Status.JOB_LENGTH) for size in (0, 16, 24, 2**32 - 8)),
        *((SIGN, {"job_bytes": len(SIGN.encode()) + d}, Status.JOB_LENGTH) for d in (-8, 1, 8)),
        (SIGN, {"result_bytes": 0}, Status.RESULT_TOO_LARGE),
        (Job(Op.VERIFY), {"result_bytes": 7}, Status.RESULT_TOO_LARGE),
        (SIGN, {"result_bytes": len(SIGN.result()) - 1}, Status.RESULT_TOO_LARGE),
        (LOOPBACK, {"result_bytes": 8}, Status.RESULT_TOO_LARGE),
        (SIGN, {"job_address": 0}, Status.BUS_READ_ERROR),
        (SIGN, {"result_address": 0}, Status.BUS_WRITE_ERROR),
        *((Job(Op.SIGN, version=version), {}, Status.BAD_VERSION) for version in (0, 2, 0x81)),
        *((Job(opcode, MESSAGE), {}, Status.BAD_OPCODE) for opcode in (0, 2, 0x40, 0x91, 0xFF)),
        *((Job(Op.SIGN, core=core), {}, Status.NO_SUCH_CORE) for core in (SIGNERS, 128, 255)),
        *(
            (Job(opcode, core=1), {}, Status.NO_SUCH_CORE)
            for opcode in (Op.LOOPBACK, Op.GENERATE_KEYPAIR, Op.VERIFY)
        ),
        (Job(Op.LOOPBACK, pace=1), {}, Status.BAD_FLAGS),
        *(
            (Job(Op.LOOPBACK, **{section: b"x"}), {}, Status.BAD_SECTION)
            for section in ("key", "signature", "context", "nonce", "seed")
        ),
        (Job(Op.LOOPBACK, bytes(65536)), {}, Status.BAD_SECTION),
    ],
)
def test_a_bad_job_is_named_and_keeps_the_key(job, overrides, status):
    with ToyDevice() as device:
        device.check(LOAD)
        ticket = device.run(job, capacity=len(SIGN.result()), **overrides)
        assert ticket.status == status
        assert ticket.untouched
        device.check(SIGN, key=LOAD.digest())
        device.check(LOOPBACK)


def test_a_buffer_may_end_at_the_top_of_the_address_space():
    size = 16 + len(SIGN.encode()) + len(SIGN.result())
    with ToyDevice(address=TOP - size, size=size) as device:
        device.check(SIGN)


def test_high_offsets_reach_no_register():
    with ToyDevice() as device:
        for page in range(0x100, 0x1000, 0x100):
            device.write(page + Reg.JOB_BYTES, 8)
            assert (device.read(page + Reg.ID), device.read(Reg.JOB_BYTES)) == (0, 0)


def test_the_core_gets_the_header_that_was_checked():
    with ToyDevice() as device:
        device.submit(Job(Op.SIGN, work=255))
        header = device.used + 8
        ticket = device.submit(SIGN)
        device.sim("run", 500)
        for memory in device.memory, device.expected:
            memory[header : header + 24] = b"\xff" * 24
        device.collect()
        assert device.collect() is ticket
        assert ticket.buffer == SIGN.result()


@pytest.mark.parametrize("fault", [Fault.READ_SLVERR, Fault.READ_DECERR])
def test_output_made_after_a_read_error_never_reaches_memory(fault):
    with ToyDevice(stalls=10) as device:
        device.check(LOAD)
        for beat in range(beats(SIGN.encode())):
            device.sim("inject", fault, beat)
            ticket = device.run(SIGN)
            assert ticket.status == Status.BUS_READ_ERROR
            assert ticket.untouched
            device.check(SIGN, key=LOAD.digest())


def test_a_streaming_result_stops_at_a_read_error():
    with ToyDevice() as device:
        for beat in range(beats(LOOPBACK.encode())):
            device.sim("inject", Fault.READ_SLVERR, beat)
            ticket = device.run(LOOPBACK)
            assert ticket.status == Status.BUS_READ_ERROR
            assert LOOPBACK.result().startswith(ticket.buffer.rstrip(FENCE))
            device.check(LOOPBACK)


@pytest.mark.parametrize("fault", [Fault.WRITE_SLVERR, Fault.WRITE_DECERR])
def test_a_write_error_on_any_beat_is_reported(fault):
    with ToyDevice(stalls=10) as device:
        for beat in range(beats(SIGN.result())):
            device.sim("inject", fault, beat)
            assert device.run(SIGN).status == Status.BUS_WRITE_ERROR
            device.check(SIGN)


def test_a_fault_hits_only_its_own_job():
    jobs = [Job(Op.SIGN, MESSAGE, core, answer=(200, 0), pace=core) for core in range(SIGNERS)]
    jobs += [Job(Op.VERIFY, MESSAGE), Job(Op.GENERATE_KEYPAIR, MESSAGE, answer=(200, 200))]
    with ToyDevice() as device:
        for fault, status, good_beats in [
            *((Fault.READ_SLVERR, Status.BUS_READ_ERROR, beat) for beat in range(0, 450, 7)),
            *((Fault.WRITE_SLVERR, Status.BUS_WRITE_ERROR, beat) for beat in range(0, 130, 7)),
        ]:
            device.sim("inject", fault, good_beats)
            tickets = [device.submit(job) for job in jobs]
            for _ in jobs:
                device.collect()
            assert sorted(t.status for t in tickets) == [Status.OK] * (len(jobs) - 1) + [status]
            for job, ticket in zip(jobs, tickets, strict=True):
                assert ticket.status == status or ticket.buffer == job.result()


@pytest.mark.parametrize(
    ("fault", "capacity", "status"),
    [
        ((Fault.READ_SLVERR, 3), None, Status.BUS_READ_ERROR),
        ((Fault.READ_DECERR, beats(LOAD.encode()) - 1), None, Status.BUS_READ_ERROR),
        ((Fault.WRITE_SLVERR, 5), None, Status.BUS_WRITE_ERROR),
        (None, 16, Status.RESULT_TOO_LARGE),
    ],
)
def test_a_failed_load_leaves_no_key(fault, capacity, status):
    with ToyDevice() as device:
        device.check(LOAD)
        if fault:
            device.sim("inject", *fault)
        assert device.run(LOAD, capacity).status == status
        assert device.keys("sign0") == [0] * 4
        device.check(SIGN, key=0)


def test_a_doorbell_on_a_full_queue_is_flagged_and_loses_no_other_job():
    with ToyDevice() as device:
        tickets = [device.submit(SIGN) for _ in range(QUEUE_DEPTH)]
        assert device.read(Reg.STATUS) >> 8 == 0
        assert device.read(Reg.EVENTS) == 0
        device.submit(LOOPBACK)
        assert device.read(Reg.EVENTS) == QUEUE_FULL
        for ticket in tickets:
            assert device.collect() is ticket
            assert ticket.buffer == SIGN.result()
        assert not device.sim("wait_irq", 2000)
        device.write(Reg.DONE_POP, 1)
        assert device.read(Reg.STATUS) == QUEUE_DEPTH << 8 | BUS_IDLE | IDLE
        device.check(LOOPBACK)


@pytest.mark.parametrize("fault", [Fault.READ_STALL, Fault.WRITE_STALL])
def test_a_stalled_bus_is_flagged_and_the_job_survives_it(fault):
    with ToyDevice() as device:
        device.sim("inject", fault, 10)
        device.submit(SIGN)
        assert not device.sim("wait_irq", 60_000)
        assert device.read(Reg.STATUS) & 0xFF == 0
        assert not device.sim("wait_irq", 10_000)
        assert device.read(Reg.STATUS) & 0xFF == BUS_STALLED
        device.sim("clear_faults")
        assert device.collect().buffer == SIGN.result()
        assert device.read(Reg.STATUS) & 0xFF == BUS_IDLE | IDLE


@pytest.mark.parametrize("fault", [Fault.READ_STALL, Fault.WRITE_STALL])
def test_an_abort_waits_for_a_stalled_bus(fault):
    with ToyDevice() as device:
        device.sim("inject", fault, 10)
        device.submit(SIGN)
        device.sim("run", 1000)
        device.write(Reg.CONTROL, 1)
        device.submit(LOOPBACK)
        device.sim("run", 1000)
        assert device.read(Reg.STATUS) & 0xFF == ABORTING
        assert device.read(Reg.EVENTS) == QUEUE_FULL
        device.sim("clear_faults")
        assert not device.sim("wait_irq", 1000)
        assert device.read(Reg.EVENTS) == QUEUE_FULL | WAS_RESET
        device.check(SIGN)


@pytest.mark.parametrize("opcode", [Op.LOOPBACK, Op.VERIFY], ids=["writes too", "only reads"])
def test_an_abort_does_not_wait_for_the_rest_of_a_long_job(opcode):
    with ToyDevice() as device:
        device.submit(Job(opcode, bytes(60_000)))
        device.sim("run", 500)
        device.write(Reg.CONTROL, 1)
        device.sim("run", 120)
        assert not device.read(Reg.STATUS) & ABORTING


@pytest.mark.parametrize("stop", ["reset", "abort"])
def test_a_reset_or_abort_at_any_moment_drops_jobs_and_keys(stop):
    with ToyDevice(stalls=10, size=1 << 21) as device:
        for cycles in range(0, 700, 3):
            device.check(LOAD)
            device.submit(SIGN)
            device.submit(LOOPBACK)
            device.sim("run", cycles)
            device.stop(stop)
            memory = bytes(device.memory)
            assert device.read(Reg.EVENTS) == WAS_RESET
            assert device.read(Reg.DONE) == 0
            device.start()
            unchanged = device.memory == memory
            assert unchanged
            device.check(SIGN, key=0)


def test_a_job_queued_right_after_a_reset_waits_for_the_wipe():
    with ToyDevice() as device:
        device.check(LOAD)
        device.sim("reset")
        device.write(Reg.IRQ_ENABLE, 1)
        device.check(SIGN, key=0)


def test_the_simulator_reports_a_failed_assertion_in_a_core(capfd):
    with pytest.raises(AssertionError, match="told to fail"), ToyDevice() as device:
        device.run(Job(Op.VERIFY, status=0xFF))
    assert capfd.readouterr().out == ""
