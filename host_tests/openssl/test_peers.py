"""Keys, signatures, certificates and CMS pass between us and two other implementations."""

import subprocess
from pathlib import Path

import pytest
from falcon_fpga import cli, files

from host_tests.files.samples import ROOT, pem, private_key_info, tlv
from host_tests.openssl.programs import ALGORITHMS, OpenSsl

pytestmark = [pytest.mark.system, pytest.mark.parametrize("degree", [512, 1024])]
PEERS = ROOT / "build/peers"


def bouncy_castle(command, degree):
    path = f"{PEERS}/java:{PEERS}/java/*"
    line = ["java", "-XX:TieredStopAtLevel=1", "-cp", path, "BouncyCastle", command, str(degree)]
    return subprocess.check_output(line, text=True)


def noble(degree, line):
    program = PEERS / "node/bin/node", PEERS / "noble/noble.mjs"
    return subprocess.check_output([*program, str(degree), *line.split()], text=True).strip()


def command(line):
    assert cli.main(line.split()) == 0


def in_parts(key, degree):
    """The one private layout that Bouncy Castle reads. It does not know oqs-provider's."""
    f_bytes, body = {512: 384, 1024: 640}[degree], key.private_key[1:]
    parts = body[:f_bytes], body[f_bytes : 2 * f_bytes], body[2 * f_bytes :]
    public = tlv(0x30, tlv(4, key.public_key[1:]))
    inner = tlv(0x30, tlv(2, b"\0"), *(tlv(4, part) for part in parts), public)
    return pem("PRIVATE KEY", private_key_info(ALGORITHMS[f"falcon{degree}"], inner)).encode()


def test_bouncy_castle_accepts_ours(newer_openssl, degree):
    openssl, name = newer_openssl, f"falcon{degree}"
    openssl.make_chain(name, name)
    signer = "-signer host.crt -inkey host.key"
    openssl(f"cms -sign -md sha512 -binary {signer} -in message.txt -outform DER -out signed")
    command("convert --in host.key --out host.pub --to pem --public")
    command("sign --key host.key --in message.txt --out sig")
    Path("parts.key").write_bytes(in_parts(files.read_key("host.key", private=True), degree))
    verdicts = bouncy_castle("judge", degree).splitlines()
    assert verdicts == [f"{what} true false" for what in ("root", "host", "signature", "cms")]
    openssl("dgst -verify host.pub -signature their.sig message.txt")


def test_we_accept_bouncy_castles(degree):
    bouncy_castle("make", degree)
    for public in ("host.pub", "host.crt"):
        command(f"verify --pub {public} --in message.txt --sig sig")
    command("sign --key host.key --in message.txt --out ours")
    for version in ("toolchain", "3.2", "3.0"):
        openssl = OpenSsl(version)
        assert "Key is valid" in openssl("pkey -in host.key -check -noout")
        assert openssl("pkey -in host.key -pubout") == Path("host.pub").read_text()
        assert "host.crt: OK" in openssl("verify -check_ss_sig -CAfile ca.crt host.crt")
        for signature in ("sig", "ours"):
            openssl(f"dgst -verify host.pub -signature {signature} message.txt")
        if version != "3.0":
            openssl(
                "cms -verify -binary -CAfile ca.crt -inform DER -in signed -content message.txt"
            )


def test_noble_agrees_on_the_padded_format(degree):
    openssl = OpenSsl("toolchain")
    openssl(f"genpkey -algorithm falconpadded{degree} -out key.pem")
    openssl("pkey -in key.pem -pubout -out pub.pem")
    command("convert --in key.pem --out key --to raw")
    command("convert --in pub.pem --out pub --to raw")
    openssl("dgst -sign key.pem -out ours message.txt")
    assert noble(degree, "verify pub message.txt ours") == "valid"
    assert noble(degree, "verify pub key ours") == "invalid"
    noble(degree, "sign key message.txt theirs")
    openssl("dgst -verify pub.pem -signature theirs message.txt")

    noble(degree, "keygen their.key their.pub")
    command("sign --key their.key --in message.txt --out sig --format padded")
    assert noble(degree, "verify their.pub message.txt sig") == "valid"
