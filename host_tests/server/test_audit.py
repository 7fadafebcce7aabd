"""What the server tells of its work: the audit file, and the statistics for Prometheus."""

import datetime
import os
import resource
import struct
import subprocess

import pytest
from falcon_fpga import BackendError, InvalidKeyError
from prometheus_client.parser import text_string_to_metric_families

from host_tests.server.key_folders import reload, signs_as, streamed
from host_tests.server.running import PACED, PLAIN, vector, wait_until
from host_tests.server.wire import Ask, Frame, Wire, entry
from host_tests.support.raw_jobs import ROOT


def test_each_use_of_a_named_key_gets_a_line(keys, key_server):
    hw = key_server.open()
    signer, start = hw.open_key("web"), datetime.datetime.now(datetime.UTC)
    signer.sign(b"a private message")
    streamed(signer)
    signer.sign_many([b"m", bytes(200_000), b"m"])
    hw.load_key(vector().private_key).sign(b"m")
    lines = keys.audit()
    for line, count in zip(lines, [1, 1, 3], strict=True):
        age = datetime.datetime.fromisoformat(line.pop("time")) - start
        assert -1 < age.total_seconds() < 120
        facts = {"key": "web", "user": os.geteuid(), "process": os.getpid()}
        assert line == facts | {"count": count, "outcome": "ok"}
    assert keys.audit_file.stat().st_mode & 0o777 == 0o600


def test_a_whole_batch_gets_one_line_for_each_key(keys, start_server):
    keys.put("second.pem", 1)
    hw = start_server(*keys.options, backend=PACED).open()
    web, second = hw.open_key("web"), hw.open_key("second")
    web.sign_many([b"m"] * 1000)
    hw.sign_many([(web, b"m"), (second, b"m"), (web, b"m")] * 200)
    expected = [("web", 1000, "ok"), ("web", 400, "ok"), ("second", 200, "ok")]
    assert keys.audit("key", "count", "outcome") == expected


def test_an_announcement_hides_no_signature(keys, start_server):
    keys.put("second.pem", 1)
    wire = Wire.to(start_server(*keys.options))

    def open_key(name):
        wire.ask(Frame(Ask.CLOSE_KEY, value=7))
        assert wire.ask(Frame(Ask.OPEN_KEY, name, option=len(name), value=7)).code == 0

    def sign(count):
        assert wire.ask(Frame(Ask.SIGN, entry(key=7) * count, count=count, value=9)).count == 0

    wire.ask(Frame(Ask.ANNOUNCE, struct.pack("=QQ", 7, 5), value=9))
    open_key(b"web")
    sign(2)
    assert keys.audit("key", "count") == [("web", 5)]
    sign(4)
    open_key(b"second")
    sign(1)
    wire.close()
    wait_until(lambda: len(keys.audit()) == 4, seconds=20)
    later = [("web", 4, "ok"), ("second", 1, "ok"), ("web", 3, "unmade")]
    assert keys.audit("key", "count", "outcome")[1:] == later


def test_no_signature_leaves_while_the_audit_cannot_be_written(keys, key_server):
    hw = key_server.open()
    signer, own = hw.open_key("web"), hw.load_key(vector(1).private_key)
    # The limit is for the log too, so the audit must be the longer. It ends within the next line.
    keys.audit_file.write_text(padding := '{"count": 0}\n' * 1000)
    limit = len(padding) + 50, resource.RLIM_INFINITY
    resource.prlimit(key_server.process.pid, resource.RLIMIT_FSIZE, limit)
    for call in lambda: signer.sign(b"m"), lambda: streamed(signer):
        with pytest.raises(BackendError, match=r"cannot write its audit file.*File too large"):
            call()
    with pytest.raises(BackendError, match="cannot write its audit") as refusal:
        hw.sign_many([(own, b"m"), (signer, b"m"), (signer, bytes(200_000))])
    assert [bool(result) for result in refusal.value.results] == [True, False, False]
    assert keys.audit_file.read_text() == padding
    assert key_server.log.read_text().count("named keys do not sign") == 1
    resource.prlimit(key_server.process.pid, resource.RLIMIT_FSIZE, (limit[1], limit[1]))
    assert signs_as(signer, 0) and keys.audit("count")[1000:] == [(1,)]


def test_a_rotated_audit_goes_on_in_a_new_file(keys, key_server):
    signer = key_server.open().open_key("web")
    signer.sign(b"m")
    old = keys.audit_file.rename(keys.audit_file.with_suffix(".1"))
    reload(key_server)
    signer.sign_many([b"m"] * 2)
    assert keys.audit("count") == [(2,)] and old.read_text().count("\n") == 1


def test_refusals_cannot_fill_the_disk(keys, start_server):
    hw = start_server(*keys.options, command=(PLAIN,)).open()
    for _ in range(300):
        with pytest.raises(InvalidKeyError):
            hw.open_key("missing")
    assert 100 <= len(keys.audit()) < 120 and hw.server_report()["errors"]["key"] == 300


def test_prometheus_reads_the_statistics(key_server):
    signer = key_server.open().open_key("web")
    signer.sign_many([b"m"] * 3)
    with pytest.raises(BackendError):
        signer.sign_seeded(b"m", b"seed")
    command = [ROOT / "build/bin/falcon-fpga", "info", "--prometheus", "--backend"]
    text = subprocess.check_output([*command, key_server.backend], text=True, timeout=60)
    families = list(text_string_to_metric_families(text))
    assert all(family.documentation and family.type != "unknown" for family in families)
    samples = [sample for family in families for sample in family.samples]
    values = {(s.name.removeprefix("falcon_fpga_"), *s.labels.values()): s.value for s in samples}
    assert len(values) == len(samples)
    assert values["signatures_total",] == values["key_signatures_total", "web"] == 3
    assert values["errors_total", "backend"] == values["latency_seconds_count", "batch"] == 1
    assert values["latency_seconds_sum", "batch"] == values["latency_seconds", "batch", "1"] > 0
    assert [values["retired_cores", core] for core in ("sign", "keygen", "verify")] == [0] * 3
    local = subprocess.run([*command, "model"], capture_output=True, text=True, timeout=60)
    assert (local.returncode, local.stdout) == (2, "") and "needs the backend" in local.stderr
