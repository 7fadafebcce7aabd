"""`make install-driver`, from nothing, with the toolchain's programs first on the path."""

import os
import subprocess

import pytest

from host_tests.amd_tools import ROOT

pytestmark = pytest.mark.system


def test_the_library_installs_under_scripts_run(tmp_path):
    """Its make and its linker must not get mixed with the host's, which CMake uses."""
    kept = os.environ.keys() - {"MAKEFLAGS", "MFLAGS", "MAKELEVEL", "CC", "CXX"}
    folders = f"PREFIX={tmp_path}/prefix", f"DRIVER_RELEASE={tmp_path}/build"
    subprocess.run(
        [ROOT / "scripts/run", "make", "install-driver", "JOBS=2", *folders],
        cwd=ROOT,
        env={name: os.environ[name] for name in kept},
        check=True,
    )
    assert list(tmp_path.glob("prefix/lib*/libfalcon_fpga.so"))
