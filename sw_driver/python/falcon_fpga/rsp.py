"""Reads known-answer files (.rsp): NIST's, and the padded ones of liboqs and PQClean."""

import dataclasses

from falcon_fpga._native import key_scheme, parse_rsp
from falcon_fpga.files import FileFormatError, sources

# NIST's larger file takes 1.7 MB.
MAX_RSP_FILE_BYTES = 64 * 1024 * 1024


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


def read_rsp(source: sources.Source) -> list[Record]:
    """The vectors of a file (a path or a binary stream), in its order."""
    # GUARD: rsp_size
    content = sources.read_limited(source, MAX_RSP_FILE_BYTES, ".rsp file")
    try:
        return [Record(*fields) for fields in parse_rsp(content)]
    # GUARD: rsp_hex
    except ValueError as error:
        line, problem = error.args
        place = sources.source_name(source) + f", line {line}" * (line > 0)
        raise FileFormatError(f"{place}: {problem}") from None
