"""The commands keygen, sign and convert. A function's docstring is its help text."""

import argparse
from pathlib import Path

from falcon_fpga import files
from falcon_fpga.cli import key_options, messages, places
from falcon_fpga.cli.console import (
    Progress,
    Report,
    UsageError,
    cycles_note,
    describe,
    line_about,
    open_accelerator,
)
from falcon_fpga.errors import FalconError
from falcon_fpga.files import Key


def keygen(args: argparse.Namespace) -> Report:
    """generate a key pair"""
    files.check_encoding(args.encoding, args.scheme)
    passphrase = key_options.new_passphrase(args) if args.encrypt else None
    with Progress("generating a key"), open_accelerator(args) as hw:
        pair = hw.generate_keypair(args.degree, scheme=args.scheme)
        cycles = hw.last_cycles
    private, public = Key(pair.private_key, pair.public_key), Key(None, pair.public_key)
    places.write(args, (args.key, private), (args.pub, public), passphrase=passphrase)
    line = (
        f"{private.description}{', encrypted,' * args.encrypt} in {places.shown(args.key, True)}, "
        f"public key in {places.shown(args.pub, True)}{cycles_note(cycles)}"
    )
    facts = {"degree": args.degree, "key": args.key, "pub": args.pub, "cycles": cycles}
    return Report([line], facts | {"scheme": args.scheme, "encrypted": args.encrypt})


def sign(args: argparse.Namespace) -> Report:
    """sign a file, or many"""
    if messages.are_listed(args, "out"):
        return _sign_listed(args)
    key = key_options.private_key(args)
    with (
        places.open_input(args.message) as message,
        Progress("signing") as progress,
        open_accelerator(args) as hw,
    ):
        signer, format = key_options.load(args, hw, key)
        stream = signer.sign_stream(format)
        message_bytes = messages.feed(stream, message, progress)
        signature = stream.final()
        cycles = hw.last_cycles
    places.write(args, (args.out, signature))
    line = (
        f"{files.algorithm_name(key.standard)} signature ({format}, {len(signature):,} bytes) "
        f"in {places.shown(args.out, True)}{cycles_note(cycles)}"
    )
    facts = {"degree": signer.degree, "format": format, "out": args.out, "cycles": cycles}
    return Report([line], facts | {"message_bytes": message_bytes, "bytes": len(signature)})


def _sign_listed(args: argparse.Namespace) -> Report:
    places.check_listed(args, {name: f"{name}.sig" for name in args.names})
    key, lines, results = key_options.private_key(args), [], []
    with Progress("signing") as progress, open_accelerator(args) as hw:
        signer, format = key_options.load(args, hw, key)
        for batch in messages.in_batches(list(dict.fromkeys(args.names)), progress):
            small = {name: content for name, content in batch.items() if content is not None}
            made = dict(zip(small, signer.sign_many(small.values(), format), strict=True))
            for name in batch:
                out, error = f"{name}.sig", None
                try:
                    places.write(
                        args, (out, made.get(name) or signer.sign_file(Path(name), format))
                    )
                except OSError as failure:
                    if isinstance(failure, FalconError):  # the device's, not the file's
                        raise
                    error = describe(failure)
                lines.append(line_about(name, f"ERROR: {error}" if error else f"signed in {out}"))
                results.append({"file": name, "out": None if error else out, "error": error})
    facts = {"degree": signer.degree, "format": format, "files": results}
    return Report(lines, facts, 2 if any(result["error"] for result in results) else 0)


def convert(args: argparse.Namespace) -> Report:
    """write a key or a signature in another form"""
    wanted = files.PUBLIC_KEY if args.public else files.PRIVATE_KEY | files.OR_NAME
    content = key_options.read(args, args.original, wanted | files.OR_OTHER)
    if isinstance(content, Key):
        files.check_encoding(args.encoding, files.key_scheme(content.standard))
    if isinstance(content, Key) and content.private_key:
        with Progress("loading the key"), open_accelerator(args) as hw:
            with key_options.blaming(args.original):
                public_key = files.load_key(hw, content).public_key
            content = Key(None if args.public else content.private_key, public_key, content.padded)
    elif isinstance(content, bytes) and args.public:
        raise files.FileFormatError(f"{places.shown(args.original)} is a signature, not a key")
    is_private = isinstance(content, Key) and bool(content.private_key)
    if args.encrypt and not is_private:
        raise UsageError("only a private key can be encrypted")
    # GUARD: unused_passphrase
    if is_private and args.passphrase_file and args.passphrase is None and not args.encrypt:
        raise UsageError("this key has no passphrase; to give it one, add --encrypt")
    passphrase = None
    if args.encrypt:  # a pipe gives its line only once
        passphrase = (args.passphrase_file and args.passphrase) or key_options.new_passphrase(args)
    places.write(args, (args.out, content), passphrase=passphrase)
    what = content.description if isinstance(content, Key) else "signature"
    protection = ", encrypted" if args.encrypt else ", not encrypted" * is_private
    line = f"{what} in {places.shown(args.out, True)} ({args.encoding}{protection})"
    facts = {"content": what, "out": args.out, "to": args.encoding, "encrypted": args.encrypt}
    return Report([line], facts)
