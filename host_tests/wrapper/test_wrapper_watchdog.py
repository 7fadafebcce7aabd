"""The memory lease and the idle timer, and the simulator's jumps over the time that they count."""

import pytest

from host_tests.wrapper.jobs import IDLE, IDLE_TIMEOUT, WAS_RESET, Job, Op, Reg
from host_tests.wrapper.toy_device import ToyDevice
from host_tests.wrapper.toy_rings import Rings

LOAD = Job(Op.LOAD_KEY, key=b"key")
SIGN = Job(Op.SIGN, bytes(50), answer=(666, 0))
LONG = Job(Op.LOOPBACK, bytes(range(250)) * 200)
NO_KEYS = [0] * 4


def bursts_open_at_each_cycle(device, cycles):
    counts = [
        device.view(f"wrapper.engine.{name}")
        for name in ("reader.open_bursts", "writer.open_bursts")
    ]
    for _ in range(cycles):
        device.sim("run", 1)
        yield [count[0] for count in counts]


@pytest.mark.parametrize("lease", range(300, 340, 3))
def test_no_burst_starts_after_the_lease_and_an_access_lets_all_go_on(lease):
    with ToyDevice() as device:
        device.write(Reg.MEMORY_LEASE, lease)
        ticket = device.submit(LONG)
        device.sim("run", device.sim("write_edge") + lease - device.sim("edges") - 1)
        counts = list(bursts_open_at_each_cycle(device, 300))
        for channel in zip(*counts, strict=True):
            assert list(channel) == sorted(channel, reverse=True)
        assert counts[0] != counts[-1] == [0, 0]
        assert not device.sim("wait_irq", 100_000)
        for _ in range(100):
            device.read(Reg.STATUS)
            device.sim("run", lease)
        assert device.collect() is ticket
        assert ticket.buffer == LONG.result()


def test_a_new_program_can_abort_without_waking_a_dead_ones_jobs():
    with ToyDevice() as device:
        device.write(Reg.MEMORY_LEASE, 500)
        device.submit(LONG)
        device.sim("run", 1000)
        memory = bytes(device.memory)
        for register in Reg.ID, Reg.VERSION, Reg.CAPABILITIES, Reg.FEATURES:
            device.read(register)
            device.sim("run", 100)
        device.write(Reg.CONTROL, 1)
        device.start()
        unchanged = device.memory == memory
        assert unchanged


@pytest.mark.parametrize("cycles", [3000, 400_000_000, 2**32 - 1])
def test_the_idle_timer_wipes_the_keys_once(cycles):
    with ToyDevice() as device:
        for _ in range(2):
            device.write(Reg.IDLE_TIMER, cycles)
            device.sim("run", 3 * cycles)
            device.check(LOAD)
            device.sim("run", cycles - 100)
            assert device.read(Reg.EVENTS) == 0
            assert device.keys("sign0") != NO_KEYS
            device.sim("run", 300)
            assert device.keys("sign0") == NO_KEYS
            assert device.read(Reg.EVENTS) == WAS_RESET | IDLE_TIMEOUT
            device.start()
            device.sim("run", 3 * cycles)
            assert device.read(Reg.EVENTS) == 0


def test_the_idle_timer_spares_a_long_job_and_a_steady_trickle():
    with ToyDevice() as device:
        device.write(Reg.IDLE_TIMER, 1000)
        rings = Rings(device)
        rings.check(LOAD)
        rings.check(Job(Op.GENERATE_KEYPAIR, work=255))
        for _ in range(5):
            device.sim("run", 900)
            rings.check(SIGN, key=LOAD.digest())
        assert device.read(Reg.EVENTS) == 0


def test_the_idle_timer_ends_the_jobs_that_the_lease_holds():
    with ToyDevice() as device:
        device.write(Reg.IDLE_TIMER, 5000)
        device.write(Reg.MEMORY_LEASE, 1000)
        rings = Rings(device)
        rings.check(LOAD)
        rings.add(LONG)
        rings.ring()
        device.sim("run", 1200)
        memory = bytes(device.memory)
        device.sim("run", 6000)
        assert device.keys("sign0") == NO_KEYS
        assert device.read(Reg.EVENTS) == WAS_RESET | IDLE_TIMEOUT
        device.sim("run", 1000)
        assert device.read(Reg.STATUS) & IDLE
        unchanged = device.memory == memory
        assert unchanged


@pytest.mark.parametrize("stop", ["reset", "abort", "time-out"])
def test_a_reset_or_abort_turns_both_off(stop):
    settings = {Reg.IDLE_TIMER: 2000, Reg.MEMORY_LEASE: 1000}
    with ToyDevice() as device:
        for register, value in settings.items():
            device.write(register, value)
        device.check(LOAD)
        assert {register: device.read(register) for register in settings} == settings
        if stop == "reset":
            device.sim("reset")
        elif stop == "abort":
            device.write(Reg.CONTROL, 1)
        device.sim("run", 3000)
        device.start()
        assert {device.read(register) for register in settings} == {0}
        device.check(LOAD)
        device.check(LONG)
        device.sim("run", 2**33)
        device.check(SIGN, key=LOAD.digest())


@pytest.mark.parametrize("cycles", [5000, 9010, 30_000])
def test_a_jump_ends_in_the_state_that_single_cycles_reach(cycles):
    states = []
    for steps in [cycles], [1] * cycles:
        with ToyDevice() as device:
            device.write(Reg.IDLE_TIMER, 9000)
            device.write(Reg.MEMORY_LEASE, 4000)
            device.check(LOAD)
            for step in steps:
                device.sim("run", step)
            states.append((device.sim("edges"), device.state()))
    assert states[0] == states[1]
