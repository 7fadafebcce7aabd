"""Run NIST's vectors through the driver, and print verdicts and cycles beside published ones."""

from __future__ import annotations

import argparse
import contextlib
import hashlib
import json
import os
import queue
import statistics
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from falcon_fpga import Accelerator, FalconError
from falcon_fpga.cli.parser import StrictParser
from falcon_fpga.known_answers import Outcome, check_record
from falcon_fpga.rsp import Record, read_rsp

from kat.nist import VECTOR_COUNT
from kat.vectors import DEGREES, FOLDER
from scripts.reports import junit
from scripts.reports.published import PUBLISHED

OPERATIONS = {"verify": "verify", "load": "load key", "sign": "sign", "keygen": "generate key"}
SCHEMES = {"falcon": "Falcon", "solmae": "SOLMAE"}

Item = tuple[Record, str]


def parse_operations(text: str) -> list[str]:
    chosen = text.split(",")
    if not set(chosen) <= set(OPERATIONS):
        raise argparse.ArgumentTypeError(f"the operations are {','.join(OPERATIONS)}")
    return [operation for operation in OPERATIONS if operation in chosen]


def parse_vectors(text: str) -> list[int]:
    chosen: set[int] = set()
    for part in text.split(","):
        ends = part.split("-")
        numbers = [int(end) for end in ends if end.isdecimal() and int(end) < VECTOR_COUNT]
        if len(ends) > 2 or len(numbers) != len(ends) or numbers[0] > numbers[-1]:
            raise argparse.ArgumentTypeError(f"'{part}' is not a number or range within 0-99")
        chosen.update(range(numbers[0], numbers[-1] + 1))
    return sorted(chosen)


class Journal:
    """The checks that have passed on one build of the design. Another build starts afresh."""

    def __init__(self, folder: Path, run: str, design: Sequence[Path]) -> None:
        digest = hashlib.sha256(run.encode())
        for path in design:
            digest.update(path.read_bytes())
        self.path = folder / f"passed-{digest.hexdigest()[:16]}.jsonl"
        folder.mkdir(parents=True, exist_ok=True)
        self.path.touch()

    def read(self) -> Iterator[Outcome]:
        for line in self.path.read_text().splitlines():
            with contextlib.suppress(ValueError):  # cut short by an interruption
                yield Outcome(*json.loads(line))

    def add(self, outcome: Outcome) -> None:
        with self.path.open("a") as file:
            file.write(f"\n{json.dumps(outcome)}")


def check(hw: Accelerator, record: Record, operation: str) -> Outcome:
    failure = cycles = None
    try:
        if operation != "load":
            return next(check_record(hw, record, [operation]))
        if hw.public_key_from_private(record.private_key) != record.public_key:
            failure = "a different pk from the file's"
        cycles = hw.last_cycles
    except FalconError as error:
        failure = str(error)
    return Outcome(record.count, record.degree, operation, failure, cycles)


def run_in_parallel(backend: str, items: Sequence[Item], jobs: int) -> Iterator[Outcome]:
    """Each thread borrows an accelerator; a simulation runs without the interpreter's lock."""
    idle: queue.SimpleQueue[Accelerator] = queue.SimpleQueue()

    def run(item: Item) -> Outcome:
        hw = idle.get()
        try:
            return check(hw, *item)
        finally:
            idle.put(hw)

    with contextlib.ExitStack() as stack:
        for _ in range(min(jobs, len(items))):
            idle.put(stack.enter_context(Accelerator(backend)))
        pool = ThreadPoolExecutor(jobs)
        stack.callback(pool.shutdown, cancel_futures=True)
        for future in as_completed([pool.submit(run, item) for item in items]):
            yield future.result()


def number(value: float | None) -> str:
    return "-" if value is None else f"{value:,.0f}"


def print_summary(outcomes: Sequence[Outcome], backend: str, scheme: str) -> None:
    is_falcon = scheme == "falcon"
    published = PUBLISHED if is_falcon else ()
    against = "Against the reference" if is_falcon else "Against the judge"
    rows = [["", "", against, "Mean cycles", *(each.name for each in published)]]
    for degree in DEGREES:
        for operation, label in reversed(OPERATIONS.items()):
            group = [o for o in outcomes if (o.degree, o.operation) == (degree, operation)]
            if not group:
                continue
            matches = sum(not outcome.failure for outcome in group)
            verdict = f"{'PASS' if matches == len(group) else 'FAIL'}  {matches} of {len(group)}"
            cycles = [outcome.cycles for outcome in group if outcome.cycles]
            theirs = [number(each.cycles.get(operation, {}).get(degree)) for each in published]
            ours = number(statistics.mean(cycles) if cycles else None)
            rows.append([f"{SCHEMES[scheme]}-{degree}", label, verdict, ours, *theirs])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    source = "NIST's" if is_falcon else "Our own"
    print(f"\n{source} known answers on the {backend} backend\n")
    for row in rows:
        print(*map(str.ljust, row[:3], widths), *map(str.rjust, row[3:], widths[3:]), sep="   ")
    print("\nOur cycles are doorbell to completion for these vectors' keys and messages.")
    for design in published:
        print(f"{design.name}: {design.source}.")


