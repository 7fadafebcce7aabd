"""Unmodified `openssl` commands on the provider, judged by the reference."""

import io
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from falcon_fpga import files
from pyasn1.codec.der import decoder
from pyasn1.type import univ

from host_tests.files.samples import CERTIFICATES, algorithm, case
from host_tests.openssl.programs import ALGORITHMS, PROGRAMS, PROVIDER, OpenSsl
from kat import reference

SIGN = "pkeyutl -sign -rawin -inkey pkcs8-pair512.pem -in message.txt -out sig"
VERIFY = "pkeyutl -verify -rawin -pubin -inkey spki512.pem -in message.txt -sigfile"
ANY_LIST = univ.SequenceOf(componentType=univ.Any())


def sign_and_verify(openssl, name):
    openssl(f"genpkey -algorithm {name} -out key")
    openssl("pkey -in key -pubout -out pub")
    key, public_key = files.read_key("key", private=True), files.read_public_key("pub")
    assert key.public_key == public_key == reference.public_key(key.private_key)
    assert files.encode(key, "pem") == Path("key").read_bytes()
    assert algorithm(ALGORITHMS[name]) in files.encode(key, "der")
    for sign, verify in [
        (
            "pkeyutl -sign -rawin -inkey key -out sig -in pub",
            "pkeyutl -verify -rawin -pubin -inkey pub -sigfile sig -in",
        ),
        ("dgst -sign key -out sig pub", "dgst -verify pub -signature sig"),
    ]:
        openssl(sign)
        format = "padded" if "padded" in name else "compressed"
        assert reference.verify(public_key, *(Path(n).read_bytes() for n in ("pub", "sig")), format)
        openssl(f"{verify} pub")
        assert "does not match this key and message" in openssl(f"{verify} key", fails=True)


@pytest.mark.parametrize("name", ALGORITHMS)
def test_keys_and_signatures_agree_with_the_reference(openssl, name):
    sign_and_verify(openssl, name)


def test_keys_and_signatures_on_rtl(monkeypatch):
    monkeypatch.setenv("FALCON_FPGA_BACKEND", "rtl")
    openssl = OpenSsl("toolchain")
    sign_and_verify(openssl, "falcon512")
    assert "Key is valid" in openssl("pkey -in key -check -text")


def test_it_needs_only_the_interface_of_openssl_3_0():
    symbols = subprocess.check_output(["llvm-nm", "--dynamic", PROVIDER], text=True)
    assert set(re.findall(r"@(OPENSSL_\S+)", symbols)) == {"OPENSSL_3.0.0"}
    assert re.findall(r" T (\w+)", symbols) == ["OSSL_provider_init"]


@pytest.mark.system
@pytest.mark.parametrize("version", ["3.0", "3.2", "4.0"])
def test_each_program_is_the_version_that_it_stands_for(version):
    found = subprocess.check_output([PROGRAMS[version], "version"], text=True)
    assert f"Library: OpenSSL {version}." in found


@pytest.mark.parametrize("format", ["compressed", "padded", "ct"])
def test_either_name_verifies_compressed_and_padded_but_never_ct(openssl, format):
    signature = reference.sign(case("raw512.key"), case("message.txt"), b"seed", format=format)
    Path("sig").write_bytes(signature)
    for line in (VERIFY, VERIFY.replace("spki512.pem", "spki512-padded.der -keyform DER")):
        assert ("CT format" in openssl(f"{line} sig", fails=format == "ct")) == (format == "ct")


