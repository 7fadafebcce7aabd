"""What a source becomes: the memories, multipliers and units that docs/hls-subset.md promises."""

import json
import re
from collections import Counter

import pytest
from flow import KERNELS, OPERATORS, compiler_command, run, write_top

READ_DOUBLE = "const double x = moderate(in.read());"


def compiled(source, folder, *options):
    run(*compiler_command(source, folder, *options))
    return (folder / "top.v").read_text(), (folder / "top.rpt").read_text()


def units(verilog):
    return sorted(re.findall(r"^\s*open_hls_(?!fifo)(\w+) ", verilog, re.MULTILINE))


def multipliers(report):
    return sum(map(int, re.findall(r"(\d+) mul\b", report)))


def pipelined_loops(report):
    """The line and II of each."""
    return {int(line): int(ii) for line, ii in re.findall(r"\.cpp:(\d+) +(\d+) ", report)}


@pytest.mark.parametrize("name", ["pipelines", "memories", "doubles", "control"])
def test_exactly_the_marked_loops_are_pipelined(name, tmp_path):
    source = KERNELS / f"{name}.cpp"
    marked = {
        number: 3 if pragma[1] == "kWords" else int(pragma[1])
        for number, line in enumerate(source.read_text().splitlines(), 1)
        if (pragma := re.match(r"#pragma HLS PIPELINE II = (\w+)", line, re.IGNORECASE))
    }
    assert marked
    assert pipelined_loops(compiled(source, tmp_path)[1]) == marked


def test_a_loop_that_cannot_repeat_leaves_no_pipeline(tmp_path):
    assert pipelined_loops(compiled(KERNELS / "degenerate.cpp", tmp_path)[1]) == {}


def test_each_array_gets_its_kind_of_storage_and_its_width(tmp_path):
    verilog, report = compiled(KERNELS / "memories.cpp", tmp_path)
    assert verilog.count("= turns_0[") == 2
    rows = [line.split() for line in report.partition("\nMemory")[2].splitlines()[1:] if line]
    memories = {name: (kind, int(words), int(bits)) for name, kind, words, bits, *_ in rows}
    expected = {
        "small": ("lutram", 64, 8),
        "large": ("ram_s2p", 65, 64),
        "deep_luts": ("lutram", 200, 32),
        "shallow_block": ("ram_s2p", 8, 32),
        "two_ports": ("ram_t2p", 300, 64),
        "signed_values": ("lutram", 4, 9),
        "kLogic": ("logic", 256, 8),
        "kBlock": ("rom_2p", 257, 25),
        "kDeepLogic": ("logic", 512, 16),
        "kOnePort": ("rom_2p", 4, 10),
    }

    def parts(array):
        return [memory for name, memory in memories.items() if re.search(rf"\b{array}(_|$)", name)]

    assert {array: parts(array) for array in expected} == {a: [m] for a, m in expected.items()}
    assert parts("entries") == [("ram_s2p", 128, 64 + 7), ("ram_s2p", 128, 64 + 7 + 1)]
    assert parts("registers") == parts("cells") == []
    assert parts("rows") == [("ram_s2p", 80, 16)] * 4
    assert ("ram_s2p", 70, 64) in parts("records")


@pytest.mark.parametrize(
    ("product", "count"),
    [
        ("(a & 0x3FFFFFF) * (b & 0x1FFFF)", 1),
        ("(a & 0x3FFFFFF) * (b & 0x3FFFF)", 2),
        ("sign_extend<27>(a) * sign_extend<18>(b)", 1),
        ("(a & 0xFFFF) * 0x1F07", 0),
        ("(a & 0xFFFF) * 0x1555", 1),
    ],
)
def test_a_product_takes_a_multiplier_for_each_dsp(product, count, tmp_path):
    body = f"const uint64_t a = in.read(), b = in.read(); out.write({product});"
    assert multipliers(compiled(write_top(tmp_path, body), tmp_path)[1]) == count


@pytest.mark.parametrize(("mask", "is_chained"), [("0x4000", False), ("0x7FFF", True)])
def test_only_a_comparison_of_many_bits_takes_a_carry_chain(mask, is_chained, tmp_path):
    body = f"const uint64_t a = in.read(); out.write((a & {mask}) == 0 ? a : in.read());"
    assert (" + " in compiled(write_top(tmp_path, body), tmp_path)[0]) == is_chained


def test_a_function_that_is_not_inlined_exists_once(tmp_path):
    square = "static uint32_t square(uint16_t x) {\n#pragma HLS INLINE off\nreturn 1U * x * x; }"
    body = "out.write(square(in.read())); out.write(square(in.read()));"
    assert multipliers(compiled(write_top(tmp_path, body, square), tmp_path)[1]) == 1


def test_yosys_leaves_a_table_behind_its_address_register(tmp_path):
    """It moves whatever it takes for a ROM, and the cycle before may have no time for that."""
    compiled(KERNELS / "memories.cpp", tmp_path)
    passes = "proc; opt; peepopt; memory -nomap; select -list t:$mem_v2"
    script = f"read_verilog -sv {tmp_path}/top.v; {passes}"
    memories = run("yosys", "-p", script).stdout.partition("MEMORY_COLLECT")[2]
    assert "/large" in memories
    assert not re.search(r"bmux2rom|Logic", memories)


