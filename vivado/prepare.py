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


class Area(NamedTuple):
    luts: int
    dsps: int
    bram36: int


# The estimates of docs/results.md for the open flow's cores, with the LUTs rounded up.
CORE_AREAS = {
    "sign": Area(37_000, 88, 50),
    "keygen": Area(31_000, 222, 39),
    "verify": Area(11_000, 20, 2),
}
WRAPPER_AREA = Area(4_000, 0, 0)
# The rest of the chip is for the interconnect, and for the router to work in.
USABLE_SHARE = 0.88
PARAMETERS = {"sign": "SIGNERS", "keygen": "KEYGENS", "verify": "VERIFIERS"}
MOST_OF_A_KIND = 8


def fits(cores: Mapping[str, int], board: Area) -> bool:
    areas = [WRAPPER_AREA, *(CORE_AREAS[kind] for kind in cores for _ in range(cores[kind]))]
    return all(
        sum(used) <= USABLE_SHARE * available
        for available, *used in zip(board, *areas, strict=True)
    )


def cores_that_fit(board: Area) -> dict[str, int]:
    """A signer, the verifier that checks its signatures, a key generator, then more signers."""
    cores = dict.fromkeys(CORE_AREAS, 0)
    for kind in ["sign", "verify", "keygen"] + ["sign"] * (MOST_OF_A_KIND - 1):
        if fits(cores | {kind: cores[kind] + 1}, board):
            cores[kind] += 1
    return cores


def parse_cores(text: str) -> dict[str, int]:
    """Reads a list such as `sign=2,verify`."""
    cores: dict[str, int] = {}
    for item in text.replace(",", " ").split():
        match = re.fullmatch(rf"({'|'.join(CORE_AREAS)})(?:=([0-{MOST_OF_A_KIND}]))?", item)
        if not match or match[1] in cores:
            raise ValueError(
                f"CORES has '{item}'; name each of sign, keygen and verify at most once, "
                f"with a count up to {MOST_OF_A_KIND} if wanted, as in CORES=sign=2,verify"
            )
        cores[match[1]] = int(match[2] or 1)
    return dict.fromkeys(CORE_AREAS, 0) | cores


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
        board = Area(*args.area)
        cores = parse_cores(args.cores) if args.cores else cores_that_fit(board)
        print(f"== Cores: {','.join(f'{kind}={count}' for kind, count in cores.items())}")
        if not fits(cores, board):
            print(f"warning: these may take over {USABLE_SHARE:.0%} of the chip", file=sys.stderr)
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
    board.add_argument("--area", type=int, nargs=3, metavar=("LUTS", "DSPS", "BRAM36"))
    board.add_argument("--ddr-gb", type=int)
    board.add_argument("--clock-mhz", type=float)
    board.add_argument("--cores", help="default: those that fit")
    try:
        prepare(parser.parse_args())
    except (ValueError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
