"""Each board's default design: its rates, latencies and area, as rows of the report."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from scripts.reports import chip, estimate_design, rates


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
    _, fit = estimate_design.estimate(build, build / "designs" / folder.name)
    load = json.loads((folder / "load.json").read_text())
    return Board(
        fit,
        json.loads((folder / "rates.json").read_text()),
        {int(count): cycles for count, cycles in load.items()},
    )


def read_boards(report: Path) -> list[Board]:
    boards = [read_board(path.parent) for path in report.glob("*/rates.json")]
    return sorted(boards, key=lambda board: (-board.design["chip"]["lut"], board.name))


def margin(board: Board) -> str:
    in_hand = 1 - board.design["clock_mhz"] * board.fit.period_ns / 1000
    return f"{in_hand:.0%}" + ("" if board.fit.has_margin else f" TOO LITTLE, so {board.mhz:g} MHz")


def share(board: Board, resource: str) -> str:
    fit = board.fit
    text = f"{fit.used(resource):,g}" + f" ({fit.share(resource):.0%})" * bool(
        fit.available(resource)
    )
    return text + " TOO MANY" * (resource in fit.overfull)


def latency(board: Board, figure: str) -> str:
    what = figure.removesuffix("-512")
    times = (board.milliseconds(board.cycles[f"{what}-{degree}"]) for degree in (512, 1024))
    return " / ".join(f"{time:#.3g}" for time in times)


def rows(boards: list[Board]) -> Iterator[list[str]]:
    def row(title: str, cell: Callable[..., str], *arguments: str) -> list[str]:
        return [title, *(cell(board, *arguments) for board in boards)]

    def measured(title: str, figure: str, cell: Callable[[Board, str], str]) -> list[str]:
        """Empty for a design that lacks the core which the figure is of."""
        return [title, *(cell(board, figure) if figure in board.cycles else "" for board in boards)]

    def settings(board: Board, *names: str) -> str:
        return ", ".join(str(board.design[name]) for name in names)

    def lanes(board: Board, _: str) -> str:
        return settings(board, "sign_lanes", "sign_contexts")

    def for_each_lut(board: Board, figure: str) -> str:
        return f"{board.rate(figure) / board.fit.used('lut'):.3f}"

    yield row("Default design", settings, "board")
    yield row("Signers, key generators, verifiers", settings, "signers", "keygens", "verifiers")
    yield measured("A signer's lanes, contexts", "sign-512", lanes)
    yield row("Clock, MHz", settings, "clock_mhz")
    for figure, title in rates.RATES.items():
        yield measured(f"{title}, a second", figure, lambda b, name: f"{b.rate(name):,.0f}")
    yield measured(f"{rates.LONG}, cycles a byte", "long", lambda b, name: f"{b.cycles[name]:.3f}")
    yield measured("The same, MB a second", "long", lambda b, name: f"{b.rate(name) / 1e6:,.0f}")
    yield measured("Falcon-512 keys that stay loaded", "keys", lambda b, n: f"{b.cycles[n]:g}")
    for what, title in rates.LATENCIES.items():
        yield measured(f"{title}, ms, 512 / 1024", f"{what}-512", latency)
    yield measured(f"{rates.DELAY}, ms", "delay", lambda b, n: f"{b.milliseconds(b.cycles[n]):.3f}")
    yield row("Synthesized", lambda b: "In parts" if "summed_from" in b.fit.estimate else "Whole")
    for resource, title in chip.RESOURCES.items():
        yield row(title, share, resource)
    yield row("Longest path at speed grade -2, ns", lambda b: f"{b.fit.estimate['period_ns']:.2f}")
    yield row("The same on the board's chip, ns", lambda board: f"{board.fit.period_ns:.2f}")
    yield row("The clock's period in hand", margin)
    yield row("Largest fan-out", lambda board: f"{board.fit.estimate['fan_out']:,}")
    yield measured("Falcon-512 signatures a second for each LUT", "sign-512", for_each_lut)
    yield measured("Falcon-512 verifications a second for each LUT", "verify", for_each_lut)
