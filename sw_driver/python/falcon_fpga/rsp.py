"""Reads known-answer files (.rsp): NIST's, and the padded ones of liboqs and PQClean.

sw_driver/tools/rsp_file.c accepts exactly the same files, and a test holds the two together.
"""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from falcon_fpga._native import PADDED_BYTES, key_scheme
from falcon_fpga.files import FileFormatError, raw, sources

__all__ = ["MAX_RSP_FILE_BYTES", "Record", "find_rsp", "read_rsp"]

# NIST's larger file takes 1.7 MB.
MAX_RSP_FILE_BYTES = 64 * 1024 * 1024
_SEED_BYTES = 48
_FIELDS = ("count", "seed", "mlen", "msg", "pk", "sk", "smlen", "sm")
# White space, the byte-order mark that `cat` leaves between joined files, and DOS's end of file.
_BLANKS = re.compile("[ \t\v\f\xa0\ufeff\x1a]+")


@dataclasses.dataclass(frozen=True)
class Record:
    """One vector. `signature` and `signed_message` are the two parts of its `sm`."""

    count: int
    degree: int
    seed: bytes = dataclasses.field(repr=False)
    message: bytes = dataclasses.field(repr=False)
    public_key: bytes = dataclasses.field(repr=False)
    private_key: bytes = dataclasses.field(repr=False)
    signature: bytes = dataclasses.field(repr=False)
    signed_message: bytes = dataclasses.field(repr=False)
    format: str = "compressed"  # or "padded"

    @property
    def scheme(self) -> str:
        return key_scheme(self.private_key)


class _Field(NamedTuple):
    line: int
    value: str


class _LineError(Exception):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")


def find_rsp(name: str) -> Path:
    """One of the project's vector files: in the working folder, or in a checkout's build/kat."""
    starts = Path.cwd() / name, Path(__file__).resolve()
    for path in (starts[0], *(up / "build/kat" / name for at in starts for up in at.parents)):
        if path.exists():
            return path
    raise FileNotFoundError(
        f"{name} is neither in {Path.cwd()} nor in a checkout's build/kat. "
        "`make vectors` writes it there, and `make board-bundle` takes it along to a board."
    )


def read_rsp(source: sources.Source) -> list[Record]:
    """The vectors of a file (a path or a binary stream), in its order."""
    name = sources.source_name(source)
    # GUARD: rsp_size
    text = sources.decode_text(sources.read_limited(source, MAX_RSP_FILE_BYTES, ".rsp file"))
    try:
        records = [_record(fields) for fields in _paragraphs(text)]
    except _LineError as error:
        raise FileFormatError(f"{name}, {error}") from None
    if not records:
        raise FileFormatError(f"{name} holds no vectors")
    return records


def _paragraphs(text: str) -> Iterator[dict[str, _Field]]:
    """The fields from each `count` line to the next. Blank lines mean nothing."""
    fields: dict[str, _Field] = {}
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    number, position = 1, 0
    for line in re.finditer(".+", text):
        number, position = number + text.count("\n", position, line.start()), line.start()
        content = _BLANKS.sub("", line[0].partition("#")[0])
        if not content:
            continue
        name, equals, value = content.partition("=")
        name = name.lower()
        if not equals or name not in _FIELDS:
            raise _LineError(number, f"expected `name = value`, with one of {', '.join(_FIELDS)}")
        if name == "count" and fields:
            yield fields
            fields = {}
        if name in fields:
            raise _LineError(number, f"a second `{name}` in one vector; is a `count` line missing?")
        fields[name] = _Field(number, value)
    if fields:
        yield fields


def _record(fields: dict[str, _Field]) -> Record:
    def field(name: str) -> _Field:
        if name not in fields:
            first_line = min(line for line, _ in fields.values())
            raise _LineError(first_line, f"the vector that starts here has no `{name}`")
        return fields[name]

    def number(name: str) -> int:
        line, value = field(name)
        if not re.fullmatch(r"[0-9]{1,9}", value):
            raise _LineError(line, f"`{name}` is not a number")
        return int(value)

    def data(name: str, length: int | None = None) -> bytes:
        line, value = field(name)
        if length == 0 and value == "00":  # how NIST's generator prints no bytes
            return b""
        if not value and length != 0:
            raise _LineError(line, f"`{name}` is empty; is this a .req file, not a .rsp?")
        try:
            decoded = bytes.fromhex(value)
        # GUARD: rsp_hex
        except ValueError:
            raise _LineError(line, f"`{name}` is not whole bytes in hex") from None
        if length is not None and len(decoded) != length:
            raise _LineError(line, f"`{name}` has {len(decoded):,} bytes, not {length:,}")
        return decoded

    count, seed, message = number("count"), data("seed", _SEED_BYTES), data("msg", number("mlen"))
    public_key, private_key = data("pk"), data("sk")
    degree = {size: n for n, size in raw.PUBLIC.sizes.items()}.get(len(public_key))
    if degree is None:
        raise _LineError(field("pk").line, "`pk` is not a Falcon-512 or Falcon-1024 public key")
    if len(private_key) != raw.PRIVATE.sizes[degree]:
        raise _LineError(field("sk").line, f"`sk` is not a Falcon-{degree} private key, as `pk` is")
    sm, size = data("sm", number("smlen")), PADDED_BYTES[degree]
    if len(sm) == size + len(message) and raw.signature_degree(sm[:size]) == degree:
        format, signed_message, signature = "padded", sm[size:], sm[:size]
    elif parts := raw.split_signed_message(sm):
        format, (signed_message, signature) = "compressed", parts
    else:
        cause = "`sm` is not laid out as in NIST's files, nor as a padded signature and its message"
        raise _LineError(field("sm").line, cause)
    keys = public_key, private_key
    return Record(count, degree, seed, message, *keys, signature, signed_message, format)
