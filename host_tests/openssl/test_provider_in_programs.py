"""The provider under threads, forks and copied contexts (calls/), and in TLS."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from host_tests.openssl.programs import CONFIGURATION, OpenSsl
from host_tests.openssl.test_provider_key_files import MALFORMED
from host_tests.server.running import PLAIN, Server, wait_until

CODE_POINTS = {
    "falcon512": 0xFED7,
    "falcon1024": 0xFEDA,
    "falconpadded512": 0xFEDC,
    "falconpadded1024": 0xFEDF,
}


def run_program(openssl, *arguments):
    with openssl.start("provider_test", *arguments) as program:
        try:
            printed = program.communicate(timeout=600)[0]
        finally:
            program.kill()
    assert program.returncode == 0
    assert printed.startswith(f"passed on {openssl.version.replace('toolchain', '3.')}")


def test_the_provider_under_address_sanitizer(openssl):
    for name in ("long half", "long part"):
        Path(name).write_bytes(MALFORMED[name][0])
    to_damage = "pkcs8-parts512.der", "pkcs8-pair1024-padded.der", "spki1024-oid4.der"
    # This key has no public half, which the parent must derive without keeping the device.
    run_program(openssl, "pkcs8-alone512-oid6.der", *to_damage, "long half", "long part")


def test_through_a_server_a_key_that_was_used_before_fork_works_in_each_child(monkeypatch):
    with Server(command=(PLAIN,)) as server:
        monkeypatch.setenv("FALCON_FPGA_BACKEND", server.backend)
        monkeypatch.setenv("CHILDREN_INHERIT_THE_DEVICE", "1")
        run_program(OpenSsl("toolchain"), "pkcs8-parts512.der")
        assert server.report()["counts"]["connections"] >= 5  # the parent, and its four children
        wait_until(lambda: server.report()["keys"] == 0)


def test_python_finds_the_provider_through_its_own_libcrypto(monkeypatch):
    """A program that loads libcrypto privately, with dlopen."""
    OpenSsl("toolchain").make_chain("falcon512")
    Path("openssl.cnf").write_text(CONFIGURATION)
    load = "import ssl; ssl.create_default_context().load_cert_chain('host.crt', 'host.key')"
    without = subprocess.run([sys.executable, "-c", load], capture_output=True, text=True)
    assert "ssl.SSLError" in without.stderr
    monkeypatch.setenv("OPENSSL_CONF", "openssl.cnf")
    subprocess.run([sys.executable, "-c", load], check=True)


def handshake(openssl, client_options):
    """Both ends' output, over a Unix socket. The server insists on a client certificate."""
    trust = "-unix tls -CAfile ca.crt -verify_return_error"
    line = f"s_server {trust} -cert host.crt -key host.key -Verify 1 -naccept 1 -www"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(openssl.command(line), **pipes) as server:
        try:
            assert any("ACCEPT" in printed for printed in server.stdout)
            client = openssl.command(f"s_client {trust} -ign_eof -msg {client_options}")
            done = subprocess.run(client, input="GET /\n", timeout=600, **pipes)
            return done.stdout + server.communicate(timeout=600)[0]
        finally:
            server.kill()


def check_mutual_handshake(openssl, name):
    output = handshake(openssl, "-cert ca.crt -key ca.key")
    assert "HTTP/1.0 200 ok" in output and "Verify return code: 0 (ok)" in output
    assert re.search(r"Client certificate\n(.*\n)+ *Subject: CN ?= ?CA\n", output)
    sent = re.search(r"<<< TLS 1.3.*CertificateVerify\n +0f(?: \w\w){3} (\w\w) (\w\w)", output)
    assert int(sent[1] + sent[2], 16) == CODE_POINTS[name]


@pytest.mark.parametrize("name", CODE_POINTS)
def test_tls_with_falcon_certificates_at_both_ends(newer_openssl, name):
    newer_openssl.make_chain(name)
    check_mutual_handshake(newer_openssl, name)


def test_tls_on_rtl(monkeypatch):
    openssl = OpenSsl("toolchain")
    openssl.make_chain("falcon512", "falcon512")
    monkeypatch.setenv("FALCON_FPGA_BACKEND", "rtl")
    check_mutual_handshake(openssl, "falcon512")


def test_tls_refuses_a_client_certificate_that_the_ca_did_not_sign(newer_openssl):
    newer_openssl.make_chain("falcon512")
    newer_openssl("req -x509 -newkey falcon1024 -noenc -keyout k -subj /CN=CA -out c")
    output = handshake(newer_openssl, "-cert c -key k")
    assert "200 ok" not in output and "certificate verify failed" in output
