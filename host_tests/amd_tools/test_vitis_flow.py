"""`make csim`, `csynth` and `cosim` with HLS=vitis against a stand-in, and Vitis's C++ subset."""

import pytest

from host_tests.amd_tools import ROOT, Workstation
from scripts.vendor import check_vitis_subset, vendor_reports

KINDS = ("sign", "keygen", "verify")


@pytest.mark.parametrize("kind", KINDS)
def test_each_bench_passes_as_cxx14_with_tasks_as_threads(tmp_path, kind):
    machine = Workstation(tmp_path, "vitis_hls")
    assert f"{kind}_bench" in machine.succeed("csim", "HLS=vitis", f"CORE={kind}").splitlines()[-1]
    for call in machine.called("add_files"):
        assert "-std=c++14 -ffp-contract=off" in call.options["-cflags"]
        assert "open_hls" not in call.options["-cflags"]


@pytest.mark.parametrize("launcher", ["vitis_hls", "vitis-run"])
def test_cosim_synthesizes_first_in_the_order_that_every_release_takes(tmp_path, launcher):
    machine = Workstation(tmp_path, launcher)
    machine.succeed("cosim", "HLS=vitis", "CORE=verify", "BOARD=kv260")
    assert " ".join(call.name for call in machine.calls) == (
        f"{launcher} open_project add_files add_files set_top open_solution set_part create_clock "
        f"config_compile config_rtl {'config_op ' * 6}csynth_design"
        + f" {launcher} open_project open_solution cosim_design"
        * 7  # once for each case
    )
    assert machine.called("set_part")[0].words == ["xck26-sfvc784-2LV-c"]
    assert machine.called("create_clock")[0].options == {"-period": "10.000"}
    assert machine.called("cosim_design")[0].options["-argv"] == str(ROOT / "build/kat")


def test_csynth_prints_its_figures_and_runs_again_only_for_a_faster_clock(tmp_path):
    machine = Workstation(tmp_path, "vitis-run")
    output = machine.succeed("csynth", "HLS=vitis")
    for kind in KINDS:
        assert f"| zcu104 | falcon_{kind} | 1,001 | 2,002 | 44 | 3.5 | 0 | 3.65 (10.00) |" in output
    machine.succeed("csynth", "HLS=vitis", "CLOCK_MHZ=90")
    assert not machine.calls
    assert "3.65 (4.00)" in machine.succeed("csynth", "HLS=vitis", "CLOCK_MHZ=250")


def test_csynth_fails_when_vitis_has_stretched_the_clock(tmp_path):
    machine = Workstation(tmp_path, "vitis_hls")
    done = machine.make("csynth", "HLS=vitis", fault="stretched_clock")
    assert done.returncode and "estimates 12.40 ns for falcon_sign" in done.stderr
    machine.succeed("csynth", "HLS=vitis", "CLOCK_MHZ=80")


def test_the_operators_are_pinned_to_the_latencies_that_the_sources_are_given(tmp_path):
    machine = Workstation(tmp_path, "vitis_hls")
    machine.succeed("csynth", "HLS=vitis", "CORE=sign", "ADD_LATENCY=8")
    pinned = {call.words[0]: int(call.options["-latency"]) for call in machine.called("config_op")}
    assert pinned == {"mul": 0, "dadd": 7, "dsub": 7, "dmul": 4, "ddiv": 21, "dsqrt": 21}
    flags = machine.called("add_files")[0].options["-cflags"].split()
    assert {"-DFALCON_ADD_LATENCY=8", "-DFALCON_MULTIPLY_LATENCY=5"} <= set(flags)


def test_csynth_names_a_loop_that_missed_its_interval(tmp_path):
    machine = Workstation(tmp_path, "vitis_hls")
    output = machine.succeed("csynth", "HLS=vitis", "CORE=sign", fault="missed_interval")
    assert (
        "sign: 1 of 2 loops met their II\nwarning: sign: the loop 'ntt' has II=2, not 1" in output
    )
    output = machine.succeed("csynth", "HLS=vitis", "CORE=verify")
    assert "2 of 2 loops" in output and "warning" not in output


