"""The Python package as a user gets it: outside the checkout, with no HLS toolchain."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from host_tests.amd_tools import ROOT, Workstation
from kat import reference
from kat.vectors import FOLDER

pytestmark = pytest.mark.system


class Environment:
    """A new virtual environment, whose commands see only the system's tools."""

    def __init__(self, folder):
        self.folder = folder
        subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
        path = [entry for entry in os.get_exec_path() if not Path(entry).is_relative_to(ROOT)]
        kept = os.environ.keys() - {"PYTHONPATH", "MAKEFLAGS", "CC", "CXX"}
        self._variables = {name: os.environ[name] for name in kept}
        self._variables["FALCON_FPGA_BACKEND"] = "model"
        self._variables["PATH"] = os.pathsep.join([str(folder / "venv/bin"), *path])

    def run(self, *command, status=0):
        done = subprocess.run(
            command, cwd=self.folder, env=self._variables, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr


def install_wheel(environment):
    Workstation(environment.folder).succeed("wheel", f"DIST={environment.folder}")
    (wheel,) = environment.folder.glob("*.whl")
    environment.run("pip", "install", wheel)


def install_from_git(environment):
    """From a repository of the working tree, so that uncommitted changes are tested too."""
    clone = environment.folder / "repository"
    shutil.copytree(ROOT, clone, ignore=shutil.ignore_patterns(".git", "build"))
    git = "git", "-C", clone, "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for step in ("init", "add .", "commit --no-gpg-sign --no-verify -m snapshot"):
        environment.run(*git, *step.split())
    environment.run("pip", "install", f"git+{clone.as_uri()}")
    shutil.rmtree(clone)


@pytest.mark.parametrize("install", [install_wheel, install_from_git])
def test_the_installed_command_works_on_the_model_and_says_how_to_get_rtl(tmp_path, install):
    environment = Environment(tmp_path)
    install(environment)
    installed = json.loads(
        environment.run("pip", "--disable-pip-version-check", "list", "--format=json")
    )
    assert {package["name"] for package in installed} == {"pip", "falcon-fpga"}

    def command(line, status=0):
        return environment.run("falcon-fpga", *line.split(), status=status)

    (tmp_path / "message").write_bytes(b"installed")
    assert "backend: model" in command("keygen --degree 1024 --key key --pub pub")
    command("sign --key key --in message --out sig")
    command("verify --pub pub --in message --sig sig")
    command("verify --pub pub --in pub --sig sig", status=1)
    assert reference.verify(*((tmp_path / name).read_bytes() for name in ("pub", "message", "sig")))
    assert "PASS: 3 Falcon-512" in command(f"kat {FOLDER}/falcon512-KAT.rsp --count 3")
    assert re.search("clone|checkout", command("--backend rtl info", status=2))

    (package,) = tmp_path.glob("venv/lib/*/site-packages/falcon_fpga")
    assert (package / "py.typed").exists()
    assert "toolchain" not in environment.run("ldd", package / "libfalcon_fpga.so")
    deliver = "import sys; from pynq._cli.get_notebooks import main; main()"
    options = ["falcon-fpga", "--ignore-overlays", "--path", tmp_path / "delivered"]
    with_package = os.environ | {"PYTHONPATH": str(package.parent)}
    subprocess.run([sys.executable, "-c", deliver, *options], env=with_package, check=True)
    assert len(list(tmp_path.glob("delivered/falcon-fpga/*.ipynb"))) == 4
