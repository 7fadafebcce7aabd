"""The command on the files of other tools, and on what it writes for them."""

import json
import random
import shutil
import stat
from pathlib import Path

import pytest

from host_tests.files.samples import (
    CASES,
    CERTIFICATES,
    PRIVATE_KEY_FILES,
    PUBLIC_KEY_FILES,
    case,
    contents,
    private_key_info,
    raw,
    tlv,
)
from kat import reference


@pytest.fixture(autouse=True)
def _cases(run):
    shutil.copytree(CASES, ".", dirs_exist_ok=True)


@pytest.mark.parametrize("name", [*PRIVATE_KEY_FILES, "pair512.bin", "ssh512.key"])
def test_sign_takes_each_private_key_and_pads_if_its_oid_says_so(run, name):
    assert run(f"sign --key {name} --in message.txt --out s").status == 0
    format = "padded" if "padded" in name else "compressed"
    assert json.loads(run(f"sign --key {name} --in sig --out t --json").out)["format"] == format
    assert reference.verify(raw(name, "pub"), case("message.txt"), Path("s").read_bytes(), format)


@pytest.mark.parametrize("name", [*PUBLIC_KEY_FILES, *CERTIFICATES, "ssh512.pub"])
def test_verify_takes_each_public_key(run, name):
    Path("sig").write_bytes(raw(name, "sig"))
    assert run(f"verify --pub {name} --in message.txt --sig sig").status == 0
    assert run(f"verify --pub {name} --in message --sig sig").status == 1


@pytest.mark.parametrize("command", ["sign --key k --in message", "convert --in k --to pem"])
@pytest.mark.parametrize("pack", [bytes, lambda pair: private_key_info(11, tlv(4, pair))])
def test_a_public_half_of_another_key_is_an_error(run, command, pack):
    Path("k").write_bytes(pack(case("raw512.key") + Path("pub").read_bytes()))
    status, _, err = run(f"{command} --out new")
    assert status == 2 and "k: the public key in the file does not belong" in err
    assert not Path("new").exists()


@pytest.mark.parametrize(
    ("pub", "sig", "status", "message"),
    [
        ("raw1024.pub", "header-5a-1024.sig", 1, "padded Falcon-1024 signature whose header sh"),
        ("raw512.pub", "sm-no-message512.bin", 2, "(sm) that holds no message"),
        ("raw1024.pub", "algorand1024.sig", 2, "Algorand's deterministic Falcon"),
        ("raw512.pub", "fndsa-2025-512.sig", 1, "if an FN-DSA library made it"),
        ("fndsa-2026-512.pub", "fndsa-2026-512.sig", 2, "most likely an FN-DSA public key"),
        ("fndsa-2026-512.key", "raw512.sig", 2, "is an FN-DSA private key"),
        ("header-5a-1024.sig", "raw512.sig", 2, "header should be 0x3A"),
    ],
)
def test_a_file_that_is_not_supported_is_named(run, pub, sig, status, message):
    found = run(f"verify --pub {pub} --in message.txt --sig {sig}")
    assert found.status == status and message in found.out + found.err


def test_such_files_are_no_private_keys_either(run):
    for name, message in [("fndsa-2026-512.key", "FN-DSA"), ("header-5a-1024.sig", "signature")]:
        status, _, err = run(f"sign --key {name} --in message --out new")
        assert status == 2 and message in err


@pytest.mark.parametrize("size", [5, 666, 896, 897, 1232, 1280, 1281, 1345, 1792, 2178, 2304])
def test_no_file_is_named_for_what_it_is_not(run, size):
    noise = random.Random(size).randbytes(size - 1)
    for header in (0x09, 0x30, 0x59, 0xBA, 0xC9, *([0x39] if size != 666 else [])):
        Path("sig").write_bytes(bytes([header]) + noise)
        status, out, _ = run("verify --pub pub --in message --sig sig")
        assert status == 1 and "this is" not in out


def test_a_wrong_compressed_signature_suggests_nothing(run):
    assert "FN-DSA" not in run("verify --pub raw512.pub --in message --sig raw512.sig").out


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("raw512.key --to pem", "pkcs8-pair512.pem"),
        ("pkcs8-parts512.der --to pem", "pkcs8-pair512.pem"),
        ("pkcs8-alone512-oid6.der --to pem", "pkcs8-pair512.pem"),
        ("pkcs8-pair1024-padded.der --to der", "pkcs8-pair1024-padded.der"),
        ("ssh512.key --to raw", "raw512.key"),
        ("raw512.key --to pem --public", "spki512.pem"),
        ("pkcs8-flat1024-oid9.pem --to raw --public", "raw1024.pub"),
        ("cert512-wrapped-key.der --to pem", "spki512.pem"),
        ("ssh512.pub --to pem --public", "spki512.pem"),
        ("spki512-padded.der --to der", "spki512-padded.der"),
    ],
)
def test_convert_writes_oqs_providers_files_byte_for_byte(run, options, expected):
    assert run(f"convert --out new --in {options}").status == 0
    assert Path("new").read_bytes() == case(expected)
    is_private = expected.startswith("pkcs8") or expected.endswith(".key")
    assert (stat.S_IMODE(Path("new").stat().st_mode) == 0o600) == is_private


@pytest.mark.parametrize("name", ["raw1024.key", "raw1024.pub", "raw1024.sig"])
def test_convert_goes_round_every_form(run, name):
    source = name
    for form in ("hex", "base64", *(() if name.endswith("sig") else ("pem", "der")), "raw"):
        assert run(f"convert --in {source} --out {form} --to {form}").status == 0
        source = form
    assert Path("raw").read_bytes() == case(name)
    assert bytes.fromhex(Path("hex").read_text()) == case(name)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--in sig --out new --to pem", "a signature has no PEM or DER form"),
        ("--in sig --out new --to hex --public", "sig is a signature, not a key"),
        ("--in message --out new --to hex", "not a key or a detached signature"),
        ("--in key --out key --to pem --force", "are the same file"),
        ("--in key --out pub --to pem", "pub exists"),
    ],
)
def test_convert_refuses_a_mistake_and_changes_no_file(run, options, message):
    before = contents()
    status, _, err = run(f"convert {options}")
    assert status == 2 and message in err and contents() == before


@pytest.mark.parametrize("encoding", ["pem", "der"])
def test_keygen_writes_what_convert_would(run, encoding):
    assert run(f"keygen --key k --pub p --encoding {encoding}").status == 0
    assert run("convert --in k --out bare --to raw").status == 0
    assert run(f"convert --in bare --out k2 --to {encoding}").status == 0
    assert run(f"convert --in bare --out p2 --to {encoding} --public").status == 0
    files = contents()
    assert (files["k"], files["p"]) == (files["k2"], files["p2"])
    assert reference.public_key(files["bare"]) in files["k"] or encoding == "pem"