def as_case(outcome: Outcome, scheme: str) -> junit.Case:
    name = f"{SCHEMES[scheme]}-{outcome.degree} vector {outcome.vector}"
    return junit.Case(f"{name}: {OPERATIONS[outcome.operation]}", outcome.cycles, outcome.failure)


def run_all(arguments: argparse.Namespace, outcomes: list[Outcome]) -> None:
    """Adds to `outcomes` as it goes, so that they outlast an interruption."""
    scheme = arguments.scheme
    paths = [arguments.folder / f"{scheme}{degree}-KAT.rsp" for degree in DEGREES]
    files = [read_rsp(path) for path in paths]
    for path, degree, file in zip(paths, DEGREES, files, strict=True):
        held = [(record.scheme, record.degree, record.count) for record in file]
        for count in arguments.vectors:
            if held[count : count + 1] != [(scheme, degree, count)]:
                raise ValueError(f"{path} lacks vector {count} of {SCHEMES[scheme]}-{degree}")
    pending = {
        (count, file[count].degree, operation): (file[count], operation)
        for operation in arguments.ops
        for count in arguments.vectors
        for file in files
    }
    total = len(pending)
    run = f"{arguments.backend} {scheme}"
    journal = arguments.journal and Journal(arguments.journal, run, arguments.design + paths)
    if journal:
        outcomes += [outcome for outcome in journal.read() if pending.pop(outcome[:3], None)]
        print(f"{len(outcomes)} of {total} checks have already passed; see {journal.path}")
    start = time.monotonic()
    for outcome in run_in_parallel(arguments.backend, list(pending.values()), arguments.jobs):
        outcomes.append(outcome)
        if journal and not outcome.failure:
            journal.add(outcome)
        verdict = f"FAIL: {outcome.failure}" if outcome.failure else "matches"
        cycles = f"{number(outcome.cycles):>11} cycles" if outcome.cycles else ""
        print(
            f"[{len(outcomes):{len(str(total))}}/{total} {time.monotonic() - start:4.0f} s]"
            f" {SCHEMES[scheme]}-{outcome.degree:<4} vector {outcome.vector:<2}"
            f"  {OPERATIONS[outcome.operation]:<12} {verdict} {cycles}".rstrip(),
            flush=True,
        )


def main() -> int:
    parser = StrictParser(description=__doc__)
    parser.add_argument("--backend", default="rtl")
    parser.add_argument("--scheme", choices=SCHEMES, default="falcon")
    parser.add_argument("--folder", type=Path, default=FOLDER, help="where the .rsp files are")
    parser.add_argument("--ops", type=parse_operations, default=list(OPERATIONS))
    parser.add_argument("--vectors", type=parse_vectors, default="0-99", help="such as 0-19,50")
    parser.add_argument("--jobs", type=int, default=os.cpu_count() or 1)
    parser.add_argument("--journal", type=Path, help="resume from, and record in, this folder")
    parser.add_argument(
        "--design", type=Path, nargs="*", default=[], help="files whose change voids the journal"
    )
    parser.add_argument("--junit", type=Path, help="leave each check and its cycles in this file")
    arguments = parser.parse_args()
    if arguments.journal and not arguments.design:
        parser.error("--journal needs --design, or a changed design would pass unchecked")
    outcomes: list[Outcome] = []

    def leave_junit(error: str | None) -> None:
        if arguments.junit:
            cases = [as_case(outcome, arguments.scheme) for outcome in sorted(outcomes)]
            junit.write(arguments.junit, cases + [junit.Case("the run", error=error)] * bool(error))

    leave_junit("did not finish")
    try:
        run_all(arguments, outcomes)
    except (FalconError, OSError, ValueError) as error:
        leave_junit(str(error))
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        leave_junit("interrupted")
        print("\ninterrupted" + "; run it again to resume" * bool(arguments.journal))
        return 130
    leave_junit(None)
    print_summary(outcomes, arguments.backend, arguments.scheme)
    return int(any(outcome.failure for outcome in outcomes))


if __name__ == "__main__":
    sys.exit(main())
