"""Write a design's design.json, from the board and from the profile that its wrapper reports."""

import argparse
import json
import re
from pathlib import Path

RESOURCES = ("lut", "dsp", "bram36", "uram")


def members(bits: int, names: tuple[object, object]) -> list[object]:
    return [name for bit, name in enumerate(names) if bits >> bit & 1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="beside falcon_profile_pkg.sv")
    parser.add_argument("--board", required=True)
    parser.add_argument("--part", required=True)
    parser.add_argument("--clock-mhz", type=float, required=True)
    parser.add_argument("--schedule-ns", type=float, required=True)
    parser.add_argument("--lut-percent", type=int, required=True, help="how many it may use")
    parser.add_argument("--area", type=int, nargs=len(RESOURCES), metavar=RESOURCES, required=True)
    args = parser.parse_args()
    package = args.output.with_name("falcon_profile_pkg.sv").read_text()
    profile = {name.lower(): int(value) for name, value in re.findall(r"(\w+) = (\d+);", package)}
    design = {
        "board": args.board,
        "part": args.part,
        "clock_mhz": int(args.clock_mhz) if args.clock_mhz.is_integer() else args.clock_mhz,
        "schedule_ns": args.schedule_ns,
        **profile,
        "schemes": members(profile["schemes"], ("falcon", "solmae")),
        "degrees": members(profile["degrees"], (512, 1024)),
        "ultraram": (0, 1, "half")[profile["ultraram"]],
        "chip": dict(zip(RESOURCES, args.area, strict=True)),
        "lut_percent": args.lut_percent,
    }
    args.output.write_text(json.dumps(design, indent=2) + "\n")


if __name__ == "__main__":
    main()
