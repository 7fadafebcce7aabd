"""`make estimate-design`: the chip's shares, the clock's margin and nets that are too wide."""

import json
import re
import subprocess
import sys

import pytest

from host_tests.amd_tools import Workstation
from scripts.reports import chip, estimate_design, summed_design, synthesis

DESIGN = {"board": "a", "part": "xczu7ev-ffvc1156-2-e", "clock_mhz": 200, "lut_percent": 70}
DESIGN["chip"] = {"lut": 100_000, "dsp": 100, "bram36": 100, "uram": 0}
AT_THE_LIMITS = {"lut": 65_000, "ff": 9, "dsp": 80, "bram36": 80, "uram": 0, "period_ns": 4.5}
AT_THE_LIMITS |= {"fan_out": 7}


def verdict(design=(), **estimate):
    return "\n".join(chip.Fit(DESIGN | dict(design), AT_THE_LIMITS | estimate).lines())


def test_a_design_at_the_limits_fits_and_has_its_margin():
    assert "70,000 of 100,000   70.0%, limit 70%" in verdict()
    assert "It fits.\nIt has its margin at 200 MHz" in verdict()
    assert "LACKS its margin" in verdict(period_ns=4.51)
    assert verdict(period_ns=4.51).endswith("199 MHz.")


@pytest.mark.parametrize(
    ("resource", "count"), [("lut", 65_001), ("dsp", 81), ("bram36", 80.5), ("uram", 1)]
)
def test_one_more_of_any_resource_does_not_fit(resource, count):
    assert f"DOES NOT FIT: too many {chip.RESOURCES[resource]}." in verdict(**{resource: count})


@pytest.mark.parametrize(
    ("part", "mhz"),
    [("xczu3eg-sbva484-1-i", 164), ("xck26-sfvc784-2LV-c", 157), ("xcvu9p-flga2104-2L-e", 200)],
)
def test_a_slower_grade_gets_a_slower_clock(part, mhz):
    assert verdict({"part": part}).endswith(f" {mhz} MHz.")
    assert "It has its margin" in verdict({"part": part, "clock_mhz": mhz})
    assert "LACKS" in verdict({"part": part, "clock_mhz": mhz + 1})


@pytest.mark.parametrize(
    "part", ["xc7z020clg400-1", "xcku040-ffva1156-2-e", "xcvc1902-vsva2197-2MP-e-S", "xczu7ev"]
)
def test_a_part_of_another_family_is_refused_before_anything_is_built(tmp_path, part):
    machine = Workstation(tmp_path)
    done = machine.make("estimate-design", f"PART={part}")
    assert done.returncode and f"'{part}' is not the full name of an UltraScale+" in done.stderr
    assert not machine.build.exists()


def test_make_prints_the_verdict_on_the_boards_chip(tmp_path):
    machine = Workstation(tmp_path)
    choices = "BOARD=ultra96", "CORES=verify", "CLOCK_MHZ=150"
    machine.succeed("design-rtl", *choices)
    sources = estimate_design.sources_of(machine.build / "designs/ultra96")
    kept = synthesis.kept_at(machine.build, "falcon_accel", sources)
    kept.parent.mkdir()
    kept.write_text(f"a path\n{json.dumps(AT_THE_LIMITS | {'period_ns': 5})}\n")
    output = machine.succeed("estimate-design", *choices)
    assert "70,000 of  70,560   99.2%, limit 80%" in output
    assert "DOES NOT FIT: too many LUTs.\nIt LACKS its margin at 150 MHz" in output
    assert json.loads(output.splitlines()[-1])["period_ns"] == 5


