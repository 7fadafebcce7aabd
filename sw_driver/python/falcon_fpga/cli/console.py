"""What the commands share: their report, and progress on standard error."""

import argparse
import contextlib
import sys
import threading
import time
from collections.abc import Mapping
from typing import NamedTuple, TextIO

from falcon_fpga.accelerator import Accelerator


class UsageError(Exception):
    """The options contradict each other."""


class Report(NamedTuple):
    lines: list[str]
    facts: Mapping[str, object]  # the same, for --json
    exit_status: int = 0
    names_backend: bool = True  # in a line before the others


def open_accelerator(args: argparse.Namespace) -> Accelerator:
    checks = not args.skip_verify_after_sign
    return Accelerator(args.backend, timeout=args.timeout, verify_after_sign=checks)


def open_for_test_keys(args: argparse.Namespace) -> Accelerator:
    """Keys that protect nothing may go to any backend, and sign where there is no verifier."""
    hw = Accelerator(str(args.backend), timeout=args.timeout)
    if hw.info.verifiers or not hw.info.signers:
        return hw
    hw.close()
    return Accelerator(str(args.backend), timeout=args.timeout, verify_after_sign=False)


def say(stream: TextIO | None, text: str, end: str = "\n") -> None:
    """Prints at once, also a file name that the locale cannot spell. None is a closed stream."""
    if stream is not None:
        encoding = stream.encoding or "utf-8"
        stream.write(text.encode(encoding, "backslashreplace").decode(encoding) + end)
        stream.flush()


def describe(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, OSError) and error.strerror and error.filename:
        return f"{error.filename2 or error.filename}: {error.strerror}"
    return str(error)


def line_about(name: str, text: str) -> str:
    """One line, whatever a file's name holds, so that it cannot pass for another's verdict."""
    line = f"{name}: {text}"
    return line if line.isprintable() else repr(line)[1:-1]


def cycles_note(cycles: int | None) -> str:
    return "" if cycles is None else f" ({cycles:,} cycles)"


class Progress:
    """Shows `status` and the time while a block runs, from a thread, since one job can be long.

    A terminal gets one line that is redrawn, a log a new line now and then, a short run nothing.
    """

    TERMINAL_SECONDS = 0.5
    LOG_SECONDS = 5.0

    def __init__(self, status: str) -> None:
        self.status = status
        self._finished = threading.Event()
        self._thread = threading.Thread(target=self._show, daemon=True)

    def __enter__(self) -> "Progress":
        with contextlib.suppress(RuntimeError):  # no memory for a thread: go on without progress
            self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._finished.set()
        if self._thread.is_alive():
            self._thread.join()

    def _show(self) -> None:
        start, on_terminal = time.monotonic(), bool(sys.stderr and sys.stderr.isatty())
        clear_line, end = ("\r\033[K", "") if on_terminal else ("", "\n")
        line, interval = "", self.TERMINAL_SECONDS if on_terminal else self.LOG_SECONDS
        with contextlib.suppress(OSError, MemoryError):  # the work matters more than this
            while not self._finished.wait(interval):
                line = f"{clear_line}{self.status} [{time.monotonic() - start:.0f} s]"
                say(sys.stderr, line, end)
            if line:
                say(sys.stderr, clear_line, "")
