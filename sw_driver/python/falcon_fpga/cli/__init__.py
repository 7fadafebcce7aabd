"""The `falcon-fpga` command. To start quickly, it imports what only some runs need when they do."""

import argparse
import contextlib
import os
import sys
from collections.abc import Sequence
from typing import TextIO

from falcon_fpga._native import forbid_core_dumps
from falcon_fpga.backends import default_backend
from falcon_fpga.cli import options, places
from falcon_fpga.cli.console import Report, UsageError, describe, say
from falcon_fpga.errors import FalconError
from falcon_fpga.files import FileFormatError

EXIT_ERROR = 2
EXIT_INTERRUPTED = 130


def _run(args: argparse.Namespace) -> int:
    if args.json:
        import json
    backend = args.backend.partition(":")[0]
    header, stream = {"command": args.command, "backend": backend}, sys.stdout
    try:
        args.files = [each for each in args.files if getattr(args, each.attribute) is not None]
        if args.command == "keygen":
            args.encrypt |= args.passphrase_file is not None
            args.encoding = args.encoding or ("pem" if args.encrypt else "raw")
        if places.name_standard_streams(args):
            stream = sys.stderr
        places.check(args)
        report: Report = args.run(args)
        lines = [f"backend: {backend}"] * report.names_backend + report.lines
        say(stream, json.dumps({**header, **report.facts}) if args.json else "\n".join(lines))
        return report.exit_status
    except (FalconError, FileFormatError, UsageError, OSError, MemoryError) as error:
        cause = describe(error)
    if args.json:
        with contextlib.suppress(OSError):
            say(stream, json.dumps(header | {"error": cause}))
    if not args.json or stream is not sys.stderr:
        say(sys.stderr, f"falcon-fpga ({backend}): {cause}")
    return EXIT_ERROR


def _flushed(stream: TextIO | None) -> bool:
    """Drops what cannot be written, or Python would try again as it ends, and exit with 120."""
    try:
        say(stream, "", end="")
    except OSError:
        if stream is not None:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return False
    return True


def main(argv: Sequence[str] | None = None) -> int:
    defaults = argparse.Namespace(backend=default_backend(), json=False, timeout=None)
    defaults.skip_verify_after_sign = False
    status, last_words = EXIT_ERROR, ""
    try:
        if argv is None:  # the process is ours, and may hold secret messages, or keys on the model
            # GUARD: no_core_dump
            forbid_core_dumps()
        status = _run(options.parser().parse_args(argv, defaults))
    except SystemExit:  # from --help, --version or a wrong option
        if all([_flushed(sys.stdout), _flushed(sys.stderr)]):
            raise
    except KeyboardInterrupt:
        status, last_words = EXIT_INTERRUPTED, "falcon-fpga: interrupted\n"
    except MemoryError:
        last_words = "falcon-fpga: out of memory\n"
    except Exception:  # Python's own status for these, 1, would read as "invalid signature"
        import traceback

        last_words = traceback.format_exc()
    with contextlib.suppress(OSError):
        say(sys.stderr, last_words, end="")
    _flushed(sys.stdout)
    _flushed(sys.stderr)
    return status
