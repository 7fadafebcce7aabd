"""docs/nginx.md as it is written, and then many handshakes with the nginx that it starts."""

import contextlib
import json
import os
import re
import signal
import socket
import subprocess
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from falcon_fpga import Accelerator, files

from host_tests.server.key_folders import NOBODY, as_user
from host_tests.server.running import wait_until
from host_tests.support.dumps import pieces_in_dump
from host_tests.support.raw_jobs import ROOT

pytestmark = pytest.mark.system
PAGE = (ROOT / "docs/nginx.md").read_text()
URI = "store:falcon-fpga:site"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Site(contextlib.ExitStack):
    """Runs the page's commands in one shell, in a folder and on a port of its own."""

    def __init__(self, backend):
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="falcon-")))
        self.port, self.backend = free_port(), backend
        self.transcript = self.folder / "transcript"
        with self.transcript.open("w") as output:
            pipes = {"stdin": subprocess.PIPE, "stdout": output, "stderr": output, "text": True}
            self.shell = subprocess.Popen(["bash", "-euo", "pipefail"], cwd=ROOT, **pipes)
        self.callback(self._end)

    def run(self, commands):
        commands = commands.replace("$(mktemp -d)", str(self.folder)).replace(
            "8443", str(self.port)
        )
        commands = commands.replace("--backend model", f"--backend {self.backend}")
        done = self.folder / "done"
        done.unlink(missing_ok=True)
        print(f"{{\n{commands}\n}} </dev/null\ntouch {done}", file=self.shell.stdin, flush=True)
        wait_until(lambda: done.exists() or self.shell.poll() is not None, seconds=900)
        assert done.exists(), self.transcript.read_text()

    def _end(self):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            os.kill(self.master(), signal.SIGTERM)
        with contextlib.suppress(BrokenPipeError):
            self.shell.stdin.close()
        self.shell.wait()

    def master(self):
        return int((self.folder / "nginx.pid").read_text())

    def workers(self):
        listing = subprocess.run(["pgrep", "-P", str(self.master())], stdout=subprocess.PIPE)
        return set(map(int, listing.stdout.split()))

    def restart_server(self, how):
        """With the page's own command."""
        start = re.search(r"^falcon-fpga-server .*?server=\$!", PAGE, re.MULTILINE | re.DOTALL)[0]
        self.run(f"kill -{how} $server; wait $server || true; sleep 0.2\n{start}")

    def handshake(self, _=None):
        """The worker that answered. The client verifies on a model of its own."""
        command = f"openssl s_client -connect 127.0.0.1:{self.port} -CAfile ca.crt -brief -ign_eof"
        options = "-provider default -provider falcon_fpga -verify_return_error"
        run = subprocess.run(
            f"{command} {options} -verify_hostname localhost".split(),
            cwd=self.folder,
            env=os.environ | {"FALCON_FPGA_BACKEND": "model"},
            input="GET / HTTP/1.0\r\n\r\n",
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert "Signature type: falcon512" in run.stderr and "Verification: OK" in run.stderr
        return int(re.search(r"Signed by worker (\d+)", run.stdout)[1])


@contextlib.contextmanager
def site_of_the_manual(backend, key=URI):
    assert os.geteuid() == 0, "only root can give the workers a user of their own"
    *steps, stop = re.findall(r"```sh\n(.*?)```", PAGE.replace(URI, key), re.DOTALL)
    if key != URI:
        [make_file] = re.findall(r"`(falcon-fpga convert .*?)`", PAGE)
        steps.insert(-2, f"{make_file}\n")
    with Site(backend) as site:
        site.run("trap 'kill $(jobs -p) 2>/dev/null' EXIT\n" + "".join(steps))
        said = site.transcript.read_text()
        for promised in ("Signature type: falcon512", "Verification: OK"):
            assert f"`{promised}`" in PAGE and promised in said
        assert "Signed by worker" in said and '"signatures": 3' in said
        with Accelerator(f"server:socket={site.folder}/falcon.sock") as hw:
            yield site, hw
        assert not re.search("SSL|falcon", (site.folder / "error.log").read_text())
        site.run(stop)
        wait_until(lambda: not (site.folder / "nginx.pid").exists())


def test_the_page_builds_with_targets_that_exist():
    [command] = re.findall(r"^make .*", PAGE, re.MULTILINE)
    subprocess.run([*command.split(), "--dry-run"], cwd=ROOT, check=True, capture_output=True)


def test_1000_handshakes_pass_through_a_reload_and_a_killed_worker():
    with site_of_the_manual("model") as (site, hw), ThreadPoolExecutor(4) as clients:
        before, first = hw.server_report()["counts"]["signatures"], site.workers()
        answers = clients.map(site.handshake, range(600))
        served = [next(answers) for _ in range(300)]
        site.run('nginx -p "$PWD" -c nginx.conf -s reload')
        served += answers
        second = wait_until(lambda: not site.workers() & first and site.workers())
        # Between handshakes: a connection dies with its worker, whoever signs.
        victim = site.handshake()
        os.kill(victim, signal.SIGKILL)
        served += [victim, *clients.map(site.handshake, range(399))]

        assert len(first) == len(second) == len(site.workers()) == 4 and victim in second
        assert len(served) == 1000 and victim not in served[601:]
        assert len(set(served) & first) > 1 and len(set(served) - first) > 1
        report = hw.server_report()
        assert report["counts"]["signatures"] - before == 1000
        assert report["keys"] == 0 and report["errors"]["total"] == 0
        audit = [json.loads(line) for line in (site.folder / "audit.jsonl").open()]
        assert Counter(line["process"] for line in audit[-1000:]) == Counter(served)
        assert {(line["key"], line["user"]) for line in audit[-1000:]} == {("site", NOBODY)}


@pytest.mark.parametrize("key", [URI, "site.key"])
def test_workers_that_cannot_read_the_key_lose_no_handshake_to_a_restart(key):
    with site_of_the_manual("model", key) as (site, _), ThreadPoolExecutor(4) as clients:
        for how in "TERM", "KILL", "TERM":
            answers = clients.map(site.handshake, range(50))
            served = [next(answers) for _ in range(5)]
            site.restart_server(how)
            assert len([*served, *answers]) == 50
        worker, stored = site.handshake(), site.folder / "keys/site.pem"
        assert f"Uid:\t{NOBODY}\t{NOBODY}" in Path(f"/proc/{worker}/status").read_text()
        with as_user(NOBODY), pytest.raises(PermissionError):
            stored.read_bytes()
        pair = files.read_key(stored, private=True)
        for process in worker, site.master():
            needles = pair.public_key, pair.private_key
            public, secret = pieces_in_dump(process, *needles, undumpable_too=True)
            assert public and not secret


def test_a_few_handshakes_pass_on_rtl():
    with site_of_the_manual("rtl") as (site, hw), ThreadPoolExecutor(4) as clients:
        cycles = hw.clock_cycles()
        assert set(clients.map(site.handshake, range(6))) <= site.workers()
        assert hw.server_report()["counts"]["signatures"] == 3 + 6
        assert hw.clock_cycles() - cycles > 20_000
