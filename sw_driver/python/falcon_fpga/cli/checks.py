"""The commands kat, bench and info. A function's docstring is its help text."""

import argparse

import falcon_fpga
from falcon_fpga import benchmark, known_answers
from falcon_fpga._native import SCHEME_NAMES
from falcon_fpga.accelerator import Accelerator
from falcon_fpga.cli.console import (
    Progress,
    Report,
    UsageError,
    open_accelerator,
    open_for_test_keys,
)
from falcon_fpga.cli.places import source
from falcon_fpga.errors import IntegrityError

_LISTED_FAILURES = 10
# Long enough to cross a 4 KB boundary, with a period that matches no burst's length.
_LOOPBACK_PATTERN = bytes(range(251)) * 20
_RETIRED = ("retired_signers", "retired_keygens", "retired_verifiers")
_SIMULATED = {
    "model": "the HLS C++, run on this processor",
    "rtl": "the Verilog, simulated by Verilator",
}


def kat(args: argparse.Namespace) -> Report:
    """check the accelerator against a NIST known-answer file"""
    from falcon_fpga.rsp import read_rsp

    records = read_rsp(source(args.file))[: args.count]
    outcomes: list[known_answers.Outcome] = []
    with Progress("starting") as progress, open_for_test_keys(args) as hw:
        wanted = set().union(*args.ops or [known_answers.available_operations(hw)])
        operations = [operation for operation in known_answers.OPERATIONS if operation in wanted]
        if not operations:
            raise UsageError("this design has no cores, so there is nothing to check")
        for index, record in enumerate(records, start=1):
            progress.status = f"vector {index} of {len(records)}"
            outcomes += known_answers.check_record(hw, record, operations)

    lines, summary = [], {}
    for operation in known_answers.OPERATIONS:
        own = [outcome for outcome in outcomes if outcome.operation == operation]
        if not own:
            lines += [] if args.ops else [f"{operation:7} not run: this design has no such core"]
            continue
        passed = sum(outcome.failure is None for outcome in own)
        counts = [outcome.cycles for outcome in own if outcome.cycles is not None]
        mean = round(sum(counts) / len(counts)) if counts else None
        summary[operation] = {"passed": passed, "failed": len(own) - passed, "mean_cycles": mean}
        cycles = "" if mean is None else f", mean {mean:,} cycles"
        lines.append(f"{operation:7} {passed} of {len(own)} match{cycles}")
    failures = [outcome for outcome in outcomes if outcome.failure]
    for failure in failures[:_LISTED_FAILURES]:
        lines.append(f"count = {failure.vector}, {failure.operation}: {failure.failure}")
    degrees = sorted({record.degree for record in records})
    names = " and ".join(dict.fromkeys(f"{SCHEME_NAMES[r.scheme]}-{r.degree}" for r in records))
    verdict = f"FAIL: {len(failures)} wrong on" if failures else "PASS:"
    lines.append(f"{verdict} {len(records)} {names} vector{'s' * (len(records) > 1)}")
    facts = {
        "passed": not failures,
        "vectors": len(records),
        "degrees": degrees,
        "operations": summary,
        "failures": [
            {"count": f.vector, "degree": f.degree, "operation": f.operation, "reason": f.failure}
            for f in failures
        ],
    }
    return Report(lines, facts, 1 if failures else 0)


