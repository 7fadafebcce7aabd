"""`make bitstream`, `overlay` and `ip`, against a recording stand-in for Vivado."""

import json
import re
import subprocess

import pytest

from host_tests.amd_tools import CONFIGURATION, ROOT, Workstation
from host_tests.amd_tools.design import Design, top_module, witness, yosys_module
from scripts.vendor import vendor_reports
from vivado import prepare


@pytest.fixture
def machine(tmp_path):
    return Workstation(tmp_path, "vivado", "vitis_hls")


@pytest.fixture(scope="module")
def kv260(tmp_path_factory):
    machine = Workstation(tmp_path_factory.mktemp("kv260"), "vivado")
    machine.succeed("overlay", "BOARD=kv260")
    return machine


def properties(machine):
    return {
        call.words[0]: call.words[1] for call in machine.called("set_property") if call.words[1:]
    }


@pytest.mark.parametrize(
    ("board", "part", "board_part", "high_memory"),
    [
        ("zcu104", "xczu7ev-ffvc1156-2-e", "zcu104", False),
        ("kv260", "xck26-sfvc784-2LV-c", "kv260_som", True),
        ("ultra96", "xczu3eg-sbva484-1-i", "ultra96v2", False),
        ("zcu102", "xczu9eg-ffvb1156-2-e", "zcu102", True),
        ("zcu111", "xczu28dr-ffvg1517-2-e", "zcu111", True),
    ],
)
def test_each_board_gets_its_part_clock_cores_and_memory(
    machine, board, part, board_part, high_memory
):
    machine.succeed("overlay", f"BOARD={board}")
    design = Design(machine.calls)
    assert machine.called("create_project")[0].options["-part"] == part
    assert properties(machine)["board_part"].split(":")[1] == board_part
    mhz = design.settings["clock"]["CLKOUT1_REQUESTED_OUT_FREQ"]
    assert f"BOARD_CLOCK_MHZ := {mhz}\n" in (ROOT / f"vivado/boards/{board}.mk").read_text()
    # Vivado gets exactly what `make design` leaves.
    folder = machine.build / "designs" / board
    described = json.loads((folder / "design.json").read_text())
    assert (described["clock_mhz"], described["schemes"]) == (int(mhz), ["falcon"])
    assert described["signers"] and described["verifiers"]
    assert bool(described["keygens"]) == (board != "ultra96")
    assert design.settings["falcon"] == {
        name: str(described[name.lower()]) for name in prepare.PARAMETERS.values()
    }
    given = machine.called("add_files")[0].words[0].split()
    names = (folder / "files.f").read_text().split()
    assert given == [f"sources/{name}" for name in [*names, "falcon_accel_bd.v"]]
    for name in names:
        source = machine.build / f"vivado/{board}-open/sources" / name
        same = source.read_text() == (folder / name).read_text()
        assert same, name
    reachable = [
        window for (space, _), window in design.segments.items() if space == "falcon/m_axi"
    ]
    assert reachable == [(0, 2 << 30), *[(0x8_0000_0000, 32 << 30)] * high_memory]
    assert len(design.excluded) + len(reachable) == 4
    outputs = machine.build / f"vivado/{board}-open/pynq"
    assert {path.name for path in outputs.iterdir()} == {"falcon.bit", "falcon.hwh", "design.json"}


def test_every_port_that_is_named_exists_and_every_one_that_exists_is_connected(kv260):
    design = Design(kv260.calls)
    inputs, outputs, masters, slaves = (
        sorted(f"{cell}/{port}" for cell in design.types for port in design.ports(cell)[kind])
        for kind in range(4)
    )
    assert sorted(load for _, load in design.nets) == inputs
    assert sorted({driver for driver, _ in design.nets}) == outputs
    assert sorted(master for master, _ in design.buses) == masters
    assert sorted(slave for _, slave in design.buses) == slaves
    clocks = {driver for driver, load in design.nets if load.endswith(("aclk", "sync_clk"))}
    assert clocks == {"clock/clk_out1"}
    assert design.types["ps"].endswith(":3.10"), "the newest version, by number"


