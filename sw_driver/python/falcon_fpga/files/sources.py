"""Reading a small file whole, and saying what is wrong with it."""

import contextlib
import io
import os
import select
from pathlib import Path
from typing import BinaryIO

from falcon_fpga import _native

Source = str | os.PathLike[str] | BinaryIO


class FileFormatError(ValueError):
    """A file is not what it was given as. The message names the file and the cause."""


def source_name(source: Source) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    name = str(getattr(source, "name", "the input"))
    return "standard input" if name == "<stdin>" else name


def read_some(stream: BinaryIO, limit: int) -> bytes:
    """Empty only at the end, even on a pipe that another program has left non-blocking."""
    while (piece := stream.read(min(limit, 1 << 20))) is None:
        select.select([stream], [], [])
    return piece


def opened(source: Source) -> contextlib.AbstractContextManager[BinaryIO]:
    """Without a buffer, which would keep a copy of a key."""
    if isinstance(source, str | os.PathLike):
        return Path(source).open("rb", buffering=0)
    return contextlib.nullcontext(source)


def read_limited(source: Source, limit: int, what: str) -> bytes:
    """A file's bytes. One of over `limit` bytes is refused without being read whole."""
    data = bytearray()
    with opened(source) as stream:
        # GUARD: file_size
        while len(data) <= limit and (piece := read_some(stream, limit + 1 - len(data))):
            data += piece
    _check_size(data, limit, source, what)
    return bytes(data)


def read_secret(source: Source, limit: int, what: str) -> bytes:
    """The same, into secret memory. Only a stream that is the caller's own may make a copy."""

    def fill(room: memoryview) -> int:
        done = 0
        while done < len(room) and (count := read_into(room[done:])) != 0:
            if count is None:
                select.select([stream], [], [])
            done += count or 0
        return done

    with opened(source) as stream:
        if not isinstance(stream, io.FileIO | io.BufferedIOBase):
            return read_limited(stream, limit, what)
        read_into = stream.readinto
        # GUARD: key_file_size
        data = _native.read_secret(fill, limit + 1)
    _check_size(data, limit, source, what)
    return data


def _check_size(data: bytes | bytearray, limit: int, source: Source, what: str) -> None:
    if len(data) > limit:
        size = f"{limit >> 20} MiB" if limit >> 20 else f"{limit >> 10} KiB"
        raise FileFormatError(f"{source_name(source)} is over {size}, too large to be a {what}")
