"""The rate that would reach a program on each board, beside the hardware's."""

from __future__ import annotations

from collections.abc import Iterator

from scripts.reports import chip, rates
from scripts.reports.boards import Board
from scripts.reports.host_cost import Case, Cost

# By host_cost.py's name of an operation: that of its figure in rates.py, and its title.
OPERATIONS = {"sign": ("sign-512", "Signatures"), "verify": ("verify", "Verifications")}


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
    heading = f"Falcon-512, batches of {rates.MESSAGE_BYTES}-byte messages"
    yield [heading, *(board.name for board in boards)]
    for operation, (figure, title) in OPERATIONS.items():
        hardware = [board.rate(figure) for board in boards]
        yield [f"{title} a second, the hardware's", *(f"{rate:,.0f}" for rate in hardware)]
        for interface, cost in batch_costs(costs, operation).items():
            yield [f"Delivered to {interface}", *(f"{cost.rate(rate):,.0f}" for rate in hardware)]
    kibibytes = [board.rate("long") / 1024 for board in boards]
    yield ["MB a second of a long message, the hardware's", *map(megabytes, kibibytes)]
    for interface, cost in batch_costs(costs, "sign-long").items():
        yield [f"Delivered to {interface}", *(megabytes(cost.rate(rate)) for rate in kibibytes)]
    yield ["The fullest resource", *map(fullest, boards)]
