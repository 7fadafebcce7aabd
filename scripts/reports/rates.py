"""A design's rates and latencies through the public driver, by the methods of docs/results.md.

A rate is a batch's length over the clock cycles around its call, filling and draining included.
Every result is checked against the reference. Times follow from the design's clock.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import re
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from falcon_fpga import Accelerator, InvalidKeyError, Signer

from kat import reference
from kat.vectors import nist_vectors, rare_paths

MESSAGE_BYTES = 50
# At degree 512. A batch at degree 1024 is a quarter as long.
BATCH, SMALL_BOARDS_BATCH = 2048, 512
SMALL_BOARDS = ("kv260", "ultra96")
# For a simulator that has no design.json, such as that of plain `make`.
NOMINAL_MHZ = 200
MIXED_KEYS = 8
THREADS, SIGNATURES_OF_A_THREAD = 4, 16
LATENCY_KEYS = 10
RETRYING_KEY = 12  # in kat/rare-paths.json
LONG_MESSAGE_BYTES = 1 << 20
Result = TypeVar("Result")


class WrongResultError(RuntimeError):
    """The speed of a wrong answer does not count."""


def messages(count: int) -> list[bytes]:
    return [b"%*d" % (MESSAGE_BYTES, number) for number in range(count)]


def timed(hw: Accelerator, call: Callable[[], Result]) -> tuple[Result, int]:
    start = hw.clock_cycles() or 0
    result = call()
    return result, (hw.clock_cycles() or 0) - start


@contextlib.contextmanager
def signers(hw: Accelerator, degree: int, count: int) -> Iterator[list[Signer]]:
    with contextlib.ExitStack() as stack:
        vectors = nist_vectors(degree)[:count]
        yield [stack.enter_context(hw.load_key(vector.private_key)) for vector in vectors]


def check(requests: list[tuple[Signer, bytes]], signatures: list[bytes]) -> None:
    for (signer, message), signature in zip(requests, signatures, strict=True):
        if not reference.verify(signer.public_key, message, signature):
            raise WrongResultError("the reference refuses a signature")


def sign_batch(hw: Accelerator, degree: int, keys: int, count: int) -> float:
    """Cycles for each signature. The keys alternate, and each signature is the reference's."""
    vectors = nist_vectors(degree)
    with signers(hw, degree, keys) as loaded:
        requests = [(loaded[i % keys], m, m, None) for i, m in enumerate(messages(count))]
        signatures, cycles = timed(hw, lambda: hw.sign_many_seeded(requests))
    for i, (message, signature) in enumerate(zip(messages(count), signatures, strict=True)):
        if signature != reference.sign(vectors[i % keys].private_key, message, message):
            raise WrongResultError(f"signature {i} differs from the reference's")
    return cycles / count


def sign_from_threads(hw: Accelerator) -> float:
    with signers(hw, 512, 1) as (signer,), ThreadPoolExecutor(THREADS) as pool:
        texts = messages(THREADS * SIGNATURES_OF_A_THREAD)
        signatures, cycles = timed(hw, lambda: list(pool.map(signer.sign, texts)))
        check([(signer, text) for text in texts], signatures)
    return cycles / len(texts)


def verify_batch(hw: Accelerator, count: int) -> float:
    """Each request's key differs from those of the 99 before it."""
    vectors, triples = nist_vectors(512), []
    for i, message in enumerate(messages(count)):
        vector = vectors[i % len(vectors)]
        triples.append(
            (vector.public_key, message, reference.sign(vector.private_key, message, message))
        )
    verdicts, cycles = timed(hw, lambda: hw.verify_many(triples))
    if not all(verdicts):
        raise WrongResultError("a valid signature was refused")
    return cycles / count