def test_settings_and_pins_have_the_names_that_vivado_itself_writes(kv260):
    design = Design(kv260.calls)
    for cell in ("ps", "clock", "reset"):
        known = {element.get("NAME") for element in witness(design.ip(cell)).iter("PARAMETER")}
        assert design.settings[cell].keys() <= known
    assert set().union(*design.ports("reset")) <= {
        port.get("NAME") for port in witness("proc_sys_reset").iter("PORT")
    }
    assert design.settings["falcon"].keys() <= top_module()["parameter_default_values"].keys()


def test_the_top_marks_each_bus_port_with_its_own_role_and_passes_it_straight_through():
    module = top_module()
    (instance,) = module["cells"].values()
    assert instance["connections"] == {name: port["bits"] for name, port in module["ports"].items()}
    for name in module["ports"].keys() - {"aclk", "aresetn", "irq"}:
        bus, _, role = name.rpartition("_")
        info = module["netnames"][name]["attributes"]["X_INTERFACE_INFO"]
        assert info == f"xilinx.com:interface:aximm:1.0 {bus} {role.upper()}"


def test_the_files_given_to_vivado_elaborate_on_their_own(kv260):
    files = kv260.called("add_files")[0].words[0].split()
    lint = [
        "verilator",
        "--json-only",
        "-Wno-lint",
        "-Wno-MULTIDRIVEN",
        "-DSYNTHESIS",
        "+1364-2005ext+v",
    ]
    folder = kv260.build / "vivado/kv260-open"
    subprocess.run([*lint, "--top-module", "falcon_accel_bd", *files], cwd=folder, check=True)
    window = Design(kv260.calls).segments["ps/Data", "/falcon/s_axi/reg0"]
    assert window == (0xA000_0000, 1 << len(top_module()["ports"]["s_axi_awaddr"]["bits"]))


def test_vivado_runs_again_only_when_a_setting_changes(machine):
    machine.succeed("overlay")
    machine.succeed("overlay")
    assert not machine.calls
    machine.succeed("overlay", "CORES=sign=2,verify")
    cores = Design(machine.calls).settings["falcon"]
    assert cores == {"SIGNERS": "2", "KEYGENS": "0", "VERIFIERS": "1"}


def test_a_design_needs_no_parameter_and_follows_the_users_profile(machine):
    folder = machine.build / "designs/kv260"
    machine.succeed("design-rtl", "BOARD=kv260")
    machine.succeed("overlay", "BOARD=kv260", "CORES=verify=3", "CLOCK_MHZ=125", "DEGREES=512")
    assert Design(machine.calls).settings["clock"]["CLKOUT1_REQUESTED_OUT_FREQ"] == "125"
    described = json.loads((folder / "design.json").read_text())
    assert (described["clock_mhz"], described["degrees"]) == (125, [512])
    assert "scheduled for 3.30 ns" in (folder / "falcon_verify.rpt").read_text()
    assert not (folder / "falcon_sign.v").exists()
    elaborate = ["verilator", "--json-only", "-Wno-lint", "-Wno-MULTIDRIVEN", "-F", "files.f"]
    subprocess.run([*elaborate, "--top-module", "falcon_accel"], cwd=folder, check=True)
    tree = (folder / "obj_dir/Vfalcon_accel.tree.json").read_text()
    instances = set(re.findall(r'"name":"((?:sign|keygen|verify)\[\d\])"', tree))
    assert instances == {f"verify[{i}]" for i in range(3)}


def test_the_users_own_board_folders_are_kept_beside_the_store(kv260):
    assert kv260.called("set_param")[0].words == ["board.repoPaths", "/users/own/boards /store"]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("BOARD=zcu106", "choose one of: kv260 ultra96 zcu102 zcu104 "),
        ("CLOCK_MHZ=200MHz", "give a number from 10 to 333"),
        ("CLOCK_MHZ=2000", "give a number from 10 to 333"),
        ("SCHEDULE_NS=5ns", "SCHEDULE_NS is '5ns'; give a number from 3 to 100"),
        ("SIGN_CONTEXTS=5", "SIGN_CONTEXTS is '5'; choose one of"),
        ("SCHEMES=dilithium", "SCHEMES is 'dilithium'"),
        ("CORES=signer", "CORES has 'signer'"),
        ("CORES=sign=9", "CORES has 'sign=9'"),
        ("CORES=sign,sign", "at most once"),
    ],
)
def test_a_bad_setting_stops_before_vivado_starts(machine, setting, message):
    done = machine.make("overlay", setting)
    assert done.returncode and message in done.stderr and not machine.calls


