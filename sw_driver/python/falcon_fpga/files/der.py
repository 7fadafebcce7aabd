"""Falcon keys in ASN.1: SubjectPublicKeyInfo, X.509 certificates and PKCS#8."""

import re
import shlex
from typing import Any, NamedTuple

from pyasn1.codec.der import decoder
from pyasn1.error import PyAsn1Error
from pyasn1.type import namedtype, tag, univ

from falcon_fpga.files import raw
from falcon_fpga.files.raw import Key
from falcon_fpga.files.sources import ContentError

# The Open Quantum Safe project's experimental arc, and the last number of each OID in it.
_ARC = (1, 3, 9999, 3)
_CURRENT = {(512, False): 11, (1024, False): 14, (512, True): 16, (1024, True): 19}
_DEGREE_AND_PADDING = {number: algorithm for algorithm, number in _CURRENT.items()} | {
    **dict.fromkeys((1, 6), (512, False)),
    **dict.fromkeys((4, 9), (1024, False)),
}
_HYBRIDS = set(range(1, 21)) - _DEGREE_AND_PADDING.keys()
_OTHER_ALGORITHMS = {
    "1.2.840.113549.1.1.1": "RSA",
    "1.2.840.10045.2.1": "elliptic-curve",
    "1.3.101.112": "Ed25519",
    **{f"2.16.840.1.101.3.4.3.{number}": "ML-DSA" for number in (17, 18, 19)},
}
_PKCS7_DATA = "1.2.840.113549.1.7.1"


def _sequence(*, optional: dict[str, Any] | None = None, **required: Any) -> Any:
    fields = [namedtype.NamedType(*field) for field in required.items()]
    fields += [namedtype.OptionalNamedType(*field) for field in (optional or {}).items()]
    return univ.Sequence(componentType=namedtype.NamedTypes(*fields))


def _tagged(number: int, kind: Any, how: str = "implicitTag") -> Any:
    return kind.subtype(**{how: tag.Tag(tag.tagClassContext, tag.tagFormatSimple, number)})


_OCTETS, _BITS, _INTEGER = univ.OctetString(), univ.BitString(), univ.Integer()
_ANY_LIST = univ.SequenceOf(componentType=univ.Any())
_ANY_SET = univ.SetOf(componentType=_ANY_LIST)
_ALGORITHM = _sequence(oid=univ.ObjectIdentifier(), optional={"parameters": univ.Any()})
_PUBLIC_KEY_INFO = _sequence(algorithm=_ALGORITHM, key=_BITS)
_PRIVATE_KEY_INFO = _sequence(
    version=_INTEGER,
    algorithm=_ALGORITHM,
    key=_OCTETS,
    optional={"attributes": _tagged(0, _ANY_SET), "public_key": _tagged(1, _BITS)},
)
_ENCRYPTED_PRIVATE_KEY_INFO = _sequence(algorithm=_ALGORITHM, data=_OCTETS)
_SIGNED = _sequence(fields=_ANY_LIST, algorithm=_ALGORITHM, signature=_BITS)
_PKCS12 = _sequence(version=_INTEGER, content=_ALGORITHM, optional={"mac": _ANY_LIST})
# draft-uni-qsckeys-falcon, which Bouncy Castle follows: the packed parts, without header bytes.
_PUBLIC_PARTS = _sequence(h=_OCTETS)
_PRIVATE_PARTS = _sequence(
    version=_INTEGER, f=_OCTETS, g=_OCTETS, F=_OCTETS, optional={"public": _PUBLIC_PARTS}
)
_EXTENSIONS = _tagged(3, univ.SequenceOf(componentType=_ANY_LIST), "explicitTag")
# RFC 5280's extensions, by their OIDs in DER.
_KEY_ID, _CONSTRAINTS, _ISSUER_KEY_ID = (b"\6\3\x55\x1d" + bytes([n]) for n in (14, 19, 35))
# A SEQUENCE that starts with another or with an INTEGER, as all containers do.
_START = re.compile(rb"\x30(?:[\x20-\x7f]|\x81.|\x82..)(?=[\x30\x02])", re.DOTALL)


class Certificate(NamedTuple):
    issuer: bytes
    subject: bytes
    public_key_info: bytes
    extensions: dict[bytes, bytes]

    def is_from(self, other: "Certificate") -> bool:
        """By names and key identifiers. Two self-signed certificates of one name are no chain."""
        is_authority = b"\1\1\xff" in other.extensions.get(_CONSTRAINTS, b"\1\1\xff")
        named = _decode(self.extensions.get(_ISSUER_KEY_ID, b""), _ANY_LIST) or []
        wanted = [bytes(field)[1:] for field in named if bytes(field).startswith(b"\x80")]
        if self.issuer != other.subject or not is_authority:
            return False
        if wanted and _KEY_ID in other.extensions:
            own = self.extensions.get(_KEY_ID, b"")[1:]
            return wanted == [other.extensions[_KEY_ID][1:]] and wanted != [own]
        return self.issuer != self.subject


def _decode(data: bytes, layout: Any) -> Any:
    """None if `data` is laid out otherwise. pyasn1's own messages would quote the key."""
    try:
        value, rest = decoder.decode(data, asn1Spec=layout)
    except (PyAsn1Error, OverflowError, ValueError):
        return None
    return value if value.isValue and not rest else None


def elements(data: bytes) -> list[bytes]:
    """The containers anywhere in `data`. OpenSSL's trust settings, say, follow a certificate."""
    found, position = [], 0
    while start := _START.search(data, position):
        position = start.start() + 1
        end = start.end() + int.from_bytes(start[0][2:] or start[0][1:], "big")
        element = data[start.start() : end]
        if end <= len(data) and b"\6" in element and _is_container(element):
            found.append(element)
            position = end
        elif start.start() == 0 and start[0][1] == 0x82:  # what is inside it is not the file's key
            position = end
    return found


