"""Reading and writing a private key leaves no copy of it, or of its passphrase, in any form."""

import base64
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from falcon_fpga import files

from host_tests.files.samples import CASES, ROOT, case
from host_tests.files.test_encrypted_keys import by_pbkdf2
from host_tests.server.running import PLAIN, Server
from host_tests.support.dumps import pieces_in_dump

KEY, PASSPHRASE = case("raw512.key"), b"forty-eight bytes that nobody else would think of"
RUNS_STEPS = """
import io, os, sys
from falcon_fpga import cli, files
steps, done = os.fdopen(os.dup(0)), os.dup(1)
os.dup2(os.open("out", os.O_WRONLY | os.O_CREAT), 1)
def command(line, given="pem"):
    os.dup2(os.open(given, os.O_RDONLY), 0)
    assert cli.main(["--backend", sys.argv[1], *line.split()]) == 0
def refused(name):
    try: files.read_private_key(name)
    except files.FileFormatError as error: return error
    raise AssertionError
for step in steps:
    exec(step)
    os.write(done, b".")
"""
SIGN = "sign --in /dev/null --out new --force --key"
STEPS = [
    "secret = files.read_passphrase('secret')",
    *(
        f"key = files.read_key({n!r}, private=True)"
        for n in ("hex", "base64", "wide", "ssh", "der")
    ),
    "key = files.read_key('locked', private=True, passphrase=secret)",
    "key = files.read_key(open('pem', 'rb', buffering=0), private=True)",
    "kept = [refused('cut'), refused('two')]",
    *(f"kept = files.encode(key, {form!r})" for form in files.KEY_ENCODINGS),
    "kept = files.encode(key, 'pem', passphrase=secret)",
    *(f"command('{SIGN} {key}')" for key in ("pem", "-", "locked --passphrase-file secret")),
    "command('convert --in der --out - --to hex')",
    "command('convert --in der --out /dev/null --to pem')",
]
KEYGEN = "command('keygen --key made --pub pub --force {}')"
KEYGEN_STEPS = [KEYGEN.format(how) for how in ("--encoding pem", "--passphrase-file secret")]
EXPOSES = "kept = key.private_key.hex()"


def forms(key):
    """Without the header byte. In base64, a key can start at any of three places."""
    texts = [base64.b64encode(key[start:]) for start in (1, 2, 3)]
    return [key[1:], key[1:].hex().encode(), key[1:].hex().upper().encode(), *texts, PASSPHRASE]


def copies_in_memory(process, *needles):
    """How often 16 aligned bytes of a needle stand in memory that a core dump would hold."""
    words = [int.from_bytes(n[i : i + 8], "little") for n in needles for i in range(len(n) - 7)]
    found, wanted = 0, np.unique(np.array(words, np.uint64))
    mappings = Path(f"/proc/{process}/smaps").read_text()
    with Path(f"/proc/{process}/mem").open("rb", buffering=0) as memory:
        for start, end, flags in re.findall(
            r"^(\w+)-(\w+) .*?VmFlags:(.*?)$", mappings, re.M | re.S
        ):
            if " wr " in flags and " dd " not in flags:
                memory.seek(int(start, 16))
                held = np.frombuffer(memory.read(int(end, 16) - int(start, 16)), np.uint64)
                hits = wanted[np.searchsorted(wanted, held) % len(wanted)] == held
                found += np.count_nonzero(hits[:-1] & hits[1:])
    return found


def copies_in_dump(process, *needles):
    return sum(pieces_in_dump(process, *needles))


# A real dump has the registers too, and takes seconds.
DUMPED = [step for step in STEPS if "secret" in step and "command" not in step]


@pytest.mark.parametrize(
    ("count", "steps"),
    [
        pytest.param(copies_in_memory, STEPS + KEYGEN_STEPS, id="memory"),
        pytest.param(copies_in_dump, DUMPED, id="dump", marks=pytest.mark.system),
    ],
)
def test_no_step_leaves_a_copy(tmp_path, count, steps):
    pem = case("pkcs8-pair512.pem")
    for name, content in {
        "hex": KEY.hex().upper().encode(),
        "base64": base64.encodebytes(KEY),
        "wide": pem.decode().encode("utf-16"),
        "pem": pem,
        "cut": pem[:-40],
        "two": pem + case("cert1024.der"),
        "der": case("pkcs8-parts512.der"),
        "ssh": case("ssh512.key"),
        "locked": by_pbkdf2(PASSPHRASE),
        "secret": PASSPHRASE,
    }.items():
        (tmp_path / name).write_bytes(content)
    # The model would keep the key in its simulated memories, so that is in another process.
    with Server(command=(PLAIN,)) as server:
        line = [sys.executable, "-c", RUNS_STEPS, server.backend]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        with subprocess.Popen(line, cwd=tmp_path, **pipes) as process:
            for step in [*steps, EXPOSES]:
                process.stdin.write(f"{step}\n".encode())
                assert process.stdout.read(1), step
                key = KEY
                if step in KEYGEN_STEPS:
                    key = files.read_private_key(tmp_path / "made", passphrase=PASSPHRASE)
                assert bool(count(process.pid, *forms(key))) == (step == EXPOSES), step


def test_no_call_leaves_a_trace_in_a_register_or_on_the_stack():
    line = ROOT / "build/driver/traces_test", CASES / "raw512.key", CASES / "pkcs8-pair512.pem"
    assert subprocess.check_output(line, text=True) == "done\n"
