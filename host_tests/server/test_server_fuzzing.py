"""Damaged requests: briefly and seeded, or for FUZZ_SECONDS if that is set."""

import contextlib
import itertools
import random
import re
import subprocess
import time

import pytest

from host_tests.server.running import vector, wait_until
from host_tests.server.wire import Ask, Wire, conversation
from host_tests.support.fuzzing import SECONDS
from host_tests.support.raw_jobs import ROOT

FOLDER = ROOT / "build/server"


def test_fuzz_the_request_parser(tmp_path):
    hello, *others = conversation(vector())
    for frame in others:
        (tmp_path / str(frame.id)).write_bytes(bytes(hello) + bytes(frame) * 2)
    limit = [f"-max_total_time={SECONDS}"] if SECONDS else ["-runs=20000", "-seed=1"]
    command = [FOLDER / "fuzz_requests", tmp_path, f"-artifact_prefix={FOLDER}/", *limit]
    fuzzer = subprocess.run(command, capture_output=True, text=True)
    assert fuzzer.returncode == 0, fuzzer.stderr[-4000:]
    runs = int(re.search(r"Done (\d+) runs", fuzzer.stderr)[1])
    print(f"{runs:,} inputs")
    assert runs >= 20_000


def damaged(frame, chance):
    edges = [0, 1, 2, 7, 512, 0xFFFF]
    body = bytearray(frame.body)
    if body:
        body[chance.randrange(min(len(body), 32))] = chance.randrange(256)
    changes = {
        "code": chance.choice([code for code in Ask if code != Ask.SELF_TEST]),
        "body": chance.choice([bytes(body), frame.body[: chance.randrange(50)]]),
        **{field: chance.choice(edges) for field in ("count", "option", "value", "id")},
    }
    return frame._replace(**dict([chance.choice(list(changes.items()))]))


def converse(server, frames, chance):
    """Mostly without waiting for replies, and hanging up at any point."""
    with Wire.to(server) as wire, contextlib.suppress(ConnectionError, EOFError):
        for frame in frames[1 : chance.randrange(7, len(frames) + 4)]:
            for _ in range(chance.choice([0, 1, 1, 1, 1, 2])):
                sent = damaged(frame, chance) if chance.random() < 0.15 else frame
                wire.sendall(bytes(sent))
                if chance.random() < 0.5:
                    wire.frame()


@pytest.mark.parametrize("named", [False, True])
def test_a_running_server_survives_damaged_conversations_and_keeps_nothing(
    start_server, keys, named
):
    options = keys.options if named else ["--allow-raw-jobs"]
    server = start_server("--allow-seeded-signing", "--allow-zeroize", *options)
    frames, chance = conversation(vector()), random.Random(None if SECONDS else 1)
    deadline = time.monotonic() + SECONDS / 2
    for count in itertools.count():
        if count >= 40 and time.monotonic() > deadline:
            break
        converse(server, frames, chance)
    print(f"{count:,} conversations")
    wait_until(lambda: not any(server.report()[n] for n in ("keys", "streams", "queue_depth")))
    wire = Wire.to(server, greet=False)
    if not named:
        del frames[14:19]  # those that need the key `web`
    assert [wire.ask(frame).code for frame in frames] == [0] * len(frames)
