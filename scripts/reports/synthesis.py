"""Runs netlist_report.py, at most once for each distinct design.

Results are kept by the contents of the sources, so a core that two boards share, or that a rebuild
has left as it was, costs no second synthesis. The netlist is kept too, so neither does a change to
the report.
"""

from __future__ import annotations

import argparse
import hashlib
import os
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

ESTIMATOR = Path(__file__).with_name("netlist_report.py")
MODEL = ESTIMATOR.with_name("fabric_estimate.py")
UNIT_AREAS = ESTIMATOR.with_name("unit_areas.py")
ROOT = ESTIMATOR.parents[2]


def named_by(build: Path, top: str, files: Iterable[Path], suffix: str) -> Path:
    # environment.yml pins the version of Yosys.
    digest = hashlib.sha256()
    for file in MODEL, ROOT / "environment.yml", *files:
        digest.update(hashlib.sha256(file.read_bytes()).digest())
    return build / "estimates" / f"{top}-{digest.hexdigest()[:16]}{suffix}"


def kept_at(build: Path, top: str, sources: Iterable[Path]) -> Path:
    return named_by(build, top, [ESTIMATOR, UNIT_AREAS, *sources], ".txt")


def estimate(build: Path, top: str, sources: list[Path]) -> str:
    result = kept_at(build, top, sources)
    if not result.exists():
        result.parent.mkdir(parents=True, exist_ok=True)
        netlist = named_by(build, top, sources, ".json.gz")
        command = [sys.executable, ESTIMATOR, "--top", top, "--netlist", netlist, *sources]
        # make runs syntheses side by side, and Yosys's own threads have crashed it.
        alone = os.environ | {"YOSYS_MAX_THREADS": "1"}
        run = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=alone)
        # Yosys's warnings run to thousands of lines.
        result.with_suffix(".log").write_text(run.stderr)
        if run.returncode:
            sys.exit(f"{run.stderr[-2000:]}\nThe estimate of {top} failed.")
        result.write_text(run.stdout)
    return result.read_text()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--top", required=True)
    parser.add_argument("--build", type=Path, default="build")
    parser.add_argument("sources", type=Path, nargs="+")
    args = parser.parse_args()
    print(estimate(args.build, args.top, args.sources), end="")


if __name__ == "__main__":
    main()