def bench(args: argparse.Namespace) -> Report:
    """time each operation, alone and in batches"""
    timings: list[benchmark.Timing] = []
    name, batches = SCHEME_NAMES[args.scheme], {}
    with Progress("starting") as progress, open_for_test_keys(args) as hw:
        simulated = _SIMULATED.get(benchmark.hardware_backend(hw))
        for degree in [args.degree] if args.degree else hw.info.degrees:
            progress.status = f"timing {name}-{degree}"
            batch = batches[degree] = args.batch or benchmark.default_batch(hw, degree)
            for timing in benchmark.time_operations(
                hw, degree, args.seconds, scheme=args.scheme, batch=batch
            ):
                progress.status = f"timing {name}-{degree}, {timing.operation} done"
                timings.append(timing)
    if not timings:
        raise UsageError("this design has no cores, so there is nothing to time")
    row = "{:>6}  {:11} {:>7} {:>6} {:>11} {:>10} {:>11}".format
    lines = [row("degree", "operation", "runs", "batch", "cycles", "ms", "per s")]
    facts = []
    for t in timings:
        cycles = "-" if t.cycles is None else f"{t.cycles:,.0f}"
        times = f"{t.seconds * 1e3:,.3f}", f"{1 / t.seconds:,.1f}"
        length = batches[t.degree] if t.operation.endswith("_many") else 1
        lines.append(row(t.degree, t.operation, t.runs, length, cycles, *times))
        facts.append(t._asdict() | {"batch": length})
    size = len(benchmark.MESSAGE)
    lines.append(f"Means for one {name} key or {size}-byte message. Times include the driver.")
    if hw.info.verifies_after_sign:
        lines.append("Signing times include the driver's verification of each signature.")
    if simulated:
        lines.append(f"These are the times of {simulated}, not of an FPGA.")
    return Report(lines, {"scheme": args.scheme, "timings": facts})


def info(args: argparse.Namespace) -> Report:
    """show the cores, run the loopback job and, on a board, measure the clock"""
    if args.prometheus:
        return _prometheus(args)
    with Progress("testing"), open_for_test_keys(args) as hw:
        server = hw.server_report()  # before this command's own jobs add to its counts
        simulated = _SIMULATED.get(benchmark.hardware_backend(hw))
        clock_mhz = benchmark.measure_clock_mhz(hw)
        results = _test(hw, args.self_test)
        retired = {kind: getattr(hw, kind) for kind in _RETIRED}
    design = hw.info
    versions = {"software": falcon_fpga.__version__, "hardware": "{}.{}".format(*design.version)}
    cores = {"sign": design.signers, "keygen": design.keygens, "verify": design.verifiers}
    clock = f"{clock_mhz:.1f} MHz, measured" if clock_mhz else "none"
    lines = [
        f"runs: {simulated}" if simulated else f"clock: {clock}",
        f"version: {', '.join(f'{part} {version}' for part, version in versions.items())}",
        f"schemes: {', '.join(design.schemes)}",
        f"degrees: {', '.join(map(str, design.degrees))}",
        f"cores: {', '.join(f'{count} {kind}' for kind, count in cores.items())}",
    ]
    if design.signers:
        lines.append(f"each signer: contexts {design.sign_contexts}, key slots {design.key_slots}")
    lines += [f"{k.replace('_', ' ')}, after a wrong answer: {n}" for k, n in retired.items() if n]
    if server:
        lines.append(
            "server: backend {backend}, clients {clients}, keys {keys}, queue depth {queue_depth}, "
            "signatures {counts[signatures]:,}, errors {errors[total]:,}".format(**server)
        )
    lines += [f"{test.replace('_', '-')}: {result}" for test, result in results.items()]
    facts = {
        "versions": versions,
        "schemes": design.schemes,
        "degrees": design.degrees,
        "cores": cores,
        "sign_contexts": design.sign_contexts,
        "key_slots": design.key_slots,
        "uses_rings": design.uses_rings,
        **retired,
        "clock_mhz": clock_mhz,
        "server": server,
    }
    return Report(lines, facts | results, 0 if set(results.values()) == {"passed"} else 1)


def _prometheus(args: argparse.Namespace) -> Report:
    """Runs no job, so that frequent scraping costs the hardware nothing."""
    from falcon_fpga.cli import keys, prometheus

    if args.json or args.self_test:
        raise UsageError("--prometheus goes with neither --json nor --self-test")
    with open_accelerator(args) as hw:
        report = keys.server_report(hw, "--prometheus")
    return Report(list(prometheus.lines(report)), {}, names_backend=False)


def _test(hw: Accelerator, with_self_test: bool) -> dict[str, str]:
    echoed = hw.loopback(_LOOPBACK_PATTERN) == _LOOPBACK_PATTERN
    results = {"loopback": "passed" if echoed else "FAILED: the data came back changed"}
    if with_self_test:
        try:
            hw.self_test()
            results["self_test"] = "passed"
        except IntegrityError as error:
            results["self_test"] = f"FAILED: {error}"
    return results
