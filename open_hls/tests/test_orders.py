"""Orders that Vitis need not keep: the compiler refuses them, and --hostile breaks them."""

import re

import pytest
from flow import TESTS, attempt, build_simulator, compiler_command, run, write_top

NETWORK = """hls_thread_local Stream question, answer, note;
hls_thread_local hls::task a(asker, in, out, question, answer, note);
hls_thread_local hls::task b(oracle, question, answer, note);"""
UNITS = """#include <hls_fence.h>
#include <hls_task.h>
void oracle(Stream& question, Stream& answer, Stream& note) {{
  if (!note.empty()) note.read();
  if (!question.empty()) answer.write(question.read() + 1);
}}
void asker(Stream& in, Stream& out, Stream& question, Stream& answer, Stream& note) {{
  static uint64_t kept[128];
  const uint64_t x = in.read();
  {body}
}}"""
LOOP = "for (int i = 0; i < 128; ++i) {\n#pragma HLS PIPELINE II=1 style=flp\n"
ASK = "question.write(x); @ out.write(answer.read());"
QUESTION_FIRST = "hls::fence({question}, {answer});"
# What is complained of, the unit's body with an @ for the fence, and the fence.
CASES = {
    "question": ("read of answer_0 .* write", ASK, QUESTION_FIRST),
    "full_fence": ("read of answer_0 .* write", ASK, "hls::fence(answer, question);"),
    "in_a_pipeline": ("read of answer_0 .* write", f"{LOOP}{ASK} }}", QUESTION_FIRST),
    "announcement": (
        "write of question_0 .* write",
        f"note.write(x); @ {LOOP}question.write(i); }}",
        "hls::fence({note}, {question});",
    ),
    "after_a_loop": (
        "write of note_0 .* loop",
        f"{LOOP}out.write(answer.read()); }} @ note.write(1);",
        "hls::fence({answer}, {note});",
    ),
    "wait": (
        "write of note_0 .* wait",
        "answer.read(); @ note.write(1);",
        "hls::fence({answer}, {note});",
    ),
    "wipe": (
        "write of out_0 .* wipe",
        f"kept[x & 127] = x; note.write(kept[x >> 57]); {LOOP}kept[i] = 0; }} @ out.write(0);",
        "hls::fence({kept}, {out});",
    ),
}


def compile_asker(folder, body, *options):
    source = write_top(folder, NETWORK, UNITS.format(body=body))
    return attempt(*compiler_command(source, folder, *options))


@pytest.mark.parametrize("name", CASES)
def test_a_loose_order_is_refused_until_it_has_its_fence(name, tmp_path):
    complaint, body, fence = CASES[name]
    refused = compile_asker(tmp_path, body.replace("@", ""))
    assert refused.returncode == 1
    assert re.search(rf"case\.cpp:\d+: this {complaint} at case\.cpp:\d+", refused.stderr)
    accepted = compile_asker(tmp_path, body.replace("@", fence))
    assert accepted.returncode == 0, accepted.stderr


@pytest.mark.parametrize(
    "fence",
    [
        "hls::fence({answer}, {question});",
        "hls::fence({question}, {note});",
        f"if (x & 1) {QUESTION_FIRST}",
    ],
    ids=["backwards", "of another stream", "on one path"],
)
def test_another_fence_does_not_do(fence, tmp_path):
    assert "may join or overtake" in compile_asker(tmp_path, ASK.replace("@", fence)).stderr


@pytest.mark.parametrize(("fence", "hangs"), [(QUESTION_FIRST, False), ("", True)])
def test_a_hostile_schedule_hangs_only_without_the_fence(fence, hangs, tmp_path):
    done = compile_asker(tmp_path, ASK.replace("@", fence), "--hostile", "1")
    assert done.returncode == 0, done.stderr
    bench = tmp_path / "bench.cpp"
    bench.write_text(
        f'#include "{TESTS}/kernels/support.h"\nvoid top(Stream&, Stream&);\n'
        "int main() { Stream in, out; in.write(6); top(in, out); return out.read() != 7; }"
    )
    done = attempt(build_simulator(tmp_path, [tmp_path / "top_cosim.cpp", bench]))
    assert (done.returncode != 0) == ("would hang" in done.stderr) == hangs


def test_a_hostile_schedule_moves_a_write_past_a_loop_unless_a_fence_holds_it(tmp_path):
    def is_ever_late(fence):
        body = f"note.write(x); {fence} {LOOP}question.write(i); }}"
        for seed in range(8):
            done = compile_asker(tmp_path, body, "--hostile", str(seed), "--keep-ir")
            assert done.returncode == 0, done.stderr
            schedule = next(tmp_path.glob("top.*-schedule.ir")).read_text()
            if re.findall(r" stream +(note|question)_0", schedule)[0] == "question":
                return True
        return False

    assert is_ever_late("")
    assert not is_ever_late("hls::fence({note}, {question});")


def test_a_stated_latency_deepens_a_pipeline_by_as_much(tmp_path):
    def depth(memory, *options):
        body = (
            "static double x[128];\n"
            f"#pragma HLS BIND_STORAGE variable=x type=ram_s2p impl=bram latency={memory}\n"
            f"x[in.read() & 127] = moderate(in.read());\n{LOOP}out.write(bits_of(x[i] / 3)); }}"
        )
        run(*compiler_command(write_top(tmp_path, body), tmp_path, *options))
        return int(re.search(r"\.cpp:\d+ +1 +(\d+) ", (tmp_path / "top.rpt").read_text())[1])

    assert depth(3, "--latency", "ddiv=20") - depth(1) == (3 - 1) + (20 - 17)
