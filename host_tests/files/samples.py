"""What the tests of files share."""

import base64
from pathlib import Path

ROOT = Path(__file__).parents[2]
COMMAND = ROOT / "build/bin/falcon-fpga"
CASES = Path(__file__).with_name("cases")
VERIFY = "verify --pub pub --in message --sig sig"

PRIVATE_KEY_FILES = sorted(path.name for path in CASES.glob("pkcs8-*"))
CERTIFICATES = sorted(path.name for path in CASES.glob("cert*"))
PUBLIC_KEY_FILES = sorted(path.name for path in CASES.glob("spki*"))


def case(name):
    return (CASES / name).read_bytes()


def raw(name, suffix):
    """The bare key or signature of the pair that a case holds."""
    return case(f"raw{1024 if '1024' in name else 512}.{suffix}")


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def tlv(tag, *parts):
    """One element of DER, written without the library that the reader uses."""
    body = b"".join(parts)
    length = bytes([len(body)]) if len(body) < 128 else b"\x82" + len(body).to_bytes(2, "big")
    if 128 <= len(body) < 256:
        length = bytes([0x81, len(body)])
    return bytes([tag]) + length + body


def algorithm(number):
    return tlv(0x30, tlv(6, b"\x2b\xce\x0f\x03", bytes([number])))


def public_key_info(number, key):
    return tlv(0x30, algorithm(number), tlv(3, b"\0", key))


def private_key_info(number, inner, *more):
    return tlv(0x30, tlv(2, b"\0"), algorithm(number), tlv(4, inner), *more)


def pem(label, der):
    return f"-----BEGIN {label}-----\n{base64.encodebytes(der).decode()}-----END {label}-----\n"


def certificate(key, subject=b"a", issuer=b"a", *extensions):
    def name(text):
        return tlv(0x30, tlv(0x31, tlv(0x30, tlv(6, b"\x55\x04\x03"), tlv(12, text))))

    validity = tlv(0x30, tlv(0x17, b"260101000000Z") * 2)
    fields = tlv(2, b"\1"), algorithm(11), name(issuer), validity, name(subject)
    more = [tlv(0xA3, tlv(0x30, *extensions))] if extensions else []
    signed = tlv(0x30, *fields, public_key_info(11, key), *more)
    return tlv(0x30, signed, algorithm(11), tlv(3, b"\0", case("raw512.sig")))
