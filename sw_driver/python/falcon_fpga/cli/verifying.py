"""The command verify, whose docstring is its help text."""

import argparse
from typing import BinaryIO

from falcon_fpga import files
from falcon_fpga._native import PADDED_BYTES, signature_form
from falcon_fpga.accelerator import Accelerator
from falcon_fpga.cli import key_options, messages, places
from falcon_fpga.cli.console import (
    Progress,
    Report,
    cycles_note,
    describe,
    line_about,
    open_accelerator,
)
from falcon_fpga.errors import FalconError, InvalidSignatureError


def verify(args: argparse.Namespace) -> Report:
    """verify a file's signature, or many"""
    are_listed, key = messages.are_listed(args, "sig"), key_options.public_key(args)
    if are_listed:
        return _verify_listed(args, key)
    signature = _read_signature(args, key, args.sig)
    with (
        places.open_input(args.message) as message,
        Progress("verifying") as progress,
        open_accelerator(args) as hw,
    ):
        reason = _objection(args, hw, key, signature, message, progress)
        cycles = hw.last_cycles
    facts = {"valid": reason is None, "reason": reason, "degree": files.key_degree(key)}
    line = _verdict(key, reason) + cycles_note(cycles)
    return Report([line], facts | {"cycles": cycles}, 0 if reason is None else 1)


def _verify_listed(args: argparse.Namespace, key: bytes) -> Report:
    names = list(dict.fromkeys(args.names))
    reasons: dict[str, str | None] = {}
    errors: dict[str, str] = {}
    with Progress("verifying") as progress, open_accelerator(args) as hw:
        for batch in messages.in_batches(names, progress):
            signatures = {}
            for name in batch:
                try:
                    signatures[name] = _read_signature(args, key, f"{name}.sig")
                except (OSError, files.FileFormatError) as error:
                    errors[name] = describe(error)
            small = {n: (key, m, s) for n, s in signatures.items() if (m := batch[n]) is not None}
            with key_options.blaming(args.pub):
                valid = dict(zip(small, hw.verify_many(small.values(), args.format), strict=True))
            for name, signature in signatures.items():
                if valid.get(name):
                    reasons[name] = None
                    continue
                try:  # only a call of its own tells why a signature is invalid
                    with places.open_input(name) as message:
                        reasons[name] = _objection(args, hw, key, signature, message, Progress(""))
                except OSError as error:
                    if isinstance(error, FalconError):  # the device's, not the file's
                        raise
                    errors[name] = describe(error)
    verdicts = {
        n: _verdict(key, reasons[n]) if n in reasons else f"ERROR: {errors[n]}" for n in names
    }
    results = [
        {
            "file": n,
            "valid": not reasons.get(n, True),
            "reason": reasons.get(n),
            "error": errors.get(n),
        }
        for n in names
    ]
    lines = [line_about(*each) for each in verdicts.items()]
    status = 1 if any(reasons.values()) else 2 if errors else 0
    return Report(lines, {"degree": files.key_degree(key), "files": results}, status)


def _read_signature(args: argparse.Namespace, key: bytes, place: str) -> bytes:
    signature = files.read_signature(places.source(place))
    degree, form, _ = signature_form(signature)
    if degree not in (0, files.key_degree(key)):
        raise files.FileFormatError(
            f"{places.shown(place)} is {form}, "
            f"but {places.shown(args.pub)} is a {files.algorithm_name(key)} key"
        )
    return signature


def _objection(
    args: argparse.Namespace,
    hw: Accelerator,
    key: bytes,
    signature: bytes,
    message: BinaryIO,
    progress: Progress,
) -> str | None:
    """The core's reason to refuse the signature, and what its form suggests."""
    try:
        with key_options.blaming(args.pub), hw.verify_stream(key, signature, args.format) as stream:
            messages.feed(stream, message, progress)
            stream.check()
    except InvalidSignatureError as error:
        reason = str(error)
    else:
        return None
    if files.key_scheme(key) != "falcon":
        return reason
    if found := signature_form(signature)[2]:
        return f"this is {found}"
    if len(signature) == PADDED_BYTES[files.key_degree(key)] and "key and message" in reason:
        return f"{reason}; if an FN-DSA library made it, it cannot be valid as Falcon"
    return reason


def _verdict(key: bytes, reason: str | None) -> str:
    return f"INVALID: {reason}" if reason else f"valid {files.algorithm_name(key)} signature"
