"""Files that were joined with `cat`: one pair or one chain is read, and two keys are refused."""

import base64
import io
import itertools
from pathlib import Path

import pytest
from falcon_fpga import files
from falcon_fpga.files import FileFormatError

from host_tests.files.samples import (
    VERIFY,
    case,
    certificate,
    pem,
    private_key_info,
    public_key_info,
    tlv,
)
from kat.vectors import nist_vectors

KEY, PUB = case("raw512.key"), case("raw512.pub")
OTHER = nist_vectors(512)[0]


def read(content, private=False):
    return files.read_key(io.BytesIO(content), private=private).standard


def armored(label, der):
    return pem(label, der).encode()


def containers(private_key, public_key):
    pair = private_key_info(11, tlv(4, private_key + public_key))
    ssh = b"\0\0\0\x0dssh-falcon512" + len(public_key).to_bytes(4, "big") + public_key
    return [
        certificate(public_key),
        armored("CERTIFICATE", certificate(public_key)),
        public_key_info(11, public_key),
        armored("PUBLIC KEY", public_key_info(11, public_key)),
        pair,
        armored("PRIVATE KEY", pair),
        b"\nssh-falcon512 " + base64.b64encode(ssh) + b" me\n",
    ]


def bare(public_key):
    return [public_key, public_key.hex().encode() + b"\n", base64.encodebytes(public_key)]


@pytest.mark.parametrize("private", [False, True])
def test_two_keys_are_refused_in_any_forms_and_order(private):
    others = containers(OTHER.private_key, OTHER.public_key) + bare(OTHER.public_key)
    for ours, theirs in itertools.product(containers(KEY, PUB), others):
        for joined in (ours + b"\n" + theirs, theirs + b"\n" + ours):
            with pytest.raises(FileFormatError, match="holds 2 different keys"):
                read(joined, private)


def test_two_keys_are_refused_inside_one_block_or_encoding():
    both = certificate(PUB) + certificate(OTHER.public_key)
    for joined in (armored("CERTIFICATE", both), base64.b64encode(both), both.hex().encode()):
        with pytest.raises(FileFormatError, match="holds 2 different keys"):
            read(joined)


def test_one_pair_is_read_in_any_forms_and_order():
    forms = containers(KEY, PUB)
    for private, public in itertools.product(forms[4:6], [*forms[:4], forms[6]]):
        for joined in (private + public, public + private):
            assert (read(joined, True), read(joined)) == (KEY, PUB)


def extension(number, content):
    return tlv(0x30, tlv(6, b"\x55\x1d", bytes([number])), tlv(4, content))


def identified(own, issuer):
    return extension(14, tlv(4, own)), extension(35, tlv(0x30, tlv(0x80, issuer)))


AUTHORITY, NO_AUTHORITY = extension(19, tlv(0x30, tlv(1, b"\xff"))), extension(19, tlv(0x30))
# The leaf's and its supposed issuer's subject, issuer and extensions.
CHAINS = {
    "by name": ((b"host", b"root"), (b"root", b"root")),
    "in full": ((b"host", b"ca", *identified(b"1", b"2")), (b"ca", b"root", AUTHORITY)),
    "of one name": ((b"a", b"a", *identified(b"1", b"2")), (b"a", b"a", *identified(b"2", b"2"))),
}
NO_CHAINS = {
    "reversed": ((b"root", b"root"), (b"host", b"root")),
    "siblings": ((b"host", b"root"), (b"host", b"root")),
    "self-signed": ((b"a", b"a", *identified(b"1", b"1")), (b"a", b"a", *identified(b"2", b"2"))),
    "namesake": ((b"b", b"a", *identified(b"1", b"2")), (b"a", b"a", *identified(b"3", b"3"))),
    "no authority": ((b"host", b"root"), (b"root", b"root", NO_AUTHORITY)),
}


@pytest.mark.parametrize("form", [bytes, lambda der: b"\xef\xbb\xbf" + armored("CERTIFICATE", der)])
def test_only_a_real_chain_gives_its_first_certificate(form):
    def joined(leaf, issuer):
        return form(certificate(PUB, *leaf)) + form(certificate(OTHER.public_key, *issuer)) * 2

    for chain in CHAINS.values():
        assert read(joined(*chain)) == PUB
        assert read(joined(*chain) + case("pkcs8-pair512.pem"), True) == KEY
    for pair in NO_CHAINS.values():
        with pytest.raises(FileFormatError, match="holds 2 different keys"):
            read(joined(*pair))


def test_a_chain_may_come_with_its_keys_printed_out():
    parts = [(PUB, b"host", b"root"), (OTHER.public_key, b"root", b"root")]
    printed = [
        f"key:\n  {p[0].hex(':')}\nx y\n{pem('CERTIFICATE', certificate(*p))}" for p in parts
    ]
    assert read("".join(printed).encode()) == PUB


@pytest.mark.parametrize(("private_key", "status"), [(OTHER.private_key, 0), (KEY, 2)], ids="01")
def test_a_private_key_without_its_public_half_is_compared_on_a_core(run, private_key, status):
    alone = armored("PRIVATE KEY", private_key_info(11, tlv(4, private_key)))
    Path("pub").write_bytes(alone + armored("CERTIFICATE", certificate(OTHER.public_key)))
    for line in (
        VERIFY,
        "convert --in pub --public --to hex --out -",
        "convert --in pub --to hex --out -",
        "sign --key pub --in message --out new",
    ):
        assert run(line).status == status
    with pytest.raises(FileFormatError, match="a public key that may be another's"):
        files.read_public_key("pub")
