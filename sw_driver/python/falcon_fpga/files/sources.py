"""Reading a small file whole, and saying what is wrong with it."""

import codecs
import contextlib
import os
import select
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from falcon_fpga._native import secret

Source = str | os.PathLike[str] | BinaryIO


class FileFormatError(ValueError):
    """A file is not what it was given as. The message names the file and the cause."""


class ContentError(Exception):
    """The rest of a sentence that starts with a file's name. It quotes nothing secret."""


def source_name(source: Source) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    name = str(getattr(source, "name", "the input"))
    return "standard input" if name == "<stdin>" else name


@contextlib.contextmanager
def naming(source: Source) -> Iterator[None]:
    """Turns a ContentError into the FileFormatError of this file."""
    try:
        yield
    except ContentError as error:
        raise FileFormatError(f"{source_name(source)} {error}") from None


def read_some(stream: BinaryIO, limit: int) -> bytes:
    """Empty only at the end, even on a pipe that another program has left non-blocking."""
    while (piece := stream.read(min(limit, 1 << 20))) is None:
        select.select([stream], [], [])
    return piece


def read_limited(source: Source, limit: int, what: str) -> bytes:
    """A file's bytes. One of over `limit` bytes is refused without being read whole."""
    data = bytearray()
    with contextlib.ExitStack() as stack:
        if isinstance(source, str | os.PathLike):
            stream: BinaryIO = stack.enter_context(Path(source).open("rb"))
        else:
            stream = source
        # GUARD: file_size
        while len(data) <= limit and (piece := read_some(stream, limit + 1 - len(data))):
            data += piece
    if len(data) > limit:
        size = f"{limit >> 20} MiB" if limit >> 20 else f"{limit >> 10} KiB"
        raise FileFormatError(f"{source_name(source)} is over {size}, too large to be a {what}")
    return bytes(data)


def read_secret(source: Source, limit: int, what: str) -> bytes:
    """The same, but a regular file leaves no copy in ordinary memory."""
    if isinstance(source, str | os.PathLike) and Path(source).is_file():
        with Path(source).open("rb", buffering=0) as file:
            room = bytearray(min(os.fstat(file.fileno()).st_size, limit) + 1)
            try:
                if (size := file.readinto(room)) == len(room) - 1:
                    return secret(memoryview(room)[:size])
            finally:
                room[:] = bytes(len(room))
    return read_limited(source, limit, what)


def decode_text(data: bytes) -> str:
    """UTF-8, or the UTF-16 that Windows PowerShell's `>` writes. Bad bytes become U+FFFD."""
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")
