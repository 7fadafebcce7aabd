"""The `openssl` programs that the provider is tested in."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from host_tests.files.samples import ROOT

PROVIDER = ROOT / "build/openssl/falcon_fpga.so"
ALGORITHMS = {"falcon512": 11, "falcon1024": 14, "falconpadded512": 16, "falconpadded1024": 19}
PROGRAMS = {
    "toolchain": ROOT / "build/toolchain/bin/openssl",
    "4.0": ROOT / "build/peers/openssl4/bin/openssl",
    "3.2": ROOT / "build/peers/openssl/bin/openssl",  # the oldest that has TLS and CMS for us
    "3.0": Path("/usr/bin/openssl"),  # Debian 12's
}
SINCE_3_2 = ["toolchain", *(pytest.param(v, marks=pytest.mark.system) for v in ("4.0", "3.2"))]
SINCE_3_0 = [*SINCE_3_2, pytest.param("3.0", marks=pytest.mark.system)]
CONFIGURATION = (
    "openssl_conf = init\n[init]\nproviders = providers\n"
    "[providers]\ndefault = active\nfalcon_fpga = active\n[active]\nactivate = 1\n"
)


class OpenSsl:
    def __init__(self, version):
        self.version, self.program = version, PROGRAMS[version]
        self.built = ROOT / ("build/openssl4" if version == "4.0" else "build/openssl")
        self.options = ["-provider", "default", "-provider", "falcon_fpga"]

    def start(self, program, *arguments):
        """One of the tests' C programs, on this version's libcrypto."""
        libraries = subprocess.check_output(["ldd", self.program], text=True)
        return subprocess.Popen(
            [self.built / program, *map(str, arguments)],
            env=os.environ | {"LD_PRELOAD": re.search(r"libcrypto\S* => (\S+)", libraries)[1]},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def command(self, line):
        name, *arguments = shlex.split(line)
        return [self.program, name, *self.options, *arguments]

    def __call__(self, line, *, fails=False, input=""):
        """What it printed."""
        done = subprocess.run(
            self.command(line), input=input, capture_output=True, text=True, timeout=600
        )
        assert done.returncode == int(fails), done.stdout + done.stderr
        return done.stdout + done.stderr

    def make_chain(self, algorithm, ca_algorithm="falcon1024"):
        """Leaves ca.crt, and localhost's host.crt under it, with their keys."""
        self(f"req -x509 -newkey {ca_algorithm} -noenc -keyout ca.key -subj /CN=CA -out ca.crt")
        self(f"req -newkey {algorithm} -noenc -keyout host.key -subj /CN=localhost -out host.csr")
        self("x509 -req -in host.csr -CA ca.crt -CAkey ca.key -out host.crt")
