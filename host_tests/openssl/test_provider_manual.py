"""The `openssl` lines of the README and the manual, run as they are printed."""

import re
import subprocess
from pathlib import Path

import pytest

from host_tests.files.samples import ROOT, case
from host_tests.openssl.programs import PROVIDER
from kat import reference


def block(page, language):
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    return next(text for text in blocks if "falcon_fpga" in text and "openssl" in text)


def shell(script):
    command = [ROOT / "scripts/run", "bash", "-ec", script]
    return subprocess.check_output(command, text=True, timeout=900)


@pytest.fixture(autouse=True)
def _nothing_set(monkeypatch, _folder_of_cases):
    monkeypatch.delenv("OPENSSL_MODULES")
    monkeypatch.delenv("FALCON_FPGA_BACKEND")


def test_the_readmes_lines():
    lines = block("README.md", "sh").removeprefix("make provider\n")
    assert ": OK" in shell(lines.replace("scripts/run ", ""))


def test_the_manuals_lines_with_options_and_with_its_configuration_file():
    lines = block("docs/openssl.md", "sh")
    assert shell(lines).split() == ["Verified", "OK", "host.crt:", "OK", "a", "message"]
    settings = re.sub("module = .*", f"module = {PROVIDER}", block("docs/openssl.md", "ini"))
    Path("openssl.cnf").write_text(settings)
    bare = "export OPENSSL_CONF=openssl.cnf\n" + lines.partition("\n\n")[2].replace("$falcon", "")
    assert "host.crt: OK" in shell(bare)


@pytest.mark.parametrize("place", ["default = default_provider", "falcon_fpga = falcon_provider"])
def test_the_manuals_configuration_signs_on_the_accelerator_beside_another_falcon(openssl, place):
    module = openssl.built / PROVIDER.name
    settings = re.sub("module = .*", f"module = {module}", block("docs/openssl.md", "ini"))
    rival = f"[rival]\nmodule = {PROVIDER.with_name('rival.so')}\nactivate = 1\n"
    Path("openssl.cnf").write_text(settings.replace(place, f"{place}\nanother = rival") + rival)
    openssl.options = []
    sign = (
        "pkeyutl -config openssl.cnf -sign -rawin -inkey pkcs8-pair512.pem -in message.txt -out sig"
    )
    openssl(sign)
    assert reference.verify(case("raw512.pub"), case("message.txt"), Path("sig").read_bytes())
    openssl(f"{sign} -propquery ?provider=rival")
    assert Path("sig").read_text() == "software"
