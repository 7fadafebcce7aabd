"""The model and the simulator hold keys in the process's memory, but in none that a dump takes."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from kat.vectors import nist_vectors

PAGE = 4096
CLIENT = """
import sys
from falcon_fpga import Accelerator
hw, key, source = Accelerator(sys.argv[1]), bytearray(1281), open(0, "rb", buffering=0)
while source.readinto(key):
    with hw.load_key(key) as signer:
        key[:] = bytes(len(key))
        signer.sign(b"m")
        print(flush=True)
        source.read(1)
    print(flush=True)
"""


def writable_memory(process):
    """By start address, and by whether a dump would take it."""
    listed, found = Path(f"/proc/{process}/smaps").read_text(), {}
    with Path(f"/proc/{process}/mem").open("rb", buffering=0) as memory:
        for start, end, flags in re.findall(r"(?ms)^(\w+)-(\w+) rw-p.*?^VmFlags:([^\n]*)", listed):
            memory.seek(int(start, 16))
            found[start, "dd" not in flags.split()] = memory.read(int(end, 16) - int(start, 16))
    return found


def rewritten_pages(first, second, dumped):
    """An expanded key fills many pages; a public key and a signature on the stack, at most one."""
    pages = 0
    for region in first.keys() & second.keys():
        if region[1] == dumped:
            size = min(len(first[region]), len(second[region]))
            a, b = (np.frombuffer(each[region], np.uint8, size) for each in (first, second))
            pages += ((a != b).reshape(-1, PAGE).sum(axis=1) > 0.5 * PAGE).sum()
    return pages


@pytest.mark.parametrize("backend", ["model", "rtl"])
def test_no_dump_takes_a_simulated_cores_key(backend):
    pipes, snapshots = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}, []
    with subprocess.Popen([sys.executable, "-c", CLIENT, backend], **pipes) as client:
        for known in nist_vectors(512)[1:3]:
            client.stdin.write(known.private_key)
            assert client.stdout.readline()
            snapshots.append(writable_memory(client.pid))
            holders = {
                key[1] for key, data in snapshots[-1].items() if known.private_key[99:131] in data
            }
            assert holders == {False}
            client.stdin.write(b"\n")
            assert client.stdout.readline()
    assert rewritten_pages(*snapshots, dumped=False) > 3
    assert rewritten_pages(*snapshots, dumped=True) <= 1
