"""A flat netlist's area by unit. Logic counts for the nearest register or memory that it feeds."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from typing import Any, NamedTuple

from scripts.reports import fabric_estimate
from scripts.reports.fabric_estimate import pins

# A unit or a FIFO, in a core of the whole design or in a core that is the top module.
IN_A_CORE = re.compile(r"(?:.*\b((sign|keygen|verify)\w*\[\d+\])\.core\.)?(\w+)_(\d+)\.(.*)")
FIFO_OUTPUTS = "head", "has_word", "has_room"


class Owner(NamedTuple):
    kind: str  # such as sign.sampler_unit
    copy: str


WRAPPER = Owner("wrapper", "")


def claim(name: str) -> tuple[int, Owner]:
    """Whose name this is, and how strongly that suggests that the register is theirs too.

    A net has a name at each port that it passes, so a FIFO's outputs also show in its reader.
    """
    found = IN_A_CORE.match(name)
    if not found:
        return 0, WRAPPER
    core, kind_of_core, kind, number, rest = found.groups()
    strength = 3 if rest in FIFO_OUTPUTS else 2 if kind.endswith("_unit") else 1
    return strength, Owner(f"{kind_of_core}.{kind}" if core else kind, f"{core}.{number}")


def find_owners(module: dict[str, Any]) -> dict[str, Owner]:
    claims: dict[int, tuple[int, Owner]] = {}
    for name, net in module["netnames"].items():
        if not net["hide_name"] and (own := claim(name))[0]:
            claims |= {bit: max(own, claims.get(bit, own)) for bit in net["bits"]}
    cells = module["cells"]
    owners: dict[str, Owner] = {}
    drivers: dict[int, str] = {}
    for name, cell in cells.items():
        outputs = [bit for _, _, bit in pins(cell, "output")]
        drivers |= dict.fromkeys(outputs, name)
        if fabric_estimate.storage(cell["type"]):
            by_net = max((claims[bit] for bit in outputs if bit in claims), default=(0, WRAPPER))
            owners[name] = (by_net if name.startswith("$") else claim(name))[1]
    waiting = deque(owners)
    while waiting:
        name = waiting.popleft()
        for _, _, bit in pins(cells[name], "input"):
            if bit in drivers and drivers[bit] not in owners:
                owners[drivers[bit]] = owners[name]
                waiting.append(drivers[bit])
    return owners


def measure(module: dict[str, Any]) -> dict[str, dict[str, float]]:
    """For each kind of unit or FIFO: how many there are, and the area of them all."""
    owners = find_owners(module)
    cells: dict[str, dict[str, Any]] = defaultdict(dict)
    copies = defaultdict(set)
    for name, cell in module["cells"].items():
        kind, copy = owners.get(name, WRAPPER)
        cells[kind][name] = cell
        copies[kind].add(copy)
    return {
        kind: {"copies": len(copies[kind])} | fabric_estimate.area({"cells": cells[kind]})
        for kind in sorted(cells)
    }
