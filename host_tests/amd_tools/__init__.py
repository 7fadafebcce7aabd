"""Runs the project's make targets against recording stand-ins for Vivado and Vitis HLS."""

import importlib.metadata
import json
import os
import shutil
import struct
import subprocess
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
AMD_TOOLS = ("vivado", "vitis_hls", "vitis-run")
AMD_HEADERS = importlib.metadata.distribution("hls4ml").locate_file(
    "hls4ml/templates/vivado/ap_types"
)
CONFIGURATION = bytes.fromhex("ffffffff" * 16 + "000000bb11220044ffffffffffffffffaa995566") + bytes(
    range(64)
)


class Call(NamedTuple):
    name: str
    options: dict
    words: list


def bit_file():
    """A .bit header before CONFIGURATION, which is enough for bootgen."""
    fields = [
        b"system_wrapper;UserID=0XFFFFFFFF",
        b"xczu7ev-ffvc1156-2-e",
        b"2026/01/01",
        b"00:00:00",
    ]
    header = bytes.fromhex("00090ff00ff00ff00ff0000001")
    for key, text in zip(b"abcd", fields, strict=True):
        header += struct.pack(">BH", key, len(text) + 1) + text + b"\0"
    return header + b"e" + struct.pack(">I", len(CONFIGURATION)) + CONFIGURATION


class Workstation:
    """A machine on which the named tools are stand-ins, and `hidden` ones are not installed."""

    def __init__(self, folder, *tools, hidden=()):
        self.build, self._folder = folder / "build", folder
        (folder / "bin").mkdir()
        (folder / "stand_in.bit").write_bytes(bit_file())
        for tool in tools:
            script = "vivado.tcl" if tool == "vivado" else f"vitis_hls.tcl {tool}"
            launcher = folder / "bin" / tool
            launcher.write_text(f'#!/bin/sh\nexec {shutil.which("tclsh")} {HERE}/{script} "$@"\n')
            launcher.chmod(0o755)
        self._path = [folder / "bin"]
        for entry in map(Path, os.get_exec_path()):
            self._path.append(self._without(entry, {*AMD_TOOLS, *hidden}))

    def _without(self, entry, names):
        if not any((entry / name).exists() for name in names):
            return entry
        copy = self._folder / f"path{len(self._path)}"
        copy.mkdir()
        for program in entry.iterdir():
            if program.name not in names:
                (copy / program.name).symlink_to(program)
        return copy

    def make(self, *arguments, fault="", version="2024.1", path_ns=2.5):
        """Runs make. Afterwards `calls` holds what the stand-ins were asked to do.

        `path_ns` is the routed design's longest path.
        """
        log = self._folder / "calls.jsonl"
        log.write_text("")
        inherited = ("MAKEFLAGS", "MFLAGS", "MAKELEVEL", "BOARD", "HLS", "CORE", "CORES")
        environment = {name: value for name, value in os.environ.items() if name not in inherited}
        environment |= {
            "PATH": os.pathsep.join(map(str, self._path)),
            "STAND_IN_LOG": str(log),
            "STAND_IN_COMPILER": shutil.which("clang++"),
            "STAND_IN_FAULT": fault,
            "STAND_IN_PATH_NS": str(path_ns),
            "STAND_IN_VERSION": version,
            "STAND_IN_INCLUDE": str(HERE / "include"),
            "STAND_IN_BITSTREAM": str(self._folder / "stand_in.bit"),
        }
        command = ["make", "JOBS=1", f"VENDOR_BUILD={self.build}", *arguments]
        done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
        self.calls = [Call(*json.loads(line)) for line in log.read_text().splitlines()]
        return done

    def succeed(self, *arguments, **conditions):
        done = self.make(*arguments, **conditions)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def called(self, name):
        return [call for call in self.calls if call.name == name]
