"""Keys in other tools' containers: PEM, DER, certificates and OpenSSH's files."""

import base64
import io
import re
import textwrap

import pytest
from cryptography.hazmat.primitives import serialization as forms
from cryptography.hazmat.primitives.asymmetric import ec, ed25519
from cryptography.hazmat.primitives.serialization import pkcs12
from falcon_fpga import files
from falcon_fpga.files import FileFormatError
from hypothesis import given
from hypothesis import strategies as st

from host_tests.files.samples import (
    CERTIFICATES,
    PRIVATE_KEY_FILES,
    PUBLIC_KEY_FILES,
    algorithm,
    case,
    certificate,
    pem,
    private_key_info,
    public_key_info,
    raw,
    tlv,
)
from host_tests.support.fuzzing import fuzzed

PRIVATE = [*PRIVATE_KEY_FILES, "pair512.bin", "ssh512.key"]
PUBLIC = [*PUBLIC_KEY_FILES, *CERTIFICATES, "ssh512.pub"]
TEXT = [name for name in PRIVATE + PUBLIC if name.endswith(".pem") or name.startswith("ssh")]
KEY, PUB = case("raw512.key"), case("raw512.pub")


def read(content, private):
    return files.read_key(io.BytesIO(content), private=private)


def expected(name):
    return raw(name, "key" if name in PRIVATE else "pub")


@pytest.mark.parametrize("name", PRIVATE + PUBLIC)
def test_each_container_gives_its_key(name):
    assert len(PRIVATE + PUBLIC) == 18
    key = read(case(name), name in PRIVATE)
    assert key.standard == expected(name) and key.padded == ("padded" in name)
    assert key.public_key == (None if re.search("alone|flat", name) else raw(name, "pub"))
    assert key.standard.hex()[2:20] not in repr(key) and "\\x" not in repr(key)


@pytest.mark.parametrize("name", PRIVATE + PUBLIC)
def test_a_container_in_the_wrong_place_is_named(name):
    held = f"is a Falcon-\\d+ {'private' if name in PRIVATE else 'public'} key, not a"
    with pytest.raises(FileFormatError, match=held):
        read(case(name), name not in PRIVATE)
    with pytest.raises(FileFormatError, match=f"{held} detached signature"):
        files.read_signature(io.BytesIO(case(name)))


