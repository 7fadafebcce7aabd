"""Our measurements, the published designs and software's times, in one form."""

from __future__ import annotations

import json
from pathlib import Path
from typing import NamedTuple

from scripts.reports.chip import fastest_clock_mhz
from scripts.reports.processors import Software
from scripts.reports.published import PUBLISHED, Area

OURS = "falcon-fpga"
BUDGET_NS = 5.0
DEGREES = (512, 1024)
TITLES = {"sign": "Sign", "load": "Load key", "keygen": "Key generation", "verify": "Verify"}
CORES = {
    "sign": "falcon_sign",
    "load": "falcon_sign",
    "keygen": "falcon_keygen",
    "verify": "falcon_verify",
}


class Synthesis(NamedTuple):
    area: Area
    flip_flops: int
    urams: int
    period_ns: float


class Entry(NamedTuple):
    """One design's figures for one operation; software has only times."""

    design: str
    seconds: dict[int, float]
    cycles: dict[int, int] | None = None
    mhz: float | None = None
    area: Area | None = None

    def lut_seconds(self, degree: int) -> float | None:
        return self.area.luts * self.seconds[degree] if self.area else None


def read_synthesis(path: Path) -> Synthesis:
    found = json.loads(path.read_text().splitlines()[-1])
    area = Area(found["lut"], found["dsp"], found["bram36"])
    return Synthesis(area, found["ff"], found["uram"], found["period_ns"])


def hardware(design: str, cycles: dict[int, int], mhz: float, area: Area) -> Entry:
    seconds = {degree: count / mhz / 1e6 for degree, count in cycles.items()}
    return Entry(design, seconds, cycles, mhz, area)


def collect(folder: Path, software: list[Software]) -> dict[str, list[Entry]]:
    cycles = json.loads((folder / "cycles.json").read_text())
    entries = {}
    for operation, core in CORES.items():
        synthesis = read_synthesis(folder / f"{core}.txt")
        ours = {degree: cycles[operation][str(degree)] for degree in DEGREES}
        mhz = fastest_clock_mhz(synthesis.period_ns)
        entries[operation] = [hardware(OURS, ours, mhz, synthesis.area)]
        entries[operation] += [
            hardware(design.name, design.cycles[operation], *design.builds[operation])
            for design in PUBLISHED
            if operation in design.cycles
        ]
        entries[operation] += [
            Entry(each.name, {degree: each.alone[str(degree)][operation] for degree in DEGREES})
            for each in software
            if operation in each.alone["512"]
        ]
    return entries
