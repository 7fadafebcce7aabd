"""The kernels of kernels/, compiled and compared with native runs."""

import pytest
from flow import KERNELS, compare_with_native, compiler_command, run

NAMES = ["integers", "control", "pipelines", "memories", "doubles", "degenerate", "butterflies"]


@pytest.mark.parametrize("name", NAMES)
def test_kernels_match_native_runs_and_compile_the_same_twice(name, tmp_path):
    source = KERNELS / f"{name}.cpp"
    run(*compiler_command(source, tmp_path))
    compare_with_native(source, tmp_path)
    # A second process lays out its heap differently, which shows any order by address.
    run(*compiler_command(source, tmp_path / "again"))
    for output in ("top.v", "top.rpt", "top_cosim.cpp"):
        assert (tmp_path / output).read_text() == (tmp_path / "again" / output).read_text()
