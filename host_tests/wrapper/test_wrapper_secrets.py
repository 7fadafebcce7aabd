"""No key or seed stays in the wrapper: runs that differ only in secrets end in the same state."""

import random

import pytest

from host_tests.wrapper.jobs import Job, Op, Status
from host_tests.wrapper.toy_device import Fault, ToyDevice


def secret_jobs(secret):
    data = random.Random(secret).randbytes
    return [
        Job(Op.LOAD_KEY, core=1, key=data(1281), answer=(897, 0)),
        Job(Op.SIGN, core=1, seed=data(48), answer=(666, 0)),
        Job(Op.GENERATE_KEYPAIR, seed=data(48), answer=(1281, 897)),
        Job(Op.LOOPBACK, data(100)),
    ]


def differences(scenario, owners=("wrapper.",), **memory):
    """The variables whose values after scenario(device, jobs) depend on the secrets in the jobs."""
    states = []
    for secret in 1, 2:
        with ToyDevice(**memory) as device:
            scenario(device, secret_jobs(secret))
            states.append(device.state())
    return [n for n in states[0] if n.startswith(owners) and states[0][n] != states[1][n]]


def test_secrets_are_visible_to_this_test_while_a_job_runs():
    def scenario(device, jobs):
        device.submit(jobs[0])
        device.sim("run", 300)

    names = differences(scenario)
    assert "wrapper.engine.ports[2].port.buffer.words" in names
    assert "wrapper.engine.writer.buffer.words" in names


@pytest.mark.parametrize("fault", [None, Fault.READ_SLVERR, Fault.WRITE_SLVERR])
@pytest.mark.parametrize("job", range(4))
def test_the_wrapper_is_clean_when_it_raises_the_interrupt(job, fault):
    def scenario(device, jobs):
        if fault is not None:
            device.sim("inject", fault, 5)
        device.submit(jobs[job])
        assert device.sim("wait_irq", 10_000)

    # The data pins of the cores and of the memory are theirs, not the wrapper's. Toys leave a
    # function of the key on them.
    assert [name for name in differences(scenario) if "result_" not in name] == []


def test_a_short_result_on_a_fast_bus_waits_for_the_wipe_of_its_job():
    def scenario(device, jobs):
        device.submit(Job(Op.LOAD_KEY, key=jobs[0].key))
        assert device.sim("wait_irq", 10_000)

    assert [name for name in differences(scenario, latency=1) if "result_" not in name] == []


def test_a_completion_waits_for_the_wipe_of_a_job_that_is_answered_before_it_is_read():
    def scenario(device, jobs):
        device.submit(Job(Op.SIGN, key=jobs[0].key, early=True, pace=5))
        assert device.sim("wait_irq", 10_000)

    assert [name for name in differences(scenario) if "result_" not in name] == []


@pytest.mark.parametrize("answer", [(256, 0), (320, 0), (1281, 897)])
def test_a_long_result_on_a_fast_bus_waits_for_its_own_wipe(answer):
    def scenario(device, jobs):
        device.submit(Job(Op.GENERATE_KEYPAIR, seed=jobs[2].seed, answer=answer))
        assert device.sim("wait_irq", 10_000)

    assert [name for name in differences(scenario, latency=0) if "result_" not in name] == []


def test_every_kind_of_core_is_sent_its_own_zeroize_after_power_up():
    with ToyDevice() as device:
        for core in "sign0", "sign2", "keygen0", "verify0":
            assert device.keys(core) == [0] * 4


@pytest.mark.parametrize(
    ("core", "job", "resets"),
    [
        ("sign0", Job(Op.ZEROIZE), 1),
        ("keygen0", Job(Op.ZEROIZE_KEYGEN), 1),
        ("verify0", Job(Op.ZEROIZE_VERIFIER), 1),
        ("sign0", Job(Op.ZEROIZE, answer=(1, 0)), 0),  # with a handle, so other keys must stay
        ("sign0", Job(Op.ZEROIZE, status=Status.BAD_FLAGS), 0),
    ],
)
def test_a_design_for_vitis_resets_a_core_after_its_zeroize(core, job, resets):
    def counts():
        state = device.state()
        return {name: state[f"{name}.toy.resets"][0] for name in ("sign0", "keygen0", "verify0")}

    neighbour = Job(job.opcode & 0xF0 | 5, bytes(100), answer=(50, 0), overlaps=True, work=2)
    with ToyDevice(cores="s1k1v2r") as device:
        expected = counts()
        expected[core] = (expected[core] + resets) % 256
        tickets = [device.submit(each) for each in (neighbour, job, neighbour)]
        assert [device.collect() for _ in tickets] == tickets
        assert tickets[0].buffer == tickets[2].buffer == neighbour.result()
        assert counts() == expected


@pytest.mark.parametrize("stop", ["reset", "abort"])
@pytest.mark.parametrize("cycles", range(50, 1200, 150))
def test_a_reset_or_abort_wipes_the_wrapper_and_the_cores(stop, cycles):
    def scenario(device, jobs):
        device.run(jobs[0])
        for job in jobs:
            device.submit(job)
        device.sim("run", cycles)
        device.stop(stop)
        device.start()

    assert differences(scenario, owners=("wrapper.", "sign", "keygen")) == []