@pytest.mark.parametrize(
    ("tools", "arguments", "advice"),
    [
        ((), ["bitstream"], "install Vivado"),
        ((), ["ip"], "install Vivado"),
        ((), ["csynth", "HLS=vitis"], "install Vitis"),
        (("vivado",), ["overlay", "HLS=vitis"], "install Vitis"),
        (("vivado",), ["bitstream"], "xilinx-bootgen"),
    ],
)
def test_a_missing_tool_gets_one_line_that_says_what_to_install(tmp_path, tools, arguments, advice):
    done = Workstation(tmp_path, *tools, hidden=["bootgen"]).make(*arguments)
    (line,) = (done.stdout + done.stderr).splitlines()
    assert done.returncode and advice in line


def test_with_vitis_a_stretched_clock_stops_before_vivado_starts(machine):
    done = machine.make("overlay", "HLS=vitis", fault="stretched_clock")
    assert done.returncode and "over the clock's 10.00 ns; try CLOCK_MHZ=80" in done.stderr
    assert not machine.called("vivado")


@pytest.mark.parametrize(
    ("arguments", "counts"),
    [((), "101"), (("CORES=sign=3,keygen",), "310")],
    ids=["default", "set"],
)
def test_with_vitis_the_default_cores_are_sized_from_its_reports(machine, arguments, counts):
    done = machine.make("overlay", "HLS=vitis", *arguments, fault="large_cores")
    assert done.returncode == 0 and "takes over 80% of the chip" in done.stderr
    assert "".join(Design(machine.calls).settings["falcon"].values()) == counts


def test_with_vitis_no_empty_design_is_built(machine):
    done = machine.make("overlay", "HLS=vitis", "BOARD=ultra96", fault="large_cores")
    assert done.returncode and "so does each core alone" in done.stderr


@pytest.mark.parametrize("version", ["2022.2", "2023.1_AR000035847"])
def test_with_vitis_the_design_holds_its_cores_its_ip_and_no_memory_files(machine, version):
    machine.succeed("overlay", "HLS=vitis", version=version)
    assert Design(machine.calls).settings["clock"]["CLKOUT1_REQUESTED_OUT_FREQ"] == "100"
    sources = machine.build / "vivado/zcu104-vitis/sources"
    added = machine.called("add_files")[-2].words[0]
    assert "open_hls" not in added and "sources/falcon_accel.sv" in added
    for top in ("falcon_sign", "falcon_keygen", "falcon_verify"):
        assert (sources / f"{top}.v").read_text() == f"module {top}; endmodule // reset: all\n"
        assert "rom0[1] = 8'h7F;" in (sources / f"{top}_rom.v").read_text()
        assert f"{top}_dmul_ip" in [c.options["-module_name"] for c in machine.called("create_ip")]
    assert "RESET_AFTER_ZEROIZE = 1;" in (sources / "falcon_profile_pkg.sv").read_text()
    routed = vendor_reports.find_reports(machine.build)[-1]
    assert routed == vendor_reports.Figures(
        "Vivado", "zcu104", "whole design, HLS=vitis", 1001, 2002, 44, 3.5, 0, 10.0, 2.56
    )


def test_an_inlined_rom_has_the_contents_that_its_file_gave(tmp_path):
    (tmp_path / "rom.dat").write_text("3FF0000000000001\n0000000000000002\r\nBFE6A09E667F3BCD\n")
    (tmp_path / "rom.v").write_text(
        "module rom(input [1:0] a, output [63:0] q); reg [63:0] rom0[0:2];\n"
        'initial begin $readmemh("./rom.dat", rom0); end assign q = rom0[a]; endmodule\n'
    )
    inlined = tmp_path / "elsewhere/rom.v"
    inlined.parent.mkdir()
    inlined.write_text(prepare.inline_memory_contents(tmp_path / "rom.v"))

    def contents(verilog):
        cells = yosys_module(verilog, "proc; memory_collect")["cells"]
        return int(cells["rom0"]["parameters"]["INIT"], 2)

    expected = 0xBFE6A09E667F3BCD_0000000000000002_3FF0000000000001
    assert contents(inlined) == contents(tmp_path / "rom.v") == expected
    (tmp_path / "rom.v").write_text('initial $readmemh("./rom.dat", rom0, 1, 2);')
    with pytest.raises(ValueError, match="cannot be inlined"):
        prepare.inline_memory_contents(tmp_path / "rom.v")