@pytest.mark.parametrize("size", [0, 3_000_001])
def test_a_message_of_any_size_is_signed_whole(openssl, size):
    message = (bytes(range(251)) * (size // 251 + 1))[:size]
    Path("message").write_bytes(message)
    openssl("dgst -sign pkcs8-pair512.pem -out sig message")
    assert reference.verify(case("raw512.pub"), message, Path("sig").read_bytes())
    openssl("dgst -verify spki512.pem -signature sig message")


def test_a_named_digest_is_refused_and_what_was_signed_under_one_still_verifies(openssl):
    """oqs-provider signs the hash, and release 1.1 signed the message."""
    for action in ("-sign pkcs8-pair512.pem -out sig", "-verify spki512.pem -signature raw512.sig"):
        assert "name no digest" in openssl(f"dgst -sha256 {action} message.txt", fails=True)
    openssl("dgst -verify spki512.pem -signature raw512.sig message.txt")


def test_a_signature_of_a_hash_by_oqs_provider_verifies_with_the_hash_as_its_message(openssl):
    shutil.copytree(Path(__file__).with_name("cases"), ".", dirs_exist_ok=True)
    verify = "dgst -verify oqs-falcon512.pub -signature"
    openssl(f"{verify} oqs-plain.sig oqs-message.txt")
    openssl("dgst -sha256 -binary -out hash oqs-message.txt")
    openssl(f"{verify} oqs-sha256.sig hash")


@pytest.mark.parametrize("option", ["context-string:invoices", "digest:sha256", "pad-mode:pss"])
def test_an_option_that_falcon_does_not_have_is_refused(openssl, option):
    for line in (SIGN, f"{VERIFY} raw512.sig", "genpkey -algorithm falcon512"):
        openssl(line)
        assert option in openssl(f"{line} -pkeyopt {option}", fails=True)


@pytest.mark.parametrize("name", ALGORITHMS)
def test_a_chain_is_made_and_verified(openssl, name):
    openssl.make_chain(name, ca_algorithm=name)
    assert "host.crt: OK" in openssl("verify -check_ss_sig -CAfile ca.crt host.crt")
    assert openssl("x509 -in host.crt -text -noout").count(f"Algorithm: {name}\n") == 3
    openssl("x509 -in host.crt -outform DER -out host.der")
    der = Path("host.der").read_bytes()
    assert der.count(algorithm(ALGORITHMS[name])) == 3
    assert files.read_public_key(io.BytesIO(der)) == files.read_key("host.key", private=True)[1]
    Path("forged.der").write_bytes(der.replace(b"localhost", b"lokalhost"))
    done = subprocess.run(openssl.command("verify -CAfile ca.crt forged.der"), capture_output=True)
    assert done.returncode == 2 and b"certificate signature failure" in done.stderr


@pytest.mark.parametrize("name", CERTIFICATES)
def test_the_certificates_of_other_tools_verify_as_the_reference_says(openssl, name):
    openssl(f"x509 -in {name} -out cert")
    line = openssl.command("verify -no_check_time -check_ss_sig -CAfile cert cert")
    done = subprocess.run(line, capture_output=True, text=True)
    assert done.returncode == (2 if "zero-filled" in name else 0), done.stderr


def sign_and_verify_cms(openssl, name):
    openssl.make_chain(name, ca_algorithm="falcon512")
    signer = "-signer host.crt -inkey host.key"
    openssl(f"cms -sign -md sha512 -binary {signer} -in message.txt -outform DER -out signed")
    verify = "cms -verify -binary -CAfile ca.crt -inform DER -in signed -content"
    assert case("message.txt").decode() in openssl(f"{verify} message.txt")
    done = subprocess.run(openssl.command(f"{verify} host.csr"), capture_output=True)
    assert done.returncode == 4 and b"Verification failure" in done.stderr


@pytest.mark.parametrize("name", ["falcon512", "falconpadded1024"])
def test_cms_is_signed_and_verified(newer_openssl, name):
    sign_and_verify_cms(newer_openssl, name)


def test_cms_passes_between_versions_that_name_its_digest_and_ones_that_do_not(newer_openssl):
    """Either way the attributes are signed unhashed, which the reference confirms."""
    sign_and_verify_cms(newer_openssl, "falcon512")

    def fields(der):
        return [bytes(field) for field in decoder.decode(b"\x30" + der[1:], ANY_LIST)[0]]

    content = fields(fields(Path("signed").read_bytes())[1])[0]
    *_, attributes, _, signature = fields(fields(fields(content)[-1])[0])
    public_key = files.read_public_key("host.crt")
    assert reference.verify(public_key, b"\x31" + attributes[1:], signature[4:])


@pytest.mark.system
def test_openssl_3_0_verifies_cms_and_fails_instead_of_writing_an_empty_signature():
    sign_and_verify_cms(OpenSsl("toolchain"), "falcon512")
    old = OpenSsl("3.0")
    old("cms -verify -binary -CAfile ca.crt -inform DER -in signed -content message.txt")
    line = old.command("cms -sign -md sha512 -signer host.crt -inkey host.key -in message.txt")
    done = subprocess.run(line, capture_output=True, text=True)
    assert done.returncode != 0 and "CMS needs OpenSSL 3.2" in done.stderr


def test_openssls_own_limits_are_the_manuals(newer_openssl):
    def works(line):
        return subprocess.run(newer_openssl.command(line), capture_output=True).returncode == 0

    newer_openssl.make_chain("falcon512")
    signer = "-sign -md sha512 -signer host.crt -inkey host.key -in message.txt -outform DER"
    assert works(f"cms {signer} -cades") and not works(f"smime {signer}")
    assert works(f"cms {signer} -noattr -out signed") == (newer_openssl.version == "4.0")
    if newer_openssl.version == "4.0":
        newer_openssl("cms -verify -CAfile ca.crt -inform DER -in signed -content message.txt")
    Path("long").write_bytes(bytes((16 << 20) + 1))
    assert works("dgst -sign host.key long") == (newer_openssl.version == "3.2")
    assert works("pkeyutl -sign -rawin -inkey host.key -in long")


def time_falcon(openssl):
    output = openssl("speed -seconds 1 -mr falcon512")
    counts = re.findall(r"^\+R\d+:(\d+):falcon512:", output, re.MULTILINE)
    assert len(counts) == 3 and min(map(int, counts)) > 0, output


@pytest.mark.system
def test_speed_times_each_operation(newer_openssl):
    time_falcon(newer_openssl)


@pytest.mark.system
def test_certificates_cms_and_speed_on_rtl(monkeypatch):
    monkeypatch.setenv("FALCON_FPGA_BACKEND", "rtl")
    sign_and_verify_cms(OpenSsl("toolchain"), "falcon512")
    time_falcon(OpenSsl("toolchain"))


def test_without_a_backend_it_reads_keys_and_signs_nothing(openssl, monkeypatch):
    monkeypatch.delenv("FALCON_FPGA_BACKEND")
    assert "falcon512 Private-Key" in openssl("pkey -in pkcs8-pair512.pem -text -noout")
    for line in (SIGN, f"{VERIFY} raw512.sig", "genpkey -algorithm falcon512"):
        assert "FALCON_FPGA_BACKEND" in openssl(line, fails=True)


def test_without_a_verifier_it_signs_nothing(openssl, monkeypatch):
    monkeypatch.setenv("FALCON_FPGA_BACKEND", "model:verifiers=0")
    Path("long").write_bytes(bytes(2 << 20))
    for line in (SIGN, "dgst -sign pkcs8-pair512.pem -out sig long"):
        assert ":no such core:" in openssl(line, fails=True)


def test_the_backend_in_openssl_cnf_comes_before_the_variable(openssl, monkeypatch):
    Path("openssl.cnf").write_text(
        "openssl_conf = init\n[init]\nproviders = providers\n"
        "[providers]\ndefault = on\nfalcon_fpga = falcon\n[on]\nactivate = 1\n"
        f"[falcon]\nmodule = {openssl.built / PROVIDER.name}\n"
        "backend = model:signers=0\nactivate = 1\n"
    )
    monkeypatch.setenv("OPENSSL_CONF", "openssl.cnf")
    monkeypatch.delenv("OPENSSL_MODULES")
    openssl.options = []
    openssl(f"{VERIFY} raw512.sig")
    assert re.search(r":no such core:.*sign", openssl(SIGN, fails=True))
    assert "Falcon on the falcon-fpga accelerator" in openssl("list -providers -verbose")
