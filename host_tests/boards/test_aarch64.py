"""transports/processor.c as a board runs it. qemu-user has no cache, but shows each instruction."""

import re
import subprocess

import pytest

from host_tests.driver.support import run
from host_tests.support.raw_jobs import ROOT

pytestmark = pytest.mark.system


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    built = tmp_path_factory.mktemp("aarch64") / "cache_lines"
    folders = "sw_driver/src", "sw_driver/include", "sw_driver/freestanding", "hls"
    sources = "host_tests/boards/cache_lines.c", "sw_driver/src/transports/processor.c"
    flags = "-O2", "-static", "-Wall", "-Wextra", "-Werror", *(f"-I{each}" for each in folders)
    run("aarch64-linux-gnu-gcc", *flags, *sources, "-o", built, cwd=ROOT)
    return built


@pytest.mark.parametrize("processor", ["cortex-a53", "cortex-a72"])
def test_each_line_is_maintained_and_then_comes_a_barrier(program, tmp_path, processor):
    listing = run("aarch64-linux-gnu-objdump", "-d", program)
    found = re.findall(r"^ *(\w+):.*\t(?:dc|dsb)\t(ci?vac|sy)(?:, x(\d+))?$", listing, re.MULTILINE)
    watched = {int(address, 16): (name, register) for address, name, register in found}
    trace = "-singlestep", "-d", "cpu,nochain", "-D", tmp_path / "trace"
    only = "-dfilter", ",".join(f"{address:#x}+4" for address in watched)
    buffer = int(run("qemu-aarch64", "-cpu", processor, *trace, *only, program), 16)
    executed = []
    for state in (tmp_path / "trace").read_text().split("PC=")[1:]:
        name, register = watched[int(state[:16], 16)]
        value = register and re.search(rf"X{int(register):02}=(\w+)", state)[1]
        executed.append(f"{name} {int(value, 16) - buffer}" if register else "dsb")
    assert executed == [
        *("cvac 64", "cvac 128", "cvac 192", "dsb"),
        *("civac 1024", "civac 1088", "dsb"),
        "dsb",
    ]


def test_a_cache_with_longer_lines_than_the_drivers_is_not_used(program):
    assert subprocess.run(["qemu-aarch64", "-cpu", "a64fx", program], timeout=60).returncode == 3
