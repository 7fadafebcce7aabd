"""What an option that takes a key can mean: a file, perhaps encrypted, or a server's key."""

import argparse
import contextlib
import select
from collections.abc import Iterator
from pathlib import Path
from typing import cast

from falcon_fpga import files
from falcon_fpga._native import Signer
from falcon_fpga.accelerator import Accelerator
from falcon_fpga.cli import places
from falcon_fpga.cli.console import UsageError, open_accelerator
from falcon_fpga.errors import InvalidKeyError

_NAME_PREFIX, _TERMINAL = "falcon-fpga:", Path("/dev/tty")


def read(args: argparse.Namespace, place: str, flags: int) -> files.Key | bytes:
    """Leaves in `args.passphrase` the one that the file has needed, or None."""

    def passphrase() -> bytes:
        args.passphrase = found = _passphrase(args, f"Passphrase of {places.shown(place)}: ")
        return found

    def derive(private_key: bytes) -> bytes:
        with open_accelerator(args) as hw:
            return hw.public_key_from_private(private_key)

    args.passphrase = None
    if not place.startswith(_NAME_PREFIX):
        source = places.source(place)
        return files.read(source, flags, derive, passphrase if "passphrase_file" in args else None)
    with open_accelerator(args) as hw, hw.open_key(name := place[len(_NAME_PREFIX) :]) as signer:
        key = files.NamedKey(name, signer.public_key, signer.format == "padded")
    return files.Key(*key) if flags & files.PUBLIC_KEY else key


def public_key(args: argparse.Namespace) -> bytes:
    return cast(files.Key, read(args, args.pub, files.PUBLIC_KEY)).standard


def private_key(args: argparse.Namespace) -> files.Key:
    return cast(files.Key, read(args, args.key, files.PRIVATE_KEY | files.OR_NAME))


def load(args: argparse.Namespace, hw: Accelerator, key: files.Key) -> tuple[Signer, str]:
    """With the format to sign in."""
    with blaming(args.key):
        signer = files.load_key(hw, key)
    is_padded = key.padded or signer.scheme == "solmae"
    return signer, args.format or ("padded" if is_padded else "compressed")


@contextlib.contextmanager
def blaming(key_file: str) -> Iterator[None]:
    try:
        yield
    except InvalidKeyError as error:
        raise InvalidKeyError(f"{places.shown(key_file)}: {error}") from None


def new_passphrase(args: argparse.Namespace) -> bytes:
    if args.encoding in files.ENCODINGS:
        raise UsageError(f"only pem and der can be encrypted, not {args.encoding}")
    found = _passphrase(args, "New passphrase: ")
    if not found:
        raise UsageError("the passphrase is empty")
    if args.passphrase_file is None and _passphrase(args, "The same again: ") != found:
        raise UsageError("the two passphrases differ")
    return found


def _passphrase(args: argparse.Namespace, prompt: str) -> bytes:
    """getpass would leave copies of it behind."""
    if (name := args.passphrase_file) is not None:
        return files.read_passphrase("/dev/stdin" if name == places.STANDARD_STREAM else name)
    import termios

    try:
        terminal = _TERMINAL.open("r+b", buffering=0)
    except OSError:
        raise UsageError("no terminal to ask for a passphrase; give --passphrase-file") from None
    with terminal:
        before, quiet = termios.tcgetattr(terminal), termios.tcgetattr(terminal)
        quiet[3] &= ~termios.ECHO
        try:
            termios.tcsetattr(terminal, termios.TCSAFLUSH, quiet)
            terminal.write(prompt.encode(errors="backslashreplace"))
            # A Ctrl-C that came just before a blocking read would not end it.
            while not select.select([terminal], [], [], 0.05)[0]:
                pass
            return files.read_passphrase(_TERMINAL)
        finally:
            termios.tcsetattr(terminal, termios.TCSAFLUSH, before)
            terminal.write(b"\n")
