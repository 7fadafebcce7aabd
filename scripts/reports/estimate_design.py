"""Synthesize a board's design whole, and say whether it fits and has its margin."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path

from scripts.reports import chip, synthesis

RECORDS = Path(__file__).parents[2] / "vivado/boards"
# What design.json says besides the logic that is synthesized.
BESIDES_LOGIC = ("board", "part", "clock_mhz", "chip", "lut_percent")
RECORDED_CYCLES = ("sign-512", "verify")


def sources_of(folder: Path) -> list[Path]:
    return [folder / name for name in (folder / "files.f").read_text().split()]


def record_of(fit: chip.Fit, cycles: dict[str, float]) -> dict[str, object]:
    logic = {name: value for name, value in fit.design.items() if name not in BESIDES_LOGIC}
    kept = {name: round(cycles[name], 1) for name in RECORDED_CYCLES if name in cycles}
    return {"design": logic, "cycles": kept, "estimate": fit.estimate}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part")
    parser.add_argument("folder", type=Path, nargs="?", help="without it, only the part is checked")
    parser.add_argument("--build", type=Path, default="build")
    parser.add_argument("--record", type=Path, metavar="RATES", help="with the cycles of rates.py")
    args = parser.parse_args()
    try:
        chip.speed_grade(args.part)
    except ValueError as error:
        sys.exit(f"error: {error}")
    if not args.folder:
        return
    report = synthesis.estimate(args.build, "falcon_accel", sources_of(args.folder))
    *findings, figures = report.splitlines()
    fit = chip.Fit(json.loads((args.folder / "design.json").read_text()), json.loads(figures))
    print(*findings, *fit.lines(), figures, sep="\n")
    if args.record:
        record = RECORDS / f"{fit.design['board']}.json"
        cycles = json.loads(args.record.read_text())
        record.write_text(json.dumps(record_of(fit, cycles), indent=2) + "\n")


if __name__ == "__main__":
    main()
