"""What open-hls tells its user: names of loops, dumps, and what Vitis would build otherwise."""

import re

import pytest
from flow import COMPILER, ROOT, compiler_command, run, write_top

RECURSIVE = "#pragma HLS INLINE recursive\n"
OFF = "{\n#pragma HLS INLINE off\n"
LEAF = f"static uint64_t leaf(uint64_t x) {OFF} return x * x; }}"
RAM = "static uint64_t x[128];"
SPARED = f"{RECURSIVE}#pragma HLS RESET variable=x off\n"
PROMISE = "#pragma HLS DEPENDENCE variable=x inter RAW true distance=8\n"
LOOP = "for (int i = 0; i < 99; ++i) {\n#pragma HLS PIPELINE II=1"
PASS_ON = "out.write(x[i]); x[i] = in.read(); }"
PRODUCT = f"static double square(double x) {OFF} return x * x; }}"


def report(folder, body, before=""):
    run(*compiler_command(write_top(folder, body, before), folder))
    return (folder / "top.rpt").read_text()


def test_the_example_compiles_with_no_further_option_and_dumps_each_pass(tmp_path):
    source = ROOT / "open_hls/example/running_sum.cpp"
    run(COMPILER, "--top", "running_sum", "--keep-ir", "-o", tmp_path, source)
    assert re.search(
        r"squares_0 +4 +32  square_0, add_up_0", (tmp_path / "running_sum.rpt").read_text()
    )
    dumps = sorted(tmp_path.glob("running_sum.*.ir"))
    assert [dumps[0].name, dumps[-1].name] == [
        "running_sum.00-build.ir",
        "running_sum.11-schedule.ir",
    ]
    assert re.search(r" 32/32 +mul .*running_sum.cpp:8", dumps[-1].read_text())


def test_loops_are_named_by_their_labels(tmp_path):
    body = (
        "rows:\nfor (uint64_t left = in.read(); left != 0; --left) {\nout.write(left);\n"
        "columns:\nfor (int i = 0; i < 9; ++i) {\n#pragma HLS PIPELINE\nout.write(i); }\n"
        "for (int i = 0; i < 9; ++i) {\n#pragma HLS PIPELINE\nout.write(in.read()); } }"
    )
    rows = re.findall(r"^(\w+)_\d+ +case.cpp:(\d+) +(\S+)", report(tmp_path, body), re.MULTILINE)
    assert {("rows", "5", "-"), ("columns", "9", "1"), ("top", "12", "1")} <= set(rows)


@pytest.mark.parametrize(
    ("before", "body", "difference"),
    [
        (LEAF, f"{RECURSIVE}out.write(leaf(leaf(in.read())));", None),
        (LEAF, "out.write(leaf(in.read()));", "without INLINE recursive"),
        (
            f"{LEAF} static uint64_t other(uint64_t x) {OFF} return leaf(x + 1); }}",
            f"{RECURSIVE}out.write(leaf(other(in.read())));",
            "leaf exists 2 times",
        ),
        (
            PRODUCT,
            f"{RECURSIVE}const double x = moderate(in.read()); out.write(bits_of(x * square(x)));",
            "does not share its dmul",
        ),
        (
            PRODUCT,
            f"{RECURSIVE}#pragma HLS ALLOCATION operation instances=dmul limit=1\n"
            "out.write(bits_of(square(moderate(in.read()))));",
            "this ALLOCATION",
        ),
        (
            f"struct Box {{ Stream& s; }}; static void put(Box& box) {OFF} box.s.write(1); }}",
            f"{RECURSIVE}Box box{{out}}; in.read(); put(box);",
            "pointer to a pointer",
        ),
        (RAM, f"{SPARED}{LOOP} style=flp\n{PROMISE}{PASS_ON}", None),
        (RAM, f"{RECURSIVE}{LOOP} style=flp\n{PROMISE}{PASS_ON}", "without RESET off, x_0"),
        (RAM, f"{SPARED}{LOOP}\n{PROMISE}{PASS_ON}", "without style = flp"),
        (
            RAM,
            f"{SPARED}{LOOP} style=flp\n#pragma HLS DEPENDENCE variable=x inter false\n{PASS_ON}",
            "without a distance",
        ),
        (
            f"{RAM} void promise() {{\n{PROMISE}}}",
            f"{SPARED}{LOOP} style=flp\npromise(); {PASS_ON}",
            "outside its loop's own function",
        ),
    ],
)
def test_differences_under_vitis_are_listed(before, body, difference, tmp_path):
    found = re.findall(r"^Under Vitis: (.*)", report(tmp_path, body, before), re.MULTILINE)
    assert [difference in line for line in found] == [True] * bool(difference)
