"""The provider with keys that the server holds, by URI and through a file of only their name."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from falcon_fpga import files

from host_tests.openssl.programs import PROVIDER, SINCE_3_0, OpenSsl
from host_tests.server.key_folders import NOBODY, reload
from host_tests.server.running import vector
from host_tests.support.raw_jobs import ROOT
from kat import reference

URI = "falcon-fpga:web"


@pytest.fixture(params=SINCE_3_0)
def openssl(request, key_server, tmp_path, monkeypatch):
    program = OpenSsl(request.param)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENSSL_MODULES", str(program.built))
    monkeypatch.setenv("FALCON_FPGA_BACKEND", key_server.backend)
    monkeypatch.delenv("OPENSSL_CONF", raising=False)
    Path("message").write_bytes(b"m")
    return program


def name_file():
    Path("name.pem").write_bytes(files.encode(files.NamedKey("web", vector().public_key), "pem"))
    return "name.pem"


@pytest.mark.parametrize("form", [lambda: URI, name_file], ids=["uri", "file"])
def test_openssl_signs_with_a_named_key_and_cannot_get_it(openssl, form):
    key = form()
    openssl(f"dgst -sign {key} -out signature message")
    assert reference.verify(vector().public_key, b"m", Path("signature").read_bytes())
    openssl(f"pkey -in {key} -pubout -out public.pem")
    assert files.read_public_key("public.pem") == vector().public_key
    openssl(f"req -x509 -key {key} -subj /CN=me -out crt")
    assert "OK" in openssl("verify -check_ss_sig -CAfile crt crt")
    assert "no private key to write" in openssl(f"pkey -in {key}", fails=True)


def test_a_uri_gives_the_keys_own_algorithm_or_the_cause(openssl, keys, key_server):
    known = vector(0, 1024)
    keys.put(
        "padded.pem", files.encode(files.Key(known.private_key, known.public_key, True), "pem")
    )
    reload(key_server)
    assert "falconpadded1024" in openssl("pkey -in falcon-fpga:padded -text_pub -noout")
    openssl(f"dgst -sign {URI} -out signature message")
    assert "Verified OK" in openssl(f"dgst -verify {URI} -signature signature message")
    assert "no key 'other' that" in openssl("dgst -sign falcon-fpga:other message", fails=True)


def test_a_name_file_signs_with_no_other_key(openssl, keys, key_server):
    file = name_file()
    keys.put("web.pem", 1)
    reload(key_server)
    assert "another key named 'web'" in openssl(f"dgst -sign {file} message", fails=True)
    sign = f"sign --key {file} --in message --out signature".split()
    assert subprocess.run([ROOT / "build/bin/falcon-fpga", *sign], timeout=60).returncode == 2
    assert keys.audit() == []


CA = """\
openssl_conf = init
[init]
providers = providers
[providers]
default = active
falcon_fpga = active
[active]
activate = 1
[ca]
default_ca = ours
[ours]
database = index.txt
new_certs_dir = .
rand_serial = yes
default_days = 30
default_crl_days = 30
default_md = default
policy = policy
[policy]
commonName = supplied
[req]
distinguished_name = policy
"""


@pytest.mark.system
def test_openssl_ca_signs_with_a_key_that_its_user_cannot_read(keys, key_server):
    # The system's openssl and copies of our libraries, since the checkout may be closed to others.
    (work := key_server.folder / "ca").mkdir()
    key_server.folder.chmod(0o755)
    os.chown(work, NOBODY, NOBODY)
    for library in PROVIDER, *(ROOT / "build/driver").glob("libfalcon_fpga*.so"):
        shutil.copy(library, work)
    (work / "openssl.cnf").write_text(CA)
    environment = {"PATH": "/usr/bin:/bin", "FALCON_FPGA_BACKEND": key_server.backend}
    environment |= {"OPENSSL_CONF": "openssl.cnf"}
    environment |= dict.fromkeys(["OPENSSL_MODULES", "LD_LIBRARY_PATH"], str(work))

    def as_nobody(script):
        identity = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        settings = {"cwd": work, "env": environment, "capture_output": True, "text": True}
        return subprocess.run(["sh", "-ec", script], **identity, **settings, timeout=120)

    keys.put("ca.pem", 1)
    reload(key_server)
    root = "openssl req -x509 -key falcon-fpga:ca -subj /CN=CA -out ca.crt"
    assert "no key 'ca' that this user may use" in as_nobody(root).stderr
    keys.put("ca.access", b"user nobody\n")
    reload(key_server)
    [issue] = re.findall(r"(?m)^openssl ca .*", (ROOT / "docs/named-keys.md").read_text())
    run = as_nobody(f"""{root} -addext basicConstraints=critical,CA:TRUE
        touch index.txt
        openssl req -newkey falcon512 -noenc -keyout host.key -subj /CN=host -out host.csr
        {issue} -batch
        openssl ca -keyfile falcon-fpga:ca -cert ca.crt -gencrl -out crl
        openssl verify -CAfile ca.crt -CRLfile crl -crl_check host.crt
        cat {keys.path}/ca.pem""")
    assert "host.crt: OK" in run.stdout and "ca.pem: Permission denied" in run.stderr, run.stderr
    assert keys.audit("key", "user", "outcome")[1:] == [("ca", NOBODY, "ok")] * 3
