"""What lies outside docs/hls-subset.md is an error with file and line, and leaves no output."""

import re

import pytest
from flow import COMPILER, INCLUDES, KERNELS, attempt, compiler_command, write_top

# Each case is a part of the message, then the body of the top function. `@` marks the line at
# fault, and whatever stands before `---` goes before the function.
LOOP = "for (int i = 0; i < 9; ++i) {"
ARRAY = "static uint64_t x[128];\n"
USE = "\nx[in.read() & 127] = 1; out.write(x[in.read() & 127]);"
PRAGMAS = {
    "unknown": ("DATAFLOW", "@#pragma HLS DATAFLOW"),
    "interface": ("axis", "@#pragma HLS INTERFACE mode=m_axi port=in"),
    "control": ("ap_ctrl_none", "@#pragma HLS INTERFACE mode=ap_ctrl_chain port=return"),
    "option": ("rewind", f"{LOOP}\n@#pragma HLS PIPELINE rewind\nout.write(i); }}"),
    "partial_unroll": ("factor", f"{LOOP}\n@#pragma HLS UNROLL factor=2\nout.write(i); }}"),
    "zero_interval": ("at least 1", f"{LOOP}\n@#pragma HLS PIPELINE II=0\nout.write(i); }}"),
    "variable_interval": ("constant", f"{LOOP}\n@#pragma HLS PIPELINE II=i\nout.write(i); }}"),
    "pipeline_outside_loop": (
        "loop",
        "int f() {\n@#pragma HLS PIPELINE II=1\nreturn 1; }---out.write(f());",
    ),
    "unknown_count": ("unroll", "@while (in.read()) {\n#pragma HLS UNROLL\nout.write(1); }"),
    "cyclic": ("complete", f"{ARRAY}@#pragma HLS ARRAY_PARTITION variable=x cyclic factor=2{USE}"),
    "dimension": (
        "dimension",
        f"{ARRAY}@#pragma HLS ARRAY_PARTITION variable=x complete dim=2{USE}",
    ),
    "srl": ("srl", f"{ARRAY}@#pragma HLS BIND_STORAGE variable=x type=fifo impl=srl{USE}"),
    "filled_uram": (
        "zeros",
        f"static uint64_t x[128] = {{1}};\n"
        f"@#pragma HLS BIND_STORAGE variable=x type=ram_s2p impl=uram{USE}",
    ),
    "part_of_aggregate": (
        "whole elements",
        "static struct { int a, b; } x[128];\n#pragma HLS AGGREGATE variable=x\n"
        "x[in.read() & 127] = {1, 2};\n@x[in.read() & 127].a = in.read();\n"
        "out.write(x[in.read() & 127].a + x[in.read() & 127].b);",
    ),
    "written_rom": (
        "ROM",
        f"{ARRAY}@#pragma HLS BIND_STORAGE variable=x type=rom_1p impl=bram{USE}",
    ),
    "no_such_variable": ("missing", "@#pragma HLS RESET variable=missing"),
    "reset_array": ("scalar", f"{ARRAY}@#pragma HLS RESET variable=x{USE}"),
    "no_latency": (
        "at least 1",
        f"{ARRAY}@#pragma HLS BIND_STORAGE variable=x type=ram_s2p impl=bram latency=0{USE}",
    ),
    "stray_dependence": (
        "pipelined",
        f"{ARRAY}@#pragma HLS DEPENDENCE variable=x inter false{USE}",
    ),
    "no_such_unit": ("dexp", "@#pragma HLS ALLOCATION operation instances=dexp limit=1"),
    "no_units": ("at least 1", "@#pragma HLS ALLOCATION operation instances=dadd limit=0"),
}
SHARED = "static void f(uint64_t& x) {\n#pragma HLS INLINE off\nx += 1; }---"
CONSTRUCTS = {
    "recursion": (
        "recursion",
        "@int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); }---out.write(f(in.read()));",
    ),
    "heap": ("new", "@uint64_t* p = new uint64_t[in.read()];\nout.write(p[in.read()]);"),
    "no_source": ("elsewhere", "uint64_t elsewhere();---@out.write(elsewhere());"),
    "function_pointer": (
        "function pointer",
        "int f() { return 1; } int g() { return 2; }---@out.write((in.read() ? f : g)());",
    ),
    "stepping_pointer": (
        "pointer",
        f"{ARRAY}@for (uint64_t* p = x; in.read(); ++p) *p = in.read();{USE}",
    ),
    "pointer_cast": ("cast", f"{ARRAY}@out.write(((uint8_t*)x)[in.read() & 255]);{USE}"),
    "static_constructor": ("constructor", "@static uint64_t first = in.read();\nout.write(first);"),
    "division": ("division", "@out.write(in.read() / 3);"),
    "signed_remainder": ("division", "@out.write(int64_t(in.read()) % 4);"),
    "float": ("double", "@out.write(int64_t(float(int64_t(in.read())) * 0.3F));"),
    "unsigned_conversion": ("unsigned", "@out.write(bits_of(double(in.read())));"),
    "local_stream": ("top function's", "@Stream own;\nown.write(1); out.write(own.read());"),
    "read_from_output": ("stream", "out.write(in.read());\n@out.write(out.read());"),
    "changing_reference": (
        "same object",
        f"{SHARED}uint64_t a = in.read(), b = in.read();\n@f(a); f(b);\nout.write(a ^ b);",
    ),
    "call_in_pipeline": (
        "pipelined",
        f"{SHARED}uint64_t a = 0;\n{LOOP}\n#pragma HLS PIPELINE II=9\n@f(a); }}\nout.write(a);",
    ),
    "loop_in_pipeline": (
        "unrolled",
        f"{LOOP}\n#pragma HLS PIPELINE II=9\n@while (in.read()) out.write(i);\n}}",
    ),
}
AT_II_1 = f"{LOOP}\n@#pragma HLS PIPELINE II=1\n"
INTERVALS = {
    "stream_port": ("II=1", f"{AT_II_1}out.write(i); out.write(in.read()); }}"),
    "memory_port": ("II=1", f"{ARRAY}{AT_II_1}out.write(x[i] + x[i + 9]); }}{USE}"),
    "memory_recurrence": ("II=1", f"{ARRAY}{AT_II_1}out.write(++x[in.read() & 127]); }}"),
    "scalar_recurrence": (
        "II=1",
        f"double sum = 1;\n{AT_II_1}sum += moderate(in.read()); }}\nout.write(bits_of(sum));",
    ),
    "late_exit": ("II=1", f"{ARRAY}{AT_II_1}if (x[i]) break;\nout.write(i); }}{USE}"),
    "too_few_units": (
        "dmul",
        f"#pragma HLS ALLOCATION operation instances=dmul limit=1\n{AT_II_1}"
        "double x = moderate(in.read()); out.write(bits_of(x * x * x)); }",
    ),
}
COPY = "void copy(Stream& a, Stream& b) { b.write(a.read()); }"
TASKS = {
    name: (cause, f"#include <hls_task.h>\n{text}")
    for name, (cause, text) in {
        "shared_variable": (
            "shares the variable",
            "void f(Stream& a, Stream& b) { static int n; b.write(a.read() + n++); }---"
            "Stream s; hls::task t(f, in, s);\n@hls::task u(f, s, out);",
        ),
        "two_readers": (
            "also read",
            f"@{COPY}---Stream s; hls::task t(copy, in, s), u(copy, in, out);",
        ),
        "work_in_top": ("nothing but", f"{COPY}---hls::task t(copy, in, out);\n@out.write(1);"),
        "chosen_stream": (
            "run time",
            "@void f(Stream& a, Stream (&b)[2]) { b[a.read() & 1].write(1); }---"
            "Stream s[2]; hls::task t(f, in, s);",
        ),
    }.items()
}
CASES = PRAGMAS | CONSTRUCTS | INTERVALS | TASKS


