"""What a request costs the host through each interface, and the rate that a board would deliver.

A cost is the difference between two runs of different lengths, so all that a request adds is in it.
Callgrind counts the instructions of every process on its way, but for those of the device:
host_tests/driver/paced_design.cpp, which keeps a pace and computes nothing.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PACED = f"rtl:library={ROOT}/build/sim/libfalcon_sim_paced.so"
SERVER = "C, through the server"
NAMED = "C, a named key with the audit on"
PROGRAMS = {
    "C": [f"{ROOT}/build/driver/host_cost"],
    "C++": [f"{ROOT}/build/languages/host_cost-cpp"],
    "Go": [f"{ROOT}/build/languages/host_cost-go"],
    "Rust": [f"{ROOT}/build/languages/host_cost-rust"],
    "Python": [sys.executable, f"{ROOT}/host_tests/driver/host_cost.py"],
    SERVER: [f"{ROOT}/build/driver/host_cost"],
    NAMED: [f"{ROOT}/build/driver/host_cost"],
}
# Valgrind cannot follow Go's signals, and runs one thread at a time, so a second would only spin.
# Python's hashes would vary its counts.
SETTINGS = {"GODEBUG": "asyncpreemptoff=1", "GOMAXPROCS": "1", "PYTHONHASHSEED": "0"}
# Callgrind counts a string instruction once for each byte. Arm has none, and copies in a loop.
SETTINGS["GLIBC_TUNABLES"] = ":".join(
    f"glibc.cpu.x86_rep_{instruction}_threshold={1 << 30}" for instruction in ("movsb", "stosb")
)

# One Cortex-A53, by assumption.
INSTRUCTIONS_A_MICROSECOND = 840
SYSTEM_CALL_MICROSECONDS, LINE_MICROSECONDS, UNCACHED_MICROSECONDS = 1.5, 0.1, 0.12
SYSTEM_CALLS_OF_A_WAIT = 2
ASSUMPTIONS = (
    f"Delivered rates are estimates, good to perhaps a factor of two. They take one Cortex-A53 as "
    f"{INSTRUCTIONS_A_MICROSECOND} instructions a µs, {SYSTEM_CALL_MICROSECONDS} µs for a system "
    f"call, {LINE_MICROSECONDS} µs for a cache line fetched from the DMA buffer and "
    f"{UNCACHED_MICROSECONDS} µs for an uncached access."
)


class Case(NamedTuple):
    interface: str
    operation: str  # sign or verify in a batch, or with -each one at a time, or with -async
    requests: int = 10_000  # for sign-long, the KiB of one message
    open_keys: int = 1
    keys_in_batch: int = 1


class Cost(NamedTuple):
    """For each request."""

    instructions: float
    system_calls: float
    register_accesses: float
    lines_fetched: float  # at most: those that are invalidated

    def rate(self, hardware: float = float("inf")) -> float:
        """The estimated requests a second, from hardware that could do so many."""
        microseconds = (
            self.instructions / INSTRUCTIONS_A_MICROSECOND
            + self.system_calls * SYSTEM_CALL_MICROSECONDS
            + self.lines_fetched * LINE_MICROSECONDS
            + self.register_accesses * UNCACHED_MICROSECONDS
        )
        return min(hardware, 1e6 / microseconds)


CASES = (
    *(
        Case(interface, operation, requests)
        for interface in PROGRAMS
        for operation in ("sign", "verify")
        for requests in (100, 100_000)
        if (interface, operation) != (NAMED, "verify")
    ),
    Case("C", "sign", open_keys=1000),
    Case("C", "sign", open_keys=8, keys_in_batch=8),
    *(Case(interface, "sign-each", 1000) for interface in PROGRAMS),
    Case("Python", "sign-async", 1000),
    *(Case(interface, "sign-long", 16_384) for interface in ("C", "Python", SERVER)),
)


def counted(folder: Path) -> list[str]:
    options = ["--toggle-collect=falcon_sim_*", "--collect-atstart=yes", "--trace-syscalls=yes"]
    options.append("--zero-before=main.beginCounting")  # in Go's program
    files = f"--callgrind-out-file={folder}/%p.out", f"--log-file={folder}/%p.log"
    return ["valgrind", "-q", "--tool=callgrind", *options, *files]


@contextlib.contextmanager
def backend_for(case: Case, folder: Path) -> Iterator[str]:
    if case.interface not in (SERVER, NAMED):
        yield PACED
        return
    socket = folder / "socket"
    server = [f"{ROOT}/build/bin/falcon-fpga-server", "--backend", PACED, "--socket", str(socket)]
    if case.interface == NAMED:
        (keys := folder / "keys").mkdir(0o700)
        (keys / "web.key").write_bytes(b"\x59" + bytes(1280))
        server += ["--keys", str(keys), "--audit", str(folder / "audit")]
    command, environment = [*counted(folder), *server], os.environ | SETTINGS
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, env=environment) as process:
        try:
            while not socket.exists() and process.poll() is None:
                time.sleep(0.05)
            yield f"server:socket={socket}"
        finally:
            process.terminate()


def totals(case: Case) -> list[int]:
    """Instructions and system calls of a whole run; then what the driver does on a board."""
    arguments = [str(each) for each in case[1:]]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with backend_for(case, folder) as backend:
            environment = {**os.environ, **SETTINGS, "FALCON_FPGA_BACKEND": backend}
            environment |= {"NAMED_KEY": "web"} if case.interface == NAMED else {}
            command = [*counted(folder), *PROGRAMS[case.interface], *arguments]
            subprocess.run(command, check=True, env=environment, timeout=600)
        texts = (path.read_text(errors="replace") for path in folder.glob("*.*"))
        written = "".join(text.rpartition("sys_getppid")[2] for text in texts)
    instructions = sum(map(int, re.findall(r"^totals: (\d+)", written, re.MULTILINE)))
    # Reading the time is a system call only under Valgrind.
    system_calls = len(re.findall(r"\) sys_(?!clock_gettime)", written))
    del environment["FALCON_FPGA_BACKEND"]
    arguments[0] = arguments[0].removesuffix("-async")
    on_board = subprocess.check_output([*PROGRAMS["C"], *arguments], env=environment)
    return [instructions, system_calls, *map(int, on_board.split())]


def measure(case: Case) -> Cost:
    # A short batch is set against a shorter one, and a long one against its first half.
    shorter = case._replace(requests=case.requests // 2)
    instructions, system_calls, accesses, waits, _, lines = (
        (more - fewer) / (case.requests - shorter.requests)
        for more, fewer in zip(totals(case), totals(shorter), strict=True)
    )
    return Cost(instructions, system_calls + waits * SYSTEM_CALLS_OF_A_WAIT, accesses, lines)


def load(path: Path) -> dict[Case, Cost]:
    return {Case(*case): Cost(*cost) for case, cost in json.loads(path.read_text())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PROGRAMS, default=list(PROGRAMS))
    parser.add_argument("--json", type=Path, help="write the costs there too")
    options, costs = parser.parse_args(), []
    print(
        "| Through | Operation | Requests | Keys open, used | Instructions | System calls "
        f"| Registers | Lines | Host's limit, a second |\n|{'---|' * 9}"
    )
    for case in (each for each in CASES if each.interface in options.only):
        costs.append((case, cost := measure(case)))
        print(
            f"| {case.interface} | {case.operation} | {case.requests:,} "
            f"| {case.open_keys:,}, {case.keys_in_batch} | {cost.instructions:,.0f} "
            f"| {cost.system_calls:.2f} | {cost.register_accesses:.2f} | {cost.lines_fetched:.1f} "
            f"| {round(cost.rate(), -3):,.0f} |",
            flush=True,
        )
    print(f"\n{ASSUMPTIONS}")
    if options.json:
        options.json.write_text(json.dumps(costs) + "\n")


if __name__ == "__main__":
    main()
