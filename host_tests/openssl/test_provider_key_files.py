"""The provider reads the layouts that the command reads, and writes oqs-provider's."""

import io
import re
import subprocess
from pathlib import Path

import pytest
from falcon_fpga import files

from host_tests.files.samples import (
    PRIVATE_KEY_FILES,
    PUBLIC_KEY_FILES,
    case,
    pem,
    private_key_info,
    public_key_info,
    raw,
    tlv,
)
from kat.vectors import nist_vectors

KEY, PUB = case("raw512.key"), case("raw512.pub")
PARTS = tlv(2, b"\0"), tlv(4, KEY[1:385]), tlv(4, KEY[385:769]), tlv(4, KEY[769:])
ATTRIBUTES = tlv(0xA0, tlv(0x30, tlv(6, b"\x55\x1d\x0f"), tlv(0x31, tlv(3, b"\0\x80"))))
PRIVATE = {name: case(name) for name in PRIVATE_KEY_FILES} | {
    "public key field": private_key_info(1, tlv(4, KEY), ATTRIBUTES, tlv(0x81, b"\0", PUB)),
    "parts without h": private_key_info(11, tlv(0x30, *PARTS)),
    "bare pair": private_key_info(16, KEY + PUB),
}
PUBLIC = {name: case(name) for name in PUBLIC_KEY_FILES} | {
    "parts": public_key_info(6, tlv(0x30, tlv(4, PUB[1:]))),
    "no header": public_key_info(11, PUB[1:]),
}


@pytest.mark.parametrize("name", [*PRIVATE, *PUBLIC])
def test_each_layout_is_read_and_written_as_the_command_does(openssl, name):
    content = (PRIVATE | PUBLIC)[name]
    Path("key").write_bytes(content)
    key = files.read_key(io.BytesIO(content), private=name in PRIVATE)
    key = key._replace(public_key=raw(name, "pub"))
    for form in ("pem", "der"):
        openssl(f"pkey -in key {'-pubin' * (name in PUBLIC)} -outform {form} -out out")
        assert Path("out").read_bytes() == files.encode(key, form)


def test_text_shows_the_halves_and_never_the_private_one_unasked(openssl):
    def shown(option):
        text = openssl(f"pkey -in pkcs8-pair512.pem -noout {option}")
        halves = re.findall(r"^(priv|pub):\n((?: .*\n)+)", text, re.MULTILINE)
        return {name: bytes.fromhex(digits.replace(":", "")) for name, digits in halves}

    assert shown("-text") == {"priv": KEY, "pub": PUB}
    assert shown("-text_pub") == {"pub": PUB}


@pytest.mark.parametrize(
    "line",
    ["pkey -aes256", "pkcs8 -topk8", "pkcs8 -topk8 -outform DER", "pkcs12 -export -nocerts -inkey"],
)
def test_encrypted_keys_are_written_and_read(openssl, line):
    source = "pkcs8-pair512.pem" if "pkcs12" in line else "-in pkcs8-pair512.pem"
    openssl(f"{line} {source} -passout pass:secret -out 'my key'")
    assert KEY[:32] not in Path("my key").read_bytes()
    openssl("pkey -in 'my key' -passin pass:wrong", fails=True)
    if "pkcs12" in line:
        with pytest.raises(files.FileFormatError, match="with: openssl ") as refusal:
            files.read_private_key("my key")
        advice = str(refusal.value).partition("with: openssl ")[2].split()
        more = "-in", "my key", "-out", "taken", "-passin", "pass:secret", "-passout", "pass:secret"
        subprocess.run([openssl.program, *advice, *more], check=True)
        Path("taken").replace("my key")
    assert files.read_private_key("my key", passphrase=b"secret") == KEY


def test_a_generated_key_can_be_encrypted_at_once(openssl):
    openssl("genpkey -algorithm falcon512 -aes256 -pass pass:secret -out key")
    assert Path("key").read_text().startswith("-----BEGIN ENCRYPTED PRIVATE KEY-----")
    assert "Key is valid" in openssl("pkey -in key -passin pass:secret -check -noout")


