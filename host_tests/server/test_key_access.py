"""Who may use a named key, with the system's own users and groups."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from falcon_fpga import Accelerator, BackendError, InvalidKeyError

from host_tests.server.key_folders import (
    DAEMON,
    NOBODY,
    WWW_DATA,
    as_user,
    open_as,
    reload,
    signs_as,
)
from host_tests.server.running import PLAIN, wait_until

pytestmark = pytest.mark.system


def may_use(hw):
    try:
        return signs_as(hw.open_key("web"), 0)
    except InvalidKeyError:
        return False


def test_an_access_file_admits_its_users_and_groups_alone(keys, key_server):
    clients = {
        "nobody": open_as(key_server, NOBODY),
        "daemon": open_as(key_server, DAEMON),
        "main group": open_as(key_server, 54321, WWW_DATA),
        "other group": open_as(key_server, 54322, NOBODY, [*range(1000, 1100), WWW_DATA]),
    }
    for text, admitted in [
        (None, []),
        (b"user nobody\n", ["nobody"]),
        (b"group www-data", ["main group", "other group"]),
        (b"user 33\ngroup 1\n", []),
        (
            b"\xef\xbb\xbf# TLS\r\n\r\n user\t1  # by number\r\nuser 54321\r\n",
            ["daemon", "main group"],
        ),
        (b"user no-such-user\nuser daemon\n", ["daemon"]),
        (b"user daemon\ndeny 65534\n", []),
        ("user daemon\n".encode("utf-16"), []),
    ]:
        if text:
            keys.put("web.access", text)
        reload(key_server)
        assert [name for name, hw in clients.items() if may_use(hw)] == admitted, text
    assert may_use(key_server.open())
    log = key_server.log.read_text()
    assert "web.access, line 1: there is no such user" in log
    assert "web.access, line 2 is neither `user NAME` nor `group NAME`" in log


def test_a_forbidden_key_looks_like_a_missing_one(keys, key_server):
    hw = open_as(key_server, NOBODY)

    def seen():
        with pytest.raises(InvalidKeyError) as opening:
            hw.open_key("web")
        with pytest.raises(BackendError, match="only the server's own user") as creating:
            hw.create_key("web", 512)
        report = hw.server_report()
        return str(opening.value), str(creating.value), report["named_keys"], report["keys"]

    forbidden = seen()
    (keys.path / "web.pem").unlink()
    reload(key_server)
    assert seen() == forbidden and keys.names() == []
    assert keys.audit("key", "user", "outcome") == [("web", NOBODY, "refused")] * 4


def test_a_user_who_loses_a_key_loses_its_open_signers_and_streams(keys, key_server):
    keys.put("web.access", b"user nobody\n")
    reload(key_server)
    signer = open_as(key_server, NOBODY).open_key("web")
    stream = signer.sign_stream()
    (keys.path / "web.access").unlink()
    reload(key_server)
    for call in stream.final, signer.sign_stream, lambda: signer.sign(b"m"):
        with pytest.raises(InvalidKeyError, match="may no longer use it"):
            call()
    assert keys.audit("user", "count", "outcome") == [(NOBODY, 1, "refused")] * 3


def test_a_server_that_is_not_root_keeps_a_new_key_to_its_own_user():
    with tempfile.TemporaryDirectory(prefix="falcon-") as name:
        # Copies of the server and its libraries, since the checkout may be closed to others.
        libraries = re.findall(r"=> (/\S+)", subprocess.check_output(["ldd", PLAIN], text=True))
        for file in PLAIN, *(each for each in libraries if "/build/" in each):
            shutil.copy(file, name)
        (home := Path(name)).chmod(0o755)
        os.chown(home, DAEMON, DAEMON)
        command = f"./{PLAIN.name} --backend model --socket .socket --mode 666 --keys .".split()
        settings = {"user": DAEMON, "group": DAEMON, "env": {"LD_LIBRARY_PATH": name}}
        with subprocess.Popen(command, cwd=home, **settings) as process:
            try:
                wait_until(lambda: (home / ".socket").exists() or process.poll())
                backend = f"server:socket={home}/.socket,owner=daemon"
                with as_user(DAEMON), Accelerator(backend) as hw:
                    hw.create_key("web", 512)
                    assert hw.open_key("web").sign(b"m")
                with as_user(NOBODY, DAEMON), Accelerator(backend) as hw:
                    assert not may_use(hw) and not os.access(
                        home / "web.pem", os.R_OK, effective_ids=True
                    )
            finally:
                process.terminate()
