"""The C library as a C programmer gets it: sanitized, installed and cross-compiled."""

import ctypes
import os
import re
import sys

import falcon_fpga
import pytest
from falcon_fpga import errors

from host_tests.boards.board import write_xclbin
from host_tests.driver import known_answers
from host_tests.driver.support import run, vector
from host_tests.server.running import Server
from host_tests.support.dumps import mappings
from host_tests.support.raw_jobs import JOB, ROOT
from kat.vectors import FOLDER

DRIVER = ROOT / "sw_driver"
LIBRARY = ROOT / "build/driver/libfalcon_fpga.so"
HEADER = (DRIVER / "include/falcon_fpga.h").read_text()


def test_the_c_interface_under_address_sanitizer():
    assert run(ROOT / "build/driver/api_test") == "passed\n"


def test_handles_batches_and_queues_under_address_sanitizer():
    assert run(ROOT / "build/driver/lifetime_test").startswith("passed\n")


@pytest.mark.parametrize("degree", [512, 1024])
def test_nists_api_gives_the_vectors(degree, monkeypatch):
    monkeypatch.setenv("FALCON_FPGA_BACKEND", "model")
    library, known = ctypes.CDLL(LIBRARY), vector(degree)
    draws = [known.key_seed, known.nonce, known.sign_seed]
    is_dumped = []

    @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_ulonglong)
    def randombytes(out, size):
        ctypes.memmove(out, draws[0], size)
        is_dumped.append(all("dd" not in flags for at, flags in mappings() if out in at))
        return size != len(draws.pop(0))

    public, private, signed = (ctypes.create_string_buffer(4096) for _ in range(3))
    size, length = ctypes.c_ulonglong(), ctypes.c_ulonglong(len(known.message))
    library.falcon_fpga_nist_configure(None, randombytes)
    try:
        assert library.falcon_fpga_nist_keypair(degree, public, private) == 0
        outputs = signed, ctypes.byref(size)
        assert library.falcon_fpga_nist_sign(degree, *outputs, known.message, length, private) == 0
    finally:
        library.falcon_fpga_nist_configure(None, None)
    assert is_dumped == [False, True, False], "only the nonce is public"
    first = (FOLDER / f"falcon{degree}-KAT.rsp").read_text().partition("count = 1\n")[0]
    assert f"\nsm = {signed.raw[: size.value].hex().upper()}\n" in first
    assert public.raw.startswith(known.public_key) and private.raw.startswith(known.private_key)


def test_threads_under_thread_sanitizer(monkeypatch):
    monkeypatch.setenv("TSAN_OPTIONS", "halt_on_error=1")  # after a race, it might hang
    assert run(ROOT / "build/driver/threads_test") == "passed\n"


def test_the_library_exports_exactly_its_header():
    symbols = run("llvm-nm", "--dynamic", "--defined-only", "-j", LIBRARY)
    exported = {name.partition("@")[0] for name in symbols.split()} - {"FALCON_FPGA_2"}
    declared = re.findall(r"\nFALCON_FPGA_(?:API|CHECKED) [^(]*\b(falcon_fpga_\w+)\(", HEADER)
    assert exported == set(declared)


def test_python_agrees_with_the_header():
    statuses = re.findall(r"FALCON_FPGA_(ERROR_\w+|INVALID_SIGNATURE) = (\d+)", HEADER)
    assert [int(number) for _, number in statuses] == sorted(errors.BY_STATUS)
    aliases = {"NO_CORE": "MissingCore", "SYSTEM": "Resource"}
    for name, number in statuses:
        word = name.removeprefix("ERROR_")
        expected = aliases.get(word, word.title().replace("_", "")) + "Error"
        assert errors.BY_STATUS[int(number)].__name__.endswith(expected)
    assert f'FALCON_FPGA_VERSION "{falcon_fpga.__version__}"' in HEADER


def test_every_job_status_has_a_cause():
    explained = re.findall(r"^ +ON\((\w+),", (DRIVER / "src/errors.c").read_text(), re.MULTILINE)
    statuses = {name.removeprefix("STATUS_") for name in vars(JOB) if name.startswith("STATUS_")}
    assert set(explained) == statuses - {"OK"}


@pytest.mark.parametrize(("scheme", "degree"), known_answers.KINDS)
def test_the_known_answers_are_the_judges(scheme, degree):
    written = (known_answers.FOLDER / f"{scheme}{degree}.bin").read_bytes()
    assert written == known_answers.content(scheme, degree)


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Builds with Debian's compilers and binutils, which the toolchain's must not shadow."""
    monkeypatch.setenv("PATH", f"/usr/bin:{os.environ['PATH']}")

    def install(*options):
        build, prefix = tmp_path / "build", tmp_path / "prefix"
        run("cmake", "-S", DRIVER, "-B", build, f"-DPython_EXECUTABLE={sys.executable}", *options)
        run("cmake", "--build", build)
        run("cmake", "--install", build, "--prefix", prefix)
        return prefix

    return install


def test_make_under_scripts_run_leaves_the_hosts_linker_to_the_hosts_compiler():
    assert "toolchain" in run("bash", "-c", "command -v ld")
    linker = run("make", "--silent", "--eval=linker: ; @command -v ld", "linker", cwd=ROOT)
    assert "toolchain" not in linker


@pytest.mark.system
def test_the_installed_library_with_xrt(install, tmp_path, monkeypatch):
    prefix = install(
        "-DFALCON_FPGA_XRT=ON",
        f"-DFALCON_FPGA_LIBUV={ROOT}/build/toolchain",
        "-DCMAKE_C_FLAGS=-Wall -Wextra -Werror",
    )
    assert (prefix / "lib/libfalcon_fpga.so.2").exists()
    assert (prefix / "lib/systemd/system/falcon-fpga-server.service").exists()
    with Server(command=[prefix / "bin/falcon-fpga-server"]) as server:
        server.open().self_test()
    provider = "-provider-path", prefix / "lib/ossl-modules", "-provider", "falcon_fpga"
    assert "falcon512" in run("openssl", "list", "-signature-algorithms", *provider)
    examples, built = DRIVER / "examples", tmp_path / "example"
    run("cmake", "-S", examples, "-B", built, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", built)
    assert run(built / "sign_and_verify", "model") == "signature of 666 bytes\nvalid\n"
    assert "run `make` in a checkout" in run(built / "sign_and_verify", "rtl", expect=1)

    monkeypatch.setenv("PKG_CONFIG_PATH", str(prefix / "lib/pkgconfig"))
    flags = run("pkg-config", "--cflags", "--libs", "falcon-fpga").split()
    run("cc", examples / "sign_and_verify.c", *flags, f"-Wl,-rpath,{prefix}/lib", "-o", built / "a")
    assert run(built / "a", "model").endswith("\nvalid\n")
    for language, standard in [("c", "c99"), ("c++", "c++11")]:
        strict = "-pedantic", "-Wall", "-Wextra", "-Werror", "-DFALCON_FPGA_NIST_DEGREE=1024"
        source = "-x", language, f"-std={standard}", prefix / "include/falcon_fpga.h"
        run("cc", "-fsyntax-only", *strict, *source)

    def check(backend):
        arguments = backend, FOLDER / "falcon1024-KAT.rsp", "3"
        return run(prefix / "bin/falcon-fpga-check-rsp", *arguments, expect=2)

    assert "lists no IP whose name starts with aes" in check(f"{write_xclbin(tmp_path)},ip=aes")
    assert "XRT: " in check(f"xrt:xclbin={tmp_path}/missing")
