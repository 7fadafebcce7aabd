"""Fill the folder in which Vivado runs: sources/, which stands on its own, and settings.tcl.

settings.tcl is rewritten only when a setting or a source has changed, so that make repeats
Vivado's hours only then.
"""

from __future__ import annotations

import argparse
import hashlib
import re
import shutil
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from scripts.vendor import vendor_reports


class Area(NamedTuple):
    luts: int
    dsps: int
    bram36: float
    urams: int


# `make estimate-wrapper`, rounded up, and 5,000 LUTs for the interconnect.
AROUND_THE_CORES = Area(10_500, 0, 8, 0)
USABLE_SHARE = 0.8
PARAMETERS = {"sign": "SIGNERS", "keygen": "KEYGENS", "verify": "VERIFIERS"}


def fits(cores: Mapping[str, int], areas: Mapping[str, Area], board: Area) -> bool:
    parts = [AROUND_THE_CORES, *(areas[kind] for kind in cores for _ in range(cores[kind]))]
    return all(
        sum(used) <= USABLE_SHARE * available
        for available, *used in zip(board, *parts, strict=True)
    )


def cores_that_fit(
    wanted: Mapping[str, int], areas: Mapping[str, Area], board: Area
) -> dict[str, int]:
    """A signer, the verifier that checks its signatures and a key generator; then the others."""
    cores = dict.fromkeys(wanted, 0)
    for kind in ["sign", "verify", "keygen"] * max(wanted.values()):
        if cores[kind] < wanted[kind] and fits(cores | {kind: cores[kind] + 1}, areas, board):
            cores[kind] += 1
    return cores


def choose_cores(args: argparse.Namespace) -> dict[str, int]:
    """A board's default cores suit the open flow. Vitis's have other sizes, which it reports."""
    wanted, areas = dict(zip(PARAMETERS, args.cores, strict=True)), {}
    for report in args.csynth:
        figures = vendor_reports.read_csynth(report, board="")
        vendor_reports.require_clock_met(figures, args.clock_mhz)
        area = Area(figures.luts, figures.dsps, figures.bram36, figures.uram)
        areas[figures.design.removeprefix("falcon_")] = area
    cores = cores_that_fit(wanted, areas, Area(*args.area)) if areas else wanted
    if cores == wanted:
        return cores
    problem = f"by Vitis's estimates, {listed(wanted)} takes over {USABLE_SHARE:.0%} of the chip"
    if not args.keep_cores and not any(cores.values()):
        raise ValueError(f"{problem}, and so does each core alone; set CORES to try anyway")
    print(f"warning: {problem}", file=sys.stderr)
    return wanted if args.keep_cores else cores


def listed(cores: Mapping[str, int]) -> str:
    return ",".join(f"{kind}={count}" for kind, count in cores.items())


def inline_memory_contents(verilog: Path) -> str:
    """The file, with each $readmemh of Vitis HLS replaced by the words that it would read.

    Vivado looks for such a file from its working directory, and if it finds none leaves the ROM
    empty with only a warning.
    """

    def assignments(call: re.Match[str]) -> str:
        words = (verilog.parent / Path(call["file"]).name).read_text().split()
        if not all(re.fullmatch(r"[0-9A-Fa-f]+", word) for word in words):
            raise ValueError(f"{call['file']}, read by {verilog}, is not a list of hex words")
        lines = (f"{call['memory']}[{i}] = {4 * len(w)}'h{w};" for i, w in enumerate(words))
        return "\n".join(["begin", *lines, "end"])

    pattern = r'\$readmemh\s*\(\s*"(?P<file>[^"]+)"\s*,\s*(?P<memory>\w+)\s*\)\s*;'
    text = re.sub(pattern, assignments, verilog.read_text())
    if "$readmem" in text:
        raise ValueError(f"{verilog} reads a memory file in a way that cannot be inlined")
    return text


def collect_sources(paths: Iterable[Path]) -> dict[str, str]:
    """Names and contents. A folder stands for the Verilog and IP scripts of a Vitis HLS core."""
    sources: dict[str, str] = {}
    for path in paths:
        found = [path]
        if path.is_dir():
            found = sorted(file for kind in ("*.v", "*.vh", "*_ip.tcl") for file in path.glob(kind))
        for file in found:
            text = inline_memory_contents(file)
            if sources.setdefault(file.name, text) != text:
                raise ValueError(f"two different sources are named {file.name}")
    return sources


def settings_script(settings: Mapping[str, object], sources: Mapping[str, str]) -> str:
    lists = {
        "hdl_files": " ".join(f"sources/{name}" for name in sources if not name.endswith(".tcl")),
        "ip_scripts": " ".join(f"sources/{name}" for name in sources if name.endswith(".tcl")),
    }
    digest = hashlib.sha256(repr(sources).encode()).hexdigest()
    lines = [f"set {name} {{{value}}}\n" for name, value in {**settings, **lists}.items()]
    return f"# Written by vivado/prepare.py, for sources with SHA-256 {digest}\n" + "".join(lines)


def prepare(args: argparse.Namespace) -> None:
    settings: dict[str, object] = {"part": args.part}
    if args.board_files:
        cores = choose_cores(args)
        print(f"== Cores: {listed(cores)}")
        settings |= {
            "board_files": args.board_files,
            "clock_mhz": f"{args.clock_mhz:g}",
            "ddr_gb": args.ddr_gb,
            "parameters": " ".join(f"{PARAMETERS[kind]} {count}" for kind, count in cores.items()),
        }
    sources = collect_sources(args.sources)
    script, script_file = settings_script(settings, sources), args.folder / "settings.tcl"
    if script_file.exists() and script_file.read_text() == script:
        return
    shutil.rmtree(args.folder / "sources", ignore_errors=True)
    (args.folder / "sources").mkdir(parents=True)
    for name, text in sources.items():
        (args.folder / "sources" / name).write_text(text)
    script_file.write_text(script)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sources", type=Path, nargs="+")
    parser.add_argument("--part", required=True)
    board = parser.add_argument_group("for a bitstream")
    board.add_argument("--board-files", help="pattern of Vivado's board_part")
    board.add_argument("--area", type=int, nargs=4, metavar=Area._fields)
    board.add_argument("--ddr-gb", type=int)
    board.add_argument("--clock-mhz", type=float)
    board.add_argument("--cores", type=int, nargs=3, metavar=tuple(PARAMETERS.values()))
    board.add_argument("--csynth", type=Path, nargs="*", default=[], help="Vitis's reports")
    board.add_argument("--keep-cores", action="store_true", help="even if they seem too large")
    try:
        prepare(parser.parse_args())
    except (ValueError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
