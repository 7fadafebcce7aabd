"""What `make design` builds again, and what it keeps apart."""

import re

from host_tests.amd_tools import Workstation


def test_designs_of_one_board_do_not_share_a_simulated_wrapper(tmp_path):
    machine = Workstation(tmp_path)

    def wrapper(schemes):
        plan = machine.succeed("--dry-run", "design", "BOARD=kv260", f"SCHEMES={schemes}")
        return re.search(r"--Mdir (\S+) --prefix Vwrapper", plan)[1]

    assert wrapper("falcon") == wrapper("falcon") != wrapper("both")


def test_a_recorded_profile_is_written_again_only_when_it_changes(tmp_path):
    machine = Workstation(tmp_path)
    record = machine.build / "designs/kv260/profile.txt"
    machine.succeed(str(record), "BOARD=kv260")
    # As Make 4.3 sometimes reads it.
    record.write_text(record.read_text() + "\n")
    machine.succeed(str(record), "BOARD=kv260")
    assert record.read_text().endswith("\n\n")
    machine.succeed(str(record), "BOARD=kv260", "KEY_SLOTS=1")
    assert "KEY_SLOTS=1" in record.read_text()


def test_the_schedule_follows_a_faster_clock_but_not_a_slower_one(tmp_path):
    machine = Workstation(tmp_path)

    def compilation(*settings):
        arguments = "--dry-run", "design-rtl", "CORES=verify", "VERIFY_LANES=1", *settings
        plan = machine.succeed(*arguments, "--what-if=hls/verify/reader.h")
        period, folder = re.search(r"--period (\S+) +-o (\S+)", plan).groups()
        return float(period), folder

    assert compilation("CLOCK_MHZ=100") == compilation()
    assert compilation("CLOCK_MHZ=320")[0] == 3.125
    assert compilation("CLOCK_MHZ=100", "SCHEDULE_NS=9")[0] == 9
    assert compilation("SCHEDULE_NS=9")[1] != compilation()[1]