SAVED = {
    "Notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "PowerShell": lambda text: f"🔑\n{text}".replace("\n", "\r\n").encode("utf-16"),
    "big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "line ends converted twice": lambda text: text.replace("\n", "\r\r\n").encode(),
    "old Mac": lambda text: text.replace("\n", "\r").encode(),
    "one line": lambda text: text.replace("\n", " ").encode(),
    "indented, with blank lines": lambda text: text.replace("\n", " \n\n\t").encode(),
    "no-break spaces": lambda text: text.replace(" ", "\xa0").encode(),
    "wrapped": lambda text: "\n".join(map(textwrap.fill, text.splitlines())).encode(),
    "quoted twice": lambda text: textwrap.indent(text, "> > ").encode(),
    "in a mail": lambda text: f"Subject: Clé\n\n{'鍵です🔑' * 200}\n{text}\n-- \nA".encode(),
    "in an ANSI mail": lambda text: f"Voilà la clé :\r\n{text}\r\nÀ bientôt".encode("cp1252"),
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_file_saved_again_gives_the_same_key(saved):
    for name in TEXT:
        assert read(SAVED[saved](case(name).decode()), name in PRIVATE).standard == expected(name)


@pytest.mark.parametrize(
    "form", [base64.b64encode, lambda d: d.hex().encode(), lambda d: d + b"\n"]
)
def test_der_may_be_written_as_text_or_end_a_line(form):
    assert read(form(case("spki512-padded.der")), False).standard == PUB
    assert read(form(case("pkcs8-parts512.der")), True).standard == KEY


def test_a_certificate_as_long_as_a_bare_key_is_still_a_certificate():
    (found,) = (c for n in range(99, 160) if len(c := certificate(PUB, b"a" * n)) == 1792)
    assert read(found, False).standard == PUB


def test_the_end_of_a_long_public_key_is_not_taken_for_a_short_one():
    key = case("raw1024.pub")[:896] + PUB
    assert read(public_key_info(14, key), False).standard == key


def public_key_around(inner):
    """A valid Falcon-1024 key. Zeros go before `inner` until all its numbers are below q."""
    for shift in range(7):
        key = (b"\x0a" + bytes(shift) + inner).ljust(1793, b"\0")
        packed = int.from_bytes(key[1:])
        if all(packed >> 14 * i & 0x3FFF < 12289 for i in range(1024)):
            return key
    raise AssertionError("no shift makes a key of it")


LOOK_ALIKES = {
    "end": b"--END A-",
    "begin": b"--BEGIN A-",
    "ssh": b"\nsk- AAAA",
    "der": tlv(0x30, tlv(0x30, tlv(6, b"\1")), tlv(3, bytes(40))),
}


@pytest.mark.parametrize("inner", LOOK_ALIKES)
@pytest.mark.parametrize("form", [bytes, lambda key: public_key_info(14, key)], ids=["raw", "der"])
def test_a_key_whose_numbers_look_like_a_container_is_still_that_key(inner, form):
    key = public_key_around(LOOK_ALIKES[inner])
    assert read(form(key), False).standard == key


@pytest.mark.parametrize("subject", [b"-----END PUBLIC KEY-----", b"\n" + case("ssh512.pub")[:99]])
def test_a_certificates_names_are_only_names(subject):
    assert read(certificate(PUB, subject), False).standard == PUB


def test_pkcs8_may_have_attributes_and_its_own_field_for_the_public_key():
    attributes = tlv(0xA0, tlv(0x30, tlv(6, b"\x55\x1d\x0f"), tlv(0x31, tlv(3, b"\0\x80"))))
    found = read(private_key_info(11, tlv(4, KEY), attributes, tlv(0x81, b"\0", PUB)), True)
    assert (found.private_key, found.public_key) == (KEY, PUB)


def foreign(form, encoding=forms.Encoding.PEM, password=None, key=None):
    locked = forms.BestAvailableEncryption(password) if password else forms.NoEncryption()
    return (key or ec.generate_private_key(ec.SECP256R1())).private_bytes(encoding, form, locked)


def encrypted_ssh():
    data = base64.b64decode("".join(case("ssh512.key").decode().splitlines()[1:-1]))
    data = data.replace(b"\0\0\0\4none", b"\0\0\0\x0aaes256-ctr", 1)
    return pem("OPENSSH PRIVATE KEY", data).encode()


PKCS8, DER = forms.PrivateFormat.PKCS8, forms.Encoding.DER
EDWARDS, SSH = ed25519.Ed25519PrivateKey.generate(), forms.PrivateFormat.OpenSSH
DECRYPT = "is an encrypted private key, and needs its passphrase"
REFUSED = {
    "encrypted PEM": (foreign(PKCS8, password=b"x"), DECRYPT),
    "encrypted DER": (foreign(PKCS8, DER, b"x"), DECRYPT),
    "encrypted, old": (foreign(forms.PrivateFormat.TraditionalOpenSSL, password=b"x"), "of a kind"),
    "encrypted SSH": (encrypted_ssh(), "is an OpenSSH key with a passphrase"),
    "PKCS#12": (
        pkcs12.serialize_key_and_certificates(b"a", EDWARDS, None, None, forms.NoEncryption()),
        "is a PKCS#12 bundle; its key comes out, encrypted, with: openssl pkcs12",
    ),
    "EC": (foreign(PKCS8), "holds an elliptic-curve key, not a Falcon key"),
    "EC, old": (foreign(forms.PrivateFormat.TraditionalOpenSSL), "EC PRIVATE KEY, of a kind"),
    "Ed25519": (foreign(PKCS8, DER, key=EDWARDS), "holds an Ed25519 key"),
    "SSH Ed25519": (foreign(SSH, key=EDWARDS), "of the type ssh-ed25519"),
    "SSH line": (b"ssh-rsa AAAAB3NzaC1yc2E me", "of the type ssh-rsa"),
    "hybrid": (private_key_info(12, tlv(4, KEY)), "a hybrid of Falcon"),
    "unknown": (private_key_info(99, tlv(4, KEY)), "a key of the algorithm 1.3.9999.3.99, not"),
    "degree": (private_key_info(14, tlv(4, KEY + PUB)), "names Falcon-1024, but its private key"),
    "public degree": (public_key_info(14, PUB), "names Falcon-1024, but its public key"),
    "SOLMAE inside": (public_key_info(11, b"\x89" + PUB[1:]), "another length or header"),
    "half a half": (private_key_info(11, tlv(4, KEY + PUB[:400])), "but its public key"),
    "two halves": (
        private_key_info(11, tlv(4, KEY + PUB), tlv(0x81, b"\0", PUB[:-1], b"\0")),
        "two different public keys",
    ),
    "odd bits": (tlv(0x30, algorithm(11), tlv(3, b"\1", PUB[:-1], b"\0")), "its public key"),
    "request": (pem("CERTIFICATE REQUEST", b"abc").encode(), "no key or certificate: CERT"),
    "no end": (case("pkcs8-pair512.pem")[:-200], "without its END line"),
    "no start": (case("pkcs8-pair512.pem")[200:], "without its BEGIN line"),
    "line lost": (re.sub(rb"\n.*", b"", case("pkcs8-pair512.pem"), count=1), "damaged or cut"),
    "stray sign": (case("pkcs8-pair512.pem").replace(b"A", b"?", 2)[:-1], "PEM|text"),
    "cut DER": (case("pkcs8-parts512.der")[:2000], "should have 2,223 bytes and has 2,000"),
    "other DER": (tlv(0x30, tlv(2, b"\1"), tlv(2, b"\2")), "is ASN.1 data without a"),
    "cut SSH line": (case("ssh512.pub")[:900], "OpenSSH key that is damaged or cut short"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_container_that_cannot_be_used_is_refused_with_the_cause(name):
    content, message = REFUSED[name]
    with pytest.raises(FileFormatError, match=message):
        read(content, True)


@fuzzed
@given(
    name=st.sampled_from(PRIVATE + PUBLIC),
    at=st.integers(0, 40) | st.integers(0, 2300),
    cut=st.integers(0, 3),
    new=st.binary(max_size=10),
)
def test_a_damaged_container_gives_a_whole_key_or_an_error_that_quotes_nothing(name, at, cut, new):
    content = case(name)
    try:
        key = read(content[:at] + new + content[at + cut :], name in PRIVATE).standard
    except FileFormatError as error:
        assert len(str(error)) < 200 and not re.search(r"[0-9A-Za-z+/]{21}", str(error))
    else:
        assert len(key) in ((1281, 2305) if name in PRIVATE else (897, 1793))


def test_deep_nesting_is_refused():
    nested = b""
    for _ in range(10_000):
        nested = tlv(0x30, nested)
    for content in (nested, b"\x30\x80" * 30_000, b"\x30\x88" + b"\x7f" * 99):
        with pytest.raises(FileFormatError):
            read(content, False)
