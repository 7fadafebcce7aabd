"""Prints the operators' area and delays by fabric_estimate.py, and fails if a delay is longer than
operators.def tells the compiler. Arguments such as `dadd:pair` or `sitodp:16` choose."""

import re
import sys
import tempfile
from pathlib import Path

from scripts.reports import fabric_estimate

OPERATORS = Path(__file__).parents[1] / "operators"
# What the estimator charges every path at the flip-flop where it ends.
REGISTER_NS = fabric_estimate.net_ns(1) + fabric_estimate.CLOCK_NS


def declared(macro):
    text = re.sub(r"/\*.*?\*/|//.*", "", (OPERATORS / "operators.def").read_text())
    return [row.split(", ") for row in re.findall(rf"{macro}\((.*)\)", text)]


def declared_operators():
    """Each operator's input and output delay."""
    return {name: (float(a), float(y)) for name, _, _, a, y in declared("OPEN_HLS_OPERATOR")}


def declared_delays():
    narrow = {
        f"{n}:{width}": (float(a), float(y)) for n, width, a, y in declared("OPEN_HLS_NARROW")
    }
    plain = declared_operators()
    pairs = {f"{n}:pair": (plain[n][0], float(y)) for n, y in declared("OPEN_HLS_PAIR")}
    return plain | narrow | pairs


def bits(cell, direction):
    return {bit for _, _, bit in fabric_estimate.pins(cell, direction)}


def cone(module, ports, forward):
    """The module cut down to the logic between some ports and the nearest registers."""
    near, far = ("input", "output") if forward else ("output", "input")
    reached = {bit for port in ports for bit in module["ports"][port]["bits"]}
    cells = {}
    while found := {
        name: cell
        for name, cell in module["cells"].items()
        if name not in cells and bits(cell, near) & reached
    }:
        for name, cell in found.items():
            if fabric_estimate.storage(cell["type"]):
                directions = cell["port_directions"]
                kept = {p: b for p, b in cell["connections"].items() if directions[p] == near}
                cells[name] = {**cell, "connections": kept}
            else:
                cells[name] = cell
                reached |= bits(cell, far)
    return {**module, "cells": cells}


def measure(name, variant="64"):
    """The variant is a WIDTH, or "pair"."""
    default, chosen = "WIDTH = 64", f"WIDTH = {variant}"
    if variant == "pair":
        default, chosen = "PAIR = 0", "PAIR = 1"
    top = f"open_hls_{name}"
    text = (OPERATORS / f"{top}.v").read_text()
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, f"{top}.v")
        source.write_text(text.replace(default, chosen))
        module = fabric_estimate.synthesize(top, [str(source)])["modules"][top]
    operands = [port for port in "ab" if port in module["ports"]]
    results = ["y", "z"] if variant == "pair" else ["y"]
    period, path = fabric_estimate.longest_path(module)
    input_ns, input_path = fabric_estimate.longest_path(cone(module, operands, forward=True))
    output_ns, _ = fabric_estimate.longest_path(cone(module, results, forward=False))
    return fabric_estimate.area(module) | {
        "period_ns": round(period, 2),
        "input_ns": round(input_ns - REGISTER_NS, 2),
        "output_ns": round(output_ns - REGISTER_NS, 2),
        "paths": path + input_path,
    }


def main():
    delays, late = declared_delays(), []
    columns = ["lut", "ff", "dsp", "bram36", "period_ns", "input_ns", "output_ns"]
    print(f"{'':10}", *(f"{column:>9}" for column in columns))
    for choice in sys.argv[1:] or sorted([*delays, "dptosi:16"]):
        figures = measure(*choice.split(":"))
        print(f"{choice:10}", *(f"{figures[column]:9}" for column in columns), flush=True)
        input_ns, output_ns = delays.get(choice) or delays[choice.split(":")[0]]
        if figures["input_ns"] > input_ns or figures["output_ns"] > output_ns:
            late.append(choice)
    if late:
        sys.exit(f"slower than operators.def declares: {', '.join(late)}")


if __name__ == "__main__":
    main()
