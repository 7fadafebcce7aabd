"""The overlay and its IP driver, with the real pynq package. test_boards.py runs these."""

import asyncio
import ctypes
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import pynq
import pytest
from falcon_fpga import (
    Accelerator,
    BackendError,
    BitstreamError,
    DeviceBusyError,
    benchmark,
    cli,
)
from falcon_fpga.pynq import FalconIP, FalconOverlay
from pynq.buffer import PynqBuffer

from host_tests.boards.board import MEMORY_ADDRESS, library
from host_tests.boards.pynq_board import simulated_board, write_overlay
from host_tests.driver.support import resign, vector

DATA = bytes(range(256)) * 20


@pytest.fixture(scope="module")
def bitstream(tmp_path_factory):
    return write_overlay(tmp_path_factory.mktemp("overlay"))


@pytest.fixture
def board(tmp_path, monkeypatch):
    """Has no cores, which makes it quick."""
    monkeypatch.chdir(tmp_path)  # for PYNQ's loaded.xclbin
    with simulated_board("s0k0v0") as board:
        yield board


def edited(bitstream, folder, old, new):
    text = bitstream.with_suffix(".hwh").read_text()
    assert old in text
    (folder / "falcon.hwh").write_text(text.replace(old, new))
    return shutil.copy(bitstream, folder)


def test_a_nist_vector_by_polling_and_then_by_interrupt(bitstream):
    known = vector()

    def sign_and_verify(hw):
        with hw, hw.load_key(known.private_key) as signer:
            assert hw.backend == "pynq" and resign(signer, known)
            assert hw.verify(known.public_key, known.message, known.signature) and hw.last_cycles

    with simulated_board() as board:
        sign_and_verify(Accelerator(f"pynq:bitstream={bitstream}"))
        assert board.board.interrupts == 0
        sign_and_verify(FalconOverlay(bitstream).open(interrupts=True))
        assert board.board.interrupts > 0


@pytest.mark.parametrize("where", ["thread", "after asyncio.run", "event loop"])
def test_it_opens_with_or_without_an_event_loop(board, bitstream, where):
    def echo():
        with Accelerator(f"pynq:bitstream={bitstream}") as hw:
            assert hw.loopback(DATA) == DATA
        with FalconOverlay(bitstream).open(interrupts=True) as hw:
            hw.self_test()

    async def echo_in_loop():
        echo()

    if where == "thread":
        with ThreadPoolExecutor() as pool:
            pool.submit(echo).result()
    else:
        asyncio.run(echo_in_loop() if where == "event loop" else asyncio.sleep(0))
    echo()


def test_interrupts_need_a_controller_and_a_uio_device(board, bitstream, tmp_path, monkeypatch):
    direct = FalconOverlay(edited(bitstream, tmp_path, ":axi_intc:", ":something_else:"))
    with pytest.raises(BackendError, match="axi_intc"):
        direct.open(interrupts=True)
    monkeypatch.setattr(pynq.interrupt, "get_uio_device", lambda _: None)
    with pytest.raises(BackendError, match="no UIO device has interrupt 121"):
        FalconOverlay(bitstream).open(interrupts=True)


def test_a_device_that_maps_nothing_is_reached_through_pynq(board, bitstream):
    device = FalconOverlay(bitstream).device
    memory = library().board_map_memory(0, 1 << 20, False)
    device.capabilities = {"REGISTER_RW": True}
    device.read_registers = lambda at, _: (library().board_read(at % 4096) % 2**32).to_bytes(
        4, "little"
    )
    device.write_registers = lambda at, data: library().board_write(
        at % 4096, int.from_bytes(data, "little")
    )
    device.allocate = lambda *kind: PynqBuffer(*kind, device=device, device_address=MEMORY_ADDRESS)
    device.flush = lambda _, offset, pointer, size: ctypes.memmove(memory + offset, pointer, size)
    device.invalidate = lambda _, offset, pointer, size: ctypes.memmove(
        pointer, memory + offset, size
    )
    with FalconOverlay(bitstream, download=False).open() as hw:
        assert hw.loopback(DATA) == DATA and not board.board.sites