@pytest.mark.parametrize(("options", "adders"), [((), 1), (("--latency", "dadd=5"), 2)])
def test_a_sum_and_its_difference_share_an_adder_at_its_own_latency(options, adders, tmp_path):
    verilog, _ = compiled(KERNELS / "butterflies.cpp", tmp_path, *options)
    assert units(verilog).count("dadd") == adders
    assert ("PAIR(1)" in verilog) == (adders == 1)


def test_a_rom_that_is_read_three_times_in_a_cycle_gets_a_third_port(tmp_path):
    verilog, _ = compiled(KERNELS / "butterflies.cpp", tmp_path)
    assert set(re.findall(r"kFactors_0_q(\d)", verilog)) == {"0", "1", "2"}


def test_a_tight_recurrence_takes_no_margin_from_the_rest_of_its_loop(tmp_path):
    def depth_and_margin(steps):
        mix = "{0} = ({0} >> 1 | {0} << 63) ^ ({0} >> 5 & {0} << 9);"
        body = (
            "uint64_t x = in.read();\nfor (int i = 0; i < 99; ++i) {\n#pragma HLS PIPELINE II=1\n"
            f"uint64_t y = in.read(); {mix.format('y') * 60} {mix.format('x') * steps}"
            "out.write(y); }\nout.write(x);"
        )
        report = compiled(write_top(tmp_path, body), tmp_path)[1]
        return map(int, re.search(r"\.cpp:\d+ +1 +(\d+) +(\d+)%", report).groups())

    (loose_depth, loose_margin), (depth, margin) = depth_and_margin(1), depth_and_margin(10)
    assert margin <= 120 < loose_margin
    assert depth == loose_depth


def test_allocation_sets_the_number_of_units(tmp_path):
    verilog, _ = compiled(KERNELS / "doubles.cpp", tmp_path)
    assert units(verilog) == ["dadd", "dadd", "ddiv", "dmul", "dmul", "dptosi", "dsqrt", "sitodp"]


@pytest.mark.parametrize(("interval", "count"), [(1, 3), (2, 2), (3, 1)])
def test_without_allocation_the_hungriest_loop_sets_it(interval, count, tmp_path):
    body = "".join(
        f"for (int i = 0; i < 9; ++i) {{\n#pragma HLS PIPELINE II={ii}\n"
        f"{READ_DOUBLE} out.write(bits_of({product})); }}\n"
        for ii, product in [(1, "x * x"), (interval, "x * x * x * x")]
    )
    assert units(compiled(write_top(tmp_path, body), tmp_path)[0]) == ["dmul"] * count


def test_memories_have_the_forms_and_attributes_that_vivado_documents(tmp_path):
    verilog, _ = compiled(KERNELS / "memories.cpp", tmp_path)
    assert re.search(r'rom_style = "block".* reg \S+ kOnePort_0_q0;', verilog)
    assert "case (kOnePort_0_address0)" in verilog
    assert not re.search(r"initial \w+\[", verilog)
    blocks = re.findall(r'\(\* r.m_style = "block".*?\*\)', verilog)
    assert len(blocks) > 5
    assert all("cascade_height = 1" in attributes for attributes in blocks)


def test_a_register_with_many_writers_has_no_chain_of_priorities(tmp_path):
    verilog, _ = compiled(KERNELS / "control.cpp", tmp_path)
    assert verilog.count("send_square_crowded_0 <=") == 1


def test_yosys_is_quick_with_a_function_that_has_many_calls(tmp_path):
    """Its search for state machines once walked 2^calls paths to the register of the caller."""
    callee = "void put(Stream& out, uint8_t x) {\n#pragma HLS INLINE off\nout.write(x);\n}"
    calls = "".join(f"put(out, {number % 7});" for number in range(40))
    compiled(write_top(tmp_path, f"in.read(); {calls}", callee), tmp_path)
    script = f"read_verilog -sv {tmp_path}/top.v; proc; opt -nodffe -nosdff; fsm"
    run("prlimit", "--cpu=10", "yosys", "-q", "-p", script)


def test_no_flip_flop_of_a_scrub_clears_many_bits(tmp_path):
    body = (
        "for (int i = 0; i < 9; ++i) {\n#pragma HLS PIPELINE II=1\n"
        f"{READ_DOUBLE} out.write(bits_of(1 / x + x)); }}\nopen_hls_scrub();"
    )
    verilog, _ = compiled(write_top(tmp_path, body, "#include <hls_task.h>"), tmp_path)
    netlist = tmp_path / "netlist.json"
    sources = " ".join(map(str, [*OPERATORS, tmp_path / "top.v"]))
    steps = "hierarchy -top top; proc; flatten; opt -full; simplemap t:$*dff*"
    run("yosys", "-qq", "-p", f"read_verilog -sv {sources}; {steps}; write_json {netlist}")
    cells = json.loads(netlist.read_text())["modules"]["top"]["cells"].values()
    cleared = Counter(cell["connections"]["R"][0] for cell in cells if "SDFF" in cell["type"])
    assert "scrub_root" in verilog
    assert cleared.total() > 2500
    assert max(cleared.values()) < 2000
