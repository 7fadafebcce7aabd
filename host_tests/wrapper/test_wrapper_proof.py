"""The wrapper's AXI rules and buffer bounds hold for all time."""

import re
import subprocess
import sys

from host_tests.wrapper.jobs import ROOT


def test_the_proof_holds():
    command = [sys.executable, "rtl_wrappers/formal/prove.py", "build/rtl/wrapper.f"]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    written = sum(
        len(re.findall(r"^\s*`(PROVE|HOLDS_UNTIL_READY|FIFO_IS_SOUND)\(", p.read_text(), re.M))
        for p in (ROOT / "rtl_wrappers/formal").glob("*.svh")
    )
    # Loops multiply some assertions; a front end that drops them must not pass for a proof.
    assert int(run.stdout.split()[1]) >= written
