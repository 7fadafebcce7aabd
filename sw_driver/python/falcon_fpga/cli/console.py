"""What the commands share: their report, their inputs, and progress on standard error."""

from __future__ import annotations

import argparse
import sys
import threading
import time
from collections.abc import Mapping
from typing import BinaryIO, NamedTuple

from falcon_fpga import files
from falcon_fpga.accelerator import Accelerator

STANDARD_STREAM = "-"


class UsageError(Exception):
    """The options contradict each other."""


class Report(NamedTuple):
    lines: list[str]
    facts: Mapping[str, object]  # the same, for --json
    exit_status: int = 0


def open_accelerator(args: argparse.Namespace) -> Accelerator:
    return Accelerator(args.backend, timeout=args.timeout)


def standard_input() -> BinaryIO:
    if sys.stdin is None:
        raise UsageError("standard input is closed")
    return sys.stdin.buffer


def source(name: str) -> files.Source:
    return standard_input() if name == STANDARD_STREAM else name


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

    def __enter__(self) -> Progress:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._finished.set()
        self._thread.join()

    def _show(self) -> None:
        start, on_terminal = time.monotonic(), sys.stderr.isatty()
        clear_line, end = ("\r\033[K", "") if on_terminal else ("", "\n")
        line = ""
        while not self._finished.wait(self.TERMINAL_SECONDS if on_terminal else self.LOG_SECONDS):
            line = f"{clear_line}{self.status} [{time.monotonic() - start:.0f} s]"
            print(line, end=end, file=sys.stderr, flush=True)
        if line:
            print(clear_line, end="", file=sys.stderr, flush=True)
