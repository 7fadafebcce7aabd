"""Bus and device faults on RTL: each is named, leaves no data behind, and spares the next job."""

import math
import os

import pytest
from falcon_fpga import (
    Accelerator,
    BackendError,
    BitstreamError,
    BusError,
    DeviceBusyError,
    DeviceResetError,
    DeviceTimeoutError,
    IntegrityError,
)

from host_tests.driver.support import Observed, observed, resign, vector
from host_tests.support.simulator import CYCLES_PER_SECOND, Simulator
from host_tests.wrapper.jobs import Op, Reg
from host_tests.wrapper.toy_device import Fault

DATA = os.urandom(160)
JOB_BEATS, RESULT_BEATS = 3 + len(DATA) // 8, 1 + len(DATA) // 8


@pytest.fixture
def bench():
    """The wrapper alone. A time-out is 200,000 cycles."""
    with observed("s0k0v0", timeout=0.001) as (sim, hw):
        yield sim, hw
        assert hw.loopback(DATA) == DATA
        assert sim.memory_is_clean()


@pytest.mark.parametrize("fault", [fault for fault in Fault if "ERR" in fault.name])
def test_an_error_on_any_beat(bench, fault):
    sim, hw = bench
    reading = "READ" in fault.name
    causes = ["BUS_READ_ERROR"] * JOB_BEATS if reading else ["BUS_WRITE_ERROR"] * RESULT_BEATS
    causes = ["BAD_DESCRIPTOR"] * 4 + causes if reading else [*causes, "of a completion"]
    for beat, cause in enumerate(causes):
        sim.sim("inject", fault, beat)
        with pytest.raises(BusError, match=cause):
            hw.loopback(DATA)
        assert sim.memory_is_clean()


@pytest.mark.parametrize("fault", [Fault.READ_STALL, Fault.WRITE_STALL])
def test_a_stalled_bus_keeps_the_buffer_out_of_use(bench, fault):
    sim, hw = bench
    sim.sim("inject", fault, 5)
    with pytest.raises(DeviceTimeoutError, match="after 1 ms: the memory bus is stalled"):
        hw.loopback(DATA)
    assert sim.memory_is_clean()
    sim.jobs.clear()
    with pytest.raises(DeviceTimeoutError, match="DMA buffer stays out of use"):
        hw.loopback(DATA)
    assert sim.memory_is_clean() and not sim.jobs
    sim.sim("clear_faults")


def test_the_buffer_is_not_released_while_the_bus_is_stalled():
    with Observed("s0k0v0") as sim:
        hw = Accelerator(sim, timeout=0.001)
        sim.sim("inject", Fault.WRITE_STALL, 5)
        for call in (lambda: hw.loopback(DATA), hw.close, lambda: Accelerator(sim, timeout=0.001)):
            with pytest.raises(DeviceTimeoutError):
                call()
            assert not sim.released
        sim.sim("clear_faults")
        with Accelerator(sim) as hw:
            assert sim.memory_is_clean() and hw.loopback(DATA) == DATA
        assert sim.released


def test_a_reset_at_any_register_access(bench):
    sim, hw = bench
    outcomes = []
    for moment in range(1, 20):
        accesses, call = iter(range(1, 10**9)), Simulator.sim

        def resetting(function, *arguments, moment=moment, accesses=accesses, call=call):
            if function in ("read", "write") and next(accesses) == moment:
                call(sim, "reset")
            return call(sim, function, *arguments)

        sim.sim = resetting
        try:
            outcomes.append(hw.loopback(DATA) == DATA)
        except DeviceResetError:
            outcomes.append("reset")
        del sim.sim
        assert hw.loopback(DATA) == DATA
    assert set(outcomes) == {True, "reset"}


def test_another_program_rings_the_rings_doorbell(bench):
    sim, hw = bench
    sim.once("on_doorbell", Op.LOOPBACK, lambda _: setattr(sim, "sim", skew))
    call = sim.sim

    def skew(function, *arguments):
        del sim.sim
        return call(function, arguments[0], arguments[1] + 1000)

    with pytest.raises(DeviceBusyError, match="doorbell was refused"):
        hw.loopback(DATA)
    assert hw.loopback(DATA) == DATA and sim.read32(Reg.EVENTS) == 0


def test_a_completion_of_no_job_is_refused(bench):
    sim, hw = bench

    def change_tag(job):
        sim.memory[job.completion_offset + 1] ^= 0x40

    sim.once("on_done", Op.LOOPBACK, change_tag)
    with pytest.raises(DeviceBusyError, match="an unknown job completed"):
        hw.loopback(DATA)


class Deaf(Observed):
    """The next `misses` waits run their course, whatever the interrupt line does."""

    misses = 0

    def wait(self, seconds):
        if not self.misses:
            return super().wait(seconds)
        self.misses -= 1
        self.sim("run", round(seconds * CYCLES_PER_SECOND))
        return False


def test_a_lost_interrupt_is_named_once_and_later_jobs_are_polled():
    with Deaf("s0k0v0") as sim, Accelerator(sim, timeout=0.002) as hw:
        sim.misses, start = math.inf, sim.now()
        with pytest.raises(DeviceTimeoutError, match="lost interrupt"):
            hw.loopback(DATA)
        assert sim.now() - start < 0.0031 and sim.memory_is_clean()  # one wait, and the time-out
        start = sim.now()
        assert hw.loopback(DATA) == hw.loopback(DATA) == DATA
        assert sim.now() - start < 0.0001
        with pytest.raises(DeviceTimeoutError, match="lost interrupt"):
            hw.self_test()

        sim.misses = 0
        hw.self_test()
        sim.misses = math.inf
        with pytest.raises(DeviceTimeoutError, match="lost interrupt"):
            hw.loopback(DATA)


