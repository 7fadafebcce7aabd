"""The files of a command line, where one file or stream can go by many names."""

import argparse
import contextlib
import itertools
import os
import stat
import sys
from pathlib import Path
from typing import BinaryIO, NamedTuple

from falcon_fpga import files
from falcon_fpga.cli.console import UsageError
from falcon_fpga.files.writing import descriptor_named

STANDARD_STREAM = "-"


class FileOption(NamedTuple):
    flag: str
    attribute: str  # of the parsed arguments
    is_output: bool


def _status(name: str, is_output: bool) -> os.stat_result | None:
    try:
        return os.fstat(int(is_output)) if name == STANDARD_STREAM else Path(name).stat()
    except OSError:  # opening it gives the error
        return None


def _is_null(status: os.stat_result) -> bool:
    return os.path.samestat(status, Path(os.devnull).stat())


def name_standard_streams(args: argparse.Namespace) -> bool:
    """Replaces every other name of standard input or output by `-`. True if an output is one."""
    for option in args.files:
        name = getattr(args, option.attribute)
        is_standard = descriptor_named(Path(name)) == int(option.is_output)
        if option.is_output:  # such as a file's own name, with the shell's `>` pointing to it
            own, standard = _status(name, True), _status(STANDARD_STREAM, True)
            if own and standard and os.path.samestat(own, standard) and not _is_null(own):
                is_standard = True
        # GUARD: standard_stream_names
        if is_standard:
            setattr(args, option.attribute, STANDARD_STREAM)
    return any(o.is_output and getattr(args, o.attribute) == STANDARD_STREAM for o in args.files)


def check(args: argparse.Namespace) -> None:
    """Refuses, before any work, files that would get in each other's way."""
    for first, second in itertools.combinations(args.files, 2):
        _check_pair(args, first, second)
    for option in args.files:
        name = getattr(args, option.attribute)
        if not option.is_output:
            continue
        if name != STANDARD_STREAM:
            files.check_writable(Path(name), force=args.force)
        elif sys.stdout is None:
            raise UsageError("standard output is closed")
        elif args.encoding in ("raw", "der") and sys.stdout.isatty():
            remedy = "--to" if args.command == "convert" else "--encoding"
            raise UsageError(f"{option.flag} - would put raw bytes on a terminal; add {remedy} hex")


def check_listed(args: argparse.Namespace, outputs: dict[str, str]) -> None:
    """The same for any number of inputs, each with an output."""
    inputs = [*outputs, *(getattr(args, option.attribute) for option in args.files)]
    taken = {os.path.realpath(name): name for name in inputs}
    for name in outputs.values():
        if (place := os.path.realpath(name)) in taken:
            raise UsageError(f"the output {name} would replace {taken[place]}")
        files.check_writable(Path(name), force=args.force)
        taken[place] = name


def _check_pair(args: argparse.Namespace, first: FileOption, second: FileOption) -> None:
    one, other = getattr(args, first.attribute), getattr(args, second.attribute)
    if one == other == STANDARD_STREAM and first.is_output == second.is_output:
        stream = "output" if first.is_output else "input"
        raise UsageError(f"{first.flag} and {second.flag} cannot both be standard {stream}")
    status, other_status = _status(one, first.is_output), _status(other, second.is_output)
    if status is None or other_status is None:
        named = STANDARD_STREAM not in (one, other)
        clash = named and second.is_output and os.path.realpath(one) == os.path.realpath(other)
    elif not os.path.samestat(status, other_status) or _is_null(status):
        clash = False
    elif second.is_output:  # a terminal or a socket has a way in and a way out
        two_way = stat.S_ISSOCK(status.st_mode) and not first.is_output
        clash = not (two_way or stat.S_ISCHR(status.st_mode))
    else:
        # GUARD: one_stream_read_twice
        clash = not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode))
    if clash:
        name = other if other != STANDARD_STREAM else shown(one, first.is_output)
        raise UsageError(f"{second.flag} and {first.flag} are the same file, {name}")


def shown(name: str, is_output: bool = False) -> str:
    if name != STANDARD_STREAM:
        return name
    return "standard output" if is_output else "standard input"


def source(name: str) -> str | BinaryIO:
    if name != STANDARD_STREAM:
        return name
    if sys.stdin is None:
        raise UsageError("standard input is closed")
    return getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)  # its buffer would keep a key


def open_input(name: str) -> contextlib.AbstractContextManager[BinaryIO]:
    found = source(name)
    return Path(found).open("rb") if isinstance(found, str) else contextlib.nullcontext(found)


def write(
    args: argparse.Namespace,
    *contents: tuple[str, files.Key | bytes],
    passphrase: bytes | None = None,
) -> None:
    """Writes each key or signature to its name, in the command's encoding."""
    outputs = []
    for name, content in contents:
        is_private = isinstance(content, files.Key) and content.private_key is not None
        data = files.encode(content, args.encoding, passphrase=passphrase if is_private else None)
        place = sys.stdout.buffer if name == STANDARD_STREAM else Path(name)
        outputs.append(files.Output(place, data, is_private))
    files.write_files(*outputs, force=args.force)
