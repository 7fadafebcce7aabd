"""Print and plot our figures beside the published ones and software on this processor."""

from __future__ import annotations

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

from scripts.reports import boards, chip, delivered, host_cost
from scripts.reports.figures import (
    BUDGET_NS,
    CORES,
    DEGREES,
    TITLES,
    Entry,
    collect,
    read_synthesis,
)
from scripts.reports.plot_report import plot, plot_boards
from scripts.reports.processors import CORE_COUNT, Software, processor_name, time_software
from scripts.reports.published import PUBLISHED, PUBLISHED_RATES, Area
from scripts.vendor import vendor_reports

KV260 = Area(luts=117_120, dsps=1_248, bram36=144)
CAVEAT = (
    "Cycles are counted in RTL simulation. Our area and period are estimates (Yosys and a delay\n"
    "model, no placement), and so is every time derived from them. Nothing ran on a board."
)


def table(rows: Sequence[Sequence[str]]) -> str:
    """Markdown that also reads well in a terminal; the first row is the heading."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    ruled = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in ruled)


def both_degrees(values: Sequence[float | None], style: str) -> str:
    return " / ".join(format(value, style).rstrip(".") for value in values if value is not None)


def comparison(entries: dict[str, list[Entry]]) -> Iterator[list[str]]:
    yield ["Operation", "Design", "Cycles, 512 / 1024", "MHz", "Time, ms", "LUT", "LUT × s"]
    for operation, designs in entries.items():
        for entry in designs:
            yield [
                TITLES[operation] if entry is designs[0] else "",
                entry.design,
                both_degrees(list(entry.cycles.values()), ",") if entry.cycles else "",
                f"{entry.mhz:.0f}" if entry.mhz else "",
                both_degrees([1000 * entry.seconds[degree] for degree in DEGREES], "#.3g"),
                f"{entry.area.luts:,}" if entry.area else "",
                both_degrees([entry.lut_seconds(degree) for degree in DEGREES], ",.1f"),
            ]


def areas(folder: Path) -> Iterator[list[str]]:
    yield ["Top", "LUT", "FF", "DSP", "BRAM36", "URAM", "Period, ns", "KV260 LUT / BRAM"]
    for top in dict.fromkeys(CORES.values()):
        area, flip_flops, urams, period_ns = read_synthesis(folder / f"{top}.txt")
        yield [
            top,
            *(f"{count:,g}" for count in (area.luts, flip_flops, area.dsps, area.bram36, urams)),
            f"{period_ns:.2f}" + (" OVER BUDGET" if period_ns > BUDGET_NS else ""),
            f"{area.luts / KV260.luts:.0%} / {area.bram36 / KV260.bram36:.0%}",
        ]


def other_rates(software: list[Software]) -> Iterator[list[str]]:
    yield ["Falcon-512 in software", "On", "Signatures a second", "Verifications a second"]
    for each in software:
        rates = zip(each.rates("sign", 512), each.rates("verify", 512), strict=True)
        for cores, pair in zip(("One core", f"All {CORE_COUNT} cores"), rates, strict=True):
            yield [each.name, f"{cores} here", *(f"{rate:,.0f}" for rate in pair)]
    for name, platform, *theirs in PUBLISHED_RATES:
        yield [name, f"{platform}, as published", *(f"{n:,.0f}" if n else "" for n in theirs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where `make report` left its measurements")
    folder = parser.parse_args().folder
    software, designs = time_software(folder), boards.read_boards(folder)
    entries = collect(folder, software)
    sections = [
        table(list(delivered.rows(designs, host_cost.load(folder / "host.json")))),
        host_cost.ASSUMPTIONS,
        table(list(boards.rows(designs))),
        f"A board's LUTs include {chip.INTERCONNECT_LUTS:,} for the interconnect.",
        table(list(other_rates(software))),
        "One job alone, on the cores of plain `make`:",
        table(list(comparison(entries))),
        table(list(areas(folder))),
        CAVEAT,
        "\n".join(f"{design.name}: {design.source}." for design in PUBLISHED),
        f"Software: median processor time on {processor_name()}, timed just now.",
        vendor_reports.summary(folder.parent),
    ]
    text = "\n\n".join(sections) + "\n"
    (folder / "report.md").write_text(text)
    plot(entries, folder / "report.png")
    plot_boards(designs, entries["sign"], software, folder / "boards.png")
    print(f"{text}\nWritten to {folder}/report.md, boards.png and report.png")


if __name__ == "__main__":
    main()
