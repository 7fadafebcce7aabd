"""The notebooks, run by a real kernel exactly as they are shipped."""

import contextlib
import http.client
import json
import os
import re
import signal
import socket
import subprocess
import sys
import time

import jupyter_client
import nbclient
import nbformat
import pytest
from falcon_fpga.notebooks import describe_design

from host_tests.amd_tools import ROOT
from host_tests.boards.board import preloading
from host_tests.boards.pynq_board import write_overlay
from kat.vectors import FOLDER

NOTEBOOKS = ROOT / "sw_driver/python/falcon_fpga/notebooks"
ON_A_SIMULATED_BOARD = """
import contextlib, pathlib, falcon_fpga.backends, host_tests.boards.pynq_board
falcon_fpga.backends._PYNQ_MARKER = pathlib.Path("falcon.hwh")
power = contextlib.ExitStack()
board = power.enter_context(host_tests.boards.pynq_board.simulated_board())
"""


def execute(name, folder, before="", after="", **options):
    """The text that the notebook printed, and how many plots it showed."""
    notebook = nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "outputs are not committed"
    first, last = map(nbformat.v4.new_code_cell, (before, after))
    notebook.cells = [first, *notebook.cells, last]
    environment = os.environ | {"IPYTHONDIR": str(folder / "ipython")}
    nbclient.NotebookClient(notebook, timeout=900, **options).execute(cwd=folder, env=environment)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    text = "".join(output.get("text", "") for output in outputs)
    assert "Warning" not in text
    return text, sum("image/png" in output.get("data", {}) for output in outputs)


def test_getting_started_on_a_board(tmp_path, monkeypatch):
    write_overlay(tmp_path)
    monkeypatch.setenv(*preloading("pynq").popitem())
    after = "assert board.board.interrupts and len(board.downloads) == 2; power.close()"
    text, _ = execute("1_getting_started", tmp_path, ON_A_SIMULATED_BOARD, after)
    assert "made on pynq" in text and "no cycle count" not in text and text.count("refused: ") == 2


def test_nist_vectors_on_the_simulator(tmp_path, monkeypatch):
    monkeypatch.setenv("FALCON_FPGA_BACKEND", "rtl")
    for file in FOLDER.glob("*.rsp"):
        (tmp_path / file.name).symlink_to(file)
    text, _ = execute("2_nist_vectors", tmp_path)
    assert "rtl: 100%" in text and text.count("2/2 match") == 4 and text.count("1/1 match") == 1


def test_nist_vectors_are_made_where_there_are_none(tmp_path, monkeypatch):
    monkeypatch.setenv("FALCON_FPGA_BACKEND", "model:keygens=0")
    text, _ = execute("2_nist_vectors", tmp_path)
    assert "on model" in text and text.count("100/100 match") == 4 and "sign: a different" in text
    for name in ("falcon512-KAT.rsp", "falcon1024-KAT.rsp"):
        assert (tmp_path / name).read_bytes() == (FOLDER / name).read_bytes()


def test_nist_vectors_claims_nothing_when_its_run_has_failed(tmp_path, monkeypatch):
    monkeypatch.setenv("FALCON_FPGA_BACKEND", "model")
    (tmp_path / "falcon512-KAT.rsp").touch()
    text, _ = execute("2_nist_vectors", tmp_path, allow_errors=True)
    assert "NIST's" not in text


AS_ON_A_BOARD = "import falcon_fpga.benchmark as b; b.measure_clock_mhz = lambda hw: 123.0"


@pytest.mark.parametrize(
    ("backend", "before", "expected"),
    [
        ("rtl", "", ["design: rtl (signers: 1,", "200 MHz, assumed", "the hardware's: "]),
        ("rtl", AS_ON_A_BOARD, ["123 MHz, measured", "the hardware's: ", "delivered to Python: "]),
        ("model:keygens=0", "", ["keygens: 0,", "no hardware is timed", "delivered to Python: "]),
    ],
    ids=["rtl", "board", "model"],
)
def test_performance(tmp_path, monkeypatch, backend, before, expected):
    monkeypatch.setenv("FALCON_FPGA_BACKEND", backend)
    text, plots = execute("3_performance", tmp_path, before)
    assert plots == 4 and all(part in text for part in expected), text
    assert text.count("signatures a second") == 1 + bool(before)


