"""sign and verify with a list of files."""

import json
from pathlib import Path
from unittest import mock

import pytest
from falcon_fpga import Accelerator
from falcon_fpga.cli import messages

from host_tests.files.samples import contents
from kat import reference

MESSAGES = {"empty": b"", "a b": b"small", "large": bytes(range(256)) * 1025, "last": b"\n"}
LISTED = "empty 'a b' large last"


@pytest.fixture(autouse=True)
def _messages(run):
    for name, message in MESSAGES.items():
        Path(name).write_bytes(message)


@pytest.mark.parametrize("files_at_once", [3, 4096])
def test_each_file_gets_its_signature_and_its_line(run, monkeypatch, files_at_once):
    monkeypatch.setattr(messages, "_BATCH_FILES", files_at_once)
    status, out, _ = run(f"sign --key key --format padded {LISTED}")
    assert status == 0 and out.splitlines()[1:] == [f"{n}: signed in {n}.sig" for n in MESSAGES]
    made = contents()
    for name, message in MESSAGES.items():
        assert reference.verify(made["pub"], message, made[f"{name}.sig"], "padded")
    status, out, _ = run(f"verify --pub pub {LISTED}")
    assert status == 0
    assert out.splitlines()[1:] == [f"{name}: valid Falcon-512 signature" for name in MESSAGES]
    assert run(f"verify --pub pub --format ct {LISTED}").out.count("INVALID") == len(MESSAGES)


def test_small_files_are_one_batch(run):
    assert run("sign --key key empty last message").status == 0
    spy = {"autospec": True, "side_effect": Accelerator.verify_many}
    with mock.patch.object(Accelerator, "verify_many", **spy) as verify_many:
        assert run("verify --pub pub empty last message").status == 0
    assert [len(call.args[1]) for call in verify_many.call_args_list] == [3]


def test_a_bad_file_changes_the_status_and_no_other_files_verdict(run):
    status, out, _ = run(f"sign --key key absent {LISTED} .")
    assert status == 2 and out.count("ERROR") == 2 and not Path("absent.sig").exists()
    assert run(f"verify --pub pub message {LISTED}").status == 2
    for name in ("a b", "large"):
        Path(name).write_bytes(MESSAGES[name] + b"!")
    status, out, _ = run(f"verify --pub pub --json message {LISTED}")
    results = [(f["valid"], bool(f["reason"]), bool(f["error"])) for f in json.loads(out)["files"]]
    unread, valid, invalid = (False, False, True), (True, False, False), (False, True, False)
    assert status == 1 and results == [unread, valid, invalid, invalid, valid]


def test_a_name_cannot_forge_a_line(run):
    assert (
        len(run("verify --pub pub 'x\nlast: valid Falcon-512 signature\n'").out.splitlines()) == 2
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("sign --key key", "give either FILE..., or both --in and --out"),
        ("sign --key key --in message", "give either"),
        ("sign --key key --out new last", "give either"),
        ("verify --pub pub --in message --sig sig last", "or both --in and --sig"),
        ("verify --pub pub -", "standard input needs --in -"),
        ("sign --key key empty last", "last.sig exists"),
        ("sign --key key --force last last.sig", "the output last.sig would replace last.sig"),
        ("sign --key last.sig --force empty last", "would replace last.sig"),
        ("sign --key key empty ./empty", "would replace empty.sig"),
    ],
)
def test_a_mistake_is_refused_before_any_file_changes(run, line, message):
    Path("last.sig").write_bytes(Path("key").read_bytes())
    before = contents()
    status, _, err = run(line)
    assert status == 2 and message in err and contents() == before