def _is_container(data: bytes) -> bool:
    layouts = _PRIVATE_KEY_INFO, _PUBLIC_KEY_INFO, _ENCRYPTED_PRIVATE_KEY_INFO, _PKCS12
    return bool(certificate(data)) or any(_decode(data, each) is not None for each in layouts)


def certificate(data: bytes) -> Certificate | None:
    signed = _decode(data, _SIGNED)
    fields = [] if signed is None else [bytes(field) for field in signed["fields"]]
    if fields and fields[0].startswith(b"\xa0"):  # the version, which the first one lacks
        del fields[0]
    if len(fields) < 6 or _decode(fields[5], _PUBLIC_KEY_INFO) is None:
        return None
    extensions = {
        bytes(each[0]): bytes(_decode(bytes(each[-1]), _OCTETS) or b"")
        for each in _decode(fields[-1], _EXTENSIONS) or []
        if len(each)
    }
    return Certificate(fields[2], fields[4], fields[5], extensions)


def read(data: bytes, name: str) -> Key | None:
    """The key in one of the three containers; None if `data` is none that is known."""
    if (info := _decode(data, _PRIVATE_KEY_INFO)) is not None:
        return _private_key(info)
    found = certificate(data)
    if (info := _decode(found.public_key_info if found else data, _PUBLIC_KEY_INFO)) is not None:
        degree, padded = _algorithm(info)
        return Key(None, _public_key(info["key"].asOctets(), degree), padded)
    if _decode(data, _ENCRYPTED_PRIVATE_KEY_INFO) is not None:
        raise encrypted(name)
    bundle = _decode(data, _PKCS12)
    if bundle is not None and str(bundle["content"]["oid"]) == _PKCS7_DATA:
        raise ContentError(
            f"is a PKCS#12 bundle; unpack it with: {_openssl('pkcs12 -noenc', name)}"
        )
    return None


def describe(data: bytes) -> str | None:
    """Names DER in which read() found no key."""
    if _decode(data, _ANY_LIST) is not None and len(data) > 2:
        return "ASN.1 data without a SubjectPublicKeyInfo, certificate or PKCS#8 key at its top"
    promised = 4 + int.from_bytes(data[2:4], "big")
    if data.startswith(b"\x30\x82") and data[4:5] in (b"\x30", b"\x02") and promised != len(data):
        return f"DER that should have {promised:,} bytes and has {len(data):,}"
    return None


def encrypted(name: str) -> ContentError:
    return ContentError(f"is an encrypted private key; decrypt it with: {_openssl('pkey', name)}")


def _openssl(command: str, name: str) -> str:
    providers = "-provider default -provider falcon_fpga"
    return f"openssl {command} {providers} -in {shlex.quote(name)} -out plain.pem"


def _algorithm(info: Any) -> tuple[int, bool]:
    oid = tuple(info["algorithm"]["oid"])
    number = oid[-1] if oid[:-1] == _ARC else None
    if number in _DEGREE_AND_PADDING:
        return _DEGREE_AND_PADDING[number]
    if number in _HYBRIDS:
        raise ContentError("holds a hybrid of Falcon and another algorithm, which is not supported")
    if len(oid) > 16 or max(oid) >> 32:
        raise ContentError("holds a key of an unknown algorithm")
    dotted = ".".join(map(str, oid))
    other = _OTHER_ALGORITHMS.get(dotted)
    held = f"an {other} key" if other else f"a key of the algorithm {dotted}"
    raise ContentError(f"holds {held}, not a Falcon key")


def _public_key(data: bytes, degree: int) -> bytes:
    parts = _decode(data, _PUBLIC_PARTS)
    key = raw.PUBLIC.with_header(data if parts is None else bytes(parts["h"]))
    if key is None or not key.startswith(raw.PUBLIC.header(degree)):
        raise ContentError(
            f"names Falcon-{degree}, but its public key has another length or header"
        )
    return key


def _private_key(info: Any) -> Key:
    degree, padded = _algorithm(info)
    header, data = raw.PRIVATE.header(degree), bytes(info["key"])
    halves = [info["public_key"].asOctets()] if info["public_key"].isValue else []
    if (parts := _decode(data, _PRIVATE_PARTS)) is not None:
        data = header + bytes(parts["f"]) + bytes(parts["g"]) + bytes(parts["F"])
        halves += [bytes(parts["public"]["h"])] if parts["public"].isValue else []
    elif (inner := _decode(data, _OCTETS)) is not None:
        data = bytes(inner)
    size = raw.PRIVATE.sizes[degree]
    if len(data) < size or not data.startswith(header):
        raise ContentError(
            f"names Falcon-{degree}, but its private key has another length or header"
        )
    public_keys = {_public_key(half, degree) for half in [*halves, data[size:]] if half}
    if len(public_keys) > 1:
        raise ContentError("holds two different public keys beside its private key")
    return Key(data[:size], public_keys.pop() if public_keys else None, padded)


def write(key: Key) -> bytes:
    """oqs-provider's layouts: PKCS#8 with both halves, or SubjectPublicKeyInfo."""
    from pyasn1.codec.der import encoder

    info = (_PRIVATE_KEY_INFO if key.private_key else _PUBLIC_KEY_INFO).clone()
    info["algorithm"]["oid"] = (*_ARC, _CURRENT[raw.key_degree(key.standard), key.padded])
    if key.private_key:
        info["version"] = 0
        info["key"] = encoder.encode(univ.OctetString(key.private_key + (key.public_key or b"")))
    else:
        info["key"] = univ.BitString.fromOctetString(key.standard)
    return bytes(encoder.encode(info))
