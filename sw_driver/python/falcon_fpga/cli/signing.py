"""The commands keygen, sign, verify and convert. A function's docstring is its help text."""

import argparse
import contextlib
import os
from collections.abc import Callable, Iterator
from typing import BinaryIO

from falcon_fpga import files
from falcon_fpga._native import PADDED_BYTES, Stream, signature_form
from falcon_fpga.cli import places
from falcon_fpga.cli.console import Progress, Report, cycles_note, open_accelerator
from falcon_fpga.errors import InvalidKeyError, InvalidSignatureError
from falcon_fpga.files import Key
from falcon_fpga.files.sources import read_some

_READ_BYTES = 1 << 18


def keygen(args: argparse.Namespace) -> Report:
    """generate a key pair"""
    files.check_encoding(args.encoding, args.scheme)
    with Progress("generating a key"), open_accelerator(args) as hw:
        pair = hw.generate_keypair(args.degree, scheme=args.scheme)
        cycles = hw.last_cycles
    private, public = Key(pair.private_key, pair.public_key), Key(None, pair.public_key)
    places.write(args, (args.key, private), (args.pub, public))
    line = (
        f"{private.description} in {places.shown(args.key, True)}, "
        f"public key in {places.shown(args.pub, True)}{cycles_note(cycles)}"
    )
    facts = {"degree": args.degree, "key": args.key, "pub": args.pub, "cycles": cycles}
    return Report([line], facts | {"scheme": args.scheme})


def sign(args: argparse.Namespace) -> Report:
    """sign a file"""
    key = files.read_key(places.source(args.key), private=True)
    is_padded = key.padded or files.key_scheme(key.standard) == "solmae"
    format = args.format or ("padded" if is_padded else "compressed")
    with (
        places.open_input(args.message) as message,
        Progress("signing") as progress,
        open_accelerator(args) as hw,
    ):
        with _blaming(args.key):
            signer = files.load_key(hw, key)
        stream = signer.sign_stream(format)
        message_bytes = _feed(stream, message, progress)
        signature = stream.final()
        cycles = hw.last_cycles
    places.write(args, (args.out, signature))
    line = (
        f"{files.algorithm_name(key.standard)} signature ({format}, {len(signature):,} bytes) "
        f"in {places.shown(args.out, True)}{cycles_note(cycles)}"
    )
    facts = {"degree": signer.degree, "format": format, "out": args.out, "cycles": cycles}
    return Report([line], facts | {"message_bytes": message_bytes, "bytes": len(signature)})


def verify(args: argparse.Namespace) -> Report:
    """verify a file's signature"""
    public_key = files.read_public_key(places.source(args.pub), _deriver(args))
    signature = files.read_signature(places.source(args.sig))
    degree, algorithm = files.key_degree(public_key), files.algorithm_name(public_key)
    if signature_form(signature)[0] not in (0, degree):
        raise files.FileFormatError(
            f"{places.shown(args.sig)} is {signature_form(signature)[1]}, "
            f"but {places.shown(args.pub)} is a {algorithm} key"
        )
    with (
        places.open_input(args.message) as message,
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
            reason = _explain(str(error), public_key, signature)
        cycles = hw.last_cycles
    verdict = f"valid {algorithm} signature" if reason is None else f"INVALID: {reason}"
    facts = {"valid": reason is None, "reason": reason, "degree": degree, "cycles": cycles}
    return Report([verdict + cycles_note(cycles)], facts, 0 if reason is None else 1)


def convert(args: argparse.Namespace) -> Report:
    """write a key or a signature in another form"""
    content = files.read_any(places.source(args.original), not args.public, _deriver(args), None)
    if isinstance(content, Key):
        files.check_encoding(args.encoding, files.key_scheme(content.standard))
    if isinstance(content, Key) and content.private_key:
        with Progress("loading the key"), open_accelerator(args) as hw, _blaming(args.original):
            public_key = files.load_key(hw, content).public_key
        content = Key(None if args.public else content.private_key, public_key, content.padded)
    elif isinstance(content, bytes) and args.public:
        raise files.FileFormatError(f"{places.shown(args.original)} is a signature, not a key")
    places.write(args, (args.out, content))
    what = content.description if isinstance(content, Key) else "signature"
    line = f"{what} in {places.shown(args.out, True)} ({args.encoding})"
    return Report([line], {"content": what, "out": args.out, "to": args.encoding})


def _deriver(args: argparse.Namespace) -> Callable[[bytes], bytes]:
    def derive(private_key: bytes) -> bytes:
        with open_accelerator(args) as hw:
            return hw.public_key_from_private(private_key)

    return derive


def _explain(reason: str, public_key: bytes, signature: bytes) -> str:
    """Adds to the core's reason what the signature's form suggests."""
    if files.key_scheme(public_key) != "falcon":
        return reason
    if found := signature_form(signature)[2]:
        return f"this is {found}"
    is_padded = len(signature) == PADDED_BYTES[files.key_degree(public_key)]
    if is_padded and "key and message" in reason:
        return f"{reason}; if an FN-DSA library made it, it cannot be valid as Falcon"
    return reason


def _feed(stream: Stream, message: BinaryIO, progress: Progress) -> int:
    size, done, activity = os.fstat(message.fileno()).st_size, 0, progress.status
    while piece := read_some(message, _READ_BYTES):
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
        raise InvalidKeyError(f"{places.shown(key_file)}: {error}") from None
