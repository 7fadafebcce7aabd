"""No key or seed stays in the wrapper: runs that differ only in secrets end in the same state."""

import random

import pytest

from host_tests.wrapper.jobs import Job, Op, Reg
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
    assert "wrapper.engine.lanes[2].lane.buffer.fifo.entries" in names
    assert "wrapper.engine.writer.buffer.fifo.entries" in names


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


def test_a_completion_waits_for_the_core_to_finish_wiping():
    with ToyDevice() as device:
        device.run(secret_jobs(1)[0])
        assert device.state()["sign1.toy.key"] != bytes(8)
        device.run(Job(Op.ZEROIZE, core=1, work=100))
        assert device.state()["sign1.toy.key"] == bytes(8)


@pytest.mark.parametrize("stop", ["reset", "abort"])
@pytest.mark.parametrize("cycles", range(50, 1200, 150))
def test_a_reset_or_abort_wipes_the_wrapper_and_the_cores(stop, cycles):
    def scenario(device, jobs):
        device.run(jobs[0])
        for job in jobs:
            device.submit(job)
        device.sim("run", cycles)
        if stop == "reset":
            device.sim("reset")
        else:
            device.write(Reg.CONTROL, 1)
        device.start()

    assert differences(scenario, owners=("wrapper.", "sign", "keygen")) == []