def test_a_public_half_of_another_key_fails_the_check_and_signs_nothing(openssl, monkeypatch):
    Path("key").write_bytes(private_key_info(11, tlv(4, KEY + nist_vectors(512)[0].public_key)))
    alone = ["pkey -in key -pubout", "pkey -in key -text_pub -noout"]
    for line in [
        *alone,
        "pkey -in key",
        "pkey -in key -check -noout",
        "dgst -sign key message.txt",
        "dgst -prverify key -signature raw512.sig message.txt",
        "req -new -key key -subj /CN=me",
    ]:
        assert "does not belong to the private key" in openssl(line, fails=True), line
    monkeypatch.delenv("FALCON_FPGA_BACKEND")
    for line in alone:
        assert "FALCON_FPGA_BACKEND" in openssl(line, fails=True)


def test_a_key_and_its_certificate_can_be_matched_before_the_server_runs(openssl, monkeypatch):
    openssl("req -x509 -key pkcs8-pair512.pem -subj /CN=me -out crt")
    monkeypatch.setenv("FALCON_FPGA_BACKEND", "server:socket=not-yet")
    openssl("pkcs12 -export -inkey pkcs8-pair512.pem -in crt -passout pass: -out bundle")
    assert Path("bundle").stat().st_size > len(KEY + PUB)


def test_the_cores_check_a_keys_numbers(openssl):
    assert "Key is valid" in openssl("pkey -pubin -in spki512.pem -pubcheck -noout")
    Path("pub").write_bytes(public_key_info(11, b"\x09\xff" + PUB[2:]))
    assert "out of range" in openssl("pkey -pubin -in pub -pubcheck -noout", fails=True)
    Path("key").write_bytes(private_key_info(11, tlv(4, KEY[:-1], bytes([KEY[-1] ^ 1]), PUB)))
    assert "NTRU equation" in openssl("pkey -in key -check -noout", fails=True)


BAD_PRIVATE, BAD_PUBLIC = (f"{half} key has another length" for half in ("private", "public"))
MALFORMED = {
    "degree": (
        private_key_info(14, tlv(4, KEY + PUB)),
        f"names Falcon-1024, but its {BAD_PRIVATE}",
    ),
    "short": (private_key_info(11, tlv(4, KEY[:99])), BAD_PRIVATE),
    "empty": (private_key_info(11, b""), BAD_PRIVATE),
    "SOLMAE": (private_key_info(11, tlv(4, b"\xc9", KEY[1:])), BAD_PRIVATE),
    "long half": (private_key_info(11, tlv(4, KEY + PUB * 9)), BAD_PUBLIC),
    "long part": (private_key_info(11, tlv(0x30, *PARTS[:3], tlv(4, KEY * 9))), BAD_PRIVATE),
    "odd bits": (private_key_info(11, tlv(4, KEY), tlv(0x81, b"\3", PUB)), BAD_PUBLIC),
    "more fields": (private_key_info(11, tlv(4, KEY), tlv(4, PUB)), "layout that is not known"),
    "two halves": (
        private_key_info(11, tlv(4, KEY + PUB), tlv(0x81, b"\0", PUB[:-1], b"\0")),
        "two different public keys",
    ),
}


@pytest.mark.parametrize("name", MALFORMED)
def test_a_malformed_key_is_refused_with_the_cause(openssl, name):
    content, cause = MALFORMED[name]
    Path("key").write_text(pem("PRIVATE KEY", content))
    openssl("pkey -in key -noout", fails=True)
    # Most commands read through OpenSSL's store, which drops the errors of every decoder.
    Path("key.der").write_bytes(content)
    with openssl.start("process_test", "explain", "key.der") as program:
        assert cause in program.stdout.read()


def test_keys_of_other_algorithms_are_left_to_other_providers(openssl):
    openssl("genpkey -algorithm ed25519 -outform DER -out key")
    assert "Key is valid" in openssl("pkey -in key -check -noout")
