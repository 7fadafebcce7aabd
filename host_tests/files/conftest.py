import shlex
from pathlib import Path
from typing import NamedTuple

import pytest
from falcon_fpga import cli

from kat.vectors import nist_vectors


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder that holds a NIST vector as key, pub, message and sig."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FALCON_FPGA_BACKEND", "model")
    vector = nist_vectors(512)[0]
    for name, data in {
        "key": vector.private_key,
        "pub": vector.public_key,
        "message": vector.message,
        "sig": vector.signature,
    }.items():
        Path(name).write_bytes(data)

    def run(line):
        try:
            status = cli.main(shlex.split(line))
        except SystemExit as stop:
            status = stop.code
        return Result(status, *capsys.readouterr())

    return run
