"""What a program leaves behind when it exits, crashes, is killed or just stands still."""

import contextlib
import ctypes

import pytest
from falcon_fpga import Accelerator

from host_tests.driver.support import Observed, observed, resign, run, vector
from host_tests.support.dumps import mappings
from host_tests.support.raw_jobs import ROOT
from host_tests.support.simulator import CYCLES_PER_SECOND
from host_tests.wrapper.jobs import Op, Reg
from host_tests.wrapper.toy_device import Fault


def let_pass(sim, seconds):
    sim.sim("run", round(seconds * CYCLES_PER_SECOND))


def holds_a_key(sim):
    return any(bytes(sim.variables()["sign0.expanding_butterfly_unit_0.group_keys_leaves_0"]))


@pytest.mark.parametrize(
    ("how", "printed"),
    [
        ("plain", "wiped\n"),
        ("busy", "wiped\n"),
        ("child", "wiped\n"),
        ("after_handler", "signed\nwiped\n"),
        ("closed", ""),
        ("in_callback", ""),  # callbacks cannot be entered again, which leaves it to the idle timer
    ],
)
def test_exit_wipes_the_cores_and_never_hangs(how, printed, monkeypatch):
    monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0")
    assert run(ROOT / "build/driver/exit_test", how) == printed


def mappings_that_hold(secret):
    """The flags of each."""
    for addresses, flags in mappings():
        if "lo" in flags and secret in ctypes.string_at(addresses.start, len(addresses)):
            yield flags


def test_a_signers_key_is_locked_and_left_out_of_dumps():
    key = vector(512, 77).private_key
    with observed("paced") as (_, hw):
        with hw.load_key(key):
            (flags,) = mappings_that_hold(key)
            assert "dd" in flags
        assert list(mappings_that_hold(key)) == []


def test_an_idle_design_forgets_its_key_and_a_live_program_does_not_notice():
    known = vector()
    with observed("s1k0v1") as (sim, hw):
        signer = hw.load_key(known.private_key)
        for _ in range(2):
            let_pass(sim, 1.8)
            assert holds_a_key(sim)
            let_pass(sim, 0.201)
            assert not holds_a_key(sim)
            assert resign(signer, known)


@pytest.mark.parametrize("seconds", [0.5, 2.1])
def test_a_program_that_is_stopped_in_mid_call_goes_on(seconds):
    known = vector()
    with observed("s1k0v1", timeout=0.01) as (sim, hw):
        signer, read = hw.load_key(known.private_key), sim.read32

        def stall_then_stop(job):
            """The result is held back until the lease is over."""
            sim.sim("inject", Fault.WRITE_STALL, 0)
            sim.read32 = stop

        def stop(offset):
            sim.read32, value = read, read(offset)
            let_pass(sim, 0.004)
            sim.sim("clear_faults")
            let_pass(sim, seconds)
            return value

        sim.once("after_doorbell", Op.SIGN, stall_then_stop)
        assert resign(signer, known)


def test_a_program_that_returns_just_as_the_timer_fires_sees_no_error():
    known = vector()
    with observed("s1k0v1") as (sim, hw):
        signer = hw.load_key(known.private_key)
        sim.once("on_doorbell", Op.SIGN, lambda _: let_pass(sim, 2.1))
        assert resign(signer, known)


class KilledError(Exception):
    pass


def test_a_dead_programs_buffer_is_left_alone():
    """Its key generation ends after its lease, and the next program must not let that go on."""
    with Observed() as sim:
        write, read = sim.write32, sim.read32

        def be_dead(*_):
            raise KilledError

        def kill(_):
            sim.sim("run", 1000)
            sim.write32 = sim.read32 = sim.wait = be_dead

        with contextlib.suppress(Exception), Accelerator(sim) as hw:
            sim.once("after_doorbell", Op.GENERATE_KEYPAIR, kill)
            hw.generate_keypair(1024, vector(1024).key_seed)
        sim.memory[:] = reused = b"\xaa" * len(sim.memory)
        let_pass(sim, 0.01)
        assert sim.memory[:] == reused

        def slowly(access):
            def access_and_pause(offset, *value):
                result = access(offset, *value)
                sim.sim("run", 1000)
                assert sim.memory[:] == reused or aborted
                aborted.extend([offset] * (offset == Reg.CONTROL))
                return result

            return access_and_pause

        aborted, sim.write32, sim.read32 = [], slowly(write), slowly(read)
        del sim.wait
        Accelerator(sim).close()
