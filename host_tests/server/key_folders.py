"""Servers with named keys, and the folders that they read."""

import contextlib
import json
import os
import signal

from host_tests.server.running import vector, wait_until
from kat import reference

NOBODY, DAEMON, WWW_DATA = 65534, 1, 33  # Debian's numbers, of users and of their groups


class KeyFolder:
    def __init__(self, parent):
        self.path, self.audit_file = parent / "keys", parent / "audit"
        self.path.mkdir()
        self.options = "--keys", self.path, "--audit", self.audit_file

    def put(self, file, content):
        """`content` is bytes, or the number of a known key. That goes without its public half,
        which the stand-ins for a design cannot compute."""
        if isinstance(content, int):
            content = vector(content).private_key
        (self.path / file).write_bytes(content)
        (self.path / file).chmod(0o600)

    def names(self):
        return sorted(path.name for path in self.path.iterdir())

    def audit(self, *members):
        lines = [json.loads(line) for line in self.audit_file.read_text().splitlines()]
        return [tuple(line[name] for name in members) for line in lines] if members else lines


def reload(server):
    """Gives what the server logged meanwhile."""
    before = len(server.log.read_text())
    server.process.send_signal(signal.SIGHUP)
    wait_until(lambda: "named keys in" in server.log.read_text()[before:], seconds=60)
    return server.log.read_text()[before:]


def signs_as(signer, count):
    return reference.verify(vector(count).public_key, b"m", signer.sign(b"m"))


def streamed(signer, message=b"m"):
    stream = signer.sign_stream()
    stream.update(message)
    return stream.final()


@contextlib.contextmanager
def as_user(user, group=NOBODY, other_groups=()):
    """A connection keeps the identity with which it was made."""
    assert os.geteuid() == 0, "only root can connect as a second user"
    before = os.getegid(), os.getgroups()
    os.setgroups(other_groups)
    os.setegid(group)
    os.seteuid(user)
    try:
        yield
    finally:
        os.seteuid(0)
        os.setegid(before[0])
        os.setgroups(before[1])


def open_as(server, *identity):
    server.folder.chmod(0o755)
    with as_user(*identity):
        return server.open()
