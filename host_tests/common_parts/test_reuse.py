"""hls/common/reuse.h, which holds a loop in C to the distance that its DEPENDENCE promises."""

import subprocess

from host_tests.support.raw_jobs import ROOT

LOOP = """#include <cstdlib>
#include "common/reuse.h"
int main(int, char** argv) {
  const unsigned distance = atoi(argv[1]), offset = atoi(argv[2]);
  falcon::ReuseCheck<5> reuse;
  for (unsigned i = 0; i < 40; ++i) {
    reuse.next_iteration();
    reuse.read(offset + i - distance, i >= distance);
    reuse.write(i);
    reuse.write(100 + i);
  }
}
"""


def test_a_read_stops_the_model_exactly_when_it_is_too_early(tmp_path):
    program = tmp_path / "loop"
    command = ["clang++", "-std=c++14", f"-I{ROOT}/hls", "-xc++", "-", "-o", program]
    subprocess.run(command, input=LOOP, text=True, check=True)
    for offset in ("0", "100"):
        for distance in range(8):
            done = subprocess.run([program, str(distance), offset], capture_output=True)
            assert (b"sooner than" in done.stderr) == (done.returncode != 0) == (0 < distance < 5)
