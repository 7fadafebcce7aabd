"""The `falcon-fpga` command."""

from __future__ import annotations

import argparse
import json
import math
import sys
import traceback
from collections.abc import Callable, Sequence

import falcon_fpga
from falcon_fpga.backends import default_backend
from falcon_fpga.cli import checks, signing
from falcon_fpga.cli.console import STANDARD_STREAM, Report, UsageError
from falcon_fpga.files import FileFormatError
from falcon_fpga.known_answers import OPERATIONS

EXIT_ERROR = 2
EXIT_INTERRUPTED = 130
_FORMATS = ("compressed", "padded", "ct")
_EPILOG = (
    "A FILE of - is standard input or output. Keys and signatures are read as raw bytes, hex or "
    "base64. Exit status: 0 success or valid, 1 invalid or a wrong answer, 2 error."
)


def _positive(kind: Callable[[str], float]) -> Callable[[str], float]:
    def convert(text: str) -> float:
        try:
            if 0 < (value := kind(text)) < math.inf:
                return value
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive number")

    return convert


def _operations(text: str) -> list[str]:
    names = text.split(",")
    if not set(names) <= set(OPERATIONS):
        raise argparse.ArgumentTypeError(f"'{text}' is not a list of {', '.join(OPERATIONS)}")
    return names


def _parser() -> argparse.ArgumentParser:
    # Suppressed defaults let these options stand before or after the command.
    common = argparse.ArgumentParser(add_help=False, argument_default=argparse.SUPPRESS)
    common.add_argument(
        "--backend",
        metavar="B",
        help="model, rtl, pynq, uio or xrt, with any settings after a colon "
        "(default: $FALCON_FPGA_BACKEND, else pynq on a PYNQ board, else model)",
    )
    common.add_argument("--json", action="store_true", help="report as one JSON object")
    common.add_argument(
        "--timeout", type=_positive(float), metavar="S", help="seconds to wait for each job"
    )
    writing = argparse.ArgumentParser(add_help=False)
    writing.add_argument("--force", action="store_true", help="overwrite existing files")
    writing.add_argument(
        "--encoding", choices=signing.ENCODINGS, default="raw", help="of the output (default: raw)"
    )

    parser = argparse.ArgumentParser(
        prog="falcon-fpga",
        description="Falcon-512 and Falcon-1024 on an FPGA, its simulation or its C model.",
        epilog=_EPILOG,
        parents=[common],
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=falcon_fpga.__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(
        run: Callable[[argparse.Namespace], Report], *parents: argparse.ArgumentParser
    ) -> argparse.ArgumentParser:
        added = commands.add_parser(
            run.__name__,
            help=run.__doc__,
            description=run.__doc__,
            epilog=_EPILOG,
            parents=[common, *parents],
            allow_abbrev=False,
        )
        added.set_defaults(run=run)
        return added

    def file(to: argparse.ArgumentParser, flag: str, text: str, dest: str | None = None) -> None:
        to.add_argument(flag, required=True, metavar="FILE", help=text, dest=dest)

    keygen = command(signing.keygen, writing)
    keygen.add_argument("--degree", type=int, choices=(512, 1024), default=512, help="default: 512")
    file(keygen, "--key", "where the private key goes, with mode 0600")
    file(keygen, "--pub", "where the public key goes")

    sign = command(signing.sign, writing)
    file(sign, "--key", "the private key")
    file(sign, "--in", "the message, of any size", "message")
    file(sign, "--out", "where the detached signature goes")
    sign.add_argument("--format", choices=_FORMATS, default=_FORMATS[0], help="default: compressed")

    verify = command(signing.verify)
    file(verify, "--pub", "the public key")
    file(verify, "--in", "the message, of any size", "message")
    file(verify, "--sig", "the detached signature")
    verify.add_argument("--format", choices=_FORMATS, help="accept only this format")

    kat = command(checks.kat)
    kat.add_argument("file", metavar="FILE.rsp")
    kat.add_argument("--count", type=_positive(int), metavar="N", help="only the first N vectors")
    kat.add_argument(
        "--ops",
        type=_operations,
        nargs="+",
        metavar="OP",
        help="any of keygen, sign and verify (default: all that have a core)",
    )

    bench = command(checks.bench)
    bench.add_argument("--degree", type=int, choices=(512, 1024), help="default: both")
    bench.add_argument(
        "--seconds",
        type=_positive(float),
        default=1.0,
        metavar="S",
        help="how long to repeat each operation (default: 1)",
    )

    info = command(checks.info)
    info.add_argument("--self-test", action="store_true", help="run a known answer on every core")
    return parser


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror and error.filename:
        return f"{error.filename2 or error.filename}: {error.strerror}"
    return str(error)


def main(argv: Sequence[str] | None = None) -> int:
    defaults = argparse.Namespace(backend=default_backend(), json=False, timeout=None)
    args = _parser().parse_args(argv, defaults)
    outputs = {"keygen": ("key", "pub"), "sign": ("out",)}.get(args.command, ())
    data_on_stdout = any(getattr(args, name) == STANDARD_STREAM for name in outputs)
    stream = sys.stderr if data_on_stdout else sys.stdout
    backend = args.backend.partition(":")[0]
    header = {"command": args.command, "backend": backend}
    try:
        report: Report = args.run(args)
        if args.json:
            print(json.dumps({**header, **report.facts}), file=stream, flush=True)
        else:
            print(f"backend: {backend}", *report.lines, sep="\n", file=stream, flush=True)
        return report.exit_status
    except KeyboardInterrupt:
        print("falcon-fpga: interrupted", file=sys.stderr)
        return EXIT_INTERRUPTED
    except (falcon_fpga.FalconError, FileFormatError, UsageError, OSError) as error:
        if args.json and not isinstance(error, BrokenPipeError):
            print(json.dumps(header | {"error": _describe(error)}), file=stream)
        if not args.json or stream is not sys.stderr:
            print(f"falcon-fpga ({backend}): {_describe(error)}", file=sys.stderr)
    except Exception:  # Python's own status for these, 1, would read as "invalid signature"
        traceback.print_exc()
    return EXIT_ERROR
