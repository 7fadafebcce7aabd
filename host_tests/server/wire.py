"""The server's protocol by hand, for requests and replies that the library would never send."""

import enum
import re
import socket
import struct
from typing import NamedTuple

from host_tests.server.running import PATIENCE_SECONDS
from host_tests.support.raw_jobs import ROOT

HEADER, ENTRY = struct.Struct("=IIHHIQ"), struct.Struct("=QIIII")
MAGIC = int.from_bytes(b"FALCONsv", "little")
MAX_BODY_BYTES = 128 << 10
_DEFINITION = (ROOT / "sw_driver/src/remote/protocol.h").read_text()
Ask = enum.IntEnum("Ask", re.findall(r"^  ASK_(\w+)", _DEFINITION, re.MULTILINE))


class Frame(NamedTuple):
    code: int
    body: bytes = b""
    count: int = 0
    option: int = 0
    value: int = 0
    id: int = 1

    def __bytes__(self):
        fields = len(self.body), self.id, self.code, self.count, self.option, self.value
        return HEADER.pack(*fields) + self.body


VERSION = int(re.search(r"PROTOCOL_VERSION = (\d+)", _DEFINITION)[1])
HELLO = Frame(Ask.HELLO, option=VERSION, value=MAGIC)


def entry(message=b"", second=b"", third=b"", *, key=0, format=1):
    return ENTRY.pack(key, format, len(message), len(second), len(third)) + message + second + third


class Wire(socket.socket):
    @classmethod
    def to(cls, server, *, greet=True):
        wire = server.enter_context(cls(socket.AF_UNIX))
        wire.connect(str(server.path))
        wire.settimeout(PATIENCE_SECONDS)
        assert not greet or wire.ask(HELLO).code == 0
        return wire

    def read(self, size):
        data = b""
        while len(data) < size:
            if not (part := self.recv(size - len(data))):
                raise EOFError
            data += part
        return data

    def frame(self):
        """The next one that is not a heartbeat."""
        for _ in range(4 * PATIENCE_SECONDS):
            size, id, code, count, option, value = HEADER.unpack(self.read(HEADER.size))
            if id or code:
                return Frame(code, self.read(size), count, option, value, id)
        raise TimeoutError("only heartbeats came")

    def ask(self, frame):
        self.sendall(bytes(frame))
        return self.frame()


def conversation(known):
    """Each kind of request, but for creating a key, in an order in which it succeeds."""
    check = entry(known.message, known.public_key, known.signature, format=0)
    frames = [
        HELLO,
        Frame(Ask.INFO),
        Frame(Ask.REPORT),
        Frame(Ask.CLOCK),
        Frame(Ask.LOOPBACK, b"echo"),
        Frame(Ask.LOAD_KEY, known.private_key, value=7),
        Frame(Ask.SIGN, entry(b"one", key=7) + entry(b"two", key=7, format=2), count=2),
        Frame(Ask.SIGN_SEEDED, entry(b"one", b"seed", bytes(40), key=7), count=1),
        Frame(Ask.VERIFY, check, count=1),
        Frame(Ask.OPEN_STREAM, entry(key=7), count=1, value=1),
        Frame(Ask.OPEN_STREAM, check, count=1, value=2),
        Frame(Ask.UPDATE_STREAM, b"first", value=1),
        Frame(Ask.END_STREAM, b"last", value=1),
        Frame(Ask.FREE_STREAM, value=2),
        Frame(Ask.OPEN_KEY, b"web", option=3, value=8),
        Frame(Ask.ANNOUNCE, struct.pack("=QQ", 8, 5), value=3),
        Frame(Ask.SIGN, entry(b"one", key=8) + entry(b"two", key=7), count=2, value=3),
        Frame(Ask.OPEN_STREAM, entry(key=8), count=1, option=3, value=4),
        Frame(Ask.END_STREAM, b"all", value=4),
        Frame(Ask.CANCEL, value=3),
        Frame(Ask.ZEROIZE),
        Frame(Ask.CLOSE_KEY, value=7),
        Frame(Ask.GOODBYE),
    ]
    return [frame._replace(id=number) for number, frame in enumerate(frames, 1)]
