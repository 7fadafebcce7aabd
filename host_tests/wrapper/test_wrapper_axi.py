"""Runs the cocotb tests of axi_bench.py, and checks the top module's parameters."""

import os
import subprocess

import pytest
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

from host_tests.wrapper.jobs import ROOT

FILE_LIST = ROOT / "build/rtl/wrapper.f"
TOY_CORES = ROOT / "host_tests/wrapper/toy_cores.sv"


def test_against_independent_bus_models(monkeypatch):
    # Python takes nearly all of the run, so the model is compiled once and without optimization.
    options = "CXX=clang++ LINK=clang++ VM_PARALLEL_BUILDS=0 OPT_FAST=-O0 OPT_GLOBAL=-O0"
    monkeypatch.setitem(os.environ, "MAKEFLAGS", options)
    runner = get_runner("verilator")
    runner.build(
        sources=[*(FILE_LIST.parent / name for name in FILE_LIST.read_text().split()), TOY_CORES],
        hdl_toplevel="falcon_accel",
        parameters={"SIGNERS": 2, "KEYGENS": 0, "QUEUE_DEPTH": 4, "RING_DEPTH": 8},
        build_args=["-Wno-MULTIDRIVEN", "--output-split", "0"],
        build_dir=ROOT / "build/cocotb",
        timescale=("1ns", "1ps"),
    )
    results = runner.test("host_tests.wrapper.axi_bench", "falcon_accel", seed=1)
    assert get_results(results) == (8, 0)


@pytest.mark.parametrize(
    "setting", ["SIGNERS=9", "VERIFIERS=9", "QUEUE_DEPTH=12", "QUEUE_DEPTH=128", "RING_DEPTH=512"]
)
def test_a_parameter_out_of_range_is_named(setting):
    command = ["verilator", "--lint-only", "-Wno-MULTIDRIVEN", "--top-module", "falcon_accel"]
    run = subprocess.run(
        [*command, "-F", FILE_LIST, TOY_CORES, f"-G{setting}"], capture_output=True, text=True
    )
    assert run.returncode != 0
    complaint = next(line for line in run.stderr.splitlines() if "USERERROR" in line)
    assert setting.split("=")[0] in complaint