def test_a_design_with_several_signers_is_summed_and_says_so(tmp_path):
    machine = Workstation(tmp_path)
    choices = "BOARD=ultra96", "CORES=sign=2,verify=3"
    machine.succeed("design-rtl", *choices)
    folder = machine.build / "designs/ultra96"
    design = json.loads((folder / "design.json").read_text())
    (machine.build / "estimates").mkdir()
    made_up = {"sign": (10_000, 3.1), "verify": (1_000, 3.4), "wrapper": (100, 3.2)}
    for piece in summed_design.pieces_of(design, estimate_design.sources_of(folder)):
        luts, period = made_up[piece.name]
        units = {"a_unit": {"copies": 2, "lut": luts - 1}, "wrapper": {"copies": 1, "lut": 1}}
        figures = AT_THE_LIMITS | {"lut": luts, "period_ns": period, "mhz": round(1000 / period)}
        figures |= {"units": units, "wide_nets": {}}
        synthesis.kept_at(machine.build, piece.top, piece.sources).write_text(json.dumps(figures))
    output = machine.succeed("estimate-design", *choices)
    assert "not synthesized whole: 2 × sign + 3 × verify + 1 × wrapper." in output
    figures = json.loads(output.splitlines()[-1])
    assert (figures["lut"], figures["dsp"], figures["period_ns"]) == (23_100, 480, 3.4)
    assert figures["units"] == {
        "sign.a_unit": {"copies": 4, "lut": 19_998},
        "verify.a_unit": {"copies": 6, "lut": 2_997},
        "wrapper": {"copies": 1, "lut": 105},
    }


def test_half_of_a_signers_large_memories_are_ultraram(tmp_path):
    machine = Workstation(tmp_path)
    machine.succeed("design-rtl", "BOARD=zcu111")
    modules = (machine.build / "designs/zcu111/falcon_sign.v").read_text().split("\nmodule ")
    with_ultraram = [text.split()[0] for text in modules if 'ram_style = "ultra"' in text]
    assert with_ultraram == ["falcon_sign_expanding_butterfly_unit_0"]


WIDE_NETS = """module top(input clock, clear_n, enable, d, output reg [2000:0] q);
  reg held_n;
  always @(posedge clock) begin
    held_n <= clear_n;
    q[0] <= held_n ? d : 0;
    if (!held_n) q[2000:1] <= 0; else if (enable) q[2000:1] <= q[1999:0];
  end
endmodule"""


def test_a_net_with_over_2000_loads_is_named_even_behind_inverters(tmp_path):
    (tmp_path / "top.v").write_text(WIDE_NETS)
    command = sys.executable, synthesis.ESTIMATOR, "--top=top", tmp_path / "top.v"
    *findings, figures = subprocess.check_output(command, text=True).splitlines()
    assert findings[-1] == "held_n has a fan-out of 2,001"
    assert json.loads(figures)["wide_nets"] == {"held_n": 2001}


UNITS = """module adder(input clock, input [63:0] a, b, output reg [63:0] sum);
  always @(posedge clock) sum <= a + b;
endmodule
module top(input clock, input [63:0] a, b, c, output reg [7:0] held, output [63:0] x, y);
  adder adder_unit_0(clock, a, b, x);
  adder adder_unit_1(clock, b, c, y);
  always @(posedge clock) held <= a[7:0];
endmodule"""


def test_units_and_slow_endpoints_are_reported_and_again_from_the_kept_netlist(tmp_path):
    source = tmp_path / "top.v"
    source.write_text(UNITS)
    kept = "--netlist", tmp_path / "top.json.gz"
    command = sys.executable, synthesis.ESTIMATOR, "--top=top", *kept, source
    report = subprocess.check_output(command, text=True)
    units = json.loads(report.splitlines()[-1])["units"]
    counts = {kind: (unit["copies"], unit["lut"], unit["ff"]) for kind, unit in units.items()}
    assert counts == {"adder_unit": (2, 128, 128), "wrapper": (1, 0, 8)}
    assert sorted(re.findall(r" ns  to (\w+)", report)) == ["x", "y"]
    source.unlink()
    assert subprocess.check_output(command, text=True) == report
