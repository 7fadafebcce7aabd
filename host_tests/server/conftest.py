import contextlib

import pytest

from host_tests.server.key_folders import KeyFolder
from host_tests.server.running import Server


@pytest.fixture
def start_server():
    with contextlib.ExitStack() as servers:
        yield lambda *options, **settings: servers.enter_context(Server(*options, **settings))


@pytest.fixture
def server(start_server):
    return start_server()


@pytest.fixture
def keys(tmp_path):
    """A folder in which `web` is the first known key."""
    folder = KeyFolder(tmp_path)
    folder.put("web.pem", 0)
    return folder


@pytest.fixture
def key_server(keys, start_server):
    return start_server(*keys.options, "--mode", 666)
