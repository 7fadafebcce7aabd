"""Where and when jobs run, on a design that has two signers, keeps a pace and computes nothing."""

import asyncio
import contextlib
import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from falcon_fpga import Accelerator, BusError, ClosedError

from host_tests.driver.support import PACED, observed, vector
from host_tests.support.raw_jobs import JOB
from host_tests.wrapper.jobs import Op
from kat.vectors import rare_paths

# As in paced_cores.h.
SIGNERS, SLOTS, BEST_CYCLES = 2, 4, 3300
MILLISECOND = 200_000


@pytest.fixture
def bench():
    with observed("paced_two") as pair:
        yield pair


def thread_count():
    return len(list(Path("/proc/self/task").iterdir()))


def load(hw, count):
    return [hw.load_key(vector().private_key) for _ in range(count)]


def cycles_each(sim, hw, signers, count):
    sim.jobs.clear()
    start = sim.sim("edges")
    hw.sign_many([(signers[i % len(signers)], bytes(50)) for i in range(count)])
    return (sim.sim("edges") - start) / count


@pytest.mark.parametrize(
    ("keys", "most_loads", "slack"), [(1, 0, 1.03), (8, 2, 1.05), (32, 36, 1.3)]
)
def test_a_batch_keeps_every_signer_full(bench, keys, most_loads, slack):
    sim, hw = bench
    assert cycles_each(sim, hw, load(hw, keys), 1024) < slack * BEST_CYCLES
    assert Counter(job.opcode for job in sim.jobs)[Op.LOAD_KEY] <= most_loads


@pytest.mark.parametrize(("design", "signers"), [("paced", 1), ("paced_large", 2)])
def test_six_lanes_lose_only_one_filling_of_their_pipeline_in_a_batch(design, signers):
    interval, latency, count = 1016, 38_500, 2048  # with 50 bytes to hash, and a check
    with observed(design) as (sim, hw):
        assert cycles_each(sim, hw, load(hw, 1), count) < interval / signers + latency / count
        shares = dict.fromkeys(range(signers), count // signers)
        signatures = [job for job in sim.jobs if job.opcode == Op.SIGN]
        assert Counter(job.core for job in signatures) == shares
        assert Counter(job.checker for job in signatures) == shares


def test_eight_keys_on_four_slots_are_loaded_once_each():
    with observed("paced") as (sim, hw):
        assert cycles_each(sim, hw, load(hw, 8), 2048) < 1150
        assert sim.opcodes().count(Op.LOAD_KEY) == 4


def test_a_long_message_finds_room_beside_two_full_signers_and_verifiers():
    async def main():
        request = signer.public_key, b"", vector().signature
        await asyncio.gather(
            signer.sign_many_async([b""] * 20_000),
            hw.verify_many_async([request] * 20_000),
            signer.sign_async(bytes(200_000)),
        )

    with observed("paced_large") as (sim, hw):
        (signer,) = load(hw, 1)
        asyncio.run(main())
    pieces = [i for i, job in enumerate(sim.jobs) if job.result_offset - job.job_offset > 60_000]
    assert pieces and pieces[-1] < len(sim.jobs) / 2


def test_a_load_that_fails_wipes_the_copy_that_went_beside_it(bench):
    sim, hw = bench
    sim.once("on_done", Op.LOAD_KEY, lambda job: sim.set_status(job, JOB.STATUS_BUS_WRITE_ERROR))
    with pytest.raises(BusError):
        load(hw, 1)
    assert [(job.opcode, job.core) for job in sim.jobs] == [
        (opcode, core) for opcode in (Op.LOAD_KEY, Op.ZEROIZE) for core in range(SIGNERS)
    ]


@pytest.mark.parametrize("load_fails", [False, True])
def test_a_key_that_came_back_takes_a_full_wipe_only_if_the_load_over_it_failed(load_fails):
    with observed("paced") as (sim, hw):
        first, *others = load(hw, SLOTS)
        if load_fails:
            sim.once(
                "on_done", Op.LOAD_KEY, lambda job: sim.set_status(job, JOB.STATUS_BUS_READ_ERROR)
            )
        with contextlib.suppress(BusError):
            load(hw, 1)[0].close()
        first.sign(b"")
        first.close()
        sim.jobs.clear()
        others[0].sign(b"")
        assert (Op.LOAD_KEY in sim.opcodes()) == load_fails


def test_every_slot_keeps_its_key(bench):
    sim, hw = bench
    signers = load(hw, SIGNERS * SLOTS)
    sim.jobs.clear()
    for signer in signers * 2:
        signer.sign(b"")
    assert sim.opcodes() == [Op.SIGN] * 2 * len(signers)


def test_closing_a_key_leaves_the_others_unless_it_was_displaced(bench):
    sim, hw = bench
    displaced, closed, *others = load(hw, SIGNERS * SLOTS + 1)
    sim.jobs.clear()
    closed.close()
    for signer in others:
        signer.sign(b"")
    assert Op.LOAD_KEY not in sim.opcodes()
    displaced.close()
    for signer in others:
        signer.sign(b"")
    assert sim.opcodes().count(Op.LOAD_KEY) == len(others)


def test_a_batch_takes_under_one_register_access_for_two_jobs(bench):
    sim, hw = bench
    (signer,) = load(hw, 1)
    for count in (100, 1000):
        before = sim.accesses
        signatures = signer.sign_many([b""] * count)
        assert sim.accesses - before < count / 2
        before = sim.accesses
        hw.verify_many([(signer.public_key, b"", each) for each in signatures])
        assert sim.accesses - before < count / 2


def test_every_signature_has_its_own_nonce_and_seed(bench):
    sim, hw = bench
    (signer,), drawn = load(hw, 1), []

    def record(job):
        if job.checker is not None:
            drawn.extend(
                sim.memory[at : at + 8]
                for at in range(job.job_offset + 24, job.job_offset + 112, 8)
            )

    sim.on_doorbell = record
    signer.sign_many([b""] * 500)
    signer.sign(b"")
    assert len(set(drawn)) == len(drawn) == 501 * 11


class Company:
    """Stops the simulated clock while something else gets its requests in."""

    def __init__(self, sim, cycle, action):
        self.thread, wait, self.began_at = threading.Thread(target=action), sim.wait, None

        def paused(seconds):
            if sim.sim("edges") >= cycle and self.began_at is None:
                self.began_at = sim.sim("edges")
                self.thread.start()
                self.thread.join(0.5)
            return wait(seconds)

        sim.wait = paused


@pytest.mark.parametrize(
    ("keys", "message_bytes", "own_key"), [(1, 50, False), (16, 50, True), (1, 1 << 20, False)]
)
def test_a_lone_signature_waits_under_a_millisecond_for_a_batch(
    bench, keys, message_bytes, own_key
):
    sim, hw = bench
    lone, *busy = load(hw, 1 + keys)
    signer, ends = lone if own_key else busy[0], []
    company = Company(sim, sim.sim("edges") + 2 * MILLISECOND, lambda: signer.sign(b"lone one"))

    def note(job):
        if job.opcode == Op.SIGN and b"lone one" in sim.memory[job.job_offset : job.result_offset]:
            ends.append(job.collected_at)

    sim.on_done = note
    count = 2000 if message_bytes == 50 else 6
    hw.sign_many([(busy[i % keys], bytes(message_bytes)) for i in range(count)])
    company.thread.join()
    alone = 38_000 + 27_000 * own_key
    assert ends[0] - company.began_at < MILLISECOND + alone


def test_no_key_starves(bench):
    """Long batches hold every slot when a shorter one arrives with a further key."""
    sim, hw = bench
    late, *busy = load(hw, 1 + SIGNERS * SLOTS)
    places = []  # of its jobs, among all

    def note_if_late(job):
        if b"late key" in sim.memory[job.job_offset : job.job_offset + 128]:
            places.append(len(sim.jobs))

    sim.on_doorbell = note_if_late
    company = Company(
        sim, sim.sim("edges") + MILLISECOND, lambda: late.sign_many([b"late key"] * 40)
    )
    hw.sign_many([(busy[i % len(busy)], b"") for i in range(7000)])
    company.thread.join()
    turn = 64 * hw.info.sign_contexts * SIGNERS  # JOBS_IN_A_TURN in placement.c
    assert len(places) == 40 and places[-1] < 2 * turn < len(sim.jobs) / 3


def test_threads_that_each_sign_one_message_fill_the_signers(bench):
    """The clock waits for the threads, as if the host took no time."""
    sim, hw = bench
    (signer,), threads, each = load(hw, 1), 48, 10
    wait = sim.wait

    def paused(seconds):
        threading.Event().wait(0.001)
        return wait(seconds)

    sim.wait, start = paused, sim.sim("edges")
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(signer.sign, [b""] * threads * each))
    assert (sim.sim("edges") - start) / (threads * each) < 1.25 * BEST_CYCLES


