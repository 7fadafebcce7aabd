"""What fabric_estimate.py prints, the paths nearly as long, each unit's area, and wide nets.

Its routing delay stops growing at 256 loads, where a tool would copy the driver. With thousands of
loads that is no longer a safe guess. The last line printed is one JSON object.
"""

from __future__ import annotations

import argparse
import gzip
import json
from collections import Counter
from pathlib import Path
from typing import Any

from scripts.reports import fabric_estimate, unit_areas
from scripts.reports.fabric_estimate import pins

MOST_LOADS = 2_000
NEARLY_NS = 0.3
MOST_ENDPOINTS = 30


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


def slow_endpoints(module: dict[str, Any], timing: fabric_estimate.Timing) -> list[str]:
    """The longest path into each register, where that is within NEARLY_NS of the design's."""
    names: dict[int, str] = {}
    for name in sorted(module["netnames"], key=len, reverse=True):
        if not module["netnames"][name]["hide_name"]:
            names |= dict.fromkeys(module["netnames"][name]["bits"], name)
    slowest: dict[str, tuple[float, int]] = {}
    for bit, setup, shown in timing.ends:
        ns = timing.arrival[bit] + fabric_estimate.net_ns(timing.fanout[bit]) + setup
        end = names.get(shown) or names.get(bit, "an unnamed register")
        slowest[end] = max(slowest.get(end, (0, bit)), (ns + fabric_estimate.CLOCK_NS, bit))
    ranked = sorted(slowest.items(), key=lambda each: each[1], reverse=True)[:MOST_ENDPOINTS]
    lines = []
    for end, (ns, bit) in ranked:
        path = [bit]
        while path[-1] in timing.came_from:
            path.append(timing.came_from[path[-1]])
        cells = Counter(timing.driver[b].rstrip("123456") for b in path[:-1] if b in timing.driver)
        through = ", ".join(f"{count} {kind}" for kind, count in cells.items()) or "no logic"
        if ns >= ranked[0][1][0] - NEARLY_NS:
            lines.append(f"{ns:5.2f} ns  to {end} from {names.get(path[-1], '?')} ({through})")
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--top", required=True)
    parser.add_argument("--netlist", type=Path, help="as .json.gz: written, or read if it exists")
    parser.add_argument("sources", nargs="+")
    args = parser.parse_args()
    if args.netlist and args.netlist.exists():
        module = json.loads(gzip.decompress(args.netlist.read_bytes()))
    else:
        module = fabric_estimate.synthesize(args.top, args.sources)["modules"][args.top]
        if args.netlist:
            partial = args.netlist.with_suffix(".partial")
            partial.write_bytes(gzip.compress(json.dumps(module).encode(), compresslevel=1))
            partial.rename(args.netlist)
    timing = fabric_estimate.time_netlist(module)
    period, path = fabric_estimate.longest_path(module, timing)
    loads = count_loads(module)
    wide = wide_nets(module, loads)
    print(*path, "The slowest endpoints:", *slow_endpoints(module, timing), sep="\n")
    for name, count in wide.items():
        print(f"{name} has a fan-out of {count:,}")
    figures = {
        "period_ns": round(period, 2),
        "mhz": round(1000 / period),
        "fan_out": max(loads.values(), default=0),
        "wide_nets": wide,
        "units": unit_areas.measure(module),
    }
    print(json.dumps(fabric_estimate.area(module) | figures))


if __name__ == "__main__":
    main()
