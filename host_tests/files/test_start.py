"""The command starts quickly, which is a matter of what it imports."""

import subprocess
import sys

from host_tests.files.samples import VERIFY

SLOW = {"asyncio", "ctypes", "dataclasses", "inspect", "json", "shutil", "statistics"}
LIST_MODULES = "import sys; from falcon_fpga import cli; assert not cli.main(); print(*sys.modules)"


def test_verifying_imports_nothing_slow(run):
    line = [sys.executable, "-c", LIST_MODULES, *VERIFY.split()]
    imported = set(subprocess.check_output(line, text=True).split())
    assert "argparse" in imported and not imported & SLOW