@pytest.mark.parametrize("name", CASES)
def test_refusal_names_file_line_and_cause(name, tmp_path):
    cause, text = CASES[name]
    before, _, body = text.rpartition("---")
    source = write_top(tmp_path, body, before)
    text = source.read_text()
    line = text[: text.index("@")].count("\n") + 1
    source.write_text(text.replace("@", ""))
    done = attempt(*compiler_command(source, tmp_path / "out"))
    assert done.returncode == 1, done.stderr
    assert re.search(rf"case\.cpp:{line}:(\d+:)? error: .*{cause}", done.stderr), done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "usage:"),
        (["--top", "top", "--fast"], "--fast"),
        (["--top", "top", "--period", "soon"], "--period"),
        (["--top", "top", "--latency", "dadd=1"], "3 cycles or more for dadd"),
        (["--top", "top", "--latency", "dexp=9"], "dexp"),
        (["--top", "top", "--hostile", "very"], "--hostile"),
        (["--top", "top", "absent.cpp"], "absent.cpp"),
        (["--top", "bottom", KERNELS / "protocol.cpp"], "bottom"),
    ],
)
def test_bad_arguments_are_named(arguments, cause, tmp_path):
    done = attempt(COMPILER, *INCLUDES, "-o", tmp_path, *arguments)
    assert done.returncode == 1
    assert cause in done.stderr
