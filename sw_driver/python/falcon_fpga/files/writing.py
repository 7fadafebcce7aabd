"""Writes a command's outputs: each whole or not at all, and all of them or none."""

import contextlib
import io
import os
import select
import signal
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

_MAX_LINKS = 40  # as many as Linux follows
_ENDING_SIGNALS = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM)


class Output(NamedTuple):
    path: Path | BinaryIO
    data: bytes
    private: bool = False


def descriptor_named(path: Path) -> int | None:
    """The descriptor behind a name such as /dev/stdout or /dev/fd/3, or behind a link to one."""
    own = {os.path.realpath(f"/proc/{process}/fd") for process in ("self", "thread-self")}
    for _ in range(_MAX_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) in own:
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


def check_writable(path: Path, *, force: bool) -> None:
    """Raises the error that write_files would, before any long work is done."""
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder")
    if _is_stream(path):
        return
    if os.path.lexists(path) and not force:
        raise FileExistsError(f"{path} exists; give --force to overwrite it")
    if not path.resolve().parent.is_dir():
        raise FileNotFoundError(f"{path}: its folder does not exist")


def write_files(*outputs: Output, force: bool = False) -> None:
    """No file changes until all are safely on disk and every stream has taken its data."""
    files: list[tuple[Path, Output]] = []
    with contextlib.ExitStack() as stack:
        streams: list[tuple[BinaryIO, Output]] = []
        for output in outputs:
            if not isinstance(output.path, Path):
                streams.append((output.path, output))
                continue
            check_writable(output.path, force=force)
            if _is_stream(output.path):  # opened before any draft exists, since a pipe may wait
                streams.append((stack.enter_context(_open_stream(output.path)), output))
            else:
                files.append((output.path.resolve(), output))
        # GUARD: nameless_draft
        nameless = [_draft(stack, path.parent, os.O_TMPFILE, output) for path, output in files]
        for stream, output in streams:
            with _blaming(output):
                stream.flush()
                _write_all(getattr(stream, "raw", stream), output.data)
                stream.flush()
        # From here on there are hidden names, and nothing waits for another program.
        # GUARD: signals_wait
        earlier = signal.pthread_sigmask(signal.SIG_BLOCK, _ENDING_SIGNALS)
        stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, earlier)
        # GUARD: draft_first
        drafts = [
            draft or _draft(stack, _spare_name(stack, path), os.O_CREAT | os.O_EXCL, output)
            for draft, (path, output) in zip(nameless, files, strict=True)
        ]
        for index, (draft, (path, output)) in enumerate(zip(drafts, files, strict=True)):
            # Where case does not count, as on FAT, two new names may turn out to be one.
            if path.exists() and any(path.samefile(other) for other, _ in files[:index]):
                raise FileExistsError(f"{output.path} is the same file as another output")
            assert draft
            with _blaming(output):
                # GUARD: both_files_or_neither
                stack.enter_context(_published(stack, draft, path, force))


def _write_all(stream: BinaryIO, data: bytes) -> None:
    """To a stream without a buffer, which would keep a copy of a key."""
    rest = memoryview(data)
    while rest:
        if (count := stream.write(rest)) is None:  # another program has left it non-blocking
            select.select([], [stream], [])
        rest = rest[count or 0 :]


def _is_stream(path: Path) -> bool:
    """A device, a pipe or an open descriptor, which must be written to and never replaced."""
    is_descriptor = descriptor_named(path) is not None
    try:
        return not stat.S_ISREG(path.stat().st_mode) or is_descriptor
    except FileNotFoundError:
        if is_descriptor:
            raise
        return False


@contextlib.contextmanager
def _open_stream(path: Path) -> Iterator[BinaryIO]:
    # Opened anew, a descriptor's file would lose its position and the shell's `>>`.
    descriptor = descriptor_named(path)
    stream = path.open("wb") if descriptor is None else os.fdopen(os.dup(descriptor), "wb")
    try:
        yield stream
    finally:
        with contextlib.suppress(OSError):  # the repeat of a failure that flush() has reported
            stream.close()


@contextlib.contextmanager
def _blaming(output: Output) -> Iterator[None]:
    """Puts the user's name for an output into an error, in place of a draft's name or none."""
    try:
        yield
    except OSError as error:
        name = str(output.path) if isinstance(output.path, Path) else "standard output"
        raise OSError(error.errno, error.strerror, name) from None


def _hidden_beside(path: Path) -> Path:
    return path.with_name(f".falcon-fpga-{os.urandom(8).hex()}")


def _spare_name(stack: contextlib.ExitStack, path: Path) -> Path:
    """For a file that goes when the stack ends."""
    stack.callback((spare := _hidden_beside(path)).unlink, missing_ok=True)
    return spare


def _draft(stack: contextlib.ExitStack, place: Path, flags: int, output: Output) -> Path | None:
    """Puts the data on disk. With O_TMPFILE it has no name, so that no crash leaves it behind."""
    # GUARD: private_mode
    mode = 0o600 if output.private else 0o666
    with _blaming(output):
        try:
            descriptor = os.open(place, os.O_WRONLY | flags, mode)
        except OSError:
            if flags & os.O_CREAT:
                raise
            return None  # as on FAT and NFS
        stack.callback(os.close, descriptor)
        _write_all(io.FileIO(descriptor, "w", closefd=False), output.data)
        os.fsync(descriptor)
    return place if flags & os.O_CREAT else Path(f"/proc/self/fd/{descriptor}")


def _link(source: Path, name: Path) -> None:
    # Only with a folder's descriptor, unused beside a whole path, does Python follow /proc's link.
    os.link(source, name, src_dir_fd=0, follow_symlinks=True)  # fails if the name has been taken


@contextlib.contextmanager
def _published(stack: contextlib.ExitStack, draft: Path, path: Path, force: bool) -> Iterator[None]:
    """Gives the draft its name, and puts back what was there if the block fails."""
    old, created = _hidden_beside(path), False
    try:
        if force and path.exists():
            try:
                _link(path, old)
            except OSError:  # FAT, as on a board's SD card, has no links
                path.replace(old)
            if draft.is_symlink():  # only what has a name can replace a file
                _link(draft, draft := _spare_name(stack, path))
            draft.replace(path)
        else:
            try:
                _link(draft, path)
                created = True
            except OSError as error:  # without links, claim the name instead
                if isinstance(error, FileExistsError) or draft.is_symlink():
                    raise
                path.touch(mode=0o600, exist_ok=False)
                created = True
                draft.replace(path)
        yield
    except BaseException:
        if created:
            path.unlink()
        elif old.exists():
            old.replace(path)
            old.unlink(missing_ok=True)  # a rename between two links to one file leaves both
        raise
    with contextlib.suppress(OSError):  # too late to take back the other files
        old.unlink()
