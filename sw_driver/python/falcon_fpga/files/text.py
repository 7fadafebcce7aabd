"""Bytes written as text: hex, base64 and PEM, also after an editor or a mail program."""

import base64
import re
from typing import NamedTuple

from falcon_fpga.files.sources import ContentError, decode_text

# Word processors turn runs of hyphens into dashes.
_DASHES = "[-\u2010-\u2015]"
_PEM_BOUNDARY = re.compile(rf"{_DASHES} ?(BEGIN|END)\s+([A-Z0-9#\s]{{1,40}}?) ?{_DASHES}")
# Byte-order marks of joined files, zero-width spaces of web pages, and DOS's end of file.
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\x1a"))
_MAIL_QUOTES = re.compile(r"^[^\S\n]*>(?:[^\S\n]|>)*", re.MULTILINE)


class PemBlock(NamedTuple):
    label: str
    body: str

    def decode(self) -> bytes:
        data = from_base64(self.body)
        if data is None:
            raise ContentError(f"has a PEM block, {self.label}, whose base64 is damaged")
        return data


def tidy(data: bytes) -> str:
    """A file as text, without what carries no meaning and cannot be part of any encoding."""
    lines = decode_text(data).translate(_INVISIBLE).splitlines()
    return _MAIL_QUOTES.sub("", "\n".join(lines))


def split_pem(text: str) -> tuple[list[PemBlock], str]:
    """The blocks in their order, and the text around them, which RFC 7468 allows."""
    blocks, around, position = [], [], 0
    boundaries = _PEM_BOUNDARY.finditer(text)
    for begin in boundaries:
        label, end = " ".join(begin[2].split()), next(boundaries, None)
        if begin[1] != "BEGIN":
            raise ContentError(f"has a PEM block, {label}, without its BEGIN line")
        if end is None or end[1] != "END":
            raise ContentError(f"has a PEM block, {label}, without its END line")
        body = text[begin.end() : end.start()].strip("-\u2010\u2011\u2012\u2013\u2014\u2015")
        blocks.append(PemBlock(label, body))
        around.append(text[position : begin.start()].rstrip("-"))
        position = end.end()
    return blocks, "\n".join(part.lstrip("-") for part in [*around, text[position:]])


def to_pem(label: str, der: bytes) -> bytes:
    lines = re.findall(".{1,64}", base64.b64encode(der).decode())
    return "\n".join([f"-----BEGIN {label}-----", *lines, f"-----END {label}-----\n"]).encode()


def from_base64(text: str) -> bytes | None:
    unpadded = "".join(text.split()).rstrip("=")
    try:
        return base64.b64decode(unpadded + "=" * (-len(unpadded) % 4), b"-_", validate=True)
    except ValueError:
        return None


def from_hex_or_base64(text: str) -> bytes | None:
    """None if this is not text at all."""
    text = "".join(text.split())
    # Under half the bytes of a raw key or signature are printable. Text may have a stray character.
    if sum("!" <= character <= "~" for character in text) < 0.9 * len(text):
        return None
    digits = re.sub(r"\A0[xX]|:", "", text)
    if re.fullmatch(r"[0-9A-Fa-f]*", digits):
        if not digits:
            raise ContentError("is empty")
        if len(digits) % 2:
            raise ContentError(f"has an odd number of hex digits ({len(digits):,})")
        return bytes.fromhex(digits)
    data = from_base64(text)
    if data is None:
        raise ContentError("is text, but neither hex nor base64, PEM or an OpenSSH key")
    return data
