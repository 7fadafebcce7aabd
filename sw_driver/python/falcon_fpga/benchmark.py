"""Times each operation of an accelerator, as a Python caller sees it."""

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from falcon_fpga.accelerator import Accelerator

MESSAGE = bytes(range(50))
# The batches on which the project's rates are measured.
_BATCH = {512: 512, 1024: 256}


class Timing(NamedTuple):
    degree: int
    operation: str  # "keygen", "load_key", "sign", "sign_many", "verify" or "verify_many"
    runs: int
    # The mean of the hardware's own counts; for a batch, the clock's advance over the whole call,
    # divided by its length. None on the model.
    cycles: float | None
    seconds: float  # mean wall time for one key, signature or verification, driver included


def hardware_backend(hw: Accelerator) -> str:
    """The backend that runs the jobs, which for a server is the server's own."""
    return str((hw.server_report() or {}).get("backend", hw.backend))


def default_batch(hw: Accelerator, degree: int) -> int:
    """How many messages a timed batch has. The slow simulator's only fill its signers twice."""
    filled_twice = max(2 * hw.info.signers * hw.info.sign_contexts, 4)
    return filled_twice if hardware_backend(hw) == "rtl" else _BATCH[degree]


def time_operations(
    hw: Accelerator,
    degree: int,
    seconds: float = 1.0,
    *,
    scheme: str = "falcon",
    batch: int | None = None,
) -> Iterator[Timing]:
    """Repeats each operation that has a core for about `seconds`, and at least once.

    The key and signature to work on come from the C model, so that any design can be timed.
    """
    with Accelerator("model") as model:
        pair = model.generate_keypair(degree, seed=b"benchmark", scheme=scheme)
        signature = model.load_key(pair.private_key).sign(MESSAGE)
    batch = batch or default_batch(hw, degree)

    def repeat(operation: str, call: Callable[[], object], length: int = 1) -> Timing:
        durations: list[float] = []
        cycles = 0
        deadline = time.perf_counter() + seconds
        is_batch = operation.endswith("_many")
        while not durations or time.perf_counter() < deadline:
            first_cycle = hw.clock_cycles() if is_batch else None
            start = time.perf_counter()
            result = call()
            durations.append(time.perf_counter() - start)
            if first_cycle is None:
                cycles += hw.last_cycles or 0
            else:
                cycles += (hw.clock_cycles() or 0) - first_cycle
            if isinstance(result, contextlib.AbstractContextManager):
                result.__exit__(None, None, None)  # a loaded key, whose wiping is not timed
        runs = len(durations) * length
        mean_cycles = cycles / runs if hw.info.counts_cycles else None
        return Timing(degree, operation, runs, mean_cycles, sum(durations) / runs)

    if hw.info.keygens:
        yield repeat("keygen", lambda: hw.generate_keypair(degree, scheme=scheme))
    if hw.info.signers:
        yield repeat("load_key", lambda: hw.load_key(pair.private_key))
        with hw.load_key(pair.private_key) as signer:
            yield repeat("sign", lambda: signer.sign(MESSAGE))
            messages = [MESSAGE] * batch
            yield repeat("sign_many", lambda: signer.sign_many(messages), batch)
    if hw.info.verifiers:
        yield repeat("verify", lambda: hw.check(pair.public_key, MESSAGE, signature))
        requests = [(pair.public_key, MESSAGE, signature)] * batch
        yield repeat("verify_many", lambda: hw.verify_many(requests), batch)


def measure_clock_mhz(hw: Accelerator, seconds: float = 0.25) -> float | None:
    """The core clock against the processor's; None on the model and the simulator."""
    if hardware_backend(hw) in ("model", "rtl"):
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