def sign_long_message(hw: Accelerator) -> float:
    """Cycles for each byte, the verification included."""
    message = bytes(range(256)) * (LONG_MESSAGE_BYTES // 256)
    with signers(hw, 512, 1) as (signer,):
        signature, cycles = timed(hw, lambda: signer.sign(message))
        check([(signer, message)], [signature])
    return cycles / len(message)


def keys_that_stay_loaded(hw: Accelerator) -> int:
    """Loads a key for each slot, and counts those that then sign without being loaded again."""
    hw.zeroize()
    with signers(hw, 512, hw.info.signers * hw.info.key_slots) as loaded:
        load_cycles, staying = hw.last_cycles or 0, 0
        for signer in loaded:
            _, cycles = timed(hw, lambda signer=signer: signer.sign(bytes(50)))  # type: ignore[misc]
            staying += cycles - (hw.last_cycles or 0) < load_cycles // 2
    return staying


def latencies(hw: Accelerator, degree: int) -> dict[str, float]:
    cycles: dict[str, list[int]] = defaultdict(list)
    for vector in nist_vectors(degree)[:LATENCY_KEYS]:
        message = bytes(range(MESSAGE_BYTES))
        with hw.load_key(vector.private_key) as signer:
            cycles["load"].append(hw.last_cycles or 0)
            signature = signer.sign_seeded(message, vector.sign_seed, vector.nonce)
            cycles["alone"].append(hw.last_cycles or 0)
        if signature != reference.sign(vector.private_key, message, vector.sign_seed, vector.nonce):
            raise WrongResultError(f"the signature of {vector} differs from the reference's")
        hw.check(vector.public_key, message, signature)
        cycles["check"].append(hw.last_cycles or 0)
    return {f"{what}-{degree}": statistics.fmean(counts) for what, counts in cycles.items()}


def key_generation(hw: Accelerator, degree: int) -> dict[str, float]:
    """Nothing for a design without a key generator."""
    cycles = []
    for vector in nist_vectors(degree)[: LATENCY_KEYS if hw.info.keygens else 0]:
        if hw.generate_keypair(degree, seed=vector.key_seed).private_key != vector.private_key:
            raise WrongResultError(f"the key of {vector} differs from the reference's")
        cycles.append(hw.last_cycles or 0)
    return {f"keygen-{degree}": statistics.fmean(cycles)} if cycles else {}


def longest_delay(hw: Accelerator) -> float:
    """The most cycles that a retry, a long message or a refused key adds to another signature."""
    retry = next(each for each in rare_paths() if (each.degree, each.count) == (512, RETRYING_KEY))
    with hw.load_key(retry.private_key) as signer, ThreadPoolExecutor(1) as neighbour:

        def refuse_a_key() -> None:
            with contextlib.suppress(InvalidKeyError):
                hw.load_key(retry.private_key[:-8] + bytes(8))
                raise WrongResultError("a damaged key was loaded")

        def sign() -> int:
            return timed(hw, lambda: signer.sign(bytes(50)))[1]

        alone = sign()
        behind_retry = [(signer, retry.message, retry.sign_seed, retry.nonce)]
        behind_retry.append((signer, bytes(50), bytes(50), None))
        longest = timed(hw, lambda: hw.sign_many_seeded(behind_retry))[1]
        for work in lambda: signer.sign(bytes(LONG_MESSAGE_BYTES)), refuse_a_key:
            running = neighbour.submit(work)
            while not running.done():
                longest = max(longest, sign())
            running.result()
    return longest - alone


# Each takes the length of a batch, and gives cycles by the name of its figure.
MEASUREMENTS: dict[str, Callable[[Accelerator, int], dict[str, float]]] = {
    "sign-512": lambda hw, batch: {"sign-512": sign_batch(hw, 512, 1, batch)},
    "verify": lambda hw, batch: {"verify": verify_batch(hw, batch)},
    "long": lambda hw, _: {"long": sign_long_message(hw)},
    "sign-1024": lambda hw, batch: {"sign-1024": sign_batch(hw, 1024, 1, batch // 4)},
    "mixed": lambda hw, batch: {"mixed": sign_batch(hw, 512, MIXED_KEYS, batch)},
    "latency-512": lambda hw, _: latencies(hw, 512),
    "latency-1024": lambda hw, _: latencies(hw, 1024),
    "keygen-512": lambda hw, _: key_generation(hw, 512),
    "keygen-1024": lambda hw, _: key_generation(hw, 1024),
    "keys": lambda hw, _: {"keys": keys_that_stay_loaded(hw)},
    "threads": lambda hw, _: {"threads": sign_from_threads(hw)},
    "delay": lambda hw, _: {"delay": longest_delay(hw)},
}
RATES = {
    "sign-512": "Falcon-512 signatures, one key, each verified",
    "sign-1024": "Falcon-1024 signatures, one key, each verified",
    "mixed": f"Falcon-512 signatures, {MIXED_KEYS} keys mixed",
    "threads": f"Falcon-512 signatures, one key, from {THREADS} threads",
    "verify": "Falcon-512 verifications, a different key each",
}
LATENCIES = {
    "alone": "One signature alone",
    "load": "Loading a key",
    "check": "One verification alone",
    "keygen": "Generating a key",
}
LONG = "Signing 1 MiB, its verification included"
DELAY = "Longest delay by a retry, a long message or a refused key"


def describe(name: str, figure: float, clock_mhz: float) -> str:
    if name == "keys":
        return f"Falcon-512 keys that stay loaded: {figure}"
    if name == "long":
        return f"{LONG}: {figure:.3f} cycles a byte, {clock_mhz / figure:,.0f} MB a second"
    if name in RATES:
        return f"{RATES[name]}: {figure:,.0f} cycles each, {clock_mhz * 1e6 / figure:,.0f} a second"
    milliseconds = figure / clock_mhz / 1e3
    if name == "delay":
        return f"{DELAY}: {figure:,.0f} cycles, {milliseconds:.3f} ms"
    what, degree = name.split("-")
    return f"{LATENCIES[what]}, degree {degree}: {figure:,.0f} cycles, {milliseconds:.3f} ms"


def design_of(backend: str) -> dict[str, Any]:
    """What `make design` has left beside a simulator."""
    library = re.search(r"library=([^,]+)", backend)
    described = Path(library[1]).with_name("design.json") if library else None
    return json.loads(described.read_text()) if described and described.exists() else {}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend", help="such as rtl:library=build/designs/zcu104/libfalcon_sim.so")
    parser.add_argument("--clock-mhz", type=float, help="by default the design's")
    parser.add_argument("--only", nargs="+", choices=MEASUREMENTS)
    parser.add_argument("--json", type=Path, help="write the cycles there too")
    options, figures = parser.parse_args(), {}
    design = design_of(options.backend)
    clock_mhz = options.clock_mhz or design.get("clock_mhz", NOMINAL_MHZ)
    batch = BATCH if design and design["board"] not in SMALL_BOARDS else SMALL_BOARDS_BATCH
    with Accelerator(options.backend) as hw:
        if not hw.info.counts_cycles:
            parser.error(f"{hw.backend} counts no cycles")
        print(f"At {clock_mhz:g} MHz, in batches of {batch:,}. Simulated times are estimates.")
        for measurement in options.only or (MEASUREMENTS if hw.info.signers else ["verify"]):
            for name, figure in MEASUREMENTS[measurement](hw, batch).items():
                figures[name] = figure
                print(describe(name, figure, clock_mhz), flush=True)
    if options.json:
        options.json.write_text(json.dumps(figures) + "\n")


if __name__ == "__main__":
    main()
