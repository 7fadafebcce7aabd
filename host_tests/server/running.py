"""Servers and client processes that a test starts, on sockets in a folder of its own."""

import contextlib
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from falcon_fpga import Accelerator

from host_tests.support.raw_jobs import ROOT
from kat.vectors import nist_vectors

PLAIN = ROOT / "build/bin/falcon-fpga-server"
SANITIZED = ROOT / "build/server/sanitized"
# A design that keeps a large one's pace and computes nothing.
PACED = f"rtl:library={ROOT}/build/sim/libfalcon_sim_paced.so"
PATIENCE_SECONDS = 120  # only so that a failure does not hang


def vector(count=0, degree=512):
    return nist_vectors(degree)[count]


def wait_until(condition, seconds=PATIENCE_SECONDS):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


class Server(contextlib.ExitStack):
    """On leaving, it must stop cleanly on SIGTERM: the sanitizers report by the exit status."""

    def __init__(self, *options, backend="model", command=(SANITIZED,), waits_for="log"):
        super().__init__()
        # pytest's own folders can be too long for a socket's path.
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="falcon-")))
        self.path, self.log = self.folder / "socket", self.folder / "log"
        self.backend = f"server:socket={self.path}"
        self.command = [*command, "--backend", backend, "--socket", self.path, *map(str, options)]
        self.start(waits_for)
        self.callback(self.stop)

    def start(self, waits_for="log"):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(self.command, stderr=log)
        signs = {"log": lambda: "serving" in self.log.read_text(), "socket": self.path.exists}
        wait_until(lambda: signs[waits_for]() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()

    def stop(self):
        self.process.send_signal(signal.SIGCONT)
        self.process.terminate()
        try:
            assert self.process.wait(PATIENCE_SECONDS) == 0, self.log.read_text()
        finally:
            self.kill()

    def restart(self):
        self.stop()
        self.start()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def open(self, **options):
        return self.enter_context(Accelerator(self.backend, **options))

    def report(self):
        with Accelerator(self.backend) as observer:
            return observer.server_report()

    def batch_client(self, count, private_key):
        """A process that has loaded the key. Give it to `go`."""
        key_file = self.folder / "key"
        key_file.write_bytes(private_key)
        command = [ROOT / "build/server/batch_client", self.backend, key_file, str(count)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        client = self.enter_context(subprocess.Popen(command, **pipes))
        self.callback(client.kill)
        assert client.stdout.readline() == "ready\n"
        return client


def go(client):
    print(file=client.stdin, flush=True)
