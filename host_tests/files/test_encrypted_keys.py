"""Keys under a passphrase, judged by OpenSSL's command and by `cryptography`."""

import hashlib
import io

import pytest
from cryptography.hazmat.primitives import padding
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from falcon_fpga import files
from falcon_fpga.files import FileFormatError

from host_tests.files.samples import case, pem, private_key_info, tlv

KEY, PUB = case("raw512.key"), case("raw512.pub")
SALT, IV = b"salt" * 4, bytes(range(16))
PBES2, PBKDF2 = (tlv(6, bytes.fromhex(f"2a864886f70d0105{last}")) for last in ("0d", "0c"))
SCRYPT, AES = (tlv(6, bytes.fromhex(oid)) for oid in ("2b06010401da47040b", "60864801650304012a"))


def number(value):
    return tlv(2, value.to_bytes(value.bit_length() // 8 + 1, "big"))


def encrypted(derivation, cipher_key):
    padder, cipher = padding.PKCS7(128).padder(), Cipher(algorithms.AES(cipher_key), modes.CBC(IV))
    plain = padder.update(private_key_info(11, tlv(4, KEY + PUB))) + padder.finalize()
    scheme = tlv(0x30, PBES2, tlv(0x30, derivation, tlv(0x30, AES, tlv(4, IV))))
    return tlv(0x30, scheme, tlv(4, cipher.encryptor().update(plain)))


def by_pbkdf2(passphrase, claimed=3):
    derivation = tlv(0x30, PBKDF2, tlv(0x30, tlv(4, SALT), number(claimed)))
    return encrypted(derivation, hashlib.pbkdf2_hmac("sha1", passphrase, SALT, 3, 32))


def by_scrypt(passphrase, claimed=(16, 2, 1)):
    derivation = tlv(0x30, SCRYPT, tlv(0x30, tlv(4, SALT), *map(number, claimed)))
    return encrypted(derivation, hashlib.scrypt(passphrase, salt=SALT, n=16, r=2, p=1, dklen=32))


def read(content, passphrase, private=True):
    return files.read_key(io.BytesIO(content), private=private, passphrase=passphrase)


@pytest.mark.parametrize("lock", [by_pbkdf2, by_scrypt])
@pytest.mark.parametrize("passphrase", [b"", "pass w\xf6rd".encode()])
def test_only_its_passphrase_opens_a_key(lock, passphrase):
    der = lock(passphrase)
    for content in (der, pem("ENCRYPTED PRIVATE KEY", der).encode("utf-16"), der.hex().encode()):
        assert read(content, passphrase) == read(content, lambda: passphrase) == (KEY, PUB, False)
    for wrong in range(600):  # one in 256 leaves a right padding
        with pytest.raises(FileFormatError, match="the passphrase is wrong"):
            read(der, b"%d" % wrong)


def test_the_passphrase_is_asked_for_only_if_it_is_needed():
    beside = pem("ENCRYPTED PRIVATE KEY", by_pbkdf2(b"x")).encode() + case("cert512.pem")
    assert read(beside, pytest.fail, private=False).standard == PUB
    assert read(case("pkcs8-pair512.pem"), pytest.fail).standard == KEY
    with pytest.raises(FileFormatError, match="holds 2 different keys"):
        read(beside + case("cert1024.der"), b"x")


def test_a_file_cannot_ask_for_hours_of_hashing():
    for content in (by_scrypt(b"x", (1 << 14, 1, 700)), by_pbkdf2(b"x", 10_000_001)):
        with pytest.raises(FileFormatError, match="over 10 million rounds"):
            read(content, b"x")
