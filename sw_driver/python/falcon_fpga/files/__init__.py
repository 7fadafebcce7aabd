"""Key and signature files: reading them in the forms that other tools write, and writing them.

The readers return the standard encoding. They judge only what a file is; whether its numbers are
right is for the cores to say. No error message quotes a key, and no copy of one is left behind.
"""

# ruff: noqa: F403, F405
from collections.abc import Callable
from typing import NamedTuple, cast

from falcon_fpga import _native
from falcon_fpga._native import SCHEME_NAMES, Signer
from falcon_fpga._native import key_scheme as key_scheme
from falcon_fpga._native import read_passphrase as read_passphrase
from falcon_fpga.accelerator import Accelerator
from falcon_fpga.errors import ArgumentError, InvalidKeyError
from falcon_fpga.files.sources import *
from falcon_fpga.files.writing import *

# The longest key, as spaced hex in UTF-16, takes 25 kB; a chain of ten certificates 45 kB.
MAX_KEY_FILE_BYTES = 64 * 1024
ENCODINGS = ("raw", "hex", "base64")
# These three are falcon_fpga_encoding, falcon_fpga_read_flag and falcon_fpga_remedy.
KEY_ENCODINGS = (*ENCODINGS, "pem", "der")
PRIVATE_KEY, PUBLIC_KEY, SIGNATURE, OR_NAME, OR_OTHER = 1, 2, 4, 8, 16
_GIVE_PASSPHRASE, _COMPARE_HALVES = 1, 2

#: Gives a private key's public key, as Accelerator.public_key_from_private does.
Derive = Callable[[bytes], bytes]
#: A function is called only for an encrypted key.
Passphrase = bytes | bytearray | Callable[[], bytes] | None


class Key(NamedTuple):
    """What a key file holds: either half or both, in the standard encodings."""

    private_key: bytes | None = None
    public_key: bytes | None = None
    padded: bool = False  # the file names an algorithm whose signatures are padded

    def __repr__(self) -> str:
        return f"<{self.description}>"

    @property
    def standard(self) -> bytes:
        """The private key if there is one, else the public key."""
        return self.private_key or self.public_key or b""

    @property
    def description(self) -> str:
        return f"{algorithm_name(self.standard)} {'private' if self.private_key else 'public'} key"


class NamedKey(Key):
    """A key that a server holds, and of which only the name and the public half are known."""

    name: str

    def __new__(cls, name: str, public_key: bytes | None, padded: bool = False) -> "NamedKey":
        key = super().__new__(cls, None, public_key, padded)
        key.name = name
        return key

    @property
    def description(self) -> str:
        return f"name of the key {self.name}"


def key_degree(key: bytes) -> int:
    """512 or 1024, for a key that one of the readers returned."""
    return 1 << (key[0] & 15)


def algorithm_name(key: bytes) -> str:
    return f"{SCHEME_NAMES[key_scheme(key)]}-{key_degree(key)}"


def read_private_key(source: Source, *, passphrase: Passphrase = None) -> bytes:
    """The private key in a file (a path or a binary stream), with its header byte."""
    return cast(Key, read(source, PRIVATE_KEY, None, passphrase)).standard


def read_public_key(source: Source, derive: Derive | None = None) -> bytes:
    """The public key in a file (a path or a binary stream), with its header byte.

    If a private key stands beside it and lacks its public half, only `derive` can tell whether the
    two belong together. Without it, such a file is refused.
    """
    return read_key(source, private=False, derive=derive).standard


def read_key(
    source: Source, *, private: bool, derive: Derive | None = None, passphrase: Passphrase = None
) -> Key:
    """Like those two, but also gives the public half that came with a private key."""
    flags = PRIVATE_KEY | OR_NAME if private else PUBLIC_KEY
    return cast(Key, read(source, flags, derive, passphrase))


def read_signature(source: Source) -> bytes:
    """The detached signature in a file. A damaged one is returned, for verification to refuse."""
    return cast(bytes, read(source, SIGNATURE, None, None))


def read(source: Source, flags: int, derive: Derive | None, passphrase: Passphrase) -> Key | bytes:
    content = read_secret(source, MAX_KEY_FILE_BYTES, "key or signature")

    def decode(flags: int, given: bytes | bytearray | None) -> Key | bytes:
        try:
            found = _native.decode_file(content, flags, given)
        except _native.Refusal as refusal:
            cause, remedy = refusal.args
        else:
            if isinstance(found, bytes):
                return found
            return NamedKey(found[3], found[1], found[2]) if found[3] else Key(*found[:3])
        if remedy == _GIVE_PASSPHRASE and given is None and callable(passphrase):
            return decode(flags, passphrase())
        if remedy == _COMPARE_HALVES and derive:
            pair = cast(Key, decode(PRIVATE_KEY, given))
            # GUARD: derived_half_matches
            if derive(pair.standard) == pair.public_key:
                return pair._replace(private_key=None)
            cause = " holds 2 different keys; put the one to use in a file of its own"
        raise FileFormatError(source_name(source) + cause)

    return decode(flags, None if callable(passphrase) else passphrase)


def load_key(hw: Accelerator, key: Key) -> Signer:
    """Loads a private key from read_key(), and checks any public half that came with it."""
    signer = hw.open_key(key.name) if isinstance(key, NamedKey) else hw.load_key(key.standard)
    # GUARD: halves_match
    if key.public_key not in (None, signer.public_key):
        signer.close()
        if isinstance(key, NamedKey):
            raise InvalidKeyError("the server now has another key of that name")
        raise InvalidKeyError("the public key in the file does not belong to its private key")
    return signer


def check_encoding(encoding: str, scheme: str) -> None:
    """Raises the error that encode() would for a key of this scheme."""
    if encoding not in KEY_ENCODINGS:
        raise ValueError(f"the encoding must be one of {', '.join(KEY_ENCODINGS)}")
    if encoding not in ENCODINGS and scheme == "solmae":
        raise FileFormatError(
            f"SOLMAE has no OID, and so no {encoding.upper()} form; use raw, hex or base64"
        )


def encode(content: Key | bytes, encoding: str, *, passphrase: bytes | None = None) -> bytes:
    """The file for a key or a signature. Only PEM and DER keep a private key's public half."""
    key, signature = (content, b"") if isinstance(content, Key) else (Key(), content)
    check_encoding(encoding, key_scheme(key.standard))
    name = key.name if isinstance(key, NamedKey) else ""
    try:
        return _native.encode_file(*key, name, signature, KEY_ENCODINGS.index(encoding), passphrase)
    except ArgumentError as error:
        raise FileFormatError(str(error)) from None
