"""`make report`'s arithmetic and output, on made-up hardware figures and the real timer."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from scripts.reports import rates, synthesis

ROOT = Path(__file__).resolve().parents[2]


def write_estimate(path, luts, period):
    figures = {"lut": luts, "ff": 7, "dsp": 3, "bram36": 36, "uram": 0, "period_ns": period}
    figures |= {"fan_out": 1500, "wide_nets": {}}
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"a path\n{json.dumps(figures)}\n")


def write_board(report, name, luts, used_luts, period, signers=1):
    sources, folder = report.parent / "designs" / name, report / name
    sources.mkdir(parents=True)
    design = {"board": name, "clock_mhz": 200, "signers": signers, "keygens": 0, "verifiers": 1}
    chip = {"lut": luts, "dsp": 100, "bram36": 288, "uram": 0}
    design |= {"sign_lanes": 1, "sign_contexts": 8, "chip": chip, "lut_percent": 70}
    design["part"] = "xczu7ev-ffvc1156-2-e"
    (sources / "design.json").write_text(json.dumps(design))
    (sources / "files.f").write_text("top.v\n")
    (sources / "top.v").write_text(name)
    estimate = synthesis.kept_at(report.parent, "falcon_accel", [sources / "top.v"])
    write_estimate(estimate, used_luts, period)
    folder.mkdir()
    cycles = dict.fromkeys(rates.RATES, 4_000) | {"keys": 4, "delay": 40_000, "long": 0.25}
    cycles |= {f"{what}-{n}": 50 * n for what in rates.LATENCIES for n in (512, 1024)}
    (folder / "rates.json").write_text(json.dumps(cycles if signers else {"verify": 400}))
    (folder / "load.json").write_text(json.dumps({1: 36_000, 8: 50_000, 64: 280_000}))


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("build") / "report"
    folder.mkdir()
    cycles = {"512": 20_000, "1024": 50_000}
    (folder / "cycles.json").write_text(
        json.dumps(dict.fromkeys(("sign", "load", "keygen", "verify"), cycles))
    )
    periods = {"sign": 4.45, "keygen": 10.0, "verify": 5.0}
    for top, period in periods.items():
        write_estimate(folder / f"falcon_{top}.txt", 58_560, period)
    write_board(folder, "large", luts=200_000, used_luts=95_000, period=4.5)
    write_board(folder, "small", luts=100_000, used_luts=45_000, period=9.0)
    write_board(folder, "verifiers", luts=100_000, used_luts=5_000, period=4.5, signers=0)
    # 25 µs from Python to sign, and 1 µs for the rest. A short batch costs more, and is left out.
    costs = {("C", "sign", 1000): 840, ("C", "verify", 1000): 840, ("C", "sign", 10): 84_000}
    costs["Python", "sign", 1000] = 21_000
    costs["C", "sign-long", 1000] = 1680  # 2 µs for each KiB
    host = [(case, (instructions, 0, 0, 0)) for case, instructions in costs.items()]
    (folder / "host.json").write_text(json.dumps(host))
    shutil.copy(ROOT / "build/report/time_native", folder)
    subprocess.run([sys.executable, "-m", "scripts.reports.report", folder], check=True, cwd=ROOT)
    return folder


def test_report_derives_times_areas_and_a_plot(report):
    text = (report / "report.md").read_text()
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines()]
    first = {row[0]: row[1:] for row in rows if row}

    # A core runs at the fastest clock that leaves it a tenth in hand.
    assert first["Sign"][1:] == ["20,000 / 50,000", "202", "0.0990 / 0.248", "58,560", "5.8 / 14.5"]
    assert first["Key generation"][2:4] == ["90", "0.222 / 0.556"]
    assert first["falcon_sign"][-2:] == ["4.45", "50% / 25%"]
    assert first["falcon_keygen"][-2] == "10.00 OVER BUDGET"

    assert ["", "FalconSign (RTL)", "160,000 / 320,000", "185"] in [row[:4] for row in rows]
    software = [row[4] for row in rows if row[1:2] == ["Reference, native"]]
    sign, _, keygen, verify = (float(times.split(" / ")[0]) for times in software)
    assert 0 < verify < sign < keygen
    assert "estimates" in text
    assert (report / "boards.png").read_bytes().startswith(b"\x89PNG")
    assert (report / "report.png").read_bytes().startswith(b"\x89PNG")


def test_a_boards_rates_follow_from_its_cycles_and_the_clock_that_it_meets(report):
    lines = (report / "report.md").read_text().splitlines()
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]
    first = {row[0]: row[1:] for row in rows if row}
    assert first["Default design"] == ["large", "small", "verifiers"]
    assert first["LUTs"] == ["100,000 (50%)", "50,000 (50%)", "10,000 (10%)"]
    assert first["BRAM36"] == ["36 (12%)"] * 3
    assert first["The clock's period in hand"] == ["10%", "-80% TOO LITTLE, so 100 MHz", "10%"]
    assert first["The same, MB a second"] == ["800", "400", ""]
    assert first[f"{rates.RATES['sign-512']}, a second"] == ["50,000", "25,000", ""]
    assert first[f"{rates.RATES['verify']}, a second"] == ["50,000", "25,000", "500,000"]
    assert first["One signature alone, ms, 512 / 1024"] == ["0.128 / 0.256", "0.256 / 0.512", ""]
    assert first[f"{rates.DELAY}, ms"] == ["0.200", "0.400", ""]
    assert first["Falcon-512 signatures a second for each LUT"] == ["0.500", "0.500", ""]
    assert first["cuFalcon (ePrint 2025/249)"] == ["A GPU, as published", "201,000", ""]


def test_a_program_gets_the_lower_of_the_hardwares_rate_and_the_hosts(report):
    table = (report / "report.md").read_text().split("\n\n")[0].splitlines()
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table]
    assert rows[0] == ["Falcon-512, batches of 50-byte messages", "large", "small", "verifiers"]
    assert rows[2:5] == [
        ["Signatures a second, the hardware's", "50,000", "25,000", ""],
        ["Delivered to C", "50,000", "25,000", ""],
        ["Delivered to Python", "40,000", "25,000", ""],
    ]
    assert rows[-3:] == [
        ["MB a second of a long message, the hardware's", "800", "400", ""],
        ["Delivered to C", "512", "400", ""],
        ["The fullest resource", "LUTs, 50%", "LUTs, 50%", "BRAM36, 12%"],
    ]


def test_a_design_is_synthesized_again_only_when_its_text_changes(tmp_path, monkeypatch):
    # In place of Yosys, this names the file that it was given.
    monkeypatch.setattr(synthesis, "ESTIMATOR", tmp_path / "estimator.py")
    synthesis.ESTIMATOR.write_text("import sys; print(sys.argv[-1][-3:], end='')")

    def estimate(name, text):
        (tmp_path / name).write_text(text)
        return synthesis.estimate(tmp_path, "top", [tmp_path / name])

    assert estimate("a.v", "one design") == "a.v"
    assert estimate("b.v", "one design") == "a.v"
    assert estimate("b.v", "another") == "b.v"
