"""The rate that would reach a program on each board, beside the hardware's."""

from __future__ import annotations

from collections.abc import Iterator

from scripts.reports import chip, rates
from scripts.reports.boards import Board
from scripts.reports.host_cost import Case, Cost

# By host_cost.py's name of an operation: that of its figure in rates.py, and its title.
OPERATIONS = {
    "sign": ("sign-512", "Signatures a second"),
    "verify": ("verify", "Verifications a second"),
    "sign-long": ("long", "MB a second of a long message"),
}


def batch_costs(costs: dict[Case, Cost], operation: str) -> dict[str, Cost]:
    """By interface, for its longest batch with one key."""
    cases = [case for case in costs if case.operation == operation and case.open_keys == 1]
    longest = {
        case.interface: max((c for c in cases if c.interface == case.interface), key=requests)
        for case in cases
    }
    return {interface: costs[case] for interface, case in longest.items()}


def requests(case: Case) -> int:
    return case.requests


def megabytes(kibibytes: float) -> str:
    return f"{kibibytes * 1024 / 1e6:,.0f}"


def fullest(board: Board) -> str:
    resource = board.fit.fullest
    return f"{chip.RESOURCES[resource]}, {board.fit.share(resource):.0%}"


def rows(boards: list[Board], costs: dict[Case, Cost]) -> Iterator[list[str]]:
    def hardware_and_hosts(title: str, operation: str, figure: str) -> Iterator[list[str]]:
        is_long = figure == "long"  # whose host's cost is for a KiB
        text = megabytes if is_long else "{:,.0f}".format
        hardware = [
            board.rate(figure) / (1024 if is_long else 1) if figure in board.cycles else 0
            for board in boards
        ]
        yield [f"{title}, the hardware's", *(text(rate) if rate else "" for rate in hardware)]
        for interface, cost in batch_costs(costs, operation).items():
            yield [
                f"Delivered to {interface}",
                *(text(cost.rate(r)) if r else "" for r in hardware),
            ]

    heading = f"Falcon-512, batches of {rates.MESSAGE_BYTES}-byte messages"
    yield [heading, *(board.name for board in boards)]
    for operation, (figure, title) in OPERATIONS.items():
        yield from hardware_and_hosts(title, operation, figure)
    yield ["The fullest resource", *map(fullest, boards)]
