"""The messages of sign and verify: one of any size, or many files as a batch."""

import argparse
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from falcon_fpga._native import Stream
from falcon_fpga.cli.console import Progress, UsageError
from falcon_fpga.files.sources import read_some

_READ_BYTES = 1 << 18
# What is in memory at once: enough to keep any design's cores busy.
_BATCH_FILES, _BATCH_BYTES = 4096, 32 << 20


def are_listed(args: argparse.Namespace, partner: str) -> bool:
    """Whether the messages are FILE..., and not --in with --out or --sig."""
    single = args.message, getattr(args, partner)
    if single.count(None) != (2 if args.names else 0):
        raise UsageError(f"give either FILE..., or both --in and --{partner}")
    if "-" in args.names:
        raise UsageError(f"standard input needs --in - and --{partner}")
    return bool(args.names)


def feed(stream: Stream, message: BinaryIO, progress: Progress) -> int:
    size, done, activity = os.fstat(message.fileno()).st_size, 0, progress.status
    while piece := read_some(message, _READ_BYTES):
        stream.update(piece)
        done += len(piece)
        total = f" of {size / 1e6:,.1f}" if size >= done else ""
        progress.status = f"{activity}: {done / 1e6:,.1f}{total} MB"
    return done


def in_batches(names: list[str], progress: Progress) -> Iterator[dict[str, bytes | None]]:
    """The files' contents. None for one that is to be streamed, or that gives an error there."""
    batch: dict[str, bytes | None] = {}
    held, activity = 0, progress.status
    for done, name in enumerate(names, 1):
        batch[name] = content = _if_small(Path(name))
        held += len(content or b"")
        if len(batch) == _BATCH_FILES or held >= _BATCH_BYTES or done == len(names):
            progress.status = f"{activity}: {done:,} of {len(names):,} files"
            yield batch
            batch, held = {}, 0


def _if_small(path: Path) -> bytes | None:
    try:
        if not path.is_file():  # a pipe can be read only once
            return None
        with path.open("rb") as file:
            content = file.read(_READ_BYTES)
    except OSError:
        return None
    return content if len(content) < _READ_BYTES else None
