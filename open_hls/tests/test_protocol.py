"""What a comparison of results cannot show: cycles, reset, and the check of DEPENDENCE."""

import re

from flow import KERNELS, TESTS, attempt, build_simulator, compiler_command, run

SOURCE = KERNELS / "protocol.cpp"


def check_each_iteration_costs_its_interval(core):
    done = run(core, "0,10", "0,110", "1,10", "1,110", settings={"OPEN_HLS_VERBOSE": 1})
    cycles = [int(count) for count in re.findall(r"(\d+) cycles", done.stderr)]
    assert (cycles[1] - cycles[0], cycles[3] - cycles[2]) == (100, 300)
    assert done.stdout.splitlines()[3].split() == [str(i**3) for i in range(110, 0, -1)]


def check_reset_restores_only_marked_statics(core):
    for seed in range(8):
        done = run(core, "2", "2", "reset", "2", settings={"OPEN_HLS_STALL_SEED": seed})
        assert done.stdout.split() == ["10", "20", "11", "21", "10", "22"]


def check_a_wrong_dependence_stops_the_simulation(core):
    words = ",3" * 8
    lines = SOURCE.read_text().splitlines()
    for remark, right, wrong in [
        ("stride 0", "3,1", "3,0"),
        ("distance 1", "4,8", "4,1"),
        ("offset 0", f"5,32{words}", f"5,0{words}"),
    ]:
        line = next(number for number, text in enumerate(lines, 1) if text.endswith(remark))
        for seed in (0, 1):
            run(core, right, settings={"OPEN_HLS_STALL_SEED": seed})
            done = attempt(core, wrong, settings={"OPEN_HLS_STALL_SEED": seed})
            assert done.returncode != 0, remark
            assert f"protocol.cpp:{line}: wrong DEPENDENCE" in done.stdout + done.stderr


def test_cycles_reset_and_dependence_checks(tmp_path):
    """One test, so that parallel workers do not each build the core."""
    run(*compiler_command(SOURCE, tmp_path))
    core = build_simulator(tmp_path, [TESTS / "protocol_bench.cpp"])
    check_each_iteration_costs_its_interval(core)
    check_reset_restores_only_marked_statics(core)
    check_a_wrong_dependence_stops_the_simulation(core)
