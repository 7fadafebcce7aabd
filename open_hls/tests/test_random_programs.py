"""Random programs on RTL against native runs. OPEN_HLS_SEEDS=FIRST:END chooses others."""

import os
import re

import pytest
from flow import attempt, compare_with_native, compiler_command
from random_programs import source_lines

PROGRAMS_IN_A_CORE = 6
FIRST, END = map(int, os.environ.get("OPEN_HLS_SEEDS", "0:12").split(":"))
LARGEST_INTERVAL = 256
PIPELINE = "#pragma HLS PIPELINE II="


def compile_at_low_intervals(lines, source, *options):
    """Raises the II of each loop that the compiler refuses, so that schedules end up tight."""
    while True:
        source.write_text("\n".join(lines) + "\n")
        done = attempt(*compiler_command(source, source.parent, *options))
        if done.returncode == 0:
            return
        refusal = re.match(r".*:(\d+): error: cannot meet II=(\d+)", done.stderr)
        assert refusal, done.stderr
        interval = int(refusal[2])
        assert interval < LARGEST_INTERVAL, done.stderr
        line = int(refusal[1]) - 1
        assert lines[line] == f"{PIPELINE}{interval}", done.stderr
        chain = [int(cycle) for cycle in re.findall(r"cycle (\d+)", done.stderr)]
        lines[line] = f"{PIPELINE}{max([interval + (interval + 1) // 2, *chain])}"


@pytest.mark.parametrize("first", range(FIRST, END, PROGRAMS_IN_A_CORE))
def test_random_programs_match_native_runs(first, tmp_path):
    source = tmp_path / "programs.cpp"
    lines = source_lines(range(first, min(first + PROGRAMS_IN_A_CORE, END)))
    period = ["5", "3", "8"][first // PROGRAMS_IN_A_CORE % 3]
    compile_at_low_intervals(lines, source, "--period", period)
    compare_with_native(source, tmp_path)
