"""What `make overlay` does when the routed design misses timing, against the stand-in."""

import json
import re
from xml.etree import ElementTree

import pytest

from host_tests.amd_tools import Workstation
from host_tests.amd_tools.design import VIVADO_HANDOFF
from scripts.vendor import vendor_reports
from vivado import record_clock

# The stand-in's MMCM makes this by dividing 1,200 MHz by 6.
OVERLAY = "overlay", "CORES=verify", "CLOCK_MHZ=200"


@pytest.fixture
def machine(tmp_path):
    return Workstation(tmp_path, "vivado")


def clocks_reported(machine):
    """In MHz, but for pl_clk0, which must stay as it is."""
    folder = machine.build / "vivado/zcu104-open"
    ports = ElementTree.parse(folder / "pynq/falcon.hwh").iter("PORT")
    hertz = {port.get("NAME"): int(port.get("CLKFREQUENCY")) for port in ports}
    assert hertz.pop("clk_in1") == 99_999_001
    designs = folder / "pynq/design.json", machine.build / "designs/zcu104/design.json"
    device_tree = (folder / "clock.dtsi").read_text()
    return [
        *(json.loads(path.read_text())["clock_mhz"] for path in designs),
        *(each / 1e6 for each in hertz.values()),
        int(re.fullmatch(r"clock-frequency = <(\d+)>;\n", device_tree)[1]) / 1e6,
        1000 / vendor_reports.find_reports(machine.build)[0].target_ns,
    ]


@pytest.mark.parametrize(
    ("path_ns", "dividers"),
    [(4.94, []), (4.95, [6.125]), (5.33, [6.5, 6.625]), (6.38, [7.75, 7.875])],
    ids=["no slack", "a near miss", "more jitter", "30%"],
)
def test_a_miss_of_setup_slows_the_clock_no_more_than_it_must(machine, path_ns, dividers):
    output = machine.succeed(*OVERLAY, path_ns=path_ns)
    changes = [c for c in machine.called("set_property") if c.words[0] == "CLKOUT0_DIVIDE_F"]
    assert [float(change.words[1]) for change in changes] == dividers
    mhz = 1200 / [6, *dividers][-1]
    assert clocks_reported(machine) == pytest.approx([mhz] * 6, rel=2e-4)
    notice = f"missed timing at 200 MHz, so its clock was slowed to {mhz:.3f} MHz"
    assert (notice if dividers else "The clock is 200 MHz") in output
    # Written once, from the design that the last report passed.
    steps = [call.name for call in machine.calls if not call.name.startswith("get_")]
    assert steps[-2:] == ["report_timing_summary", "write_bitstream"]
    assert [path.parent.name for path in machine.build.rglob("*.bit")] == ["pynq"]
    routed = vendor_reports.find_reports(machine.build)[0]
    assert routed.period_ns <= routed.target_ns


def test_the_slowed_clock_stays_until_another_is_asked_for(machine):
    machine.succeed("overlay", "CORES=verify", "CLOCK_MHZ=100", path_ns=12.4)
    machine.succeed("design-rtl", "CORES=verify", "CLOCK_MHZ=100")
    assert clocks_reported(machine) == pytest.approx([80] * 6, rel=2e-4)
    machine.succeed("design-rtl", "CORES=verify", "CLOCK_MHZ=90")
    assert clocks_reported(machine)[:2] == [80, 90]
    assert "slowed to 80 MHz" in machine.succeed("overlay", "CORES=verify", "CLOCK_MHZ=100")
    assert not machine.calls
    assert clocks_reported(machine) == pytest.approx([80] * 6, rel=2e-4)


def test_a_clock_that_the_mmcm_cannot_make_is_reported_as_the_one_that_it_makes(machine):
    output = machine.succeed("overlay", "CORES=verify", "CLOCK_MHZ=199.95")
    mhz, *others = clocks_reported(machine)
    assert mhz != 199.95 and others == pytest.approx([mhz] * 5, rel=2e-4)
    assert f"The clock is {mhz:g} MHz" in output


@pytest.mark.parametrize(
    ("fault", "path_ns", "message"),
    [
        ("", 6.45, "setup needs 6.510 ns, too far from 200 MHz"),
        ("hold", 4, "the worst hold slack is -0.013 ns"),
        ("hold", 5.2, "the worst hold slack is -0.013 ns"),
        ("pulse_width", 4, "a constraint that is not met"),
        ("clock_defined_by_hand", 5.2, "did not take up the MMCM's new divider"),
        ("no_paths", 4, "no path has a setup slack"),
        ("synth_1", 4, "synth_1 failed; see"),
        ("impl_1", 4, "impl_1 failed; see"),
        ("write_bitstream", 4, "write_bitstream failed"),
        ("no_board_files", 4, "no board files for xilinx.com:zcu104"),
    ],
)
def test_a_failed_build_says_why_and_leaves_no_bitstream_not_even_an_old_one(
    machine, fault, path_ns, message
):
    folder = machine.build / "vivado/zcu104-open"
    for old in "pynq/falcon.bit", "linux/falcon.bit.bin", "project/falcon.runs/impl_1/old.bit":
        (folder / old).parent.mkdir(parents=True)
        (folder / old).touch()
    done = machine.make(*OVERLAY, fault=fault, path_ns=path_ns)
    assert done.returncode and message in done.stderr
    assert not list(machine.build.rglob("*.bit*"))
    if "timing is not met" in done.stderr:
        assert (folder / "reports/timing.rpt").exists()


def test_in_a_handoff_that_vivado_wrote_only_the_mmcms_clock_changes():
    """Its data converters have clocks of their own, with the MMCM's frequency."""
    before, after = (ElementTree.parse(VIVADO_HANDOFF).getroot() for _ in range(2))
    record_clock.slow_handoff(after, 3.125 / 4, 4)
    changed = [
        (new.get("SIGNAME") or new.get("NAME"), float(new.get("CLKFREQUENCY") or new.get("VALUE")))
        for old, new in zip(before.iter(), after.iter(), strict=True)
        if old.attrib != new.attrib
    ]
    assert {each: changed.count(each) for each in changed} == {
        ("clk_wiz_307_2M_clk_out1", 240e6): 6,
        ("FREQ_HZ", 240e6): 6,
        ("C_CLKOUT1_OUT_FREQ", 240): 1,
        ("C_CLKOUT0_ACTUAL_FREQ", 240): 1,
        ("PSU__M_AXI_GP0__FREQMHZ", 240): 1,
        ("PSU__S_AXI_GP4__FREQMHZ", 240): 1,
        ("C_MMCM_CLKOUT0_DIVIDE_F", 4): 1,
        ("MMCM_CLKOUT0_DIVIDE_F", 4): 1,
    }
