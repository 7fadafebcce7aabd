"""Put the measurements of Falcon and SOLMAE side by side, as tables, a picture and a JSON file."""

from __future__ import annotations

import argparse
import json
import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from falcon_fpga import Accelerator
from falcon_fpga.notebooks import comparison, describe_design
from matplotlib.figure import Figure

from kat.vectors import DEGREES
from scripts.reports.figures import BUDGET_NS, CORES, read_synthesis
from scripts.reports.measure_schemes import VECTORS
from scripts.reports.report import CAVEAT, both_degrees, table


def area_of(path: Path) -> dict[str, float]:
    area, flip_flops, _, period_ns = read_synthesis(path)
    counts = {"LUT": area.luts, "FF": flip_flops, "DSP": area.dsps, "BRAM36": area.bram36}
    return counts | {"Period, ns": period_ns}


def sizes_of(scheme: str, degree: int) -> dict[str, int]:
    vectors = VECTORS[scheme](degree)
    return {
        "Public key": len(vectors[0].public_key),
        "Private key": len(vectors[0].private_key),
        "Signature, mean": round(statistics.fmean(len(vector.signature) for vector in vectors)),
    }


def collect(folder: Path) -> dict[str, Any]:
    with Accelerator("rtl") as hw:
        design, _ = describe_design(hw, "rtl")
    return {
        "design": design,
        "mhz": 1000 / BUDGET_NS,
        "cycles": json.loads((folder / "schemes/cycles.json").read_text()),
        "spread": json.loads((folder / "schemes/spread.json").read_text()),
        "sizes": {name: {str(n): sizes_of(name, n) for n in DEGREES} for name in VECTORS},
        "area": {
            build: {core: area_of(place / f"{core}.txt") for core in CORES.values()}
            for build, place in (("Falcon", folder / "schemes"), ("Both", folder))
        },
    }


def speed_rows(found: dict[str, Any]) -> Iterator[list[str]]:
    yield ["512 / 1024", *VECTORS, "SOLMAE over Falcon"]
    for name, title in comparison.OPERATIONS.items():
        falcon, solmae = (comparison.mean_cycles(found, scheme, name) for scheme in VECTORS)
        ratios = [ours / theirs for ours, theirs in zip(solmae, falcon, strict=True)]
        cells = both_degrees(falcon, ",.0f"), both_degrees(solmae, ",.0f")
        yield [f"{title}, cycles", *cells, both_degrees(ratios, ".2f")]
    rates = (comparison.signatures_a_second(found, scheme) for scheme in VECTORS)
    yield ["Signatures a second", *(both_degrees(rate, ",.0f") for rate in rates), ""]
    for title, pick in (("Fastest key", min), ("Slowest key", max)):
        keygens = ([pick(run["keygen"]) for run in found["cycles"][s].values()] for s in VECTORS)
        yield [f"{title}, cycles", *(both_degrees(cycles, ",") for cycles in keygens), ""]
    for name in found["sizes"]["Falcon"]["512"]:
        sizes = ([each[name] for each in found["sizes"][scheme].values()] for scheme in VECTORS)
        yield [f"{name}, bytes", *(both_degrees(size, ",") for size in sizes), ""]


def area_rows(found: dict[str, Any]) -> Iterator[list[str]]:
    alone, both = found["area"]["Falcon"], found["area"]["Both"]
    yield ["Falcon alone, and what SOLMAE adds", *next(iter(alone.values()))]
    for core in alone:
        *counts, period = alone[core]
        cells = [f"{alone[core][c]:,g} {both[core][c] - alone[core][c]:+,g}" for c in counts]
        yield [core, *cells, f"{alone[core][period]:.2f}; {both[core][period]:.2f} with both"]


def spread_rows(found: dict[str, Any]) -> Iterator[list[str]]:
    yield ["Spread, 512 / 1024", *map(str.capitalize, comparison.FIGURES)]
    for signer, degrees in found["spread"].items():
        columns = ([each[name] for each in degrees.values()] for name in comparison.FIGURES)
        yield [signer, *(both_degrees(column, ",.1f") for column in columns)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where `make report` left its measurements")
    folder = parser.parse_args().folder
    found = collect(folder)
    tables = [table(list(rows(found))) for rows in (speed_rows, area_rows, spread_rows)]
    text = "\n\n".join([*tables, CAVEAT]) + "\n"
    (folder / "comparison.md").write_text(text)
    (folder / "comparison.json").write_text(json.dumps(found) + "\n")
    figure = Figure(figsize=(11, 3.2 * len(comparison.PLOTS)), layout="constrained")
    grid = figure.add_gridspec(len(comparison.PLOTS))
    for row, plot in enumerate(comparison.PLOTS):
        plot(figure.add_subfigure(grid[row]), found)
    figure.savefig(folder / "comparison.png", dpi=90)
    print(f"{text}\nWritten to {folder}/comparison.md, .json and .png")


if __name__ == "__main__":
    main()
