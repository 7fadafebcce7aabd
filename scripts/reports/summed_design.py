"""A design with several signers, as the sum of its cores and its wrapper.

Whole, it would take Yosys hours. Each kind of core is synthesized once, however many there are.
"""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from scripts.reports import chip, synthesis, unit_areas

BARE_CORES = synthesis.ROOT / "rtl_wrappers/bare_cores.sv"
COUNTS = {"sign": "signers", "keygen": "keygens", "verify": "verifiers"}  # in design.json
WRAPPER = unit_areas.WRAPPER.kind


class Piece(NamedTuple):
    name: str  # a kind of core, or WRAPPER
    copies: int
    top: str
    sources: list[Path]


def is_summed(design: dict[str, Any]) -> bool:
    return bool(design["signers"] > 1)


def pieces_of(design: dict[str, Any], sources: list[Path]) -> list[Piece]:
    operators = [path for path in sources if path.name.startswith("open_hls_")]
    by_top = {path.stem: path for path in sources}
    cores = [
        Piece(kind, design[count], f"falcon_{kind}", [*operators, by_top[f"falcon_{kind}"]])
        for kind, count in COUNTS.items()
        if design[count]
    ]
    rest = [path for path in sources if not any(path in core.sources for core in cores)]
    return [*cores, Piece(WRAPPER, 1, "falcon_accel", [*rest, BARE_CORES])]


def add_units(measured: list[tuple[Piece, dict[str, Any]]]) -> dict[str, dict[str, int]]:
    """Under the names that they have in a whole design, where a core's glue is the wrapper's."""
    units: dict[str, Counter[str]] = defaultdict(Counter)
    for piece, figures in measured:
        for kind, area in figures["units"].items():
            name = WRAPPER if WRAPPER in (piece.name, kind) else f"{piece.name}.{kind}"
            units[name].update({key: piece.copies * n for key, n in area.items()})
    units[WRAPPER]["copies"] = 1
    return {name: dict(units[name]) for name in sorted(units)}


def add(measured: list[tuple[Piece, dict[str, Any]]]) -> dict[str, Any]:
    area = {
        resource: sum(piece.copies * figures[resource] for piece, figures in measured)
        for resource in chip.RESOURCES
    }
    return area | {
        "period_ns": max(figures["period_ns"] for _, figures in measured),
        "mhz": min(figures["mhz"] for _, figures in measured),
        "fan_out": max(figures["fan_out"] for _, figures in measured),
        "wide_nets": {
            f"{piece.name}.{net}": loads
            for piece, figures in measured
            for net, loads in figures["wide_nets"].items()
        },
        "units": add_units(measured),
        "summed_from": {piece.name: piece.copies for piece, _ in measured},
    }


def estimate(build: Path, design: dict[str, Any], sources: list[Path]) -> str:
    """In the form of netlist_report.py's output."""
    lines, measured = [], []
    for piece in pieces_of(design, sources):
        *findings, figures = synthesis.estimate(build, piece.top, piece.sources).splitlines()
        lines += [f"== {piece.name}, synthesized alone", *findings]
        measured.append((piece, json.loads(figures)))
    return "\n".join([*lines, json.dumps(add(measured))])
