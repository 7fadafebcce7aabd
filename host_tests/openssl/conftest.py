import shutil

import pytest

from host_tests.files.samples import CASES
from host_tests.openssl.programs import PROVIDER, SINCE_3_0, SINCE_3_2, OpenSsl


@pytest.fixture(autouse=True)
def _folder_of_cases(tmp_path, monkeypatch, _private_environment):
    shutil.copytree(CASES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENSSL_MODULES", str(PROVIDER.parent))
    monkeypatch.setenv("FALCON_FPGA_BACKEND", "model")
    monkeypatch.delenv("OPENSSL_CONF", raising=False)


def _with_its_provider(version, monkeypatch):
    openssl = OpenSsl(version)
    monkeypatch.setenv("OPENSSL_MODULES", str(openssl.built))
    return openssl


@pytest.fixture(params=SINCE_3_0)
def openssl(request, monkeypatch, _folder_of_cases):
    return _with_its_provider(request.param, monkeypatch)


@pytest.fixture(params=SINCE_3_2)
def newer_openssl(request, monkeypatch, _folder_of_cases):
    return _with_its_provider(request.param, monkeypatch)
