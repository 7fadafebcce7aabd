"""Proves the assertions of falcon_accel_proof.sv for all time, by induction.

If all assertions hold in one cycle, they hold in the next. That includes the base case, because
they ask nothing of the first cycle, which is a reset. Kissat, inside ABC, decides the step. If it
fails, the slower yosys-smtbmc can name the assertions and write a trace.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from rtl_wrappers.formal.induction import InductionStep

FOLDER = Path(__file__).parent
# With its default tactic, z3 finds no counterexample in minutes.
TACTIC = "(then simplify propagate-values solve-eqs simplify bit-blast sat)"


def output_of(*command: object) -> str:
    run = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    return run.stdout + run.stderr


def translate(file_list: Path, parameters: list[str], file: Path) -> None:
    """Writes the design as SMT-LIB or AIGER. The outputs of all cores are left to the solver's
    choice, and so is whether a port's buffer damages a word: its data then plays no part."""
    names = ["-F", file_list, FOLDER.parent / "bare_cores.sv", FOLDER / "falcon_accel_proof.sv"]
    options = [f"-G {setting}" for setting in parameters]
    script = [
        "read_slang --top falcon_accel_proof --blackboxed-module falcon_cores "
        + " ".join(map(str, options + names)),
        "cutpoint -blackbox",
        "prep -flatten -top falcon_accel_proof",
        "cutpoint w:*.port.buffer.damaged_o",
        "opt_clean",
        "memory_map",
        "chformal -lower",
        "setundef -undriven -anyseq",
        "opt -keepdc -fast",
        "dffunmap",
    ]
    if file.suffix == ".smt2":
        script += [f"write_smt2 -nomem -stbv {file}"]
    else:
        script += ["formalff -clk2ff", "techmap", "setundef -anyseq", "aigmap", "opt_clean"]
        script += [f"write_aiger -ascii {file}"]
    log = output_of("yosys", "-p", "; ".join(script))
    if not file.exists() or "ERROR" in log:
        raise RuntimeError(f"Yosys could not read the design:\n{log[-3000:]}")


def holds(step: InductionStep, file: Path) -> bool:
    file.write_bytes(step.binary_aiger())
    log = output_of("yosys-abc", "-c", f"read {file}; strash; &get; &kissat -u")
    verdict = re.search(r"Result: (Unsatisfiable|Satisfiable)", log)
    if not verdict:
        raise RuntimeError(f"ABC gave no verdict:\n{log}")
    return verdict[1] == "Unsatisfiable"


def failed_assertions(smt: Path, trace: Path) -> list[str]:
    solver = "--noprogress", "--unroll", "--noincr", "-s", "z3"
    options = "-S", f"tactic.default_tactic={TACTIC}", "-i", "-t", "1", "--dump-vcd", trace
    log = output_of("yosys-smtbmc", *solver, *options, smt)
    return re.findall(r"Assert failed in \w+: (\S+)", log)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file_list", type=Path, help="build/rtl/wrapper.f")
    parser.add_argument("parameters", nargs="*", metavar="NAME=VALUE")
    parser.add_argument("--trace", type=Path, help="explain a failure, and write its VCD there")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        smt, aiger, question = (Path(folder, name) for name in ("a.smt2", "a.aag", "step.aig"))
        translate(args.file_list, args.parameters, aiger)
        step = InductionStep(aiger.read_text())
        if not holds(step, question):
            names = ["use --trace to see why"]
            if args.trace:
                translate(args.file_list, args.parameters, smt)
                names = failed_assertions(smt, args.trace)
            sys.exit(f"the induction step failed: {', '.join(names)}")
    print(f"proved {len(step.violations)} assertions")


if __name__ == "__main__":
    main()
