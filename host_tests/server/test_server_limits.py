"""Clients that take too much, stall or send rubbish, and the others beside them."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import pytest
from falcon_fpga import DeviceBusyError

from host_tests.server.running import vector, wait_until
from host_tests.server.wire import HEADER, HELLO, MAX_BODY_BYTES, Ask, Frame, Wire, entry
from kat import reference


def signs(hw, count=0):
    with hw.load_key(vector(count).private_key) as signer:
        return reference.verify(vector(count).public_key, b"m", signer.sign(b"m"))


def test_a_client_past_the_limit_is_refused(start_server):
    server = start_server("--max-clients", 2)
    first, second = server.open(), server.open()
    with pytest.raises(DeviceBusyError, match="limit of 2 clients"):
        server.open()
    assert signs(first)
    second.close()
    for _ in range(50):  # one that has closed counts no more, at once
        server.open().close()


def test_keys_past_a_clients_share_or_the_servers_limit_are_refused(start_server):
    server = start_server("--max-keys", 4)
    clients = [server.open() for _ in range(5)]
    signers = [clients[0].load_key(vector(0).private_key)]
    with pytest.raises(DeviceBusyError, match="this client has reached its limit of 1 keys"):
        clients[0].load_key(vector(1).private_key)
    signers += [clients[i].load_key(vector(i).private_key) for i in (1, 2, 3)]
    with pytest.raises(DeviceBusyError, match="the server has reached its limit of 4 keys"):
        signs(clients[4], 4)
    assert signs(clients[4], 3)
    signers[0].close()
    assert signs(clients[4], 4)


def test_streams_past_a_clients_share_or_the_servers_limit_are_refused(start_server):
    server, known = start_server("--max-streams", 4), vector()
    clients = [server.open() for _ in range(5)]
    stream_of = lambda i: clients[i].verify_stream(known.public_key, known.signature)  # noqa: E731
    streams = [stream_of(0)]
    with pytest.raises(DeviceBusyError, match="this client has reached its limit of 1 streams"):
        stream_of(0)
    streams += map(stream_of, (1, 2, 3))
    with pytest.raises(DeviceBusyError, match="the server has reached its limit of 4 streams"):
        stream_of(4)
    streams[0].close()
    wait_until(lambda: clients[4].server_report()["streams"] == 3)
    last = stream_of(4)
    last.update(known.message)
    assert last.final()


def test_a_key_counts_once_however_often_a_client_loads_it(start_server):
    hw = start_server("--max-keys", 4).open()
    *others, last = [hw.load_key(vector().private_key) for _ in range(5)]
    for signer in others:
        signer.close()
    assert reference.verify(vector().public_key, b"m", last.sign(b"m"))
    last.close()
    assert signs(hw, 1)


def test_long_messages_do_not_meet_the_limit_on_streams(start_server):
    hw, message = start_server("--max-streams", 1).open(), bytes(70_000)
    signer = hw.load_key(vector().private_key)
    with signer.sign_stream(), ThreadPoolExecutor(20) as threads:
        signatures = list(threads.map(signer.sign, [message] * 20))
        assert hw.server_report()["streams"] == 1
    assert all(reference.verify(vector().public_key, message, each) for each in signatures)


def header_only(code, size):
    return HEADER.pack(size, 1, code, 0, 0, 0)


RUBBISH = {
    "no hello": b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n",
    "of the protocol": bytes(HELLO._replace(option=1)),
    "too large": bytes(HELLO) + header_only(Ask.LOOPBACK, MAX_BODY_BYTES + 1),
    "unknown kind": bytes(HELLO) + bytes(Frame(Ask.LIMIT)),
    "number of entries": bytes(HELLO) + bytes(Frame(Ask.SIGN, entry() * 129, count=129)),
    "overruns": bytes(HELLO) + bytes(Frame(Ask.SIGN, entry(b"message")[:-1], count=1)),
    "follow its last entry": bytes(HELLO) + bytes(Frame(Ask.SIGN, entry() * 2, count=1)),
    "nonce": bytes(HELLO) + bytes(Frame(Ask.SIGN_SEEDED, entry(b"", b"s", b"n"), count=1)),
    "unanswered": bytes(HELLO) + bytes(Frame(Ask.CLOCK)) * 400,
}


def test_rubbish_gets_its_reason_and_costs_only_its_own_connection(server):
    hw = server.open()
    for reason, data in RUBBISH.items():
        wire = Wire.to(server, greet=False)
        wire.sendall(data)
        answered = wire.frame()
        parting = wire.frame() if answered.id else answered
        assert parting.id == 0 and reason in parting.body.decode()
        with pytest.raises((EOFError, ConnectionResetError)):
            wire.frame()
    assert signs(hw) and hw.server_report()["counts"]["dropped_clients"] == len(RUBBISH)


def test_a_client_that_stalls_in_a_request_holds_up_nobody(server):
    request = bytes(Frame(Ask.LOAD_KEY, vector().private_key, value=1))
    stalled = {cut: Wire.to(server) for cut in (1, HEADER.size, len(request) - 1)}
    for cut, wire in stalled.items():
        wire.sendall(request[:cut])
    assert signs(server.open())
    for cut, wire in stalled.items():
        wire.sendall(request[cut:])
        assert wire.frame().body == vector().public_key


@pytest.mark.parametrize("request_", [Frame(Ask.REPORT), Frame(Ask.LOOPBACK, bytes(100_000))])
def test_a_client_that_never_reads_is_dropped(server, request_):
    hw, wire = server.open(), Wire.to(server)
    with contextlib.suppress(ConnectionError):
        for _ in range(20_000):
            wire.sendall(bytes(request_))
    assert signs(hw)
    assert hw.server_report()["counts"]["dropped_clients"] == 1


def test_a_flood_of_bad_clients_does_not_flood_the_log(server):
    for _ in range(100):
        with Wire.to(server, greet=False) as wire:
            assert wire.ask(Frame(0)).id == 0
    assert len(server.log.read_text().splitlines()) == 1 + 16 + 2
