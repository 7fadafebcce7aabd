"""The uio, pynq and xrt backends, on the stand-in for a board that board.h describes."""

import os

import pytest

from host_tests.boards.board import design_path, preloading, run_cases, write_linux, write_xclbin
from host_tests.driver.support import run
from host_tests.support.raw_jobs import ROOT
from kat.vectors import FOLDER

XRT = pytest.param("xrt", marks=pytest.mark.system)


@pytest.mark.parametrize("backend", ["uio", "pynq", "pynq-interrupts", XRT])
def test_a_backend_behind_a_cache(backend, tmp_path):
    run_cases(backend, "dma_cases", tmp_path / "cases")


def test_pynqs_overlay(tmp_path):
    run_cases("pynq", "pynq_cases", tmp_path / "cases")


def self_test(name, expect=0):
    environment = os.environ | preloading(name[:3]) | {"BOARD_DESIGN": str(design_path("model"))}
    command = "falcon-fpga", "--backend", name, "kat", FOLDER / "falcon512-KAT.rsp", "--count", "1"
    return run(*command, env=environment, expect=expect, cwd=ROOT)


@pytest.mark.parametrize(
    ("sync_mode", "settings"), [(1, ""), (4, ",device=/dev/uio4,buffer=falcon-dma"), (6, "")]
)
def test_uio_runs_a_vector_in_any_memory_but_a_devices(tmp_path, sync_mode, settings):
    assert "PASS" in self_test(write_linux(tmp_path, sync_mode) + settings)


@pytest.mark.system
def test_xrt_runs_a_vector_and_names_what_is_missing(tmp_path):
    name = write_xclbin(tmp_path)
    assert "PASS" in self_test(name)
    assert "XRT: no such device" in self_test(f"{name},device=1", 2)
