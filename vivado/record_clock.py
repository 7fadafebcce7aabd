"""Put the clock that a bitstream really has into the files that go with it.

The block design knows only the clock that was planned. timing.tcl may have slowed the MMCM since,
and has left what it did in reports/clock.json.
"""

from __future__ import annotations

import argparse
import json
import re
from pathlib import Path
from xml.etree import ElementTree

HANDOFF = "project/falcon.gen/sources_1/bd/system/hw_handoff/system.hwh"
# The parameters, in MHz, of the Clocking Wizard and of the blocks that it clocks.
CORE_MHZ = r"C_CLKOUT1_OUT_FREQ|C_CLKOUT0_ACTUAL_FREQ|C_S_AXI_ACLK_FREQ_MHZ|PSU__._AXI_GP._*FREQMHZ"


def slow_handoff(system: ElementTree.Element, ratio: float, divider: float) -> None:
    """Scales the MMCM's clock wherever a .hwh names it. pl_clk0 may have the same frequency."""
    (output,) = system.iterfind(".//MODULE[@MODTYPE='clk_wiz']//PORT[@NAME='clk_out1']")
    planned_hz = float(output.attrib["CLKFREQUENCY"])
    real_hz = str(round(planned_hz * ratio))
    for port in system.iterfind(f".//PORT[@SIGNAME='{output.get('SIGNAME')}'][@CLKFREQUENCY]"):
        port.set("CLKFREQUENCY", real_hz)
    for bus in system.iter("BUSINTERFACE"):
        parameters = {parameter.get("NAME"): parameter for parameter in bus.iter("PARAMETER")}
        domain = parameters.get("CLK_DOMAIN")
        if domain is not None and domain.attrib["VALUE"].endswith("clk_out1"):
            parameters["FREQ_HZ"].set("VALUE", real_hz)
    for parameter in system.iter("PARAMETER"):
        name, value = parameter.attrib["NAME"], parameter.get("VALUE", "")
        if name.endswith("MMCM_CLKOUT0_DIVIDE_F"):
            parameter.set("VALUE", f"{divider:.3f}")
        elif re.fullmatch(CORE_MHZ, name) and abs(1e6 * float(value or 0) / planned_hz - 1) < 0.01:
            parameter.set("VALUE", f"{planned_hz * ratio / 1e6:.5f}")


def record(folder: Path, described: Path) -> None:
    clock = json.loads((folder / "reports/clock.json").read_text())
    handoff = (folder / HANDOFF).read_bytes()
    if clock["mhz"] != clock["planned_mhz"]:
        system = ElementTree.fromstring(handoff)
        slow_handoff(system, clock["mhz"] / clock["planned_mhz"], clock["divider"])
        handoff = ElementTree.tostring(system, "UTF-8", xml_declaration=True)
    (folder / "pynq/falcon.hwh").write_bytes(handoff)

    # Under Vitis, fewer cores than the board's default may have been built.
    cores = re.findall(r"\b(SIGNERS|KEYGENS|VERIFIERS) (\d)", (folder / "settings.tcl").read_text())
    design = json.loads(described.read_text()) | {name.lower(): int(n) for name, n in cores}
    mhz = round(clock["mhz"], 3)
    design["clock_mhz"] = int(mhz) if mhz.is_integer() else mhz
    (folder / "pynq/design.json").write_text(json.dumps(design, indent=2) + "\n")

    (folder / "clock.dtsi").write_text(f"clock-frequency = <{round(clock['mhz'] * 1e6)}>;\n")
    notice = f"The clock is {mhz:g} MHz."
    if clock["mhz"] < clock["planned_mhz"]:
        notice = (
            f"The routed design missed timing at {clock['planned_mhz']:g} MHz, so its clock was "
            f"slowed to {mhz:g} MHz, where it meets timing."
        )
    (folder / "clock.txt").write_text(notice + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where Vivado ran")
    parser.add_argument("design", type=Path, help="the design.json of `make design`")
    args = parser.parse_args()
    record(args.folder, args.design)


if __name__ == "__main__":
    main()
