"""Output files appear whole or not at all, and all of them or none."""

import errno
import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from falcon_fpga import files
from falcon_fpga.files import Output


def as_on_fat(replace=setattr):
    """No links, and no files without a name. Opening a folder to write to it fails as well."""

    def refuse(*_, **__):
        raise PermissionError(errno.EPERM, "as on FAT")

    replace(os, "link", refuse)
    replace(os, "O_TMPFILE", 0)


def test_private_files_get_mode_0600_even_over_a_readable_one(tmp_path):
    key, public = tmp_path / "key", tmp_path / "pub"
    key.write_bytes(b"old")
    key.chmod(0o644)
    previous = os.umask(0o022)
    try:
        files.write_files(Output(key, b"secret", True), Output(public, b"open"), force=True)
    finally:
        os.umask(previous)
    assert (key.read_bytes(), stat.S_IMODE(key.stat().st_mode)) == (b"secret", 0o600)
    assert (public.read_bytes(), stat.S_IMODE(public.stat().st_mode)) == (b"open", 0o644)
    assert sorted(tmp_path.iterdir()) == [key, public]


@pytest.mark.parametrize("has_links", [True, False])
def test_a_full_disk_leaves_both_old_files_and_no_draft(tmp_path, monkeypatch, has_links):
    if not has_links:
        as_on_fat(monkeypatch.setattr)
    outputs = [Output(tmp_path / name, b"new") for name in ("key", "pub")]
    for output in outputs:
        output.path.write_bytes(b"old")
    synced = []

    def fail_on_the_second(descriptor):
        synced.append(descriptor)
        if len(synced) == 2:
            assert outputs[0].path.read_bytes() == b"old", "should the power fail now"
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fail_on_the_second)
    with pytest.raises(OSError, match=r"No space left.*pub"):
        files.write_files(*outputs, force=True)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old", b"old"]


@pytest.mark.parametrize("has_links", [True, False])
def test_a_file_that_appears_meanwhile_is_not_overwritten(tmp_path, monkeypatch, has_links):
    if not has_links:
        as_on_fat(monkeypatch.setattr)
    files.write_files(Output(tmp_path / "first", b"ours"))
    monkeypatch.setattr(os, "fsync", lambda _: (tmp_path / "second").write_bytes(b"theirs"))
    with pytest.raises(FileExistsError):
        files.write_files(Output(tmp_path / "second", b"ours"))
    assert [path.read_bytes() for path in sorted(tmp_path.iterdir())] == [b"ours", b"theirs"]


def test_two_new_names_for_one_file_leave_none(tmp_path):
    with pytest.raises(FileExistsError, match="same file as another output"):
        files.write_files(*(Output(tmp_path / "k", data) for data in (b"a", b"b")), force=True)
    assert not list(tmp_path.iterdir())


def test_a_pipe_is_written_to_and_a_link_is_followed(tmp_path):
    pipe, link, target = tmp_path / "pipe", tmp_path / "link", tmp_path / "target"
    os.mkfifo(pipe)
    link.symlink_to(target)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        files.write_files(Output(pipe, b"one"), Output(link, b"two"), force=True)
        assert reader.read() == b"one"
    assert pipe.is_fifo() and link.is_symlink() and target.read_bytes() == b"two"


@pytest.mark.parametrize("has_links", [True, False])
@pytest.mark.parametrize("existing", [(), ("pub",), ("key", "pub")])
@pytest.mark.parametrize(
    "failure", [PermissionError(errno.EPERM, "immutable"), KeyboardInterrupt()]
)
def test_a_second_file_that_cannot_get_its_name_takes_the_first_back(
    tmp_path, monkeypatch, has_links, existing, failure
):
    for name in existing:
        (tmp_path / name).write_text(f"old {name}")
    if not has_links:
        as_on_fat(monkeypatch.setattr)
    link, replace = os.link, Path.replace

    def refuse_new_pub(source, target):
        if target.name == "pub" and source.read_bytes() == b"new":
            raise failure

    def failing_link(source, target, **options):
        if has_links:
            refuse_new_pub(source, target)
        link(source, target, **options)

    monkeypatch.setattr(os, "link", failing_link)
    monkeypatch.setattr(Path, "replace", lambda *both: refuse_new_pub(*both) or replace(*both))
    with pytest.raises(type(failure)):
        files.write_files(*(Output(tmp_path / n, b"new") for n in ("key", "pub")), force=True)
    assert {p.name: p.read_text() for p in tmp_path.iterdir()} == {n: f"old {n}" for n in existing}


SIGNALLED_WRITER = """
import os, pathlib, sys
from falcon_fpga.files import Output, write_files
from host_tests.files.test_writing import as_on_fat

number, moment, has_links = int(sys.argv[1]), sys.argv[2], sys.argv[3] == "True"
if not has_links:
    as_on_fat()
step = getattr(os, moment)
setattr(os, moment, lambda *a, **k: (step(*a, **k), os.kill(os.getpid(), number)))
write_files(*(Output(pathlib.Path(name), b"new", True) for name in ("key", "pub")), force=True)
"""


@pytest.mark.parametrize(
    ("number", "moment", "has_links", "content"),
    [
        (signal.SIGKILL, "fsync", True, "old"),
        (signal.SIGTERM, "fsync", True, "old"),
        (signal.SIGTERM, "fsync", False, "new"),
        (signal.SIGHUP, "fsync", False, "new"),
        (signal.SIGTERM, "replace", True, "new"),
        (signal.SIGHUP, "replace", False, "new"),
    ],
)
def test_a_signal_leaves_a_whole_pair_and_no_hidden_copy(
    tmp_path, number, moment, has_links, content
):
    for name in ("key", "pub"):
        (tmp_path / name).write_text("old")
    line = [sys.executable, "-c", SIGNALLED_WRITER, str(int(number)), moment, str(has_links)]
    done = subprocess.run(
        line, cwd=tmp_path, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)
    )
    assert done.returncode == -number
    assert {p.name: p.read_text() for p in tmp_path.iterdir()} == {"key": content, "pub": content}