def test_awaited_signatures_fill_the_signers_from_one_thread():
    async def main(hw, signer):
        before = thread_count()
        signatures = await asyncio.gather(*(signer.sign_async(b"") for _ in range(3000)))
        assert thread_count() == before + 1
        return signatures

    with Accelerator(PACED) as hw:
        threads, (signer,) = thread_count(), load(hw, 1)
        signer.sign_many([b""] * 100)
        assert thread_count() == threads
        assert len(set(asyncio.run(main(hw, signer)))) == 3000
    assert thread_count() == threads


@pytest.mark.parametrize("closing", ["accelerator", "signer"])
def test_closing_ends_awaited_batches(model, closing):
    async def main():
        signer = model.load_key(vector().private_key)
        task = asyncio.create_task(signer.sign_many_async([b""] * 50_000))
        await signer.sign_async(b"")
        (model if closing == "accelerator" else signer).close()
        with pytest.raises(ClosedError, match=f"the {closing} is closed") as caught:
            await task
        assert not caught.value.results[-1]

    asyncio.run(main())


@pytest.mark.parametrize("design", ["model", "model:signers=3,verifiers=2"])
def test_a_seeded_batch_is_the_references_in_any_company(design):
    rng = random.Random(design)
    cases = [vector(512 << i % 2, i) for i in range(10)]
    cases += [case for case in rare_paths() if case.format == "compressed"]
    with Accelerator(design) as hw:
        signers = {case.private_key: hw.load_key(case.private_key) for case in cases}
        chosen = rng.choices(cases, k=100)
        requests = [(signers[c.private_key], c.message, c.sign_seed, c.nonce) for c in chosen]
        assert hw.sign_many_seeded(requests) == [case.signature for case in chosen]
