"""Synthesize a board's design, and say whether it fits and has its margin."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path

from scripts.reports import chip, summed_design, synthesis

RECORDS = Path(__file__).parents[2] / "vivado/boards"
# What design.json says besides the logic that is synthesized.
BESIDES_LOGIC = ("board", "part", "clock_mhz", "chip", "lut_percent")
RECORDED_CYCLES = ("sign-512", "verify")


def sources_of(folder: Path) -> list[Path]:
    return [folder / name for name in (folder / "files.f").read_text().split()]


def estimate(build: Path, folder: Path) -> tuple[list[str], chip.Fit]:
    """The findings on the design in `folder`, and its fit. Earlier syntheses are used again."""
    design, sources = json.loads((folder / "design.json").read_text()), sources_of(folder)
    if summed_design.is_summed(design):
        report = summed_design.estimate(build, design, sources)
    else:
        report = synthesis.estimate(build, "falcon_accel", sources)
    *findings, figures = report.splitlines()
    return findings, chip.Fit(design, json.loads(figures))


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
    findings, fit = estimate(args.build, args.folder)
    print(*findings, *fit.lines(), json.dumps(fit.estimate), sep="\n")
    if args.record:
        record = RECORDS / f"{fit.design['board']}.json"
        cycles = json.loads(args.record.read_text())
        record.write_text(json.dumps(record_of(fit, cycles), indent=2) + "\n")


if __name__ == "__main__":
    main()
