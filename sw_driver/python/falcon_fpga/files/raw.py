"""The standard encodings of keys and signatures: their headers, sizes and look-alikes."""

from typing import Literal, NamedTuple

from falcon_fpga import _native
from falcon_fpga._native import CT_BYTES, NONCE_BYTES, PADDED_BYTES, SCHEME_NAMES, key_scheme

_LOGN = {512: 9, 1024: 10}
# A header byte is one of these nibbles over logn. CT signatures share the private key's.
_COMPRESSED_HEADER, _CT_HEADER, _NIST_HEADER = 0x30, 0x50, 0x20
# A coefficient takes at least 9 bits.
_COMPRESSED_BYTES = {
    n: range(1 + NONCE_BYTES + n * 9 // 8, most + 1)
    for n, most in _native.COMPRESSED_MAX_BYTES.items()
}
_FN_DSA_PRIVATE_KEY_BYTES = {512: 1345, 1024: 2369}  # Falcon's, then a hash of the public key
_MODULUS = 12289
_Order = Literal["big", "little"]


class KeyKind(NamedTuple):
    name: str
    headers: dict[str, int]  # by scheme
    sizes: dict[int, int]  # by degree, header included

    def header(self, degree: int, scheme: str = "falcon") -> bytes:
        return bytes([self.headers[scheme] | _LOGN[degree]])

    def degree_of(self, data: bytes) -> int | None:
        """None unless `data` has the header and the length of such a key."""
        for degree, size in self.sizes.items():
            headers = tuple(self.header(degree, scheme) for scheme in self.headers)
            # GUARD: key_file_length
            if len(data) == size and data.startswith(headers):
                return degree
        return None

    def with_header(self, data: bytes) -> bytes | None:
        """The key, also if it lacks its header byte, as Bouncy Castle's Falcon keys do."""
        if self.degree_of(data):
            return data
        for degree, size in self.sizes.items():
            # A padded Falcon-1024 signature is as long as such a Falcon-512 private key, whose
            # first two coefficients are too small to look like a header.
            if len(data) == size - 1 and not (self is PRIVATE and describe_signature(data)):
                return self.header(degree) + data
        return None


PRIVATE = KeyKind("private key", {"falcon": 0x50, "solmae": 0xC0}, _native.PRIVATE_KEY_BYTES)
PUBLIC = KeyKind("public key", {"falcon": 0x00, "solmae": 0x80}, _native.PUBLIC_KEY_BYTES)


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
        return f"{algorithm_name(self.standard)} {(PRIVATE if self.private_key else PUBLIC).name}"


def key_degree(key: bytes) -> int:
    """512 or 1024, for a key that one of the readers returned."""
    return 1 << (key[0] & 15)


def algorithm_name(key: bytes) -> str:
    return f"{SCHEME_NAMES[key_scheme(key)]}-{key_degree(key)}"


def as_key(data: bytes) -> Key | None:
    """The key that has this length and header: private, public, or the one and then the other."""
    if private_key := PRIVATE.with_header(data):
        return Key(private_key)
    if public_key := PUBLIC.with_header(data):
        return Key(None, public_key)
    for degree, size in PRIVATE.sizes.items():
        if PRIVATE.degree_of(data[:size]) == PUBLIC.degree_of(data[size:]) == degree:
            return Key(data[:size], data[size:])
    return None


def is_plainly_bare(data: bytes) -> bool:
    """Whether it has the header and length of a key or a signature, and is no text."""
    has_shape = PRIVATE.degree_of(data) or PUBLIC.degree_of(data) or signature_degree(data)
    return bool(has_shape) and sum(byte >> 7 for byte in data) > len(data) // 4


def looks_real(key: Key) -> bool:
    """Whether its numbers are of a key's size, as those of other data of that length are not."""
    has_such_numbers = _is_small if key.private_key else _is_reduced
    return has_such_numbers(key.standard[1:], key_degree(key.standard), "big")


def _is_reduced(h: bytes, degree: int, order: _Order) -> bool:
    return max(_fields(h, 14, degree, order)) < _MODULUS


def _is_small(f: bytes, degree: int, order: _Order) -> bool:
    bits = 6 if degree == 512 else 5
    quarter = 1 << (bits - 2)
    large = sum(quarter <= field < 3 * quarter for field in _fields(f, bits, degree, order))
    return large < degree // 8  # half are large in random bytes, and about 1% at most in a key


def _fields(data: bytes, bits: int, count: int, order: _Order) -> list[int]:
    number = int.from_bytes(data[: bits * count // 8], order)
    return [number >> (bits * index) & ((1 << bits) - 1) for index in range(count)]


def signature_degree(data: bytes) -> int | None:
    """512 or 1024; None if the header and length are not those of a signature."""
    for degree, logn in _LOGN.items():
        if (
            data[:1] == bytes([_COMPRESSED_HEADER | logn])
            and len(data) in _COMPRESSED_BYTES[degree]
        ):
            return degree
        if data[:1] == bytes([_CT_HEADER | logn]) and len(data) == CT_BYTES[degree]:
            return degree
    return None


def describe_wrong_header(data: bytes) -> str | None:
    """Names the padded signatures that the falcon-rust crate writes under the CT header."""
    for degree, logn in _LOGN.items():
        # A CT signature that was cut to this length has no zero padding.
        if len(data) == PADDED_BYTES[degree] and (data[0], data[-1]) == (_CT_HEADER | logn, 0):
            return (
                f"a padded Falcon-{degree} signature whose header should be "
                f"0x{_COMPRESSED_HEADER | logn:02X} (the falcon-rust crate writes 0x{data[0]:02X})"
            )
    return None


def describe_signature(data: bytes) -> str | None:
    degree = signature_degree(data)
    if degree is None:
        return describe_wrong_header(data)
    if len(data) != _native.SOLMAE_SIGNATURE_BYTES[degree]:
        return f"a Falcon-{degree} signature"
    return "a Falcon-512 or SOLMAE-512 signature" if degree == 512 else "a SOLMAE-1024 signature"


def split_signed_message(blob: bytes) -> tuple[bytes, bytes] | None:
    """The message and detached signature in NIST's `sm`; None if it is laid out otherwise."""
    tail = len(blob) - int.from_bytes(blob[:2], "big")
    if not 2 + NONCE_BYTES <= tail < len(blob) or blob[tail] ^ _NIST_HEADER not in _LOGN.values():
        return None
    header = bytes([_COMPRESSED_HEADER | blob[tail] & 15])
    return blob[2 + NONCE_BYTES : tail], header + blob[2 : 2 + NONCE_BYTES] + blob[tail + 1 :]


def describe_signed_message(data: bytes) -> str | None:
    parts = split_signed_message(data)
    if parts is None or signature_degree(parts[1]) is None:
        return None
    inside = ", which has the message inside it" if parts[0] else " that holds no message"
    return f"a NIST signed message (sm){inside}"


def describe_unsupported(data: bytes) -> str | None:
    """Names the keys and signatures of Falcon's variants, which the cores do not take."""
    # Falcon-1024's headers with the top bit set, and a version byte in place of the nonce.
    size = len(data) + NONCE_BYTES - 1
    if (data[:2] == b"\xba\0" and size in _COMPRESSED_BYTES[1024]) or (
        data[:2] == b"\xda\0" and size == CT_BYTES[1024]
    ):
        return "a signature of Algorand's deterministic Falcon"
    for degree, size in _FN_DSA_PRIVATE_KEY_BYTES.items():
        has_shape = len(data) == size and data.startswith(PRIVATE.header(degree))
        if has_shape and _is_small(data[1:], degree, "little"):
            return "an FN-DSA private key"
    if (public_degree := PUBLIC.degree_of(data)) and (
        _is_reduced(data[1:], public_degree, "little")
        and not _is_reduced(data[1:], public_degree, "big")
    ):
        return "most likely an FN-DSA public key (its numbers are packed little-endian)"
    return None
