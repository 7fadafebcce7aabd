"""Proves the assertions of falcon_accel_proof.sv for all time, with yosys-smtbmc and z3.

The base case checks the first cycles from any power-up state. The induction step shows that if all
assertions hold in one cycle, they hold in the next.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

FOLDER = Path(__file__).parent
# With its default tactic, z3 does not finish the induction step in minutes.
TACTIC = "(then simplify propagate-values solve-eqs simplify bit-blast sat)"
CHECKS = {"base case": ["-t", "3"], "induction step": ["-i", "-t", "1"]}


def translate(file_list: Path, parameters: list[str], model: Path) -> None:
    """Writes the design in SMT-LIB, with the outputs of all cores left to the solver's choice."""
    names = ["-F", file_list, FOLDER.parent / "bare_cores.sv", FOLDER / "falcon_accel_proof.sv"]
    options = [f"-G {setting}" for setting in parameters]
    script = [
        "read_slang --top falcon_accel_proof --blackboxed-module falcon_cores "
        + " ".join(map(str, options + names)),
        "cutpoint -blackbox",
        "prep -flatten -top falcon_accel_proof",
        "memory_map",
        "chformal -lower",
        "setundef -undriven -anyseq",
        "opt -keepdc -fast",
        "dffunmap",
        f"write_smt2 -nomem -stbv {model}",
    ]
    run = subprocess.run(["yosys", "-p", "; ".join(script)], capture_output=True, text=True)
    if run.returncode:
        raise RuntimeError(f"Yosys could not read the design:\n{run.stdout[-3000:]}{run.stderr}")


def failed_assertions(model: Path, options: list[str], trace: Path | None) -> list[str]:
    command = ["yosys-smtbmc", "--noprogress", "--unroll", "--noincr", "-s", "z3"]
    command += ["-S", f"tactic.default_tactic={TACTIC}", *options]
    command += ["--dump-vcd", str(trace)] if trace else []
    run = subprocess.run([*command, str(model)], capture_output=True, text=True)
    failed: list[str] = re.findall(r"Assert failed in \w+: (\S+)", run.stdout)
    if not failed and (run.returncode or "Status: PASSED" not in run.stdout):
        raise RuntimeError(f"yosys-smtbmc gave no verdict:\n{run.stdout}{run.stderr}")
    return failed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file_list", type=Path, help="build/rtl/wrapper.f")
    parser.add_argument("parameters", nargs="*", metavar="NAME=VALUE")
    parser.add_argument("--trace", type=Path, help="where to write a counterexample, as VCD")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.smt2")
        translate(args.file_list, args.parameters, model)
        count = model.read_text().count("; yosys-smt2-assert ")
        for check, options in CHECKS.items():
            if failed := failed_assertions(model, options, args.trace):
                sys.exit(f"{check} failed: {', '.join(failed)}")
    print(f"proved {count} assertions")


if __name__ == "__main__":
    main()