@pytest.mark.parametrize("misses", [1, 5])
def test_a_late_interrupt_is_no_error(misses):
    with Deaf("s0k0v0") as sim, Accelerator(sim, timeout=0.002) as hw:
        sim.misses = misses
        assert hw.loopback(DATA) == DATA and not sim.misses


def test_a_reset_is_not_taken_for_a_lost_interrupt():
    class ResetWhileProbing(Deaf):
        def wait(self, seconds):
            if self.misses == 1:
                self.sim("reset")
            return super().wait(seconds)

    with ResetWhileProbing("s0k0v0") as sim, Accelerator(sim, timeout=0.002) as hw:
        sim.misses = 2
        with pytest.raises(DeviceResetError):
            hw.loopback(DATA)


@pytest.mark.parametrize(("register", "value"), [(Reg.ID, 0), (Reg.CAPABILITIES, 0x10_01_01_01)])
def test_another_bitstream_is_loaded_under_an_open_device(register, value):
    with Observed("s0k0v0") as sim:
        read, swapped = sim.read32, {}
        sim.read32 = lambda offset: swapped.get(offset, read(offset))
        with Accelerator(sim) as hw:
            sim.sim("reset")
            swapped[register], last_write = value, sim.sim("write_edge")
            with pytest.raises(BitstreamError):
                hw.loopback(DATA)
            assert sim.sim("write_edge") == last_write
            swapped.clear()
            assert hw.loopback(DATA) == DATA


@pytest.mark.parametrize(
    "header", [b"\xff" * 8, bytes(8), b"\0\0\0\0\xa1\0\0\0", b"\0\0\0\0\xa0\0\1\0"]
)
def test_a_damaged_result_header(bench, header):
    sim, hw = bench

    def damage(job):
        sim.memory[job.result_offset : job.result_offset + 8] = header

    sim.once("on_done", Op.LOOPBACK, damage)
    with pytest.raises(IntegrityError, match="result's header"):
        hw.loopback(DATA)


@pytest.mark.parametrize(
    "header", [b"\xff" * 8, bytes(8), b"\0\0\0\0\0\4\0\0", b"\0\0\0\0\x9a\2\1\0"]
)
def test_a_damaged_header_of_a_signature_or_a_verdict(header):
    with observed("paced") as (sim, hw):
        signer = hw.load_key(vector().private_key)

        def damage(job):
            sim.memory[job.result_offset : job.result_offset + 8] = header

        sim.once("on_done", Op.SIGN, damage)
        with pytest.raises(IntegrityError, match="result's header"):
            signer.sign(b"")
        if any(header):
            sim.once("on_done", Op.VERIFY, damage)
            with pytest.raises(IntegrityError, match="result's header"):
                hw.verify(signer.public_key, b"", vector().signature)


@pytest.mark.parametrize("failure", [OSError("cable pulled"), KeyboardInterrupt()])
def test_an_exception_in_a_transport_reaches_the_caller(bench, failure):
    sim, hw = bench

    def throw(_):
        raise failure

    sim.once("on_done", Op.LOOPBACK, throw)
    with pytest.raises(
        BackendError if isinstance(failure, OSError) else KeyboardInterrupt
    ) as caught:
        hw.loopback(DATA)
    assert failure in (caught.value, caught.value.__cause__)


def test_faults_while_signing():
    known = vector()
    with observed() as (sim, hw):
        signer = hw.load_key(known.private_key)
        job_beats = 4 + 3 + 5 + 5 + 6  # descriptor, header, nonce, message, seed
        for fault, beat in [
            (Fault.READ_DECERR, job_beats - 2),
            (Fault.READ_SLVERR, job_beats + 50),  # in the check's public key
            (Fault.READ_SLVERR, job_beats + 150),  # in the signature, as it is read back
            (Fault.WRITE_SLVERR, 0),
        ]:
            sim.once("on_doorbell", Op.SIGN, lambda _, f=fault, b=beat: sim.sim("inject", f, b))
            with pytest.raises(BusError):
                signer.sign(known.message)
            assert sim.memory_is_clean(known.public_key)

        def reset_in_mid_job(_):
            sim.sim("run", 5000)
            sim.sim("reset")

        sim.once("after_doorbell", Op.SIGN, reset_in_mid_job)
        with pytest.raises(DeviceResetError):
            signer.sign_many([b"one", b"two"])
        assert sim.memory_is_clean()
        assert resign(signer, known)


def test_a_stream_that_lost_a_piece_gives_no_signature():
    with observed() as (sim, hw):
        stream = hw.load_key(vector().private_key).sign_stream()
        sim.sim("inject", Fault.READ_SLVERR, 100)
        for call in (lambda: stream.update(bytes(hw.info.piece_bytes + 1)), stream.final):
            with pytest.raises(BusError):
                call()


def test_a_dead_device_costs_a_batch_one_time_out():
    known = vector()
    with observed(timeout=0.001) as (sim, hw):
        sim.sim("inject", Fault.READ_STALL, 0)
        start = sim.now()
        with pytest.raises(DeviceTimeoutError, match="request 0"):
            hw.verify_many([(known.public_key, known.message, known.signature)] * 1100)
        assert sim.now() - start < 0.0025
        sim.sim("clear_faults")
