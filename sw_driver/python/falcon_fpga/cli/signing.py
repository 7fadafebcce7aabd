"""The commands keygen, sign and verify. A function's docstring is its help text."""

from __future__ import annotations

import argparse
import base64
import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from falcon_fpga import files
from falcon_fpga.cli.console import (
    STANDARD_STREAM,
    Progress,
    Report,
    UsageError,
    cycles_note,
    open_accelerator,
    source,
    standard_input,
)
from falcon_fpga.errors import InvalidKeyError, InvalidSignatureError
from falcon_fpga.streams import Stream

ENCODINGS: dict[str, Callable[[bytes], bytes]] = {
    "raw": bytes,
    "hex": lambda data: data.hex().encode() + b"\n",
    "base64": lambda data: base64.b64encode(data) + b"\n",
}
_READ_BYTES = 1 << 18


def keygen(args: argparse.Namespace) -> Report:
    """generate a key pair"""
    _check_files(args, inputs={}, outputs={"--key": args.key, "--pub": args.pub})
    with Progress("generating a key"), open_accelerator(args) as hw:
        pair = hw.generate_keypair(args.degree)
        cycles = hw.last_cycles
    _write(args, {args.key: pair.private_key, args.pub: pair.public_key}, private=args.key)
    line = (
        f"Falcon-{args.degree} private key in {_place(args.key)}, "
        f"public key in {_place(args.pub)}{cycles_note(cycles)}"
    )
    return Report(
        [line], {"degree": args.degree, "key": args.key, "pub": args.pub, "cycles": cycles}
    )


def sign(args: argparse.Namespace) -> Report:
    """sign a file"""
    _check_files(args, {"--key": args.key, "--in": args.message}, {"--out": args.out})
    private_key = files.read_private_key(source(args.key))
    with (
        _open_message(args.message) as message,
        Progress("signing") as progress,
        open_accelerator(args) as hw,
    ):
        with _blaming(args.key):
            signer = hw.load_key(private_key)
        stream = signer.sign_stream(args.format)
        message_bytes = _feed(stream, message, progress)
        signature = stream.final()
        cycles = hw.last_cycles
    _write(args, {args.out: signature})
    line = (
        f"Falcon-{signer.degree} signature ({args.format}, {len(signature):,} bytes) "
        f"in {_place(args.out)}{cycles_note(cycles)}"
    )
    facts = {"degree": signer.degree, "format": args.format, "out": args.out, "cycles": cycles}
    return Report([line], facts | {"message_bytes": message_bytes, "bytes": len(signature)})


def verify(args: argparse.Namespace) -> Report:
    """verify a file's signature"""
    _check_files(args, {"--pub": args.pub, "--in": args.message, "--sig": args.sig}, outputs={})
    public_key = files.read_public_key(source(args.pub))
    signature = files.read_signature(source(args.sig))
    degree, signature_degree = files.key_degree(public_key), files.signature_degree(signature)
    if signature_degree not in (None, degree):
        raise files.FileFormatError(
            f"{_name(args.sig)} is a Falcon-{signature_degree} signature, "
            f"but {_name(args.pub)} is a Falcon-{degree} key"
        )
    with (
        _open_message(args.message) as message,
        Progress("verifying") as progress,
        open_accelerator(args) as hw,
    ):
        reason = None
        try:
            with _blaming(args.pub):
                stream = hw.verify_stream(public_key, signature, args.format)
                _feed(stream, message, progress)
                stream.check()
        except InvalidSignatureError as error:
            reason = str(error)
        cycles = hw.last_cycles
    verdict = f"valid Falcon-{degree} signature" if reason is None else f"INVALID: {reason}"
    facts = {"valid": reason is None, "reason": reason, "degree": degree, "cycles": cycles}
    return Report([verdict + cycles_note(cycles)], facts, 0 if reason is None else 1)


def _name(name: str) -> str:
    return "standard input" if name == STANDARD_STREAM else name


def _place(name: str) -> str:
    return "standard output" if name == STANDARD_STREAM else name


def _check_files(args: argparse.Namespace, inputs: dict[str, str], outputs: dict[str, str]) -> None:
    """Refuses, before any work, files that would get in each other's way."""
    for group, stream in ((inputs, "input"), (outputs, "output")):
        if len(flags := [flag for flag, name in group.items() if name == STANDARD_STREAM]) > 1:
            raise UsageError(f"{flags[0]} and {flags[1]} cannot both be standard {stream}")
    earlier = dict(inputs)
    for flag, name in outputs.items():
        if name == STANDARD_STREAM:
            if sys.stdout is None:
                raise UsageError("standard output is closed")
            if args.encoding == "raw" and sys.stdout.isatty():
                raise UsageError(f"{flag} - would put raw bytes on a terminal; add --encoding hex")
            continue
        for other_flag, other in earlier.items():
            same = other != STANDARD_STREAM and os.path.realpath(other) == os.path.realpath(name)
            if same and not Path(name).is_char_device():
                raise UsageError(f"{flag} and {other_flag} are the same file, {name}")
        files.check_writable(Path(name), force=args.force)
        earlier[flag] = name


def _write(
    args: argparse.Namespace, contents: dict[str, bytes], private: str | None = None
) -> None:
    encoded = {name: ENCODINGS[args.encoding](data) for name, data in contents.items()}
    for_stdout = encoded.pop(STANDARD_STREAM, b"")
    outputs = (files.Output(Path(name), data, name == private) for name, data in encoded.items())
    files.write_files(*outputs, force=args.force)
    if for_stdout:
        sys.stdout.buffer.write(for_stdout)
        sys.stdout.buffer.flush()


def _open_message(name: str) -> contextlib.AbstractContextManager[BinaryIO]:
    if name == STANDARD_STREAM:
        return contextlib.nullcontext(standard_input())
    return Path(name).open("rb")


def _feed(stream: Stream, message: BinaryIO, progress: Progress) -> int:
    size, done, activity = os.fstat(message.fileno()).st_size, 0, progress.status
    while piece := message.read(_READ_BYTES):
        stream.update(piece)
        done += len(piece)
        total = f" of {size / 1e6:,.1f}" if size >= done else ""
        progress.status = f"{activity}: {done / 1e6:,.1f}{total} MB"
    return done


@contextlib.contextmanager
def _blaming(key_file: str) -> Iterator[None]:
    try:
        yield
    except InvalidKeyError as error:
        raise InvalidKeyError(f"{_name(key_file)}: {error}") from None
