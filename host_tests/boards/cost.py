"""What a request costs on each board backend, with the paced design on the board of board.h.

Each figure is the difference between two numbers of requests. Callgrind counts the instructions and
this machine's system calls, outside the stand-in. The stand-in counts the system calls that it
plays, and the lines that are cleaned or invalidated. On AArch64 each is four instructions more.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from host_tests.boards.board import design_path, preloading, write_linux, write_xclbin
from host_tests.support.raw_jobs import ROOT

REQUESTS = {"sign": 2048, "verify": 2048, "sign-each": 128}
CASES = (("uio", "C"), ("xrt", "C"), ("pynq", "Python"), ("pynq-interrupts", "Python"))
COUNTERS = "system_calls", "accesses", "lines_cleaned", "lines_invalidated"
MESSAGE = bytes(50)


def count(backend, folder, command, *options, **variables):
    """Instructions and system calls, for each of callgrind's dumps."""
    callgrind = "--tool=callgrind", "--toggle-collect=board_*", "--collect-atstart=yes"
    callgrind += "--collect-systime=yes", f"--callgrind-out-file={folder}/count", *options
    environment = os.environ | preloading(backend) | {"BOARD_BACKEND": backend} | variables
    environment |= {"BOARD_DESIGN": str(design_path("paced")), "FALCON_FPGA_LOCK_DIR": str(folder)}
    subprocess.run(["valgrind", "-q", *callgrind, *command], env=environment, check=True)
    dumps = sorted(folder.glob("count*"), key=lambda path: int(path.suffix[1:] or 0))
    found = [re.search(r"^totals: (\d+) ?(\d*)", path.read_text(), re.MULTILINE) for path in dumps]
    return [[int(each or 0) for each in totals.groups()] for totals in found]


def through_c(backend, folder):
    name, report = {"uio": write_linux, "xrt": write_xclbin}[backend](folder), folder / "report"
    for operation, requests in REQUESTS.items():
        for times in (1, 2):
            command = ROOT / "build/driver/host_cost", operation, str(times * requests), "1", "1"
            (counts,) = count(
                backend, folder, command, FALCON_FPGA_BACKEND=name, BOARD_REPORT=str(report)
            )
            board = json.loads(report.read_text())
            yield [*counts, *(board[each] for each in COUNTERS), board["cycles"]]


def through_python(backend, folder):
    command = sys.executable, "-m", __spec__.name, str(folder)
    options = "--instr-atstart=no", "--dump-before=os_getppid"
    counts = count(backend, folder, command, *options, PYTHONHASHSEED="0")[2::2]
    boards = json.loads((folder / "report").read_text())
    return [first + second for first, second in zip(counts, boards, strict=True)]


def run_in_python(folder):
    from host_tests.boards.dma_cases import opened, prepare

    with opened(prepare(folder), "paced") as (board, hw):
        signer, reports = hw.load_key(b"\x59" + bytes(1280)), []
        triple = signer.public_key, MESSAGE, signer.sign(MESSAGE)
        calls = {
            "sign": lambda count: signer.sign_many([MESSAGE] * count),
            "verify": lambda count: hw.verify_many([triple] * count),
            "sign-each": lambda count: [signer.sign(MESSAGE) for _ in range(count)],
        }
        for call in calls.values():
            call(256)
        start = "callgrind_control", "--instr=on", str(os.getpid())
        subprocess.run(start, check=True, capture_output=True)
        for operation, requests in REQUESTS.items():
            for times in (1, 2):
                before = [*(getattr(board, each) for each in COUNTERS), board.sim("edges")]
                os.getppid()  # callgrind dumps its counts
                calls[operation](times * requests)
                os.getppid()
                after = [*(getattr(board, each) for each in COUNTERS), board.sim("edges")]
                reports.append([new - old for new, old in zip(after, before, strict=True)])
    (folder / "report").write_text(json.dumps(reports))


def main():
    print(
        "| Backend | Through | Operation | Instructions | System calls | Registers | Lines | µs |"
    )
    print("|---" * 8 + "|")
    for backend, interface in CASES:
        with tempfile.TemporaryDirectory() as folder:
            runs = iter((through_c if interface == "C" else through_python)(backend, Path(folder)))
            for (operation, requests), fewer, more in zip(
                REQUESTS.items(), runs, runs, strict=True
            ):
                instructions, own, played, accesses, cleaned, invalidated, cycles = (
                    (b - a) / requests for a, b in zip(fewer, more, strict=True)
                )
                print(
                    f"| {backend} | {interface} | {operation} | {instructions:,.0f} "
                    f"| {own + played:.3f} | {accesses:.2f} | {cleaned + invalidated:.1f} "
                    f"| {cycles / 200:.2f} |",
                    flush=True,
                )


if __name__ == "__main__":
    run_in_python(Path(sys.argv[1])) if sys.argv[1:] else main()