@pytest.mark.parametrize(
    ("fault", "message"),
    [("memory_with_reset", "falcon_sign_ledger_RAM"), ("no_log", "names no pipelined loop")],
)
def test_a_synthesis_that_fails_its_checks_is_not_kept(tmp_path, fault, message):
    machine = Workstation(tmp_path, "vitis_hls")
    done = machine.make("csynth", "HLS=vitis", "CORE=sign", fault=fault)
    assert done.returncode and message in done.stderr
    machine.succeed("csynth", "HLS=vitis", "CORE=sign")
    assert machine.called("csynth_design")


@pytest.mark.parametrize("step", ["csim", "csynth", "cosim"])
def test_a_failed_step_fails_make_even_if_the_launcher_exits_with_0(tmp_path, step):
    done = Workstation(tmp_path, "vitis_hls").make(step, "HLS=vitis", fault=f"{step}_design")
    assert done.returncode and f"ERROR: {step} of falcon_" in done.stdout + done.stderr


def test_reports_that_are_missing_or_cut_short_give_no_figures(tmp_path):
    assert vendor_reports.summary(tmp_path).startswith("No reports")
    for text in ("<profile>", "<profile/>"):
        (tmp_path / "csynth.xml").write_text(text)
        with pytest.raises(vendor_reports.ReportError, match=r"csynth\.xml"):
            vendor_reports.read_csynth(tmp_path / "csynth.xml", "zcu104")
    (tmp_path / "timing.rpt").write_text("Timing Summary Report\n")
    with pytest.raises(vendor_reports.ReportError, match="does not give the worst slack"):
        vendor_reports.read_vivado(tmp_path, "zcu104", "design")


KERNEL = """#include <hls_stream.h>
{before}
void top(hls::stream<uint64_t>& job) {{
#pragma HLS INTERFACE mode=ap_ctrl_hs port=return
{interface}
  uint64_t x = job.read();
  {body}
  job.write(x);
}}
"""
INTERFACE = "#pragma HLS INTERFACE mode=axis port=job"


def violations(tmp_path, before="", body="", interface=INTERFACE):
    source = tmp_path / "top.cpp"
    source.write_text(KERNEL.format(before=before, body=body, interface=interface))
    return "\n".join(check_vitis_subset.violations(source, []))


@pytest.mark.parametrize(
    ("before", "body", "message"),
    [
        ("int g(int); int f(int n) { return n ? g(n) : 0; } int g(int n) { return f(n - 1); }",
         "x = f(x);", "recursion through"),
        ("", "int* p = new int; x = *p;", "operator new"),
        ('extern "C" double exp(double);', "x = exp(x);", "which has no hardware"),
        ("int f() { return 1; }", "int (*p)() = f; x = p();", "function pointer"),
        ("", "int a[x]; a[0] = 1; x = a[0];", "size is not constant"),
        ("", "x = uintptr_t(&x);", "pointer and an integer"),
        ("int a; int* p = &a;", "x = *p;", "a static holds a pointer"),
        ("int f() { return 1; } int a = f();", "x = a;", "run-time constructor"),
        ("", "x = 0x1p3;", "not standard C++14"),
        ("", "x = *reinterpret_cast<double*>(&x);", "not standard C++14"),
        ("", "x = (long double)x / 3;", "long double"),
        ("", 'asm volatile("" ::: "memory");', "inline assembly"),
        ("", "x = __builtin_rotateleft64(x, 1);", "llvm.fshl"),
        ("int a[4];\n#pragma HLS ARRAY_PARTITION variable=a complete", "", "outside a function"),
        ("", "\n#pragma HLS ARRAY_PARTITION variable=missing complete", "out of scope"),
    ],
)  # fmt: skip
def test_the_subset_check_finds_each_violation(tmp_path, before, body, message):
    assert message in violations(tmp_path, before, body)


def test_the_subset_check_wants_a_pragma_for_each_port_and_nothing_else(tmp_path):
    assert violations(tmp_path, interface="") == "port job has no INTERFACE pragma"
    assert violations(tmp_path, body="x = __builtin_sqrt(x);") == ""
