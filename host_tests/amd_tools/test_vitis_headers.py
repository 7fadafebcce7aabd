"""`make csim VITIS_INCLUDE=DIR`, and that our headers refuse what AMD's do.

To hold the stand-ins against the real ones, set VITIS_INCLUDE to a Vitis installation's include/.
"""

import os
import subprocess

import pytest

from host_tests.amd_tools import HERE, ROOT, Workstation

STAND_INS = HERE / "include"
FOLDERS = [STAND_INS, ROOT / "open_hls/include", *filter(None, [os.environ.get("VITIS_INCLUDE")])]
PROGRAM = """#include "common/units.h"
using Stream = hls::stream<int>;
{unit}
void top(Stream& in, Stream& out) {{
  hls_thread_local Stream pair[2];
  hls_thread_local hls::task task(unit, in, out, {pair});
}}
int main() {{
  static Stream &in = *new Stream, &out = *new Stream;
  top(in, out);
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  in.write(0);
  return out.read();
}}
"""
UNIT = """void unit({constant} Stream& in, Stream& out, Stream {parameter}) {{
  {rest}
  if (!in.empty()) out.write(const_cast<Stream&>(in).read());
}}"""
SOUND = {"constant": "", "parameter": "pair[2]", "rest": "falcon::rest_while_empty(in);"}


def compile_program(folder, headers, pair="&pair[0]", **changes):
    source = folder / "program.cpp"
    source.write_text(PROGRAM.format(unit=UNIT.format(**SOUND | changes), pair=pair))
    macros = ["-D__VITIS_HLS__", "-D__HLS_COSIM__"]
    command = ["clang++", "-std=c++14", "-O1", *macros, f"-I{headers}", f"-I{ROOT}/hls", source]
    return subprocess.run([*command, "-pthread", "-o", folder / "program"], capture_output=True)


@pytest.mark.parametrize("headers", FOLDERS, ids=lambda folder: os.path.relpath(folder, ROOT))
def test_what_amds_headers_refuse_does_not_compile(tmp_path, headers):
    assert compile_program(tmp_path, headers).returncode == 0
    array = compile_program(tmp_path, headers, pair="pair", parameter="(&pair)[2]")
    assert b"error: no matching" in array.stderr
    constant = compile_program(tmp_path, headers, constant="const", rest="")
    assert b"is not marked const" in constant.stderr


@pytest.mark.parametrize(("rest", "starves"), [(SOUND["rest"], False), ("", True)])
def test_a_task_that_polls_must_rest(tmp_path, rest, starves):
    assert compile_program(tmp_path, STAND_INS, rest=rest).returncode == 0
    done = subprocess.run(tmp_path / "program", capture_output=True, text=True, timeout=60)
    assert (done.returncode != 0) == ("without rest" in done.stderr) == starves


def test_csim_runs_on_the_headers_that_it_is_given(tmp_path):
    machine = Workstation(tmp_path)
    output = machine.succeed("csim", f"VITIS_INCLUDE={STAND_INS}", "CORE=sign")
    assert "checks passed" in output
    assert b"without rest" in (machine.build / "csim-headers/sign").read_bytes()
    done = machine.make("csim", f"VITIS_INCLUDE={tmp_path}")
    assert done.returncode and "give the include/ of Vitis 2024.1 or later" in done.stderr
