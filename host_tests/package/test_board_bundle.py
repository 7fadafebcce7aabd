"""The board bundle, used as on a board without a network: in Debian's arm64, under qemu-user."""

import os
import re
import subprocess
import zipfile

import pytest

from host_tests.amd_tools import ROOT, Workstation
from host_tests.files.samples import CASES, case
from host_tests.server.running import Server
from kat import reference
from kat.vectors import DEGREES

pytestmark = pytest.mark.system
ARM64 = ROOT / "build/peers/arm64"


def on_arm(*command, **variables):
    kept = {name: os.environ[name] for name in ("PATH", "HOME")}
    line = ["qemu-aarch64", "-L", ARM64, *command]
    done = subprocess.run(line, env=kept | variables, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def check_code(binary):
    def dump(option):
        return subprocess.check_output(["aarch64-linux-gnu-objdump", option, binary], text=True)

    symbols = dump("-T")
    assert "elf64-littleaarch64" in symbols and str(ROOT) not in dump("-p").partition("Dynamic")[2]
    # What Ubuntu 22.04 has, on which PYNQ 3 is built.
    for name, newest in (("GLIBC_2", 35), ("GLIBCXX_3.4", 30), ("OPENSSL_3", 0)):
        assert max(map(int, re.findall(rf"{name}\.(\d+)", symbols)), default=0) <= newest
    if str(binary).endswith("libfalcon_fpga.so"):
        # A fused multiply-add would pass NIST's vectors, and change one signature in 10,000.
        code = dump("-d")
        assert "\tfmul\t" in code and not re.search(r"\tf(n?madd|n?msub|ml[as]|cmla)\t", code)


def check_the_wheels(bundle, site):
    (wheel,) = bundle.glob("*-cp310-abi3-linux_aarch64.whl")
    for name in ("libfalcon_fpga.so", "_native.abi3.so"):
        check_code(zipfile.ZipFile(wheel).extract(f"falcon_fpga/{name}", site.parent))
    python = ARM64 / "usr/bin/python3"
    pip = "-m", "pip", "install", "--no-index", "--no-compile", "--target", site
    on_arm(python, *pip, *bundle.glob("*.whl"))

    def command(*arguments):
        program = site / "bin/falcon-fpga"
        return on_arm(python, program, "--backend", "model", *arguments, PYTHONPATH=str(site))

    for degree in DEGREES:
        output = command("kat", bundle / f"falcon{degree}-KAT.rsp", "--count", "3")
        assert f"PASS: 3 Falcon-{degree}" in output
    wrong = site / "wrong.rsp"
    vectors = (bundle / "falcon512-KAT.rsp").read_text()
    wrong.write_text(vectors.replace("seed = 0", "seed = 1", 1))
    with pytest.raises(AssertionError, match="FAIL"):
        command("kat", wrong, "--count", "1")
    signed = "--in", CASES / "message.txt", "--sig", CASES / "raw512.sig"
    assert "valid Falcon-512" in command("verify", "--pub", CASES / "cert512.pem", *signed)
    locked = "--passphrase-file", CASES / "message.txt", "--to", "pem", "--encrypt", "--out"
    command("convert", "--in", CASES / "raw512.key", *locked, site / "key")
    command("convert", "--in", site / "key", *locked[:2], "--to", "raw", "--out", site / "raw")
    assert (site / "raw").read_bytes() == case("raw512.key")


def check_the_native_programs(bundle, signature):
    native = bundle / "native"
    provider = native / "lib/ossl-modules/falcon_fpga.so"
    for binary in (*native.glob("lib/libfalcon_fpga*.so"), provider, *native.glob("bin/*")):
        check_code(binary)
    for degree in DEGREES:
        vectors = bundle / f"falcon{degree}-KAT.rsp"
        output = on_arm(native / "bin/falcon-fpga-check-rsp", "model", vectors, "10")
        assert "10 of 10 vectors match on model" in output
    server = "qemu-aarch64", "-L", ARM64, native / "bin/falcon-fpga-server"
    with Server(command=server) as running:
        sign_with_openssl(provider, running.backend, signature)


def sign_with_openssl(provider, backend, signature):
    on_arm(
        *(ARM64 / "usr/bin/openssl", "dgst", "-provider", "default", "-provider", "falcon_fpga"),
        *("-sign", CASES / "pkcs8-pair512.pem", "-out", signature, CASES / "message.txt"),
        OPENSSL_MODULES=str(provider.parent),
        FALCON_FPGA_BACKEND=backend,
    )
    assert reference.verify(case("raw512.pub"), case("message.txt"), signature.read_bytes())


def test_the_bundle_has_all_that_a_board_needs_and_runs_there(tmp_path):
    machine, bundle = Workstation(tmp_path, "vivado"), tmp_path / "bundle"
    machine.succeed("overlay", "BOARD=kv260")
    machine.succeed("board-bundle", "BOARD=kv260", f"BUNDLE={bundle}")
    notebooks = ROOT.glob("sw_driver/python/falcon_fpga/notebooks/*.ipynb")
    wanted = {"falcon.bit", "falcon.hwh", "design.json", *(each.name for each in notebooks)}
    assert wanted <= {path.name for path in bundle.iterdir()}
    check_the_wheels(bundle, tmp_path / "site")
    check_the_native_programs(bundle, tmp_path / "sig")