@pytest.mark.parametrize("backend", ["model", "rtl"])
def test_falcon_and_solmae_times_each_design_once(tmp_path, monkeypatch, backend):
    monkeypatch.setenv("FALCON_FPGA_BACKEND", backend)
    text, plots = execute("4_falcon_and_solmae", tmp_path)
    assert plots == 4 and "design of the plots: rtl (" in text and f"at hand: {backend} (" in text
    assert ("solmae  sign_many" in text) == (backend == "model")


def test_a_design_json_counts_only_if_it_has_the_devices_cores(tmp_path, rtl):
    facts = {"board": "kv260", "clock_mhz": 215, "signers": 1, "keygens": 1, "verifiers": 1}
    for signers, clock in ((1, 215), (2, None)):
        (tmp_path / "design.json").write_text(json.dumps(facts | {"signers": signers}))
        text, mhz = describe_design(rtl, f"rtl:library={tmp_path}/libfalcon_sim.so")
        assert mhz == clock and ("kv260" in text) == bool(clock)


def test_plain_make_installs_what_the_notebooks_import():
    installed = re.findall(r"^([\w-]+)==", (ROOT / "requirements.txt").read_text(), re.MULTILINE)
    for path in NOTEBOOKS.glob("*.ipynb"):
        cells = nbformat.read(path, as_version=4).cells
        code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
        imported = set(re.findall(r"^(?:import|from) (\w+)", code, re.MULTILINE))
        assert imported - sys.stdlib_module_names - {"falcon_fpga"} <= set(installed)


@pytest.mark.parametrize("library", ["driver/libfalcon_fpga.so", "sim/libfalcon_sim_s1k1v1.so"])
def test_a_users_python_may_already_have_loaded_an_older_libstdcxx(library):
    needs = subprocess.check_output(["llvm-readelf", "-d", ROOT / "build" / library], text=True)
    assert "libc.so" in needs and "libstdc++" not in needs and "libgcc_s" not in needs


@pytest.mark.system
def test_make_lab_serves_the_notebooks_ready_to_run(tmp_path, monkeypatch):
    for folder in ("JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(folder, str(tmp_path / folder))
    monkeypatch.delenv("MAKEFLAGS", raising=False)
    address = tmp_path / "socket"
    flags = f"LAB_FLAGS=--no-browser --allow-root --sock={address} --IdentityProvider.token=t"

    def request(method, path):
        connection = http.client.HTTPConnection("localhost")
        connection.sock = socket.socket(socket.AF_UNIX)
        connection.sock.connect(str(address))
        with contextlib.closing(connection):
            connection.request(method, path, headers={"Authorization": "token t"})
            return connection.getresponse().read()

    line = ["make", "-C", ROOT, "lab", flags]
    with subprocess.Popen(line, start_new_session=True) as lab:
        try:
            while not address.exists():
                assert lab.poll() is None
                time.sleep(0.1)
            assert b"JupyterLab" in request("GET", "/lab")
            listed = {
                entry["name"] for entry in json.loads(request("GET", "/api/contents"))["content"]
            }
            assert listed >= {path.name for path in NOTEBOOKS.glob("*.ipynb")}
            kernel = json.loads(request("POST", "/api/kernels"))["id"]
            client = jupyter_client.BlockingKernelClient()
            client.load_connection_file(tmp_path / f"JUPYTER_RUNTIME_DIR/kernel-{kernel}.json")
            # A kernel that starts slowly misses a heartbeat, and would be taken for dead.
            client.start_channels(hb=False)
            client.wait_for_ready(timeout=300)
            code = (
                "import falcon_fpga, matplotlib; assert falcon_fpga.Accelerator().backend == 'rtl'"
            )
            assert client.execute(code, reply=True, timeout=300)["content"]["status"] == "ok"
            client.stop_channels()
        finally:
            os.killpg(lab.pid, signal.SIGTERM)
            lab.wait()
