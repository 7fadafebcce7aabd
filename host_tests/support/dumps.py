"""Real core dumps, registers included, made by gdb."""

import re
import subprocess
import tempfile
from pathlib import Path

PIECE_BYTES, EMPTY_PAGE = 16, bytes(4096)


def mappings():
    """The addresses and flags of this process's private, writable memory."""
    listed = Path("/proc/self/smaps").read_text()
    for start, end, flags in re.findall(r"(?ms)^(\w+)-(\w+) rw-p.*?^VmFlags:([^\n]*)", listed):
        yield range(int(start, 16), int(end, 16)), set(flags.split())


def pieces_in_dump(process, *needles, undumpable_too=False):
    """For each needle, how many of its pieces a dump of the running process holds."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["gcore", *["-a"] * undumpable_too, "-o", f"{folder}/core", str(process)]
        subprocess.run(command, check=True, capture_output=True, timeout=600)
        with Path(f"{folder}/core.{process}").open("rb") as file:
            # Go's dump has a gigabyte of empty pages, of which only the ends can matter.
            pages = iter(lambda: file.read(len(EMPTY_PAGE)), b"")
            dump = b"".join(page[:PIECE_BYTES] if page == EMPTY_PAGE else page for page in pages)
    starts = (range(0, len(needle) - PIECE_BYTES + 1, PIECE_BYTES) for needle in needles)
    return [
        sum(needle[start : start + PIECE_BYTES] in dump for start in each)
        for needle, each in zip(needles, starts, strict=True)
    ]