def test_the_packaged_ip_is_self_contained_and_has_the_name_that_pynq_binds(machine):
    machine.succeed("ip")
    options, set_to = machine.called("ipx::package_project")[0].options, properties(machine)
    assert "-import_files" in options and set_to["top"] == "falcon_accel_bd"
    vlnv = f"{options['-vendor']}:{options['-library']}:{set_to['name']}:{set_to['version']}"
    assert f'"{vlnv}"' in (ROOT / "sw_driver/python/falcon_fpga/_pynq_board.py").read_text()
    parameters = {call.words[0] for call in machine.called("ipx::get_user_parameters")}
    assert parameters == top_module()["parameter_default_values"].keys()
    for source in (machine.build / "ip/open/sources").iterdir():
        assert not re.search(r"\$readmem|`include", source.read_text()), source
    assert (machine.build / "ip/open/falcon_accel/component.xml").exists()


XCLBIN_READER = ROOT / "host_tests/amd_tools/read_xclbin.cpp"
# The labels that the overlay needs from a ZynqMP kernel's tree.
BASE_TREE = """/dts-v1/;
/ { fpga_full: fpga-region {}; gic: gic { interrupt-controller; #interrupt-cells = <3>; };
    zynqmp_reset: reset { #reset-cells = <1>; }; zynqmp_clk: clock { #clock-cells = <1>; };
    amba: axi { #address-cells = <2>; #size-cells = <2>; ranges; }; };
"""


@pytest.mark.system
def test_the_files_for_plain_linux_agree_with_the_block_design(machine, tmp_path):
    done = machine.make("bitstream", "BOARD=kv260", "CLOCK_MHZ=150", path_ns=7.9)
    assert (done.returncode, done.stderr) == (0, "")
    design, linux = Design(machine.calls), machine.build / "vivado/kv260-open/linux"
    base, size = design.segments["ps/Data", "/falcon/s_axi/reg0"]

    def run(*command, text=None):
        return subprocess.check_output(command, cwd=tmp_path, input=text, text=True).strip()

    def cells(node, name):
        return [
            int(cell) for cell in run("fdtget", "-tu", "tree.dtb", f"/axi/{node}", name).split()
        ]

    run("dtc", "-q", "-@", "-o", "base.dtb", text=BASE_TREE)
    run("fdtoverlay", "-i", "base.dtb", "-o", "tree.dtb", linux / "falcon.dtbo")
    assert cells("falcon", "reg") == [0, base, 0, size]
    assert cells("falcon", "clock-frequency") == [round(1200e6 / 9.625)], "the slowed clock"
    # UG1085: pl_ps_irq1[0] is GIC interrupt 136, and a device tree counts from 32.
    assert ("falcon/irq", "ps/pl_ps_irq1") in design.nets
    assert cells("falcon", "interrupts") == [0, 136 - 32, 4]
    settings = design.settings["ps"]
    hp0 = ["128", "64", "32"].index(settings["PSU__SAXIGP2__DATA_WIDTH"])
    hpm0 = ["32", "64", "128"].index(settings["PSU__MAXIGP0__DATA_WIDTH"])
    assert cells("falcon-port-widths", "config-afi") == [4, hp0, 5, hp0, 14, hpm0 << 8]
    megahertz = int(settings["PSU__CRL_APB__PL0_REF_CTRL__FREQMHZ"])
    assert cells("falcon-reference-clock", "assigned-clock-rates") == [megahertz * 10**6]

    firmware = linux / run("fdtget", "tree.dtb", "/fpga-region", "firmware-name")
    words = [CONFIGURATION[i : i + 4][::-1] for i in range(0, len(CONFIGURATION), 4)]
    assert b"".join(words) in firmware.read_bytes()
    assert json.loads((linux / "shell.json").read_text())["shell_type"] == "XRT_FLAT"

    run("g++", "-std=c++17", "-I/usr/include/xrt", XCLBIN_READER, "-lxrt_coreutil", "-o", "reader")
    seen_by_xrt = run("./reader", linux / "falcon.xclbin")
    assert seen_by_xrt.splitlines() == [f"falcon_accel:falcon {base} {size}", f"HP0 0 {2 << 20}"]
