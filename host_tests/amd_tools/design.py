"""The block design that a run of the Vivado stand-in recorded, and the ports of its cells."""

import collections
import functools
import importlib.metadata
import json
import subprocess
from xml.etree import ElementTree

from host_tests.amd_tools import ROOT

# A design that Vivado itself exported: the witness for names on the processing system, the clocking
# wizard and the reset block.
VIVADO_HANDOFF = importlib.metadata.distribution("pynqmetadata").locate_file(
    "pynqmetadata/tests/hwhs/rfsoc_sam.hwh"
)


@functools.cache
def witness(ip):
    return ElementTree.parse(VIVADO_HANDOFF).find(f".//MODULE[@MODTYPE='{ip}']")


def yosys_module(verilog, passes=""):
    script = f"read_verilog {verilog}; {passes}; write_json"
    output = subprocess.check_output(["yosys", "-q", "-p", script], cwd=verilog.parent)
    (module,) = json.loads(output)["modules"].values()
    return module


@functools.cache
def top_module():
    return yosys_module(ROOT / "vivado/falcon_accel_bd.v")


class Design:
    def __init__(self, calls):
        self.types, self.settings = {}, collections.defaultdict(dict)
        self.nets, self.buses, self.segments, self.excluded = [], [], {}, []
        for name, options, words in calls:
            if name == "create_bd_cell":
                module = f"xilinx.com:module_ref:{options.get('-reference')}:1.0"
                self.types[words[0]] = options.get("-vlnv", module)
            elif name == "set_property" and "-dict" in options:
                items = options["-dict"].replace("CONFIG.", "").split()
                self.settings[words[0]].update(zip(items[::2], items[1::2], strict=True))
            elif name == "connect_bd_net":
                self.nets.append(tuple(words))
            elif name == "connect_bd_intf_net":
                self.buses.append(tuple(words))
            elif name == "assign_bd_address":
                window = int(options["-offset"], 16), int(options["-range"], 16)
                self.segments[options["-target_address_space"], words[0]] = window
            elif name == "exclude_bd_addr_seg":
                self.excluded.append(words[0])

    def ip(self, cell):
        return self.types[cell].split(":")[2]

    def ports(self, cell):
        """The inputs that must be driven, the outputs, the bus masters and the bus slaves."""
        settings = self.settings[cell]
        match self.ip(cell):
            case "falcon_accel_bd":
                return _top_ports()
            case "zynq_ultra_ps_e":
                return _processing_system_ports(settings)
            case "clk_wiz":  # PG065
                reset = "resetn" if settings.get("RESET_TYPE") == "ACTIVE_LOW" else "reset"
                return {"clk_in1", reset}, {"clk_out1", "locked"}, set(), set()
            case "proc_sys_reset":  # PG164
                inputs = {"slowest_sync_clk", "ext_reset_in", "dcm_locked"}
                return inputs, {"interconnect_aresetn", "peripheral_aresetn"}, set(), set()
            case "axi_intc":  # PG099; irq is a plain pin only with this setting
                outputs = {"irq"} if settings.get("C_IRQ_CONNECTION") == "1" else set()
                return {"s_axi_aclk", "s_axi_aresetn", "intr"}, outputs, set(), {"s_axi"}
            case "smartconnect":  # PG247
                masters = {f"M{i:02}_AXI" for i in range(int(settings["NUM_MI"]))}
                slaves = {f"S{i:02}_AXI" for i in range(int(settings["NUM_SI"]))}
                return {"aclk", "aresetn"}, set(), masters, slaves


def _top_ports():
    module = top_module()
    found = {key: set() for key in ("input", "output", "master", "slave")}
    for name, port in module["ports"].items():
        kind, interface, role = module["netnames"][name]["attributes"]["X_INTERFACE_INFO"].split()
        if ":signal:" in kind:
            found[port["direction"]].add(name)
        elif role == "AWVALID":
            found["master" if port["direction"] == "output" else "slave"].add(interface)
    return tuple(found.values())


def _processing_system_ports(settings):
    # PG201: each switch brings a pin, and some a bus. Board presets leave any of them on.
    switches = {
        "M_AXI_GP0": ("maxihpm0_fpd_aclk", "M_AXI_HPM0_FPD", "1"),
        "M_AXI_GP1": ("maxihpm1_fpd_aclk", "M_AXI_HPM1_FPD", "1"),
        "M_AXI_GP2": ("maxihpm0_lpd_aclk", "M_AXI_HPM0_LPD", "1"),
        "S_AXI_GP2": ("saxihp0_fpd_aclk", "S_AXI_HP0_FPD", "0"),
        "IRQ0": ("pl_ps_irq0", "", "0"),
        "IRQ1": ("pl_ps_irq1", "", "0"),
    }
    enabled = [s for name, s in switches.items() if settings.get(f"PSU__USE__{name}", s[2]) == "1"]
    masters, slaves = ({bus for _, bus, _ in enabled if bus.startswith(role)} for role in "MS")
    return {pin for pin, _, _ in enabled}, {"pl_clk0", "pl_resetn0"}, masters, slaves


def handoff(design, settings):
    """A .hwh file of the design, as far as PYNQ reads one; `settings` go to the PS."""
    add = ElementTree.SubElement
    system = ElementTree.Element("EDKSYSTEM", EDWVERSION="1.2")
    add(system, "SYSTEMINFO", ARCH="zynquplus", NAME="system")
    add(system, "EXTERNALPORTS")
    modules = add(system, "MODULES")
    for cell, vlnv in design.types.items():
        names = {"INSTANCE": cell, "FULLNAME": f"/{cell}", "MODTYPE": design.ip(cell)}
        module = add(modules, "MODULE", names, VLNV=vlnv)
        parameters = design.settings[cell]
        if design.ip(cell) == "zynq_ultra_ps_e":
            defaults = witness("zynq_ultra_ps_e").iterfind("PARAMETERS/PARAMETER")
            parameters = (
                {p.get("NAME"): p.get("VALUE", "") for p in defaults} | parameters | settings
            )
        for name, value in parameters.items():
            add(module, "PARAMETER", NAME=name, VALUE=value)
        inputs, outputs, masters, slaves = design.ports(cell)
        for pin in sorted(inputs | outputs):
            port = add(module, "PORT", NAME=pin, DIR="I" if pin in inputs else "O")
            for net in design.nets:
                if f"{cell}/{pin}" in net:
                    instance, name = net[pin in outputs].split("/")
                    add(port, "CONNECTION", INSTANCE=instance, PORT=name)
        for bus in masters | slaves:
            role = "MASTER" if bus in masters else "SLAVE"
            add(module, "BUSINTERFACE", NAME=bus, TYPE=role, VLNV="xilinx.com:interface:aximm:1.0")
        for (space, segment), (base, size) in design.segments.items():
            if space == f"{cell}/Data":
                _, instance, interface, block = segment.split("/")
                window = {"BASEVALUE": hex(base), "HIGHVALUE": hex(base + size - 1)}
                ends = {"MASTERBUSINTERFACE": min(masters), "SLAVEBUSINTERFACE": interface.lower()}
                target = {"INSTANCE": instance, "ADDRESSBLOCK": block, "MEMTYPE": "REGISTER"}
                add(module, "MEMRANGE", window | ends | target)
    return ElementTree.tostring(system, encoding="unicode")
