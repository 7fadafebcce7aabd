"""The keys of Open Quantum Safe's OpenSSH and libssh (OpenSSH's PROTOCOL.key, and RFC 4251)."""

import io
import re
import shlex

from falcon_fpga._native import key_scheme
from falcon_fpga.files import raw, text
from falcon_fpga.files.raw import Key
from falcon_fpga.files.sources import ContentError

PEM_LABEL = "OPENSSH PRIVATE KEY"
_MAGIC = b"openssh-key-v1\0"
_TYPES = {f"ssh-falcon{degree}".encode(): degree for degree in (512, 1024)}
# The blob starts with the length of the type's name, and so with AAAA.
_LINE = re.compile(r"(?<!\S)((?:ssh|ecdsa|sk)-[a-z0-9@.-]{1,60})\s+(?=AAAA)")


def _damaged() -> ContentError:
    return ContentError("is an OpenSSH key that is damaged or cut short")


class _Fields(io.BytesIO):
    def number(self) -> int:
        return int.from_bytes(self.read(4), "big")

    def string(self) -> bytes:
        length = self.number()
        data = self.read(length)
        if len(data) < length:
            raise _damaged()
        return data

    def key(self, kind: raw.KeyKind, degree: int) -> bytes:
        data = self.string()
        if kind.degree_of(data) != degree or key_scheme(data) != "falcon":
            raise _damaged()
        return data

    def public_key(self) -> bytes:
        return self.key(raw.PUBLIC, _degree(self.string()))


def _degree(key_type: bytes) -> int:
    if key_type in _TYPES:
        return _TYPES[key_type]
    if not re.fullmatch(rb"[\w@.-]{1,64}", key_type):
        raise _damaged()
    raise ContentError(f"is an OpenSSH key of the type {key_type.decode()}, which is not supported")


def read_public_keys(content: str) -> list[Key]:
    """The key of each line `TYPE BASE64 COMMENT`."""
    keys = []
    for line in _LINE.finditer(content):
        key_type = line[1].encode()
        blob_bytes = 8 + len(key_type) + raw.PUBLIC.sizes[_degree(key_type)]
        # Mail programs break the line, so only its known length tells where the comment starts.
        digits = "".join(content[line.end() :].split())[: -(-blob_bytes * 4 // 3)]
        keys.append(Key(None, _Fields(text.from_base64(digits) or b"").public_key()))
    return keys


def read_private_key(data: bytes, name: str) -> Key:
    fields = _Fields(data)
    if fields.read(len(_MAGIC)) != _MAGIC:
        raise _damaged()
    cipher, _kdf, _kdf_options = fields.string(), fields.string(), fields.string()
    if fields.number() != 1:  # OpenSSH itself writes and reads no other count of keys
        raise _damaged()
    public_key = _Fields(fields.string()).public_key()
    if cipher != b"none":
        raise ContentError(
            "is an encrypted private key; decrypt a copy of it with Open Quantum Safe's OpenSSH: "
            f"ssh-keygen -p -N '' -f {shlex.quote(name)}"
        )
    secret = _Fields(fields.string())
    if secret.number() != secret.number() or secret.public_key() != public_key or fields.read():
        raise _damaged()
    return Key(secret.key(raw.PRIVATE, raw.key_degree(public_key)), public_key)
