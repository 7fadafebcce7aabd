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


def test_only_key_files_need_openssls_headers_and_pip_names_their_package(tmp_path):
    def configure(*settings):
        without = "-DCMAKE_DISABLE_FIND_PACKAGE_OpenSSL=ON"
        line = ["cmake", "-S", ROOT / "sw_driver", "-B", tmp_path, without, *settings]
        done = subprocess.run([ROOT / "scripts/with_driver", *line], capture_output=True, text=True)
        assert "libssl-dev" in done.stderr
        return done.returncode

    assert configure(f"-DPython_EXECUTABLE={ROOT}/build/toolchain/bin/python") == 0
    assert configure("-DSKBUILD=2") != 0
