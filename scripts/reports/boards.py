"""Each board's default design: its rates, latencies and area, as rows of the report."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from scripts.reports import chip, rates, synthesis
from scripts.reports.estimate_design import sources_of


class Board(NamedTuple):
    fit: chip.Fit
    cycles: dict[str, float]  # by the names of rates.py
    load: dict[int, int]  # the cycles of a call, by its number of messages

    @property
    def design(self) -> dict[str, Any]:
        return self.fit.design

    @property
    def name(self) -> str:
        return str(self.design["board"])

    @property
    def mhz(self) -> float:
        """The board's clock, unless that lacks its margin."""
        fit = self.fit
        return float(self.design["clock_mhz"] if fit.has_margin else fit.fastest_clock_mhz)

    def rate(self, figure: str) -> float:
        return 1e6 * self.mhz / self.cycles[figure]

    def milliseconds(self, cycles: float) -> float:
        return cycles / self.mhz / 1e3


def read_board(folder: Path) -> Board:
    """`folder` is build/report/BOARD. The design is in build/designs/BOARD."""
    build = folder.parents[1]
    sources = build / "designs" / folder.name
    design = json.loads((sources / "design.json").read_text())
    estimate = synthesis.kept_at(build, "falcon_accel", sources_of(sources)).read_text()
    load = json.loads((folder / "load.json").read_text())
    return Board(
        chip.Fit(design, json.loads(estimate.splitlines()[-1])),
        json.loads((folder / "rates.json").read_text()),
        {int(count): cycles for count, cycles in load.items()},
    )


def read_boards(report: Path) -> list[Board]:
    boards = [read_board(path.parent) for path in report.glob("*/rates.json")]
    return sorted(boards, key=lambda board: -board.design["chip"]["lut"])


def margin(board: Board) -> str:
    in_hand = 1 - board.design["clock_mhz"] * board.fit.period_ns / 1000
    return f"{in_hand:.0%}" + ("" if board.fit.has_margin else f" TOO LITTLE, so {board.mhz:g} MHz")


def share(board: Board, resource: str) -> str:
    fit = board.fit
    text = f"{fit.used(resource):,g}" + f" ({fit.share(resource):.0%})" * bool(
        fit.available(resource)
    )
    return text + " TOO MANY" * (resource in fit.overfull)


def latency(board: Board, what: str) -> str:
    times = (board.milliseconds(board.cycles[f"{what}-{degree}"]) for degree in (512, 1024))
    return " / ".join(f"{time:#.3g}" for time in times)


def rows(boards: list[Board]) -> Iterator[list[str]]:
    def row(title: str, cell: Callable[..., str], *arguments: str) -> list[str]:
        return [title, *(cell(board, *arguments) for board in boards)]

    def settings(board: Board, *names: str) -> str:
        return ", ".join(str(board.design[name]) for name in names)

    def for_each_lut(board: Board, figure: str) -> str:
        return f"{board.rate(figure) / board.fit.used('lut'):.3f}"

    yield row("Default design", settings, "board")
    yield row("Signers, key generators, verifiers", settings, "signers", "keygens", "verifiers")
    yield row("A signer's lanes, contexts", settings, "sign_lanes", "sign_contexts")
    yield row("Clock, MHz", settings, "clock_mhz")
    for figure, title in rates.RATES.items():
        yield row(f"{title}, a second", lambda board, name: f"{board.rate(name):,.0f}", figure)
    yield row(f"{rates.LONG}, cycles a byte", lambda board: f"{board.cycles['long']:.3f}")
    yield row("The same, MB a second", lambda board: f"{board.rate('long') / 1e6:,.0f}")
    yield row("Falcon-512 keys that stay loaded", lambda board: f"{board.cycles['keys']:g}")
    for what, title in rates.LATENCIES.items():
        yield row(f"{title}, ms, 512 / 1024", latency, what)
    yield row(f"{rates.DELAY}, ms", lambda b: f"{b.milliseconds(b.cycles['delay']):.3f}")
    for resource, title in chip.RESOURCES.items():
        yield row(title, share, resource)
    yield row("Longest path at speed grade -2, ns", lambda b: f"{b.fit.estimate['period_ns']:.2f}")
    yield row("The same on the board's chip, ns", lambda board: f"{board.fit.period_ns:.2f}")
    yield row("The clock's period in hand", margin)
    yield row("Largest fan-out", lambda board: f"{board.fit.estimate['fan_out']:,}")
    yield row("Falcon-512 signatures a second for each LUT", for_each_lut, "sign-512")
    yield row("Falcon-512 verifications a second for each LUT", for_each_lut, "verify")
