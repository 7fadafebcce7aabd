"""Whether an estimated design fits its chip, and whether its clock has a margin."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterator
from typing import Any

INTERCONNECT_LUTS = 5_000
RESOURCES = {
    "lut": "LUTs",
    "ff": "Flip-flops",
    "dsp": "DSPs",
    "bram36": "BRAM36",
    "uram": "UltraRAMs",
}
USABLE_PERCENT = 80  # but for LUTs, whose limit is the board's
USABLE_PERIOD = 0.9
# DS925's limit for a DSP48E2 without pipeline registers, which is how the estimator times one. The
# grades differ more in this than in the DSP's other limits. LV runs at 0.72 V.
DSP_MHZ = {"3": 483, "2": 410, "2L": 410, "1": 338, "1L": 338, "2LV": 323, "1LV": 304}
ESTIMATED_GRADE = "2"
ULTRASCALE_PLUS = r"x[caq](?:zu\d+[a-z]+|k2[46]|[aksv]u\d+p)-[a-z]+\d+-(\w+)-[a-z](?:-es\d)?"


def speed_grade(part: str) -> str:
    found = re.fullmatch(ULTRASCALE_PLUS, part, re.IGNORECASE)
    if not found or found[1].upper() not in DSP_MHZ:
        raise ValueError(
            f"'{part}' is not the full name of an UltraScale+ part, such as xczu7ev-ffvc1156-2-e; "
            "the estimator knows no other family's DSPs, memories and delays"
        )
    return found[1].upper()


@dataclasses.dataclass(frozen=True)
class Fit:
    design: dict[str, Any]  # design.json
    estimate: dict[str, Any]  # netlist_report.py's last line

    def used(self, resource: str) -> float:
        return float(self.estimate[resource] + INTERCONNECT_LUTS * (resource == "lut"))

    def available(self, resource: str) -> int:
        chip = self.design["chip"]
        return int(2 * chip["lut"] if resource == "ff" else chip[resource])

    def limit_percent(self, resource: str) -> int:
        return int(self.design["lut_percent"]) if resource == "lut" else USABLE_PERCENT

    def share(self, resource: str) -> float:
        used, available = self.used(resource), self.available(resource)
        return used / available if available else float("inf") if used else 0

    @property
    def fullest(self) -> str:
        return max(RESOURCES, key=self.share)

    @property
    def overfull(self) -> list[str]:
        return [each for each in RESOURCES if 100 * self.share(each) > self.limit_percent(each)]

    @property
    def derating(self) -> float:
        return DSP_MHZ[ESTIMATED_GRADE] / DSP_MHZ[speed_grade(self.design["part"])]

    @property
    def period_ns(self) -> float:
        """On this chip's speed grade."""
        return float(self.estimate["period_ns"]) * self.derating

    @property
    def has_margin(self) -> bool:
        return bool(self.design["clock_mhz"] * self.period_ns <= 1000 * USABLE_PERIOD)

    @property
    def fastest_clock_mhz(self) -> int:
        return fastest_clock_mhz(self.period_ns)

    def area_lines(self) -> Iterator[str]:
        for resource, title in RESOURCES.items():
            counts = f"{self.used(resource):>9,g} of {self.available(resource):>7,}"
            share = f"{self.share(resource):6.1%}, limit {self.limit_percent(resource)}%"
            yield f"  {title:11}{counts}  {share if self.available(resource) else ''}".rstrip()
        yield f"  The LUTs include {INTERCONNECT_LUTS:,} for the interconnect."

    def lines(self) -> Iterator[str]:
        design = self.design
        yield f"Estimates for {design['board']} ({design['part']}), without placement:"
        if pieces := self.estimate.get("summed_from"):
            terms = " + ".join(f"{copies} × {name}" for name, copies in pieces.items())
            yield f"  This is a sum, and was not synthesized whole: {terms}."
            yield "  Paths end at the cores' ports."
        yield from self.area_lines()
        yield (
            f"  The longest path takes {self.estimate['period_ns']:.2f} ns, and "
            f"{self.period_ns:.2f} ns at speed grade -{speed_grade(design['part'])}."
        )
        yield f"  The largest fan-out is {self.estimate['fan_out']:,}."
        too_many = ", ".join(RESOURCES[resource] for resource in self.overfull)
        yield f"It DOES NOT FIT: too many {too_many}." if too_many else "It fits."
        yield (
            f"It {'has' if self.has_margin else 'LACKS'} its margin at {design['clock_mhz']} MHz: "
            f"the path takes {design['clock_mhz'] * self.period_ns / 1000:.1%} of the period, and "
            f"may take {USABLE_PERIOD:.0%}. The fastest clock with that margin is "
            f"{self.fastest_clock_mhz} MHz."
        )


def fastest_clock_mhz(period_ns: float) -> int:
    """In whole MHz, which the MMCM makes exactly from its 100."""
    return int(1000 * USABLE_PERIOD / period_ns)
