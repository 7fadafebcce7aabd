"""Run a core's C bench, pass its output on, and leave its cases and their cycles as JUnit XML.

The bench's lines are those of `Checks` in hls/bench/jobs.h. The file is written again as each case
begins, so a run that hangs and is killed leaves one that names the case.
"""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

from scripts.reports import junit

UNFINISHED = "did not finish"


class Bench:
    def __init__(self, command: list[str], report: Path) -> None:
        self.command, self.report = command, report
        # By number, because Vitis's co-simulation runs a bench twice: on the C++, and then on
        # what the Verilog gave.
        self.cases: dict[int, junit.Case] = {}
        self.case_count = 0

    def write(self) -> None:
        junit.write(self.report, list(self.cases.values()))

    def run(self, only: int | None = None) -> bool:
        """Runs all cases, or one, and says whether they passed."""
        environment = os.environ | {"OPEN_HLS_VERBOSE": "1"}
        environment.pop("FALCON_BENCH_CASE", None)
        if only:
            environment["FALCON_BENCH_CASE"] = str(only)
        case = self.cases[only or 1] = junit.Case("the start of the bench", error=UNFINISHED)
        self.write()
        with subprocess.Popen(
            self.command,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        ) as process:
            for line in process.stdout or ():
                case = self.read(line, case)
        # A wrong answer explains a bad exit status, if the bench got to its end.
        wrong = case.failure if only else any(each.failure for each in self.cases.values())
        ended = self.case_count and (wrong or not process.returncode)
        case.error = None if ended else f"stopped with exit status {process.returncode}"
        self.write()
        return not (process.returncode or case.error)

    def read(self, line: str, case: junit.Case) -> junit.Case:
        """Takes in a line of the bench's output, and returns the case that is now under way."""
        if found := re.fullmatch(r"falcon_\w+: (\d+) cycles\n", line):
            case.cycles = (case.cycles or 0) + int(found[1])
            return case
        print(line, end="", flush=True)
        if found := re.search(r"_bench: case (\d+): (.*)", line):
            case.error = None
            case = self.cases[int(found[1])] = junit.Case(found[2], error=UNFINISHED)
            self.write()
        elif found := re.search(r"_bench: FAILED: (.*)", line):
            case.failure = "; ".join(filter(None, (case.failure, found[1])))
        elif found := re.search(r"_bench: has (\d+) cases", line):
            self.case_count = int(found[1])
        return case

    def run_each_in_vitis(self, latency: Path) -> bool:
        """Vitis counts only a whole run's cycles, so each case gets a run of its own."""
        passed, number = True, 0
        while (number := number + 1) <= max(self.case_count, 1):
            latency.unlink(missing_ok=True)
            passed &= self.run(only=number)
            text = latency.read_text() if latency.exists() else ""
            if found := re.search(r'\$TOTAL_EXECUTE_TIME = "(\d+)"', text):
                self.cases[number].cycles = int(found[1])
                self.write()
        return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path)
    parser.add_argument("--vitis-latency", type=Path, help="where co-simulation leaves lat.rpt")
    parser.add_argument("command", nargs="+")
    args = parser.parse_args()
    bench = Bench(args.command, args.report)
    passed = bench.run_each_in_vitis(args.vitis_latency) if args.vitis_latency else bench.run()
    sys.exit(not passed)


if __name__ == "__main__":
    main()
