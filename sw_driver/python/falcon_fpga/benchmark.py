"""Times each operation of an accelerator, as a Python caller sees it."""

from __future__ import annotations

import contextlib
import statistics
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from falcon_fpga.accelerator import Accelerator

__all__ = ["Timing", "measure_clock_mhz", "time_operations"]

MESSAGE = bytes(range(50))
_BATCH_PER_SIGNER = 4


class Timing(NamedTuple):
    degree: int
    operation: str  # "keygen", "load_key", "sign", "sign_many" or "verify"
    runs: int
    cycles: float | None  # mean of the hardware's own counts; None on the model and for batches
    seconds: float  # mean wall time for one key, signature or verification, driver included


def time_operations(hw: Accelerator, degree: int, seconds: float = 1.0) -> Iterator[Timing]:
    """Repeats each operation that has a core for about `seconds`, and at least once.

    The key and signature to work on come from the C model, so that any design can be timed.
    """
    with Accelerator("model") as model:
        pair = model.generate_keypair(degree, seed=b"benchmark")
        signature = model.load_key(pair.private_key).sign(MESSAGE)

    def repeat(operation: str, call: Callable[[], object], batch: int = 1) -> Timing:
        durations: list[float] = []
        cycles = []
        deadline = time.perf_counter() + seconds
        while not durations or time.perf_counter() < deadline:
            start = time.perf_counter()
            result = call()
            durations.append(time.perf_counter() - start)
            if hw.last_cycles is not None and batch == 1:
                cycles.append(hw.last_cycles)
            if isinstance(result, contextlib.AbstractContextManager):
                result.__exit__(None, None, None)  # a loaded key, whose wiping is not timed
        runs, mean_cycles = len(durations) * batch, statistics.fmean(cycles) if cycles else None
        return Timing(degree, operation, runs, mean_cycles, sum(durations) / runs)

    if hw.info.keygens:
        yield repeat("keygen", lambda: hw.generate_keypair(degree))
    if hw.info.signers:
        yield repeat("load_key", lambda: hw.load_key(pair.private_key))
        with hw.load_key(pair.private_key) as signer:
            yield repeat("sign", lambda: signer.sign(MESSAGE))
            messages = [MESSAGE] * (_BATCH_PER_SIGNER * hw.info.signers)
            yield repeat("sign_many", lambda: signer.sign_many(messages), len(messages))
    if hw.info.verifiers:
        yield repeat("verify", lambda: hw.check(pair.public_key, MESSAGE, signature))


def measure_clock_mhz(hw: Accelerator, seconds: float = 0.25) -> float | None:
    """The core clock against the processor's; None on the model and the simulator."""
    if hw.backend in ("model", "rtl"):
        return None

    def sample() -> tuple[float, float, int]:
        before = time.perf_counter()
        cycles = hw.clock_cycles() or 0
        after = time.perf_counter()
        return after - before, (before + after) / 2, cycles

    # The quickest of several readings is the one that the scheduler did not interrupt.
    _, start_time, start_cycles = min(sample() for _ in range(5))
    time.sleep(seconds)
    _, end_time, end_cycles = min(sample() for _ in range(5))
    return (end_cycles - start_cycles) / (end_time - start_time) / 1e6
