"""The commands and options of `falcon-fpga`."""

import argparse
import contextlib
from collections.abc import Callable
from typing import Any

import falcon_fpga
from falcon_fpga import files
from falcon_fpga._native import DEGREES, FORMATS, SCHEME_NAMES
from falcon_fpga.cli import checks, signing, verifying
from falcon_fpga.cli.console import Report
from falcon_fpga.cli.parser import StrictParser
from falcon_fpga.cli.places import FileOption
from falcon_fpga.known_answers import OPERATIONS

_EPILOG = (
    "A FILE of - is standard input or output. Keys and signatures are read as raw bytes, hex or "
    "base64; keys also from PEM, DER, certificates and OpenSSH's files. "
    "Exit status: 0 success or valid, 1 invalid or a wrong answer, 2 error."
)


def _positive(
    command: argparse.ArgumentParser, flag: str, kind: type[float], text: str, **more: Any
) -> None:
    def convert(given: str) -> float:
        with contextlib.suppress(ValueError):
            if 0 < (value := kind(given)) < float("inf"):
                return value
        raise argparse.ArgumentTypeError(f"'{given}' is not a positive number")

    command.add_argument(flag, type=convert, metavar="N" if kind is int else "S", help=text, **more)


def _operations(text: str) -> list[str]:
    names = text.split(",")
    if not set(names) <= set(OPERATIONS):
        raise argparse.ArgumentTypeError(f"'{text}' is not a list of {', '.join(OPERATIONS)}")
    return names


def _file(
    command: argparse.ArgumentParser, flag: str, text: str, *, output: bool = False, **more: Any
) -> None:
    """A command's inputs are added before its outputs."""
    more.setdefault("required", True)
    added = command.add_argument(flag, metavar="FILE", help=text, **more)
    option = FileOption(flag, added.dest, output)
    command.set_defaults(files=[*command.get_default("files"), option])


def _passphrase(command: argparse.ArgumentParser, *, encrypts: bool) -> None:
    _file(
        command, "--passphrase-file", "has it as its first line; else it is asked", required=False
    )
    if encrypts:
        command.add_argument("--encrypt", action="store_true", help="the key that is written")


def _messages(command: argparse.ArgumentParser, text: str) -> None:
    command.add_argument("names", nargs="*", metavar="FILE", help=text)
    _file(command, "--in", "or one message, of any size", dest="message", required=False)


def _scheme(command: argparse.ArgumentParser) -> None:
    command.add_argument("--scheme", choices=SCHEME_NAMES, default="falcon", help="default: falcon")


def keys(args: argparse.Namespace) -> Report:
    """list or create the keys that a server holds"""
    from falcon_fpga.cli.keys import run

    return run(args)


def parser() -> argparse.ArgumentParser:
    # Suppressed defaults let these options stand before or after the command.
    common = StrictParser(add_help=False, argument_default=argparse.SUPPRESS)
    common.add_argument(
        "--backend",
        metavar="B",
        help="model, rtl, pynq, uio, xrt or server, with any settings after a colon "
        "(default: $FALCON_FPGA_BACKEND, else pynq on a PYNQ board; else model, "
        "but never for your private keys)",
    )
    common.add_argument("--json", action="store_true", help="report as one JSON object")
    _positive(common, "--timeout", float, "seconds to wait for each job")
    writing = StrictParser(add_help=False)
    writing.add_argument("--force", action="store_true", help="overwrite existing files")

    top = StrictParser(
        prog="falcon-fpga",
        description="Falcon and SOLMAE signatures on an FPGA, its simulation or its C model.",
        epilog=_EPILOG,
        parents=[common],
    )
    top.add_argument("--version", action="version", version=falcon_fpga.__version__)
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(
        run: Callable[[argparse.Namespace], Report], *parents: StrictParser
    ) -> argparse.ArgumentParser:
        texts: dict[str, Any] = {"help": run.__doc__, "description": run.__doc__, "epilog": _EPILOG}
        added = commands.add_parser(run.__name__, parents=[common, *parents], **texts)
        added.set_defaults(run=run, files=[])
        return added

    keygen = command(signing.keygen, writing)
    keygen.add_argument("--degree", type=int, choices=DEGREES, default=512, help="default: 512")
    _scheme(keygen)
    _passphrase(keygen, encrypts=True)
    _file(keygen, "--key", "where the private key goes, with mode 0600", output=True)
    _file(keygen, "--pub", "where the public key goes", output=True)
    keygen.add_argument("--encoding", choices=files.KEY_ENCODINGS, help="default: raw, or pem")

    sign = command(signing.sign, writing)
    _file(sign, "--key", "the private key, or falcon-fpga:NAME for a server's")
    _passphrase(sign, encrypts=False)
    _messages(sign, "each is signed into FILE.sig")
    _file(sign, "--out", "where that one's signature goes", output=True, required=False)
    sign.add_argument("--encoding", choices=files.ENCODINGS, default="raw", help="default: raw")
    sign.add_argument("--format", choices=FORMATS, help="default: compressed, or the key's own")
    unchecked = "release the signature unchecked, as a design without a verifier must"
    sign.add_argument("--skip-verify-after-sign", action="store_true", help=unchecked)

    verify = command(verifying.verify)
    _file(verify, "--pub", "the public key, or its certificate")
    _messages(verify, "each is checked against FILE.sig")
    _file(verify, "--sig", "that one's signature", required=False)
    verify.add_argument("--format", choices=FORMATS, help="accept only this format")

    convert = command(signing.convert, writing)
    _file(convert, "--in", "a key, a certificate or a signature", dest="original")
    _passphrase(convert, encrypts=True)
    _file(convert, "--out", "where it goes; a private key gets mode 0600", output=True)
    convert.add_argument("--to", required=True, choices=files.KEY_ENCODINGS, dest="encoding")
    convert.add_argument("--public", action="store_true", help="write only the public key")

    kat = command(checks.kat)
    kat.set_defaults(files=[FileOption("FILE.rsp", "file", is_output=False)])
    kat.add_argument("file", metavar="FILE.rsp")
    _positive(kat, "--count", int, "only the first N vectors")
    kinds = "any of keygen, sign and verify (default: all that have a core)"
    kat.add_argument("--ops", type=_operations, nargs="+", metavar="OP", help=kinds)

    bench = command(checks.bench)
    bench.add_argument("--degree", type=int, choices=DEGREES, help="default: all of the design's")
    _scheme(bench)
    _positive(bench, "--batch", int, "its length (default: 512, or 256 at 1024; a few on rtl)")
    _positive(bench, "--seconds", float, "to repeat each operation for (default: 1)", default=1.0)

    info = command(checks.info)
    info.add_argument("--self-test", action="store_true", help="run a known answer on every core")
    statistics = "print only the server's statistics, in Prometheus's text format"
    info.add_argument("--prometheus", action="store_true", help=statistics)

    actions = command(keys).add_subparsers(dest="action", required=True, metavar="ACTION")
    actions.add_parser("list", parents=[common], help="show those that this user may use")
    create = actions.add_parser("create", parents=[common], help="generate one inside the server")
    create.add_argument("name", metavar="NAME", help="1 to 64 letters, digits, '.', '_' and '-'")
    create.add_argument("--degree", type=int, choices=DEGREES, default=512, help="default: 512")
    _scheme(create)
    return top
