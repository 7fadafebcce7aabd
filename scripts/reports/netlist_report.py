"""What fabric_estimate.py prints, and the nets that are too wide for its delays.

Its routing delay stops growing at 256 loads, where a tool would copy the driver. With thousands of
loads that is no longer a safe guess. The last line printed is one JSON object.
"""

from __future__ import annotations

import argparse
import json
from collections import Counter
from typing import Any

from scripts.reports import fabric_estimate
from scripts.reports.fabric_estimate import pins

MOST_LOADS = 2_000


def count_loads(module: dict[str, Any]) -> Counter[int]:
    """Without clocks, which have their own network. An inverter's loads count as its source's."""
    loads: Counter[int] = Counter()
    inverted = {}
    for cell in module["cells"].values():
        inputs = [bit for port, _, bit in pins(cell, "input") if not is_clock(cell, port)]
        if cell["type"] == "INV" and inputs:
            inverted[cell["connections"]["O"][0]] = inputs[0]
        else:
            loads.update(inputs)
    for output, source in inverted.items():
        while source in inverted:
            source = inverted[source]
        loads[source] += loads.pop(output, 0)
    return loads


def is_clock(cell: dict[str, Any], port: str) -> bool:
    return "CLK" in port or (port == "C" and cell["type"].startswith("FD"))


def wide_nets(module: dict[str, Any], loads: Counter[int]) -> dict[str, int]:
    """The loads of each net that has too many, by its shortest name in the source."""
    names: dict[int, list[str]] = {bit: [] for bit, count in loads.items() if count > MOST_LOADS}
    for name, net in module["netnames"].items():
        for index, bit in enumerate(net["bits"]):
            if bit in names and not net["hide_name"]:
                names[bit].append(f"{name}[{index}]" if len(net["bits"]) > 1 else name)
    return {
        min(names[bit], key=len, default=f"unnamed net {bit}"): loads[bit]
        for bit in sorted(names, key=loads.__getitem__, reverse=True)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--top", required=True)
    parser.add_argument("sources", nargs="+")
    args = parser.parse_args()
    module = fabric_estimate.synthesize(args.top, args.sources)["modules"][args.top]
    period, path = fabric_estimate.longest_path(module)
    loads = count_loads(module)
    wide = wide_nets(module, loads)
    print(*path, *(f"{name} has a fan-out of {count:,}" for name, count in wide.items()), sep="\n")
    timing = {"period_ns": round(period, 2), "mhz": round(1000 / period)}
    fan_out = {"fan_out": max(loads.values(), default=0), "wide_nets": wide}
    print(json.dumps(fabric_estimate.area(module) | timing | fan_out))


if __name__ == "__main__":
    main()