@pytest.mark.parametrize("vlnv", FalconIP.bindto)
def test_a_plain_overlay_binds_the_driver_to_either_form_of_the_ip(
    board, bitstream, tmp_path, vlnv
):
    async def as_in_a_notebook():
        return pynq.Overlay(edited(bitstream, tmp_path, FalconIP.bindto[0], vlnv))

    overlay = asyncio.run(as_in_a_notebook())
    with overlay.falcon.open() as hw:
        assert hw.loopback(DATA) == DATA


def test_loading_the_overlay_leaves_the_working_directory_alone(
    board, bitstream, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    Accelerator(f"pynq:bitstream={os.path.relpath(bitstream)}").close()
    assert len(board.downloads) == 1
    assert Path.cwd() == tmp_path and not list(tmp_path.iterdir())


def test_the_fabric_is_not_reprogrammed_under_an_open_accelerator(board, bitstream):
    with FalconOverlay(bitstream).open() as hw:
        with pytest.raises(DeviceBusyError, match="in use"):
            Accelerator(f"pynq:bitstream={bitstream}")
        assert len(board.downloads) == 1 and hw.loopback(DATA) == DATA
    Accelerator(f"pynq:bitstream={bitstream}").close()


def test_a_reference_clock_that_pynq_sets_too_fast_is_corrected_or_refused(board, tmp_path):
    bitstream = write_overlay(tmp_path, reference_mhz=150)
    FalconOverlay(bitstream)
    assert board.downloads == pytest.approx([150, 100], rel=0.001)
    board.set_io_pll(1233)
    with pytest.warns(match="closest"), pytest.raises(BackendError, match=r"runs at 102\.8 MHz"):
        FalconOverlay(bitstream)


def test_what_is_missing_is_named_and_nothing_is_loaded(board, bitstream, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FALCON_FPGA_BITSTREAM", raising=False)
    with pytest.raises(BackendError, match=r"falcon\.bit is not here.*make bitstream"):
        Accelerator("pynq")
    shutil.copy(bitstream, tmp_path)
    with pytest.raises(BackendError, match=r"falcon\.hwh is missing"):
        Accelerator("pynq")
    edited(bitstream, tmp_path, ":falcon_accel_bd:", ":blinker:")
    with pytest.raises(BitstreamError, match="holds no falcon_accel"):
        Accelerator("pynq")
    with pytest.raises(BackendError, match="but not `bitfile`"):
        Accelerator("pynq:bitfile=falcon.bit")
    assert not board.downloads


@pytest.mark.parametrize(
    ("setup", "message"),
    [("pass", "PYNQ finds no board"), ("sys.modules['pynq'] = None", "needs the pynq package")],
)
def test_away_from_a_board_the_backend_is_an_error_and_no_fallback(setup, message, monkeypatch):
    monkeypatch.delenv("XILINX_XRT", raising=False)
    program = f"import sys; {setup}; from falcon_fpga.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", program, "--backend", "pynq", "info"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr and len(done.stderr.splitlines()) == 1


def test_info_on_a_board_runs_the_loopback_and_measures_the_clock(
    board, bitstream, monkeypatch, capsys
):
    hertz = 150e6
    clock = mock.Mock(
        perf_counter=lambda: board.board.sim("edges") / hertz,
        sleep=lambda _: board.board.sim("run", 50_000),
    )
    monkeypatch.setattr(benchmark, "time", clock)
    monkeypatch.setenv("FALCON_FPGA_BITSTREAM", str(bitstream))
    assert cli.main(["--backend", "pynq", "info", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["backend"], report["loopback"]) == ("pynq", "passed")
    assert report["clock_mhz"] == pytest.approx(hertz / 1e6, rel=0.001)
