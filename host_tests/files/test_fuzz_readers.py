"""Fuzzes the file readers for FUZZ_SECONDS: in C, and with their Hypothesis tests in turn."""

import itertools
import re
import shutil
import subprocess
import time
from unittest import mock

import pytest
from falcon_fpga import files
from hypothesis import is_hypothesis_test

from host_tests.files import test_containers, test_files, test_rsp
from host_tests.files.samples import CASES, ROOT, case, private_key_info, tlv
from host_tests.files.test_encrypted_keys import by_pbkdf2, by_scrypt
from host_tests.support import fuzzing


def test_the_c_reader_under_sanitizers(tmp_path):
    shutil.copytree(CASES, tmp_path, dirs_exist_ok=True)
    name = files.encode(files.NamedKey("web", case("raw512.pub")), "der")
    wide = case("raw512.key").hex(":").encode("utf-16")
    long = private_key_info(11, tlv(0x30, tlv(2, b"\0"), tlv(4, bytes(3000))))
    for index, content in enumerate([by_pbkdf2(b"x"), by_scrypt(b"x"), name, wide, long]):
        (tmp_path / str(index)).write_bytes(content)
    limit = [f"-max_total_time={fuzzing.SECONDS}"] if fuzzing.SECONDS else ["-runs=500", "-seed=1"]
    fuzzer = ROOT / "build/fuzz/fuzz_key_files"
    options = "-max_len=9000", "-timeout=120", f"-artifact_prefix={fuzzer}-"
    done = subprocess.run([fuzzer, tmp_path, *limit, *options], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-4000:]
    runs = re.search(r"Done (\d+) runs.*", done.stderr)
    print(runs[0])
    assert int(runs[1]) >= 500


@pytest.mark.slow
@pytest.mark.parametrize(
    "module", [test_files, test_containers, test_rsp], ids=["bare", "containers", "rsp"]
)
def test_fuzz_readers(module):
    tests = [test for test in vars(module).values() if is_hypothesis_test(test)]
    read, count = module.read, itertools.count()
    deadline = time.monotonic() + fuzzing.SECONDS

    def counting(*arguments):
        next(count)
        return read(*arguments)

    with mock.patch.object(module, "read", counting):
        while True:
            for test in tests:
                test()
            if time.monotonic() > deadline:
                break
    read_files = next(count)
    print(f"{module.__name__}: {read_files:,} files read")
    assert read_files >= 100
